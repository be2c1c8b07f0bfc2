//! Halves that the game supplies itself.

use core::ffi::{c_char, c_void};
use core::mem::MaybeUninit;

use pipit_core::platform::{AssetError, Game, GameEvent, GameHalf};
use pipit_core::{LeaveReason, PlayerId, Refusal, Side};

use super::journal::PipitSink;
use super::log::LEVELS;
use crate::abi::{self, Growable, Lent, Text, call};
use crate::bytes::PipitBytes;
use crate::players::{PipitLeaveReason, PipitPlayer};
use crate::status::{Error, PipitStatus, Result};

/// Why one of the game's halves is called.
#[repr(u32)]
pub(crate) enum PipitHookKind {
    /// It starts, with no subscription. A client half does so for each local player.
    Init = 0,
    /// `seconds` of game time have passed.
    Tick,
    /// `player` has arrived.
    Join,
    /// `player` has gone, for the PipitLeaveReason in `code`.
    Leave,
    /// The mod `source` has raised the signal `name`, with `payload`.
    Signal,
    /// `player` asks `name`, with `payload`. Answer its `ticket` in this hook or in a later one.
    Request,
    /// Its own request of that `ticket` has ended: with `payload`, or with an error's `code` and `error`.
    /// The codes are a mod's: 1 refused, 2 too large, 3 unresolved, 4 overloaded and 6 declined.
    Answer,
    /// A control of its input hook `name` has gone down or up.
    Input,
}

/// One call of one of the game's halves. What its kind does not name is zero.
#[repr(C)]
pub(crate) struct PipitHook {
    size: usize,
    /// The half's mod.
    mod_id: *const c_char,
    /// The local player whose client half it is, or 0 for a server half.
    realm: PipitPlayer,
    player: PipitPlayer,
    ticket: u64,
    /// A full one, such as "studio:bank/request/balance".
    name: *const c_char,
    source: *const c_char,
    error: *const c_char,
    payload: PipitBytes,
    kind: PipitHookKind,
    code: u32,
    seconds: f32,
    is_pressed: bool,
}

/// The half that is being called, for the pipit_half_ functions. A name without `:` is its own mod's.
/// What a limit or a rule refuses gives PIPIT_STATUS_REFUSED, and the log says why.
pub(crate) struct PipitHalf<'a, 'h>(Lent<&'a mut GameHalf<'h>>);

/// The game's own halves, through which it offers mods its features. Each belongs to a mod in the
/// content, with a manifest and a schema like any other, and has the same queues and limits.
#[repr(C)]
pub(crate) struct PipitGame {
    size: usize,
    user: *mut c_void,
    /// Whether the game has this half of a mod, in place of a `.wasm`.
    pub(super) supplies:
        Option<extern "C" fn(user: *mut c_void, mod_id: *const c_char, is_client: bool) -> bool>,
    /// Runs one hook. A half acts only from here, so a game that has news raises it in a tick.
    pub(super) hear:
        Option<extern "C" fn(user: *mut c_void, half: &PipitHalf<'_, '_>, hook: &PipitHook)>,
    /// May be null. Writes the state of all its halves, for a save.
    save: Option<extern "C" fn(user: *mut c_void, sink: &PipitSink<'_>)>,
    /// May be null. Takes that back. The halves go on from there, and get no second
    /// PIPIT_HOOK_KIND_INIT. The bytes are untrusted, and an error refuses the save.
    resume: Option<extern "C" fn(user: *mut c_void, saved: PipitBytes) -> *const c_char>,
}

// SAFETY: it starts with its size, and zero is null.
unsafe impl Growable for PipitGame {}

impl Game for PipitGame {
    fn supplies(&self, mod_id: &str, side: Side) -> bool {
        call!(self, supplies(Text::new(mod_id).as_ptr(), side == Side::Client)) == Some(true)
    }

    fn hear(&mut self, half: &mut GameHalf<'_>, event: GameEvent<'_>) {
        use PipitHookKind as Kind;
        // SAFETY: it is numbers and pointers, and its enum has a 0.
        let mut hook: PipitHook = unsafe { core::mem::zeroed() };
        let (mut name, mut source, mut error) = (None, None, None);
        hook.kind = match event {
            GameEvent::Init => Kind::Init,
            GameEvent::Tick { seconds, .. } => {
                hook.seconds = seconds;
                Kind::Tick
            }
            GameEvent::Join { player, .. } => {
                hook.player = player.0;
                Kind::Join
            }
            GameEvent::Leave { player, reason, .. } => {
                let reason = match reason {
                    LeaveReason::Quit => PipitLeaveReason::Quit,
                    LeaveReason::Timeout => PipitLeaveReason::Timeout,
                    _ => PipitLeaveReason::Kicked,
                };
                (hook.player, hook.code) = (player.0, reason as u32);
                Kind::Leave
            }
            GameEvent::Signal { name: signal, source: raiser, payload, .. } => {
                (name, source) = (Some(Text::new(signal)), Some(Text::new(raiser)));
                hook.payload = payload.into();
                Kind::Signal
            }
            GameEvent::Request { ticket, name: request, player, payload, .. } => {
                name = Some(Text::new(request));
                (hook.ticket, hook.player, hook.payload) = (ticket, player.0, payload.into());
                Kind::Request
            }
            GameEvent::Answer { ticket, result, .. } => {
                hook.ticket = ticket;
                match result {
                    Ok(payload) => hook.payload = payload.into(),
                    Err(refusal) => {
                        (hook.code, error) = (refusal.code as u32, Some(Text::of(refusal)))
                    }
                }
                Kind::Answer
            }
            GameEvent::Input { hook: input, is_pressed, .. } => {
                (name, hook.is_pressed) = (Some(Text::new(input)), is_pressed);
                Kind::Input
            }
            _ => return,
        };
        let mod_id = Text::new(half.mod_id);
        (hook.size, hook.mod_id) = (size_of::<PipitHook>(), mod_id.as_ptr());
        hook.realm = half.player.map_or(0, |player| player.0);
        [hook.name, hook.source, hook.error] = [&name, &source, &error].map(Text::or_null);
        let half = PipitHalf(Lent::new(half));
        call!(self, hear(&half, &hook));
        half.0.finish();
    }

    fn save(&self, out: &mut dyn FnMut(&[u8])) {
        PipitSink::lend(out, |sink| call!(self, save(sink)));
    }

    fn resume(&mut self, saved: &[u8]) -> Result<(), AssetError> {
        abi::verdict(call!(self, resume(saved.into())))
    }
}

fn act(
    half: Option<&PipitHalf<'_, '_>>,
    body: impl FnOnce(&mut GameHalf<'_>) -> Result<()>,
) -> PipitStatus {
    half.map_or(PipitStatus::InvalidArgument, |half| half.0.enter(|half| body(half)))
}

fn refused(_: Refusal) -> Error {
    Error::Refused
}

/// Has a half hear a signal from now on.
#[unsafe(no_mangle)]
pub(crate) unsafe extern "C" fn pipit_half_subscribe(
    half: Option<&PipitHalf<'_, '_>>,
    signal: *const c_char,
) -> PipitStatus {
    // SAFETY: the header's terms.
    act(half, |half| half.subscribe(unsafe { abi::str(signal, "signal") }?).map_err(refused))
}

/// Raises a signal, for one player or with 0 for everyone.
#[unsafe(no_mangle)]
pub(crate) unsafe extern "C" fn pipit_half_raise(
    half: Option<&PipitHalf<'_, '_>>,
    signal: *const c_char,
    payload: PipitBytes,
    to: PipitPlayer,
) -> PipitStatus {
    act(half, |half| {
        // SAFETY: the header's terms.
        let (signal, payload) = unsafe { (abi::str(signal, "signal")?, payload.read("payload")?) };
        half.raise(signal, payload, (to != 0).then_some(PlayerId(to))).map_err(refused)
    })
}

/// From a client half, asks a server half. The answer comes in a hook with this `ticket`.
#[unsafe(no_mangle)]
pub(crate) unsafe extern "C" fn pipit_half_request(
    half: Option<&PipitHalf<'_, '_>>,
    request: *const c_char,
    payload: PipitBytes,
    ticket: Option<&mut MaybeUninit<u64>>,
) -> PipitStatus {
    act(half, |half| {
        let ticket = ticket.ok_or(Error::Null("ticket"))?;
        // SAFETY: the header's terms.
        let (name, payload) = unsafe { (abi::str(request, "request")?, payload.read("payload")?) };
        ticket.write(half.request(name, payload).map_err(refused)?);
        Ok(())
    })
}

/// Answers a request with `payload`, or declines it if `reason` is not null. If nobody waits for it
/// any more, nothing happens.
#[unsafe(no_mangle)]
pub(crate) unsafe extern "C" fn pipit_half_answer(
    half: Option<&PipitHalf<'_, '_>>,
    ticket: u64,
    payload: PipitBytes,
    reason: *const c_char,
) -> PipitStatus {
    act(half, |half| {
        // SAFETY: the header's terms.
        let (reason, payload) =
            unsafe { (abi::optional_str(reason, "reason")?, payload.read("payload")?) };
        half.answer(ticket, reason.map_or(Ok(payload), Err));
        Ok(())
    })
}

/// Writes a line of a PipitLevel in the name of the half's mod.
#[unsafe(no_mangle)]
pub(crate) unsafe extern "C" fn pipit_half_log(
    half: Option<&PipitHalf<'_, '_>>,
    level: u32,
    text: *const c_char,
) -> PipitStatus {
    act(half, |half| {
        // SAFETY: the header's terms.
        half.log(abi::choose(&LEVELS, level, "level")?, unsafe { abi::str(text, "text") }?);
        Ok(())
    })
}

/// Counts the game's own work in this hook against the half's share of the step.
#[unsafe(no_mangle)]
pub(crate) extern "C" fn pipit_half_charge(
    half: Option<&PipitHalf<'_, '_>>,
    fuel: u64,
) -> PipitStatus {
    act(half, |half| {
        half.charge(fuel);
        Ok(())
    })
}
