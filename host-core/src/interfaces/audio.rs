//! `audio`: one-shot sounds.

use pipit_interp::{List, Text, cases};

use super::types::FieldValue;
use super::{Caller, Interface, Refusable, import, read_name};
use crate::Limits;
use crate::platform::Bus;
use crate::refusal::refuse;
use crate::session::Host;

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
    Ok(host.play(caller.half, sound, bus, volume)?)
}
