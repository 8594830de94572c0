//! Explanations of terms: a short one beside the term, and the full method under the panel.

use leptos::prelude::*;
use plumbline::view::{Term, term};
use web_sys::{HtmlElement, MouseEvent};

use super::browser;

/// The room that an explanation needs; the stylesheet keeps it within this width.
const WIDTH: f64 = 320.0;
const HEIGHT: f64 = 200.0;
const MARGIN: f64 = 8.0;

/// A button that reveals what the term means. A key that this version does not know gives nothing.
pub fn hint(key: Option<&str>) -> Option<AnyView> {
    let Term { name, short, .. } = key.and_then(term)?;
    let (id, label) = (browser::unique_id(), format!("Explain {name}"));
    let hint = view! {
        <button class="hint" popovertarget=id.clone() aria-label=label on:click=place></button>
        <span class="explanation" popover="auto" role="note" id=id>
            <strong>{*name}</strong>
            {*short}
        </span>
    };
    Some(hint.into_any())
}

/// Puts the explanation next to its button. It lies in the top layer, where no scrolling table clips it.
fn place(event: MouseEvent) {
    let button: HtmlElement = event_target(&event);
    let (Some(note), Some(root)) = (button.next_element_sibling(), document().document_element()) else {
        return;
    };
    let (at, page) = (button.get_bounding_client_rect(), root.get_bounding_client_rect());
    let left = (at.left() - WIDTH / 2.0).min(page.width() - WIDTH - MARGIN).max(MARGIN);
    let is_above = at.bottom() + HEIGHT > f64::from(root.client_height()) && at.top() > HEIGHT;
    let (top, shift) = if is_above { (at.top() - MARGIN, "-100%") } else { (at.bottom() + MARGIN, "0") };
    let style = format!("left: {left}px; top: {}px; translate: 0 {shift}", top - page.top());
    HtmlElement::style(wasm_bindgen::JsCast::unchecked_ref(&note)).set_css_text(&style);
}

pub fn methods(keys: &[String]) -> Option<AnyView> {
    let entry = |term: &'static Term| {
        let paragraphs = [&term.short].into_iter().chain(term.method);
        view! { <dt>{term.name}</dt> {paragraphs.map(|text| view! { <dd>{*text}</dd> }).collect_view()} }
    };
    let entries: Vec<_> = keys.iter().filter_map(|key| term(key)).map(entry).collect();
    (!entries.is_empty()).then(|| {
        view! {
            <details class="methods"><summary>"How this is computed"</summary><dl>{entries}</dl></details>
        }
        .into_any()
    })
}
