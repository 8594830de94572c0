//! A run's predictions as a file that the dashboard reads.

use crate::Error;
use crate::export::share::{Address, Source};
use crate::export::spreadsheet;
use crate::settings::Settings;
use crate::view::{Action, Download, Finding, Panel, Tab};

pub struct Sheet {
    /// Each column's name, then its cells.
    columns: Vec<Vec<String>>,
    /// Where the dashboard opens.
    tab: Tab,
    settings: Vec<(&'static str, String)>,
}

impl Sheet {
    pub(super) fn new(tab: Tab) -> Self {
        Self { columns: Vec::new(), tab, settings: Vec::new() }
    }

    pub(super) fn column(mut self, name: &str, cells: impl IntoIterator<Item: ToString>) -> Self {
        let cells = cells.into_iter().map(|cell| cell.to_string());
        self.columns.push([name.to_owned()].into_iter().chain(cells).collect());
        self
    }

    pub(super) fn numbers(self, name: &str, values: impl IntoIterator<Item = f64>) -> Self {
        self.column(name, values.into_iter().map(|value| value as f32))
    }

    /// A column of probabilities for each member, with six figures of each one's distance from 0 or 1.
    pub(super) fn members(self, members: &[Vec<f64>]) -> Self {
        let cell = |&p: &f64| {
            let decimals = (5.0 - p.min(1.0 - p).log10().floor()).min(16.0) as usize;
            format!("{p:.decimals$}")
        };
        let add = |sheet: Self, (p, number): (&Vec<f64>, u32)| {
            sheet.column(&format!("member_{number}"), p.iter().map(cell))
        };
        members.iter().zip(1..).fold(self, add)
    }

    /// A setting for the dashboard to open with.
    pub(super) fn setting(mut self, key: &'static str, value: impl ToString) -> Self {
        self.settings.push((key, value.to_string()));
        self
    }

    pub(super) fn csv(&self) -> String {
        let lines = self.columns.first().map_or(0, Vec::len);
        spreadsheet::csv((0..lines).map(|line| self.columns.iter().map(move |column| &column[line])))
    }

    pub(super) fn address(&self, file_name: &str) -> Result<Address, Error> {
        Ok(Address {
            source: Source::data(file_name, self.csv().as_bytes())?,
            tab: Some(self.tab),
            settings: Settings::from_pairs(self.settings.iter().cloned())?,
            ..Address::default()
        })
    }
}

/// Adds the button that shows the sheet of this name in the dashboard.
/// The page knows that button by its tab, and finds the name in its `panel`.
pub(super) fn with_opener(finding: Finding, name: &str) -> Finding {
    finding.action(Action::new("Open in the dashboard").go(Tab::Overview, name))
}

pub(super) fn with_download(panel: Panel, name: &str) -> Panel {
    panel.downloads([Download::file(name, "Download predictions")])
}
