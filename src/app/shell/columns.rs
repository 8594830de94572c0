//! The Columns panel. It shows the draft, so it works when the settings give no report.

use leptos::prelude::*;
use leptos::task::spawn_local;
use plumbline::settings::Settings;

use crate::protocol::{Job, Reply};
use crate::state::{App, DraftHost, Remedy, Study};
use crate::ui::{Panels, Scope, browser, when};

pub fn view(app: App) -> AnyView {
    let panels = Panels::default();
    follow_draft(app, panels);
    let region = NodeRef::<leptos::html::Section>::new();
    Effect::new(move || drop(region.get().map(|region| region.focus())));
    let title = move || match app.draft.get().filter(|draft| (app.shown.track(), !app.shows_data_of(draft)).1)
    {
        Some(draft) => format!("Columns of {}", draft.dataset.loaded.name),
        None => "Columns".into(),
    };
    let close = move |_| {
        app.shows_columns.set(false);
        browser::find("#columns-button").map(|button| button.focus());
    };
    view! {
        <section class="columns" aria-labelledby="columns-title" tabindex="-1" node_ref=region>
            <div class="columns-bar">
                <h2 id="columns-title">{title}</h2>
                {reset_button(app, "quiet")}
                <button class="button" on:click=close>"Done"</button>
            </div>
            <div>{panels.view(Scope::new(DraftHost(app)))}</div>
        </section>
    }
    .into_any()
}

fn follow_draft(app: App, panels: Panels) {
    let latest = StoredValue::new(0_u32);
    Effect::new(move || {
        let Some(Study { dataset, settings, .. }) = app.draft.get() else { return };
        latest.update_value(|number| *number += 1);
        let number = latest.get_value();
        panels.expire();
        spawn_local(async move {
            match dataset.answer(&Job::Columns(settings.pairs()), &drop).await {
                _ if latest.try_get_value() != Some(number) => {}
                Ok(Some(Reply::Panels(fresh))) => {
                    panels.put(fresh);
                    panels.sweep();
                }
                Ok(_) => {}
                Err(error) => app.complain("The columns could not be listed", error, Remedy::Retry),
            }
        });
    });
}

/// Gives every setting of the draft back to its guess or default.
pub fn reset_button(app: App, class: &'static str) -> AnyView {
    let has_settings =
        move || app.draft.read().as_ref().is_some_and(|draft| draft.settings != Settings::default());
    let reset = move |_| {
        app.draft.get_untracked().into_iter().for_each(|draft| app.change(draft, Ok(Settings::default())))
    };
    when(has_settings, move || {
        view! { <button class=class on:click=reset>"Reset all settings"</button> }.into_any()
    })
}
