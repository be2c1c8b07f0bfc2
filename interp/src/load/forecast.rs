//! The most heap that each stage of loading can take, whatever the file holds.
//!
//! These are bounds on other crates' behaviour, so they are measured: the `heap` test loads the
//! costliest files of each kind on heaps of every size, and the `component` fuzzer tries for worse.

use wasmparser::{BinaryReader, Payload, SubType};

use crate::Limits;

/// An engine, a validator, or a module with nothing in it.
pub(super) const BASE: usize = 16 << 10;
/// Each byte of declarations, once it is parsed and its names are copied.
const PER_DECLARED_BYTE: usize = 96;
/// Each import, export or data segment of a core module, in the validator and the compiler.
const PER_CORE_ENTRY: usize = 512;
/// Each definition of the section that is being validated or evaluated.
const PER_NEW_DEFINITION: usize = 640;
/// Each earlier definition, since a list that holds them all may double.
const PER_OLD_DEFINITION: usize = 96;
/// Each byte of a core module, for copies of its names and data, and the stacks that check its code.
const PER_CORE_BYTE: usize = 8;
/// Each compiled function, besides its instructions.
const PER_FUNCTION: usize = 256;
/// Each byte of a data section, in a list that doubles as it grows.
const PER_DATA_BYTE: usize = 3;
/// Each byte of the longest function, for the validator's list of operands.
const PER_BYTE_OF_LONGEST_BODY: usize = 24;
/// Each local of the function that has most.
const PER_LOCAL: usize = 32;
/// Each level of the deepest block.
const PER_BLOCK_LEVEL: usize = 320;
/// Each global, segment, import and export of a core instance.
const PER_INSTANCE_ITEM: usize = 192;
/// Each of its own functions: a record in a list that doubles, and two handles.
const PER_INSTANCE_FUNCTION: usize = 112;
/// Each byte of its element segments.
const PER_ELEMENT_BYTE: usize = 32;
/// Each frame of a stack, in a list that doubles as it grows.
const PER_FRAME: usize = 128;
/// Each earlier stack, in two lists that may double.
const PER_EARLIER_STACK: usize = 1024;
/// Encoding and compiling the gate of one import or built-in.
const PER_GATE: usize = 1024;

/// Parsing and checking one section.
pub(super) fn for_section(payload: &Payload<'_>) -> usize {
    let length = payload.as_section().map_or(0, |(_, range)| (range.end - range.start) as usize);
    let core_entries = match payload {
        Payload::CustomSection(_) => return 0,
        Payload::ModuleSection { .. }
        | Payload::ComponentSection { .. }
        | Payload::CodeSectionStart { .. } => return BASE,
        Payload::CodeSectionEntry(body) => return sum([(body.as_bytes().len(), PER_CORE_BYTE)]),
        Payload::FunctionSection(_) => return sum([(length, 4 * PER_CORE_BYTE)]),
        Payload::ExportSection(all) => all.count(),
        Payload::ImportSection(all) => all.count(),
        Payload::DataSection(all) => {
            return sum([
                ((all.count() as usize).min(length), PER_CORE_ENTRY),
                (length, PER_DATA_BYTE),
            ]);
        }
        _ => return sum([(length, PER_DECLARED_BYTE)]),
    };
    // A count that is past the length is a lie, which is refused a moment later.
    sum([((core_entries as usize).min(length), PER_CORE_ENTRY), (length, PER_CORE_BYTE)])
}

/// The parser reserves room for as many types as a `rec` group claims, before it reads one. A group
/// can lie deep inside another type, so each byte that could begin one is taken to.
pub(super) fn for_claims(payload: &Payload<'_>, component: &[u8]) -> usize {
    const REC: u8 = 0x4e;
    /// The parser refuses a larger claim.
    const TYPES_MAX: u32 = 1_000_000;
    let range = match payload {
        Payload::TypeSection(types) => types.range(),
        Payload::CoreTypeSection(types) => types.range(),
        Payload::ComponentTypeSection(types) => types.range(),
        _ => return 0,
    };
    let section = component.get(range.start as usize..range.end as usize).unwrap_or_default();
    let starts = section.iter().enumerate().filter(|&(_, &byte)| byte == REC);
    let claims =
        starts.filter_map(|(at, _)| BinaryReader::new(&section[at + 1..], 0).read_var_u32().ok());
    let largest = claims.filter(|&types| types <= TYPES_MAX).max().unwrap_or(0);
    sum([(largest as usize, size_of::<(u64, SubType)>())])
}

pub(super) fn for_definitions(old: usize, new: usize) -> usize {
    sum([(old, PER_OLD_DEFINITION), (new, PER_NEW_DEFINITION)])
}

/// What compiling a core module takes memory for.
#[derive(Default)]
pub(super) struct Code {
    /// What its sections other than code take.
    pub(super) sections: usize,
    pub(super) functions: usize,
    pub(super) body_bytes: usize,
    pub(super) longest_body: usize,
    pub(super) locals_max: usize,
    pub(super) deepest_block: usize,
}

impl Code {
    pub(super) fn add_section(&mut self, payload: &Payload<'_>) {
        if !matches!(payload, Payload::CodeSectionStart { .. }) {
            self.sections = self.sections.saturating_add(for_section(payload));
        }
    }

    /// Validating keeps a copy of each body.
    pub(super) fn to_validate(&self) -> usize {
        self.to_compile(sum([(self.body_bytes, 1), (self.longest_body, PER_BYTE_OF_LONGEST_BODY)]))
    }

    /// `bodies` is what compiling those takes.
    pub(super) fn to_compile(&self, bodies: usize) -> usize {
        sum([
            (1, BASE),
            (self.sections, 1),
            (self.functions, PER_FUNCTION),
            (bodies, 1),
            (self.locals_max, PER_LOCAL),
            (self.deepest_block, PER_BLOCK_LEVEL),
        ])
    }
}

pub(super) fn for_gates(count: usize) -> usize {
    sum([(1, BASE), (count, PER_GATE)])
}

/// One more stack, beside `earlier` others.
pub(super) fn for_stack(limits: &Limits, earlier: usize) -> usize {
    let frames = limits.call_depth_max as usize + 8;
    sum([(limits.stack_bytes as usize, 1), (frames, PER_FRAME), (earlier, PER_EARLIER_STACK)])
}

/// One instance of a core module, without its memories and tables. `items` includes the other two.
pub(super) fn for_module_instance(items: usize, functions: usize, element_bytes: usize) -> usize {
    sum([
        (items.saturating_sub(functions + element_bytes), PER_INSTANCE_ITEM),
        (functions, PER_INSTANCE_FUNCTION),
        (element_bytes, PER_ELEMENT_BYTE),
    ])
}

/// An instance's imports and built-ins. Each has a function, and an export or a closure.
pub(crate) fn for_intrinsics(count: usize) -> usize {
    sum([(2 * count, PER_INSTANCE_ITEM)])
}

fn sum<const N: usize>(terms: [(usize, usize); N]) -> usize {
    terms.iter().fold(0, |sum, &(count, each)| sum.saturating_add(count.saturating_mul(each)))
}
