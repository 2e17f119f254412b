//! `watershed query`: the view that a link with the same selector opens, as text or as an export.

use std::io::{self, Write};

use anyhow::{Result, bail, ensure};
use export::Export;
use model::{Caps, Context, Query};
use scene::{Saved, ViewState};
use store::Store;

use crate::{
    arguments::{Asked, Format},
    output,
};

pub async fn print(asked: &Asked, store: &Store) -> Result<()> {
    ensure!(asked.margin == 0 || asked.format == Format::Html, "--margin is for --format html");
    let view = ViewState {
        select: Some(Some(asked.selector.join(" ")).filter(|it| !it.trim().is_empty()).unwrap_or("*".into())),
        at: asked.at.map(|at| at.to_string()),
        context: (asked.context != Context::default()).then(|| asked.context.as_str().to_owned()),
        hide: asked.hide.clone(),
        only: asked.only.clone(),
        // Nobody can unfold a picture.
        fold: asked.format == Format::Html,
        ..ViewState::default()
    };
    let is_export = !matches!(asked.format, Format::Table | Format::Json);
    let caps = if asked.all || is_export { Caps::NONE } else { Caps::default() };
    let answer = store.answer(&Query { caps, margin: asked.margin, ..Query::from_parameters(&view.query())? }).await?;
    // A script would take the seeds alone for an answer.
    if let Some(outage) = answer.outage().filter(|_| !asked.partial) {
        bail!("{outage}");
    }

    let mut out = io::BufWriter::new(io::stdout().lock());
    let bundle: Vec<_> = server::bundle::element().map(|file| (file.name, file.gzip)).collect();
    let format = match asked.format {
        Format::Table => return Ok(output::table(&answer, &mut out).and_then(|()| out.flush())?),
        Format::Json => {
            serde_json::to_writer(&mut out, &answer).map_err(io::Error::from)?;
            return Ok(writeln!(out).and_then(|()| out.flush())?);
        }
        Format::Csv => export::Format::Csv,
        Format::Svg => export::Format::Svg,
        Format::Mermaid => export::Format::Mermaid,
        Format::Html if bundle.is_empty() => bail!("this build has no viewer to put in the page"),
        Format::Html => export::Format::Html(&bundle),
    };
    let view = &Saved { view, ..Saved::default() };
    let file = Export { answer, view, pins: None, now: server::now(), may_be_partial: asked.partial }.write(format);
    out.write_all(&file.map_err(|refusal| anyhow::anyhow!("{refusal}. --partial exports it all the same, labelled"))?)?;
    Ok(out.flush()?)
}
