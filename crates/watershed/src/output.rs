//! An answer as a table. Promise: names stay text in a terminal.

use std::{
    borrow::Cow,
    collections::HashMap,
    io::{self, Write},
};

use model::{Answer, AssetId, Direction, EdgeKind, Gap, Sides};

/// Spells out control characters, with which a name could rewrite the terminal.
pub fn printable(text: &str) -> Cow<'_, str> {
    if !text.contains(char::is_control) {
        return text.into();
    }
    text.chars().map(|it| if it.is_control() { it.escape_default().to_string() } else { it.to_string() }).collect()
}

pub fn count(number: usize, noun: &str) -> String {
    format!("{} {noun}{}", indicatif::HumanCount(number as u64), if number == 1 { "" } else { "s" })
}

pub fn json(value: &impl serde::Serialize, out: &mut impl Write) -> io::Result<()> {
    serde_json::to_writer(&mut *out, value)?;
    writeln!(out).and_then(|()| out.flush())
}

fn neighbours(answer: &Answer) -> HashMap<&AssetId, Sides<Vec<&str>>> {
    let mut all: HashMap<_, Sides<Vec<_>>> = answer.assets.iter().map(|it| (&it.asset.id, Sides::default())).collect();
    for edge in &answer.edges {
        all.entry(&edge.to).or_default().upstream.push(edge.from.as_str());
        all.entry(&edge.from).or_default().downstream.push(edge.to.as_str());
    }
    all
}

pub fn table(answer: &Answer, out: &mut impl Write) -> io::Result<()> {
    let neighbours = neighbours(answer);
    let mut nodes: Vec<_> = answer.assets.iter().collect();
    nodes.sort_by_key(|node| (node.hops, &node.asset.name));
    let mut uses: HashMap<&str, usize> = HashMap::new();
    nodes.iter().for_each(|node| *uses.entry(&node.asset.name).or_default() += 1);
    let mut rows = tabwriter::TabWriter::new(&mut *out);
    writeln!(rows, "NAME\tKIND\tPLATFORM\tSTATUS\tHOPS\tUPSTREAM\tDOWNSTREAM")?;
    for node in nodes {
        let asset = &node.asset;
        let [upstream, downstream] = Direction::BOTH.map(|side| {
            match (neighbours[&asset.id][side].len(), node.hidden.map(|it| it[side] + node.filtered[side])) {
                (shown, Some(0)) => shown.to_string(),
                (shown, Some(hidden)) => format!("{shown} (+{hidden} not shown)"),
                (shown, None) => format!("{shown} (+? pending)"),
            }
        });
        let name = if uses[&*asset.name] > 1 { asset.id.as_str() } else { &asset.name };
        let (name, platform) = (printable(name), printable(asset.platform.as_deref().unwrap_or("-")));
        let kind = asset.role.as_deref().map_or(asset.kind.as_str().into(), printable);
        let (status, hops) = (asset.status.as_str(), node.hops.unwrap_or_default());
        let doubt = if node.possible { " (possibly)" } else { "" };
        writeln!(rows, "{name}\t{kind}\t{platform}\t{status}\t{hops}{doubt}\t{upstream}\t{downstream}")?;
    }
    rows.flush()?;
    writeln!(out, "\n{}, {}", count(answer.assets.len(), "asset"), count(answer.edges.len(), "edge"))?;
    if answer.filtered > 0 {
        let bridges = answer.edges.iter().filter(|edge| edge.kind == EdgeKind::Bridge).count();
        writeln!(
            out,
            "Filters hide {}, bridged by {}.",
            count(answer.filtered as usize, "asset"),
            count(bridges, "edge")
        )?;
    }
    if answer.assets.iter().any(|node| node.possible) {
        writeln!(out, "Possibly: only through a job that does not say which of its inputs feeds which output.")?;
    }
    gaps(&answer.gaps, out)
}

pub fn gaps(gaps: &[Gap], out: &mut impl Write) -> io::Result<()> {
    for gap in gaps {
        let remedy = match gap {
            Gap::Capped { .. } => "; --all lifts the caps",
            Gap::Pending { .. } => "; `watershed relay` sends what Neo4j lacks",
            _ => "",
        };
        writeln!(out, "Incomplete: {gap}{remedy}.")?;
    }
    Ok(())
}
