//! The built halves of `mods/workshop/bench`, and what each takes part in.

use std::path::PathBuf;
use std::{env, fs};

use pipit_core::Side;
use pipit_tests::Mod;

/// One mod.
#[derive(Clone)]
pub struct Actor {
    pub(crate) id: String,
    pub(crate) server: Vec<u8>,
    pub(crate) server_ticks: bool,
    /// It takes ticks, for the session's players.
    pub(crate) client: Option<Vec<u8>>,
}

impl Actor {
    /// The mod in that folder.
    pub fn new(name: &str) -> Self {
        let folder = PathBuf::from(env::var_os("BENCH_MODS").expect("start this with `run`"));
        let half = |side| fs::read(folder.join(format!("{name}_{side}.wasm")));
        Self {
            id: format!("bench:{name}"),
            server: half(Side::Server).unwrap(),
            server_ticks: !matches!(name, "listener" | "asker"),
            client: half(Side::Client).ok(),
        }
    }

    /// The same mod under several ids.
    pub fn copies(&self, count: usize) -> Vec<Self> {
        (0..count)
            .map(|number| Self { id: format!("{}-{number}", self.id), ..self.clone() })
            .collect()
    }

    /// With no `on_tick` in its manifest.
    pub fn without_ticks(self) -> Self {
        Self { server_ticks: false, ..self }
    }

    /// Its files.
    pub fn as_mod(&self) -> Mod {
        let hooks: &[_] = if self.server_ticks { &["on_tick"] } else { &[] };
        let it = Mod::new(&self.id).hooks(Side::Server, hooks).half(Side::Server, &*self.server);
        match &self.client {
            Some(half) => {
                it.request("Next").hooks(Side::Client, &["on_tick"]).half(Side::Client, &**half)
            }
            None if self.id == "bench:speaker" => it.signal("News", "SERVER_MODS"),
            None => it,
        }
    }
}
