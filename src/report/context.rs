//! What a section is computed from, and the cache that remembers it.

use std::any::{Any, TypeId};
use std::cell::RefCell;
use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use rustc_hash::FxHashMap;

use crate::predictions::Predictions;
use crate::settings::{Settings, key::Key};

/// The result of one analysis. It is computed on first use and kept until a setting that it read changes.
pub trait Section: Send + Sync + 'static {
    fn compute(cx: &Context) -> Self;
}

/// The settings that a computation read, directly or through other sections, with their values then.
type Reads = BTreeMap<&'static str, Vec<String>>;

struct Entry {
    reads: Reads,
    value: Arc<dyn Any + Send + Sync>,
}

/// Results for one set of predictions: the latest of each type and tag.
#[derive(Default)]
pub(super) struct Cache(Mutex<Entries>);

type Entries = FxHashMap<(TypeId, String), Entry>;

impl Cache {
    /// The lock is never held while a section is computed.
    fn entries(&self) -> MutexGuard<'_, Entries> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

thread_local! {
    /// One frame for each computation under way on this thread, innermost last.
    static COMPUTING: RefCell<Vec<Reads>> = const { RefCell::new(Vec::new()) };
}

/// Adds to what the innermost computation has read.
fn note(add: impl FnOnce(&mut Reads)) {
    COMPUTING.with_borrow_mut(|frames| frames.last_mut().map(add));
}

const _: () = {
    const fn is_shareable<T: Send + Sync>() {}
    is_shareable::<crate::table::Table>();
    is_shareable::<Predictions>();
    is_shareable::<Context>();
};

/// Predictions and settings. Settings are read only through [`Context::get`], which is how the cache
/// learns what each section depends on.
pub struct Context {
    pub predictions: Arc<Predictions>,
    settings: Settings,
    cache: Arc<Cache>,
}

impl Context {
    pub(super) fn new(predictions: Arc<Predictions>, settings: Settings, cache: Arc<Cache>) -> Self {
        Self { predictions, settings, cache }
    }

    pub fn get<K: Key>(&self, key: &K) -> K::Value {
        key.read(self.raw(key.name()))
    }

    /// A key's values as the user gave them; none when it is guessed or defaulted.
    pub fn raw(&self, name: &'static str) -> &[String] {
        let values = self.settings.raw(name);
        note(|reads| _ = reads.entry(name).or_insert_with(|| values.to_vec()));
        values
    }

    /// Every given setting, for reports that record them. A section must not use this.
    pub fn given_settings(&self) -> Vec<(String, String)> {
        self.settings.pairs()
    }

    pub fn section<S: Section>(&self) -> Arc<S> {
        self.cached("", || S::compute(self))
    }

    /// Like a section, for results with a parameter. The tag must name all that `compute` captures
    /// from outside this context.
    pub fn cached<T: Send + Sync + 'static>(&self, tag: &str, compute: impl FnOnce() -> T) -> Arc<T> {
        let key = (TypeId::of::<T>(), tag.to_owned());
        let kept = self.cache.entries().remove(&key);
        let fresh =
            |entry: &Entry| entry.reads.iter().all(|(name, values)| self.settings.raw(name) == values);
        let entry = kept.filter(fresh).unwrap_or_else(|| {
            COMPUTING.with_borrow_mut(|frames| frames.push(Reads::new()));
            let value = Arc::new(compute());
            Entry { reads: COMPUTING.with_borrow_mut(Vec::pop).unwrap_or_default(), value }
        });
        note(|outer| outer.extend(entry.reads.clone()));
        let value = Arc::clone(&entry.value).downcast().expect("entries are keyed by their type");
        self.cache.entries().insert(key, entry);
        value
    }
}
