//! A long copy or fill is done in pieces, and does what one instruction would.

use pipit_interp::Limits;

use crate::guest::limits;
use crate::tally::{charged, run};

const MEMORY_BYTES: u32 = 3 << 16;

/// Its `run` writes a pattern, runs `instruction`, and gives a hash of the memory.
fn module(instruction: &str) -> Vec<u8> {
    wat::parse_str(format!(
        r#"(module (memory 3) (func (export "run") (result i32) (local $at i32) (local $n i32) (local $hash i32)
            (loop $write
                (i32.store (local.get $at) (i32.mul (local.get $at) (i32.const 0x9e3779b1)))
                (br_if $write (i32.ne (local.tee $at (i32.add (local.get $at) (i32.const 4))) (i32.const {MEMORY_BYTES}))))
            {instruction}
            (loop $read
                (local.set $at (i32.sub (local.get $at) (i32.const 4)))
                (local.set $hash (i32.add (i32.mul (local.get $hash) (i32.const 31)) (i32.load (local.get $at))))
                (br_if $read (local.get $at)))
            (local.get $hash)))"#
    ))
    .unwrap()
}

#[test]
fn a_split_instruction_has_the_same_effect_and_costs_about_the_same() {
    let small_pieces = limits(|it| it.piece_fuel_max = 9000);
    let rest_charged = charged(&module(""), &small_pieces, u64::MAX).unwrap().fuel;
    let rest_run = run(&module("")).unwrap().fuel;
    let spans: [(u32, u32, u32); 14] = [
        (0, 0, 0),
        (5, 9, 32_768),
        (9, 5, 32_769),
        (1, 0, 100_001),
        (0, 1, 100_001),
        (70_000, 300, 65_536),
        (300, 70_000, 98_304),
        (0, 0, MEMORY_BYTES),
        (1, 0, MEMORY_BYTES),
        (0, 1, MEMORY_BYTES),
        (MEMORY_BYTES, 0, 40_000),
        (16, 16, u32::MAX - 8),
        (u32::MAX - 8, 0, 40_000),
        (0, u32::MAX - 8, 40_000),
    ];
    for (index, (to, from, bytes)) in spans.into_iter().enumerate() {
        // The pass can see that a length is short, can test it in a local, or knows nothing of it.
        let lengths = [
            format!("(i32.const {bytes})"),
            format!("(local.tee $n (i32.const {bytes}))"),
            format!("(i32.add (local.get $n) (i32.const {bytes}))"),
        ];
        for (turn, name) in ["copy", "fill", "copy"].into_iter().enumerate() {
            let length = &lengths[(index + turn) % lengths.len()];
            let instruction =
                format!("(memory.{name} (i32.const {to}) (i32.const {from}) {length})");
            let module = module(&instruction);
            let (whole, split) = (run(&module).unwrap(), charged(&module, &small_pieces, 5000));
            let split = split.unwrap_or_else(|| panic!("{instruction} is one piece"));
            assert_eq!(split.result, whole.result, "{instruction}");
            if whole.result.is_some() {
                let (split, whole) = (split.fuel - rest_charged, whole.fuel - rest_run);
                assert!(split.abs_diff(whole) < 100 + whole / 100, "{instruction}: {split}");
            }
        }
    }
}

#[test]
fn a_module_may_both_copy_and_fill_over_other_operands() {
    let module = module(
        "(local.set $n (i32.const 50000)) (i32.add (local.get $n) (i32.const 1)) (local.get $n)
        (memory.fill (i32.const 7) (i32.const 1) (local.get $n))
        (memory.copy (i32.const 90000) (i32.const 0) (local.get $n))
        (memory.fill (i32.const 9) (i32.const 2) (local.tee $n (i32.const 3)))
        i32.mul local.set $hash",
    );
    let split = charged(&module, &Limits::default(), u64::MAX).unwrap();
    assert_eq!(split.result, run(&module).unwrap().result);
    assert!(split.result.is_some());
}
