//! Panels on their way to the page.

use plumbline::view::{Block, Panel};

use super::protocol::Reply;

const ROWS_PER_MESSAGE: usize = 300;

/// Sends the bulk of long tables ahead, and returns the rest.
pub fn deliver(mut panels: Vec<Panel>, send: &dyn Fn(Reply)) -> Reply {
    for block in panels.iter_mut().flat_map(|panel| &mut panel.blocks) {
        let Block::Table(table) = block else { continue };
        let bulk = table.rows.split_off(table.rows.len().min(ROWS_PER_MESSAGE));
        for rows in bulk.chunks(ROWS_PER_MESSAGE) {
            send(Reply::MoreRows(table.id.clone(), rows.to_vec()));
        }
    }
    Reply::Panels(panels)
}
