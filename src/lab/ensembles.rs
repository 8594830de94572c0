//! One network, MC dropout and a deep ensemble, trained alike and compared over several seeds.

use itertools::Itertools;
use ndarray::Array2;

use super::experiment::slider;
use super::learning::{Data, Design, Loss, Model, Votes};
use super::parts::{categories, estimate, says, stream, tile, whiskers};
use super::phrases::{score, unfinished};
use super::worlds::Plane;
use super::{Experiment, Grades, Progress, Run, Sheet};
use crate::chart::{Axis, Chart, Format, Ink};
use crate::settings::key::Defaulted;
use crate::settings::{Settings, parse};
use crate::stats::Estimate;
use crate::stats::calibration::Forecasts;
use crate::view::{Heading, Panel, Table, TableRow, Value};

const MEMBERS: Defaulted<u32> = Defaulted {
    name: "members",
    default: "5",
    parse: parse::whole::<1, 10>,
    help: "Networks in the ensemble",
};
const PASSES: Defaulted<u32> =
    Defaulted { name: "passes", default: "10", parse: parse::whole::<1, 50>, help: "Dropout passes" };

pub const EXPERIMENT: Experiment = Experiment {
    key: "ensembles",
    title: "Ensembles against dropout",
    introduction: "The same networks learn two simulated classes, and are then used in three ways: one alone, \
                   one with dropout left on, and several together. One run would settle little, so there are eight.",
    training_keys: &[],
    viewing_keys: &[&MEMBERS, &PASSES],
    controls: |_| Vec::new(),
    recipe: &[
        "Each of eight seeds draws 120 training points and 500 test points, on either side of a wavy line or in a \
         patch of coin flips.",
        "Every network sees 16 fixed random waves of its own, has 24 hidden ReLU units, and takes 200 steps of Adam \
         with 10% dropout. So the ensemble’s members are held back from overfitting just as the dropout network is.",
        "Methods are compared seed by seed. One is called better only if the 95% interval of the difference leaves out 0.",
    ],
    start: |settings| Box::new(Ensembles((0..SEEDS).map(|number| Trial::new(settings, number)).collect())),
};

const PLANE: Plane = Plane { swing: 0.4, centre: [-0.4, 0.5], radius: 0.35 };
const DESIGN: Design = Design {
    inputs: 2,
    waves: Some((16, 3.0)),
    hidden: &[24],
    dropout: 0.1,
    loss: Loss::Logistic,
    batch: 24,
};
const SEEDS: usize = 8;
const STEPS: usize = 200;
const METHODS: [&str; 3] = ["One network", "MC dropout", "Ensemble"];

struct Ensembles(Vec<Trial>);

struct Trial {
    number: usize,
    training: Data,
    test: Data,
    /// Each network, and its logits on the test points. More are trained as they are asked for.
    networks: Vec<(Model, Array2<f64>)>,
}

impl Trial {
    fn new(settings: &Settings, number: usize) -> Self {
        let random = &mut stream(settings, &format!("points {number}"));
        let mut draw =
            |rows| Data::from_cases((0..rows).map(|_| PLANE.label(Plane::anywhere(random), random)));
        Self { number, training: draw(120), test: draw(500), networks: Vec::new() }
    }

    fn train_another(&mut self, settings: &Settings) {
        let purpose = format!("network {} {}", self.number, self.networks.len());
        let mut model = Model::new(DESIGN, stream(settings, &purpose));
        model.train(&self.training, STEPS, 0.02);
        let logits = model.predict(&self.test.x);
        self.networks.push((model, logits));
    }

    fn grades(&self, settings: &Settings) -> [Grades; 3] {
        let members =
            self.networks.iter().take(settings.get(&MEMBERS) as usize).map(|own| own.1.clone()).collect_vec();
        let random = &mut stream(settings, &format!("passes {}", self.number));
        let passes = self.networks[0].0.sample(&self.test.x, settings.get(&PASSES) as usize, random);
        [&members[..1], &passes, &members]
            .map(|logits| Grades::new(Forecasts::new(&Votes::of_logits(logits).mean, &self.test.y)))
    }
}

impl Ensembles {
    /// How many of the networks that are wanted have been trained, and how many are wanted.
    fn progress(&self, settings: &Settings) -> (usize, usize) {
        let members = settings.get(&MEMBERS) as usize;
        (self.0.iter().map(|trial| trial.networks.len().min(members)).sum(), members * SEEDS)
    }
}

impl Run for Ensembles {
    fn advance(&mut self, settings: &Settings) -> Option<Progress> {
        let members = settings.get(&MEMBERS) as usize;
        self.0.iter_mut().find(|trial| trial.networks.len() < members)?.train_another(settings);
        let (done, all) = self.progress(settings);
        Some(Progress::new("Training the networks", done, all))
    }

    fn panels(&self, settings: &Settings) -> Vec<Panel> {
        let panel = Panel::new("ensembles", "Quality and cost, over eight seeds").controls([
            slider(&MEMBERS, [1.0, 10.0, 1.0], settings),
            slider(&PASSES, [1.0, 50.0, 1.0], settings),
        ]);
        let (done, all) = self.progress(settings);
        vec![match done < all {
            true => panel.finding(unfinished(done, all, "networks")),
            false => fill(panel, &self.0.iter().map(|trial| trial.grades(settings)).collect_vec(), settings),
        }]
    }

    fn sheet(&self, _: &Settings, _: &str) -> Option<Sheet> {
        None
    }
}

fn fill(panel: Panel, grades: &[[Grades; 3]], settings: &Settings) -> Panel {
    let over_seeds =
        |figure: &dyn Fn(&[Grades; 3]) -> f64| estimate(&grades.iter().map(figure).collect_vec());
    let loss = [0, 1, 2].map(|at| over_seeds(&|own| own[at].log_loss));
    let ece = [0, 1, 2].map(|at| over_seeds(&|own| own[at].ece()));
    let against = |rival: usize| {
        let Estimate { value, interval } = over_seeds(&|own| own[rival].log_loss - own[2].log_loss);
        match interval {
            Some((low, _)) if low > 0.0 => format!("better by {} than", score(value)),
            Some((_, high)) if high < 0.0 => format!("worse by {} than", score(-value)),
            _ => "within chance of".into(),
        }
    };
    let text = format!(
        "On average the ensemble’s log loss is {} MC dropout’s, and {} one network’s.",
        against(1),
        against(0)
    );
    let chart = |id, title, figures| {
        Chart::new(id, title, categories("", &METHODS), Axis::new(title, Format::Score)).mark(whiskers(
            "Mean and 95% interval",
            Ink::Accent,
            figures,
        ))
    };
    let (members, passes) = (u64::from(settings.get(&MEMBERS)), u64::from(settings.get(&PASSES)));
    let costs = [[1, 1], [1, passes], [members, members]];
    let headings = [
        Heading::text("Method"),
        Heading::number("ECE", Format::Score),
        Heading::number("Networks trained", Format::Count),
        Heading::number("Passes per case", Format::Count),
    ];
    let row = |at: usize| {
        TableRow::new(
            [Value::text(METHODS[at]), Value::of(ece[at])].into_iter().chain(costs[at].map(Value::of)),
        )
    };
    panel
        .charts([chart("log-loss", "Log loss", loss), chart("ece", "ECE", ece)])
        .tiles([0, 1, 2].map(|at| tile(METHODS[at], loss[at], Format::Score).detail("log loss")))
        .finding(says(text).advice(
            "The methods share each seed’s data, so their differences are surer than the whiskers suggest.",
        ))
        .table(Table::new("costs", "What each costs", headings, [0, 1, 2].map(row)))
        .methods(&["log-loss", "ece"])
}
