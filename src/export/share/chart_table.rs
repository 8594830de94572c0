//! A chart's points as a table, for screen readers and spreadsheets.

use crate::chart::{Axis, Chart, Format, Mark, MarkKind, Point};
use crate::view::{Heading, Table, TableRow, Value};

/// One row for each point. The strip's values, which have their own axis, get their own column.
pub fn chart_table(chart: &Chart) -> Table {
    let points = || {
        let layers = chart.layers().enumerate();
        let marks = layers.flat_map(|(layer, (y, marks))| marks.iter().map(move |mark| (layer, y, mark)));
        let data = marks.filter(|(.., mark)| mark.is_data());
        data.flat_map(|(layer, y, mark)| mark.points.iter().map(move |point| (layer, y, mark, point)))
    };
    let shades = chart.marks.iter().find(|mark| mark.kind == MarkKind::Cells);
    let has_rows = points().any(|(.., point)| point.rows.is_some());

    let mut headings = vec![Heading::text("Series"), heading(&chart.x, "x")];
    headings.extend(chart.layers().map(|(y, _)| heading(y, "y")));
    headings.extend(shades.map(|mark| Heading::number(&mark.name, mark.format)));
    headings.extend(has_rows.then(|| Heading::number("Rows summed up", Format::Count)));

    let rows = points().map(|(layer, y, mark, point)| {
        let [x, y] = coordinates(&chart.x, y, mark, point);
        let mut cells = vec![Value::text(&mark.name), x];
        cells
            .extend((0..chart.layers().count()).map(|at| if at == layer { y.clone() } else { Value::Blank }));
        cells.extend(shades.map(|_| point.value.map_or(Value::Blank, Value::Number)));
        cells.extend(has_rows.then(|| point.rows.map_or(Value::Blank, Value::of)));
        TableRow::new(cells)
    });
    Table::new(&chart.id, &chart.title, headings, rows)
}

fn heading(axis: &Axis, fallback: &str) -> Heading {
    let label = match axis.label.as_str() {
        "" if axis.names().is_some() => "Name",
        "" if axis.format == Format::Date => "Date",
        "" => fallback,
        label => label,
    };
    if axis.names().is_some() { Heading::text(label) } else { Heading::number(label, axis.format) }
}

fn coordinates(x: &Axis, y: &Axis, mark: &Mark, point: &Point) -> [Value; 2] {
    let value = |axis: &Axis, number: f64, interval: Option<(f64, f64)>| match interval {
        _ if axis.names().is_some() => Value::Text(axis.show(number)),
        // A band is its interval; its own coordinate is drawn nowhere and may mean nothing.
        Some((low, high)) if mark.kind == MarkKind::Band && !(low..=high).contains(&number) => {
            Value::Estimate(low.midpoint(high), low, high)
        }
        Some((low, high)) => Value::Estimate(number, low, high),
        None => Value::Number(number),
    };
    [value(x, point.x, point.interval.filter(|_| y.names().is_some())), value(y, point.y, point.interval)]
}
