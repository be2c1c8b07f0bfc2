//! What physics steps have reported, counted as the core counts it.

use alloc::collections::BTreeMap;

use pipit_core::math::Vec3;
use pipit_core::platform::{EntityId, Object, Report};

#[derive(Default)]
pub(crate) struct Ledger {
    /// Where each body was last put, or reported.
    pub(crate) centres: BTreeMap<EntityId, Vec3>,
    pairs: BTreeMap<[Object; 2], Pair>,
}

#[derive(Default, Clone, Copy)]
pub(crate) struct Pair {
    /// Calls of `touched` that no `parted` has answered.
    pub(crate) open: u32,
    /// How often `open` has risen from 0. A mod hears of each.
    pub(crate) starts: u32,
    /// Where the latest start was.
    pub(crate) point: Vec3,
}

impl Ledger {
    pub(crate) fn pair(&self, a: Object, b: Object) -> Pair {
        self.pairs.get(&key(a, b)).copied().unwrap_or_default()
    }
}

fn key(a: Object, b: Object) -> [Object; 2] {
    [a.min(b), a.max(b)]
}

impl Report for Ledger {
    fn moved(&mut self, body: EntityId, position: Vec3) {
        self.centres.insert(body, position);
    }

    fn touched(&mut self, a: Object, b: Object, point: Vec3) {
        let pair = self.pairs.entry(key(a, b)).or_default();
        if pair.open == 0 {
            (pair.starts, pair.point) = (pair.starts + 1, point);
        }
        pair.open += 1;
    }

    fn parted(&mut self, a: Object, b: Object) {
        self.pairs.entry(key(a, b)).and_modify(|pair| pair.open = pair.open.saturating_sub(1));
    }
}
