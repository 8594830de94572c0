//! The losses that a numeric model's columns allow.

use strum::{AsRefStr, VariantArray};

use crate::predictions::Numeric;
use crate::stats::regression::{gaussian_crps, gaussian_log_loss, interval_score, pinball};
use crate::stats::{Estimate, Level, Maybe, Rows, Undefined, mean_with_interval};
use crate::table::Values;

/// Named as its figure is.
#[derive(Clone, Copy, Debug, PartialEq, AsRefStr, VariantArray)]
#[strum(serialize_all = "snake_case")]
pub enum Loss {
    Mae,
    /// Squared error by case; the root of its mean as a summary.
    Rmse,
    Crps,
    Nll,
    /// The mean over all stated quantiles.
    Pinball,
    IntervalScore,
}

/// The levels of the two ends of a central interval.
pub(super) fn end_levels(coverage: Level) -> Option<(Level, Level)> {
    Level::new(coverage.complement().value() / 2.0).map(|low| (low, low.complement()))
}

/// The quantiles that can be tested and shifted: all but those at the levels 0 and 1.
pub fn stated_quantiles(model: &Numeric) -> Vec<(Level, &Values)> {
    scored_quantiles(model).into_iter().filter(|(level, _)| level.is_inner()).collect()
}

/// The quantile columns, and the ends of an interval of known level, by rising level.
fn scored_quantiles(model: &Numeric) -> Vec<(Level, &Values)> {
    let mut stated: Vec<(Level, &Values)> = model.quantiles.iter().map(|q| (q.level, &q.values)).collect();
    if let Some(given) = &model.interval
        && let Some((low, high)) = given.level.and_then(end_levels)
    {
        stated.extend([(low, &given.lower), (high, &given.upper)]);
    }
    stated.sort_by_key(|&(level, _)| level);
    stated.dedup_by_key(|&mut (level, _)| level);
    stated
}

impl Loss {
    /// The proper score that judges the most of what the model states.
    pub fn proper(model: &Numeric) -> Self {
        [Self::Nll, Self::Pinball, Self::Rmse]
            .into_iter()
            .find(|loss| loss.by_case(model).is_ok())
            .unwrap_or(Self::Rmse)
    }

    pub fn by_case<'a>(self, model: &'a Numeric) -> Maybe<Box<dyn Fn(usize) -> f64 + 'a>> {
        let y = &model.y;
        let mean = model.mean.as_ref().ok_or(Undefined::new("needs a point prediction"));
        let sd = model.sd.as_ref().ok_or(Undefined::new("needs a mean and a standard deviation"));
        Ok(match self {
            Self::Mae => Box::new(mean.map(|mean| move |case: usize| (y[case] - mean[case]).abs())?),
            Self::Rmse => Box::new(mean.map(|mean| move |case: usize| (y[case] - mean[case]).powi(2))?),
            Self::Crps | Self::Nll => {
                let (sd, mean) = (sd?, mean?);
                let score = if self == Self::Crps { gaussian_crps } else { gaussian_log_loss };
                Box::new(move |case| score(y[case] - mean[case], sd[case]))
            }
            Self::Pinball => {
                let stated: Vec<_> =
                    scored_quantiles(model).into_iter().map(|(level, q)| (level.value(), q)).collect();
                if stated.is_empty() {
                    return Err(Undefined::new("needs quantiles"));
                }
                let size = stated.len() as f64;
                Box::new(move |case| {
                    stated.iter().map(|(level, q)| pinball(*level, y[case] - q[case])).sum::<f64>() / size
                })
            }
            Self::IntervalScore => {
                let known = model.interval.as_ref().and_then(|given| Some((given, given.level?)));
                let (given, level) = known.ok_or(Undefined::new("needs an interval of known level"))?;
                let alpha = level.complement().value();
                Box::new(move |case| interval_score(alpha, (given.lower[case], given.upper[case]), y[case]))
            }
        })
    }

    pub fn of(self, model: &Numeric, rows: Rows) -> Maybe<Estimate> {
        let found = mean_with_interval(rows, self.by_case(model)?)?;
        let tidy = |value: f64| match self {
            Self::Nll => value,
            Self::Rmse => value.max(0.0).sqrt(),
            _ => value.max(0.0),
        };
        Ok(Estimate {
            value: tidy(found.value),
            interval: found.interval.map(|(low, high)| (tidy(low), tidy(high))),
        })
    }
}

/// Every loss of one model on some rows.
pub struct Losses(Vec<Maybe<Estimate>>);

impl Losses {
    pub fn new(model: &Numeric, rows: Rows) -> Self {
        Self(Loss::VARIANTS.iter().map(|loss| loss.of(model, rows)).collect())
    }

    pub fn get(&self, loss: Loss) -> &Maybe<Estimate> {
        &self.0[loss as usize]
    }

    pub fn iter(&self) -> impl Iterator<Item = (Loss, &Maybe<Estimate>)> {
        Loss::VARIANTS.iter().copied().zip(&self.0)
    }
}
