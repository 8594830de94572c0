//! A number that follows a curve, with Gaussian noise that may grow from left to right.

use ndarray::Array2;
use rand::RngExt;
use rand_distr::StandardNormal;

use crate::chart::{Axis, Chart, Format, Ink, Mark, MarkKind, Point};
use crate::lab::learning::{Data, Design, Loss};
use crate::stats::random::Generator;

const GRID_POINTS: usize = 81;

#[derive(Clone, Copy)]
pub struct Curve {
    /// The noise's standard deviation at x = 0.
    pub noise: f64,
    /// That at x = 1, over that at x = −1.
    pub noise_ratio: f64,
    /// No case lies nearer to x = 0 than this.
    pub gap: f64,
}

impl Curve {
    /// A network that suits it.
    pub fn design(loss: Loss) -> Design<'static> {
        Design { inputs: 1, waves: Some((16, 3.0)), hidden: &[24], dropout: 0.0, loss, batch: 48 }
    }

    pub fn mean(x: f64) -> f64 {
        0.8 * (4.0 * x).sin()
    }

    pub fn sd(&self, x: f64) -> f64 {
        self.noise * (1.0 + x * (self.noise_ratio - 1.0) / (self.noise_ratio + 1.0))
    }

    pub fn case(&self, random: &mut Generator) -> ([f64; 1], f64) {
        let x = random.random_range(self.gap..1.0) * if random.random() { 1.0 } else { -1.0 };
        ([x], Self::mean(x) + self.sd(x) * random.sample::<f64, _>(StandardNormal))
    }

    pub fn draw(&self, rows: usize, random: &mut Generator) -> Data {
        Data::from_cases((0..rows).map(|_| self.case(random)))
    }

    /// Evenly spaced inputs, for drawing.
    pub fn grid() -> Array2<f64> {
        Array2::from_shape_fn((GRID_POINTS, 1), |(at, _)| 2.0 * at as f64 / (GRID_POINTS - 1) as f64 - 1.0)
    }

    pub fn chart(id: &str, title: &str) -> Chart {
        let axis = |label, end: f64| Axis::new(label, Format::Number).range(-end, end);
        Chart::new(id, title, axis("x", 1.0), axis("y", 2.0))
    }

    pub fn scatter(name: &str, data: &Data) -> Mark {
        let points = data.x.iter().zip(&data.y).map(|(&x, &y)| Point::new(x, y));
        Mark::new(MarkKind::Scatter, name, Ink::Series(3), points)
    }

    /// Takes a value for each input of the grid.
    pub fn line(name: &str, ink: Ink, values: impl IntoIterator<Item = f64>) -> Mark {
        Mark::new(
            MarkKind::Line,
            name,
            ink,
            Self::grid().into_iter().zip(values).map(|(x, y)| Point::new(x, y)),
        )
    }

    /// Takes an interval for each input of the grid.
    pub fn band(name: &str, ink: Ink, intervals: impl IntoIterator<Item = (f64, f64)>) -> Mark {
        let point = |(x, ends): (f64, (f64, f64))| Point::new(x, ends.0.midpoint(ends.1)).interval(ends);
        Mark::new(MarkKind::Band, name, ink, Self::grid().into_iter().zip(intervals).map(point))
    }
}
