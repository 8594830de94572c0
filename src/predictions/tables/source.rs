//! A table on its way to being combined, and what the guess of roles makes of it alone.

use std::cell::OnceCell;

use crate::predictions::{PREDICTION_KEYS, guess};
use crate::settings::Settings;
use crate::table::Table;

#[derive(Clone)]
pub struct Source<'a> {
    /// For messages.
    pub name: String,
    pub table: Table,
    /// The name and rows of each file that it was stacked from.
    pub files: Vec<(String, usize)>,
    /// It only came along, in a zip or a workbook, and so may be passed over.
    pub is_optional: bool,
    pub settings: &'a Settings,
    opinion: OnceCell<Opinion>,
}

#[derive(Clone)]
struct Opinion {
    prediction: Vec<String>,
    is_whole: bool,
}

impl<'a> Source<'a> {
    pub fn new(name: String, table: Table, is_optional: bool, settings: &'a Settings) -> Self {
        let files = vec![(name.clone(), table.rows())];
        Self { name, table, files, is_optional, settings, opinion: OnceCell::new() }
    }

    pub fn with_table(&self, table: Table) -> Self {
        Self { table, opinion: OnceCell::new(), ..self.clone() }
    }

    /// Its name without endings such as `.csv.gz`.
    pub fn stem(&self) -> &str {
        let name = self.name.trim_end_matches(".gz");
        name.rsplit_once('.').map_or(name, |(stem, _)| stem)
    }

    /// A copy in which columns with no names have this one.
    pub fn named_after(&self, path: &str) -> Self {
        let name = path.rsplit(['/', '\\']).next().unwrap_or(path);
        self.with_table(self.table.clone().named_after(name))
    }

    /// The columns of its prediction.
    pub fn prediction(&self) -> &[String] {
        &self.opinion().prediction
    }

    pub fn has_prediction(&self) -> bool {
        !self.prediction().is_empty()
    }

    /// Whether it needs nothing more to give a report.
    pub fn is_whole(&self) -> bool {
        self.opinion().is_whole
    }

    fn opinion(&self) -> &Opinion {
        self.opinion.get_or_init(|| {
            let (roles, result) = guess(self.table.clone().into(), self.settings);
            let titles = PREDICTION_KEYS.iter().flat_map(|key| roles.titles(*key));
            Opinion { prediction: titles.map(String::from).collect(), is_whole: result.is_ok() }
        })
    }
}
