//! Rust values of each type go into a guest and come out again.

use std::fmt::Debug;

use pipit_interp::{
    Excerpt, Lift, List, ListOf, Lower, Progress, Signature, Text, Trap, Typed, cases, record,
};

use crate::guest::{Guest, assert_broke, begun};
use crate::source::{HEAP, Source, running};
use crate::value::Value;

/// A guest that has been given `value` as a `$t`, and has passed it on to the host.
fn relaying<T: Typed + Lower>(types: &str, encoding: &str, value: &T) -> Guest {
    let options = format!("{HEAP} string-encoding={encoding}");
    let source = Source::new("").declare(&format!(
        r#"{types}
        (import "take" (func $take (param "value" $t)))
        (core func $take (canon lower (func $take) {options}))
        (func (export "give") (param "value" $t) (canon lift (core func $take) {options}))"#
    ));
    let mut guest = Guest::new(&source.text());
    let give = guest.linked.export("", "give", &Signature::of::<(T,), ()>()).unwrap();
    guest.instance.call(give, &(value,)).unwrap();
    guest.expect_import();
    guest
}

/// A record or a variant must have a name to be part of an import.
fn named(name: &str, ty: &str) -> String {
    format!(r#"(type $bare-{name} {ty}) (import "{name}" (type ${name} (eq $bare-{name})))"#)
}

#[track_caller]
fn assert_survives<T>(ty: &str, values: &[T])
where
    T: Typed + Lower + for<'a> Lift<'a> + PartialEq + Debug,
{
    for value in values {
        let guest = relaying(&named("t", ty), "utf8", value);
        assert_eq!(&guest.instance.arguments::<(T,)>().unwrap().0, value);
    }
}

/// A guest that has called an import of `(param ty)` with these core values.
fn passing(ty: &str, data: &str, core_values: &[u32]) -> Guest {
    let constants: String = core_values.iter().map(|it| format!("(i32.const {it})")).collect();
    let source = Source::new(&format!(
        r#"(data (i32.const 0) "{data}") (func (export "run") (call $take {constants}))"#
    ))
    .declare(&named("t", ty))
    .declare(r#"(import "take" (func $take (param "value" $t)))"#)
    .canon(
        "take",
        "lower (func $take) (memory $memory)",
        &format!("(param {})", "i32 ".repeat(core_values.len())),
    )
    .export("run", "", "");
    let mut guest = begun(&source.text());
    guest.expect_import();
    guest
}

fn read(text: Text<'_>) -> String {
    text.read(&mut [0; 4096]).unwrap().text.into()
}

#[test]
fn numbers_keep_their_extremes() {
    assert_survives("bool", &[false, true]);
    assert_survives("u8", &[0, u8::MAX]);
    assert_survives("u16", &[0, u16::MAX]);
    assert_survives("u32", &[0, u32::MAX]);
    assert_survives("u64", &[0, u64::MAX]);
    assert_survives("s8", &[i8::MIN, -1, i8::MAX]);
    assert_survives("s16", &[i16::MIN, -1, i16::MAX]);
    assert_survives("s32", &[i32::MIN, -1, i32::MAX]);
    assert_survives("s64", &[i64::MIN, -1, i64::MAX]);
    assert_survives("f32", &[f32::MIN_POSITIVE, -1.5, f32::INFINITY]);
    assert_survives("f64", &[f64::MIN_POSITIVE, -1.5, f64::INFINITY]);
    assert_survives("char", &['\0', '\u{d7ff}', char::MAX]);
}

#[test]
fn cases_of_different_core_types_share_their_core_values() {
    assert_survives("(option (option u8))", &[None, Some(None), Some(Some(7u8))]);
    assert_survives("(result f32 (error s64))", &[Ok(-2.5f32), Err(i64::MIN)]);
    assert_survives("(result s8 (error f64))", &[Ok(-3i8), Err(0.1f64)]);
    assert_survives("(result)", &[Ok(()), Err(())]);
}

#[test]
fn more_than_sixteen_core_values_go_through_memory() {
    let row = "(tuple u8 u64 s16 f32 bool f64)";
    let value = (1u8, u64::MAX, -3i16, 4.5f32, true, 6.25f64);
    assert_survives(&format!("(tuple {row} {row} {row})"), &[(value, value, value)]);
}

#[test]
fn strings_survive_each_encoding() {
    let long = "añ€😀".repeat(300);
    for encoding in ["utf8", "utf16", "latin1+utf16"] {
        for text in ["", "plain", "déjà", "€ 😀", &long] {
            let guest = relaying("(type $t string)", encoding, &text);
            assert_eq!(read(guest.instance.arguments::<(Text<'_>,)>().unwrap().0), text);
        }
    }
}

#[test]
fn a_string_is_cut_between_characters() {
    for encoding in ["utf8", "utf16"] {
        let guest = relaying("(type $t string)", encoding, &"a😀b");
        let (text,): (Text<'_>,) = guest.instance.arguments().unwrap();
        assert_eq!(text.read(&mut []), Ok(Excerpt { text: "", is_whole: false }));
        assert_eq!(text.read(&mut [0; 4]), Ok(Excerpt { text: "a", is_whole: false }));
        assert_eq!(text.read(&mut [0; 5]), Ok(Excerpt { text: "a😀", is_whole: false }));
        assert_eq!(text.read(&mut [0; 6]), Ok(Excerpt { text: "a😀b", is_whole: true }));
    }
}

#[test]
fn a_string_is_checked_as_far_as_it_is_read() {
    let guest = passing("string", r"ok\ff", &[0, 3]);
    let (text,): (Text<'_>,) = guest.instance.arguments().unwrap();
    assert_eq!(text.read(&mut [0; 2]), Ok(Excerpt { text: "ok", is_whole: false }));
    assert_broke(text.read(&mut [0; 3]), "not valid in its encoding");
}

#[test]
fn lists_are_read_where_they_lie() {
    let guest = relaying("(type $t (list u8))", "utf8", &&b"bytes"[..]);
    assert_eq!(guest.instance.arguments(), Ok((&b"bytes"[..],)));

    let pairs = [(1u8, "one"), (2, ""), (3, "three")];
    let guest = relaying("(type $t (list (tuple u8 string)))", "utf8", &ListOf(pairs.iter()));
    let (list,): (List<'_, (u8, Text<'_>)>,) = guest.instance.arguments().unwrap();
    assert_eq!(list.len(), pairs.len());
    for (item, (number, name)) in list.map(Result::unwrap).zip(pairs) {
        assert_eq!((item.0, &*read(item.1)), (number, name));
    }
}

#[test]
fn a_record_may_borrow_from_the_guest() {
    struct Player<'a> {
        name: Text<'a>,
        high_score: u64,
    }
    record!(Player<'a> { "name" name: Text<'a>, "high-score" high_score: u64 });

    let ty = named("t", r#"(record (field "name" string) (field "high-score" u64))"#);
    let guest = relaying(&ty, "utf8", &Player { name: "Ada".into(), high_score: 1 << 40 });
    let (player,): (Player<'_>,) = guest.instance.arguments().unwrap();
    assert_eq!((&*read(player.name), player.high_score), ("Ada", 1 << 40));
}

#[derive(Debug, PartialEq, Clone, Copy)]
enum Move {
    Stay,
    Walk(f32),
    Jump,
    Warp((u64, u8)),
}
cases!(Variant Move { "stay" Stay, "walk" Walk(speed: f32), "jump" Jump, "warp" Warp(to: (u64, u8)) });

const MOVE: &str =
    r#"(variant (case "stay") (case "walk" f32) (case "jump") (case "warp" (tuple u64 u8)))"#;
const MOVES: [Move; 4] = [Move::Warp((u64::MAX, 9)), Move::Stay, Move::Walk(1.5), Move::Jump];

#[test]
fn cases_without_a_payload_survive_flat_and_in_memory() {
    #[derive(Debug, PartialEq)]
    enum Side {
        Left,
        Right,
    }
    cases!(Enum Side { "left" Left, "right" Right });
    assert_survives(r#"(enum "left" "right")"#, &[Side::Left, Side::Right]);
    assert_survives(MOVE, &MOVES);

    let types = named("move", MOVE) + "(type $t (list $move))";
    let guest = relaying(&types, "utf8", &ListOf(MOVES.iter()));
    let (moves,): (List<'_, Move>,) = guest.instance.arguments().unwrap();
    assert_eq!(moves.collect::<Result<Vec<_>, _>>().unwrap(), MOVES);
}

#[test]
fn a_case_without_a_payload_leaves_zeros_for_the_guest() {
    let source = Source::new(
        r#"(func (export "run") (param i32 i64 i32)
            (call $log (local.get 0))
            (call $log (i32.wrap_i64 (local.get 1)))
            (call $log (local.get 2)))"#,
    );
    let source = source.declare(&named("t", MOVE)).export("run", r#"(param "move" $t)"#, "");
    let mut guest = Guest::new(&source.text());
    guest.run(&(Move::Warp((8, 9)),)).unwrap();
    guest.run(&(Move::Jump,)).unwrap();
    assert_eq!(guest.log, [3, 8, 9, 2, 0, 0]);
}

#[test]
fn a_guest_is_given_only_canonical_bits() {
    let source = Source::new(
        r#"(func (export "run") (param i32 f32 i32)
            (call $log (local.get 0))
            (call $log (i32.reinterpret_f32 (local.get 1)))
            (call $log (local.get 2)))"#,
    )
    .declare(&named("t", r#"(flags "a" "b" "c")"#))
    .export("run", r#"(param "a" $t) (param "b" f32) (param "c" s8)"#, "");
    let mut guest = Guest::new(&source.text());
    guest.run(&(Value::Scalar(0xfd), f32::from_bits(0xffc0_1234), -2i8)).unwrap();
    assert_eq!(guest.log, [0b101, 0x7fc0_0000, 0xffff_fffe]);
}

#[test]
fn bits_that_are_no_value_are_a_trap() {
    for (ty, core_values, rule) in [
        ("char", &[0xd800][..], "Unicode"),
        (r#"(enum "only")"#, &[1], "no such case"),
        ("(option u8)", &[0x100, 0], "no such case"),
        ("string", &[0xffff, 2], "out of bounds"),
        ("string", &[u32::MAX, 2], "out of bounds"),
        ("(list u32)", &[2, 0], "not aligned"),
        ("(list u64)", &[0, 0x2000_0000], "longer than"),
    ] {
        assert_broke(passing(ty, "", core_values).instance.arguments::<Value>(), rule);
    }
}

#[test]
fn a_result_can_be_read_until_post_return_frees_it() {
    let source = Source::new(
        r#"(data (i32.const 0) "\08\00\00\00\02\00\00\00hi")
        (func (export "greet") (result i32) (i32.const 0))
        (func (export "free") (param i32) (i32.store8 (i32.const 8) (i32.const 0x48)))"#,
    )
    .export(
        "greet",
        "(result string)",
        r#"(memory $memory) (post-return (core func $main "free"))"#,
    );
    let mut guest = Guest::new(&source.text());
    assert_eq!(guest.call("greet", &()), Ok(Value::Text("hi".into())));
    assert!(matches!(guest.instance.result::<Value>(), Err(Trap::Misuse(_))));
    assert_eq!(guest.call("greet", &()), Ok(Value::Text("Hi".into())));
}

#[test]
fn neither_realloc_nor_post_return_may_call_out() {
    for call in ["(call $log (i32.const 1))", "(drop (call $set.new))", "(call $return)"] {
        let source = Source::new(&format!(
            r#"(func (export "take") (param i32 i32))
            (func (export "realloc") (param i32 i32 i32 i32) (result i32) {call} (i32.const 0))
            (func (export "run"))
            (func (export "free") {call})"#
        ))
        .export(
            "take",
            r#"(param "text" string)"#,
            r#"(memory $memory) (realloc (core func $main "realloc"))"#,
        )
        .export("run", "", r#"(post-return (core func $main "free"))"#);
        let mut guest = Guest::new(&source.text());
        assert_broke(guest.begin("take", &("text",)), "calls out");
        guest.restart();
        assert_broke(guest.run(&()), "calls out");
    }
}

#[test]
fn a_host_that_acts_out_of_turn_is_told_so() {
    let mut guest = Guest::new(&running("").text());
    assert!(matches!(guest.instance.answer(&()), Err(Trap::Misuse(_))));
    assert!(matches!(guest.instance.defer(), Err(Trap::Misuse(_))));
    assert_eq!(guest.instance.run(0), Ok(Progress::Finished));
    guest.begin("run", &()).unwrap();
    assert!(matches!(guest.begin("run", &()), Err(Trap::Misuse(_))));

    guest.restart();
    assert!(matches!(guest.begin("run", &("one too many",)), Err(Trap::Misuse(_))));
}
