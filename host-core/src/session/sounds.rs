//! The quotas, mutes and gains between a mod's `play` and the speakers.

use super::half::{HalfId, RealmId};
use super::host::Host;
use crate::catalog::ModId;
use crate::platform::{Bus, Play};
use crate::refusal::{Refusal, refusal, refuse};
use crate::transcript::Origin;
use crate::{EventKind, Level, Limits, cost};

/// For each bus, the tick at which each of its sounds ends.
#[derive(Default)]
pub(super) struct Voices([heapless::Vec<u64, { Limits::SOUNDS_PER_BUS_MAX }>; Bus::ALL.len()]);

impl Bus {
    /// In the order of their numbers, which index each table of buses.
    pub(crate) const ALL: [Self; 4] =
        [Self::Effects, Self::Environment, Self::Music, Self::Interface];
}

impl Host<'_> {
    pub(crate) fn play(
        &mut self,
        id: HalfId,
        number: u32,
        bus: Bus,
        volume: f32,
    ) -> Result<(), Refusal> {
        let (catalog, now) = (self.catalog, self.now());
        let sound = catalog
            .sounds
            .get(number as usize)
            .ok_or_else(|| refusal!(Unresolved, "no sound has the id {number}"))?;
        if !volume.is_finite() {
            refuse!(Declined, "the volume is {volume}, and it must be finite");
        }
        let (half, ends) = (&mut self.state[id], now + sound.facts.ticks);
        half.sounds.retain(|&ends| ends > now);
        let (burst, rate) = (Limits::SOUNDS_PER_HALF_MAX, Limits::SOUNDS_PER_SECOND_MAX);
        if half.sounds.is_full() {
            refuse!(Declined, "audio-quota: the limit is {burst} sounds playing at once");
        } else if !half.sound_rate.take(now, catalog.limits.tick_rate, rate, burst as u32) {
            refuse!(
                Declined,
                "audio-quota: the limit is a burst of {burst} sounds, and then {rate} a second"
            );
        }
        half.sounds.extend([ends]);

        // From here on the mod is not told, so that it cannot learn what a listener has chosen.
        let (source, volume) = (catalog[id].owner, volume.clamp(0.0, 1.0));
        self.mix(id.realm, source, number, bus, volume);
        #[cfg(feature = "net")]
        if id.realm == RealmId::SERVER {
            self.forward_sound(source, number, bus, volume);
        }
        self.work += cost::LINE;
        Ok(())
    }

    /// Plays a sound on this machine, as its own mutes and gains allow.
    pub(super) fn mix(&mut self, realm: RealmId, source: ModId, sound: u32, bus: Bus, volume: f32) {
        let (catalog, now) = (self.catalog, self.now());
        let sound = &catalog.sounds[sound as usize];
        let gain = volume * catalog.gains[bus as usize];
        let voices = &mut self.state.voices.0[bus as usize];
        voices.retain(|&ends| ends > now);
        if gain > 0.0
            && !catalog[source].is_muted
            && !catalog[sound.owner].is_muted
            && let Some(id) = sound.facts.id
            && voices.push(now + sound.facts.ticks).is_ok()
        {
            let listener = realm.seat().map(|seat| self.state[seat].member.id);
            self.audio.play(&Play { sound: id, bus, gain, listener });
            let origin =
                Origin { mod_id: Some(&catalog[source].id), ..self.state.realm_origin(realm) };
            self.out.emit(
                Level::Info,
                origin,
                EventKind::Sound { sound: &sound.name, bus, volume },
            );
        }
    }
}
