//! A list of panels that new results replace in place.

use std::sync::Arc;

use leptos::prelude::*;
use plumbline::page::screen::Entry;
use plumbline::view::{Block, Panel};

use super::{Scope, keyed, panel::panel, part};

#[derive(Clone, Copy, Default)]
pub struct Panels {
    entries: RwSignal<Vec<Entry>>,
    /// The id of a panel to bring into view once it is up to date.
    sought: RwSignal<Option<String>>,
}

impl Panels {
    pub fn show(self, entries: Vec<Entry>) {
        if *self.entries.read_untracked() != entries {
            self.entries.set(entries);
        }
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
        self.entries.read().iter().flat_map(|entry| &entry.panel.blocks).find_map(|block| match block {
            Block::Finding(finding) => Some(finding.text.clone()),
            _ => None,
        })
    }

    pub fn view(self, scope: Scope) -> AnyView {
        self.view_of(scope, move || self.entries.get())
    }

    /// Shows one panel that `digest` makes from them all.
    pub fn digest_view(
        self,
        scope: Scope,
        digest: impl Fn(&[Arc<Panel>]) -> Panel + Send + Sync + 'static,
    ) -> AnyView {
        self.view_of(scope, move || {
            let is_stale = self.entries.read().iter().any(|entry| entry.is_stale);
            vec![Entry { panel: Arc::new(digest(&self.all())), is_stale }]
        })
    }

    fn view_of(self, scope: Scope, entries: impl Fn() -> Vec<Entry> + Send + Sync + 'static) -> AnyView {
        keyed(
            entries,
            |entry| entry.panel.id.clone(),
            move |entry| {
                let scope = Scope { is_stale: part(entry, |entry| entry.is_stale).into(), ..scope };
                panel(part(entry, |entry| Arc::clone(&entry.panel)), self.sought, scope)
            },
        )
    }
}
