//! A seeded estate as a plain graph: projects of many sizes, in layers, that read each other and a few shared hubs.

use std::io::{self, Write};

use fastrand::Rng;
use serde_json::json;

const LAYERS: [(&str, &str); 7] = [
    ("raw", "table"),
    ("staging", "view"),
    ("intermediate", "view"),
    ("core", "table"),
    ("marts", "table"),
    ("reporting", "view"),
    ("dashboards", "dashboard"),
];
const WORDS: [&str; 8] =
    ["orders", "customers", "payments", "sessions", "invoices", "campaigns", "shipments", "tickets"];

/// The share of all assets that each hub feeds directly.
const HUB_SHARES: [f64; 4] = [0.05, 0.02, 0.01, 0.002];

pub struct Estate {
    pub ids: Vec<String>,
    pub edges: Vec<(usize, usize)>,
    /// Project and layer.
    places: Vec<(usize, usize)>,
}

impl Estate {
    pub const HUBS: usize = HUB_SHARES.len();

    pub fn new(assets: usize, random: &mut Rng) -> Self {
        let (mut places, mut edges, mut marts) = (vec![(0, 3); Self::HUBS], Vec::new(), Vec::new());
        for project in 1.. {
            let first = places.len();
            // From 30 assets to 8,000, evenly on a logarithmic scale.
            let size = ((30.0 * 270f64.powf(random.f64())) as usize).min(assets - first);
            if size == 0 {
                break;
            }
            let layer_of = |at: usize| at * LAYERS.len() / size;
            let start_of = |layer: usize| first + (layer * size).div_ceil(LAYERS.len());
            for at in 0..size {
                let (asset, layer) = (first + at, layer_of(at));
                places.push((project, layer));
                let parents = [
                    0,
                    1,
                    random.usize(2..5),
                    random.usize(2..5),
                    random.usize(2..5),
                    random.usize(1..4),
                    random.usize(1..4),
                ];
                for _ in 0..parents[layer] {
                    let from = layer - 1 - usize::from(layer > 1 && random.u8(..5) == 0);
                    // A few assets of each layer are read far more than the rest.
                    let (start, end) = (start_of(from), start_of(from + 1));
                    edges.extend(
                        (start < end).then(|| (start + (random.f64().powi(2) * (end - start) as f64) as usize, asset)),
                    );
                }
                edges.extend(
                    random.choice(&marts).filter(|_| layer == 2 && random.u8(..50) == 0).map(|&mart| (mart, asset)),
                );
                let hubs =
                    (0..Self::HUBS).filter(|&hub| layer == 4 && random.f64() < HUB_SHARES[hub] * LAYERS.len() as f64);
                edges.extend(hubs.map(|hub| (hub, asset)));
            }
            marts.extend(start_of(4)..start_of(5));
        }
        edges.sort_unstable();
        edges.dedup();
        let id = |(asset, &(project, layer)): (usize, &(usize, usize))| {
            format!("project_{project}.{}.{}_{}_{asset}", LAYERS[layer].0, WORDS[asset % 8], WORDS[asset / 8 % 8])
        };
        Self { ids: places.iter().enumerate().map(id).collect(), edges, places }
    }

    pub fn write(&self, out: impl Write) -> io::Result<()> {
        let mut out = io::BufWriter::new(out);
        for (asset, (id, &(project, layer))) in self.ids.iter().zip(&self.places).enumerate() {
            let tags = [(asset % 5 == 0).then_some("pii"), (layer == 4).then_some("certified")];
            let node = json!({
                "id": id, "kind": LAYERS[layer].1, "platform": if layer == 6 { "looker" } else { "snowflake" },
                "owners": [format!("Team {}", project % 200)], "tags": tags.into_iter().flatten().collect::<Vec<_>>(),
            });
            write!(out, "{}{node}", if asset == 0 { "{\"nodes\":[" } else { "," })?;
        }
        for (at, &(from, to)) in self.edges.iter().enumerate() {
            write!(out, "{}{}", if at == 0 { "],\"edges\":[" } else { "," }, json!([self.ids[from], self.ids[to]]))?;
        }
        write!(out, "]}}")?;
        out.flush()
    }
}
