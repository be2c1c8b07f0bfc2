//! A host on Wasmtime with typed calls, one store for each half, and no limit or queue to keep.

mod imports;
mod types;

use std::pin::pin;
use std::sync::Arc;
use std::task::{self, Waker};

use pollster::block_on;
use wasmtime::component::{
    Component, ComponentNamedList, Instance, Lift, Linker, Lower, Resource, TypedFunc,
};
use wasmtime::{Config, Engine, Result, Store};

use crate::cast::Actor;
use crate::{FUEL, Runtime, Said};
use imports::Data;
use types::{Answer, Context, Player, Uuid};

/// An engine and its imports, which a game would make once.
pub struct Backend(Linker<Data>);

impl Backend {
    /// Wasmtime's interpreter, with as large a stack as Pipit's halves have here.
    pub fn pulley() -> Self {
        let stack_bytes = pipit_core::Limits::HANDHELD.stack_bytes as usize;
        Self::new(Config::new().target("pulley64").unwrap().max_wasm_stack(stack_bytes))
    }

    /// Its compiler to machine code.
    pub fn cranelift() -> Self {
        Self::new(&mut Config::new())
    }

    fn new(config: &mut Config) -> Self {
        config.consume_fuel(true).wasm_component_model_async(true);
        config.generate_address_map(false).native_unwind_info(false);
        Self(imports::linker(&Engine::new(config).unwrap()).unwrap())
    }

    /// Compiles every half, and runs its `init`.
    pub fn start(&self, cast: &[Actor]) -> Peer {
        let load = |bytes, api, ticks| Half::load(&self.0, bytes, api, ticks).unwrap();
        let servers = cast.iter().map(|it| load(&it.server, "server-api", it.server_ticks));
        let client = cast.iter().find_map(|it| Some(load(it.client.as_ref()?, "client-api", true)));
        Peer { servers: servers.collect(), client, events: 0 }
    }
}

type OnSignal = TypedFunc<(Context, u32, u32, Arc<[u8]>), ()>;
type OnRequest = TypedFunc<(Context, Resource<Player>, u32, Vec<u8>), (Answer,)>;

struct Half {
    store: Store<Data>,
    code_bytes: usize,
    on_tick: Option<TypedFunc<(Context, f32), ()>>,
    on_signal: OnSignal,
    on_request: Option<OnRequest>,
}

impl Half {
    fn load(linker: &Linker<Data>, bytes: &[u8], api: &str, ticks: bool) -> Result<Self> {
        let component = Component::new(linker.engine(), bytes)?;
        let mut linker = linker.clone();
        linker.allow_shadowing(true).define_unknown_imports_as_traps(&component)?;
        let mut store = Store::new(linker.engine(), Data::default());
        store.set_fuel(FUEL)?;
        let instance = block_on(linker.instantiate_async(&mut store, &component))?;
        let mut exports = Exports { instance, store: &mut store, api };
        let init = exports.get::<(), ()>("init").unwrap();
        let on_tick = exports.get("on-tick").filter(|_| ticks);
        let (on_signal, on_request) =
            (exports.get("on-signal").unwrap(), exports.get("on-request"));
        block_on(init.call_async(&mut store, ()))?;
        let image = component.image_range();
        let code_bytes = image.end.addr() - image.start.addr();
        Ok(Self { store, code_bytes, on_tick, on_signal, on_request })
    }

    /// Readies it for a call.
    fn handling(&mut self, context: Context) -> &mut Store<Data> {
        self.store.set_fuel(FUEL).unwrap();
        self.store.data_mut().event = Some(context.id);
        &mut self.store
    }
}

struct Exports<'a> {
    instance: Instance,
    store: &'a mut Store<Data>,
    api: &'a str,
}

impl Exports<'_> {
    fn get<P, R>(&mut self, name: &str) -> Option<TypedFunc<P, R>>
    where
        P: ComponentNamedList + Lower,
        R: ComponentNamedList + Lift,
    {
        let api = format!("ironlark:host/{}@0.1.0", self.api);
        let api = self.instance.get_export_index(&mut *self.store, None, &api)?;
        let index = self.instance.get_export_index(&mut *self.store, Some(&api), name)?;
        Some(self.instance.get_typed_func(&mut *self.store, index).unwrap())
    }
}

pub struct Peer {
    servers: Vec<Half>,
    /// It asks the first server half.
    client: Option<Half>,
    events: u64,
}

impl Peer {
    /// Compiled code is mapped, so the allocator does not see it.
    pub fn code_bytes(&self) -> usize {
        self.servers.iter().map(|half| half.code_bytes).sum()
    }

    fn tick_server(&mut self, index: usize, context: Context) {
        let Some(on_tick) = self.servers[index].on_tick else { return };
        let store = self.servers[index].handling(context);
        poll(on_tick.call_async(&mut *store, (context, 1.0 / 60.0)), || {});
        if store.data().raised.is_empty() {
            return;
        }
        let payload: Arc<[u8]> = store.data_mut().raised.drain(..).collect();
        for half in self.servers.iter_mut().filter(|half| half.store.data().is_subscribed) {
            let on_signal = half.on_signal;
            poll(
                on_signal.call_async(half.handling(context), (context, 0, 0, payload.clone())),
                || {},
            );
        }
    }

    fn tick_client(&mut self, context: Context) {
        let Some(client) = &mut self.client else { return };
        let (on_tick, mail) = (client.on_tick.unwrap(), client.store.data().mail.clone());
        let server = &mut self.servers[0];
        poll(on_tick.call_async(client.handling(context), (context, 1.0 / 60.0)), || {
            let mut mail = mail.lock().unwrap();
            let Some(question) = mail.question.take() else { return };
            let (on_request, player) = (server.on_request.unwrap(), Resource::new_borrow(1));
            let call =
                on_request.call_async(server.handling(context), (context, player, 0, question));
            mail.answer = Some(poll(call, || {}).0);
            mail.asker.take().unwrap().wake();
        });
    }
}

impl Runtime for Peer {
    fn step(&mut self) {
        self.events += 1;
        let now = self.events;
        let context = Context { id: Uuid { high: now, low: now }, raised_at: now, now };
        (0..self.servers.len()).for_each(|index| self.tick_server(index, context));
        self.tick_client(context);
    }

    fn said(&mut self) -> Said {
        let halves = self.servers.iter().chain(&self.client);
        halves.fold(Said::default(), |all, half| all.and(half.store.data().said))
    }
}

/// The cheapest executor there is.
fn poll<T>(call: impl Future<Output = Result<T>>, mut while_it_waits: impl FnMut()) -> T {
    let mut call = pin!(call);
    loop {
        match call.as_mut().poll(&mut task::Context::from_waker(Waker::noop())) {
            task::Poll::Ready(outcome) => return outcome.unwrap(),
            task::Poll::Pending => while_it_waits(),
        }
    }
}
