//! A Mermaid flowchart, for a pull request or a wiki.

use std::fmt::Write;

use model::{Answer, Direction, EdgeKind, Kind, Node, Status};

use crate::Caption;

pub fn write(answer: &Answer, caption: &Caption) -> String {
    let mut out = String::from("flowchart LR\n");
    let lines = [caption.title.clone()].into_iter().chain(caption.lines());
    _ = writeln!(out, "  caption[\"{}\"]:::caption", label(lines));
    for (at, node) in answer.assets.iter().enumerate() {
        let (open, close) = if node.asset.kind == Kind::Job { ("([", "])") } else { ("[", "]") };
        let class = if node.asset.status == Status::Failing { ":::failing" } else { "" };
        let lines = [node.asset.name.to_string()].into_iter().chain(notes(node));
        _ = writeln!(out, "  n{at}{open}\"{}\"{close}{class}", label(lines));
    }
    for (edge, ends) in answer.edges.iter().zip(answer.ends()) {
        let arrow = match edge.kind {
            EdgeKind::Flow => "-->".to_owned(),
            EdgeKind::Trigger => "-.->".to_owned(),
            EdgeKind::Bridge => format!("-.->|{} hidden|", edge.through),
        };
        _ = writeln!(out, "  n{} {arrow} n{}", ends.upstream, ends.downstream);
    }
    out + "  classDef caption fill:none,stroke:none\n  classDef failing stroke:#dc3545,stroke-width:2px\n"
}

fn notes(node: &Node) -> impl Iterator<Item = String> {
    let status = (node.asset.status >= Status::Skipped).then(|| node.asset.status.as_str().to_owned());
    let absent = Direction::BOTH.into_iter().flat_map(|side| {
        let more =
            node.hidden.map_or(Some("unknown".to_owned()), |it| (it[side] > 0).then(|| format!("{} more", it[side])));
        let barred = [(node.restricted[side], "restricted"), (node.filtered[side], "hidden")];
        let barred = barred.into_iter().filter(|it| it.0 > 0).map(|(count, why)| format!("{count} {why}"));
        more.into_iter().chain(barred).map(move |what| format!("{what} {}", side.as_str()))
    });
    status.into_iter().chain(absent)
}

/// Mermaid reads Markdown, HTML, icons and its own directives within a label. It spells any character as `#CODE;`.
fn label(lines: impl Iterator<Item = String>) -> String {
    let escaped = |line: String| {
        let letters: Vec<char> = line.chars().collect();
        let is_inside = |at: usize| {
            at > 0 && [at - 1, at + 1].iter().all(|&it| letters.get(it).is_some_and(|it| it.is_alphanumeric()))
        };
        let spelled = |(at, &letter): (usize, &char)| match letter {
            '_' | '.' | '-' | ',' if is_inside(at) => letter.to_string(),
            ' ' => letter.to_string(),
            _ if letter.is_ascii_alphanumeric() || !letter.is_ascii() && !letter.is_whitespace() => letter.to_string(),
            _ => format!("#{};", letter as u32),
        };
        letters.iter().enumerate().map(spelled).collect::<String>()
    };
    lines.map(escaped).collect::<Vec<_>>().join("<br>")
}
