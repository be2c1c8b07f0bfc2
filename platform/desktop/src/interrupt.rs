//! Ctrl-C and SIGTERM, which mean the same.

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, LazyLock};

struct Handler {
    /// Whether a signal ends the process, as it does with no handler.
    is_fatal: Arc<AtomicBool>,
    /// The one that has come, or 0.
    signal: Arc<AtomicUsize>,
}

/// If it cannot be installed, a signal still ends the process, only with less said.
static HANDLER: LazyLock<Handler> = LazyLock::new(|| {
    let handler = Handler { is_fatal: Arc::new(true.into()), signal: Arc::default() };
    #[cfg(unix)]
    for signal in [signal_hook::consts::SIGINT, signal_hook::consts::SIGTERM] {
        let _ = signal_hook::flag::register_conditional_default(signal, handler.is_fatal.clone());
        let _ = signal_hook::flag::register_usize(signal, handler.signal.clone(), signal as usize);
    }
    // This asks the console. Through the C library's signals, Ctrl-C crashes under Wine.
    #[cfg(windows)]
    let _ = ctrlc::set_handler(|| {
        HANDLER.signal.store(1, SeqCst);
        end_if_due();
    });
    handler
});

/// From now on the command must look at [`has_come`], and end by itself.
pub(crate) fn catch() {
    HANDLER.is_fatal.store(false, SeqCst);
}

pub(crate) fn has_come() -> bool {
    HANDLER.signal.load(SeqCst) != 0
}

/// Has a signal wait for the end of `work`, which would leave something half done.
pub(crate) fn holding_off<T>(work: impl FnOnce() -> T) -> T {
    let was_fatal = HANDLER.is_fatal.swap(false, SeqCst);
    let outcome = work();
    HANDLER.is_fatal.store(was_fatal, SeqCst);
    end_if_due();
    outcome
}

/// Ends the process as the signal would have.
fn end_if_due() {
    if HANDLER.is_fatal.load(SeqCst) && has_come() {
        #[cfg(unix)]
        let _ = signal_hook::low_level::emulate_default_handler(HANDLER.signal.load(SeqCst) as i32);
        // `STATUS_CONTROL_C_EXIT`.
        #[cfg(windows)]
        std::process::exit(0xc000_013a_u32.cast_signed());
    }
}
