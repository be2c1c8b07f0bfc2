//! How a session stands: its clock, its transcript, its halves and its memory.

use core::ffi::c_char;

use pipit_core::{HalfStatus, MemorySum, Session, Side};

use crate::abi::{Growable, Out, Text};
use crate::host::{PipitHost, play};
use crate::status::{Error, PipitStatus};

/// A session as a whole.
#[repr(C)]
pub(crate) struct PipitSessionReport {
    size: usize,
    /// The number of the latest tick. It is 0 before the first.
    tick: u64,
    /// A hash of all the gameplay so far. It is the same on every target for the same inputs.
    transcript: u64,
    /// The memory sum: the most that the session will ask of the allocator at once, with every seat
    /// taken and the pool full. The allocator's own overhead comes on top.
    memory_bytes: u64,
    /// The bytes of the pool that guests' memories take now.
    pool_bytes_used: u64,
    /// For pipit_memory_part.
    memory_part_count: u32,
    /// For pipit_half_report.
    half_count: u32,
    /// Mods that were left out. The log has said why.
    skipped_count: u32,
    /// Every server half's `init` has had an outcome. Until then, joins wait.
    is_ready: bool,
    /// The session has stopped by itself, having lost the gamemode that places its players.
    is_over: bool,
}

/// What has become of a half, from best to worst.
#[repr(u32)]
pub(crate) enum PipitHalfStatus {
    /// It has never failed.
    Ok = 0,
    /// It has failed once.
    Restarted,
    /// It has failed for good.
    Out,
    /// Its file is missing, or is not a half that can run here.
    NotLoaded,
}

/// The counters of one half. A client half's cover every player's instance of it.
#[repr(C)]
pub(crate) struct PipitHalfReport {
    size: usize,
    mod_id: [c_char; 131],
    is_client: bool,
    status: PipitHalfStatus,
    /// Hooks that were called.
    calls: u64,
    /// Fuel that they used.
    fuel: u64,
    /// The most of the pool that one instance has taken.
    memory_bytes: u64,
    /// Times that it was stopped, or could not load.
    failures: u64,
    /// Its calls that the host refused.
    refusals: u64,
    /// Signals, input edges, presses and touches that it lost to a full queue.
    sheds: u64,
    /// Ticks that it was too slow for.
    ticks_dropped: u64,
}

/// One line of the memory sum.
#[repr(C)]
pub(crate) struct PipitMemoryPart {
    size: usize,
    /// `manifests`, `assets`, `code`, `world`, `server`, `clients`, `loading`, `pool` or `gaps`. A release may
    /// add to them.
    name: [c_char; 48],
    bytes: u64,
}

// SAFETY: it starts with its size.
unsafe impl Growable for PipitSessionReport {}
// SAFETY: it starts with its size.
unsafe impl Growable for PipitHalfReport {}
// SAFETY: it starts with its size.
unsafe impl Growable for PipitMemoryPart {}

fn memory_parts(session: &Session) -> impl Iterator<Item = (&'static str, u64)> {
    session.memory_sum().into_iter().flat_map(MemorySum::parts)
}

/// Says how the session stands.
#[unsafe(no_mangle)]
pub(crate) unsafe extern "C" fn pipit_session_report(
    host: Option<&PipitHost>,
    report: *mut PipitSessionReport,
) -> PipitStatus {
    play(host, |session, _| {
        // SAFETY: the header's terms.
        unsafe { Out::new(report, "report") }?.fill(PipitSessionReport {
            size: size_of::<PipitSessionReport>(),
            tick: session.now(),
            transcript: session.transcript(),
            memory_bytes: session.memory_sum().map_or(0, MemorySum::total_bytes),
            pool_bytes_used: session.pool_bytes_used(),
            memory_part_count: memory_parts(session).count() as u32,
            half_count: session.reports().len() as u32,
            skipped_count: session.skipped().len() as u32,
            is_ready: session.is_ready(),
            is_over: session.is_over(),
        });
        Ok(())
    })
}

/// Says how a half has fared. The server halves come first, in load order, then the client halves.
#[unsafe(no_mangle)]
pub(crate) unsafe extern "C" fn pipit_half_report(
    host: Option<&PipitHost>,
    index: u32,
    report: *mut PipitHalfReport,
) -> PipitStatus {
    play(host, |session, _| {
        let half = session.reports().get(index as usize);
        let half = half.ok_or(Error::NotFound("`index` is past the last half"))?;
        // SAFETY: the header's terms.
        unsafe { Out::new(report, "report") }?.fill(PipitHalfReport {
            size: size_of::<PipitHalfReport>(),
            mod_id: Text::of(&half.mod_id).into_chars(),
            is_client: half.side == Side::Client,
            status: match half.status {
                HalfStatus::Ok => PipitHalfStatus::Ok,
                HalfStatus::Restarted => PipitHalfStatus::Restarted,
                HalfStatus::NotLoaded => PipitHalfStatus::NotLoaded,
                _ => PipitHalfStatus::Out,
            },
            calls: half.calls,
            fuel: half.fuel,
            memory_bytes: half.memory_bytes,
            failures: half.failures,
            refusals: half.refusals,
            sheds: half.sheds,
            ticks_dropped: half.ticks_dropped,
        });
        Ok(())
    })
}

/// Gives one line of the memory sum.
#[unsafe(no_mangle)]
pub(crate) unsafe extern "C" fn pipit_memory_part(
    host: Option<&PipitHost>,
    index: u32,
    part: *mut PipitMemoryPart,
) -> PipitStatus {
    play(host, |session, _| {
        let found = memory_parts(session).nth(index as usize);
        let (name, bytes) = found.ok_or(Error::NotFound("`index` is past the last part"))?;
        let (size, name) = (size_of::<PipitMemoryPart>(), Text::of(name).into_chars());
        // SAFETY: the header's terms.
        unsafe { Out::new(part, "part") }?.fill(PipitMemoryPart { size, name, bytes });
        Ok(())
    })
}
