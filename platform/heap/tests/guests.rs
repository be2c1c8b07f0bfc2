//! Whatever real instances grow, the pool's map and the allocator agree on where it is.

use std::alloc::System;

use fastrand::Rng;
use pipit_heap::Pooled;
use pipit_interp::{Component, Export, Instance, Limits, Pool, Progress, Signature, Trap};
use stats_alloc::StatsAlloc;

#[global_allocator]
static ALLOCATOR: Pooled<StatsAlloc<System>> = Pooled::new(StatsAlloc::new(System));

const PAGE: u64 = 1 << 16;

/// `grow(region, count)` grows one of two memories or two tables. Each memory keeps a mark.
fn component(memory: &str, table: &str) -> Vec<u8> {
    let text = format!(
        r#"(component
        (core module $m
            (memory $a {memory}) (memory $b {memory})
            (table $c {table} funcref) (table $d {table} funcref)
            (data (memory $a) (i32.const 0xfff0) "a") (data (memory $b) (i32.const 0xfff0) "b")
            (func (export "grow") (param $region i32) (param $count i32)
                (block $done (block $d (block $c (block $b (block $a
                    (br_table $a $b $c $d (local.get $region)))
                    (drop (memory.grow $a (local.get $count))) (br $done))
                    (drop (memory.grow $b (local.get $count))) (br $done))
                    (drop (table.grow $c (ref.null func) (local.get $count))) (br $done))
                    (drop (table.grow $d (ref.null func) (local.get $count))) (br $done))
                (if (i32.ne (i32.load $a (i32.const 0xfff0)) (i32.const 0x61)) (then unreachable))
                (if (i32.ne (i32.load $b (i32.const 0xfff0)) (i32.const 0x62)) (then unreachable))))
        (core instance $m (instantiate $m))
        (func (export "grow") (param "region" u32) (param "count" u32) (canon lift (core func $m "grow"))))"#
    );
    wat::parse_str(text).unwrap()
}

struct Guest {
    instance: Instance,
    grow: Export,
}

impl Guest {
    fn new(component: &[u8], pool: &Pool) -> Result<Self, Trap> {
        let loaded = Component::load(component, &Limits::default()).unwrap();
        let mut linked = loaded.link::<()>(&[]).unwrap();
        let grow = linked.export("", "grow", &Signature::ANY).unwrap();
        let mut instance = linked.instantiate()?;
        instance.use_pool(pool);
        instance.run(u64::MAX)?;
        Ok(Self { instance, grow })
    }

    /// With little fuel at a time, so that growths are also granted, taken back and asked for again.
    fn grow(&mut self, region: u32, count: u32) -> Result<(), Trap> {
        self.instance.call(self.grow, &(region, count))?;
        while self.instance.run(self.instance.fuel_spent() + 100)? != Progress::Finished {}
        Ok(())
    }
}

fn pool(pages: u64, has_block: bool) -> Pool {
    let block = has_block.then(|| ALLOCATOR.hold_pool((pages * PAGE) as usize).unwrap());
    Pool::new(pages * PAGE, pages * PAGE, 64, block).unwrap()
}

fn allocations() -> usize {
    let stats = ALLOCATOR.inner().stats();
    stats.allocations + stats.reallocations
}

fn main() {
    a_memory_grows_over_its_own_place();
    regions_that_cannot_be_told_apart_are_refused();
    let mut refusals = 0;
    for seed in 0..40 {
        let outcomes = random_growths(seed, true);
        assert_eq!(outcomes, random_growths(seed, false), "seed {seed} needs no block to agree");
        refusals += outcomes.iter().filter(|it| matches!(it, Err(Trap::MemoryPool { .. }))).count();
    }
    assert!(refusals > 20, "the pool was full only {refusals} times");
}

fn a_memory_grows_over_its_own_place() {
    let pool = pool(20, true);
    let mut guest = Guest::new(&component("2", "1"), &pool).unwrap();
    let left = 20 - (pool.bytes_used() / PAGE / 2) as u32;
    assert_eq!([guest.grow(0, 5), guest.grow(0, left - 8)], [Ok(()); 2]);
    assert!(matches!(guest.grow(1, 5), Err(Trap::MemoryPool { .. })));
    drop(guest);
    assert_eq!(pool.bytes_used(), 0);
}

fn regions_that_cannot_be_told_apart_are_refused() {
    let pool = pool(20, true);
    let mut guest = Guest::new(&component("1", "4"), &pool).unwrap();
    // Both tables end at 9 elements, with room for 16 and for 9.
    assert_eq!([guest.grow(2, 1), guest.grow(2, 4), guest.grow(3, 5)], [Ok(()); 3]);
    assert!(guest.grow(2, 1).unwrap_err().to_string().contains("declare different maximums"));
}

/// A guest that fails is replaced, which leaves gaps.
fn random_growths(seed: u64, has_block: bool) -> Vec<Result<(), Trap>> {
    let (rng, pool) = (&mut Rng::with_seed(seed), pool(64, has_block));
    let kinds = [component("1", "1"), component("2 100", "3000"), component("3", "0 50000")];
    let mut guests = [None, None, None, None];
    let mut turn = || {
        let slot: &mut Option<Guest> = &mut guests[rng.usize(..4)];
        let mut guest =
            slot.take().map_or_else(|| Guest::new(&kinds[rng.usize(..3)], &pool), Ok)?;
        let region = rng.u32(..4);
        let count = if region < 2 || rng.bool() { rng.u32(1..6) } else { rng.u32(..9000) };
        let before = allocations();
        let outcome = guest.grow(region, count);
        // wasmi keeps a trap on the heap.
        assert!(
            !has_block || outcome.is_err() || allocations() == before,
            "seed {seed} left the block"
        );
        outcome.map(|()| *slot = Some(guest))
    };
    (0..80).map(|_| turn()).collect()
}
