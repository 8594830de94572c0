//! The experiment that is set up, with the panels and downloads that all experiments share.

use itertools::Itertools;

use super::{Experiment, Link, Progress, Run, Sheet};
use super::{
    active_learning, conformal, deployment, ensembles, exchangeability, forecasts, guarantee, marginal,
    overconfidence, recalibrators, regression, two_kinds,
};
use crate::Error;
use crate::export::Artifact;
use crate::export::share::iframe;
use crate::settings::Settings;
use crate::settings::general::SEED;
use crate::settings::key::Spec;
use crate::view::{Control, Download, Input, Panel};

/// The first is the default.
pub const EXPERIMENTS: [&Experiment; 12] = [
    &overconfidence::EXPERIMENT,
    &two_kinds::EXPERIMENT,
    &regression::EXPERIMENT,
    &active_learning::EXPERIMENT,
    &guarantee::EXPERIMENT,
    &forecasts::EXPERIMENT,
    &recalibrators::EXPERIMENT,
    &ensembles::EXPERIMENT,
    &exchangeability::EXPERIMENT,
    &conformal::EXPERIMENT,
    &deployment::EXPERIMENT,
    &marginal::EXPERIMENT,
];

/// For hosts that do not listen for the frame's own height.
const FRAME_HEIGHT: u32 = 900;

pub struct Bench {
    setup: Setup,
    run: Box<dyn Run>,
}

/// A link, checked.
struct Setup {
    experiment: &'static Experiment,
    settings: Settings,
    link: Link,
}

impl Setup {
    fn parse(fragment: &str) -> Result<Self, Error> {
        let link = Link::parse(fragment);
        let experiment = experiment(link.get("experiment").unwrap_or(EXPERIMENTS[0].key))?;
        let mut settings = Settings::default();
        for name in link.0.iter().map(|(name, _)| name.as_str()).unique() {
            let values = link.0.iter().filter(|pair| pair.0 == name).map(|pair| pair.1.clone()).collect_vec();
            match name {
                "experiment" => {}
                _ if Link::PRESENTATION.contains(&name) => {}
                _ => settings.set_key(key(experiment, name)?, values)?,
            }
        }
        link.presentation()?;
        Ok(Self { experiment, settings, link })
    }

    fn trains_like(&self, other: &Self) -> bool {
        let mut names = self.experiment.training_keys.iter().map(|key| key.name()).chain([SEED.name]);
        self.experiment.key == other.experiment.key
            && names.all(|name| self.settings.raw(name) == other.settings.raw(name))
    }
}

pub fn experiment(name: &str) -> Result<&'static Experiment, Error> {
    EXPERIMENTS.into_iter().find(|experiment| experiment.key == name).ok_or_else(|| {
        let names = EXPERIMENTS.iter().map(|experiment| experiment.key).join(", ");
        Error::new(format!("There is no experiment called “{name}”. Choose one of {names}."))
    })
}

fn key(experiment: &Experiment, name: &str) -> Result<&'static dyn Spec, Error> {
    let keys = experiment.keys().collect_vec();
    keys.iter().copied().find(|key| key.name() == name).ok_or_else(|| {
        let names = keys.iter().map(|key| key.name()).join(", ");
        Error::new(format!("This experiment has no setting called “{name}”. It has {names}."))
    })
}

impl Bench {
    pub fn new(fragment: &str) -> Result<Self, Error> {
        let setup = Setup::parse(fragment)?;
        Ok(Self { run: (setup.experiment.start)(&setup.settings), setup })
    }

    /// Keeps what is trained if the new settings allow it. A refusal changes nothing.
    pub fn change(&mut self, fragment: &str) -> Result<(), Error> {
        let setup = Setup::parse(fragment)?;
        if !setup.trains_like(&self.setup) {
            self.run = (setup.experiment.start)(&setup.settings);
        }
        self.setup = setup;
        Ok(())
    }

    pub fn experiment(&self) -> &'static Experiment {
        self.setup.experiment
    }

    pub fn settings(&self) -> &Settings {
        &self.setup.settings
    }

    pub fn advance(&mut self) -> Option<Progress> {
        self.run.advance(&self.setup.settings)
    }

    /// The panels that show the run, without those around them.
    pub fn results(&self) -> Vec<Panel> {
        self.run.panels(&self.setup.settings)
    }

    pub fn panels(&self) -> Vec<Panel> {
        let Setup { experiment, settings, .. } = &self.setup;
        let reseed = Control::new(&SEED, "New data", Input::Reseed, settings.get(&SEED));
        let head = Panel::new("setup", experiment.title)
            .note(experiment.introduction)
            .controls((experiment.controls)(settings).into_iter().chain([reseed]));
        let recipe = Panel::new("recipe", "How this experiment is made")
            .notes(experiment.recipe.iter().map(ToString::to_string))
            .folded();
        let share = Panel::new("share", "Use this experiment")
            .note("Both carry the settings and the seed, so your readers get the same numbers.")
            .downloads([Download::snippet("link", "Link"), Download::snippet("embed", "Embed code")]);
        [head].into_iter().chain(self.results()).chain([recipe, share]).collect()
    }

    /// `page` is the Lab's own address.
    pub fn make(&self, name: &str, page: &str) -> Result<Artifact, Error> {
        let Experiment { key, title, .. } = self.setup.experiment;
        let mut link = Link::default().with("experiment", key);
        link.0.extend(self.setup.settings.pairs());
        let (ending, text) = match name {
            "link" => ("txt", format!("{page}#{}", link.fragment())),
            "embed" => {
                let link =
                    link.with("embed", "yes").with("theme", self.setup.link.get("theme").unwrap_or(""));
                let url = format!("{page}#{}", link.fragment());
                ("html", iframe(&url, &format!("Plumbline Lab: {title}"), FRAME_HEIGHT))
            }
            _ => ("csv", self.sheet(name)?.csv()),
        };
        Ok(Artifact { file_name: self.file_name(name, ending), text })
    }

    /// The address at which the dashboard beside `page` shows these predictions.
    pub fn open(&self, name: &str, page: &str) -> Result<String, Error> {
        let folder = page.rsplit_once('/').map_or(page, |(folder, _)| folder);
        Ok(self.sheet(name)?.address(&self.file_name(name, "csv"))?.url(folder))
    }

    fn sheet(&self, name: &str) -> Result<Sheet, Error> {
        let sheet = self.run.sheet(&self.setup.settings, name);
        sheet.ok_or_else(|| Error::new(format!("This experiment has no predictions called “{name}”.")))
    }

    fn file_name(&self, name: &str, ending: &str) -> String {
        format!("simulated-{}-{name}.{ending}", self.setup.experiment.key)
    }
}
