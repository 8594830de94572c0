//! Keeps elements in place while their values change, so that focus and dragging outlive new results.

use std::collections::BTreeMap;
use std::sync::Arc;

use leptos::prelude::*;

pub trait Data: Clone + PartialEq + Send + Sync + 'static {}

impl<T: Clone + PartialEq + Send + Sync + 'static> Data for T {}

/// One part of a value, which notifies only when that part changes.
pub fn part<T: Data, U: Data>(whole: Memo<T>, get: fn(&T) -> U) -> Memo<U> {
    Memo::new(move |_| get(&whole.read()))
}

/// Builds `child` when the condition comes to hold, and removes it when that ends.
pub fn when(
    condition: impl Fn() -> bool + Send + Sync + 'static,
    child: impl Fn() -> AnyView + Send + 'static,
) -> AnyView {
    toggle(Memo::new(move |_| condition()), Box::new(child))
}

fn toggle(is_on: Memo<bool>, child: Box<dyn Fn() -> AnyView + Send>) -> AnyView {
    (move || is_on.get().then(|| untrack(&child))).into_any()
}

/// An item's name, and how many items before it have that name.
type Key = (String, usize);

/// Builds one `child` for each item, and keeps it for as long as an item has its name.
pub fn keyed<T: Data>(
    items: impl Fn() -> Vec<T> + Send + Sync + 'static,
    name: fn(&T) -> String,
    child: impl Fn(Memo<T>) -> AnyView + Send + Sync + 'static,
) -> AnyView {
    let items = Memo::new(move |_| items());
    let keys = Memo::new(move |_| numbered(items.read().iter().map(name).collect()));
    let child = move |key: Key| {
        let item = Memo::new(move |last: Option<&T>| {
            let index = keys.read().iter().position(|other| *other == key);
            // A child may look at its item once more before it is removed.
            index
                .map(|index| items.read()[index].clone())
                .or_else(|| last.cloned())
                .expect("a new key has an item")
        });
        item.read_untracked();
        child(item)
    };
    list(keys, Arc::new(child))
}

fn list(keys: Memo<Vec<Key>>, child: Arc<dyn Fn(Key) -> AnyView + Send + Sync>) -> AnyView {
    view! { <For each=move || keys.get() key=Key::clone children=move |key| untrack(|| child(key)) /> }
        .into_any()
}

fn numbered(names: Vec<String>) -> Vec<Key> {
    let mut seen = BTreeMap::new();
    let keys = names
        .into_iter()
        .map(|name| (name.clone(), *seen.entry(name).and_modify(|count| *count += 1).or_insert(0)));
    keys.collect()
}
