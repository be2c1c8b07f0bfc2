//! Reads the size of a function's frame from how it moves the stack pointer, which is global 0.
//!
//! LLVM begins a function with `global.get 0, i32.const N, i32.sub`, and ends it by setting the
//! global to a local and `N`. Code that uses the global in any other way has no fixed frame.

use super::operators::{Operator, op};

/// How far the last few operators match one of those sequences.
#[derive(Clone, Copy, Default)]
enum Seen {
    #[default]
    Nothing,
    /// The stack pointer has been read.
    Pointer,
    PointerAndSize(u32),
    /// The frame's address is on the operand stack.
    Lowered,
    LoweredAndMask(u32),
    /// The stack pointer as it was on entry is on the operand stack.
    Restored,
    Constant(u32),
}

#[derive(Default)]
pub(super) struct Frame {
    /// All that it takes, with the frames of the functions that were inlined into it.
    pub(super) bytes: u32,
    seen: Seen,
    /// The local in which a frame that is aligned further keeps the stack pointer.
    saved_in: Option<u32>,
    is_irregular: bool,
}

impl Frame {
    pub(super) fn is_fixed(&self) -> bool {
        !self.is_irregular
    }

    #[inline]
    pub(super) fn follow(&mut self, &Operator { code, immediate, .. }: &Operator<'_>) {
        self.seen = match (self.seen, code) {
            (Seen::Pointer, op::LOCAL_TEE) => {
                self.saved_in = Some(immediate);
                Seen::Pointer
            }
            (Seen::Pointer, op::I32_CONST) => Seen::PointerAndSize(immediate),
            (Seen::PointerAndSize(bytes), op::I32_SUB) => self.take(bytes),
            (Seen::PointerAndSize(bytes), op::I32_ADD) => self.take(bytes.wrapping_neg()),
            (Seen::Pointer | Seen::PointerAndSize(_), _) => self.give_up(),
            (Seen::Lowered, op::I32_CONST) => Seen::LoweredAndMask(immediate),
            (Seen::LoweredAndMask(mask), op::I32_AND) => self.take(!mask),
            (Seen::Lowered, op::LOCAL_TEE) => Seen::Lowered,
            (Seen::Lowered | Seen::Restored, op::GLOBAL_SET) => Seen::Nothing,
            (_, op::GLOBAL_SET) if immediate == 0 => self.give_up(),
            (_, op::GLOBAL_GET) if immediate == 0 => Seen::Pointer,
            (_, op::LOCAL_GET) if self.saved_in == Some(immediate) => Seen::Restored,
            (_, op::I32_CONST) => Seen::Constant(immediate),
            (Seen::Constant(bytes), op::I32_ADD) if bytes <= self.bytes => Seen::Restored,
            (Seen::Constant(bytes), op::I32_SUB) if bytes.wrapping_neg() <= self.bytes => {
                Seen::Restored
            }
            // A chain of tail calls is not bounded by the depth of calls.
            (_, op::RETURN_CALL | op::RETURN_CALL_INDIRECT) => self.give_up(),
            _ => Seen::Nothing,
        };
    }

    fn take(&mut self, bytes: u32) -> Seen {
        self.bytes = self.bytes.saturating_add(bytes);
        Seen::Lowered
    }

    fn give_up(&mut self) -> Seen {
        self.is_irregular = true;
        Seen::Nothing
    }
}
