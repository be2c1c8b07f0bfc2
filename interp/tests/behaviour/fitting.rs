//! The pass changes what a guest takes, and nothing that it does.

use pipit_interp::{
    Compiler, Component, Fit, Limits, LoadError, Progress, Signature, StackFit, Trap, Validated,
};

use crate::differential;
use crate::guest::{Guest, limits, link};

const KIB: u32 = 1 << 10;
const MIB: u32 = 1 << 20;
const PAGE: u64 = 1 << 16;
const OUT_OF_BOUNDS: Trap = Trap::Instruction("out of bounds memory access");

/// Laid out as Rust lays a guest out. `run(n)` has this body, and `$descend(n)` takes `n` frames of 1 KiB.
fn rust_like(body: &str) -> String {
    format!(
        r#"(component
        (core module $m
            (memory (export "memory") 17)
            (global $sp (mut i32) (i32.const 0x100000))
            (data (i32.const 0x100000) "data")
            (func $descend (param $n i32) (result i32) (local $frame i32)
                (global.set $sp (local.tee $frame (i32.sub (global.get $sp) (i32.const 1024))))
                (i32.store (local.get $frame) (local.get $n))
                (if (i32.gt_u (local.get $n) (i32.const 1))
                    (then (drop (call $descend (i32.sub (local.get $n) (i32.const 1))))))
                (global.set $sp (i32.add (local.get $frame) (i32.const 1024)))
                (i32.load (local.get $frame)))
            (func (export "run") (param $n i32) (result i32) {body})
            (func (export "deep") (param i32) (result i32) (call $descend (local.get 0)))
            (func (export "realloc") (param i32 i32 i32 i32) (result i32)
                (select (i32.const 0x100100) (local.get 2) (local.get 3)))
            (func (export "echo") (param i32 i32) (result i32)
                (i32.store (i32.const 0x100010) (local.get 0))
                (i32.store (i32.const 0x100014) (local.get 1))
                (i32.const 0x100010)))
        (core instance $m (instantiate $m))
        (alias core export $m "memory" (core memory $memory))
        (alias core export $m "realloc" (core func $realloc))
        (func (export "run") (param "n" u32) (result u32) (canon lift (core func $m "run")))
        (func (export "deep") (param "n" u32) (result u32) (canon lift (core func $m "deep")))
        (func (export "echo") (param "text" string) (result string)
            (canon lift (core func $m "echo") (memory $memory) (realloc $realloc))))"#
    )
}

fn compile(
    text: &str,
    limits: &Limits,
    choose: impl FnOnce(&mut Fit, &Component),
) -> Result<Component, LoadError> {
    let bytes = wat::parse_str(text).unwrap_or_else(|error| panic!("{error}"));
    let (validated, mut fit) = (Validated::new(&bytes, limits)?, Fit::default());
    choose(&mut fit, validated.component());
    Compiler::new(limits)?.compile(validated, &fit)
}

fn only_run(fit: &mut Fit, component: &Component) {
    fit.exports = Some(vec![component.export("", "run", &Signature::ANY).unwrap()]);
}

fn with_stack(text: &str, stack: StackFit) -> Component {
    compile(text, &Limits::default(), |fit, _| fit.stack = stack).unwrap()
}

fn cut(body: &str) -> Guest {
    Guest::of(with_stack(&rust_like(body), StackFit::Cut { bytes: 16 * KIB }))
}

#[test]
fn random_programs_agree_with_bare_wasmi() {
    let seeds = std::env::var("FIT_SEEDS").map_or(300, |count| count.parse().unwrap());
    let mut traps = Vec::new();
    for seed in 0..seeds {
        let mut input = vec![0; 8 << 10];
        fastrand::Rng::with_seed(seed).fill(&mut input);
        let outcome = std::panic::catch_unwind(|| differential::compare(&input).unwrap());
        traps.extend(outcome.unwrap_or_else(|_| panic!("seed {seed} failed")));
    }
    let count = |trap: Option<String>| traps.iter().filter(|it| **it == trap).count() as u64;
    let [returned, out_of_bounds] = [None, Some(OUT_OF_BOUNDS.to_string())].map(count);
    assert!(returned > seeds && out_of_bounds > seeds / 10, "{returned} and {out_of_bounds}");
}

#[test]
fn a_cut_stack_takes_only_what_is_kept() {
    let component = with_stack(
        &rust_like("(i32.load (i32.const 0x100000))"),
        StackFit::Cut { bytes: 16 * KIB },
    );
    let stack = component.stack().unwrap();
    assert_eq!((stack.bytes, stack.linked_bytes, stack.is_cut()), (16 * KIB, MIB, true));
    assert_eq!(component.memory_bytes(), PAGE + u64::from(16 * KIB));
    let mut guest = Guest::of(component);
    assert_eq!(guest.instance.memory_reserved(), PAGE + u64::from(16 * KIB));
    assert_eq!(guest.call("run", &(0u32,)), Ok(u32::from_le_bytes(*b"data")));
}

#[test]
fn a_stack_that_runs_out_is_named_whether_it_is_cut_or_whole() {
    for (fit, frames) in [(StackFit::Cut { bytes: 16 * KIB }, 16u32), (StackFit::Whole, 1024)] {
        let deep = limits(|it| it.call_depth_max = 2000);
        let component =
            compile(&rust_like("(i32.load (i32.const -4))"), &deep, |it, _| it.stack = fit)
                .unwrap();
        let stack = component.stack().unwrap();
        let mut guest = Guest::of(component);
        assert_eq!(guest.call("deep", &(frames,)), Ok(frames));
        assert_eq!(guest.call::<u32>("deep", &(frames + 1,)), Err(Trap::OutOfStack(stack)));
        guest.restart();
        assert_eq!(guest.call::<u32>("run", &(0u32,)), Err(OUT_OF_BOUNDS));
    }
}

#[test]
fn a_stack_at_the_last_address_is_named_too() {
    let text = rust_like("unreachable").replace(" 17)", " 65536)").replace("0x100000", "-16");
    let component = with_stack(&text, StackFit::Cut { bytes: 0 });
    let stack = component.stack().unwrap();
    assert_eq!(Guest::of(component).call::<u32>("deep", &(1u32,)), Err(Trap::OutOfStack(stack)));
}

#[test]
fn an_address_under_the_floor_traps() {
    let mut guest = cut("(i32.load8_u (local.get $n))");
    assert_eq!(guest.call("run", &(MIB - 16 * KIB,)), Ok(0u32));
    for address in [0, MIB - 16 * KIB - 1, MIB + PAGE as u32, u32::MAX] {
        assert_eq!(guest.call::<u32>("run", &(address,)), Err(OUT_OF_BOUNDS), "{address}");
        guest.restart();
    }
}

#[test]
fn empty_slices_may_point_under_the_floor() {
    let body = "(memory.copy (i32.const 1) (i32.const 4) (local.get $n))
        (memory.fill (i32.const 1) (i32.const 0) (local.get $n)) (i32.const 7)";
    let mut guest = cut(body);
    for text in ["", "a text"] {
        guest.begin("echo", &(text,)).unwrap();
        guest.expect(Progress::Returned);
        let echo: pipit_interp::Text<'_> = guest.instance.result().unwrap();
        assert_eq!(echo.read(&mut [0; 16]).unwrap().text, text);
        guest.finish().unwrap();
    }
    assert_eq!(guest.call("run", &(0u32,)), Ok(7u32));
    assert_eq!(guest.call::<u32>("run", &(1u32,)), Err(OUT_OF_BOUNDS));
}

#[test]
fn a_guest_counts_the_pages_that_it_was_linked_with() {
    let mut guest =
        cut("(i32.add (i32.mul (memory.grow (local.get $n)) (i32.const 100)) (memory.size))");
    let mut grow = |pages: u32| guest.call::<u32>("run", &(pages,)).map(|it| it as i32);
    assert_eq!([grow(0), grow(2)], [Ok(1717), Ok(1719)]);
    for refused in [65_536 - 18, 65_536, 65_537, u32::MAX] {
        assert_eq!(grow(refused), Ok(-100 + 19), "{refused}");
    }
}

#[test]
fn a_stack_keeps_all_that_its_calls_can_reach() {
    let kept = |body: &str, depth: u32| {
        let component =
            compile(&rust_like(body), &limits(|it| it.call_depth_max = depth), |fit, component| {
                only_run(fit, component);
                fit.stack = StackFit::Reachable { margin_bytes: 4 * KIB };
            });
        component.unwrap()
    };
    let bytes = |body, depth| kept(body, depth).stack().unwrap().bytes;
    let recursion = "(call $descend (local.get $n))";
    assert_eq!(bytes(recursion, 101), 105 * KIB);
    assert_eq!(Guest::of(kept(recursion, 101)).call("run", &(100u32,)), Ok(100u32));
    assert_eq!(bytes(recursion, 1024), MIB);
    let indirect = "(call_indirect (param i32) (result i32) (local.get $n) (i32.const 0)))
        (table funcref (elem $descend)) (func";
    assert_eq!(bytes(indirect, 101), 105 * KIB);
    let aligned = "(local $saved i32)
        (global.set $sp (i32.and (i32.sub (local.tee $saved (global.get $sp)) (i32.const 64)) (i32.const -64)))
        (global.set $sp (local.get $saved)) (i32.const 0)";
    assert_eq!(bytes(aligned, 101), 4 * KIB + 128);
    let of_any_size = "(global.set $sp (i32.sub (global.get $sp) (local.get $n))) (i32.const 0)";
    assert_eq!(bytes(of_any_size, 101), MIB);
}

#[test]
fn only_a_stack_under_all_data_of_the_only_memory_is_cut() {
    let is_cut = |from: &str, to: &str| {
        let text = rust_like("(i32.const 0)").replacen(from, to, 1);
        with_stack(&text, StackFit::Cut { bytes: 16 * KIB })
            .stack()
            .is_some_and(|stack| stack.is_cut())
    };
    assert!(is_cut("", ""));
    assert!(!is_cut("(data (i32.const 0x100000)", "(data (i32.const 1024)"));
    assert!(!is_cut(
        "(data (i32.const 0x100000)",
        "(data (i32.add (i32.const 0x100000) (i32.const 0))"
    ));
    assert!(!is_cut("(i32.const 0x100000))", "(i32.const 0x10000))"));
    assert!(!is_cut("(global $sp", "(memory 1) (global $sp"));
    let beside = |more: &str| is_cut("(alias core", &format!("{more} (alias core"));
    assert!(!beside("(core instance (instantiate $m))"));
    assert!(!beside("(core module $other (memory 1)) (core instance (instantiate $other))"));
    let writing_at = |address: u32| {
        format!(
            r#"(core module $other (import "" "memory" (memory 17)) (data (i32.const {address}) "a"))
            (core instance (instantiate $other (with "" (instance $m))))"#
        )
    };
    assert_eq!([beside(&writing_at(MIB)), beside(&writing_at(0))], [true, false]);
}

#[test]
fn a_glance_finds_the_first_memory_in_a_few_short_reads() {
    let glance = |bytes: &[u8]| {
        let mut bytes_read = 0;
        let found = pipit_interp::first_memory_bytes(bytes.len() as u64, &mut |at, into| {
            bytes_read += into.len();
            into.copy_from_slice(&bytes[at as usize..][..into.len()]);
            true
        });
        assert!(bytes_read <= 12 << 10);
        found
    };
    let of_text = |text: &str| glance(&wat::parse_str(text).unwrap());
    assert_eq!(of_text(&rust_like("unreachable")), Some(17 * PAGE));
    let nested = "(component (core module (func)) (component (instance) (core module (memory 3))))";
    assert_eq!([of_text(nested), of_text("(component (instance))")], [Some(3 * PAGE), None]);
    let whole = wat::parse_str(nested).unwrap();
    assert!((0..whole.len()).all(|length| glance(&whole[..length]).is_none()));
    assert_eq!(glance(&[0; 100_000]), None);
}

#[test]
fn a_spare_page_lets_a_memory_grow_once_where_it_is() {
    let text = rust_like("(memory.grow (i32.const 1))");
    let reserved = |has_spare_page| {
        let component =
            compile(&text, &Limits::default(), |fit, _| fit.has_spare_page = has_spare_page);
        let mut guest = Guest::of(component.unwrap());
        assert_eq!(guest.call("run", &(0u32,)), Ok(17u32));
        guest.instance.memory_reserved()
    };
    assert_eq!([reserved(false), reserved(true)], [34 * PAGE, 18 * PAGE]);

    let only_a_stack = text.replace(" 17)", " 16)").replace(r#""data""#, "");
    let component = compile(&only_a_stack, &Limits::default(), |fit, _| {
        (fit.has_spare_page, fit.stack) = (true, StackFit::Cut { bytes: KIB });
    });
    assert_eq!(Guest::of(component.unwrap()).call("run", &(0u32,)), Ok(16u32));
}

#[test]
fn exports_that_are_not_wanted_take_no_code() {
    let text = rust_like("(i32.const 0)").replace(
        "(i32.const 0x100010)))",
        &format!("{} (i32.const 0)))", "(drop (memory.size))".repeat(5000)),
    );
    let held = |choose: fn(&mut Fit, &Component)| {
        let mut component = None;
        let heap = allocation_counter::measure(|| {
            component = compile(&text, &Limits::default(), choose).ok()
        });
        (heap.bytes_current, component.unwrap().export("", "echo", &Signature::ANY).is_ok())
    };
    let [(all, has_echo), (fewer, still_has_echo)] = [held(|_, _| {}), held(only_run)];
    assert!(has_echo && !still_has_echo && fewer + 10_000 < all, "{fewer} of {all}");
}

#[test]
fn the_authors_module_is_validated_and_not_what_the_pass_makes_of_it() {
    let uncalled =
        rust_like("(i32.const 0)").replace("(call $descend (local.get 0))", "(i64.const 0)");
    let byte_pages = rust_like("(i32.const 0)").replace(" 17)", " 17 (pagesize 1))");
    // The pass appends globals, so this index would come to name one.
    let past_the_globals = rust_like("(global.get 1)");
    for text in [uncalled, byte_pages, past_the_globals] {
        let outcome = compile(&text, &Limits::default(), |fit, component| {
            only_run(fit, component);
            fit.stack = StackFit::Cut { bytes: 16 * KIB };
        });
        assert!(matches!(outcome, Err(LoadError::Invalid(_))));
    }
}

#[test]
fn components_of_one_compiler_share_the_stack_for_realloc() {
    let (bytes, limits) =
        (wat::parse_str(rust_like("(loop br 0) unreachable")).unwrap(), Limits::default());
    let mut compiler = Compiler::new(&limits).unwrap();
    let mut guests = Vec::with_capacity(3);
    let heap = allocation_counter::measure(|| {
        let mut compile = || compiler.compile(Validated::new(&bytes, &limits)?, &Fit::default());
        guests.extend((0..3).map(|_| link(compile().unwrap())));
    });
    assert_eq!(heap.bytes_current / i64::from(limits.stack_bytes), 3);
    drop(compiler);

    let mut guests: Vec<_> = guests.into_iter().map(Guest::linked).collect();
    guests.iter_mut().for_each(|guest| guest.finish().unwrap());
    let heap = allocation_counter::measure(|| {
        for guest in &mut guests {
            assert_eq!(guest.call("deep", &(1u32,)), Ok(1u32));
            guest.begin("run", &(0u32,)).unwrap();
            assert_eq!(
                guest.instance.run(guest.instance.fuel_spent() + 1000),
                Ok(Progress::OutOfFuel)
            );
        }
    });
    assert_eq!(heap.count_total, 0);
}
