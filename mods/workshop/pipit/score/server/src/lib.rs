//! Keeps the score. The client half only asks and shows, so a player cannot award themselves points.

mod protocol {
    ironlark::protocol!("../protocol.proto");
    ironlark::declares!("../mod.toml");
}

use ironlark::server::prelude::*;
use protocol::pipit_door::Opened;
use protocol::{BankRequest, Receipt, Tally, archetype, sound};

const DOOR_POINTS: u32 = 1;
const FOUNTAIN_POINTS: u32 = 2;

state! {
    static TALLIES: Vec<(SessionId, Tally)> = Vec::new();
}

struct Score;

#[hooks("../mod.toml")]
impl ServerMod for Score {
    async fn init() {
        Opened::observe(|_, _, opened| award(SessionId::new(opened.player), DOOR_POINTS));
        BankRequest::respond(bank);
        if let Err(error) = build_fountain().await {
            log::error!("there is no fountain: {error}");
        }
    }

    async fn on_contact(_: Context, _: Target, other: PhysicsObject, _: Vec3, edge: ContactEdge) {
        if let (PhysicsObject::Player(player), ContactEdge::Started) = (other, edge) {
            award(player, FOUNTAIN_POINTS).await;
        }
    }

    async fn on_leave(_: Context, player: Player, _: LeaveReason) {
        TALLIES.update(|tallies| tallies.retain(|&(owner, _)| owner != player.session()));
    }
}

/// Stands the fountain on whatever ground the map has there.
async fn build_fountain() -> Result<()> {
    let above = Vec3::new(0.0, 10.0, -5.0);
    let ground = spatial::raycast(above, Vec3::new(0.0, -1.0, 0.0), 20.0).await;
    let position = Vec3 { y: ground.map_or(0.0, |hit| hit.position.y) + 0.25, ..above };
    let fountain = Entity::spawn(archetype::Fountain, SpawnPoint { position, yaw: 0.0 }).await?;
    fountain.set_label("Wade in for points").await
}

async fn award(player: SessionId, points: u32) {
    change_tally(player, |tally| tally.carried += points);
    // A chime that the quota refuses is no loss.
    audio::play(sound::Chime, SoundBus::Effects).volume(0.8).await.ok();
}

async fn bank(_: Context, player: Player, _: BankRequest) -> Result<Receipt, Refusal> {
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

export_server!(Score);
