//! Which release this is.

/// The release that this header is of.
pub const PIPIT_VERSION_MAJOR: u32 = 0;
/// Its second number.
pub const PIPIT_VERSION_MINOR: u32 = 1;
/// Its third number.
pub const PIPIT_VERSION_PATCH: u32 = 0;
/// All three as one number, for `#if`. Release 1.2.3 is 1002003.
pub const PIPIT_VERSION: u32 =
    PIPIT_VERSION_MAJOR * 1000000 + PIPIT_VERSION_MINOR * 1000 + PIPIT_VERSION_PATCH;

/// Gives the PIPIT_VERSION of the library that is linked. It can be called at any time.
#[unsafe(no_mangle)]
pub(crate) extern "C" fn pipit_version() -> u32 {
    PIPIT_VERSION
}
