//! Each class against the rest.

use super::{percent, reliability, score};
use crate::chart::{Format, Shape};
use crate::report::Context;
use crate::report::calibration::{ClassResult, Classwise};
use crate::settings::calibration::CLASS;
use crate::stats::Ordered;
use crate::stats::calibration::{Direction, Grade};
use crate::view::words::counted;
use crate::view::{Action, Finding, Heading, Panel, Tab, Table, TableRow, Tone, Value};

const SMALL_DIAGRAMS: usize = 4;

pub(super) fn panel(cx: &Context) -> Option<Panel> {
    let classwise = cx.section::<Classwise>();
    let concern = |class: &ClassResult| (class.verdict.is_miscalibrated(), class.binned.ece() - class.noise);
    let ranked: Vec<&ClassResult> = classwise
        .0
        .iter()
        .ordered_by(|a, b| {
            let (a, b) = (concern(a), concern(b));
            b.0.cmp(&a.0).then(b.1.total_cmp(&a.1))
        })
        .collect();
    let worst = *ranked.first()?;
    let open = cx.get(&CLASS).and_then(|name| ranked.iter().find(|class| class.name == name));
    let diagram = |id: &str, class: &ClassResult, shape: Shape| {
        let mut chart = reliability(cx, id, &format!("Class {}", class.name), &class.binned, shape);
        (chart.x.label, chart.y.label) = ("Predicted probability".into(), "Observed rate".into());
        chart
    };
    let small = ranked
        .iter()
        .take(SMALL_DIAGRAMS)
        .zip(1..)
        .map(|(class, place)| diagram(&format!("class-reliability-{place}"), class, Shape::Small));
    let panel = Panel::new("classes", "Class by class")
        .finding(finding(&classwise, worst))
        .charts(small)
        .charts(open.map(|class| diagram("class-reliability", class, Shape::Square)))
        .table(table(&ranked, open.map(|class| class.name.as_str())))
        .methods(&["classwise-ece"]);
    Some(panel)
}

fn finding(classwise: &Classwise, worst: &ClassResult) -> Finding {
    let (ece, noise) = classwise.ece_and_noise();
    let overall = format!("The classwise ECE is {}, against {} by chance.", score(ece), score(noise));
    let flagged = classwise.0.iter().filter(|class| class.verdict.is_miscalibrated()).count();
    let classes = counted(classwise.0.len() as u64, "class");
    if flagged == 0 {
        let text = match classwise.0.iter().filter(|class| class.verdict.is_beyond_chance).count() {
            0 => format!("{overall} None of the {classes} is clearly miscalibrated on its own."),
            off => format!(
                "{overall} The error is beyond chance for {} of the {classes}, but too small in each to matter.",
                Format::Count.show(off as f64)
            ),
        };
        return Finding::new(Tone::Neutral, text);
    }
    let total = &worst.binned.total;
    let text = format!(
        "{overall} {flagged} of {classes} {} miscalibrated. The worst is “{}”, with an ECE of {}: predicted \
         in {} of rows and true in {}.",
        if flagged == 1 { "is" } else { "are" },
        worst.name,
        score(worst.binned.ece()),
        percent(total.predicted()),
        percent(total.observed()),
    );
    Finding::new(Tone::Warning, text).rows(worst.rows)
}

fn badge(class: &ClassResult) -> Value {
    let fault = match class.verdict.direction {
        Direction::Understated => "Predicted too seldom",
        Direction::Overstated => "Predicted too often",
        Direction::Overconfident => "Overconfident",
        Direction::Underconfident => "Underconfident",
        Direction::Mixed => "Miscalibrated",
    };
    match class.verdict.grade {
        Grade::Poor => Value::Badge(Tone::Critical, fault.into()),
        Grade::Miscalibrated => Value::Badge(Tone::Warning, fault.into()),
        Grade::TooFew => Value::Badge(Tone::Neutral, "Too few rows".into()),
        _ => Value::Badge(Tone::Good, "Fine".into()),
    }
}

fn table(ranked: &[&ClassResult], open: Option<&str>) -> Table {
    let row = |class: &&ClassResult| {
        let total = &class.binned.total;
        let numbers =
            [class.rows as f64, total.predicted(), total.observed(), class.binned.ece(), class.noise]
                .map(Value::of);
        TableRow::new([Value::text(&class.name)].into_iter().chain(numbers).chain([badge(class)]))
            .rows(class.rows)
            .marked(open == Some(&class.name))
            .action(Action::new("Show its diagram").set(&CLASS, &class.name).go(Tab::Calibration, "classes"))
    };
    let headings = [
        Heading::text("Class"),
        Heading::number("True in", Format::Count),
        Heading::number("Predicted", Format::Percent),
        Heading::number("Observed", Format::Percent),
        Heading::number("ECE", Format::Score).term("classwise-ece"),
        Heading::number("By chance", Format::Score).term("noise-floor"),
        Heading::text("Verdict"),
    ];
    Table::new(
        "classes",
        "Each class against the rest, worst first. Choose one to see its diagram",
        headings,
        ranked.iter().map(row),
    )
}
