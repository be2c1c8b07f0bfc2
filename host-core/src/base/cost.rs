//! What the host's work costs a mod, in fuel, so that no call is a cheap way to buy time.
//!
//! One unit is about one WebAssembly instruction. The `steps` benchmark holds these against the clock.

/// Names these prices, the interpreter's and `wasmi`'s in a recording. Raise it when any changes,
/// and keep what it was for replays.
pub(crate) const FUEL_MODEL: u32 = 2;

/// Giving a half a turn.
pub(crate) const TURN: u64 = 300;
/// Choosing an event, and starting and ending its hook.
pub(crate) const HOOK: u64 = 2400;
/// Any import, before its own work.
pub(crate) const IMPORT: u64 = 200;
/// Formatting a message or a log line, and the platform writing it out.
pub(crate) const LINE: u64 = 3000;
/// Each byte of text that is checked, escaped or written out.
pub(crate) const TEXT_BYTE: u64 = 8;
/// Each byte of a log line that a log may have to write as an escape.
pub(crate) const ESCAPED_BYTE: u64 = 64;
/// Hashing an event and passing it on, or telling the platform of a change.
pub(crate) const EVENT: u64 = 300;
/// Each byte of a payload that is hashed and stored.
pub(crate) const PAYLOAD_BYTE: u64 = 1;
/// Looking a name up.
pub(crate) const LOOKUP: u64 = 300;
/// Putting a signal into one inbox.
pub(crate) const DELIVERY: u64 = 100;
/// Looking at one entry of a table in a search.
pub(crate) const SCAN: u64 = 8;
/// Adding, moving or removing a collider, with the contacts that it brings about.
pub(crate) const COLLIDER: u64 = 6000;
/// Casting a ray, before what the physics says that it cost.
pub(crate) const RAY: u64 = 1000;
/// An overlap query, before what the physics says that it cost.
pub(crate) const OVERLAP: u64 = 2000;
/// Each thing that an overlap finds.
pub(crate) const OVERLAP_RESULT: u64 = 300;

/// More than any host call costs before its results or its parts. The dearest is a full line of escapes.
pub(crate) const CALL_MAX: u64 = 640_000;
/// The same for a call whose answer needs the guest's `realloc`. The dearest is refused the last of 32 parts.
pub(crate) const ANSWERED_CALL_MAX: u64 = 220_000;
/// More than a call costs for each part of an entity. The dearest looks a part up by a long path.
pub(crate) const PART_MAX: u64 = 300;
/// More than an overlap costs on the reference physics: for the map, for each entity that there can
/// be, and for all of them.
pub(crate) const MAP_SEARCH_MAX: u64 = 400_000;
pub(crate) const RESULT_MAX: u64 = 2400;
pub(crate) const SEARCH_MAX: u64 = 1_200_000;
