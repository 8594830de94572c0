//! The ensemble's two bands, the quantiles, and the two conformal intervals.

use itertools::Itertools;
use ndarray::array;

use super::{Assessment, ENSEMBLE_SHEET, IntervalMethod, QUANTILE_SHEET, Regression, STEPS, ZONES, levels};
use crate::chart::{Axis, Chart, Format, Ink, Mark, MarkKind, Point};
use crate::lab::grades::average;
use crate::lab::parts::tile;
use crate::lab::phrases::{percent, score, unfinished};
use crate::lab::sheet::{with_download, with_opener};
use crate::lab::worlds::Curve;
use crate::stats::conformal::Coverage;
use crate::stats::tails::normal_quantile;
use crate::stats::uncertainty::Parts;
use crate::view::{Finding, Heading, Panel, Table, TableRow, Tile, Tone, Value};

/// Where the finding reads off the spread: well within each side's points.
const PROBE: f64 = 0.8;

pub fn panels(run: &Regression) -> Vec<Panel> {
    let [raw, constant, cqr] =
        [IntervalMethod::Quantiles, IntervalMethod::Constant, IntervalMethod::Cqr].map(|one| run.assess(one));
    let [first, second] = match run.is_finished() {
        true => [spread_finding(run), conformal_finding(run, &constant, &cqr)],
        false => [(); 2].map(|()| unfinished(run.steps, STEPS, "training steps")),
    };
    let ensemble = Panel::new("ensemble", "")
        .finding(with_opener(first, ENSEMBLE_SHEET))
        .charts([bands(run), deviations(run)])
        .tiles(variances(run));
    let quantiles = run.quantiles(&Curve::grid());
    let chart = |id, title, assessment| intervals(run, Curve::chart(id, title), &quantiles, assessment);
    let named = [("Quantile network", &raw), ("Constant width", &constant), ("CQR", &cqr)];
    let conformal = Panel::new("conformal", "Quantiles, and two ways to guarantee their coverage")
        .finding(with_opener(second, QUANTILE_SHEET))
        .charts([
            chart("quantiles", "Quantile network, trained on pinball loss", &raw),
            by_zone(run, &named),
            chart("constant", "Conformal, constant width", &constant),
            chart("cqr", "Conformalised quantiles (CQR)", &cqr),
        ])
        .table(table(&named));
    vec![
        with_download(ensemble, ENSEMBLE_SHEET).methods(&["gaussian-log-loss", "decomposition"]),
        with_download(conformal, QUANTILE_SHEET).methods(&["pinball", "conformal", "interval-scores"]),
    ]
}

fn spread_finding(run: &Regression) -> Finding {
    let probes = run.gaussians(&array![[-PROBE], [0.0], [PROBE]]);
    let [left, middle, right] = [0, 1, 2].map(|at| probes[at].0);
    let on_data = average(run.gaussians(&run.test.x).iter().map(|(parts, _)| parts.epistemic.sqrt()));
    let text = format!(
        "The ensemble puts the noise at {} on the left and {} on the right. Its members disagree by {} in \
         the gap, and by {} where there is data.",
        score(left.aleatoric.sqrt()),
        score(right.aleatoric.sqrt()),
        score(middle.epistemic.sqrt()),
        score(on_data),
    );
    Finding::new(Tone::Neutral, text).advice(format!(
        "These are standard deviations. The true noise at those places, x = −{PROBE} and {PROBE}, is {} and {}.",
        score(run.curve.sd(-PROBE)),
        score(run.curve.sd(PROBE)),
    ))
}

fn variances(run: &Regression) -> [Tile; 2] {
    let gaussians = run.gaussians(&run.test.x);
    let mean = |label, term, part: fn(&Parts) -> f64| {
        tile(label, average(gaussians.iter().map(|(parts, _)| part(parts))), Format::FineScore)
            .term(term)
            .detail("where there is data")
    };
    [
        mean("Mean of the variances", "aleatoric", |parts| parts.aleatoric),
        mean("Variance of the means", "epistemic", |parts| parts.epistemic),
    ]
}

fn bands(run: &Regression) -> Chart {
    let gaussians = run.gaussians(&Curve::grid());
    let z = normal_quantile(levels(run.alpha)[2]);
    let band = |name, ink, variance: fn(&Parts) -> f64| {
        let reach = |parts| z * variance(parts).sqrt();
        Curve::band(
            name,
            ink,
            gaussians.iter().map(|(parts, mean)| (mean - reach(parts), mean + reach(parts))),
        )
    };
    Curve::chart("bands", "Five networks, trained on Gaussian log loss")
        .caption(format!(
            "Each band is the central {} of a Gaussian with that variance. The two variances add up.",
            percent(run.alpha.complement().value())
        ))
        .mark(band("Aleatoric", Ink::Accent, |parts| parts.aleatoric))
        .mark(band("Epistemic", Ink::Series(2), |parts| parts.epistemic))
        .mark(Curve::scatter("Training points", &run.training))
        .mark(Curve::line("Mean", Ink::Accent, gaussians.iter().map(|(_, mean)| *mean)))
}

fn deviations(run: &Regression) -> Chart {
    let gaussians = run.gaussians(&Curve::grid());
    let line = |name, ink, variance: fn(&Parts) -> f64| {
        Curve::line(name, ink, gaussians.iter().map(|(parts, _)| variance(parts).sqrt()))
    };
    let y = Axis::new("Standard deviation", Format::Number);
    Chart { y, ..Curve::chart("deviations", "The two parts of the spread") }
        .caption("Aleatoric: the root of the members’ mean variance. Epistemic: the spread of their means.")
        .mark(Curve::line("True noise", Ink::Reference, Curve::grid().mapv(|x| run.curve.sd(x))))
        .mark(line("Aleatoric", Ink::Accent, |parts| parts.aleatoric))
        .mark(line("Epistemic", Ink::Series(2), |parts| parts.epistemic))
}

fn conformal_finding(run: &Regression, constant: &Assessment, cqr: &Assessment) -> Finding {
    let zones = |assessment: &Assessment| match assessment.failing_zone() {
        Some(at) => format!("but only {} on the {}", percent(assessment.zones[at].share.value), ZONES[at]),
        None => "and no zone clearly falls short".into(),
    };
    let text = format!(
        "Aiming at {}, constant-width intervals cover {} overall, {}. CQR covers {}, {}.",
        percent(run.alpha.complement().value()),
        percent(constant.overall.share.value),
        zones(constant),
        percent(cqr.overall.share.value),
        zones(cqr),
    );
    Finding::new(Tone::Neutral, text).advice(format!(
        "Their mean widths are {} and {}. Both promise coverage on average over x, and neither at each x.",
        score(constant.width),
        score(cqr.width),
    ))
}

fn intervals(run: &Regression, chart: Chart, quantiles: &[[f64; 3]], assessment: &Assessment) -> Chart {
    let shares = assessment.zones.iter().map(|zone| zone.share.value);
    let (least, most) = shares.minmax().into_option().unwrap_or_default();
    let caption = format!(
        "Covers {} of test points: from {} to {} by zone.",
        percent(assessment.overall.share.value),
        percent(least),
        percent(most),
    );
    chart
        .caption(caption)
        .mark(Curve::band("Interval", Ink::Accent, quantiles.iter().map(|&case| assessment.interval(case))))
        .mark(Curve::scatter("Training points", &run.training))
        .mark(Curve::line("Median", Ink::Accent, quantiles.iter().map(|case| case[1])))
}

fn by_zone(run: &Regression, named: &[(&str, &Assessment)]) -> Chart {
    let target = Point::new(0.0, run.alpha.complement().value());
    let x = Axis::categories("Zone of x", ZONES.map(String::from).into());
    let chart = Chart::new("zones", "Coverage along x", x, Axis::new("Coverage", Format::Percent))
        .caption("Each zone holds about 500 test points. Whiskers are 95% intervals.")
        .mark(Mark::new(MarkKind::Level, "Target", Ink::Reference, [target]));
    let point = |(at, zone): (usize, &Coverage)| {
        Point::new(at as f64, zone.share.value).interval(zone.share.interval)
    };
    let marks =
        named.iter().zip([Ink::Muted, Ink::Series(1), Ink::Accent]).map(|((name, assessment), ink)| {
            Mark::new(MarkKind::Dots, *name, ink, assessment.zones.iter().enumerate().map(point))
        });
    marks.fold(chart, Chart::mark)
}

fn table(named: &[(&str, &Assessment)]) -> Table {
    let headings = [
        Heading::text("Intervals"),
        Heading::number("Coverage", Format::Percent).term("coverage"),
        Heading::number("Mean width", Format::Score),
        Heading::number("Added to each end", Format::Signed),
    ];
    let rows = named.iter().map(|(name, assessment)| {
        let figures = [assessment.overall.share.value, assessment.width, assessment.correction];
        TableRow::new([Value::text(*name)].into_iter().chain(figures.map(Value::Number)))
    });
    Table::new("intervals", "On 2,000 test points", headings, rows)
}
