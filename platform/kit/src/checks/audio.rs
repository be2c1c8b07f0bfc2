//! Loading sounds, and what the mixer then says that it plays.

use alloc::vec::Vec;
use core::fmt::{self, Display};

use pipit_core::platform::{Bus, Play, SoundId};
use pipit_core::{Limits, PlayerId};

use super::*;
use crate::fixtures::{Fixtures, Sound, VORBIS, WAVS};
use crate::words;

const LOADS: &[Need] = &[Need::Speakers, Need::Models];
const PLAYS: &[Need] = &[Need::Speakers, Need::Models, Need::Ears];

pub(super) const CHECKS: &[Check] = &[
    check("audio.wav", "a WAV file of integer or float samples loads", LOADS, wav),
    check("audio.vorbis", "an Ogg Vorbis file loads", LOADS, vorbis),
    check("audio.play", "a sound plays on its bus, for its listener", PLAYS, play),
    check("audio.gain", "a gain is anything above 0, up to 2", PLAYS, gain),
    check("audio.voices", "32 sounds can play to their end on each bus", PLAYS, voices),
    check("audio.clear", "`clear` stops every sound, and ids start again at 0", PLAYS, clear),
];

const BUSES: [Bus; 4] = [Bus::Effects, Bus::Environment, Bus::Music, Bus::Interface];

fn load(bench: &mut Bench<'_>, sounds: &[Sound]) -> Checked {
    (0..).zip(sounds).try_for_each(|(id, Sound { path, info, .. })| {
        let loaded = bench.services().audio.load(SoundId(id), path, info, &Fixtures);
        loaded.map_err(|cause| {
            bench.fail(format_args!("load {path} as sound {id}"), "it loads", cause)
        })
    })
}

fn describe(plays: &[Play]) -> impl Display {
    let one = |play: &Play| {
        let Play { sound: SoundId(sound), bus, gain, listener, .. } = *play;
        fmt::from_fn(move |f| {
            write!(f, "sound {sound} on {bus:?} at gain {gain} for ")?;
            match listener {
                Some(player) => write!(f, "{player}"),
                None => f.write_str("everyone"),
            }
        })
    };
    words::list(plays.iter().map(one), "silence")
}

/// Gives each a voice that is silent, as a session does.
fn start(bench: &mut Bench<'_>, plays: impl IntoIterator<Item = Play>) {
    for (voice, mut play) in (0..).zip(plays) {
        play.voice = voice;
        bench.services().audio.play(&play);
    }
}

/// Starts `plays`, and expects to hear those and no others.
fn expect_heard(bench: &mut Bench<'_>, plays: &[Play]) -> Checked {
    start(bench, plays.iter().copied());
    let heard = bench.playing();
    // A mixer may keep its gains in fixed point.
    let is_heard = |play: &Play| {
        heard.iter().any(|it| {
            (it.sound, it.bus, it.listener) == (play.sound, play.bus, play.listener)
                && (it.gain - play.gain).abs() < 0.01
        })
    };
    bench.require(
        heard.len() == plays.len() && plays.iter().all(is_heard),
        format_args!("start {} sounds, and ask what is playing", plays.len()),
        describe(plays),
        describe(&heard),
    )
}

fn wav(bench: &mut Bench<'_>) -> Checked {
    load(bench, WAVS)
}

fn vorbis(bench: &mut Bench<'_>) -> Checked {
    load(bench, &[VORBIS])
}

fn play(bench: &mut Bench<'_>) -> Checked {
    load(bench, &[WAVS[0], WAVS[0]])?;
    let plays: Vec<_> = (0..)
        .zip(BUSES)
        .map(|(n, bus)| Play::new(SoundId(n % 2), bus, 1.0, (n > 1).then_some(PlayerId(1))))
        .collect();
    expect_heard(bench, &plays)
}

fn gain(bench: &mut Bench<'_>) -> Checked {
    load(bench, &WAVS[..1])?;
    expect_heard(bench, &[0.25, 2.0].map(|gain| Play::new(SoundId(0), Bus::Effects, gain, None)))
}

fn voices(bench: &mut Bench<'_>) -> Checked {
    load(bench, &WAVS[..1])?;
    let most = Limits::SOUNDS_PER_BUS_MAX;
    for bus in BUSES {
        start(bench, core::iter::repeat_n(Play::new(SoundId(0), bus, 0.01, None), most));
    }
    let heard = bench.playing();
    BUSES.into_iter().try_for_each(|bus| {
        let count = heard.iter().filter(|it| it.bus == bus).count();
        bench.require(
            count == most,
            format_args!("start {most} sounds on each bus, and ask what is playing"),
            format_args!("{most} on {bus:?}"),
            format_args!("{count} on {bus:?}"),
        )
    })
}

fn clear(bench: &mut Bench<'_>) -> Checked {
    let plays = [Play::new(SoundId(0), Bus::Music, 1.0, None)];
    load(bench, &WAVS[..1])?;
    expect_heard(bench, &plays)?;
    bench.note(format_args!("play a sound; clear"));
    bench.services().audio.clear();
    expect_heard(bench, &[])?;
    load(bench, &WAVS[..1])?;
    expect_heard(bench, &plays)
}
