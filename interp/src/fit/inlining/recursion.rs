//! Finds the functions that lie on a circle of calls, by Tarjan's method.

use alloc::vec::Vec;

use crate::LoadError;
use crate::room::{filled, reserved};

const UNSEEN: usize = 0;
/// All that it can reach has been seen, and its circle is known.
const SETTLED: usize = usize::MAX;

/// `callees` has the places that each place calls.
pub(super) fn find(callees: &[Vec<u32>]) -> Result<Vec<bool>, LoadError> {
    let mut recurses = filled(false, callees.len())?;
    // For each function in `open`, the lowest height there that it is known to reach.
    let mut lowest = filled(UNSEEN, callees.len())?;
    let mut open = reserved(callees.len())?;
    // Each function on the way here, its own height, and how many of its calls have been followed.
    let mut path = reserved(callees.len())?;
    for root in 0..callees.len() {
        let mut entered = Some(root).filter(|&root| lowest[root] == UNSEEN);
        loop {
            if let Some(place) = entered.take() {
                open.push(place);
                lowest[place] = open.len();
                path.push((place, open.len(), 0));
            }
            let Some((place, height, followed)) = path.last_mut() else { break };
            match callees[*place].get(*followed).map(|&callee| callee as usize) {
                Some(callee) if lowest[callee] == UNSEEN => entered = Some(callee),
                Some(callee) => {
                    recurses[*place] |= lowest[callee] != SETTLED;
                    lowest[*place] = lowest[*place].min(lowest[callee]);
                    *followed += 1;
                }
                None => {
                    if lowest[*place] == *height {
                        open.drain(*height - 1..).for_each(|place| lowest[place] = SETTLED);
                    }
                    path.pop();
                }
            }
        }
    }
    Ok(recurses)
}
