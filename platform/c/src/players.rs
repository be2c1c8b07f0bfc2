//! Local players: joining, leaving, and what they do.

use core::ffi::c_char;
use core::mem::MaybeUninit;

use pipit_core::{Aim, Control, LeaveReason, PlayerId};

use crate::abi::{self, Growable};
use crate::host::{PipitHost, play};
use crate::math::PipitVec3;
use crate::status::{Error, PipitStatus, Result};

/// More than there are.
const CONTROLS_MAX: usize = 128;

/// A player. The numbers count up from 1 and are never used again, so 0 stands for nobody. Input
/// from a player who is not in the session is ignored.
pub(crate) type PipitPlayer = u64;

/// An account's UUID, in the order in which it is written.
#[repr(C)]
pub(crate) struct PipitUuid {
    pub(crate) bytes: [u8; 16],
}

/// Why a player left.
#[repr(u32)]
pub(crate) enum PipitLeaveReason {
    Quit = 0,
    Kicked,
    Timeout,
}

/// Where a player looks from, and towards.
#[repr(C)]
pub(crate) struct PipitAim {
    size: usize,
    /// The camera, which may be well behind the body.
    eye: PipitVec3,
    /// Its length does not matter.
    direction: PipitVec3,
}

// SAFETY: it starts with its size, and the rest are numbers.
unsafe impl Growable for PipitAim {}

/// # Safety
///
/// `aim` is null, or as long as its `size` says.
unsafe fn read_aim(aim: *const PipitAim) -> Result<Aim> {
    // SAFETY: the caller's terms.
    let aim = unsafe { abi::read(aim, "aim") }?;
    Ok(Aim::new(aim.eye.finite("aim.eye")?, aim.direction.finite("aim.direction")?))
}

/// # Safety
///
/// `name` is null or text.
unsafe fn control_named(name: *const c_char) -> Result<Control> {
    // SAFETY: the caller's terms.
    let name = unsafe { abi::str(name, "control") }?;
    // Parsing would allocate its error.
    Control::all().find(|control| control.name() == name).ok_or(Error::NotFound(
        "there is no such control; they look like `key:f`, `pad:south` and `mouse:left`",
    ))
}

/// Seats a local player and loads their client halves, which allocates. They arrive on the first
/// tick at which the session is ready. `account` is null for a bot.
#[unsafe(no_mangle)]
pub(crate) unsafe extern "C" fn pipit_join(
    host: Option<&PipitHost>,
    name: *const c_char,
    account: Option<&PipitUuid>,
    player: Option<&mut MaybeUninit<PipitPlayer>>,
) -> PipitStatus {
    play(host, |session, port| {
        let player = player.ok_or(Error::Null("player"))?;
        // SAFETY: the header's terms.
        let name = unsafe { abi::str(name, "name") }?;
        player.write(session.join(port, name, account.map(|it| u128::from_be_bytes(it.bytes)))?.0);
        Ok(())
    })
}

/// Has a player leave on the next tick, for a PipitLeaveReason.
#[unsafe(no_mangle)]
pub(crate) extern "C" fn pipit_leave(
    host: Option<&PipitHost>,
    player: PipitPlayer,
    reason: u32,
) -> PipitStatus {
    play(host, |session, _| {
        let reasons = [LeaveReason::Quit, LeaveReason::Kicked, LeaveReason::Timeout];
        session.leave(PlayerId(player), abi::choose(&reasons, reason, "reason")?);
        Ok(())
    })
}

/// Says that a control, such as "key:f", "pad:south" or "mouse:left", has gone down or up. A repeat
/// changes nothing.
#[unsafe(no_mangle)]
pub(crate) unsafe extern "C" fn pipit_set_control(
    host: Option<&PipitHost>,
    player: PipitPlayer,
    control: *const c_char,
    is_down: bool,
) -> PipitStatus {
    play(host, |session, port| {
        // SAFETY: the header's terms.
        session.set_control(port, PlayerId(player), unsafe { control_named(control) }?, is_down);
        Ok(())
    })
}

/// Binds an input hook, such as "ada:door/hook/knock", to `count` other controls for one player.
/// With none, `controls` may be null.
#[unsafe(no_mangle)]
pub(crate) unsafe extern "C" fn pipit_rebind(
    host: Option<&PipitHost>,
    player: PipitPlayer,
    hook: *const c_char,
    controls: *const *const c_char,
    count: usize,
) -> PipitStatus {
    play(host, |session, port| {
        if count > CONTROLS_MAX {
            return Err(Error::OutOfRange("count", count as u64));
        }
        if count > 0 && controls.is_null() {
            return Err(Error::Null("controls"));
        }
        // SAFETY: the header's terms.
        let (hook, controls) = unsafe {
            let controls = (0..count).map(|index| control_named(controls.add(index).read()));
            (abi::str(hook, "hook")?, controls.collect::<Result<heapless::Vec<_, CONTROLS_MAX>>>()?)
        };
        let is_bound = session.rebind(port, PlayerId(player), hook, &controls);
        is_bound.then_some(()).ok_or(Error::NotFound("there is no such hook, or no such player"))
    })
}

/// Says where a player looks from now on, or with null that they look nowhere. Each tick casts a
/// ray along it for their use hint.
#[unsafe(no_mangle)]
pub(crate) unsafe extern "C" fn pipit_set_aim(
    host: Option<&PipitHost>,
    player: PipitPlayer,
    aim: *const PipitAim,
) -> PipitStatus {
    play(host, |session, _| {
        // SAFETY: the header's terms.
        let aim = (!aim.is_null()).then(|| unsafe { read_aim(aim) }).transpose()?;
        session.set_aim(PlayerId(player), aim);
        Ok(())
    })
}

/// Says that a player has pressed the use key. `is_accepted`, which may be null, tells whether that
/// pressed anything.
#[unsafe(no_mangle)]
pub(crate) unsafe extern "C" fn pipit_press_use(
    host: Option<&PipitHost>,
    player: PipitPlayer,
    aim: *const PipitAim,
    is_accepted: Option<&mut MaybeUninit<bool>>,
) -> PipitStatus {
    play(host, |session, port| {
        // SAFETY: the header's terms.
        let aim = unsafe { read_aim(aim) }?;
        let pressed = session.press_use(port, PlayerId(player), aim);
        is_accepted.map(|out| out.write(pressed.is_some()));
        Ok(())
    })
}

/// Has a player's body walk from now on. `direction` is level, and length one is full speed.
#[unsafe(no_mangle)]
pub(crate) extern "C" fn pipit_steer(
    host: Option<&PipitHost>,
    player: PipitPlayer,
    direction: PipitVec3,
) -> PipitStatus {
    play(host, |session, port| {
        session.steer(port, PlayerId(player), direction.finite("direction")?);
        Ok(())
    })
}

/// Puts the feet of a player's body at a point.
#[unsafe(no_mangle)]
pub(crate) extern "C" fn pipit_place(
    host: Option<&PipitHost>,
    player: PipitPlayer,
    feet: PipitVec3,
) -> PipitStatus {
    play(host, |session, port| {
        let is_placed = session.place(port, PlayerId(player), feet.finite("feet")?);
        is_placed.then_some(()).ok_or(Error::NotFound("the player has no body"))
    })
}
