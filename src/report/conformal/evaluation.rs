//! Coverage and size on the test rows: overall, by group and by class.

use std::sync::Arc;

use super::fitted::{Fitted, Strata, fitted};
use super::scores::Measure;
use crate::report::calibration::overlap_widening;
use crate::report::{Context, Division, Section};
use crate::settings::conformal::BY_CLASS;
use crate::stats::conformal::{Coverage, Sums};
use crate::stats::rate;
use crate::stats::tails::{normal_above, normal_quantile};
use crate::stats::{Estimate, InOrder, StatResult, Undefined, mean};

/// The coverage flags share 5%: this for all test rows, …
const OVERALL_LEVEL: f64 = 0.01;
/// … this for the groups and classes together, …
const SLICES_LEVEL: f64 = 0.02;
/// … this for the bins of size and of predicted value, and the rest for the slice search.
pub(super) const BINS_LEVEL: f64 = 0.01;

/// Some of the test rows.
#[derive(Clone)]
pub struct Slice {
    pub rows: u64,
    pub coverage: StatResult<Coverage>,
    pub size: StatResult<f64>,
    /// Under-covered beyond chance, after correcting for the other slices, and by enough to matter.
    pub is_flagged: bool,
}

/// The test rows divided by a column, or by true class.
pub struct Breakdown {
    pub column: String,
    pub is_by_class: bool,
    pub slices: Vec<(String, Slice)>,
}

pub struct Evaluation {
    pub fitted: Arc<Fitted>,
    pub overall: Slice,
    /// There are weights, and without them the coverage is within chance of its target.
    pub holds_unweighted: bool,
    /// The share of sets with no class, or of intervals with no width.
    pub empty: StatResult<f64>,
    /// The group columns, then the classes.
    pub breakdowns: Vec<Breakdown>,
    pub(super) results: Results,
}

/// What each test row got, by case.
pub(super) struct Results {
    fitted: Arc<Fitted>,
    covered: Vec<bool>,
    /// Only for sets, since a thousand classes are slow to size again.
    set_sizes: Option<Vec<u16>>,
    /// How many times as much chance moves the coverage of forecasts that overlap.
    pub widening: f64,
}

impl Results {
    fn new(cx: &Context, fitted: Arc<Fitted>) -> Self {
        let (scores, test) = (&fitted.design.scores, fitted.design.test());
        let mut covered = vec![false; scores.cases()];
        test.iter().for_each(|row| covered[row.at] = fitted.covered(row.at) == Some(true));
        let fits = u16::try_from(cx.predictions.model.class_names().len()).is_ok();
        let set_sizes = (scores.measure == Measure::SetSize && fits).then(|| {
            let mut sizes = vec![0; scores.cases()];
            test.iter().for_each(|row| sizes[row.at] = fitted.size(row.at) as u16);
            sizes
        });
        let overlap = overlap_widening(cx, &|case| f64::from(fitted.covered(case) == Some(true)));
        Self { fitted, covered, set_sizes, widening: overlap.map_or(1.0, |found| found.widening) }
    }

    #[inline]
    pub fn size(&self, case: usize) -> f64 {
        self.set_sizes.as_ref().map_or_else(|| self.fitted.size(case), |sizes| f64::from(sizes[case]))
    }

    /// The test rows under each code below `count`, measured in one pass. Other codes are left out.
    pub fn slices(&self, count: usize, code: impl Fn(usize) -> u32) -> Vec<Slice> {
        let Fitted { design, thresholds, alpha, .. } = &*self.fitted;
        let (test, mut sums) = (design.test(), vec![Sums::default(); count]);
        for row in test.iter() {
            if let Some(sums) = sums.get_mut(code(row.at) as usize) {
                let stratum = (thresholds.len() > 1).then(|| design.stratum(row.at));
                sums.add(row, self.covered[row.at], self.size(row.at), stratum);
            }
        }
        let parts = test.cluster.map(|_| test.partition(count, code));
        let slice = |(at, sums): (usize, &Sums)| {
            let clustered = parts.as_ref().map(|parts| (test.pick(&parts[at]), &self.covered[..]));
            let coverage = Coverage::new(sums, clustered, thresholds, *alpha);
            Slice { rows: sums.rows, coverage, size: sums.mean_size(), is_flagged: false }
        };
        sums.iter().enumerate().map(slice).collect()
    }
}

impl Slice {
    pub fn share(&self) -> StatResult<Estimate> {
        self.coverage.as_ref().map(|coverage| coverage.share).map_err(Undefined::clone)
    }
}

impl Breakdown {
    /// The value of `mondrian` that gives each slice its own threshold.
    pub fn setting(&self) -> String {
        // Columns are found in any letter case, which keeps a group column called "class" within reach.
        if self.column == BY_CLASS && !self.is_by_class {
            BY_CLASS.to_uppercase()
        } else {
            self.column.clone()
        }
    }

    pub fn has_own_thresholds(&self, fitted: &Fitted) -> bool {
        match &fitted.design.strata {
            Strata::Pooled => false,
            Strata::Classes => self.is_by_class,
            Strata::Groups(grouping) => !self.is_by_class && grouping.column == self.column,
        }
    }
}

/// Flags slices by Bonferroni's rule, so that the chance of any false flag is at most `level`.
/// Gives the level of each test.
pub(super) fn flag<'a>(slices: impl Iterator<Item = &'a mut Slice>, level: f64, widening: f64) -> f64 {
    let tested: Vec<&mut Slice> = slices.filter(|slice| slice.coverage.is_ok()).collect();
    let each = level / tested.len() as f64;
    let each =
        if widening > 1.0 && each < 0.5 { normal_above(-normal_quantile(each) * widening) } else { each };
    for slice in tested {
        slice.is_flagged = slice.coverage.as_ref().is_ok_and(|coverage| coverage.is_too_low(each));
    }
    each
}

impl Section for Evaluation {
    fn compute(cx: &Context) -> Self {
        Self::new(cx, fitted(cx))
    }
}

impl Evaluation {
    pub(super) fn new(cx: &Context, fitted: Arc<Fitted>) -> Self {
        let results = Results::new(cx, Arc::clone(&fitted));
        let mut overall = results.slices(1, |_| 0).remove(0);
        flag([&mut overall].into_iter(), OVERALL_LEVEL, results.widening);
        let breakdowns = breakdowns(cx, &results);
        let empty = mean(fitted.design.test(), |case| f64::from(results.size(case) == 0.0));
        let mut plain = fitted.design.test();
        let holds_unweighted = plain.weight.take().is_some()
            && rate(plain, |case| f64::from(results.covered[case])).is_ok_and(|share| {
                share.widened(2.0).interval.is_some_and(|(_, high)| high >= fitted.alpha.complement().value())
            });
        Self { fitted, overall, holds_unweighted, empty, breakdowns, results }
    }

    /// Every group and class with test rows, least covered first.
    pub fn ranked_slices(&self) -> Vec<(&Breakdown, &str, &Slice)> {
        let mut slices = Vec::new();
        for breakdown in &self.breakdowns {
            let tested = breakdown.slices.iter().filter(|(_, slice)| slice.rows > 0);
            slices.extend(tested.map(|(name, slice)| (breakdown, name.as_str(), slice)));
        }
        let share = |slice: &Slice| slice.share().map_or(1.0, |share| share.value);
        slices.order_by(|a, b| share(a.2).total_cmp(&share(b.2)));
        slices
    }
}

fn breakdowns(cx: &Context, results: &Results) -> Vec<Breakdown> {
    let named = |column: &str, is_by_class, names: &[String], slices: Vec<Slice>| Breakdown {
        column: column.into(),
        is_by_class,
        slices: names.iter().cloned().zip(slices).collect(),
    };
    let mut groupings = cx.exact_groups();
    if let Strata::Groups(own) = &results.fitted.design.strata
        && groupings.iter().all(|grouping| grouping.column != own.column)
    {
        groupings.push(Arc::clone(own));
    }
    let by_group = groupings.iter().map(|grouping| {
        let slices = results.slices(grouping.names.len(), |case| grouping.code(case));
        named(&grouping.column, false, &grouping.names, slices)
    });
    let (model, names) = (&cx.predictions.model, cx.predictions.model.class_names());
    let class = |case| model.true_class(case).map_or(u32::MAX, |class| class as u32);
    let by_class =
        (!names.is_empty()).then(|| named(BY_CLASS, true, names, results.slices(names.len(), class)));
    let mut exact: Vec<Breakdown> = by_group.chain(by_class).collect();
    let slices = exact.iter_mut().flat_map(|breakdown| &mut breakdown.slices);
    let level = flag(slices.map(|(_, slice)| slice), SLICES_LEVEL, results.widening);
    if !cx.is_pooled() {
        return exact;
    }
    let test = results.fitted.design.test();
    let pool = |own: &Breakdown, own_code: &dyn Fn(usize) -> u32, division: Division| {
        let has_finding = |case: usize| {
            let slice = &own.slices[own_code(case) as usize].1;
            slice.is_flagged && !cx.is_too_few(slice.rows)
        };
        let pools = cx.pools(&[division], test, &has_finding).remove(0);
        let place = |case: usize| pools.places[(division.code)(case) as usize];
        let mut slices = results.slices(pools.names.len(), place);
        for slice in &mut slices {
            slice.is_flagged = slice.coverage.as_ref().is_ok_and(|coverage| coverage.is_too_low(level));
        }
        test.iter()
            .filter(|row| has_finding(row.at))
            .for_each(|row| slices[place(row.at) as usize].is_flagged = true);
        named(&own.column, own.is_by_class, &pools.names, slices)
    };
    let by_group = groupings.iter().zip(&exact).filter_map(|(grouping, own)| {
        let shown = cx.grouping(&grouping.column).ok()?;
        Some(pool(
            own,
            &|case| grouping.code(case),
            Division { names: &shown.names, code: &|case| shown.code(case) },
        ))
    });
    let by_class = exact.get(groupings.len()).map(|own| pool(own, &class, Division { names, code: &class }));
    by_group.chain(by_class).collect()
}
