//! Finds the functions that lie on a circle of direct calls, by Tarjan's method.

use super::function::Function;
use crate::LoadError;
use crate::room::{filled, reserved};

const UNSEEN: usize = 0;
/// All that it can reach has been seen, and its circle is known.
const SETTLED: usize = usize::MAX;

pub(super) fn mark(functions: &mut [Function<'_>]) -> Result<(), LoadError> {
    // For each function in `open`, the lowest height there that it is known to reach.
    let mut lowest = filled(UNSEEN, functions.len())?;
    let mut open = reserved(functions.len())?;
    // Each function on the way here, its own height, and how many of its calls have been followed.
    let mut path = reserved(functions.len())?;
    for root in 0..functions.len() {
        let mut entered = Some(root).filter(|&root| lowest[root] == UNSEEN);
        loop {
            if let Some(place) = entered.take() {
                open.push(place);
                lowest[place] = open.len();
                path.push((place, open.len(), 0));
            }
            let Some((place, height, followed)) = path.last_mut() else { break };
            match functions[*place].callees.get(*followed).map(|&callee| callee as usize) {
                Some(callee) if lowest[callee] == UNSEEN => entered = Some(callee),
                Some(callee) => {
                    functions[*place].is_left_alone |= lowest[callee] != SETTLED;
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
    Ok(())
}
