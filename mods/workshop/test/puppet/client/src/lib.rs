//! The puppet's client half.
#![cfg(target_arch = "wasm32")]

use std::future::poll_fn;
use std::task::Poll;

use ironlark::bindings::client::exports::ironlark::host::client_api::{Guest, InputEdge};
use ironlark::bindings::client::ironlark::host::{request::request, ui};
use puppet_script::host::resolve;
use puppet_script::host::types::Context;
use puppet_script::{Occasion, Outcome, Words, id_of, shorten};

struct Puppet;

impl Guest for Puppet {
    async fn init() {
        Occasion::plain("init", None).perform(run).await;
    }

    async fn on_tick(context: Context, dt: f32) {
        puppet_script::on_tick(context, dt, run).await;
    }

    async fn on_signal(context: Context, signal: u32, source: u32, payload: Vec<u8>) {
        puppet_script::on_signal(context, signal, source, &payload, run).await;
    }

    async fn on_input(context: Context, hook: u32, edge: InputEdge) {
        let is_pressed = edge == InputEdge::Pressed;
        let matches = &|filter: &str| is_pressed && filter.parse() == Ok(hook);
        let describe = &|| format!("{hook} {}", if is_pressed { "pressed" } else { "released" });
        Occasion { matches, describe, ..Occasion::plain("input", Some(context)) }
            .perform(run)
            .await;
    }
}

ironlark::bindings::client::export_client_world!(Puppet with_types_in ironlark::bindings::client);

async fn run(name: &str, words: &mut Words<'_>) -> Option<Outcome> {
    Some(match name {
        "overlay" => {
            ui::set_overlay_text(&words.rest());
            Ok(None)
        }
        "request" => ask(words).await,
        "gather" => gather(words.number(), words, false).await,
        "abandon" => gather(1, words, true).await,
        _ => return None,
    })
}

async fn ask(words: &mut Words<'_>) -> Outcome {
    let answer = request(id_of(&words.text(), resolve::request)?, words.text().into()).await?;
    Ok(Some(shorten(&answer)))
}

/// Makes requests that are all open at once. Dropping one that is pending cancels it.
async fn gather(count: usize, words: &mut Words<'_>, gives_up: bool) -> Outcome {
    let (id, payload) = (id_of(&words.text(), resolve::request)?, words.text());
    let mut pending: Vec<_> =
        (0..count).map(|_| Box::pin(request(id, payload.clone().into()))).collect();
    let (mut answered, mut first_error) = (0, None);
    poll_fn(|context| {
        pending.retain_mut(|call| match call.as_mut().poll(context) {
            Poll::Pending => true,
            Poll::Ready(result) => {
                answered += usize::from(result.is_ok());
                first_error = first_error.take().or(result.err());
                false
            }
        });
        if pending.is_empty() || gives_up { Poll::Ready(()) } else { Poll::Pending }
    })
    .await;
    let error = first_error.map(|error| format!(", error {} {}", error.code, error.message));
    Ok(Some(format!("{answered} answered{}", error.unwrap_or_default())))
}
