//! The quotas, mutes and gains between a mod's `play` and the speakers.

use super::context::Context;
use crate::base::{Bus, Limits, ModId, Rate, Refusal, refuse};
use crate::event::transcript::Origin;
use crate::event::{EventKind, Level, Realm};
use crate::platform::{Audio, Play};

/// What one half may still play. A restart does not reset it.
#[derive(Default)]
pub(crate) struct SoundQuota {
    rate: Rate,
    /// When each of its sounds ends.
    ends: heapless::Vec<u64, { Limits::SOUNDS_PER_HALF_MAX }>,
}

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

/// For each lane of the mix, the tick at which each of its sounds ends.
#[derive(Default)]
pub(crate) struct Voices([heapless::Vec<u64, { Limits::SOUNDS_PER_BUS_MAX }>; Bus::ALL.len()]);

impl Voices {
    /// Plays a sound in a realm of this machine, as its own mutes and gains allow.
    pub(crate) fn play(
        &mut self,
        cx: &mut Context<'_>,
        audio: &mut dyn Audio,
        realm: Realm<'_>,
        Sounding { source, sound, bus, volume }: Sounding,
    ) {
        let (catalog, now) = (cx.catalog, cx.now());
        let (sound, voices) = (&catalog.sounds[sound as usize], &mut self.0[bus as usize]);
        let gain = volume * catalog.gains[bus as usize];
        voices.retain(|&ends| ends > now);
        if gain > 0.0
            && !catalog[source].is_muted
            && !catalog[sound.owner].is_muted
            && let Some(id) = sound.facts.id
            && voices.push(now + sound.facts.ticks).is_ok()
        {
            let listener =
                if let Realm::Client { player, .. } = realm { Some(player) } else { None };
            audio.play(&Play { sound: id, bus, gain, listener });
            let origin = Origin { mod_id: Some(&catalog[source].id), realm };
            cx.out.emit(Level::Info, origin, EventKind::Sound { sound: &sound.name, bus, volume });
        }
    }
}
