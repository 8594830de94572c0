//! Cox's (1972) regression on ln(−ln(1 − p)), with Efron's (1977) treatment of ties.
//!
//! A row with a competing event stays at risk, with a weight that fades as censoring would have taken it. That makes it
//! the regression of Fine and Gray (1999).

use std::ops::Range;

use super::{End, Timeline};
use crate::stats::calibration::regress::{Vector, dot};
use crate::stats::tails::Z_95;
use crate::stats::validation::{Flexible, Link};
use crate::stats::{Estimate, Rows, Spline, StatResult, Undefined, clustered_variance, exp, mean};

const MOST_STEPS: usize = 20;
/// Efron's sum has a term for each tied event. With more than this many, the midpoint rule stands in for it.
const MOST_TERMS: f64 = 256.0;

type Pair = [f64; 2];
/// Σ r·(1, x, z, x², xz, z²), for the relative risk r and the features x and z.
type Moments = [f64; 6];

/// The observed risk by the horizon has the link a + b·x + c·z.
#[derive(Clone, Copy, Debug)]
pub struct Hazards {
    /// a, b and c.
    pub coefficients: Vector,
    pub covariance: [Vector; 3],
}

/// Every `p` here is by position in the data slices.
impl Hazards {
    /// With the slope held at 1.
    pub fn intercept(timeline: &Timeline, p: &[f64]) -> StatResult<Self> {
        Regression::new(timeline, p, None)?.fit(false)
    }

    pub fn line(timeline: &Timeline, p: &[f64]) -> StatResult<Self> {
        Regression::new(timeline, p, None)?.fit(true)
    }

    /// `sorted` holds the timeline's rows by rising p.
    pub fn flexible(timeline: &Timeline, p: &[f64], sorted: Rows) -> StatResult<Flexible> {
        let range = unrounded_range(&timeline.pack(p));
        let spline = Spline::new(sorted, &|at| Link::LogLog.of(p[at].clamp(range.0, range.1)));
        let Self { coefficients, covariance } = Regression::new(timeline, p, Some(spline))?.fit(true)?;
        Ok(Flexible { link: Link::LogLog, range, spline, coefficients, covariance })
    }

    /// With Wald's interval.
    pub fn coefficient(&self, at: usize) -> Estimate {
        let (value, reach) = (self.coefficients[at], Z_95 * self.covariance[at][at].max(0.0).sqrt());
        Estimate::between(value, value - reach, value + reach)
    }
}

/// Where risks of exactly 0 and 1 are put: halfway to the nearest other. Further out, one event would decide the slope.
fn unrounded_range(p: &[f64]) -> (f64, f64) {
    let inner = p.iter().filter(|p| 0.0 < **p && **p < 1.0);
    let (least, most) = inner.fold((0.5_f64, 0.5_f64), |(least, most), &p| (least.min(p), most.max(p)));
    (least / 2.0, most.midpoint(1.0))
}

struct Regression<'a> {
    timeline: &'a Timeline<'a>,
    /// By place, less the centre.
    features: Vec<Pair>,
    centre: Pair,
    /// The mass of the events.
    events: f64,
}

/// The partial likelihood at some slopes, and the baseline hazard that goes with them.
#[derive(Default)]
struct Surface {
    likelihood: f64,
    gradient: Pair,
    /// xx, xz and zz.
    information: Vector,
    hazard: f64,
    /// Of the hazard, were the slopes known.
    variance: f64,
    /// Σ (a step of the hazard) × (the mean features at risk).
    drift: Pair,
}

/// What the sandwich needs of one time with events.
struct Step {
    places: Range<usize>,
    hazard: f64,
    /// 1 / Σ r, and the mean features, of the rows at risk.
    at_risk: Vector,
}

impl<'a> Regression<'a> {
    fn new(timeline: &'a Timeline, p: &[f64], spline: Option<Spline>) -> StatResult<Self> {
        let rows = timeline.rows();
        let side = |side: usize| mean(rows, |place| f64::from(timeline.sides(place)[side] > 0.0));
        if side(1)? == 0.0 || side(0)? == 0.0 {
            let missing = if side(1)? == 0.0 { "positive" } else { "negative" };
            return Err(Undefined::new(format!("no {missing} outcomes")));
        }
        let p = timeline.pack(p);
        let (least, most) = unrounded_range(&p);
        let links = p.into_iter().map(|p| Link::LogLog.of(p.clamp(least, most)));
        let mut features: Vec<Pair> =
            links.map(|x| [x, spline.map_or(0.0, |spline| spline.bend(x))]).collect();
        let centre = [mean(rows, |place| features[place][0])?, mean(rows, |place| features[place][1])?];
        features.iter_mut().for_each(|own| *own = [own[0] - centre[0], own[1] - centre[1]]);
        Ok(Self { timeline, features, centre, events: side(1)? * rows.mass() })
    }

    fn relative_risk(&self, slopes: Pair, place: usize) -> f64 {
        exp(slopes[0] * self.features[place][0] + slopes[1] * self.features[place][1])
    }

    /// Runs from the last row to the first, so that the rows at risk only grow.
    fn surface(&self, slopes: Pair, record: &mut dyn FnMut(Step)) -> Surface {
        let (timeline, rows, mut sum) = (self.timeline, self.timeline.rows(), Surface::default());
        let add = |sums: &mut Moments, place: usize, factor: f64| {
            let ([x, z], r) =
                (self.features[place], factor * rows.nth(place).mass() * self.relative_risk(slopes, place));
            sums.iter_mut().zip([1.0, x, z, x * x, x * z, z * z]).for_each(|(sum, term)| *sum += r * term);
        };
        let (mut at_risk, mut competed, mut competitors) = (Moments::default(), Moments::default(), 0);
        for place in (0..rows.len()).filter(|&place| timeline.end(place) == End::Competing) {
            add(&mut competed, place, timeline.inverse[place]);
            competitors += 1;
        }
        let mut end = rows.len();
        for tie in timeline.slots.chunk_by(|a, b| a == b).rev() {
            let (places, mut tied) = (end - tie.len()..end, Moments::default());
            end = places.start;
            places.clone().for_each(|place| add(&mut tied, place, 1.0));
            at_risk = std::array::from_fn(|at| at_risk[at] + tied[at]);
            let inverse = timeline.inverse[end];
            if tie[0].end() == End::Competing {
                competitors -= tie.len();
                let left = |at: usize| if competitors > 0 { competed[at] - inverse * tied[at] } else { 0.0 };
                competed = std::array::from_fn(left);
            } else if tie[0].end() == End::Event {
                let all = std::array::from_fn(|at| at_risk[at] + competed[at] / inverse);
                record(self.add_events(&mut sum, slopes, places, all, tied));
            }
        }
        sum
    }

    fn add_events(
        &self,
        sum: &mut Surface,
        slopes: Pair,
        places: Range<usize>,
        all: Moments,
        tied: Moments,
    ) -> Step {
        let (mut count, mut mass) = (0.0, 0.0);
        for row in places.clone().map(|place| self.timeline.rows().nth(place)) {
            let [x, z] = self.features[row.at];
            (count, mass) = (count + row.count, mass + row.mass());
            sum.likelihood += row.mass() * (slopes[0] * x + slopes[1] * z);
            sum.gradient = [sum.gradient[0] + row.mass() * x, sum.gradient[1] + row.mass() * z];
        }
        let (terms, mut at_risk) = (count.min(MOST_TERMS), Vector::default());
        for term in 0..terms as u32 {
            let gone = (f64::from(term) + 0.5) / terms - 0.5 / count;
            let (size, share) = (all[0] - gone * tied[0], mass / terms);
            let inverse = 1.0 / size;
            let [x, z, xx, xz, zz] = [1, 2, 3, 4, 5].map(|at| (all[at] - gone * tied[at]) * inverse);
            let (spread, hazard) = ([xx - x * x, xz - x * z, zz - z * z], share * inverse);
            sum.likelihood -= share * size.ln();
            sum.gradient = [sum.gradient[0] - share * x, sum.gradient[1] - share * z];
            sum.information = [0, 1, 2].map(|at| sum.information[at] + share * spread[at]);
            (sum.hazard, sum.variance) = (sum.hazard + hazard, sum.variance + hazard * inverse);
            sum.drift = [sum.drift[0] + hazard * x, sum.drift[1] + hazard * z];
            at_risk = [at_risk[0] + inverse / terms, at_risk[1] + x / terms, at_risk[2] + z / terms];
        }
        Step { places, hazard: mass * at_risk[0], at_risk }
    }

    /// By damped Newton steps from the slopes of a calibrated model.
    fn fit(&self, has_slopes: bool) -> StatResult<Hazards> {
        let (mut slopes, at) = ([1.0, 0.0], |slopes: Pair| self.surface(slopes, &mut |_| {}));
        let mut here = at(slopes);
        if !has_slopes {
            return Ok(self.finish(slopes, &here, [[0.0; 2]; 2]));
        }
        if self.features.iter().all(|own| (own[0] - self.features[0][0]).abs() < 1e-9) {
            return Err(Undefined::new("every prediction is the same"));
        }
        for _ in 0..MOST_STEPS {
            let Some(inverse) = invert(here.information) else { break };
            let step = inverse.map(|row| row[0] * here.gradient[0] + row[1] * here.gradient[1]);
            if step[0] * here.gradient[0] + step[1] * here.gradient[1] < 1e-13 * self.events {
                return Ok(self.finish(slopes, &here, inverse));
            }
            let towards = |length: f64| [0, 1].map(|at| slopes[at] + length * step[at]);
            let mut tries = (0..12).map(|times| towards(0.25f64.powi(times))).map(|next| (next, at(next)));
            let least = here.likelihood - 1e-10 * here.likelihood.abs();
            match tries.find(|(_, there)| there.likelihood.is_finite() && there.likelihood >= least) {
                Some(better) => (slopes, here) = better,
                None => break,
            }
        }
        Err(Undefined::new("the events are too few, or too neatly ordered, to fit a slope"))
    }

    /// `inverse` is that of the information. With weights or clusters, the covariance is a sandwich (Lin and Wei 1989).
    fn finish(&self, slopes: Pair, here: &Surface, inverse: [Pair; 2]) -> Hazards {
        let intercept = here.hazard.ln() - slopes[0] * self.centre[0] - slopes[1] * self.centre[1];
        let [x, z] = [0, 1].map(|at| self.centre[at] + here.drift[at] / here.hazard);
        // From the scores of the hazard and of the slopes to the coefficients.
        let through = |at: usize| -x * inverse[0][at] - z * inverse[1][at];
        let map = [
            [1.0 / here.hazard, through(0), through(1)],
            [0.0, inverse[0][0], inverse[0][1]],
            [0.0, inverse[1][0], inverse[1][1]],
        ];
        let (rows, [xx, xz, zz]) = (self.timeline.rows(), here.information);
        let scores = match rows.weight.is_some() || rows.cluster.is_some() {
            true => self.covariance_of_scores(slopes),
            false => [[here.variance, 0.0, 0.0], [0.0, xx, xz], [0.0, xz, zz]],
        };
        let covariance = map.map(|left| map.map(|right| dot(left, scores.map(|row| dot(row, right)))));
        Hazards { coefficients: [intercept, slopes[0], slopes[1]], covariance }
    }

    fn covariance_of_scores(&self, slopes: Pair) -> [Vector; 3] {
        let (timeline, mut steps) = (self.timeline, Vec::new());
        self.surface(slopes, &mut |step| steps.push(step));
        // Σ dH·(1, 1/Σr, mean x, mean z): over the times so far, and over the later ones, fading.
        let terms = |step: &Step, factor: f64| {
            [1.0, step.at_risk[0], step.at_risk[1], step.at_risk[2]].map(|term| term * step.hazard * factor)
        };
        let faded = |step: &Step| terms(step, 1.0 / timeline.inverse[step.places.start]);
        let plus = |a: [f64; 4], b: [f64; 4], factor: f64| [0, 1, 2, 3].map(|at| a[at] + factor * b[at]);
        let mut later = steps.iter().fold([0.0; 4], |sum, step| plus(sum, faded(step), 1.0));
        let (mut so_far, mut latest) = ([0.0; 4], Vector::default());
        let mut score = |place: usize| {
            if let Some(step) = steps.pop_if(|step| step.places.start == place) {
                so_far = plus(so_far, terms(&step, 1.0), 1.0);
                (later, latest) = (plus(later, faded(&step), -1.0), step.at_risk);
            }
            let (end, [x, z]) = (timeline.end(place), self.features[place]);
            let exposure =
                plus(so_far, later, if end == End::Competing { timeline.inverse[place] } else { 0.0 });
            let expected = [exposure[1], x * exposure[0] - exposure[2], z * exposure[0] - exposure[3]];
            let (seen, r) = ([latest[0], x - latest[1], z - latest[2]], self.relative_risk(slopes, place));
            [0, 1, 2].map(|at| f64::from(end == End::Event) * seen[at] - r * expected[at])
        };
        let scores: Vec<Vector> = (0..self.features.len()).map(&mut score).collect();
        let variance = |value: &dyn Fn(&Vector) -> f64| {
            clustered_variance(timeline.rows(), &|place| value(&scores[place]))
        };
        let sizes = [0, 1, 2].map(|at| variance(&|own| own[at]).sqrt().max(1e-150));
        let covariance = |a: usize, b: usize| match a == b {
            true => sizes[a] * sizes[a],
            false => {
                let with_sign = |sign: f64| variance(&|own| own[a] / sizes[a] + sign * own[b] / sizes[b]);
                (with_sign(1.0) - with_sign(-1.0)) / 4.0 * sizes[a] * sizes[b]
            }
        };
        let [first, second, third] = [(0, 1), (0, 2), (1, 2)].map(|(a, b)| covariance(a, b));
        [
            [covariance(0, 0), first, second],
            [first, covariance(1, 1), third],
            [second, third, covariance(2, 2)],
        ]
    }
}

/// A second feature that adds nothing to the first is left out.
fn invert([xx, xz, zz]: Vector) -> Option<[Pair; 2]> {
    let determinant = xx * zz - xz * xz;
    (xx > 0.0).then(|| match determinant > 1e-10 * xx * zz && zz > 0.0 {
        true => [[zz, -xz], [-xz, xx]].map(|row| row.map(|entry| entry / determinant)),
        false => [[1.0 / xx, 0.0], [0.0, 0.0]],
    })
}
