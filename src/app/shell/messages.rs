//! Problems, remarks, progress, and what screen readers are told.

use leptos::prelude::*;
use plumbline::Choice;
use plumbline::view::Action;

use super::columns;
use crate::state::{App, DraftHost, Problem, Remedy};
use crate::ui::{Host, progress_bar, when};

pub fn problem(app: App) -> AnyView {
    let problem = Memo::new(move |_| app.problem.get());
    let card = move |Problem { title, error, remedy }| {
        let choices = error.choices().iter().filter(|_| remedy == Remedy::Mend).cloned();
        let choices = choices.map(|choice| choice_button(app, choice)).collect_view();
        view! {
            <div class="problem">
                <strong>{title}</strong>
                <p>{error.to_string()}</p>
                <div class="buttons">{choices} {untrack(|| remedies(app, remedy))}</div>
                <button class="close" aria-label="Dismiss" on:click=move |_| app.dismiss()></button>
            </div>
        }
        .into_any()
    };
    view! { <div class="problems" role="alert">{move || problem.get().map(card)}</div> }.into_any()
}

fn choice_button(app: App, Choice { label, settings }: Choice) -> AnyView {
    let action = Action { settings, ..Action::default() };
    view! { <button class="button" on:click=move |_| DraftHost(app).act(&action)>{label}</button> }.into_any()
}

fn remedies(app: App, remedy: Remedy) -> AnyView {
    let retry = move |_| DraftHost(app).act(&Action::default());
    let columns = move || {
        view! {
            <button class="button" on:click=move |_| app.shows_columns.set(true)>"Choose columns"</button>
        }
        .into_any()
    };
    let is_new_file = app.draft.get().is_some_and(|draft| !app.shows_data_of(&draft));
    match remedy {
        Remedy::Retry => view! { <button class="button" on:click=retry>"Try again"</button> }.into_any(),
        Remedy::Mend if is_new_file && !app.address.read().embed => {
            (when(move || !app.shows_columns.get(), columns), columns::reset_button(app, "button")).into_any()
        }
        Remedy::Mend | Remedy::None => ().into_any(),
    }
}

pub fn remark(app: App) -> AnyView {
    let banner = move |text: String| {
        view! {
            <p class="banner remark">
                {text}
                <button class="close" aria-label="Dismiss" on:click=move |_| app.remark.set(None)></button>
            </p>
        }
    };
    view! { <div role="status">{move || app.remark.get().map(banner)}</div> }.into_any()
}

pub fn progress(app: App) -> AnyView {
    progress_bar(Memo::new(move |_| app.stage()), Callback::new(move |()| app.cancel()))
}

/// Reads out the open tab's first finding once the tab is complete.
pub fn announcer(app: App) -> AnyView {
    let text = Memo::new(move |before: Option<&String>| {
        if !app.is_complete() {
            return before.cloned().unwrap_or_default();
        }
        let (outline, finding) = (app.outline.read(), app.panels.first_finding());
        let locked =
            outline.tabs.iter().find_map(|(tab, locked)| locked.as_ref().filter(|_| *tab == outline.tab));
        let gist = finding.as_ref().or(locked.map(|locked| &locked.text));
        format!("{} is ready. {}", outline.tab.title(), gist.map_or("", String::as_str))
    });
    view! { <p class="unseen" id="announcer" role="status">{text}</p> }.into_any()
}
