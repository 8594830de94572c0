//! The table by rating grade that credit validators file.

use super::{LEVEL, bin_all, forecasts};
use crate::report::subgroups::autocorrelation;
use crate::report::{Context, Section, WITH_OTHERS};
use crate::settings::calibration::{GRADE, GRADE_CUTS};
use crate::stats::InOrder;
use crate::stats::Maybe;
use crate::stats::calibration::{Bin, Binned, Binning, Bins, Edges, GradeTests};
use crate::stats::tails::widened_p;

#[derive(Clone, Debug, PartialEq)]
pub enum GradeSource {
    Column(String),
    Cuts,
    Tenths,
}

pub struct GradeResult {
    /// The column's value, or else the grade's number from 1.
    pub name: String,
    pub sums: Bin,
    pub tests: GradeTests,
    /// By the binomial test, corrected for the number of grades, and for rows that depend on each other.
    pub is_understated: bool,
}

pub struct Grades {
    pub source: GradeSource,
    /// By rising predicted rate. Empty unless the model is binary.
    pub grades: Vec<GradeResult>,
}

/// The column given or, without cut points, one whose name says that it holds grades.
pub fn grade_column(cx: &Context) -> Option<String> {
    if let Some(given) = cx.get(&GRADE) {
        return Some(given).filter(|given| !given.is_empty());
    }
    let sounds_like_grades = |column: &String| {
        let name = column.to_lowercase();
        name.split(|c: char| !c.is_alphanumeric()).any(|word| word == "grade" || word == "rating")
    };
    let has_few_values = |column: &String| {
        cx.exact_grouping(column).is_ok_and(|grouping| grouping.cuts.is_none() && grouping.names.len() <= 40)
    };
    let spare = cx.predictions.spare_columns();
    let mut names = spare.iter().map(|column| column.name().to_owned()).filter(sounds_like_grades);
    names.find(has_few_values).filter(|_| cx.get(&GRADE_CUTS).is_none())
}

impl Section for Grades {
    fn compute(cx: &Context) -> Self {
        let source = match (grade_column(cx), cx.get(&GRADE_CUTS)) {
            (Some(column), _) => GradeSource::Column(column),
            (None, Some(_)) => GradeSource::Cuts,
            (None, None) => GradeSource::Tenths,
        };
        let is_binary = cx.predictions.model.is_binary();
        let named = if is_binary { sums(cx, &source).unwrap_or_default() } else { Vec::new() };
        let level = LEVEL / named.len() as f64;
        let has_clusters = cx.predictions.cluster.is_some();
        let widening = is_binary.then(|| *autocorrelation(cx)).flatten().map_or(1.0, |found| found.widening);
        let grades = named.into_iter().map(|(name, sums)| {
            let tests = GradeTests::new(&sums);
            // With few clusters, only the test of the gap keeps its level.
            let p_value = if has_clusters { tests.binomial.max(sums.gap_tails().1) } else { tests.binomial };
            GradeResult { name, sums, tests, is_understated: widened_p(p_value, widening) < level }
        });
        let mut grades = Self { grades: grades.collect(), source };
        if cx.is_pooled() {
            grades.keep_findings(cx, &cx.unpooled().section());
        }
        grades
    }
}

impl Grades {
    /// Pooling neither loses a finding about enough rows, nor makes one where there was none.
    fn keep_findings(&mut self, cx: &Context, exact: &Self) {
        let found: Vec<&GradeResult> = exact.grades.iter().filter(|own| own.is_understated).collect();
        for shown in &mut self.grades {
            let holds = |own: &GradeResult| match self.source {
                GradeSource::Column(_) => shown.name.trim_end_matches(WITH_OTHERS) == own.name,
                GradeSource::Cuts | GradeSource::Tenths => {
                    shown.sums.low <= own.sums.low && own.sums.high <= shown.sums.high
                }
            };
            shown.is_understated = found
                .iter()
                .any(|own| if cx.is_too_few(own.sums.rows) { shown.is_understated } else { holds(own) });
        }
    }
}

fn sums(cx: &Context, source: &GradeSource) -> Maybe<Vec<(String, Bin)>> {
    let (forecasts, rows) = (forecasts(cx)?, cx.predictions.rows());
    let edges = Edges::at(cx.get(&GRADE_CUTS).unwrap_or_default());
    Ok(match source {
        GradeSource::Tenths => {
            let tenths = bin_all(cx, Bins { count: 10, binning: Binning::Mass })?;
            let is_understated = |bin: &Bin| GradeTests::new(bin).binomial < LEVEL / tenths.bins.len() as f64;
            // A finding is worth more than keeping clear of the diagram's bins.
            let has_finding = cx.is_pooled() && tenths.bins.iter().any(is_understated);
            let bins = if has_finding { cx.shown(&tenths) } else { tenths.pooled(&mut cx.bin_cuts()) }.bins;
            (1..).map(|number: u32| number.to_string()).zip(bins).collect()
        }
        GradeSource::Cuts => {
            let bins = cx.shown(&Binned::new(forecasts, rows, &edges)?).bins;
            bins.into_iter().map(|bin| ((edges.find(bin.high) + 1).to_string(), bin)).collect()
        }
        GradeSource::Column(column) => {
            let Ok(grouping) = cx.grouping(column) else { return Ok(Vec::new()) };
            let members = rows.partition(grouping.names.len(), |at| grouping.code(at));
            let total = |cases: &[u32]| Binned::new(forecasts, rows.pick(cases), &Edges::equal_width(1)).ok();
            let named = grouping
                .names
                .iter()
                .zip(members)
                .filter_map(|(name, cases)| Some((name.clone(), total(&cases)?.total)));
            let mut named: Vec<(String, Bin)> = named.collect();
            named.order_by(|a, b| a.1.predicted().total_cmp(&b.1.predicted()));
            named
        }
    })
}
