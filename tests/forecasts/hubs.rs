//! Submissions and target data in the forms that hubs publish.

use itertools::Itertools;
use plumbline::Error;
use plumbline::report::Context;

use crate::common::{assert_near, session, settings, value};
use crate::references::{Forecast, LEVELS, forecasts, matches};

const CLASSES: [(&str, f64); 3] = [("low", 0.5), ("middle", 0.3), ("high", 0.2)];

/// A file for each model and half-year, with every type of output. Samples are numbered across forecasts.
fn submissions() -> Vec<(String, String)> {
    let rows = |own: Forecast| {
        let quantiles = LEVELS.map(|level| format!("cases,quantile,{level},{}", own.at(level)));
        let samples =
            (0..25).map(|draw| format!("cases,sample,{},{}", own.case / 80 * 25 + draw, own.draw(draw)));
        let classes = CLASSES.map(|(class, p)| format!("level,pmf,{class},{p}"));
        let all = quantiles
            .into_iter()
            .chain(samples)
            .chain(classes)
            .chain([format!("cases,mean,NA,{}", own.at(0.6))]);
        let round = if own.case % 80 < 40 { "2025-01-04" } else { "2025-05-24" };
        (format!("{round}-{}.csv", own.model), all.map(|cells| format!("{},{cells}\n", own.task())).join(""))
    };
    let header = "location,target_end_date,horizon,target,output_type,output_type_id,value\n";
    let files = forecasts().map(rows).into_group_map().into_iter().sorted();
    files.map(|(name, rows)| (name, header.to_owned() + &rows.concat())).collect()
}

fn truth(header: &str, rows: impl Fn(&Forecast) -> String) -> String {
    let outcomes = forecasts().filter(|own| own.model == "a" && own.case % 2 == 0);
    format!("{header}\n{}\n", outcomes.map(|own| rows(&own)).join("\n"))
}

fn series() -> String {
    truth("date,location,value", |own| format!("{},{},{}", own.date(), own.place(), own.observed))
}

fn open(submissions: &[(String, String)], truth: &str, pairs: &[(&str, &str)]) -> Result<Context, Error> {
    let files = submissions.iter().map(|(name, text)| (name.as_str(), text.as_str()));
    session(&files.chain([("admissions.csv", truth)]).collect_vec())?.context(&settings(pairs))
}

fn class_of(own: &Forecast) -> &'static str {
    CLASSES[[0, 0, 1, 2][own.case as usize / 2 % 4]].0
}

#[test]
fn each_type_of_output_meets_its_outcome_in_an_oracle() {
    let oracle = truth("target_end_date,location,target,output_type,output_type_id,oracle_value", |own| {
        let classes =
            CLASSES.map(|(class, _)| format!("level,pmf,{class},{}", u8::from(class == class_of(own))));
        let numbers = ["quantile", "mean"].map(|kind| format!("cases,{kind},NA,{}", own.observed));
        classes
            .into_iter()
            .chain(numbers)
            .map(|cells| format!("{},{},{cells}", own.date(), own.place()))
            .join("\n")
    });
    let read = |pairs: &[(&str, &str)]| open(&submissions(), &oracle, pairs).unwrap();
    matches(&read(&[]), "quantiles");
    matches(&read(&[("output-type", "output_type=sample")]), "samples");
    assert_near(value(&read(&[("output-type", "output_type=pmf")]), "calibration.accuracy"), 0.5, 1e-12);
    let errors = forecasts().filter(|own| own.model == "c").map(|own| (own.observed - own.at(0.6)).abs());
    let means = read(&[("output-type", "output_type=mean")]);
    assert_near(value(&means, "regression.mae model=c"), errors.sum::<f64>() / 180.0, 1e-9);
}

#[test]
fn the_latest_version_of_the_truth_is_used() {
    let versions = truth("as_of,date,location,target,observation", |own| {
        let row = |(day, y): (&str, f64)| format!("{day},{},{},cases,{y}", own.date(), own.place());
        [("2026-01-03", own.observed), ("2025-12-27", own.observed - 3.0)].map(row).join("\n")
    });
    matches(&open(&submissions(), &versions, &[]).unwrap(), "quantiles");
    let message =
        open(&submissions(), &versions.replace("2025-12-27", "2026-01-03"), &[]).err().unwrap().to_string();
    assert!(message.contains("more than one outcome") && message.contains("in 120 of its rows"), "{message}");
}

#[test]
fn a_target_date_is_worked_out_from_the_origin_and_the_horizon() {
    let rows = forecasts().cartesian_product(LEVELS).map(|(own, level)| {
        let horizon = own.case % 2 + 1;
        let origin = own.date() - jiff::Span::new().weeks(horizon);
        format!("{},{origin},{horizon},{},quantile,{level},{}", own.model, own.place(), own.at(level))
    });
    let file = format!(
        "model_id,origin_date,horizon,location,output_type,output_type_id,value\n{}",
        rows.format("\n")
    );
    matches(&open(&[("all.csv".into(), file)], &series(), &[]).unwrap(), "quantiles");
}

#[test]
fn teams_that_hand_in_on_different_days_share_their_cases() {
    let rows = forecasts().cartesian_product(LEVELS).map(|(own, level)| {
        let horizon = own.case % 2 + 1;
        let made = own.date() - jiff::Span::new().days(7 * horizon - 1 - u32::from(own.model == "b"));
        format!("{},{made},{},quantile,{level},{}", own.model, own.task(), own.at(level))
    });
    let file = format!(
        "model,forecast_date,location,target_end_date,horizon,type,quantile,value\n{}",
        rows.format("\n")
    );
    matches(&open(&[("all.csv".into(), file)], &series(), &[]).unwrap(), "quantiles");
}

#[test]
fn truth_that_matches_nothing_is_refused_with_its_cause_and_a_count() {
    let other_places = series().replace("north", "N").replace("south", "S").replace("west", "W");
    let message = open(&submissions(), &other_places, &[]).err().unwrap().to_string();
    let rows = forecasts().count() * 36;
    assert!(
        message.contains(&format!("None of the {rows} rows")) && message.contains("no value of “location”"),
        "{message}"
    );
}

#[test]
fn truth_that_does_not_name_its_target_is_not_given_to_several() {
    let mut files = submissions();
    files[0].1 = files[0].1.replace(",cases,", ",deaths,");
    let question = open(&files, &series(), &[]).err().unwrap();
    assert!(question.to_string().contains("“deaths” and “cases”"), "{question}");
    assert_eq!(question.choices()[1].settings, [("where".to_owned(), "target=cases".to_owned())]);
}

#[test]
fn a_target_is_matched_under_another_name_and_without_its_horizon() {
    let ahead = |(name, text): (String, String)| (name, text.replace(",cases,", ",2 wk ahead inc case,"));
    let files = submissions().into_iter().map(ahead).collect_vec();
    let of_targets = |targets: &[(&str, f64)]| {
        truth("date,location,target_variable,value", |own| {
            targets
                .iter()
                .map(|(name, share)| {
                    format!("{},{},{name},{}", own.date(), own.place(), share * own.observed)
                })
                .join("\n")
        })
    };
    matches(&open(&files, &of_targets(&[("inc death", 0.1), ("inc case", 1.0)]), &[]).unwrap(), "quantiles");
    let message = open(&files, &of_targets(&[("inc death", 0.1)]), &[]).err().unwrap().to_string();
    assert!(message.contains("no value of “target”"), "{message}");
}

#[test]
fn one_file_that_lost_its_leading_zeros_costs_only_its_own_rows() {
    let numbered = |text: &str| text.replace("north", "01").replace("south", "06");
    let mut files = submissions().into_iter().map(|(name, text)| (name, numbered(&text))).collect_vec();
    files[2].1 = files[2].1.replace("\n01,", "\n1,");
    let cx = open(&files, &numbered(&series()), &[]).unwrap();
    assert_eq!(cx.predictions.known, 240);
    assert!(
        cx.predictions.table.notes().iter().any(|note| note.is_warning && note.text.contains("nowhere in"))
    );
}

#[test]
fn forecasts_of_other_things_are_not_scored_against_one_outcome_unasked() {
    let by_age = |(name, text): (String, String)| {
        let (header, rows) = text.split_once('\n').unwrap();
        let rows = ["all", "old"].map(|age| rows.lines().map(|row| format!("{row},{age}\n")).join(""));
        (name, format!("{header},age_group\n{}", rows.concat()))
    };
    let files = submissions().into_iter().map(by_age).collect_vec();
    let question = open(&files, &series(), &[]).err().unwrap();
    assert_eq!(
        question.choices()[0].settings,
        [("where".to_owned(), "age_group=all".to_owned())],
        "{question}"
    );
    matches(&open(&files, &series(), &[("where", "age_group=all")]).unwrap(), "quantiles");
}

#[test]
fn a_date_of_the_forecasts_own_is_not_matched_with_that_of_the_outcomes() {
    let day = |at: usize| format!("2025-01-{:02}", at + 1);
    let truth = (0..30).map(|at| format!("{},{}", day(at), 100 + at * at % 17)).join("\n");
    let rows = (0..26)
        .cartesian_product(1..4)
        .map(|(at, ahead)| format!("{},{ahead},{}.5", day(at), 100 + (at + ahead).pow(2) % 17))
        .join("\n");
    let open = |name: &str| {
        let files = [format!("{name},horizon,predicted\n{rows}"), format!("date,actual\n{truth}")];
        session(&[("forecasts.csv", &files[0]), ("truth.csv", &files[1])])?.context(&settings(&[]))
    };
    for name in ["run_date", "created_at", "prediction_date", "as_of_date", "forecast_date"] {
        assert!(open(name).is_err_and(|own| own.to_string().contains("forecast was made")), "{name}");
    }
    assert!(open("target_date").is_ok());
}
