//! How fast the device burns fuel.

use pipit_core::platform::NoRoom;
use pipit_interp::{Component, Instance, Limits, LoadError, Signature, Trap};

const ARITHMETIC: &[u8] = include_bytes!("fixtures/arithmetic.wasm");
const SLICE_FUEL: u64 = 50_000;
const MICROSECONDS: u64 = 100_000;
/// A second or so on a desktop, should the clock stand still.
const FUEL_MAX: u64 = 1 << 31;

/// Why there is no figure.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum MeasureError {
    /// The heap cannot hold one small component.
    #[error(transparent)]
    Heap(NoRoom),
    /// The clock did not go forward.
    #[error("the clock stands still; it must count microseconds")]
    Clock,
    /// The built-in component did not run, so this build of the interpreter is wrong.
    #[error("the interpreter cannot run plain arithmetic")]
    Interpreter,
}

/// Runs plain arithmetic for a tenth of a second by `microseconds`, a clock that only goes up, and
/// gives the fuel that a millisecond burns.
///
/// Other work can take up to three times as long for its fuel. So for mods to have `t` milliseconds
/// of a frame, the budget is `t` times a third of this. The worst frame also has an
/// [overdraft](pipit_core::Limits::overdraft_fuel_max), which can be several budgets.
///
/// ```
/// let started = std::time::Instant::now();
/// let rate = pipit_kit::fuel_per_millisecond(&mut || started.elapsed().as_micros() as u64)?;
/// let budget = 2 * rate / 3;
/// let worst_milliseconds = (budget + pipit_core::Limits::HANDHELD.overdraft_fuel_max()) * 3 / rate;
/// # Ok::<(), pipit_kit::MeasureError>(())
/// ```
pub fn fuel_per_millisecond(microseconds: &mut dyn FnMut() -> u64) -> Result<u64, MeasureError> {
    let mut instance = spinning()?;
    let (fuel_before, started) = (instance.fuel_spent(), microseconds());
    let (mut fuel, mut elapsed) = (0, 0);
    while elapsed < MICROSECONDS && fuel < FUEL_MAX {
        instance.run(instance.fuel_spent() + SLICE_FUEL)?;
        elapsed = microseconds().saturating_sub(started);
        fuel = instance.fuel_spent() - fuel_before;
    }
    (fuel * 1000).checked_div(elapsed).ok_or(MeasureError::Clock)
}

fn spinning() -> Result<Instance, MeasureError> {
    let mut limits = Limits::default();
    (limits.stack_bytes, limits.call_depth_max, limits.handles_max) = (1 << 10, 8, 1);
    let component = Component::load(ARITHMETIC, &limits).map_err(|error| match error {
        LoadError::Heap(no_room) => MeasureError::Heap(no_room),
        _ => MeasureError::Interpreter,
    })?;
    let mut linked = component.link::<()>(&[]).or(Err(MeasureError::Interpreter))?;
    let spin = linked.export("", "spin", &Signature::of::<(), ()>());
    let mut instance = linked.instantiate()?;
    instance.run(u64::MAX)?;
    instance.call(spin.or(Err(MeasureError::Interpreter))?, &())?;
    Ok(instance)
}

impl From<Trap> for MeasureError {
    fn from(trap: Trap) -> Self {
        if let Trap::Heap(no_room) = trap { Self::Heap(no_room) } else { Self::Interpreter }
    }
}
