//! Loaded files, ready to answer for any settings.

use std::rc::Rc;

use super::context::{Cache, Context};
use crate::predictions::Predictions;
use crate::settings::Settings;
use crate::{Error, table::Table};

pub struct Session {
    table: Rc<Table>,
}

impl Session {
    /// Takes each file's name and table.
    pub fn new(mut files: Vec<(String, Table)>) -> Result<Self, Error> {
        Ok(Self { table: Rc::new(files.remove(0).1) })
    }

    pub fn table(&self) -> &Table {
        &self.table
    }

    /// Validates the predictions, unless the roles are as they were. A failure changes nothing.
    pub fn context(&mut self, settings: &Settings) -> Result<Context, Error> {
        let predictions = Rc::new(Predictions::new(Rc::clone(&self.table), settings)?);
        let cx = Context::new(predictions, settings.clone(), Rc::new(Cache::default()));
        super::check(&cx)?;
        Ok(cx)
    }
}
