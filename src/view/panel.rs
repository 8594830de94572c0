//! The closed vocabulary of a view.
//!
//! Links and report files store these types: add optional fields, never rename or remove one.

use serde::{Deserialize, Serialize};

use super::{Action, Control, Download, Table, Tone, Value};
use crate::chart::{Chart, Format, MarkKind};

/// What a step adds to a tab.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Piece {
    Shared(Panel),
    Private(RowPanel),
}

/// A panel that shows single rows, such as a preview or a scatter plot. Links and report files cannot take it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RowPanel(Panel);

impl Piece {
    pub fn private(panel: Panel) -> Self {
        Self::Private(RowPanel(panel))
    }

    /// The panel, for the user's own screen.
    pub fn on_screen(&self) -> &Panel {
        match self {
            Self::Shared(panel) | Self::Private(RowPanel(panel)) => panel,
        }
    }
}

impl From<Panel> for Piece {
    fn from(panel: Panel) -> Self {
        Self::Shared(panel)
    }
}

/// One question and its answer: the finding first, then charts, then tables, then the folded method.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Panel {
    /// Stable and unique in the report. A later panel with the same id replaces an earlier one in place.
    pub id: String,
    pub title: String,
    pub blocks: Vec<Block>,
    /// The keys of the terms that "How this is computed" explains.
    pub methods: Vec<String>,
    /// Detail for specialists: it starts closed, and the default link leaves it out.
    pub folded: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Block {
    Finding(Finding),
    Tiles(Vec<Tile>),
    /// Side by side where they fit.
    Charts(Vec<Chart>),
    Table(Table),
    /// A quiet remark or caveat. It must not quote figures of a small group.
    Note(String),
    Controls(Vec<Control>),
    Downloads(Vec<Download>),
}

/// A plain sentence with numbers.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Finding {
    pub tone: Tone,
    pub text: String,
    /// What to do about it, or what it means.
    pub advice: String,
    pub actions: Vec<Action>,
    /// The size of the smallest group it quotes, if any. A shared report drops it if that is too small.
    pub rows: Option<u64>,
}

/// A headline figure.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Tile {
    pub label: String,
    pub value: Value,
    pub format: Format,
    /// What to compare it with: "by chance: 0.006". A " · " starts a new line.
    pub detail: String,
    pub tone: Tone,
    /// The key of the term that explains it.
    pub term: Option<String>,
    /// As for a finding.
    pub rows: Option<u64>,
}

impl Panel {
    pub fn new(id: impl Into<String>, title: impl Into<String>) -> Self {
        Self { id: id.into(), title: title.into(), ..Self::default() }
    }

    pub fn block(mut self, block: Block) -> Self {
        self.blocks.push(block);
        self
    }

    pub fn finding(self, finding: Finding) -> Self {
        self.block(Block::Finding(finding))
    }

    pub fn tiles(self, tiles: impl IntoIterator<Item = Tile>) -> Self {
        self.list(Block::Tiles, tiles)
    }

    /// A chart with nothing but its frame and guides is left out.
    pub fn charts(self, charts: impl IntoIterator<Item = Chart>) -> Self {
        self.list(Block::Charts, charts.into_iter().filter(has_points))
    }

    pub fn table(self, table: Table) -> Self {
        self.block(Block::Table(table))
    }

    pub fn note(self, note: impl Into<String>) -> Self {
        self.block(Block::Note(note.into()))
    }

    /// Any number of notes, so an `Option` will do.
    pub fn notes(self, notes: impl IntoIterator<Item = String>) -> Self {
        notes.into_iter().fold(self, Self::note)
    }

    pub fn controls(self, controls: impl IntoIterator<Item = Control>) -> Self {
        self.list(Block::Controls, controls)
    }

    pub fn downloads(self, downloads: impl IntoIterator<Item = Download>) -> Self {
        self.list(Block::Downloads, downloads)
    }

    pub fn methods(mut self, keys: &[&str]) -> Self {
        self.methods.extend(keys.iter().map(|key| key.to_string()));
        self
    }

    pub fn all_charts(&self) -> impl Iterator<Item = &Chart> {
        self.blocks
            .iter()
            .flat_map(|block| if let Block::Charts(charts) = block { charts.as_slice() } else { &[] })
    }

    pub fn folded(self) -> Self {
        Self { folded: true, ..self }
    }

    fn list<T>(self, block: fn(Vec<T>) -> Block, items: impl IntoIterator<Item = T>) -> Self {
        let items: Vec<T> = items.into_iter().collect();
        if items.is_empty() { self } else { self.block(block(items)) }
    }
}

fn has_points(chart: &Chart) -> bool {
    let mut marks = chart.layers().flat_map(|(_, marks)| marks);
    marks.any(|mark| !matches!(mark.kind, MarkKind::Level | MarkKind::Upright) && !mark.points.is_empty())
}

impl Finding {
    pub fn new(tone: Tone, text: impl Into<String>) -> Self {
        Self { tone, text: text.into(), ..Self::default() }
    }

    pub fn advice(self, advice: impl Into<String>) -> Self {
        Self { advice: advice.into(), ..self }
    }

    pub fn action(mut self, action: Action) -> Self {
        self.actions.push(action);
        self
    }

    pub fn rows(self, rows: u64) -> Self {
        Self { rows: Some(rows), ..self }
    }
}

impl Tile {
    /// The lines under the value.
    pub fn details(&self) -> impl Iterator<Item = String> {
        self.value
            .remark(self.format)
            .into_iter()
            .chain(self.detail.split_terminator(" · ").map(String::from))
    }

    pub fn new(label: impl Into<String>, value: Value, format: Format) -> Self {
        Self { label: label.into(), value, format, ..Self::default() }
    }

    pub fn detail(self, detail: impl Into<String>) -> Self {
        Self { detail: detail.into(), ..self }
    }

    pub fn tone(self, tone: Tone) -> Self {
        Self { tone, ..self }
    }

    pub fn term(self, key: &str) -> Self {
        Self { term: Some(key.into()), ..self }
    }

    pub fn rows(self, rows: u64) -> Self {
        Self { rows: Some(rows), ..self }
    }
}
