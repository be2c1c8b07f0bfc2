//! Files that cannot run are refused by name, and files built to exhaust the loader are refused
//! before they can.

use pipit_interp::{Component, Feature, Limits, LoadError, Signature};

use crate::guest::{link, load};

fn refusal(definitions: &str) -> Option<LoadError> {
    load(&format!("(component {definitions})"), &Limits::default()).err()
}

pub(crate) fn numbered(count: usize, each: impl Fn(usize) -> String) -> String {
    (0..count).map(each).collect()
}

/// Checks that loading gives up for the count of definitions, long before it takes gigabytes.
/// The peak includes the trial allocations, which ask for the worst that a section could need.
#[track_caller]
fn assert_too_much_work(definitions: &str) {
    let bytes = wat::parse_str(format!("(component {definitions})")).unwrap();
    let heap = allocation_counter::measure(|| {
        let error = Component::load(&bytes, &Limits::default()).err();
        assert!(matches!(error, Some(LoadError::TooMany { what: "definitions", .. })), "{error:?}");
    });
    assert!(heap.bytes_max < 64 << 20, "{heap:?}");
}

#[test]
fn other_files_are_told_apart() {
    let error = |bytes: &[u8]| Component::load(bytes, &Limits::default()).err();
    assert_eq!(error(b""), Some(LoadError::NotWasm));
    assert_eq!(error(b"(component)"), Some(LoadError::NotWasm));
    assert_eq!(error(&wat::parse_str("(module)").unwrap()), Some(LoadError::CoreModule));
    assert!(matches!(refusal("(core module (func i32.add))"), Some(LoadError::Invalid(_))));
}

#[test]
fn a_file_that_is_cut_short_never_has_its_export() {
    let bytes = wat::parse_str(
        r#"(component
            (core module (func (export "f")) (start 0))
            (core instance (instantiate 0))
            (func (export "f") (canon lift (core func 0 "f"))))"#,
    )
    .unwrap();
    let has_export = |bytes: &[u8]| {
        Component::load(bytes, &Limits::default())
            .is_ok_and(|component| link(component).export("", "f", &Signature::ANY).is_ok())
    };
    assert_eq!((0..=bytes.len()).find(|&length| has_export(&bytes[..length])), Some(bytes.len()));
}

#[test]
fn code_after_the_end_of_a_function_is_invalid() {
    for code in ["end nop", "unreachable end unreachable", "end i32.const 0", "end block"] {
        let error = refusal(&format!("(core module (func {code}))"));
        assert!(matches!(error, Some(LoadError::Invalid(_))), "{code}: {error:?}");
    }
}

#[test]
fn what_is_not_supported_is_named() {
    for (definitions, feature) in [
        (r#"(import "f" (func (param "a" (stream u8))))"#, Feature::Streams),
        (r#"(import "f" (func (param "a" (stream))))"#, Feature::Streams),
        ("(type $s (stream u8)) (core func (canon stream.new $s))", Feature::Streams),
        ("(type $s (stream)) (core func (canon stream.read $s))", Feature::Streams),
        (
            r#"(import "wasi:cli/stdin@0.3.0" (instance (export "f" (func (result (stream u8))))))"#,
            Feature::Wasi3,
        ),
        (r#"(import "wasi:random/random@0.3.0-rc-2026-03-15" (instance))"#, Feature::Wasi3),
        (
            r#"(core module $m (memory (export "m") i64 1)) (core instance $m (instantiate $m))
            (core func (canon task.return (memory (core memory $m "m"))))"#,
            Feature::Memory64,
        ),
        ("(type (resource (rep i64)))", Feature::Memory64),
        (
            r#"(import "f" (func $f)) (core func (canon lower (func $f) gc))"#,
            Feature::TypedReferences,
        ),
        ("(type $f (future)) (core func (canon future.new $f))", Feature::Futures),
        ("(core func (canon thread.index))", Feature::Threads),
        (r#"(import "f" (func (result error-context)))"#, Feature::ErrorContexts),
        (r#"(import "m" (core module))"#, Feature::CodeImports),
        (r#"(import "f" (func $f)) (export "g" (func $f))"#, Feature::ReexportedImports),
    ] {
        assert_eq!(refusal(definitions), Some(feature.into()), "{definitions}");
    }
    for (contents, feature) in [
        ("(tag)", Feature::Exceptions),
        ("(func (try_table))", Feature::Exceptions),
        ("(func try end)", Feature::Exceptions),
        ("(func (local exnref))", Feature::Exceptions),
        ("(memory 1 1 shared)", Feature::Threads),
        ("(func atomic.fence)", Feature::Threads),
        ("(func (param v128))", Feature::Simd),
        ("(func (drop (v128.const i64x2 0 0)))", Feature::Simd),
        ("(global v128 (v128.const i64x2 0 0))", Feature::Simd),
        ("(memory i64 1)", Feature::Memory64),
        ("(table i64 1 funcref)", Feature::Memory64),
        ("(type (struct))", Feature::TypedReferences),
        ("(func (drop (ref.i31 (i32.const 0))))", Feature::TypedReferences),
        ("(type $f (func)) (func (param (ref $f)))", Feature::TypedReferences),
        (r#"(import "m" (item "a" (func)) (item "b" (func)))"#, Feature::CompactImports),
    ] {
        assert_eq!(
            refusal(&format!("(core module {contents})")),
            Some(feature.into()),
            "{contents}"
        );
    }
}

#[test]
fn the_fixed_limits_hold_at_their_edge() {
    type Definitions = fn(usize) -> String;
    let cases: [(&str, u32, Definitions); 6] = [
        ("bytes in one name", 1024, |n| format!(r#"(import "{}" (func))"#, "a".repeat(n))),
        ("levels of nesting", 24, |n| "(component ".repeat(n - 1) + &")".repeat(n - 1)),
        ("levels of nesting", 24, |n| {
            let lists = "(list ".repeat(n - 1) + "u8" + &")".repeat(n - 1);
            format!(r#"(import "f" (func (param "a" {lists})))"#)
        }),
        ("parameters in a core function", 128, |n| {
            format!("(core module (func (param {})))", "i32 ".repeat(n))
        }),
        ("values in one branch or return", 16, |n| {
            format!("(core module (func (result {}) unreachable))", "i32 ".repeat(n))
        }),
        ("values in one branch or return", 16, |n| {
            format!("(core module (func unreachable (loop (param {}) br 0)))", "i32 ".repeat(n))
        }),
    ];
    for (what, max, definitions) in cases {
        assert_eq!(refusal(&definitions(max as usize)), None, "{what}");
        assert_eq!(refusal(&definitions(max as usize + 1)), Some(LoadError::TooMany { what, max }));
    }
}

#[test]
fn a_section_cannot_reserve_more_than_it_holds() {
    const A_MILLION: [u8; 3] = [0xc0, 0x84, 0x3d];
    let component = b"\0asm\x0d\0\x01\0";
    let module = b"\x01\x0d\0asm\x01\0\0\0";
    for id in 1..=13 {
        let section = [&[id, 3][..], &A_MILLION].concat();
        for bytes in
            [[&component[..], &section].concat(), [&component[..], module, &section].concat()]
        {
            let heap = allocation_counter::measure(|| {
                assert!(Component::load(&bytes, &Limits::default()).is_err());
            });
            assert!(heap.bytes_max < 64 << 10, "section {id}: {heap:?}");
        }
    }
}

#[test]
fn types_that_double_are_refused() {
    let values = numbered(17, |n| format!("(type (tuple {n} {n}))"));
    assert_too_much_work(&format!(r#"(type u8) {values} (import "f" (func (param "a" 17)))"#));

    let instances = numbered(17, |n| {
        format!(
            r#"(type (instance (alias outer 1 {n} (type))
                (export "a" (instance (type 0))) (export "b" (instance (type 0)))))"#
        )
    });
    let leaf = r#"(type (instance (export "r" (type (sub resource)))))"#;
    assert_too_much_work(&format!("{leaf} {instances}"));
}

#[test]
fn long_names_cannot_be_repeated_without_end() {
    let name = "a".repeat(1000);
    let funcs = numbered(100, |n| format!(r#"(export "{name}{n}" (func (param "r" (own 0))))"#));
    let ty = format!(r#"(type (instance (export "r" (type (sub resource))) {funcs}))"#);
    let imports = numbered(4000, |n| format!(r#"(import "i{n}" (instance (type 0)))"#));
    assert_too_much_work(&format!("{ty} {imports}"));

    let exports = numbered(100, |n| format!(r#"(export "{name}{n}" (type 0))"#));
    let instances = "(instance (instantiate 0))".repeat(4000);
    assert_too_much_work(&format!("(component (type u8) {exports}) {instances}"));
}

#[test]
fn components_that_double_are_refused() {
    let doubling = numbered(20, |n| {
        format!(
            "(component (alias outer 1 {n} (component))
                (instance (instantiate 0)) (instance (instantiate 0)))"
        )
    });
    assert_eq!(
        refusal(&format!("(component) {doubling} (instance (instantiate 20))")),
        Some(LoadError::TooMany { what: "component instances", max: 32 })
    );
}

#[test]
fn a_large_module_cannot_be_instantiated_again_and_again() {
    let module = format!("(core module {})", "(global i32 (i32.const 0))".repeat(5000));
    assert_too_much_work(&(module + &"(core instance (instantiate 0))".repeat(64)));
}

#[test]
fn code_that_compiles_to_far_more_than_its_size_is_refused() {
    let module = |contents: &str| format!("(core module {contents})");
    let locals = format!("(func (local {}))", "i64 ".repeat(29_000));
    assert_too_much_work(&module(&locals.repeat(230)));

    let nested = format!("(func {} {})", "block ".repeat(100_001), "end ".repeat(100_001));
    assert_too_much_work(&module(&nested));

    let (results, values) = ("i32 ".repeat(16), "i32.const 0 ".repeat(17));
    let branches = "local.get 0 br_if 0 ".repeat(60_000);
    let func = format!("(func (param i32) (result {results}) {values} {branches} unreachable)");
    assert_too_much_work(&module(&func));
}
