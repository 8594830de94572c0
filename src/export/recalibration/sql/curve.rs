//! One curve as an expression.

use itertools::Itertools;

use crate::stats::logit;
use crate::stats::recalibration::Curve;

/// Past this, EXP overflows or underflows, which some databases treat as an error.
pub(super) const EXP_LIMIT: f64 = 700.0;

/// An expression for a probability or a logit.
pub(super) struct Input {
    pub sql: String,
    pub is_logit: bool,
}

impl Input {
    pub fn p(&self) -> String {
        if self.is_logit { sigmoid(&self.sql, f64::INFINITY) } else { self.sql.clone() }
    }

    /// With the largest size it can have.
    pub fn z(&self) -> (String, f64) {
        let (p, limit) = (&self.sql, logit(1.0));
        if self.is_logit {
            return (p.clone(), f64::INFINITY);
        }
        let (least, low, high) = (number(f64::EPSILON), number(-limit), number(limit));
        (
            format!(
                "CASE WHEN {p} < {least} THEN {low} WHEN 1 - {p} < {least} THEN {high} ELSE LN({p} / (1.0 - {p})) END"
            ),
            limit,
        )
    }

    pub fn through(&self, curve: &Curve) -> String {
        let (p, (z, size)) = (self.p(), self.z());
        match *curve {
            Curve::Identity {} => p,
            Curve::Shift { shift } => {
                let moved = format!("{p} + {}", number(shift));
                format!("CASE WHEN {moved} < 0 THEN 0.0 WHEN {moved} > 1 THEN 1.0 ELSE {moved} END")
            }
            Curve::Temperature { temperature } => {
                sigmoid(&format!("{z} / {}", number(temperature)), size / temperature)
            }
            Curve::Platt { slope, intercept } => sigmoid(
                &format!("{} * {z} + {}", number(slope), number(intercept)),
                slope.abs() * size + intercept.abs(),
            ),
            Curve::Beta { a, b, c } => {
                let softplus =
                    format!("CASE WHEN {z} > 40 THEN {z} WHEN {z} < -40 THEN 0.0 ELSE LN(1 + EXP({z})) END");
                let score = format!("{} * {z} + {} * {softplus} + {}", number(a), number(b - a), number(c));
                sigmoid(&score, a.max(b) * (size + 1.0) + c.abs())
            }
            Curve::Lines { ref knots, ref values } => {
                let segment = |at: usize| match at.checked_sub(1).filter(|&last| values[last] != values[at]) {
                    Some(last) => {
                        let (rise, run) =
                            (number(values[at] - values[last]), number(knots[at] - knots[last]));
                        format!(
                            "{} + {rise} * (({p} - {}) / {run})",
                            number(values[last]),
                            number(knots[last])
                        )
                    }
                    None => number(values[at]),
                };
                steps(&p, knots, (0..knots.len()).map(segment).chain(values.last().copied().map(number)))
            }
            Curve::Steps { ref edges, ref values } => steps(&p, edges, values.iter().copied().map(number)),
        }
    }
}

/// The last branch has a test too, so that a missing prediction stays missing.
fn steps(p: &str, edges: &[f64], results: impl Iterator<Item = String>) -> String {
    let tests =
        edges.iter().map(|&edge| format!("{p} <= {}", number(edge))).chain([format!("{p} IS NOT NULL")]);
    format!(
        "CASE\n{}END",
        tests.zip(results).map(|(test, result)| format!("  WHEN {test} THEN {result}\n")).join("")
    )
}

/// The guards are left out when the score's `size` cannot reach them.
pub(super) fn sigmoid(score: &str, size: f64) -> String {
    let plain = format!("1 / (1 + EXP(-({score})))");
    if size < EXP_LIMIT {
        return plain;
    }
    format!("CASE WHEN {score} < -{EXP_LIMIT} THEN 0.0 WHEN {score} > {EXP_LIMIT} THEN 1.0 ELSE {plain} END")
}

pub(super) fn number(value: f64) -> String {
    if value < 0.0 { format!("({value:?})") } else { format!("{:?}", value.abs()) }
}

pub(super) fn quoted(text: &str, mark: char) -> String {
    format!("{mark}{}{mark}", text.replace(mark, &format!("{mark}{mark}")))
}

/// Some databases let a backslash escape a quote, so none is ever written before one.
pub(super) fn literal(text: &str) -> String {
    if text.contains("\\'") || text.ends_with('\\') {
        text.split('\\').map(|piece| quoted(piece, '\'')).collect::<Vec<_>>().join(" || TRIM('\\ ') || ")
    } else {
        quoted(text, '\'')
    }
}
