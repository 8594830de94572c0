//! Controls that choose among options.

use itertools::Itertools;
use leptos::prelude::*;
use plumbline::view::{Control, Input};
use web_sys::HtmlDetailsElement;

use super::control::Field;
use super::{keyed, part, when};

/// More options than these go in a list that opens.
const MOST_CHIPS: usize = 8;

/// A file of a thousand columns would otherwise put tens of thousands of options on the page at once.
const MOST_AT_ONCE: usize = 100;

/// A value and its label.
type Choice = (String, String);

fn options(control: &Control) -> Vec<Choice> {
    match &control.input {
        Input::One(options) | Input::Several(options) => options.clone(),
        _ => Vec::new(),
    }
}

pub fn one(field: Field, id: String) -> AnyView {
    let options = part(field.control, options);
    let is_reached = RwSignal::new(false);
    let listed = Memo::new(move |_| {
        let (mut options, value) = (options.get(), field.value());
        if options.len() > MOST_AT_ONCE && !is_reached.get() {
            options.retain(|option| option.0 == value);
        }
        // A link may set a value that the list does not offer.
        if options.iter().all(|option| option.0 != value) {
            options.push((value.clone(), value));
        }
        options
    });
    let select = NodeRef::<leptos::html::Select>::new();
    // Plain elements, since a thousand reactive ones take too long to build.
    Effect::new(move |before: Option<Vec<Choice>>| {
        let (listed, value) = (listed.get(), field.value());
        let Some(select) = select.get() else { return Vec::new() };
        if before.as_ref() != Some(&listed) {
            select.set_length(0);
            for (value, label) in &listed {
                let option = web_sys::HtmlOptionElement::new_with_text_and_value(label, value);
                option.and_then(|option| select.append_child(&option)).ok();
            }
        }
        select.set_value(&value);
        listed
    });
    view! {
        <select
            id=id
            node_ref=select
            on:focus=move |_| is_reached.set(true)
            on:pointerenter=move |_| is_reached.set(true)
            on:change=move |event| field.set(vec![event_target_value(&event)])
        ></select>
    }
    .into_any()
}

pub fn several(field: Field, id: String) -> AnyView {
    let options = part(field.control, options);
    let is_long = part(options, |options| options.len() > MOST_CHIPS);
    let chips = move || view! { <div class="chips">{checks(field, move || options.get())}</div> }.into_any();
    view! {
        <span class="label" id=id.clone()>{field.label()}</span>
        <div role="group" aria-labelledby=id>
            {when(move || !is_long.get(), chips)}
            {when(move || is_long.get(), move || picker(field, options))}
        </div>
    }
    .into_any()
}

fn chosen(field: Field) -> Vec<String> {
    field.values.get().into_iter().filter(|value| !value.is_empty()).collect()
}

/// Adds these values to the chosen ones, or takes them out.
fn choose(field: Field, values: &[String], is_chosen: bool) {
    let mut chosen = untrack(|| chosen(field));
    chosen.retain(|value| !values.contains(value));
    chosen.extend(values.iter().filter(|_| is_chosen).cloned());
    field.set(if chosen.is_empty() { vec![String::new()] } else { chosen });
}

fn checks(field: Field, options: impl Fn() -> Vec<Choice> + Send + Sync + 'static) -> AnyView {
    keyed(
        options,
        |option| option.0.clone(),
        move |option| {
            let toggle =
                move |event| choose(field, &[option.get_untracked().0], event_target_checked(&event));
            view! {
                <label class="check">
                    <input
                        type="checkbox"
                        prop:checked=move || field.values.read().contains(&option.read().0)
                        on:change=toggle
                    />
                    {move || option.get().1}
                </label>
            }
            .into_any()
        },
    )
}

fn picker(field: Field, options: Memo<Vec<Choice>>) -> AnyView {
    let is_open = RwSignal::new(false);
    let summary = move || match &chosen(field)[..] {
        [] => "None".into(),
        values if values.len() > 3 => format!("{} chosen", values.len()),
        values => options
            .get()
            .into_iter()
            .filter(|option| values.contains(&option.0))
            .map(|option| option.1)
            .join(", "),
    };
    view! {
        <details
            class="picker"
            on:toggle=move |event| is_open.set(event_target::<HtmlDetailsElement>(&event).open())
        >
            <summary>{summary}</summary>
            {when(move || is_open.get(), move || picker_list(field, options))}
        </details>
    }
    .into_any()
}

fn picker_list(field: Field, options: Memo<Vec<Choice>>) -> AnyView {
    let query = RwSignal::new(String::new());
    let matches = Memo::new(move |_| {
        let query = query.read().to_lowercase();
        options.get().into_iter().filter(|option| option.1.to_lowercase().contains(&query)).collect_vec()
    });
    let choose_all = move |is_chosen| {
        move |_| {
            choose(
                field,
                &matches.get_untracked().into_iter().map(|option| option.0).collect_vec(),
                is_chosen,
            )
        }
    };
    let unlisted = move || {
        let count = matches.read().len().saturating_sub(MOST_AT_ONCE);
        (count > 0).then(|| view! { <small>{format!("and {count} more: type to find them")}</small> })
    };
    view! {
        <div class="picker-list">
            <div class="picker-bar">
                <input
                    type="search"
                    placeholder="Filter"
                    aria-label="Filter"
                    on:input=move |event| query.set(event_target_value(&event))
                />
                <button class="quiet" on:click=choose_all(true)>"All"</button>
                <button class="quiet" on:click=choose_all(false)>"None"</button>
            </div>
            {checks(field, move || matches.read().iter().take(MOST_AT_ONCE).cloned().collect())}
            {unlisted}
        </div>
    }
    .into_any()
}
