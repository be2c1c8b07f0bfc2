//! Plain data as the bytes of a save, and back. Pipit's own crates share this.
//!
//! A whole number is LEB128, and a float is its bits. An option is a flag and then its value, and a
//! list is options up to the first that is empty. Nothing that is read is trusted: each type is held
//! to what the reader *knows*, such as how many mods there are.
#![allow(missing_docs)]

use alloc::{collections::VecDeque, vec::Vec};

use crate::Trap;
use crate::room::NoRoom;

/// Smaller writes are gathered up to this.
const PIECE_BYTES: usize = 256;
/// No count comes near this in play, and several of them add up without overflow.
const COUNT_MAX: u64 = 1 << 60;

/// Why some bytes are not restored.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Flaw {
    /// No session could have written them.
    Unsound,
    Heap(NoRoom),
}

impl From<NoRoom> for Flaw {
    fn from(no_room: NoRoom) -> Self {
        Self::Heap(no_room)
    }
}

impl From<Trap> for Flaw {
    fn from(trap: Trap) -> Self {
        if let Trap::Heap(no_room) = trap { Self::Heap(no_room) } else { Self::Unsound }
    }
}

pub type Got<T = ()> = Result<T, Flaw>;

/// Refuses the save unless something holds.
pub fn sound(holds: bool) -> Got {
    if holds { Ok(()) } else { Err(Flaw::Unsound) }
}

pub trait Put {
    fn put(&self, to: &mut Writer<'_>);
}

pub trait Get<K>: Sized {
    fn get(from: &mut Reader<'_, K>) -> Got<Self>;
}

/// Allocates nothing. [`flush`](Self::flush) it at the end.
pub struct Writer<'a> {
    out: &'a mut dyn FnMut(&[u8]),
    gathered: heapless::Vec<u8, PIECE_BYTES>,
}

impl<'a> Writer<'a> {
    pub fn new(out: &'a mut dyn FnMut(&[u8])) -> Self {
        Self { out, gathered: heapless::Vec::new() }
    }

    pub fn put<T: Put>(&mut self, value: T) {
        value.put(self);
    }

    pub fn list(&mut self, items: impl IntoIterator<Item: Put>) {
        self.each(items, Self::put);
    }

    /// A list whose items are written by `put`.
    pub fn each<T>(
        &mut self,
        items: impl IntoIterator<Item = T>,
        mut put: impl FnMut(&mut Self, T),
    ) {
        for item in items {
            self.put(true);
            put(self, item);
        }
        self.put(false);
    }

    /// With no length before them.
    pub fn raw(&mut self, bytes: &[u8]) {
        if self.gathered.extend_from_slice(bytes).is_err() {
            self.flush();
            if self.gathered.extend_from_slice(bytes).is_err() {
                (self.out)(bytes);
            }
        }
    }

    pub fn flush(&mut self) {
        if !self.gathered.is_empty() {
            (self.out)(&self.gathered);
            self.gathered.clear();
        }
    }
}

pub struct Reader<'a, K> {
    pub rest: &'a [u8],
    pub known: K,
}

impl<'a, K> Reader<'a, K> {
    pub fn get<T: Get<K>>(&mut self) -> Got<T> {
        T::get(self)
    }

    pub fn get_if<T: Get<K>>(&mut self, is_sound: impl FnOnce(&T) -> bool) -> Got<T> {
        self.get().and_then(|it| sound(is_sound(&it)).map(|()| it))
    }

    /// Reads a list into an empty queue, which does not grow for it.
    pub fn fill<T: Get<K>>(&mut self, queue: &mut impl Reserved<T>) -> Got {
        while let Some(item) = self.get()? {
            queue.add(item)?;
        }
        Ok(())
    }

    pub fn raw(&mut self, count: usize) -> Got<&'a [u8]> {
        self.rest.split_off(..count).ok_or(Flaw::Unsound)
    }

    pub fn bytes(&mut self) -> Got<&'a [u8]> {
        self.get().and_then(|count| self.raw(count))
    }

    pub fn text(&mut self) -> Got<&'a str> {
        str::from_utf8(self.bytes()?).or(Err(Flaw::Unsound))
    }

    /// Goes on for a while with something else known.
    pub(crate) fn knowing<L, T>(
        &mut self,
        known: L,
        read: impl FnOnce(&mut Reader<'a, L>) -> T,
    ) -> T {
        let mut inner = Reader { rest: self.rest, known };
        let outcome = read(&mut inner);
        self.rest = inner.rest;
        outcome
    }
}

/// A collection that has taken its memory already.
pub trait Reserved<T> {
    fn add(&mut self, item: T) -> Got;
}

impl<T> Reserved<T> for Vec<T> {
    fn add(&mut self, item: T) -> Got {
        sound(self.len() < self.capacity()).map(|()| self.push(item))
    }
}

impl<T> Reserved<T> for VecDeque<T> {
    fn add(&mut self, item: T) -> Got {
        sound(self.len() < self.capacity()).map(|()| self.push_back(item))
    }
}

impl<T, const N: usize> Reserved<T> for heapless::Vec<T, N> {
    fn add(&mut self, item: T) -> Got {
        sound(self.push(item).is_ok())
    }
}

/// One that is not there takes nothing.
impl<T, const N: usize> Reserved<T> for Option<alloc::boxed::Box<heapless::Deque<T, N>>> {
    fn add(&mut self, item: T) -> Got {
        sound(self.as_mut().is_some_and(|queue| queue.push_back(item).is_ok()))
    }
}

/// A `u64` that can have any value. A plain one is a count.
#[derive(Clone, Copy)]
pub struct Bits(pub u64);

impl Put for Bits {
    fn put(&self, to: &mut Writer<'_>) {
        if let Some((bytes, count)) = leb128fmt::encode_u64(self.0) {
            to.raw(&bytes[..count]);
        }
    }
}

impl<K> Get<K> for Bits {
    fn get(from: &mut Reader<'_, K>) -> Got<Self> {
        let mut count = 0;
        let value = leb128fmt::decode_uint_slice::<u64, 64>(from.rest, &mut count);
        from.raw(count).and(value.map(Self).or(Err(Flaw::Unsound)))
    }
}

macro_rules! numbers {
    ($($whole:ty),*; $($float:ty),*) => {$(
        impl Put for $whole {
            fn put(&self, to: &mut Writer<'_>) {
                to.put(Bits(*self as u64));
            }
        }

        impl<K> Get<K> for $whole {
            fn get(from: &mut Reader<'_, K>) -> Got<Self> {
                let Bits(value) = from.get()?;
                sound(value <= COUNT_MAX).and(value.try_into().or(Err(Flaw::Unsound)))
            }
        }
    )* $(
        impl Put for $float {
            fn put(&self, to: &mut Writer<'_>) {
                to.raw(&self.to_le_bytes());
            }
        }

        impl<K> Get<K> for $float {
            fn get(from: &mut Reader<'_, K>) -> Got<Self> {
                let bytes = from.raw(size_of::<Self>())?.try_into();
                bytes.map(Self::from_le_bytes).or(Err(Flaw::Unsound))
            }
        }
    )*};
}

numbers!(u8, u16, u32, u64, usize; f32, f64);

impl Put for bool {
    fn put(&self, to: &mut Writer<'_>) {
        to.raw(&[u8::from(*self)]);
    }
}

impl<K> Get<K> for bool {
    fn get(from: &mut Reader<'_, K>) -> Got<Self> {
        Ok(from.get_if(|&flag: &u8| flag <= 1)? == 1)
    }
}

impl<T: Put + ?Sized> Put for &T {
    fn put(&self, to: &mut Writer<'_>) {
        T::put(self, to);
    }
}

impl Put for [u8] {
    fn put(&self, to: &mut Writer<'_>) {
        to.put(self.len());
        to.raw(self);
    }
}

impl Put for str {
    fn put(&self, to: &mut Writer<'_>) {
        to.put(self.as_bytes());
    }
}

impl<const N: usize> Put for heapless::String<N> {
    fn put(&self, to: &mut Writer<'_>) {
        to.put(self.as_str());
    }
}

impl<K, const N: usize> Get<K> for heapless::String<N> {
    fn get(from: &mut Reader<'_, K>) -> Got<Self> {
        from.text()?.try_into().or(Err(Flaw::Unsound))
    }
}

impl<T: Put, const N: usize> Put for heapless::Vec<T, N> {
    fn put(&self, to: &mut Writer<'_>) {
        to.list(self);
    }
}

impl<K, T: Get<K>, const N: usize> Get<K> for heapless::Vec<T, N> {
    fn get(from: &mut Reader<'_, K>) -> Got<Self> {
        let mut items = Self::new();
        from.fill(&mut items).map(|()| items)
    }
}

impl<T: Put> Put for Option<T> {
    fn put(&self, to: &mut Writer<'_>) {
        to.put(self.is_some());
        self.iter().for_each(|it| to.put(it));
    }
}

impl<K, T: Get<K>> Get<K> for Option<T> {
    fn get(from: &mut Reader<'_, K>) -> Got<Self> {
        from.get::<bool>()?.then(|| from.get()).transpose()
    }
}

impl<T: Put, const N: usize> Put for [T; N] {
    fn put(&self, to: &mut Writer<'_>) {
        self.iter().for_each(|it| to.put(it));
    }
}

impl<K, T: Get<K>, const N: usize> Get<K> for [T; N] {
    fn get(from: &mut Reader<'_, K>) -> Got<Self> {
        let items: heapless::Vec<T, N> = (0..N).map(|_| from.get()).collect::<Got<_>>()?;
        items.into_array().or(Err(Flaw::Unsound))
    }
}

macro_rules! tuples {
    ($(($($item:ident $index:tt),*))*) => {$(
        impl<$($item: Put),*> Put for ($($item,)*) {
            fn put(&self, to: &mut Writer<'_>) {
                $(to.put(&self.$index);)*
            }
        }

        impl<K, $($item: Get<K>),*> Get<K> for ($($item,)*) {
            fn get(from: &mut Reader<'_, K>) -> Got<Self> {
                Ok(($(from.get::<$item>()?,)*))
            }
        }
    )*};
}

tuples!((A 0, B 1) (A 0, B 1, C 2) (A 0, B 1, C 2, D 3) (A 0, B 1, C 2, D 3, E 4));

/// Gives a type its place in a save: its fields in order, or the number of each variant.
///
/// What is written here is the format, so it never changes. A field that is not named does not
/// compile, unless it follows `;` with the value that it resumes with. `as` stores a field inside a
/// wrapper, and `if` holds what is read to the caller's type `Known`.
#[macro_export]
#[doc(hidden)]
macro_rules! saved {
    (struct $ty:ty { $($field:ident $(as $wrap:ident)?),* $(; $($unsaved:ident: $value:expr),*)? } $(if $check:expr)?) => {
        $crate::saved!(@ $ty, $($check)?, |it, to| {
            let Self { $($field,)* $($($unsaved: _,)*)? } = it;
            $($(let $field = $wrap(*$field);)? to.put($field);)*
        }, |from| {
            $(let $field = from.get()?; $(let $wrap($field) = $field;)?)*
            Self { $($field,)* $($($unsaved: $value,)*)? }
        });
    };
    (newtype $ty:ty $(, if $check:expr)?) => {
        $crate::saved!(@ $ty, $($check)?, |it, to| {
            to.put(&it.0)
        }, |from| Self(from.get()?));
    };
    (enum $ty:ty { $($number:literal $variant:ident $(($($item:ident),*))? $({ $($field:ident $(as $wrap:ident)?),* })?),* } $(if $check:expr)?) => {
        $crate::saved!(@ $ty, $($check)?, |it, to| match it {
            $(Self::$variant $(($($item),*))? $({ $($field),* })? => {
                to.put::<u8>($number);
                $($(to.put($item);)*)?
                $($($(let $field = $wrap(*$field);)? to.put($field);)*)?
            })*
        }, |from| match from.get::<u8>()? {
            $($number => {
                $($(let $item = from.get()?;)*)?
                $($(let $field = from.get()?; $(let $wrap($field) = $field;)?)*)?
                Self::$variant $(($($item),*))? $({ $($field),* })?
            })*
            _ => return Err($crate::save::Flaw::Unsound),
        });
    };
    (@ $ty:ty, $($check:expr)?, |$it:ident, $to:ident| $put:expr, |$from:ident| $get:expr) => {
        impl $crate::save::Put for $ty {
            fn put(&self, $to: &mut $crate::save::Writer<'_>) {
                let $it = self;
                $put
            }
        }

        impl $crate::save::Get<Known> for $ty {
            fn get($from: &mut $crate::save::Reader<'_, Known>) -> $crate::save::Got<Self> {
                let it = $get;
                $(let is_sound: fn(&Self, &Known) -> bool = $check;
                $crate::save::sound(is_sound(&it, &$from.known))?;)?
                Ok(it)
            }
        }
    };
}

#[cfg(test)]
mod tests {
    use super::*;

    fn bytes_of(value: impl Put) -> Vec<u8> {
        let mut bytes = Vec::new();
        let out = &mut |piece: &[u8]| bytes.extend(piece);
        let mut to = Writer::new(out);
        to.put(value);
        to.flush();
        drop(to);
        bytes
    }

    fn read<T: Get<()>>(rest: &[u8]) -> Got<T> {
        Reader { rest, known: () }.get()
    }

    #[test]
    fn the_encoding_is_as_documented() {
        let bytes = bytes_of((300u32, Some(-2.0f32), "hi", None::<u8>));
        assert_eq!(bytes, [0xac, 2, 1, 0, 0, 0, 0xc0, 2, b'h', b'i', 0]);
    }

    #[test]
    fn a_long_piece_keeps_its_place_among_short_ones() {
        let long = [7; 3 * PIECE_BYTES];
        let bytes = bytes_of((1u8, &long[..], 2u8));
        assert_eq!(bytes, [&[1, 0x80, 6][..], &long, &[2]].concat());
    }

    #[test]
    fn what_is_cut_or_out_of_range_is_unsound() {
        let most = bytes_of(Bits(u64::MAX));
        assert_eq!(read(&most).map(|Bits(it)| it), Ok(u64::MAX));
        assert_eq!(read::<u64>(&most), Err(Flaw::Unsound));
        assert_eq!(read::<u8>(&bytes_of(256u32)), Err(Flaw::Unsound));
        assert_eq!(read::<bool>(&[2]), Err(Flaw::Unsound));
        assert_eq!(read::<u32>(&[0x80]), Err(Flaw::Unsound));
        assert_eq!(read::<u32>(&[]), Err(Flaw::Unsound));
        assert_eq!(read::<heapless::Vec<u8, 1>>(&[1, 5, 1, 6, 0]), Err(Flaw::Unsound));
    }
}
