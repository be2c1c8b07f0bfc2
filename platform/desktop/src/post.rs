//! Sends a scenario's signals and requests, as a mod whose halves the command supplies.

use std::fmt;
use std::panic::AssertUnwindSafe;
use std::sync::{Arc, Mutex};

use pipit_core::platform::{Game, GameEvent, GameHalf};
use pipit_core::{Event, EventKind, PlayerId, Side, document};
use pipit_reference::{Courier, MemoryContent, Message, MessageKind};
use prost_reflect::DynamicMessage;
use prost_reflect::prost::Message as _;

use crate::heap;
use crate::payloads::Payloads;

pub(crate) const MOD_ID: &str = "pipit:scenario";
const MANIFEST: &str = "[mod]\nversion = '0.1.0'\n[declares.server]\nhooks = ['on_tick']\n\
    [declares.client]\nhooks = ['on_tick']\n";

/// A copy has the same outbox.
#[derive(Clone)]
pub(crate) struct Post(Arc<AssertUnwindSafe<Payloads>>, Arc<Mutex<Outbox>>);

#[derive(Default)]
enum Outbox {
    #[default]
    Empty,
    Waiting {
        name: String,
        kind: MessageKind,
        payload: Vec<u8>,
        from: Option<PlayerId>,
    },
    Sent(Result<(), String>),
}

impl Post {
    pub(crate) fn new(payloads: Payloads) -> Self {
        Self(AssertUnwindSafe(payloads).into(), Arc::default())
    }

    /// Its mod.
    pub(crate) fn files() -> MemoryContent {
        let mut files = MemoryContent::default();
        files
            .insert(format!("workshop/{}/mod.toml", MOD_ID.replace(':', "/")), MANIFEST.as_bytes());
        files
    }

    /// The message's full name, and its payload with the fields that it names.
    fn resolve(&self, message: &Message) -> Result<(&str, DynamicMessage), String> {
        let Message { kind, name, fields } = message;
        let declared = self.0.of_kind(*kind);
        let is_meant = |full: &str| full == name || full.rsplit('/').next() == Some(name);
        match Vec::from_iter(declared.clone().filter(|it| is_meant(it.0)))[..] {
            [(full, ty)] => match DynamicMessage::deserialize(ty.clone(), fields) {
                Ok(payload) => Ok((full, payload)),
                Err(cause) => {
                    let names =
                        Vec::from_iter(ty.fields().map(|it| it.name().to_owned())).join(", ");
                    Err(format!(
                        "these fields do not fit `{}`, which has [{names}]: {cause}",
                        ty.name()
                    ))
                }
            },
            [(first, _), _, ..] => {
                Err(format!("several mods declare `{name}`; write it in full, as in `{first}`"))
            }
            [] => {
                let as_written = |full| {
                    if name.contains(':') {
                        full
                    } else {
                        str::rsplit(full, '/').next().unwrap_or(full)
                    }
                };
                let known = declared.map(|it| as_written(it.0));
                let advice =
                    known.clone().next().map(|_| format!("; {}", document::advice(name, known)));
                Err(format!("no schema declares `{name}`{}", advice.unwrap_or_default()))
            }
        }
    }

    fn carries(&self, message: &Message, name: &str, payload: &[u8]) -> Option<bool> {
        let (_, wanted) = self.resolve(message).ok().filter(|it| it.0 == name)?;
        let ty = prost_reflect::ReflectMessage::descriptor(&wanted);
        let found = DynamicMessage::decode(ty.clone(), payload).ok()?;
        let keys = message.fields.as_object()?.keys();
        let mut fields =
            keys.filter_map(|it| ty.get_field_by_name(it).or(ty.get_field_by_json_name(it)));
        Some(fields.all(|field| found.get_field(&field) == wanted.get_field(&field)))
    }
}

impl Courier for Post {
    fn check(&self, message: &Message) -> Result<(), String> {
        self.resolve(message).map(drop)
    }

    fn send(&self, message: &Message, from: Option<PlayerId>) -> Option<Result<(), String>> {
        let outbox = &mut *self.1.lock().ok()?;
        *outbox = match std::mem::take(outbox) {
            Outbox::Empty => match self.resolve(message) {
                Ok((name, payload)) => {
                    let (name, kind, payload) =
                        (name.into(), message.kind, payload.encode_to_vec());
                    Outbox::Waiting { name, kind, payload, from }
                }
                Err(cause) => return Some(Err(cause)),
            },
            Outbox::Sent(outcome) => return Some(outcome),
            waiting => waiting,
        };
        None
    }

    fn is_in(&self, message: &Message, event: &Event<'_>) -> bool {
        let (name, payload) = match (message.kind, event.kind) {
            _ if event.mod_id == Some(MOD_ID) => return false,
            (MessageKind::Signal, EventKind::Raised { signal, payload, .. }) => (signal, payload),
            (MessageKind::Request, EventKind::Requested { request, payload, .. })
            | (MessageKind::Answer, EventKind::Answered { request, payload: Some(payload), .. }) => {
                (request, payload)
            }
            _ => return false,
        };
        heap::uncounted(|| self.carries(message, name, payload) == Some(true))
    }
}

impl Game for Post {
    fn supplies(&self, mod_id: &str, _: Side) -> bool {
        mod_id == MOD_ID
    }

    fn hear(&mut self, half: &mut GameHalf<'_>, event: GameEvent<'_>) {
        let (GameEvent::Tick { .. }, Ok(mut outbox)) = (event, self.1.lock()) else { return };
        let sent = match &*outbox {
            Outbox::Waiting { from, .. } if *from != half.player => return,
            Outbox::Waiting { name, kind: MessageKind::Signal, payload, .. } => {
                half.raise(name, payload, None)
            }
            Outbox::Waiting { name, payload, .. } => half.request(name, payload).map(drop),
            _ => return,
        };
        *outbox = Outbox::Sent(sent.map_err(|refusal| format!("it was refused: {refusal}")));
    }
}

impl fmt::Debug for Post {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Post").finish_non_exhaustive()
    }
}
