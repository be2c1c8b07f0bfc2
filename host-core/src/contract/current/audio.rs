//! `audio`: one-shot sounds.

use pipit_interp::{List, Text, cases};

use super::types::FieldValue;
use crate::base::{Bus, HalfId, Limits, RealmId, Refusal, cost, refusal, refuse};
use crate::contract::host::Host;
use crate::contract::import::{Caller, Interface, Refusable, import, read_name};
use crate::realm::Sounding;

pub(super) const AUDIO: Interface =
    Interface::new("ironlark:host/audio@0.1.0", &[import!(async "play", play)]);

cases!(Enum Bus { "effects" Effects, "environment" Environment, "music" Music, "interface" Interface });

type Parameters<'a> = List<'a, (Text<'a>, FieldValue<'a>)>;

/// Parameters other than `volume` are ignored, since the list is there to grow.
fn play(
    host: &mut Host<'_>,
    caller: Caller,
    (sound, bus, parameters): (u32, Bus, Parameters<'_>),
) -> Refusable<()> {
    if parameters.len() > Limits::BATCH_MAX {
        refuse!(TooLarge, "the limit is {} parameters for a sound", Limits::BATCH_MAX);
    }
    let mut volume = 1.0;
    for parameter in parameters {
        let (name, value) = parameter?;
        match (read_name(host, name, &mut [0; _])?, value) {
            ("volume", FieldValue::Number(number)) => volume = number,
            ("volume", _) => refuse!(Declined, "the volume must be a number"),
            _ => {}
        }
    }
    Ok(start(host, caller.half, Sounding { source: caller.owner, sound, bus, volume })?)
}

fn start(host: &mut Host<'_>, half: HalfId, asked: Sounding) -> Result<(), Refusal> {
    let (Host { cx, realms, voices, audio, network, .. }, Sounding { source, sound, bus, volume }) =
        (host, asked);
    let declared = cx.catalog.sounds.get(sound as usize);
    let declared = declared.ok_or_else(|| refusal!(Unresolved, "no sound has the id {sound}"))?;
    if !volume.is_finite() {
        refuse!(Declined, "the volume is {volume}, and it must be finite");
    }
    realms[half].sounds.take(cx.now(), cx.catalog.limits.tick_rate, declared.facts.ticks)?;

    // From here on the mod is not told, so that it cannot learn what a listener has chosen.
    let volume = volume.clamp(0.0, 1.0);
    realms.play(cx, voices, *audio, half.realm, Sounding { volume, ..asked });
    if half.realm == RealmId::SERVER {
        cx.work += network.forward_sound(source, sound, bus, volume);
    }
    cx.work += cost::LINE;
    Ok(())
}
