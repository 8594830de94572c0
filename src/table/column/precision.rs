//! A probability stored in few bits is the decimal that it prints as: 0.1, not 0.10000000149. Otherwise it
//! would fall on the other side of a bin's edge than it does in the same table saved as text.

use npyz::half::f16;

use super::cells::{Cells, Numeric};
use super::plain::Plain;
use super::storage::Texts;
use crate::table::Values;
use crate::table::cell::number::shortest;

#[derive(Clone, Copy)]
pub enum Precision {
    Half,
    Single,
}

/// The powers of ten that an `f64` holds exactly.
const POWERS: [f64; 23] = {
    let (mut powers, mut index) = ([1.0; 23], 1);
    while index < powers.len() {
        powers[index] = powers[index - 1] * 10.0;
        index += 1;
    }
    powers
};

impl Precision {
    /// Rewrites a column of probabilities. One of logits is left as it is, which its first cells show.
    pub(super) fn shorten(self, mut cells: Cells) -> Cells {
        // Whole numbers may be codes for a missing value.
        let fits = |value: f64| value.is_nan() || (-0.001..=1.001).contains(&value) || value.fract() == 0.0;
        match &mut cells {
            Cells::Numeric(Numeric { values: Plain::Any(values), .. })
                if values.iter().all(|&value| fits(value)) =>
            {
                Values::make_mut(values).iter_mut().for_each(|value| *value = self.decimal(*value));
            }
            Cells::Coded { levels, .. } if levels.iter().all(|level| level.parse().map_or(true, fits)) => {
                let rewrite =
                    |level: &str| level.parse().map_or(level.into(), |value| shortest(self.decimal(value)));
                *levels = levels.iter().map(rewrite).collect::<Texts>();
            }
            _ => {}
        }
        cells
    }

    /// Tries more and more decimal places, which is several times quicker than printing and parsing.
    fn decimal(self, value: f64) -> f64 {
        if !(value > 0.0 && value < 1.0) {
            return value;
        }
        let rounded = |power: &f64| (value * power).round_ties_even() / power;
        match self {
            Self::Half => POWERS
                .iter()
                .map(rounded)
                .find(|&near| f16::from_f64(near).to_f64() == value)
                .unwrap_or(value),
            Self::Single => {
                // Six digits always survive, so a shorter decimal is found along with them.
                let six_digits = POWERS.iter().position(|power| value * power >= 1e5).unwrap_or(POWERS.len());
                let found =
                    POWERS[six_digits..].iter().map(rounded).find(|&near| near as f32 == value as f32);
                found.unwrap_or_else(|| format!("{:e}", value as f32).parse().unwrap_or(value))
            }
        }
    }
}
