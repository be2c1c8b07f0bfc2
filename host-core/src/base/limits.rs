//! Every limit of a session, and the three profiles.

use pipit_interp::{BYTES_PER_FUEL, FuelModel, STRIDE_FUEL, for_value_with_moves};

use crate::base::cost;

const KIB: u32 = 1 << 10;
const MIB: u32 = 1 << 20;

/// What a session may take, in memory and in time.
///
/// Start from a profile and change what your device needs. The fields are sizes and budgets. The
/// depths of queues and the rates are associated constants: they are the same everywhere, so that a
/// mod that fits a device behaves there as it does on a desktop.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub struct Limits {
    /// Ticks in one second of game time.
    pub tick_rate: u32,
    /// The budget to pass to [`Session::step`](crate::Session::step) on this kind of device.
    pub step_fuel: u64,
    /// The most fuel that one half gets before the others have a turn.
    pub slice_fuel: u64,
    /// The most fuel in one call of a hook, however often it is paused.
    pub call_fuel_max: u64,
    /// The most fuel for work that cannot be paused, such as one `table.copy`.
    pub piece_fuel_max: u64,

    /// All the memory of a session, the guests' included.
    pub memory_bytes_max: u64,
    /// The part of it that guests' memories share. A session whose code leaves less has a smaller
    /// pool, which [`Session::limits`](crate::Session::limits) gives.
    pub pool_bytes: u64,
    /// The ceiling on one half's memory.
    pub half_memory_bytes_max: u64,
    /// What a half keeps of the stack in its own memory, where there is no room for all of it. With 0,
    /// every memory stays as it was linked, and the pool is always `pool_bytes`.
    pub cut_stack_bytes: u64,
    /// The interpreter's stack of operands and locals, for one half.
    pub stack_bytes: u32,
    /// How deeply a half's functions may call each other.
    pub call_depth_max: u32,

    /// Players in the session at once.
    pub players_max: u32,
    /// Mods that are installed.
    pub mods_max: u32,
    /// One `.wasm` file.
    pub component_bytes_max: u32,
    /// Component-level definitions in one `.wasm` file.
    pub definitions_max: u32,
    /// One TOML file.
    pub text_file_bytes_max: u32,
    /// One `protocol.pb`.
    pub schema_bytes_max: u32,
    /// One file of a map or scene.
    pub scene_bytes_max: u32,
    /// Triangles in the map and all scenes together.
    pub triangles_max: u32,

    /// The payload of a signal, a request or an answer.
    pub payload_bytes_max: u32,
    /// The payload of a signal that keeps only its newest raise.
    pub newest_payload_bytes_max: u32,
    /// The undelivered payloads of one half, each rounded up to 64 bytes.
    pub arena_share_bytes: u32,
    /// Entity handles that one half holds.
    pub handles_max: u32,
    /// Entities, and ids, of all mods together. The mods that make any get equal shares.
    pub entities_max: u32,
    /// The largest such share. A part that a mod has asked for counts as an entity.
    pub entities_per_mod_max: u32,
    /// How many of one mod's entities can be characters.
    pub bodies_per_mod_max: u32,
    /// Field paths that one mod resolves, beyond those of the standard rows.
    pub fields_per_mod_max: u32,
    /// Pairs of things that touch at once.
    pub contacts_max: u32,
    /// The messages that wait for another machine, and never less than two of the longest.
    pub peer_backlog_bytes: u32,

    /// Only a replay has another than the current one.
    pub(crate) fuel_model: FuelModel,
    /// Only a session that is watched has any.
    #[cfg(feature = "probes")]
    pub(crate) probes: Option<pipit_interp::probes::Detail>,
}

impl Limits {
    /// A development machine or a server.
    pub const DESKTOP: Self = Self {
        tick_rate: 60,
        step_fuel: 10_000_000,
        slice_fuel: 10_000_000,
        call_fuel_max: 400 * 10_000_000,
        piece_fuel_max: 16 << 20,
        memory_bytes_max: 8 << 30,
        pool_bytes: 4 << 30,
        half_memory_bytes_max: 128 << 20,
        cut_stack_bytes: 64 << 10,
        stack_bytes: 256 * KIB,
        call_depth_max: 1024,
        players_max: 64,
        mods_max: 4096,
        component_bytes_max: 64 * MIB,
        definitions_max: 100_000,
        text_file_bytes_max: MIB,
        schema_bytes_max: 4 * MIB,
        scene_bytes_max: 256 * MIB,
        triangles_max: 1 << 21,
        payload_bytes_max: 64 * KIB,
        newest_payload_bytes_max: KIB,
        arena_share_bytes: 256 * KIB,
        handles_max: 4096,
        entities_max: 65_536,
        entities_per_mod_max: 16_384,
        bodies_per_mod_max: 128,
        fields_per_mod_max: 64,
        contacts_max: 4096,
        peer_backlog_bytes: MIB,
        fuel_model: FuelModel::Current,
        #[cfg(feature = "probes")]
        probes: None,
    };

    /// A device that gives mods 32 MiB in all.
    pub const HANDHELD: Self = Self {
        step_fuel: 2_000_000,
        piece_fuel_max: 1 << 20,
        memory_bytes_max: 32 << 20,
        pool_bytes: 22 << 20,
        half_memory_bytes_max: 8 << 20,
        cut_stack_bytes: 32 << 10,
        stack_bytes: 64 * KIB,
        call_depth_max: 512,
        players_max: 4,
        mods_max: 64,
        component_bytes_max: 2 * MIB,
        definitions_max: 20_000,
        text_file_bytes_max: 64 * KIB,
        schema_bytes_max: 512 * KIB,
        scene_bytes_max: 4 * MIB,
        triangles_max: 1 << 15,
        payload_bytes_max: 16 * KIB,
        arena_share_bytes: 64 * KIB,
        handles_max: 1024,
        entities_max: 1024,
        entities_per_mod_max: 256,
        bodies_per_mod_max: 16,
        fields_per_mod_max: 16,
        contacts_max: 512,
        peer_backlog_bytes: 128 * KIB,
        ..Self::DESKTOP
    };

    /// A microcontroller that gives mods 2 MiB in all.
    pub const MICRO: Self = Self {
        step_fuel: 400_000,
        piece_fuel_max: 1 << 17,
        memory_bytes_max: 2 << 20,
        pool_bytes: 704 << 10,
        half_memory_bytes_max: 512 << 10,
        cut_stack_bytes: 16 << 10,
        stack_bytes: 8 * KIB,
        call_depth_max: 128,
        players_max: 2,
        mods_max: 16,
        component_bytes_max: 256 * KIB,
        definitions_max: 8000,
        text_file_bytes_max: 8 * KIB,
        schema_bytes_max: 128 * KIB,
        scene_bytes_max: 128 * KIB,
        triangles_max: 1 << 10,
        payload_bytes_max: KIB,
        arena_share_bytes: 4 * KIB,
        handles_max: 64,
        entities_max: 64,
        entities_per_mod_max: 32,
        bodies_per_mod_max: 4,
        fields_per_mod_max: 4,
        contacts_max: 64,
        peer_backlog_bytes: 8 * KIB,
        ..Self::DESKTOP
    };

    /// The profiles, by name.
    pub const PROFILES: &[(&str, Self)] =
        &[("desktop", Self::DESKTOP), ("handheld", Self::HANDHELD), ("micro", Self::MICRO)];

    /// A name that a mod asks the host to resolve, in bytes.
    pub const NAME_BYTES_MAX: usize = 256;
    /// An entity's id, or a field's path, in bytes.
    pub const ID_BYTES_MAX: usize = 128;
    /// A player's name, in bytes.
    pub const PLAYER_NAME_BYTES_MAX: usize = 64;
    /// Declarations of one kind in one mod, and its needs.
    pub const DECLARATIONS_MAX: usize = 256;
    /// Raises by one half in one tick, on its own bus and towards the clients each.
    pub const RAISES_PER_TICK_MAX: u32 = 16;
    /// Raises that a bus holds while its halves start.
    pub const HELD_RAISES_MAX: usize = 256;
    /// Signals that wait for one half.
    pub const SIGNAL_INBOX_MAX: usize = 64;
    /// Requests that wait for one mod.
    pub const REQUEST_QUEUE_MAX: usize = 32;
    /// Requests that one client half has open.
    pub const OPEN_REQUESTS_MAX: usize = 48;
    /// Presses and touches that wait for one mod.
    pub const WORLD_QUEUE_MAX: usize = 64;
    /// Joins and leaves that wait for one mod.
    pub const ROSTER_QUEUE_MAX: usize = 32;
    /// Joins and leaves that take effect in one tick. The rest wait for the next.
    pub const ROSTER_CHANGES_PER_TICK_MAX: usize = 16;
    /// Input edges that wait for one half.
    pub const INPUT_QUEUE_MAX: usize = 8;
    /// Events that a half handles before a waiting tick goes next.
    pub const EVENTS_BETWEEN_TICKS_MAX: u32 = 8;
    /// How long a request waits for its answer, in seconds of ticks.
    pub const ANSWER_WAIT_SECONDS: u32 = 10;
    /// How long every later half of a realm waits for one `init`, in seconds of ticks.
    pub(crate) const INIT_TURN_SECONDS: u32 = 1;
    /// How long an `init` may sleep and wait for answers in all, in seconds of ticks.
    pub const INIT_WAIT_SECONDS: u32 = 30;
    /// One line of a mod's log, in bytes.
    pub const LOG_LINE_BYTES_MAX: usize = 8 << 10;
    /// Lines that one call of a hook logs.
    pub const LOG_LINES_PER_CALL_MAX: u32 = 64;
    /// What `find` and `intersections` give.
    pub const RESULTS_MAX: usize = 1024;
    /// An overlay line, in characters.
    pub const OVERLAY_CHARS_MAX: usize = 128;
    /// The text of a field, in bytes.
    pub const FIELD_TEXT_BYTES_MAX: usize = 256;
    /// Fields or sound parameters in one call.
    pub const BATCH_MAX: usize = 16;
    /// Sounds of one half that play at once, and that it can start in a burst.
    pub const SOUNDS_PER_HALF_MAX: usize = 8;
    /// Sounds that one half can start each second, over time.
    pub const SOUNDS_PER_SECOND_MAX: u32 = 4;
    /// Sounds that play at once on one bus of a machine.
    pub const SOUNDS_PER_BUS_MAX: usize = 32;
    /// What `stack_bytes` must have for each call of `call_depth_max`.
    pub(crate) const STACK_BYTES_PER_CALL_MIN: u32 = 32;
    /// The unit in which payloads are stored.
    pub(crate) const ARENA_BLOCK_BYTES: usize = 64;

    /// The most by which one [`Session::run`](crate::Session::run) passes its budget, on a platform
    /// whose queries cost no more than the reference's.
    ///
    /// It takes two halves to come near it. One overdraws by a growth of its memory, which the others
    /// are spared. The next makes a dear call, whose answer has its `realloc` move the largest memory.
    pub fn overdraft_fuel_max(&self) -> u64 {
        let value = for_value_with_moves(self.piece_fuel_max, self.half_memory_bytes_max);
        let parts = u64::from(self.entities_per_mod_max) * cost::PART_MAX;
        let answered = value.saturating_add(STRIDE_FUEL + cost::ANSWERED_CALL_MAX + parts);
        // An overlap is within the grace, and is not served after it.
        self.grace_fuel().saturating_add(answered.max(cost::CALL_MAX))
    }

    /// The dearest instruction or host call. So much of an overdraft is not taken from other halves.
    pub(crate) fn grace_fuel(&self) -> u64 {
        let results = u64::from(self.entities_max).min(Self::RESULTS_MAX as u64);
        let search = (results * cost::RESULT_MAX).min(cost::SEARCH_MAX);
        let overlap = cost::MAP_SEARCH_MAX + search + results * cost::OVERLAP_RESULT;
        let other = cost::CALL_MAX + u64::from(self.entities_per_mod_max) * cost::PART_MAX;
        let growth = self.half_memory_bytes_max / u64::from(BYTES_PER_FUEL) + STRIDE_FUEL;
        overlap.max(other).max(growth).max(self.piece_fuel_max)
    }

    /// A body that the gamemode takes from its player stays, so each player can account for two.
    pub(crate) fn host_bodies_max(&self) -> u32 {
        self.players_max.saturating_mul(2)
    }

    pub(crate) fn ticks_in(&self, seconds: u32) -> u64 {
        u64::from(seconds) * u64::from(self.tick_rate)
    }

    /// Names the first field with which no session could run.
    pub(crate) fn unusable_field(&self) -> Option<&'static str> {
        let checks = [
            ("tick_rate", (1..=1000).contains(&self.tick_rate)),
            ("slice_fuel", self.slice_fuel > 0),
            ("call_depth_max", self.call_depth_max > 0),
            (
                "stack_bytes",
                self.stack_bytes / Self::STACK_BYTES_PER_CALL_MIN >= self.call_depth_max,
            ),
            ("players_max", self.players_max < u16::MAX.into()),
            ("mods_max", self.mods_max <= u16::MAX.into()),
            (
                "arena_share_bytes",
                (self.payload_bytes_max..=64 * MIB).contains(&self.arena_share_bytes),
            ),
            ("handles_max", self.handles_max <= MIB),
            ("entities_max", self.entities_max <= MIB),
            ("fields_per_mod_max", self.fields_per_mod_max <= KIB),
            ("contacts_max", self.contacts_max <= MIB),
        ];
        checks.into_iter().find_map(|(field, is_usable)| (!is_usable).then_some(field))
    }
}

impl Default for Limits {
    fn default() -> Self {
        Self::DESKTOP
    }
}
