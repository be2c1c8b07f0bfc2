//! A loader that ends by trying the heap for all that the session may take in play.

use alloc::vec::Vec;
use core::ops::ControlFlow;

use pipit_core::platform::{Heap, Platform};
use pipit_core::{Loader, Options, Progress, Session};

use crate::memory::{self, CurrentHeap};
use crate::remote::PipitRole;
use crate::status::{Error, Result};

const TRIAL_BLOCKS_MAX: usize = 64;

pub(crate) struct TrialLoader {
    loader: Pieces,
    /// What the steps so far have taken and kept.
    held_bytes: i64,
    /// A joiner's options, until its host has said what to load.
    #[cfg(feature = "net")]
    greeting: Option<alloc::boxed::Box<(pipit_core::net::Greeting, Options)>>,
}

/// A loader, or a resumer.
#[allow(clippy::large_enum_variant, reason = "a host has one")]
enum Pieces {
    New(Loader),
    /// Its save lasts as long as the header asks, which is as long as this does.
    #[cfg(feature = "save")]
    Saved(pipit_core::Resumer<'static>),
}

/// Both have the same methods.
macro_rules! either {
    ($pieces:expr, $it:ident => $call:expr) => {
        match $pieces {
            Pieces::New($it) => $call,
            #[cfg(feature = "save")]
            Pieces::Saved($it) => $call,
        }
    };
}

impl Pieces {
    fn new(options: Options, save: &'static [u8]) -> Result<Self> {
        if save.is_empty() {
            return Ok(Self::New(Loader::new(options)));
        }
        cfg_select! {
            feature = "save" => Ok(Self::Saved(pipit_core::Save::open(save).map_err(pipit_core::LoadError::from)?.resume(options))),
            _ => Err(Error::Lacks("save")),
        }
    }

    fn progress(&self) -> Progress {
        either!(self, it => it.progress())
    }
}

impl TrialLoader {
    #[cfg(feature = "net")]
    pub(crate) fn new(mut options: Options, role: PipitRole, save: &'static [u8]) -> Result<Self> {
        use pipit_core::net::{Greeting, Role};
        options.role = if role == PipitRole::Host { Role::Host } else { Role::Alone };
        let mut greeting = None;
        if role == PipitRole::Joiner && !save.is_empty() {
            return Err(Error::Conflict("a joiner has no session of its own to resume"));
        } else if role == PipitRole::Joiner {
            let unused = Options::new(options.limits);
            greeting = Some(
                (Greeting::new(&options.limits), core::mem::replace(&mut options, unused)).into(),
            );
        }
        Ok(Self { loader: Pieces::new(options, save)?, held_bytes: 0, greeting })
    }

    #[cfg(not(feature = "net"))]
    pub(crate) fn new(options: Options, role: PipitRole, save: &'static [u8]) -> Result<Self> {
        (role == PipitRole::Alone).then_some(()).ok_or(Error::Lacks("net"))?;
        Ok(Self { loader: Pieces::new(options, save)?, held_bytes: 0 })
    }

    /// A greeting counts its steps as ticks.
    pub(crate) fn wait_microseconds(&self) -> u64 {
        cfg_select! {
            feature = "net" => self.greeting.as_ref().map_or(0, |it| 1_000_000 / u64::from(it.1.limits.tick_rate.max(1))),
            _ => 0,
        }
    }

    pub(crate) fn cancel(self, port: &mut dyn Platform) {
        either!(self.loader, it => it.cancel(port));
    }

    /// Does one piece. After an error the platform has forgotten what it loaded.
    pub(crate) fn step(
        mut self,
        port: &mut dyn Platform,
    ) -> Result<(Progress, ControlFlow<Session, Self>)> {
        #[cfg(feature = "net")]
        if let Some(mut greeting) = self.greeting.take() {
            let transport = port.services().transport.ok_or(Error::Null("transport"))?;
            match greeting.0.step(transport)? {
                Some(announcement) => {
                    greeting.1.role = pipit_core::net::Role::Joiner(announcement);
                    self.loader = Pieces::New(Loader::new(greeting.1));
                }
                None => self.greeting = Some(greeting),
            }
            return Ok((self.loader.progress(), ControlFlow::Continue(self)));
        }
        let before = CurrentHeap.used_bytes();
        let session = either!(&mut self.loader, it => it.step(port))?;
        self.held_bytes += CurrentHeap.used_bytes() as i64 - before as i64;
        if let Some(shortage) = session.as_ref().and_then(|it| self.shortage_in_play(it)) {
            self.cancel(port);
            return Err(shortage);
        }
        Ok((
            self.loader.progress(),
            session.map_or(ControlFlow::Continue(self), ControlFlow::Break),
        ))
    }

    fn shortage_in_play(&self, session: &Session) -> Option<Error> {
        let sum = session.memory_sum()?;
        let rest = sum.total_bytes().saturating_add_signed(-self.held_bytes);
        // An engine's own heap may be in several parts, so only a host's block must hold the pool whole.
        let fits =
            !memory::lacks_its_pool() && has_room(rest, session.limits().half_memory_bytes_max);
        (!fits).then(|| Error::HeapBelowSum(sum.clone()))
    }
}

/// Takes `bytes` from the heap and gives them back. Play asks for them a guest's memory at a time,
/// so one block of them all would refuse heaps that are enough.
fn has_room(mut bytes: u64, guest_bytes_max: u64) -> bool {
    let block_bytes = guest_bytes_max.max(bytes.div_ceil(TRIAL_BLOCKS_MAX as u64));
    let mut blocks = [const { Vec::<u8>::new() }; TRIAL_BLOCKS_MAX];
    let is_given = blocks.iter_mut().all(|block| {
        let next = bytes.min(block_bytes);
        bytes -= next;
        usize::try_from(next).is_ok_and(|next| block.try_reserve_exact(next).is_ok())
    });
    // The optimiser would otherwise remove allocations that nothing uses.
    core::hint::black_box(&mut blocks);
    is_given
}
