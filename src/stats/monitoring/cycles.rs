//! Errors that follow the day of the week, or the time of day. They recur, and are no noise that tests should allow for.

use rustc_hash::FxHashMap;
use statrs::function::beta::beta_reg;

use crate::stats::Rows;

const FEWEST_ROWS: f64 = 8.0;
const LEVEL: f64 = 0.001;

/// A cycle of equal steps. Times are seconds since 1970.
#[derive(Clone, Copy, PartialEq)]
pub struct Cycle {
    pub seconds: f64,
    phases: usize,
    /// The phase in which 1970 began.
    first: i64,
}

impl Cycle {
    /// From Monday.
    pub const WEEK: Self = Self { seconds: 86_400.0, phases: 7, first: 3 };
    /// From midnight, by three hours.
    pub const DAY: Self = Self { seconds: 10_800.0, phases: 8, first: 0 };

    fn step(self, time: f64) -> i64 {
        (time / self.seconds).floor() as i64
    }

    pub fn phase(self, time: f64) -> usize {
        (self.step(time) + self.first).rem_euclid(self.phases as i64) as usize
    }

    /// The mean in each phase, NaN for one with next to no rows, if they differ by more than single steps do among
    /// themselves: a one-way analysis of variance on the steps' means.
    pub fn means(self, rows: Rows, time: &[f64], value: &dyn Fn(usize) -> f64) -> Option<Vec<f64>> {
        let (mut steps, mut phases) = (FxHashMap::<i64, [f64; 2]>::default(), vec![[0.0; 2]; self.phases]);
        for row in rows.iter().filter(|row| !time[row.at].is_nan()) {
            for sums in
                [steps.entry(self.step(time[row.at])).or_default(), &mut phases[self.phase(time[row.at])]]
            {
                *sums = [sums[0] + row.mass(), sums[1] + row.mass() * value(row.at)];
            }
        }
        let explained = |&[mass, sum]: &[f64; 2]| if mass > 0.0 { sum * sum / mass } else { 0.0 };
        let whole = explained(&phases.iter().fold([0.0; 2], |all, own| [all[0] + own[0], all[1] + own[1]]));
        let [by_step, by_phase]: [f64; 2] =
            [steps.values().map(explained).sum(), phases.iter().map(explained).sum()];
        let present = phases.iter().filter(|sums| sums[0] > 0.0).count();
        let unexplained = (by_step - by_phase) / (by_step - whole);
        // Dates that are a week or more apart only stand for their periods.
        let span = steps.keys().max()? - steps.keys().min()?;
        let differs = steps.len() >= 2 * self.phases
            && steps.len() * self.phases * 5 > span as usize * 6
            && present > 1
            && (0.0..=1.0).contains(&unexplained)
            && beta_reg((steps.len() - present) as f64 / 2.0, (present - 1) as f64 / 2.0, unexplained)
                < LEVEL;
        let least = FEWEST_ROWS * rows.mass() / rows.total() as f64;
        differs.then(|| {
            phases.iter().map(|[mass, sum]| if *mass >= least { sum / mass } else { f64::NAN }).collect()
        })
    }
}
