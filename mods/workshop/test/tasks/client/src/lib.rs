//! Each key starts or wakes a task that outlives its hook.
#![cfg(target_arch = "wasm32")]

mod protocol {
    ironlark::protocol!("../protocol.proto");
}

use futures::StreamExt;
use futures::channel::mpsc::{self, UnboundedSender};
use ironlark::client::prelude::*;
use wit_bindgen::{spawn_local, yield_async};

state! {
    static TICKS: u32 = 0;
    static LISTENERS: Vec<UnboundedSender<Ball>> = Vec::new();
}

/// Whether whoever gets it passes it on to the other listener.
type Ball = bool;

struct Tasks;

#[hooks("../mod.toml")]
impl ClientMod for Tasks {
    async fn init() {
        listen(1);
    }

    async fn on_tick(_: Context, _: f32) {
        TICKS.update(|ticks| *ticks += 1);
    }

    async fn send(_: Context, edge: InputEdge) {
        if edge == InputEdge::Pressed {
            throw(0, false);
            log::info!("sent");
        }
    }

    async fn ask(_: Context, edge: InputEdge) {
        let before = TICKS.get();
        if edge == InputEdge::Pressed {
            spawn_local(async move {
                let is_answered = request(&protocol::Nothing {}).await.is_ok();
                log::info!("answered: {is_answered}, after {} ticks", TICKS.get() - before);
            });
        }
    }

    async fn count(_: Context, edge: InputEdge) {
        let until = TICKS.get() + 3;
        if edge == InputEdge::Pressed {
            spawn_local(async move {
                while TICKS.get() < until {
                    yield_async().await;
                }
                log::info!("counted 3 ticks");
            });
        }
    }

    async fn rally(_: Context, edge: InputEdge) {
        if edge == InputEdge::Pressed {
            listen(0);
            throw(0, true);
        }
    }
}

fn listen(other: usize) {
    let (sender, mut balls) = mpsc::unbounded();
    LISTENERS.update(|all| all.push(sender));
    spawn_local(async move {
        while let Some(is_rally) = balls.next().await {
            if is_rally { throw(other, true) } else { log::info!("heard") }
        }
    });
}

fn throw(to: usize, ball: Ball) {
    LISTENERS.update(|all| all[to].unbounded_send(ball)).expect("a listener never ends");
}

export_client!(Tasks);
