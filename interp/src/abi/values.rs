//! The Rust types that stand for WIT's built-in ones.

use core::marker::PhantomData;

use super::{Items, Lift, Lower, Sink, Source, Text, Typed, WRONG_TYPE};
use crate::{Kind, Shape, Trap};

macro_rules! scalars {
    ($($ty:ty: $kind:ident, $from_bits:expr, $to_bits:expr;)*) => {$(
        impl Typed for $ty {
            const SHAPE: Shape = Shape::Plain(Kind::$kind);
        }

        impl Lift<'_> for $ty {
            #[inline]
            fn lift(from: Source<'_>) -> Result<Self, Trap> {
                from.scalar().map($from_bits)
            }
        }

        impl Lower for $ty {
            #[inline]
            fn lower(&self, to: Sink<'_>) -> Result<(), Trap> {
                to.scalar($to_bits(*self))
            }
        }
    )*};
}

scalars! {
    bool: Bool, |bits| bits != 0, u64::from;
    u8: U8, |bits| bits as u8, u64::from;
    u16: U16, |bits| bits as u16, u64::from;
    u32: U32, |bits| bits as u32, u64::from;
    u64: U64, |bits| bits, u64::from;
    i8: S8, |bits| bits as i8, |value| value as u64;
    i16: S16, |bits| bits as i16, |value| value as u64;
    i32: S32, |bits| bits as i32, |value| value as u64;
    i64: S64, |bits| bits as i64, |value| value as u64;
    f32: F32, |bits| f32::from_bits(bits as u32), |value: f32| value.to_bits().into();
    f64: F64, f64::from_bits, f64::to_bits;
    char: Char, |bits| char::from_u32(bits as u32).unwrap_or_default(), u64::from;
}

macro_rules! tuples {
    ($(($($ty:ident $index:tt),*))*) => {$(
        impl<$($ty: Typed),*> Typed for ($($ty,)*) {
            const SHAPE: Shape = Shape::Unnamed(Kind::Tuple, &[$($ty::SHAPE),*]);
        }

        impl<'a, $($ty: Lift<'a>),*> Lift<'a> for ($($ty,)*) {
            #[inline]
            fn lift(_from: Source<'a>) -> Result<Self, Trap> {
                Ok(($($ty::lift(_from.field($index)?)?,)*))
            }
        }

        impl<$($ty: Lower),*> Lower for ($($ty,)*) {
            #[inline]
            fn lower(&self, mut _to: Sink<'_>) -> Result<(), Trap> {
                $(self.$index.lower(_to.field($index)?)?;)*
                Ok(())
            }
        }
    )*};
}

tuples! {
    ()
    (A 0)
    (A 0, B 1)
    (A 0, B 1, C 2)
    (A 0, B 1, C 2, D 3)
    (A 0, B 1, C 2, D 3, E 4)
    (A 0, B 1, C 2, D 3, E 4, F 5)
}

impl<T: Typed> Typed for Option<T> {
    const SHAPE: Shape = Shape::Unnamed(Kind::Option, &[<()>::SHAPE, T::SHAPE]);
}

impl<'a, T: Lift<'a>> Lift<'a> for Option<T> {
    fn lift(from: Source<'a>) -> Result<Self, Trap> {
        match from.case()? {
            (0, _) => Ok(None),
            (_, payload) => T::lift(payload).map(Some),
        }
    }
}

impl<T: Lower> Lower for Option<T> {
    fn lower(&self, to: Sink<'_>) -> Result<(), Trap> {
        match self {
            None => to.case(0).map(drop),
            Some(value) => value.lower(to.case(1)?),
        }
    }
}

impl<T: Typed, E: Typed> Typed for Result<T, E> {
    const SHAPE: Shape = Shape::Unnamed(Kind::Result, &[T::SHAPE, E::SHAPE]);
}

impl<'a, T: Lift<'a>, E: Lift<'a>> Lift<'a> for Result<T, E> {
    fn lift(from: Source<'a>) -> Result<Self, Trap> {
        match from.case()? {
            (0, payload) => T::lift(payload).map(Ok),
            (_, payload) => E::lift(payload).map(Err),
        }
    }
}

impl<T: Lower, E: Lower> Lower for Result<T, E> {
    fn lower(&self, to: Sink<'_>) -> Result<(), Trap> {
        match self {
            Ok(value) => value.lower(to.case(0)?),
            Err(error) => error.lower(to.case(1)?),
        }
    }
}

impl<T: Typed + ?Sized> Typed for &T {
    const SHAPE: Shape = T::SHAPE;
}

impl<T: Lower + ?Sized> Lower for &T {
    #[inline]
    fn lower(&self, to: Sink<'_>) -> Result<(), Trap> {
        T::lower(self, to)
    }
}

impl Typed for str {
    const SHAPE: Shape = Shape::Plain(Kind::String);
}

impl Lower for str {
    fn lower(&self, to: Sink<'_>) -> Result<(), Trap> {
        to.text(self.into())
    }
}

impl Typed for Text<'_> {
    const SHAPE: Shape = str::SHAPE;
}

impl<'a> Lift<'a> for Text<'a> {
    #[inline]
    fn lift(from: Source<'a>) -> Result<Self, Trap> {
        from.text()
    }
}

impl Lower for Text<'_> {
    fn lower(&self, to: Sink<'_>) -> Result<(), Trap> {
        to.text(*self)
    }
}

impl Typed for [u8] {
    const SHAPE: Shape = List::<u8>::SHAPE;
}

impl<'a> Lift<'a> for &'a [u8] {
    #[inline]
    fn lift(from: Source<'a>) -> Result<Self, Trap> {
        from.bytes()
    }
}

impl Lower for [u8] {
    fn lower(&self, to: Sink<'_>) -> Result<(), Trap> {
        to.bytes(self)
    }
}

/// A guest's list, read one element at a time. However large it claims to be, it takes no memory.
pub struct List<'a, T>(Items<'a>, PhantomData<T>);

impl<T: Typed> Typed for List<'_, T> {
    const SHAPE: Shape = Shape::Unnamed(Kind::List, &[T::SHAPE]);
}

impl<'a, T> Lift<'a> for List<'a, T> {
    fn lift(from: Source<'a>) -> Result<Self, Trap> {
        Ok(Self(from.items()?, PhantomData))
    }
}

impl<'a, T: Lift<'a>> Iterator for List<'a, T> {
    type Item = Result<T, Trap>;

    fn next(&mut self) -> Option<Self::Item> {
        self.0.next().map(T::lift)
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        self.0.size_hint()
    }
}

impl<'a, T: Lift<'a>> ExactSizeIterator for List<'a, T> {}

/// A list written from an iterator, which is gone through twice: to count, and to write.
#[derive(Debug, Clone)]
pub struct ListOf<I>(pub I);

impl<I: Iterator<Item: Typed>> Typed for ListOf<I> {
    const SHAPE: Shape = List::<I::Item>::SHAPE;
}

impl<I: Iterator<Item: Lower> + Clone> Lower for ListOf<I> {
    fn lower(&self, to: Sink<'_>) -> Result<(), Trap> {
        let mut list = to.list(self.0.clone().count())?;
        self.0.clone().enumerate().try_for_each(|(index, item)| item.lower(list.item(index)?))
    }
}

/// A resource type that the host defines.
pub trait Resource {
    /// The interface that defines it.
    const INTERFACE: &'static str;
    /// Its name there.
    const NAME: &'static str;
}

macro_rules! handles {
    ($($(#[$doc:meta])* $handle:ident)*) => {$(
        $(#[$doc])*
        #[derive(Debug)]
        pub struct $handle<R> {
            /// What the resource is, in the host's own terms. A guest never sees it.
            pub rep: u64,
            resource: PhantomData<R>,
        }

        impl<R> $handle<R> {
            /// The handle with this representation.
            pub const fn new(rep: u64) -> Self {
                Self { rep, resource: PhantomData }
            }
        }

        impl<R: Resource> Typed for $handle<R> {
            const SHAPE: Shape = Shape::Handle(Kind::$handle, R::INTERFACE, R::NAME);
        }

        impl<R> Lift<'_> for $handle<R> {
            fn lift(from: Source<'_>) -> Result<Self, Trap> {
                if from.ty().kind() == Kind::$handle { from.handle().map(Self::new) } else { Err(WRONG_TYPE) }
            }
        }

        impl<R> Lower for $handle<R> {
            fn lower(&self, to: Sink<'_>) -> Result<(), Trap> {
                if to.ty().kind() == Kind::$handle { to.handle(self.rep) } else { Err(WRONG_TYPE) }
            }
        }
    )*};
}

handles! {
    /// A resource that changes hands.
    Own
    /// A resource that is lent for the length of one call.
    Borrow
}
