//! What the page knows, and how it changes.

mod address;
mod hosts;
mod open;
mod show;
mod status;

use std::rc::Rc;

use futures::future::AbortHandle;
use leptos::prelude::*;
use leptos::task::spawn_local;
use plumbline::Error;
use plumbline::export::share::{self, Address};
use plumbline::settings::Settings;
use plumbline::view::Tab;

use crate::dataset::Dataset;
use crate::protocol::{Handle, Job, Outline, Reply, Saving, Stage};
use crate::ui::{Panels, browser};
pub use hosts::{DraftHost, ReportHost};

/// All that decides what a tab shows.
#[derive(Clone)]
pub struct Study {
    pub dataset: Rc<Dataset>,
    pub settings: Settings,
    pub tab: Tab,
}

#[derive(Clone, PartialEq)]
pub struct Problem {
    pub title: String,
    pub error: Error,
    pub remedy: Remedy,
}

/// What the reader can do about a problem, beside closing it.
#[derive(Clone, Copy, PartialEq)]
pub enum Remedy {
    None,
    /// Change the draft's settings.
    Mend,
    /// Run the draft again, in a new worker.
    Retry,
}

#[derive(Clone, Copy, Default)]
pub struct App {
    /// The URL's fragment.
    pub address: RwSignal<Address>,
    /// The settings in the fragment as it was given, before any change on screen.
    linked: StoredValue<Settings, LocalStorage>,

    /// The study on screen: the last one that gave a report.
    pub shown: RwSignal<Option<Study>, LocalStorage>,
    /// The study being computed. A refusal takes it back to the one on screen.
    wanted: StoredValue<Option<Study>, LocalStorage>,
    /// The last study that the reader asked for. It outlives a refusal, so that it can be mended.
    pub draft: RwSignal<Option<Study>, LocalStorage>,
    /// Counts the runs begun, so that each knows whether it is the latest.
    run: StoredValue<u32>,

    pub outline: RwSignal<Outline>,
    pub panels: Panels,
    pub problem: RwSignal<Option<Problem>>,
    /// A passing remark that needs no answer.
    pub remark: RwSignal<Option<String>>,
    pub shows_columns: RwSignal<bool>,

    /// The stages of opening a file, of the open tab, and of a download or link.
    opening: RwSignal<Option<Stage>>,
    analysing: RwSignal<Option<Stage>>,
    errand: RwSignal<Option<Stage>>,
    /// The open tab was left unfinished.
    pub is_stopped: RwSignal<bool>,
    opener: StoredValue<Option<AbortHandle>>,
    /// The reader's own latest files, so that Back can return to them.
    own_files: StoredValue<Vec<Handle>, LocalStorage>,
}

impl App {
    /// The work that the reader is waiting for. It is reactive.
    pub fn stage(self) -> Option<Stage> {
        self.opening.get().or(self.errand.get()).or(self.analysing.get())
    }

    pub fn wanted(self) -> Option<Study> {
        self.wanted.get_value()
    }

    /// Whether the report on screen is about this study's data.
    pub fn shows_data_of(self, study: &Study) -> bool {
        self.shown.read_untracked().as_ref().is_some_and(|shown| Rc::ptr_eq(&shown.dataset, &study.dataset))
    }

    pub fn complain(self, title: impl Into<String>, error: Error, remedy: Remedy) {
        self.problem.set(Some(Problem { title: title.into(), error, remedy }));
    }

    /// Closes the problem and gives up the draft.
    pub fn dismiss(self) {
        self.problem.set(None);
        self.draft.set(self.wanted());
        self.record_address();
    }

    /// Stops the work named by [`Self::stage`], and keeps what is on screen.
    pub fn cancel(self) {
        if self.opening.get_untracked().is_some() {
            self.abandon_opening();
        } else if let Some(study) = self.wanted() {
            spawn_local(study.dataset.stop());
            self.errand.set(None);
            self.halt();
        }
        self.dismiss();
    }

    /// Has the worker of the study on screen do a job, with progress. A cancelled job has no reply.
    pub async fn run_errand(self, study: &Study, job: Job) -> Result<Option<Reply>, Error> {
        self.errand.set(Some(Stage::new("Preparing")));
        let on_stage = |stage| self.errand.update(|errand| *errand = errand.take().and(Some(stage)));
        let reply = study.dataset.answer(&job, &on_stage).await;
        self.errand.set(None);
        reply
    }

    /// Makes a file from the study on screen, or says why it cannot.
    pub async fn make(self, saving: Saving) -> Option<web_sys::File> {
        let study = self.shown.get_untracked()?;
        match self.run_errand(&study, Job::Save(study.settings.pairs(), saving)).await {
            Ok(Some(Reply::File(Handle(file)))) => return Some(file),
            Ok(Some(Reply::Unwritten(name, snapshot))) => {
                return Some(browser::file(&name, &share::html(&snapshot).into()));
            }
            Ok(_) => {}
            Err(error) => self.complain("The download could not be made", error, Remedy::None),
        }
        None
    }
}
