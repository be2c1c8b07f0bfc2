//! Links all that a port calls in the core, and no platform, to show the core's size on a Cortex-M.
//!
//! It is for `size` and `cargo bloat`, and does nothing when it is run.
#![no_std]
#![no_main]

use core::fmt::Display;
use core::hint::black_box;

use pipit_core::platform::Content;
use pipit_core::{Control, Event, LoadError, Loader, Options, Pack, Session};

#[global_allocator]
static HEAP: embedded_alloc::TlsfHeap = embedded_alloc::TlsfHeap::empty();

// The heap's lock is in this crate.
use cortex_m as _;

/// The linker keeps each function whose address may be used, with every argument unknown.
macro_rules! keep {
    ($($function:expr),* $(,)?) => { $(black_box($function as *const ());)* };
}

#[cortex_m_rt::entry]
fn reset() -> ! {
    keep!(Pack::open, as_content, Options::read, Loader::new, Loader::step, Loader::cancel);
    keep!(Session::step, Session::tick, Session::run, Session::restart_failed, Session::end);
    keep!(Session::join, Session::leave, Session::set_control, Session::rebind, Session::set_aim);
    keep!(Session::press_use, Session::steer, Session::place, Session::transcript);
    keep!(<Event<'_> as Display>::fmt, <LoadError as Display>::fmt, str::parse::<Control>);
    #[cfg(feature = "game")]
    {
        use pipit_core::platform::GameHalf;
        keep!(
            GameHalf::subscribe,
            GameHalf::raise,
            GameHalf::request,
            GameHalf::answer,
            GameHalf::log,
            GameHalf::charge
        );
    }
    #[cfg(feature = "net")]
    {
        use pipit_core::net::{Greeting, Parting};
        keep!(
            Greeting::new,
            Greeting::step,
            Session::enter,
            Session::parting,
            <Parting as Display>::fmt
        );
    }
    #[cfg(feature = "save")]
    {
        use pipit_core::{Resumer, Save, platform::FlightRecorder};
        keep!(Session::save, Save::open, Save::resume, Resumer::step, Resumer::cancel);
        keep!(FlightRecorder::<&mut [u8]>::write_out);
    }
    panic!()
}

fn as_content<'a>(pack: &'a Pack<'_>) -> &'a dyn Content {
    pack
}

#[panic_handler]
fn panic(_: &core::panic::PanicInfo<'_>) -> ! {
    semihosting::process::exit(101)
}
