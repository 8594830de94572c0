//! Modal dialogs, and the plain inputs that they are made of.

use leptos::prelude::*;

use super::messages;
use crate::state::App;
use crate::ui::{browser, when};

/// A button, and the dialog of the same name that it opens.
pub fn opener(app: App, name: &'static str, class: &'static str, content: fn(App) -> AnyView) -> AnyView {
    let is_open = RwSignal::new(false);
    let dialog = move || {
        let element = NodeRef::<leptos::html::Dialog>::new();
        Effect::new(move || drop(element.get().map(|element| element.show_modal())));
        let close = move |_| element.get_untracked().iter().for_each(|element| element.close());
        view! {
            <dialog aria-label=name node_ref=element on:close=move |_| is_open.set(false)>
                <h2>{name} " this report"</h2>
                <button class="close" aria-label="Close" on:click=close></button>
                {content(app)}
                {messages::view(app)}
            </dialog>
        }
        .into_any()
    };
    view! {
        <button class=class on:click=move |_| is_open.set(true)>
            {name}
        </button>
        {when(move || is_open.get(), dialog)}
    }
    .into_any()
}

pub fn check(label: String, is_checked: Signal<bool>, on_change: Callback<bool>) -> AnyView {
    view! {
        <label class="check">
            <input
                type="checkbox"
                prop:checked=is_checked
                on:change=move |event| on_change.run(event_target_checked(&event))
            />
            {label}
        </label>
    }
    .into_any()
}

/// A checkbox that puts `item` in the list, or takes it out.
pub fn member<T: Clone + PartialEq + Send + Sync + 'static>(
    label: String,
    item: T,
    list: RwSignal<Vec<T>>,
) -> AnyView {
    let own = item.clone();
    let toggle = move |is_in: bool| {
        let mut list = list.write();
        list.retain(|other| *other != item);
        list.extend(is_in.then(|| item.clone()));
    };
    check(label, Signal::derive(move || list.read().contains(&own)), Callback::new(toggle))
}

/// A labelled list of (value, label) options.
pub fn select(
    label: &'static str,
    options: Signal<Vec<(String, String)>>,
    value: Signal<String>,
    on_change: Callback<String>,
) -> AnyView {
    let id = browser::unique_id();
    let option = move |(own, label): (String, String)| {
        view! { <option value=own.clone() prop:selected=move || *value.read() == own>{label}</option> }
    };
    view! {
        <div class="control">
            <label for=id.clone()>{label}</label>
            <select id=id on:change=move |event| on_change.run(event_target_value(&event))>
                {move || options.get().into_iter().map(option).collect_view()}
            </select>
        </div>
    }
    .into_any()
}
