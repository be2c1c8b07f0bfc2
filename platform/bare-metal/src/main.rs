//! Plays a pack and a scenario on a board with no operating system, and logs through `defmt`.
//!
//! The debugger gives it one argument: the profile, then `+heap=BYTES` to use only so much of the
//! heap, `+record` to have it write `board.recording`, `+save` to end by writing `board.save`, and
//! `+resume` to go on from that. `run` builds it and starts it under QEMU.
#![no_std]
#![no_main]

extern crate alloc;

mod board;
mod heap;
mod journal;
mod regions;

use alloc::boxed::Box;
use core::error::Error;
use core::ffi::CStr;

use defmt::Display2Format;
use defmt_semihosting as _;
use pipit_core::platform::{DefmtFacade, Journal, Log};
use pipit_core::{Event, Level, Limits, Loader, Options, Pack, Save};
use pipit_reference::{Driver, Reference, Scenario};
use semihosting::process::exit;

use heap::HEAP;
use journal::DebuggerFile;

const SAVE: &CStr = c"board.save";

/// The same lines as `pipit run` prints.
struct Console;

impl Log for Console {
    fn event(&mut self, event: &Event<'_>) {
        if event.is_shown(Level::Info) {
            DefmtFacade.event(event);
        }
    }
}

struct Argument {
    limits: Limits,
    heap_bytes_max: usize,
    is_recorded: bool,
    saves: bool,
    resumes: bool,
}

fn main() -> ! {
    regions::paint_stack();
    let Some(argument) = argument() else {
        defmt::error!(
            "the argument must be `micro` or `handheld`, and may go on `+heap=BYTES+record+save+resume`"
        );
        exit(2)
    };
    HEAP.claim(regions::heap_for(&argument.limits, argument.heap_bytes_max));
    let outcome = play(argument).inspect_err(|error| defmt::error!("{}", Display2Format(error)));
    defmt::println!("stack: {=usize} bytes at most", regions::stack_high_water());
    exit(outcome.is_err().into())
}

fn argument() -> Option<Argument> {
    let arguments = semihosting::experimental::env::args::<64>().ok()?;
    let mut words = (&arguments).last()?.ok()?.split('+');
    let limits = match words.next()? {
        "micro" => Limits::MICRO,
        "handheld" => Limits::HANDHELD,
        _ => return None,
    };
    let mut argument = Argument {
        limits,
        heap_bytes_max: usize::MAX,
        is_recorded: false,
        saves: false,
        resumes: false,
    };
    for word in words {
        match word {
            "record" => argument.is_recorded = true,
            "save" => argument.saves = true,
            "resume" => argument.resumes = true,
            _ => argument.heap_bytes_max = word.strip_prefix("heap=")?.parse().ok()?,
        }
    }
    Some(argument)
}

fn play(
    Argument { limits, is_recorded, saves, resumes, .. }: Argument,
) -> Result<(), Box<dyn Error>> {
    let pack = Pack::open(regions::pack())?;
    let mut options = Options::read(&pack, limits)?;
    options.is_savable = saves;
    let platform = &mut *Box::new(Reference::new(pack, Console, &limits));
    platform.heap = Some(HEAP);
    if is_recorded {
        platform.journal = Some(Box::new(DebuggerFile::create(c"board.recording")?));
    }
    let mut driver = Driver::new(Scenario::parse("scenario", regions::scenario())?);

    let mut session = match resumes {
        true => Save::open(&journal::read(SAVE)?)?
            .resume(options)
            .finish(&mut driver.watching(platform))?,
        false => Loader::new(options).finish(&mut driver.watching(platform))?,
    };
    let loading_peak = HEAP.take_peak();
    driver.adopt_players(&session);
    if !resumes {
        session.run(&mut driver.watching(platform), limits.step_fuel);
    }
    while driver.advance(&mut session, platform)? {
        session.step(&mut driver.watching(platform), limits.step_fuel);
    }
    defmt::println!(
        "heap: {=usize} bytes, sum {=u64}, peak {=usize} ({=usize} while loading)",
        HEAP.size(),
        session.memory_sum().map_or(0, |sum| sum.total_bytes()),
        HEAP.take_peak(),
        loading_peak,
    );
    defmt::println!("{=u64} ticks, transcript {=u64:016x}", session.now(), session.transcript());
    if saves {
        let mut file = DebuggerFile::create(SAVE)?;
        session.save(platform, &mut |bytes| file.write(bytes))?;
        file.flush();
    }
    session.end(platform);
    Ok(())
}

/// Where `info` is never read, LTO drops the text and the formatting code of every panic.
#[panic_handler]
fn panic(info: &core::panic::PanicInfo<'_>) -> ! {
    if cfg!(feature = "panic-text") {
        defmt::error!("{}", Display2Format(info));
    } else {
        defmt::error!("it panicked; build with `--features panic-text` to see where");
    }
    exit(101)
}
