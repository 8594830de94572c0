//! What is particular to censored outcomes: what cannot be done with them, and whether their one assumption holds.

use super::{Context, Figures};
use crate::Error;
use crate::predictions::Censored;
use crate::settings::columns::DURATION;
use crate::stats::calibration::Forecasts;
use crate::stats::survival::{End, FollowUp};
use crate::stats::{Check, Defined, Difference, StatResult, Undefined, mean};

/// Why an analysis that needs each row's own outcome is withheld.
pub const UNKNOWN: Undefined = Undefined::fixed("it needs every row’s outcome, and a censored row has none");

/// The names that a script may look for among the figures.
const WITHHELD: [&str; 4] =
    ["calibration.mcb", "calibration.smece", "conformal.coverage", "selective.threshold"];

/// A sound model's report should not carry this warning, and it is no part of the verdict's 5%.
const LEVEL: f64 = 0.002;

impl Censored {
    pub fn forecasts(&self) -> Forecasts<'_> {
        Forecasts { follow_up: Some(&self.follow_up), ..self.risk.forecasts() }
    }
}

impl Context {
    /// Refuses an analysis that needs every row's outcome. `what` begins a sentence.
    pub fn require_uncensored(&self, what: &str) -> Result<(), Error> {
        match self.predictions.model.censored() {
            Some(_) => Err(Error::new(format!(
                "{what} is withheld: {UNKNOWN}. Leaving such rows out would overstate the risk."
            ))),
            None => Ok(()),
        }
    }
}

pub(super) fn withheld_figures(out: &mut Figures) {
    WITHHELD.into_iter().for_each(|name| _ = out.add(name, StatResult::<f64>::Err(UNKNOWN)));
}

/// Censoring that goes with the predicted risk, by enough to move the observed risk or the scores.
#[derive(Clone, Copy)]
pub struct UnevenCensoring {
    pub takes_high_risks: bool,
    /// The observed risk from all the rows at once, and put together from bins of like predictions.
    pub observed: [f64; 2],
}

/// By the score test of Cox's regression of censoring on the predicted risk.
pub fn uneven_censoring(cx: &Context) -> Option<UnevenCensoring> {
    *cx.cached("", || {
        let (model, binned) = (cx.predictions.model.censored()?, cx.verdict_binned());
        let (binned, timeline) =
            (binned.defined().ok()?, model.follow_up.timeline(cx.predictions.rows()).ok()?);
        let observed = [binned.total.observed(), binned.summed().total.observed()];
        let (rows, p) = (timeline.rows(), timeline.pack(&model.risk.p));
        let (mut excess, mut sum, mut mass) = (vec![0.0; p.len()], 0.0, 0.0);
        for row in rows.iter().rev() {
            (sum, mass) = (sum + row.mass() * p[row.at], mass + row.mass());
            excess[row.at] = p[row.at] - sum / mass;
        }
        let censored = rows.filter(|place| timeline.end(place) == End::Censored);
        let difference = Difference::paired(rows.pick(&censored), &|_| 0.0, &|place| excess[place]).ok()?;
        let rate = mean(rows, |place| p[place]).ok()?;
        let tolerance = (0.25 * cx.limits().excellent).min(0.05 * rate.min(1.0 - rate));
        // The weights of the AUC and the Brier score should give back the mean prediction.
        let reweighted = (timeline.reweighted_mean(&p).ok()? - rate).abs();
        let check = Check {
            effect: (observed[0] - observed[1]).abs().max(reweighted),
            tolerance,
            p_value: difference.p_value(),
        };
        check.fails(LEVEL).then_some(UnevenCensoring { takes_high_risks: difference.value > 0.0, observed })
    })
}

/// The follow-up as it may really have been, if its times are few whole units: rounded down, up, or to the nearest.
pub(super) fn unrounded(cx: &Context) -> Option<[FollowUp; 3]> {
    let model = cx.predictions.model.censored()?;
    let step = model.step?;
    let rows = cx.predictions.first(cx.predictions.known);
    let times = cx.predictions.numbers(cx.predictions.roles.value(&DURATION)?)?;
    let times = &times[..cx.predictions.known];
    let is_cut_there = times.iter().all(|&time| time <= model.horizon);
    // The multiples of the golden ratio spread any run of rows evenly over a unit.
    let within = |case: usize| (case as f64 * 0.618_033_988_749_895).fract();
    Some([0.0, -1.0, -0.5].map(|start| {
        let row = |(case, &time): (usize, &f64)| match model.follow_up.end(case) {
            End::Survived if is_cut_there || time > model.horizon + step / 2.0 => {
                (time + step, End::Censored)
            }
            End::Survived => (time + step * (start + within(case)), End::Censored),
            end => ((time + step * (start + within(case))).max(0.0), end),
        };
        let (times, ends): (Vec<f64>, Vec<End>) = times.iter().enumerate().map(row).unzip();
        FollowUp::new(&times, &ends, model.horizon, rows)
    }))
}
