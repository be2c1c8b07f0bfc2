//! A peer that speaks the protocol by hand, and keeps none of its rules. It needs a perfect network.

use pipit_core::net::Parting;
use pipit_core::net::wire::{
    self, Ack, Bytes, Echo, Head, Message, Note, SEGMENT_BYTES_MAX, VERSION,
};
use pipit_core::platform::{Datagram, Incoming, PeerId, Transport};
use pipit_tests::Party;

pub(crate) struct Rogue {
    id: PeerId,
    /// The number and the offset of its next segment.
    pub(crate) next: (u64, u64),
    pub(crate) ack: Ack,
    echo: Echo,
    /// Whether it confirms what it is sent.
    pub(crate) confirms: bool,
    pub(crate) parting: Option<Parting>,
}

impl Rogue {
    pub(crate) fn connect(party: &mut Party) -> Self {
        let ack = Ack { limit: u64::MAX, ..Ack::default() };
        Self {
            id: party.network.connect(None),
            next: (0, 0),
            ack,
            echo: Echo::default(),
            confirms: true,
            parting: None,
        }
    }

    /// With a seat, and standing on the ground.
    pub(crate) fn enter(party: &mut Party) -> Self {
        let mut rogue = Self::connect(party);
        rogue.tell(party, &Message::Enter { name: "eve" });
        rogue.steps(party, 30);
        rogue
    }

    pub(crate) fn send(&self, party: &mut Party, bytes: &[u8]) {
        party.network.port(self.id).send(PeerId::HOST, bytes);
    }

    pub(crate) fn note(&self, party: &mut Party, note: Option<Note<'_>>) {
        let mut buffer: Datagram = [0; _];
        let head = Head::Play { number: 1, tick: party.host.now(), echo: self.echo, ack: self.ack };
        let mut bytes = wire::put(&(VERSION, head), &mut buffer).unwrap();
        bytes += note.map_or(0, |note| wire::put(&note, &mut buffer[bytes..]).unwrap());
        self.send(party, &buffer[..bytes]);
    }

    pub(crate) fn stream(&mut self, party: &mut Party, bytes: &[u8]) {
        for piece in bytes.chunks(SEGMENT_BYTES_MAX) {
            let (number, offset) = self.next;
            self.note(party, Some(Note::Segment { number, offset, bytes: Bytes(piece) }));
            self.next = (number + 1, offset + piece.len() as u64);
        }
    }

    pub(crate) fn tell(&mut self, party: &mut Party, message: &Message<'_>) {
        self.stream(party, &frame(message));
    }

    /// Steps the party, and keeps its own connection alive.
    pub(crate) fn steps(&mut self, party: &mut Party, count: u32) {
        let buffer = &mut [0; _];
        for _ in 0..count {
            party.steps(1);
            while let Some((_, Incoming::Datagram { bytes })) =
                party.network.port(self.id).receive(buffer)
            {
                self.hear(&buffer[1..bytes]);
            }
            self.note(party, None);
        }
    }

    fn hear(&mut self, mut bytes: &[u8]) {
        match wire::take(&mut bytes).unwrap() {
            Head::Bye(reason) => self.parting = Some(reason),
            Head::Play { number, tick, .. } => {
                self.echo = Echo { latest: number, tick, count: number }
            }
            _ => {}
        }
        while let Ok(note) = wire::take(&mut bytes) {
            let is_next = matches!(note, Note::Segment { number, .. } if number == self.ack.next);
            self.ack.next += u64::from(is_next && self.confirms);
            self.ack.taken = u64::MAX;
        }
    }
}

pub(crate) fn frame(message: &Message<'_>) -> Vec<u8> {
    let (mut body, mut whole) = (vec![0; 1 << 15], vec![0; 1 << 15]);
    let length = wire::put(message, &mut body).unwrap();
    let length = wire::put(&Bytes(&body[..length]), &mut whole).unwrap();
    whole[..length].into()
}
