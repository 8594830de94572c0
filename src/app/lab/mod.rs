//! The Lab's page. It knows no experiment: it hands its fragment to a worker, and draws the panels that come back.

mod host;
mod state;

use leptos::prelude::*;
use plumbline::lab::Link;
use plumbline::view::Block;
use web_sys::HtmlElement;

use crate::parent;
use crate::shell::progress_bar;
use crate::ui::{Scope, browser, painter, when};
use state::Lab;

pub fn start(root: HtmlElement) {
    let page = || {
        let lab = Lab::default();
        let follow_address = move || lab.open(Link::parse(&window().location().hash().unwrap_or_default()));
        follow_address();
        window_event_listener(leptos::ev::hashchange, move |_| follow_address());
        publish_state(lab);
        parent::report_height();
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
        <p class="unseen" role="status">{move || first_finding(lab)}</p>
    }
    .into_any()
}

/// For screen readers, once a run is over.
fn first_finding(lab: Lab) -> Option<String> {
    let panels = lab.stage.read().is_none().then(|| lab.panels.all())?;
    panels.iter().flat_map(|panel| &panel.blocks).find_map(|block| match block {
        Block::Finding(finding) => Some(finding.text.clone()),
        _ => None,
    })
}
