//! The caps on one component.

use crate::FuelModel;

/// How deeply components, instances and value types may nest. Loading and copying recurse this far.
pub(crate) const NESTING_MAX: u32 = 24;
/// The longest name of a component's import, export, field or case.
pub(crate) const NAME_BYTES_MAX: u32 = 1024;
/// The validator looks at each parameter of a core function at each call of it.
pub(crate) const CORE_PARAMS_MAX: u32 = 128;
/// The values that a branch or a return carries, all for the fuel of one instruction.
pub(crate) const BRANCH_VALUES_MAX: u32 = 16;
/// The streams of one instance, if it makes any. That is one for each task that another can wake.
pub(crate) const STREAMS_MAX: u32 = 64;
/// The two ends of such a stream, and its task's waitable set.
pub(crate) const HANDLES_PER_STREAM: u32 = 3;

/// What one component may take. Everything but its memory is reserved when it is instantiated.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub struct Limits {
    /// The ceiling on an instance's linear memories and tables, together.
    pub memory_bytes_max: u64,
    /// The operands and locals of one core call and all that it calls.
    pub stack_bytes: u32,
    /// How deeply core functions may call each other.
    pub call_depth_max: u32,
    /// Resources, subtasks and waitable sets that one component instance can hold.
    pub handles_max: u32,
    /// Calls out of a component that have not finished, or whose subtask has not been dropped.
    pub subtasks_max: u32,
    /// Calls into components that have not finished.
    pub tasks_max: u32,
    /// Component instances inside one component, itself included.
    pub components_max: u32,
    /// Core module instances inside one component.
    pub modules_max: u32,
    /// The work of loading, beyond compiling code. A type counts in full wherever it is used, and a
    /// nested component or a core module each time that it is instantiated.
    pub definitions_max: u32,
    /// Instances that will be alive at once, whose stacks are made at load. Any more allocate as they run.
    pub instances_max: u32,
    /// The most fuel for work that cannot be paused: one instruction, or writing one value into the
    /// guest with all the `realloc` calls that it takes.
    pub piece_fuel_max: u64,
    #[doc(hidden)]
    pub fuel_model: FuelModel,
    #[cfg(feature = "probes")]
    #[doc(hidden)]
    pub probes: Option<crate::probes::Detail>,
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            memory_bytes_max: 128 << 20,
            stack_bytes: 256 << 10,
            call_depth_max: 1024,
            handles_max: 4096,
            subtasks_max: 64,
            tasks_max: 8,
            components_max: 32,
            modules_max: 64,
            definitions_max: 100_000,
            instances_max: 1,
            piece_fuel_max: 16 << 20,
            fuel_model: FuelModel::Current,
            #[cfg(feature = "probes")]
            probes: None,
        }
    }
}
