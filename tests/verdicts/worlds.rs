//! Simulated files: a kind of model, a condition of the rows, and a planted fault of twice the size that matters.

use plumbline::report::{Context, calibration, regression};
use plumbline::stats::calibration::Grade;
use plumbline::stats::random::Generator;
use plumbline::stats::sigmoid;
use plumbline::stats::tails::normal_quantile;
use rand::RngExt;

use crate::common::context;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    Binary,
    Rare,
    Classes,
    Point,
    Interval,
    Quantile,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Condition {
    Plain,
    Skew,
    Ties,
    Weights,
    Repeated,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Fault {
    None,
    Shift,
    /// Right on average, and wrong along the prediction.
    Tilt,
}

pub const KINDS: [Kind; 6] =
    [Kind::Binary, Kind::Rare, Kind::Classes, Kind::Point, Kind::Interval, Kind::Quantile];
pub const CONDITIONS: [Condition; 5] =
    [Condition::Plain, Condition::Skew, Condition::Ties, Condition::Weights, Condition::Repeated];
pub const FAULTS: [Fault; 3] = [Fault::None, Fault::Shift, Fault::Tilt];

pub fn normal(random: &mut Generator) -> f64 {
    normal_quantile(random.random_range(1e-9..1.0))
}

pub fn grade(cx: &Context) -> Grade {
    match regression::numeric(cx) {
        Some(model) => regression::overall(cx, model).grade,
        None => calibration::overall(cx).unwrap().grade,
    }
}

#[derive(Clone, Copy, Debug)]
pub struct World(pub Kind, pub Condition, pub Fault);

impl World {
    /// The standardised feature behind the prediction, from its percentile.
    fn feature(self, percentile: f64) -> f64 {
        match self.1 {
            Condition::Skew => -(1.0 - percentile).ln().max(-5.0) - 1.0,
            Condition::Ties => ((4.0 * percentile).floor() - 1.5) / 1.25f64.sqrt(),
            _ => normal_quantile(percentile),
        }
    }

    fn probability(self, percentile: f64) -> f64 {
        let x = self.feature(percentile);
        match self.0 {
            Kind::Rare => sigmoid(x - 4.1),
            Kind::Classes => 0.4 + 0.6 * sigmoid(1.5 * x),
            _ => sigmoid(x - 0.6),
        }
    }

    /// From a prediction to the true probability.
    fn truth(self) -> impl Fn(f64) -> f64 {
        let mean = |of: &dyn Fn(f64) -> f64| {
            (0..400).map(|at| of(self.probability((f64::from(at) + 0.5) / 400.0))).sum::<f64>() / 400.0
        };
        let rate = mean(&|p| p);
        let (size, distance, spread) =
            (0.04f64.min(0.4 * rate), mean(&|p| (p - rate).abs()), mean(&|p| p * (1.0 - p)));
        move |p| match (self.2, self.0) {
            (Fault::None, _) => p,
            (Fault::Shift, Kind::Rare) => p / 0.6,
            (Fault::Shift, _) => p - size * p * (1.0 - p) / spread,
            (Fault::Tilt, _) => p + size * (rate - p) / distance,
        }
    }

    fn number(self, percentile: f64, random: &mut Generator) -> String {
        let (x, noise, is_skewed) = (self.feature(percentile), normal(random), self.1 == Condition::Skew);
        let side = f64::from(percentile > 0.75) - f64::from(percentile < 0.25);
        let at = |z: f64| if is_skewed { (x + z).exp() } else { x + z };
        match self.0 {
            // The bias is a fifth of the RMSE, and the line takes 4% off it.
            Kind::Point => {
                let noise = if is_skewed { (noise.exp() - 1.648_72) / 2.161_2 } else { noise };
                format!("{:.7},{x:.7}", x + noise + [0.0, 0.204, -0.292 * x][self.2 as usize])
            }
            // Coverage is 86%, or 82% in the lowest quarter and 98% in the highest.
            Kind::Interval => {
                let scale =
                    [1.0, 1.1146, [1.2268, 1.0, 1.644_85 / 2.326_35][(side + 1.0) as usize]][self.2 as usize];
                format!("{:.5},{:.5},{:.5}", at(scale * noise), at(-1.644_85), at(1.644_85))
            }
            // The median is 4 points off, or 8 in each outer quarter.
            _ => {
                let y = at(noise + [0.0, 0.1004, 0.2019 * side][self.2 as usize]);
                format!("{y:.5},{:.5},{:.5},{:.5}", at(-1.281_55), at(0.0), at(1.281_55))
            }
        }
    }

    /// With repeated entities, each of the `size` has three like rows, and the cluster is left to the guess.
    pub fn file(self, size: usize, random: &mut Generator) -> String {
        let header =
            ["y,p", "y,p", "y,p0,p1,p2", "y,mean", "y,lower,upper", "y,q0.1,q0.5,q0.9"][self.0 as usize];
        let is_weighted = self.1 == Condition::Weights;
        let mut text = format!("{header},patient_id{}\n", if is_weighted { ",sample_weight" } else { "" });
        let (truth, mut written) = (self.truth(), 0);
        while written < size {
            let percentile = random.random_range(1e-9..1.0);
            let (p, mut weight) = (self.probability(percentile), random.random_range(0.5..1.5));
            let is_event = random.random::<f64>() < truth(p);
            let cells = match self.0 {
                Kind::Binary | Kind::Rare => {
                    weight = if is_event { 1.0 } else { 4.0 };
                    if is_weighted && random.random::<f64>() * weight > 1.0 {
                        continue;
                    }
                    format!("{},{p:.6}", u8::from(is_event))
                }
                Kind::Classes => {
                    let top = random.random_range(0..3);
                    let [a, b, c] = [0, 1, 2].map(|class| if class == top { p } else { (1.0 - p) / 2.0 });
                    let y = if is_event { top } else { (top + random.random_range(1..3)) % 3 };
                    format!("{y},{a:.6},{b:.6},{c:.6}")
                }
                _ => self.number(percentile, random),
            };
            let weight = if is_weighted { format!(",{weight:.2}") } else { String::new() };
            text += &format!("{cells},{written}{weight}\n").repeat(if self.1 == Condition::Repeated {
                3
            } else {
                1
            });
            written += 1;
        }
        text
    }

    pub fn read(self, file: &str, more: &[(&str, &str)]) -> Context {
        let roles: &[(&str, &str)] = match self.0 {
            Kind::Binary | Kind::Rare => &[("probability", "p")],
            Kind::Classes => &[("probability", "p0"), ("probability", "p1"), ("probability", "p2")],
            Kind::Point => &[("mean", "mean")],
            Kind::Interval => &[("lower", "lower"), ("upper", "upper"), ("level", "0.9")],
            Kind::Quantile => &[],
        };
        context(file, &[roles, &[("outcome", "y")], more].concat())
    }
}
