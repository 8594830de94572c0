//! The Export menu.

use leptos::prelude::*;
use leptos::task::spawn_local;
use plumbline::settings::export::SMALLEST_GROUP;
use wasm_bindgen::JsCast;
use web_sys::{FocusEvent, HtmlElement, KeyboardEvent, Node};

use super::is_live;
use crate::protocol::Saving;
use crate::state::App;
use crate::ui::{browser, when};

pub fn save(app: App, saving: Saving) {
    spawn_local(async move { app.make(saving).await.iter().for_each(|made| browser::save(&made.file)) });
}

/// What a report file does about small groups. It is reactive.
pub fn small_groups(app: App) -> String {
    match app
        .shown
        .read()
        .as_ref()
        .map(|study| (study.dataset.is_snapshot(), study.settings.get(&SMALLEST_GROUP)))
    {
        Some((false, 1)) => "A report file shows every group, however small.".into(),
        Some((false, least)) => format!("A report file pools groups of fewer than {least} rows."),
        _ => "This report is saved as it is.".into(),
    }
}

pub fn menu(app: App) -> AnyView {
    let (is_open, opener) = (RwSignal::new(false), NodeRef::<leptos::html::Button>::new());
    let close = move || {
        opener.get_untracked().map(|opener| opener.focus());
        is_open.set(false);
    };
    let item = move |saving: Saving, name: &'static str, purpose: &'static str| {
        let choose = move |_| {
            close();
            save(app, saving.clone());
        };
        view! { <button on:click=choose>{name} <small>{purpose}</small></button> }.into_any()
    };
    let figures = move || {
        item(
            Saving::Export("figures".into()),
            "Figures as CSV",
            "Every number at full precision, with no group pooled",
        )
    };
    let on_focus_out = move |event: FocusEvent| {
        let menu: Option<HtmlElement> = event.current_target().map(JsCast::unchecked_into);
        let next: Option<Node> = event.related_target().map(JsCast::unchecked_into);
        if !menu.is_some_and(|menu| menu.contains(next.as_ref())) {
            is_open.try_set(false);
        }
    };
    view! {
        // Safari gives a clicked button no focus, so the menu itself takes it.
        <div
            class="menu"
            tabindex="-1"
            on:focusout=on_focus_out
            on:keydown=move |event: KeyboardEvent| if event.key() == "Escape" { close() }
        >
            <button
                class="button"
                node_ref=opener
                aria-expanded=move || is_open.get().to_string()
                on:click=move |_| is_open.update(|is_open| *is_open = !*is_open)
            >
                "Export"
            </button>
            <div class="menu-list" hidden=move || !is_open.get()>
                {item(Saving::Html, "Report as HTML", "One file to keep, send or print to PDF")}
                {item(Saving::Json, "Report as JSON", "Opens again in this page, without the rows")}
                <p class="note">{move || small_groups(app)}</p>
                {when(move || is_live(app.shown), figures)}
            </div>
        </div>
    }
    .into_any()
}
