//! Turns a layout's routes into segments. Data always leaves a card on its right and enters one on its left.

use layout::{Diagram, End, Layout, Path};
use model::{EdgeKind, Sides};

use crate::{
    outline::Outline,
    plan::{NONE, Plan},
    segment::{Edge, HALF_GUTTER, Port, Segment, Stroke, Tip},
    trunks,
};

const STUB_LENGTH: i8 = 38;

pub struct Routes {
    pub segments: Vec<Segment>,
    pub edges: Vec<Edge>,
}

impl Routes {
    pub fn new(outline: &Outline, plan: &Plan, diagram: &Diagram, layout: &Layout, cycles: &[Option<u32>]) -> Self {
        let (strokes, counts) = looks(outline, plan, layout, cycles);
        let mut lane_strokes = vec![Stroke::Cycle; layout.lanes.len()];
        for (route, &stroke) in layout.routes.iter().zip(&strokes).filter(|(_, stroke)| **stroke != Stroke::Cycle) {
            if let Path::Lane(lane) = route.path {
                let has_only_bridges =
                    matches!(stroke, Stroke::Bridge(_)) && lane_strokes[lane as usize] != Stroke::Flow;
                lane_strokes[lane as usize] = if has_only_bridges { stroke } else { Stroke::Flow };
            }
        }
        let slots: usize = layout.lanes.iter().map(|lane| lane.ys.len()).sum();
        let mut segments = Vec::with_capacity((slots + diagram.arrows.len()) * 9 / 8);
        // For each segment, the card or slot at either tip. A slot goes by the segment that ends in it.
        let mut items = Vec::with_capacity(slots + diagram.arrows.len());
        let slot_item = |segment: u32| diagram.blocks.len() as u32 + segment;
        let place = |card: u32| layout.places[card as usize];
        // A tip in the gutter on one side of its column: 1 for the right, and -1 for the left.
        let tip = |side: i8, y: i32, port: Port, card: u32| Tip { x: -side * HALF_GUTTER, y, port, card };
        let gutter = |column: i32, side: i8| column - i32::from(side < 0);

        // A lane's segments go from its owner outward.
        let mut firsts = Vec::with_capacity(layout.lanes.len());
        for (lane, &stroke) in layout.lanes.iter().zip(&lane_strokes) {
            let (owner, way) = (lane.owner, if lane.end == End::Left { 1 } else { -1 });
            let mut inner =
                (tip(if lane.returns { -way } else { way }, place(owner).y, Port::Card, owner), owner, NONE);
            firsts.push(segments.len() as u32);
            for step in 0..lane.ys.len() {
                let (at, next) = (if way > 0 { step } else { lane.ys.len() - 1 - step }, segments.len() as u32);
                let tips = [inner.0, tip(-way, lane.ys[at], Port::Lane, owner)];
                segments.push(Segment::new(gutter(lane.first_column + at as i32, -way), tips, stroke, inner.2));
                items.push([inner.1, slot_item(next)]);
                inner = (tip(way, lane.ys[at], Port::Fork, owner), slot_item(next), next);
            }
        }

        let mut own = Vec::with_capacity(diagram.arrows.len());
        for (arrow, (&(from, to), route)) in diagram.arrows.iter().zip(&layout.routes).enumerate() {
            let [start, end] = [tip(1, place(from).y, Port::Card, from), tip(-1, place(to).y, Port::Card, to)];
            let (column, tips, ends, lane) = match route.path {
                Path::Direct => (place(from).column, [start, end], [from, to], NONE),
                Path::Stubs => {
                    let loose = |tip: Tip| Tip { x: tip.x - tip.x.signum() * STUB_LENGTH, port: Port::Loose, ..tip };
                    segments.push(Segment::new(place(to).column - 1, [loose(end), end], strokes[arrow], NONE));
                    items.push([to; 2]);
                    (place(from).column, [start, loose(start)], [from; 2], segments.len() as u32 - 1)
                }
                Path::Lane(at) => {
                    let lane = &layout.lanes[at as usize];
                    let (far, way) =
                        (if lane.owner == from { end } else { start }, if lane.end == End::Left { 1 } else { -1 });
                    let column = place(far.card).column - if lane.returns { 0 } else { i32::from(way) };
                    let slot = (column - lane.first_column) as usize;
                    let inner = firsts[at as usize] + if way > 0 { slot } else { lane.ys.len() - 1 - slot } as u32;
                    (
                        gutter(column, way),
                        [tip(way, lane.ys[slot], Port::Fork, lane.owner), far],
                        [slot_item(inner), far.card],
                        inner,
                    )
                }
            };
            let mut shared = lane;
            while let Some(segment) = segments.get_mut(shared as usize).filter(|it| it.count < counts[arrow]) {
                (segment.count, shared) = (counts[arrow], segment.continues[0]);
            }
            own.push(segments.len() as u32);
            segments.push(Segment { count: counts[arrow], ..Segment::new(column, tips, strokes[arrow], lane) });
            items.push(ends);
        }
        trunks::gather(&mut segments, &items, diagram.blocks.len() + slots);

        let edge = |&(upstream, downstream, arrow): &(u32, u32, u32)| Edge {
            ends: Sides { upstream, downstream },
            drawn_as: [own.get(arrow as usize).copied().unwrap_or(NONE), NONE],
        };
        Self { edges: plan.edges.iter().map(edge).collect(), segments }
    }
}

/// Each arrow's stroke, and the number of its edges. It is a trigger, or closes a cycle, only if all of them are or do.
fn looks(outline: &Outline, plan: &Plan, layout: &Layout, cycles: &[Option<u32>]) -> (Vec<Stroke>, Vec<u32>) {
    let (mut strokes, mut counts) = (vec![Stroke::Flow; layout.routes.len()], vec![0; layout.routes.len()]);
    for (at, &(from, to, arrow)) in plan.edges.iter().enumerate().filter(|(_, edge)| edge.2 != NONE) {
        let (arrow, cycle) = (arrow as usize, cycles[from as usize]);
        let stroke = match plan.view.edges.get(at).map(|&edge| (edge, outline.table.edges[edge as usize].2)) {
            Some((edge, EdgeKind::Bridge)) => {
                let bridges = &outline.table.bridges;
                let through = bridges.get(bridges.partition_point(|it| it.0 < edge)).map_or(1, |it| it.1);
                Stroke::Bridge(through.try_into().unwrap_or(u8::MAX))
            }
            _ if cycle.is_some() && cycle == cycles[to as usize] && layout.routes[arrow].returns => Stroke::Cycle,
            Some((_, EdgeKind::Trigger)) => Stroke::Trigger,
            _ => Stroke::Flow,
        };
        strokes[arrow] = if counts[arrow] == 0 || strokes[arrow] == stroke { stroke } else { Stroke::Flow };
        counts[arrow] += 1;
    }
    (strokes, counts)
}
