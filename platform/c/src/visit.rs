//! What a thread keeps while it is inside a call, for code that is handed no host.

use core::ptr::{self, null};

use crate::float::State;
use crate::memory::HostHeap;
use crate::runtime::runtime;

/// It lives on the call's stack, and the thread's slot points to it.
#[derive(Clone, Copy, Default)]
pub(crate) struct Visit {
    /// That of the host which the call is on, or null.
    pub(crate) heap: *const HostHeap,
    /// The engine's floating-point state, once Pipit has set its own.
    pub(crate) engine_state: Option<State>,
}

/// The calling thread's own place for its visit.
fn slot() -> Option<*mut *const Visit> {
    // Not through `call!`, which needs the slot to find the engine's floating-point state.
    let of_the_engine = runtime().and_then(|it| Some(it.thread_slot?(it.user).cast()));
    cfg_select! {
        feature = "std" => {
            std::thread_local!(static SLOT: core::cell::Cell<*const Visit> = const {
                core::cell::Cell::new(null())
            });
            of_the_engine.or_else(|| Some(SLOT.with(core::cell::Cell::as_ptr)))
        }
        _ => of_the_engine,
    }
}

/// The innermost, which is empty outside any call. Gives `None` if threads have no slot.
pub(crate) fn current() -> Option<Visit> {
    // SAFETY: a slot is the thread's own, and holds null or a visit that `during` has borrowed.
    slot().map(|slot| unsafe { (*slot).as_ref() }.copied().unwrap_or_default())
}

/// Runs `body`, which must not unwind, with `visit` as the [current] one.
pub(crate) fn during<T>(visit: &Visit, body: impl FnOnce() -> T) -> T {
    let slot = slot();
    // SAFETY: a slot is the thread's own, and a callback returns on the thread that it was called on.
    let swap = |visit| slot.map_or(null(), |slot| unsafe { slot.replace(visit) });
    let outer = swap(ptr::from_ref(visit));
    let outcome = body();
    swap(outer);
    outcome
}
