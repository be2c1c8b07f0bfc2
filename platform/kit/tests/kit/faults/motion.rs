//! Wrong bodies and contacts.

use pipit_core::math::{Pose, Shape, Vec3};
use pipit_core::platform::*;

use super::{Fault, queries::BODY};
use crate::rig::{Collect, News, RigPhysics};

/// Has a ledge seem `factor` times as high to the character.
fn add_scaled(it: &mut RigPhysics, id: EntityId, mut form: Collider, mut pose: Pose, factor: f32) {
    if let Model::Shape(Shape::Box { size }) = &mut form.model {
        size.y *= factor;
        pose.position.y *= factor;
    }
    it.world.add_collider(id, &form, pose);
}

fn add_blocking(it: &mut RigPhysics, id: EntityId, mut form: Collider, pose: Pose) {
    form.blocks_bodies = form.blocks_rays;
    it.world.add_collider(id, &form, pose);
}

fn add_remembered_body(it: &mut RigPhysics, id: EntityId, centre: Vec3) {
    it.kept.push((id, centre));
    it.world.add_body(id, centre);
}

fn edit_centres(news: &mut [News], edit: fn(&mut Vec3)) {
    for item in news {
        if let News::Moved(_, centre) = item {
            edit(centre);
        }
    }
}

pub(super) fn drop_touches(news: &mut Vec<News>, is_dropped: impl Fn(Object) -> bool) {
    news.retain(|item| !matches!(*item, News::Touched(a, b, _) if is_dropped(a) || is_dropped(b)));
}

/// Keeps `it.pairs` as the pairs that touch now.
fn follow_pairs(it: &mut RigPhysics, news: &[News]) {
    for item in news {
        match *item {
            News::Touched(a, b, point) => it.pairs.push((a, b, point)),
            News::Parted(a, b) => {
                it.pairs.retain(|&(x, y, _)| (x, y) != (a, b) && (y, x) != (a, b))
            }
            News::Moved(..) => {}
        }
    }
}

pub(super) const FAULTS: &[Fault] = &[
    ("body.size", "entity 0.0", |rig| {
        rig.physics.add_body = |it, id, feet| it.world.add_body(id, feet + Vec3::UP * 0.9);
    }),
    ("body.set-pose", "nothing", |rig| {
        rig.physics.set_pose = |it, id, pose| {
            it.world.remove(id);
            it.world.add_collider(id, &Collider::solid(Model::Shape(BODY)), pose);
        };
    }),
    ("body.falls", "[0, 2.9, 0]", |rig| {
        rig.physics.edit = |_, news| news.retain(|item| !matches!(item, News::Moved(..)));
    }),
    ("body.falls", "[0, 0", |rig| {
        rig.physics.edit = |_, news| edit_centres(news, |it| it.y -= 0.9)
    }),
    ("body.lifted", "[0, 0.39", |rig| {
        rig.physics.add_body = |it, id, centre| {
            if centre.y > 0.8 {
                it.world.add_body(id, centre);
            }
        };
    }),
    ("body.walks", "[2.4", |rig| {
        rig.physics.steer = |it, id, way| it.world.steer(id, way * (4.0 / way.length().max(0.1)));
    }),
    ("body.walks", "[1.8", |rig| {
        rig.physics.step = |it, _, news| it.world.step(1.0 / 60.0, &mut Collect(news));
    }),
    ("body.stops", "[4", |rig| {
        rig.physics.steer = |it, id, velocity| {
            if velocity != Vec3::ZERO {
                it.world.steer(id, velocity);
            }
        };
    }),
    ("body.blocked", "[4", |rig| rig.physics.add_collider = add_blocking),
    ("body.slides", "1.2]", |rig| {
        rig.physics.edit = |_, news| edit_centres(news, |it| it.z = it.z.min(1.2));
    }),
    ("body.steps-up", "[1.", |rig| {
        rig.physics.add_collider = |it, id, form, pose| add_scaled(it, id, form, pose, 2.0);
    }),
    ("body.high-ledge", ", 1.1", |rig| {
        rig.physics.add_collider = |it, id, form, pose| add_scaled(it, id, form, pose, 0.5);
    }),
    ("body.passes-colliders", "[1.", |rig| rig.physics.add_collider = add_blocking),
    ("body.passes-bodies", "[1.", |rig| {
        rig.physics.add_body = |it, id, centre| match centre.x {
            0.0 => it.world.add_body(id, centre),
            _ => it.world.add_collider(id, &Collider::solid(Model::Shape(BODY)), Pose::at(centre)),
        };
    }),
    ("contact.body", "no touch", |rig| {
        rig.physics.add_body = add_remembered_body;
        rig.physics.edit = |it, news| {
            drop_touches(news, |side| it.kept.iter().any(|body| Object::Entity(body.0) == side));
        };
    }),
    ("contact.collider", "no touch", |rig| {
        // As in an engine whose sensors notice only what moves.
        rig.physics.add_collider = |it, id, form, pose| {
            it.kept.extend((!form.reports_contacts).then_some((id, pose.position)));
            it.world.add_collider(id, &form, pose);
        };
        rig.physics.edit = |it, news| {
            drop_touches(news, |side| it.kept.iter().any(|prop| side == Object::Entity(prop.0)));
        };
    }),
    ("contact.map", "no touch", |rig| {
        rig.physics.edit = |_, news| drop_touches(news, |side| side == Object::Map);
    }),
    ("contact.apart", "one touch", |rig| {
        rig.physics.add_collider = |it, id, mut form, pose| {
            if let Model::Shape(Shape::Sphere { radius }) = &mut form.model {
                *radius += 0.2;
            }
            it.world.add_collider(id, &form, pose);
        };
    }),
    ("contact.point", "[0, 0, 0]", |rig| {
        rig.physics.edit = |_, news| {
            for item in news {
                if let News::Touched(.., point) = item {
                    *point = Vec3::ZERO;
                }
            }
        };
    }),
    ("contact.parted", "more `touched` than `parted`", |rig| {
        rig.physics.edit = |it, news| {
            follow_pairs(it, news);
            news.extend(it.pairs.iter().map(|&(a, b, point)| News::Touched(a, b, point)));
        };
    }),
    ("contact.rest", "separate touches", |rig| {
        rig.physics.edit = |it, news| {
            follow_pairs(it, news);
            let flicker = |&(a, b, point)| [News::Parted(a, b), News::Touched(a, b, point)];
            news.extend(it.pairs.iter().flat_map(flicker));
        };
    }),
    ("contact.crossing", "touching now", |rig| {
        rig.physics.edit = |_, news| news.retain(|item| !matches!(item, News::Parted(..)));
    }),
    ("contact.capacity", "no touch", |rig| {
        rig.physics.open = |it, mut capacity| {
            capacity.contacts /= 2;
            it.world.open(&capacity)
        };
    }),
    ("body.placed", "[0, 0.9", |rig| {
        // The character's controller keeps a position of its own, and writes it back.
        rig.physics.add_body = add_remembered_body;
        rig.physics.step = |it, seconds, news| {
            it.kept.iter().for_each(|&(id, centre)| it.world.set_pose(id, Pose::at(centre)));
            it.world.step(seconds, &mut Collect(news));
            news.extend(it.kept.iter().map(|&(id, centre)| News::Moved(id, centre)));
        };
    }),
    ("body.dropped", "[10, 1.9", |rig| {
        // What is removed is only hidden from queries.
        rig.physics.remove = |_, _| {};
    }),
    ("contact.zones", "no touch", |rig| {
        // As in an engine whose sensors do not notice each other.
        rig.physics.add_collider = |it, id, form, pose| {
            it.kept.extend((!form.blocks_bodies).then_some((id, pose.position)));
            it.world.add_collider(id, &form, pose);
        };
        rig.physics.edit = |it, news| {
            if it.kept.len() == 2 {
                news.clear();
            }
        };
    }),
    ("contact.placed", "no touch", |rig| {
        // Only a body that walks is looked at.
        rig.physics.add_body = add_remembered_body;
        rig.physics.steer = |it, id, velocity| {
            it.kept.clear();
            it.world.steer(id, velocity);
        };
        rig.physics.edit = |it, news| drop_touches(news, |_| !it.kept.is_empty());
    }),
    ("contact.still", "parted now", |rig| {
        // A pair parts as it falls asleep.
        rig.physics.edit = |it, news| {
            follow_pairs(it, news);
            it.count = if news.is_empty() { it.count + 1 } else { 0 };
            if it.count == 60 {
                news.extend(it.pairs.drain(..).map(|(a, b, _)| News::Parted(a, b)));
            }
        };
    }),
    ("contact.blocked", "no touch", |rig| {
        // Only sensors report.
        rig.physics.add_collider = |it, id, mut form, pose| {
            form.reports_contacts &= !form.blocks_bodies;
            it.world.add_collider(id, &form, pose);
        };
    }),
    ("contact.reused", "no touch", |rig| {
        // Its table of pairs goes by index, and `remove` leaves that as it is.
        rig.physics.edit = |it, news| {
            let index = |side| if let Object::Entity(id) = side { Some(id.index) } else { None };
            let is_known =
                |side| it.pairs.iter().any(|&(a, b, _)| [a, b].map(index).contains(&index(side)));
            drop_touches(news, is_known);
            follow_pairs(it, news);
        };
    }),
    ("contact.close", "no touch", |rig| {
        // It remembers that it has reported the last world's pair.
        rig.physics.close = |it| {
            it.count = it.pairs.len() as u64;
            it.world.close();
        };
        rig.physics.edit = |it, news| {
            drop_touches(news, |_| it.count > 0);
            follow_pairs(it, news);
        };
    }),
    ("contact.shares", "no touch", |rig| {
        rig.physics.open = |it, mut capacity| {
            capacity.owners = 1;
            it.world.open(&capacity)
        };
        rig.physics.add_collider = |it, id, mut form, pose| {
            form.owner = 0;
            it.world.add_collider(id, &form, pose);
        };
    }),
];
