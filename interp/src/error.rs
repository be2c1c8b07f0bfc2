//! Why a component did not load, did not link, or stopped.

use alloc::string::{String, ToString};
use core::fmt;

use wasmi::TrapCode;
use wasmparser::WasmFeatures;

use crate::Stack;
use crate::room::NoRoom;

/// Why some bytes are not a component that can run here.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum LoadError {
    /// The bytes do not start as WebAssembly does.
    #[error("it is not WebAssembly: the file does not start with `\\0asm`")]
    NotWasm,
    /// The bytes are a core module.
    #[error("it is a core module, not a component")]
    CoreModule,
    /// The validator or the compiler rejected it.
    #[error("it is not a valid component: {0}")]
    Invalid(String),
    /// It is valid, but uses something that this runtime lacks.
    #[error("it uses {0}, which is not supported")]
    Unsupported(Feature),
    /// It is past one of the [`Limits`](crate::Limits).
    #[error("it has more than {max} {what}")]
    TooMany {
        /// What was counted.
        what: &'static str,
        /// The limit.
        max: u32,
    },
    /// The allocator cannot give what the next stage of loading might take.
    #[error(transparent)]
    Heap(#[from] NoRoom),
}

impl LoadError {
    pub(crate) fn invalid(cause: impl ToString) -> Self {
        Self::Invalid(cause.to_string())
    }

    // Neither this nor the next is a `From`, which would make that crate's version part of the API.
    pub(crate) fn of_parser(error: wasmparser::Error) -> Self {
        const CANCELLABLE: &str = "invalid leading byte (0x1) for zero byte; this was historically";
        match error.missing_wasm_feature() {
            Some(WasmFeatures::COMPACT_IMPORTS) => Feature::CompactImports.into(),
            Some(WasmFeatures::CM64) => Feature::Memory64.into(),
            Some(WasmFeatures::CM_GC) => Feature::TypedReferences.into(),
            Some(WasmFeatures::LEGACY_EXCEPTIONS) => Feature::Exceptions.into(),
            _ if error.message().starts_with("unexpected SIMD opcode") => Feature::Simd.into(),
            _ if error.message().starts_with(CANCELLABLE) => Feature::Cancellable.into(),
            _ => Self::invalid(error),
        }
    }

    /// wasmi tells a feature that it lacks from a mistake only by its wording.
    pub(crate) fn of_engine(error: wasmi::Error) -> Self {
        const WORDINGS: [(&str, Feature); 7] = [
            ("SIMD", Feature::Simd),
            ("exception", Feature::Exceptions),
            ("threads", Feature::Threads),
            ("memory64", Feature::Memory64),
            ("gc ", Feature::TypedReferences),
            ("function references", Feature::TypedReferences),
            ("function-references", Feature::TypedReferences),
        ];
        let message = error.to_string();
        let known = WORDINGS.iter().find(|(wording, _)| message.contains(wording));
        known.map_or(Self::Invalid(message), |&(_, feature)| feature.into())
    }
}

impl From<Feature> for LoadError {
    fn from(feature: Feature) -> Self {
        Self::Unsupported(feature)
    }
}

/// A part of WebAssembly that is refused at load.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Feature {
    /// `stream` types that have a payload or that a function passes, and reads and writes that block.
    Streams,
    /// `future` types and their built-ins.
    Futures,
    /// The `thread.*` built-ins, except `thread.yield`, and shared memories and atomics.
    Threads,
    /// The `error-context` type and its built-ins.
    ErrorContexts,
    /// Core tags, `throw` and `try_table`.
    Exceptions,
    /// A top-level import of a module, a component, or an instance inside an instance.
    CodeImports,
    /// An imported function that is exported again as it is.
    ReexportedImports,
    /// The `cancellable` option of the waiting built-ins, which has left the specification.
    Cancellable,
    /// The `v128` type and its instructions.
    Simd,
    /// Memories and tables with 64-bit addresses.
    Memory64,
    /// Garbage-collected types, and references to functions of a given type.
    TypedReferences,
    /// The 128-bit integer instructions. They run, so no error names this.
    WideArithmetic,
    /// Core imports that share one module name in the binary.
    CompactImports,
    /// An import of version 0.3 of a `wasi:` interface.
    Wasi3,
}

impl fmt::Display for Feature {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Streams => "streams",
            Self::Futures => "futures",
            Self::Threads => "threads",
            Self::ErrorContexts => "error contexts",
            Self::Exceptions => "exception handling",
            Self::CodeImports => "imports of modules, components or nested instances",
            Self::ReexportedImports => "re-exported imports",
            Self::Cancellable => "the `cancellable` option",
            Self::Simd => "SIMD",
            Self::Memory64 => "64-bit memories or tables",
            Self::TypedReferences => "garbage collection or typed function references",
            Self::WideArithmetic => "wide arithmetic",
            Self::CompactImports => "compact imports",
            Self::Wasi3 => "WASI 0.3",
        })
    }
}

/// Where a component and its host disagree. `interface` is empty for a top-level item.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the fields are those of the message")]
pub enum LinkError {
    /// The host has no interface of that name and a compatible version.
    #[error("it imports `{interface}`, which the host does not offer")]
    UnknownInterface { interface: String },
    /// The host's interface has no such function or resource.
    #[error("it imports `{name}` from `{interface}`, which has no such item")]
    UnknownItem { interface: String, name: String },
    /// The component has no such export.
    #[error("it does not export `{name}` from `{interface}`")]
    MissingExport { interface: String, name: String },
    /// Both sides have the function, with different types.
    #[error("its `{name}` in `{interface}` has another type than the host's: {difference}")]
    WrongType { interface: String, name: String, difference: String },
}

/// Why an instance stopped for good.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Trap {
    /// It ran `unreachable`, as a Rust guest does when it panics.
    #[error("it ran an `unreachable` instruction")]
    Unreachable,
    /// Another core instruction trapped.
    #[error("{0}")]
    Instruction(&'static str),
    /// Its calls went past the stack's size or depth.
    #[error("its call stack overflowed")]
    StackOverflow,
    /// It went past the end of the stack that it keeps in its own memory.
    #[error("its stack of {} bytes ran out", .0.bytes)]
    OutOfStack(Stack),
    /// Its memory would pass [`Limits::memory_bytes_max`](crate::Limits::memory_bytes_max).
    #[error("its memory would be {bytes} bytes, past the ceiling of {bytes_max}")]
    MemoryCeiling {
        /// What it asked for, in all.
        bytes: u64,
        /// The ceiling.
        bytes_max: u64,
    },
    /// The host's pool has no room.
    #[error("its memory needs {bytes} more bytes, and the pool has no room for them")]
    MemoryPool {
        /// What would have been allocated.
        bytes: u64,
    },
    /// The allocator has no room.
    #[error(transparent)]
    Heap(#[from] NoRoom),
    /// Work that cannot be paused is past [`Limits::piece_fuel_max`](crate::Limits::piece_fuel_max).
    #[error("one instruction or transfer needs more than the limit of {fuel_max} fuel")]
    PieceTooLarge {
        /// The limit.
        fuel_max: u64,
    },
    /// It filled one of the fixed tables.
    #[error("it has more than {max} {what} at once")]
    TooMany {
        /// What was counted.
        what: &'static str,
        /// The limit.
        max: u32,
    },
    /// It waits for something that nothing can bring about.
    #[error("it is deadlocked: it waits, and nothing is left that could wake it")]
    Deadlock,
    /// It broke a rule of the canonical ABI.
    #[error("it broke the component ABI: {0}")]
    Abi(&'static str),
    /// The host called a method at the wrong time, or with a value of the wrong type.
    #[error("the host misused the runtime: {0}")]
    Misuse(&'static str),
}

impl Trap {
    pub(crate) fn of_code(code: TrapCode) -> Self {
        match code {
            TrapCode::UnreachableCodeReached => Self::Unreachable,
            TrapCode::StackOverflow => Self::StackOverflow,
            other => Self::Instruction(other.trap_message()),
        }
    }
}

/// Traps unless the guest kept an ABI rule.
pub(crate) fn require(kept: bool, broken: &'static str) -> Result<(), Trap> {
    if kept { Ok(()) } else { Err(Trap::Abi(broken)) }
}
