//! The contract's types that the benchmark's mods use, for Wasmtime's typed calls.

use wasmtime::component::{ComponentType, Lift, Lower};

#[derive(Clone, Copy, PartialEq, ComponentType, Lift, Lower)]
#[component(record)]
pub(super) struct Uuid {
    pub(super) high: u64,
    pub(super) low: u64,
}

#[derive(Clone, Copy, ComponentType, Lower)]
#[component(record)]
pub(super) struct Context {
    pub(super) id: Uuid,
    #[component(name = "raised-at")]
    pub(super) raised_at: u64,
    pub(super) now: u64,
}

#[derive(Default, ComponentType, Lift, Lower)]
#[component(record)]
pub(super) struct Refusal {
    code: u32,
    message: String,
    data: Vec<u8>,
}

#[derive(ComponentType, Lift, Lower)]
#[component(variant)]
pub(super) enum Cause {
    #[component(name = "engine")]
    Engine,
    #[component(name = "player")]
    Player(u64),
    #[component(name = "mod")]
    Mod(u32),
    #[component(name = "operator")]
    Operator,
    #[component(name = "platform")]
    Platform,
}

#[derive(Clone, Copy, ComponentType, Lift)]
#[component(enum)]
#[repr(u8)]
#[allow(dead_code, reason = "only lifting makes them")]
pub(super) enum Level {
    #[component(name = "trace")]
    Trace,
    #[component(name = "debug")]
    Debug,
    #[component(name = "info")]
    Info,
    #[component(name = "warn")]
    Warn,
    #[component(name = "error")]
    Error,
}

pub(super) struct Player;

pub(super) type Answer = Result<Vec<u8>, Refusal>;
