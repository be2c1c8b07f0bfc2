//! Shows the fields of signals, requests and answers, where their schemas are known.

use std::collections::BTreeMap;
use std::fmt::{self, Display};

use pipit_core::platform::Content;
use pipit_core::{Escaped, Event, EventKind, Limits, inspect};
use pipit_reference::MessageKind;
use prost_reflect::{
    DescriptorPool, DynamicMessage, Kind, MapKey, MessageDescriptor, ReflectMessage, Value,
};

use crate::heap;
use crate::schemas::{package_of, schema_of};

/// More of a payload's fields are cut.
const CHARS_MAX: usize = 400;

/// The type of each declaration's payload, by its full name.
#[derive(Default)]
pub(crate) struct Payloads {
    sent: BTreeMap<String, MessageDescriptor>,
    answers: BTreeMap<String, MessageDescriptor>,
}

impl Payloads {
    /// What cannot be read is left out. The loader says why.
    pub(crate) fn of(content: &dyn Content) -> Self {
        let mut payloads = Self::default();
        for id in inspect::list_mods(content, &Limits::DESKTOP).into_iter().flatten().flatten() {
            if let Some(pool) = schema_of(content, &id) {
                payloads.add(&id, &pool);
            }
        }
        payloads
    }

    fn add(&mut self, id: &str, pool: &DescriptorPool) {
        let package = package_of(id);
        for file in pool.files().filter(|file| file.package_name() == package) {
            for message in file.messages() {
                self.sent.insert(format!("{id}/signal/{}", declared(message.name())), message);
            }
            for service in file.services() {
                for method in service.methods() {
                    let name = format!("{id}/request/{}", declared(method.name()));
                    self.sent.insert(name.clone(), method.input());
                    self.answers.insert(name, method.output());
                }
            }
        }
    }

    /// The full name and the type of each of one kind.
    pub(crate) fn of_kind(
        &self,
        kind: MessageKind,
    ) -> impl Iterator<Item = (&str, &MessageDescriptor)> + Clone {
        let all = if kind == MessageKind::Answer { &self.answers } else { &self.sent }.iter();
        let is_signal = kind == MessageKind::Signal;
        all.map(|(name, ty)| (&**name, ty)).filter(move |it| it.0.contains("/signal/") == is_signal)
    }

    /// The event's [text](Event::text), with fields in place of a count of bytes.
    pub(crate) fn text(&self, event: &Event<'_>) -> impl Display {
        fmt::from_fn(|f| self.reword(event, &event.text(), |fields| fields.into(), f))
    }

    /// The same for the event's whole line.
    pub(crate) fn line(&self, event: &Event<'_>) -> impl Display {
        fmt::from_fn(|f| self.reword(event, event, |fields| Escaped(fields).to_string(), f))
    }

    fn reword(
        &self,
        event: &Event<'_>,
        words: &dyn Display,
        escape: fn(&str) -> String,
        f: &mut fmt::Formatter<'_>,
    ) -> fmt::Result {
        let Some((ty, payload)) = self.payload_of(event) else { return words.fmt(f) };
        heap::uncounted(|| {
            let (words, count) = (words.to_string(), format!("{} bytes", payload.len()));
            match words.rsplit_once(&count).zip(fields(ty, payload)) {
                Some(((before, after), fields)) => write!(f, "{before}{}{after}", escape(&fields)),
                None => f.write_str(&words),
            }
        })
    }

    fn payload_of<'a>(&self, event: &Event<'a>) -> Option<(&MessageDescriptor, &'a [u8])> {
        let (types, name, payload) = match event.kind {
            EventKind::Raised { signal, payload, .. } => (&self.sent, signal, payload),
            EventKind::Requested { request, payload, .. } => (&self.sent, request, payload),
            EventKind::Answered { request, payload, .. } => (&self.answers, request, payload?),
            _ => return None,
        };
        Some((types.get(name)?, payload))
    }
}

/// Gives `None` if the bytes are no such message.
fn fields(ty: &MessageDescriptor, payload: &[u8]) -> Option<String> {
    let mut fields = String::new();
    write_message(&mut fields, &DynamicMessage::decode(ty.clone(), payload).ok()?);
    if let Some((end, _)) = fields.char_indices().nth(CHARS_MAX) {
        fields.replace_range(end.., &format!("… ({} bytes)", payload.len()));
    }
    Some(fields)
}

/// `PlayerPositions` is declared as `player-positions`.
fn declared(written: &str) -> String {
    let mut name = String::new();
    for letter in written.chars() {
        name.extend((letter.is_ascii_uppercase() && !name.is_empty()).then_some('-'));
        name.push(letter.to_ascii_lowercase());
    }
    name
}

/// A field that is 0 is not sent, but a reader looks for it. One that can be missing is shown only if it is there.
fn write_message(out: &mut String, message: &DynamicMessage) {
    let ty = message.descriptor();
    let fields = ty.fields().filter(|it| !it.supports_presence() || message.has_field(it));
    write_each(out, ['{', '}'], fields, |out, field| {
        *out += &format!("{}: ", field.name());
        write_value(out, &message.get_field(&field), &field.kind());
    });
    if message.unknown_fields().next().is_some() {
        *out += " and fields that its schema lacks";
    }
}

fn write_value(out: &mut String, value: &Value, kind: &Kind) {
    match value {
        Value::Message(message) => write_message(out, message),
        Value::List(items) => {
            write_each(out, ['[', ']'], items, |out, it| write_value(out, it, kind))
        }
        Value::Map(map) => {
            let kind =
                kind.as_message().map_or(Kind::Bytes, |it| it.map_entry_value_field().kind());
            let mut entries: Vec<(&MapKey, _)> = map.iter().collect();
            entries.sort_by_key(|&(key, _)| key);
            write_each(out, ['{', '}'], entries, |out, (key, value)| {
                write_value(out, &key.clone().into(), &Kind::Bytes);
                *out += ": ";
                write_value(out, value, &kind);
            });
        }
        Value::EnumNumber(number) => match kind.as_enum().and_then(|it| it.get_value(*number)) {
            Some(named) => *out += named.name(),
            None => *out += &number.to_string(),
        },
        Value::String(text) => *out += &format!("{text:?}"),
        other => *out += &other.to_string(),
    }
}

/// It stops once there is more than will be shown.
fn write_each<T>(
    out: &mut String,
    [open, close]: [char; 2],
    items: impl IntoIterator<Item = T>,
    write: impl Fn(&mut String, T),
) {
    out.push(open);
    for (index, item) in items.into_iter().enumerate() {
        if out.len() > CHARS_MAX * char::MAX_LEN_UTF8 {
            break;
        }
        *out += if index == 0 { "" } else { ", " };
        write(out, item);
    }
    out.push(close);
}
