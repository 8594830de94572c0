//! What happened and what to do, in words.

use super::changes::{beginning, is_only_in_size, past_incident};
use super::series::when;
use crate::chart::Format;
use crate::predictions::Model;
use crate::report::Context;
use crate::report::monitoring::{
    Alerts, Aspect, Changes, Diagnosis, NextStep, Rule, Shift, Symptom, Windows, advised_method, error_left,
    has_class_bias, next_step,
};
use crate::stats::recalibration::Method;
use crate::stats::{Estimate, StatResult};
use crate::view::subgroups::{Vocabulary, condition};
use crate::view::{Finding, Tone, Value, recalibration, regression};

fn whom(shift: &Shift) -> Option<String> {
    shift.subject.as_ref().map(|(column, value)| condition(column, value))
}

/// The name of the figure that stands for an aspect, and how it is written.
pub(super) fn measure(cx: &Context, shift: &Shift) -> (String, Format) {
    let (model, words) = (&cx.predictions.model, Vocabulary::of(cx));
    match whom(shift) {
        Some(whom) if shift.aspect == Aspect::ClassGap => {
            return (format!("observed − predicted for {whom}"), words.difference);
        }
        Some(whom) if shift.aspect == Aspect::GroupGap => {
            return (format!("{} for {whom}", words.gap.to_lowercase()), words.difference);
        }
        Some(whom) => return (format!("the share of {whom}"), Format::Percent),
        None => {}
    }
    let (name, format) = match (shift.aspect, model) {
        (Aspect::BaseRate | Aspect::GroupMix, Model::Numeric(_)) => ("the mean outcome", words.value),
        (Aspect::BaseRate | Aspect::GroupMix, _) => ("the observed rate", words.value),
        (Aspect::Gap | Aspect::GroupGap | Aspect::ClassGap, _) => {
            return (words.gap.to_lowercase(), words.difference);
        }
        (Aspect::Scores, _) => ("the mean prediction", words.value),
        (Aspect::Confidence, _) => ("the calibration slope", Format::Number),
        (Aspect::Discrimination, Model::Binary(_) | Model::Censored(_)) => ("AUC", Format::Score),
        (Aspect::Discrimination, Model::Numeric(_)) => ("the correlation with outcomes", Format::Score),
        (Aspect::Discrimination, Model::Classes(_) | Model::TopLabel(_)) => ("accuracy", Format::Percent),
        (Aspect::Coverage, _) => ("conformal coverage", Format::Percent),
        (Aspect::Intervals, _) => ("the coverage of the model’s own intervals", Format::Percent),
    };
    (name.into(), format)
}

/// "AUC went from 0.812 to 0.701".
pub fn movement(cx: &Context, shift: &Shift) -> String {
    let (name, format) = measure(cx, shift);
    let show = |value: &StatResult<Estimate>| Value::of(value).show(format);
    format!("{name} went from {} to {}", show(&shift.before), show(&shift.after))
}

/// "The model has grown overconfident", with the class or group that it is about.
pub(super) fn cause(cx: &Context, diagnosis: &Diagnosis) -> String {
    let kind = kind_of_cause(cx, diagnosis);
    let is_new = |shift: &&Shift| shift.before.as_ref().is_ok_and(|share| share.value == 0.0);
    let new = diagnosis.moved(Aspect::GroupMix).filter(is_new).and_then(whom);
    match (diagnosis.misplaced_class, diagnosis.moved(Aspect::GroupGap).and_then(whom), new) {
        _ if let Some(class) = diagnosis.lost_class => {
            format!("The model has stopped giving “{}” any chance", cx.predictions.model.class_names()[class])
        }
        _ if let Some((column, value)) = &diagnosis.stuck_group => format!(
            "The model is stuck for {}: many of those predictions now have one value",
            condition(column, value)
        ),
        (None, ..) if let Some((column, value)) = &diagnosis.faulty_group => format!(
            "The model fails on the rows with {}, {}. The other rows are as they were",
            condition(column, value),
            if diagnosis.is_group_new { "which are new" } else { "whose errors have grown" }
        ),
        (Some(classes), ..) => {
            let [predicted, truth] = classes.map(|class| &cx.predictions.model.class_names()[class]);
            format!(
                "The classes seem to be logged in another order: what is predicted as “{predicted}” is now mostly “{truth}”"
            )
        }
        (_, Some(whom), _) if kind == BY_GROUP => format!("{kind}, most clearly for {whom}"),
        (.., Some(new)) if diagnosis.cause == Some(Aspect::GroupMix) => {
            format!("Rows with {new} have arrived, of which the reference has none")
        }
        (.., Some(new)) if diagnosis.cause.is_some() => format!("{kind}, and rows with {new} have arrived"),
        _ => kind.into(),
    }
}

const LATE_EVENTS: &str = "Do events become known late, and count as none until then? If so, leave the newest \
    outcomes empty until they are final. If not: ";
const LATE_AMOUNTS: &str = "Do large outcomes take longer to be logged, or to add up? If so, the newest rows lack them: \
log every prediction, and leave its outcome empty until it is final. If not: ";
const BY_GROUP: &str = "The model’s error has changed more for some groups than for others";

fn kind_of_cause(cx: &Context, diagnosis: &Diagnosis) -> &'static str {
    let is_numeric = cx.predictions.model.numeric().is_some();
    let symptom = diagnosis.moved(Aspect::Confidence).or(diagnosis.moved(Aspect::Gap));
    let is_bolder = symptom.is_some_and(|shift| shift.change() < 0.0);
    let is_nearer_right = diagnosis.moved(Aspect::Confidence).is_some_and(|shift| !shift.has_worsened());
    let has_grown = is_numeric
        && diagnosis.recent.squared_error() > 1.1 * diagnosis.reference.squared_error()
        && cx.section::<Changes>().0.last().is_none_or(|(symptom, _)| *symptom != Symptom::Coverage);
    let step = next_step(cx);
    let is_off = matches!(step, NextStep::Refit | NextStep::Wait);
    match diagnosis.cause {
        _ if diagnosis.is_stuck => "The model is stuck: its predictions hardly vary, or many have one value",
        _ if diagnosis.is_copied => {
            "The predictions have come to know their outcomes, as if those had leaked into them"
        }
        _ if diagnosis.is_rounded => {
            "The predictions have come to take only a few values, as if they were rounded"
        }
        _ if diagnosis.is_reversed(cx) => {
            "The scores have turned round, as if the other outcome’s were logged"
        }
        _ if step == NextStep::Refit && advised_method(cx).is_some_and(Method::uses_groups) => BY_GROUP,
        _ if has_class_bias(cx) => "The model has come to favour some classes",
        Some(Aspect::Discrimination)
            if step == NextStep::Retrain && !diagnosis.has_fallen(Aspect::Confidence) && is_numeric =>
        {
            "The model explains less of outcomes that vary as they did, as if it had lost an input"
        }
        Some(Aspect::Discrimination) if step == NextStep::Retrain => {
            "The model has got worse at telling cases apart, and is now too sure of itself"
        }
        Some(Aspect::Discrimination)
            if is_numeric && is_bolder && diagnosis.has_worsened(Aspect::Confidence) =>
        {
            "The predictions have grown too extreme"
        }
        Some(Aspect::Discrimination) if diagnosis.has_fallen(Aspect::Discrimination) => {
            "The cases have got harder to tell apart"
        }
        Some(Aspect::Discrimination) => "The cases have got easier to tell apart",
        Some(Aspect::Confidence) if !is_off || is_nearer_right => "The model's confidence has changed",
        Some(Aspect::Confidence) if is_numeric && is_bolder => "The predictions have grown too extreme",
        Some(Aspect::Confidence) if is_numeric => "The predictions have grown too timid",
        Some(Aspect::Confidence) if is_bolder => "The model has grown overconfident",
        Some(Aspect::Confidence) => "The model has grown underconfident",
        Some(Aspect::BaseRate) if is_numeric => "The level of the outcome has moved",
        Some(Aspect::BaseRate) if !cx.predictions.model.is_binary() => "The mix of classes has changed",
        Some(Aspect::BaseRate) => "The base rate has moved",
        Some(Aspect::Gap) => "Predictions and outcomes have moved relative to each other",
        Some(Aspect::GroupGap) => BY_GROUP,
        Some(Aspect::ClassGap) => "The model has come to favour some classes",
        Some(Aspect::GroupMix) => "The mix of groups has changed",
        Some(Aspect::Scores) => "The distribution of the predictions has changed",
        Some(Aspect::Coverage) if is_numeric && has_grown => "The errors have grown",
        Some(Aspect::Coverage) if is_numeric => {
            "The stated uncertainty has changed against the errors, so the reference’s conformal threshold no longer fits"
        }
        Some(Aspect::Coverage) => "The conformal sets miss the outcome more often",
        Some(Aspect::Intervals) if !diagnosis.has_strayed_from_level(cx) => {
            "The coverage of the model’s intervals has changed"
        }
        Some(Aspect::Intervals) if diagnosis.has_fallen(Aspect::Intervals) => {
            "The model’s intervals have become too narrow for its errors"
        }
        Some(Aspect::Intervals) => "The model’s intervals have become too wide for its errors",
        None if is_off && diagnosis.is_miscalibrated => {
            "Nothing has clearly changed, but the recent predictions are off"
        }
        None if is_off => "The recent rows show no clear fault, but are too few to clear the alert",
        None if super::cycles::followed(cx).is_some() => {
            "The recent rows as a whole are like the reference, but a fault recurs"
        }
        None if beginning(cx, false).is_some() => "No one cause stands out",
        None if past_incident(cx).is_some() && is_only_in_size(cx) => {
            "The errors changed in size for a while, with no alert, and are back to normal"
        }
        None if past_incident(cx).is_some() => "After an incident, the model is back to normal",
        None if cx.section::<Alerts>().now(Rule::Scores).is_some()
            || cx.section::<Alerts>().early_gap.is_some() =>
        {
            "In the windows that have their outcomes, nothing has clearly changed"
        }
        None if cx.section::<Alerts>().has_been_up() => {
            "Alerts were up earlier, but the recent rows are like the reference"
        }
        None => "Nothing has clearly changed",
    }
}

/// The ECE, or for a number the RMSE, of the reference and of the recent rows.
pub(super) fn errors(diagnosis: &Diagnosis) -> (&'static str, Format, [f64; 2]) {
    let readings = [&diagnosis.reference, &diagnosis.recent];
    match readings.map(|reading| reading.binned()) {
        [Ok(before), Ok(after)] => ("ECE", Format::Score, [before.ece(), after.ece()]),
        _ => ("RMSE", Format::Number, readings.map(|reading| reading.squared_error().sqrt())),
    }
}

/// The cause, with the reference's and the recent rows' headline figures.
pub(super) fn summary(cx: &Context, windows: &Windows, diagnosis: &Diagnosis) -> Finding {
    let (name, format, errors) = errors(diagnosis);
    let [before, after] = errors.map(|error| format.show(error));
    let [covered_before, covered] = [&diagnosis.reference, &diagnosis.recent]
        .map(|reading| Value::of(reading.share_covered()).show(Format::Percent));
    let text = format!(
        "{}.{} From the reference to the recent rows ({} on), {name} went from {before} to {after}, and conformal \
         coverage from {covered_before} to {covered}.{}",
        cause(cx, diagnosis),
        beginning(cx, false).map_or(String::new(), |sentence| format!(" {sentence}")),
        when(windows, diagnosis.since),
        setback(cx).unwrap_or_default()
    );
    let tone = match next_step(cx) {
        NextStep::Nothing => Tone::Neutral,
        NextStep::Wait | NextStep::Adapt | NextStep::Refit => Tone::Warning,
        NextStep::Retrain => Tone::Critical,
    };
    let is_asked = diagnosis.may_await_events
        && diagnosis.has_worsened(Aspect::Gap)
        && !diagnosis.is_stuck
        && !diagnosis.has_one_outcome
        && !diagnosis.is_reversed(cx);
    let question = match cx.predictions.model.numeric() {
        _ if !is_asked => "",
        Some(_) => LATE_AMOUNTS,
        None => LATE_EVENTS,
    };
    Finding::new(tone, text)
        .advice(format!("{question}{}", advice(cx, diagnosis)))
        .rows(diagnosis.recent.rows.min(diagnosis.reference.rows))
}

/// A model that had improved on the reference can break, and still be better than that.
fn setback(cx: &Context) -> Option<String> {
    let [.., _, (Symptom::Size, last)] = &cx.section::<Changes>().0[..] else { return None };
    let times = Format::Number.show(last.after / last.before);
    (last.after > 1.5 * last.before && !last.is_return)
        .then(|| format!(" At the latest change, the errors grew to {times} times their size."))
}

/// Within a sentence.
pub(super) fn method_words(cx: &Context, method: Method) -> String {
    match cx.predictions.model.numeric() {
        Some(model)
            if method == Method::Shift && (model.interval.is_some() || !model.quantiles.is_empty()) =>
        {
            "a shift of its own for each bound".into()
        }
        Some(_) if method == Method::Shift => "a shift".into(),
        Some(_) => regression::method_name(method).to_lowercase(),
        None => recalibration::in_sentence(method),
    }
}

/// The refit, and what it leaves undone.
fn refit(cx: &Context, diagnosis: &Diagnosis, method: Method) -> String {
    let is_left = !method.uses_groups() && diagnosis.cause == Some(Aspect::GroupGap);
    let outlook = match error_left(cx) {
        Some(error) => format!(
            "That is only a stopgap: in its trial it left an ECE of {}. Check how the predictions and outcomes \
             are logged, and retrain if that is sound.",
            Format::Score.show(error)
        ),
        None if is_left => {
            "That treats all rows alike, so it leaves the group’s own error. Check that group’s \
                            inputs, or watch it and refit for it alone."
                .into()
        }
        None if let Some(phases) = super::cycles::followed(cx) => {
            format!("That treats all {phases} alike, so it leaves part of the error.")
        }
        None => "There is no need to retrain.".into(),
    };
    match method {
        Method::Temperature => format!("Refit the temperature on recent rows. {outlook}"),
        _ => format!("Refit on recent rows, with {}. {outlook}", method_words(cx, method)),
    }
}

fn advice(cx: &Context, diagnosis: &Diagnosis) -> String {
    let step = match next_step(cx) {
        NextStep::Retrain if diagnosis.is_stuck => {
            return "Check the features and the service that feed the model. No refit can mend this.".into();
        }
        _ if diagnosis.misplaced_class.is_some() => {
            return "Put the classes back in order where they are logged. A refit would only hide that."
                .into();
        }
        NextStep::Retrain | NextStep::Wait if diagnosis.faulty_group.is_some() => {
            return "Check what serves and feeds those rows, or take them back out. If both are sound, retrain with them.".into();
        }
        _ if diagnosis.is_rounded => return "Check how the predictions are logged before any refit: rounded ones look worse than they are.".into(),
_ if diagnosis.is_reversed(cx) => return "Check which outcome’s probability is logged. A refit would only hide that.".into(),
_ if diagnosis.is_copied => return "Check how outcomes are joined to predictions.".into(),
_ if diagnosis.has_new_class(cx) => {
            return "A class has appeared that the reference never had. Retrain with it: no refit can teach the model a class.".into();
        }
        _ if diagnosis.has_one_outcome => {
            return "The newest rows, or those of one group, all have the same outcome. Check the feed of outcomes before anything else."
                .into();
        }
        NextStep::Wait if diagnosis.has_worsened(Aspect::GroupGap) => {
            return "No refit of all rows mends that. Check that group’s inputs, or watch it and refit for it alone.".into();
        }
        NextStep::Wait => {
            return "No remedy has paid on later rows yet. The change may not have settled, or the rows may be too few: \
                    watch a few more windows."
                .into();
        }
        NextStep::Retrain => {
            "Retrain on recent data. Recalibration can make the predictions honest again, but cannot bring back \
             what the model no longer knows."
        }
        NextStep::Refit => &advised_method(cx).map(|method| refit(cx, diagnosis, method)).unwrap_or_default(),
        NextStep::Adapt if diagnosis.recent.gap.interval.is_some_and(|(low, high)| low * high > 0.0) => {
            return "The conformal threshold no longer holds. Refit it on recent rows, or let it adapt. The mean error is not 0 either, \
 but no refit is clearly called for yet.".into();
        }
        NextStep::Adapt => {
            return "The predictions still hold on average, but the conformal threshold does not. Refit it on recent \
                    rows, or let it adapt."
                .into();
        }
        NextStep::Nothing if diagnosis.has_fallen(Aspect::Discrimination) => {
            "The predictions are still honest, so there is nothing to recalibrate. They tell less than they did, \
             and only retraining with better features could change that."
        }
        NextStep::Nothing if diagnosis.cause.is_some() => {
            "The recent rows show no fault that calls for a fix."
        }
        NextStep::Nothing => "",
    };
    let threshold =
        diagnosis.moved(Aspect::Coverage).map(|_| " Then refit the conformal threshold, or let it adapt.");
    format!("{step}{}", threshold.unwrap_or_default())
}
