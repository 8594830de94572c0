//! Points of a trace that rest on few rows. They swing the most and mean the least, so they are drawn faintly.

use super::theme::Pen;
use super::{Mark, MarkKind, Point, Tone};

pub(super) const FEW_ROWS: u64 = 20;
/// Where no point has this many rows, none is worth setting back.
const MANY_ROWS: u64 = 100;

/// Tells which of this mark's points are sparse. A finding never is.
pub(super) fn test(mark: &Mark) -> impl Fn(&Point) -> bool + use<> {
    let applies =
        mark.kind == MarkKind::Trace && mark.points.iter().any(|point| point.rows >= Some(MANY_ROWS));
    move |point| applies && point.tone <= Tone::Neutral && point.rows.is_some_and(|rows| rows < FEW_ROWS)
}

pub(super) fn pen(full: Pen) -> Pen {
    Pen { colour: full.colour.faded(0.35), width: 0.6 * full.width, ..full }
}
