//! The script of either half.

use std::hint::black_box;

use crate::ironlark::host::log::{Level, log};

const MARKER: &[u8] = b"# puppet script\n";

/// A test finds this by its first line, and writes over the spaces after it.
static SCRIPT: [u8; 8192] = {
    let mut script = [b' '; _];
    script.split_at_mut(MARKER.len()).0.copy_from_slice(MARKER);
    script
};

thread_local! {
    static LINES: &'static str = str::from_utf8(black_box(&SCRIPT)).unwrap().trim_end();
}

/// What a command gives, or the host's error.
pub type Outcome = Result<String, String>;

/// Runs each line that a call triggers. `arguments` begin with the one that `@` picks by.
pub async fn perform(
    hook: &str,
    player: &str,
    arguments: &[&str],
    mut run: impl AsyncFnMut(&str, &[String]) -> Outcome,
) {
    let is_due = |trigger: &str| match trigger.trim().split_once('@') {
        Some((name, first)) => name == hook && arguments.first() == Some(&first),
        None => trigger.trim() == hook,
    };
    let lines = LINES.with(|it| *it).lines().filter_map(|line| line.split_once(": "));
    for written in lines.filter(|it| is_due(it.0)).flat_map(|it| it.1.split(';')).map(str::trim) {
        let repeat = written.strip_prefix('x').and_then(|rest| rest.split_once(' '));
        let (times, command) = repeat.map_or((1, written), |it| (it.0.parse().unwrap(), it.1));
        let (mut successes, mut outcome) = (0, Ok(String::new()));
        for index in 0..times {
            let words: Vec<_> = command.split(' ').map(|it| expand(it, player, index)).collect();
            outcome = match &*words[0] {
                "trace" => Ok(format!("{hook} {}", arguments.join(" "))),
                "panic" => panic!(),
                name => run(name, &words[1..]).await,
            };
            successes += u32::from(outcome.is_ok());
        }
        let count = repeat.map(|_| format!("{successes} ok, last ")).unwrap_or_default();
        let line = match outcome {
            Ok(traced) if written == "trace" => traced,
            Ok(value) => format!("{written} -> {count}ok {value}"),
            Err(error) => format!("{written} -> {count}error {error}"),
        };
        log(Level::Info, line.trim_end());
    }
}

fn expand(word: &str, player: &str, index: u32) -> String {
    match word.strip_prefix('#') {
        Some(count) => "a".repeat(count.parse().unwrap()),
        None if word == "_" => String::new(),
        None => word.replace("$player", player).replace("$i", &index.to_string()),
    }
}

/// Bytes as text, or as `#` and their count if they are many.
pub fn shorten(bytes: &[u8]) -> String {
    if bytes.len() > 200 {
        format!("#{}", bytes.len())
    } else {
        String::from_utf8_lossy(bytes).into()
    }
}
