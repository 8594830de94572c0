//! The page. It holds views, never rows: those stay in a worker.

mod dataset;
mod parent;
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
        let app = App::default();
        leptos::task::spawn_local(dataset::prepare());
        app.follow_address();
        app.follow_file_input();
        app.publish_state();
        parent::connect(app);
        shell::view(app)
    };
    mount_to(root, page).forget();
}
