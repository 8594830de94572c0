//! Keeps the browser's history and the screen in step, so that links, Back and reload work.
//!
//! Opening a file or following a link begins a visit. Settings belong to the visit, so Back changes the tab or
//! the file and never undoes a setting.

use std::fmt;

use super::opening::{Incoming, Progress, was_not_opened};
use super::{Effect, Page, Target, View, remark, screen};
use crate::export::share::{Address, Source};
use crate::settings::Settings;
use crate::view::Tab;

/// What a history entry holds beside its address. It outlives a reload, and is no part of any link.
#[derive(Clone, Debug, PartialEq)]
pub struct Mark {
    visit: u64,
    fingerprint: String,
}

impl Mark {
    pub fn parse(text: &str) -> Option<Self> {
        let (visit, fingerprint) = text.split_once(' ')?;
        Some(Self { visit: visit.parse().ok()?, fingerprint: fingerprint.into() })
    }
}

impl fmt::Display for Mark {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{} {}", self.visit, self.fingerprint)
    }
}

#[derive(Clone)]
pub(super) struct Visit<F> {
    pub id: u64,
    pub source: Source,
    pub files: Option<F>,
    /// Empty until the files have been read, and for a source that says what it holds.
    pub fingerprint: String,
    pub is_supplied: bool,
    pub settings: Settings,
}

impl<F> Visit<F> {
    pub fn new(id: u64, source: Source, settings: Settings) -> Self {
        Self { id, source, files: None, fingerprint: String::new(), is_supplied: false, settings }
    }

    fn has_data_of(&self, other: &Self) -> bool {
        self.source == other.source && self.fingerprint == other.fingerprint
    }
}

pub(super) struct History<F> {
    pub address: Address,
    pub linked: Settings,
    /// The visit that the current entry belongs to.
    pub current: Mark,
    /// The current entry is as the browser gave it, and has not been written since.
    is_new: bool,
    visits: Vec<Visit<F>>,
    has_own_files: bool,
}

impl<F> Default for History<F> {
    fn default() -> Self {
        Self {
            address: Address::default(),
            linked: Settings::default(),
            current: Mark { visit: 0, fingerprint: String::new() },
            is_new: true,
            visits: Vec::new(),
            has_own_files: false,
        }
    }
}

impl<F> History<F> {
    /// The settings of the latest visit to this content, if there was one.
    pub fn settings_of(&self, fingerprint: &str) -> Settings {
        let known = self.visits.iter().rfind(|known| known.fingerprint == fingerprint);
        known.map(|known| known.settings.clone()).unwrap_or_default()
    }

    /// The visit that the current entry names, without its files.
    pub fn awaited(&self) -> Visit<F> {
        let Address { source, settings, .. } = self.address.clone();
        Visit {
            fingerprint: self.current.fingerprint.clone(),
            ..Visit::new(self.current.visit, source, settings)
        }
    }
}

impl<F: Clone> Page<F> {
    pub(super) fn navigate(&mut self, fragment: &str, mark: Option<Mark>) {
        // What has an address is still in the history, a step away.
        let displaced = self.still_opening().filter(|left| !left.has_address).map(|left| left.name.clone());
        self.follow(fragment, mark);
        match &mut self.incoming {
            Some(incoming) => incoming.displaced = displaced,
            None => self.note = displaced.map(|name| remark(was_not_opened(&name))),
        }
    }

    fn follow(&mut self, fragment: &str, mark: Option<Mark>) {
        (self.incoming, self.note, self.history.is_new) = (None, None, true);
        let is_marked = mark.is_some();
        let unmarked = Mark { visit: self.new_id(), fingerprint: String::new() };
        self.history.current = mark.unwrap_or(unmarked);
        let address = match Address::parse(fragment) {
            Ok(address) => address,
            Err(error) => {
                let progress = Progress::Failed(error);
                let visit = Visit::new(self.history.current.visit, Source::None, Settings::default());
                self.incoming = Some(Incoming { progress, ..Incoming::linked(visit, Tab::default()) });
                return;
            }
        };
        match address.source {
            // A framing page can change the fragment, and may no more steer the reader's own file this way
            // than by message.
            Source::File(_) if self.surroundings.is_framed && self.history.has_own_files => return,
            // This page may not reach another site.
            Source::Hosted(_) if !self.surroundings.is_fed => {
                return self.effects.push(Effect::Leave(fragment.into()));
            }
            _ => {}
        }
        let tab = address.tab.unwrap_or_default();
        (self.history.linked, self.history.address) = (address.settings.clone(), address);
        let mut visit = self.history.awaited();
        if let Some(known) = self.history.visits.iter().find(|known| known.id == visit.id) {
            visit.settings = known.settings.clone();
        }
        // An address that was typed has no mark, so the name of the file on screen must do.
        let is_open = |own: &Visit<F>| own.has_data_of(&visit) || !is_marked && own.source == visit.source;
        if let Some(desk) = self.report.as_mut().filter(|desk| is_open(&desk.visit)) {
            (desk.visit.id, desk.visit.settings) = (visit.id, visit.settings.clone());
            return self.tell(Target::Report, screen::Command::Show(View { settings: visit.settings, tab }));
        }
        let mut same_data = self.history.visits.iter().rev().filter(|known| known.has_data_of(&visit));
        visit.files = same_data.find_map(|known| known.files.clone());
        match visit.source {
            Source::None | Source::Hosted(_) => self.close(),
            Source::File(_) if visit.files.is_none() => self.close(),
            _ => self.open(Incoming::linked(visit, tab)),
        }
    }

    fn close(&mut self) {
        self.effects.extend(self.report.take().map(|_| Effect::Arrive));
        self.errand = None;
    }

    /// Notes the report's settings for Back, and writes what is on screen into the current or a new entry.
    pub(super) fn record(&mut self) {
        let (Some(desk), history) = (&mut self.report, &mut self.history) else { return };
        let (Some(shown), Some(wanted)) = (desk.screen.shown(), desk.screen.wanted()) else { return };
        let visit = &mut desk.visit;
        visit.settings = wanted.settings.clone();
        history.has_own_files |= matches!(visit.source, Source::File(_));
        match history.visits.iter_mut().find(|known| known.id == visit.id) {
            Some(known) if known.fingerprint == visit.fingerprint => known.settings = visit.settings.clone(),
            Some(known) => *known = visit.clone(),
            // A frame adds no entries, and its host may send file after file.
            None if self.surroundings.is_framed => {}
            None => history.visits.push(visit.clone()),
        }
        let is_elsewhere = self.incoming.as_ref().is_some_and(|incoming| incoming.has_address);
        if is_elsewhere || desk.screen.pending().is_some() {
            return;
        }
        let mark = Mark { visit: visit.id, fingerprint: visit.fingerprint.clone() };
        let address = &mut history.address;
        let has_turned = address.tab.unwrap_or_default() != shown.tab;
        let is_step = mark.visit != history.current.visit || has_turned && !history.is_new;
        if is_step || history.is_new || address.settings != shown.settings || mark != history.current {
            address.tab = Some(shown.tab).filter(|tab| *tab != Tab::default());
            (address.source, address.settings) = (visit.source.clone(), shown.settings.clone());
            self.write(Some(mark), is_step);
        }
    }

    /// Takes a sample that did not open out of the address, so that choosing it again is a change.
    pub(super) fn forget_sample(&mut self) {
        let address = &mut self.history.address;
        if self.report.is_none() && matches!(address.source, Source::Sample(_)) && !address.embed {
            *address = Address::default();
            self.history.current = Mark { visit: self.new_id(), fingerprint: String::new() };
            self.write(None, true);
        }
    }

    fn write(&mut self, mark: Option<Mark>, is_step: bool) {
        self.history.is_new = false;
        if let Some(mark) = &mark {
            self.history.current = mark.clone();
        }
        // A frame's steps would clog its host's Back button.
        let is_step = is_step && !self.surroundings.is_framed;
        self.effects.push(Effect::Record { fragment: self.history.address.fragment(), mark, is_step });
    }
}
