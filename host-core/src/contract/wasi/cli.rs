//! `wasi:cli`: no environment, no arguments, no terminal, and standard streams that lead to the log.

use core::iter::{Empty, empty};

use pipit_interp::{Component, ListOf, Own, Resource};

use super::io::{InputStream, OutputStream};
use super::resources;
use crate::base::Fault;
use crate::contract::host::Host;
use crate::contract::import::{Caller, Interface, Plain, import};
use crate::realm::Stream;

resources! {
    TerminalInput = "terminal-input" of "wasi:cli/terminal-input@0.2.0";
    TerminalOutput = "terminal-output" of "wasi:cli/terminal-output@0.2.0";
}

const STDOUT_NAME: &str = "wasi:cli/stdout@0.2.0";
const STDERR_NAME: &str = "wasi:cli/stderr@0.2.0";

pub(super) const ENVIRONMENT: Interface = Interface::new(
    "wasi:cli/environment@0.2.0",
    &[
        import!("get-environment", empty_list::<(&str, &str)>),
        import!("get-arguments", empty_list::<&str>),
        import!("initial-cwd", none::<&str>),
    ],
);
pub(super) const EXIT: Interface = Interface::new(
    "wasi:cli/exit@0.2.0",
    &[import!("exit", exit::<Result<(), ()>>), import!("exit-with-code", exit::<u8>)],
);
pub(super) const STDIN: Interface =
    Interface::new("wasi:cli/stdin@0.2.0", &[import!("get-stdin", get_stdin)]);
pub(super) const STDOUT: Interface =
    Interface::new(STDOUT_NAME, &[import!("get-stdout", get_output::<{ Stream::Stdout as u64 }>)]);
pub(super) const STDERR: Interface =
    Interface::new(STDERR_NAME, &[import!("get-stderr", get_output::<{ Stream::Stderr as u64 }>)]);
pub(super) const TERMINAL_INPUT: Interface =
    Interface::new(TerminalInput::INTERFACE, &[]).with_resources(&[TerminalInput::NAME]);
pub(super) const TERMINAL_OUTPUT: Interface =
    Interface::new(TerminalOutput::INTERFACE, &[]).with_resources(&[TerminalOutput::NAME]);
pub(super) const TERMINAL_STDIN: Interface = Interface::new(
    "wasi:cli/terminal-stdin@0.2.0",
    &[import!("get-terminal-stdin", none::<Own<TerminalInput>>)],
);
pub(super) const TERMINAL_STDOUT: Interface = Interface::new(
    "wasi:cli/terminal-stdout@0.2.0",
    &[import!("get-terminal-stdout", none::<Own<TerminalOutput>>)],
);
pub(super) const TERMINAL_STDERR: Interface = Interface::new(
    "wasi:cli/terminal-stderr@0.2.0",
    &[import!("get-terminal-stderr", none::<Own<TerminalOutput>>)],
);

/// Whether a half can get hold of a stream to write to.
pub(crate) fn writes(half: &Component) -> bool {
    half.imports(STDOUT_NAME, "get-stdout") || half.imports(STDERR_NAME, "get-stderr")
}

pub(super) fn empty_list<T>(_: &mut Host<'_>, _: Caller, (): ()) -> Plain<ListOf<Empty<T>>> {
    Ok(ListOf(empty()))
}

fn none<T>(_: &mut Host<'_>, _: Caller, (): ()) -> Plain<Option<T>> {
    Ok(None)
}

fn exit<Status>(_: &mut Host<'_>, _: Caller, _: (Status,)) -> Plain<()> {
    Err(Fault::Sandbox(
        "it called `exit`, and a mod has no process to end; return from the hook instead",
    ))
}

fn get_stdin(_: &mut Host<'_>, _: Caller, (): ()) -> Plain<Own<InputStream>> {
    Ok(Own::new(0))
}

fn get_output<const STREAM: u64>(_: &mut Host<'_>, _: Caller, (): ()) -> Plain<Own<OutputStream>> {
    Ok(Own::new(STREAM))
}
