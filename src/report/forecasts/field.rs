//! Every model's score on every case, lined up.

use std::sync::Arc;

use itertools::Itertools;

use crate::predictions::{AllCases, Model, Predictions};
use crate::report::Context;
use crate::report::metrics::{Metric, WIS};
use crate::report::regression::scored_quantiles;
use crate::settings::forecasts::{BASELINE, SCALE_SERIES};
use crate::stats::forecasts::{LEAST_STRETCHES, Skill, persistence, relative_skills};
use crate::stats::{Difference, Rows, StatResult, Undefined, units_in_variance, variance_of_sum};
use crate::table::Values;

/// With fewer independent cases, a t interval says nothing.
const FEWEST_UNITS: f64 = 10.0;

pub(super) struct Field {
    /// The most telling proper score that all the models allow.
    pub metric: Metric,
    /// In the order of [`Context::models`].
    pub models: Vec<Arc<Predictions>>,
    pub baseline: Option<usize>,
    pub cases: AllCases,
    /// For each model, which of the sets of quantile levels it states.
    pub level_sets: Vec<usize>,
    /// By model, by the set of levels that it is cut down to, and by case. NaN where it has no forecast.
    scores: Vec<Vec<Values>>,
}

pub(super) fn field(cx: &Context) -> Arc<StatResult<Field>> {
    cx.cached("", || Field::new(cx))
}

impl Field {
    fn new(cx: &Context) -> StatResult<Self> {
        let models = cx.models().into_iter().map(|model| model.predictions).collect_vec();
        if models.len() < 2 || models[0].model.numeric().is_none() {
            return Err(Undefined::new("needs two models that predict a number"));
        }
        let mut proper = Metric::proper_for(&models[0].model).iter().copied();
        let metric = proper.find(|metric| models.iter().all(|own| metric.applies_to(&own.model)));
        let metric = metric.ok_or(Undefined::new("no proper score applies to all the models"))?;
        let cases = AllCases::new(&models.iter().map(|own| &**own).collect_vec());
        let levels = |model: &Model| {
            let stated = model.numeric().filter(|_| metric == WIS).map(scored_quantiles);
            stated.into_iter().flatten().map(|(level, _)| level).collect_vec()
        };
        let examples = models.iter().map(|own| &own.model).unique_by(|model| levels(model)).collect_vec();
        let set_of =
            |own: &Arc<Predictions>| examples.iter().position(|other| levels(other) == levels(&own.model));
        let lined_up = |(own, places): (&Arc<Predictions>, &Vec<Option<u32>>)| {
            let beside = |other: &&Model| {
                let cut = own.model.cut_down_to(other).filter(|_| metric == WIS);
                let model = cut.as_ref().unwrap_or(&own.model);
                let is_alike = levels(model).iter().all(|level| levels(other).contains(level));
                let mut scores = vec![f64::NAN; cases.sources.len()];
                if let Some(score) = metric.by_case(model).ok().filter(|_| is_alike) {
                    for (case, place) in places.iter().enumerate() {
                        place.iter().for_each(|&place| scores[place as usize] = score(case));
                    }
                }
                Arc::new(scores)
            };
            examples.iter().map(beside).collect()
        };
        let scores = models.iter().zip(&cases.places).map(lined_up).collect();
        let level_sets = models.iter().filter_map(set_of).collect();
        let baseline = cx.get(&BASELINE).and_then(|name| models.iter().position(|own| own.name == name));
        let mut field = Self { metric, models, baseline, cases, level_sets, scores };
        if cx.get(&SCALE_SERIES) == Some(true) {
            field.scale_series();
        }
        Ok(field)
    }

    /// A model's scores at all its levels.
    pub fn scores(&self, model: usize) -> &Values {
        &self.scores[model][self.level_sets[model]]
    }

    /// For each series, the sum of these models' finite scores, and of their weights.
    pub fn totals_by_series(&self, models: std::ops::Range<usize>) -> Vec<[f64; 2]> {
        let series = &self.cases.series;
        let mut totals = vec![[0.0; 2]; series.iter().max().map_or(0, |&last| last as usize + 1)];
        for scores in models.map(|model| self.scores(model)) {
            for row in self.cases.rows().iter().filter(|row| scores[row.at].is_finite()) {
                let [sum, mass] = &mut totals[series[row.at] as usize];
                (*sum, *mass) = (*sum + row.mass() * scores[row.at], *mass + row.mass());
            }
        }
        totals
    }

    /// Divides by the baseline's mean score in each series or, where it has none, by that of all the models. A series in
    /// which the baseline or most models score 0 has no scale, and so no say.
    fn scale_series(&mut self) {
        let all = self.totals_by_series(0..self.models.len());
        let each = (0..self.models.len()).map(|model| self.totals_by_series(model..model + 1)).collect_vec();
        let scale = |(series, &all): (usize, &[f64; 2])| {
            let present = each.iter().map(|own| own[series]).filter(|[_, mass]| *mass > 0.0);
            let is_flat = 2 * present.clone().filter(|[sum, _]| *sum == 0.0).count() > present.count();
            let base = self.baseline.map(|model| each[model][series]).filter(|[_, mass]| *mass > 0.0);
            match base.unwrap_or(all) {
                [sum, mass] if sum > 0.0 && !is_flat => sum / mass,
                _ => f64::INFINITY,
            }
        };
        let scales = all.iter().enumerate().map(scale).collect_vec();
        for scores in self.scores.iter_mut().flatten() {
            let cases = Arc::make_mut(scores).iter_mut().zip(&self.cases.series);
            cases
                .filter(|(score, _)| score.is_finite())
                .for_each(|(score, &series)| *score /= scales[series as usize]);
        }
    }

    /// `None` for a model that can be compared with no other on these rows.
    pub fn skills(&self, rows: Rows, least: u64) -> Vec<Option<Skill>> {
        let scores = |own: usize, other: usize| Arc::clone(&self.scores[own][self.level_sets[other]]);
        let skills = relative_skills(self.models.len(), rows, least, &scores);
        skills.into_iter().map(|skill| (skill.rivals > 0).then_some(skill)).collect()
    }

    /// The first model's score over the second's, on the cases and levels that they share.
    pub fn head_to_head(&self, pair: [usize; 2], rows: Rows) -> Option<f64> {
        let scores =
            |own: usize, other: usize| Arc::clone(&self.scores[pair[own]][self.level_sets[pair[other]]]);
        let skills = relative_skills(2, rows, 1, &scores);
        (skills[0].rivals > 0).then(|| (skills[0].log - skills[1].log).exp())
    }

    /// Whether two models share so few of the file's dates that what all the series had in common then could make their gap.
    pub fn share_few_rounds(&self, pair: [usize; 2], rows: Rows) -> bool {
        self.cases.overlap.as_ref().is_some_and(|overlap| {
            let is_shared = |case: usize| pair.iter().all(|&model| !self.scores(model)[case].is_nan());
            let fewest = overlap.lags + LEAST_STRETCHES as usize;
            let dates = |test: &dyn Fn(usize) -> bool| {
                rows.iter()
                    .filter(|row| test(row.at))
                    .map(|row| overlap.steps[row.at])
                    .unique()
                    .take(2 * fewest)
                    .count()
            };
            dates(&is_shared) < fewest && dates(&|_| true) == 2 * fewest
        })
    }

    /// One skill's logarithm, less another's if there is one, for a test at this level.
    pub fn difference(&self, own: &Skill, other: Option<&Skill>, rows: Rows, level: f64) -> Difference {
        let influence = |case: usize| own.influence[case] - other.map_or(0.0, |other| other.influence[case]);
        let telling = rows.filter(|case| influence(case) != 0.0);
        let (value, rows) = (own.log - other.map_or(0.0, |other| other.log), rows.pick(&telling));
        let (variance, units) = variance_of_sum(rows, influence);
        let persistence = self
            .cases
            .time
            .as_ref()
            .and_then(|time| persistence(rows, time, self.cases.overlap.as_ref(), &influence));
        // A small team or one large series can leave a few outcomes to carry the variance. How far those overlap cannot be
        // measured, so it is taken at its worst.
        let horizons = self.cases.overlap.as_ref().map_or(1, |own| own.lags + 1) as f64;
        let fewest = own.rows.min(other.map_or(u64::MAX, |other| other.rows)) as f64;
        let carrying = units_in_variance(rows, &influence).min(fewest) / horizons;
        let least = if carrying < FEWEST_UNITS { horizons.sqrt() } else { 1.0 };
        let error = (variance * units / (units - 1.0)).sqrt()
            * persistence.map_or(1.0, |found| found.widening_at(level)).max(least);
        let error = if units < FEWEST_UNITS || carrying < LEAST_STRETCHES && horizons > 1.0 {
            f64::INFINITY
        } else {
            error
        };
        Difference { value, error, freedom: (units - 1.0).min(carrying).max(1.0), slack: 0.0 }
    }
}
