//! Findings, their actions, and tiles.

use leptos::prelude::*;
use plumbline::view::{Action, Finding, Tile, Value};

use super::{Scope, keyed, part, term, when};

pub fn finding(finding: Memo<Finding>, scope: Scope) -> AnyView {
    let advice = part(finding, |finding| finding.advice.clone());
    let paragraph = move || view! { <p class="advice">{advice}</p> }.into_any();
    view! {
        <div class=move || format!("finding {}", finding.read().tone.as_ref())>
            <p>{part(finding, |finding| finding.text.clone())}</p>
            {when(move || !advice.read().is_empty(), paragraph)}
            {actions(part(finding, |finding| finding.actions.clone()), scope)}
        </div>
    }
    .into_any()
}

pub fn actions(actions: Memo<Vec<Action>>, scope: Scope) -> AnyView {
    let allowed =
        move || actions.get().into_iter().filter(|action| scope.host().allows_action(action)).collect();
    let buttons = keyed(
        allowed,
        |_| String::new(),
        move |action: Memo<Action>| {
            view! {
                <button
                    class=move || if action.read().tab.is_some() { "action onward" } else { "action" }
                    on:click=move |_| scope.host().act(&action.get_untracked())
                >
                    {move || action.read().label.clone()}
                </button>
            }
            .into_any()
        },
    );
    view! { <div class="actions">{buttons}</div> }.into_any()
}

pub fn tiles(tiles: impl Fn() -> Vec<Tile> + Send + Sync + 'static) -> AnyView {
    view! { <dl class="tiles">{keyed(tiles, |tile| tile.label.clone(), tile)}</dl> }.into_any()
}

fn tile(tile: Memo<Tile>) -> AnyView {
    let term = part(tile, |tile| tile.term.clone());
    let figures = move || {
        let tile = tile.get();
        let class =
            if matches!(tile.value, Value::Text(_) | Value::Badge(..)) { "value words" } else { "value" };
        view! {
            <dd class=class>{tile.value.show(tile.format)}</dd>
            {tile.details().map(|text| view! { <dd class="detail">{text}</dd> }).collect_view()}
        }
    };
    view! {
        <div class=move || format!("tile {}", tile.read().tone.as_ref())>
            <dt>{part(tile, |tile| tile.label.clone())} {move || term::hint(term.read().as_deref())}</dt>
            {figures}
        </div>
    }
    .into_any()
}
