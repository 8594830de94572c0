//! From an axis's values to pixels.

use super::{Axis, Format, Mark, MarkKind, Point, Scale};

/// Values are held within this, so that differences and sums of them stay finite.
const LARGEST: f64 = 1e300;
/// How many axis lengths away a point may lie before it is drawn nearer.
const FARTHEST: f64 = 1e5;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Direction {
    X,
    Y,
}

impl Direction {
    /// The direction in which bars, bands and intervals lie, given the y axis.
    pub fn of_values(y: &Axis) -> Self {
        if y.names().is_some() { Self::X } else { Self::Y }
    }

    pub fn other(self) -> Self {
        if self == Self::X { Self::Y } else { Self::X }
    }

    pub fn of(self, point: &Point) -> f64 {
        if self == Self::X { point.x } else { point.y }
    }
}

/// A finite range that is not empty, laid over some pixels.
#[derive(Clone, Copy, Debug)]
pub(super) struct Ruler {
    pub low: f64,
    pub high: f64,
    is_log: bool,
    pixels: (f64, f64),
}

impl Ruler {
    /// Takes the axis's own range if it is usable, and otherwise fits the marks, each with its y axis.
    pub fn new(axis: &Axis, direction: Direction, layers: &[(&Axis, &[Mark])]) -> Self {
        let is_log = axis.scale == Scale::Log;
        let usable = |value: &f64| value.abs() <= LARGEST && (!is_log || *value >= 1.0 / LARGEST);
        let given = axis.range.filter(|(low, high)| usable(low) && usable(high) && is_wide(*low, *high));
        let (low, high) = match axis.names() {
            Some(names) => (-0.5, names.len().max(1) as f64 - 0.5),
            None => given.unwrap_or_else(|| {
                let mut values = reach(direction, layers);
                values.retain(usable);
                let is_tiled =
                    layers.iter().flat_map(|layer| layer.1).any(|mark| mark.kind == MarkKind::Cells);
                fit(&values, axis, if is_tiled { 0.0 } else { 0.04 })
            }),
        };
        Self { low, high, is_log, pixels: (0.0, 1.0) }
    }

    /// Puts the low end at the first pixel.
    pub fn over(self, from: f64, to: f64) -> Self {
        Self { pixels: (from, to), ..self }
    }

    pub fn length(&self) -> f64 {
        (self.pixels.1 - self.pixels.0).abs()
    }

    /// The value at a pixel, if that lies on the ruler.
    pub fn value(&self, pixel: f64) -> Option<f64> {
        let share = (pixel - self.pixels.0) / (self.pixels.1 - self.pixels.0);
        (0.0..=1.0).contains(&share).then(|| match self.is_log {
            true => self.low * (self.high / self.low).powf(share),
            false => self.low + share * (self.high - self.low),
        })
    }

    /// Always finite. On a log scale, 0 lies far past the low end.
    pub fn pixel(&self, value: f64) -> f64 {
        let stretch = |value: f64| if self.is_log { value.max(0.0).ln() } else { value };
        let share = (stretch(value) - stretch(self.low)) / (stretch(self.high) - stretch(self.low));
        let share = if share.is_nan() { -FARTHEST } else { share.clamp(-FARTHEST, FARTHEST) };
        self.pixels.0 + share * (self.pixels.1 - self.pixels.0)
    }
}

fn is_wide(low: f64, high: f64) -> bool {
    high - low > 1e-12 * low.abs().max(high.abs()).max(1e-280)
}

/// The width or height of bars and cells that give none: the least distance between neighbours.
pub(super) fn spacing(mark: &Mark, direction: Direction) -> f64 {
    let mut places: Vec<f64> = mark.points.iter().map(|point| direction.of(point)).collect();
    places.sort_by(f64::total_cmp);
    let gaps = places.windows(2).map(|pair| pair[1] - pair[0]).filter(|gap| *gap > 0.0);
    gaps.reduce(f64::min).unwrap_or(1.0)
}

impl Mark {
    /// Gives bars and cells the size that their neighbours imply, so that leaving some out changes no other.
    pub fn fix_sizes(&mut self) {
        let (width, height) = (spacing(self, Direction::X), spacing(self, Direction::Y));
        for point in self.points.iter_mut().filter(|_| matches!(self.kind, MarkKind::Bars | MarkKind::Cells))
        {
            point.width = point.width.or(Some(width));
            point.height = point.height.or((self.kind == MarkKind::Cells).then_some(height));
        }
    }
}

/// Every value that the marks touch in this direction.
fn reach(direction: Direction, layers: &[(&Axis, &[Mark])]) -> Vec<f64> {
    let mut values = Vec::new();
    for (y, mark) in layers.iter().flat_map(|(y, marks)| marks.iter().map(move |mark| (y, mark))) {
        let holds_values = direction == Direction::of_values(y);
        let spacing = spacing(mark, direction);
        for point in &mark.points {
            let at = direction.of(point);
            let around = |size: Option<f64>| [-0.5, 0.5].map(|side| at + side * size.unwrap_or(spacing));
            match (mark.kind, direction) {
                (MarkKind::Level, Direction::X) | (MarkKind::Upright, Direction::Y) => {}
                (MarkKind::Band, _) if holds_values => {}
                (MarkKind::Bars, _) if holds_values => values.extend([0.0, at]),
                (MarkKind::Cells, Direction::Y) => values.extend(around(point.height)),
                (MarkKind::Bars | MarkKind::Cells, _) => values.extend(around(point.width)),
                _ => values.push(at),
            }
            values.extend(point.interval.filter(|_| holds_values).into_iter().flat_map(<[f64; 2]>::from));
        }
    }
    values
}

/// The values' range with a margin, which does not cross 0, nor 100% for shares.
fn fit(values: &[f64], axis: &Axis, margin: f64) -> (f64, f64) {
    let low = values.iter().copied().reduce(f64::min);
    let ends = low.zip(values.iter().copied().reduce(f64::max));
    if axis.scale == Scale::Log {
        let (low, high) = ends.unwrap_or((1.0, 10.0));
        let factor = if is_wide(low, high) { (margin * (high.ln() - low.ln())).exp().min(10.0) } else { 2.0 };
        return (low / factor, high * factor);
    }
    let (low, high) = ends.unwrap_or((0.0, 1.0));
    let margin = match axis.format {
        _ if is_wide(low, high) => margin * (high - low),
        _ if high.abs() < 1e-200 => return (0.0, 1.0),
        Format::Date => (1e-6 * high.abs()).max(86_400.0),
        _ => 0.1 * high.abs(),
    };
    let floor = if low >= 0.0 { 0.0 } else { f64::MIN };
    let ceiling = if axis.format == Format::Percent && high <= 1.0 { 1.0 } else { f64::MAX };
    ((low - margin).max(floor), (high + margin).min(ceiling))
}
