//! Writes the JSON trace event format, an entry at a time. Its closing bracket is optional.

use std::fmt::Display;
use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::Path;

use pipit_core::Diagnostic;
use serde::Serialize;
use serde_json::{Value, json};

use crate::json::{AsText, json_line};
use crate::outfile::{self, Draft};

/// With a first entry here, every other one can start with a comma.
const OPENING: &str = r#"[{"ph":"M","name":"process_labels","pid":1,"args":{"labels":"pipit"}}
"#;

/// A row of the timeline. The format calls it a thread, and its group a process.
#[derive(Clone, Copy, Serialize)]
pub(super) struct Row {
    pub(super) pid: u64,
    pub(super) tid: u64,
}

#[derive(Serialize)]
pub(super) enum Phase {
    #[serde(rename = "B")]
    Begin,
    #[serde(rename = "E")]
    End,
    #[serde(rename = "i")]
    Instant,
    #[serde(rename = "C")]
    Counter,
    #[serde(rename = "M")]
    Metadata,
}

pub(super) struct TraceFile {
    /// The time of the next entry.
    pub(super) micros: u64,
    pub(super) draft: Draft,
    /// Or the first write that failed.
    out: io::Result<BufWriter<File>>,
}

impl TraceFile {
    pub(super) fn create(path: &Path) -> Result<Self, Diagnostic> {
        let (mut file, draft) = outfile::create(path, OPENING)?;
        file.write_all(OPENING.as_bytes()).map_err(|cause| draft.unwritable(cause))?;
        Ok(Self { micros: 0, draft, out: Ok(BufWriter::new(file)) })
    }

    pub(super) fn name(&mut self, row: Row, group: impl Display, name: &str) {
        self.add(Phase::Metadata, row, &"process_name", json!({ "name": group.to_string() }));
        self.add(Phase::Metadata, row, &"thread_name", json!({ "name": name }));
    }

    pub(super) fn add(&mut self, ph: Phase, row: Row, name: &dyn Display, args: Value) {
        #[derive(Serialize)]
        struct Entry<'a> {
            ph: Phase,
            name: AsText<'a>,
            ts: u64,
            #[serde(flatten)]
            row: Row,
            args: Value,
        }

        let entry = Entry { ph, name: AsText(name), ts: self.micros, row, args };
        if let Ok(out) = &mut self.out
            && let Err(error) = out.write_all(b",").and_then(|()| json_line(out, &entry))
        {
            self.out = Err(error);
        }
    }

    pub(super) fn finish(mut self) -> Result<(), Diagnostic> {
        let closed = self.out.and_then(|mut out| out.write_all(b"]\n").and_then(|()| out.flush()));
        closed.map_err(|cause| self.draft.unwritable(cause)).and_then(|()| self.draft.keep())
    }
}
