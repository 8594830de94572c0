//! The Lab's page. It knows no experiment: it hands its fragment to a worker, and draws the panels that come back.

mod embed;
mod host;
mod state;

// The dashboard's, of which the Lab needs only part.
#[path = "../thread.rs"]
mod thread;
#[expect(dead_code, unused_imports)]
#[path = "../ui/mod.rs"]
mod ui;
#[path = "../../worker/wire.rs"]
mod wire;

use leptos::prelude::*;
use plumbline::lab::Link;
use plumbline::page::{Level, screen::Command};

use state::Lab;
use ui::{Scope, browser, form, frame, messages, painter};

fn main() {
    console_error_panic_hook::set_once();
    let root = browser::find("#lab").expect("lab.html has a place for the Lab");
    let page = || {
        let lab = Lab::default();
        let follow_address = move || lab.open(Link::parse(&window().location().hash().unwrap_or_default()));
        follow_address();
        window_event_listener(leptos::ev::hashchange, move |_| follow_address());
        lab.follow_visibility();
        publish_state(lab);
        frame::report_height();
        let toolbar = browser::find("#tools").expect("lab.html has a toolbar");
        let dialog = Callback::new(move |()| embed::view(lab));
        mount_to(toolbar, move || form::opener("Embed", "experiment", "button", dialog)).forget();
        view(lab)
    };
    mount_to(root, page).forget();
}

/// The same attributes of `<html>` as the dashboard sets.
fn publish_state(lab: Lab) {
    Effect::new(move || {
        let screen = lab.screen.read();
        let state = match () {
            () if screen.stage().is_some() || painter::is_busy() => "working",
            () if lab.messages().iter().any(|message| message.level == Level::Problem) => "error",
            () => "ready",
        };
        browser::mark_root("data-state", Some(state));
        browser::mark_root("data-complete", (state == "ready" && screen.is_complete()).then_some(""));
    });
}

fn view(lab: Lab) -> AnyView {
    let full_page = move || {
        let link = lab.screen.read().shown().cloned().unwrap_or_default();
        format!("#{}", link.presented(&Default::default()).fragment())
    };
    let stage = Memo::new(move |_| lab.screen.read().stage().cloned());
    let obey = Callback::new(move |command| lab.obey(command));
    view! {
        {messages(Memo::new(move |_| lab.messages()), stage, Command::Cancel, obey)}
        <div id="tab" tabindex="-1">{lab.panels.presented(Scope::new(lab))}</div>
        <p class="credit" hidden=move || lab.panels.withholds_answers()>
            <a href=full_page target="_blank" rel="noopener">"Open in the Plumbline Lab"</a>
        </p>
        <p class="unseen" role="status">{move || stage.read().is_none().then(|| lab.panels.first_finding())}</p>
    }
    .into_any()
}
