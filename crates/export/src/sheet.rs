//! CSV: one row for each asset, with the ids of its parents in the answer, or one for each likely cause.

use model::{Answer, AssetId, Diagnosis, Direction, Refusal, Sides};

use crate::Caption;

const HEADER: &str = "id name kind role platform parent status owners tags hops upstream hidden_upstream hidden_downstream gaps side possible";

pub fn write(answer: &Answer, caption: &Caption) -> Vec<u8> {
    let mut parents = vec![Vec::new(); answer.assets.len()];
    let (ends, focus) = (answer.ends(), answer.focus.as_ref().and_then(|id| answer.position(id.as_str())));
    let sides = Sides::around(focus, answer.assets.len(), &ends);
    answer.edges.iter().zip(ends).for_each(|(edge, ends)| parents[ends.downstream].push(edge.from.as_str()));
    let (mut rows, gaps) = (csv::Writer::from_writer(Vec::new()), caption.lacks.join("; "));
    let mut write = |cells: &[&str]| write_row(&mut rows, cells);
    let header: Vec<&str> = HEADER.split(' ').collect();
    write(&header);
    for ((node, parents), side) in answer.assets.iter().zip(parents).zip(sides) {
        let (asset, number) = (&node.asset, |number: Option<u32>| number.map(|it| it.to_string()).unwrap_or_default());
        // Whatever keeps a neighbour out, the asset must not pass for a source or a sink.
        let absent =
            Direction::BOTH.map(|side| node.hidden.map(|it| it[side] + node.restricted[side] + node.filtered[side]));
        write(&[
            asset.id.as_str(),
            &asset.name,
            asset.kind.as_str(),
            asset.role.as_deref().unwrap_or_default(),
            asset.platform.as_deref().unwrap_or_default(),
            asset.parent.as_deref().unwrap_or_default(),
            asset.status.as_str(),
            &asset.owners.join("; "),
            &asset.tags.join("; "),
            &number(node.hops),
            &parents.join("; "),
            &number(absent[0]),
            &number(absent[1]),
            &gaps,
            side.as_str(),
            if node.possible { "possible" } else { "" },
        ]);
    }
    if answer.assets.is_empty() && caption.is_partial {
        write(&header.iter().map(|&name| if name == "gaps" { &gaps } else { "" }).collect::<Vec<_>>());
    }
    rows.into_inner().expect("memory does not fail")
}

pub fn causes(Diagnosis { answer, causes, .. }: &Diagnosis) -> Result<Vec<u8>, Refusal> {
    answer.check_exportable()?;
    let (mut rows, gaps) = (
        csv::Writer::from_writer(Vec::new()),
        answer.gaps.iter().map(ToString::to_string).collect::<Vec<_>>().join("; "),
    );
    write_row(&mut rows, &["id", "name", "reason", "since", "detail", "follows", "path", "link", "gaps"]);
    for cause in causes {
        let (since, path) = (
            cause.since.map(|at| at.to_string()),
            cause.path.iter().map(AssetId::as_str).collect::<Vec<_>>().join("; "),
        );
        let [since, follows, link] =
            [since.as_deref(), cause.follows.as_ref().map(AssetId::as_str), cause.link.as_deref()]
                .map(Option::unwrap_or_default);
        write_row(
            &mut rows,
            &[cause.id.as_str(), &cause.name, cause.reason.as_str(), since, &cause.detail, follows, &path, link, &gaps],
        );
    }
    Ok(rows.into_inner().expect("memory does not fail"))
}

fn write_row(rows: &mut csv::Writer<Vec<u8>>, cells: &[&str]) {
    // A spreadsheet would run a cell that starts with one of these as a formula.
    let guard = |cell: &str| if cell.starts_with(['=', '+', '-', '@', '\t', '\r']) { "'" } else { "" };
    rows.write_record(cells.iter().map(|cell| [guard(cell), cell].concat())).expect("the rows are of one length");
}
