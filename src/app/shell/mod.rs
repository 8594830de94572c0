//! The page around the panels.

mod columns;
mod dialog;
mod embed;
mod export;
mod filter;
mod link;
mod messages;
mod share;
mod summary;
mod tabs;

use leptos::prelude::*;
use plumbline::export::share::{Address, Source};
use plumbline::page::Command;

use crate::state::App;
use crate::ui::{browser, when};

pub fn view(app: App) -> AnyView {
    let has_report = move || app.shown.read().is_some();
    let is_full_page = move || !app.address.read().embed;
    let toolbar = browser::find("#tools").expect("index.html has a toolbar");
    mount_to(toolbar, move || when(move || has_report() && is_full_page(), move || tools(app))).forget();
    view! {
        {messages::view(app)}
        {when(move || has_report() && is_full_page(), move || summary::view(app))}
        {when(move || has_report() && !is_full_page(), move || summary::caveats(app))}
        {when(move || app.shows_columns.get() && is_live(app.draft), move || columns::view(app))}
        {when(has_report, move || tabs::view(app))}
        {when(move || has_report() && !is_full_page() && !app.panels.withholds_answers(), move || credit(app))}
        {messages::announcer(app)}
    }
    .into_any()
}

/// Whether the study has rows behind it. It is reactive.
fn is_live(study: RwSignal<Option<crate::state::Study>, LocalStorage>) -> bool {
    study.read().as_ref().is_some_and(|study| !study.dataset.is_snapshot())
}

fn tools(app: App) -> AnyView {
    let columns = move || {
        view! {
            <button
                class="button"
                id="columns-button"
                aria-expanded=move || app.shows_columns.get().to_string()
                on:click=move |_| app.obey(Command::ShowColumns(!app.shows_columns.get_untracked()))
            >
                "Columns"
            </button>
        }
        .into_any()
    };
    let for_a_report = move || {
        view! {
            {when(move || is_live(app.shown), columns)}
            {export::menu(app)}
            {dialog::opener(app, "Embed", "button", embed::view)}
            {dialog::opener(app, "Share", "button primary", share::view)}
        }
        .into_any()
    };
    let has_map = move || app.shown.read().as_ref().is_some_and(|study| study.dataset.loaded.has_map);
    view! {
        <button class="button" data-picks-file>"Open file"</button>
        {when(move || !has_map(), for_a_report)}
    }
    .into_any()
}

/// The line under an embedded report.
fn credit(app: App) -> AnyView {
    // Data that the host page sent has no address.
    let label = move || {
        if app.address.read().source == Source::None { "Made with Plumbline" } else { "Open in Plumbline" }
    };
    let href = move || {
        let address = Address {
            embed: false,
            chart: None,
            controls: None,
            theme: None,
            staging: Default::default(),
            ..app.address.get()
        };
        address.url(&browser::own_base())
    };
    view! { <p class="credit"><a href=href target="_blank" rel="noopener">{label}</a></p> }.into_any()
}
