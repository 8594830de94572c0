//! Coverage and size on the test rows: overall, by group and by class.

use std::rc::Rc;

use super::fitted::{Fitted, Strata, fitted};
use super::scores::{class_names, true_class};
use crate::report::{Context, Section};
use crate::settings::conformal::BY_CLASS;
use crate::stats::conformal::Coverage;
use crate::stats::{Maybe, Rows, Undefined, mean};

/// The coverage flags share 5%: this for all test rows, …
const OVERALL_LEVEL: f64 = 0.01;
/// … this for the groups and classes together, …
const SLICES_LEVEL: f64 = 0.03;
/// … and this for the bins of size and of predicted value.
pub(super) const BINS_LEVEL: f64 = 0.01;

/// Some of the test rows.
#[derive(Clone)]
pub struct Slice {
    pub rows: u64,
    pub coverage: Maybe<Coverage>,
    pub size: Maybe<f64>,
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
    pub fitted: Rc<Fitted>,
    pub overall: Slice,
    /// The share of sets with no class, or of intervals with no width.
    pub empty: Maybe<f64>,
    /// The group columns, then the classes.
    pub breakdowns: Vec<Breakdown>,
    /// By case, for the test rows. Charts need no more digits, and a thousand classes are slow to size again.
    pub(super) sizes: Vec<f32>,
}

impl Slice {
    pub(super) fn measure(fitted: &Fitted, rows: Rows, size: impl Fn(usize) -> f64) -> Self {
        let no_rows = |_| Undefined::new("no test rows");
        let is_covered = |case| fitted.covered(case) == Some(true);
        let stratum = |case| fitted.design.stratum(case);
        Self {
            rows: rows.total(),
            coverage: Coverage::measure(rows, is_covered, &fitted.thresholds, stratum, fitted.alpha)
                .map_err(no_rows),
            size: mean(rows, size).map_err(no_rows),
            is_flagged: false,
        }
    }

    pub fn share(&self) -> Maybe<crate::stats::Estimate> {
        self.coverage.as_ref().map(|coverage| coverage.share).map_err(Undefined::clone)
    }
}

/// Flags slices by Bonferroni's rule, so that the chance of any false flag is at most `level`.
pub(super) fn flag<'a>(slices: impl Iterator<Item = &'a mut Slice>, level: f64) {
    let tested: Vec<&mut Slice> = slices.filter(|slice| slice.coverage.is_ok()).collect();
    let each = level / tested.len() as f64;
    for slice in tested {
        slice.is_flagged = slice.coverage.as_ref().is_ok_and(|coverage| coverage.is_too_low(each));
    }
}

impl Section for Evaluation {
    fn compute(cx: &Context) -> Self {
        Self::new(cx, fitted(cx))
    }
}

impl Evaluation {
    pub(super) fn new(cx: &Context, fitted: Rc<Fitted>) -> Self {
        let test = fitted.design.test();
        let mut sizes = vec![0.0; cx.predictions.known];
        test.iter().for_each(|row| sizes[row.at] = fitted.size(row.at));
        let mut overall = Slice::measure(&fitted, test, |case| sizes[case]);
        flag([&mut overall].into_iter(), OVERALL_LEVEL);
        let mut breakdowns = breakdowns(cx, &fitted, &sizes);
        let slices = breakdowns.iter_mut().flat_map(|breakdown| &mut breakdown.slices);
        flag(slices.map(|(_, slice)| slice), SLICES_LEVEL);
        let empty = mean(test, |case| f64::from(sizes[case] == 0.0));
        Self { overall, empty, breakdowns, sizes: sizes.iter().map(|&size| size as f32).collect(), fitted }
    }

    /// Every group and class with test rows, least covered first.
    pub fn ranked_slices(&self) -> Vec<(&Breakdown, &str, &Slice)> {
        let mut slices = Vec::new();
        for breakdown in &self.breakdowns {
            let tested = breakdown.slices.iter().filter(|(_, slice)| slice.rows > 0);
            slices.extend(tested.map(|(name, slice)| (breakdown, name.as_str(), slice)));
        }
        let share = |slice: &Slice| slice.share().map_or(1.0, |share| share.value);
        slices.sort_by(|a, b| share(a.2).total_cmp(&share(b.2)));
        slices
    }
}

fn breakdowns(cx: &Context, fitted: &Fitted, sizes: &[f64]) -> Vec<Breakdown> {
    let test = fitted.design.test();
    let divide = |column: &str, is_by_class, names: &[String], parts: Vec<Vec<u32>>| {
        let slices = parts.iter().map(|part| Slice::measure(fitted, test.pick(part), |case| sizes[case]));
        Breakdown { column: column.into(), is_by_class, slices: names.iter().cloned().zip(slices).collect() }
    };
    let mut groupings = cx.groups();
    if let Strata::Groups(own) = &fitted.design.strata
        && groupings.iter().all(|grouping| grouping.column != own.column)
    {
        groupings.push(Rc::clone(own));
    }
    let by_group = groupings.iter().map(|grouping| {
        let parts = test.partition(grouping.names.len(), |case| grouping.codes[case]);
        divide(&grouping.column, false, &grouping.names, parts)
    });
    let (model, names) = (&cx.predictions.model, class_names(&cx.predictions.model));
    let by_class = (!names.is_empty()).then(|| {
        let parts =
            test.partition(names.len(), |case| true_class(model, case).map_or(u32::MAX, |c| c as u32));
        divide(BY_CLASS, true, names, parts)
    });
    by_group.chain(by_class).collect()
}
