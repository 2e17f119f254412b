//! `watershed diff`.

use std::io::{self, Write};

use anyhow::{Result, bail};
use graph::Reply;
use model::{Caps, Diff, Gap, Time};
use scene::ViewState;

use crate::{
    arguments::Listing,
    lineage::Lineage,
    output::{self, printable},
};

pub async fn print(view: &ViewState, since: Time, format: Listing, lineage: &Lineage) -> Result<()> {
    lineage.check().await?;
    let parameters = format!("{}&since={since}", view.query());
    let Reply::Diff(diff) = lineage.ask("diff", &parameters, Caps::NONE).await? else {
        unreachable!("a diff was asked for")
    };
    if let Some(outage) = diff.gaps.iter().find(|gap| matches!(gap, Gap::Unavailable { .. })) {
        bail!("{outage}");
    }
    let out = &mut io::BufWriter::new(io::stdout().lock());
    if format == Listing::Json {
        output::json(&diff, out)?
    } else {
        list(&diff, out)?
    }
    Ok(out.flush()?)
}

fn list(diff: &Diff, out: &mut impl Write) -> io::Result<()> {
    let Diff { assets, edges, .. } = diff;
    let mut lines = Vec::new();
    for (sign, assets, edges) in [('+', &assets.added, &edges.added), ('-', &assets.removed, &edges.removed)] {
        lines.extend(assets.iter().map(|asset| format!("{sign} asset   {}", asset.id)));
        lines.extend(edges.iter().map(|edge| format!("{sign} edge    {} -> {}", edge.from, edge.to)));
    }
    lines.extend(
        diff.columns
            .iter()
            .flat_map(|it| it.changes.iter().map(move |change| format!("~ columns {}: {change}", it.id))),
    );
    lines.extend(
        diff.statuses.iter().map(|it| format!("~ status  {}: {} -> {}", it.id, it.before.as_str(), it.after.as_str())),
    );
    lines.iter().try_for_each(|line| writeln!(out, "{}", printable(line)))?;
    let until = diff.until.map_or("now".to_owned(), |until| until.to_string());
    writeln!(out, "{} from {} to {until}", output::count(diff.count(), "change"), diff.since)?;
    output::gaps(&diff.gaps, out)
}
