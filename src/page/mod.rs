//! The page as a state machine: events in, the next state and effects out. It knows no browser, so `F` stands
//! for whatever holds the reader's files.

mod event;
mod history;
mod message;
mod opening;
pub mod screen;
mod status;
mod study;

use crate::Error;
use crate::export::share::Address;
use crate::settings::Settings;
use crate::view::Stage;
pub use event::{Command, Data, Effect, Event, Loaded, Provenance, Target};
pub use history::Mark;
use history::{History, Visit};
pub use message::{Level, Message};
use opening::{Incoming, Progress};
use screen::{News, Order, Screen, Ticket};
pub use study::{Edit, Outline, View};

/// Where the page finds itself.
#[derive(Clone, Copy, Default)]
pub struct Surroundings {
    pub is_framed: bool,
    /// `open.html` frames it, and will hand it the file that the address names.
    pub is_fed: bool,
    /// Larger than any id given out before a reload, such as the time in milliseconds.
    pub first_id: u64,
}

/// Something opened, and what is shown of it.
pub struct Desk<F> {
    pub data: Data,
    pub loaded: Loaded,
    pub screen: Screen<View>,
    visit: Visit<F>,
}

impl<F> Desk<F> {
    /// Whether the framing page supplied the data, and so may hear of it.
    pub fn is_supplied(&self) -> bool {
        self.visit.is_supplied
    }
}

pub struct Page<F> {
    surroundings: Surroundings,
    last_id: u64,
    history: History<F>,
    /// What is on screen.
    report: Option<Desk<F>>,
    /// What is to replace it. It stays out of sight until it has panels to show, so giving it up costs nothing.
    incoming: Option<Incoming<F>>,
    /// A word on the last action, which goes with the next.
    note: Option<Message<Command>>,
    /// The stage of a download or a link.
    errand: Option<Stage>,
    shows_columns: bool,
    effects: Vec<Effect<F>>,
}

impl<F: Clone> Page<F> {
    pub fn new(surroundings: Surroundings) -> Self {
        Self {
            surroundings,
            last_id: surroundings.first_id,
            history: History::default(),
            report: None,
            incoming: None,
            note: None,
            errand: None,
            shows_columns: false,
            effects: Vec::new(),
        }
    }

    pub fn step(&mut self, event: Event<F>) -> Vec<Effect<F>> {
        match event {
            Event::Navigated(fragment, mark) => self.navigate(&fragment, mark),
            Event::Chosen(name, files) => self.choose(name, files),
            Event::Supplied(name, files, view) => self.supply(name, files, view),
            Event::Reading(data, stage) => self.read_on(data, stage),
            Event::Loaded(data, loaded) => self.load(data, loaded),
            Event::Heard(data, ticket, news) => self.hear(data, &ticket, news),
            Event::ErrandBegan => self.errand = Some(Stage::new("Preparing")),
            Event::Errand(stage) => self.errand = self.errand.take().and(stage),
            Event::Failed(title, error) => {
                self.note = Some(Message::new(Level::Problem, title, error, Some(Command::DismissNote)));
            }
            Event::Command(command) => self.obey(command),
        }
        self.record();
        std::mem::take(&mut self.effects)
    }

    fn hear(&mut self, data: Data, ticket: &Ticket<View>, news: News<View>) {
        let Some(desk) = self.desks_mut().find(|desk| desk.data == data) else { return };
        let had_setback = desk.screen.setback().is_some();
        let order = desk.screen.hear(ticket, news);
        // A remark on a change is untrue once that change has failed.
        if !had_setback && desk.screen.setback().is_some() {
            self.note.take_if(|note| note.level == Level::Remark);
        }
        self.effects.extend(order.map(|order| Effect::Order(data, order)));
        self.arrive();
    }

    fn obey(&mut self, command: Command) {
        match command {
            Command::Edit(target, edit) => self.edit(target, edit),
            Command::Screen(Target::Incoming, screen::Command::Dismiss) => self.give_up_incoming(),
            Command::Screen(Target::Incoming, screen::Command::CarryOn) => self.reopen(),
            Command::Screen(target, command) => self.tell(target, command),
            Command::Cancel => self.cancel(),
            Command::DismissNote => self.note = None,
            Command::ShowColumns(shows) => self.shows_columns = shows,
            Command::PickFile => self.effects.push(Effect::PickFile),
            Command::Suspend => self.suspend(),
        }
    }

    fn edit(&mut self, target: Target, edit: Edit) {
        let Some(base) = self.view(target) else { return };
        match edit.apply(base) {
            Err(error) => self.tell(target, screen::Command::Reject(error)),
            Ok((view, dropped)) => {
                self.tell(target, screen::Command::Show(view));
                if !dropped.is_empty() {
                    self.note = Some(remark(dropped.join(" ")));
                }
            }
        }
    }

    /// Passes a command to one of the screens.
    fn tell(&mut self, target: Target, command: screen::Command<View>) {
        if matches!(command, screen::Command::Show(_) | screen::Command::CarryOn) {
            self.note = None;
            // The reader has been told that it failed, and has gone back to the report.
            if target != Target::Incoming && self.opening_stage().is_none() {
                self.incoming = None;
            }
        }
        let desk = match target {
            Target::Incoming => self.incoming.as_mut().and_then(Incoming::desk_mut),
            Target::Report | Target::Draft => self.report.as_mut(),
        };
        let order = desk.and_then(|desk| Some(Effect::Order(desk.data, desk.screen.obey(command)?)));
        self.effects.extend(order);
    }

    /// Stops the work that [`Self::stage`] names.
    fn cancel(&mut self) {
        if self.opening_stage().is_some() {
            return self.cancel_opening();
        }
        let is_analysing = self.report.as_ref().is_some_and(|desk| desk.screen.running().is_some());
        self.tell(Target::Report, screen::Command::Cancel);
        if self.errand.take().is_some() && !is_analysing {
            self.effects.extend(self.report.as_ref().map(|desk| Effect::Order(desk.data, Order::Stop)));
            let dismiss = Some(Command::DismissNote);
            self.note = Some(Message::new(Level::Stopped, "Stopped, so nothing was made", "", dismiss));
        }
    }

    fn suspend(&mut self) {
        if self.errand.is_some() {
            return;
        }
        self.tell(Target::Report, screen::Command::Suspend);
        // A page that supplied the data may ask for its figures at any time.
        let resting = self.report.as_ref().filter(|desk| !desk.visit.is_supplied);
        self.effects.extend(resting.map(|desk| Effect::Rest(desk.data)));
    }

    fn new_id(&mut self) -> u64 {
        self.last_id += 1;
        self.last_id
    }

    fn desks_mut(&mut self) -> impl Iterator<Item = &mut Desk<F>> {
        self.report.iter_mut().chain(self.incoming.as_mut().and_then(Incoming::desk_mut))
    }

    pub fn desk(&self, target: Target) -> Option<&Desk<F>> {
        match target {
            Target::Incoming => self.incoming.as_ref()?.desk(),
            Target::Report | Target::Draft => self.report.as_ref(),
        }
    }

    /// The view that an edit builds on.
    pub fn view(&self, target: Target) -> Option<&View> {
        let screen = &self.desk(target)?.screen;
        if target == Target::Report { screen.wanted() } else { screen.draft() }
    }

    /// What the Columns panel is about: the last thing asked for, even if it gives no report.
    pub fn draft(&self) -> Target {
        if self.desk(Target::Incoming).is_some() { Target::Incoming } else { Target::Draft }
    }

    /// The address in the browser's bar.
    pub fn address(&self) -> &Address {
        &self.history.address
    }

    /// The settings in the address as it was given, before any change on screen.
    pub fn linked_settings(&self) -> &Settings {
        &self.history.linked
    }

    pub fn shows_columns(&self) -> bool {
        self.shows_columns
    }

    /// The desk of these rows, if they are on screen or on their way there.
    pub fn desk_of(&self, data: Data) -> Option<&Desk<F>> {
        self.report.iter().chain(self.desk(Target::Incoming)).find(|desk| desk.data == data)
    }

    /// Whether a worker is still needed.
    pub fn uses(&self, data: Data) -> bool {
        self.reading() == Some(data) || self.desk_of(data).is_some()
    }

    /// What is being read, if anything.
    pub fn reading(&self) -> Option<Data> {
        match self.incoming.as_ref()?.progress {
            Progress::Reading(data, _) => Some(data),
            _ => None,
        }
    }

    /// Why the last thing to be opened could not be read.
    pub fn unreadable(&self) -> Option<&Error> {
        match &self.incoming.as_ref()?.progress {
            Progress::Failed(error) => Some(error),
            _ => None,
        }
    }
}

fn remark(text: impl ToString) -> Message<Command> {
    Message::new(Level::Remark, "", text, Some(Command::DismissNote))
}
