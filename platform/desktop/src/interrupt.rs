//! Ctrl-C and SIGTERM, which mean the same.

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, LazyLock};

use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::{flag, low_level};

struct Handler {
    /// Whether a signal ends the process, as it does with no handler.
    is_fatal: Arc<AtomicBool>,
    /// The one that has come, or 0.
    signal: Arc<AtomicUsize>,
}

static HANDLER: LazyLock<Handler> = LazyLock::new(|| {
    let handler = Handler { is_fatal: Arc::new(true.into()), signal: Arc::default() };
    for signal in [SIGINT, SIGTERM] {
        // Without a handler the signal still ends the process, only with less said.
        let _ = flag::register_conditional_default(signal, handler.is_fatal.clone());
        let _ = flag::register_usize(signal, handler.signal.clone(), signal as usize);
    }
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
    if was_fatal && has_come() {
        let _ = low_level::emulate_default_handler(HANDLER.signal.load(SeqCst) as i32);
    }
    outcome
}
