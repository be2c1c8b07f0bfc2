//! Keeps the score. A client half only asks and shows, so a player cannot award themselves points.

use ironlark::server::prelude::*;

use crate::protocol::{BankRequest, Receipt, Tally, sound};

state! {
    static TALLIES: Vec<(SessionId, Tally)> = Vec::new();
}

pub async fn award(player: SessionId, points: u32) {
    change_tally(player, |tally| tally.carried += points);
    // A chime that the quota refuses is no loss.
    audio::play(sound::Chime, SoundBus::Effects).volume(0.8).await.ok();
}

pub async fn bank(_: Context, player: Player, _: BankRequest) -> Result<Receipt, Refusal> {
    let points = change_tally(player.session(), |tally| {
        tally.banked += tally.carried;
        std::mem::take(&mut tally.carried)
    });
    if points == 0 {
        return Err(Refusal::Unknown { message: "you carry no points".into() });
    }
    log::info!("{} banks {points}", session::name_of(player.session()).await.unwrap_or_default());
    Ok(Receipt { points })
}

pub fn forget(player: SessionId) {
    TALLIES.update(|tallies| tallies.retain(|&(owner, _)| owner != player));
}

/// Changes a player's tally, and sends it to their machine alone.
fn change_tally<T>(player: SessionId, change: impl FnOnce(&mut Tally) -> T) -> T {
    TALLIES.update(|tallies| {
        let index = tallies.iter().position(|&(owner, _)| owner == player).unwrap_or_else(|| {
            tallies.push((player, Tally::default()));
            tallies.len() - 1
        });
        let tally = &mut tallies[index].1;
        let outcome = change(tally);
        if let Err(error) = signal_to(player, tally) {
            log::warn!("a tally did not go out: {error}");
        }
        outcome
    })
}
