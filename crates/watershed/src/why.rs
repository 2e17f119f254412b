//! `watershed why`.

use std::io::{self, Write};

use anyhow::{Result, bail};
use graph::Reply;
use model::{AssetId, Caps, Diagnosis};
use scene::ViewState;

use crate::{
    arguments::{Format, When},
    lineage::Lineage,
    output::{self, printable},
    query,
};

pub async fn print(asset: &str, when: &When, format: Format, lineage: &Lineage) -> Result<()> {
    lineage.check().await?;
    let view = ViewState { focus: Some(asset.to_owned()), select: None, is_incident: true, ..when.view(&[]) };
    if matches!(format, Format::Svg | Format::Html | Format::Mermaid) {
        return query::write(lineage.answer(&view.query(), Caps::NONE).await?, view, format, false);
    }
    let parameters = view.moment().append_pair("id", asset).finish();
    let Reply::Diagnosis(diagnosis) = lineage.ask("why", &parameters, Caps::NONE).await? else {
        unreachable!("causes were asked for")
    };
    if let Some(outage) = diagnosis.answer.outage() {
        bail!("{outage}");
    }
    let out = &mut io::BufWriter::new(io::stdout().lock());
    match format {
        Format::Json => output::json(&diagnosis, out)?,
        Format::Csv => out.write_all(&export::causes(&diagnosis)?)?,
        _ => list(&diagnosis, out)?,
    }
    Ok(out.flush()?)
}

fn list(diagnosis @ Diagnosis { answer, causes, total, .. }: &Diagnosis, out: &mut impl Write) -> io::Result<()> {
    let asset = |id: &AssetId| answer.position(id.as_str()).map(|at| &answer.assets[at].asset);
    let leaf = |id: &AssetId| printable(asset(id).map_or(id.name(), |it| it.place_and_leaf().1)).into_owned();
    if let Some(focus) = answer.focus.as_ref().and_then(asset) {
        writeln!(out, "{}: {}", printable(&focus.name), focus.status.as_str())?;
    }
    if causes.is_empty() {
        writeln!(out, "{}", diagnosis.without_causes())?;
    }
    for (cause, rank) in causes.iter().zip(1..) {
        let since = cause.since.map(|at| format!(" ({at})")).unwrap_or_default();
        writeln!(
            out,
            "\n{rank:>2}. {}  [{}]\n    {}{since}",
            printable(&cause.name),
            cause.reason.as_str(),
            printable(&cause.detail)
        )?;
        let path = (cause.path.len() > 1).then(|| cause.path.iter().map(leaf).collect::<Vec<_>>().join(" -> "));
        let follows = cause.follows.as_ref().map(|id| format!("probably follows from {}", leaf(id)));
        for line in [follows, path, cause.link.clone()].into_iter().flatten() {
            writeln!(out, "    {}", printable(&line))?;
        }
    }
    if *total > causes.len() {
        writeln!(out, "\nAnd {} less likely.", total - causes.len())?;
    }
    output::gaps(&answer.gaps, out)
}
