//! The Share dialog.

use leptos::prelude::*;
use plumbline::export::share::warnings;
use plumbline::view::{Tab, words::counted};

use super::link::{Cargo, Link, copy_field, warning};
use super::{dialog, export};
use crate::protocol::Saving;
use crate::state::App;
use crate::ui::when;

pub fn view(app: App) -> AnyView {
    let tabs = app.outline.get_untracked().tabs.into_iter();
    let offered: Vec<Tab> = tabs.filter(|(_, locked)| locked.is_none()).map(|(tab, _)| tab).collect();
    let offered = StoredValue::new(offered);
    let link = Link::new(app, Cargo::Snapshot, offered.get_value());
    let url = Memo::new(move |_| link.address().map(|address| address.url(&link.base())).unwrap_or_default());
    let sections = move || {
        let tabs =
            offered.get_value().into_iter().map(|tab| dialog::member(tab.title().into(), tab, link.tabs));
        view! {
            <fieldset>
                <legend>
                    "Sections"
                </legend>
                <div class="chips">
                    {tabs.collect_view()}
                    {link.folded_check()}
                </div>
            </fieldset>
        }
        .into_any()
    };
    let result = move || {
        view! {
            {copy_field("Report link", url.into())}
            <p class="note">{move || counted(url.read().len() as u64, "character")}</p>
            {move || warnings(&url.read()).into_iter().map(warning).collect_view()}
        }
        .into_any()
    };
    view! {
        {link.cargo_choice()}
        {when(move || link.cargo.get() == Cargo::Snapshot, sections)}
        {link.more_options(().into_any())}
        <div class="outcome" inert=link.is_packing>
            {when(move || !url.read().is_empty(), result)} {link.remarks()}
        </div>
        <div class="dialog-foot">
            <span>"Or send a file. It has no length limit, and keeps small groups in."</span>
            <button class="button download" on:click=move |_| export::save(app, Saving::Html)>
                "HTML report"
            </button>
        </div>
    }
    .into_any()
}
