//! Cox's (1958) calibration slope and intercept.

use super::regress::{self, Example, Surface, dot};
use super::sampling::weights_follow_outcome;
use super::{Edges, Forecasts, Pooled};
use crate::stats::tails::Z_95;
use crate::stats::{Estimate, Maybe, Rows, Undefined, clustered_variance};

/// The slope of the unpenalised logistic regression of y on logit p: 1 if calibrated, less if overconfident.
pub fn slope(forecasts: Forecasts, rows: Rows) -> Maybe<Estimate> {
    Pooled::new(forecasts, rows).slope(forecasts, rows)
}

/// The methods take the forecasts and rows that were pooled, for the sake of their clusters.
impl Pooled {
    pub fn slope(&self, forecasts: Forecasts, rows: Rows) -> Maybe<Estimate> {
        self.require_both_outcomes()?;
        let [negative, positive] = self.ranges();
        if self.is_constant() {
            Err(Undefined::new("every prediction is the same"))
        } else if negative.1 <= positive.0 || positive.1 <= negative.0 {
            Err(Undefined::new("the predictions separate the outcomes perfectly"))
        } else {
            Ok(self.first_coefficient(forecasts, rows, |z| ([z, 1.0, 0.0], 0.0)))
        }
    }

    /// What must be added to every logit to make the mean right: 0 if calibrated.
    pub fn intercept(&self, forecasts: Forecasts, rows: Rows) -> Maybe<Estimate> {
        self.require_both_outcomes()?;
        Ok(self.first_coefficient(forecasts, rows, |z| ([1.0, 0.0, 0.0], z)))
    }

    pub fn require_both_outcomes(&self) -> Maybe<()> {
        match self.masses() {
            [0.0, 0.0] => Err(Undefined::NO_ROWS),
            [_, 0.0] => Err(Undefined::new("no positive outcomes")),
            [0.0, _] => Err(Undefined::new("no negative outcomes")),
            _ => Ok(()),
        }
    }

    /// With Wald's interval, as a sandwich so that weights and clusters count. `design` turns a logit
    /// into features and an offset.
    fn first_coefficient(
        &self,
        forecasts: Forecasts,
        rows: Rows,
        design: fn(f64) -> (regress::Vector, f64),
    ) -> Estimate {
        let example = |z: f64, target: f64, mass: f64| {
            let (features, offset) = design(z);
            Example { features, offset, target, mass }
        };
        let examples: Vec<Example> = self.0.iter().map(|pool| example(pool.z, pool.y, pool.mass)).collect();
        let coefficients = regress::fit(&examples);
        let leverage = Surface::at(&examples, coefficients).solve([1.0, 0.0, 0.0]);
        let is_sampled = weights_follow_outcome(forecasts, rows, &Edges::for_verdicts());
        let terms = examples.iter().zip(&self.0).map(|(example, pool)| {
            let fitted = example.fitted(coefficients);
            let spread = if is_sampled { (pool.y - fitted).powi(2) } else { fitted * (1.0 - fitted) };
            pool.noise_mass * spread * dot(leverage, example.features).powi(2)
        });
        let mut variance: f64 = terms.sum();
        if rows.cluster.is_some() {
            let influence = |at: usize| {
                let row = example(forecasts.z(at), forecasts.y[at], 1.0);
                (row.target - row.fitted(coefficients)) * dot(leverage, row.features)
            };
            variance = variance.max(clustered_variance(rows, &influence));
        }
        let (value, reach) = (coefficients[0], Z_95 * variance.sqrt());
        if reach > 0.0 { Estimate::between(value, value - reach, value + reach) } else { value.into() }
    }
}
