//! The gamemode. It takes placement over from the host, so that it can name each body.

mod protocol {
    ironlark::protocol!("../protocol.proto");
    ironlark::declares!("../mod.toml");
}
mod score;

use ironlark::server::prelude::*;
use protocol::pipit_door::Opened;
use protocol::{BankRequest, archetype};

const DOOR_POINTS: u32 = 1;
const FOUNTAIN_POINTS: u32 = 2;

state! {
    static ARRIVALS: usize = 0;
}

struct Keeper;

#[hooks("../mod.toml")]
impl ServerMod for Keeper {
    async fn init() {
        Opened::observe(|_, _, opened| score::award(SessionId::new(opened.player), DOOR_POINTS));
        BankRequest::respond(score::bank);
        if let Err(error) = gamemode::spawn().disable_auto().await {
            log::error!("the host keeps placing players: {error}");
        }
        if let Err(error) = build_fountain().await {
            log::error!("there is no fountain: {error}");
        }
    }

    async fn on_join(_: Context, player: Player) {
        match welcome(player.session()).await {
            Ok(name) => log::info!("{name} is in the yard"),
            Err(error) => log::error!("an arrival has no body: {error}"),
        }
    }

    async fn on_leave(_: Context, player: Player, _: LeaveReason) {
        score::forget(player.session());
    }

    async fn on_contact(_: Context, _: Target, other: PhysicsObject, _: Vec3, edge: ContactEdge) {
        if let (PhysicsObject::Player(player), ContactEdge::Started) = (other, edge) {
            score::award(player, FOUNTAIN_POINTS).await;
        }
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

async fn welcome(player: SessionId) -> Result<String> {
    // A map always has at least one spawn point.
    let points = map::spawn_points().await;
    let point = points[ARRIVALS.get() % points.len()];
    ARRIVALS.update(|arrivals| *arrivals += 1);

    let name = session::name_of(player).await.unwrap_or_default();
    let body = Entity::spawn("character", point).await?;
    body.control(player).await?;
    body.set_label(&name).await?;
    // The handle is dropped here. The body stays until its player leaves.
    Ok(name)
}

export_server!(Keeper);
