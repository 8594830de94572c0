//! Two classes in the square from −1 to 1, on either side of a wavy line, but for a disc of pure noise.

use std::f64::consts::TAU;

use rand::RngExt;

use crate::chart::{Axis, Chart, Format, Ink, Mark, MarkKind, Point, Shape};
use crate::lab::learning::Data;
use crate::stats::random::Generator;

pub type Place = [f64; 2];

#[derive(Clone, Copy)]
pub struct Plane {
    /// How far the line between the classes swings.
    pub swing: f64,
    /// The disc in which labels are coin flips.
    pub centre: Place,
    pub radius: f64,
}

impl Plane {
    pub fn anywhere(random: &mut Generator) -> Place {
        [(); 2].map(|()| random.random_range(-1.0..1.0))
    }

    /// A place drawn evenly from those that pass a test.
    pub fn somewhere(random: &mut Generator, suits: impl Fn(Place) -> bool) -> Place {
        loop {
            let place = Self::anywhere(random);
            if suits(place) {
                return place;
            }
        }
    }

    pub fn in_noise(&self, random: &mut Generator) -> Place {
        let offset = Self::somewhere(random, |[x, y]| x.hypot(y) < 1.0);
        [0, 1].map(|axis| self.centre[axis] + self.radius * offset[axis])
    }

    pub fn is_noisy(&self, [x, y]: Place) -> bool {
        (x - self.centre[0]).hypot(y - self.centre[1]) < self.radius
    }

    pub fn boundary(&self, x: f64) -> f64 {
        self.swing * (5.0 * x).sin()
    }

    pub fn label(&self, place: Place, random: &mut Generator) -> (Place, f64) {
        let class = if self.is_noisy(place) { random.random() } else { place[1] > self.boundary(place[0]) };
        (place, f64::from(class))
    }

    pub fn places(data: &Data) -> impl Iterator<Item = Place> {
        (0..data.rows()).map(|row| [data.x[(row, 0)], data.x[(row, 1)]])
    }

    pub fn map(id: &str, title: &str) -> Chart {
        let axis = |label| Axis::new(label, Format::Number).range(-1.0, 1.0);
        Chart::new(id, title, axis("x₁"), axis("x₂")).shape(Shape::Small)
    }

    /// The edge of the noise.
    pub fn outline(&self) -> Mark {
        let corner = |step: u8| {
            let (sin, cos) = (TAU * f64::from(step) / 40.0).sin_cos();
            Point::new(self.centre[0] + self.radius * cos, self.centre[1] + self.radius * sin)
        };
        Mark::new(MarkKind::Line, "", Ink::Reference, (0..=40).map(corner))
    }

    /// The cases of each class.
    pub fn classes(kind: MarkKind, data: &Data) -> [Mark; 2] {
        // Green squares and purple discs: both are solid, and neither is the blue of the maps.
        [(0, Ink::Series(1)), (1, Ink::Series(6))].map(|(class, ink)| {
            let cases = Self::places(data).zip(&data.y).filter(|(_, y)| **y == f64::from(class));
            let points = cases.map(|([x, y], _)| Point::new(x, y));
            Mark::new(kind, format!("Class {class}"), ink, points)
        })
    }
}
