//! The bar that shows long work, with Cancel.

use leptos::prelude::*;
use plumbline::view::Stage;

use super::{part, when};

/// The stylesheet keeps it out of sight for its first half second.
pub fn progress_bar(stage: Memo<Option<Stage>>, cancel: Callback<()>) -> AnyView {
    let label = part(stage, |stage| stage.as_ref().map(|stage| format!("{}…", stage.label)));
    let done = move || stage.get()?.done.map(|done| done.to_string());
    let bar = move || {
        view! {
            <div class="progress">
                <span role="status">{label}</span>
                <progress aria-label="Progress" value=done></progress>
                <button class="button" on:click=move |_| cancel.run(())>"Cancel"</button>
            </div>
        }
        .into_any()
    };
    when(move || stage.read().is_some(), bar)
}
