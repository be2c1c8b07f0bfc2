//! Pipit computes in the default floating-point state, and the engine in its own.
//!
//! The compiler takes the state to be constant, and moves arithmetic across a change of it. So each
//! change is kept apart from arithmetic by a function that is never inlined.

mod register;
#[cfg(all(test, target_arch = "x86_64"))]
mod tests;

use core::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use crate::visit::{self, Visit};
pub(crate) use register::State;

/// The engine's state, where threads have no slot to keep their own in.
static SHARED: AtomicUsize = AtomicUsize::new(register::DEFAULT);

/// Runs `body`, which must not unwind, in the default state.
pub(crate) fn as_pipit<T>(body: impl FnOnce() -> T) -> T {
    let engine = register::replace(register::DEFAULT);
    SHARED.store(engine, Relaxed);
    let visit = Visit { engine_state: Some(engine), ..visit::current().unwrap_or_default() };
    let outcome = visit::during(&visit, || apart(body));
    register::replace(engine);
    outcome
}

/// Runs a callback in the state that the engine called Pipit in. What it does to that is undone.
#[inline(never)]
pub(crate) fn as_engine<T>(callback: impl FnOnce() -> T) -> T {
    let (ours, engine) = give_back();
    let outcome = callback();
    // The callback may have called Pipit in another state.
    SHARED.store(engine, Relaxed);
    register::replace(ours);
    outcome
}

/// Sets the engine's state. Gives the one that was there, and the engine's.
fn give_back() -> (State, State) {
    let kept = visit::current().map_or(Some(SHARED.load(Relaxed)), |visit| visit.engine_state);
    let engine = kept.unwrap_or_else(register::read);
    (register::replace(engine), engine)
}

#[inline(never)]
fn apart<T>(body: impl FnOnce() -> T) -> T {
    body()
}
