//! The quotas, mutes and gains between a mod's `play` and the speakers.

use super::context::Context;
use super::realms::Realms;
use crate::base::save::{Flaw, Got, Known, Put, Reader, Writer, saved};
use crate::base::{Bus, Limits, ModId, Rate, RealmId, Refusal, refuse};
use crate::event::{EventKind, Level};
use crate::platform::{Audio, Play};

/// What one half may still play. A restart does not reset it.
#[derive(Default)]
pub(crate) struct SoundQuota {
    rate: Rate,
    /// When each of its sounds ends.
    ends: heapless::Vec<u64, { Limits::SOUNDS_PER_HALF_MAX }>,
}

saved!(struct SoundQuota { rate, ends });

impl SoundQuota {
    pub(crate) fn take(&mut self, now: u64, tick_rate: u32, ticks: u64) -> Result<(), Refusal> {
        self.ends.retain(|&ends| ends > now);
        let (burst, rate) = (Limits::SOUNDS_PER_HALF_MAX, Limits::SOUNDS_PER_SECOND_MAX);
        if self.ends.is_full() {
            refuse!(Declined, "audio-quota: the limit is {burst} sounds playing at once");
        } else if !self.rate.take(now, tick_rate, rate, burst as u32) {
            refuse!(
                Declined,
                "audio-quota: the limit is a burst of {burst} sounds, and then {rate} a second"
            );
        }
        self.ends.extend([now + ticks]);
        Ok(())
    }
}

/// A sound that a mod has asked for, within its quota.
#[derive(Clone, Copy)]
pub(crate) struct Sounding {
    pub(crate) source: ModId,
    pub(crate) sound: u32,
    pub(crate) bus: Bus,
    pub(crate) volume: f32,
}

/// One of the sounds that a bus can play at once.
#[derive(Clone, Copy)]
struct Voice {
    source: ModId,
    ends: u64,
    /// Later than `ends` if it was taken from a longer sound, which the port may not be able to stop.
    falls_silent: u64,
}

/// The voices of each bus.
pub(crate) struct Voices([[Voice; Limits::SOUNDS_PER_BUS_MAX]; Bus::ALL.len()]);

impl Default for Voices {
    fn default() -> Self {
        Self([[Voice { source: ModId(0), ends: 0, falls_silent: 0 }; _]; _])
    }
}

saved!(struct Voice { source, ends, falls_silent });

/// Who had a voice that was never used does not matter.
impl Put for Voices {
    fn put(&self, to: &mut Writer<'_>) {
        to.list((0usize..).zip(self.0.as_flattened()).filter(|it| it.1.falls_silent > 0));
    }
}

impl Voices {
    pub(crate) fn restore(&mut self, from: &mut Reader<'_>) -> Got {
        let voices = self.0.as_flattened_mut();
        while let Some((index, voice)) = from.get::<Option<(usize, Voice)>>()? {
            *voices.get_mut(index).ok_or(Flaw::Unsound)? = voice;
        }
        Ok(())
    }
}

impl Realms {
    /// Plays a sound in a realm of this machine, as its own mutes and gains allow. With no voice free,
    /// it takes one from the mod that has most.
    pub(crate) fn play(
        &mut self,
        cx: &mut Context<'_>,
        voices: &mut Voices,
        audio: &mut dyn Audio,
        realm: RealmId,
        Sounding { source, sound, bus, volume }: Sounding,
    ) {
        let (catalog, now) = (cx.catalog, cx.now());
        let (sound, voices) = (&catalog.sounds[sound as usize], &mut voices.0[bus as usize]);
        let gain = volume * catalog.gains[bus as usize];
        let is_heard = gain > 0.0 && !catalog[source].is_muted && !catalog[sound.owner].is_muted;
        let Some(id) = sound.facts.id.filter(|_| is_heard) else { return };
        let index = voices.iter().position(|it| it.falls_silent <= now);
        let index = index.or_else(|| voices.iter().position(|it| it.ends <= now));
        let holders = &mut voices.iter().map(|it| it.source);
        let Some(index) = index.or_else(|| self.tally.last_of_greediest(holders, source)) else {
            return;
        };

        let (ends, falls_silent) = (now + sound.facts.ticks, voices[index].falls_silent);
        voices[index] = Voice { source, ends, falls_silent: falls_silent.max(ends) };
        let listener = realm.seat().map(|seat| self.seats[seat].member.id);
        let play = &Play { sound: id, bus, gain, listener, voice: index as u8 };
        if falls_silent > now {
            audio.take_over(play)
        } else {
            audio.play(play)
        }
        let origin = self.origin(realm, catalog[source].origin());
        cx.out.emit(Level::Info, origin, EventKind::Sound { sound: &sound.name, bus, volume });
    }
}
