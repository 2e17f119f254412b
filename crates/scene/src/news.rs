//! Takes the statuses of a newer answer into the one on show. Promise: nothing else changes, so no card moves.

use model::{Status, Table};

use crate::outline::Outline;

impl Outline {
    /// `newer` answers the same query. `rest` may hold the assets that it no longer picks, which are otherwise of
    /// unknown status: a card must not stay red on old news. Gives whether the picture changes.
    pub fn follow(&mut self, newer: &Table, rest: &Table) -> bool {
        let own = &mut self.table;
        let is_alike = own.edges == newer.edges
            && own.nodes.len() == newer.nodes.len()
            && own.nodes.iter().zip(&newer.nodes).all(|(a, b)| (&a.asset.id, a.hidden) == (&b.asset.id, b.hidden));
        let mut has_changed = std::mem::replace(&mut self.is_outdated, !is_alike) == is_alike;
        let cause =
            newer.cause.and_then(|at| own.position(newer.nodes[at as usize].asset.id.as_str())).map(|at| at as u32);
        has_changed |= std::mem::replace(&mut own.cause, cause) != cause;
        for (at, node) in own.nodes.iter_mut().enumerate() {
            let find = |table: &Table| Some(table.nodes[table.position(node.asset.id.as_str())?].asset.status);
            let status = if is_alike {
                newer.nodes[at].asset.status
            } else {
                find(newer).or_else(|| find(rest)).unwrap_or(Status::Unknown)
            };
            has_changed |= std::mem::replace(&mut node.asset.status, status) != status;
        }
        if has_changed {
            own.classify();
        }
        has_changed
    }

    /// The ids that a newer answer lacks, those in trouble first.
    pub fn absent_from<'a>(&'a self, newer: &'a Table) -> impl Iterator<Item = &'a str> {
        let absent = move |is_trouble: bool| {
            let assets =
                self.table.nodes.iter().map(|node| &node.asset).filter(move |it| it.status.is_trouble() == is_trouble);
            assets.map(|asset| asset.id.as_str()).filter(|id| newer.position(id).is_none())
        };
        absent(true).chain(absent(false))
    }
}
