//! The window, whose events and frames drive the game.

use std::cell::Cell;
use std::rc::Rc;
use std::time::{Duration, Instant};
use std::{env, thread};

use glam::Vec2;
use miniquad::conf::Conf;
use miniquad::{EventHandler, KeyCode, KeyMods, MouseButton, window};
use pipit_core::Control;

use super::game::Game;
use super::input::{self, Input, Pads};
use super::picture::{Hud, Painter};
use crate::contain::{contain, stop_containing};
use crate::error::Error;
use crate::interrupt;

/// For a display that does not pace frames itself.
const FRAME_MIN: Duration = Duration::from_millis(4);
const RADIANS_PER_COUNT: f32 = 0.002;
const HELP: &str = "click to look  ·  WASD to walk  ·  Esc frees the mouse  ·  Ctrl+Q quits";

/// The first error, which outlives the window.
type Failure = Rc<Cell<Option<Error>>>;

struct Window {
    game: Game,
    painter: Painter,
    pads: Pads,
    has_mouse: bool,
    has_focus: bool,
    frame_began: Instant,
    failure: Failure,
}

/// Stands in for a window that could not be set up, until the event loop has ended.
struct Closing;

/// Plays until the window is closed.
pub(super) fn open((width, height): (i32, i32), game: Game) -> Result<(), Error> {
    if cfg!(target_os = "linux") && env::var_os("DISPLAY").is_none_or(|it| it.is_empty()) {
        return Err(Error::Window("there is no X11 display, since DISPLAY is not set".into()));
    }
    let conf = Conf {
        window_title: "Pipit".into(),
        window_width: width,
        window_height: height,
        high_dpi: true,
        sample_count: 4,
        icon: None,
        ..Conf::default()
    };
    interrupt::catch();

    let failure = Failure::default();
    let shared = failure.clone();
    let set_up = move || -> Box<dyn EventHandler> {
        stop_containing();
        match Window::new(game, shared.clone()) {
            Ok(window) => Box::new(window),
            Err(error) => {
                shared.set(Some(error));
                Box::new(Closing)
            }
        }
    };
    contain(|| miniquad::start(conf, set_up)).map_err(|cause| {
        Error::Window(format!("the display cannot be reached, or it has no OpenGL ({cause})"))
    })?;
    failure.take().map_or(Ok(()), Err)
}

impl Window {
    fn new(mut game: Game, failure: Failure) -> Result<Self, Error> {
        let painter = Painter::new().map_err(|cause| Error::Window(cause.to_string()))?;
        game.begin()?;
        let (pads, frame_began) = (Pads::open(), Instant::now());
        Ok(Self { game, painter, pads, has_mouse: false, has_focus: true, frame_began, failure })
    }

    fn set_control(&mut self, control: Option<Control>, is_down: bool) {
        if let Some(control) = control {
            self.game.input(Input::Control(control, is_down));
        }
    }

    fn hold_mouse(&mut self, has_mouse: bool) {
        self.has_mouse = has_mouse;
        window::set_cursor_grab(has_mouse);
        window::show_mouse(!has_mouse);
    }

    /// On some systems the event loop never returns, so the session ends here.
    fn close(&mut self) {
        if let Err(error) = self.game.save() {
            self.failure.set(Some(error));
        }
        self.game.stop(String::new());
        window::order_quit();
    }
}

impl EventHandler for Window {
    fn update(&mut self) {
        thread::sleep(FRAME_MIN.saturating_sub(self.frame_began.elapsed()));
        let elapsed = std::mem::replace(&mut self.frame_began, Instant::now()).elapsed();
        // Unlike keys, a pad speaks to every window at once.
        self.pads.poll(|input| {
            if self.has_focus {
                self.game.input(input);
            }
        });
        if let Err(error) = self.game.advance(elapsed) {
            self.failure.set(Some(error));
            self.close();
        } else if interrupt::has_come() {
            self.close();
        }
    }

    fn draw(&mut self) {
        let (Game { desktop, player, .. }, notice) = (&self.game, self.game.notice());
        let hud = Hud {
            notice: notice.as_deref(),
            alerts: desktop.log.alerts().collect(),
            help: (!self.has_mouse).then_some(HELP),
        };
        self.painter.paint(&desktop.screen, player.id, &player.camera, &hud);
    }

    fn key_down_event(&mut self, key: KeyCode, held: KeyMods, is_repeat: bool) {
        match key {
            _ if is_repeat => return,
            KeyCode::Q if held.ctrl => return self.close(),
            KeyCode::Escape => self.hold_mouse(false),
            _ => {}
        }
        self.set_control(input::key(key), true);
    }

    fn key_up_event(&mut self, key: KeyCode, _: KeyMods) {
        self.set_control(input::key(key), false);
    }

    fn mouse_button_down_event(&mut self, button: MouseButton, _: f32, _: f32) {
        match self.has_mouse {
            true => self.set_control(input::mouse_button(button), true),
            false => self.hold_mouse(true),
        }
    }

    fn mouse_button_up_event(&mut self, button: MouseButton, _: f32, _: f32) {
        self.set_control(input::mouse_button(button), false);
    }

    fn raw_mouse_motion(&mut self, right: f32, down: f32) {
        if self.has_mouse {
            self.game.input(Input::Turn(Vec2::new(right, -down) * RADIANS_PER_COUNT));
        }
    }

    /// This is also the loss of focus, after which no key is heard to come up.
    fn window_minimized_event(&mut self) {
        self.has_focus = false;
        self.hold_mouse(false);
        self.game.input(Input::LetGo);
    }

    fn window_restored_event(&mut self) {
        self.has_focus = true;
    }

    fn quit_requested_event(&mut self) {
        self.close();
    }
}

impl EventHandler for Closing {
    fn update(&mut self) {
        window::order_quit();
    }

    fn draw(&mut self) {}
}
