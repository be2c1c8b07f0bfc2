//! Answers with the next number.

mod protocol {
    ironlark::protocol!("../protocol.proto");
}

use ironlark::server::prelude::*;
use protocol::{Answer, Question};

struct Answerer;

#[hooks("../mod.toml")]
impl ServerMod for Answerer {
    async fn init() {
        Question::respond(
            |_, _, question| async move { Ok(Answer { number: question.number + 1 }) },
        );
    }
}

export_server!(Answerer);
