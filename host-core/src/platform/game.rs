//! Halves that the game supplies itself, in place of a `.wasm`.

use serde::{Deserialize, Serialize};

use super::asset_error::AssetError;
use crate::base::{LeaveReason, PlayerId, Refusal, Side};
use crate::event::Level;

/// The game's own halves, through which it offers mods its features. It needs the feature `game`.
///
/// Such a half belongs to a mod in the content, with a manifest and a schema like any other, and has
/// the same queues and limits. It acts only from inside [`hear`](Self::hear), so a game that has news
/// lists `on_tick` in the manifest and raises it from there.
///
/// ```
/// use pipit_core::Side;
/// use pipit_core::platform::{Game, GameEvent, GameHalf};
///
/// struct Bank { coins: u8 }
///
/// impl Game for Bank {
///     fn supplies(&self, mod_id: &str, side: Side) -> bool {
///         (mod_id, side) == ("studio:bank", Side::Server)
///     }
///
///     fn hear(&mut self, half: &mut GameHalf<'_>, event: GameEvent<'_>) {
///         if let GameEvent::Request { ticket, .. } = event {
///             // `message Balance { uint32 coins = 1; }`
///             half.answer(ticket, Ok(&[8, self.coins]));
///         }
///     }
/// }
/// ```
pub trait Game {
    /// Whether it has this half of a mod. A load asks it of each half that a manifest declares.
    fn supplies(&self, mod_id: &str, side: Side) -> bool;

    /// Runs one hook of one of those halves. It cannot be paused, so long work is spread over ticks.
    fn hear(&mut self, half: &mut GameHalf<'_>, event: GameEvent<'_>);

    /// Writes the state of all those halves, for a save. It may write in any number of pieces.
    fn save(&self, _out: &mut dyn FnMut(&[u8])) {}

    /// Takes that back. The halves go on from there, with their subscriptions and open requests, and
    /// hear no second [`Init`](GameEvent::Init).
    ///
    /// The bytes are untrusted. An error refuses the save.
    fn resume(&mut self, _saved: &[u8]) -> Result<(), AssetError> {
        Ok(())
    }
}

/// Why a [`Game`]'s half is called. Names are full ones, such as `studio:bank/request/balance`.
#[derive(Debug, Clone, Copy)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each variant's line covers its fields")]
pub enum GameEvent<'a> {
    /// It starts, with no subscription. A client half does so for each local player.
    Init,
    /// So much game time has passed.
    #[non_exhaustive]
    Tick { seconds: f32 },
    /// A player has arrived.
    #[non_exhaustive]
    Join { player: PlayerId },
    /// A player has gone.
    #[non_exhaustive]
    Leave { player: PlayerId, reason: LeaveReason },
    /// The mod `source` has raised a signal that it subscribes to.
    #[non_exhaustive]
    Signal { name: &'a str, source: &'a str, payload: &'a [u8] },
    /// A player's client half asks. [Answer](GameHalf::answer) in this hook or in a later one.
    #[non_exhaustive]
    Request { ticket: u64, name: &'a str, player: PlayerId, payload: &'a [u8] },
    /// A [request](GameHalf::request) of its own has ended.
    #[non_exhaustive]
    Answer { ticket: u64, result: Result<&'a [u8], &'a Refusal> },
    /// A control of one of its input hooks has gone down or up.
    #[non_exhaustive]
    Input { hook: &'a str, is_pressed: bool },
}

/// One of a [`Game`]'s halves, for the length of a hook.
///
/// A name without `:` is its own mod's. Each refusal is also logged and counted, as any mod's is.
pub struct GameHalf<'a> {
    /// Its mod.
    pub mod_id: &'a str,
    /// The local player whose client half it is, or `None` for a server half.
    pub player: Option<PlayerId>,
    pub(crate) perform: &'a mut dyn FnMut(Deed<'_>) -> Result<u64, Refusal>,
}

/// What a game's half does. A recording stores these, so a new one goes last.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) enum Deed<'a> {
    Subscribe { signal: &'a str },
    Raise { signal: &'a str, payload: &'a [u8], to: Option<u64> },
    Request { request: &'a str, payload: &'a [u8] },
    Answer { ticket: u64, result: Result<&'a [u8], &'a str> },
    Log { level: u8, text: &'a str },
    Charge { fuel: u64 },
}

impl GameHalf<'_> {
    /// Has it hear a signal from now on.
    pub fn subscribe(&mut self, signal: &str) -> Result<(), Refusal> {
        (self.perform)(Deed::Subscribe { signal }).map(drop)
    }

    /// Raises a signal, for everyone or for one player.
    pub fn raise(
        &mut self,
        signal: &str,
        payload: &[u8],
        to: Option<PlayerId>,
    ) -> Result<(), Refusal> {
        (self.perform)(Deed::Raise { signal, payload, to: to.map(|it| it.0) }).map(drop)
    }

    /// From a client half, asks a server half. Gives the ticket that the [answer](GameEvent::Answer) has.
    pub fn request(&mut self, request: &str, payload: &[u8]) -> Result<u64, Refusal> {
        (self.perform)(Deed::Request { request, payload })
    }

    /// Answers a request, or declines it with a reason. If nobody waits for it any more, nothing happens.
    pub fn answer(&mut self, ticket: u64, result: Result<&[u8], &str>) {
        _ = (self.perform)(Deed::Answer { ticket, result });
    }

    /// Writes a line in its mod's name.
    pub fn log(&mut self, level: Level, text: &str) {
        _ = (self.perform)(Deed::Log { level: level as u8, text });
    }

    /// Counts the game's own work in this hook against the half's share of the step.
    pub fn charge(&mut self, fuel: u64) {
        _ = (self.perform)(Deed::Charge { fuel });
    }
}
