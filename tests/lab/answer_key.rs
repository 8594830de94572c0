//! Subsets, arithmetic by hand, excerpts, and the command line's figures for a sample or an experiment.

use std::process::{Command, Output};
use std::sync::Arc;

use itertools::Itertools;
use plumbline::export::share::{Address, Sharing, Snapshot, withhold_answers};
use plumbline::report::{Context, Session};
use plumbline::settings::Settings;
use plumbline::view::{self, Block, Panel, Tab, Table, samples::SAMPLES};
use plumbline::{lab, table};

use crate::common::assert_near;
use crate::support::{assert_says, finished};

fn session(csv: &str) -> Session {
    Session::new(table::read_any("", csv.as_bytes(), &Settings::default()).unwrap()).unwrap()
}

fn context(session: &mut Session, fragment: &str) -> Context {
    session.context(&Address::parse(fragment).unwrap().settings).unwrap()
}

fn worked(csv: &str, fragment: &str, tab: Tab, id: &str) -> Panel {
    view::panel(&context(&mut session(csv), fragment), tab, id).unwrap().on_screen().clone()
}

fn last_table(panel: &Panel) -> &Table {
    panel
        .blocks
        .iter()
        .rev()
        .find_map(|block| if let Block::Table(table) = block { Some(table) } else { None })
        .unwrap()
}

fn plumbline(arguments: &str) -> Output {
    Command::new(env!("CARGO_BIN_EXE_plumbline")).args(arguments.split(' ')).output().unwrap()
}

fn printed(arguments: &str) -> String {
    let output = plumbline(arguments);
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

fn rows(count: u32) -> String {
    let line = |row: u32| {
        format!("{},{}\n", f64::from(row + 1) / f64::from(count + 1), u8::from(row * 37 % count < row))
    };
    format!("probability,outcome\n{}", (0..count).map(line).join(""))
}

#[test]
fn take_draws_nested_subsets_that_follow_the_seed() {
    let mut session = session(&rows(100));
    let mut taken = |fragment| context(&mut session, fragment).predictions.table_rows.to_vec();
    let (few, more) = (taken("take=12"), taken("take=30"));
    assert_eq!((few.len(), more.len(), taken("take=500").len()), (12, 30, 100));
    assert!(few.iter().all(|row| more.contains(row)));
    assert_eq!(taken("take=12"), few);
    assert_ne!(taken("take=12&seed=2"), few);
}

#[test]
fn take_keeps_all_of_a_cases_rows() {
    let line = |row: u32| {
        format!(
            "{},{},0.{},{}\n",
            row % 40,
            row / 40,
            10 + row % 40 * 2 + row / 40,
            u8::from(row % 40 * 7 % 40 < row % 40)
        )
    };
    let csv = format!("case,member,probability,outcome\n{}", (0..120).map(line).join(""));
    let cx = context(&mut session(&csv), "id=case&member-id=member&take=10");
    assert_eq!(
        (cx.predictions.known, cx.predictions.accounting.used, cx.predictions.accounting.filtered),
        (10, 30, 90)
    );
}

#[test]
fn the_ece_of_a_small_file_is_written_out() {
    // Under a half: 3 rows, predicted 0.2, observed 1/3. Over it: 2 rows, predicted 0.8, observed 1.
    let csv = "probability,outcome\n0.1,0\n0.2,0\n0.3,1\n0.7,1\n0.9,1\n";
    let panel = worked(csv, "bins=2", Tab::Calibration, "worked-ece");
    let first = last_table(&panel).rows[0].cells[1..].iter().map(|cell| cell.number().unwrap());
    first
        .zip_eq([3.0, 0.2, 1.0 / 3.0, 2.0 / 15.0, 0.6, 0.08])
        .for_each(|(found, wanted)| assert_near(found, wanted, 1e-9));
    assert_says(&[panel], "worked-ece", &["ECE = 0.0800 + 0.0800 = 0.1600."]);
    assert!(view::panel(&context(&mut session(&rows(31)), ""), Tab::Calibration, "worked-ece").is_none());
}

#[test]
fn the_threshold_of_a_small_file_is_marked_among_its_sorted_scores() {
    let csv = "prediction,outcome,split\n10,13,calibration\n20,19,calibration\n30,34,calibration\n40,38,calibration\n50,51,test\n60,66,test\n";
    let panel = worked(csv, "alpha=0.4", Tab::Conformal, "worked-threshold");
    let lines = last_table(&panel)
        .rows
        .iter()
        .map(|row| (row.cells[1].number().unwrap(), row.cells[2].number().unwrap(), row.marked));
    assert_eq!(
        lines.collect_vec(),
        [(2.0, 1.0, false), (4.0, 2.0, false), (1.0, 3.0, true), (3.0, 4.0, false)]
    );
    assert_says(&[panel], "worked-threshold", &["⌈(4 + 1) × 0.6⌉ = 3 is 3"]);
}

#[test]
fn the_entropies_of_a_small_ensemble_are_written_out() {
    let csv = "a,b,outcome\n0.1,0.9,1\n0.5,0.5,0\n0.8,0.7,1\n";
    let panel =
        worked(csv, "member=a&member=b&kind=binary&outcome=outcome", Tab::Uncertainty, "worked-entropy");
    let cells = &last_table(&panel).rows[0].cells;
    assert_eq!(cells[2], view::Value::text("0.3251; 0.3251"));
    // ln 2, then −0.1 ln 0.1 − 0.9 ln 0.9.
    let wanted = [2_f64.ln(), 0.325_083, 0.368_064];
    cells[3..]
        .iter()
        .zip_eq(wanted)
        .for_each(|(cell, wanted)| assert_near(cell.number().unwrap(), wanted, 1e-6));
}

#[test]
fn a_staged_address_survives_its_link_and_a_bad_one_lists_what_is_allowed() {
    let address =
        Address::parse("sample=credit&panel=a,b&reveal=ask&size=large&title=A+%26+B&question=Why%3F")
            .unwrap();
    assert_eq!((address.staging.panels.len(), address.staging.title.as_str()), (2, "A & B"));
    assert_eq!(Address::parse(&address.fragment()).unwrap(), address);
    assert!(Address::parse("size=huge").unwrap_err().to_string().contains("normal or large"));
    let panels = finished("experiment=marginal").results().into_iter().map(Arc::new).collect_vec();
    let (_, missing) = Address::parse("panel=median").unwrap().excerpt(&panels);
    assert_eq!(missing, ["There is no panel called “median” here. There are: mean, quantile, online."]);
}

#[test]
fn withheld_answers_leave_charts_rows_and_controls() {
    let mut panel = finished("experiment=conformal&rows=12").results().remove(0);
    withhold_answers(&mut panel);
    assert!(matches!(&panel.blocks[..], [Block::Controls(_), Block::Charts(_), Block::Table(_)]));
    assert!(last_table(&panel).rows.iter().all(|row| !row.marked));
}

#[test]
fn marginal_guarantees_hold_exactly() {
    for sequence in ["steady", "jump", "waves", "adversary"] {
        let figures =
            lab::figures(&finished(&format!("experiment=marginal&sequence={sequence}&step=0.1")).results());
        let value = |name: &str| figures.iter().find(|figure| figure.name == name).unwrap().value.unwrap();
        assert_near(value("mean.fall_in_brier_score"), value("mean.shift").powi(2), 1e-12);
        assert_near(value("mean.hoeffdings_bound"), (2.0 * 40_f64.ln() / 200.0).sqrt(), 1e-12);
        assert!(value("online.gap_of_the_mean") <= 0.01 && value("online.gap_of_the_quantile") <= 0.011);
    }
}

#[test]
fn the_command_line_carries_every_sample() {
    for sample in SAMPLES {
        let run = |source: String| printed(&format!("{source} --take 25 --seed 4 --format figures"));
        let carried = run(format!("--sample {}", sample.key));
        assert_eq!(carried, run(format!("public/samples/{}", sample.file())));
    }
    assert!(printed("--sample credit --take 12 --format figures").contains("data.rows,,12,"));
}

#[test]
fn the_command_line_runs_an_experiment_with_its_own_flags() {
    let figures =
        printed("--lab conformal --rows 19 --alpha 0.2 --seed 3 --panel residuals --format figures");
    assert!(figures.contains("residuals.rank,,16,") && !figures.contains("sets."), "{figures}");
    assert!(printed("--lab=marginal --bias -0.1").contains("Make the mean right"));
    for (arguments, wanted) in [
        ("--lab conformal --rows 2", "from 4 to 500"),
        ("--lab marginal --panel x", "mean, quantile"),
        ("--lab x", "one of overconfidence"),
    ] {
        let output = plumbline(arguments);
        assert_eq!(output.status.code(), Some(2));
        assert!(String::from_utf8_lossy(&output.stderr).contains(wanted));
    }
}

#[test]
fn a_snapshot_of_one_panel_holds_nothing_else() {
    let cx = crate::common::sample("credit", &[]).shared().unwrap();
    let snapshot = Snapshot::take(&cx, Vec::new(), &[Tab::Calibration]);
    let sharing = Sharing {
        findings: false,
        tabs: vec![Tab::Calibration],
        panel: Some("bins".into()),
        ..Sharing::default()
    };
    let shared = snapshot.for_link(&sharing).unwrap();
    assert_eq!(shared.tabs.iter().flat_map(|tab| &tab.panels).map(|panel| &panel.id).collect_vec(), ["bins"]);
}
