//! `spatial`: rays and overlaps. Neither refuses: bad input finds nothing.

use core::ops::ControlFlow;

use pipit_interp::{List, ListOf, Lower, Own, Sink, Trap, Typed, cases, record};

use super::entity::{Handle, handle_to, note_cut, require_handles};
use super::ironlark::{self, Use};
use super::types::Touched;
use crate::base::math::{Pose, Quat, Shape, Vec3};
use crate::base::{Limits, Object, cost};
use crate::catalog::Catalog;
use crate::contract::host::Host;
use crate::contract::import::{Caller, Interface, Plain, import};
use crate::platform::{Capacity, Ray, UNPRICED_QUERY_FUEL};
use crate::world::{World, within_extent};

pub(crate) const NAME: &str = "ironlark:host/spatial@0.1.0";
pub(super) const SPATIAL: Interface = Interface::new(
    NAME,
    &[import!(async "raycast", raycast), import!(dear async "intersections", intersections)],
);

pub(crate) struct WitRayHit {
    entity: Option<Own<Handle>>,
    position: Vec3,
    normal: Vec3,
    distance: f32,
}

record!(WitRayHit { "entity" entity: Option<Own<Handle>>, "position" position: Vec3, "normal" normal: Vec3, "distance" distance: f32 });

pub(crate) enum QueryShape {
    Box(Vec3),
    Sphere(f32),
    Capsule((f32, f32)),
    Cylinder((f32, f32)),
}

cases!(Variant QueryShape {
    "box" Box(size: Vec3),
    "sphere" Sphere(radius: f32),
    "capsule" Capsule(radius_and_length: (f32, f32)),
    "cylinder" Cylinder(radius_and_height: (f32, f32)),
});

impl QueryShape {
    /// A size of zero is a point or a sheet, which a platform is given as something very thin.
    fn shape(self) -> Option<Shape> {
        let extent = |metres: f32| {
            (metres >= 0.0 && metres.is_finite())
                .then(|| metres.clamp(1.0e-5, Capacity::EXTENT_MAX))
        };
        Some(match self {
            Self::Box(Vec3 { x, y, z }) => {
                Shape::Box { size: Vec3::new(extent(x)?, extent(y)?, extent(z)?) }
            }
            Self::Sphere(radius) => Shape::Sphere { radius: extent(radius)? },
            Self::Capsule((radius, length)) => {
                Shape::Capsule { radius: extent(radius)?, length: extent(length)? }
            }
            Self::Cylinder((radius, height)) => {
                Shape::Cylinder { radius: extent(radius)?, height: extent(height)? }
            }
        })
    }
}

pub(crate) fn raycast(
    host: &mut Host<'_>,
    caller: Caller,
    (origin, direction, distance_max): (Vec3, Vec3, f32),
) -> Plain<Option<WitRayHit>> {
    let is_usable = within_extent(origin) == origin && distance_max > 0.0;
    let Some(direction) = direction.normalized().filter(|_| is_usable) else { return Ok(None) };
    let hit = host.physics.raycast(&Ray {
        origin,
        direction,
        distance_max: distance_max.min(Capacity::EXTENT_MAX),
    });
    host.cx.work += cost::RAY + host.physics.last_query_fuel();
    if hit.is_some() {
        ironlark::note(host, caller, Use::Find);
    }
    let is_named = |&entity: &_| host.world.is_named_by(entity, caller.owner);
    Ok(hit.map(|hit| {
        let entity = if let Object::Entity(entity) = hit.object { Some(entity) } else { None };
        let entity = entity.filter(is_named).filter(|_| require_handles(host, caller, 1).is_ok());
        WitRayHit {
            entity: entity.map(handle_to),
            position: origin + direction * hit.distance,
            normal: hit.normal,
            distance: hit.distance,
        }
    }))
}

struct Intersections<'a>(&'a World, &'a Catalog);

impl Typed for Intersections<'_> {
    const SHAPE: pipit_interp::Shape = List::<Touched<'_>>::SHAPE;
}

impl Lower for Intersections<'_> {
    fn lower(&self, to: Sink<'_>) -> Result<(), Trap> {
        let Self(world, catalog) = *self;
        ListOf(world.touched.iter().map(|&toucher| Touched { toucher, world, catalog })).lower(to)
    }
}

fn intersections<'a>(
    host: &'a mut Host<'_>,
    caller: Caller,
    (query, position, facing): (QueryShape, Vec3, Quat),
) -> Plain<Intersections<'a>> {
    overlap(host, caller, query, position, facing);
    Ok(Intersections(host.world, host.cx.catalog))
}

/// Puts what a shape overlaps into the world's `touched`.
pub(crate) fn overlap(
    host: &mut Host<'_>,
    caller: Caller,
    query: QueryShape,
    position: Vec3,
    facing: Quat,
) {
    let World { entities, touched, .. } = host.world;
    let (count_max, mut is_cut) = (touched.capacity().min(Limits::RESULTS_MAX), false);
    touched.clear();
    if let Some((shape, rotation)) =
        query.shape().zip(facing.normalized()).filter(|_| within_extent(position) == position)
    {
        host.physics.overlap(&shape, Pose { position, rotation }, &mut |object| {
            is_cut = touched.len() == count_max;
            touched.extend(entities.toucher(object).filter(|_| !is_cut));
            if is_cut { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        });
        host.cx.work += cost::OVERLAP + touched.len() as u64 * cost::OVERLAP_RESULT;
        let fuel = host.physics.last_query_fuel();
        host.cx.work += fuel;
        if fuel == UNPRICED_QUERY_FUEL {
            // It may have tested every entity, and found none.
            host.cx.work += (u64::from(entities.span()) * cost::RESULT_MAX).min(cost::SEARCH_MAX);
        }
    }
    if !host.world.touched.is_empty() {
        ironlark::note(host, caller, Use::Find);
    }
    if is_cut {
        note_cut(host, caller);
    }
}
