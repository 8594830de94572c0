//! What goes into the page's machine, and what comes out.

use serde::{Deserialize, Serialize};

use super::screen::{self, News, Order, Ticket};
use super::{Edit, Mark, View};
use crate::Error;
use crate::export::share::Source;
use crate::view::Stage;

/// Names what one worker holds.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Data(pub(super) u64);

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Loaded {
    /// The names of the files that the report is about.
    pub name: String,
    /// For a snapshot, the size under which it withholds groups; 0 when it withholds none.
    pub snapshot_minimum: Option<u64>,
    /// A saved map came with the files, so they get its results and no report.
    pub has_map: bool,
    /// Tells files apart by their content.
    pub fingerprint: String,
}

/// Whether the snapshot on screen was made from the files just read.
pub enum Provenance {
    NotAsked,
    Other,
    /// With the snapshot's settings.
    Same(Vec<(String, String)>),
}

pub enum Event<F> {
    /// The page has started, or the browser has moved to a history entry with this fragment and mark.
    Navigated(String, Option<Mark>),
    /// The reader chose files of this name.
    Chosen(String, F),
    /// The framing page sent them.
    Supplied(String, F, View),
    Reading(Data, Stage),
    Loaded(Data, Result<(Loaded, Provenance), Error>),
    Heard(Data, Ticket<View>, News<View>),
    /// The report's worker was asked for a download or a link.
    ErrandBegan,
    /// It has reached this stage, or has ended.
    Errand(Option<Stage>),
    /// Something beside the report failed, under this title.
    Failed(String, Error),
    Command(Command),
}

/// Which view a command is about.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Target {
    /// That of the report on screen.
    Report,
    /// The last one asked of that report, even if it was refused.
    Draft,
    /// That of a file which has given no report yet.
    Incoming,
}

/// What a button or a control does.
#[derive(Clone, Debug, PartialEq)]
pub enum Command {
    Edit(Target, Edit),
    Screen(Target, screen::Command<View>),
    Cancel,
    DismissNote,
    ShowColumns(bool),
    PickFile,
    /// Suspends the report's screen, and frees its worker.
    Suspend,
}

#[derive(Debug)]
pub enum Effect<F> {
    /// Read the files, or else the source, in a new worker. Then ask the snapshot, if any, whether it is of them.
    Load {
        data: Data,
        source: Source,
        files: Option<F>,
        snapshot: Option<Data>,
    },
    Order(Data, Order<View>),
    /// End the worker. It reads its file again when it is next needed.
    Rest(Data),
    /// Write the history: a new entry for a step that Back undoes, or else the current one.
    Record {
        fragment: String,
        mark: Option<Mark>,
        is_step: bool,
    },
    /// Go to the outer page that fetches files from other sites, with this fragment.
    Leave(String),
    /// Another report, or the first screen, is on show: bring its start into view.
    Arrive,
    PickFile,
}
