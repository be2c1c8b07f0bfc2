//! What each operator costs. wasmi adds what a bulk instruction moves, and a function's locals.

use wasmi::OperatorCost;

use crate::fit::operators::op::*;

/// What wasmi takes for a charge with no `nop` in it.
pub(super) const EMPTY_CHARGE: u32 = 1;
/// What each `nop` adds. A higher price would round charges up further, and a lower take more bytes.
pub(super) const PER_NOP: u32 = 4;

/// Most operators cost 1. The others compile to nothing, or take as long as many.
pub(crate) fn price(code: u16) -> u32 {
    match code {
        NOP | DROP | BLOCK | LOOP | ELSE | END | RETURN | UNREACHABLE => 0,
        BR | BR_IF | BR_TABLE => 4,
        CALL | RETURN_CALL => 24,
        CALL_INDIRECT | RETURN_CALL_INDIRECT => 28,
        MEMORY_INIT | MEMORY_COPY | MEMORY_FILL | TABLE_INIT | TABLE_COPY | TABLE_FILL => 24,
        MEMORY_GROW => 48,
        // A table can grow by one element at a time, and each time the meter looks at every region.
        TABLE_GROW => 144,
        I32_DIV_S..=I32_REM_U | I64_DIV_S..=I64_REM_U | F32_DIV | F64_DIV => 4,
        I64_ADD128..=I64_MUL_WIDE_U => 4,
        // Without `std` these are done in software.
        F32_CEIL..=F32_NEAREST | F64_CEIL..=F64_NEAREST => 4,
        F32_SQRT | F64_SQRT => 28,
        _ => 1,
    }
}

/// The prices for an engine that is given only charged code.
pub(crate) fn engine_prices() -> OperatorCost {
    // wasmi has no table of zeros, and no way to walk its own.
    macro_rules! free {
        ($($operator:ident)*) => {
            OperatorCost { nop: PER_NOP as u8, $($operator: 0,)* ..OperatorCost::default() }
        };
    }
    free! {
        if_ br br_if br_table call call_indirect select local_get local_set local_tee global_get
        global_set i32_load i64_load f32_load f64_load i32_load8_s i32_load8_u i32_load16_s
        i32_load16_u i64_load8_s i64_load8_u i64_load16_s i64_load16_u i64_load32_s i64_load32_u
        i32_store i64_store f32_store f64_store i32_store8 i32_store16 i64_store8 i64_store16
        i64_store32 memory_size memory_grow i32_const i64_const f32_const f64_const i32_eqz i32_eq
        i32_ne i32_lt_s i32_lt_u i32_gt_s i32_gt_u i32_le_s i32_le_u i32_ge_s i32_ge_u i64_eqz
        i64_eq i64_ne i64_lt_s i64_lt_u i64_gt_s i64_gt_u i64_le_s i64_le_u i64_ge_s i64_ge_u f32_eq
        f32_ne f32_lt f32_gt f32_le f32_ge f64_eq f64_ne f64_lt f64_gt f64_le f64_ge i32_clz i32_ctz
        i32_popcnt i32_add i32_sub i32_mul i32_div_s i32_div_u i32_rem_s i32_rem_u i32_and i32_or
        i32_xor i32_shl i32_shr_s i32_shr_u i32_rotl i32_rotr i64_clz i64_ctz i64_popcnt i64_add
        i64_sub i64_mul i64_div_s i64_div_u i64_rem_s i64_rem_u i64_and i64_or i64_xor i64_shl
        i64_shr_s i64_shr_u i64_rotl i64_rotr f32_abs f32_neg f32_ceil f32_floor f32_trunc
        f32_nearest f32_sqrt f32_add f32_sub f32_mul f32_div f32_min f32_max f32_copysign f64_abs
        f64_neg f64_ceil f64_floor f64_trunc f64_nearest f64_sqrt f64_add f64_sub f64_mul f64_div
        f64_min f64_max f64_copysign i32_wrap_i64 i32_trunc_f32_s i32_trunc_f32_u i32_trunc_f64_s
        i32_trunc_f64_u i64_extend_i32_s i64_extend_i32_u i64_trunc_f32_s i64_trunc_f32_u
        i64_trunc_f64_s i64_trunc_f64_u f32_convert_i32_s f32_convert_i32_u f32_convert_i64_s
        f32_convert_i64_u f32_demote_f64 f64_convert_i32_s f64_convert_i32_u f64_convert_i64_s
        f64_convert_i64_u f64_promote_f32 i32_reinterpret_f32 i64_reinterpret_f64
        f32_reinterpret_i32 f64_reinterpret_i64 i32_extend8_s i32_extend16_s i64_extend8_s
        i64_extend16_s i64_extend32_s i32_trunc_sat_f32_s i32_trunc_sat_f32_u i32_trunc_sat_f64_s
        i32_trunc_sat_f64_u i64_trunc_sat_f32_s i64_trunc_sat_f32_u i64_trunc_sat_f64_s
        i64_trunc_sat_f64_u ref_null ref_is_null ref_func typed_select return_call
        return_call_indirect memory_init data_drop memory_copy memory_fill table_init elem_drop
        table_copy table_fill table_get table_set table_grow table_size i64_add128 i64_sub128
        i64_mul_wide_s i64_mul_wide_u
    }
}
