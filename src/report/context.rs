//! What a section is computed from, and the cache that remembers it.

use std::any::{Any, TypeId};
use std::cell::RefCell;
use std::collections::BTreeMap;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use crate::predictions::Predictions;
use crate::settings::{Settings, key::Key};

/// The result of one analysis. It is computed on first use and kept until a setting that it read changes.
pub trait Section: 'static {
    fn compute(cx: &Context) -> Self;
}

/// The settings that a computation read, directly or through other sections, with their values then.
type Reads = BTreeMap<&'static str, Vec<String>>;

struct Entry {
    reads: Reads,
    value: Rc<dyn Any>,
}

/// Results for one set of predictions: the latest of each type and tag.
#[derive(Default)]
pub(super) struct Cache(RefCell<FxHashMap<(TypeId, String), Entry>>);

/// Predictions and settings. Settings are read only through [`Context::get`], which is how the cache
/// learns what each section depends on.
pub struct Context {
    pub predictions: Rc<Predictions>,
    settings: Settings,
    cache: Rc<Cache>,
    /// One frame for each computation under way, innermost last.
    computing: RefCell<Vec<Reads>>,
}

impl Context {
    pub(super) fn new(predictions: Rc<Predictions>, settings: Settings, cache: Rc<Cache>) -> Self {
        Self { predictions, settings, cache, computing: RefCell::default() }
    }

    pub fn get<K: Key>(&self, key: &K) -> K::Value {
        key.read(self.raw(key.name()))
    }

    /// A key's values as the user gave them; none when it is guessed or defaulted.
    pub fn raw(&self, name: &'static str) -> &[String] {
        let values = self.settings.raw(name);
        if let Some(reads) = self.computing.borrow_mut().last_mut() {
            reads.entry(name).or_insert_with(|| values.to_vec());
        }
        values
    }

    /// Every given setting, for reports that record them. A section must not use this.
    pub fn given_settings(&self) -> Vec<(String, String)> {
        self.settings.pairs()
    }

    pub fn section<S: Section>(&self) -> Rc<S> {
        self.cached("", || S::compute(self))
    }

    /// Like a section, for results with a parameter. The tag must name all that `compute` captures
    /// from outside this context.
    pub fn cached<T: 'static>(&self, tag: &str, compute: impl FnOnce() -> T) -> Rc<T> {
        let key = (TypeId::of::<T>(), tag.to_owned());
        let kept = self.cache.0.borrow_mut().remove(&key);
        let fresh =
            |entry: &Entry| entry.reads.iter().all(|(name, values)| self.settings.raw(name) == values);
        let entry = kept.filter(fresh).unwrap_or_else(|| {
            self.computing.borrow_mut().push(Reads::new());
            let value = Rc::new(compute());
            Entry { reads: self.computing.borrow_mut().pop().unwrap_or_default(), value }
        });
        if let Some(outer) = self.computing.borrow_mut().last_mut() {
            outer.extend(entry.reads.clone());
        }
        let value = Rc::clone(&entry.value).downcast().expect("entries are keyed by their type");
        self.cache.0.borrow_mut().insert(key, entry);
        value
    }
}
