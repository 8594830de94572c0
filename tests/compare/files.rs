//! Files with several models.

use plumbline::stats::random::{Generator, generator};
use plumbline::stats::sigmoid;
use rand::RngExt;
use rand_distr::StandardNormal;

pub type Pairs = Vec<(&'static str, &'static str)>;

pub fn with(base: &[(&'static str, &'static str)], more: &[(&'static str, &'static str)]) -> Pairs {
    [base, more].concat()
}

pub fn normal(random: &mut Generator) -> f64 {
    random.sample(StandardNormal)
}

pub fn event(random: &mut Generator, chance: f64) -> u8 {
    u8::from(random.random::<f64>() < chance)
}

pub fn simulated(
    header: &str,
    rows: usize,
    seed: u64,
    mut line: impl FnMut(usize, &mut Generator) -> String,
) -> String {
    let mut random = generator(seed, "compare");
    (0..rows).fold(format!("{header}\n"), |file, row| file + &line(row, &mut random) + "\n")
}

/// Evenly spread values that `scripts/references/compare.py` can make too.
pub fn even(row: usize, step: usize) -> f64 {
    ((row * step % 1009) as f64 + 0.5) / 1009.0
}

pub const COLUMNS: [(&str, &str); 4] =
    [("probability", "old"), ("rival", "new"), ("outcome", "y"), ("group", "region")];

/// `old` is calibrated but sees half of the signal. `new` sees all of it, is `boldness` times too sure, and in the
/// north is blind.
pub fn champion_and_challenger(rows: usize, boldness: f64, is_blind_in_north: bool) -> String {
    simulated("old,new,y,region", rows, 1, |row, random| {
        let (seen, unseen) = (1.2 * normal(random), 1.2 * normal(random));
        let region = ["north", "east", "south", "west", "south", "east", "west", "south"][row % 8];
        let new =
            if is_blind_in_north && region == "north" { normal(random) } else { boldness * (seen + unseen) };
        format!("{},{},{},{region}", sigmoid(0.8 * seen), sigmoid(new), event(random, sigmoid(seen + unseen)))
    })
}

/// The columns of one model's predictions, the settings that name them, and a case's line for a model with this much noise.
pub struct Kind {
    pub name: &'static str,
    header: &'static str,
    keys: &'static [(&'static str, &'static str)],
    /// From the case's signal and luck, and the model's own view of that signal.
    line: fn(f64, f64, f64, &mut Generator) -> String,
}

pub const KINDS: [Kind; 7] = [
    Kind {
        name: "binary",
        header: "p,y",
        keys: &[("probability", "p")],
        line: |signal, luck, view, _| format!("{},{}", sigmoid(view), u8::from(signal + 1.7 * luck > 0.0)),
    },
    Kind {
        name: "rare",
        header: "p,y",
        keys: &[("probability", "p"), ("positive", "1")],
        line: |signal, luck, view, _| {
            format!("{},{}", sigmoid(view - 3.5), u8::from(signal + 1.7 * luck > 3.5))
        },
    },
    Kind {
        name: "classes",
        header: "a,b,c,y",
        keys: &[("logit", "a"), ("logit", "b"), ("logit", "c")],
        line: |signal, luck, view, _| {
            format!(
                "{},0.3,{view},{}",
                -view,
                ["a", "b", "c"][(signal + luck + 1.5).clamp(0.0, 2.0) as usize]
            )
        },
    },
    Kind {
        name: "top label",
        header: "sure,y",
        keys: &[("confidence", "sure")],
        line: |signal, _, view, random| {
            format!("{},{}", sigmoid(view + 1.0), event(random, sigmoid(signal + 1.0)))
        },
    },
    Kind {
        name: "point",
        header: "m,y",
        keys: &[("mean", "m")],
        line: |signal, luck, view, _| format!("{view},{}", signal + luck),
    },
    Kind {
        name: "gaussian",
        header: "m,s,y",
        keys: &[("mean", "m"), ("sd", "s")],
        line: |signal, luck, view, random| {
            format!("{view},{},{}", (0.2 * normal(random)).exp(), signal + luck)
        },
    },
    Kind {
        name: "quantiles",
        header: "lo,mid,hi,y",
        keys: &[("quantile", "lo@0.1"), ("quantile", "mid@0.5"), ("quantile", "hi@0.9")],
        line: |signal, luck, view, _| format!("{},{view},{},{}", view - 1.4, view + 1.4, signal + luck),
    },
];

impl Kind {
    /// Models `m0`, `m1` and so on, stacked, each with its own noise on the signal.
    pub fn stacked(&self, noises: &[f64], cases: usize, seed: u64) -> (String, Pairs) {
        let csv = simulated(&format!("case,system,region,{}", self.header), cases, seed, |case, random| {
            let (signal, luck, region) =
                (normal(random), normal(random), ["north", "east", "south"][case % 3]);
            let line = |(model, noise): (usize, &f64)| {
                let view = signal + noise * normal(random);
                format!("c{case},m{model},{region},{}", (self.line)(signal, luck, view, random))
            };
            noises.iter().enumerate().map(line).collect::<Vec<_>>().join("\n")
        });
        (csv, with(self.keys, &[("outcome", "y"), ("model", "system"), ("id", "case"), ("group", "region")]))
    }
}
