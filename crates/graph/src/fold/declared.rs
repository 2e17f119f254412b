//! Declarations replace: what a scope's next revision leaves out has ended.

use std::sync::Arc;

use model::{Basis, Claim};

use super::statement::{Statements, add_up};

/// Takes the claims of one instant, later than any so far, as the whole of the scope. Linear in the scope's size.
pub fn replace(statements: &mut Statements, revision: &[Arc<Claim>]) {
    let at = revision[0].at;
    for statement in statements.all() {
        statement.valid.end(at);
        statement.parents.iter_mut().for_each(|edge| edge.valid.end(at));
    }
    let mut said = Vec::new();
    for claim in revision {
        let slots: Vec<usize> = claim.mentions.iter().map(|mention| statements.hear(claim, mention)).collect();
        said.extend(slots.iter().zip(&claim.mentions).map(|(&slot, mention)| (slot, &mention.attributes)));
        if claim.basis == Basis::Declared {
            slots.iter().for_each(|&slot| statements.all()[slot].valid.add(at, None));
            claim.flows.iter().for_each(|flow| statements.sight(claim, flow, slots[flow.to as usize], None));
        }
    }
    let mut described = add_up(&mut said).peekable();
    for (slot, statement) in statements.all().iter_mut().enumerate() {
        statement.describe(at, described.next_if(|next| next.0 == slot).map(|(_, attributes)| attributes));
    }
}
