//! Asks the server half for the next number, once a tick.

mod protocol {
    ironlark::protocol!("../protocol.proto");
}

use ironlark::client::prelude::*;

state! {
    static NUMBER: u64 = 0;
}

struct Asker;

#[hooks("../mod.toml")]
impl ClientMod for Asker {
    async fn on_tick(_: Context, _: f32) {
        match request(&protocol::Question { number: NUMBER.get() }).await {
            Ok(answer) => NUMBER.set(answer.number),
            Err(error) => log::error!("{error}"),
        }
        if NUMBER.get().is_multiple_of(1000) {
            log::info!("{} answers", NUMBER.get());
        }
    }
}

export_client!(Asker);
