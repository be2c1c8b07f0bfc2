//! The gamemode. It takes placement over from the host, so that it can name each body.

use ironlark::server::prelude::*;

state! {
    static ARRIVALS: usize = 0;
}

struct Keeper;

#[hooks("../mod.toml")]
impl ServerMod for Keeper {
    async fn init() {
        if let Err(error) = gamemode::spawn().disable_auto().await {
            log::error!("the host keeps placing players: {error}");
        }
    }

    async fn on_join(_: Context, player: Player) {
        match welcome(player.session()).await {
            Ok(name) => log::info!("{name} is in the yard"),
            Err(error) => log::error!("an arrival has no body: {error}"),
        }
    }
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
