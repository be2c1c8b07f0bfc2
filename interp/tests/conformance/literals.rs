//! Turns a script's literals, which name their fields and cases, into values of the guest's types.

use pipit_interp::{Kind, Lift, Lower, Sink, Source, Trap, Type};
use wast::WastArg;
use wast::component::WastVal;
use wast::core::WastArgCore;

use crate::value::Value;

pub(crate) struct Arguments<'a>(pub(crate) &'a [WastArg<'a>]);

impl Lower for Arguments<'_> {
    fn lower(&self, to: Sink<'_>) -> Result<(), Trap> {
        assert_eq!(self.0.len(), to.ty().members().len());
        // The parser takes a float at the top level for a core value.
        let values =
            self.0.iter().zip(to.ty().members()).map(|(argument, (_, ty))| match argument {
                WastArg::Component(literal) => value_of(literal, ty),
                WastArg::Core(WastArgCore::F32(float)) => Value::Scalar(float.bits.into()),
                WastArg::Core(WastArgCore::F64(float)) => Value::Scalar(float.bits),
                other => panic!("{other:?} is not a component value"),
            });
        Value::Fields(values.collect()).lower(to)
    }
}

/// A result, with the type that its expectation must be read in.
pub(crate) struct Returned(pub(crate) Value, pub(crate) Type);

impl Lift<'_> for Returned {
    fn lift(from: Source<'_>) -> Result<Self, Trap> {
        Ok(Self(Value::lift(from)?, from.ty().clone()))
    }
}

pub(crate) fn value_of(literal: &WastVal<'_>, ty: &Type) -> Value {
    let member = |index: usize| ty.members().nth(index).unwrap().1;
    let position = |wanted: &str| ty.members().position(|(name, _)| name == wanted).unwrap();
    let case = |name: &str, payload: &Option<Box<WastVal<'_>>>| {
        let index = position(name);
        let payload =
            payload.as_ref().map_or(Value::Fields(vec![]), |it| value_of(it, member(index)));
        Value::Case(index as u32, Box::new(payload))
    };
    match literal {
        WastVal::Bool(value) => Value::Scalar((*value).into()),
        WastVal::U8(value) => Value::Scalar((*value).into()),
        WastVal::U16(value) => Value::Scalar((*value).into()),
        WastVal::U32(value) => Value::Scalar((*value).into()),
        WastVal::U64(value) => Value::Scalar(*value),
        WastVal::S8(value) => Value::Scalar(value.cast_unsigned().into()),
        WastVal::S16(value) => Value::Scalar(value.cast_unsigned().into()),
        WastVal::S32(value) => Value::Scalar(value.cast_unsigned().into()),
        WastVal::S64(value) => Value::Scalar(value.cast_unsigned()),
        WastVal::F32(value) => Value::Scalar(value.bits.into()),
        WastVal::F64(value) => Value::Scalar(value.bits),
        WastVal::Char(value) => Value::Scalar((*value).into()),
        WastVal::String(text) => Value::Text((*text).into()),
        WastVal::Flags(names) => Value::Scalar(names.iter().map(|name| 1 << position(name)).sum()),
        WastVal::List(items) => {
            let items = items.iter().map(|item| value_of(item, member(0))).collect();
            if ty.kind() == Kind::List { Value::List(items) } else { Value::Fields(items) }
        }
        WastVal::Record(fields) => Value::Fields(
            fields.iter().map(|(name, field)| value_of(field, member(position(name)))).collect(),
        ),
        WastVal::Tuple(fields) => Value::Fields(
            fields.iter().zip(ty.members()).map(|(field, (_, ty))| value_of(field, ty)).collect(),
        ),
        WastVal::Variant(name, payload) => case(name, payload),
        WastVal::Enum(name) => case(name, &None),
        WastVal::Option(payload) => case(if payload.is_some() { "some" } else { "none" }, payload),
        WastVal::Result(Ok(payload)) => case("ok", payload),
        WastVal::Result(Err(payload)) => case("error", payload),
    }
}
