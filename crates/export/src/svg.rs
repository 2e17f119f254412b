//! The whole of a scene at full size, in the light theme, under a caption and a legend.

use std::fmt::Write;

use glam::{DVec2, dvec2};
use scene::{
    Card, Icon, Ink, Port, Rect, Scene, Segment, Shape, Stroke,
    label::{self, FONT_SIZE, count, counted},
    status_look,
};

use crate::{Caption, markup};

/// As in `www/viewer.css`, by [`Ink`].
const COLOURS: [&str; 16] = [
    "#f6f7f9", "#ffffff", "#d8dce4", "#1b2230", "#646e80", "#a3acbb", "#3d5afe", "#98a1b1", "#2f9e6b", "#4a7fd6",
    "#12a19a", "#8b5cd6", "#d9772b", "#d1508f", "#c98a04", "#dc3545",
];
const MARGIN: f64 = 64.0;
const LINE: f64 = 19.0;
/// Past this, names in the largest PNG are under four pixels tall, and a browser takes minutes to set them.
const LEGIBLE_POSTER_AREA: f64 = 5e8;

#[derive(Default)]
struct Sheet(String);

pub fn write(scene: &Scene, caption: &Caption, is_poster: bool) -> String {
    let (mut head, mut body) = (Sheet::default(), Sheet::default());
    let head_size = head.caption(scene, caption);
    if is_poster && scene.bounds.size().element_product() > LEGIBLE_POSTER_AREA {
        body.map(scene);
    } else {
        scene.groups.iter().filter(|group| !group.is_part() && !group.is_closed).for_each(|group| body.frame(group));
        body.edges(scene);
        (0..scene.cards.len() as u32).for_each(|card| body.card(scene, card));
    }

    let picture = scene.bounds.grown(DVec2::splat(MARGIN));
    let [width, height] = [picture.size().x.max(head_size.x), picture.size().y + head_size.y].map(f64::ceil);
    let [x, y] = (dvec2(0.0, head_size.y) - DVec2::from(picture.min)).round().to_array();
    let (title, lines, canvas) = (markup(&caption.title), markup(&caption.lines().join("\n")), colour(Ink::Canvas));
    format!(
        r#"<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" viewBox="0 0 {width} {height}" fill="none" stroke-linecap="round" stroke-linejoin="round" font-family="Inter, system-ui, Helvetica, Arial, sans-serif">
<title>{title}</title><desc>{lines}</desc>
<rect width="{width}" height="{height}" fill="{canvas}"/>
<g id="caption">{}</g>
<g id="picture" transform="translate({x} {y})">{}</g>
</svg>
"#,
        head.0, body.0
    )
}

fn colour(ink: Ink) -> &'static str {
    COLOURS[ink as usize]
}

fn width_of(text: &str, size: f64) -> f64 {
    f64::from(label::width(text)) * size / f64::from(FONT_SIZE)
}

impl Sheet {
    /// Gives its size.
    fn caption(&mut self, scene: &Scene, caption: &Caption) -> DVec2 {
        let summary = &scene.summary;
        let notes = [
            (summary.assets - summary.shown, "asset", "folded away"),
            (summary.enclosed, "asset", "in closed groups"),
            (summary.stubs, "long edge", "drawn at the ends only"),
        ];
        let notes = notes
            .into_iter()
            .filter(|note| note.0 > 0)
            .map(|(number, noun, what)| format!(" · {} {what}", counted(number, noun)));
        let counts = format!("{} · {}", counted(summary.assets, "asset"), counted(summary.edges, "edge"));
        let mut lines = caption.lines();
        lines.insert(1, counts + &notes.collect::<String>());

        self.text(&caption.title, dvec2(24.0, 36.0), 17.0, Ink::Text, true);
        let (mut widest, mut y) = (width_of(&caption.title, 17.0), 40.0);
        for (at, line) in lines.iter().enumerate() {
            y += LINE;
            self.text(line, dvec2(24.0, y), 12.0, if at < 2 { Ink::Muted } else { Ink::Text }, at >= 2);
            widest = widest.max(width_of(line, 12.0));
        }
        let mut at = dvec2(30.0, y + LINE);
        for entry in scene::LegendEntry::in_order(scene.legend.clone()) {
            match entry.icon {
                Some(icon) => self.icon(icon, at, 13.0, entry.ink),
                None => self.plate(Rect::around(at, DVec2::splat(9.0)), 3.0, entry.ink, entry.ink),
            }
            let words = format!("{} {}", entry.meaning, count(entry.count));
            self.text(&words, at + dvec2(11.0, 4.0), 12.0, Ink::Text, false);
            at.x += width_of(&words, 12.0) + 32.0;
        }
        dvec2((widest * 1.1 + 48.0).max(at.x), at.y - MARGIN / 3.0)
    }

    /// A browser is slow for each element, and for a path that crosses itself often, so each path holds a few hundred.
    fn map(&mut self, scene: &Scene) {
        const BATCH: usize = 400;
        for segments in scene.segments.chunks(BATCH) {
            let line = |segment: &Segment| {
                let curve = segment.curve();
                let ends = [0, 1].map(|end| curve[end * 3] + dvec2(segment.run(end, scene), 0.0));
                let [a, b, c, d] = [ends[0], curve[0], curve[3], ends[1]].map(|at| format!("{} {}", at.x, at.y));
                format!("M{a} {b} {c} {d}")
            };
            let (lines, ink): (String, _) = (segments.iter().map(line).collect(), colour(Ink::Edge));
            _ = writeln!(self.0, r#"<path d="{lines}" stroke="{ink}" stroke-width="3"/>"#);
        }
        let mut cards: Vec<&Card> = scene.cards.iter().collect();
        cards.sort_by_key(|card| card.tone);
        for cards in cards.chunk_by(|a, b| a.tone == b.tone).flat_map(|cards| cards.chunks(BATCH)) {
            let block = |rect: Rect| {
                format!("M{} {}H{}V{}H{}z", rect.min[0], rect.min[1], rect.max[0], rect.max[1], rect.min[0])
            };
            let blocks: String = cards.iter().map(|card| block(card.rect())).collect();
            _ = writeln!(self.0, r#"<path d="{blocks}" fill="{}"/>"#, colour(cards[0].tone));
        }
    }

    fn frame(&mut self, group: &scene::Group) {
        let ([x, y], size, border) = (group.bounds.min, group.bounds.size(), colour(Ink::Border));
        _ = writeln!(
            self.0,
            r#"<rect x="{x}" y="{y}" width="{}" height="{}" rx="8" stroke="{border}"/>"#,
            size.x, size.y
        );
        let title = [&*group.title, " · ", &group.note].concat();
        self.icon(group.mark, dvec2(x + 17.0, y + 15.0), 13.0, Ink::Muted);
        self.text(&label::shorten(&title, size.x as f32 - 40.0), dvec2(x + 30.0, y + 19.0), 11.5, Ink::Muted, true);
    }

    /// Edges share lanes and trunks, so each names itself on the one segment that is its alone.
    fn edges(&mut self, scene: &Scene) {
        let mut names = vec![String::new(); scene.segments.len()];
        for (ends, segment) in scene.lines() {
            let [from, to] = [ends.upstream, ends.downstream].map(|card| markup(scene.id(card)));
            segment.into_iter().for_each(|at| names[at as usize] = format!(r#" data-from="{from}" data-to="{to}""#));
        }
        _ = writeln!(self.0, r#"<g stroke="{}" stroke-width="1.25">"#, colour(Ink::Edge));
        scene.segments.iter().zip(names).for_each(|(segment, name)| self.segment(scene, segment, &name));
        self.0 += "</g>\n";
        scene
            .segments
            .iter()
            .filter_map(Segment::caption)
            .for_each(|(text, rect)| self.pill(&text, rect, 9.5, Ink::Muted));
    }

    fn segment(&mut self, scene: &Scene, segment: &Segment, name: &str) {
        let curve = segment.curve();
        let ends = [0, 1].map(|end| curve[end * 3] + dvec2(segment.run(end, scene), 0.0));
        let [start, a, b, c, d, end] = [ends[0], curve[0], curve[1], curve[2], curve[3], ends[1]]
            .map(|at| format!("{} {}", at.x.round(), at.y.round()));
        let ink = colour(if segment.stroke == Stroke::Cycle { Ink::Violet } else { Ink::Edge });
        let is_dashed = segment.stroke != Stroke::Flow || segment.tips.iter().any(|tip| tip.port == Port::Loose);
        let style = if is_dashed { format!(r#" stroke="{ink}" stroke-dasharray="5 4""#) } else { String::new() };
        _ = writeln!(self.0, r#"<path d="M{start}L{a}C{b} {c} {d}L{end}"{style}{name}/>"#);
        for (_, at) in segment.tips.iter().zip(ends).filter(|(tip, _)| tip.port == Port::Card && tip.x > 0) {
            _ = writeln!(self.0, r#"<path d="M{} {}l-7-3.2v6.4z" fill="{ink}" stroke="none"/>"#, at.x, at.y);
        }
    }

    fn card(&mut self, scene: &Scene, at: u32) {
        let card = &scene.cards[at as usize];
        let (rect, is_pill) = (card.rect(), card.shape == Shape::Pill);
        let left = dvec2(rect.min[0], card.centre().y);
        _ = write!(self.0, r#"<g data-id="{}"><title>{}</title>"#, markup(scene.id(at)), markup(scene.name(at)));
        let border = match card.tone {
            _ if scene.focus == Some(at) => Ink::Accent,
            Ink::Red => Ink::Red,
            _ => Ink::Border,
        };
        self.plate(rect, if is_pill { 14.0 } else { 8.0 }, Ink::Surface, border);
        let mark = if card.is_tinted && card.tone != Ink::Grey { card.tone } else { Ink::Muted };
        if !is_pill {
            let (x, y, fill) = (left.x + 8.0, left.y - 14.0, colour(mark));
            _ = write!(self.0, r#"<rect x="{x}" y="{y}" width="28" height="28" rx="6" fill="{fill}" opacity=".12"/>"#);
        }
        let (mark_x, mark_size) = if is_pill { (15.5, 13.0) } else { (22.0, 16.0) };
        self.icon(card.mark, left + dvec2(mark_x, 0.0), mark_size, mark);
        if let Some((ink, icon)) = card.status.map(status_look) {
            self.icon(icon, dvec2(rect.max[0] - 15.5, left.y), 14.0, ink);
        }
        let line = |baseline: f64| left + dvec2(card.shape.insets(false)[0].into(), baseline);
        let (label_at, place_at) = match card.shape {
            _ if is_pill || scene.place(at).is_empty() => (4.3, None),
            Shape::Asset => (11.0, Some(-4.0)),
            _ => (-2.5, Some(11.5)),
        };
        self.text(scene.label(at), line(label_at), if is_pill { 12.0 } else { FONT_SIZE.into() }, Ink::Text, true);
        place_at.into_iter().for_each(|baseline| self.text(scene.place(at), line(baseline), 10.5, Ink::Muted, false));
        self.fittings(card);
        self.0 += "</g>\n";
    }

    fn fittings(&mut self, card: &Card) {
        for handle in card.handles() {
            handle.count.iter().for_each(|count| self.pill(count, handle.rect, 10.5, Ink::Accent));
        }
        for badge in card.badges() {
            self.plate(badge.rect, 7.5, Ink::Surface, badge.ink);
            self.icon(badge.icon, DVec2::from(badge.rect.min) + dvec2(10.0, 7.5), 10.0, badge.ink);
            self.text(badge.word, DVec2::from(badge.rect.min) + dvec2(17.5, 10.8), 9.5, badge.ink, true);
        }
    }

    fn pill(&mut self, text: &str, rect: Rect, size: f64, ink: Ink) {
        self.plate(rect, rect.size().y / 2.0, Ink::Surface, Ink::Border);
        self.text(text, rect.centre() + dvec2(-width_of(text, size) / 2.0, size * 0.36), size, ink, true);
    }

    fn plate(&mut self, rect: Rect, radius: f64, fill: Ink, border: Ink) {
        let ([x, y], [width, height], [fill, border]) = (rect.min, rect.size().to_array(), [fill, border].map(colour));
        _ = write!(
            self.0,
            r#"<rect x="{x}" y="{y}" width="{width}" height="{height}" rx="{radius}" fill="{fill}" stroke="{border}"/>"#
        );
    }

    fn icon(&mut self, icon: Icon, centre: DVec2, size: f64, ink: Ink) {
        let ([x, y], scale, path, ink, width) =
            ((centre - size / 2.0).to_array(), size / 16.0, icon.path(), colour(ink), Icon::STROKE);
        _ = write!(
            self.0,
            r#"<path transform="translate({x:.1} {y:.1}) scale({scale})" d="{path}" stroke="{ink}" stroke-width="{width}"/>"#
        );
    }

    fn text(&mut self, text: &str, DVec2 { x, y }: DVec2, size: f64, ink: Ink, is_bold: bool) {
        let (text, ink, weight) = (markup(text), colour(ink), if is_bold { r#" font-weight="500""# } else { "" });
        _ = write!(self.0, r#"<text x="{x:.1}" y="{y:.1}" font-size="{size}" fill="{ink}"{weight}>{text}</text>"#);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_colours_are_the_light_themes() {
        for (name, colour) in Ink::NAMES.into_iter().zip(COLOURS) {
            let rule = format!("--watershed-{name}, light-dark({colour},");
            assert!(include_str!("../../../www/viewer.css").contains(&rule), "{rule}");
        }
    }
}
