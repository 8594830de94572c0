//! What forecasts have beyond other predictions: series, clusters, a scale, and cases that many models share.

use super::names::Name;
use std::sync::Arc;

use itertools::Itertools;

use super::read::{cluster_ids, ids_of};
use super::{MISSING_GROUP, Notice, Predictions, Roles, quoted};
use crate::settings::columns::*;
use crate::settings::key::Spec;
use crate::stats::Rows;
use crate::stats::forecasts::Overlap;

/// A larger horizon may count hours or days, and not the steps between dates.
const MOST_STEPS: usize = 12;
const CASES_PER_REVISION: usize = 20;

impl Roles {
    /// Whether a forecast of a number takes several rows.
    pub fn is_long_forecast(&self) -> bool {
        self.has_any(&[&QUANTILE_LEVEL, &DRAW_ID]) || self.has(&OUTPUT_TYPE) && self.has(&MEAN)
    }

    /// Whether an interval's ends are named for their own levels, as `lower_5` and `upper_95` are.
    pub fn are_bounds_quantiles(&self) -> bool {
        let numbers = |key| Some(Name::new(self.value(key)?)).filter(Name::is_numbered);
        numbers(&LOWER)
            .zip(numbers(&UPPER))
            .is_some_and(|(lower, upper)| !lower.numbers().eq(upper.numbers()))
    }

    /// Whether predictions and outcomes are ln(1 + x) of the file's.
    pub fn is_on_log_scale(&self) -> bool {
        self.settings.get(&TRANSFORM) == Some(Transform::Log)
    }

    /// A prediction or an outcome in the file's own units.
    pub fn as_in_file(&self) -> fn(f64) -> f64 {
        // A count comes back a hair off, and a bound would then shut out the outcome that lies on it.
        let back = |log: f64| {
            let (value, whole) = (log.exp_m1(), log.exp_m1().round());
            if (value - whole).abs() < 1e-12 * whole.max(1.0) { whole + 0.0 } else { value }
        };
        if self.is_on_log_scale() { back } else { |value| value }
    }

    /// A number for each of these table rows, equal where these columns are.
    pub(super) fn ids(&self, columns: &[&str], rows: &[u32]) -> Vec<u32> {
        let labels = columns.iter().filter_map(|name| self.find(name).ok()).map(|own| self.labels(own));
        ids_of(&labels.collect_vec(), rows)
    }

    fn overlap(&self, rows: &[u32], time: &[f64]) -> Option<Overlap> {
        let (lead, rank) = (self.column(&LEAD)?, date_ranks(time));
        let leads = self.ids(&[lead.name()], rows).into_iter().max()? as usize + 1;
        let origins = self.column(&ORIGIN).and_then(|column| column.times(&self.settings).ok()?);
        let furthest = match origins.filter(|_| self.value(&ORIGIN) != self.value(&TIME)) {
            Some(origins) => {
                let dated = rows
                    .iter()
                    .zip(time)
                    .map(|(&row, &time)| (time, origins[row as usize]))
                    .filter(|own| !own.1.is_nan());
                dated.map(|(time, origin)| rank(time).saturating_sub(rank(origin))).max()
            }
            None => self.numbers(lead).ok().and_then(|leads| {
                let leads =
                    rows.iter().map(|&row| leads.values[row as usize] as usize).unique().collect_vec();
                furthest_step(&leads, time)
            }),
        };
        Some(Overlap {
            series: self.ids(&self.values(&SERIES), rows),
            steps: time.iter().map(|&time| rank(time) as u32).collect(),
            lags: furthest.unwrap_or(0).max(leads) - 1,
        })
    }

    /// By table row. Forecasts that turn out to stand alone have none.
    pub(super) fn clusters(&self, rows: &[u32]) -> Option<Vec<u32>> {
        if self.clustered_by.is_empty() {
            return self.column(&CLUSTER).map(|column| cluster_ids(column, rows));
        }
        let ids = self.ids(&self.clustered_by.iter().map(String::as_str).collect_vec(), rows);
        Some(ids).filter(|ids| ids.last().is_some_and(|&last| last as usize + 1 < rows.len()))
    }
}

/// How many dates ahead the furthest horizon lies. Horizons count those steps, unless they are large, and all a whole number
/// of steps when taken as days, hours or minutes.
fn furthest_step(leads: &[usize], times: &[f64]) -> Option<usize> {
    let most = *leads.iter().max()?;
    let in_unit = |unit: f64, spacing: f64| {
        let is_whole = |steps: f64| (steps - steps.round()).abs() <= 0.05 * steps;
        (spacing > 1.5 * unit && leads.iter().all(|&lead| is_whole(lead as f64 * unit / spacing)))
            .then(|| (most as f64 * unit / spacing).round() as usize)
    };
    let spacing = (most > MOST_STEPS)
        .then(|| dates(times).windows(2).map(|pair| pair[1] - pair[0]).reduce(f64::min))
        .flatten();
    Some(
        spacing
            .and_then(|spacing| [86_400.0, 3600.0, 60.0].into_iter().find_map(|unit| in_unit(unit, spacing)))
            .unwrap_or(most),
    )
}

fn dates(times: &[f64]) -> Vec<f64> {
    let mut dates = times.iter().copied().filter(|date| !date.is_nan()).dedup().collect_vec();
    dates.sort_unstable_by(f64::total_cmp);
    dates.dedup();
    dates
}

/// The rank of any date among these.
pub(super) fn date_ranks(times: &[f64]) -> impl Fn(f64) -> usize + use<> {
    let dates = dates(times);
    move |date| dates.partition_point(|&other| other <= date)
}

impl Predictions {
    /// Counts the forecasts that repeat an earlier one's series, date, horizon and outcome. If many
    /// share all but the outcome, some column that tells series apart is unknown, and nothing can be said.
    pub fn duplicates(&self) -> Option<Notice> {
        let (roles, y) = (&self.roles, &self.model.numeric()?.y);
        (roles.has(&LEAD) && roles.has(&TIME)).then_some(())?;
        let key = [&SERIES as &dyn Spec, &TIME, &LEAD]
            .into_iter()
            .flat_map(|key| roles.values(key))
            .unique()
            .collect_vec();
        let (mut firsts, mut repeats, mut others) = (Vec::new(), Vec::new(), 0);
        for (case, id) in roles.ids(&key, &self.table_rows[..self.known]).into_iter().enumerate() {
            match firsts.get(id as usize) {
                None => firsts.push(y[case]),
                Some(&first) if first == y[case] => repeats.push(case),
                Some(_) => others += 1,
            }
        }
        let first = self.table_rows[*repeats.first().filter(|_| others * 10 < repeats.len())?];
        Some(Notice::warning(format!(
            "Duplicate forecasts: {} repeat an earlier one's {} and outcome, first on {}. Each is counted. If \
             they are other models', choose the column that names them.",
            repeats.len(),
            quoted(&key),
            self.table.place(first as usize)
        )))
    }

    /// `None` unless the cases are forecasts with a horizon and a time.
    pub fn overlap(&self) -> Option<Overlap> {
        self.roles.overlap(&self.table_rows, &self.time.as_ref()?.values)
    }

    /// Each case's series, and their names in order of first appearance. With no such column, there is one series.
    pub fn series(&self) -> (Vec<u32>, Vec<String>) {
        let (codes, columns) =
            (self.roles.ids(&self.roles.values(&SERIES), &self.table_rows), self.roles.columns(&SERIES));
        let mut names = Vec::new();
        for (&code, &row) in codes.iter().zip(self.table_rows.iter()) {
            if code as usize == names.len() {
                let cells = columns.iter().map(|column| column.text(row as usize));
                names.push(
                    cells.map(|cell| if cell.is_empty() { MISSING_GROUP.into() } else { cell }).join(", "),
                );
            }
        }
        (codes, names)
    }
}

/// Every case with an outcome that any of some models predicts.
pub struct AllCases {
    /// For each model, by its own case, the place here. `None` for a case that cannot be matched.
    pub places: Vec<Vec<Option<u32>>>,
    /// By place: the first model that has the case, and its case there.
    pub sources: Vec<(usize, usize)>,
    /// The models that give so many cases another outcome that the rest would be no fair sample. They have no places.
    pub differing: Vec<usize>,
    pub series: Vec<u32>,
    pub time: Option<Vec<f64>>,
    pub overlap: Option<Overlap>,
    weight: Option<Vec<f64>>,
    count: Option<Vec<f64>>,
    cluster: Option<Vec<u32>>,
}

impl AllCases {
    /// Cases are matched as for a pair. One to which a model gives another outcome than the first did is left out for it.
    pub fn new(models: &[&Predictions]) -> Self {
        let main = models[0];
        let keys = main.unique_ids(models).filter(|_| main.roles.has(&MODEL) && !main.roles.has(&RIVAL));
        let keys = keys.unwrap_or_else(|| models.iter().map(|model| main.keys_for(model)).collect());
        let (mut sources, mut seen, slack) =
            (Vec::new(), rustc_hash::FxHashMap::default(), main.outcome_slack());
        let (mut places, mut differing) = (Vec::new(), Vec::new());
        for (model, keys) in keys.iter().enumerate() {
            let mut others = 0;
            let place = |(case, &key): (usize, &u32)| {
                (key != u32::MAX).then_some(())?;
                let place = *seen.entry(key).or_insert_with(|| {
                    sources.push((model, case));
                    sources.len() as u32 - 1
                });
                let (first, its_case) = sources[place as usize];
                let is_same =
                    models[first].model.shares_outcome(its_case, &models[model].model, case, slack)?;
                others += usize::from(!is_same);
                is_same.then_some(place)
            };
            let mut own: Vec<Option<u32>> = keys.iter().enumerate().map(place).collect();
            if others * CASES_PER_REVISION > own.len() {
                own.fill(None);
                differing.push(model);
            }
            places.push(own);
        }
        let gather = |of: fn(&Predictions) -> Option<&Arc<Vec<f64>>>| -> Option<Vec<f64>> {
            sources.iter().map(|&(model, case)| Some(of(models[model])?[case])).collect()
        };
        let rows = sources.iter().map(|&(model, case)| models[model].table_rows[case]).collect_vec();
        let time = gather(|own| own.time.as_ref().map(|time| &time.values));
        Self {
            places,
            differing,
            series: main.roles.ids(&main.roles.values(&SERIES), &rows),
            overlap: time.as_ref().and_then(|time| main.roles.overlap(&rows, time)),
            time,
            weight: gather(|own| own.weight.as_ref()),
            count: gather(|own| own.count.as_ref()),
            cluster: main.roles.clusters(&rows),
            sources,
        }
    }

    pub fn rows(&self) -> Rows<'_> {
        let mut rows = Rows::weighted(self.sources.len(), self.count.as_ref(), self.weight.as_ref());
        rows.cluster = self.cluster.as_deref();
        rows
    }
}
