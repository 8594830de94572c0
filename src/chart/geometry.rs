//! Clipping and dashing, in CSS pixels. Plotters would clamp a stray point to the frame instead.

use itertools::Itertools;

pub(super) type Spot = (f64, f64);

#[derive(Clone, Copy, Debug)]
pub(super) struct Frame {
    pub left: f64,
    pub top: f64,
    pub right: f64,
    pub bottom: f64,
}

fn between(from: Spot, to: Spot, share: f64) -> Spot {
    (from.0 + (to.0 - from.0) * share, from.1 + (to.1 - from.1) * share)
}

pub(super) fn distance(from: Spot, to: Spot) -> f64 {
    (to.0 - from.0).hypot(to.1 - from.1)
}

impl Frame {
    pub fn spanning(a: Spot, b: Spot) -> Self {
        Self { left: a.0.min(b.0), top: a.1.min(b.1), right: a.0.max(b.0), bottom: a.1.max(b.1) }
    }

    pub fn width(self) -> f64 {
        self.right - self.left
    }

    pub fn height(self) -> f64 {
        self.bottom - self.top
    }

    pub fn centre(self) -> Spot {
        (self.left.midpoint(self.right), self.top.midpoint(self.bottom))
    }

    pub fn corners(self) -> Vec<Spot> {
        vec![
            (self.left, self.top),
            (self.right, self.top),
            (self.right, self.bottom),
            (self.left, self.bottom),
        ]
    }

    /// How far inside each edge a spot lies. The slack keeps what rounding put just outside.
    fn depths(self, (x, y): Spot) -> [f64; 4] {
        [x - self.left, self.right - x, y - self.top, self.bottom - y].map(|depth| depth + 0.25)
    }

    pub fn holds(self, spot: Spot) -> bool {
        self.depths(spot).iter().all(|depth| *depth >= 0.0)
    }

    pub fn overlap(self, other: Self) -> Option<Self> {
        let (left, top) = (self.left.max(other.left), self.top.max(other.top));
        let (right, bottom) = (self.right.min(other.right), self.bottom.min(other.bottom));
        (left < right && top < bottom).then_some(Self { left, top, right, bottom })
    }

    /// The stretches of a line that lie inside (Liang and Barsky).
    pub fn clip_line(self, line: &[Spot]) -> Vec<Vec<Spot>> {
        let mut stretches: Vec<Vec<Spot>> = Vec::new();
        for (&from, &to) in line.iter().tuple_windows() {
            let (mut enter, mut leave) = (0.0_f64, 1.0_f64);
            for (start, end) in self.depths(from).into_iter().zip(self.depths(to)) {
                match (start < 0.0, end < 0.0) {
                    (true, true) => leave = -1.0,
                    (true, false) => enter = enter.max(start / (start - end)),
                    (false, true) => leave = leave.min(start / (start - end)),
                    (false, false) => {}
                }
            }
            match stretches.last_mut() {
                _ if enter > leave => {}
                Some(stretch) if enter == 0.0 => stretch.push(between(from, to, leave)),
                _ => stretches.push(vec![between(from, to, enter), between(from, to, leave)]),
            }
        }
        stretches
    }

    /// The part of a polygon that lies inside (Sutherland and Hodgman).
    pub fn clip_area(self, outline: Vec<Spot>) -> Vec<Spot> {
        (0..4).fold(outline, |outline, edge| {
            let mut kept = Vec::new();
            for (&from, &to) in outline.iter().circular_tuple_windows() {
                let (start, end) = (self.depths(from)[edge], self.depths(to)[edge]);
                if start >= 0.0 {
                    kept.push(from);
                }
                if (start < 0.0) != (end < 0.0) {
                    kept.push(between(from, to, start / (start - end)));
                }
            }
            kept
        })
    }
}

/// Cuts a line into dashes. The pattern's lengths are drawn and skipped in turn.
pub(super) fn dashes(line: &[Spot], pattern: &[f64]) -> Vec<Vec<Spot>> {
    let mut pieces = vec![line[..1].to_vec()];
    let mut left = pattern[0];
    for (&(mut from), &to) in line.iter().tuple_windows() {
        while distance(from, to) > left {
            from = between(from, to, left / distance(from, to));
            pieces.last_mut().expect("there is a first piece").push(from);
            left = pattern[pieces.len() % pattern.len()];
            pieces.push(vec![from]);
        }
        left -= distance(from, to);
        pieces.last_mut().expect("there is a first piece").push(to);
    }
    pieces.into_iter().step_by(2).collect()
}
