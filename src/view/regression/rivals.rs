//! Several numeric models side by side.

use super::marks::number;
use super::verdict::{loss_label, loss_term, loss_words};
use crate::chart::Format;
use crate::predictions::Numeric;
use crate::report::Context;
use crate::report::regression::{Entry, Loss, Rivalry, rivalry};
use crate::view::{Finding, Heading, Panel, Table, TableRow, Tone, Value};

pub(super) fn panel(cx: &Context, model: &Numeric) -> Option<Panel> {
    let rivalry = cx.predictions.has_rivals().then(|| rivalry(cx, model))?;
    let mut panel = Panel::new("regression-rivals", "Which model is best?");
    if rivalry.entries.len() > 1 {
        panel = panel.finding(Finding::new(Tone::Neutral, winner(&rivalry))).table(table(cx, &rivalry));
    }
    Some(panel.notes(rivalry.remarks.clone())).filter(|panel| !panel.blocks.is_empty())
}

fn winner(rivalry: &Rivalry) -> String {
    let (loss, main) = (loss_words(rivalry.loss), &rivalry.entries[0].name);
    let entries = rivalry.entries.iter();
    let differences =
        entries.filter_map(|entry| Some((&entry.name, *entry.difference.as_ref()?.as_ref().ok()?)));
    let Some((name, gap)) = differences.min_by(|a, b| a.1.value.total_cmp(&b.1.value)) else {
        return "The models cannot be compared case by case, so each is scored on its own rows.".into();
    };
    let size = number(gap.value.abs());
    match gap.interval {
        Some((low, _)) if low > 0.0 => {
            format!("“{main}” has the lowest {loss}, {size} under that of the next best, “{name}”.")
        }
        Some((_, high)) if high < 0.0 => format!("“{name}” beats “{main}” on {loss}, by {size}."),
        _ => format!("“{main}” and its best rival, “{name}”, are within chance of each other on {loss}."),
    }
}

fn table(cx: &Context, rivalry: &Rivalry) -> Table {
    let (entries, main) = (&rivalry.entries, &rivalry.entries[0]);
    let is_shown = |loss: &Loss| entries.iter().any(|entry| entry.losses.get(*loss).is_ok());
    let shown: Vec<Loss> = main.losses.iter().map(|(loss, _)| loss).filter(is_shown).collect();
    let has_intervals = entries.iter().any(|entry| entry.intervals.is_some());
    let mut headings = vec![Heading::text("Model"), Heading::number("Rows", Format::Count)];
    headings.extend(
        shown.iter().map(|&loss| Heading::number(loss_label(loss), Format::Number).term(loss_term(loss))),
    );
    headings.extend(has_intervals.then(|| Heading::number("Interval coverage", Format::Percent)));
    headings.push(Heading::number(format!("{} difference", loss_label(rivalry.loss)), Format::Number));
    let row = |entry: &Entry| {
        let loss = |&loss: &Loss| {
            entry.losses.get(loss).as_ref().map_or(Value::Blank, |found| Value::of(found.value))
        };
        let coverage = entry.intervals.as_ref().map_or(Value::Blank, |found| Value::of(&found.coverage));
        let mut cells = vec![Value::text(&entry.name), Value::of(entry.rows)];
        cells.extend(shown.iter().map(loss));
        cells.extend(has_intervals.then_some(coverage));
        cells.push(entry.difference.as_ref().map_or(Value::Blank, Value::of));
        let row = TableRow::new(cells).rows(entry.rows);
        match entry.difference {
            Some(_) => row.action(cx.predictions.switch_to(&entry.name).into()),
            None => row.marked(true),
        }
    };
    let caption = format!("Differences are from “{}”, on the cases that both models predict", main.name);
    Table::new("regression-rivals", caption, headings, entries.iter().map(row))
}
