//! Things to take home: files, and snippets that are shown with Copy.

use leptos::prelude::*;
use leptos::task::spawn_local;
use plumbline::view::Download;
use wasm_bindgen_futures::JsFuture;

use super::{Scope, browser, when};
use crate::wire;

/// A longer snippet is shown only in part, since laying it out would hold up the page.
const MOST_SHOWN: usize = 20_000;

pub fn downloads(downloads: Memo<Vec<Download>>, scope: Scope) -> AnyView {
    let chosen = RwSignal::new(None::<String>);
    // The last download of rows that had a remark: its name, and that.
    let remark = RwSignal::new(None::<(String, String)>);
    let open =
        Memo::new(move |_| chosen.get().filter(|name| downloads.read().iter().any(|one| one.name == *name)));
    let button = move |Download { name, label, is_snippet }| {
        if !is_snippet {
            return view! {
                <button class="button download" on:click=move |_| save(&name, scope, Some(remark))>{label}</button>
            }
            .into_any();
        }
        let own = name.clone();
        let is_open = move || (open.read().as_ref() == Some(&own)).to_string();
        let toggle = move |_| {
            chosen.update(|chosen| *chosen = Some(name.clone()).filter(|name| Some(name) != chosen.as_ref()))
        };
        view! { <button class="button" aria-expanded=is_open on:click=toggle>{label}</button> }.into_any()
    };
    view! {
        <div class="downloads">
            <div class="buttons">{move || downloads.get().into_iter().map(button).collect_view()}</div>
            <div role="status">{move || remark.get().map(|(name, text)| remarked(name, text, scope))}</div>
            {when(move || open.read().is_some(), move || snippet(open, scope))}
        </div>
    }
    .into_any()
}

fn save(name: &str, scope: Scope, remark: Option<RwSignal<Option<(String, String)>>>) {
    let (making, name) = (scope.host().make(name), name.to_owned());
    spawn_local(async move {
        let Some(made) = making.await else { return };
        browser::save(&made.file);
        remark.map(|remark| remark.try_set(made.remark.map(|text| (name, text))));
    });
}

fn remarked(name: String, text: String, scope: Scope) -> AnyView {
    let save = move |_| {
        let making = scope.host().make_workbook(&name);
        spawn_local(async { making.await.iter().for_each(|made| browser::save(&made.file)) });
    };
    view! {
        <p class="note">{text} " " <button class="quiet" on:click=save>"Download as a workbook"</button></p>
    }
    .into_any()
}

fn snippet(name: Memo<Option<String>>, scope: Scope) -> AnyView {
    let text = RwSignal::new(String::new());
    // It is made again for every change of settings, even one that leaves the panel as it was.
    Effect::new(move || {
        let Some(name) = name.get().filter(|_| !scope.is_stale.get()) else { return };
        let making = scope.host().make(&name);
        spawn_local(async move {
            let content = match making.await {
                Some(made) => JsFuture::from(made.file.text()).await.ok().and_then(|text| text.as_string()),
                None => None,
            };
            text.try_set(content.unwrap_or_default());
        });
    });
    let shown = move || match text.read().char_indices().nth(MOST_SHOWN) {
        Some((end, _)) => format!("{}\n… Copy or download it to get the rest.", &text.read()[..end]),
        None => text.get(),
    };
    view! {
        <div class="snippet">
            <div class="buttons">
                {copy_button(text.into(), "quiet")}
                <button
                    class="quiet"
                    on:click=move |_| name.get_untracked().iter().for_each(|name| save(name, scope, None))
                >
                    "Download"
                </button>
            </div>
            <pre tabindex="0">{shown}</pre>
        </div>
    }
    .into_any()
}

pub fn copy_button(text: Signal<String>, class: &'static str) -> AnyView {
    let label = RwSignal::new("Copy");
    let copy = move |_| {
        let text = text.get_untracked();
        spawn_local(async move {
            label.try_set(if browser::copy(&text).await { "Copied" } else { "Select the text to copy it" });
            wire::sleep(2500).await;
            label.try_set("Copy");
        });
    };
    view! { <button class=class aria-live="polite" on:click=copy>{label}</button> }.into_any()
}
