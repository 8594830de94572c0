//! The verdict in words.

use super::{direction_words, percent, score};
use crate::chart::Format;
use crate::report::Context;
use crate::report::calibration::{LEVEL, tells_nothing};
use crate::stats::calibration::{Binned, Direction, Grade, Verdict};
use crate::view::words::counted;
use crate::view::{Finding, Tile, Tone, Value};

pub(super) struct Judgement<'a> {
    cx: &'a Context,
    binned: &'a Binned,
    verdict: Verdict,
    is_uninformative: bool,
}

impl<'a> Judgement<'a> {
    pub fn new(cx: &'a Context, binned: &'a Binned) -> Self {
        let verdict = binned.judge(cx.limits(), LEVEL);
        Self { cx, binned, verdict, is_uninformative: verdict.grade <= Grade::Good && tells_nothing(cx) }
    }

    pub fn tone(&self) -> Tone {
        match self.verdict.grade {
            Grade::Poor => Tone::Critical,
            Grade::Miscalibrated => Tone::Warning,
            Grade::TooFew => Tone::Neutral,
            _ if self.is_uninformative => Tone::Neutral,
            _ => Tone::Good,
        }
    }

    pub fn needs_attention(&self) -> bool {
        self.tone() != Tone::Good
    }

    /// The ECE alone would not have raised the alarm.
    pub fn rests_on_ratio(&self) -> bool {
        self.verdict.is_ratio_off && self.binned.ece() <= self.cx.limits().excellent
    }

    pub fn ratio_tile(&self) -> Option<Tile> {
        let total = &self.binned.total;
        let detail =
            format!("{} observed, {} predicted", percent(total.observed()), percent(total.predicted()));
        let tile = Tile::new("Observed / expected", Value::of(total.observed_expected()), Format::Number)
            .detail(detail);
        let tone = if self.verdict.is_ratio_off { self.tone() } else { Tone::Neutral };
        (self.is_binary() && total.predicted() <= 0.5).then(|| tile.tone(tone).term("observed-expected"))
    }

    /// A few words with no full stop.
    pub fn in_brief(&self) -> Finding {
        let direction = direction_words(self.cx, self.verdict.direction);
        let text = match self.verdict.grade {
            _ if self.is_uninformative => "Calibrated but uninformative".into(),
            Grade::Excellent => "Well calibrated overall".into(),
            Grade::Good => "Calibrated overall, as far as these rows can show".into(),
            Grade::TooFew => "Too few rows to tell whether it is calibrated".into(),
            Grade::Miscalibrated => format!("Miscalibrated: {direction}"),
            Grade::Poor => format!("Poorly calibrated: {direction}"),
        };
        Finding::new(self.tone(), text)
    }

    pub fn in_full(&self) -> Finding {
        let evidence = self.evidence();
        Finding { text: format!("{}. {}", self.in_brief().text, evidence.text), ..evidence }
    }

    /// The numbers behind the verdict, and what to do.
    pub fn evidence(&self) -> Finding {
        let (ece, noise) = (score(self.binned.ece()), score(self.binned.noise_mean()));
        let against_chance =
            format!("The ECE is {ece}, where a perfect model would show about {noise} by chance.");
        let finding = |text: String| Finding::new(self.tone(), text);
        match self.verdict.grade {
            _ if self.is_uninformative => finding(
                "The predictions do no better than repeating the base rate for every row.".into(),
            )
            .advice("Recalibration cannot add information. The model needs better features or retraining."),
            _ if self.rests_on_ratio() => finding(format!(
                "{} The ECE is only {ece} because the rates are so small.",
                self.ratio_sentence()
            ))
            .advice("With rare events, judge by the ratio. The Recalibrate tab can correct it."),
            Grade::Miscalibrated | Grade::Poor => {
                let (example, rows) = self.example();
                finding(format!("{example} {against_chance}"))
                    .advice(
                        "Do not read these as true chances until they are fixed. The Recalibrate tab \
                         compares fixes.",
                    )
                    .rows(rows)
            }
            Grade::TooFew => finding(against_chance).advice(self.too_few_advice()),
            _ if self.verdict.is_beyond_chance => finding(against_chance).advice(format!(
                "The error is real ({}), but under the {} that would matter.",
                direction_words(self.cx, self.verdict.direction),
                self.cx.limits().excellent
            )),
            _ => finding(against_chance),
        }
    }

    fn is_binary(&self) -> bool {
        self.cx.predictions.model.is_binary()
    }

    fn ratio_sentence(&self) -> String {
        let total = &self.binned.total;
        let is_event_rare = total.predicted() <= 0.5;
        let rarer = |rate: f64| percent(if is_event_rare { rate } else { 1.0 - rate });
        let subject = match (self.cx.predictions.model.binary(), is_event_rare) {
            (Some(_), true) => "The event happened".into(),
            (Some(binary), false) => format!("The outcome “{}” happened", binary.names[0]),
            (None, true) => "The top label was right".into(),
            (None, false) => "The top label was wrong".to_owned(),
        };
        let (observed, predicted) = (rarer(total.observed()), rarer(total.predicted()));
        match total.rarer_ratio() {
            ratio if ratio.is_finite() && ratio > 0.0 => {
                format!(
                    "{subject} {} times as often as predicted: {observed} against {predicted}.",
                    Format::Number.show(ratio)
                )
            }
            _ => format!("{subject} in {observed} of rows, against {predicted} predicted."),
        }
    }

    /// The average where the error has one sign, and otherwise the bin that adds most to it.
    fn example(&self) -> (String, u64) {
        let is_shifted = matches!(self.verdict.direction, Direction::Understated | Direction::Overstated);
        let shown = self.cx.shown_bins().map(|binned| binned.bins).unwrap_or_default();
        let heaviest = shown.iter().max_by(|a, b| a.excess().abs().total_cmp(&b.excess().abs()));
        let bin = heaviest.filter(|_| !is_shifted).unwrap_or(&self.binned.total);
        let (predicted, observed) = (percent(bin.predicted()), percent(bin.observed()));
        let text = match (self.is_binary(), is_shifted) {
            (true, true) => format!("The model predicts {predicted} on average, and {observed} is observed."),
            (true, false) => format!("Where the model predicts {predicted}, {observed} is observed."),
            (false, true) => {
                format!("The model is {predicted} confident on average, and right {observed} of the time.")
            }
            (false, false) => {
                format!("Where the model is {predicted} confident, it is right {observed} of the time.")
            }
        };
        (text, bin.rows)
    }

    fn too_few_advice(&self) -> String {
        let rows = counted(self.binned.total.rows, "row");
        match self.binned.ece_estimate().interval {
            Some((_, high)) if high > self.cx.limits().poor => format!(
                "With {rows}, a true ECE as high as {} cannot be ruled out. Collect more outcomes, or use fewer bins.",
                score(high)
            ),
            _ => format!(
                "With {rows}, the rarer outcome could be twice as common as predicted without showing. \
                 Collect more outcomes."
            ),
        }
    }
}
