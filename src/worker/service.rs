//! Answers the page's jobs, a step at a time, so that newer requests and Cancel are heard between steps.

use std::cell::{Cell, OnceCell};
use std::path::Path;
use std::rc::Rc;

use plumbline::Error;
use plumbline::export::apply::Application;
use plumbline::export::{self, Artifact, Made, share, share::Draft, share::Snapshot, share::Source};
use plumbline::report::{self, Context, Figure};
use plumbline::settings::Settings;
use plumbline::table::Failure;
use plumbline::view::{self, Block, Panel, Piece, Tab};
use strum::VariantArray;

use super::fingerprint::fingerprint;
use super::held::{self, Held, Reader, Rows};
use super::protocol::{Content, FigureLine, Job, Outline, Pairs, Reply, Saving, Stage};
use super::wire;

const ROWS_PER_MESSAGE: usize = 300;

pub struct Service {
    read: Reader,
    held: OnceCell<Held>,
    /// Each counts the requests that end earlier jobs of its kind.
    shows: Cell<u32>,
    columns: Cell<u32>,
    facets: Cell<u32>,
    stops: Cell<u32>,
}

/// Why a job ends early.
enum Halt {
    Refused(Error),
    Overtaken,
}

impl From<Error> for Halt {
    fn from(error: Error) -> Self {
        Self::Refused(error)
    }
}

/// A job's right to go on, which lasts while its counter stands still.
struct Turn<'a> {
    counter: &'a Cell<u32>,
    number: u32,
    send: &'a dyn Fn(Reply),
}

impl Turn<'_> {
    async fn pause(&self) -> Result<(), Halt> {
        wire::sleep(0).await;
        if self.counter.get() == self.number { Ok(()) } else { Err(Halt::Overtaken) }
    }

    /// Sends the bulk of long tables ahead, and returns the rest.
    fn deliver(&self, pieces: &[Piece]) -> Reply {
        let mut panels: Vec<Panel> = pieces.iter().map(Piece::on_screen).cloned().collect();
        for block in panels.iter_mut().flat_map(|panel| &mut panel.blocks) {
            let Block::Table(table) = block else { continue };
            let bulk = table.rows.split_off(table.rows.len().min(ROWS_PER_MESSAGE));
            for rows in bulk.chunks(ROWS_PER_MESSAGE) {
                (self.send)(Reply::MoreRows(table.id.clone(), rows.to_vec()));
            }
        }
        Reply::Panels(panels)
    }
}

impl Service {
    pub fn new(read: Reader) -> Self {
        Self {
            read,
            held: OnceCell::new(),
            shows: 0.into(),
            columns: 0.into(),
            facets: 0.into(),
            stops: 0.into(),
        }
    }

    pub async fn answer(&self, job: Job, send: &dyn Fn(Reply)) {
        let (counter, overtaken): (_, &[_]) = match job {
            Job::Show(..) => (&self.shows, &[&self.shows]),
            Job::Columns(_) => (&self.columns, &[&self.columns]),
            Job::Facet(..) => (&self.facets, &[&self.facets]),
            Job::Stop => (&self.stops, &[&self.shows, &self.stops]),
            _ => (&self.stops, &[]),
        };
        overtaken.iter().for_each(|counter| counter.update(|number| number + 1));
        let turn = Turn { counter, number: counter.get(), send };
        if let Err(Halt::Refused(error)) = self.work(job, &turn).await {
            send(Reply::Refused(error));
        }
    }

    async fn work(&self, job: Job, turn: &Turn<'_>) -> Result<(), Halt> {
        // Of a burst of requests, only the last gets past here.
        turn.pause().await?;
        let held = || self.held.get().ok_or_else(|| Error::new("No file is open."));
        let reply = match job {
            Job::Stop => return Ok(()),
            Job::Load(content) => {
                let files = if let Content::Files(files) = &content { files.clone() } else { Vec::new() };
                match Held::load(content, self.read, turn.send) {
                    Ok(held) => Reply::Loaded(self.held.get_or_init(|| held).describe(fingerprint(&files)?)),
                    Err(Failure::NeedsHeavyReader) => Reply::NeedsHeavyReader,
                    Err(Failure::Refused(error)) => Reply::Refused(error),
                }
            }
            Job::Show(settings, tab) => match held()? {
                Held::Rows(rows) => match rows.application(&settings, turn.send)? {
                    Some(application) => show_applied(&application, turn),
                    None => return show(&rows.context(&settings, turn.send)?, tab, turn).await,
                },
                Held::Snapshot(snapshot) => replay(snapshot, tab, turn),
            },
            Job::Columns(settings) => {
                let settings = Settings::from_pairs(settings)?;
                turn.deliver(
                    &held()?
                        .rows()?
                        .with_session(&settings, turn.send, |session| view::columns(session, &settings))?,
                )
            }
            Job::Facet(settings, column, query) => {
                let settings = Settings::from_pairs(settings)?;
                let table = held()?
                    .rows()?
                    .with_session(&settings, turn.send, |session| session.table(&settings))??;
                Reply::Facet(view::facet(&table, &settings, &column, &query))
            }
            Job::Save(settings, saving) => save(held()?, &settings, saving, turn).await?,
            Job::Figures(settings) => {
                let figures = report::figures(&held()?.rows()?.context(&settings, turn.send)?);
                Reply::Figures(figures.into_iter().map(figure_line).collect())
            }
            Job::PackReport(settings, sharing) => {
                let shared = snapshot(held()?, &settings, turn).await?.for_link(&sharing)?;
                Reply::Packed(Source::report(&shared)?, share::reveals(&shared, held()?.rows().is_err()))
            }
            Job::PackData => Reply::Packed(
                held()?.rows()?.pack()?,
                vec!["Every row and column of the file, to anyone who has the link.".into()],
            ),
            Job::Match(files) => match held()? {
                Held::Snapshot(snapshot) if snapshot.is_of(&held::stamps(&files, turn.send)?) => {
                    Reply::Matched(snapshot.settings.clone())
                }
                _ => return Ok(()),
            },
        };
        (turn.send)(reply);
        Ok(())
    }
}

async fn show(cx: &Context, tab: Tab, turn: &Turn<'_>) -> Result<(), Halt> {
    let tabs = view::tabs(cx, Tab::VARIANTS, Some(tab)).into_iter();
    let tabs = tabs.map(|tab| (tab, view::steps(cx, tab).err())).collect();
    (turn.send)(Reply::Outline(Outline { summary: view::summary(cx), tabs, tab }));
    let steps = view::steps(cx, tab).unwrap_or_default();
    for (place, step) in steps.iter().enumerate() {
        // No pause comes before the first step, so a dragged slider gets results as it moves.
        if place > 0 {
            turn.pause().await?;
        }
        (turn.send)(Reply::Stage(Stage::before(&steps, place)));
        (turn.send)(turn.deliver(&(step.run)(cx)));
    }
    Ok(())
}

/// Sends the outline of a snapshot's tab, and returns its panels.
fn replay(snapshot: &Snapshot, tab: Tab, turn: &Turn) -> Reply {
    let open = snapshot.tabs.iter().find(|view| view.tab == tab).or(snapshot.tabs.first());
    (turn.send)(Reply::Outline(Outline {
        summary: snapshot.summary.clone(),
        tabs: snapshot.tabs.iter().map(|view| (view.tab, view.locked.clone())).collect(),
        tab: open.map_or(tab, |view| view.tab),
    }));
    turn.deliver(&open.iter().flat_map(|view| &view.panels).cloned().map(Piece::from).collect::<Vec<_>>())
}

fn show_applied(application: &Application, turn: &Turn) -> Reply {
    let (summary, tab) = (application.summary(), Tab::Recalibrate);
    let panel = application.panel(&summary);
    (turn.send)(Reply::Outline(Outline { summary, tabs: vec![(tab, None)], tab }));
    turn.deliver(&[panel.into()])
}

async fn save(held: &Held, settings: &Pairs, saving: Saving, turn: &Turn<'_>) -> Result<Reply, Halt> {
    if let Saving::Export(name) | Saving::Workbook(name) = &saving {
        return Ok(download(held.rows()?, settings, (name, matches!(saving, Saving::Workbook(_))), turn)?);
    }
    let snapshot = snapshot(held, settings, turn).await?;
    let stem = snapshot.files.first().and_then(|file| Path::new(&file.name).file_prefix()?.to_str());
    let name = |extension: &str| format!("{}-report.{extension}", stem.unwrap_or("plumbline"));
    Ok(match saving {
        Saving::Html => Reply::Unwritten(name("html"), Box::new(Snapshot::clone(&snapshot))),
        _ => Reply::File(held::file(&name("json"), share::json(&snapshot).as_bytes()), None),
    })
}

fn download(
    rows: &Rows,
    settings: &Pairs,
    (name, is_workbook): (&str, bool),
    turn: &Turn,
) -> Result<Reply, Error> {
    let write = |made: Made| {
        let originals = || rows.originals(settings, turn.send);
        if is_workbook {
            return made
                .workbook(&originals)
                .map(|(name, bytes)| Reply::File(held::file(&name, &bytes), None));
        }
        let (Artifact { file_name, text }, remark) = made.text(&originals)?;
        let text = if file_name.ends_with(".csv") { export::spreadsheet::for_excel(text) } else { text };
        Ok(Reply::File(held::file(&file_name, text.as_bytes()), remark))
    };
    match rows.application(settings, turn.send)? {
        Some(application) => write(application.rows()),
        None => write(export::make(&rows.context(settings, turn.send)?, name)?),
    }
}

async fn snapshot(held: &Held, settings: &Pairs, turn: &Turn<'_>) -> Result<Rc<Snapshot>, Halt> {
    match held {
        Held::Snapshot(snapshot) => Ok(Rc::clone(snapshot)),
        Held::Rows(rows) => take_snapshot(rows, settings, turn).await,
    }
}

async fn take_snapshot(rows: &Rows, settings: &Pairs, turn: &Turn<'_>) -> Result<Rc<Snapshot>, Halt> {
    if let Some((_, snapshot)) = rows.taken.borrow().as_ref().filter(|(then, _)| then == settings) {
        return Ok(Rc::clone(snapshot));
    }
    let cx = rows.context(settings, turn.send)?.shared()?;
    let mut draft = Draft::new(&cx, Tab::VARIANTS);
    while let Some(stage) = draft.next_stage() {
        (turn.send)(Reply::Stage(stage));
        draft.advance();
        turn.pause().await?;
    }
    let snapshot = Rc::new(draft.finish(rows.stamps(turn.send)?));
    rows.taken.replace(Some((settings.clone(), Rc::clone(&snapshot))));
    Ok(snapshot)
}

fn figure_line(figure: Figure) -> FigureLine {
    let (low, high) = figure.interval.unzip();
    FigureLine { figure: figure.name, slice: figure.slice, value: figure.value, low, high, note: figure.note }
}
