//! Something opened, and the worker that holds it.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::rc::Rc;

use futures::StreamExt;
use plumbline::Error;
use plumbline::export::share::Source;
use plumbline::view::{Block, TableRow};

use crate::pool::{HEAVY, LIGHT, REPORTS};
use crate::protocol::{Content, Job, Loaded, Reply, Stage};
use crate::thread::{Queue, Replies, Thread};
use crate::wire;

/// How long a cancelled step may run on before its worker is ended, at the price of reading the file again.
const PATIENCE_MILLISECONDS: u32 = 5_000;

pub struct Dataset {
    pub loaded: Loaded,
    pub source: Source,
    /// Kept so that a dead worker can be replaced.
    content: Content,
    thread: RefCell<Thread>,
    queue: Queue,
}

impl Dataset {
    /// Loads into a fresh worker, so that a failure costs nothing that is on screen.
    pub async fn open(content: Content, source: Source, on_stage: &dyn Fn(Stage)) -> Result<Self, Error> {
        let (thread, loaded) = load(&content, on_stage).await?;
        Ok(Self { loaded, source, content, thread: thread.into(), queue: Queue::default() })
    }

    pub fn is_snapshot(&self) -> bool {
        self.loaded.snapshot_minimum.is_some()
    }

    /// Reads the content again first, if the worker has died.
    pub async fn ask(&self, job: &Job, on_stage: &dyn Fn(Stage)) -> Result<Replies<Reply>, Error> {
        let _turn = self.queue.turn().await;
        if !self.thread.borrow().is_alive() {
            let (thread, loaded) = load(&self.content, on_stage).await?;
            if loaded.fingerprint != self.loaded.fingerprint {
                return Err(Error::new("The file has changed since it was opened. Open it again."));
            }
            self.thread.replace(thread);
        }
        Ok(with_whole_tables(self.thread.borrow().ask(job)))
    }

    /// The answer to a job that has at most one. There is none if the job was cancelled.
    pub async fn answer(&self, job: &Job, on_stage: &dyn Fn(Stage)) -> Result<Option<Reply>, Error> {
        match answer(self.ask(job, on_stage).await?, on_stage).await? {
            Some(Reply::Unwritten(parcel)) => {
                let writer = REPORTS.with(Rc::clone).take().await?;
                answer(writer.ask(&Job::Write(parcel)), on_stage).await
            }
            reply => Ok(reply),
        }
    }

    /// Frees the worker's memory, once earlier requests have been sent.
    pub async fn rest(self: Rc<Self>) {
        let _turn = self.queue.turn().await;
        self.thread.borrow().kill();
    }

    /// Ends the analyses under way. The rows stay, unless a step will not end.
    pub async fn stop(self: Rc<Self>) {
        // The next job waits, or it would die with the worker.
        let _turn = self.queue.turn().await;
        let heard = self.thread.borrow().ask::<Reply>(&Job::Stop).count();
        let timeout = std::pin::pin!(wire::sleep(PATIENCE_MILLISECONDS));
        if let futures::future::Either::Right(_) = futures::future::select(heard, timeout).await {
            self.thread.borrow().kill();
        }
    }
}

fn with_whole_tables(replies: Replies<Reply>) -> Replies<Reply> {
    let mut ahead = BTreeMap::<String, Vec<TableRow>>::new();
    let mut assemble = move |mut reply| {
        match &mut reply {
            Ok(Reply::MoreRows(id, rows)) => {
                ahead.entry(id.clone()).or_default().append(rows);
                return None;
            }
            Ok(Reply::Panels(panels)) => {
                for block in panels.iter_mut().flat_map(|panel| &mut panel.blocks) {
                    let Block::Table(table) = block else { continue };
                    table.rows.extend(ahead.remove(&table.id).unwrap_or_default());
                }
            }
            _ => {}
        }
        Some(reply)
    };
    replies.filter_map(move |reply| std::future::ready(assemble(reply))).boxed_local()
}

async fn answer(mut replies: Replies<Reply>, on_stage: &dyn Fn(Stage)) -> Result<Option<Reply>, Error> {
    while let Some(reply) = replies.next().await {
        match reply? {
            Reply::Stage(stage) => on_stage(stage),
            Reply::Refused(error) => return Err(error),
            reply => return Ok(Some(reply)),
        }
    }
    Ok(None)
}

async fn load(content: &Content, on_stage: &dyn Fn(Stage)) -> Result<(Thread, Loaded), Error> {
    let mut pool = if matches!(content, Content::Report(_)) { &REPORTS } else { &LIGHT };
    let mut heavy = Some(&HEAVY);
    loop {
        let thread = pool.with(Rc::clone).take().await?;
        let next = match answer(thread.ask(&Job::Load(content.clone())), on_stage).await? {
            Some(Reply::Loaded(loaded)) => return Ok((thread, loaded)),
            Some(Reply::NeedsReportReader) => Some(&REPORTS),
            _ => heavy.take(),
        };
        pool = next.ok_or_else(|| Error::new("This file is in no format that Plumbline reads."))?;
        on_stage(Stage::new("Fetching the reader for this format"));
    }
}
