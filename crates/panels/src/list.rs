//! The view as a table: the same assets that the count gives and the exports hold. While the picture is on show, a
//! screen reader still gets the table of a small view.

use std::{cmp::Ordering, sync::Arc};

use leptos::prelude::*;
use model::{Direction, Node, Sides};
use scene::{Icon, Standing, controls::Command, label::count};

use crate::{
    Ui,
    held::{self, Held},
    parts::{counted, icon, status_mark},
};

/// Rows that are built at a time.
const PAGE: usize = 200;
const HEADINGS: [&str; 8] = ["Name", "Kind", "Platform", "Status", "Owners", "Hops", "Upstream", "Downstream"];
const STATUS: usize = 3;
const HOPS: usize = 5;

struct Row {
    node: Node,
    standing: Standing,
    /// Of the focus.
    side: Sides<bool>,
    /// Its neighbours that are in the table.
    listed: Sides<u32>,
}

/// A column, and whether it is reversed.
type Order = (usize, bool);

pub fn view(ui: Ui) -> AnyView {
    let is_open = Memo::new(move |_| ui.report.read().list);
    let assets = Memo::new(move |_| ui.shown.read().as_ref().map_or(0, |shown| shown.summary.assets as usize));
    let (order, pages) = (RwSignal::new((HOPS, false)), RwSignal::new(1));
    let held = held::follow(ui, move || is_open.get() || assets.get() <= PAGE);
    let rows = Memo::new_with_compare(move |_| rows(&held.read()), |_, _| true);
    let sorted = Memo::new(move |_| {
        let (rows, (column, is_reversed)) = (rows.get(), order.get());
        let mut positions: Vec<usize> = (0..rows.len()).collect();
        positions.sort_by(|&a, &b| {
            let first = compare(&rows[a], &rows[b], column);
            (if is_reversed { first.reverse() } else { first }).then_with(|| compare(&rows[a], &rows[b], 0))
        });
        positions
    });
    let table = move || {
        let (is_open, rows) = (is_open.get(), rows.get());
        let body = sorted
            .with(|all| all.iter().take(pages.get() * PAGE).map(|&at| row(ui, &rows[at], is_open)).collect_view());
        view! { <tbody>{body}</tbody> }
    };
    let rest = move || {
        let rest = assets.get().saturating_sub(pages.get() * PAGE);
        let more = format!("Show {} more of {}", rest.min(PAGE), count(rest as u32));
        (rest > 0).then(|| match is_open.get() {
            true => view! { <button class="button" on:click=move |_| *pages.write() += 1>{more}</button> }.into_any(),
            false => view! { <p>"Press L, or the List button, for the table."</p> }.into_any(),
        })
    };
    view! {
        <section class=move || if is_open.get() { "list" } else { "unseen" } hidden=move || assets.get() == 0>
            <div class:panel=is_open>
                <table hidden=move || rows.read().is_empty()>
                    <caption class="unseen">{move || counted(assets.get(), "asset")}</caption>
                    <thead><tr>{move || (0..HEADINGS.len()).map(|column| heading(column, order, is_open.get())).collect_view()}</tr></thead>
                    {table}
                </table>
                {rest}
            </div>
        </section>
    }
    .into_any()
}

fn rows(Held { answer, standings }: &Held) -> Arc<[Row]> {
    let ends: Vec<_> =
        answer.edges.iter().map(|it| Sides { upstream: it.0 as usize, downstream: it.1 as usize }).collect();
    let sides = Sides::around(answer.focus.map(|at| at as usize), answer.nodes.len(), &ends);
    let row = |((node, &standing), side): ((&Node, _), _)| Row {
        node: node.clone(),
        standing,
        side,
        listed: Sides::default(),
    };
    let mut rows: Vec<Row> = answer.nodes.iter().zip(standings).zip(sides).map(row).collect();
    for &(from, to, _) in &answer.edges {
        for (own, other, side) in [(to, from, Direction::Upstream), (from, to, Direction::Downstream)] {
            match standings[other as usize] {
                Standing::Outside => rows[own as usize].node.hidden.iter_mut().for_each(|hidden| hidden[side] += 1),
                _ => rows[own as usize].listed[side] += 1,
            }
        }
    }
    rows.into_iter().filter(|row| row.standing != Standing::Outside).collect()
}

fn compare(a: &Row, b: &Row, column: usize) -> Ordering {
    let [one, other] = [a, b].map(|row| &row.node.asset);
    let degree = |row: &Row, side: Direction| row.listed[side] + row.node.hidden.map_or(0, |hidden| hidden[side]);
    // The focus, and then each side from near to far.
    let distance = |row: &Row| (row.node.hops != Some(0), !row.side.upstream, row.node.hops.unwrap_or(u32::MAX));
    match column {
        0 => {
            let [one, other] =
                [one, other].map(|asset| asset.place_and_leaf().1.bytes().map(|byte| byte.to_ascii_lowercase()));
            one.cmp(other)
        }
        1 => kind(&a.node).cmp(kind(&b.node)),
        2 => one.platform.cmp(&other.platform),
        STATUS => other.status.cmp(&one.status),
        4 => one.owners.cmp(&other.owners),
        HOPS => distance(a).cmp(&distance(b)),
        side => degree(b, Direction::BOTH[side - HOPS - 1]).cmp(&degree(a, Direction::BOTH[side - HOPS - 1])),
    }
}

fn kind(node: &Node) -> &str {
    node.asset.role.as_deref().unwrap_or(node.asset.kind.as_str())
}

fn heading(column: usize, order: RwSignal<Order>, is_open: bool) -> AnyView {
    // The gravest and the best connected come first.
    let starts_high = column == STATUS || column > HOPS;
    let sort = move || {
        order.with(|it| (it.0 == column).then_some(if it.1 == starts_high { "ascending" } else { "descending" }))
    };
    let press = move |_| order.update(|order| *order = (column, *order == (column, false)));
    let title = match is_open {
        true => view! { <button on:click=press>{HEADINGS[column]}</button> }.into_any(),
        false => HEADINGS[column].into_any(),
    };
    view! { <th scope="col" aria-sort=sort>{title}</th> }.into_any()
}

fn row(ui: Ui, Row { node, standing, side, listed }: &Row, is_open: bool) -> AnyView {
    let (asset, id) = (&node.asset, StoredValue::new(node.asset.id.to_string()));
    let (place, leaf) = asset.place_and_leaf();
    let name = match is_open {
        true => view! {
            <button class="row" title=id.get_value() on:click=move |_| ui.send(Command::Select(Some(id.get_value())))>
                <span class="tile">{icon(Icon::for_asset(asset))}</span>
                <span class="names"><small>{place.to_owned()}</small><b>{leaf.to_owned()}</b></span>
                {(*standing == Standing::Folded).then(|| view! { <small class="chip" title="It has no card in the picture">"folded"</small> })}
            </button>
        }
        .into_any(),
        false => asset.name.to_string().into_any(),
    };
    let sides = Direction::BOTH.map(|side| {
        let absent = [
            (node.hidden.map_or(0, |it| it[side]), "more"),
            (node.restricted[side], "restricted"),
            (node.filtered[side], "hidden"),
        ];
        let absent = absent.into_iter().filter(|it| it.0 > 0).map(|(number, why)| format!(" +{} {why}", count(number)));
        let absent: String = absent.chain(node.hidden.is_none().then(|| " + unknown".to_owned())).collect();
        view! { <td>{count(listed[side])}<small>{absent}</small></td> }
    });
    view! {
        <tr data-id=id.get_value() class:selected=move || ui.selected.read().as_ref() == Some(&*id.read_value())>
            <th scope="row">{name}</th>
            <td>{kind(node).to_owned()}</td>
            <td>{asset.platform.as_deref().unwrap_or_default().to_owned()}</td>
            <td><span class="key"><span aria-hidden="true">{status_mark(asset.status)}</span>{asset.status.as_str()}</span></td>
            <td>{asset.owners.join(", ")}</td>
            <td>{node.hops}" "<small>{side.as_str()}{node.possible.then_some(", possibly")}</small></td>
            {sides}
        </tr>
    }
    .into_any()
}
