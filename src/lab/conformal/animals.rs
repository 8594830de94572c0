//! A calibrated classifier of five classes, whose cases run from easy to hard.

use rand::RngExt;

use crate::lab::parts::{normal, stream};
use crate::settings::Settings;

pub const CLASSES: [&str; 5] = ["cat", "dog", "fox", "owl", "hare"];

pub struct Photo {
    pub p: [f64; 5],
    pub class: usize,
}

impl Photo {
    pub fn confidence(&self) -> f64 {
        self.p.into_iter().fold(0.0, f64::max)
    }

    pub fn is_right(&self) -> bool {
        self.p[self.class] == self.confidence()
    }
}

pub fn photos(rows: usize, settings: &Settings, purpose: &str) -> Vec<Photo> {
    let random = &mut stream(settings, purpose);
    let photo = |_| {
        let sharpness = random.random_range(0.5..5.0);
        let odds = [(); 5].map(|()| (sharpness * normal(random)).exp());
        let p = odds.map(|own| own / odds.iter().sum::<f64>());
        let mut luck: f64 = random.random();
        let class = p.iter().position(|chance| {
            luck -= chance;
            luck < 0.0
        });
        Photo { p, class: class.unwrap_or(CLASSES.len() - 1) }
    };
    (0..rows).map(photo).collect()
}
