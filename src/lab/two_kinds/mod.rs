//! Noise and ignorance, told apart by a deep ensemble and by MC dropout.

mod close_up;
mod comparison;
mod view;

use ndarray::Array2;
use rand::RngExt;

use super::experiment::{between, slider};
use super::grades::average;
use super::learning::{Data, Design, Ensemble, Loss, Model, Votes};
use super::link::ADDED as ADDED_NAME;
use super::worlds::{Place, Plane};
use super::{Experiment, Progress, Run, Sheet};
use crate::settings::general::SEED;
use crate::settings::key::{Defaulted, Optional};
use crate::settings::{Settings, parse};
use crate::stats::random::generator;
use crate::stats::uncertainty::Parts;
use crate::view::{Panel, Tab};

const MEMBERS: Defaulted<u32> = Defaulted {
    name: "members",
    default: "5",
    parse: parse::whole::<2, 10>,
    help: "Networks in the ensemble",
};
const PASSES: Defaulted<u32> =
    Defaulted { name: "passes", default: "20", parse: parse::whole::<2, 50>, help: "Dropout passes" };
const RATE_OF_DROPOUT: Defaulted<f64> = Defaulted {
    name: "dropout",
    default: "0.3",
    parse: |text| between(text, 0.0, 0.7),
    help: "Dropout rate",
};
const X: Defaulted<f64> =
    Defaulted {
        name: "x1", default: "-0.5", parse: |text| between(text, -1.0, 1.0), help: "The point’s x₁"
    };
const Y: Defaulted<f64> =
    Defaulted {
        name: "x2", default: "0", parse: |text| between(text, -1.0, 1.0), help: "The point’s x₂"
    };
const ADDED: Optional<Vec<Place>> = Optional { name: ADDED_NAME, parse: places, help: "Added points" };

pub const EXPERIMENT: Experiment = Experiment {
    key: "two-kinds",
    title: "Two kinds of uncertainty",
    introduction: "Two simulated classes meet along a wavy line. Inside the circle, labels are coin flips. \
                   Right of the dashed line, there is no training data until you add some: click a map to put \
                   25 points there and train again.",
    training_keys: &[&MEMBERS, &ADDED, &RATE_OF_DROPOUT],
    viewing_keys: &[&PASSES, &X, &Y],
    controls: |settings| vec![slider(&MEMBERS, [2.0, 10.0, 1.0], settings)],
    recipe: &[
        "There are 360 training points to begin with, 120 of them placed in the circle on purpose. Added points \
         fall within 0.3 of the place you choose, and are labelled by the same rule as the rest.",
        "Each network sees 24 fixed random waves of the inputs, has two hidden layers of 24 ReLU units, and \
         takes 500 steps of Adam on batches of 32. Without the waves, ReLU networks carry on in straight lines \
         where they have no data, and tend to agree there.",
        "The dropout network silences some of its hidden units, in training and in every pass afterwards. \
         Figures come from 1,000 test points spread over the whole square.",
    ],
    start: |settings| Box::new(TwoKinds::new(settings)),
};

const PLANE: Plane = Plane { swing: 0.25, centre: [-0.5, 0.0], radius: 0.36 };
/// The empty region lies to the right of this.
const EDGE: f64 = 0.4;
const DESIGN: Design = Design {
    inputs: 2,
    waves: Some((24, 3.2)),
    hidden: &[24, 24],
    dropout: 0.0,
    loss: Loss::Logistic,
    batch: 32,
};

const STEPS: usize = 500;
const STEPS_AT_A_TIME: usize = 25;
const RATE: f64 = 0.01;
const POINTS_PER_PLACE: usize = 25;
const REACH: f64 = 0.3;
const MOST_PLACES: usize = 60;

fn places(text: &str) -> Result<Vec<Place>, String> {
    let place = |pair: &str| {
        let (x, y) = pair.split_once(',')?;
        Some([between(x.trim(), -1.0, 1.0).ok()?, between(y.trim(), -1.0, 1.0).ok()?])
    };
    let places: Option<Vec<Place>> = text.split('/').map(place).collect();
    places
        .filter(|places| places.len() <= MOST_PLACES)
        .ok_or_else(|| format!("up to {MOST_PLACES} places between −1 and 1, such as 0.7,0.2/-0.5,0"))
}

#[derive(Clone, Copy, PartialEq)]
pub enum Region {
    Noisy,
    Empty,
    Plain,
}

impl Region {
    fn of(place: Place) -> Self {
        match place {
            _ if PLANE.is_noisy(place) => Self::Noisy,
            [x, _] if x > EDGE => Self::Empty,
            _ => Self::Plain,
        }
    }

    fn name(self) -> &'static str {
        match self {
            Self::Noisy => "noisy",
            Self::Empty => "empty",
            Self::Plain => "elsewhere",
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Sampler {
    Ensemble,
    Dropout,
}

impl Sampler {
    /// It names the method's panel, maps and predictions.
    fn key(self) -> &'static str {
        match self {
            Self::Ensemble => "ensemble",
            Self::Dropout => "dropout",
        }
    }
}

pub struct TwoKinds {
    seed: u64,
    training: Data,
    test: Data,
    ensemble: Ensemble,
    dropout: Model,
    /// Once points are added: the first points alone, and the same ensemble trained on those.
    before: Option<(Data, Ensemble)>,
    steps: usize,
}

fn first_points(seed: u64) -> Vec<(Place, f64)> {
    let random = &mut generator(seed, "training");
    let case = |number| {
        let place = match number < 120 {
            true => PLANE.in_noise(random),
            false => Plane::somewhere(random, |place| Region::of(place) != Region::Empty),
        };
        PLANE.label(place, random)
    };
    (0..360).map(case).collect()
}

fn added_points(seed: u64, places: &[Place]) -> Vec<(Place, f64)> {
    let random = &mut generator(seed, "added");
    let case = |around: &Place| {
        let place = around.map(|at| random.random_range((at - REACH).max(-1.0)..(at + REACH).min(1.0)));
        PLANE.label(place, random)
    };
    places.iter().flat_map(|place| [place; POINTS_PER_PLACE]).map(case).collect()
}

impl TwoKinds {
    pub fn new(settings: &Settings) -> Self {
        let seed = settings.get(&SEED);
        let (first, added) =
            (first_points(seed), added_points(seed, &settings.get(&ADDED).unwrap_or_default()));
        let ensemble = Ensemble::new(DESIGN, settings.get(&MEMBERS) as usize, seed, "member");
        let random = &mut generator(seed, "test");
        Self {
            seed,
            before: (!added.is_empty()).then(|| (Data::from_cases(first.clone()), ensemble.clone())),
            training: Data::from_cases([first, added].concat()),
            test: Data::from_cases((0..1000).map(|_| PLANE.label(Plane::anywhere(random), random))),
            ensemble,
            dropout: Model::new(
                Design { dropout: settings.get(&RATE_OF_DROPOUT), ..DESIGN },
                generator(seed, "dropout"),
            ),
            steps: 0,
        }
    }

    fn is_finished(&self) -> bool {
        self.steps == STEPS
    }

    fn votes(&self, method: Sampler, x: &Array2<f64>, settings: &Settings) -> Votes {
        let passes = settings.get(&PASSES) as usize;
        Votes::of_logits(&match method {
            Sampler::Ensemble => self.ensemble.predict(x),
            Sampler::Dropout => self.dropout.sample(x, passes, &mut generator(self.seed, "passes")),
        })
    }

    pub fn test_votes(&self, method: Sampler, settings: &Settings) -> Votes {
        self.votes(method, &self.test.x, settings)
    }

    /// The ensemble's votes on the test points, had no points been added.
    pub fn votes_before(&self) -> Option<Votes> {
        self.before.as_ref().map(|(_, ensemble)| Votes::of_logits(&ensemble.predict(&self.test.x)))
    }

    /// The mean uncertainty of the test points in a region.
    pub fn within(&self, region: Region, votes: &Votes) -> Parts {
        let mean = |part: fn(&Parts) -> f64| {
            let all = Plane::places(&self.test).zip(&votes.parts);
            average(all.filter(|(place, _)| Region::of(*place) == region).map(|(_, parts)| part(parts)))
        };
        Parts {
            total: mean(|parts| parts.total),
            aleatoric: mean(|parts| parts.aleatoric),
            epistemic: mean(|parts| parts.epistemic),
        }
    }

    fn added_in(&self, region: Region) -> usize {
        let first = self.before.as_ref().map_or(&self.training, |(first, _)| first).rows();
        Plane::places(&self.training).skip(first).filter(|place| Region::of(*place) == region).count()
    }
}

impl Run for TwoKinds {
    fn advance(&mut self, _: &Settings) -> Option<Progress> {
        if self.is_finished() {
            return None;
        }
        let rate = RATE * (1.0 - self.steps as f64 / STEPS as f64);
        self.ensemble.train(&self.training, STEPS_AT_A_TIME, rate);
        self.dropout.train(&self.training, STEPS_AT_A_TIME, rate);
        if let Some((first, ensemble)) = &mut self.before {
            ensemble.train(first, STEPS_AT_A_TIME, rate);
        }
        self.steps += STEPS_AT_A_TIME;
        Some(Progress::new("Training the networks", self.steps, STEPS))
    }

    fn panels(&self, settings: &Settings) -> Vec<Panel> {
        view::panels(self, settings)
    }

    fn sheet(&self, settings: &Settings, name: &str) -> Option<Sheet> {
        let method = [Sampler::Ensemble, Sampler::Dropout].into_iter().find(|method| method.key() == name)?;
        let sheet = Sheet::new(Tab::Uncertainty)
            .column("outcome", &self.test.y)
            .members(&self.test_votes(method, settings).members)
            .column("region", Plane::places(&self.test).map(|place| Region::of(place).name()));
        Some(sheet)
    }
}
