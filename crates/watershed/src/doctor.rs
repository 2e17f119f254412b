//! `watershed doctor`. It fails if a store cannot be used; near misses are only reported.

use std::{
    collections::BTreeMap,
    io::{self, Write},
};

use anyhow::{Result, bail};
use graph::Reply;
use model::{Caps, NearMiss};

use crate::{
    arguments::Listing,
    lineage::Lineage,
    output::{self, count, printable},
};

const LISTED: usize = 50;

pub async fn print(format: Listing, lineage: &Lineage) -> Result<()> {
    lineage.check().await?;
    if let Lineage::Local(store) = lineage {
        store.audit().await?;
    }
    let ask = async |route| lineage.ask(route, "", Caps::NONE).await;
    let (Reply::Overview(overview), Reply::NearMisses(misses)) = (ask("overview").await?, ask("near-misses").await?)
    else {
        unreachable!("these two were asked for")
    };
    // Neither of those walks an edge.
    let mut gaps = Vec::new();
    if let Some((hub, _)) = overview.hubs.first() {
        let probe =
            form_urlencoded::Serializer::new("up=1&down=1".to_owned()).append_pair("focus", hub.id.as_str()).finish();
        let answer = lineage.answer(&probe, Caps::default()).await?;
        if let Some(outage) = answer.outage() {
            bail!("{outage}");
        }
        gaps.extend(answer.gaps.into_iter().filter(model::Gap::is_passing));
    }
    let out = &mut io::BufWriter::new(io::stdout().lock());
    if format == Listing::Json {
        let report = serde_json::json!({"assets": overview.assets, "edges": overview.edges, "near_misses": misses, "gaps": gaps});
        return Ok(output::json(&report, out)?);
    }
    writeln!(
        out,
        "The lineage can be read: {} and {}.",
        count(overview.assets, "asset"),
        count(overview.edges, "edge")
    )?;
    output::gaps(&gaps, out)?;
    near_misses(&misses, out)?;
    Ok(out.flush()?)
}

fn near_misses(misses: &[NearMiss], out: &mut impl Write) -> io::Result<()> {
    if misses.is_empty() {
        return writeln!(out, "No two names look like one asset's.");
    }
    writeln!(out, "{} of names may be one asset each:", count(misses.len(), "pair"))?;
    for NearMiss { one, other, difference } in misses.iter().take(LISTED) {
        writeln!(out, "\n  {}\n  {}\n    {difference}", printable(one.as_str()), printable(other.as_str()))?;
    }
    if misses.len() > LISTED {
        writeln!(out, "\nAnd {} more, which --format json lists.", misses.len() - LISTED)?;
    }
    let mut pairs = BTreeMap::<_, usize>::new();
    for miss in misses.iter().filter(|it| it.one.name() == it.other.name() && !it.one.namespace().is_empty()) {
        let [kept, alias] = if miss.one.preference() < miss.other.preference() {
            [&miss.one, &miss.other]
        } else {
            [&miss.other, &miss.one]
        };
        *pairs.entry([alias, kept].map(|id| id.unescaped().0)).or_default() += 1;
    }
    if !pairs.is_empty() {
        writeln!(
            out,
            "\nWhere two namespaces are one server, say so in the file that --config names:\n\n  [names.namespaces]"
        )?;
    }
    pairs.iter().take(LISTED).try_for_each(|([alias, kept], shared)| {
        writeln!(out, "  {alias:?} = {kept:?}  # {} in common", count(*shared, "name"))
    })
}
