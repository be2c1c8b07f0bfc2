//! `wasi:io`: streams, and waiting. A pollable's representation is the tick at which it is ready.

use pipit_interp::{Borrow, Function, Instance, List, ListOf, Own, Resource, Signature, cases};

use super::{never_callable, resources};
use crate::base::{Fault, cost};
use crate::contract::host::Host;
use crate::contract::import::{Caller, Interface, Plain, import};
use crate::realm::Stream;

/// The most that one write takes.
const WRITE_BYTES_MAX: u64 = 4096;
/// The most pollables in one `poll`.
const POLL_MAX: usize = 32;

resources! {
    IoError = "error" of "wasi:io/error@0.2.0";
    Pollable = "pollable" of "wasi:io/poll@0.2.0";
    InputStream = "input-stream" of "wasi:io/streams@0.2.0";
    OutputStream = "output-stream" of "wasi:io/streams@0.2.0";
}

pub(super) const ERROR: Interface =
    Interface::new(IoError::INTERFACE, &[never_callable("[method]*")])
        .with_resources(&[IoError::NAME]);

pub(super) const POLL: Interface = Interface::new(
    Pollable::INTERFACE,
    &[
        import!("[method]pollable.ready", ready),
        Function::new("[method]pollable.block", Signature::of::<(Borrow<Pollable>,), ()>(), block),
        Function::new("poll", Signature::of::<(Pollables<'_>,), List<'_, u32>>(), poll),
    ],
)
.with_resources(&[Pollable::NAME]);

pub(super) const STREAMS: Interface = Interface::new(
    OutputStream::INTERFACE,
    &[
        import!("[method]input-stream.read", closed::<(Borrow<InputStream>, u64), &[u8]>),
        import!("[method]input-stream.blocking-read", closed::<(Borrow<InputStream>, u64), &[u8]>),
        import!("[method]input-stream.skip", closed::<(Borrow<InputStream>, u64), u64>),
        import!("[method]input-stream.blocking-skip", closed::<(Borrow<InputStream>, u64), u64>),
        import!("[method]input-stream.subscribe", subscribe::<InputStream>),
        import!("[method]output-stream.check-write", check_write),
        import!("[method]output-stream.write", write),
        import!("[method]output-stream.blocking-write-and-flush", write),
        import!("[method]output-stream.write-zeroes", write_zeroes),
        import!("[method]output-stream.blocking-write-zeroes-and-flush", write_zeroes),
        import!("[method]output-stream.flush", flush),
        import!("[method]output-stream.blocking-flush", flush),
        import!(
            "[method]output-stream.splice",
            closed::<(LentOutput, Borrow<InputStream>, u64), u64>
        ),
        import!(
            "[method]output-stream.blocking-splice",
            closed::<(LentOutput, Borrow<InputStream>, u64), u64>
        ),
        import!("[method]output-stream.subscribe", subscribe::<OutputStream>),
    ],
)
.with_resources(&[InputStream::NAME, OutputStream::NAME]);

enum StreamError {
    LastOperationFailed(Own<IoError>),
    Closed,
}

cases!(Variant StreamError { "last-operation-failed" LastOperationFailed(error: Own<IoError>), "closed" Closed });

type Streamed<T> = Plain<Result<T, StreamError>>;
type LentOutput = Borrow<OutputStream>;
type Pollables<'a> = List<'a, Borrow<Pollable>>;

/// Standard input is at its end from the start.
fn closed<P, T>(_: &mut Host<'_>, _: Caller, _: P) -> Streamed<T> {
    Ok(Err(StreamError::Closed))
}

fn subscribe<R>(_: &mut Host<'_>, _: Caller, _: (Borrow<R>,)) -> Plain<Own<Pollable>> {
    Ok(Own::new(0))
}

fn check_write(_: &mut Host<'_>, _: Caller, _: (LentOutput,)) -> Streamed<u64> {
    Ok(Ok(WRITE_BYTES_MAX))
}

fn write(
    host: &mut Host<'_>,
    caller: Caller,
    (stream, bytes): (LentOutput, &[u8]),
) -> Streamed<()> {
    if bytes.len() as u64 > WRITE_BYTES_MAX {
        return Err(Fault::Sandbox(
            "it wrote more to a stream than the 4096 bytes that `check-write` allows",
        ));
    }
    host.realms.write_stream(
        &mut host.cx,
        caller.half,
        if stream.rep == Stream::Stderr as u64 { Stream::Stderr } else { Stream::Stdout },
        bytes,
    );
    Ok(Ok(()))
}

/// Zeroes are not text, so the log loses nothing by leaving them out.
fn write_zeroes(_: &mut Host<'_>, _: Caller, _: (LentOutput, u64)) -> Streamed<()> {
    Ok(Ok(()))
}

/// A line is logged when it ends or when the hook does, since a C library flushes every fragment.
fn flush(_: &mut Host<'_>, _: Caller, _: (LentOutput,)) -> Streamed<()> {
    Ok(Ok(()))
}

fn ready(host: &mut Host<'_>, _: Caller, (pollable,): (Borrow<Pollable>,)) -> Plain<bool> {
    Ok(pollable.rep <= host.cx.now())
}

/// A half that sleeps stays at the import, which is served again when it wakes.
fn block(host: &mut Host<'_>, caller: Caller, guest: &mut Instance) -> Plain<()> {
    let (pollable,): (Borrow<Pollable>,) = guest.arguments()?;
    if pollable.rep > host.cx.now() {
        host.realms.sleep(&host.cx, caller.half, pollable.rep)
    } else {
        Ok(guest.answer(&())?)
    }
}

fn poll(host: &mut Host<'_>, caller: Caller, guest: &mut Instance) -> Plain<()> {
    let (pollables,): (Pollables<'_>,) = guest.arguments()?;
    if !(1..=POLL_MAX).contains(&pollables.len()) {
        return Err(Fault::Sandbox(
            "it called `poll` with no pollables, or with more than the limit of 32",
        ));
    }
    let ticks: heapless::Vec<u64, POLL_MAX> =
        pollables.map(|it| it.map(|it| it.rep)).collect::<Result<_, _>>()?;
    host.cx.work += ticks.len() as u64 * cost::DELIVERY;
    let now = host.cx.now();
    match ticks.iter().copied().min().filter(|&first| first > now) {
        Some(first) => host.realms.sleep(&host.cx, caller.half, first),
        None => Ok(guest.answer(&ListOf(
            (0u32..).zip(&ticks).filter(|&(_, &tick)| tick <= now).map(|(index, _)| index),
        ))?),
    }
}
