//! Dividing the cases into calibration rows and test rows.

use rand::RngExt;
use rand_distr::{Binomial, Distribution};

use super::labels::truth;
use super::names::Name;
use super::{FILE_COLUMN, Predictions};
use crate::settings::columns::SPLIT;
use crate::stats::random::Generator;
use crate::stats::{Rows, kth_smallest};

/// The sides that a column of yes and no can be named for. `valid` and `live` are as often features.
const FLAG_WORDS: &str = "train training test holdout heldout calibration calib";

/// Cases with an outcome: those to fit on and those to judge on. Either may be empty.
#[derive(Clone)]
pub struct Split {
    pub calibration: Part,
    pub test: Part,
    pub source: SplitSource,
}

#[derive(Clone, Debug, PartialEq)]
pub enum SplitSource {
    Column(String),
    /// Two files.
    Files,
    /// The earlier half and the later.
    Time,
    /// A seeded half.
    Random,
}

/// What a value of the split column, or a file's name, says about its rows.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Side {
    Calibration,
    Test,
    /// Rows that the model was trained on.
    Training,
    Neither,
}

impl Side {
    /// A yes or no says whether the row is on the side that its column names, as under `is_train`.
    pub(super) fn of(column: &str, label: &str) -> Self {
        let name = Name::new(column);
        let is_flag = name.others(&["is in set split sample row rows data flag"]).len() == 1;
        let named = if name.is("insample") { Self::Training } else { Self::named(column) };
        match (truth(label), named) {
            (Some(_), _) if !(name.is("insample") || is_flag && name.has(FLAG_WORDS)) => Self::Neither,
            (Some(true), side) => side,
            (Some(false), Self::Test) => Self::Training,
            (Some(false), _) => Self::Test,
            (None, _) => Self::named(label),
        }
    }

    pub(super) fn named(label: &str) -> Self {
        let name = Name::new(label);
        if name.has("test testing holdout heldout eval evaluation oot oos production prod live analysis") {
            Self::Test
        } else if name
            .has("calibration calibrate calib cal validation valid val dev fit tune tuning reference ref")
        {
            Self::Calibration
        } else if name.has("train training") {
            Self::Training
        } else {
            Self::Neither
        }
    }
}

impl Split {
    /// By the split column; else by time; else at random. Never by file order, which often follows the class.
    pub fn new(predictions: &Predictions, random: impl FnOnce() -> Generator) -> Self {
        let rows = predictions.rows();
        if let Some((sides, column)) = predictions.sides.as_ref().zip(predictions.roles.value(&SPLIT)) {
            let source =
                if column == FILE_COLUMN { SplitSource::Files } else { SplitSource::Column(column.into()) };
            let part = |side: Side| Part::whole_cases(rows.filter(|at| sides[at] == side));
            return Self { calibration: part(Side::Calibration), test: part(Side::Test), source };
        }
        predictions.time.as_ref().and_then(|time| by_time(&time.values, rows)).unwrap_or_else(|| {
            let mut halves = Part::folds(rows, 2, &mut random());
            let (test, calibration) = (halves.remove(1), halves.remove(0));
            Self { calibration, test, source: SplitSource::Random }
        })
    }

    /// The calibration and the test rows together.
    pub fn joined(&self, whole: Rows) -> Part {
        let mut counts = vec![0.0; whole.iter().map(|row| row.at + 1).max().unwrap_or(0)];
        for row in self.calibration.of(whole).iter().chain(self.test.of(whole).iter()) {
            counts[row.at] += row.count;
        }
        Part { cases: whole.filter(|case| counts[case] > 0.0), count: whole.count.and(Some(counts)) }
    }
}

/// Cases of one moment stay together, and a cluster goes by its earliest case. `None` if that leaves one half empty.
fn by_time(times: &[f64], rows: Rows) -> Option<Split> {
    let earliest = rows.cluster.map(|cluster| {
        let mut starts = vec![f64::NAN; cluster_count(cluster)];
        rows.iter().for_each(|row| {
            starts[cluster[row.at] as usize] = starts[cluster[row.at] as usize].min(times[row.at])
        });
        cluster.iter().map(|&code| starts[code as usize]).collect::<Vec<f64>>()
    });
    let times = earliest.as_deref().unwrap_or(times);
    let dated = rows.filter(|at| !times[at].is_nan());
    let rows = rows.pick(&dated);
    let middle = kth_smallest(times, rows, rows.total().div_ceil(2))?;
    let halves = |is_early: fn(&f64, &f64) -> bool| -> (Vec<u32>, Vec<u32>) {
        dated.iter().partition(|&&at| is_early(&times[at as usize], &middle))
    };
    let imbalance =
        |(early, late): &(Vec<u32>, Vec<u32>)| rows.pick(early).total().abs_diff(rows.pick(late).total());
    let (early, late) = [halves(f64::le), halves(f64::lt)].into_iter().min_by_key(imbalance)?;
    (!early.is_empty() && !late.is_empty()).then(|| Split {
        calibration: Part::whole_cases(early),
        test: Part::whole_cases(late),
        source: SplitSource::Time,
    })
}

fn cluster_count(cluster: &[u32]) -> usize {
    cluster.iter().max().map_or(0, |&last| last as usize + 1)
}

/// Some of the cases, in their first order. A case with a count can be in two parts, with a share in each.
#[derive(Clone, Default)]
pub struct Part {
    pub cases: Vec<u32>,
    /// By case, where the part has its own share of the counts.
    count: Option<Vec<f64>>,
}

impl Part {
    fn whole_cases(cases: Vec<u32>) -> Self {
        Self { cases, count: None }
    }

    pub(super) fn among(rows: Rows, keep: &dyn Fn(usize) -> bool) -> Self {
        Self { cases: rows.filter(keep), count: rows.count.map(Vec::from) }
    }

    /// This part of `whole`, which gives the weights, the clusters and any undivided counts.
    pub fn of<'a>(&'a self, whole: Rows<'a>) -> Rows<'a> {
        let mut rows = whole.pick(&self.cases);
        rows.count = self.count.as_deref().or(whole.count);
        rows
    }

    /// Deals rows into random folds of near-equal size: whole clusters together, counts binomially.
    pub fn folds(rows: Rows, folds: usize, random: &mut Generator) -> Vec<Part> {
        match (rows.cluster, rows.count) {
            (Some(cluster), count) => {
                let mut fold_of = vec![None; cluster_count(cluster)];
                rows.iter().for_each(|row| fold_of[cluster[row.at] as usize] = Some(0));
                let mut deck = Deck::new(fold_of.iter().flatten().count(), folds);
                fold_of.iter_mut().flatten().for_each(|fold| *fold = deck.deal(random) as u32);
                let parts = rows.partition(folds, |at| fold_of[cluster[at] as usize].unwrap_or(0));
                parts.into_iter().map(|cases| Part { cases, count: count.map(Vec::from) }).collect()
            }
            (None, Some(count)) => divide_counts(rows, count.len(), folds, random),
            (None, None) => {
                let mut parts = vec![Part::default(); folds];
                let mut deck = Deck::new(rows.len(), folds);
                rows.iter().for_each(|row| parts[deck.deal(random)].cases.push(row.at as u32));
                parts
            }
        }
    }
}

fn divide_counts(rows: Rows, cases: usize, folds: usize, random: &mut Generator) -> Vec<Part> {
    let mut shares = vec![vec![0.0; cases]; folds];
    for row in rows.iter() {
        let mut left = row.count as u64;
        for (fold, share) in shares.iter_mut().enumerate() {
            let chance = 1.0 / (folds - fold) as f64;
            let drawn = Binomial::new(left, chance).expect("the chance is in (0, 1]").sample(random);
            share[row.at] = drawn as f64;
            left -= drawn;
        }
    }
    shares
        .into_iter()
        .map(|share| Part { cases: rows.filter(|at| share[at] > 0.0), count: Some(share) })
        .collect()
}

/// Draws folds without replacement, so that their sizes differ by one at most.
struct Deck {
    places: Vec<u32>,
    left: u32,
}

impl Deck {
    fn new(cards: usize, folds: usize) -> Self {
        Self {
            places: (0..folds).map(|fold| ((cards + folds - 1 - fold) / folds) as u32).collect(),
            left: cards as u32,
        }
    }

    fn deal(&mut self, random: &mut Generator) -> usize {
        let mut card = random.random_range(0..self.left);
        let mut fold = 0;
        while card >= self.places[fold] {
            card -= self.places[fold];
            fold += 1;
        }
        self.places[fold] -= 1;
        self.left -= 1;
        fold
    }
}
