//! How the two parts of uncertainty are distributed, apart and together.

use std::sync::Arc;

use super::decomposition::{Decomposition, described};
use crate::report::Context;
use crate::stats::Maybe;
use crate::stats::regression::{Bar, Grid, Histogram, Sketch, tally};
use crate::table::Values;

const BARS: usize = 20;
const CELLS: usize = 22;

/// Variances can span many powers of ten, so a number's uncertainty is shown as standard deviations.
pub struct Spread {
    /// Total, aleatoric and epistemic.
    pub histograms: [Option<Histogram>; 3],
    pub density: Option<Density>,
    /// The median over rows of the epistemic part's share of the two.
    pub typical_share: Option<f64>,
}

pub struct Density {
    pub aleatoric: Grid,
    pub epistemic: Grid,
    /// Row by row of epistemic bins.
    pub cells: Vec<Bar>,
}

pub fn spread(cx: &Context) -> Arc<Spread> {
    cx.cached("", || {
        let (parts, rows) = (cx.section::<Decomposition>(), described(&cx.predictions));
        let is_numeric = cx.predictions.model.event().is_none();
        let shown = |values: &Values, case: usize| {
            if is_numeric { values[case].max(0.0).sqrt() } else { values[case] }
        };
        let ranges = [&parts.total, &parts.aleatoric, &parts.epistemic].map(|values: &Maybe<Values>| {
            let values = values.clone().ok()?;
            let range = Sketch::new(rows, |case| shown(&values, case))?.range();
            Some((values, range))
        });
        let ends = ranges.iter().flatten().map(|(_, range)| *range);
        let shared = ends.reduce(|a, b| (a.0.min(b.0), a.1.max(b.1))).map(|range| Grid::new(range, BARS));
        let histograms = ranges.each_ref().map(|found| {
            let (values, _) = found.as_ref()?;
            Some(Histogram::on(shared?, rows, |case| shown(values, case)))
        });
        let density = ranges[1].as_ref().zip(ranges[2].as_ref()).map(|((x, x_range), (y, y_range))| {
            let (aleatoric, epistemic) = (Grid::new(*x_range, CELLS), Grid::new(*y_range, CELLS));
            let cell = |case| epistemic.bin(shown(y, case)) * aleatoric.bins + aleatoric.bin(shown(x, case));
            Density { aleatoric, epistemic, cells: tally(rows, aleatoric.bins * epistemic.bins, cell) }
        });
        let both = parts.aleatoric.as_ref().ok().zip(parts.epistemic.as_ref().ok());
        let shares = both
            .and_then(|(noise, doubt)| Sketch::new(rows, |case| doubt[case] / (noise[case] + doubt[case])));
        Spread { histograms, density, typical_share: shares.map(|shares| shares.quantile(0.5)) }
    })
}
