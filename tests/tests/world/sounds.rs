//! Who hears a sound, how loud, and the quotas.

use pipit_core::platform::{Bus, Play as Played};
use pipit_tests::{Mod, assert_lacks};

use crate::cast::{Play, assert_lines, cast};

/// `blip` is over within a tick, and `drone` lasts five seconds.
fn band(id: &str) -> Mod {
    Mod::new(id).sound("blip", 0.01).sound("drone", 5.0)
}

fn heard<T>(play: &Play, fact: impl Fn(&Played) -> T) -> Vec<T> {
    play.platform.audio.recent().map(|(_, it)| fact(it)).collect()
}

#[test]
fn a_server_halfs_sound_is_for_everyone_and_a_client_halfs_for_its_player() {
    let both = band("test:a").client("input@0: play blip").input("honk", &["key:h"]);
    let (mut play, _) = cast([(both, "init: play drone")]).with_ada();
    let bo = play.join("bo");
    play.tap(bo, "key:h").steps(1);
    let files = play.platform.audio.recent().map(|(path, it)| (path, it.listener));
    let wanted = [("workshop/test/a/drone.wav", None), ("workshop/test/a/blip.wav", Some(bo))];
    assert_eq!(files.collect::<Vec<_>>(), wanted);
}

#[test]
fn volume_is_clamped_and_one_that_is_not_finite_is_refused() {
    let play = cast([(
        band("test:a"),
        "init: play blip; play blip 0.25; play blip 7; play blip -1
         play blip NaN => error 6 *must be finite
         play blip inf => error 6 *must be finite
         play =9 => error 3 no sound has the id 9",
    )])
    .check();
    assert_eq!(heard(&play, |it| it.gain), [1.0, 0.25, 1.0]);
}

#[test]
fn each_bus_has_its_gain_and_a_gain_of_zero_drops_a_sound_untold() {
    let buses = ["effects", "environment", "music", "interface"];
    let script = format!("init: {}", buses.map(|bus| format!("play blip 0.5 {bus}")).join("; "));
    let gains = "[audio.gain]\neffects = 2.0\nenvironment = 0.0\nmusic = 0.5";
    let play = cast([(band("test:a"), &script)]).config(gains).check();
    let wanted = [(Bus::Effects, 1.0), (Bus::Music, 0.25), (Bus::Interface, 0.5)];
    assert_eq!(heard(&play, |it| (it.bus, it.gain)), wanted);
}

#[test]
fn a_mute_drops_what_a_mod_plays_and_what_it_owns_untold() {
    let script = "init: play test:a/sound/blip 0.1; play test:b/sound/blip 0.2";
    for (config, wanted) in [(r#"muted_mods = ["test:a"]"#, &[0.2][..]), ("enabled = false", &[])] {
        let pair = cast([(band("test:a"), script), (band("test:b"), script)]);
        let play = pair.config(&format!("[audio]\n{config}")).check();
        assert_eq!(heard(&play, |it| it.gain), wanted);
    }
}

#[test]
fn a_mod_has_8_sounds_at_once_muted_or_not() {
    let script = "init: x8 play drone => 8 ok
                  tick@299: play blip => error 6 audio-quota: the limit is 8 sounds playing at once
                  tick@300: x8 play drone => 8 ok";
    let pair = cast([(band("test:a"), script), (band("test:b"), script)]);
    let play = pair.config("[audio]\nmuted_mods = [\"test:b\"]").check();
    assert_eq!(heard(&play, |_| ()).len(), 16);
}

#[test]
fn a_mod_starts_a_burst_of_8_sounds_and_then_4_a_second() {
    cast([(
        band("test:a"),
        "init: x8 play blip => 8 ok
         tick@14: play blip => error 6 audio-quota: the limit is a burst of 8 sounds, and then 4 a second
         tick@15: x2 play blip => 1 ok, error 6 audio-quota: *
         tick@75: x5 play blip => 4 ok, error 6 audio-quota: *
         tick@600: x8 play blip => 8 ok
         tick@601: play blip => error 6 audio-quota: *a burst of 8*",
    )])
    .check();
}

#[test]
fn a_restart_does_not_reset_the_quota() {
    for sound in ["blip", "drone"] {
        let noisy = band("test:a").server(&format!("init: x8 play {sound}\ntick@1: panic"));
        let mut play = cast([(noisy, "")]).start();
        play.steps(3);
        let mut said = play.said("test:a");
        said.retain(|line| line.starts_with("x8"));
        assert_lines(&said, &["* -> 8 ok", "* -> 0 ok, error 6 audio-quota: *"]);
    }
}

#[test]
fn a_bus_plays_32_sounds_at_once_and_drops_the_33rd_untold() {
    let (mut play, _) = cast([(
        band("test:a").client("init: x8 play drone"),
        "tick@10: play blip 0.1; play blip 0.2 music\ntick@310: play blip 0.3",
    )])
    .with_ada();
    for name in ["bo", "cy", "di"] {
        play.join(name);
    }
    play.check();
    assert_eq!(heard(&play, |it| it.gain), [&[1.0; 32][..], &[0.2, 0.3]].concat());
    assert_lacks(&play.said("test:a"), "error");
}

#[test]
fn a_restart_does_not_reset_a_client_halfs_quota() {
    let noisy = band("test:a").client("init: x8 play drone\ntick@3: panic");
    let (mut play, _) = cast([(noisy, "")]).with_ada();
    let mut said = play.steps(5).said("test:a");
    said.retain(|line| line.starts_with("x8"));
    assert_lines(&said, &["* -> 8 ok", "* -> 0 ok, error 6 audio-quota: *"]);
}
