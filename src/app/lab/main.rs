//! The Lab's page. It knows no experiment: it hands its fragment to a worker, and draws the panels that come back.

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

use state::Lab;
use ui::{Scope, browser, frame, painter, progress_bar, when};

fn main() {
    console_error_panic_hook::set_once();
    let root = browser::find("#lab").expect("lab.html has a place for the Lab");
    let page = || {
        let lab = Lab::default();
        let follow_address = move || lab.open(Link::parse(&window().location().hash().unwrap_or_default()));
        follow_address();
        window_event_listener(leptos::ev::hashchange, move |_| follow_address());
        publish_state(lab);
        frame::report_height();
        view(lab)
    };
    mount_to(root, page).forget();
}

/// The same attributes of `<html>` as the dashboard sets.
fn publish_state(lab: Lab) {
    Effect::new(move || {
        let is_working = lab.stage.read().is_some() || painter::is_busy();
        let state = match () {
            () if is_working => "working",
            () if lab.problem.read().is_some() => "error",
            () => "ready",
        };
        browser::mark_root("data-state", Some(state));
        browser::mark_root("data-complete", (state == "ready" && !lab.is_stopped.get()).then_some(""));
    });
}

fn view(lab: Lab) -> AnyView {
    let problem = move || {
        let card = move || {
            view! {
                <div class="problem">
                    <p>{move || lab.problem.get()}</p>
                    <button class="close" aria-label="Dismiss" on:click=move |_| lab.problem.set(None)></button>
                </div>
            }
            .into_any()
        };
        when(move || lab.problem.read().is_some(), card)
    };
    let stopped = move || {
        view! {
            <p class="banner">
                "Stopped before the experiment was finished. "
                <button class="action" on:click=move |_| lab.change(|link| link)>"Carry on"</button>
            </p>
        }
        .into_any()
    };
    let full_page = move || format!("#{}", lab.link.get().with("embed", "").with("theme", "").fragment());
    view! {
        <div class="problems" role="alert">{problem()}</div>
        {when(move || lab.is_stopped.get(), stopped)}
        <div id="tab">{lab.panels.view(Scope::new(lab))}</div>
        <p class="credit"><a href=full_page target="_blank" rel="noopener">"Open in the Plumbline Lab"</a></p>
        {progress_bar(Memo::new(move |_| lab.stage.get()), Callback::new(move |()| lab.cancel()))}
        <p class="unseen" role="status">{move || lab.stage.read().is_none().then(|| lab.panels.first_finding())}</p>
    }
    .into_any()
}
