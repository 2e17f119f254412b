//! All paths between two assets, as the selector that picks them, so that a link and the command line can ask too.

use model::{AssetId, quoted, split_name};

/// Whichever of the two feeds the other.
pub fn selector(one: &str, other: &str) -> String {
    let [one, other] = [one, other].map(quoted);
    format!("{one}+,+{other} {other}+,+{one}")
}

/// The last parts of the two names, if it is such a selector.
pub fn ends(selector: &str) -> Option<[String; 2]> {
    let (one, rest) = selector.split_once("+,+")?;
    let twice = rest.strip_suffix(one)?.strip_suffix("+,+")?;
    let other = twice.get(..twice.len() / 2).filter(|other| twice == [other, " ", other].concat())?;
    Some([one, other].map(|end| {
        let id = end
            .strip_prefix('"')
            .and_then(|it| it.strip_suffix('"'))
            .map_or(end.to_owned(), |it| it.replace("\"\"", "\""));
        split_name(AssetId::from(id).name()).1.to_owned()
    }))
}
