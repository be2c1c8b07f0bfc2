//! Alters saves and mends their checksums, to reach the checks that come after.

use std::fmt::{self, Write};

use pipit_core::math::Vec3;
use pipit_core::platform::Log;
use pipit_core::{Aim, Event, LeaveReason, Limits, Loader, Save, Session};
use pipit_reference::{MemoryContent, Reference};
use xxhash_rust::xxh64::xxh64;

use crate::{Mod, Workshop};

const HEADER_BYTES: usize = 12;
const TRAILER_BYTES: usize = 32;

/// Numbers at the edges of their types, as a save writes them.
const EXTREMES: [&[u8]; 5] = [
    &[0xff, 0xff, 0x03],
    &[0xff, 0xff, 0xff, 0xff, 0x0f],
    &[0xff, 0xff, 0xff, 0xff, 0xff, 0xff, 0xff, 0xff, 0x3f],
    &[0xff, 0xff, 0xff, 0xff, 0xff, 0xff, 0xff, 0xff, 0xff, 0x01],
    &[0x80, 0x02],
];

/// Saves of a busy session, and a session to resume them over.
pub struct Tamperer {
    saves: Vec<Vec<u8>>,
    session: Option<Session>,
    platform: Reference<MemoryContent, Formatting>,
}

/// Formats every event, since that looks up what an event refers to.
struct Formatting;

impl Log for Formatting {
    fn event(&mut self, event: &Event<'_>) {
        write!(self, "{event}").unwrap();
    }
}

impl Write for Formatting {
    fn write_str(&mut self, _: &str) -> fmt::Result {
        Ok(())
    }
}

/// Mods that leave something in every queue and table that a save holds.
fn busy() -> Workshop {
    let server =
        "init: -subscribe local; -spawn pad 0 0 0; -set-id pad; -keep pad; -spawn zone 1 0.5 1
        join: -raise-to $player wide hello; -play tick; -spawn character 0 1 2; -control $player
        tick: -raise local #3; -raise latest #2; -raise wide #5
        tick@6: -spawn zone 0 0.5 0; -despawn; -take pad; -set label text=text:hello
        tick@11: panic on purpose
        request: burn 300
        contact: instance
        interact: -find _";
    let client = "init: -subscribe wide; -subscribe latest; -subscribe near; -overlay hello
        tick: -raise near #2
        input: -gather 3 ask #4
        signal/9: -abandon ask #2";
    let it = Mod::new("test:busy")
        .signal("Local", "SERVER_MODS")
        .signal("Wide", "CLIENTS")
        .signal("Latest", "CLIENTS NEWEST")
        .signal("Near", "CLIENT_MODS")
        .request("Ask")
        .sound("tick", 0.2)
        .archetype(
            "zone",
            r#"shape = { kind = "sphere", radius = 3 }; contact = true; solid = false"#,
        )
        .archetype("pad", r#"shape = { kind = "box", size = [3, 0.2, 3] }; interact = true"#)
        .server(server)
        .client(client)
        .input("first", &["key:f"]);
    Workshop::of([it]).savable().limits(|it| {
        *it = Limits::HANDHELD;
        (it.call_fuel_max, it.entities_per_mod_max, it.contacts_max) = (1_000_000, 16, 16);
    })
}

impl Default for Tamperer {
    fn default() -> Self {
        let Workshop { content, options } = busy();
        let mut platform = Reference::new(content, Formatting, &options.limits);
        let (mut session, mut saves) =
            (Loader::new(options).finish(&mut platform).unwrap(), Vec::new());
        for step in 0..16 {
            // Every other tick has too little fuel, which leaves the queues full.
            play(&mut session, &mut platform, [4_000_000, 1 << step, 4_000_000, 0][step % 4]);
            let save = saves.push_mut(Vec::new());
            session.save(&mut platform, &mut |bytes| save.extend(bytes)).unwrap();
        }
        Self { saves, session: Some(session), platform }
    }
}

impl Tamperer {
    /// Edits one of its saves as `input` says. If that resumes, it plays on, and gives `true`.
    ///
    /// The first byte picks the save. Each four after it are a place, a kind of edit and a value.
    pub fn try_edits(&mut self, input: &[u8]) -> bool {
        let Some((&which, edits)) = input.split_first() else { return false };
        let bytes = edited(&self.saves[usize::from(which) % self.saves.len()], edits.as_chunks().0);
        let save = Save::open(&bytes).expect("its checksum is mended");
        let (session, outcome) = save.resume_over(self.session.take().unwrap(), &mut self.platform);
        let session = self.session.insert(session);
        if let Err(error) = outcome {
            assert!(!error.to_string().contains(char::is_control));
            return false;
        }
        (0..4).for_each(|_| play(session, &mut self.platform, 400_000));
        session.save(&mut self.platform, &mut |_| {}).unwrap();
        assert!(session.pool_bytes_used() <= session.limits().pool_bytes);
        true
    }
}

fn play(session: &mut Session, platform: &mut Reference<MemoryContent, Formatting>, fuel: u64) {
    let (now, players) = (session.now(), Vec::from_iter(session.local_players().map(|it| it.0)));
    let aim = Aim::new(Vec3::UP * 3.0, Vec3::UP * -1.0);
    for &player in &players {
        session.set_control(platform, player, "key:f".parse().unwrap(), now % 2 == 1);
        session.set_aim(player, Some(aim));
        session.press_use(platform, player, aim);
    }
    match players[..] {
        [_, second, ..] if now % 4 == 1 => session.leave(second, LeaveReason::Quit),
        [] | [_] => _ = session.join(platform, "ada", Some(7)),
        _ => {}
    }
    session.step(platform, fuel);
}

fn edited(save: &[u8], edits: &[[u8; 4]]) -> Vec<u8> {
    let (body, trailer) = save[HEADER_BYTES..].split_last_chunk::<TRAILER_BYTES>().unwrap();
    let mut session_bytes = u64::from_le_bytes(trailer.as_chunks().0[0]) as usize;
    let mut body = body.to_vec();
    for &[low, high, kind, value] in edits.iter().take(16) {
        let (at, length) = (usize::from(u16::from_le_bytes([low, high])) % body.len(), body.len());
        match kind % 8 {
            0 => body[at] = value,
            1 => body[at] = value % 8,
            2 => body[at] = body[at].wrapping_add(1),
            3 => body[at] = body[at].wrapping_sub(1),
            4 => body[at] ^= 1 << (value % 8),
            5 => body.insert(at, value),
            6 => _ = body.remove(at),
            _ => {
                _ = body
                    .splice(at..=at, EXTREMES[usize::from(value) % EXTREMES.len()].iter().copied())
            }
        }
        if at < session_bytes {
            session_bytes = session_bytes + body.len() - length;
        }
    }
    let mut bytes =
        [&save[..HEADER_BYTES], &body, &(session_bytes as u64).to_le_bytes(), &[0; 8]].concat();
    bytes.extend(xxh64(&bytes, 0).to_le_bytes());
    [&bytes, &trailer[24..]].concat()
}
