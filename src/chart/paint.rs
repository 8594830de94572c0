//! Hands a drawing to plotters.

use plotters::element::{Circle, PathElement, Polygon, Text};
use plotters::prelude::{DrawingBackend, IntoDrawingArea, SVGBackend};
use plotters::style::text_anchor::{HPos, Pos, VPos};
use plotters::style::{Color, FontDesc, FontStyle, FontTransform, RGBAColor, TextStyle};

use super::Drawing;
use super::geometry::Spot;
use super::sketch::{Setting, Stroke};
use super::text;
use super::theme::Colour;

pub(super) const TITLE_SIZE: f64 = 15.0;
const FONT: &str = "Inter, system-ui, sans-serif";
/// Plotters counts in whole units, so an SVG has this many to the pixel.
const SVG_UNITS: f64 = 10.0;
/// Its SVG backend divides every font size by this.
const SVG_FONT_SHRINK: f64 = 1.24;

impl Drawing {
    /// Paints on a backend that is `ratio` times the drawing's size. A ratio of 2 or more keeps lines smooth.
    pub fn paint(&self, backend: impl DrawingBackend, ratio: f64) {
        self.paint_with_fonts(backend, ratio, ratio);
    }

    pub fn svg(&self) -> String {
        let (width, height) = (self.width.ceil(), self.height.ceil());
        let units = ((width * SVG_UNITS) as u32, (height * SVG_UNITS) as u32);
        let mut svg = String::new();
        self.paint_with_fonts(
            SVGBackend::with_string(&mut svg, units),
            SVG_UNITS,
            SVG_UNITS * SVG_FONT_SHRINK,
        );
        let in_units = format!(r#"width="{}" height="{}""#, units.0, units.1);
        svg.replacen(&in_units, &format!(r#"width="{width}" height="{height}" stroke-linejoin="round""#), 1)
    }

    fn paint_with_fonts(&self, backend: impl DrawingBackend, ratio: f64, font_ratio: f64) {
        let area = backend.into_drawing_area();
        let whole = |length: f64| (length * ratio).round() as i32;
        let pixel = |(x, y): &Spot| (whole(*x), whole(*y));
        let pixels = |spots: &[Spot]| spots.iter().map(pixel).collect::<Vec<_>>();
        for stroke in &self.sketch.strokes {
            // Only a lost canvas fails, and then there is nowhere to show that.
            let _ = match stroke {
                Stroke::Line(spots, colour, width) => {
                    let style = rgba(*colour).stroke_width(whole(*width).max(1) as u32);
                    area.draw(&PathElement::new(pixels(spots), style))
                }
                Stroke::Area(spots, colour) => {
                    area.draw(&Polygon::new(pixels(spots), rgba(*colour).filled()))
                }
                Stroke::Disc(at, radius, colour) => {
                    area.draw(&Circle::new(pixel(at), whole(*radius), rgba(*colour).filled()))
                }
                Stroke::Text(at, text, colour, setting) => {
                    area.draw(&Text::new(text.as_str(), pixel(at), text_style(*colour, *setting, font_ratio)))
                }
            };
        }
    }
}

fn rgba(Colour { rgb: [red, green, blue], opacity }: Colour) -> RGBAColor {
    RGBAColor(red, green, blue, opacity)
}

fn text_style(colour: Colour, setting: Setting, ratio: f64) -> TextStyle<'static> {
    let font = match setting {
        Setting::Title => FontDesc::new(FONT.into(), TITLE_SIZE * ratio, FontStyle::Bold),
        _ => FontDesc::new(FONT.into(), text::SIZE * ratio, FontStyle::Normal),
    };
    let (anchor, turn) = match setting {
        Setting::Start | Setting::Title => (HPos::Left, FontTransform::None),
        Setting::Middle => (HPos::Center, FontTransform::None),
        Setting::End => (HPos::Right, FontTransform::None),
        Setting::Upwards => (HPos::Right, FontTransform::Rotate270),
    };
    font.transform(turn).color(&rgba(colour)).pos(Pos::new(anchor, VPos::Center))
}
