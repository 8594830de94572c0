//! What the backtest says.

use itertools::Itertools;
use plumbline::report::Context;
use plumbline::report::backtest::{Backtest, Light, is_rating};
use plumbline::view::{Block, Finding, Tab, Tone};

use crate::ROWS;
use crate::common::{context, panels, sample, value, words};

fn verdict(cx: &Context) -> Finding {
    let Block::Finding(finding) = panels(cx, Tab::Overview).remove(0).blocks.remove(0) else { panic!() };
    finding
}

/// Over three years, with these defaults in each.
fn scale(defaults: [u32; 3], more: &str) -> String {
    let grades = [("A", 0.02, 20_000), ("B", 0.05, 4000), ("C", 0.2, 300)];
    let lines = (2020..2023).flat_map(|year| {
        grades.iter().zip(defaults).map(move |((grade, pd, n), d)| format!("{year},{grade},{pd},{n},{d}\n"))
    });
    format!("year,grade,pd,obligors,defaults\n{}{more}", lines.format(""))
}

#[test]
fn understated_risk_leads_and_a_prudent_grade_is_not_blamed() {
    let found = verdict(&context(&scale([100, 200, 85], ""), &[]));
    assert_eq!((found.tone, &*found.text), (Tone::Critical, "Risk is understated for grade C."));

    let prudent = context(&scale([400, 60, 60], ""), &[]);
    assert!(!words(&prudent, Tab::Overview).contains("grade = B"));
    assert!(
        words(&prudent, Tab::Calibration)
            .contains("Risk is overstated for grade B, which errs on the safe side")
    );
}

#[test]
fn one_bad_year_is_named_unless_the_correlation_explains_it() {
    let csv = scale([400, 200, 60], "2023,A,0.02,20000,560\n2023,B,0.05,4000,270\n2023,C,0.2,300,70\n");
    assert_eq!(value(&context(&csv, &[]), "backtest.understated period=2023"), 1.0);
    let widened = context(&csv, &[("asset-correlation", "0.03")]);
    assert!(widened.section::<Backtest>().named().all(|(.., cell)| !cell.light.is_finding()));
    assert!(!words(&widened, Tab::Calibration).contains("Risk is understated"));
}

#[test]
fn the_sample_shows_what_was_put_in() {
    let cx = sample("ratings", &[]);
    assert!(verdict(&cx).text.starts_with("Risk is understated for grade B,"));
    assert!(words(&cx, Tab::Calibration).contains("The mix of grades shifted in 2022"));
}

#[test]
fn a_shared_grid_has_no_small_cell_and_keeps_its_finding() {
    let cx = context(&scale([400, 200, 100], "2020,D,0.5,4,4\n2021,D,0.5,3,1\n2022,D,0.5,30,14\n"), &[]);
    let shared = cx.shared().unwrap().section::<Backtest>();
    assert!(shared.named().all(|(.., cell)| cell.tested.sums.rows >= 10));
    let lit = shared.named().filter(|(_, period, cell)| period.is_none() && cell.light == Light::Severe);
    assert_eq!(lit.filter_map(|(grade, ..)| grade).collect_vec(), ["C"]);
}

#[test]
fn numbered_grades_are_not_cut_into_ranges() {
    let lines = (1..=25).map(|grade| format!("{grade},0.0{grade:02},1000,{grade}"));
    let cx = context(&format!("rating,pd,obligors,defaults\n{}", lines.format("\n")), &[]);
    assert_eq!(cx.section::<Backtest>().grades.len(), 25);
}

#[test]
fn a_tumours_grade_is_no_rating_but_its_finding_reaches_the_overview() {
    let cx = context(&ROWS.replacen("sex", "grade", 1), &[]);
    assert!(!is_rating(&cx));
    assert!(words(&cx, Tab::Overview).contains("Risk is understated in 2 of 2 grades"));
}

#[test]
fn a_scale_that_fails_is_not_called_free_of_faults() {
    let said =
        crate::common::words(&crate::common::sample("ratings", &[]), plumbline::view::Tab::Recalibrate);
    assert!(said.contains("but the backtest fails") && !said.contains("no fault"), "{said}");
}

#[test]
fn a_shared_grid_joins_neighbours_and_keeps_a_finding_that_it_cannot_show() {
    let mut csv = "year,grade,pd,obligors,defaults\n".to_owned();
    for year in 2019..2024 {
        let (size, defaults) = if year == 2023 { (9, 7) } else { (25, 3) };
        csv += &format!(
            "{year},AAA,0.001,300,0\n{year},BB,0.02,900,18\n{year},B,0.05,800,40\n{year},CCC,0.15,{size},{defaults}\n"
        );
    }
    let shared = context(&csv, &[]).shared().unwrap();
    assert_eq!(shared.section::<Backtest>().grades[..2], ["AAA", "BB"]);
    assert!(
        crate::common::words(&shared, plumbline::view::Tab::Overview).contains("Risk is understated for")
    );
    let small = "grade,pd,obligors,defaults\nAAA,0.001,300,0\nBB,0.02,900,18\nB,0.05,800,40\nC,0.2,9,9\n";
    assert_eq!(
        context(small, &[]).shared().unwrap().section::<Backtest>().grades,
        ["AAA", "BB", "B (with others)"]
    );
}

#[test]
fn a_change_in_percent_is_no_probability_of_the_deaths() {
    let row = |at: u32| format!("900000,{},{},{}", 900 + 7 * at, 3 + at % 5, 0.1 + f64::from(at) / 100.0);
    let csv = format!(
        "population,total_deaths,covid_deaths,deaths_pct_change\n{}",
        (0..30).map(row).collect::<Vec<_>>().join("\n")
    );
    assert!(crate::common::try_context(&csv, &[]).is_err());
}

#[test]
fn a_mix_that_drifts_slowly_is_not_called_stable() {
    let year =
        |at: u32| format!("{0},A,0.01,{1},9\n{0},B,0.05,{2},20\n", 2015 + at, 1600 - 80 * at, 400 + 80 * at);
    let csv = format!("year,grade,pd,obligors,defaults\n{}", (0..8).map(year).collect::<String>());
    let found = plumbline::report::backtest::stability(&context(&csv, &[]));
    assert!(found.periods.iter().all(|own| !own.has_shifted));
    // Shares of 0.8 and 0.2 become 0.52 and 0.48.
    crate::common::assert_near(found.drift.unwrap(), 0.28 * (0.8_f64 / 0.52 * 0.48 / 0.2).ln(), 0.005);
}

#[test]
fn one_grade_of_a_small_portfolio_is_not_hidden_by_a_prudent_one() {
    let csv = "portfolio,grade,pd,obligors,defaults\nRetail,A,0.01,50000,300\nRetail,B,0.05,50000,1500\nSME,A,0.01,5000,130\nSME,B,0.05,9000,350\n";
    let said =
        crate::common::words(&context(csv, &[("group", "portfolio")]), plumbline::view::Tab::Calibration);
    assert!(said.contains("Risk is understated for grade A of portfolio SME"), "{said}");
}

#[test]
fn a_pool_says_when_its_light_is_that_of_one_part() {
    let more = "2018,A,0.02,20000,250\n2018,B,0.05,4000,150\n2018,C,0.2,8,1\n2019,A,0.02,20000,560\n2019,B,0.05,4000,260\n2019,C,0.2,300,110\n";
    let cx = context(&scale([400, 200, 60], more), &[]);
    assert!(!words(&cx, Tab::Calibration).contains("in one part"));
    let shared = words(&cx.shared().unwrap(), Tab::Calibration);
    assert!(shared.contains("Understated in one part") && shared.contains("worst part"), "{shared}");
}

#[test]
fn a_swing_that_the_correlation_allows_is_no_change_of_calibration() {
    let csv = scale([400, 200, 60], "2023,A,0.02,20000,700\n2023,B,0.05,4000,320\n2023,C,0.2,300,85\n");
    assert!(words(&context(&csv, &[]), Tab::Compare).contains("got worse"));
    assert!(!words(&context(&csv, &[("asset-correlation", "0.12")]), Tab::Compare).contains("got worse"));
}
