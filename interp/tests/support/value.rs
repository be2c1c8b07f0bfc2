//! A value whose type is known only at run time, built on the public cursors.

use pipit_interp::{Kind, Lift, Lower, Sink, Source, Trap};

/// Names are left to the type: fields and cases go by position.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) enum Value {
    /// The bits of a number, `bool`, `char` or flags.
    Scalar(u64),
    Text(String),
    List(Vec<Value>),
    /// A record, tuple or fixed-length list.
    Fields(Vec<Value>),
    /// A variant, enum, option or result.
    Case(u32, Box<Value>),
    Handle(u64),
}

impl Lift<'_> for Value {
    fn lift(from: Source<'_>) -> Result<Self, Trap> {
        let fields = |count: u32| -> Result<_, Trap> {
            (0..count).map(|index| Self::lift(from.field(index)?)).collect()
        };
        Ok(match from.ty().kind() {
            Kind::String => {
                let text = from.text()?;
                Self::Text(text.read(&mut vec![0; text.encoded_bytes() * 2])?.text.into())
            }
            Kind::List => Self::List(from.items()?.map(Self::lift).collect::<Result<_, _>>()?),
            Kind::Record | Kind::Tuple => Self::Fields(fields(from.ty().members().len() as u32)?),
            Kind::FixedList(length) => Self::Fields(fields(length)?),
            Kind::Variant | Kind::Enum | Kind::Option | Kind::Result => {
                let (case, payload) = from.case()?;
                Self::Case(case, Box::new(Self::lift(payload)?))
            }
            Kind::Own | Kind::Borrow => Self::Handle(from.handle()?),
            _ => Self::Scalar(from.scalar()?),
        })
    }
}

impl Lower for Value {
    fn lower(&self, mut to: Sink<'_>) -> Result<(), Trap> {
        match self {
            Self::Scalar(bits) => to.scalar(*bits),
            Self::Text(text) => text.as_str().lower(to),
            Self::List(items) => {
                let mut list = to.list(items.len())?;
                items.iter().enumerate().try_for_each(|(index, item)| item.lower(list.item(index)?))
            }
            Self::Fields(fields) => {
                (0..).zip(fields).try_for_each(|(index, field)| field.lower(to.field(index)?))
            }
            Self::Case(case, payload) => payload.lower(to.case(*case)?),
            Self::Handle(rep) => to.handle(*rep),
        }
    }
}
