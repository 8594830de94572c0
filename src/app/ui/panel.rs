//! One panel: its title, its blocks and its folded method.

use std::sync::Arc;

use leptos::prelude::*;
use plumbline::view::{Block, Control, Panel};
use web_sys::{HtmlDetailsElement, HtmlElement};

use super::finding::{finding, tiles};
use super::{
    Scope, chart::charts, control, download::downloads, keyed, painter, part, table::table, term, when,
};

pub fn panel(panel: Memo<Arc<Panel>>, sought: RwSignal<Option<String>>, scope: Scope) -> AnyView {
    let (id, is_folded) = panel.with_untracked(|panel| (panel.id.clone(), panel.folded));
    let is_open = RwSignal::new(!is_folded);
    let title = part(panel, |panel| panel.title.clone());
    let heading = when(move || !title.read().is_empty(), move || view! { <h2>{title}</h2> }.into_any());
    let body = when(move || is_open.get(), move || body(panel, scope));
    let (section, details) =
        (NodeRef::<leptos::html::Section>::new(), NodeRef::<leptos::html::Details>::new());
    let own_id = id.clone();
    Effect::new(move || {
        // Charts above it take their height only once they are painted.
        if sought.read().as_ref() == Some(&own_id) && !scope.is_stale.get() && !painter::is_busy() {
            sought.set(None);
            is_open.set(true);
            section.get_untracked().or(details.get_untracked().map(Into::into)).inspect(bring_into_view);
        }
    });
    let class = move || if scope.is_stale.get() { "panel stale" } else { "panel" };
    if !is_folded {
        return view! {
            <section class=class data-panel=id tabindex="-1" node_ref=section>{heading}{body}</section>
        }
        .into_any();
    }
    let on_toggle = move |event| is_open.set(event_target::<HtmlDetailsElement>(&event).open());
    view! {
        <details class=class data-panel=id tabindex="-1" node_ref=details open=is_open on:toggle=on_toggle>
            <summary>{heading}</summary>
            {body}
        </details>
    }
    .into_any()
}

fn bring_into_view(element: &HtmlElement) {
    element.focus().ok();
    element.scroll_into_view();
}

fn body(panel: Memo<Arc<Panel>>, scope: Scope) -> AnyView {
    let blocks = move || panel.read().blocks.iter().filter_map(|block| allowed(block, scope)).collect();
    let blocks = keyed(blocks, name, move |item| block(item, scope));
    let methods = part(panel, |panel| panel.methods.clone());
    view! { <div class="blocks">{blocks}</div> {move || term::methods(&methods.read())} }.into_any()
}

/// The block without the controls that the reader may not touch.
fn allowed(block: &Block, scope: Scope) -> Option<Block> {
    let Block::Controls(controls) = block else { return Some(block.clone()) };
    let controls: Vec<Control> =
        controls.iter().filter(|control| scope.host().allows(&control.key)).cloned().collect();
    (!controls.is_empty()).then_some(Block::Controls(controls))
}

fn name(block: &Block) -> String {
    match block {
        Block::Finding(_) => "finding".into(),
        Block::Tiles(_) => "tiles".into(),
        Block::Charts(_) => "charts".into(),
        Block::Table(table) => format!("table {}", table.id),
        Block::Note(_) => "note".into(),
        Block::Controls(_) => "controls".into(),
        Block::Downloads(_) => "downloads".into(),
    }
}

fn block(block: Memo<Block>, scope: Scope) -> AnyView {
    // A block's name holds its kind, so the kind never changes under these.
    macro_rules! content {
        ($kind:ident) => {
            move || if let Block::$kind(content) = block.get() { content } else { Default::default() }
        };
    }
    macro_rules! memo {
        ($kind:ident) => {
            Memo::new(move |_| content!($kind)())
        };
    }
    match &*block.read_untracked() {
        Block::Finding(_) => finding(memo!(Finding), scope),
        Block::Tiles(_) => tiles(content!(Tiles)),
        Block::Table(_) => table(memo!(Table), scope),
        Block::Downloads(_) => downloads(memo!(Downloads), scope),
        Block::Note(_) => view! { <p class="note">{content!(Note)}</p> }.into_any(),
        Block::Charts(_) => charts(memo!(Charts), scope),
        Block::Controls(_) => {
            let controls = keyed(content!(Controls), control::name, move |item| control(item, scope));
            view! { <div class="controls">{controls}</div> }.into_any()
        }
    }
}
