//! The relic's server half.
#![cfg(target_arch = "wasm32")]

mod commands;
#[path = "../../script.rs"]
mod script;

use commands::run;
use exports::ironlark::host::server_api::{ContactEdge, ContactParty, Guest, Vec3};
use script::{perform, shorten};

wit_bindgen::generate!({ path: "../host.wit", world: "server-mod" });

struct Relic;

export!(Relic);

impl Guest for Relic {
    async fn init() {
        perform("init", "", &[], run).await;
    }

    async fn on_player_join(player: String) {
        perform("join", &player, &[&player], run).await;
    }

    async fn on_player_leave(player: String) {
        perform("leave", &player, &[&player], run).await;
    }

    async fn update(dt: f32) {
        perform("update", "", &[&format!("{dt:.4}")], run).await;
    }

    async fn on_interact(player: String, target: String, Vec3 { x, y, z }: Vec3, distance: f32) {
        let place = format!("{x:.1},{y:.1},{z:.1} {distance:.1}");
        perform("interact", &player, &[&target, &player, &place], run).await;
    }

    async fn on_signal(channel: String, source: String, payload: Vec<u8>) {
        let arguments = [&shorten(channel.as_bytes()), &*source, &shorten(&payload)];
        perform("signal", "", &arguments, run).await;
    }

    async fn on_contact(target: String, other: ContactParty, _: Vec3, edge: ContactEdge) {
        let (kind, other) = match other {
            ContactParty::Player(player) => ("player", player),
            ContactParty::Entity(id) => ("entity", id),
            ContactParty::MapGeometry => ("map", String::new()),
        };
        let edge = if edge == ContactEdge::Started { "started" } else { "ended" };
        perform("contact", &other, &[&target, edge, kind, &other], run).await;
    }

    async fn handle_rpc(player: String, method: String, args: Vec<u8>) -> Result<Vec<u8>, String> {
        let mut answer = Err(format!("no method {method}"));
        let run = async |name: &str, words: &[String]| match name {
            "answer" => {
                answer = Ok(words[0].clone().into());
                Ok(String::new())
            }
            _ => run(name, words).await,
        };
        perform("rpc", &player, &[&method, &player, &shorten(&args)], run).await;
        answer
    }
}
