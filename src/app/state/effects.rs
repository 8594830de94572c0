//! Carries out what the machine asks for, and tells it how that went.

use std::rc::Rc;

use futures::StreamExt;
use futures::future::{AbortHandle, abortable};
use leptos::prelude::*;
use leptos::task::spawn_local;
use plumbline::Error;
use plumbline::export::share::Source;
use plumbline::page::screen::{News, Order, Ticket};
use plumbline::page::{Data, Effect, Event, Provenance, View};
use plumbline::view::samples;

use super::{App, Files};
use crate::dataset::Dataset;
use crate::protocol::{Content, Handle, Job, Reply};
use crate::ui::{browser, frame};
use crate::wire;

/// Dropping it ends the worker, even in the middle of reading.
pub struct Slot {
    reading: AbortHandle,
    dataset: Option<Rc<Dataset>>,
}

impl Drop for Slot {
    fn drop(&mut self) {
        self.reading.abort();
    }
}

impl App {
    pub(super) fn carry_out(self, effect: Effect<Files>) {
        match effect {
            Effect::Load { data, source, files, snapshot } => {
                let (loading, reading) = abortable(self.load(data, source, files, snapshot));
                self.workers.write_value().push((data, Slot { reading, dataset: None }));
                spawn_local(async move {
                    let Ok(outcome) = loading.await else { return };
                    let loaded = outcome.map(|(dataset, provenance)| (self.keep(data, dataset), provenance));
                    self.dispatch(Event::Loaded(data, loaded));
                });
            }
            Effect::Order(data, order) => match (self.dataset(data), order) {
                (Some(dataset), Order::Run(ticket)) => spawn_local(self.run(data, dataset, ticket)),
                (Some(dataset), Order::Stop) => spawn_local(dataset.stop()),
                (None, _) => {}
            },
            Effect::Rest(data) => {
                self.dataset(data).into_iter().for_each(|dataset| spawn_local(dataset.rest()))
            }
            Effect::Record { fragment, mark, is_step } => {
                browser::record(&fragment, &mark.map(|mark| mark.to_string()).into(), is_step);
            }
            Effect::Leave(fragment) => drop(window().location().replace(&format!("open.html{fragment}"))),
            Effect::Arrive => spawn_local(arrive()),
            Effect::PickFile => browser::find("#file").iter().for_each(|input| input.click()),
        }
    }

    pub(super) fn dataset(self, data: Data) -> Option<Rc<Dataset>> {
        self.workers.read_value().iter().find(|(own, _)| *own == data)?.1.dataset.clone()
    }

    fn keep(self, data: Data, dataset: Dataset) -> plumbline::page::Loaded {
        let loaded = dataset.loaded.clone();
        if let Some((_, slot)) = self.workers.write_value().iter_mut().find(|(own, _)| *own == data) {
            slot.dataset = Some(dataset.into());
        }
        loaded
    }

    async fn load(
        self,
        data: Data,
        source: Source,
        files: Option<Files>,
        snapshot: Option<Data>,
    ) -> Result<(Dataset, Provenance), Error> {
        let on_stage = |stage| self.dispatch(Event::Reading(data, stage));
        let content = match &source {
            Source::Report(packed) => Content::Report(packed.clone()),
            Source::Data(packed) => Content::Data(packed.clone()),
            Source::Sample(key) => sample(key).await?,
            _ => Content::Files(files.clone().unwrap_or_default()),
        };
        let dataset = Dataset::open(content, source, &on_stage).await?;
        let snapshot =
            snapshot.and_then(|snapshot| self.dataset(snapshot)).filter(|_| !dataset.is_snapshot());
        let Some((snapshot, files)) = snapshot.zip(files) else { return Ok((dataset, Provenance::NotAsked)) };
        Ok(match snapshot.answer(&Job::Match(files), &on_stage).await? {
            Some(Reply::Matched(settings)) => (dataset, Provenance::Same(settings)),
            _ => (dataset, Provenance::Other),
        })
    }

    async fn run(self, data: Data, dataset: Rc<Dataset>, ticket: Ticket<View>) {
        let tell = |news| self.dispatch(Event::Heard(data, ticket.clone(), news));
        let View { settings, tab } = &ticket.study;
        let replies =
            dataset.ask(&Job::Show(settings.pairs(), *tab), &|stage| tell(News::Stage(stage))).await;
        // Or this task would keep alive a worker that the page has given up.
        drop(dataset);
        let mut replies = match replies {
            Ok(replies) => replies,
            Err(error) => return tell(News::Died(error)),
        };
        while let Some(reply) = replies.next().await {
            match reply {
                Err(error) => return tell(News::Died(error)),
                Ok(Reply::Refused(error)) => return tell(News::Refused(error)),
                Ok(Reply::Stage(stage)) => tell(News::Stage(stage)),
                Ok(Reply::Outline(outline)) => {
                    tell(News::Accepted(View { settings: settings.clone(), tab: outline.tab }, outline));
                }
                Ok(Reply::Panels(panels)) => tell(News::Panels(panels)),
                Ok(_) => {}
            }
        }
        tell(News::Finished);
    }
}

async fn sample(key: &str) -> Result<Content, Error> {
    let sample =
        samples::sample(key).ok_or_else(|| Error::new(format!("There is no sample called “{key}”.")))?;
    let name = sample.file();
    let bytes = browser::asset(&format!("samples/{name}")).await?;
    Ok(Content::Files(vec![Handle(browser::file(&name, &bytes))]))
}

/// Takes the reader to the new heading, unless they are at work on its columns or in the host page.
async fn arrive() {
    window().scroll_to_with_x_and_y(0.0, 0.0);
    wire::sleep(0).await;
    let is_attended = !frame::is_framed() || document().has_focus().unwrap_or_default();
    if is_attended && browser::find(".columns:focus-within").is_none() {
        browser::find("main h1[tabindex]").map(|heading| heading.focus());
    }
}
