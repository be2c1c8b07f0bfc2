//! Fits the halves to the session's memory: whose stacks are cut, and how large the pool is.
//!
//! Both decide what a guest can do, so they follow from the content and the limits alone. Nothing
//! here may use a measure of the heap, or the size of a type.

use alloc::vec::Vec;

use pipit_interp::{Compiler, Component, Fit, StackFit, first_memory_bytes};

use super::draft::Draft;
use super::steps::Outcome;
use crate::base::{Limits, ModId, Side, SumPart};
use crate::catalog::{Catalog, HalfFacts, ShareSize};
use crate::content::find_half;
use crate::event::Level;
use crate::event::transcript::Origin;
use crate::platform::{Content, Services};

/// So many bytes in one realm of each [`Side`].
#[derive(Clone, Copy, Default)]
struct RealmBytes([u64; 2]);

impl RealmBytes {
    fn add(&mut self, side: Side, bytes: u64) {
        self.0[side as usize] = self.0[side as usize].saturating_add(bytes);
    }

    fn with_seats(self, seats: u32) -> u64 {
        let Self([server, client]) = self;
        server.saturating_add(client.saturating_mul(seats.into()))
    }
}

/// What the halves need of the session's memory, and what compiles them.
#[derive(Default)]
pub(super) struct Fitting {
    /// The memory of each mod's halves as their author linked them, by [`ModId`].
    linked_by_mod: Vec<RealmBytes>,
    /// All of those but any that is past its ceiling, and so could take nothing from the others.
    linked: RealmBytes,
    /// What the memories take as they were fitted, once each guest has allocated.
    started: RealmBytes,
    /// The estimate of all that the session takes beside its pool.
    pub(super) host_bytes: u64,
    /// Whether a memory is reserved larger than it was linked.
    pub(super) has_spare_pages: bool,
    /// A compiler's stacks have one size, so there is another for the halves that have smaller ones.
    compilers: [Option<Compiler>; 2],
}

impl Fitting {
    /// A stack is whole if every seat has room for that. If not, it keeps what its calls can reach,
    /// which no mod can tell. It is cut further only where not even one realm could have had it whole.
    pub(super) fn stack(&self, catalog: &Catalog, owner: ModId, side: Side) -> StackFit {
        let limits = &catalog.limits;
        let bytes = u32::try_from(limits.cut_stack_bytes).unwrap_or(u32::MAX);
        let fits = |seats| self.linked.with_seats(seats) <= limits.pool_bytes;
        let is_past_ceiling = self.linked_bytes(owner, side) > limits.half_memory_bytes_max;
        if is_past_ceiling || !fits((side == Side::Client).into()) {
            StackFit::Cut { bytes }
        } else if !fits(catalog.realms_max) {
            StackFit::Reachable { margin_bytes: bytes }
        } else {
            StackFit::Whole
        }
    }

    /// A spare page is for a guest that will take it, or whose memory is too large to double. It also
    /// shifts each later doubling, for better or worse, so a session with room for the first has none.
    pub(super) fn fit(
        &self,
        catalog: &Catalog,
        half: &HalfFacts,
        side: Side,
        stack: StackFit,
    ) -> Fit {
        const LARGE_BYTES: u64 = 1 << 20;
        let linked_bytes = self.linked_bytes(half.owner, side);
        let is_large = stack == StackFit::Whole && linked_bytes >= LARGE_BYTES;
        let all_can_double =
            self.linked.with_seats(catalog.realms_max) <= catalog.limits.pool_bytes / 2;
        let mut fit = Fit::default();
        fit.has_spare_page =
            if is_large { !all_can_double } else { linked_bytes > 0 && grows_at_once(half) };
        fit.stack = stack;
        fit
    }

    /// The compiler for a half that has these limits, in a session that has those.
    pub(super) fn compiler(&mut self, half: &Limits, session: &Limits) -> &mut Option<Compiler> {
        &mut self.compilers[usize::from(half.stack_bytes < session.stack_bytes)]
    }

    /// An engine keeps a half's code, whether or not that then links.
    pub(super) fn add_code(&mut self, component: &Component) {
        self.host_bytes = self.host_bytes.saturating_add(component.estimated_heap_bytes());
    }

    /// A half that does not load takes nothing from those that are still to be fitted.
    pub(super) fn forget(&mut self, limits: &Limits, owner: ModId, side: Side) {
        let bytes = self.linked_bytes(owner, side);
        if bytes <= limits.half_memory_bytes_max {
            self.linked.0[side as usize] -= bytes;
        }
    }

    /// Adds the memory of a half that can start, as it was fitted.
    pub(super) fn add_memory(&mut self, half: &HalfFacts, side: Side) {
        let (bytes, linked) = (half.memory_bytes, self.linked_bytes(half.owner, side));
        self.has_spare_pages |= linked > 0 && bytes > linked;
        let will_double = grows_at_once(half) && bytes == linked;
        self.started.add(side, bytes << u8::from(will_double));
    }

    fn linked_bytes(&self, owner: ModId, side: Side) -> u64 {
        self.linked_by_mod[usize::from(owner.0)].0[side as usize]
    }

    /// The pool gives way to the host's part, until the guests of all seats could no longer start.
    fn pool_bytes(&self, catalog: &Catalog) -> u64 {
        let Limits { pool_bytes, memory_bytes_max, cut_stack_bytes, .. } = catalog.limits;
        // A port whose pool is not inside its sum does not go by the sum.
        if cut_stack_bytes == 0 || pool_bytes >= memory_bytes_max {
            return pool_bytes;
        }
        let [linked, started] =
            [self.linked, self.started].map(|it| it.with_seats(catalog.realms_max));
        // Spare pages must not keep out a player for whom there was room without them.
        let spared = started.min(linked + linked / 16);
        let most = if linked <= pool_bytes { pool_bytes.max(spared) } else { pool_bytes };
        memory_bytes_max.saturating_sub(self.host_bytes).max(started).min(most)
    }
}

/// Rust's allocator asks for a page at its first call. With WASI it is another, which begins in what
/// the data leaves of its page.
fn grows_at_once(half: &HalfFacts) -> bool {
    !half.uses.streams
}

/// The interpreter's stack is cut with the half's own, as far as the depth of calls allows.
pub(super) fn limits_with(limits: &Limits, stack: StackFit) -> Limits {
    let StackFit::Cut { bytes } = stack else { return *limits };
    let least = limits.call_depth_max * Limits::STACK_BYTES_PER_CALL_MIN;
    Limits { stack_bytes: limits.stack_bytes.min(bytes.max(least)), ..*limits }
}

/// A file that cannot be read is reported when it is compiled.
fn read_linked_bytes(content: &dyn Content, limits: &Limits, path: &str) -> Option<u64> {
    let file = content.size(path).ok().filter(|&it| it <= limits.component_bytes_max.into())?;
    let read = &mut |at, into: &mut [u8]| content.read(path, at, into).is_ok();
    first_memory_bytes(file, read)
}

impl Draft {
    pub(super) fn glance_at_halves(
        &mut self,
        services: &mut Services<'_>,
        index: usize,
    ) -> Outcome {
        let (limits, content, mut linked) =
            (&self.catalog.limits, services.content, RealmBytes::default());
        for side in Side::BOTH {
            // A half that seems to have no memory is left as it is.
            if limits.cut_stack_bytes == 0
                || side == Side::Server && self.is_joiner()
                || services.supplies(&self.catalog.mods[index].id, side)
            {
                continue;
            }
            let path = find_half(content, self.installed(ModId(index as u16)), side, &mut drop);
            let bytes = path.ok().flatten().and_then(|it| read_linked_bytes(content, limits, &it));
            let Some(bytes) = bytes else { continue };
            linked.add(side, bytes);
            if bytes <= limits.half_memory_bytes_max {
                self.fitting.linked.add(side, bytes);
            }
        }
        self.fitting.linked_by_mod.push(linked);
        Ok(())
    }

    pub(super) fn size_pool(&mut self, services: &mut Services<'_>) -> Outcome {
        // The pool's idle bytes are of no use to a trial of the heap.
        self.sum.allow_for_trial(self.programs.trial_bytes());
        self.size_arenas(services);
        let table_bytes = self.estimated_table_bytes();
        let Self { fitting, catalog, sum, .. } = self;
        // That hands the halves their stacks.
        fitting.compilers = Default::default();
        fitting.host_bytes = fitting.host_bytes.saturating_add(table_bytes);
        catalog.limits.pool_bytes = fitting.pool_bytes(catalog);
        sum.add(SumPart::Pool, catalog.limits.pool_bytes.try_into().unwrap_or(i64::MAX));
        Ok(())
    }

    /// Whole arenas give way where they would leave the guests less than twice what they start with.
    fn size_arenas(&mut self, services: &mut Services<'_>) {
        let Limits {
            pool_bytes, memory_bytes_max, cut_stack_bytes, payload_bytes_max: own, ..
        } = self.catalog.limits;
        let started = self.fitting.started.with_seats(self.catalog.realms_max);
        let whole_bytes = self.estimated_table_bytes();
        let left =
            memory_bytes_max.saturating_sub(self.fitting.host_bytes).saturating_sub(whole_bytes);
        if cut_stack_bytes == 0
            || pool_bytes >= memory_bytes_max
            || left >= pool_bytes.min(started.saturating_mul(2))
        {
            return;
        }
        self.catalog.arena_share.own = own;
        if self.estimated_table_bytes() < whole_bytes {
            let message = format_args!(
                "each half can count on {own} bytes of undelivered payloads and shares the rest, for the session to fit"
            );
            self.out(services).notice(Level::Info, Origin::HOST, message);
        } else {
            self.catalog.arena_share.own = self.catalog.arena_share.max;
        }
    }

    /// A little more than the core's tables and the reference platform's take on 64 bits.
    fn estimated_table_bytes(&self) -> u64 {
        const PER_SESSION: u64 = 24 << 10;
        const PER_REALM: u64 = 16 << 10;
        const PER_HALF: u64 = 4 << 10;
        const PER_RAISER: u64 = 12 << 10;
        const PER_MAKER: u64 = 24 << 10;
        const PER_COLLIDER: u64 = 160;
        const PER_ENTITY: u64 = 352;
        const PER_CONTACT: u64 = 96;
        const PER_TRIANGLE: u64 = 64;

        let (catalog, limits) = (&self.catalog, &self.catalog.limits);
        let mut realms = RealmBytes([PER_REALM; 2]);
        for side in Side::BOTH {
            let (halves, ShareSize { own, max, at_max_at_once }) =
                (catalog.halves(side), catalog.arena_share);
            let raisers =
                halves.iter().filter(|it| it.uses.signals || it.uses.requests).count() as u64;
            let common = raisers.min(at_max_at_once.into()) * u64::from(max - own);
            let arena = (raisers * u64::from(own) + common) / 8 * 9;
            realms.add(side, halves.len() as u64 * PER_HALF + raisers * PER_RAISER + arena);
        }
        let makers =
            catalog.halves(Side::Server).iter().filter(|it| it.uses.entities).count() as u64;
        let per_entity = PER_COLLIDER + if makers > 0 { PER_ENTITY } else { 0 };
        let has_scenes =
            self.map.is_some() || catalog.archetypes.iter().any(|it| it.facts.scene.is_some());
        let triangles = if has_scenes { limits.triangles_max } else { 0 };
        let peers = if self.is_networked() { limits.peers_max() as u64 } else { 0 };
        PER_SESSION
            + catalog.games_payload_bytes() as u64
            + self.sum.bytes_of(SumPart::Scratch)
            + realms.with_seats(catalog.realms_max)
            + PER_MAKER * makers
            + per_entity * u64::from(catalog.capacity.entities)
            + PER_CONTACT * u64::from(limits.contacts_max)
            + PER_TRIANGLE * u64::from(triangles)
            + 4 * u64::from(limits.peer_backlog_bytes) * peers
    }
}
