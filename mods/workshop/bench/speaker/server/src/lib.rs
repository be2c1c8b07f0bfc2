//! Raises one signal a tick.

mod protocol {
    ironlark::protocol!("../protocol.proto");
}

use ironlark::server::prelude::*;

struct Speaker;

#[hooks("../mod.toml")]
impl ServerMod for Speaker {
    async fn on_tick(_: Context, _: f32) {
        // With its tag and its length, this is 64 bytes.
        if let Err(error) = signal(&protocol::News { body: vec![7; 62] }) {
            log::error!("{error}");
        }
    }
}

export_server!(Speaker);
