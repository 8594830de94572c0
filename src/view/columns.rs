//! The Columns panel: every role as a control, over a preview of the file.

use super::Piece;
use crate::report::Session;
use crate::settings::Settings;

/// Works even when these settings give no report, since this is where the user mends them.
/// Its controls set keys like any others.
pub fn columns(_session: &Session, _settings: &Settings) -> Vec<Piece> {
    Vec::new()
}
