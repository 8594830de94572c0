//! Runs the page's state machine: it passes events in, carries out the effects, and publishes the state.

mod effects;
mod hosts;
mod inputs;
mod status;

use std::rc::Rc;
use std::task::{Poll, Waker};

use leptos::prelude::*;
use plumbline::Error;
use plumbline::export::share::Address;
use plumbline::page::{Command, Data, Event, Outline, Page, Target, View};
use plumbline::settings::Settings;
use plumbline::view::Tab;

use crate::dataset::Dataset;
use crate::protocol::{Handle, Job, Reply, Saving};
use crate::ui::{Made, Panels};
use effects::Slot;
pub use hosts::{DraftHost, ReportHost};

type Files = Vec<Handle>;

/// A view, with the worker that can answer questions on it.
#[derive(Clone)]
pub struct Study {
    pub dataset: Rc<Dataset>,
    pub settings: Settings,
    pub tab: Tab,
}

impl PartialEq for Study {
    fn eq(&self, other: &Self) -> bool {
        Rc::ptr_eq(&self.dataset, &other.dataset)
            && (&self.settings, self.tab) == (&other.settings, other.tab)
    }
}

/// Only [`App::dispatch`] writes the signals. Those after `page` are parts of it, which change less often.
#[derive(Clone, Copy)]
pub struct App {
    pub page: RwSignal<Page<Files>, LocalStorage>,
    pub address: RwSignal<Address>,
    /// The study on screen.
    pub shown: RwSignal<Option<Study>, LocalStorage>,
    /// The last study that the reader asked for, even if it gives no report.
    pub draft: RwSignal<Option<Study>, LocalStorage>,
    pub outline: RwSignal<Outline>,
    pub panels: Panels,
    pub shows_columns: RwSignal<bool>,
    workers: StoredValue<Vec<(Data, Slot)>, LocalStorage>,
    waiting: StoredValue<Vec<Waker>, LocalStorage>,
}

impl App {
    pub fn new() -> Self {
        let panels = Panels::default();
        Self {
            page: RwSignal::new_local(Page::new(inputs::surroundings())),
            address: panels.address,
            shown: Default::default(),
            draft: Default::default(),
            outline: Default::default(),
            panels,
            shows_columns: Default::default(),
            workers: Default::default(),
            waiting: Default::default(),
        }
    }

    pub fn dispatch(self, event: Event<Files>) {
        let effects = self.page.write().step(event);
        self.workers.write_value().retain(|(data, _)| self.page.read_untracked().uses(*data));
        effects.into_iter().for_each(|effect| self.carry_out(effect));
        self.publish();
        self.waiting.write_value().drain(..).for_each(Waker::wake);
    }

    pub fn obey(self, command: Command) {
        self.dispatch(Event::Command(command));
    }

    fn publish(self) {
        let page = self.page.read_untracked();
        let study = |target| self.study(page.desk(target)?.data, page.view(target)?);
        let report = page.desk(Target::Report);
        let shown = report.and_then(|desk| self.study(desk.data, desk.screen.shown()?));
        if let Some((desk, study)) = report.zip(shown.as_ref()) {
            change(self.outline, &Outline { tab: study.tab, ..desk.screen.outline().clone() });
        }
        change(self.address, page.address());
        change(self.shown, &shown);
        change(self.draft, &study(page.draft()));
        change(self.shows_columns, &page.shows_columns());
        self.panels.complete(page.is_complete());
        self.panels.show(report.map(|desk| desk.screen.entries()).unwrap_or_default());
    }

    pub fn study(self, data: Data, view: &View) -> Option<Study> {
        Some(Study { dataset: self.dataset(data)?, settings: view.settings.clone(), tab: view.tab })
    }

    /// Waits until the page's state passes this test.
    pub async fn until(self, test: &dyn Fn(&Page<Files>) -> bool) {
        let poll = |context: &mut std::task::Context| {
            if test(&self.page.read_untracked()) {
                return Poll::Ready(());
            }
            self.waiting.write_value().push(context.waker().clone());
            Poll::Pending
        };
        std::future::poll_fn(poll).await;
    }

    pub fn complain(self, title: impl Into<String>, error: Error) {
        self.dispatch(Event::Failed(title.into(), error));
    }

    /// Has the worker of the study on screen do a job, with progress. A cancelled job has no reply.
    pub async fn run_errand(self, study: &Study, job: Job) -> Result<Option<Reply>, Error> {
        self.dispatch(Event::ErrandBegan);
        let reply = study.dataset.answer(&job, &|stage| self.dispatch(Event::Errand(Some(stage)))).await;
        self.dispatch(Event::Errand(None));
        reply
    }

    /// Makes a file from the study on screen, or says why it cannot.
    pub async fn make(self, saving: Saving) -> Option<Made> {
        let study = self.shown.get_untracked()?;
        match self.run_errand(&study, Job::Save(study.settings.pairs(), saving)).await {
            Ok(Some(Reply::File(Handle(file), remark))) => return Some(Made { file, remark }),
            Ok(_) => {}
            Err(error) => self.complain("The download could not be made", error),
        }
        None
    }
}

/// Sets a signal only if that changes it.
fn change<T: Clone + PartialEq>(signal: impl Set<Value = T> + WithUntracked<Value = T>, value: &T) {
    if signal.with_untracked(|old| old != value) {
        signal.set(value.clone());
    }
}
