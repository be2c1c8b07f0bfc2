//! What a game calls each frame.

use pipit_core::platform::Platform;
use pipit_core::{Session, Spent};

use crate::abi::{Growable, Out};
use crate::host::{PipitHost, play};
use crate::status::PipitStatus;

/// What one pipit_run or pipit_step did.
#[repr(C)]
pub(crate) struct PipitSpent {
    size: usize,
    /// The fuel that it used.
    fuel: u64,
    /// Every half is done, or waits for a later tick.
    is_idle: bool,
}

// SAFETY: it starts with its size.
unsafe impl Growable for PipitSpent {}

/// # Safety
///
/// `spent` is null, or as long as its `size` says.
unsafe fn spend(
    host: Option<&PipitHost>,
    spent: *mut PipitSpent,
    work: impl FnOnce(&mut Session, &mut dyn Platform) -> Spent,
) -> PipitStatus {
    play(host, |session, port| {
        // SAFETY: the caller's terms.
        let out = unsafe { Out::optional(spent, "spent") }?;
        let Spent { fuel, is_idle, .. } = work(session, port);
        out.fill(PipitSpent { size: size_of::<PipitSpent>(), fuel, is_idle });
        Ok(())
    })
}

/// One frame of a game that runs at the tick rate: pipit_tick, then pipit_run.
#[unsafe(no_mangle)]
pub(crate) unsafe extern "C" fn pipit_step(
    host: Option<&PipitHost>,
    fuel: u64,
    spent: *mut PipitSpent,
) -> PipitStatus {
    // SAFETY: the header's terms.
    unsafe { spend(host, spent, |session, port| session.step(port, fuel)) }
}

/// Advances the world by one tick, and queues what mods should hear of it. No hook runs.
#[unsafe(no_mangle)]
pub(crate) extern "C" fn pipit_tick(host: Option<&PipitHost>) -> PipitStatus {
    play(host, |session, port| {
        session.tick(port);
        Ok(())
    })
}

/// Runs hooks until none is waiting or `fuel` is spent. The next call goes on from there. `spent`
/// may be null.
#[unsafe(no_mangle)]
pub(crate) unsafe extern "C" fn pipit_run(
    host: Option<&PipitHost>,
    fuel: u64,
    spent: *mut PipitSpent,
) -> PipitStatus {
    // SAFETY: the header's terms.
    unsafe { spend(host, spent, |session, port| session.run(port, fuel)) }
}

/// Loads one failed half again, if any waits for that. A tick begins with this, so call it first only
/// to keep its allocations out of the tick.
#[unsafe(no_mangle)]
pub(crate) extern "C" fn pipit_restart_failed(host: Option<&PipitHost>) -> PipitStatus {
    play(host, |session, port| {
        session.restart_failed(port);
        Ok(())
    })
}
