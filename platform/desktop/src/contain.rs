//! Turns a panic into an error, for libraries that report a bad file or a missing display by one.

use std::cell::Cell;
use std::panic::{self, AssertUnwindSafe};
use std::sync::Once;

thread_local! {
    static IS_CONTAINED: Cell<bool> = const { Cell::new(false) };
}

/// Gives the message of a panic in `work`, which is not printed. Nothing that `work` changes may be
/// used after one.
pub(crate) fn contain<T>(work: impl FnOnce() -> T) -> Result<T, String> {
    static HOOK: Once = Once::new();
    HOOK.call_once(|| {
        let print = panic::take_hook();
        panic::set_hook(Box::new(move |info| {
            if !IS_CONTAINED.get() {
                print(info);
            }
        }));
    });
    IS_CONTAINED.set(true);
    match (panic::catch_unwind(AssertUnwindSafe(work)), IS_CONTAINED.replace(false)) {
        (Ok(value), _) => Ok(value),
        (Err(payload), false) => panic::resume_unwind(payload),
        (Err(payload), true) => {
            let fixed = payload.downcast_ref::<&str>().map(ToString::to_string);
            Err(fixed.or_else(|| payload.downcast_ref().cloned()).unwrap_or_default())
        }
    }
}

/// From inside [`contain`], has later panics be the bugs that they are.
#[cfg(any(test, feature = "play"))]
pub(crate) fn stop_containing() {
    IS_CONTAINED.set(false);
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_panic_is_an_error_until_containing_stops() {
        assert_eq!(
            contain(|| panic!("{} bits", 1 + u8::from(IS_CONTAINED.get()))),
            Err::<(), _>("2 bits".into())
        );
        let late = || {
            stop_containing();
            panic!("a bug");
        };
        assert!(panic::catch_unwind(|| contain::<()>(late)).is_err());
    }
}
