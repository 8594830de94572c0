//! What became of each row of the table, worked out again for downloads.

use std::sync::Arc;

use super::layout::{ABSENT, Layout};
use crate::Error;
use crate::predictions::Predictions;
use crate::predictions::filter::kept_rows;
use crate::predictions::names::Grid;
use crate::settings::columns::MEMBER;

#[derive(Clone, Default)]
pub struct Fate {
    pub case: Option<u32>,
    /// Why no figure uses it. A row that only waits for its outcome has a case too.
    pub reason: Option<Arc<str>>,
}

impl Predictions {
    /// By table row. In a long file, all of a case's rows share its fate.
    pub fn fates(&self) -> Result<Vec<Fate>, Error> {
        let layout = Layout::new(&self.roles)?;
        let mut fates = vec![Fate::default(); self.table.rows()];
        let mut mark = |rows: &mut dyn Iterator<Item = u32>, reason: Option<&str>| {
            let reason = reason.map(Arc::from);
            rows.for_each(|row| fates[row as usize].reason.clone_from(&reason));
        };
        mark(&mut (0..self.table.rows() as u32), Some("left out by the filter"));
        mark(&mut kept_rows(&self.roles)?.into_iter(), Some("it holds another model or type of prediction"));
        mark(&mut self.table_rows.iter().copied(), None);
        for skipped in &self.skipped {
            mark(&mut skipped.rows.iter().copied(), Some(&skipped.reason));
        }
        for (case, &row) in (0..).zip(self.table_rows.iter()) {
            fates[row as usize].case = Some(case);
        }
        for (_, layer) in &layout.layers {
            for (&row, &first) in layer.iter().zip(layout.rows.iter()).filter(|(row, _)| **row != ABSENT) {
                fates[row as usize] = fates[first as usize].clone();
            }
        }
        Ok(fates)
    }

    /// Each case's row for each member, class or level of a long file, past the table's end where it has none.
    /// A wide file has one layer.
    pub fn layers(&self) -> Result<Vec<Arc<Vec<u32>>>, Error> {
        let layout = Layout::new(&self.roles)?;
        if layout.layers.is_empty() {
            return Ok(vec![Arc::clone(&self.table_rows)]);
        }
        let mut places = vec![0; self.table.rows()];
        layout.rows.iter().enumerate().for_each(|(at, &row)| places[row as usize] = at);
        let of_cases =
            |layer: &[u32]| self.table_rows.iter().map(|&row| layer[places[row as usize]]).collect();
        Ok(layout.layers.iter().map(|(_, layer)| Arc::new(of_cases(layer))).collect())
    }

    /// The columns of the scores, member by member where there is one for each member and class.
    pub fn by_member(&self, columns: &[&str]) -> Vec<String> {
        let members = self.ensemble.as_ref().map_or(1, |ensemble| ensemble.names.len());
        let grid = (self.roles.has(&MEMBER) && members < columns.len()).then(|| Grid::new(columns)).flatten();
        let order = grid.map_or_else(|| (0..columns.len()).collect(), |grid| grid.cells.concat());
        order.into_iter().map(|at| columns[at].to_owned()).collect()
    }
}
