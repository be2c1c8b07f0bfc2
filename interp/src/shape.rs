//! The host's side of a type, written as a constant and compared with the guest's by structure.

use alloc::{format, string::String};

use crate::Typed;
use crate::link::names_agree;
use crate::plan::{Plan, Resource};
use crate::types::{FuncType, Kind, Type};

/// The WIT type that a Rust type stands for.
#[derive(Debug, Clone, Copy)]
#[non_exhaustive]
pub enum Shape {
    /// Matches every type, for values that look at [`Type`] as they go.
    Any,
    /// A number, `bool`, `char` or `string`.
    Plain(Kind),
    /// A list, tuple, option or result, by its members in order.
    Unnamed(Kind, &'static [Shape]),
    /// A record, variant, enum or flags, by its members in order.
    Named(Kind, &'static [(&'static str, Shape)]),
    /// An `own` or `borrow` of the resource with this interface and name.
    Handle(Kind, &'static str, &'static str),
}

/// The type of a function, as the host sees it.
#[derive(Debug, Clone, Copy)]
pub struct Signature {
    params: Shape,
    result: Shape,
    is_async: bool,
}

impl Signature {
    /// Matches every function.
    pub const ANY: Self = Self { params: Shape::Any, result: Shape::Any, is_async: false };

    /// A function from a tuple of parameters to a result, which is `()` if there is none.
    pub const fn of<Params: Typed, Returns: Typed>() -> Self {
        Self { params: Params::SHAPE, result: Returns::SHAPE, is_async: false }
    }

    /// The same function, declared `async`.
    pub const fn asynchronous(self) -> Self {
        Self { is_async: true, ..self }
    }

    /// Says how the guest's type differs, if it does.
    pub(crate) fn check(&self, ty: &FuncType, plan: &Plan) -> Result<(), String> {
        if self.is_async != ty.is_async && !matches!(self.params, Shape::Any) {
            return Err(format!("it should {}be async", if self.is_async { "" } else { "not " }));
        }
        self.params.check(&ty.params, plan).map_err(|how| format!("in the parameters, {how}"))?;
        self.result.check(&ty.result, plan).map_err(|how| format!("in the result, {how}"))
    }
}

impl Shape {
    fn check(&self, ty: &Type, plan: &Plan) -> Result<(), String> {
        let (kind, count) = match *self {
            Self::Any => return Ok(()),
            Self::Plain(kind) | Self::Handle(kind, ..) => (kind, 0),
            Self::Unnamed(kind, members) => (kind, members.len()),
            Self::Named(kind, members) => (kind, members.len()),
        };
        if ty.kind() != kind {
            return Err(format!("{:?} should be {kind:?}", ty.kind()));
        }
        if ty.members().len() != count {
            return Err(format!(
                "{kind:?} has {} members and should have {count}",
                ty.members().len()
            ));
        }
        match *self {
            Self::Any | Self::Plain(_) => Ok(()),
            Self::Unnamed(_, shapes) => shapes
                .iter()
                .zip(ty.members())
                .try_for_each(|(shape, (_, ty))| shape.check(ty, plan)),
            Self::Named(_, shapes) => {
                shapes.iter().zip(ty.members()).try_for_each(|((expected, shape), (name, ty))| {
                    if name != *expected {
                        return Err(format!("`{name}` should be `{expected}`"));
                    }
                    shape.check(ty, plan).map_err(|how| format!("in `{name}`, {how}"))
                })
            }
            Self::Handle(_, interface, name) => match &plan[ty.layout().resource] {
                Resource::Imported(item)
                    if names_agree(&item.interface, interface) && *item.name == *name =>
                {
                    Ok(())
                }
                _ => Err(format!("the resource should be `{name}` of `{interface}`")),
            },
        }
    }
}
