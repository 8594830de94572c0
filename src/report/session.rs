//! Loaded files, ready to answer for any settings.

use std::sync::Arc;

use itertools::Itertools;

use super::context::{Cache, Context};
use crate::Error;
use crate::predictions::{FILE_COLUMN, Predictions, Roles, guess};
use crate::settings::{self, Settings};
use crate::table::Table;

pub struct Session {
    table: Arc<Table>,
    loaded: Option<Loaded>,
}

/// The predictions under the latest settings that worked, and what has been computed from them.
struct Loaded {
    settings: Settings,
    predictions: Arc<Predictions>,
    cache: Arc<Cache>,
}

impl Session {
    /// Takes each file's name and table. Files that share columns are stacked; others stand side by side.
    pub fn new(mut files: Vec<(String, Table)>) -> Result<Self, Error> {
        let table = match files.len() {
            0 => return Err(Error::new("There is no file to read.")),
            1 => files.remove(0).1,
            _ if stand_side_by_side(&files) => Table::beside(files)?,
            _ => Table::stack(files, FILE_COLUMN)?,
        };
        Ok(Self { table: Arc::new(table), loaded: None })
    }

    pub fn table(&self) -> &Table {
        &self.table
    }

    /// Validates the predictions, unless the roles are as they were. A failure changes nothing.
    pub fn context(&mut self, settings: &Settings) -> Result<Context, Error> {
        let (predictions, cache) = match self.loaded_for(settings) {
            Some(loaded) => (Arc::clone(&loaded.predictions), Arc::clone(&loaded.cache)),
            None => {
                self.table.check_missing(settings)?;
                let (roles, guessed) = guess(self.table.with_missing(settings).into(), settings);
                guessed?;
                (Arc::new(Predictions::new(roles)?), Arc::default())
            }
        };
        let cx = Context::new(Arc::clone(&predictions), settings.clone(), Arc::clone(&cache));
        super::check(&cx)?;
        self.loaded = Some(Loaded { settings: settings.clone(), predictions, cache });
        Ok(cx)
    }

    /// The roles as far as they can be worked out, and the predictions if they have been validated under them.
    pub fn roles(&self, settings: &Settings) -> (Roles, Option<&Predictions>) {
        match self.loaded_for(settings) {
            Some(loaded) => (loaded.predictions.roles.clone(), Some(&loaded.predictions)),
            None => (guess(self.table.with_missing(settings).into(), settings).0, None),
        }
    }

    fn loaded_for(&self, settings: &Settings) -> Option<&Loaded> {
        let mut keys = settings::columns::KEYS.iter().chain(settings::reading::KEYS);
        self.loaded
            .as_ref()
            .filter(|loaded| keys.all(|key| loaded.settings.raw(key.name()) == settings.raw(key.name())))
    }
}

/// Files of one length that each have columns of their own, such as logits and their labels. Files that
/// only differ by an extra column are not: stacking them says which column that is.
fn stand_side_by_side(files: &[(String, Table)]) -> bool {
    let tables = || files.iter().map(|(_, table)| table);
    let names =
        |table: &Table| table.columns().iter().map(|column| column.name().to_lowercase()).collect_vec();
    let fewest = tables().map(names).min_by_key(Vec::len).unwrap_or_default();
    let are_alike =
        fewest.len() > 1 && tables().map(names).all(|own| fewest.iter().all(|name| own.contains(name)));
    tables().map(Table::rows).all_equal() && !are_alike
}
