//! Commands for the interfaces that both realms have.

use crate::host::types::{Cause, Error, FieldValue, Uuid};
use crate::host::{audio, event, log, resolve, session, signal};
use crate::{Occasion, Words, misbehave};

/// What a command has to report, if anything, or the host's refusal.
pub type Outcome = Result<Option<String>, Error>;

/// Reports `ok`, with no value.
pub fn done((): ()) -> Option<String> {
    Some(String::new())
}

/// Logs a line.
pub fn say(line: &str) {
    log::log(log::Level::Info, line);
}

/// Resolves a name, unless it is a raw id.
pub fn id_of(name: &str, resolve: impl FnOnce(&str) -> Result<u32, Error>) -> Result<u32, Error> {
    name.strip_prefix('=').map_or_else(|| resolve(name), |raw| Ok(raw.parse().unwrap()))
}

/// Runs a command that either half has.
pub async fn run_common(name: &str, words: &mut Words<'_>, occasion: &Occasion<'_>) -> Outcome {
    let no_event = Uuid { high: 0, low: 0 };
    let event = occasion.context.map_or(no_event, |context| context.id);
    Ok(match name {
        "trace" | "log" | "log-at" => {
            let level = if name == "log-at" { level(words.raw()) } else { log::Level::Info };
            let line = if name == "trace" {
                format!("{} {}", occasion.hook, (occasion.describe)())
            } else {
                words.rest()
            };
            log::log(level, line.trim_end_matches(' '));
            None
        }
        "context" => occasion.context.map(|it| {
            format!(
                "id={:016x}{:016x} raised={} now={}",
                it.id.high, it.id.low, it.raised_at, it.now
            )
        }),
        "cause" | "stale-cause" => {
            Some(match event::cause_of(if name == "cause" { event } else { no_event })? {
                None => "none".into(),
                Some(Cause::Player(player)) => format!("player {player}"),
                Some(Cause::Mod(source)) => format!("mod {source}"),
                Some(Cause::Engine) => "engine".into(),
                Some(Cause::Operator | Cause::Platform) => "outside".into(),
            })
        }
        "instance" => Some(event::instance_of(event)?.to_string()),
        "resolve" => Some(resolve_any(words)?.to_string()),
        "subscribe" => signal::subscribe(id_of(&words.text(), resolve::signal)?).map(done)?,
        "raise" => signal::signal(id_of(&words.text(), resolve::signal)?, words.text().as_bytes())
            .map(done)?,
        "play" => {
            let sound = id_of(&words.text(), resolve::sound)?;
            let volume =
                words.optional().map(|volume| ("volume".into(), FieldValue::Number(volume)));
            audio::play(sound, bus(words.raw()), volume.into_iter().collect()).await.map(done)?
        }
        "participants" => Some(format!("{:?}", session::participants().await)),
        "facts" => Some(format!("{:?}", session::get_all(words.number()).await)),
        other => misbehave::run(other, words).await,
    })
}

fn resolve_any(words: &mut Words<'_>) -> Result<u32, Error> {
    match (words.raw(), words.text()) {
        ("signal", name) => resolve::signal(&name),
        ("request", name) => resolve::request(&name),
        ("sound", name) => resolve::sound(&name),
        ("source", name) => resolve::source(&name),
        ("component", name) => resolve::component(&name),
        (_, component) => resolve::field(id_of(&component, resolve::component)?, &words.text()),
    }
}

fn level(word: &str) -> log::Level {
    match word {
        "trace" => log::Level::Trace,
        "debug" => log::Level::Debug,
        "warn" => log::Level::Warn,
        "error" => log::Level::Error,
        _ => log::Level::Info,
    }
}

fn bus(word: &str) -> audio::Bus {
    match word {
        "environment" => audio::Bus::Environment,
        "music" => audio::Bus::Music,
        "interface" => audio::Bus::Interface,
        _ => audio::Bus::Effects,
    }
}
