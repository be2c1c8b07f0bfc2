//! A* on a grid whose cells cost different amounts to enter.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

const SIDE: usize = 24;
const GOAL: usize = SIDE * SIDE - 1;

/// The cost of the cheapest way.
pub fn corner_to_corner(seed: u32) -> u32 {
    let mut next = crate::numbers(seed);
    let tolls: Vec<u32> = (0..=GOAL).map(|_| 1 + next() % 9).collect();
    let steps_left = |cell: usize| (2 * (SIDE - 1) - cell % SIDE - cell / SIDE) as u32;
    let mut costs = vec![u32::MAX; tolls.len()];
    let mut open = BinaryHeap::from([Reverse((0, 0))]);
    costs[0] = 0;
    while let Some(Reverse((_, cell))) = open.pop().filter(|first| first.0.1 != GOAL) {
        let (x, y) = (cell % SIDE, cell / SIDE);
        for (x, y) in [(x + 1, y), (x, y + 1), (x.wrapping_sub(1), y), (x, y.wrapping_sub(1))] {
            if x >= SIDE || y >= SIDE {
                continue;
            }
            let neighbour = y * SIDE + x;
            let cost = costs[cell] + tolls[neighbour];
            if cost < costs[neighbour] {
                costs[neighbour] = cost;
                open.push(Reverse((cost + steps_left(neighbour), neighbour)));
            }
        }
    }
    costs[GOAL]
}
