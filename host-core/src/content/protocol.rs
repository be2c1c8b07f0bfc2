//! `protocol.pb`: the signals and requests that a mod declares.
//!
//! The descriptor set is walked where it lies. Decoding it whole would let a small file of empty
//! messages ask for a hundred times its size.

use alloc::{format, string::String, vec::Vec};

use super::diagnostic::Diagnostic;
use super::document::Parsed;
use super::findings::Findings;
use super::names::WORD_BYTES_MAX;
use crate::base::Limits;

// Field numbers of `google/protobuf/descriptor.proto`, and of Ironlark's message options.
const SET_FILE: u64 = 1;
const NAME: u64 = 1;
const FILE_PACKAGE: u64 = 2;
const FILE_MESSAGE: u64 = 4;
const FILE_SERVICE: u64 = 6;
const MESSAGE_OPTIONS: u64 = 7;
const SERVICE_METHOD: u64 = 2;
const OPTION_SIGNAL: u64 = 50_000;
const OPTION_KEEP: u64 = 50_001;
const OPTION_ORDER: u64 = 50_002;

#[derive(Default)]
pub(crate) struct Protocol {
    pub(crate) signals: Vec<SignalDeclaration>,
    pub(crate) requests: Vec<String>,
}

pub(crate) struct SignalDeclaration {
    pub(crate) name: String,
    pub(crate) audience: Audience,
    pub(crate) keeps_newest: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Audience {
    ServerMods,
    ClientMods,
    Clients,
}

impl Protocol {
    /// What `findings` lets it go past is left out of the result.
    pub(crate) fn parse(id: &str, path: &str, set: &[u8], findings: &mut Findings) -> Parsed<Self> {
        let at_path = |cause: String| Diagnostic::new(path, cause);
        let own_package = format!("mods.{}", id.replace([':', '-'], "_"));
        let (mut protocol, mut has_own_file, mut last_package) = (Self::default(), false, None);
        let mut go_past = |outcome: Result<(), String>| match outcome.map_err(at_path) {
            // Each declaration past a limit gives the same one.
            Err(fault) if findings.found.last() == Some(&fault) => Ok(()),
            outcome => findings.past(outcome).map(drop),
        };
        for file in messages(set, SET_FILE) {
            let file = file.map_err(at_path)?;
            let package = *last_package.insert(text(file, FILE_PACKAGE).map_err(at_path)?);
            // What other packages declare is their owners'.
            if package != own_package {
                continue;
            }
            has_own_file = true;
            for message in messages(file, FILE_MESSAGE) {
                go_past(protocol.add_signal(message.map_err(at_path)?))?;
            }
            for service in messages(file, FILE_SERVICE) {
                let service = service.map_err(at_path)?;
                go_past(check_service(service))?;
                for method in messages(service, SERVICE_METHOD) {
                    go_past(protocol.add_request(method.map_err(at_path)?))?;
                }
            }
        }
        let cure = format_args!("`{id}` must write `package {own_package};`");
        Err(at_path(match last_package {
            _ if has_own_file => return Ok(protocol),
            None => damaged(),
            Some("") => format!("it has no package, and {cure}"),
            Some(package) => format!("its package is `{package}`, but {cure}"),
        })
        .into())
    }

    fn add_signal(&mut self, message: &[u8]) -> Result<(), String> {
        let (mut audience, mut keep, mut order) = (None, 0, 0);
        for options in messages(message, MESSAGE_OPTIONS) {
            for field in WireFields(options?) {
                match field? {
                    (OPTION_SIGNAL, WireValue::Number(value)) => audience = Some(value),
                    (OPTION_KEEP, WireValue::Number(value)) => keep = value,
                    (OPTION_ORDER, WireValue::Number(value)) => order = value,
                    _ => {}
                }
            }
        }
        let Some(audience) = audience else { return Ok(()) };
        let written = text(message, NAME)?;
        let audience = match (audience, keep, order) {
            (_, _, 1) => {
                return Err(format!(
                    "the signal `{written}` asks for order ANY, which is not served; use IN_ORDER"
                ));
            }
            (0 | 1, 1, _) => {
                return Err(format!(
                    "the signal `{written}` keeps NEWEST, which needs the audience CLIENTS"
                ));
            }
            (0, 0, 0) => Audience::ServerMods,
            (1, 0, 0) => Audience::ClientMods,
            (2, 0 | 1, 0) => Audience::Clients,
            _ => {
                return Err(format!(
                    "the signal `{written}` has an audience, keep or order that is not known"
                ));
            }
        };
        let name =
            declared_name(written, "signal", self.signals.iter().map(|signal| &signal.name))?;
        self.signals.push(SignalDeclaration { name, audience, keeps_newest: keep == 1 });
        Ok(())
    }

    fn add_request(&mut self, method: &[u8]) -> Result<(), String> {
        self.requests.push(declared_name(text(method, NAME)?, "request", self.requests.iter())?);
        Ok(())
    }
}

fn check_service(service: &[u8]) -> Result<(), String> {
    match text(service, NAME)? {
        "Server" => Ok(()),
        "Client" => Err(
            "`service Client` is not served; only a server half answers, so use `service Server`"
                .into(),
        ),
        other => Err(format!("`service {other}` names no half; call it `service Server`")),
    }
}

/// `PlayerPositions` is `player-positions`.
fn declared_name<'a>(
    written: &str,
    kind: &str,
    mut earlier: impl ExactSizeIterator<Item = &'a String>,
) -> Result<String, String> {
    let is_camel_case = written.starts_with(|first: char| first.is_ascii_uppercase())
        && written.bytes().all(|byte| byte.is_ascii_alphanumeric());
    let mut name = String::new();
    for letter in written.chars().take(WORD_BYTES_MAX + 1) {
        if letter.is_ascii_uppercase() && !name.is_empty() {
            name.push('-');
        }
        name.push(letter.to_ascii_lowercase());
    }
    if !is_camel_case || name.len() > WORD_BYTES_MAX {
        Err(format!(
            "`{written}` cannot name a {kind}; write it like `PlayerPositions`, within {WORD_BYTES_MAX} bytes"
        ))
    } else if earlier.len() == Limits::DECLARATIONS_MAX {
        Err(format!("it declares more than {} {kind}s", Limits::DECLARATIONS_MAX))
    } else if earlier.any(|other| *other == name) {
        Err(format!("the {kind} `{written}` is declared twice"))
    } else {
        Ok(name)
    }
}

fn damaged() -> String {
    "it is not a protobuf FileDescriptorSet, or it is cut short; build it again from `protocol.proto`".into()
}

/// Each length-delimited value of field `wanted`.
fn messages(parent: &[u8], wanted: u64) -> impl Iterator<Item = Result<&[u8], String>> {
    WireFields(parent).filter_map(move |field| match field {
        Ok((number, WireValue::Bytes(bytes))) if number == wanted => Some(Ok(bytes)),
        Ok(_) => None,
        Err(error) => Some(Err(error)),
    })
}

fn text(parent: &[u8], field: u64) -> Result<&str, String> {
    let bytes = messages(parent, field).last().transpose()?.unwrap_or_default();
    core::str::from_utf8(bytes).map_err(|_| damaged())
}

/// The fields of one protobuf message. It ends after its first error.
struct WireFields<'a>(&'a [u8]);

enum WireValue<'a> {
    Number(u64),
    Bytes(&'a [u8]),
    Fixed,
}

impl<'a> WireFields<'a> {
    fn varint(&mut self) -> Option<u64> {
        let length = self.0.iter().take(10).position(|byte| byte & 0x80 == 0)? + 1;
        Some(
            self.0
                .split_off(..length)?
                .iter()
                .rev()
                .fold(0, |value, byte| value << 7 | u64::from(byte & 0x7f)),
        )
    }

    fn field(&mut self) -> Option<(u64, WireValue<'a>)> {
        let key = self.varint()?;
        let value = match key & 7 {
            0 => WireValue::Number(self.varint()?),
            1 => self.0.split_off(..8).map(|_| WireValue::Fixed)?,
            2 => {
                let length = self.varint()?.try_into().ok()?;
                WireValue::Bytes(self.0.split_off(..length)?)
            }
            5 => self.0.split_off(..4).map(|_| WireValue::Fixed)?,
            _ => return None,
        };
        Some((key >> 3, value))
    }
}

impl<'a> Iterator for WireFields<'a> {
    type Item = Result<(u64, WireValue<'a>), String>;

    fn next(&mut self) -> Option<Self::Item> {
        (!self.0.is_empty()).then(|| self.field().ok_or_else(damaged).inspect_err(|_| self.0 = &[]))
    }
}
