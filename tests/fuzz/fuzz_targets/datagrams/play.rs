//! Any bytes from the other machine: to a host, to a joiner, or as a host's announcement.
//!
//! The first byte picks which. Each piece after it is a length, a kind and that many bytes, which are
//! sent as they are, or as the notes of a sound datagram, or as a message in a sound stream.
//! `tests/tests/net/noise.rs` plays seeded inputs through this file too.

use std::sync::LazyLock;

use pipit_core::net::wire::{self, Ack, Bytes, Head, Message, Note, VERSION};
use pipit_core::net::{Announcement, Greeting, Role};
use pipit_core::platform::{Datagram, Incoming, Log, PeerId, Transport};
use pipit_core::{Event, Limits, Loader, Options, Session};
use pipit_reference::{Connected, MemoryContent, Reference};

const MANIFEST: &str = r#"mod.version = "0.1.0"
[declares]
server = {}
sounds = []
archetype = [
  { id = "button", shape = { kind = "sphere", radius = 1 }, interact = true },
  { id = "robot", scene = "robot.gltf" },
]"#;
const SCENE: &str = r#"{ "asset": { "version": "2.0" }, "scenes": [{ "nodes": [0] }],
  "nodes": [{ "name": "a", "children": [1] }, { "name": "b" }] }"#;
/// The package `mods.a_b`, with a signal `S` for CLIENTS and a request `R`.
const PROTOCOL: &[u8] = b"\x0a\x24\x12\x08mods.a_b\x22\x09\x0a\x01S\x3a\x04\x80\xb5\x18\x02\x32\x0d\x0a\x06Server\x12\x03\x0a\x01R";

static ANNOUNCEMENT: LazyLock<Announcement> = LazyLock::new(|| {
    let (mut session, mut platform) = load(Role::Host).unwrap();
    assert_eq!(session.skipped().len(), 0);
    let mut pipe = Pipe::default();
    pipe.put(&Head::Hello { offset: 0 }, &[]);
    session.step(&mut Connected(&mut platform, &mut pipe), 0);
    pipe.incoming.push(pipe.last_sent.0[..pipe.last_sent.1].into());
    Greeting::new(&Limits::MICRO).step(&mut pipe).unwrap().unwrap()
});

struct Pipe {
    incoming: Vec<Vec<u8>>,
    /// Those that were taken are kept, so that a tick frees nothing that it could allocate again.
    taken: usize,
    last_sent: (Datagram, usize),
    /// The number and the offset of the next segment.
    next: (u64, u64),
}

impl Default for Pipe {
    fn default() -> Self {
        Self { incoming: Vec::new(), taken: 0, last_sent: ([0; _], 0), next: (0, 0) }
    }
}

impl Transport for Pipe {
    fn receive(&mut self, into: &mut Datagram) -> Option<(PeerId, Incoming)> {
        let datagram = self.incoming.get(self.taken)?;
        self.taken += 1;
        into[..datagram.len()].copy_from_slice(datagram);
        Some((PeerId::HOST, Incoming::Datagram { bytes: datagram.len() }))
    }

    fn send(&mut self, _: PeerId, bytes: &[u8]) {
        self.last_sent.0[..bytes.len()].copy_from_slice(bytes);
        self.last_sent.1 = bytes.len();
    }

    fn close(&mut self, _: PeerId) {}
}

/// Evaluates to a value's bytes on the wire.
macro_rules! encoded {
    ($value:expr) => {{
        let mut buffer: Datagram = [0; _];
        wire::put(&$value, &mut buffer).map(|bytes| buffer[..bytes].to_vec()).unwrap()
    }};
}

impl Pipe {
    fn put(&mut self, head: &Head<'_>, notes: &[u8]) {
        self.incoming.push([&encoded!((VERSION, head)), notes].concat());
    }

    fn put_notes(&mut self, notes: &[u8]) {
        let (echo, ack) = (Default::default(), Ack { limit: 999, ..Ack::default() });
        self.put(&Head::Play { number: 1, tick: 9, echo, ack }, notes);
    }

    fn put_message(&mut self, message: &[u8]) {
        let (frame, (number, offset)) = (encoded!(Bytes(message)), self.next);
        self.put_notes(&encoded!(Note::Segment { number, offset, bytes: Bytes(&frame) }));
        self.next = (number + 1, offset + frame.len() as u64);
    }
}

struct Quiet;

impl Log for Quiet {
    fn event(&mut self, _: &Event<'_>) {}
}

fn load(role: Role) -> Option<(Session, Reference<MemoryContent, Quiet>)> {
    let mut content = MemoryContent::default();
    content.insert("workshop/a/b/mod.toml", MANIFEST.as_bytes());
    content.insert("workshop/a/b/robot.gltf", SCENE.as_bytes());
    content.insert("workshop/a/b/protocol.pb", PROTOCOL);
    let (mut platform, mut options) =
        (Reference::new(content, Quiet, &Limits::MICRO), Options::new(Limits::MICRO));
    options.role = role;
    let session = Loader::new(options).finish(&mut platform);
    let session =
        session.inspect_err(|cause| assert!(!cause.to_string().contains(char::is_control)));
    Some((session.ok()?, platform))
}

/// Gives the session, if one loaded. `without_allocating` must call a step, and fail if that allocates.
pub(crate) fn play(input: &[u8], without_allocating: fn(&mut dyn FnMut())) -> Option<Session> {
    let (mode, mut rest) = input.split_first()?;
    let mut pipe = Pipe::default();
    let role = match mode % 3 {
        0 => {
            pipe.put_message(&encoded!(Message::Enter { name: "eve" }));
            Role::Host
        }
        1 => {
            pipe.put_message(&encoded!(Message::Joined { player: 1, name: "ada", is_you: true }));
            Role::Joiner(ANNOUNCEMENT.clone())
        }
        _ => {
            let bytes = Bytes(&std::mem::take(&mut rest)[..(input.len() - 1).min(1000)]);
            pipe.put(&Head::Announcement { total: bytes.0.len() as u32, offset: 0, bytes }, &[]);
            Role::Joiner(Greeting::new(&Limits::MICRO).step(&mut pipe).ok()??)
        }
    };
    let (mut session, mut platform) = load(role)?;
    _ = session.enter(&mut platform, "ada");
    loop {
        without_allocating(&mut || _ = session.step(&mut Connected(&mut platform, &mut pipe), 0));
        assert_eq!(session.audit(), Ok(()));
        let [length, kind, tail @ ..] = rest else { return Some(session) };
        let piece;
        (piece, rest) = tail.split_at(tail.len().min((*length).into()));
        match kind % 4 {
            0 => pipe.incoming.push(piece.into()),
            1 => pipe.put_notes(piece),
            _ => pipe.put_message(piece),
        }
    }
}
