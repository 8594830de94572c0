//! Colours, dashes and markers. Things compared differ in all three, so colour is never the only cue.

use serde::{Deserialize, Serialize};
use strum::{AsRefStr, EnumString, VariantNames};

use super::{Ink, Tone};

#[derive(
    Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, AsRefStr, EnumString, VariantNames,
)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Theme {
    #[default]
    Light,
    Dark,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Colour {
    pub rgb: [u8; 3],
    pub opacity: f64,
}

impl Colour {
    pub fn faded(self, opacity: f64) -> Self {
        Self { opacity, ..self }
    }

    fn towards(self, other: Self, share: f64) -> Self {
        let channel = |at: usize| f64::from(self.rgb[at]) * (1.0 - share) + f64::from(other.rgb[at]) * share;
        Self { rgb: [0, 1, 2].map(|at| channel(at).round() as u8), ..self }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Marker {
    Disc,
    Square,
    Ring,
    Cross,
    Wedge,
    Plus,
    Triangle,
    Diamond,
}

#[derive(Clone, Copy)]
pub(super) struct Pen {
    pub colour: Colour,
    pub width: f64,
    /// Lengths drawn and skipped in turn; empty for a solid line.
    pub dash: &'static [f64],
    pub marker: Marker,
}

/// Light and dark. They keep clear of amber and red, which mean a finding.
const SERIES: [(u32, u32); 7] = [
    (0x1d5fae, 0x7db4f5),
    (0x0f8a6c, 0x4fd0ac),
    (0xa8519c, 0xe39ad8),
    (0x3b414b, 0xd5d9e0),
    (0x3d9fd0, 0x3f8fc4),
    (0x7d7f1e, 0xc3c65a),
    (0x5b43b5, 0xa394f5),
];
const DASHES: [&[f64]; 5] = [&[], &[7.0, 3.0], &[2.0, 2.5], &[9.0, 3.0, 2.0, 3.0], &[13.0, 4.0]];
const MARKERS: [Marker; 6] =
    [Marker::Disc, Marker::Square, Marker::Ring, Marker::Cross, Marker::Wedge, Marker::Plus];

impl Theme {
    fn pick(self, (light, dark): (u32, u32)) -> Colour {
        let [_, red, green, blue] = if self == Self::Light { light } else { dark }.to_be_bytes();
        Colour { rgb: [red, green, blue], opacity: 1.0 }
    }

    pub(super) fn paper(self) -> Colour {
        self.pick((0xffffff, 0x1b1f26))
    }

    pub(super) fn text(self) -> Colour {
        self.pick((0x1b2028, 0xe8eaee))
    }

    pub(super) fn quiet_text(self) -> Colour {
        self.pick((0x59616e, 0xa3abb9))
    }

    pub(super) fn rule(self, opacity: f64) -> Pen {
        Pen { colour: self.text().faded(opacity), width: 1.0, dash: &[], marker: Marker::Disc }
    }

    pub(super) fn pen(self, ink: Ink) -> Pen {
        let solid = |colours, marker| Pen { colour: self.pick(colours), width: 2.0, dash: &[], marker };
        match ink {
            Ink::Accent => solid(SERIES[0], Marker::Disc),
            Ink::Reference => {
                Pen { colour: self.quiet_text(), width: 1.0, dash: &[4.0, 4.0], marker: Marker::Plus }
            }
            Ink::Muted => Pen { width: 1.5, ..solid((0x87909d, 0x818b99), Marker::Ring) },
            Ink::Series(n) => {
                let n = usize::from(n);
                Pen {
                    dash: DASHES[n % DASHES.len()],
                    ..solid(SERIES[n % SERIES.len()], MARKERS[n % MARKERS.len()])
                }
            }
            Ink::Warning => Pen { dash: &[6.0, 2.0], ..solid((0xbf7a00, 0xf0b657), Marker::Triangle) },
            Ink::Critical => solid((0xb3261e, 0xf8938a), Marker::Diamond),
        }
    }

    /// The pen for one point: its mark's, unless it is a finding.
    pub(super) fn pen_for(self, ink: Ink, tone: Tone) -> Pen {
        self.pen(match tone {
            Tone::Warning => Ink::Warning,
            Tone::Critical => Ink::Critical,
            Tone::Good | Tone::Neutral => ink,
        })
    }

    /// A cell's colour for a strength from −1 to 1. Green against purple survives colour blindness.
    pub(super) fn shade(self, strength: f64, is_diverging: bool) -> Colour {
        let full = match is_diverging {
            false => SERIES[0],
            true if strength < 0.0 => (0x14704a, 0x62d6a4),
            true => (0x6c2d85, 0xd3a0ee),
        };
        self.pick((0xf2f4f7, 0x272c35)).towards(self.pick(full), strength.abs())
    }
}
