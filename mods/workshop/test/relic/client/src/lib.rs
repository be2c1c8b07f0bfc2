//! The relic's client half.
#![cfg(target_arch = "wasm32")]

#[path = "../../script.rs"]
mod script;

use exports::ironlark::host::client_api::Guest;
use ironlark::host::{rpc_out, ui};
use script::{Outcome, perform, shorten};

wit_bindgen::generate!({ path: "../host.wit", world: "client-mod" });

struct Relic;

export!(Relic);

impl Guest for Relic {
    async fn init() {
        perform("init", "", &[], run).await;
    }

    async fn on_message(channel: String, data: Vec<u8>) {
        perform("message", "", &[&shorten(channel.as_bytes()), &shorten(&data)], run).await;
    }

    async fn on_input(action: String) {
        perform("input", "", &[&action], run).await;
    }
}

async fn run(name: &str, words: &[String]) -> Outcome {
    match name {
        "call" => Ok(shorten(&rpc_out::call(words[0].clone(), words[1].clone().into()).await?)),
        "set-overlay-text" => {
            ui::set_overlay_text(&words.join(" "));
            Ok(String::new())
        }
        _ => panic!("there is no command `{name}`"),
    }
}
