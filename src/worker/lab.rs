//! The Lab's worker: it trains the networks, and sends the picture as it goes. Only the Lab downloads it.

mod port;
mod wire;

use std::cell::{Cell, RefCell};

use js_sys::Date;
use plumbline::Error;
use plumbline::lab::{Bench, Job, Progress, Reply};

/// How long to work before Cancel and newer settings are heard.
const SPELL_MILLISECONDS: f64 = 40.0;
/// How long to work between pictures.
const FRAME_MILLISECONDS: f64 = 160.0;
/// How long a picture that is meant to be watched stays.
const LINGER_MILLISECONDS: u32 = 90;

#[derive(Default)]
struct Trainer {
    bench: RefCell<Option<Bench>>,
    /// Counts the jobs that end the run under way.
    turns: Cell<u32>,
}

fn main() {
    port::listen(Trainer::default(), Trainer::answer);
}

impl Trainer {
    async fn answer(&self, job: Job, send: &dyn Fn(Reply)) {
        let reply = match job {
            Job::Stop => return self.turns.update(|turns| turns + 1),
            Job::Run(fragment) => match self.run(&fragment, send).await {
                Ok(()) => return,
                Err(error) => Err(error),
            },
            Job::Make { name, page } => self.with_bench(|bench| bench.make(&name, &page).map(Reply::Made)),
            Job::Open { name, page } => self.with_bench(|bench| bench.open(&name, &page).map(Reply::Address)),
        };
        send(reply.unwrap_or_else(Reply::Refused));
    }

    fn with_bench<T>(&self, work: impl FnOnce(&mut Bench) -> Result<T, Error>) -> Result<T, Error> {
        work(self.bench.borrow_mut().as_mut().ok_or_else(|| Error::new("No experiment has been run."))?)
    }

    /// Gives the experiment's key.
    fn set_up(&self, fragment: &str) -> Result<&'static str, Error> {
        let mut slot = self.bench.borrow_mut();
        let Some(bench) = slot.as_mut() else {
            return Ok(slot.insert(Bench::new(fragment)?).experiment().key);
        };
        bench.change(fragment)?;
        Ok(bench.experiment().key)
    }

    async fn run(&self, fragment: &str, send: &dyn Fn(Reply)) -> Result<(), Error> {
        self.turns.update(|turns| turns + 1);
        let turn = self.turns.get();
        // Of a burst of requests, only the last gets past here.
        wire::sleep(0).await;
        if self.turns.get() != turn {
            return Ok(());
        }
        send(Reply::Accepted(self.set_up(fragment)?.into()));
        let mut last_frame = Date::now();
        while self.turns.get() == turn {
            let progress = self.with_bench(|bench| Ok(work_a_spell(bench)))?;
            let lingers = progress.is_some_and(|progress| progress.lingers);
            if progress.is_none() || lingers || Date::now() > last_frame + FRAME_MILLISECONDS {
                send(Reply::Panels(self.with_bench(|bench| Ok(bench.panels()))?));
                last_frame = Date::now();
            }
            let Some(Progress { label, done, .. }) = progress else { break };
            send(Reply::Progress(label.into(), done));
            wire::sleep(if lingers { LINGER_MILLISECONDS } else { 0 }).await;
        }
        Ok(())
    }
}

/// Gives nothing once the run is over.
fn work_a_spell(bench: &mut Bench) -> Option<Progress> {
    let ends = Date::now() + SPELL_MILLISECONDS;
    loop {
        let progress = bench.advance()?;
        if progress.lingers || Date::now() > ends {
            return Some(progress);
        }
    }
}
