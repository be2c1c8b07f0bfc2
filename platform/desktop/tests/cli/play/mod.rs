//! `pipit play`, in a real window with real key events.

mod display;

use std::io::{self, PipeReader, Read};
use std::process::Stdio;
use std::sync::mpsc::{self, Receiver};
use std::thread;
use std::time::Duration;

use pipit_tests::Mod;

use crate::support::{Desk, Outcome, PIPIT};
use display::{Color, HEIGHT, PATIENCE, WIDTH, Window, can_open_windows};

const MIDDLE: (usize, usize) = (WIDTH / 2, HEIGHT / 2);
/// A device that writes 16-bit stereo at 8 kHz to the game's standard input.
const PIPED_DEVICE: &str = "pcm.default {
    type plug
    slave { rate 8000 channels 2 format S16_LE pcm { type file file 0 slave.pcm { type null } } }
}";

fn is_red([r, g, b]: Color) -> bool {
    r > 120 && g < 70 && b < 70
}

fn is_green([r, g, b]: Color) -> bool {
    is_red([g, r, b])
}

fn is_white(color: Color) -> bool {
    color.iter().all(|&it| it > 235)
}

fn is_hint([r, g, b]: Color) -> bool {
    r > 230 && g > 190 && b < 100
}

/// A red wall 5.5 m ahead of the player, which a press paints, with labels before and behind it.
fn gallery(first_words: &str) -> Mod {
    let label = |place: &str, fields: &str| {
        format!("spawn peg {place}; set label text=text:MM offset=0,1.6,0 {fields}")
    };
    let labels = [
        label("-6 0 -10", ""),
        label("-3 0 -10", "through_walls=true"),
        label("1.1 0 -4", "max_distance=4"),
        label("2.4 0 -4", ""),
        label("0 0.8 -4", "max_distance=5 fade=3"),
    ];
    let server = format!(
        "init: log {first_words}; spawn wall 0 1.5 -6; set transform scale=2,1,1; {}
         interact: set material base_color=rgba:0,1,0,1; play tones",
        labels.join("; ")
    );
    let wall = "shape = { kind = 'box', size = [4, 3, 1] }; material = { color = '#ff0000' }";
    Mod::new("test:gallery")
        .archetype("wall", &format!("{wall}; interact = true"))
        .archetype("peg", "shape = { kind = 'sphere', radius = 0.1 }")
        .sound("tones", 0.0)
        .without("tones.wav")
        .file("tones.ogg", include_bytes!("tones.ogg"))
        .server(&server)
        .client("input: trace\ninput@0: overlay MM")
        .input("wave", &["key:f", "mouse:right"])
}

/// Reads at about the device's rate, which paces the mixer, and gives the peak of each loud stretch.
fn listen(mut device: PipeReader) -> Receiver<i16> {
    let (sender, peaks) = mpsc::channel();
    thread::spawn(move || {
        let mut bytes = [0; 3200];
        while device.read_exact(&mut bytes).is_ok() {
            let samples = bytes.as_chunks().0.iter().map(|&it| i16::from_le_bytes(it));
            samples.max().filter(|&peak| peak > 8000).map(|peak| sender.send(peak));
            thread::sleep(Duration::from_millis(20));
        }
    });
    peaks
}

#[test]
fn one_sees_walks_presses_hears_and_reloads() {
    if !can_open_windows() {
        return;
    }
    let (desk, (device, output)) = (Desk::with([gallery("first")]), io::pipe().unwrap());
    let (mut window, peaks, (x, y)) =
        (Window::open(&desk, "", PIPED_DEVICE, output), listen(device), MIDDLE);

    // At 220 pixels for each unit of slope. The wall reaches this far only because it is scaled.
    let shot = window.shows("the wall, with a label before it", |it| {
        is_red(it.at(x - 150, y - 45)) && it.has_near(x + 132, y, is_white)
    });
    let has_label = |x| shot.has_near(x, y, is_white);
    assert_eq!([x - 132, x - 66, x + 60].map(has_label), [false, true, false]);
    assert!(shot.has_near(x, y - 44, |it| !is_red(it)) && !shot.has_near(x, y - 44, is_white));
    assert!(!shot.has_near(x, y + 48, is_hint) && !shot.has_near(40, 29, is_white));

    window.send("key e key f");
    (0..2).for_each(|_| _ = window.prints("input"));
    window.shows("the overlay", |it| it.has_near(40, 29, is_white));

    window.send("keydown w");
    let shot = window.shows("the use hint", |it| it.has_near(x, y + 48, is_hint));
    assert!(is_red(shot.at(x, y + 20)) && peaks.try_recv().is_err(), "E reached too far");
    window.send("keyup w key e");
    window.shows("the paint", |it| is_green(it.at(x, y + 20)));
    assert!(peaks.recv_timeout(PATIENCE).is_ok_and(|peak| peak < 20_000));

    // The first click takes the mouse, and the next goes to the mod.
    window.send("click 1 click 3");
    window.prints("input");
    window.shows("the sky", |it| {
        window.send("mousemove_relative -- 100 -5");
        matches!(it.at(x, 10), [r, _, b] if b > 180 && b > r)
    });

    let (path, half) = gallery("second").files().find(|it| it.0.ends_with("server.wasm")).unwrap();
    window.send("key Escape");
    desk.edit("workshop/test/gallery/tones.ogg", "damaged");
    window.prints("tones.ogg");
    window.shows("the error, above the help", |it| it.has_near(30, HEIGHT - 63, is_red));
    desk.edit(&path, half);
    desk.edit("workshop/test/gallery/tones.ogg", include_bytes!("tones.ogg"));
    window.prints("second");
    window.shows("the wall again", |it| is_red(it.at(x, y + 20)));
    window.quit();
}

#[test]
fn a_joiner_of_the_demo_sees_its_host_and_follows_it_through_a_reload() {
    if !can_open_windows() {
        return;
    }
    let (desk, elsewhere) = (Desk::with_demo(), Desk::empty());
    let mut host = Window::open(&desk, "--host 127.0.0.1:0 --name ada", "", Stdio::null());
    host.prints("warning: there is no sound");
    let address = host.prints("pipit join").replace("pipit join", "");
    host.prints("ada is in the yard");
    let mut joiner =
        Window::open(&elsewhere, &format!("--join {address} --name bo"), "", Stdio::null());
    host.prints("bo is in the yard");
    joiner.prints("overlay of pipit:hud");
    joiner.send("key f");
    joiner.prints("nothing was banked");

    // She stands to his left, so he sees her once he has backed away. The yard has no such colour.
    joiner.send("keydown s");
    let is_body =
        |color: Color| color.into_iter().max() > Some(150) && color.into_iter().min() < Some(90);
    joiner.shows("her body", |it| (30..90).any(|x| is_body(it.at(x, 185))));
    joiner.send("keyup s");

    desk.edit(
        "workshop/pipit/hud/hud_client.wasm",
        desk.read("workshop/pipit/hud/hud_client.wasm"),
    );
    joiner.prints("the host ended the session");
    host.prints("bo is in the yard");
    joiner.quit();
    host.prints("bo left");
    host.quit();
}

#[test]
fn a_configured_sound_device_is_heard_in_place_of_the_default() {
    if !can_open_windows() {
        return;
    }
    let (desk, (device, output)) =
        (Desk::with([gallery("first; play tones")]), io::pipe().unwrap());
    desk.write("config/server.toml", "[audio]\ndevice = 'Brass tuba'");
    let tuba = PIPED_DEVICE.replace("pcm.default {", "pcm.tuba { hint.description 'Brass tuba'");
    let devices = format!("pcm.default {{ type null hint.description 'Silence' }}\n{tuba}");
    let (window, peaks) = (Window::open(&desk, "", &devices, output), listen(device));
    assert!(peaks.recv_timeout(PATIENCE).is_ok(), "{}", window.quit());
}

#[test]
fn a_configured_sound_device_that_is_not_there_is_named_and_the_game_goes_on() {
    if !can_open_windows() {
        return;
    }
    let (desk, (x, y)) = (Desk::with([gallery("first")]), MIDDLE);
    desk.write("config/server.toml", "[audio]\ndevice = 'tuba'");
    let mut window = Window::open(&desk, "", PIPED_DEVICE, Stdio::null());
    window.prints("`[audio] device` is `tuba`");
    window.shows("the wall", |it| is_red(it.at(x, y + 20)));
    window.quit();
}

#[test]
fn with_no_display_it_says_so() {
    let desk = Desk::empty();
    Outcome::of(desk.command(PIPIT, "play").env_remove("DISPLAY")).exits(1).says(&["DISPLAY"]);
    let outcome = Outcome::of(desk.command(PIPIT, "play").env("DISPLAY", "no display")).exits(1);
    assert!(outcome.stderr.starts_with("error: no window can be opened"), "{}", outcome.stderr);
}
