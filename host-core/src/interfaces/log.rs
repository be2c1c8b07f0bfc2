//! `log`: a half's own lines.

use pipit_interp::{Text, cases};

use super::{Caller, Interface, Plain, import};
use crate::Level;
use crate::session::Host;

pub(crate) const LOG: Interface = Interface::new("ironlark:host/log@0.1.0", &[import!("log", log)]);

cases!(Enum Level { "trace" Trace, "debug" Debug, "info" Info, "warn" Warn, "error" Error });

fn log(host: &mut Host<'_>, caller: Caller, (level, message): (Level, Text<'_>)) -> Plain<()> {
    let mut buffer = core::mem::take(&mut host.state.line_buffer);
    // A line that will be dropped is not paid for, so it is not read either.
    let room = if host.may_log(caller.half) { &mut buffer[..] } else { &mut [] };
    let logged =
        message.read(room).map(|line| host.log(caller.half, level, line.text, line.is_whole));
    host.state.line_buffer = buffer;
    Ok(logged?)
}
