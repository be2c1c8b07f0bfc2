//! Decides where a function pays, from its end to its start.
//!
//! Each charge takes time, so one pays for as much of the way ahead as is sure to run, or nearly so.

use super::prices::{EMPTY_CHARGE, PER_NOP};
use super::scan::{Kind, Label, Point, RUN_FUEL_MAX};

/// Both sides of a branch pay for the dearer, if it is dearer by no more than this.
const SLACK_FUEL: u32 = 16;
/// The most that is charged again on each way to a label, which bounds the growth of the code.
const SHARED_FUEL_MAX: u32 = 255;

/// What can happen from some place in a function on.
#[derive(Clone, Copy, Default)]
pub(super) struct Ahead {
    /// What must be paid by then, to last until the next charge on every path.
    need: u32,
    /// The loops around it that can start again, with a bit for each from the outermost up. The
    /// function is the outermost, so with no bit every path traps. This only steers the plan.
    repeats: u32,
}

impl Ahead {
    /// Of a branch to a loop that lies inside so many others. A loop pays for itself.
    pub(super) fn repeating(outer_loops: u8) -> Self {
        Self { need: 0, repeats: 1 << outer_loops.min(31) }
    }

    fn or(self, other: Self) -> Self {
        Self { need: self.need.max(other.need), repeats: self.repeats | other.repeats }
    }

    /// Whether this side of a branch is worth a charge of its own, being dearer than the other.
    fn pays_apart_from(self, other: Self) -> bool {
        // It traps, or leaves a loop that the other stays in.
        let is_rarer = self.repeats.leading_zeros() > other.repeats.leading_zeros();
        // To pay too much before a trap harms no one, so a check of bounds needs no charge.
        other.repeats != 0 && self.need > other.need + if is_rarer { 0 } else { SLACK_FUEL }
    }

    /// Lowers the need to `paid`, and gives the rest, which is to be charged here.
    fn beyond(&mut self, paid: u32) -> u32 {
        core::mem::replace(&mut self.need, paid).saturating_sub(paid)
    }
}

/// Sets the `nop`s of each point.
pub(super) fn plan(points: &mut [Point], labels: &mut [Label]) {
    let mut ahead = Ahead::default();
    for index in (0..points.len()).rev() {
        let Point { kind, label, price, .. } = points[index];
        let label = &mut labels[label as usize];
        let nops = match kind {
            Kind::Head => {
                // A loop with no way out is not taken for a trap.
                if ahead.repeats != label.ahead.repeats {
                    ahead.repeats &= !label.ahead.repeats;
                }
                nops_in_arm(ahead.beyond(0).saturating_sub(EMPTY_CHARGE))
            }
            Kind::Then | Kind::Else => {
                let nops = nops_in_arm(ahead.beyond(label.ahead.need));
                ahead = ahead.or(label.ahead);
                if let Kind::Else = kind {
                    label.ahead = ahead;
                }
                nops
            }
            Kind::Join => {
                let need_max = match (label.is_reached_bare, ahead.repeats) {
                    (true, 0) => 0,
                    (true, _) => SLACK_FUEL,
                    (false, _) => SHARED_FUEL_MAX,
                };
                let nops = if ahead.need > need_max { nops_in_loop(ahead.beyond(0)) } else { 0 };
                label.ahead = ahead;
                nops
            }
            Kind::Fork => {
                let (mut taken, mut nops) = (label.ahead, 0);
                if ahead.pays_apart_from(taken) || ahead.need >= RUN_FUEL_MAX {
                    nops = nops_in_loop(ahead.beyond(taken.need));
                } else if taken.pays_apart_from(ahead) && taken.repeats == 0 {
                    // One charge serves every check that fails to this label.
                    points[label.join as usize].nops = nops_in_loop(taken.beyond(0));
                    label.ahead = taken;
                } else if taken.pays_apart_from(ahead) && label.arrivals == 1 {
                    points[label.join as usize].nops = nops_in_loop(taken.beyond(ahead.need));
                } else if taken.pays_apart_from(ahead) && !label.is_reached_bare {
                    nops = nops_in_arm(taken.beyond(ahead.need));
                    points[index].is_due_when_taken = true;
                }
                ahead = ahead.or(taken);
                nops
            }
            Kind::Jump => {
                ahead = label.ahead;
                0
            }
            Kind::Case => {
                ahead = ahead.or(label.ahead);
                0
            }
            Kind::Cut => nops_in_loop(ahead.beyond(0)),
            Kind::Rest => nops_in_loop(ahead.beyond(0)).max(1),
            Kind::Nop => 0,
        };
        points[index].nops = nops;
        ahead.need += price;
    }
}

/// There is at least one for any fuel, since a point with none is not written.
fn nops_in_loop(fuel: u32) -> u16 {
    nops_in_arm(if fuel > EMPTY_CHARGE { fuel - EMPTY_CHARGE } else { fuel })
}

/// An `if` on a constant makes no charge of its own, and wasmi adds its `nop`s to the last one.
fn nops_in_arm(fuel: u32) -> u16 {
    fuel.div_ceil(PER_NOP) as u16
}
