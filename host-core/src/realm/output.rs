//! What a half says: its log, its standard streams and its overlay line.

use alloc::boxed::Box;

use pipit_interp::room::{NoRoom, boxed};

use super::context::Context;
use super::realms::Realms;
use crate::base::save::{Got, Known, Put, Reader, Writer, saved};
use crate::base::text::{Lossy, append, is_unsafe};
use crate::base::{HalfId, Limits, Seat, cost};
use crate::catalog::Catalog;
use crate::event::{EventKind, Level};
use crate::platform::Ui;

/// A line of a standard stream that is longer than this is logged in pieces.
const STREAM_LINE_BYTES: usize = 512;

/// Changes of its overlay that a half has logged at once. After them it is one a tick.
const OVERLAY_LINES_BURST: u32 = 8;

type PanicText = heapless::String<256>;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
pub(crate) enum Stream {
    #[default]
    Stdout,
    Stderr,
}

/// Exists only for a half that imports a stream.
pub(crate) struct Streams(Option<Box<StreamBuffers>>);

#[derive(Default)]
struct StreamBuffers {
    /// The start of a line that has not ended yet, and where it was written.
    line: heapless::Vec<u8, STREAM_LINE_BYTES>,
    stream: Stream,
    panic: PanicText,
}

saved!(enum Stream { 0 Stdout, 1 Stderr });
saved!(struct StreamBuffers { line, stream, panic });

impl Put for Streams {
    fn put(&self, to: &mut Writer<'_>) {
        self.0.iter().for_each(|buffers| to.put(&**buffers));
    }
}

impl Streams {
    pub(super) fn restore(&mut self, from: &mut Reader<'_>) -> Got {
        self.0.iter_mut().try_for_each(|buffers| from.get().map(|it| **buffers = it))
    }

    pub(super) fn new(has_streams: bool) -> Result<Self, NoRoom> {
        has_streams.then(boxed).transpose().map(Self)
    }

    /// What Rust's panic handler printed, from `panicked at` on.
    pub(crate) fn take_panic(&mut self) -> PanicText {
        self.0.as_mut().map(|streams| core::mem::take(&mut streams.panic)).unwrap_or_default()
    }
}

impl Realms {
    /// Whether the call under way may log another line.
    pub(crate) fn may_log(&self, half: HalfId) -> bool {
        self[half].call.as_ref().is_some_and(|call| call.lines < Limits::LOG_LINES_PER_CALL_MAX)
    }

    /// Logs a line, unless the call has had its share. The first loss in a call is logged itself.
    pub(crate) fn log(
        &mut self,
        cx: &mut Context<'_>,
        half: HalfId,
        level: Level,
        text: &str,
        is_whole: bool,
    ) {
        let is_allowed = self.may_log(half);
        if is_allowed {
            let escapes = text.bytes().filter(|byte| !matches!(byte, b' '..=b'~')).count() as u64;
            cx.work +=
                cost::LINE + text.len() as u64 * cost::TEXT_BYTE + escapes * cost::ESCAPED_BYTE;
            self.emit(cx, level, half, EventKind::Log { text });
        }
        let Some(call) = &mut self[half].call else { return };
        call.lines += u32::from(is_allowed);
        let is_loss = !is_allowed || !is_whole;
        if is_loss && !call.has_cut_log {
            call.has_cut_log = true;
            let id = cx.catalog.mod_id(half);
            let (bytes, lines) = (Limits::LOG_LINE_BYTES_MAX, Limits::LOG_LINES_PER_CALL_MAX);
            let message = format_args!(
                "cut the log of {id}: the limits are {bytes} bytes a line and {lines} lines a call"
            );
            cx.work += cost::LINE;
            self.emit(cx, Level::Warn, half, EventKind::Notice { message });
        }
    }

    pub(crate) fn write_stream(
        &mut self,
        cx: &mut Context<'_>,
        half: HalfId,
        stream: Stream,
        mut bytes: &[u8],
    ) {
        cx.work += bytes.len() as u64 * cost::TEXT_BYTE;
        while let Some(streams) = self[half].streams.0.as_mut().filter(|_| !bytes.is_empty()) {
            if streams.stream == stream || streams.line.is_empty() {
                streams.stream = stream;
                // A character's first byte gives its length, so a piece can end before it.
                let ends_line = |(at, &byte): (usize, &u8)| {
                    byte == b'\n' || at + byte.leading_ones().max(1) as usize > STREAM_LINE_BYTES
                };
                let end = (streams.line.len()..).zip(bytes).position(ends_line);
                let line = &bytes[..end.unwrap_or(bytes.len())];
                streams.line.extend(line.iter().copied());
                bytes = &bytes[line.len()..];
                if bytes.is_empty() {
                    break;
                }
                bytes = bytes.strip_prefix(b"\n").unwrap_or(bytes);
            }
            self.flush_output(cx, half);
        }
    }

    /// Logs the line that a stream has begun.
    #[inline]
    pub(crate) fn flush_output(&mut self, cx: &mut Context<'_>, half: HalfId) {
        if self[half].streams.0.as_ref().is_some_and(|streams| !streams.line.is_empty()) {
            self.flush_line(cx, half);
        }
    }

    fn flush_line(&mut self, cx: &mut Context<'_>, half: HalfId) {
        let Some(streams) = &mut self[half].streams.0 else { return };
        // Each byte that is not UTF-8 becomes three.
        let mut line = heapless::String::<{ 3 * STREAM_LINE_BYTES }>::new();
        append(&mut line, format_args!("{}", Lossy(&streams.line)));
        streams.line.clear();
        let level = if streams.stream == Stream::Stderr { Level::Warn } else { Level::Info };
        if streams.stream == Stream::Stderr {
            if let Some(start) = line.find("panicked at") {
                streams.panic.clear();
                append(&mut streams.panic, format_args!("{}", &line[start..]));
            } else if !streams.panic.is_empty() && !line.starts_with("note: run with") {
                append(&mut streams.panic, format_args!(" {line}"));
            }
        }
        cx.work += cost::EVENT;
        self.log(cx, half, level, &line, true);
    }

    pub(crate) fn set_overlay(
        &mut self,
        cx: &mut Context<'_>,
        ui: &mut dyn Ui,
        half: HalfId,
        text: &str,
    ) {
        let Some(seat) = half.realm.seat() else { return };
        let shown = text
            .chars()
            .take(Limits::OVERLAY_CHARS_MAX)
            .map(|it| if is_unsafe(it) { ' ' } else { it });
        cx.work += text.len() as u64 * cost::TEXT_BYTE;
        let overlay = &mut self[half].overlay;
        if overlay.chars().eq(shown.clone()) {
            return;
        }
        overlay.clear();
        overlay.extend(shown);

        ui.overlay(self.seats[seat].member.id, &mut self.overlay_of(cx.catalog, seat));
        // A line for each change would be a way round the limits of the log.
        let (now, rate) = (cx.now(), cx.catalog.limits.tick_rate);
        let is_shown = self[half].overlay_lines.take(now, rate, rate, OVERLAY_LINES_BURST);
        let level = if is_shown { Level::Info } else { Level::Trace };
        self.emit(cx, level, half, EventKind::Overlay { text: &self[half].overlay });
        cx.work += cost::LINE + cx.catalog.overlay_order.len() as u64 * cost::DELIVERY;
    }

    /// The lines of a local player's overlay, from the top.
    pub(crate) fn overlay_of<'a>(
        &'a self,
        catalog: &'a Catalog,
        seat: Seat,
    ) -> impl Iterator<Item = &'a str> {
        let halves = &self.seats[seat].realm.halves;
        let lines =
            catalog.overlay_order.iter().map(|&index| halves[usize::from(index)].overlay.as_str());
        lines.filter(|line| !line.is_empty())
    }
}
