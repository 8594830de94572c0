//! What the dashboard and the Lab ask their screens for.

use serde::{Deserialize, Serialize};

use super::screen::Study;
use crate::Error;
use crate::lab::Link;
use crate::settings::{Settings, relations};
use crate::view::{Locked, Summary, Tab};

/// The dashboard's study of a file.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct View {
    pub settings: Settings,
    pub tab: Tab,
}

/// All of a tab's screen but its panels.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Outline {
    pub summary: Summary,
    /// The tabs on offer, and why each does not apply, if it does not.
    pub tabs: Vec<(Tab, Option<Locked>)>,
    /// The tab asked for, unless a snapshot lacks it.
    pub tab: Tab,
}

/// A change that the reader makes to a view.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Edit {
    /// Keys and their new values. No values give a key back to its guess or default.
    pub settings: Vec<(String, Vec<String>)>,
    pub tab: Option<Tab>,
}

impl Edit {
    /// A key that repeats is listed once for each value.
    pub fn new(pairs: &[(String, String)], tab: Option<Tab>) -> Self {
        let mut settings: Vec<(String, Vec<String>)> = Vec::new();
        for (key, value) in pairs {
            match settings.iter_mut().find(|(known, _)| known == key) {
                Some((_, values)) => values.push(value.clone()),
                None => settings.push((key.clone(), vec![value.clone()])),
            }
        }
        Self { settings, tab }
    }

    /// The edited view, and a sentence for each setting that lost its meaning and was dropped.
    pub(super) fn apply(self, base: &View) -> Result<(View, Vec<String>), Error> {
        let mut view = View { settings: base.settings.clone(), tab: self.tab.unwrap_or(base.tab) };
        for (key, values) in &self.settings {
            view.settings.set(key, values.clone())?;
        }
        let is_named = |name: &str| self.settings.iter().any(|(key, _)| key == name);
        let dropped = relations::drop_orphans(&mut view.settings, &base.settings, &is_named);
        Ok((view, dropped))
    }
}

impl Study for View {
    type Outline = Outline;

    fn pairs(&self) -> Vec<(String, String)> {
        self.settings.pairs()
    }

    fn shares_tab(&self, other: &Self) -> bool {
        self.tab == other.tab
    }

    fn on_tab_of(&self, other: &Self) -> Self {
        Self { settings: self.settings.clone(), tab: other.tab }
    }
}

/// An experiment is the Lab's tab, and has settings of its own.
impl Study for Link {
    /// The experiment's key.
    type Outline = String;

    fn pairs(&self) -> Vec<(String, String)> {
        self.0.clone()
    }

    fn shares_tab(&self, other: &Self) -> bool {
        self.get("experiment") == other.get("experiment")
    }

    fn on_tab_of(&self, _: &Self) -> Self {
        self.clone()
    }
}
