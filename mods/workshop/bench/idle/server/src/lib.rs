//! Takes every tick, and does nothing with it.

use ironlark::server::prelude::*;

struct Idle;

#[hooks("../mod.toml")]
impl ServerMod for Idle {
    async fn init() {
        log::info!("up");
    }

    async fn on_tick(_: Context, _: f32) {}
}

export_server!(Idle);
