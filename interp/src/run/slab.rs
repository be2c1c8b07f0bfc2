//! A small table of fixed capacity.

use alloc::vec::Vec;
use core::marker::PhantomData;
use core::ops::{Index, IndexMut};

use crate::Trap;
use crate::room::{NoRoom, reserved};
use crate::save::{Get, Got, Put, Reader, Writer};

/// The index of a live item. The runtime forgets each one when it removes the item.
pub(crate) struct Key<T>(u16, PhantomData<T>);

#[cfg(feature = "probes")]
impl<T> Key<T> {
    pub(super) fn index(self) -> usize {
        self.0.into()
    }
}

impl<T> Clone for Key<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Key<T> {}

impl<T> PartialEq for Key<T> {
    fn eq(&self, other: &Self) -> bool {
        self.0 == other.0
    }
}

pub(crate) struct Slab<T> {
    items: Vec<Option<T>>,
    max: u16,
    what: &'static str,
}

impl<T> Slab<T> {
    /// It reserves `needed` items, which is all that it can come to hold.
    pub(super) fn new(max: u32, needed: u32, what: &'static str) -> Result<Self, NoRoom> {
        let max: u16 = max.try_into().unwrap_or(u16::MAX);
        Ok(Self { items: reserved(needed.min(max.into()) as usize)?, max, what })
    }

    #[inline]
    pub(super) fn insert(&mut self, item: T) -> Result<Key<T>, Trap> {
        let index = self.items.iter().position(Option::is_none).unwrap_or(self.items.len());
        match self.items.get_mut(index) {
            Some(free) => *free = Some(item),
            None if index < self.max.into() => self.items.push(Some(item)),
            None => return Err(Trap::TooMany { what: self.what, max: self.max.into() }),
        }
        Ok(Key(index as u16, PhantomData))
    }

    #[inline]
    pub(super) fn remove(&mut self, key: Key<T>) {
        self.items[usize::from(key.0)] = None;
        // Searches are paid for by the span, so it shrinks again after a burst.
        while self.items.pop_if(|item| item.is_none()).is_some() {}
    }

    /// For a key that a save has named.
    pub(super) fn get(&self, key: Key<T>) -> Option<&T> {
        self.items.get(usize::from(key.0))?.as_ref()
    }

    pub(super) fn restore<K>(&mut self, from: &mut Reader<'_, K>) -> Got
    where
        T: Get<K>,
    {
        from.fill(&mut self.items)
    }

    pub(super) fn clear(&mut self) {
        self.items.clear();
    }

    pub(super) fn is_full(&self) -> bool {
        self.iter().count() == self.max.into()
    }

    /// How many places a search looks at.
    pub(super) fn span(&self) -> u64 {
        self.items.len() as u64
    }

    pub(super) fn iter(&self) -> impl Iterator<Item = (Key<T>, &T)> {
        let items = self.items.iter().enumerate();
        items.filter_map(|(index, item)| Some((Key(index as u16, PhantomData), item.as_ref()?)))
    }
}

impl<T> Index<Key<T>> for Slab<T> {
    type Output = T;

    #[inline]
    fn index(&self, key: Key<T>) -> &T {
        self.items[usize::from(key.0)].as_ref().expect("a key outlived its item")
    }
}

impl<T> IndexMut<Key<T>> for Slab<T> {
    #[inline]
    fn index_mut(&mut self, key: Key<T>) -> &mut T {
        self.items[usize::from(key.0)].as_mut().expect("a key outlived its item")
    }
}

impl<T: Put> Put for Slab<T> {
    fn put(&self, to: &mut Writer<'_>) {
        to.list(&self.items);
    }
}

impl<T> Put for Key<T> {
    fn put(&self, to: &mut Writer<'_>) {
        to.put(self.0);
    }
}

impl<K, T> Get<K> for Key<T> {
    fn get(from: &mut Reader<'_, K>) -> Got<Self> {
        Ok(Self(from.get()?, PhantomData))
    }
}
