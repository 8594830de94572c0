//! Whether a prediction is about an outcome: does it have skill for it, and is it on its scale?

use itertools::Itertools;

/// Skill counts fully from this many standard errors, and not at all up to `NO_SKILL`.
const CLEAR_SKILL: f64 = 3.0;
const NO_SKILL: f64 = 1.5;

/// With this many rows of the rarer side, a lack of skill says something.
const ENOUGH_ROWS: f64 = 40.0;

#[derive(Clone, Copy, Debug, Default)]
pub struct Fit {
    /// How far the two go together, in standard errors.
    z: f64,
    /// 1 when the outcome equals the prediction on average at every level, and near 0 for a mere correlate.
    pub agreement: f64,
    /// How closely they go together, whatever the scale: a correlation, or for an event the gap between its two
    /// sides' predictions, in standard deviations.
    pub strength: f64,
    /// How far the outcome moves for each unit of the prediction.
    pub slope: f64,
    /// The two have about the same centre and spread, whether or not they go together.
    pub is_on_scale: bool,
    /// From 0 to 1: whether there were rows enough for skill to show.
    power: f64,
    /// It has skill only when read the other way round.
    pub is_reversed: bool,
    /// The outcome can be worked out from the prediction, as a hard label can.
    pub is_perfect: bool,
}

impl Fit {
    pub fn of_number(x: &[f64], y: &[f64]) -> Self {
        let sums = Moments::new(x, y);
        let is_perfect = sums.n >= 10.0 && sums.var_y > 0.0 && pairs(x, y).all(|(x, y)| x == y);
        Self { is_perfect, ..sums.fit(sums.n / 2.0) }
    }

    /// `y` runs from 0 to 1.
    pub fn of_event(p: &[f64], y: &[f64]) -> Self {
        let mut sums = Moments::new(p, y);
        let rarer = sums.n * sums.mean_y.min(1.0 - sums.mean_y);
        let is_reversed = sums.fit(rarer).z < -CLEAR_SKILL;
        if is_reversed {
            (sums.mean_y, sums.covariance) = (1.0 - sums.mean_y, -sums.covariance);
        }
        let fit = sums.fit(rarer);
        let strength = finite(fit.strength / sums.var_y.sqrt());
        Self { is_reversed, strength, is_perfect: rarer >= 5.0 && is_thresholded(p, y), ..fit }
    }

    /// For sides that are only names, so that neither way round is the reverse.
    pub fn either_way(p: &[f64], y: &[f64]) -> Self {
        let flipped = y.iter().map(|y| 1.0 - y).collect_vec();
        let (one, other) = (Self::of_event(p, y), Self::of_event(p, &flipped));
        Self { is_reversed: false, ..if one.z >= other.z { one } else { other } }
    }

    /// Each row's class probabilities and its class. The skill is what the true class gets above its own mean.
    pub fn of_classes(rows: &[(Vec<f64>, usize)]) -> Self {
        let Some((first, _)) = rows.first() else { return Self::default() };
        let n = rows.len() as f64;
        let mut means = vec![0.0; first.len()];
        rows.iter().for_each(|(p, _)| means.iter_mut().zip(p).for_each(|(mean, p)| *mean += p / n));
        let (mut gain, mut squares, mut claimed) = (0.0, 0.0, 0.0);
        for (p, class) in rows {
            gain += p[*class] - means[*class];
            squares += (p[*class] - means[*class]).powi(2);
            claimed += p.iter().zip(&means).map(|(p, mean)| p * (p - mean)).sum::<f64>();
        }
        let slope = gain / claimed;
        let commonest = rows.iter().counts_by(|(_, class)| *class).into_values().max().unwrap_or(0) as f64;
        Self {
            z: finite(gain / (squares - gain * gain / n).max(1e-12).sqrt()).min(n),
            agreement: if slope > 0.0 { agreement(((1.0 - slope) / slope).powi(2)) } else { 0.0 },
            strength: 0.0,
            is_on_scale: true,
            slope,
            power: ((n - commonest) / ENOUGH_ROWS).min(1.0),
            is_reversed: false,
            is_perfect: n - commonest >= 10.0
                && rows.iter().all(|(p, class)| p.iter().all(|own| *own <= p[*class])),
        }
    }

    /// Predicted labels that are right on a share `hits` of `n` rows, where guessing would get `chance`.
    pub fn of_labels(hits: f64, chance: f64, n: f64, agreement: f64) -> Self {
        Self {
            z: finite((hits - chance) / (chance * (1.0 - chance) / n).sqrt()),
            agreement,
            strength: 0.0,
            is_on_scale: true,
            slope: 1.0,
            power: (n * (1.0 - chance) / ENOUGH_ROWS).min(1.0),
            is_reversed: false,
            is_perfect: hits == 1.0 && n * (1.0 - chance) >= 10.0,
        }
    }

    pub fn has_skill(self) -> bool {
        self.z >= CLEAR_SKILL - self.doubt()
    }

    /// A short file cannot reach the usual bar, and offers fewer chances of a false match.
    fn doubt(self) -> f64 {
        1.0 - self.power
    }

    pub fn lacks_skill(self) -> bool {
        self.z < NO_SKILL && self.power == 1.0
    }

    /// Too few rows to show skill, or the lack of it.
    pub fn is_open(self) -> bool {
        self.power < 1.0
    }

    /// It has skill, and is on the outcome's scale.
    pub fn is_forecast(self) -> bool {
        self.has_skill() && self.agreement >= 0.5
    }

    /// From −1.5 for no skill to 4.25 for a calibrated forecast. Skill alone earns little, since features have it too.
    pub fn points(self) -> f64 {
        let least = NO_SKILL - self.doubt() / 2.0;
        let skill = ((self.z - least) / (CLEAR_SKILL - self.doubt() - least)).clamp(0.0, 1.0);
        skill * (0.75 + 3.5 * self.agreement - f64::from(self.is_reversed)) - (1.0 - skill) * 1.5 * self.power
    }
}

/// From the ratio of miscalibration to resolution.
fn agreement(ratio: f64) -> f64 {
    finite(1.0 / (1.0 + 2.0 * ratio))
}

fn finite(value: f64) -> f64 {
    if value.is_finite() { value } else { 0.0 }
}

fn pairs<'a>(x: &'a [f64], y: &'a [f64]) -> impl Iterator<Item = (f64, f64)> + 'a {
    x.iter().copied().zip(y.iter().copied()).filter(|(x, y)| x.is_finite() && y.is_finite())
}

#[derive(Default)]
struct Moments {
    n: f64,
    mean_x: f64,
    mean_y: f64,
    var_x: f64,
    var_y: f64,
    covariance: f64,
}

impl Moments {
    fn new(x: &[f64], y: &[f64]) -> Self {
        // Sums about the first pair keep their digits, and are exactly 0 for a constant.
        let Some((x0, y0)) = pairs(x, y).next() else { return Self::default() };
        let mut sums = [0.0; 6];
        for (x, y) in pairs(x, y).map(|(x, y)| (x - x0, y - y0)) {
            sums.iter_mut().zip([1.0, x, y, x * x, y * y, x * y]).for_each(|(sum, term)| *sum += term);
        }
        let [_, x, y, xx, yy, xy] = sums.map(|sum| sum / sums[0]);
        Self {
            n: sums[0],
            mean_x: x0 + x,
            mean_y: y0 + y,
            var_x: xx - x * x,
            var_y: yy - y * y,
            covariance: xy - x * y,
        }
    }

    /// Murphy's decomposition along the least-squares line, less the miscalibration that chance gives.
    fn fit(&self, telling_rows: f64) -> Fit {
        let correlation = finite(self.covariance / (self.var_x * self.var_y).sqrt()).clamp(-0.999, 0.999);
        let slope = self.covariance / self.var_x;
        let resolution = slope * self.covariance;
        let miscalibration = (self.mean_y - self.mean_x).powi(2) + (1.0 - slope).powi(2) * self.var_x;
        let chance = 2.0 * (self.var_y - resolution) / self.n;
        Fit {
            z: correlation.atanh() * (self.n - 3.0).max(0.0).sqrt(),
            agreement: if slope > 0.0 {
                agreement((miscalibration - chance).max(0.0) / resolution)
            } else {
                0.0
            },
            strength: correlation,
            is_on_scale: (self.mean_y - self.mean_x).powi(2) < self.var_y / 4.0
                && (0.25..4.0).contains(&(self.var_y / self.var_x)),
            slope,
            power: if self.var_x > 0.0 { (telling_rows / ENOUGH_ROWS).min(1.0) } else { 0.0 },
            ..Fit::default()
        }
    }
}

/// Whether `y` is one side exactly where `p` passes some threshold.
fn is_thresholded(p: &[f64], y: &[f64]) -> bool {
    let range = |side: f64| pairs(p, y).filter(|(_, y)| *y == side).map(|(p, _)| p).minmax().into_option();
    range(0.0)
        .zip(range(1.0))
        .is_some_and(|((lowest, highest), (from, to))| highest <= from && lowest < to || to < lowest)
}
