//! The core's warning is tested here, since only unsafe code can set a wrong state.

use alloc::{format, string::String, vec::Vec};

use pipit_core::platform::Log;
use pipit_core::{Event, Level, Limits, Loader, Options};
use pipit_reference::{MemoryContent, Reference};

use super::register::{DEFAULT, State, read, replace};
use super::{apart, as_engine, as_pipit};

const FLUSH_TO_ZERO: State = 1 << 15;
const DENORMALS_ARE_ZERO: State = 1 << 6;
const ROUND_DOWN: State = 1 << 13;
const ROUND_UP: State = 1 << 14;

struct Warnings(Vec<String>);

impl Log for Warnings {
    fn event(&mut self, event: &Event<'_>) {
        if event.is_shown(Level::Warn) {
            self.0.push(format!("{event}"));
        }
    }
}

fn load_warns() -> bool {
    let limits = Limits::MICRO;
    let platform = &mut Reference::new(MemoryContent::default(), Warnings(Vec::new()), &limits);
    Loader::new(Options::read(&platform.content, limits).unwrap()).finish(platform).unwrap();
    platform.log().0.iter().any(|it| it.contains("floating-point state"))
}

#[test]
fn a_load_warns_of_each_wrong_mode_unless_the_library_has_set_the_state() {
    assert!(!load_warns());
    for mode in [FLUSH_TO_ZERO, DENORMALS_ARE_ZERO, ROUND_DOWN, ROUND_UP, ROUND_DOWN | ROUND_UP] {
        replace(DEFAULT | mode);
        let warned = (apart(load_warns), as_pipit(load_warns));
        replace(DEFAULT);
        assert_eq!(warned, (true, false), "{mode:#x}");
    }
}

#[test]
fn a_callback_gets_the_state_of_its_own_thread() {
    let another_thread_calls = || {
        replace(DEFAULT | ROUND_UP);
        as_pipit(|| as_engine(read))
    };
    replace(DEFAULT | FLUSH_TO_ZERO);
    let seen = as_pipit(|| (std::thread::spawn(another_thread_calls).join(), as_engine(read)));
    replace(DEFAULT);
    assert_eq!((seen.0.unwrap(), seen.1), (DEFAULT | ROUND_UP, DEFAULT | FLUSH_TO_ZERO));
}
