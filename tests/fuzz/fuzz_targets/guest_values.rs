//! Lifts any core values and memory as rich types. The host must read the same value directly as it
//! does once the value has been copied through a second component, or meet a trap both ways.
#![no_main]

use std::cell::RefCell;

use libfuzzer_sys::fuzz_target;
use pipit_fuzz::{TOO_LARGE, Trace};
use pipit_interp::{Component, Function, Interface, Limits, Linked, Progress, Signature, Trap};

const ENCODINGS: [&str; 3] = ["utf8", "utf16", "latin1+utf16"];

/// A type, and the core values that it is passed as.
const TYPES: [(&str, &str); 8] = [
    ("string", "i32 i32"),
    ("(list (list string))", "i32 i32"),
    ("(tuple bool s8 u16 char f32 f64 s64 $flags)", "i32 i32 i32 i32 f32 f64 i64 i32"),
    ("(option $shape)", "i32 i32 i64 i32"),
    ("(list $entry)", "i32 i32"),
    ("(result (list s16) (error (list (option char) 2)))", "i32 i32 i32 i32 i32"),
    ("(map string (result f32 (error $side)))", "i32 i32"),
    ("(list $entry 3)", "i32"),
];

const NAMED_TYPES: [(&str, &str); 4] = [
    ("side", r#"(enum "left" "right" "both")"#),
    ("flags", r#"(flags "a" "b" "c" "d" "e" "f" "g" "h" "i")"#),
    ("shape", r#"(variant (case "none") (case "size" f32) (case "id" u64) (case "name" string))"#),
    (
        "entry",
        r#"(record (field "a" u8) (field "b" $shape) (field "c" $flags) (field "d" (list u8)))"#,
    ),
];

/// A `realloc` that starts at address 0, and grows the memory as it must.
const HEAP: &str = r#"
    (core module $libc
        (memory (export "memory") 1)
        (global $next (mut i32) (i32.const 0))
        (func (export "realloc") (param i32 i32 i32) (param $bytes i32) (result i32)
            (global.get $next)
            (i32.add (global.get $next) (i32.add (local.get $bytes) (i32.const 7)))
            (global.set $next (i32.and (i32.const -8)))
            (i32.add (i32.shr_u (global.get $next) (i32.const 16)) (i32.const 1))
            (drop (memory.grow (i32.sub (memory.size))))))
    (core instance $libc (instantiate $libc))
    (alias core export $libc "memory" (core memory $memory))
    (alias core export $libc "realloc" (core func $realloc))"#;

const HOST: Interface<()> = Interface::new("", &[Function::new("*", Signature::ANY, ())]);

thread_local! {
    static GUESTS: RefCell<Vec<Linked<()>>> = RefCell::new(all_guests());
}

// The first byte chooses the guest, and the rest is the start of its memory.
fuzz_target!(|bytes: &[u8]| {
    let Some((&choice, memory)) = bytes.split_first() else { return };
    GUESTS.with_borrow_mut(|guests| {
        let index = usize::from(choice) % guests.len();
        let direct = lift(&mut guests[index], "direct", memory);
        let relayed = lift(&mut guests[index], "relayed", memory);
        match (direct, relayed) {
            (Err(Trap::Abi(_)), Err(Trap::Abi(_) | Trap::PieceTooLarge { .. })) => {}
            (Err(TOO_LARGE), Err(_)) => {}
            (Ok(direct), relayed) => assert_eq!(Ok(direct), relayed),
            outcomes => panic!("{outcomes:?}"),
        }
    });
});

fn lift(guest: &mut Linked<()>, export: &str, memory: &[u8]) -> Result<Trace, Trap> {
    let mut instance = guest.instantiate()?;
    instance.run(u64::MAX)?;
    let export = guest.export("", export, &Signature::ANY).unwrap();
    instance.call(export, &(&memory[..memory.len().min(0x10000)],))?;
    assert!(matches!(instance.run(u64::MAX)?, Progress::Import(_)));
    instance.arguments()
}

fn all_guests() -> Vec<Linked<()>> {
    let mut limits = Limits::default();
    (limits.handles_max, limits.piece_fuel_max) = (1, 4 << 20);
    let mut guests = Vec::new();
    for (ty, core_types) in TYPES {
        for from in ENCODINGS {
            for to in ENCODINGS {
                let bytes = wat::parse_str(guest(ty, core_types, from, to)).unwrap();
                guests.push(Component::load(&bytes, &limits).unwrap().link(&[&HOST]).unwrap());
            }
        }
    }
    guests
}

/// Both exports take the new start of the sender's memory, and pass the core values found there.
fn guest(ty: &str, core_types: &str, from: &str, to: &str) -> String {
    let (mut imports, mut arguments) = (String::new(), String::new());
    for (name, ty) in NAMED_TYPES {
        imports +=
            &format!(r#"(type $of-{name} {ty}) (import "{name}" (type ${name} (eq $of-{name})))"#);
        arguments += &format!(r#"(with "{name}" (type ${name}))"#);
    }
    imports +=
        &format!(r#"(type $f (func (param "value" {ty}))) (import "take" (func $take (type $f)))"#);
    arguments += r#"(with "take" (func $take))"#;
    let loads: String = (0..)
        .zip(core_types.split(' '))
        .map(|(index, ty)| format!("({ty}.load (i32.const {}))", index * 8))
        .collect();
    format!(
        r#"(component {imports}
            (component $relay {imports} {HEAP}
                (core func $take (canon lower (func $take) (memory $memory) string-encoding={to}))
                (func (export "relay") (type $f)
                    (canon lift (core func $take) (memory $memory) (realloc $realloc) string-encoding={to})))
            (component $sender {imports} (import "relay" (func $relay (type $f))) {HEAP}
                (core func $take (canon lower (func $take) (memory $memory) string-encoding={from}))
                (core func $relay (canon lower (func $relay) (memory $memory) string-encoding={from}))
                (core module $main
                    (import "" "memory" (memory 1))
                    (import "" "take" (func $take (param {core_types})))
                    (import "" "relay" (func $relay (param {core_types})))
                    (func (export "direct") (param i32 i32) (call $take {loads}))
                    (func (export "relayed") (param i32 i32) (call $relay {loads})))
                (core instance $main (instantiate $main (with "" (instance
                    (export "memory" (memory $memory))
                    (export "take" (func $take))
                    (export "relay" (func $relay))))))
                (func (export "direct") (param "memory" (list u8))
                    (canon lift (core func $main "direct") (memory $memory) (realloc $realloc)))
                (func (export "relayed") (param "memory" (list u8))
                    (canon lift (core func $main "relayed") (memory $memory) (realloc $realloc))))
            (instance $relay (instantiate $relay {arguments}))
            (instance $sender (instantiate $sender {arguments} (with "relay" (func $relay "relay"))))
            (export "direct" (func $sender "direct"))
            (export "relayed" (func $sender "relayed")))"#
    )
}
