//! DataHub's URNs as names.

use model::{Kind, Name, platform};

use crate::Options;

/// An entity that is an asset.
#[derive(Clone)]
pub struct Entity {
    pub name: Name,
    pub platform: String,
    pub kind: Option<Kind>,
    /// A job's flow.
    pub parent: Option<String>,
}

/// Nothing for what is not an asset, such as a tag, a user or a container.
pub fn entity(urn: &str, options: &Options) -> Option<Entity> {
    let (sort, key) = urn.strip_prefix("urn:li:")?.split_once(':')?;
    let plain = |name, platform: &str, kind| Entity { name, platform: platform.to_owned(), kind, parent: None };
    Some(match (sort, &parts(key)[..]) {
        ("dataset" | "mlModel", [platform, name, stage]) => {
            let (word, name) = (last_part(platform).to_lowercase(), decoded(name));
            let platform = platform::canonical(&word);
            let name = match name.split_once('/').filter(|_| matches!(platform, "s3" | "gs")) {
                Some((bucket, key)) => Name::dataset(&format!("{platform}://{bucket}"), key),
                None if stage.eq_ignore_ascii_case("prod") => options.dataset(options.namespace_on(platform), &name),
                None => options.dataset(&staged(platform, stage), &name),
            };
            plain(name, platform, (sort == "mlModel").then_some(Kind::MlModel))
        }
        ("dataJob", [flow, task]) => {
            let [tool, flow, stage] = parts(flow.strip_prefix("urn:li:dataFlow:")?)[..] else { return None };
            let name = Name::job(&staged(tool, stage), &format!("{}.{}", decoded(flow), decoded(task)));
            Entity { parent: Some(decoded(flow)), ..plain(name, tool, None) }
        }
        ("chart" | "dashboard", [tool, id]) => plain(
            Name::dataset(&last_part(tool), &format!("{sort}/{}", decoded(id))),
            &last_part(tool),
            Kind::from_word(sort),
        ),
        _ => return None,
    })
}

/// The name in a simple URN, such as a user's or a tag's.
pub fn last_part(urn: &str) -> String {
    decoded(urn.strip_prefix("urn:li:").and_then(|rest| rest.split_once(':')).map_or(urn, |it| it.1))
}

/// A column's name without the bracketed types that version 2 paths have.
pub fn field_path(path: &str) -> String {
    let Some(mut rest) = path.strip_prefix("[version=2.0]") else { return path.to_owned() };
    let mut name = String::new();
    while let Some((before, (_, after))) =
        rest.split_once(".[").and_then(|(before, rest)| Some((before, rest.split_once(']')?)))
    {
        name.push_str(before);
        rest = after;
    }
    (name + rest).trim_start_matches('.').to_owned()
}

/// One name in two environments is two entities.
fn staged(platform: &str, stage: &str) -> String {
    if stage.eq_ignore_ascii_case("prod") {
        platform.to_owned()
    } else {
        format!("{platform}:{}", stage.to_lowercase())
    }
}

fn decoded(part: &str) -> String {
    percent_encoding::percent_decode_str(part).decode_utf8_lossy().into_owned()
}

/// Of `(a,b,c)`, where each may hold brackets of its own.
fn parts(key: &str) -> Vec<&str> {
    let mut depth = 0;
    let is_separator = |character| {
        depth += i32::from(character == '(') - i32::from(character == ')');
        character == ',' && depth == 0
    };
    key.strip_prefix('(')
        .and_then(|rest| rest.strip_suffix(')'))
        .map_or(Vec::new(), |inner| inner.split(is_separator).collect())
}
