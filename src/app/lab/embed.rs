//! The Lab's Embed dialog.

use leptos::prelude::*;
use plumbline::export::share::{Address, iframe};

use super::state::Lab;
use crate::ui::{Embedding, browser, form};

pub fn view(lab: Lab) -> AnyView {
    let embedding = Embedding::new(lab.panels);
    let url = Memo::new(move |_| {
        let link = lab.screen.read().shown()?.presented(&embedding.present(Address::default()));
        Some(format!("{}#{}", browser::own_base(), link.fragment()))
    });
    let snippet = Signal::derive(move || {
        let name = embedding.name().unwrap_or_else(|| "Plumbline Lab".into());
        iframe(&url.get().unwrap_or_default(), &name, embedding.height())
    });
    view! {
        <div class="embedding">
            <div class="stack">
                <div class="controls">{embedding.fields("The whole experiment")}</div>
                {embedding.permissions(Memo::new(move |_| embedding.keys()))}
                <div class="outcome">{form::copy_field("Embed code", snippet)}</div>
            </div>
            {form::preview(url)}
        </div>
    }
    .into_any()
}
