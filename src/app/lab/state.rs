//! Runs the Lab's screen: it passes events in, and gives the screen's orders to the worker.

use std::cell::RefCell;
use std::rc::Rc;

use futures::StreamExt;
use leptos::prelude::*;
use leptos::task::spawn_local;
use plumbline::Error;
use plumbline::export::share::Address;
use plumbline::lab::{Job, Link, Reply};
use plumbline::page::screen::{Command, News, Order, Screen, Ticket};
use plumbline::page::{Level, Message};
use plumbline::view::Stage;
use wasm_bindgen::JsValue;

use crate::thread::{Program, Queue, Replies, Thread};
use crate::ui::{Panels, browser, frame, painter};

#[derive(Clone, Copy, Default)]
pub struct Lab {
    pub screen: RwSignal<Screen<Link>>,
    pub panels: Panels,
    /// Why a download or a link could not be made.
    complaint: RwSignal<Option<Error>>,
}

/// Starts the worker first, if none is alive.
pub async fn ask(job: Job) -> Result<Replies<Reply>, Error> {
    thread_local!(static WORKER: Rc<(Queue, RefCell<Option<Thread>>)> = Rc::default());
    let (queue, slot) = &*WORKER.with(Rc::clone);
    let _turn = queue.turn().await;
    let thread = match slot.take().filter(Thread::is_alive) {
        Some(thread) => thread,
        None => Program::fetch("worker-lab").await?.start()?,
    };
    Ok(slot.borrow_mut().insert(thread).ask(&job))
}

impl Lab {
    pub fn open(self, link: Link) {
        // The worker says what is wrong with a presentation that cannot be read.
        let address = link
            .presentation()
            .unwrap_or_else(|_| Address { embed: link.get("embed").is_some(), ..Address::default() });
        browser::mark_root("data-embed", address.embed.then_some(""));
        painter::force_theme(address.theme);
        self.panels.address.set(address);
        self.obey(Command::Show(link));
    }

    pub fn change(self, edit: impl FnOnce(Link) -> Link) {
        let link = self.screen.read_untracked().wanted().cloned().unwrap_or_default();
        self.obey(Command::Show(edit(link)));
    }

    pub fn obey(self, command: Command<Link>) {
        self.complaint.set(None);
        self.step(|screen| screen.obey(command));
    }

    pub fn complain(self, error: Error) {
        self.complaint.set(Some(error));
    }

    /// It is reactive.
    pub fn messages(self) -> Vec<Message<Command<Link>>> {
        let failed =
            |error| Message::new(Level::Problem, "That could not be made", error, Some(Command::Dismiss));
        self.screen.read().message().into_iter().chain(self.complaint.get().map(failed)).collect()
    }

    /// Training waits while the reader has scrolled away. A frame that starts out of sight still trains, since
    /// its height and printing need the result.
    pub fn follow_visibility(self) {
        let is_off_screen = frame::watch_off_screen();
        Effect::new(move |was_off_screen: Option<bool>| {
            let command = if is_off_screen.get() { Command::Suspend } else { Command::Resume };
            if was_off_screen.is_some() && self.screen.read_untracked().shown().is_some() {
                self.step(|screen| screen.obey(command));
            }
            is_off_screen.get()
        });
    }

    fn step(self, event: impl FnOnce(&mut Screen<Link>) -> Option<Order<Link>>) {
        let order = event(&mut self.screen.write());
        match order {
            Some(Order::Run(ticket)) => spawn_local(self.run(ticket)),
            Some(Order::Stop) => spawn_local(async { drop(ask(Job::Stop).await) }),
            None => {}
        }
        self.publish();
    }

    fn publish(self) {
        let screen = self.screen.read_untracked();
        self.panels.complete(screen.is_complete());
        self.panels.show(screen.entries());
        let Some(link) = screen.shown().filter(|_| screen.pending().is_none()) else { return };
        let fragment = link.fragment();
        // A click on a link changes the address before its event comes, and a run's progress must not undo that.
        thread_local!(static PUBLISHED: RefCell<Option<String>> = RefCell::default());
        let is_same = PUBLISHED.replace(Some(fragment.clone())).as_ref() == Some(&fragment);
        if !is_same {
            frame::post(
                frame::ANYONE,
                &[("type", "plumbline:view".into()), ("fragment", fragment.as_str().into())],
            );
        }
        let is_progress = is_same && screen.running().is_some();
        // WebKit allows a hundred changes of the history in ten seconds.
        if !is_progress && window().location().hash().unwrap_or_default().trim_start_matches('#') != fragment
        {
            browser::record(&fragment, &JsValue::NULL, false);
        }
        browser::find("nav [aria-current]").map(|tab| tab.remove_attribute("aria-current"));
        browser::find(&format!("nav [href$='={}']", screen.outline()))
            .map(|tab| tab.set_attribute("aria-current", "page"));
    }

    async fn run(self, ticket: Ticket<Link>) {
        let tell = |news| self.step(|screen| screen.hear(&ticket, news));
        let mut replies = match ask(Job::Run(ticket.study.fragment())).await {
            Ok(replies) => replies,
            Err(error) => return tell(News::Died(error)),
        };
        while let Some(reply) = replies.next().await {
            match reply {
                Err(error) => return tell(News::Died(error)),
                Ok(Reply::Refused(error)) => return tell(News::Refused(error)),
                // The worker's downloads are of this link from now on, so it takes the screen at once.
                Ok(Reply::Accepted(experiment)) => {
                    tell(News::Accepted(ticket.study.clone(), experiment));
                    tell(News::Panels(Vec::new()));
                }
                Ok(Reply::Progress(label, done)) => {
                    tell(News::Stage(Stage { done: Some(done), ..Stage::new(label) }));
                }
                Ok(Reply::Panels(panels)) => tell(News::Panels(panels)),
                Ok(_) => {}
            }
        }
        tell(News::Finished);
    }
}
