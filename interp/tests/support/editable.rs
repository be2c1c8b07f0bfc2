//! A core module that entries can be added to.

use wasm_encoder::{Encode, ExportKind, RawSection, SectionId};
use wasmparser::{BinaryReader, Parser};

/// The id and the contents of each section but the custom ones.
pub(crate) struct Editable(Vec<(u8, Vec<u8>)>);

impl Editable {
    pub(crate) fn of(module: &[u8]) -> Self {
        let sections = Parser::new(0).parse_all(module).filter_map(|it| it.unwrap().as_section());
        let sections = sections.filter(|(id, _)| *id != SectionId::Custom as u8);
        Self(
            sections
                .map(|(id, at)| (id, module[at.start as usize..at.end as usize].into()))
                .collect(),
        )
    }

    pub(crate) fn remove(&mut self, id: SectionId) {
        self.0.retain(|(other, _)| *other != id as u8);
    }

    /// Adds an entry to a section, which is made if there is none. Gives the entry's place in it.
    pub(crate) fn add(&mut self, id: SectionId, entry: &[u8]) -> u32 {
        // The count of data segments has a late number and an early place.
        let rank = |id: u8| if id == SectionId::DataCount as u8 { 19 } else { 2 * id };
        let at = self.0.partition_point(|(other, _)| rank(*other) < rank(id as u8));
        if self.0.get(at).is_none_or(|(other, _)| *other != id as u8) {
            self.0.insert(at, (id as u8, vec![0]));
        }
        let contents = &mut self.0[at].1;
        let mut reader = BinaryReader::new(contents, 0);
        let place = reader.read_var_u32().unwrap();
        contents.splice(..reader.current_position(), encoded(place + 1));
        contents.extend(entry);
        place
    }

    pub(crate) fn add_body(&mut self, body: &[u8]) {
        self.add(SectionId::Code, &encoded(body));
    }

    pub(crate) fn export(&mut self, name: &str, kind: ExportKind, index: u32) {
        self.add(SectionId::Export, &[encoded(name), encoded(kind), encoded(index)].concat());
    }

    pub(crate) fn finish(&self) -> Vec<u8> {
        let mut module = wasm_encoder::Module::new();
        for (id, data) in &self.0 {
            module.section(&RawSection { id: *id, data });
        }
        module.finish()
    }
}

pub(crate) fn encoded(item: impl Encode) -> Vec<u8> {
    let mut bytes = Vec::new();
    item.encode(&mut bytes);
    bytes
}
