//! The floor: a mod's main core module on wasmi, with no component and imports that do nothing.

use wasmi::{
    Caller, CompilationMode, Config, Engine, Error, Extern, Func, Instance, Memory, Module, Store,
    TypedFunc,
};
use wasmparser::{Parser, Payload};

use crate::cast::Actor;
use crate::{FUEL, Runtime, Said};

const API: &str = "[async-lift]ironlark:host/server-api@0.1.0";
/// What a hook gives when it is over.
const EXIT: u32 = 0;
/// What an async import gives when it has answered at once.
const RETURNED: u32 = 2;

#[derive(Default)]
struct Data {
    context: u32,
    memory: Option<Memory>,
    said: Said,
}

pub struct Bare {
    store: Store<Data>,
    on_tick: TypedFunc<(u64, u64, u64, u64, f32), u32>,
}

impl Bare {
    pub fn start(actor: &Actor) -> Self {
        let mut config = Config::default();
        let engine =
            Engine::new(config.consume_fuel(true).compilation_mode(CompilationMode::Eager));
        let module = Module::new(&engine, main_module(&actor.server)).unwrap();
        let mut store = Store::new(&engine, Data::default());
        store.set_fuel(FUEL).unwrap();
        let imports = module.imports().map(|import| {
            let ty = import.ty().func().unwrap().clone();
            let unused = |store| Func::new(store, ty, |_, _, _| Err(Error::new("unexpected call")));
            Extern::Func(stub(import.name(), &mut store).unwrap_or_else(|| unused(&mut store)))
        });
        let imports: Vec<_> = imports.collect();
        let instance = Instance::new(&mut store, &module, &imports).unwrap();
        store.data_mut().memory = instance.get_memory(&store, "memory");

        let init = instance.get_typed_func::<(), u32>(&store, &format!("{API}#init")).unwrap();
        assert_eq!(init.call(&mut store, ()).unwrap(), EXIT);
        let on_tick = instance.get_typed_func(&store, &format!("{API}#on-tick")).unwrap();
        Self { store, on_tick }
    }
}

impl Runtime for Bare {
    fn step(&mut self) {
        self.store.set_fuel(FUEL).unwrap();
        assert_eq!(self.on_tick.call(&mut self.store, (0, 0, 1, 1, 1.0 / 60.0)).unwrap(), EXIT);
    }

    fn said(&mut self) -> Said {
        self.store.data().said
    }
}

fn main_module(component: &[u8]) -> &[u8] {
    let modules =
        Parser::new(0).parse_all(component).filter_map(|payload| match payload.unwrap() {
            Payload::ModuleSection { unchecked_range: range, .. } => {
                Some(&component[range.start as usize..range.end as usize])
            }
            _ => None,
        });
    modules.max_by_key(|module| module.len()).unwrap()
}

fn stub(name: &str, store: &mut Store<Data>) -> Option<Func> {
    type Guest<'a> = Caller<'a, Data>;
    /// Zeros are an empty list, and an `ok` that holds `none`.
    fn answer<const BYTES: usize>(guest: Guest<'_>, out: u32) {
        guest.data().memory.unwrap().write(guest, out as usize, &[0; BYTES]).unwrap();
    }
    Some(match name {
        "[context-get-0]" => Func::wrap(store, |guest: Guest<'_>| guest.data().context),
        "[context-set-0]" => {
            Func::wrap(store, |mut guest: Guest<'_>, value: u32| guest.data_mut().context = value)
        }
        "[task-return]init" | "[task-return]on-tick" => Func::wrap(store, || {}),
        "cause-of" => {
            Func::wrap(store, |guest: Guest<'_>, _: u64, _: u64, out: u32| answer::<16>(guest, out))
        }
        "[async-lower]participants" => Func::wrap(store, |guest: Guest<'_>, out: u32| {
            answer::<8>(guest, out);
            RETURNED
        }),
        "log" => Func::wrap(store, |mut guest: Guest<'_>, _: u32, at: u32, length: u32| {
            let (memory, data) = guest.data().memory.unwrap().data_and_store_mut(&mut guest);
            data.said.add(&memory[at as usize..][..length as usize]);
        }),
        _ => return None,
    })
}
