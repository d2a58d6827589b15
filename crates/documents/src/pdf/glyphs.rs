//! Has the library draw a page, and notes each glyph and each straight rule.

use std::ops::Range;

use hayro_interpret::font::{self, GlyphRun};
use hayro_interpret::hayro_cmap::{BfString, WritingMode};
use hayro_interpret::hayro_syntax::object::{self, Dict};
use hayro_interpret::hayro_syntax::page::Page;
use hayro_interpret::kurbo::{BezPath, PathSeg, Point, Rect, Shape, Vec2};
use hayro_interpret::{
    BlendMode, ClipPath, Context, Device, DrawMode, DrawProps, Image, ImageDrawProps,
    InterpreterCache, InterpreterSettings, SoftMask, TransformExt, interpret_page,
};
use unicode_normalization::UnicodeNormalization;

/// The library gives glyphs in thousandths of the font's size.
const EM: f64 = 1000.0;
/// A filled box that is no thicker, in points, is a rule.
const MAX_RULE_WIDTH: f64 = 2.5;
/// A page with more curves and no text has its letters drawn as shapes.
const MIN_OUTLINE_SEGMENTS: usize = 5000;

/// A glyph, in coordinates that are turned so that its line runs to the right, and `y` down.
#[derive(Clone)]
pub(super) struct Glyph {
    /// Its characters in [`Drawing::text`].
    pub text: Range<usize>,
    pub left: f32,
    pub right: f32,
    pub baseline: f32,
    pub size: f32,
    /// The direction of its line on the page, in degrees.
    pub angle: i16,
    pub font: u32,
}

#[derive(Default)]
pub(super) struct Drawing {
    pub text: String,
    pub glyphs: Vec<Glyph>,
    pub rules: Vec<Rect>,
    pub is_picture: bool,
}

pub(super) fn draw<'a>(
    page: &Page<'a>,
    cache: &InterpreterCache<'a>,
    settings: &InterpreterSettings,
) -> Drawing {
    let (width, height) = page.render_dimensions();
    let bounds = Rect::new(0.0, 0.0, width.into(), height.into());
    let transform = page.initial_transform(true).to_kurbo();
    let mut context = Context::new(transform, bounds, cache, page.xref(), settings.clone());
    let mut recorder = Recorder { bounds, ..Recorder::default() };
    interpret_page(page, &mut context, &mut recorder);

    let mut drawing = recorder.drawing;
    drawing.is_picture =
        recorder.picture_area * 2.0 > bounds.area() || recorder.segments > MIN_OUTLINE_SEGMENTS;
    // Fonts that do not say what their glyphs mean are as good as a picture.
    if drawing.text.matches(char::REPLACEMENT_CHARACTER).count() * 2 > drawing.glyphs.len() {
        drawing = Drawing { is_picture: true, ..Drawing::default() };
    }
    drawing
}

#[derive(Default)]
struct Recorder {
    drawing: Drawing,
    bounds: Rect,
    picture_area: f64,
    segments: usize,
    /// For each open span, the text that it says its glyphs stand for, and the first of them.
    spans: Vec<Option<(String, usize)>>,
}

impl Recorder {
    fn add_text(&mut self, chars: impl Iterator<Item = char>) -> Range<usize> {
        let text = &mut self.drawing.text;
        let start = text.len();
        for ch in chars {
            match ch {
                // Ligatures, and the radicals that some fonts give for whole characters.
                '\u{fb00}'..='\u{fb06}' | '\u{2f00}'..='\u{2fd5}' | '\u{f900}'..='\u{faff}' => {
                    text.extend(std::iter::once(ch).nfkc());
                }
                // The bullets of Word's symbol fonts.
                '\u{f0b7}' | '\u{f0a7}' | '\u{f06c}' | '\u{f06e}' | '\u{f0d8}' => text.push('•'),
                '\u{ad}' => text.push('-'),
                '\u{200b}' | '\u{feff}' => {}
                _ if ch.is_whitespace() => text.push(' '),
                _ if ch.is_control() => text.push(char::REPLACEMENT_CHARACTER),
                _ => text.push(ch),
            }
        }
        start..text.len()
    }
}

impl<'a> Device<'a> for Recorder {
    fn draw_glyph_run(&mut self, run: &GlyphRun<'_, 'a>, props: DrawProps<'a>, _: &DrawMode) {
        let Some(first) = run.glyphs().first() else { return };
        let font = match &**first {
            font::Glyph::Outline(glyph) => glyph.identifier().font_key() as u32,
            font::Glyph::Type3(_) => 0,
        };
        let is_vertical = run.writing_mode() == WritingMode::Vertical;
        let [a, b, c, d, ..] = (props.transform * first.transform()).as_coeffs();
        let (across, up) = (Vec2::new(a, b), Vec2::new(c, d));
        let degrees = if is_vertical { -up } else { across }.atan2().to_degrees();
        // OCR tilts each word as the paper lay.
        let square = (degrees / 90.0).round() * 90.0;
        let degrees = if (degrees - square).abs() < 4.0 { square } else { degrees.round() };
        let (angle, along) = (degrees as i16, Vec2::from_angle(degrees.to_radians()));
        let size = (across.cross(up).abs() / across.length() * EM) as f32;
        for glyph in run.glyphs() {
            let transform = props.transform * glyph.transform();
            let origin = transform * Point::ZERO;
            if !size.is_normal() || !self.bounds.inflate(5.0, 5.0).contains(origin) {
                continue;
            }
            let advance = match &**glyph {
                font::Glyph::Outline(glyph) => glyph.advance_width(),
                font::Glyph::Type3(glyph) => glyph.advance_width(),
            };
            let end = transform * Point::new(advance.map_or(EM / 2.0, f64::from), 0.0);
            let width = if is_vertical { size } else { (end - origin).dot(along) as f32 };
            let text = match glyph.as_unicode() {
                Some(BfString::Char(ch)) => self.add_text([ch].into_iter()),
                Some(BfString::String(text)) => self.add_text(text.chars()),
                None if glyph.char_code() == 32 => self.add_text([' '].into_iter()),
                None => self.add_text([char::REPLACEMENT_CHARACTER].into_iter()),
            };
            let left = origin.to_vec2().dot(along) as f32;
            let baseline = along.cross(origin.to_vec2()) as f32;
            let right = left + width.max(0.0);
            self.drawing.glyphs.push(Glyph { text, left, right, baseline, size, angle, font });
        }
    }

    fn draw_path(&mut self, path: &BezPath, props: DrawProps<'a>, mode: &DrawMode) {
        self.segments += path.elements().len();
        let is_thin = |rule: &Rect| rule.width().min(rule.height()) <= MAX_RULE_WIDTH;
        let whole = props.transform.transform_rect_bbox(path.bounding_box());
        if is_thin(&whole) {
            self.drawing.rules.push(whole);
        } else if !matches!(mode, DrawMode::Fill(_)) {
            let sides = path.segments().filter(|side| matches!(side, PathSeg::Line(_)));
            let sides = sides.map(|side| props.transform.transform_rect_bbox(side.bounding_box()));
            self.drawing.rules.extend(sides.filter(is_thin));
        }
    }

    fn draw_image(&mut self, image: Image<'a, '_>, props: ImageDrawProps<'a>) {
        let pixels = Rect::new(0.0, 0.0, image.width().into(), image.height().into());
        self.picture_area +=
            props.transform.transform_rect_bbox(pixels).intersect(self.bounds).area();
    }

    fn begin_marked_content(&mut self, _: &[u8], properties: Option<&Dict<'_>>) {
        let actual = properties.and_then(|span| span.get::<object::String>(b"ActualText"));
        let first = self.drawing.glyphs.len();
        self.spans.push(actual.map(|text| (text_string(text.as_bytes()), first)));
    }

    fn end_marked_content(&mut self) {
        let Some(Some((actual, first))) = self.spans.pop() else { return };
        let Some([head, .., last] | [head @ last]) = self.drawing.glyphs.get(first..) else {
            return;
        };
        // A longer span is a description, as of a formula, and has no one place.
        if (last.baseline - head.baseline).abs() < 0.1 && actual.chars().count() <= 8 {
            let (head, right) = (head.clone(), last.right);
            let text = self.add_text(actual.chars());
            self.drawing.glyphs.truncate(first);
            self.drawing.glyphs.push(Glyph { text, right, ..head });
        }
    }

    fn push_clip_path(&mut self, _: &ClipPath) {}
    fn push_clip_rect(&mut self, _: &Rect) {}
    fn pop_clip(&mut self) {}
    fn push_transparency_group(
        &mut self,
        _: f32,
        _: Option<SoftMask<'a>>,
        _: BlendMode,
        _: bool,
        _: bool,
    ) {
    }
    fn pop_transparency_group(&mut self) {}
}

/// A string of the file's own, which is in UTF-16 or UTF-8 if it has their mark.
pub(super) fn text_string(bytes: &[u8]) -> String {
    encoding_rs::WINDOWS_1252.decode(bytes).0.replace('\0', "")
}
