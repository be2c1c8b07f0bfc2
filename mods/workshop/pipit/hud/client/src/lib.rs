//! Shows the player's points, and asks the server to bank them when a key is pressed.

mod protocol {
    ironlark::protocol!("../protocol.proto");
}

use ironlark::client::prelude::*;
use ironlark::protocol::RequestSpec;
use protocol::pipit_keeper::{BankRequest, Receipt, Tally};

/// The SDK writes this for a mod's own requests. Another mod's is asked for by its full name.
impl RequestSpec for BankRequest {
    type Response = Receipt;
    const NAME: &'static str = "pipit:keeper/request/bank";
}

struct Hud;

#[hooks("../mod.toml")]
impl ClientMod for Hud {
    async fn init() {
        Tally::observe(|_, _, tally| async move { show(tally) });
        show(Tally::default());
    }

    /// An input hook. The manifest binds it to F, and the player can bind it to something else.
    async fn bank(_: Context, edge: InputEdge) {
        if edge != InputEdge::Pressed {
            return;
        }
        log::info!("asking the server to bank");
        // The hook is suspended here. The game, and every other mod, goes on.
        match request(&BankRequest {}).await {
            Ok(receipt) => log::info!("the server banked {}", receipt.points),
            Err(error) => log::info!("nothing was banked: {}", error.message()),
        }
    }
}

fn show(Tally { carried, banked }: Tally) {
    ui::set_overlay_text(&format!("score {banked}, carrying {carried}"));
}

export_client!(Hud);
