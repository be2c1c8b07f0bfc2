//! Safe code names the places, so no place that it can name may give out the same bytes twice.

use std::alloc::{GlobalAlloc, Layout, System};

use pipit_core::platform::POOL_PAGE_BYTES as PAGE;
use pipit_heap::Pooled;
use stats_alloc::StatsAlloc;

type Counted = Pooled<StatsAlloc<System>>;

fn bytes(count: usize) -> Layout {
    Layout::array::<u8>(count).unwrap()
}

/// How many blocks the allocator inside has out.
fn live(heap: &Counted) -> usize {
    heap.inner().stats().allocations - heap.inner().stats().deallocations
}

#[test]
fn a_wrong_place_is_ignored() {
    static HEAP: Counted = Pooled::new(StatsAlloc::new(System));
    let mut pool = HEAP.hold_pool(4 * PAGE).unwrap();
    pool.place_next(PAGE, PAGE + 1);
    // SAFETY: each allocation is freed once, with its layout.
    unsafe {
        let first = HEAP.alloc(bytes(PAGE + 1));
        assert_eq!(live(&HEAP), 1);
        for (why, offset, named, layout) in [
            ("taken", 2 * PAGE, PAGE, bytes(PAGE)),
            ("past the end", 3 * PAGE, PAGE + 1, bytes(PAGE + 1)),
            ("far past the end", usize::MAX - PAGE + 1, PAGE, bytes(PAGE)),
            ("inside a page", 16, 16, bytes(16)),
            ("for another size", 0, PAGE, bytes(PAGE - 1)),
            ("too loosely aligned", 0, PAGE, bytes(PAGE).align_to(PAGE).unwrap()),
        ] {
            pool.place_next(offset, named);
            let allocation = HEAP.alloc(layout);
            assert_eq!(live(&HEAP), 2, "{why}");
            HEAP.dealloc(allocation, layout);
        }
        HEAP.dealloc(first, bytes(PAGE + 1));
    }
    drop(pool);
    assert_eq!(live(&HEAP), 0);
}

#[test]
fn the_block_lasts_until_the_last_thing_in_it_has_left() {
    static HEAP: Counted = Pooled::new(StatsAlloc::new(System));
    let mut pool = HEAP.hold_pool(PAGE).unwrap();
    pool.place_next(0, 1);
    // SAFETY: each allocation is used within its size, and freed once with its layout.
    unsafe {
        let inside = HEAP.alloc(bytes(1));
        inside.write(7);
        drop(pool);
        assert!(live(&HEAP) == 1 && HEAP.hold_pool(PAGE).is_none());

        let outside = HEAP.realloc(inside, bytes(1), 2);
        assert_eq!((outside.read(), live(&HEAP)), (7, 1));
        HEAP.dealloc(outside, bytes(2));
    }
    assert!(live(&HEAP) == 0 && HEAP.hold_pool(PAGE).is_some());
}
