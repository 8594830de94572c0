//! Several models in one file, compared on the cases that they share.

use super::LEVEL;
use super::classes::scores_by_case;
use crate::predictions::{Model, Predictions, Rival};
use crate::report::{Context, Section};
use crate::stats::calibration::{Binned, Binning, Bins, Forecasts, Ranked, auc_difference};
use crate::stats::tails::{Z_95, normal_quantile};
use crate::stats::{Estimate, Maybe, Undefined, mean, mean_with_interval, sorted_by};

/// A rival's scores less the main model's, on the cases that both predict.
pub struct Differences {
    pub rows: u64,
    pub brier: Estimate,
    pub log_loss: Estimate,
    pub auc: Maybe<Estimate>,
    /// The Brier difference is beyond chance, corrected for the number of rivals.
    pub is_clear: bool,
}

pub struct Contender {
    pub name: String,
    pub binned: Binned,
    /// In few enough bins of equal mass that several curves can share a chart.
    pub drawn: Binned,
    pub ranked: Ranked,
    pub brier: f64,
    pub log_loss: f64,
    /// For the main model, undefined.
    pub differences: Maybe<Differences>,
}

#[derive(Default)]
pub struct Rivals {
    /// The main model first. Empty without rivals.
    pub models: Vec<Contender>,
    /// Why any other is left out.
    pub remarks: Vec<String>,
}

impl Section for Rivals {
    fn compute(cx: &Context) -> Self {
        let main = &cx.predictions;
        if !main.has_rivals() || main.model.event().is_none() {
            return Self::default();
        }
        let ((rivals, remarks), main_losses) = (main.rivals(), Losses::new(main));
        let stretch = normal_quantile(1.0 - LEVEL / 2.0 / rivals.len().max(1) as f64) / Z_95;
        let mut contenders =
            Vec::from_iter(contender(cx, main, &main_losses, Err(Undefined::new("the main model"))));
        for rival in &rivals {
            let losses = Losses::new(&rival.predictions);
            let differences = differences(main, rival, [&main_losses, &losses], stretch);
            contenders.extend(contender(cx, &rival.predictions, &losses, differences));
        }
        Self { models: contenders, remarks }
    }
}

/// By case, the Brier score and the log loss.
struct Losses(Vec<[f64; 2]>);

impl Losses {
    fn new(predictions: &Predictions) -> Self {
        let cases = 0..predictions.known;
        if let Model::Classes(classes) = &predictions.model {
            return Self(scores_by_case(classes).map(|scores| [scores.brier, scores.loss]).collect());
        }
        let forecasts = predictions.model.event().map(|event| event.forecasts());
        Self(
            cases
                .filter_map(|case| forecasts.map(|given| [given.residual(case).powi(2), given.loss(case)]))
                .collect(),
        )
    }
}

fn contender(
    cx: &Context,
    predictions: &Predictions,
    losses: &Losses,
    differences: Maybe<Differences>,
) -> Option<Contender> {
    let (forecasts, rows) = (predictions.model.event()?.forecasts(), predictions.rows());
    let order = sorted_by(forecasts.ranking(), rows);
    let binned = |bins: Bins| Binned::new(forecasts, rows, &bins.edges(forecasts.p, rows.pick(&order))).ok();
    Some(Contender {
        name: predictions.name.clone(),
        binned: binned(cx.bins())?,
        drawn: binned(Bins {
            count: ((rows.effective_size() / 20.0) as usize).clamp(2, 10),
            binning: Binning::Mass,
        })?,
        ranked: Ranked::new(forecasts, rows.pick(&order)).ok()?,
        brier: mean(rows, |case| losses.0[case][0]).ok()?,
        log_loss: mean(rows, |case| losses.0[case][1]).ok()?,
        differences,
    })
}

/// `stretch` widens a 95% interval to the corrected level.
fn differences(
    main: &Predictions,
    rival: &Rival,
    [ours, theirs]: [&Losses; 2],
    stretch: f64,
) -> Maybe<Differences> {
    let unmatched = || Undefined::new("its rows cannot be matched with the main model's");
    let events = main.model.event().zip(rival.predictions.model.event());
    let (event, other) = events.filter(|_| !rival.pairs.is_empty()).ok_or_else(unmatched)?;
    let mut partner = vec![0; main.known];
    rival.pairs.iter().for_each(|&(case, its_case)| partner[case as usize] = its_case as usize);
    let shared: Vec<u32> = rival.pairs.iter().map(|&(case, _)| case).collect();
    let rows = main.rows().pick(&shared);
    let difference =
        |score: usize| mean_with_interval(rows, |case| theirs.0[partner[case]][score] - ours.0[case][score]);
    let aligned = |values: &[f64]| -> Vec<f64> { partner.iter().map(|&case| values[case]).collect() };
    let (p, y, ranking) = (aligned(&other.p), aligned(&other.y), aligned(other.ranking()));
    let orders = [event.ranking(), &ranking].map(|ranking| sorted_by(ranking, rows));
    let aligned = Forecasts { p: &p, y: &y, logit: other.logit.as_ref().map(|_| &ranking[..]) };
    let brier = difference(0)?;
    Ok(Differences {
        rows: rows.total(),
        is_clear: brier
            .interval
            .is_some_and(|(low, high)| brier.value.abs() > stretch * (high - low) / 2.0 + 1e-15),
        brier,
        log_loss: difference(1)?,
        auc: auc_difference([(event.forecasts(), rows.pick(&orders[0])), (aligned, rows.pick(&orders[1]))]),
    })
}
