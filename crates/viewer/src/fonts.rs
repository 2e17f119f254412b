//! Glyphs, icons and colours as the browser draws them, read back from a 2D canvas.

use render::{Bitmap, Mark, Rasteriser, Weight};
use scene::Icon;
use wasm_bindgen::prelude::*;
use web_sys::{CanvasRenderingContext2d, HtmlCanvasElement, HtmlElement, Path2d};

use crate::{create, window};

/// Fits a card's whole label at the greatest zoom and three device pixels to the CSS pixel.
const CANVAS: [u32; 2] = [2040, 260];
/// Advances are measured large, where hinting does not round them.
const MEASURED_SIZE: f32 = 100.0;

pub struct Fonts {
    context: CanvasRenderingContext2d,
    /// Gives the font family and the colours.
    styled: HtmlElement,
    family: Option<String>,
    /// Parsing a font is the dear part of drawing a glyph.
    current: Option<(f32, Weight)>,
}

impl Fonts {
    pub fn new(styled: &HtmlElement) -> Self {
        let canvas: HtmlCanvasElement = create("canvas");
        canvas.set_width(CANVAS[0]);
        canvas.set_height(CANVAS[1]);
        let options = js_sys::JSON::parse(r#"{"willReadFrequently": true}"#).unwrap_or_default();
        let context = canvas.get_context_with_context_options("2d", &options).ok().flatten();
        let context: CanvasRenderingContext2d = context.expect("a new canvas has a 2D context").unchecked_into();
        context.set_fill_style_str("#fff");
        context.set_stroke_style_str("#fff");
        context.set_line_cap("round");
        context.set_line_join("round");
        context.set_line_width(Icon::STROKE);
        Self { context, styled: styled.clone(), family: None, current: None }
    }

    /// Gives each `--ink-NAME` in sRGB. Painting it is what resolves any colour that CSS can write.
    pub fn colour_reader(self) -> impl Fn(&str) -> [f32; 4] {
        move |name| {
            _ = self.styled.style().set_property("color", &format!("var(--ink-{name})"));
            self.context.set_fill_style_str(&self.computed("color"));
            self.context.fill_rect(0.0, 0.0, 1.0, 1.0);
            let pixel = self.take([1, 1]);
            std::array::from_fn(|channel| f32::from(pixel[channel]) / 255.0)
        }
    }

    fn computed(&self, property: &str) -> String {
        let style = window().get_computed_style(&self.styled).ok().flatten();
        style.and_then(|style| style.get_property_value(property).ok()).unwrap_or_default()
    }

    fn measure(&mut self, text: &str, size: f32, weight: Weight) -> Option<web_sys::TextMetrics> {
        if self.current.replace((size, weight)) != Some((size, weight)) {
            let family = self.family.take().unwrap_or_else(|| self.computed("font-family"));
            self.context.set_font(&format!("{} {size}px {family}", if weight == Weight::Medium { 500 } else { 400 }));
            self.family = Some(family);
        }
        self.context.measure_text(text).ok()
    }

    /// Reads the top left corner, and clears it.
    fn take(&self, size: [u32; 2]) -> Vec<u8> {
        let [width, height] = size.map(f64::from);
        let image = self.context.get_image_data(0.0, 0.0, width, height).expect("the canvas holds no foreign image");
        self.context.clear_rect(0.0, 0.0, CANVAS[0].into(), height + 2.0);
        image.data().0
    }

    /// An icon, or else the tile.
    fn shape(&self, icon: Option<Icon>, size: f64) -> Result<Bitmap, JsValue> {
        const TILE: &str = "M3.4 0h9.2A3.4 3.4 0 0 1 16 3.4v9.2a3.4 3.4 0 0 1-3.4 3.4H3.4A3.4 3.4 0 0 1 0 12.6V3.4A3.4 3.4 0 0 1 3.4 0";
        let half = (size / 2.0).ceil() + 1.0;
        self.context.set_transform(size / 16.0, 0.0, 0.0, size / 16.0, half - size / 2.0, half - size / 2.0)?;
        match icon {
            Some(icon) => self.context.stroke_with_path(&Path2d::new_with_path_string(icon.path())?),
            None => self.context.fill_with_path_2d(&Path2d::new_with_path_string(TILE)?),
        }
        self.context.reset_transform()?;
        let size = [half as u32 * 2; 2];
        Ok(Bitmap { offset: [-half as i32; 2], size, pixels: self.take(size) })
    }
}

impl Rasteriser for Fonts {
    fn advance(&mut self, mark: &Mark) -> f32 {
        let metrics = text_of(mark).and_then(|(text, weight)| self.measure(&text, MEASURED_SIZE, weight));
        metrics.map_or(1.0, |metrics| metrics.width() as f32 / MEASURED_SIZE)
    }

    fn rasterise(&mut self, mark: &Mark, size: f32, shift: f32) -> Bitmap {
        let Some((text, weight)) = text_of(mark) else {
            let icon = if let Mark::Icon(icon) = mark { Some(*icon) } else { None };
            return self.shape(icon, size.into()).unwrap_or_default();
        };
        let Some(ink) = self.measure(&text, size, weight) else { return Bitmap::default() };
        // A clear border keeps a neighbour in the atlas from bleeding in.
        let extents = [
            ink.actual_bounding_box_left(),
            ink.actual_bounding_box_ascent(),
            ink.actual_bounding_box_right(),
            ink.actual_bounding_box_descent(),
        ];
        let [left, top, right, bottom] = extents.map(|extent| extent.ceil() as i32 + 2);
        _ = self.context.fill_text(&text, f64::from(left) + f64::from(shift), top.into());
        let size = [((left + right) as u32).clamp(1, CANVAS[0]), ((top + bottom) as u32).clamp(1, CANVAS[1])];
        Bitmap { offset: [-left, -top], size, pixels: self.take(size) }
    }
}

fn text_of(mark: &Mark) -> Option<(String, Weight)> {
    match mark {
        Mark::Letter(letter, weight) => Some((letter.to_string(), *weight)),
        Mark::Run(text, weight) => Some((text.to_string(), *weight)),
        Mark::Icon(_) | Mark::Tile => None,
    }
}

#[cfg(test)]
mod tests {
    use wasm_bindgen_test::wasm_bindgen_test;

    use super::*;

    fn fonts() -> Fonts {
        let styled: HtmlElement = create("div");
        styled.style().set_css_text("font-family: sans-serif; --ink-red: hsl(0 100% 50%)");
        crate::document().body().unwrap().append_child(&styled).unwrap();
        Fonts::new(&styled)
    }

    #[wasm_bindgen_test]
    fn marks_have_ink_and_a_clear_border() {
        let mut fonts = fonts();
        for mark in
            [Mark::Letter('g', Weight::Medium), Mark::Run("طلبات".into(), Weight::Regular), Mark::Icon(Icon::Failing)]
        {
            let Bitmap { size: [width, height], pixels, .. } = fonts.rasterise(&mark, 24.0, 0.5);
            let alpha = |x: u32, y: u32| pixels[((y * width + x) * 4 + 3) as usize];
            assert!(pixels.iter().any(|&channel| channel > 200), "{mark:?}");
            assert!((0..width).all(|x| alpha(x, 0) == 0 && alpha(x, height - 1) == 0), "{mark:?}");
            assert!((0..height).all(|y| alpha(0, y) == 0 && alpha(width - 1, y) == 0), "{mark:?}");
        }
    }

    #[wasm_bindgen_test]
    fn any_css_colour_is_read() {
        assert_eq!(fonts().colour_reader()("red"), [1.0, 0.0, 0.0, 1.0]);
    }
}
