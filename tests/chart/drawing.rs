use plumbline::chart::{
    Axis, Chart, Drawing, Format, Ink, Mark, MarkKind, Point, Shape, Theme, legend, neighbour,
};

use crate::gallery;

fn texts(drawing: &Drawing) -> Vec<String> {
    let svg = drawing.svg();
    svg.split("</text>").filter_map(|part| Some(part.rsplit_once("\">\n")?.1.trim().to_owned())).collect()
}

fn labels(chart: &Chart, width: f64) -> String {
    texts(&Drawing::new(chart, width, Theme::Light)).join("|")
}

fn x_labels(x: Axis, low: f64, high: f64) -> String {
    labels(&Chart::new("", "", x.range(low, high), Axis::categories("", Vec::new())), 400.0)
}

#[test]
fn ticks_are_round_and_share_their_digits() {
    let axis = |format| Axis::new("", format);
    assert!(x_labels(axis(Format::Percent), 0.0, 1.0).starts_with("0%|20%|40%|60%|80%|100%"));
    assert!(x_labels(axis(Format::Score), 0.0, 0.031).starts_with("0|0.005|0.010|0.015|0.020|0.025|0.030"));
    assert!(x_labels(axis(Format::Signed), -0.25, 0.25).starts_with("−0.2|−0.1|0|+0.1|+0.2"));
    assert!(x_labels(axis(Format::Count), 0.0, 2.0).starts_with("0|1|2"));
    assert!(x_labels(axis(Format::Count), 0.0, 48_210.0).starts_with("0|10k|20k|30k|40k"));
    assert!(x_labels(axis(Format::Percent).log(), 1e-5, 1.0).starts_with("0.001%|0.01%|0.1%|1%|10%|100%"));
}

#[test]
fn dates_fall_on_mondays_months_and_years() {
    let over = |days: f64| {
        x_labels(Axis::new("", Format::Date), gallery::MARCH_1_2026, gallery::MARCH_1_2026 + days * 86_400.0)
    };
    assert!(over(25.0).starts_with("2 Mar 2026|9 Mar|16 Mar|23 Mar"), "{}", over(25.0));
    assert!(over(125.0).starts_with("Mar 2026|Apr 2026|May 2026|Jun 2026|Jul 2026"), "{}", over(125.0));
    assert!(over(1500.0).starts_with("2027|2028|2029|2030"), "{}", over(1500.0));
}

#[test]
fn long_names_wrap_or_keep_both_ends() {
    let shown = labels(&gallery::groups(), 360.0);
    assert!(shown.contains("age 18 to 25 and|income low"), "{shown}");
    assert!(shown.contains("a_very_") && shown.contains('…') && shown.contains("it_2|"), "{shown}");
}

#[test]
fn a_stop_reads_out_every_mark_at_its_place() {
    let drawing = Drawing::new(&gallery::reliability(), 480.0, Theme::Light);
    let stop = &drawing.stops[6];
    assert_eq!(stop.title, "Predicted: 65.0%");
    assert_eq!(stop.lines, ["Model: 54.7%, warning", "By chance: 57.0% to 73.0%", "Rows: 100"]);
    assert_eq!(drawing.nearest(stop.x + 3.0, stop.y - 3.0), Some(6));
    assert_eq!(drawing.nearest(60.0, 30.0), None);
    assert_eq!(drawing.stops.len(), 10 + 20);
}

#[test]
fn the_legend_names_marks_findings_and_shades() {
    let names = |chart| legend(&chart, Theme::Dark).into_iter().map(|entry| entry.name).collect::<Vec<_>>();
    assert_eq!(names(gallery::reliability()), ["By chance", "Perfect", "Model", "Warning"]);
    assert_eq!(names(gallery::groups()), ["Expected", "Target", "Coverage", "Critical"]);
    assert_eq!(names(gallery::cells()), ["Gap: −9.0 pts", "0 pts", "+9.0 pts"]);
    assert!(names(gallery::scatter()).is_empty());
    let fixed = Chart::default().mark(gallery::cells().marks.remove(0).shades(0.0, 0.5));
    assert_eq!(names(fixed), ["Gap: 0 pts", "+25.0 pts", "+50.0 pts"]);
}

#[test]
fn series_differ_in_more_than_colour() {
    let shapes = |n| {
        let mark =
            Mark::new(MarkKind::Trace, "", Ink::Series(n), [Point::new(0.0, 0.0), Point::new(1.0, 1.0)]);
        let svg = Drawing::new(&Chart::default().mark(mark), 300.0, Theme::Light).svg();
        svg.split('#').map(|part| &part[6..]).collect::<String>()
    };
    assert_eq!((0..12).map(shapes).collect::<std::collections::BTreeSet<_>>().len(), 12);
}

#[test]
fn a_line_is_cut_where_it_leaves_the_frame() {
    let chart = |end: f64| {
        let axis = Axis::new("", Format::Number).range(0.0, 1.0);
        let line = [Point::new(0.0, 0.0), Point::new(end, 2.0 * end)];
        let chart =
            Chart::new("", "", axis.clone(), axis).mark(Mark::new(MarkKind::Line, "", Ink::Accent, line));
        Drawing::new(&chart, 400.0, Theme::Light).svg()
    };
    assert_eq!(chart(0.75), chart(40.0));
    assert_ne!(chart(0.75), chart(0.4));
}

#[test]
fn a_picture_carries_its_title_and_legend() {
    for chart in gallery::all() {
        let shown = texts(&Drawing::titled(&chart, 720.0, Theme::Light));
        assert_eq!(shown[0], chart.title);
        assert!(legend(&chart, Theme::Light).iter().all(|entry| shown.contains(&entry.name)), "{shown:?}");
    }
}

#[test]
fn charts_in_a_row_end_level() {
    let named = |id: &str, chart: Chart| Chart { id: id.into(), ..chart };
    let row = [
        named("wide", gallery::scatter().shape(Shape::Wide)),
        named("tall", gallery::reliability()),
        named("low", gallery::scatter().shape(Shape::Plain)),
        named("last", gallery::scatter().shape(Shape::Plain)),
    ];
    let beside = row.each_ref().map(|chart| neighbour(&row, &chart.id).map(|other| other.id.as_str()));
    assert_eq!(beside, [None, Some("low"), Some("tall"), None]);
    let height =
        |chart: &Chart| Drawing::beside(chart, neighbour(&row, &chart.id), 500.0, Theme::Light).height;
    assert_eq!(height(&row[2]), height(&row[1]));
    assert!(height(&row[3]) < height(&row[2]));
}

#[test]
fn points_on_few_rows_are_faint_only_beside_points_on_many() {
    let is_faint = |sizes: [u64; 2]| {
        let points = [Point::new(0.0, 0.0).rows(sizes[0]), Point::new(1.0, 1.0).rows(sizes[1])];
        let chart = Chart::default().mark(Mark::new(MarkKind::Trace, "", Ink::Accent, points));
        let is_named = legend(&chart, Theme::Light).iter().any(|entry| entry.name == "Under 20 rows");
        assert_eq!(Drawing::new(&chart, 300.0, Theme::Light).svg().contains(r#"opacity="0.35""#), is_named);
        is_named
    };
    assert_eq!([[500, 19], [500, 20], [12, 19]].map(is_faint), [true, false, false]);
}
