//! The panels on the groups that the user named, or that were guessed.

use itertools::Itertools;

use super::charts;
use super::phrases::{advice, finding, whom};
use super::question::{doubted, with_question};
use super::table::{self, Columns};
use crate::report::Context;
use crate::report::subgroups::Detail;
use crate::report::subgroups::{
    Group, Standing, Survey, autocorrelation, is_suspect, survey, usable_columns,
};
use crate::settings::general::{CUT, GROUP};
use crate::settings::subgroups::{AFTER_FIX, FOCUS, INTERSECT};
use crate::stats::Defined;
use crate::view::calibration::autocorrelation_finding;
use crate::view::words::{counted, fix_words, listed, split_sentence};
use crate::view::{Action, Control, Finding, Input, Panel, Piece, Tab, Tone};

const MOST_FINDINGS: usize = 3;
const MOST_OFFERS: usize = 4;

pub(super) fn panels(cx: &Context, columns: Columns) -> Vec<Piece> {
    let panel = Panel::new("groups", "Whom does the model fail?");
    let notice = |finding: Finding| vec![panel.clone().finding(finding).controls(controls(cx)).into()];
    let subject = if cx.get(&AFTER_FIX) { cx.after_one_fix() } else { Ok(cx.clone()) };
    let surveyed = subject.map(|subject| (survey(&subject), subject));
    let (survey, cx) = match surveyed.defined().and_then(|(survey, cx)| Ok((survey.defined()?, cx))) {
        Ok(found) => found,
        Err(reason) => {
            let text = format!("The groups cannot be shown after a fix: {reason}.");
            return notice(Finding::new(Tone::Neutral, text));
        }
    };
    let ranked = survey.ranked();
    let focus =
        cx.get(&FOCUS).and_then(|key| survey.groups.iter().find(|group| group.conditions.key() == key));
    let Some(open) = focus.or(ranked.first().copied()) else {
        return notice(no_groups(cx));
    };
    let findings = findings(cx, survey).into_iter().chain(warnings(cx, survey));
    let main = findings
        .fold(panel, Panel::finding)
        .controls(controls(cx))
        .charts([charts::gaps(cx, survey), charts::diagram(cx, open)])
        .table(table::groups(cx, survey, open, columns))
        .notes(notes(cx, survey))
        .methods(if cx.predictions.model.risk().is_some() {
            &["group-verdict", "ece", "noise-floor"]
        } else {
            &["numeric-group-verdict"]
        });
    let heat_map = charts::heat_map(cx, survey, open)
        .map(|chart| Panel::new("group-pairs", "Two columns at once").charts([chart]));
    let multiples = Some(charts::small_multiples(cx, survey, open))
        .filter(|charts| !charts.is_empty())
        .map(|charts| Panel::new("group-diagrams", "Diagrams side by side").charts(charts).folded());
    [Some(main), heat_map, multiples].into_iter().flatten().map(Piece::from).collect()
}

fn no_groups(cx: &Context) -> Finding {
    let finding = Finding::new(Tone::Neutral, "Choose the columns that define the groups.")
        .advice("Numbers with many values are cut into ranges. The search below needs no choice.");
    let offer = |column: &String| Action::new(format!("Group by {column}")).set(&GROUP, column);
    usable_columns(cx).iter().take(MOST_OFFERS).map(offer).fold(finding, Finding::action)
}

fn findings(cx: &Context, survey: &Survey) -> Vec<Finding> {
    let noun = if cx.is_fixed() { "test row" } else { "row" };
    let describe = |group: &Group| {
        with_question(
            cx,
            finding(cx, &group.conditions, &group.assessment, noun),
            &doubted(cx, &group.conditions, false),
        )
    };
    match survey.distinct_failures().split_first() {
        Some((worst, rest)) => {
            let rest = rest.iter().take(MOST_FINDINGS - 1).map(|group| describe(group));
            [describe(worst).advice(advice(&worst.assessment))].into_iter().chain(rest).collect()
        }
        None => vec![none_stands_out(survey, cx.is_fixed())],
    }
}

fn errs_both_ways(survey: &Survey) -> bool {
    let flagged = survey.groups.iter().filter(|group| group.assessment.is_flagged());
    let is_under = flagged.filter_map(|group| match &group.assessment.detail {
        Detail::Events { binned, .. } => {
            let (low, high) = binned.total.gap_estimate().interval?;
            (low > 0.0 || high < 0.0).then_some(low > 0.0)
        }
        Detail::Numbers { .. } => None,
    });
    !is_under.collect::<Vec<bool>>().windows(2).all(|pair| pair[0] == pair[1])
}

fn none_stands_out(survey: &Survey, is_fixed: bool) -> Finding {
    let count =
        |standing| survey.groups.iter().filter(|group| group.assessment.standing == standing).count() as u64;
    let (flagged, small) = (count(Standing::LikeTheRest), count(Standing::TooFew));
    let tested = counted(survey.groups.len() as u64, "group");
    let after = if is_fixed { " after one fix for everyone" } else { "" };
    if flagged > 0 {
        let text = match survey.groups.iter().find(|own| own.assessment.standing == Standing::LikeTheRest) {
            Some(only) if flagged == 1 => format!(
                "The model is off in 1 of {tested}{after}: {}. Its rows are not clearly worse than others with like predictions.",
                super::phrases::whom(&only.conditions)
            ),
            _ => format!(
                "The model is off in {flagged} of {tested}{after}, but none is clearly worse than the rest."
            ),
        };
        return Finding::new(Tone::Neutral, text)
            .advice(match is_fixed {
                _ if errs_both_ways(survey) => {
                    "They err in opposite directions, which one fix for everyone may not mend."
                }
                false if 2 * flagged < survey.groups.len() as u64 => {
                    "The fault may go with the size of the prediction, so start with one fix for everyone."
                }
                false => "The fault is shared, so start with one fix for everyone.",
                true => "The fault is shared, and this fix did not remove it. Another may.",
            })
            .action(Action { tab: Some(Tab::Recalibrate), ..Action::new("Compare fixes") });
    }
    if small == survey.groups.len() as u64 {
        return Finding::new(Tone::Neutral, format!("Too few rows to tell, in {tested}."))
            .advice("No group is flagged, but a serious error could hide in each.");
    }
    let finding = Finding::new(Tone::Good, format!("No clear fault in the {tested} tested{after}."));
    match small {
        0 => finding,
        _ => finding.advice(format!(
            "A serious error could still hide in {} with too few rows.",
            counted(small, "group")
        )),
    }
}

fn warnings(cx: &Context, survey: &Survey) -> impl Iterator<Item = Finding> {
    let columns = survey.layout.columns.iter().map(|grouping| &grouping.column);
    let suspects = columns.filter(|column| is_suspect(cx, column)).collect_vec();
    let leak = (!suspects.is_empty()).then(|| {
        Finding::new(
            Tone::Warning,
            format!("Given the prediction, the outcome can largely be read from {}.", listed(&suspects)),
        )
        .advice(
            "Groups defined by something recorded after the event look wrong under any model. Rely on these \
             only if the values were known when the prediction was made.",
        )
    });
    leak.into_iter().chain(autocorrelation(cx).map(autocorrelation_finding))
}

fn notes(cx: &Context, survey: &Survey) -> impl Iterator<Item = String> {
    let fix = cx.is_fixed().then(|| {
        format!(
            "After one fix for everyone ({}), so what remains belongs to the group. {}",
            fix_words(cx),
            split_sentence(cx)
        )
    });
    let left_out = (survey.layout.left_out > 0).then(|| {
        format!(
            "Left out, as too many or too fine: {} of columns. Choose fewer columns to see them; the slice \
             search covers them all.",
            counted(survey.layout.left_out as u64, "combination")
        )
    });
    let cut = survey.layout.columns.iter().find(|grouping| grouping.cuts.is_some()).map(|grouping| {
        format!(
            "Numbers are cut into ranges. If they are codes, set the cut points to “{}@none”.",
            grouping.column
        )
    });
    let unfollowed = survey.unfollowed.iter().take(MOST_OFFERS).map(whom).collect_vec();
    let unfollowed = (!unfollowed.is_empty()).then(|| {
        format!(
            "Not judged, since no row is followed until the horizon: {}, such as {}.",
            counted(survey.unfollowed.len() as u64, "group"),
            listed(&unfollowed)
        )
    });
    fix.into_iter().chain(unfollowed).chain(left_out).chain(cut)
}

fn controls(cx: &Context) -> Vec<Control> {
    let groups = cx.groups();
    let chosen = groups.iter().map(|grouping| grouping.column.clone()).collect_vec();
    let spare = cx.predictions.spare_columns();
    let offered = spare.iter().map(|column| column.name()).chain(chosen.iter().map(String::as_str)).unique();
    let options = Input::several(offered.map(|name| (name, name)));
    let mut controls = vec![Control::with_values(&GROUP, "Group by", options, chosen.clone())];
    if groups.len() > 1 {
        let sizes = Input::one([(1, "Single columns"), (2, "Pairs too"), (3, "Triples too")]);
        controls.push(Control::new(&INTERSECT, "Combine", sizes, cx.get(&INTERSECT)));
    }
    let cut = groups.iter().filter_map(|grouping| Some((&grouping.column, grouping.cuts.as_ref()?)));
    let example = cut.map(|(column, cuts)| format!("{column}@{}", cuts.iter().join(","))).join("; ");
    if !example.is_empty() || !cx.raw(CUT.name).is_empty() {
        controls.push(Control::with_values(
            &CUT,
            "Cut points",
            Input::Text(example),
            cx.raw(CUT.name).to_vec(),
        ));
    }
    if !groups.is_empty() {
        let state = if cx.get(&AFTER_FIX) { "yes" } else { "no" };
        controls.push(Control::new(&AFTER_FIX, "After one fix for everyone", Input::Switch, state));
    }
    controls
}
