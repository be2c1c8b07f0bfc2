//! The core's limits, as a struct of the header.

use pipit_core::Limits;

use crate::abi::{self, Growable, Out};
use crate::status::{PipitStatus, Result};

/// A set of limits to start from.
#[repr(u32)]
#[expect(dead_code, reason = "it comes from C as a number")]
pub(crate) enum PipitProfile {
    /// A development machine or a server.
    Desktop = 0,
    /// A device that gives mods 32 MiB in all.
    Handheld,
    /// A microcontroller that gives mods 2 MiB in all.
    Micro,
}

/// What a session may take, in memory and in time. Get one from pipit_profile_limits, and change it.
#[repr(C)]
pub(crate) struct PipitLimits {
    size: usize,
    /// Ticks in one second of game time.
    tick_rate: u32,
    /// The budget to pass to pipit_step on this kind of device.
    step_fuel: u64,
    /// The most fuel that one half gets before the others have a turn.
    slice_fuel: u64,
    /// The most fuel in one call of a hook, however often it is paused.
    call_fuel_max: u64,
    /// The most fuel for work that cannot be paused, such as one `table.copy`.
    piece_fuel_max: u64,

    /// All the memory of a session, the guests' included.
    memory_bytes_max: u64,
    /// The part of it that guests' memories share.
    pool_bytes: u64,
    /// The ceiling on one half's memory.
    half_memory_bytes_max: u64,
    /// The interpreter's stack of operands and locals, for one half.
    stack_bytes: u32,
    /// How deeply a half's functions may call each other.
    call_depth_max: u32,

    /// Players in the session at once.
    players_max: u32,
    /// Mods that are installed.
    mods_max: u32,
    /// One `.wasm` file.
    component_bytes_max: u32,
    /// Component-level definitions in one `.wasm` file.
    definitions_max: u32,
    /// One TOML file.
    text_file_bytes_max: u32,
    /// One `protocol.pb`.
    schema_bytes_max: u32,
    /// One file of a map or scene.
    scene_bytes_max: u32,
    /// Triangles in the map and all scenes together.
    triangles_max: u32,

    /// The payload of a signal, a request or an answer.
    payload_bytes_max: u32,
    /// The payload of a signal that keeps only its newest raise.
    newest_payload_bytes_max: u32,
    /// The undelivered payloads of one half, each rounded up to 64 bytes.
    arena_share_bytes: u32,
    /// Entity handles that one half holds.
    handles_max: u32,
    /// Entities, and ids, of all mods together. The mods that make any get equal shares.
    entities_max: u32,
    /// The largest such share. A part that a mod has asked for counts as an entity.
    entities_per_mod_max: u32,
    /// How many of one mod's entities can be characters.
    bodies_per_mod_max: u32,
    /// Field paths that one mod resolves, beyond those of the standard rows.
    fields_per_mod_max: u32,
    /// Pairs of things that touch at once.
    contacts_max: u32,

    /// What a half keeps of the stack in its own memory, where there is no room for all of it. With 0,
    /// every memory stays as it was linked, and the pool is always `pool_bytes`.
    // It is 64 bits wide so that it begins after the padding of a caller's older struct.
    cut_stack_bytes: u64,
}

// SAFETY: it starts with its size, and the rest are integers.
unsafe impl Growable for PipitLimits {}

macro_rules! mirror {
    ($($field:ident),+) => {
        impl PipitLimits {
            fn new(limits: &Limits) -> Self {
                Self { size: size_of::<Self>(), $($field: limits.$field),+ }
            }

            fn apply(&self, limits: &mut Limits) {
                $(limits.$field = self.$field;)+
            }
        }
    };
}

mirror! {
    tick_rate, step_fuel, slice_fuel, call_fuel_max, piece_fuel_max, memory_bytes_max,
    pool_bytes, half_memory_bytes_max, stack_bytes, call_depth_max, players_max, mods_max,
    component_bytes_max, definitions_max, text_file_bytes_max, schema_bytes_max,
    scene_bytes_max, triangles_max, payload_bytes_max, newest_payload_bytes_max,
    arena_share_bytes, handles_max, entities_max, entities_per_mod_max, bodies_per_mod_max,
    fields_per_mod_max, contacts_max, cut_stack_bytes
}

fn profile_limits(profile: u32) -> Result<Limits> {
    abi::choose(&[Limits::DESKTOP, Limits::HANDHELD, Limits::MICRO], profile, "profile")
}

/// The profile's limits, with those that the caller gives in their place.
///
/// # Safety
///
/// `chosen` is null, or as long as its `size` says.
pub(crate) unsafe fn read(profile: u32, chosen: *const PipitLimits) -> Result<Limits> {
    let mut limits = profile_limits(profile)?;
    if !chosen.is_null() {
        // SAFETY: the caller's terms.
        unsafe { abi::read_over(PipitLimits::new(&limits), chosen, "limits") }?.apply(&mut limits);
    }
    Ok(limits)
}

/// Fills `limits` with those of a PipitProfile.
#[unsafe(no_mangle)]
pub(crate) unsafe extern "C" fn pipit_profile_limits(
    profile: u32,
    limits: *mut PipitLimits,
) -> PipitStatus {
    // SAFETY: the header's terms.
    let out = unsafe { Out::new(limits, "limits") };
    PipitStatus::of(
        &out.and_then(|out| profile_limits(profile).map(|it| out.fill(PipitLimits::new(&it)))),
    )
}
