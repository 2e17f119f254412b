//! Declarations replace: what a scope's next revision leaves out has ended.

use std::sync::Arc;

use model::{Basis, Claim};

use super::statement::{Occasion, Statements, add_up};

/// Takes the claims of one instant, later than any so far, as the whole of the scope. Linear in the scope's size.
pub fn replace(statements: &mut Statements, revision: &[Arc<Claim>]) {
    let (at, mut said) = (revision[0].at, Vec::new());
    statements.tenures().for_each(|tenure| tenure.valid.end(at));
    for claim in revision {
        let slots: Vec<usize> = claim.mentions.iter().map(|mention| statements.hear(claim, mention)).collect();
        said.extend(slots.iter().zip(&claim.mentions).map(|(&slot, mention)| (slot, &mention.attributes)));
        if claim.basis != Basis::Noted {
            let occasion =
                claim.version.is_some().then(|| Occasion { run: String::new(), version: claim.version.clone() }.into());
            slots.iter().for_each(|&slot| statements.all[slot].tenure.valid.add(at, None));
            for flow in &claim.flows {
                statements.sight(claim, flow, slots[flow.to as usize], &occasion).valid.add(at, None);
            }
        }
    }
    let mut described = add_up(&mut said).peekable();
    for slot in 0..statements.all.len() {
        statements.describe(slot, at, described.next_if(|next| next.0 == slot).map(|(_, attributes)| attributes));
    }
}
