//! Warns of a floating-point state under which a session plays as it does nowhere else.

use core::hint::black_box;

use super::draft::Draft;
use super::steps::Outcome;
use crate::platform::Services;

impl Draft {
    pub(super) fn check_float_state(&mut self, services: &mut Services<'_>) -> Outcome {
        // Safe code cannot read the state, so this halves two subnormals. Both are ties, which go
        // to 2. Flushing gives 0, and any other rounding gives 1 or 3 for one of them.
        let half = |bits| (f32::from_bits(black_box(bits)) * 0.5).to_bits();
        if half(3) != 2 || half(5) != 2 {
            self.warn(
                services,
                format_args!(
                    "this thread's floating-point state changes how mods play; \
                     turn flush-to-zero off, and round to nearest"
                ),
            );
        }
        Ok(())
    }
}
