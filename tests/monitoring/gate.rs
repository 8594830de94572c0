//! The command line in a scheduled job.

use std::process::{Command, Output};

use crate::logs::*;

fn run(log: &str, flags: &[&str]) -> Output {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, log).unwrap();
    let settings = with(&COUNTED).into_iter().flat_map(|(key, value)| [format!("--{key}"), value.into()]);
    Command::new(env!("CARGO_BIN_EXE_plumbline"))
        .arg(file.path())
        .args(settings)
        .args(flags)
        .output()
        .unwrap()
}

#[test]
fn the_gate_fails_on_an_alert_of_its_severity_in_the_latest_window_and_still_prints_the_metrics() {
    for (days, statuses) in [([700, 895], [0, 0]), ([895, 840], [1, 0]), ([895, 700], [1, 1])] {
        for (gate, status) in ["warning", "critical"].into_iter().zip(statuses) {
            let output = run(&coverage_log(&days.map(Some)), &["--format", "prometheus", "--gate", gate]);
            assert_eq!(output.status.code(), Some(status), "{days:?} at {gate}: {output:?}");
            assert!(String::from_utf8_lossy(&output.stdout).contains("plumbline_ece{"));
        }
    }
}

#[test]
fn an_alert_without_a_gate_is_no_failure() {
    assert!(run(&coverage_log(&[Some(700)]), &["--format", "prometheus"]).status.success());
}

#[test]
fn a_gate_with_nothing_to_monitor_is_unusable_and_never_passes() {
    let output = run(&coverage_log(&[]), &["--gate", "warning"]);
    assert_eq!(output.status.code(), Some(2), "{output:?}");
}
