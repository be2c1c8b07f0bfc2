//! `log`: a half's own lines.

use pipit_interp::{Text, cases};

use crate::contract::host::Host;
use crate::contract::import::{Caller, Interface, Plain, import};
use crate::event::Level;

pub(crate) const LOG: Interface = Interface::new("ironlark:host/log@0.1.0", &[import!("log", log)]);

cases!(Enum Level { "trace" Trace, "debug" Debug, "info" Info, "warn" Warn, "error" Error });

fn log(host: &mut Host<'_>, caller: Caller, (level, message): (Level, Text<'_>)) -> Plain<()> {
    // A line that will be dropped is not paid for, so it is not read either.
    let buffer = if host.realms.may_log(caller.half) { &mut *host.line_buffer } else { &mut [] };
    let line = message.read(buffer)?;
    host.realms.log(&mut host.cx, caller.half, level, line.text, line.is_whole);
    Ok(())
}
