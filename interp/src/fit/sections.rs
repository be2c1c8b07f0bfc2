//! A core module as its sections, which the pass reads, replaces and writes out again.

use alloc::{borrow::Cow, vec::Vec};

use wasm_encoder::{Encode, SectionId};
use wasmparser::{BinaryReader, FromReader, FunctionBody, SectionLimited};

use crate::LoadError;
use crate::room::{reserve_within_room, reserved};

/// The sections that are written, in the order that a module has them.
const ORDER: [SectionId; 11] = {
    use SectionId::*;
    [Type, Import, Function, Table, Memory, Global, Export, Element, DataCount, Code, Data]
};

/// A list with no entries. A section that is missing reads as this, and this is not written.
const EMPTY: &[u8] = &[0];

/// The longest encoding of a count or a length.
const NUMBER_BYTES_MAX: usize = 5;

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

    /// How many entries the section has, and their bytes.
    pub(super) fn entries(&self, id: SectionId) -> Result<(u32, &[u8]), LoadError> {
        let contents = &self.contents[id as usize];
        let mut reader = BinaryReader::new(contents, 0);
        let count = reader.read_var_u32().map_err(LoadError::of_parser)?;
        Ok((count, &contents[reader.current_position()..]))
    }

    pub(crate) fn count(&self, id: SectionId) -> Result<u32, LoadError> {
        Ok(self.entries(id)?.0)
    }

    /// The body of each of the module's own functions, with its locals.
    pub(super) fn bodies(&self) -> Result<Vec<&[u8]>, LoadError> {
        let mut bodies = reserved(self.count(SectionId::Code)? as usize)?;
        for body in self.read::<FunctionBody<'_>>(SectionId::Code)? {
            bodies.push(body.map_err(LoadError::of_parser)?.as_bytes());
        }
        Ok(bodies)
    }

    /// Puts `list` in place of the section's entries.
    pub(super) fn replace(&mut self, id: SectionId, list: &Entries) -> Result<(), LoadError> {
        self.set(id as u8, EMPTY.into());
        self.append(id, list).map(drop)
    }

    /// Adds `list` after the section's entries, so that no index moves. Gives how many those were.
    pub(super) fn append(&mut self, id: SectionId, list: &Entries) -> Result<u32, LoadError> {
        let (count, old) = self.entries(id)?;
        let mut joined = reserved(NUMBER_BYTES_MAX + old.len() + list.bytes.len())?;
        (count + list.count).encode(&mut joined);
        joined.extend_from_slice(old);
        joined.extend_from_slice(&list.bytes);
        self.set(id as u8, joined.into());
        Ok(count)
    }

    pub(super) fn encode(&self) -> Result<Vec<u8>, LoadError> {
        let header = wasm_encoder::Module::HEADER;
        let sections = self.contents.iter().map(|contents| 1 + NUMBER_BYTES_MAX + contents.len());
        let mut module = reserved(header.len() + sections.sum::<usize>())?;
        module.extend_from_slice(&header);
        for id in ORDER {
            let contents = &*self.contents[id as usize];
            if contents != EMPTY {
                module.push(id as u8);
                contents.encode(&mut module);
            }
        }
        Ok(module)
    }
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

    pub(super) fn add_body(&mut self, body: &[u8]) -> Result<(), LoadError> {
        let entry = self.add();
        reserve_within_room(entry, NUMBER_BYTES_MAX + body.len())?;
        body.encode(entry);
        Ok(())
    }
}
