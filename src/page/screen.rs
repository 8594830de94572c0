//! The panels on show for one source of results, and the run that is to replace them. The dashboard has a
//! screen for each open file, and the Lab has one.

use std::sync::Arc;

use super::{Level, Message};
use crate::Error;
use crate::view::words::listed;
use crate::view::{Panel, Stage};

/// All that decides what a screen shows: settings and a tab.
pub trait Study: Clone + PartialEq {
    /// What stands above the panels.
    type Outline: Default;

    fn pairs(&self) -> Vec<(String, String)>;

    /// Whether the panels of one may stand in, marked as stale, for those of the other.
    fn shares_tab(&self, other: &Self) -> bool;

    /// These settings on the other's tab, where settings outlast a change of tab.
    fn on_tab_of(&self, other: &Self) -> Self;
}

/// What the reader, or the page around the screen, asks for.
#[derive(Clone, Debug, PartialEq)]
pub enum Command<S> {
    Show(S),
    /// A value was refused before it could become part of a study.
    Reject(Error),
    Cancel,
    /// Runs again whatever was stopped or did not finish.
    CarryOn,
    Dismiss,
    /// Nobody is looking, so work waits. Asking for anything ends this too.
    Suspend,
    Resume,
}

/// What a worker says of a run.
pub enum News<S: Study> {
    Stage(Stage),
    /// The study gives a result, though perhaps on another tab.
    Accepted(S, S::Outline),
    Panels(Vec<Panel>),
    Finished,
    Refused(Error),
    Died(Error),
}

/// What the worker is to do.
#[derive(Debug)]
pub enum Order<S> {
    /// It ends the run before.
    Run(Ticket<S>),
    Stop,
}

/// Names a run, and comes back with all news of it.
#[derive(Clone, Debug)]
pub struct Ticket<S> {
    number: u32,
    pub study: S,
}

#[derive(Clone, Debug)]
pub struct Entry {
    pub panel: Arc<Panel>,
    /// It was computed for other settings than those wanted.
    pub is_stale: bool,
}

/// By identity, since a panel may hold thousands of rows.
impl PartialEq for Entry {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.panel, &other.panel) && self.is_stale == other.is_stale
    }
}

/// A study that was asked for and is not on screen.
pub struct Setback<S> {
    pub study: S,
    pub cause: Cause,
}

pub enum Cause {
    Refused(Error),
    Died(Error),
    Cancelled,
}

struct Run<S: Study> {
    ticket: Ticket<S>,
    stage: Stage,
    /// Held back until the first panels come, so that the screen changes at one stroke or not at all.
    accepted: Option<(S, S::Outline)>,
    has_screen: bool,
}

pub struct Screen<S: Study> {
    shown: Option<S>,
    outline: S::Outline,
    entries: Vec<Entry>,
    /// The entries are all of `shown`'s panels, and no others.
    is_whole: bool,
    run: Option<Run<S>>,
    runs: u32,
    /// Studies that later ones overtook before they reached the screen. A refusal falls back on the last.
    overtaken: Vec<S>,
    setback: Option<Setback<S>>,
    is_suspended: bool,
}

impl<S: Study> Default for Screen<S> {
    fn default() -> Self {
        Self {
            shown: None,
            outline: Default::default(),
            entries: Vec::new(),
            is_whole: false,
            run: None,
            runs: 0,
            overtaken: Vec::new(),
            setback: None,
            is_suspended: false,
        }
    }
}

impl<S: Study> Screen<S> {
    pub fn obey(&mut self, command: Command<S>) -> Option<Order<S>> {
        match command {
            Command::Show(study) => Some(self.ask(study)),
            Command::Reject(error) => {
                self.setback = Some(Setback { study: self.draft()?.clone(), cause: Cause::Refused(error) });
                None
            }
            Command::Cancel => {
                let study = self.pending().cloned();
                self.run.take()?;
                self.overtaken.clear();
                let cancelled = study.map(|study| Setback { study, cause: Cause::Cancelled });
                self.setback = self.setback.take().or(cancelled);
                Some(Order::Stop)
            }
            Command::CarryOn => {
                let study = self.setback.as_ref().map(|setback| &setback.study).or(self.wanted());
                Some(self.ask(study?.clone()))
            }
            Command::Dismiss => {
                self.setback = None;
                None
            }
            Command::Suspend => {
                self.is_suspended = true;
                self.run.as_ref().map(|_| Order::Stop)
            }
            Command::Resume if self.is_suspended => {
                self.is_suspended = false;
                Some(self.start(self.run.as_ref()?.ticket.study.clone()))
            }
            Command::Resume => None,
        }
    }

    pub fn hear(&mut self, ticket: &Ticket<S>, news: News<S>) -> Option<Order<S>> {
        let run = self.run.as_mut().filter(|_| !self.is_suspended)?;
        match news {
            News::Panels(panels) if ticket.number != run.ticket.number => self.put_interim(ticket, panels),
            _ if ticket.number != run.ticket.number => {}
            News::Stage(stage) => run.stage = stage,
            News::Accepted(study, outline) => run.accepted = Some((study, outline)),
            News::Panels(panels) => {
                self.take_over();
                panels.into_iter().for_each(|panel| self.put(panel));
            }
            News::Finished => {
                self.take_over();
                self.entries.retain(|entry| !entry.is_stale);
                (self.run, self.is_whole) = (None, true);
            }
            News::Refused(error) => return self.fall_back(error),
            News::Died(error) => {
                let study = self.draft()?.clone();
                (self.run, self.setback) = (None, Some(Setback { study, cause: Cause::Died(error) }));
                self.overtaken.clear();
            }
        }
        None
    }

    fn ask(&mut self, study: S) -> Order<S> {
        self.overtaken.extend(self.pending().cloned());
        (self.setback, self.is_suspended) = (None, false);
        // A tab answers the click at once, even while the worker is busy.
        let turned = self.shown.as_ref().map(|shown| shown.on_tab_of(&study));
        if turned != self.shown {
            (self.shown, self.is_whole) = (turned, false);
            self.entries.clear();
        }
        self.start(study)
    }

    fn start(&mut self, study: S) -> Order<S> {
        self.runs += 1;
        let ticket = Ticket { number: self.runs, study };
        let stage = Stage::new("Getting ready");
        self.run = Some(Run { ticket: ticket.clone(), stage, accepted: None, has_screen: false });
        Order::Run(ticket)
    }

    fn take_over(&mut self) {
        let Some(run) = &mut self.run else { return };
        let Some((study, outline)) = run.accepted.take() else { return };
        (run.has_screen, run.ticket.study) = (true, study.clone());
        if !self.shown.as_ref().is_some_and(|shown| shown.shares_tab(&study)) {
            self.entries.clear();
        }
        self.entries.iter_mut().for_each(|entry| entry.is_stale = true);
        self.overtaken.clear();
        (self.shown, self.outline, self.is_whole) = (Some(study), outline, false);
    }

    fn put(&mut self, panel: Panel) {
        let entry = Entry { panel: Arc::new(panel), is_stale: false };
        if let Some(old) = self.entries.iter_mut().find(|old| old.panel.id == entry.panel.id) {
            *old = entry;
        } else {
            let after_fresh = self.entries.iter().rposition(|old| !old.is_stale).map_or(0, |index| index + 1);
            self.entries.insert(after_fresh, entry);
        }
    }

    /// Panels of an overtaken run are still newer than those on screen, so a dragged slider has an effect.
    fn put_interim(&mut self, ticket: &Ticket<S>, panels: Vec<Panel>) {
        if !self.is_waiting() || !self.shown.as_ref().is_some_and(|shown| shown.shares_tab(&ticket.study)) {
            return;
        }
        for panel in panels {
            if let Some(old) = self.entries.iter_mut().find(|old| old.panel.id == panel.id) {
                (*old, self.is_whole) = (Entry { panel: Arc::new(panel), is_stale: true }, false);
            }
        }
    }

    /// Goes back to the last study that may still work.
    fn fall_back(&mut self, error: Error) -> Option<Order<S>> {
        let refused = self.run.take()?.ticket.study;
        let unfinished = self.shown.clone().filter(|shown| !self.is_whole && *shown != refused);
        let next = self.overtaken.pop().map(|study| study.on_tab_of(&refused)).or(unfinished);
        // If this was itself a fallback, the message on the reader's last request stands.
        self.setback.get_or_insert(Setback { study: refused, cause: Cause::Refused(error) });
        Some(self.start(next?))
    }

    /// Whether a run has yet to bring its first panels.
    fn is_waiting(&self) -> bool {
        self.run.as_ref().is_some_and(|run| !run.has_screen)
    }

    /// The study that the outline, the address and every panel that is not stale belong to.
    pub fn shown(&self) -> Option<&S> {
        self.shown.as_ref()
    }

    /// The study being computed, or waiting for the screen to be resumed.
    pub fn running(&self) -> Option<&S> {
        self.run.as_ref().map(|run| &run.ticket.study)
    }

    /// The study being computed, if it is not yet the one shown.
    pub fn pending(&self) -> Option<&S> {
        self.running().filter(|study| Some(*study) != self.shown())
    }

    /// What the next change builds on.
    pub fn wanted(&self) -> Option<&S> {
        self.running().or(self.shown())
    }

    /// The last study asked for. It outlives a refusal, so that it can be mended, but not being cancelled.
    pub fn draft(&self) -> Option<&S> {
        let stands =
            |setback: &&Setback<S>| !matches!(setback.cause, Cause::Cancelled) || self.shown.is_none();
        self.setback.as_ref().filter(stands).map(|setback| &setback.study).or(self.wanted())
    }

    pub fn setback(&self) -> Option<&Setback<S>> {
        self.setback.as_ref()
    }

    pub fn outline(&self) -> &S::Outline {
        &self.outline
    }

    pub fn entries(&self) -> Vec<Entry> {
        let marked = |entry: &Entry| Entry { is_stale: entry.is_stale || self.is_waiting(), ..entry.clone() };
        self.entries.iter().map(marked).collect()
    }

    pub fn stage(&self) -> Option<&Stage> {
        self.run.as_ref().filter(|_| !self.is_suspended).map(|run| &run.stage)
    }

    pub fn is_complete(&self) -> bool {
        self.is_whole && self.run.is_none()
    }

    pub fn is_suspended(&self) -> bool {
        self.is_suspended
    }

    /// Why the screen is not what was asked for, if it is not.
    pub fn message(&self) -> Option<Message<Command<S>>> {
        let is_unfinished = self.shown.is_some() && self.run.is_none() && !self.is_whole;
        let dismiss = self.setback.as_ref().map(|_| Command::Dismiss);
        let stopped = |title: String| {
            let has_stale = self.entries.iter().any(|entry| entry.is_stale);
            let text = match is_unfinished {
                true if has_stale => "The faded panels are out of date.",
                true => "Part of this tab is missing.",
                false => "",
            };
            Message::new(Level::Stopped, title, text, dismiss.clone()).button("Carry on", Command::CarryOn)
        };
        let Some(Setback { study, cause }) = &self.setback else {
            return is_unfinished.then(|| stopped("Stopped before the end".into()));
        };
        let unapplied = match &self.unapplied(study)[..] {
            [] => "that setting was not applied".into(),
            [key] => format!("the change to {key} was not applied"),
            keys => format!("the changes to {} were not applied", listed(keys)),
        };
        Some(match cause {
            Cause::Cancelled if self.shown.is_none() => stopped("Stopped before the first results".into()),
            Cause::Cancelled => stopped(format!("Stopped, so {unapplied}")),
            Cause::Refused(error) => {
                Message::new(Level::Problem, format!("T{}", &unapplied[1..]), error, dismiss)
            }
            Cause::Died(error) => Message::new(Level::Problem, "The analysis did not finish", error, dismiss)
                .button("Try again", Command::CarryOn),
        })
    }

    /// The keys, in quotes, in which a study differs from the one wanted.
    fn unapplied(&self, study: &S) -> Vec<String> {
        let (asked, in_force) = (study.pairs(), self.wanted().map(S::pairs).unwrap_or_default());
        let mut keys = Vec::new();
        for pair in asked.iter().chain(&in_force) {
            let key = format!("“{}”", pair.0);
            if asked.contains(pair) != in_force.contains(pair) && !keys.contains(&key) {
                keys.push(key);
            }
        }
        keys
    }
}
