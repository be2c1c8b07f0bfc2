//! The client half. It runs for each player, takes their input, and draws their overlay.

mod protocol {
    ironlark::protocol!("../protocol.proto");
}

use ironlark::client::prelude::*;
use protocol::{Count, WaveRequest};

struct Client;

#[hooks("../mod.toml")]
impl ClientMod for Client {
    async fn init() {
        Count::observe(|_, _, count| async move {
            ui::set_overlay_text(&format!("waves: {}", count.waves));
        });
    }

    /// An input hook. `mod.toml` names it and gives it its keys.
    async fn wave(_: Context, edge: InputEdge) {
        if edge != InputEdge::Pressed {
            return;
        }
        if let Err(error) = request(&WaveRequest {}).await {
            log::warn!("the server refused: {error}");
        }
    }
}

export_client!(Client);
