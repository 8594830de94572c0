//! Decides from all of a column's cells how its numbers are written.

use super::cells::Cells;
use crate::settings::reading::{DECIMAL, Decimal};
use crate::table::cell::number::{Written, shortest};
use crate::{Choice, Error};

pub struct Notation {
    /// The decimal mark that most cells prove, if any does.
    pub proven: Option<Decimal>,
    /// A cell such as 1,234, which is a different number under each mark.
    pub doubtful: Option<String>,
    pub percent: bool,
}

impl Notation {
    pub fn of(cells: &Cells) -> Self {
        let (mut points, mut commas, mut percents, mut bare) = (0, 0, 0, cells.plain_rows());
        let mut doubtful = None;
        for (text, rows) in cells.written(usize::MAX) {
            let Some(number) = Written::parse(text) else { continue };
            match number.proves() {
                Some(Decimal::Point) => points += rows,
                Some(Decimal::Comma) => commas += rows,
                None if number.with_point == number.with_comma => {}
                None => _ = doubtful.get_or_insert_with(|| text.to_owned()),
            }
            if number.percent {
                percents += rows;
            } else if number.with_point != Some(0.0) {
                bare += rows;
            }
        }
        let proven = match cells {
            Cells::Numeric(numeric) if numeric.mark.is_some() => numeric.mark,
            _ if commas > points => Some(Decimal::Comma),
            _ => (points > 0).then_some(Decimal::Point),
        };
        Self { proven, doubtful, percent: percents > bare }
    }

    /// The mark to read with, given the user's and the one that the file's other columns prove.
    pub fn mark(&self, chosen: Option<Decimal>, elsewhere: Option<Decimal>) -> Option<Decimal> {
        let usual = match (&self.doubtful, elsewhere) {
            (Some(text), _) if text.contains(',') => elsewhere,
            (Some(_), Some(Decimal::Comma)) => None,
            _ => Some(Decimal::Point),
        };
        self.proven.or(chosen).or(usual)
    }

    /// NaN for a cell that is not a number in this notation. Zero needs no percent sign.
    pub fn read(&self, text: &str, mark: Decimal) -> f64 {
        let value = Written::parse(text).and_then(|number| {
            number.value(mark).filter(|&value| number.percent == self.percent || value == 0.0)
        });
        value.unwrap_or(f64::NAN)
    }

    pub fn question(&self, column: &str) -> Error {
        let text = self.doubtful.as_deref().unwrap_or_default();
        let [point, comma] = [Decimal::Point, Decimal::Comma].map(|mark| shortest(self.read(text, mark)));
        Error::new(format!(
            "In column “{column}”, “{text}” could be {point} or {comma}. Which is the decimal mark?"
        ))
        .with_choices([
            Choice::new(format!("A point: it is {point}"), [(DECIMAL.name, "point")]),
            Choice::new(format!("A comma: it is {comma}"), [(DECIMAL.name, "comma")]),
        ])
    }
}
