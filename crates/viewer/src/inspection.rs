//! What `inspect()` reports.

use serde::Serialize;
use wasm_bindgen::JsValue;

use crate::app::App;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Inspection<'a> {
    backend: Option<&'static str>,
    draw_calls: u32,
    layout_ms: f64,
    worker_ms: f64,
    frame_ms: f64,
    frames: u32,
    geometry_builds: u32,
    zoom: f64,
    error: Option<String>,
    assets: Option<u32>,
    gaps: &'a [String],
    cards: Vec<Card<'a>>,
    groups: Vec<Group<'a>>,
}

/// In CSS pixels from the element's top left corner.
#[derive(Serialize)]
struct Card<'a> {
    id: &'a str,
    name: &'a str,
    label: &'a str,
    x: f64,
    y: f64,
    width: f64,
    height: f64,
    overflow: bool,
    group: bool,
    cycle: bool,
    unshown: Option<model::Sides<u32>>,
    barriers: model::Sides<Option<&'static str>>,
}

#[derive(Serialize)]
struct Group<'a> {
    id: &'a str,
    title: &'a str,
    x: f64,
    y: f64,
    width: f64,
    height: f64,
    open: bool,
    assets: u32,
    status: &'static str,
    edges: model::Sides<u32>,
}

pub fn of(app: &App) -> JsValue {
    let (scene, camera, stats) = (app.stage.scene(), app.stage.camera(), app.stage.stats.get());
    let on_screen = |rect: scene::Rect| (camera.to_screen(rect.min.into()), rect.size() * camera.scale());
    let groups = scene.groups.iter().filter(|group| !group.is_part()).map(|group| {
        let ((corner, size), scene::Group { id, title, tally, .. }) = (on_screen(group.bounds), group);
        let (open, assets, status) = (!group.is_closed, tally.assets(), tally.status().as_str());
        Group {
            id,
            title,
            x: corner.x,
            y: corner.y,
            width: size.x,
            height: size.y,
            open,
            assets,
            status,
            edges: tally.edges,
        }
    });
    let [layout_ms, worker_ms] = app.loader.times_ms.get();
    let cards = (0..).zip(&scene.cards).map(|(at, card)| {
        let (corner, size) = on_screen(card.rect());
        let (id, name, label) = (scene.id(at), scene.name(at), scene.label(at));
        let overflow = matches!(card.shape, scene::Shape::Overflow { .. });
        Card {
            id,
            name,
            label,
            x: corner.x,
            y: corner.y,
            width: size.x,
            height: size.y,
            overflow,
            group: matches!(card.shape, scene::Shape::Group(_)),
            cycle: card.in_cycle || card.feeds_itself,
            unshown: (!card.is_uncertain).then_some(card.unshown),
            barriers: model::Sides::from_fn(|side| card.barriers[side].map(scene::Barrier::word)),
        }
    });
    crate::to_js(&Inspection {
        backend: stats.backend,
        draw_calls: stats.draw_calls,
        layout_ms,
        worker_ms,
        frame_ms: stats.frame_ms,
        frames: stats.frames,
        geometry_builds: stats.patches,
        zoom: camera.zoom,
        error: app.error(),
        assets: app.report().shown.as_ref().map(|shown| shown.summary.assets),
        gaps: &scene.summary.gaps,
        cards: cards.collect(),
        groups: groups.collect(),
    })
}
