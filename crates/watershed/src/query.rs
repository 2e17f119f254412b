//! `watershed query`: the view that a link with the same selector opens, as text or as an export.

use std::io::{self, Write};

use anyhow::{Result, bail, ensure};
use export::Export;
use model::{Answer, Caps, Context};
use scene::{Saved, ViewState};

use crate::{
    arguments::{Asked, Format, When},
    lineage::Lineage,
    output,
};

impl When {
    pub fn view(&self, selector: &[String]) -> ViewState {
        ViewState {
            select: Some(Some(selector.join(" ")).filter(|it| !it.trim().is_empty()).unwrap_or("*".into())),
            at: self.at.map(|at| at.to_string()),
            context: (self.context != Context::default()).then(|| self.context.as_str().to_owned()),
            ..ViewState::default()
        }
    }
}

pub async fn print(asked: &Asked, lineage: &Lineage) -> Result<()> {
    ensure!(asked.margin == 0 || asked.format == Format::Html, "--margin is for --format html");
    ensure!(
        !asked.all || matches!(lineage, Lineage::Local(_)),
        "a companion keeps its caps, so --all needs --db or --from"
    );
    lineage.check().await.or_else(|error| if error.is_passing && asked.partial { Ok(()) } else { Err(error) })?;
    let view = ViewState { hide: asked.hide.clone(), only: asked.only.clone(), ..asked.when.view(&asked.selector) };
    let is_export = !matches!(asked.format, Format::Table | Format::Json);
    let caps = if asked.all || is_export { Caps::NONE } else { Caps::default() };
    let answer = lineage.answer(&format!("{}&margin={}", view.query(), asked.margin), caps).await?;
    write(answer, view, asked.format, asked.partial)
}

pub fn write(answer: Answer, view: ViewState, format: Format, may_be_partial: bool) -> Result<()> {
    // Nobody can unfold a picture.
    let view = ViewState { fold: format == Format::Html, ..view };
    // A script would take the seeds alone for an answer.
    if let Some(outage) = answer.outage().filter(|_| !may_be_partial) {
        bail!("{outage}");
    }

    let mut out = io::BufWriter::new(io::stdout().lock());
    let bundle: Vec<_> = server::bundle::element().map(|file| (file.name, file.gzip)).collect();
    let format = match format {
        Format::Table => return Ok(output::table(&answer, &mut out).and_then(|()| out.flush())?),
        Format::Json => return Ok(output::json(&answer, &mut out)?),
        Format::Csv => export::Format::Csv,
        Format::Svg => export::Format::Svg,
        Format::Mermaid => export::Format::Mermaid,
        Format::Html if bundle.is_empty() => bail!("this build has no viewer to put in the page"),
        Format::Html => export::Format::Html(&bundle),
    };
    let view = &Saved { view, ..Saved::default() };
    let file = Export { answer, view, pins: None, now: server::now(), may_be_partial }.write(format);
    out.write_all(&file.map_err(|refusal| anyhow::anyhow!("{refusal}. --partial exports it all the same, labelled"))?)?;
    Ok(out.flush()?)
}
