//! Running an instance.
//!
//! Every core call is a resumable wasmi call, and a guest that needs anything stops at a gate. One
//! loop, in `tasks`, then serves it. So a call between components, a wait and a pause for fuel all
//! take the same native stack as a plain call.

mod builtins;
mod core_call;
mod handles;
mod instance;
mod memory;
mod overflow;
mod pool;
#[cfg(feature = "probes")]
mod probe;
mod save;
mod setup;
mod slab;
mod state;
mod streams;
mod subtasks;
mod tasks;

use wasmi::Store;

pub(crate) use core_call::reallocate;
pub(crate) use handles::Handles;
pub use instance::{Instance, Progress, Ticket};
pub use pool::{POOL_PAGE_BYTES, Pool, PoolBlock};
pub(crate) use state::{CONTEXT_SLOTS, State, TaskId};

use crate::plan::Plan;

/// An instance's state beside its plan, borrowed apart.
struct Machine<'a> {
    plan: &'a Plan,
    store: &'a mut Store<State>,
}

impl Machine<'_> {
    #[inline]
    fn state(&mut self) -> &mut State {
        self.store.data_mut()
    }
}
