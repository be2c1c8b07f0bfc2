//! An X server of the test's own, with `pipit play` in it.

use std::io::{self, BufRead, BufReader};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::time::{Duration, Instant};
use std::{env, fs, thread};

use crate::support::{Desk, Outcome, PIPIT, skip};

pub(super) const WIDTH: usize = 480;
pub(super) const HEIGHT: usize = 270;
/// Only a test that fails waits this long.
pub(super) const PATIENCE: Duration = Duration::from_secs(30);

pub(super) type Color = [u8; 3];

struct Running(Child);

/// The game fills the screen. With no window manager, it has the keys because it is under the pointer.
pub(super) struct Window {
    game: Running,
    lines: Receiver<String>,
    printed: String,
    _server: Running,
    display: String,
    /// Where the server keeps its pixels.
    folder: Desk,
}

/// The screen at one moment.
pub(super) struct Shot(Vec<u8>);

/// If not, it says so aloud, and fails in CI.
pub(super) fn can_open_windows() -> bool {
    let has = |tool, flag| Command::new(tool).arg(flag).output().is_ok();
    let can = has("Xvfb", "-help") && has("xdotool", "version");
    if !can {
        assert!(env::var("CI").as_deref() != Ok("true"), "CI must have Xvfb and xdotool");
        skip("`pipit play` in a window, since Xvfb or xdotool is missing");
    }
    can
}

impl Window {
    /// `alsa` is the whole configuration of the sound library, so no real device is reached.
    pub(super) fn open(desk: &Desk, arguments: &str, alsa: &str, stdin: impl Into<Stdio>) -> Self {
        let folder = Desk::empty();
        folder.write("alsa.conf", alsa);
        let size = format!("{WIDTH}x{HEIGHT}");
        let flags = format!("-displayfd 1 -nolisten tcp -noreset -fbdir . -screen 0 {size}x24");
        let mut server = folder.command("Xvfb", &flags);
        let mut server =
            Running(server.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap());
        let number = BufReader::new(server.0.stdout.as_mut().unwrap()).lines().next();
        let display = format!(":{}", number.expect("Xvfb starts").unwrap());

        let (reader, writer) = io::pipe().unwrap();
        let mut game = desk.command(PIPIT, &format!("play --size {size} {arguments}"));
        game.env("DISPLAY", &display).env("ALSA_CONFIG_PATH", folder.path("alsa.conf"));
        game.env_remove("PIPIT_TOKEN").stdin(stdin).stdout(writer.try_clone().unwrap());
        let game = Running(game.stderr(writer).spawn().unwrap());
        let (sender, lines) = mpsc::channel();
        thread::spawn(move || {
            BufReader::new(reader).lines().try_for_each(|it| sender.send(it.unwrap()))
        });
        Self { game, lines, printed: String::new(), _server: server, display, folder }
    }

    /// Has xdotool do something, as in `keydown w`.
    pub(super) fn send(&self, commands: &str) {
        Outcome::of(self.folder.command("xdotool", commands).env("DISPLAY", &self.display))
            .exits(0);
    }

    /// The next line that holds `part`.
    #[track_caller]
    pub(super) fn prints(&mut self, part: &str) -> String {
        let deadline = Instant::now() + PATIENCE;
        while let Ok(line) = self.lines.recv_timeout(deadline - Instant::now()) {
            self.printed += &format!("{line}\n");
            if line.contains(part) {
                return line;
            }
        }
        panic!("`{part}` was not printed after:\n{}", self.printed);
    }

    /// The first frame that passes a test.
    #[track_caller]
    pub(super) fn shows(&self, what: &str, is_shown: impl Fn(&Shot) -> bool) -> Shot {
        let deadline = Instant::now() + PATIENCE;
        while Instant::now() < deadline {
            let file = fs::read(self.folder.path("Xvfb_screen0")).unwrap();
            // A header and a colour table come before the pixels.
            let shot = Shot(file[file.len() - 4 * WIDTH * HEIGHT..].to_vec());
            if is_shown(&shot) {
                return shot;
            }
            thread::sleep(Duration::from_millis(40));
        }
        let rest = Vec::from_iter(self.lines.try_iter()).join("\n");
        panic!("{what} did not show, after:\n{}{rest}", self.printed);
    }

    /// Quits by the keys, and gives all that was printed.
    pub(super) fn quit(mut self) -> String {
        self.send("key ctrl+q");
        while let Ok(line) = self.lines.recv_timeout(PATIENCE) {
            self.printed += &format!("{line}\n");
        }
        let has_ended = self.lines.try_recv() == Err(mpsc::TryRecvError::Disconnected);
        assert!(has_ended && self.game.0.wait().unwrap().success(), "{}", self.printed);
        assert!(!self.printed.contains("src/"), "the host panicked:\n{}", self.printed);
        self.printed
    }
}

impl Shot {
    pub(super) fn at(&self, x: usize, y: usize) -> Color {
        let pixel = &self.0[4 * (y * WIDTH + x)..];
        [pixel[2], pixel[1], pixel[0]]
    }

    /// Whether any pixel within 10 of a point, each way, passes a test.
    pub(super) fn has_near(&self, x: usize, y: usize, is_it: fn(Color) -> bool) -> bool {
        (x - 10..x + 10).any(|x| (y - 10..y + 10).any(|y| is_it(self.at(x, y))))
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        let _ = self.0.kill().and_then(|()| self.0.wait());
    }
}
