//! A button, and the door that it slides open.

mod protocol {
    ironlark::protocol!("../protocol.proto");
    ironlark::declares!("../mod.toml");
}

use ironlark::server::prelude::*;
use protocol::{Opened, archetype, sound};

const BUTTON_AT: Vec3 = Vec3::new(2.0, 1.3, 0.3);
const SLIDE_METRES: f32 = 2.0;
const SLIDE_SECONDS: f32 = 0.5;
const GREEN: Rgba = Rgba { r: 0.2, g: 0.8, b: 0.3, a: 1.0 };

state! {
    static DOOR: Option<Entity> = None;
    // How far open the door is, from 0 to 1, once the button has been pressed.
    static OPENING: Option<f32> = None;
}

struct Door;

#[hooks("../mod.toml")]
impl ServerMod for Door {
    async fn init() {
        report(hang().await);
    }

    async fn on_interact(_: Context, player: Player, target: Target, _: Vec3, _: f32) {
        if let (None, Some(button)) = (OPENING.get(), target.entity) {
            report(open(&button, player.session()).await);
        }
    }

    async fn on_tick(_: Context, dt: f32) {
        let Some(before) = OPENING.get().filter(|&opening| opening < 1.0) else { return };
        // `dt` covers any ticks that were dropped, so the door keeps time on a busy host.
        let opening = (before + dt / SLIDE_SECONDS).min(1.0);
        OPENING.set(Some(opening));
        report(door().set_translation(Vec3::new(-SLIDE_METRES * opening, 0.0, 0.0)).await);
        if opening == 1.0 {
            log::info!("door opened");
        }
    }

    async fn on_contact(_: Context, _: Target, other: PhysicsObject, _: Vec3, edge: ContactEdge) {
        if let (PhysicsObject::Player(_), ContactEdge::Started, None) = (other, edge, OPENING.get())
        {
            log::info!("someone walks into the shut door");
        }
    }
}

async fn hang() -> Result<()> {
    let button =
        Entity::spawn(archetype::Button, SpawnPoint { position: BUTTON_AT, yaw: 0.0 }).await?;
    button.set_id("button").await?;
    button.set_label("Press E").await?;

    let door =
        Entity::spawn(archetype::Door, SpawnPoint { position: Vec3::new(0.0, 0.0, 0.0), yaw: 0.0 })
            .await?;
    door.set_id("door").await?;
    DOOR.set(Some(door));
    Ok(())
}

async fn open(button: &Entity, player: SessionId) -> Result<()> {
    OPENING.set(Some(0.0));
    signal(&Opened { player: player.into() })?;
    button.set_label("").await?;
    button.set_base_color(GREEN).await?;
    door().part("leaf/lamp").await?.set_base_color(GREEN).await?;
    audio::play(sound::Slide, SoundBus::Effects).await
}

fn door() -> Entity {
    DOOR.update(|door| door.clone()).expect("`init` hung the door")
}

fn report(outcome: Result<()>) {
    if let Err(error) = outcome {
        log::error!("{error}");
    }
}

export_server!(Door);
