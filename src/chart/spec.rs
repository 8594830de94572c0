//! A chart is two axes and some marks. One value feeds canvas, SVG, hover, the data table and links.
//!
//! Links and report files store these types: add optional fields, never rename or remove one.

use serde::{Deserialize, Serialize};
use strum::AsRefStr;

use super::Format;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Chart {
    /// Stable and unique in the report, such as `reliability`: embeds name it.
    pub id: String,
    pub title: String,
    /// One sentence on what the chart shows here. It is the caption and the text alternative.
    pub caption: String,
    pub shape: Shape,
    pub x: Axis,
    pub y: Axis,
    /// Drawn in order, so bands come first.
    pub marks: Vec<Mark>,
    /// A low strip under the chart that shares its x axis, such as a histogram.
    pub strip: Option<(Axis, Vec<Mark>)>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, AsRefStr)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Shape {
    /// About 4:3; two fit side by side.
    #[default]
    Plain,
    /// Near square, for charts with a diagonal; two fit side by side.
    Square,
    /// The full width and low, for time series.
    Wide,
    /// One of many small multiples.
    Small,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Axis {
    pub label: String,
    pub format: Format,
    pub scale: Scale,
    /// Fitted to the marks when absent. Marks outside it are clipped.
    pub range: Option<(f64, f64)>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Scale {
    #[default]
    Linear,
    Log,
    /// Coordinates are indices into these names. On the y axis the first is at the top, the chart's
    /// height grows with their number, and bars, bands and intervals lie along x.
    Categories(Vec<String>),
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Mark {
    pub kind: MarkKind,
    /// For the legend and the read-out. Marks without a name are in neither.
    pub name: String,
    pub ink: Ink,
    pub points: Vec<Point>,
    /// How the `value` of cells is written.
    pub format: Format,
    /// The range that cells are shaded over, so that several charts can share one. Else their values' own.
    pub shades: Option<(f64, f64)>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum MarkKind {
    #[default]
    Line,
    /// A line that holds each y until the next x.
    Steps,
    /// Markers, with a whisker for each `interval`.
    Dots,
    /// A line with markers and whiskers.
    Trace,
    /// Many small faint markers.
    Scatter,
    /// From 0 to the value, `width` wide.
    Bars,
    /// The area within the points' `interval`s.
    Band,
    /// Tiles of `width` by `height` around each point, shaded by `value`: from a diverging palette when
    /// some value is negative, else from a sequential one.
    Cells,
    /// A line across the whole chart at each point's y.
    Level,
    /// A line up the whole chart at each point's x.
    Upright,
}

/// What a mark is, from which the theme picks colour, dash and marker.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Ink {
    /// The user's model.
    #[default]
    Accent,
    /// The ideal or the target: thin and dashed.
    Reference,
    /// Context: chance bands, histograms, "before".
    Muted,
    /// The n-th of several things compared. `Series(0)` has the accent colour.
    Series(u8),
    Warning,
    Critical,
}

/// How much a result should worry the reader. Amber and red mean a finding and nothing else.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, AsRefStr)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Tone {
    Good,
    #[default]
    Neutral,
    Warning,
    Critical,
}

/// All numbers are finite: leave out a point that has none.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Point {
    pub x: f64,
    pub y: f64,
    pub interval: Option<(f64, f64)>,
    /// In axis units. Bars and cells without them fill the space between their neighbours.
    pub width: Option<f64>,
    pub height: Option<f64>,
    /// The shade of a cell.
    pub value: Option<f64>,
    /// How many of the user's rows the point sums up. Every bin, group and window must give it, so that a
    /// shared report can be checked for small ones.
    pub rows: Option<u64>,
    /// A warning or critical point gets that colour and another marker.
    pub tone: Tone,
    /// A line or band breaks before this point.
    pub after_gap: bool,
}

impl Chart {
    pub fn new(id: impl Into<String>, title: impl Into<String>, x: Axis, y: Axis) -> Self {
        Self { id: id.into(), title: title.into(), x, y, ..Self::default() }
    }

    pub fn caption(self, caption: impl Into<String>) -> Self {
        Self { caption: caption.into(), ..self }
    }

    pub fn shape(self, shape: Shape) -> Self {
        Self { shape, ..self }
    }

    pub fn mark(mut self, mark: Mark) -> Self {
        self.marks.push(mark);
        self
    }

    pub fn strip(self, y: Axis, marks: Vec<Mark>) -> Self {
        Self { strip: Some((y, marks)), ..self }
    }

    /// The main marks and then the strip's, each with its y axis.
    pub fn layers(&self) -> impl Iterator<Item = (&Axis, &[Mark])> {
        let strip = self.strip.iter().map(|(y, marks)| (y, marks.as_slice()));
        [(&self.y, self.marks.as_slice())].into_iter().chain(strip)
    }
}

impl Axis {
    pub fn new(label: impl Into<String>, format: Format) -> Self {
        Self { label: label.into(), format, ..Self::default() }
    }

    pub fn categories(label: impl Into<String>, names: Vec<String>) -> Self {
        Self { label: label.into(), scale: Scale::Categories(names), ..Self::default() }
    }

    pub fn range(self, low: f64, high: f64) -> Self {
        Self { range: Some((low, high)), ..self }
    }

    pub fn log(self) -> Self {
        Self { scale: Scale::Log, ..self }
    }

    /// The categories, if it has them.
    pub fn names(&self) -> Option<&[String]> {
        match &self.scale {
            Scale::Categories(names) => Some(names),
            _ => None,
        }
    }

    /// A coordinate in words: its category, or its number.
    pub fn show(&self, value: f64) -> String {
        match self.names() {
            Some(names) => names.get(value.round() as usize).cloned().unwrap_or_default(),
            None => self.format.show(value),
        }
    }
}

impl Mark {
    /// Points that are not finite are left out.
    pub fn new(
        kind: MarkKind,
        name: impl Into<String>,
        ink: Ink,
        points: impl IntoIterator<Item = Point>,
    ) -> Self {
        let points = points.into_iter().filter(Point::is_finite).collect();
        Self { kind, name: name.into(), ink, points, ..Self::default() }
    }

    pub fn format(self, format: Format) -> Self {
        Self { format, ..self }
    }

    pub fn shades(self, low: f64, high: f64) -> Self {
        Self { shades: Some((low, high)), ..self }
    }
}

impl Point {
    pub fn new(x: f64, y: f64) -> Self {
        Self { x, y, ..Self::default() }
    }

    pub fn interval(self, interval: impl Into<Option<(f64, f64)>>) -> Self {
        Self { interval: interval.into().filter(|(low, high)| low.is_finite() && high.is_finite()), ..self }
    }

    pub fn width(self, width: f64) -> Self {
        Self { width: Some(width), ..self }
    }

    pub fn rows(self, rows: u64) -> Self {
        Self { rows: Some(rows), ..self }
    }

    pub fn tone(self, tone: Tone) -> Self {
        Self { tone, ..self }
    }

    pub fn is_finite(&self) -> bool {
        [self.x, self.y].iter().chain(&self.value).all(|number| number.is_finite())
    }
}
