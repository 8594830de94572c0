//! Long files, their faults, and files of errors alone.

use itertools::Itertools;
use plumbline::stats::tails::normal_quantile;
use plumbline::view::Tab;

use crate::common::{assert_near, context, figure, refusal, value, words};
use crate::references::{file, matches, quantiles};

#[test]
fn duplicates_are_counted_and_then_dealt_with_as_asked() {
    let csv = quantiles();
    let again = csv
        .lines()
        .skip(1)
        .take(14)
        .map(|line| format!("{},60\n", line.rsplit_once(',').unwrap().0))
        .join("");
    let csv = csv + &again;
    let message = refusal(&csv, &[]).to_string();
    assert!(
        message.contains("duplicates in 2 of the 240 cases") && message.contains("location = north"),
        "{message}"
    );
    let first = context(&csv, &[("duplicates", "first")]);
    matches(&first, "quantiles");
    assert_eq!(first.predictions.accounting.skipped, 14);
    assert!(
        value(&context(&csv, &[("duplicates", "last")]), "regression.wis") > value(&first, "regression.wis")
    );
}

#[test]
fn duplicates_in_a_wide_file_are_counted() {
    let csv = file("q0.1,q0.9", |own| {
        vec![format!("{},{}", own.at(0.1), own.at(0.9)); 1 + usize::from(own.case < 4)]
    });
    let notices = plumbline::view::summary(&context(&csv, &[])).notices;
    assert!(
        notices.iter().any(|notice| notice.text.starts_with("Duplicate forecasts: 4 repeat")),
        "{notices:?}"
    );
}

#[test]
fn crossed_quantiles_are_counted_for_every_model() {
    let csv = file("quantile_level,predicted", |own| {
        let order = if own.case < 3 { [0.9, 0.5, 0.1] } else { [0.1, 0.5, 0.9] };
        [0.1, 0.5, 0.9].iter().zip(order).map(|(level, at)| format!("{level},{}", own.at(at))).collect()
    });
    let cx = context(&csv, &[]);
    assert!(words(&cx, Tab::Overview).contains("Quantiles cross in 3 rows"));
    assert!(words(&cx, Tab::Compare).contains("2 forecasts of “b”"));
}

#[test]
fn models_under_any_name_are_not_pooled_unasked() {
    let csv = quantiles().replacen("model", "team", 1);
    let question = refusal(&csv, &[]);
    assert_eq!(question.choices()[0].settings, [("model".to_owned(), "team".to_owned())], "{question}");
    matches(&context(&csv, &[("model", "team")]), "quantiles");
}

#[test]
fn forecasts_of_one_outcome_are_a_cluster() {
    let clusters = |pairs: &[(&str, &str)]| {
        context(&quantiles(), pairs).predictions.cluster.as_ref().map(|all| all.iter().unique().count())
    };
    assert_eq!(clusters(&[]), Some(120));
    assert_eq!(clusters(&[("cluster", "")]), None);
    assert_eq!(clusters(&[("where", "horizon=1")]), None);
}

#[test]
fn two_dates_give_the_horizon() {
    let rows = (1..=20).cartesian_product(1..=3).map(|(day, ahead)| {
        let y = (day + ahead) * 7 % 11 + day + ahead;
        format!(
            "s,2025-03-{:02},2025-03-{day:02},{y},{},{}",
            day + ahead,
            y - day % 5 - ahead,
            y + 1 - day % 5
        )
    });
    let cx = context(&format!("unique_id,ds,cutoff,y,q0.1,q0.9\n{}", rows.format("\n")), &[]);
    assert_near(value(&cx, "intervals.width (steps ahead)=3"), 4.0, 1e-12);
}

#[test]
fn forecasts_may_have_different_numbers_of_draws() {
    let csv = "id,draw,predicted,observed\n1,1,0,1\n1,2,2,1\n2,3,1,5\n2,4,2,5\n2,5,6,5\n";
    let cx = context(csv, &[("draw", "predicted"), ("draw-id", "draw"), ("outcome", "observed")]);
    assert_near(value(&cx, "regression.crps"), ((1.0 - 0.5) + (8.0 / 3.0 - 10.0 / 9.0)) / 2.0, 1e-12);
    assert!(figure(&cx, "regression.nll").value.is_none());
}

#[test]
fn values_with_no_logarithm_are_not_dropped_unasked() {
    let csv = file("q0.1,q0.9", |own| vec![format!("{},{}", own.at(0.1) - 30.0, own.at(0.9))]);
    let question = refusal(&csv, &[("transform", "log")]);
    assert!(question.to_string().contains("no ln(1 + x)"), "{question}");
    assert_eq!(question.choices()[0].label, "Score on the original scale");
}

/// Exactly Gaussian errors, `factor` times as large as stated.
fn errors(header: &str, cells: fn(f64, f64) -> [f64; 2], factor: f64) -> String {
    let rows = (0..3000).map(|row| {
        let sd = 0.01 + f64::from(row % 7) / 100.0;
        cells(factor * sd * normal_quantile((f64::from(row * 1237 % 3000) + 0.5) / 3000.0), sd)
            .iter()
            .join(",")
    });
    format!("{header}\n{}", rows.format("\n"))
}

#[test]
fn errors_and_uncertainties_need_no_prediction() {
    type Cells = fn(f64, f64) -> [f64; 2];
    let forms: [(&str, Cells); 4] = [
        ("E,uE", |error, sd| [error, sd]),
        ("uncertainty,error", |error, sd| [sd, error]),
        ("residual,variance", |error, sd| [error, sd * sd]),
        ("abs_error,sigma", |error, sd| [error.abs(), sd]),
    ];
    for (header, cells) in forms {
        let sound = context(&errors(header, cells, 1.0), &[]);
        assert_near(value(&sound, "regression.z_spread"), 1.0, 0.001);
        assert_near(value(&sound, "regression.miscalibrated"), 0.0, 0.0);
        assert!(!words(&sound, Tab::Overview).contains("the mean outcome"), "{header}");
        assert!(
            words(&context(&errors(header, cells, 1.6), &[]), Tab::Overview).contains("too narrow"),
            "{header}"
        );
    }
}

#[test]
fn a_measured_energy_is_no_error() {
    refusal(&errors("E,uE", |error, sd| [error - 76.0, sd], 1.0), &[]);
}

#[test]
fn the_signs_dealt_to_absolute_errors_follow_no_group() {
    let line = |row: u32| {
        let size = normal_quantile(0.5 + (f64::from(row) * 0.618_034 + 0.1) % 1.0 / 2.0);
        let sd = 1.0 + f64::from(row % 7) / 10.0;
        format!("{},{sd},{}", size * sd, ["gas", "water"][row as usize % 2])
    };
    let cx = context(&format!("abs_error,uncertainty,phase\n{}", (0..600).map(line).join("\n")), &[]);
    let said = words(&cx, Tab::Subgroups);
    assert!(said.contains("gas") && !said.contains("too high") && !said.contains("too low"), "{said}");
}

#[test]
fn u_before_a_name_is_its_standard_uncertainty() {
    let row = |at: u32| {
        let (truth, sd) = (f64::from(at % 23) - 12.0, 0.5 + f64::from(at % 5) / 10.0);
        let error = normal_quantile((f64::from(at * 37 % 200) + 0.5) / 200.0);
        format!("{truth:.2},{:.3},{sd}", truth + sd * error)
    };
    let csv = format!("Ref.,FEP,uFEP\n{}", (0..200).map(row).join("\n"));
    let asked = refusal(&csv, &[]);
    let cx = context(
        &csv,
        &asked.choices()[0].settings.iter().map(|(key, value)| (&**key, &**value)).collect_vec(),
    );
    assert_near(value(&cx, "regression.z_spread"), 1.0, 0.02);
}

#[test]
fn a_weight_for_each_draw_is_refused() {
    let file = |weight: fn(u32) -> u32| {
        let row =
            |at: u32| format!("c{},{},{},{},{}", at / 10, at / 10, at % 10, at / 10 + at % 10, weight(at));
        format!("id,observed,sample_id,predicted,w\n{}", (0..300).map(row).join("\n"))
    };
    assert!(
        refusal(&file(|at| 1 + at % 3), &[("weight", "w")]).to_string().contains("differs between the rows")
    );
    assert!(context(&file(|at| 1 + at / 10 % 3), &[("weight", "w")]).predictions.weight.is_some());
}

#[test]
fn an_uncertainty_is_not_taken_for_a_variance_because_it_is_too_small() {
    let row = |at: u32| {
        let error = 0.5 * normal_quantile((f64::from(at * 37 % 200) + 0.5) / 200.0);
        format!("{:.3},{},{}", f64::from(at % 23) + error, at % 23, 0.2 + f64::from(at % 5) / 50.0)
    };
    let csv = format!("actual,predicted,uncertainty\n{}", (0..200).map(row).join("\n"));
    assert_eq!(refusal(&csv, &[]).choices().len(), 2);
    assert!(words(&context(&csv, &[("uncertainty-as", "sd")]), Tab::Overview).contains("Overconfident"));
}

#[test]
fn a_flag_for_beating_another_model_is_no_group() {
    let row = |at: u32| {
        let [own, other] = [37, 91].map(|step| normal_quantile((f64::from(at * step % 200) + 0.5) / 200.0));
        let y = f64::from(at % 23);
        format!(
            "{y},{:.4},{:.4},{}",
            y + own,
            y + 1.3 * other,
            if own.abs() < 1.3 * other.abs() { "yes" } else { "no" }
        )
    };
    let csv = format!("actual,model_pred,baseline_pred,ahead_of_it\n{}", (0..200).map(row).join("\n"));
    assert!(context(&csv, &[]).groups().is_empty());
}

#[test]
fn levels_that_have_lost_their_point_are_known_by_their_symmetry() {
    for (names, levels) in [
        ("q025,q1,q5,q9,q975", &[0.025, 0.1, 0.5, 0.9, 0.975][..]),
        ("q025,q05,q075", &[0.25, 0.5, 0.75]),
        ("q01,q05,q09", &[0.1, 0.5, 0.9]),
        ("q01,q05,q08,q09", &[0.1, 0.5, 0.8, 0.9]),
    ] {
        let row = |at: u32| {
            let centre = f64::from(at % 23);
            format!(
                "{},{}",
                centre + normal_quantile((f64::from(at * 37 % 200) + 0.5) / 200.0),
                levels.iter().map(|&level| centre + normal_quantile(level)).join(",")
            )
        };
        let cx = context(&format!("observed,{names}\n{}", (0..200).map(row).join("\n")), &[]);
        assert_eq!(
            cx.predictions
                .model
                .numeric()
                .unwrap()
                .quantiles
                .iter()
                .map(|own| own.level.value())
                .collect_vec(),
            levels
        );
    }
}

#[test]
fn forecasts_of_one_year_are_a_cluster_though_it_has_no_date() {
    let row = |(year, month): (u32, u32)| {
        let (y, centre) =
            (1.3 + f64::from(year * 7 % 11) / 3.0, 1.0 + f64::from((year * 7 + month % 2) % 11) / 3.0);
        format!("{year}-{month:02}-01,{year},{y},{},{centre},{}", centre - 1.0, centre + 1.0)
    };
    let csv = format!(
        "forecast_date,target_year,observed,q0.1,q0.5,q0.9\n{}",
        (2010..2020).cartesian_product(1..=12).map(row).join("\n")
    );
    assert!(context(&csv, &[]).predictions.cluster.is_some());
}

#[test]
fn models_that_share_only_their_medians_are_not_compared_by_wis() {
    let line = |(case, (model, level)): (usize, (&str, f64))| {
        let error = normal_quantile((case as f64 * 0.618).fract().clamp(0.001, 0.999));
        let value =
            if model == "narrow" { 0.1 * (error + normal_quantile(level)) } else { normal_quantile(level) };
        format!("{model},{case},{level},{},{}", value + case as f64, error + case as f64)
    };
    let levels = [("honest", [0.05, 0.5, 0.95]), ("narrow", [0.025, 0.5, 0.975])];
    let levels = levels.into_iter().flat_map(|(model, own)| own.map(|level| (model, level)));
    let lines = (0..400).cartesian_product(levels).map(line).join("\n");
    let said =
        words(&context(&format!("model,id,quantile_level,predicted,observed\n{lines}"), &[]), Tab::Overview);
    assert!(said.contains("squared error") && !said.contains("its WIS is"), "{said}");
}

#[test]
fn counted_times_under_other_names_are_read_as_forecasts() {
    let level = |time: usize| 500.0 + 30.0 * (time as f64 * 0.37).sin() + (time as f64 * 0.618).fract();
    for names in ["horizon,time_idx,x", "horizon,tick,x", "step,x,window", "x,year,vintage"] {
        let line = |(origin, lead): (usize, usize)| {
            let cells = names
                .split(',')
                .zip([lead, origin + lead, origin])
                .map(|(name, own)| if name == "x" { 0 } else { own });
            format!("{},{},{}", cells.format(","), level(origin), level(origin + lead))
        };
        let csv = format!(
            "{names},predicted,observed\n{}",
            (1900..2000).cartesian_product(1..5).map(line).join("\n")
        );
        let read = context(&csv, &[]).predictions.clone();
        assert!(read.time.is_some() && read.cluster.is_some(), "{names}");
    }
}
