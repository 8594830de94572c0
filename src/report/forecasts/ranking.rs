//! The models in order of relative skill, and which of them the rows can tell from the best.

use std::sync::Arc;

use itertools::Itertools;

use super::field::{Field, field};
use crate::report::Context;
use crate::report::calibration::LEVEL;
use crate::report::metrics::{Metric, RMSE};
use crate::settings::columns::LEAD;
use crate::stats::forecasts::{Overlap, Skill};
use crate::stats::{Check, Difference, Estimate, InOrder, Ordered, Rows, StatResult, Undefined};

/// The ranking gets half of the level, and the grid the other half.
pub(super) const LEVEL_OF_STANDINGS: f64 = LEVEL / 2.0;
/// A model that is less than this share worse than the best is not called behind it.
const NEGLIGIBLE: f64 = 0.01;
const MOST_ROWS_PER_SKIP: u64 = 100;
/// Series dominate when so few of them hold so much of the score.
const DOMINANT_SERIES: f64 = 0.4;
const DOMINANT_SCORE: f64 = 0.8;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Standing {
    Best,
    /// These rows cannot tell it from the best.
    Close,
    Behind,
    Unranked,
}

pub struct Entry {
    /// In [`Context::models`].
    pub place: usize,
    pub name: String,
    /// Over the baseline's, if there is one. Lower is better.
    pub skill: StatResult<Estimate>,
    pub standing: Standing,
    /// How many of its rows could not be scored, if that is enough to flatter it.
    pub skipped: Option<u64>,
}

/// A few series that make most of all the models' scores.
#[derive(Clone, Copy)]
pub struct Dominance {
    pub series: usize,
    pub of: usize,
    pub share: f64,
}

pub struct Ranking {
    pub metric: Metric,
    /// Best first.
    pub entries: Vec<Entry>,
    pub baseline: Option<String>,
    pub dominance: Option<Dominance>,
    /// The cases that any model forecasts, and those that all do.
    pub cases: [u64; 2],
    /// Some two ranked models could not be compared with each other.
    pub has_gaps: bool,
    /// The models that are not ranked, since they give the same cases other outcomes.
    pub differing: Vec<String>,
    pub do_levels_differ: bool,
    /// So what the series share cannot be told from a model's skill.
    pub is_one_round: bool,
}

/// Whether the file calls for a ranking: it holds forecasts, or more than two models that state distributions.
pub fn is_ranked(cx: &Context) -> bool {
    let are_forecasts = cx.predictions.roles.has(&LEAD) || cx.predictions.roles.is_long_forecast();
    let is_telling =
        |own: &Ranking| own.entries[0].standing == Standing::Best && (are_forecasts || own.metric != RMSE);
    cx.predictions.model.numeric().is_some()
        && (are_forecasts || cx.models().len() > 2)
        && ranking(cx).iter().any(is_telling)
}

pub fn ranking(cx: &Context) -> Arc<StatResult<Ranking>> {
    cx.cached("", || {
        let field = field(cx);
        let field = field.as_ref().as_ref().map_err(Undefined::clone)?;
        let rows = field.cases.rows();
        let skills = field.skills(rows, cx.least_rows());
        let entry = |(place, standing): (usize, Standing)| Entry {
            place,
            name: field.models[place].name.clone(),
            skill: estimate(field, &skills, place, rows),
            skipped: Some(
                field.models[place]
                    .skipped
                    .iter()
                    .filter(|own| !own.is_waiting)
                    .map(|own| own.count)
                    .sum::<u64>(),
            )
            .filter(|&count| count * MOST_ROWS_PER_SKIP > field.models[place].rows_used()),
            standing,
        };
        let mut entries = standings(field, &skills, rows, LEVEL_OF_STANDINGS)
            .into_iter()
            .enumerate()
            .map(entry)
            .collect_vec();
        let log = |entry: &Entry| skills[entry.place].as_ref().map_or(f64::INFINITY, |skill| skill.log);
        entries.order_by(|a, b| log(a).total_cmp(&log(b)));
        let shared = rows.filter(|case| (0..skills.len()).all(|model| !field.scores(model)[case].is_nan()));
        let ranked = skills.iter().flatten().count();
        Ok(Ranking {
            metric: field.metric,
            entries,
            baseline: field.baseline.map(|model| field.models[model].name.clone()),
            dominance: dominance(field),
            cases: [rows.total(), rows.pick(&shared).total()],
            differing: field.cases.differing.iter().map(|&place| field.models[place].name.clone()).collect(),
            has_gaps: skills.iter().flatten().any(|skill| skill.rivals + 1 < ranked),
            is_one_round: field.cases.overlap.as_ref().is_some_and(Overlap::is_one_round),
            do_levels_differ: !field.level_sets.iter().all_equal(),
        })
    })
}

/// A model's relative skill, over the baseline's if there is one, with its 95% interval.
pub(super) fn estimate(
    field: &Field,
    skills: &[Option<Skill>],
    model: usize,
    rows: Rows,
) -> StatResult<Estimate> {
    let own = skills[model].as_ref().ok_or(Undefined::new(
        "it shares no cases or no interval with another model, or its score is 0 or infinite",
    ))?;
    let base = field
        .baseline
        .map(|base| skills[base].as_ref().ok_or(Undefined::new("the baseline has no relative skill here")));
    let Estimate { value, interval } = field.difference(own, base.transpose()?, rows, LEVEL).estimate(LEVEL);
    Ok(Estimate { value: value.exp(), interval: interval.map(|(low, high)| (low.exp(), high.exp())) })
}

/// Any pair could have come out as the best and the one behind it, so all the pairs share the level.
pub(super) fn standings(field: &Field, skills: &[Option<Skill>], rows: Rows, level: f64) -> Vec<Standing> {
    let ranked = skills.iter().flatten().count();
    let level = level / (ranked * ranked.saturating_sub(1) / 2).max(1) as f64;
    let best = (0..skills.len())
        .filter_map(|model| Some((model, skills[model].as_ref()?)))
        .min_by(|a, b| a.1.log.total_cmp(&b.1.log));
    let standing = |model: usize| match skills[model].as_ref().zip(best) {
        None => Standing::Unranked,
        Some((_, (first, _))) if model == first => Standing::Best,
        // A third model's fortunes, where one of the two is absent, can make the whole gap. So can the cases,
        // if the two share none.
        Some((_, (first, _)))
            if field.head_to_head([model, first], rows).is_none_or(|ratio| ratio < 1.0 + NEGLIGIBLE) =>
        {
            Standing::Close
        }
        Some((_, (first, _))) if field.share_few_rounds([model, first], rows) => Standing::Close,
        Some((own, (first, best))) => {
            let [few, fewest] =
                [model, first].map(|at| field.metric.share_from_few_draws(&field.models[at].model));
            let gap = Difference {
                slack: (few - fewest).max(0.0),
                ..field.difference(own, Some(best), rows, level)
            };
            let check = Check { effect: gap.value.exp_m1(), tolerance: NEGLIGIBLE, p_value: gap.p_value() };
            if check.fails(level) { Standing::Behind } else { Standing::Close }
        }
    };
    (0..skills.len()).map(standing).collect()
}

fn dominance(field: &Field) -> Option<Dominance> {
    let totals = field.totals_by_series(0..field.models.len());
    let whole: f64 = totals.iter().map(|[sum, _]| sum).sum();
    let mass: f64 = totals.iter().map(|[_, mass]| mass).sum();
    let by_size = totals.iter().ordered_by(|a, b| (b[0] / b[1]).total_cmp(&(a[0] / a[1])));
    let (mut share, mut of_cases) = (0.0, 0.0);
    let last = by_size.filter(|own| own[1] > 0.0).position(|own| {
        (share, of_cases) = (share + own[0] / whole, of_cases + own[1] / mass);
        share >= DOMINANT_SCORE
    })?;
    let is_few = of_cases <= DOMINANT_SERIES || last == 0 && of_cases <= 0.5;
    is_few.then_some(Dominance { series: last + 1, of: totals.len(), share })
}
