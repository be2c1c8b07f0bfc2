//! Two composed guests call built-ins and each other in a seeded random order, rules or no rules.

use fastrand::Rng;
use pipit_interp::{Borrow, Own, Progress, Ticket, Trap};

use crate::guest::{File, Guest, limits};
use crate::resources::{FILES, with_files};
use crate::source::{CALLBACK, Source};

const SEEDS: u64 = 3000;
const STEPS_MAX: usize = 300;

/// What either guest may do. `$n` is a small random number, and `$last` its newest subtask.
const MOVES: &[&str] = &[
    "(call $note (call $ask (i32.const 0) (i32.const 16)))",
    "(drop (call $ask-and-block (i32.const 0)))",
    "(drop (call $yield))",
    "(call $settle (call $set.poll (call $set) (i32.const 0)))",
    "(if (global.get $last) (then (call $settle (call $set.wait (call $set) (i32.const 0)))))",
    "(if (global.get $last) (then (call $join (global.get $last) (i32.const 0))
        (drop (call $cancel (call $forget)))))",
    "(if (global.get $last) (then (drop (call $cancel-async (call $forget)))))",
    "(if (i32.eqz (global.get $file)) (then (global.set $file (call $open))))
        (call $note (call $flush (global.get $file)))",
    "(return (i32.const 1))",
    "(if (global.get $last) (then (return (call $wait))))",
    "(call $return) (return (i32.const 0))",
];

/// These break a rule more often than not, and so are rare.
const WILD_MOVES: &[&str] = &[
    "(call $return)",
    "(call $task.cancel)",
    "(call $backpressure.inc)",
    "(call $backpressure.dec)",
    "(call $subtask.drop (local.get $n))",
    "(call $set.drop (local.get $n))",
    "(call $file.drop (local.get $n))",
    "(call $join (local.get $n) (call $set.new))",
    "(drop (call $cancel (local.get $n)))",
    "(return (i32.const 0))",
];

/// What the caller may do as well.
const CALLS: &[&str] = &[
    "(call $note (call $by-callback))",
    "(call $note (call $by-callback))",
    "(call $note (call $by-stack))",
    "(call $note (call $by-blocking))",
    "(call $by-callback-and-block)",
];
const MOVES_MAX: usize = WILD_MOVES.len() + MOVES.len() + CALLS.len();

/// A guest that asks the host for each move.
fn puppet(calls: &[&str]) -> Source {
    let moves = WILD_MOVES.iter().chain(MOVES).chain(calls).enumerate();
    let moves: String = moves
        .map(|(index, it)| {
            format!("(if (i32.eq (local.get $move) (i32.const {index})) (then {it}))")
        })
        .collect();
    let source = Source::new(&format!(
        r#"(global $last (mut i32) (i32.const 0))
        (global $file (mut i32) (i32.const 0))
        (func $note (param $call i32)
            (if (call $subtask (local.get $call)) (then
                (global.set $last (call $subtask (local.get $call)))
                (call $watch (local.get $call)))))
        (func $forget (result i32) (global.get $last) (global.set $last (i32.const 0)))
        ;; Drops the subtask of the event at address 0, if it is over.
        (func $settle (param $event i32)
            (if (i32.and (local.get $event) (i32.gt_u (i32.load (i32.const 4)) (i32.const 1)))
                (then (drop (call $forget)) (call $subtask.drop (i32.load (i32.const 0))))))
        (func $play (export "run") (export "by-callback") (result i32) (local $move i32) (local $n i32)
            (loop
                (local.set $move (call $next))
                (local.set $n (i32.shr_u (local.get $move) (i32.const 8)))
                (local.set $move (i32.and (local.get $move) (i32.const 0xff)))
                {moves}
                (br 0))
            unreachable)
        (func (export "callback") (param $event i32) (param i32 i32) (result i32)
            (if (i32.eq (local.get $event) (i32.const 6)) (then
                (if (i32.and (call $next) (i32.const 1))
                    (then (call $task.cancel) (return (i32.const 0))))))
            (i32.store (i32.const 0) (local.get 1))
            (i32.store (i32.const 4) (local.get 2))
            (call $settle (local.get $event))
            (call $play))
        (func (export "by-stack") (if (call $play) (then (call $return))))
        (func (export "by-blocking") (drop (call $yield)) (drop (call $ask-and-block (i32.const 0))))"#
    ));
    with_files(source).declare(r#"(import "next" (func $next (result u32)))"#).canon(
        "next",
        "lower (func $next)",
        "(result i32)",
    )
}

fn puppets() -> String {
    let callee = puppet(&[])
        .export("by-callback", "async", CALLBACK)
        .export("by-stack", "async", "async")
        .export("by-blocking", "async", "");
    let mut caller = puppet(CALLS).export("run", "async", CALLBACK).declare(
        r#"(import "callee" (instance $callee (export "by-callback" (func async))
            (export "by-stack" (func async)) (export "by-blocking" (func async))))"#,
    );
    for name in ["by-callback", "by-stack", "by-blocking"] {
        caller =
            caller.canon(name, &format!(r#"lower (func $callee "{name}") async"#), "(result i32)");
    }
    caller
        .canon("by-callback-and-block", r#"lower (func $callee "by-callback")"#, "")
        .composed_sharing(
            &callee,
            &format!(r#"{FILES} (import "next" (func $next (result u32)))"#),
            r#"(with "test:host/files" (instance $files)) (with "next" (func $next))"#,
        )
}

/// Plays until a trap, or for long enough.
fn play(guest: &mut Guest, seed: u64, tickets: &mut Vec<(Ticket, bool)>) -> Result<(), Trap> {
    let mut rng = Rng::with_seed(seed);
    for _ in 0..STEPS_MAX {
        match guest.next()? {
            Progress::Finished => guest.begin("run", &())?,
            Progress::Import(import) => {
                let (name, instance) = (guest.linked.function(import).name(), &mut guest.instance);
                if name == "flush" {
                    instance.arguments::<(Borrow<File>,)>()?;
                }
                match name {
                    "open" => instance.answer(&Own::<File>::new(1))?,
                    "ask" | "flush" if rng.bool() && instance.can_defer() => {
                        tickets.push((instance.defer()?, name == "ask"));
                    }
                    "flush" => instance.answer(&())?,
                    _ => {
                        let first = if rng.u8(..32) == 0 { 0 } else { WILD_MOVES.len() };
                        instance.answer(
                            &(rng.u32(first as u32..MOVES_MAX as u32) | rng.u32(..6) << 8),
                        )?;
                    }
                }
            }
            Progress::Waiting | Progress::Yielded if !tickets.is_empty() => {
                match tickets.swap_remove(rng.usize(..tickets.len())) {
                    (ticket, true) => guest.instance.resolve(ticket, &0u32)?,
                    (ticket, false) => guest.instance.resolve(ticket, &())?,
                }
            }
            Progress::Waiting => panic!("it waits for no ticket"),
            _ => {}
        }
    }
    Ok(())
}

#[test]
fn any_order_of_builtins_ends_the_same_in_any_slices_and_allocates_nothing() {
    let mut guest = Guest::within(&puppets(), &limits(|it| it.instances_max = 2));
    let mut tickets = Vec::with_capacity(STEPS_MAX);
    for seed in 0..SEEDS {
        // Shown only if the test fails, and then the last is the one to blame.
        println!("seed {seed}");
        let [whole, sliced] = [u64::MAX, 1 + seed % 200].map(|slice| {
            guest.slice = slice;
            guest.restart();
            tickets.clear();
            let mut outcome = Ok(());
            let heap =
                allocation_counter::measure(|| outcome = play(&mut guest, seed, &mut tickets));
            assert_eq!(heap.count_total, 0);
            (outcome, guest.instance.fuel_spent())
        });
        assert_eq!(whole, sliced);
        assert!(!matches!(whole.0, Err(Trap::Misuse(_))), "{whole:?}");
    }
}
