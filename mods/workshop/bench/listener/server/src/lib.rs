//! Hears the speaker, and counts the bytes.

mod protocol {
    ironlark::protocol!("../protocol.proto");
}

use ironlark::server::prelude::*;
use protocol::bench_speaker::News;

state! {
    static HEARD: usize = 0;
}

struct Listener;

#[hooks("../mod.toml")]
impl ServerMod for Listener {
    async fn init() {
        News::observe(|_, _, news| async move {
            HEARD.update(|heard| *heard += news.body.len());
            if HEARD.get().is_multiple_of(62_000) {
                log::info!("{} bytes", HEARD.get());
            }
        });
    }
}

export_server!(Listener);
