//! Prometheus alert rules that fire exactly when the Monitor tab would.

use super::monitored_group;
use crate::Error;
use crate::export::spreadsheet::number;
use crate::report::Context;
use crate::report::monitoring::{Alerts, Severity, latest_window};

/// The user's names reach the annotations only as label values, which Prometheus does not run as templates.
const WHERE: &str = "for {{ $labels.model }} ({{ $labels.group }})";

pub(super) fn rules(cx: &Context) -> Result<String, Error> {
    latest_window(cx)?;
    let rules = cx.section::<Alerts>().rules;
    let of = format!("{{model={},group={}}}", quoted(&cx.predictions.name), quoted(&monitored_group(cx)));
    let mut text = String::from("groups:\n  - name: plumbline\n    rules:\n");
    if cx.predictions.model.event().is_some() {
        let (warning, critical) = (number(rules.ece_warning), number(rules.ece_critical));
        let beyond_chance = format!("and plumbline_ece_p_value{of} < {}", number(rules.ece_level()));
        let summary = format!("ECE is {{{{ $value | printf \"%.3f\" }}}} {WHERE}");
        let tests = [format!("> {warning} <= {critical}"), format!("> {critical}")];
        for (severity, test) in [Severity::Warning, Severity::Critical].into_iter().zip(tests) {
            text += &rule(
                "PlumblineHighEce",
                severity,
                &format!("plumbline_ece{of} {test} {beyond_chance}"),
                &summary,
            );
        }
    }
    let sustained = format!("and plumbline_undercovered_windows{of} >= {}", rules.run);
    let summary = format!("Coverage has stayed low, now {{{{ $value | humanizePercentage }}}}, {WHERE}");
    // Rounding drops the dust of 0.9 − 2 × 0.05, which would put a coverage of exactly 0.8 on the wrong side.
    let critical = number((rules.critical_coverage() * 1e12).round() / 1e12);
    for (severity, test) in [(Severity::Warning, ">="), (Severity::Critical, "<")] {
        let expression = format!("plumbline_coverage{of} {test} {critical} {sustained}");
        text += &rule("PlumblineLowCoverage", severity, &expression, &summary);
    }
    Ok(text)
}

/// The expression is one line of printable ASCII, so a YAML block holds it with no further escaping.
fn rule(name: &str, severity: Severity, expression: &str, summary: &str) -> String {
    let lines = [
        format!("- alert: {name}"),
        "  expr: |-".into(),
        format!("    {expression}"),
        "  labels:".into(),
        format!("    severity: {}", severity.as_ref()),
        "  annotations:".into(),
        format!("    summary: '{summary}'"),
    ];
    lines.map(|line| format!("      {line}\n")).concat()
}

/// A PromQL string, which has Go's escapes, in printable ASCII.
fn quoted(text: &str) -> String {
    let escape = |character: char| match character {
        '"' | '\\' => format!("\\{character}"),
        ' '..='~' => character.into(),
        '\0'..='\u{ffff}' => format!("\\u{:04x}", u32::from(character)),
        _ => format!("\\U{:08x}", u32::from(character)),
    };
    format!("\"{}\"", text.chars().map(escape).collect::<String>())
}
