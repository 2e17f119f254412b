//! The pieces that edges are drawn from. Each lies in one gutter, and many edges may share one.
//!
//! ```text
//!  Card ──╮            Card ─╮ Trunk           Card ─╮
//!         ╰── Lane           ├─ Card           Lane ─╯
//!                            ╰─ Card
//! ```

use glam::{DVec2, dvec2};
use layout::COLUMN_PITCH;
use model::Sides;
use serde::{Deserialize, Serialize};

use crate::{CARD_WIDTH, Rect, Scene, label, plan::NONE};

/// From the middle of a gutter to either side.
pub const HALF_GUTTER: i8 = ((COLUMN_PITCH - CARD_WIDTH) / 2) as i8;

/// A line in the gutter to the right of `column`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Segment {
    pub column: i32,
    pub tips: [Tip; 2],
    pub stroke: Stroke,
    /// The edges that it stands for, where a closed group has merged several. A lane has its largest arrow's.
    pub count: u32,
    /// What is lit with it, if anything: the lane that it comes from, and the trunk that it branches off.
    #[serde(with = "links")]
    pub(crate) continues: [u32; 2],
    /// From afar, bundles stand for all that it carries.
    pub(crate) is_bundled: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Tip {
    /// From the middle of the gutter.
    pub x: i8,
    pub y: i32,
    pub port: Port,
    /// The card that it is at, or that it moves with.
    pub card: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Port {
    Card,
    /// The segment includes the lane's level run through the column at this end.
    Lane,
    /// It meets a lane whose run belongs to another segment, so that no run is drawn twice.
    Fork,
    /// On an upright trunk.
    Trunk,
    /// The free end of a stub.
    Loose,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Stroke {
    Flow,
    Trigger,
    /// It closes a cycle of assets.
    Cycle,
    /// It passes so many hidden assets, or more than a byte can count.
    Bridge(u8),
}

/// Between two nodes, which closed groups may hold.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Edge {
    pub ends: Sides<u32>,
    /// The segment at its far end, and its bundle, where it has them.
    #[serde(with = "links")]
    pub drawn_as: [u32; 2],
}

/// The edges from one group to another, as one line.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Bundle {
    pub ends: [[i32; 2]; 2],
    pub count: u32,
}

impl Segment {
    pub(crate) fn new(column: i32, tips: [Tip; 2], stroke: Stroke, lane: u32) -> Self {
        Self { column, tips, stroke, count: 1, continues: [lane, NONE], is_bundled: false }
    }

    /// What is written on it, if anything, and where.
    pub fn caption(&self) -> Option<(String, Rect)> {
        let text = match self.stroke {
            _ if self.tips[1].port == Port::Lane => return None,
            _ if self.count > 1 => label::count(self.count),
            Stroke::Bridge(u8::MAX) => "many hidden".to_owned(),
            Stroke::Bridge(hidden) => label::count(hidden.into()) + " hidden",
            _ => return None,
        };
        // Past the middle, where two lines that cross have parted again.
        let ([a, b, c, d], width) = (self.curve(), 10.0 + f64::from(label::width(&text)) * 0.8);
        Some((text, Rect::around(a * 0.055 + b * 0.269 + c * 0.438 + d * 0.238, dvec2(width.ceil(), 15.0))))
    }

    /// Its top and bottom.
    pub fn heights(&self) -> [i32; 2] {
        [self.tips[0].y.min(self.tips[1].y), self.tips[0].y.max(self.tips[1].y)]
    }

    /// The control points of its curve.
    pub fn curve(&self) -> [DVec2; 4] {
        /// Makes a quarter of an ellipse.
        const ROUND: f64 = 0.55;
        let middle = (f64::from(self.column) + 0.5) * f64::from(COLUMN_PITCH);
        let [start, end] = self.tips.map(|tip| dvec2(middle + f64::from(tip.x), tip.y.into()));
        let pull = |own: Tip, other: Tip| {
            let across = dvec2(f64::from(other.x) - f64::from(own.x), (other.y - own.y).into());
            match (own.port, other.port) {
                (Port::Trunk, _) => across * dvec2(0.0, ROUND),
                (_, Port::Trunk) => across * dvec2(ROUND, 0.0),
                _ if own.x == other.x => {
                    dvec2(f64::from(-own.x.signum()) * (26.0 + across.y.abs() / 4.0).min(56.0), 0.0)
                }
                _ => across * dvec2(0.5, 0.0),
            }
        };
        [start, start + pull(self.tips[0], self.tips[1]), end + pull(self.tips[1], self.tips[0]), end]
    }

    /// How far the line runs on, level, past one end of its curve. Negative is leftward.
    pub fn run(&self, end: usize, scene: &Scene) -> f64 {
        let tip = self.tips[end];
        let length = match tip.port {
            Port::Card => (CARD_WIDTH - scene.cards[tip.card as usize].width) / 2,
            Port::Lane => CARD_WIDTH,
            Port::Fork | Port::Trunk | Port::Loose => 0,
        };
        f64::from(length * i32::from(tip.x.signum()))
    }
}

/// Writes [`NONE`] as zero, which takes one byte and not five.
mod links {
    use serde::{Deserialize, Deserializer, Serialize, Serializer};

    pub fn serialize<S: Serializer>(links: &[u32; 2], out: S) -> Result<S::Ok, S::Error> {
        links.map(|link| link.wrapping_add(1)).serialize(out)
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(input: D) -> Result<[u32; 2], D::Error> {
        <[u32; 2]>::deserialize(input).map(|links| links.map(|link| link.wrapping_sub(1)))
    }
}
