//! Server halves in WebAssembly text, which call the host with no SDK in between to dilute the cost.

use pipit_core::Side;

use crate::Mod;

/// A server half whose `init` and `on_tick` are these instructions. `raw.wat` has what they can call.
pub fn raw_server(init: &str, tick: &str) -> Vec<u8> {
    raw_server_with_realloc(init, tick, "")
}

/// The same, whose `realloc` first runs these instructions.
pub fn raw_server_with_realloc(init: &str, tick: &str, realloc: &str) -> Vec<u8> {
    let text = include_str!("raw.wat").replace("(; init ;)", init).replace("(; tick ;)", tick);
    wat::parse_str(text.replace("(; realloc ;)", realloc)).expect("the instructions parse")
}

/// A mod that spends all the fuel that it can get on one kind of work.
pub struct Runaway {
    /// What it does.
    pub name: &'static str,
    init: &'static str,
    /// Repeated `times` in each tick, with `$i` counting down.
    body: &'static str,
    times: u32,
}

impl Runaway {
    /// The mod, under this id.
    pub fn as_mod(&self, id: &str) -> Mod {
        let Self { init, body, times, .. } = self;
        let tick = format!(
            "(local.set $i (i32.const {times})) (loop $again {body} (br_if $again (local.tee $i (i32.sub (local.get $i) (i32.const 1)))))"
        );
        Mod::new(id)
            .signal("Ping", "SERVER_MODS")
            .archetype("crate", r#"shape = { kind = "box", size = [1, 1, 1] }; interact = true"#)
            .sound("ping", 0.01)
            .hooks(Side::Server, &["on_tick"])
            .half(Side::Server, raw_server(init, &tick))
    }
}

const FOR_EVER: u32 = i32::MAX as u32;
const CRATES: &str = "(call $scatter (i32.const 2000))";

macro_rules! runaways {
    ($($name:literal: $init:expr, $times:expr, $body:literal;)*) => {
        &[$(Runaway { name: $name, init: $init, times: $times, body: $body }),*]
    };
}

/// Each kind of work. The first is plain arithmetic: a chain of multiplies, adds and shifts.
pub const RUNAWAYS: &[Runaway] = runaways! {
    "arithmetic": "", FOR_EVER,
        "(local.set $x (i32.add (i32.mul (local.get $x) (i32.const 1664525)) (local.get $i)))
         (local.set $x (i32.xor (local.get $x) (i32.shr_u (local.get $x) (i32.const 13))))";
    "an empty loop": "", FOR_EVER, "(loop $spin (br $spin))";
    "recursion": "", FOR_EVER, "(call $descend (i32.const 100))";
    "filling 1 MiB": "", FOR_EVER, "(memory.fill (i32.const 0x10000) (local.get $i) (i32.const 0x100000))";
    "copying 1 MiB": "", FOR_EVER, "(memory.copy (i32.const 0x10000) (i32.const 0x110000) (i32.const 0x100000))";
    "branching by table": "", FOR_EVER, "(block $a (block $b (br_table $a $b (i32.and (local.get $i) (i32.const 1)))))";
    "short branches": "", FOR_EVER,
        "(block (br_if 0 (i32.and (local.get $i) (i32.const 1))) (local.set $x (local.get $i)))
         (if (local.get $x) (then (if (local.get $i) (then (local.set $x (i32.const 1))))))";
    "short copies": "", FOR_EVER,
        "(memory.copy (i32.const 0x10000) (i32.const 0x20000) (local.tee $x (i32.and (local.get $i) (i32.const 3))))";
    "dividing and square roots": "", FOR_EVER,
        "(local.set $x (i32.trunc_sat_f64_u (f64.sqrt (f64.convert_i32_u (i32.div_u (i32.const -1) (i32.or (local.get $i) (local.get $x)))))))";
    "yielding": "", FOR_EVER, "(drop (call $yield))";
    "resolving names": "", FOR_EVER, "(call $resolve (i32.const 0) (i32.const 4) (i32.const 512))";
    "refused calls": "", FOR_EVER, "(call $resolve (i32.const 0x1000) (i32.const 200) (i32.const 512))";
    "short log lines": "", 64, "(call $log (i32.const 2) (i32.const 0) (i32.const 4))";
    "8 KiB log lines to escape": "", 64, "(call $log (i32.const 2) (i32.const 0x1000) (i32.const 0x2000))";
    "dropped log lines": "", FOR_EVER, "(call $log (i32.const 2) (i32.const 0x1000) (i32.const 0x2000))";
    "empty signals": "(call $listen)", 16, "(call $raise (i32.const 0))";
    "16 KiB signals": "(call $listen)", 16, "(call $raise (i32.const 0x4000))";
    "raises past the limit": "(call $listen)", FOR_EVER, "(call $raise (i32.const 8))";
    "sounds past the quota": "", FOR_EVER, "(call $play (i32.const 0) (i32.const 0) (i32.const 0) (i32.const 0) (i32.const 512))";
    "rays among 2,000 crates": CRATES, FOR_EVER,
        "(call $raycast (f32.const -5) (f32.const 0.5) (f32.const -3) (f32.const 1) (f32.const 0.001) (f32.const 0.01) (f32.const 1000) (i32.const 512))";
    "overlaps of 1,024 crates": CRATES, FOR_EVER, "(call $overlap (f32.const 500))";
    "empty overlaps": "", FOR_EVER, "(call $overlap (f32.const 0.1))";
    "spawning and despawning": CRATES, FOR_EVER, "(call $despawn (call $crate (local.get $i)) (i32.const 512))";
    "moving a crate": CRATES, FOR_EVER, "(call $move (local.get $i))";
    "renaming a crate": CRATES, FOR_EVER, "(call $name (global.get $last) (local.get $i))";
    "finding 1,024 ids": CRATES, FOR_EVER, "(call $find-all)";
};
