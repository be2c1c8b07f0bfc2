//! Wrong rays, overlaps and bookkeeping.

use std::ops::ControlFlow;

use pipit_core::math::{Pose, Quat, Shape, Vec3};
use pipit_core::platform::*;

use super::Fault;
use crate::rig::{Collect, Found, RigPhysics};

pub(super) const BODY: Shape = Shape::Capsule { radius: 0.4, length: 1.0 };

/// The size that an engine of half extents would make of it.
fn doubled(shape: Shape) -> Shape {
    match shape {
        Shape::Box { size } => Shape::Box { size: size * 2.0 },
        Shape::Cylinder { radius, height } => Shape::Cylinder { radius, height: height * 2.0 },
        other => other,
    }
}

fn boxed(shape: Shape) -> Shape {
    match shape {
        Shape::Sphere { radius } => Shape::Box { size: Vec3::ONE * (2.0 * radius) },
        other => other,
    }
}

fn shortened(shape: Shape) -> Shape {
    match shape {
        Shape::Capsule { radius, length } => {
            Shape::Capsule { radius, length: length - 2.0 * radius }
        }
        other => other,
    }
}

fn reshaped(mut collider: Collider, change: fn(Shape) -> Shape) -> Collider {
    if let Model::Shape(shape) = collider.model {
        collider.model = Model::Shape(change(shape));
    }
    collider
}

fn mirrored(pose: Pose) -> Pose {
    Pose { rotation: Quat { w: -pose.rotation.w, ..pose.rotation }, ..pose }
}

fn add_doubled(it: &mut RigPhysics, entity: EntityId, collider: Collider, pose: Pose) {
    it.world.add_collider(entity, &reshaped(collider, doubled), pose);
}

fn farthest(it: &mut RigPhysics, ray: Ray) -> Option<RayHit> {
    let near = it.world.raycast(&ray)?;
    let skip = near.distance + 2.5;
    let beyond = it.world.raycast(&Ray::new(
        ray.origin + ray.direction * skip,
        ray.direction,
        ray.distance_max,
    ));
    beyond.map(|far| RayHit::new(far.object, far.distance + skip, far.normal)).or(Some(near))
}

fn without_map(it: &mut RigPhysics, shape: Shape, pose: Pose, found: Found<'_>) {
    it.world.overlap(&shape, pose, &mut |object| match object {
        Object::Map => ControlFlow::Continue(()),
        entity => found(entity),
    });
}

pub(super) const FAULTS: &[Fault] = &[
    ("ray.ground", "no hit", |rig| {
        rig.physics.raycast = |it, ray| it.world.raycast(&ray).filter(|_| ray.origin.x < 500.0);
    }),
    ("ray.ground", "the map at 0.625 m", |rig| {
        rig.physics.raycast = |it, ray| {
            let hit = it.world.raycast(&ray)?;
            Some(RayHit::new(hit.object, hit.distance / ray.distance_max, hit.normal))
        };
    }),
    ("ray.ground", "NaN", |rig| {
        rig.physics.raycast = |it, ray| {
            it.world.raycast(&ray).map(|hit| RayHit::new(hit.object, f32::NAN, hit.normal))
        };
    }),
    ("ray.ground", "no floor here", |rig| {
        rig.physics.load_map = |_, _, _| Err("no floor here".into())
    }),
    ("ray.ground", "too many", |rig| rig.physics.open = |_, _| Err("too many".into())),
    ("ray.box", "at 3 m", |rig| rig.physics.add_collider = add_doubled),
    ("ray.sphere", "at 4 m", |rig| {
        rig.physics.add_collider =
            |it, id, form, pose| it.world.add_collider(id, &reshaped(form, boxed), pose);
    }),
    ("ray.capsule", "at 3.5 m", |rig| {
        rig.physics.add_collider =
            |it, id, form, pose| it.world.add_collider(id, &reshaped(form, shortened), pose);
    }),
    ("ray.cylinder", "at 2 m", |rig| rig.physics.add_collider = add_doubled),
    ("ray.rotation", "no hit", |rig| {
        rig.physics.add_collider =
            |it, id, form, pose| it.world.add_collider(id, &form, mirrored(pose));
    }),
    ("ray.nearest", "entity 0.0 at 4 m", |rig| rig.physics.raycast = farthest),
    ("ray.range", "entity 0.0 at 4 m", |rig| {
        rig.physics.raycast =
            |it, ray| it.world.raycast(&Ray::new(ray.origin, ray.direction, 1000.0));
    }),
    ("ray.normal", "[-0.6, 0.8, -0]", |rig| {
        rig.physics.raycast = |it, ray| {
            it.world
                .raycast(&ray)
                .map(|hit| RayHit::new(hit.object, hit.distance, ray.direction * -1.0))
        };
    }),
    ("ray.inside", "no hit", |rig| {
        rig.physics.raycast = |it, ray| it.world.raycast(&ray).filter(|hit| hit.distance > 0.0);
    }),
    ("ray.bodies", "entity 0.0 at 3.2", |rig| {
        rig.physics.add_body = |it, id, centre| {
            it.world.add_collider(id, &Collider::solid(Model::Shape(BODY)), Pose::at(centre));
        };
    }),
    ("ray.flag", "entity 0.0 at 1 m", |rig| {
        rig.physics.add_collider = |it, id, mut form, pose| {
            form.blocks_rays = form.blocks_bodies;
            it.world.add_collider(id, &form, pose);
        };
    }),
    ("ray.fuel", "fuel", |rig| {
        rig.physics.fuel = |it| it.count;
        rig.physics.raycast = |it, ray| {
            it.count += 1;
            it.world.raycast(&ray)
        };
    }),
    ("overlap.sizes", "entity 0.0", |rig| {
        rig.physics.overlap =
            |it, shape, pose, found| it.world.overlap(&doubled(shape), pose, found);
    }),
    ("overlap.exact", "entity 0.0", |rig| {
        rig.physics.overlap = |it, shape, pose, found| it.world.overlap(&boxed(shape), pose, found);
    }),
    ("overlap.rotation", "entity 1.0", |rig| {
        rig.physics.overlap =
            |it, shape, pose, found| it.world.overlap(&shape, mirrored(pose), found);
    }),
    ("overlap.kinds", "entity 2.0, entity 2.0", |rig| {
        rig.physics.overlap = |it, shape, pose, found| {
            it.world.overlap(&shape, pose, &mut |object| {
                found(object)?;
                found(object)
            });
        };
    }),
    ("overlap.map", "nothing", |rig| rig.physics.overlap = without_map),
    ("overlap.break", "3 calls", |rig| {
        rig.physics.overlap = |it, shape, pose, found| {
            it.world.overlap(&shape, pose, &mut |object| {
                let _ = found(object);
                ControlFlow::Continue(())
            });
        };
    }),
    ("world.set-pose", "no hit", |rig| {
        rig.physics.set_pose = |it, id, pose| it.world.set_pose(id, Pose::at(pose.position));
    }),
    ("world.still", "at 4.5", |rig| {
        rig.physics.step = |it, seconds, news| {
            it.world.set_pose(EntityId { index: 0, generation: 0 }, Pose::at(Vec3::UP * 9.5));
            it.world.step(seconds, &mut Collect(news));
        };
    }),
    ("world.remove", "entity 0.0 at 4 m", |rig| rig.physics.remove = |_, _| {}),
    ("world.generation", "entity 0.1 at", |rig| {
        rig.physics.add_collider = |it, id, form, pose| {
            it.world.add_collider(
                EntityId { generation: id.generation & 0xffff, ..id },
                &form,
                pose,
            );
        };
    }),
    ("world.capacity", "nothing", |rig| {
        rig.physics.add_collider = |it, id, form, pose| {
            if id.index < 31 {
                it.world.add_collider(id, &form, pose);
            }
        };
    }),
    ("world.close", "entity 1.0", |rig| {
        rig.physics.close = |it| it.count = it.kept.len() as u64;
        rig.physics.add_body = |it, id, centre| {
            it.kept.push((id, centre));
            it.world.add_body(id, centre);
        };
        // Characters live in a list of their own, which `close` forgets about.
        rig.physics.open = |it, capacity| {
            it.world.open(&capacity)?;
            if it.count > 0 {
                it.world.add_body(EntityId { index: 1, generation: 0 }, Vec3::UP * 10.0);
            }
            Ok(())
        };
    }),
    ("world.allocation", "bytes", |rig| rig.physics.edit = |it, _| it.used_bytes.update(|n| n + 8)),
    ("world.release", "bytes", |rig| {
        rig.physics.open = |it, capacity| {
            it.used_bytes.update(|bytes| bytes + 4096);
            it.world.open(&capacity)
        };
    }),
    ("world.extent", "nothing", |rig| {
        // Its broad phase ends 10 km out.
        rig.physics.add_collider = |it, id, form, pose| {
            if pose.position.length() < 1.0e4 {
                it.world.add_collider(id, &form, pose);
            }
        };
    }),
    ("ray.rotation", "at 3 m", |rig| {
        rig.physics.add_collider = |it, id, form, pose| {
            let is_yaw = pose.rotation.x == 0.0;
            it.world.add_collider(id, &form, if is_yaw { pose } else { Pose::at(pose.position) });
        };
    }),
    ("ray.occluded", "the map at 5 m", |rig| {
        // It asks the map first, and the colliders only if that is missed.
        rig.physics.raycast = |it, ray| {
            let to_ground = ray.origin.y / -ray.direction.y;
            let ground = RayHit::new(Object::Map, to_ground, Vec3::UP);
            let is_hit = (0.0..=ray.distance_max).contains(&to_ground);
            is_hit.then_some(ground).or_else(|| it.world.raycast(&ray))
        };
    }),
    ("overlap.inside", "nothing", |rig| {
        // It finds only surfaces that cross.
        rig.physics.add_collider = |it, id, form, pose| {
            it.kept.push((id, pose.position));
            it.world.add_collider(id, &form, pose);
        };
        rig.physics.overlap = |it, shape, pose, found| {
            if it.kept.iter().all(|kept| kept.1 != pose.position) {
                it.world.overlap(&shape, pose, found);
            }
        };
    }),
    ("overlap.fuel", "fuel", |rig| {
        rig.physics.fuel = |it| it.count;
        rig.physics.overlap = |it, shape, pose, found| {
            it.count += 1;
            it.world.overlap(&shape, pose, found);
        };
    }),
    ("ray.price", "0 and 0 fuel", |rig| rig.physics.fuel = |_| 0),
    ("ray.price", "fuel", |rig| {
        // The count runs on from one query to the next.
        rig.physics.fuel = |it| it.count;
        rig.physics.raycast = |it, ray| {
            let hit = it.world.raycast(&ray);
            it.count += it.world.last_query_fuel();
            hit
        };
    }),
    ("overlap.price", "0 and 0 fuel", |rig| {
        // Only rays are counted.
        rig.physics.fuel = |it| it.count;
        rig.physics.close = |it| it.count = 0;
        rig.physics.raycast = |it, ray| {
            let hit = it.world.raycast(&ray);
            it.count = it.world.last_query_fuel();
            hit
        };
    }),
];
