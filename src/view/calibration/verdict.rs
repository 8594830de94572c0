//! The verdict in words.

use super::{direction_words, percent, score};
use crate::chart::Format;
use crate::report::Context;
use crate::report::calibration::correlation_widening;
use crate::report::calibration::{Overall, Unskilled, area_under_curve, overall, unskilled};
use crate::report::subgroups::autocorrelation;

use crate::stats::calibration::{Bin, Binned, Direction, Grade, Verdict};
use crate::view::words::{BY_VALUE_ADVICE, SPIKE_ADVICE, counted, rows_would_do};
use crate::view::{Finding, Tile, Tone, Value};

pub(super) struct Judgement<'a> {
    cx: &'a Context,
    /// As displayed.
    binned: &'a Binned,
    overall: Overall,
    verdict: Verdict,
    unskilled: Option<Unskilled>,
}

impl<'a> Judgement<'a> {
    pub fn new(cx: &'a Context, binned: &'a Binned) -> Option<Self> {
        let overall = overall(cx).ok()?;
        Some(Self { cx, binned, overall, verdict: overall.event, unskilled: unskilled(cx) })
    }

    pub fn tone(&self) -> Tone {
        match self.overall.grade {
            Grade::Poor => Tone::Critical,
            Grade::Miscalibrated if self.unskilled.is_some() => Tone::Critical,
            Grade::Miscalibrated => Tone::Warning,
            Grade::TooFew => Tone::Neutral,
            _ if self.unskilled.is_some() => Tone::Neutral,
            _ => Tone::Good,
        }
    }

    /// The ECE is of the top label, and of all rows, so the fault of another class or of a tail does not colour it.
    pub fn ece_tone(&self) -> Tone {
        if self.overall.faulty_classes > 0
            || self.verdict.tail.is_some()
            || self.overall.by_value.is_some()
            || self.overall.spike.is_some()
        {
            Tone::Neutral
        } else {
            self.tone()
        }
    }

    pub fn needs_attention(&self) -> bool {
        self.tone() != Tone::Good
    }

    /// The ECE alone would not have raised the alarm.
    pub fn rests_on_ratio(&self) -> bool {
        self.verdict.is_ratio_off && self.binned.ece() <= self.cx.limits().excellent
    }

    /// Those who validate a risk by a horizon ask for the ratio first.
    pub fn leads_with_ratio(&self) -> bool {
        self.rests_on_ratio() || self.cx.predictions.model.censored().is_some()
    }

    pub fn ratio_tile(&self) -> Option<Tile> {
        let total = &self.binned.total;
        let detail =
            format!("{} observed, {} predicted", percent(total.observed()), percent(total.predicted()));
        let tile = Tile::new("Observed / expected", Value::of(total.observed_expected()), Format::Number)
            .detail(detail);
        let tone = if self.verdict.is_ratio_off { self.tone() } else { Tone::Neutral };
        let is_telling = total.predicted() <= 0.5 || self.cx.predictions.model.censored().is_some();
        (self.is_risk() && is_telling).then(|| tile.tone(tone).term("observed-expected"))
    }

    /// A few words with no full stop.
    pub fn in_brief(&self) -> Finding {
        let direction = direction_words(self.cx, self.verdict.direction);
        let text = match self.overall.grade {
            _ if self.unskilled == Some(Unskilled::Misaligned) => {
                "The labels do not line up with the scores".into()
            }
            _ if self.unskilled == Some(Unskilled::Backwards) => "The predictions run backwards".into(),
            Grade::Excellent | Grade::Good if self.unskilled.is_some() => {
                "Calibrated but uninformative".into()
            }
            grade if self.unskilled == Some(Unskilled::Confidence) => {
                let also = if grade >= Grade::Miscalibrated && self.verdict.direction == Direction::Overstated
                {
                    format!(", and is {direction}")
                } else {
                    String::new()
                };
                format!("The confidence does not tell right answers from wrong{also}")
            }
            _ if self.unskilled == Some(Unskilled::Slight) => {
                "Barely better than chance, and overconfident".into()
            }
            _ if self.unskilled.is_some() => "No better than chance".into(),
            _ if self.overall.faulty_classes > 0 => {
                format!("Miscalibrated for {}", counted(self.overall.faulty_classes as u64, "class"))
            }
            _ if self.overall.spike.is_some() => "Miscalibrated at one value that many rows share".into(),
            _ if self.overall.by_value.is_some() => "Miscalibrated value by value".into(),
            _ if let Some(tail) = self.verdict.tail => {
                format!("Miscalibrated for its {} predictions", self.side_of(&tail))
            }
            Grade::Excellent | Grade::Good if self.overall.undecided_classes > 0 => format!(
                "{} for its top label (too few rows to tell for {})",
                if self.overall.grade == Grade::Excellent { "Well calibrated" } else { "Calibrated" },
                counted(self.overall.undecided_classes as u64, "class")
            ),
            Grade::Excellent => "Well calibrated overall".into(),
            Grade::Good => "Calibrated overall, as far as these rows can show".into(),
            _ if self.overall.may_be_rounding => {
                "Cannot tell whether it is calibrated, as follow-up is in whole units".into()
            }
            Grade::TooFew if correlation_widening(self.cx).is_some() => {
                "No overall fault is beyond what the asset correlation allows".into()
            }
            Grade::TooFew if autocorrelation(self.cx).is_some() => {
                "Cannot tell whether it is calibrated overall, as rows close in time err together".into()
            }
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
        if let Some(unskilled) = self.unskilled {
            return self.without_skill(unskilled);
        }
        let tolerance = score(self.verdict.clearance.tolerance);
        match self.verdict.grade {
            _ if self.overall.faulty_classes > 0 => finding(
                "The top label’s confidence shows no clear fault, but the probabilities of single classes do.".into(),
            )
            .advice("The Calibration tab names the classes, and the Recalibrate tab compares fixes."),
            _ if let Some((spike, class)) = self.overall.spike => finding(match self.cx.is_pooled() {
                true => "Its figures could give single rows away.".into(),
                false => format!(
                    "In the {} where the model predicts exactly {}{}, {} is observed. That hardly moves the ECE of {ece}.",
                    counted(spike.rows, "row"),
                    percent(spike.predicted()),
                    class.map_or(String::new(), |class| format!(" for “{}”", self.cx.predictions.model.class_names()[class])),
                    percent(spike.observed())
                ),
            })
            .advice(SPIKE_ADVICE),
            _ if let Some(error) = self.overall.by_value => finding(format!(
                "Rows with the same or nearly the same prediction are off together, by about {} on average. Those errors \
                 cancel within wide bins. The ECE shown is {ece}.",
                score(error)
            ))
            .advice(BY_VALUE_ADVICE),
            _ if self.verdict.is_tail_inner && self.cx.is_pooled() || self.verdict.tail.is_some_and(|tail| !self.cx.may_show_tail(&tail)) => {
                finding(format!("Those predictions hardly move the ECE of {ece}."))
                    .advice("Do not read them as true chances. Their figures would give single rows away.")
            }
            _ if let Some(tail) = self.verdict.tail => finding(format!(
                "In the {} with the {} predictions, the model predicts {} on average, and {} is observed. That hardly moves the ECE of {ece}.",
 counted(tail.rows, "row"), self.side_of(&tail),
                percent(tail.predicted()),
                percent(tail.observed())
            ))
            .advice("Do not read these as true chances. The Recalibrate tab compares fixes.")
            .rows(tail.rows),
            _ if self.rests_on_ratio() => finding(format!(
                "{} The ECE is only {ece} because the rates are so small.",
                self.ratio_sentence()
            ))
            .advice("The Recalibrate tab compares fixes."),
            Grade::Miscalibrated | Grade::Poor => {
                let (example, rows) = self.example();
                let against_chance = match self.binned.ece() <= self.cx.limits().excellent && self.verdict.clearance.tolerance < self.cx.limits().excellent {
                    true => format!("With an outcome this rare, a mean error over {tolerance} matters."),
                    false if self.binned.ece() <= self.cx.limits().excellent => format!("The ECE is only {ece}, because the model makes so few mistakes."),
false => against_chance,
                };
                finding(format!("{example} {against_chance}"))
                    .advice(
                        "Do not read these as true chances until they are fixed. The Recalibrate tab \
                         compares fixes.",
                    )
                    .rows(rows)
            }
            _ if self.overall.may_be_rounding => finding(format!("{} Rounding of the follow-up times could account for that.", self.example().0))
                .advice("If the times are exact, the model is miscalibrated. If they were rounded, give finer ones."),
            Grade::TooFew if correlation_widening(self.cx).is_some() => finding(format!("The ECE is {ece}.")).advice(format!(
"Good and bad periods move all the rows together, so a true ECE as high as {} cannot be ruled out. Only more periods would narrow that.",
score(self.verdict.clearance.bound)
)),
Grade::TooFew => finding(against_chance).advice(format!(
                "With {}, a true ECE as high as {} cannot be ruled out, where {tolerance} would matter. {}",
                counted(self.binned.total.rows, "row"),
                score(self.verdict.clearance.bound),
                rows_would_do(self.verdict.clearance.rows_needed(self.binned.total.rows))
            )),
            _ => finding(against_chance).advice(self.tested()),
        }
    }

    /// What an all-clear rests on.
    pub fn tested(&self) -> String {
        let classes = match self.cx.predictions.model.classes() {
            Some(_) if self.overall.undecided_classes > 0 => {
                " of the top label. No single class shows a clear fault, but one could hide in those with few rows"
            }
            Some(_) => " of the top label. No single class shows a fault either",
            None => "",
        };
        let slight = self.verdict.is_beyond_chance.then(|| {
            format!(
                "The error is real ({}), but under the {} that would matter. ",
                direction_words(self.cx, self.verdict.direction),
                score(self.verdict.clearance.tolerance)
            )
        });
        format!(
            "{}Tests of the average, the slope and each range of predictions rule out an ECE over {}{classes}.",
            slight.unwrap_or_default(),
            score(self.verdict.clearance.bound)
        )
    }

    fn without_skill(&self, unskilled: Unskilled) -> Finding {
        let auc = area_under_curve(self.cx).ok();
        let measure = match auc.filter(|_| self.is_risk() || unskilled == Unskilled::Confidence) {
            Some(auc) => format!("the AUC is {}", score(auc.value)),
            None => format!("the top label is right in {} of rows", percent(self.binned.total.observed())),
        };
        let (fault, advice) = match unskilled {
            Unskilled::Misaligned => (
                "Some classes are mostly predicted under another’s name",
                "Check that the scores are in the order of the labels. No recalibration mends that.",
            ),
            Unskilled::Backwards => (
                "Events get lower predictions than non-events",
                "Check which outcome the predictions are for.",
            ),
            Unskilled::Confidence => (
                "Right answers get no more confidence than wrong ones",
                "Check which label the confidence is for. Recalibration could only replace it with the accuracy.",
            ),
            Unskilled::Slight => (
                "The predictions claim much, and tell events from non-events only a little",
                "Check how outcomes were joined to predictions: some rows may have slipped. If that is right, recalibration would leave little but the base rate.",
            ),
            Unskilled::Chance => (
                "The predictions do no better than repeating the base rate for every row",
                "Check the order of the labels, and how outcomes were joined to predictions. If both are right, \
                 the model needs retraining: recalibration cannot add information.",
            ),
        };
        Finding::new(self.tone(), format!("{fault}: {measure}.")).advice(advice)
    }

    fn side_of(&self, tail: &Bin) -> &'static str {
        match () {
            () if self.verdict.is_tail_inner => {
                let share = |test: &dyn Fn(&&Bin) -> bool| {
                    self.cx
                        .verdict_binned()
                        .iter()
                        .flat_map(|all| &all.bins)
                        .filter(test)
                        .map(|bin| bin.mass)
                        .sum::<f64>()
                        / self.binned.total.mass
                };
                match () {
                    () if tail.predicted() > 0.9 || share(&|bin| bin.low >= tail.high) < 0.03 => "higher",
                    () if share(&|bin| bin.high <= tail.low) < 0.03 => "lower",
                    () => "middling",
                }
            }
            () if tail.predicted() > self.binned.total.predicted() => "highest",
            () => "lowest",
        }
    }

    fn is_risk(&self) -> bool {
        self.cx.predictions.model.is_risk()
    }

    fn ratio_sentence(&self) -> String {
        let total = &self.binned.total;
        let is_event_rare = total.predicted() <= 0.5;
        let rarer = |rate: f64| percent(if is_event_rare { rate } else { 1.0 - rate });
        let subject = match (self.cx.predictions.model.binary(), is_event_rare) {
            (_, true) if self.is_risk() => "The event happened".into(),
            (None, false) if self.is_risk() => "The event stayed away".into(),
            (Some(binary), false) => format!("The outcome “{}” happened", binary.names[0]),
            (_, true) => "The top label was right".into(),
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
        let shown = self.cx.shown_diagram().map(|binned| binned.bins).unwrap_or_default();
        let heaviest = shown.iter().max_by(|a, b| a.excess().abs().total_cmp(&b.excess().abs()));
        let bin = heaviest.filter(|_| !is_shifted).unwrap_or(&self.binned.total);
        let (predicted, observed) = (percent(bin.predicted()), percent(bin.observed()));
        let text = match (self.is_risk(), is_shifted) {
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
}
