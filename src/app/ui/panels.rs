//! A list of panels that new results replace in place.

use std::sync::Arc;

use leptos::prelude::*;
use plumbline::export::share::{Address, withhold_answers};
use plumbline::page::screen::Entry;
use plumbline::view::{Block, Panel};

use super::{Scope, browser, keyed, panel::panel, part, when};

#[derive(Clone, Copy, Default)]
pub struct Panels {
    entries: RwSignal<Vec<Entry>>,
    /// The id of a panel to bring into view once it is up to date.
    sought: RwSignal<Option<String>>,
    /// Says which of them to show, and how.
    pub address: RwSignal<Address>,
    /// No more are to come, so one that is not here does not exist.
    is_complete: RwSignal<bool>,
    is_revealed: RwSignal<bool>,
}

impl Panels {
    pub fn show(self, entries: Vec<Entry>) {
        if *self.entries.read_untracked() != entries {
            self.entries.set(entries);
        }
    }

    pub fn complete(self, is_complete: bool) {
        if self.is_complete.get_untracked() != is_complete {
            self.is_complete.set(is_complete);
        }
    }

    /// It is reactive.
    pub fn withholds_answers(self) -> bool {
        self.address.read().staging.asks && !self.is_revealed.get()
    }

    /// Those on show, and a sentence on each that was asked for in vain. It is reactive.
    fn staged(self) -> (Vec<Entry>, Vec<String>) {
        let (mut entries, mut missing) = (self.entries.get(), Vec::new());
        if self.address.read().is_excerpt() {
            let is_stale = entries.iter().any(|entry| entry.is_stale);
            let (chosen, absent) = self.address.read().excerpt(&self.all());
            entries = chosen.into_iter().map(|panel| Entry { panel: Arc::new(panel), is_stale }).collect();
            if self.is_complete.get() {
                missing = absent;
            }
        }
        if self.withholds_answers() {
            entries.iter_mut().for_each(|entry| withhold_answers(Arc::make_mut(&mut entry.panel)));
        }
        (entries, missing)
    }

    pub fn seek(self, id: Option<String>) {
        self.sought.set(id);
    }

    /// It is reactive.
    pub fn all(self) -> Vec<Arc<Panel>> {
        self.entries.read().iter().map(|entry| Arc::clone(&entry.panel)).collect()
    }

    /// What screen readers are told. It is reactive.
    pub fn first_finding(self) -> Option<String> {
        self.staged().0.iter().flat_map(|entry| &entry.panel.blocks).find_map(|block| match block {
            Block::Finding(finding) => Some(finding.text.clone()),
            _ => None,
        })
    }

    pub fn view(self, scope: Scope) -> AnyView {
        keyed(
            move || self.staged().0,
            |entry| entry.panel.id.clone(),
            move |entry| {
                let scope = Scope { is_stale: part(entry, |entry| entry.is_stale).into(), ..scope };
                panel(part(entry, |entry| Arc::clone(&entry.panel)), self.sought, scope)
            },
        )
    }

    /// The panels as their address presents them: under a lecturer's words and the button for the answers.
    pub fn presented(self, scope: Scope) -> AnyView {
        let staging = Memo::new(move |_| self.address.read().staging.clone());
        Effect::new(move || browser::mark_root("data-large", staging.read().is_large.then_some("")));
        Effect::new(move || {
            browser::mark_root("data-excerpt", self.address.read().is_excerpt().then_some(""))
        });
        Effect::new(move || {
            staging.track();
            self.is_revealed.set(false);
        });
        let words = move || {
            let staging = staging.get();
            let title = (!staging.title.is_empty()).then(|| view! { <h2>{staging.title}</h2> });
            (title.is_some() || !staging.question.is_empty()).then(|| {
                view! { <div class="lesson"><small>"From the author of this link"</small>{title}<p>{staging.question}</p></div> }
            })
        };
        let missing = Memo::new(move |_| self.staged().1.join(" "));
        let complaint = move || view! { <p class="banner" role="alert">{missing}</p> }.into_any();
        let button = move || {
            view! {
                <button class="button primary reveal" on:click=move |_| self.is_revealed.update(|is| *is = !*is)>
                    {move || if self.is_revealed.get() { "Hide the answers" } else { "Reveal" }}
                </button>
            }
            .into_any()
        };
        vec![
            words.into_any(),
            when(move || staging.read().asks, button),
            when(move || !missing.read().is_empty(), complaint),
            self.view(scope),
        ]
        .into_any()
    }
}
