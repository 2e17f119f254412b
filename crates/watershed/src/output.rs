//! An answer as a table, JSON or CSV. Promise: names stay text, in a terminal and in a spreadsheet.

use std::{
    borrow::Cow,
    collections::HashMap,
    io::{self, Write},
};

use anyhow::Result;
use model::{Answer, AssetId, Direction, Gap, Sides};

use crate::arguments::Format;

pub fn write(answer: &Answer, format: Format, mut out: impl Write) -> Result<()> {
    match format {
        Format::Table => table(answer, &mut out)?,
        Format::Json => {
            serde_json::to_writer(&mut out, answer).map_err(io::Error::from)?;
            writeln!(out)?;
        }
        Format::Csv => {
            answer.check_exportable()?;
            out.write_all(&spreadsheet(answer)?)?;
        }
    }
    Ok(out.flush()?)
}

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

fn neighbours(answer: &Answer) -> HashMap<&AssetId, Sides<Vec<&str>>> {
    let mut all: HashMap<_, Sides<Vec<_>>> = answer.assets.iter().map(|it| (&it.asset.id, Sides::default())).collect();
    for edge in &answer.edges {
        all.entry(&edge.to).or_default().upstream.push(edge.from.as_str());
        all.entry(&edge.from).or_default().downstream.push(edge.to.as_str());
    }
    all
}

fn table(answer: &Answer, out: &mut impl Write) -> io::Result<()> {
    let neighbours = neighbours(answer);
    let mut nodes: Vec<_> = answer.assets.iter().collect();
    nodes.sort_by_key(|node| (node.hops, &node.asset.name));
    let mut uses: HashMap<&str, usize> = HashMap::new();
    nodes.iter().for_each(|node| *uses.entry(&node.asset.name).or_default() += 1);
    let mut rows = tabwriter::TabWriter::new(&mut *out);
    writeln!(rows, "NAME\tKIND\tPLATFORM\tSTATUS\tHOPS\tUPSTREAM\tDOWNSTREAM")?;
    for node in nodes {
        let asset = &node.asset;
        let [upstream, downstream] =
            Direction::BOTH.map(|side| match (neighbours[&asset.id][side].len(), node.hidden.map(|it| it[side])) {
                (shown, Some(0)) => shown.to_string(),
                (shown, Some(hidden)) => format!("{shown} (+{hidden} not shown)"),
                (shown, None) => format!("{shown} (+? pending)"),
            });
        let name = if uses[&*asset.name] > 1 { asset.id.as_str() } else { &asset.name };
        let (name, platform) = (printable(name), printable(asset.platform.as_deref().unwrap_or("-")));
        let kind = asset.role.as_deref().map_or(asset.kind.as_str().into(), printable);
        let (status, hops) = (asset.status.as_str(), node.hops.unwrap_or_default());
        writeln!(rows, "{name}\t{kind}\t{platform}\t{status}\t{hops}\t{upstream}\t{downstream}")?;
    }
    rows.flush()?;
    writeln!(out, "\n{}, {}", count(answer.assets.len(), "asset"), count(answer.edges.len(), "edge"))?;
    for gap in &answer.gaps {
        let remedy = match gap {
            Gap::Capped { .. } => "; --all lifts the caps",
            Gap::Pending { .. } => "; `watershed relay` sends what Neo4j lacks",
            _ => "",
        };
        writeln!(out, "Incomplete: {gap}{remedy}.")?;
    }
    Ok(())
}

/// One row for each asset, with the ids of its parents in the answer.
fn spreadsheet(answer: &Answer) -> Result<Vec<u8>> {
    let neighbours = neighbours(answer);
    let gaps = answer.gaps.iter().map(ToString::to_string).collect::<Vec<_>>().join("; ");
    let mut rows = csv::Writer::from_writer(Vec::new());
    let header =
        "id name kind role platform parent status owners tags hops upstream hidden_upstream hidden_downstream gaps";
    rows.write_record(header.split(' '))?;
    for node in &answer.assets {
        let (asset, hidden) = (&node.asset, node.hidden.expect("an exportable answer has all its counts"));
        let cells: [&str; _] = [
            asset.id.as_str(),
            &asset.name,
            asset.kind.as_str(),
            asset.role.as_deref().unwrap_or_default(),
            asset.platform.as_deref().unwrap_or_default(),
            asset.parent.as_deref().unwrap_or_default(),
            asset.status.as_str(),
            &asset.owners.join("; "),
            &asset.tags.join("; "),
            &node.hops.unwrap_or_default().to_string(),
            &neighbours[&asset.id].upstream.join("; "),
            &hidden.upstream.to_string(),
            &hidden.downstream.to_string(),
            &gaps,
        ];
        // A spreadsheet would run a cell that starts with one of these as a formula.
        let guard = |cell: &str| if cell.starts_with(['=', '+', '-', '@', '\t', '\r']) { "'" } else { "" };
        rows.write_record(cells.map(|cell| [guard(cell), cell].concat()))?;
    }
    Ok(rows.into_inner()?)
}
