//! Three ways to choose which cases to label, where some cases are pure noise.

mod student;
mod view;

pub use student::Strategy;
use student::{Problem, Student};

use super::experiment::{between, slider};
use super::worlds::Plane;
use super::{Experiment, Progress, Run, Sheet};
use crate::settings::general::SEED;
use crate::settings::key::Defaulted;
use crate::settings::{Settings, parse};
use crate::stats::{Estimate, Rows, mean_with_interval};
use crate::view::{Panel, Tab};

const NOISE: Defaulted<f64> = Defaulted {
    name: "noise",
    default: "0.6",
    parse: |text| between(text, 0.0, 0.7),
    help: "Share of the pool that is noise",
};
const ROUNDS: Defaulted<u32> =
    Defaulted { name: "rounds", default: "12", parse: parse::whole::<1, 30>, help: "Rounds of 5 labels" };
const REPEATS: Defaulted<u32> =
    Defaulted { name: "repeats", default: "12", parse: parse::whole::<2, 20>, help: "Seeds to average" };

pub const EXPERIMENT: Experiment = Experiment {
    key: "active-learning",
    title: "Active learning",
    introduction: "Labels cost money, so an ensemble picks which simulated cases to have labelled: those its \
                   members disagree on (mutual information), those it is least sure of (entropy), or any at \
                   random. Some of the cases lie in a small patch where labels are coin flips.",
    training_keys: &[&NOISE, &ROUNDS, &REPEATS],
    viewing_keys: &[],
    controls: |settings| {
        vec![
            slider(&NOISE, [0.0, 0.7, 0.05], settings),
            slider(&ROUNDS, [1.0, 30.0, 1.0], settings),
            slider(&REPEATS, [2.0, 20.0, 1.0], settings),
        ]
    },
    recipe: &[
        "Each seed draws a pool of 400 unlabelled points, on either side of a wavy line or in the noisy patch. \
         The three strategies share that pool, its first 10 labels and their networks' first weights.",
        "Each strategy has four networks, with 16 fixed random waves of the inputs and 16 hidden ReLU units. \
         In every round it labels the five points that it ranks highest, and each network takes 30 more steps \
         of Adam.",
        "Accuracy is measured on 300 test points outside the patch. Strategies are compared seed by seed, and \
         one is called better only if the 95% interval of the difference leaves out 0.",
    ],
    start: |settings| Box::new(ActiveLearning::new(settings)),
};

const PLANE: Plane = Plane { swing: 0.45, centre: [-0.3, 0.55], radius: 0.12 };
const SHEET: &str = "predictions";

pub struct ActiveLearning {
    trials: Vec<Trial>,
    rounds: usize,
    /// How many times a trial has been trained. They take turns, so that the curves grow together.
    turns: usize,
}

/// One seed's problem, and a student for each strategy.
struct Trial {
    problem: Problem,
    students: [Student; 3],
}

impl ActiveLearning {
    pub fn new(settings: &Settings) -> Self {
        let seed = settings.get(&SEED);
        let trial = |number| Trial {
            problem: Problem::new(settings.get(&NOISE), seed, number),
            students: Strategy::ALL.map(|strategy| Student::new(strategy, seed, number)),
        };
        let trials = (0..settings.get(&REPEATS)).map(trial).collect();
        Self { trials, rounds: settings.get(&ROUNDS) as usize, turns: 0 }
    }

    /// How many points each curve has so far. The first comes before any choice.
    fn stages(&self) -> usize {
        self.turns / self.trials.len()
    }

    fn is_finished(&self) -> bool {
        self.stages() > self.rounds
    }

    fn over_seeds(&self, value: impl Fn(&Trial) -> f64) -> Estimate {
        mean_with_interval(Rows::first(self.trials.len()), |at| value(&self.trials[at]))
            .expect("there are seeds")
    }

    pub fn accuracy(&self, strategy: Strategy, stage: usize) -> Estimate {
        self.over_seeds(|trial| trial.student(strategy).accuracies[stage])
    }

    /// How much more accurate the first strategy ends than the second.
    pub fn lead(&self, first: Strategy, second: Strategy) -> Estimate {
        let end = |trial: &Trial, strategy| trial.student(strategy).accuracies[self.rounds];
        self.over_seeds(|trial| end(trial, first) - end(trial, second))
    }

    /// The share of the labels chosen by this stage, from 1, that lie in the noise.
    pub fn waste(&self, strategy: Strategy, stage: usize) -> Estimate {
        self.over_seeds(|trial| trial.student(strategy).waste(&trial.problem, stage))
    }
}

impl Trial {
    fn student(&self, strategy: Strategy) -> &Student {
        &self.students[strategy as usize]
    }
}

impl Run for ActiveLearning {
    fn advance(&mut self, _: &Settings) -> Option<Progress> {
        if self.is_finished() {
            return None;
        }
        let count = self.trials.len();
        let Trial { problem, students } = &mut self.trials[self.turns % count];
        students.iter_mut().for_each(|student| student.study(problem));
        self.turns += 1;
        Some(Progress::new("Labelling and training", self.turns, count * (self.rounds + 1)))
    }

    fn panels(&self, _: &Settings) -> Vec<Panel> {
        vec![view::curves(self), view::choices(self)]
    }

    fn sheet(&self, _: &Settings, name: &str) -> Option<Sheet> {
        let trial = &self.trials[0];
        let student = trial.student(Strategy::Information);
        let rest = trial.problem.pool.select(&student.unlabelled(&trial.problem));
        let regions =
            Plane::places(&rest).map(|place| if PLANE.is_noisy(place) { "noisy" } else { "elsewhere" });
        let sheet = Sheet::new(Tab::Uncertainty)
            .column("outcome", &rest.y)
            .members(&student.votes(&rest).members)
            .column("region", regions);
        (name == SHEET).then_some(sheet)
    }
}
