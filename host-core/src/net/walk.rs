//! Movement intent, as the sum of all the steps that a player has asked for.
//!
//! Any later sum makes up for a lost one, the body of a player who falls silent stops by itself,
//! and whatever a peer claims, its body is steered at no more than full speed.

use super::wire::{Odometer, STRIDE};
use crate::base::Limits;
use crate::base::math::Vec3;

/// The same books on both machines. A joiner writes `asked`, a host `walked`, and each tells the other.
#[derive(Default)]
pub(crate) struct Walker {
    pub(crate) asked: Odometer,
    pub(crate) walked: Odometer,
    /// The other machine's tick when it last told.
    told_at: u64,
    /// On a joiner the step of every tick from now on, and on a host that of the last tick.
    step: Odometer,
}

impl Walker {
    /// Whether something that the other machine said at `tick` is its latest word.
    pub(crate) fn is_news(&mut self, tick: u64) -> bool {
        self.told_at = self.told_at.max(tick);
        self.told_at == tick
    }

    /// What has been asked for and not walked, in strides.
    pub(crate) fn lead(&self) -> Vec3 {
        to_strides([0, 1].map(|axis| self.asked[axis].wrapping_sub(self.walked[axis])))
    }

    /// `direction` is level, and no longer than one.
    pub(crate) fn steer(&mut self, direction: Vec3) {
        self.step = from_strides(direction);
    }

    /// A joiner's tick.
    pub(crate) fn ask(&mut self) {
        self.asked = sum(self.asked, self.step);
    }

    /// A host's tick. Gives the direction to steer in, unless the body is standing and stays so.
    pub(crate) fn follow(&mut self, limits: &Limits) -> Option<Vec3> {
        let lag_max = (limits.tick_rate * Limits::WALK_LAG_MS_MAX).div_ceil(1000) as f32;
        let lead = at_most(self.lead(), lag_max);
        let step = from_strides(at_most(lead, 1.0));
        self.walked = sum(sum(self.asked, from_strides(lead * -1.0)), step);
        let last_step = core::mem::replace(&mut self.step, step);
        (step != [0; 2] || last_step != [0; 2]).then(|| to_strides(step))
    }
}

fn sum(a: Odometer, b: Odometer) -> Odometer {
    [0, 1].map(|axis| a[axis].wrapping_add(b[axis]))
}

fn at_most(way: Vec3, length: f32) -> Vec3 {
    if way.length() > length { way * (length / way.length()) } else { way }
}

fn to_strides([x, z]: Odometer) -> Vec3 {
    Vec3::new(x as f32, 0.0, z as f32) * (1.0 / STRIDE as f32)
}

fn from_strides(way: Vec3) -> Odometer {
    [way.x, way.z].map(|part| (part * STRIDE as f32) as i32)
}
