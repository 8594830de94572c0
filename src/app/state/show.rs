//! Runs a study and streams its panels to the screen. A refused study leaves the screen as it was.

use futures::StreamExt;
use leptos::prelude::*;
use leptos::task::spawn_local;
use plumbline::Error;
use plumbline::settings::Settings;
use plumbline::view::{Action, Tab};

use super::{App, Remedy, Study};
use crate::protocol::{Job, Outline, Reply, Stage};

pub struct Run {
    app: App,
    study: Study,
    number: u32,
    /// It only brings back the study on screen after a refusal, whose message must stay.
    is_rollback: bool,
}

impl App {
    pub fn show(self, study: Study) {
        self.begin(study).detach();
    }

    /// Makes the study the wanted one at once. The work starts when the run is finished.
    pub fn begin(self, study: Study) -> Run {
        self.draft.set(Some(study.clone()));
        Run::new(self, study, false)
    }

    /// Shows `base` with other settings, which may have been refused already.
    pub fn change(self, base: Study, settings: Result<Settings, Error>) {
        match settings {
            Ok(settings) => self.show(Study { settings, ..base }),
            Err(error) => {
                self.draft.set(Some(base));
                self.complain("That setting was not applied", error, Remedy::None);
                self.roll_back();
            }
        }
    }

    pub fn act(self, base: Study, action: &Action) {
        let settings = base.settings.with(action.settings.iter().cloned());
        self.change(Study { tab: action.tab.unwrap_or(base.tab), ..base }, settings);
        self.panels.seek(action.panel.clone());
    }

    pub fn go(self, tab: Tab) {
        self.wanted().into_iter().for_each(|study| self.show(Study { tab, ..study }));
    }

    /// Takes the report off the screen.
    pub(super) fn close(self) {
        self.shown.set(None);
        self.halt();
        self.draft.set(None);
        self.panels.clear();
    }

    /// Leaves the run under way unfinished.
    pub(super) fn halt(self) {
        self.run.update_value(|run| *run += 1);
        let shown = self.shown.get_untracked();
        if self.analysing.write().take().is_some() {
            self.is_stopped.set(shown.is_some());
        }
        self.wanted.set_value(shown);
    }

    /// The worker's cache makes this quick, and it resets every control to the settings in force.
    fn roll_back(self) {
        match self.shown.get_untracked() {
            Some(study) => Run::new(self, study, true).detach(),
            None => self.halt(),
        }
    }
}

impl Run {
    fn new(app: App, study: Study, is_rollback: bool) -> Self {
        app.run.update_value(|run| *run += 1);
        app.wanted.set_value(Some(study.clone()));
        app.analysing.set(Some(Stage::new("Checking the predictions")));
        app.is_stopped.set(false);
        app.panels.expire();
        // A tab answers the click at once, even while the worker is busy.
        if app.shows_data_of(&study) && app.outline.read_untracked().tab != study.tab {
            app.outline.write().tab = study.tab;
            app.panels.clear();
        }
        Self { app, study, number: app.run.get_value(), is_rollback }
    }

    fn detach(self) {
        spawn_local(async { drop(self.finish().await) });
    }

    /// The reader is told of any error too.
    pub async fn finish(mut self) -> Result<(), Error> {
        let result = self.follow().await;
        if self.is_latest() {
            match &result {
                Ok(()) => {
                    self.app.panels.sweep();
                    self.app.analysing.set(None);
                }
                Err(error) => self.fail(error.clone()),
            }
        }
        result
    }

    async fn follow(&mut self) -> Result<(), Error> {
        let (app, number) = (self.app, self.number);
        let on_stage = move |stage| {
            if app.run.get_value() == number {
                app.analysing.set(Some(stage));
            }
        };
        let job = Job::Show(self.study.settings.pairs(), self.study.tab);
        let mut replies = self.study.dataset.ask(&job, &on_stage).await?;
        while let Some(reply) = replies.next().await {
            match reply? {
                Reply::Refused(error) => return Err(error),
                Reply::Stage(stage) => on_stage(stage),
                Reply::Outline(outline) if self.is_latest() => self.accept(outline),
                Reply::Panels(panels) if self.is_latest() => app.panels.put(panels),
                Reply::Panels(panels) if self.is_on_screen() => app.panels.put_interim(panels),
                _ => {}
            }
        }
        Ok(())
    }

    fn is_latest(&self) -> bool {
        self.app.run.get_value() == self.number
    }

    fn is_on_screen(&self) -> bool {
        self.app.shows_data_of(&self.study) && self.app.outline.read_untracked().tab == self.study.tab
    }

    fn accept(&mut self, outline: Outline) {
        let app = self.app;
        self.study.tab = outline.tab;
        if !self.is_on_screen() {
            app.panels.clear();
        }
        if !app.shows_data_of(&self.study) {
            window().scroll_to_with_x_and_y(0.0, 0.0);
        }
        app.outline.set(outline);
        app.wanted.set_value(Some(self.study.clone()));
        app.shown.set(Some(self.study.clone()));
        if !self.is_rollback {
            app.problem.set(None);
            app.record_address();
        }
    }

    fn fail(&self, error: Error) {
        let (app, dataset) = (self.app, &self.study.dataset);
        let is_shown = app.shows_data_of(&self.study);
        if !dataset.is_alive() {
            app.complain("The analysis did not finish", error, Remedy::Retry);
        } else if is_shown {
            app.complain("That setting was not applied", error, Remedy::Mend);
        } else {
            app.complain(format!("{} gives no report yet", dataset.loaded.name), error, Remedy::Mend);
        }
        // Going back would run what has just failed.
        if self.is_rollback || (is_shown && !dataset.is_alive()) { app.halt() } else { app.roll_back() }
    }
}
