//! Opens files, samples and links. The report on screen stays until the new one has panels to show.

use super::history::Visit;
use super::screen::{self, Screen};
use super::{Command, Data, Desk, Effect, Loaded, Message, Page, Provenance, Target, View, remark};
use crate::Error;
use crate::export::share::Source;
use crate::settings::Settings;
use crate::view::{Stage, Tab};

pub(super) struct Incoming<F> {
    /// What messages call it.
    pub name: String,
    pub visit: Visit<F>,
    pub tab: Tab,
    /// The browser's address names it already.
    pub has_address: bool,
    pub progress: Progress<F>,
    /// What to tell the reader once it is on screen.
    pub note: Option<Message<Command>>,
    /// The name of what was still being opened when this was chosen.
    pub displaced: Option<String>,
}

pub(super) enum Progress<F> {
    Reading(Data, Stage),
    Read(Box<Desk<F>>),
    Failed(Error),
    Cancelled,
}

impl<F> Incoming<F> {
    fn new(name: String, visit: Visit<F>, tab: Tab) -> Self {
        Self {
            name,
            visit,
            tab,
            has_address: false,
            progress: Progress::Cancelled,
            note: None,
            displaced: None,
        }
    }

    pub fn linked(visit: Visit<F>, tab: Tab) -> Self {
        let name = match &visit.source {
            Source::File(name) => name,
            Source::Sample(_) => "The sample",
            _ => "This link",
        };
        Self { has_address: true, ..Self::new(name.into(), visit, tab) }
    }

    pub fn desk(&self) -> Option<&Desk<F>> {
        if let Progress::Read(desk) = &self.progress { Some(desk) } else { None }
    }

    pub fn desk_mut(&mut self) -> Option<&mut Desk<F>> {
        if let Progress::Read(desk) = &mut self.progress { Some(desk) } else { None }
    }

    /// A word on the file whose loading this one ended.
    pub fn displacement(&self) -> Option<String> {
        let name = self.displaced.as_ref().filter(|name| **name != self.name)?;
        Some(was_not_opened(name))
    }

    /// Whether it has yet to be decided which settings the reader's file starts with.
    fn is_undecided(&self) -> bool {
        matches!(self.visit.source, Source::File(_)) && self.visit.fingerprint.is_empty()
    }
}

pub(super) fn was_not_opened(name: &str) -> String {
    format!("{name}, which was still loading, was not opened.")
}

impl<F: Clone> Page<F> {
    pub(super) fn still_opening(&self) -> Option<&Incoming<F>> {
        self.opening_stage().and(self.incoming.as_ref())
    }

    pub(super) fn choose(&mut self, name: String, files: F) {
        let visit = Visit::new(self.new_id(), Source::File(name.clone()), Settings::default());
        let displaced = self.still_opening().map(|earlier| earlier.name.clone());
        let incoming = Incoming::new(name, Visit { files: Some(files), ..visit }, Tab::default());
        self.open(Incoming { displaced, ..incoming });
    }

    pub(super) fn supply(&mut self, name: String, files: F, view: View) {
        let source = Some(self.address().source.clone()).filter(|source| matches!(source, Source::Hosted(_)));
        let visit = Visit::new(self.new_id(), source.unwrap_or_default(), view.settings);
        self.open(Incoming::new(name, Visit { files: Some(files), is_supplied: true, ..visit }, view.tab));
    }

    /// Replaces any opening under way.
    pub(super) fn open(&mut self, mut incoming: Incoming<F>) {
        let data = Data(self.new_id());
        let snapshot = self.report.as_ref().filter(|desk| desk.loaded.snapshot_minimum.is_some());
        let snapshot = snapshot.filter(|_| incoming.is_undecided()).map(|desk| desk.data);
        let Visit { source, files, .. } = incoming.visit.clone();
        self.effects.push(Effect::Load { data, source, files, snapshot });
        incoming.progress = Progress::Reading(data, Stage::new("Opening"));
        (self.incoming, self.note) = (Some(incoming), None);
    }

    pub(super) fn read_on(&mut self, data: Data, stage: Stage) {
        if self.reading() == Some(data)
            && let Some(incoming) = &mut self.incoming
        {
            incoming.progress = Progress::Reading(data, stage);
        }
    }

    pub(super) fn load(&mut self, data: Data, loaded: Result<(Loaded, Provenance), Error>) {
        let is_awaited = self.reading() == Some(data);
        let Some(mut incoming) = self.incoming.take_if(|_| is_awaited) else { return };
        let placed = loaded.and_then(|(loaded, provenance)| {
            if matches!(incoming.visit.source, Source::File(_)) {
                self.place(&mut incoming, &loaded, provenance)?;
            }
            Ok(loaded)
        });
        incoming.progress = match placed {
            Err(error) => Progress::Failed(error),
            Ok(loaded) => {
                let visit = incoming.visit.clone();
                Progress::Read(Box::new(Desk { data, loaded, screen: Screen::default(), visit }))
            }
        };
        let view = View { settings: incoming.visit.settings.clone(), tab: incoming.tab };
        self.incoming = Some(incoming);
        self.tell(Target::Incoming, screen::Command::Show(view));
    }

    /// Gives the reader's file the settings and the tab that it had, if its content shows that it had any.
    fn place(
        &mut self,
        incoming: &mut Incoming<F>,
        loaded: &Loaded,
        provenance: Provenance,
    ) -> Result<(), Error> {
        let (earlier, tab) = match &self.report {
            _ if !incoming.is_undecided() => (incoming.visit.clone(), incoming.tab),
            Some(desk) => (desk.visit.clone(), desk.screen.wanted().map_or(incoming.tab, |view| view.tab)),
            None => (self.history.awaited(), self.address().tab.unwrap_or_default()),
        };
        let visit = &mut incoming.visit;
        visit.fingerprint = loaded.fingerprint.clone();
        let has_same_name = earlier.source == visit.source;
        // An address that was typed or sent has no fingerprint, and its settings await the file that it names.
        let is_awaited = self.report.is_none()
            && earlier.fingerprint.is_empty()
            && (has_same_name || earlier.source == Source::None);
        if let Provenance::Same(settings) = provenance {
            (visit.settings, incoming.tab) = (Settings::from_pairs(settings)?, tab);
            let text = "This is the file that the snapshot was made from. The report is live again.";
            incoming.note = Some(remark(text));
        } else if let Provenance::Other = provenance {
            let text = "This is not the file that the snapshot was made from, so it has a report of its own.";
            incoming.note = Some(remark(text));
        } else if is_awaited || earlier.fingerprint == visit.fingerprint {
            (visit.settings, incoming.tab) = (earlier.settings, tab);
            visit.id = if has_same_name { earlier.id } else { visit.id };
        } else {
            let own = self.history.settings_of(&visit.fingerprint);
            let is_known = own != Settings::default();
            (visit.id, visit.settings) = (self.new_id(), own);
            let is_snapshot = loaded.snapshot_minimum.is_some();
            incoming.note = (earlier.settings != Settings::default() && !is_snapshot).then(|| {
                let text = match has_same_name {
                    _ if is_known => "You had this file open before, so it has its own settings again.",
                    true => "This file has the name of the last one but other content or another date, so it starts afresh.",
                    false => "This is another file, so it starts without the settings that you had.",
                };
                let view = View { settings: earlier.settings, tab };
                let command = Command::Screen(Target::Report, screen::Command::Show(view));
                let label =
                    if is_known { "Use the last file's settings" } else { "Use the earlier settings" };
                remark(text).button(label, command)
            });
        }
        Ok(())
    }

    /// Puts the incoming report on screen, if it has panels.
    pub(super) fn arrive(&mut self) {
        let is_ready =
            |incoming: &mut Incoming<F>| incoming.desk().is_some_and(|desk| desk.screen.shown().is_some());
        let Some(incoming) = self.incoming.take_if(is_ready) else { return };
        let displacement = incoming.displacement();
        if let Incoming { progress: Progress::Read(desk), note, .. } = incoming {
            (self.report, self.errand) = (Some(*desk), None);
            self.note = self.note.take().or(note);
            match (&mut self.note, displacement) {
                (Some(note), Some(text)) => note.text += &format!(" {text}"),
                (note, Some(text)) => *note = Some(remark(text)),
                (_, None) => {}
            }
            self.effects.push(Effect::Arrive);
        }
    }

    /// Its worker ends at once, even in the middle of a step. What was chosen for it is kept for "Carry on".
    pub(super) fn cancel_opening(&mut self) {
        let view = self.view(Target::Incoming).cloned();
        let Some(incoming) = &mut self.incoming else { return };
        if let Some(view) = view {
            (incoming.visit.settings, incoming.tab) = (view.settings, view.tab);
        }
        incoming.progress = Progress::Cancelled;
        incoming.has_address &= self.report.is_none();
    }

    pub(super) fn reopen(&mut self) {
        match self.incoming.take_if(|incoming| incoming.desk().is_none()) {
            Some(incoming) => self.open(incoming),
            None => self.tell(Target::Incoming, screen::Command::CarryOn),
        }
    }

    pub(super) fn give_up_incoming(&mut self) {
        self.incoming = None;
        self.forget_sample();
    }

    pub(super) fn opening_stage(&self) -> Option<&Stage> {
        match &self.incoming.as_ref()?.progress {
            Progress::Reading(_, stage) => Some(stage),
            Progress::Read(desk) => desk.screen.stage(),
            Progress::Failed(_) | Progress::Cancelled => None,
        }
    }
}
