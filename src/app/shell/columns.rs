//! The Columns panel. It shows the draft, so it works when the settings give no report.

use std::sync::Arc;

use leptos::prelude::*;
use leptos::task::spawn_local;
use plumbline::page::screen::{self, Entry};
use plumbline::page::{Command, Target, View};
use plumbline::settings::Settings;
use plumbline::view::Panel;

use crate::protocol::{Job, Reply};
use crate::state::{App, DraftHost, Study};
use crate::ui::{Panels, Scope, browser, when};

pub fn view(app: App) -> AnyView {
    let (roles, rest, scope) = (Panels::default(), Panels::default(), Scope::new(DraftHost(app)));
    follow_draft(app, roles, rest);
    let region = NodeRef::<leptos::html::Section>::new();
    Effect::new(move || drop(region.get().map(|region| region.focus())));
    let title = move || match app.page.read().desk(Target::Incoming) {
        Some(desk) => format!("Columns of {}", desk.loaded.name),
        None => "Columns".into(),
    };
    let close = move |_| {
        app.obey(Command::ShowColumns(false));
        browser::find("#columns-button").map(|button| button.focus());
    };
    view! {
        <section class="columns" aria-labelledby="columns-title" tabindex="-1" node_ref=region>
            <div class="columns-bar">
                <h2 id="columns-title">{title}</h2>
                {reset_button(app)}
                <button class="button" on:click=close>"Done"</button>
            </div>
            <div>{roles.view(scope)} {super::filter::view(app)} {rest.view(scope)}</div>
        </section>
    }
    .into_any()
}

/// The filter stands between the first panel and the rest.
fn follow_draft(app: App, roles: Panels, rest: Panels) {
    let show = move |all: Vec<Arc<Panel>>, is_stale| {
        let mut entries = all.into_iter().map(|panel| Entry { panel, is_stale });
        roles.show(entries.next().into_iter().collect());
        rest.show(entries.collect());
    };
    let latest = StoredValue::new(0_u32);
    Effect::new(move || {
        let Some(Study { dataset, settings, .. }) = app.draft.get() else { return };
        latest.update_value(|number| *number += 1);
        let number = latest.get_value();
        show(untrack(|| [roles.all(), rest.all()].concat()), true);
        spawn_local(async move {
            match dataset.answer(&Job::Columns(settings.pairs()), &drop).await {
                _ if latest.try_get_value() != Some(number) => {}
                Ok(Some(Reply::Panels(fresh))) => show(fresh.into_iter().map(Arc::new).collect(), false),
                Ok(_) => {}
                // One cause needs only one message.
                Err(_) if app.has_problem() => {}
                Err(error) => app.complain("The columns could not be listed", error),
            }
        });
    });
}

/// Gives every setting of the draft back to its guess or default.
fn reset_button(app: App) -> AnyView {
    let has_settings =
        move || app.draft.read().as_ref().is_some_and(|draft| draft.settings != Settings::default());
    let reset = move |_| {
        let tab = app.draft.get_untracked().map(|draft| draft.tab).unwrap_or_default();
        let target = app.page.read_untracked().draft();
        app.obey(Command::Screen(target, screen::Command::Show(View { tab, ..View::default() })));
    };
    when(has_settings, move || {
        view! { <button class="quiet" on:click=reset>"Reset all settings"</button> }.into_any()
    })
}
