//! What a worker with rows hands on to the one for reports, which holds the code that writes it.

use std::rc::Rc;

use plumbline::export::Conversion;
use plumbline::export::share::{Sharing, Snapshot};
use serde::{Deserialize, Serialize};

use super::protocol::{Handle, Saving};

#[derive(Serialize, Deserialize)]
pub enum Unwritten {
    Link(Rc<Snapshot>, Sharing),
    Report(Rc<Snapshot>, Saving),
    /// With its remark.
    Export(Handle, Conversion, Option<String>),
}
