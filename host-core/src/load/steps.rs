//! The steps from content to a session, in order.

use super::draft::Draft;
use super::error::LoadError;
use crate::base::{Side, SumPart};
use crate::platform::Services;

/// The whole of loading. The loader does one piece of one step for each call.
pub(super) const STEPS: &[Step] = &[
    once(Draft::scan, SumPart::Content),
    each(Over::Found, Draft::read, SumPart::Content),
    once(Draft::enable, SumPart::Content),
    once(Draft::check_float_state, SumPart::Content),
    once(Draft::open_world, SumPart::World),
    each(Over::Maps, Draft::load_map, SumPart::Assets),
    each(Over::Assets, Draft::load_asset, SumPart::Assets),
    once(Draft::configure, SumPart::Content),
    each(Over::Admitted(Side::Client), Draft::glance_at_halves, SumPart::Content),
    each(Over::Admitted(Side::Server), Draft::compile_server_half, SumPart::Code),
    each(Over::Admitted(Side::Client), Draft::compile_client_half, SumPart::Code),
    once(Draft::size_pool, SumPart::Code),
    once(Draft::build, SumPart::World),
    once(Draft::connect, SumPart::Network),
    each(Over::Halves(Side::Server), Draft::boot_server_half, SumPart::Server),
    each(Over::Halves(Side::Client), Draft::measure_client_half, SumPart::Clients),
    once(Draft::measure_client_realm, SumPart::Clients),
    once(Draft::allow_for_peak, SumPart::Compiling),
];

pub(super) type Outcome = Result<(), LoadError>;

pub(super) struct Step {
    work: Work,
    /// Where the memory that it keeps is counted.
    pub(super) part: SumPart,
}

enum Work {
    Once(fn(&mut Draft, &mut Services<'_>) -> Outcome),
    Each(Over, fn(&mut Draft, &mut Services<'_>, usize) -> Outcome),
}

/// What a step has one piece for each of. No piece reads more than one mod, or loads more than one
/// asset or half.
#[derive(Clone, Copy)]
enum Over {
    Found,
    /// The first choice, and one more for each that is refused.
    Maps,
    Assets,
    /// The mods whose half of this side this machine would run.
    Admitted(Side),
    Halves(Side),
}

const fn once(work: fn(&mut Draft, &mut Services<'_>) -> Outcome, part: SumPart) -> Step {
    Step { work: Work::Once(work), part }
}

const fn each(
    over: Over,
    work: fn(&mut Draft, &mut Services<'_>, usize) -> Outcome,
    part: SumPart,
) -> Step {
    Step { work: Work::Each(over, work), part }
}

impl Step {
    /// As far as is known. It only rises until the step is done.
    pub(super) fn pieces(&self, draft: &Draft) -> usize {
        match self.work {
            Work::Once(_) => 1,
            Work::Each(Over::Found, _) => draft.found.len(),
            Work::Each(Over::Maps, _) => draft.maps_refused + 1,
            Work::Each(Over::Assets, _) => draft.assets.len(),
            Work::Each(Over::Admitted(Side::Server), _) if draft.is_joiner() => 0,
            Work::Each(Over::Admitted(_), _) => draft.admitted.len(),
            Work::Each(Over::Halves(side), _) => draft.catalog().halves(side).len(),
        }
    }

    pub(super) fn perform(
        &self,
        draft: &mut Draft,
        services: &mut Services<'_>,
        piece: usize,
    ) -> Outcome {
        match self.work {
            Work::Once(work) => work(draft, services),
            Work::Each(_, work) => work(draft, services, piece),
        }
    }

    /// The id of the mod that a piece works on.
    pub(super) fn subject<'a>(&self, draft: &'a Draft, piece: usize) -> Option<&'a str> {
        let (Work::Each(over, _), catalog) = (&self.work, draft.catalog()) else { return None };
        Some(match *over {
            Over::Found => &draft.found[piece],
            Over::Maps => &draft.chosen_map()?.1.id,
            Over::Assets => &draft.mods[draft.assets[piece].0].id,
            Over::Admitted(_) => &catalog.mods[piece].id,
            Over::Halves(side) => &catalog[catalog.halves(side)[piece].owner].id,
        })
    }
}
