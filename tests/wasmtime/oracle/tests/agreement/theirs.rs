//! Runs a case on wasmtime.

use pollster::block_on;
use wasmtime::component::{
    Component, Func, Instance, InstancePre, Linker, Resource, ResourceType, Val,
};
use wasmtime::{AsContextMut, Config, Engine, OptLevel, Store, StoreContextMut};

use crate::guests::Case;
use crate::types::{Ty, canonical, label};
use crate::value::Value;
use crate::{Runtime, Seen};

/// The host's one resource type.
struct Thing;

#[derive(Default)]
struct Host {
    gift: Option<Value>,
    taken: Option<Vec<Value>>,
}

type Context<'a> = StoreContextMut<'a, Host>;

pub(crate) fn engine() -> Engine {
    let mut config = Config::new();
    config
        .cranelift_opt_level(OptLevel::None)
        .wasm_component_model_async(true)
        .wasm_component_model_map(true)
        .wasm_component_model_fixed_length_lists(true);
    Engine::new(&config).unwrap()
}

pub(crate) struct Theirs<'a> {
    case: &'a Case,
    linked: InstancePre<Host>,
    store: Store<Host>,
    instance: Option<Instance>,
}

impl<'a> Theirs<'a> {
    pub(crate) fn new(engine: &Engine, bytes: &[u8], case: &'a Case) -> Self {
        let (params, whole) = (case.params.clone(), case.whole_type());
        let mut linker = Linker::<Host>::new(engine);
        let mut root = linker.root();
        root.resource("resource", ResourceType::host::<Thing>(), |_, _| Ok(())).unwrap();
        root.func_new("take", move |mut store, _, arguments, _| {
            let values = params.iter().zip(arguments).map(|(ty, it)| to_value(ty, it, &mut store));
            store.data_mut().taken = Some(values.collect());
            Ok(())
        })
        .unwrap();
        root.func_new("give", move |mut store, _, _, results| {
            let gift = store.data().gift.clone().unwrap();
            results[0] = to_val(&whole, &gift, &mut store);
            Ok(())
        })
        .unwrap();
        let linked = linker.instantiate_pre(&Component::new(engine, bytes).unwrap()).unwrap();
        Self { case, linked, store: Store::new(engine, Host::default()), instance: None }
    }

    fn func(&mut self, export: &str) -> Func {
        self.instance.unwrap().get_func(&mut self.store, export).unwrap()
    }

    /// The types of an export's parameters and result.
    fn signature(&self, export: &str) -> (Vec<Ty>, Option<Ty>) {
        let (params, whole) = (self.case.params.clone(), self.case.whole_type());
        match export.split_once('-').unwrap() {
            ("far", "echo") => (params, Some(Ty::List(whole.into()))),
            (_, "echo") => (params, Some(whole)),
            (_, "take") => (params, None),
            (_, "give") => (vec![], Some(whole)),
            (_, "poke") => (vec![Ty::Plain("u32"), Ty::Plain("u8")], None),
            _ => (vec![], None),
        }
    }
}

impl Runtime for Theirs<'_> {
    fn instantiate(&mut self, gift: &Value) {
        self.store =
            Store::new(self.linked.engine(), Host { gift: Some(gift.clone()), taken: None });
        self.instance = Some(block_on(self.linked.instantiate_async(&mut self.store)).unwrap());
    }

    fn call(&mut self, export: &str, arguments: &[Value]) -> Result<Seen, String> {
        let (func, (params, result)) = (self.func(export), self.signature(export));
        let store = &mut self.store.as_context_mut();
        let arguments: Vec<_> =
            params.iter().zip(arguments).map(|(ty, value)| to_val(ty, value, store)).collect();
        let mut results = vec![Val::Bool(false); result.iter().len()];
        block_on(func.call_async(&mut *store, &arguments, &mut results))
            .map_err(|error| format!("{error:#}"))?;
        let result = result.map(|ty| to_value(&ty, &results[0], store));
        Ok(Seen { taken: store.data_mut().taken.take(), result })
    }

    fn dump(&mut self, guest: &str) -> Vec<u8> {
        let dump =
            self.func(&format!("{guest}-dump")).typed::<(), (Vec<u8>,)>(&self.store).unwrap();
        block_on(dump.call_async(&mut self.store, ())).unwrap().0
    }
}

fn to_val(ty: &Ty, value: &Value, store: &mut Context<'_>) -> Val {
    match (ty, value) {
        (Ty::Plain(name), &Value::Scalar(bits)) => match *name {
            "bool" => Val::Bool(bits != 0),
            "s8" => Val::S8(bits as i8),
            "u8" => Val::U8(bits as u8),
            "s16" => Val::S16(bits as i16),
            "u16" => Val::U16(bits as u16),
            "s32" => Val::S32(bits as i32),
            "u32" => Val::U32(bits as u32),
            "s64" => Val::S64(bits as i64),
            "u64" => Val::U64(bits),
            "f32" => Val::Float32(f32::from_bits(bits as u32)),
            "f64" => Val::Float64(f64::from_bits(bits)),
            _ => Val::Char(char::from_u32(bits as u32).unwrap()),
        },
        (&Ty::Flags(count), Value::Scalar(bits)) => {
            Val::Flags((0..count).filter(|flag| bits >> flag & 1 == 1).map(label).collect())
        }
        (_, Value::Text(text)) => Val::String(text.clone()),
        (_, &Value::Handle(rep)) => Val::Resource(
            Resource::<Thing>::new_own(rep as u32).try_into_resource_any(store).unwrap(),
        ),
        (Ty::List(ty), Value::List(items)) => {
            Val::List(items.iter().map(|item| to_val(ty, item, store)).collect())
        }
        (Ty::Map(types), Value::List(pairs)) => {
            let pairs = pairs.iter().map(|pair| {
                let Value::Fields(pair) = pair else { panic!("{pair:?} should be a pair") };
                (to_val(&types[0], &pair[0], store), to_val(&types[1], &pair[1], store))
            });
            Val::Map(pairs.collect())
        }
        (_, Value::Fields(fields)) => {
            let fields = ty.fields().into_iter().zip(fields).map(|(ty, it)| to_val(ty, it, store));
            match ty {
                Ty::Record(_) => Val::Record((0..).map(label).zip(fields).collect()),
                Ty::Tuple(_) => Val::Tuple(fields.collect()),
                _ => Val::FixedLengthList(fields.collect()),
            }
        }
        (_, Value::Case(case, payload)) => {
            let case = *case as usize;
            let payload = ty.cases()[case].map(|ty| Box::new(to_val(ty, payload, store)));
            match ty {
                Ty::Variant(_) => Val::Variant(label(case), payload),
                Ty::Enum(_) => Val::Enum(label(case)),
                Ty::Option(_) => Val::Option(payload),
                _ => Val::Result(if case == 0 { Ok(payload) } else { Err(payload) }),
            }
        }
        _ => panic!("{value:?} is not a {ty:?}"),
    }
}

fn to_value(ty: &Ty, val: &Val, store: &mut Context<'_>) -> Value {
    let position = |label: &str| label[1..].parse::<usize>().unwrap();
    let mut case = |case: usize, payload: &Option<Box<Val>>| {
        let payload =
            ty.cases()[case].zip(payload.as_ref()).map(|(ty, it)| to_value(ty, it, store));
        Value::Case(case as u32, payload.unwrap_or(Value::Fields(vec![])).into())
    };
    match (ty, val) {
        (_, &Val::Bool(value)) => Value::Scalar(value.into()),
        (_, &Val::S8(value)) => Value::Scalar(value.cast_unsigned().into()),
        (_, &Val::U8(value)) => Value::Scalar(value.into()),
        (_, &Val::S16(value)) => Value::Scalar(value.cast_unsigned().into()),
        (_, &Val::U16(value)) => Value::Scalar(value.into()),
        (_, &Val::S32(value)) => Value::Scalar(value.cast_unsigned().into()),
        (_, &Val::U32(value)) => Value::Scalar(value.into()),
        (_, &Val::S64(value)) => Value::Scalar(value.cast_unsigned()),
        (_, &Val::U64(value)) => Value::Scalar(value),
        (_, &Val::Float32(value)) => Value::Scalar(canonical("f32", value.to_bits().into())),
        (_, &Val::Float64(value)) => Value::Scalar(canonical("f64", value.to_bits())),
        (_, &Val::Char(value)) => Value::Scalar(value.into()),
        (_, Val::String(text)) => Value::Text(text.clone()),
        (_, Val::Flags(set)) => Value::Scalar(set.iter().map(|flag| 1 << position(flag)).sum()),
        (_, Val::Variant(label, payload)) => case(position(label), payload),
        (_, Val::Enum(label)) => case(position(label), &None),
        (_, Val::Option(payload)) => case(payload.is_some().into(), payload),
        (_, Val::Result(Ok(payload))) => case(0, payload),
        (_, Val::Result(Err(payload))) => case(1, payload),
        (_, Val::Resource(any)) => {
            Value::Handle(any.try_into_resource::<Thing>(store).unwrap().rep().into())
        }
        (Ty::List(ty), Val::List(items)) => {
            Value::List(items.iter().map(|item| to_value(ty, item, store)).collect())
        }
        (Ty::Map(types), Val::Map(pairs)) => {
            let pairs = pairs.iter().map(|(key, value)| {
                Value::Fields(vec![
                    to_value(&types[0], key, store),
                    to_value(&types[1], value, store),
                ])
            });
            Value::List(pairs.collect())
        }
        (Ty::Record(types), Val::Record(fields)) => Value::Fields(
            types.iter().zip(fields).map(|(ty, (_, it))| to_value(ty, it, store)).collect(),
        ),
        (_, Val::Tuple(fields) | Val::FixedLengthList(fields)) => Value::Fields(
            ty.fields().into_iter().zip(fields).map(|(ty, it)| to_value(ty, it, store)).collect(),
        ),
        _ => panic!("{val:?} is not a {ty:?}"),
    }
}
