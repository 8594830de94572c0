//! Modal dialogs, and the plain inputs that they are made of.

use leptos::prelude::*;

use super::{browser, copy_button, keyed, when};

/// A button, and the dialog of the same name that it opens.
pub fn opener(
    name: &'static str,
    subject: &'static str,
    class: &'static str,
    content: Callback<(), AnyView>,
) -> AnyView {
    let is_open = RwSignal::new(false);
    let dialog = move || {
        let element = NodeRef::<leptos::html::Dialog>::new();
        Effect::new(move || drop(element.get().map(|element| element.show_modal())));
        let close = move |_| element.get_untracked().iter().for_each(|element| element.close());
        view! {
            <dialog aria-label=name node_ref=element on:close=move |_| is_open.set(false)>
                <h2>{name} " this " {subject}</h2>
                <button class="close" aria-label="Close" on:click=close></button>
                {content.run(())}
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

/// A labelled field, which is heard once its text is entered.
pub fn text(label: &'static str, value: String, on_change: Callback<String>) -> AnyView {
    view! {
        <label class="control grows">
            <span class="label">{label}</span>
            <input type="text" value=value on:change=move |event| on_change.run(event_target_value(&event)) />
        </label>
    }
    .into_any()
}

/// Read-only text, all selected at a touch, beside a Copy button.
pub fn copy_field(label: &'static str, text: Signal<String>) -> AnyView {
    let id = browser::unique_id();
    let select = |event: web_sys::FocusEvent| event_target::<web_sys::HtmlInputElement>(&event).select();
    view! {
        <div class="copy-field">
            <label for=id.clone()>{label}</label>
            <input type="text" readonly id=id value=text on:focus=select />
            {copy_button(text, "button primary")}
        </div>
    }
    .into_any()
}

/// The page at this address, as its reader will get it.
pub fn preview(address: Memo<Option<String>>) -> AnyView {
    let frame = |url: Memo<String>| {
        // Browsers will not frame a page inside itself, unless the query differs.
        let url = url.get_untracked().replacen('#', "?preview#", 1);
        view! { <iframe class="preview" title="Preview" src=url></iframe> }.into_any()
    };
    view! {
        <div class="reader" hidden=move || address.read().is_none()>
            <h3>"What the reader sees"</h3>
            // A new frame each time, since changing a frame's address adds to the browser's history.
            {keyed(move || address.get().into_iter().collect(), String::clone, frame)}
        </div>
    }
    .into_any()
}
