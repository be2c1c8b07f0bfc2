//! How a step and an overlap hand back what they found.

use core::mem::MaybeUninit;
use core::ops::ControlFlow;

use pipit_core::platform::{Object, Report};

use super::pairs::Pairs;
use crate::abi::Lent;
use crate::math::{PipitEntity, PipitObject, PipitVec3};
use crate::status::{Error, PipitStatus, Result};

/// Takes what a physics step found, through pipit_report_moved, _touched, _parted and _near.
///
/// Pipit keeps a count for each pair, so an engine may report each of an entity's shapes by itself,
/// and the two sides in either order. It ignores entities that are gone, and pairs of which neither
/// side reports contacts. A report can call the screen and the log before it returns.
pub(crate) struct PipitReport<'a>(pub(super) Lent<(&'a mut dyn Report, Option<&'a mut Pairs>)>);

/// Takes what an overlap found, through pipit_found_add.
pub(crate) struct PipitFound<'a>(pub(super) Lent<Option<Found<'a>>>);

pub(super) type Found<'a> = &'a mut dyn FnMut(Object) -> ControlFlow<()>;

fn tell(
    report: Option<&PipitReport<'_>>,
    news: impl FnOnce(&mut dyn Report) -> Result<()>,
) -> PipitStatus {
    report.map_or(PipitStatus::InvalidArgument, |report| report.0.enter(|(to, _)| news(*to)))
}

/// Says where a body's centre now is, from inside `step`.
#[unsafe(no_mangle)]
pub(crate) extern "C" fn pipit_report_moved(
    report: Option<&PipitReport<'_>>,
    body: PipitEntity,
    centre: PipitVec3,
) -> PipitStatus {
    tell(report, |report| centre.finite("centre").map(|centre| report.moved(body.into(), centre)))
}

/// Says that two things began to touch, at a point in the world, from inside `step`.
#[unsafe(no_mangle)]
pub(crate) extern "C" fn pipit_report_touched(
    report: Option<&PipitReport<'_>>,
    a: PipitObject,
    b: PipitObject,
    point: PipitVec3,
) -> PipitStatus {
    tell(report, |report| point.finite("point").map(|at| report.touched(a.into(), b.into(), at)))
}

/// Says that two things stopped touching, from inside `step`. Things at rest against each other must
/// not part and touch again.
#[unsafe(no_mangle)]
pub(crate) extern "C" fn pipit_report_parted(
    report: Option<&PipitReport<'_>>,
    a: PipitObject,
    b: PipitObject,
) -> PipitStatus {
    tell(report, |report| {
        report.parted(a.into(), b.into());
        Ok(())
    })
}

/// Says that two things are `gap` metres apart now, at a point in the world, from inside the `step` of
/// a physics with `reports_near`. The gap is 0 or less if they overlap.
///
/// In every step, name each pair that is within 0.03 m, in any order and as often as you like. A pair
/// touches once it is within 0.01 m, and parts in the first step that does not have it within 0.03 m.
/// Pipit shares `contacts` out among the owners.
#[unsafe(no_mangle)]
pub(crate) extern "C" fn pipit_report_near(
    report: Option<&PipitReport<'_>>,
    a: PipitObject,
    b: PipitObject,
    point: PipitVec3,
    gap: f32,
) -> PipitStatus {
    let Some(PipitReport(report)) = report else { return PipitStatus::InvalidArgument };
    report.enter(|(report, pairs)| {
        let pairs = pairs.as_mut().ok_or(Error::State("`physics.reports_near` is not set"))?;
        let gap = gap.is_finite().then_some(gap).ok_or(Error::NotFinite("gap"))?;
        pairs.near([a.into(), b.into()], point.finite("point")?, gap, *report);
        Ok(())
    })
}

/// Names one thing that was found, from inside `overlap`. Once `wants_more`, which may be null, is
/// false, further ones are ignored.
#[unsafe(no_mangle)]
pub(crate) extern "C" fn pipit_found_add(
    found: Option<&PipitFound<'_>>,
    object: PipitObject,
    wants_more: Option<&mut MaybeUninit<bool>>,
) -> PipitStatus {
    let Some(PipitFound(found)) = found else { return PipitStatus::InvalidArgument };
    found.enter(|found| {
        found.take_if(|found| found(object.into()).is_break());
        wants_more.map(|out| out.write(found.is_some()));
        Ok(())
    })
}
