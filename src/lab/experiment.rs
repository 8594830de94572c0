//! What every experiment provides.

use strum::VariantNames;

use super::Sheet;
use crate::settings::Settings;
use crate::settings::general::SEED;
use crate::settings::key::{Defaulted, Spec};
use crate::view::{Control, Input, Panel};

pub struct Experiment {
    /// Links name it (`#experiment=overconfidence`).
    pub key: &'static str,
    pub title: &'static str,
    /// Sets the scene, and states no result.
    pub introduction: &'static str,
    /// Changing one of these, or the seed, starts a new run.
    pub training_keys: &'static [&'static dyn Spec],
    /// These change only what is done with the trained networks.
    pub viewing_keys: &'static [&'static dyn Spec],
    /// The controls under the introduction.
    pub controls: fn(&Settings) -> Vec<Control>,
    /// Paragraphs on the data and the networks.
    pub recipe: &'static [&'static str],
    pub start: fn(&Settings) -> Box<dyn Run>,
}

impl Experiment {
    pub fn keys(&self) -> impl Iterator<Item = &'static dyn Spec> {
        self.training_keys.iter().chain(self.viewing_keys).copied().chain([&SEED as &dyn Spec])
    }
}

/// A run with nothing to train: each panel is worked out afresh from the settings.
pub(super) struct Simulation(pub &'static [fn(&Settings) -> Panel]);

impl Run for Simulation {
    fn advance(&mut self, _: &Settings) -> Option<Progress> {
        None
    }

    fn panels(&self, settings: &Settings) -> Vec<Panel> {
        self.0.iter().map(|panel| panel(settings)).collect()
    }

    fn sheet(&self, _: &Settings, _: &str) -> Option<Sheet> {
        None
    }
}

pub trait Run {
    /// Does a few milliseconds of work, or gives nothing if none is left.
    fn advance(&mut self, settings: &Settings) -> Option<Progress>;

    /// The picture so far.
    fn panels(&self, settings: &Settings) -> Vec<Panel>;

    /// The predictions that a panel offers under this name.
    fn sheet(&self, settings: &Settings, name: &str) -> Option<Sheet>;
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Progress {
    pub label: &'static str,
    /// From 0 to 1.
    pub done: f64,
    /// The step is too quick to see, and is meant to be watched: draw it, and wait a moment.
    pub lingers: bool,
}

impl Progress {
    pub(super) fn new(label: &'static str, done: usize, all: usize) -> Self {
        Self { label, done: done as f64 / all as f64, lingers: false }
    }
}

/// A key's help is its label.
fn control(key: &dyn Spec, input: Input, settings: &Settings) -> Control {
    let given = settings.raw(key.name()).first().map(String::as_str);
    Control::new(key, key.help(), input, given.or(key.default()).unwrap_or_default().to_lowercase())
}

pub(super) fn slider(key: &dyn Spec, [min, max, step]: [f64; 3], settings: &Settings) -> Control {
    control(key, Input::Slider { min, max, step }, settings)
}

pub(super) fn switch(key: &dyn Spec, settings: &Settings) -> Control {
    control(key, Input::Switch, settings)
}

/// Takes a label for each of the key's values.
pub(super) fn menu<T: VariantNames>(key: &Defaulted<T>, labels: &[&str], settings: &Settings) -> Control {
    control(key, Input::one(T::VARIANTS.iter().zip(labels)), settings)
}

/// Reads a number within a range, ends included.
pub(super) fn between(text: &str, low: f64, high: f64) -> Result<f64, String> {
    let value = text.parse().ok().filter(|value| (low..=high).contains(value));
    value.ok_or_else(|| format!("a number from {low} to {high}"))
}
