//! Makes ten calls a tick that the host answers at once: five synchronous and five async.

use ironlark::server::prelude::*;

state! {
    static ANSWERS: u64 = 0;
}

struct Imports;

#[hooks("../mod.toml")]
impl ServerMod for Imports {
    async fn on_tick(context: Context, _: f32) {
        let mut answers = ANSWERS.get();
        for _ in 0..5 {
            answers += u64::from(context.cause().is_ok());
            answers += u64::from(session::participants().await.is_empty());
        }
        ANSWERS.set(answers);
        if answers.is_multiple_of(10_000) {
            log::info!("{answers} answers");
        }
    }
}

export_server!(Imports);
