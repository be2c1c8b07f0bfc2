//! A core module as its sections, which the pass reads, replaces and writes out again.

use alloc::{borrow::Cow, vec::Vec};

use wasm_encoder::{Encode, SectionId};
use wasmparser::{BinaryReader, FromReader, SectionLimited};

use crate::LoadError;

/// The sections that are written, in the order that a module has them.
const ORDER: [SectionId; 11] = {
    use SectionId::*;
    [Type, Import, Function, Table, Memory, Global, Export, Element, DataCount, Code, Data]
};

/// A list with no entries. A section that is missing reads as this, and this is not written.
const EMPTY: &[u8] = &[0];

/// The contents of each section, by id.
#[derive(Clone)]
pub(crate) struct Sections<'a> {
    contents: [Cow<'a, [u8]>; SectionId::Tag as usize],
    /// It is never written as a section. See [`exports`](super::exports).
    pub(crate) start: Option<u32>,
}

impl<'a> Sections<'a> {
    pub(crate) fn new() -> Self {
        Self { contents: [const { Cow::Borrowed(EMPTY) }; _], start: None }
    }

    /// Of a whole module with no start function.
    pub(super) fn of(module: &'a [u8]) -> Result<Self, LoadError> {
        let (mut sections, header) = (Self::new(), wasm_encoder::Module::HEADER.len());
        let mut reader = BinaryReader::new(&module[header..], 0);
        while let Ok(id) = reader.read_u8() {
            let contents = reader.read_var_u32().and_then(|size| reader.read_bytes(size as usize));
            sections.set(id, contents.map_err(LoadError::of_parser)?.into());
        }
        Ok(sections)
    }

    pub(crate) fn set(&mut self, id: u8, contents: Cow<'a, [u8]>) {
        if let Some(section) = self.contents.get_mut(usize::from(id)) {
            *section = contents;
        }
    }

    pub(crate) fn read<'s, T: FromReader<'s>>(
        &'s self,
        id: SectionId,
    ) -> Result<SectionLimited<'s, T>, LoadError> {
        let reader = BinaryReader::new(&self.contents[id as usize], 0);
        SectionLimited::new(reader).map_err(LoadError::of_parser)
    }

    /// Puts `list` in place of the section's entries.
    pub(super) fn replace(&mut self, id: SectionId, list: &Entries) {
        self.set(id as u8, join(list.count, &[], &list.bytes));
    }

    /// Adds `list` after the section's entries, so that no index moves. Gives how many those were.
    pub(super) fn append(&mut self, id: SectionId, list: &Entries) -> Result<u32, LoadError> {
        let old = &self.contents[id as usize];
        let mut reader = BinaryReader::new(old, 0);
        let count = reader.read_var_u32().map_err(LoadError::of_parser)?;
        let joined = join(count + list.count, &old[reader.current_position()..], &list.bytes);
        self.set(id as u8, joined);
        Ok(count)
    }

    /// No less than it takes when it is encoded.
    pub(super) fn bytes(&self) -> usize {
        self.contents.iter().map(|contents| contents.len() + 8).sum()
    }

    pub(super) fn encode(&self) -> Vec<u8> {
        let mut module = Vec::with_capacity(self.bytes());
        module.extend_from_slice(&wasm_encoder::Module::HEADER);
        for id in ORDER {
            let contents = &*self.contents[id as usize];
            if contents != EMPTY {
                module.push(id as u8);
                contents.encode(&mut module);
            }
        }
        module
    }
}

fn join(count: u32, first: &[u8], second: &[u8]) -> Cow<'static, [u8]> {
    let mut head = Vec::new();
    count.encode(&mut head);
    [&head, first, second].concat().into()
}

/// Entries for a section, as they are encoded.
#[derive(Default)]
pub(super) struct Entries {
    count: u32,
    bytes: Vec<u8>,
}

impl Entries {
    /// Counts one more entry, and gives the bytes to write it at the end of.
    pub(super) fn add(&mut self) -> &mut Vec<u8> {
        self.count += 1;
        &mut self.bytes
    }

    pub(super) fn bytes(&self) -> usize {
        self.bytes.len()
    }
}
