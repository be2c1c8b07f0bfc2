//! The peer's imports. Each does the least that gives the mod the answer that Pipit gives it.

use std::future::poll_fn;
use std::sync::{Arc, Mutex};
use std::task::{Poll, Waker};

use wasmtime::component::{Linker, Resource, ResourceType, WasmList, WasmStr};
use wasmtime::{Engine, Result, StoreContextMut};

use super::types::{Answer, Cause, Level, Player, Refusal, Uuid};
use crate::Said;

/// What one half's imports work on.
#[derive(Default)]
pub(super) struct Data {
    pub(super) said: Said,
    pub(super) event: Option<Uuid>,
    pub(super) is_subscribed: bool,
    /// The payload of the signal that it has just raised.
    pub(super) raised: Vec<u8>,
    pub(super) mail: Arc<Mutex<Mail>>,
}

/// A request on its way between two stores.
#[derive(Default)]
pub(super) struct Mail {
    pub(super) question: Option<Vec<u8>>,
    pub(super) answer: Option<Answer>,
    pub(super) asker: Option<Waker>,
}

type Guest<'a> = StoreContextMut<'a, Data>;

pub(super) fn linker(engine: &Engine) -> Result<Linker<Data>> {
    let mut linker = Linker::<Data>::new(engine);
    let named = |interface| format!("ironlark:host/{interface}@0.1.0");
    let granted = || Ok((Ok::<(), Refusal>(()),));

    linker.instance(&named("log"))?.func_wrap(
        "log",
        |mut guest: Guest<'_>, (_, line): (Level, WasmStr)| {
            let mut said = guest.data().said;
            said.add(line.to_str(&guest)?.as_bytes());
            guest.data_mut().said = said;
            Ok(())
        },
    )?;
    linker.instance(&named("event"))?.func_wrap(
        "cause-of",
        |guest: Guest<'_>, (id,): (Uuid,)| {
            let is_current = guest.data().event == Some(id);
            Ok((is_current.then_some(Some(Cause::Engine)).ok_or_else(Refusal::default),))
        },
    )?;
    linker.instance(&named("session"))?.func_wrap_concurrent("participants", |_, ()| {
        Box::pin(async { Ok((Vec::<u64>::new(),)) })
    })?;

    let mut resolve = linker.instance(&named("resolve"))?;
    for kind in ["signal", "request"] {
        resolve.func_wrap(kind, |_, _: (WasmStr,)| Ok((Ok::<u32, Refusal>(0),)))?;
    }
    let mut signal = linker.instance(&named("signal"))?;
    signal.func_wrap("subscribe", move |mut guest: Guest<'_>, _: (u32,)| {
        guest.data_mut().is_subscribed = true;
        granted()
    })?;
    signal.func_wrap(
        "signal",
        move |mut guest: Guest<'_>, (_, payload): (u32, WasmList<u8>)| {
            let mut raised = std::mem::take(&mut guest.data_mut().raised);
            raised.extend_from_slice(payload.as_le_slice(&guest));
            guest.data_mut().raised = raised;
            granted()
        },
    )?;

    linker.instance(&named("request"))?.func_wrap_concurrent(
        "request",
        |guest, (_, question): (u32, Vec<u8>)| {
            let mail = guest.with(|mut guest| guest.data_mut().mail.clone());
            mail.lock().unwrap().question = Some(question);
            Box::pin(poll_fn(move |context| {
                let mut mail = mail.lock().unwrap();
                let Some(answer) = mail.answer.take() else {
                    mail.asker = Some(context.waker().clone());
                    return Poll::Pending;
                };
                Poll::Ready(Ok((answer,)))
            }))
        },
    )?;

    let mut player = linker.instance(&named("player"))?;
    player.resource("player", ResourceType::host::<Player>(), |_, _| Ok(()))?;
    player.func_wrap("[method]player.session", |_, _: (Resource<Player>,)| Ok((1u64,)))?;
    player.func_wrap("[method]player.user", |_, _: (Resource<Player>,)| Ok((None::<Uuid>,)))?;
    Ok(linker)
}
