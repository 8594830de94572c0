//! The page. It holds views, never rows: those stay in a worker.

mod dataset;
mod parent;
mod pool;
#[path = "../worker/protocol.rs"]
mod protocol;
mod shell;
mod state;
mod thread;
mod ui;
#[path = "../worker/wire.rs"]
mod wire;

use leptos::prelude::*;

use state::App;

fn main() {
    console_error_panic_hook::set_once();
    let root = ui::browser::find("#app").expect("index.html has a place for the app");
    let page = || {
        let app = App::new();
        // Large files come from a desk, to a page that was opened empty.
        let awaits_file = window().location().hash().is_ok_and(|hash| hash.is_empty())
            && ui::browser::matches("(pointer: fine)");
        leptos::task::spawn_local(pool::prepare(awaits_file));
        app.follow_address();
        app.follow_file_input();
        app.follow_visibility();
        app.publish_state();
        parent::connect(app);
        shell::view(app)
    };
    mount_to(root, page).forget();
}
