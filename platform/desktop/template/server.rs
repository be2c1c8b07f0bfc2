//! The server half. It runs once, on the machine that hosts, and what it says goes.

mod protocol {
    ironlark::protocol!("../protocol.proto");
}

use ironlark::server::prelude::*;
use protocol::{Count, WaveReply, WaveRequest};

state! {
    static WAVES: u32 = 0;
}

struct Server;

#[hooks("../mod.toml")]
impl ServerMod for Server {
    async fn init() {
        WaveRequest::respond(wave);
    }

    async fn on_join(_: Context, player: Player) {
        log::info!("hello, {}", name_of(&player).await);
        announce();
    }

    async fn on_leave(_: Context, _: Player, _: LeaveReason) {
        log::info!("goodbye");
    }
}

async fn wave(_: Context, player: Player, _: WaveRequest) -> Result<WaveReply, Refusal> {
    log::info!("{} waves", name_of(&player).await);
    WAVES.update(|waves| *waves += 1);
    announce();
    Ok(WaveReply {})
}

fn announce() {
    if let Err(error) = signal(&Count { waves: WAVES.get() }) {
        log::warn!("the count did not go out: {error}");
    }
}

async fn name_of(player: &Player) -> String {
    session::name_of(player.session()).await.unwrap_or_default()
}

export_server!(Server);
