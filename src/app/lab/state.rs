//! The link on show, and the run that the worker makes of it.

use std::rc::Rc;

use futures::StreamExt;
use futures::lock::Mutex;
use leptos::prelude::*;
use leptos::task::spawn_local;
use plumbline::Error;
use plumbline::lab::{Job, Link, Reply};
use plumbline::settings::parse;
use plumbline::view::Stage;
use wasm_bindgen::JsValue;

use crate::thread::{Program, Replies, Thread};
use crate::ui::{Panels, browser, painter};

#[derive(Clone, Copy, Default)]
pub struct Lab {
    /// The last link that the worker accepted.
    pub link: RwSignal<Link>,
    /// The key of the experiment that it names, once there is one.
    experiment: StoredValue<Option<String>>,
    /// The link being run, which the next change builds on.
    wanted: StoredValue<Link>,
    /// Counts the runs begun, so that each knows whether it is the latest.
    run: StoredValue<u32>,
    pub panels: Panels,
    pub stage: RwSignal<Option<Stage>>,
    pub problem: RwSignal<Option<String>>,
    pub is_stopped: RwSignal<bool>,
}

/// Starts the worker first, if none is alive.
pub async fn ask(job: Job) -> Result<Replies<Reply>, Error> {
    thread_local!(static THREAD: Rc<Mutex<Option<Thread>>> = Rc::default());
    let slot = THREAD.with(Rc::clone);
    let mut slot = slot.lock().await;
    let thread = match slot.take().filter(Thread::is_alive) {
        Some(thread) => thread,
        None => Program::fetch("worker-lab").await?.start()?,
    };
    Ok(slot.insert(thread).ask(&job))
}

impl Lab {
    pub fn open(self, link: Link) {
        let is_embedded = link.get("embed").is_some_and(|embed| parse::switch(embed) == Ok(true));
        browser::mark_root("data-embed", is_embedded.then_some(""));
        painter::force_theme(link.get("theme").and_then(|theme| parse::choice(theme).ok()));
        self.problem.set(None);
        self.begin(link);
    }

    pub fn change(self, edit: impl FnOnce(Link) -> Link) {
        self.problem.set(None);
        self.begin(edit(self.wanted.get_value()));
    }

    pub fn cancel(self) {
        self.run.update_value(|run| *run += 1);
        self.stage.set(None);
        self.is_stopped.set(true);
        spawn_local(async { drop(ask(Job::Stop).await) });
    }

    fn begin(self, link: Link) {
        self.run.update_value(|run| *run += 1);
        self.wanted.set_value(link.clone());
        self.stage.set(Some(Stage::new("Setting up")));
        self.is_stopped.set(false);
        self.panels.expire();
        let number = self.run.get_value();
        spawn_local(async move {
            let outcome = self.follow(&link, number).await;
            if self.run.get_value() != number {
                return;
            }
            self.stage.set(None);
            let Err(error) = outcome else { return self.panels.sweep() };
            self.problem.set(Some(error.to_string()));
            // Running the last good link again puts the controls back.
            let last = self.link.get_untracked();
            if self.experiment.read_value().is_some() && last != link {
                self.begin(last);
            }
        });
    }

    async fn follow(self, link: &Link, number: u32) -> Result<(), Error> {
        let mut replies = ask(Job::Run(link.fragment())).await?;
        while let Some(reply) = replies.next().await {
            let is_latest = self.run.get_value() == number;
            match reply? {
                Reply::Refused(error) => return Err(error),
                Reply::Accepted(experiment) => self.accept(link, experiment),
                Reply::Progress(label, done) if is_latest => {
                    self.stage.set(Some(Stage { done: Some(done), ..Stage::new(label) }));
                }
                Reply::Panels(panels) if is_latest => self.panels.put(panels),
                Reply::Panels(panels) => self.panels.put_interim(panels),
                _ => {}
            }
        }
        Ok(())
    }

    fn accept(self, link: &Link, experiment: String) {
        if self.experiment.read_value().as_ref() != Some(&experiment) {
            self.panels.clear();
            browser::find("nav [aria-current]").map(|tab| tab.remove_attribute("aria-current"));
            browser::find(&format!("nav [href$='={experiment}']"))
                .map(|tab| tab.set_attribute("aria-current", "page"));
            self.experiment.set_value(Some(experiment));
        }
        self.link.set(link.clone());
        // A sandboxed frame may refuse.
        if let Ok(history) = window().history() {
            history.replace_state_with_url(&JsValue::NULL, "", Some(&format!("#{}", link.fragment()))).ok();
        }
    }
}
