//! The puppet's server half.
#![cfg(target_arch = "wasm32")]

mod world;

use ironlark::bindings::server::exports::ironlark::host::server_api::{
    Arrival, ContactEdge, Guest, LeaveReason, TargetRef, Verdict,
};
use puppet_script::host::player::Player;
use puppet_script::host::types::{Context, Error, PhysicsObject, Vec3};
use puppet_script::host::{entity, resolve, signal_to, spawn};
use puppet_script::{Occasion, Outcome, Words, done, id_of, say, shorten};

struct Puppet;

/// What a hook has been lent, and what it will return.
#[derive(Default)]
struct Hook<'a> {
    player: Option<&'a Player>,
    /// The current entity, until a command picks another.
    target: Option<&'a entity::Handle>,
    answer: Option<Result<Vec<u8>, String>>,
}

impl Hook<'_> {
    async fn perform(&mut self, occasion: Occasion<'_>) {
        let player = self.player.map(Player::session).or(occasion.player);
        Occasion { player, ..occasion }
            .perform(async |name, words| self.run(name, words).await)
            .await;
    }

    async fn run(&mut self, name: &str, words: &mut Words<'_>) -> Option<Outcome> {
        let player = || self.player.expect("this hook has no player");
        Some(match name {
            "answer" | "decline" => {
                self.answer = Some(if name == "answer" {
                    Ok(words.text().into())
                } else {
                    Err(words.rest())
                });
                Ok(None)
            }
            "raise-to" => raise_to(words),
            "user" => Ok(Some(
                player()
                    .user()
                    .map_or("none".into(), |it| format!("{:016x}{:016x}", it.high, it.low)),
            )),
            "profile" => {
                Ok(Some(if player().profile().await.is_some() { "some" } else { "none" }.into()))
            }
            "auto" if words.raw() == "on" => spawn::enable_auto().await.map(done),
            "auto" => spawn::disable_auto().await.map(done),
            _ => return self.run_in_world(name, words).await.transpose(),
        })
    }
}

fn raise_to(words: &mut Words<'_>) -> Outcome {
    signal_to::signal_to(
        words.number(),
        id_of(&words.text(), resolve::signal)?,
        words.text().as_bytes(),
    )
    .map(done)
}

async fn on_roster(hook: &'static str, context: Context, player: &Player, detail: &str) {
    let matches = &|filter: &str| filter.parse() == Ok(player.session());
    let describe = &|| format!("{} {detail}", player.session());
    let occasion = Occasion { matches, describe, ..Occasion::plain(hook, Some(context)) };
    Hook { player: Some(player), ..Hook::default() }.perform(occasion).await;
}

macro_rules! never_fired {
    ($($hook:ident)*) => {$(
        async fn $hook(_: Context) -> Verdict {
            say("a structural hook was fired");
            Verdict::Allow
        }
    )*};
}

impl Guest for Puppet {
    async fn init() {
        Hook::default().perform(Occasion::plain("init", None)).await;
    }

    async fn on_join(context: Context, player: &Player, arrival: Arrival) {
        on_roster(
            "join",
            context,
            player,
            if matches!(arrival, Arrival::Fresh) { "" } else { "migrated" },
        )
        .await;
    }

    async fn on_leave(context: Context, player: &Player, reason: LeaveReason) {
        let reason = match reason {
            LeaveReason::Quit => "quit",
            LeaveReason::Kicked => "kicked",
            LeaveReason::Timeout => "timeout",
        };
        on_roster("leave", context, player, reason).await;
    }

    async fn on_tick(context: Context, dt: f32) {
        puppet_script::on_tick(context, dt, async |name, words| {
            Hook::default().run(name, words).await
        })
        .await;
    }

    async fn on_signal(context: Context, signal: u32, source: u32, payload: Vec<u8>) {
        puppet_script::on_signal(context, signal, source, &payload, async |name, words| {
            Hook::default().run(name, words).await
        })
        .await;
    }

    async fn on_request(
        context: Context,
        player: &Player,
        request: u32,
        payload: Vec<u8>,
    ) -> Result<Vec<u8>, Error> {
        let matches = &|filter: &str| resolve::request(filter).is_ok_and(|id| id == request);
        let describe = &|| format!("{request} from {}: {}", player.session(), shorten(&payload));
        let mut hook = Hook { player: Some(player), ..Hook::default() };
        hook.perform(Occasion { matches, describe, ..Occasion::plain("request", Some(context)) })
            .await;
        hook.answer.unwrap_or(Ok(payload)).map_err(|message| Error {
            code: 99,
            message,
            data: vec![1],
        })
    }

    async fn on_interact(
        context: Context,
        player: &Player,
        target: TargetRef<'_>,
        point: Vec3,
        distance: f32,
    ) {
        let describe = &|| {
            format!(
                "by {} id={:?} at {} distance={distance:.2}",
                player.session(),
                target.id,
                world::show_point(point)
            )
        };
        let occasion = Occasion { describe, ..Occasion::plain("interact", Some(context)) };
        Hook { player: Some(player), target: target.entity, answer: None }.perform(occasion).await;
    }

    async fn on_contact(
        context: Context,
        target: TargetRef<'_>,
        other: PhysicsObject,
        point: Vec3,
        edge: ContactEdge,
    ) {
        let edge = if edge == ContactEdge::Started { "started" } else { "ended" };
        let matches = &|filter: &str| filter == edge;
        let describe = &|| {
            format!(
                "{edge} id={:?} by {} at {}",
                target.id,
                world::show_object(&other),
                world::show_point(point)
            )
        };
        let player = if let PhysicsObject::Player(player) = other { Some(player) } else { None };
        let occasion =
            Occasion { matches, describe, player, ..Occasion::plain("contact", Some(context)) };
        Hook { target: target.entity, ..Hook::default() }.perform(occasion).await;
    }

    never_fired! {
        on_body_created on_body_destroyed on_entity_spawned on_entity_despawned on_component_changed
        on_map_loaded on_map_unloaded on_session_started on_session_ended on_possession_changed
        on_profile_swapped body_spawn_requested
    }
}

ironlark::bindings::server::export_server_world!(Puppet with_types_in ironlark::bindings::server);
