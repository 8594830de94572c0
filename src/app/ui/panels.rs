//! A list of panels that new results replace in place.

use std::sync::Arc;

use leptos::prelude::*;
use plumbline::view::{Block, Panel};

use super::{Scope, keyed, panel::panel, part};

#[derive(Clone, PartialEq)]
struct Entry {
    panel: Arc<Panel>,
    is_stale: bool,
}

#[derive(Clone, Copy, Default)]
pub struct Panels {
    entries: RwSignal<Vec<Entry>>,
    /// The id of a panel to bring into view once it is up to date.
    sought: RwSignal<Option<String>>,
}

impl Panels {
    /// Starts a new run: what is on screen stays until it is replaced or swept.
    pub fn expire(self) {
        self.entries.write().iter_mut().for_each(|entry| entry.is_stale = true);
        self.sought.set(None);
    }

    /// Takes panels of the latest run.
    pub fn put(self, panels: Vec<Panel>) {
        let mut entries = self.entries.write();
        for panel in panels {
            let entry = Entry { panel: Arc::new(panel), is_stale: false };
            if let Some(old) = entries.iter_mut().find(|old| old.panel.id == entry.panel.id) {
                *old = entry;
            } else {
                let after_fresh = entries.iter().rposition(|old| !old.is_stale).map_or(0, |index| index + 1);
                entries.insert(after_fresh, entry);
            }
        }
    }

    /// Takes panels of a run that was overtaken, which are still newer than what is on screen.
    pub fn put_interim(self, panels: Vec<Panel>) {
        let mut entries = self.entries.write();
        for panel in panels {
            if let Some(old) = entries.iter_mut().find(|old| old.is_stale && old.panel.id == panel.id) {
                old.panel = Arc::new(panel);
            }
        }
    }

    /// Ends a run: what it did not replace goes.
    pub fn sweep(self) {
        self.entries.write().retain(|entry| !entry.is_stale);
    }

    pub fn clear(self) {
        self.entries.write().clear();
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
