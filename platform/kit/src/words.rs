//! The platform's values, as a failure shows them.

use core::fmt::{self, Display};

use pipit_core::math::{Pose, Quat, Shape};
use pipit_core::platform::{Collider, Model, Object};

pub(crate) fn shape(shape: Shape) -> impl Display {
    fmt::from_fn(move |f| match shape {
        Shape::Sphere { radius } => write!(f, "a sphere of radius {radius}"),
        Shape::Capsule { radius, length } => {
            write!(f, "a capsule of radius {radius} and length {length}")
        }
        Shape::Cylinder { radius, height } => {
            write!(f, "a cylinder of radius {radius} and height {height}")
        }
        _ => write!(f, "a box of size {}", shape.size()),
    })
}

pub(crate) fn collider(collider: Collider) -> impl Display {
    fmt::from_fn(move |f| {
        match collider.model {
            Model::Shape(it) => write!(f, "{}", shape(it))?,
            Model::Scene(scene) => write!(f, "scene {}", scene.0)?,
        }
        let flags = [
            (collider.blocks_bodies, "blocks_bodies"),
            (collider.blocks_rays, "blocks_rays"),
            (collider.reports_contacts, "reports_contacts"),
        ];
        let set = flags.into_iter().filter_map(|(is_set, name)| is_set.then_some(name));
        write!(f, " ({})", list(set, "no flags"))?;
        if collider.owner == 0 { Ok(()) } else { write!(f, " of owner {}", collider.owner) }
    })
}

pub(crate) fn pose(pose: Pose) -> impl Display {
    fmt::from_fn(move |f| match pose.rotation {
        Quat::IDENTITY => write!(f, "{}", pose.position),
        Quat { x, y, z, w } => write!(f, "{} turned by xyzw [{x}, {y}, {z}, {w}]", pose.position),
    })
}

pub(crate) fn object(object: Object) -> impl Display {
    fmt::from_fn(move |f| match object {
        Object::Map => f.write_str("the map"),
        Object::Entity(entity) => write!(f, "{entity}"),
    })
}

pub(crate) fn objects(objects: &[Object]) -> impl Display {
    list(objects.iter().copied().map(object), "nothing")
}

pub(crate) fn list(
    items: impl Iterator<Item: Display> + Clone,
    if_empty: &'static str,
) -> impl Display {
    fmt::from_fn(move |f| {
        let mut items = items.clone();
        let Some(first) = items.next() else { return f.write_str(if_empty) };
        write!(f, "{first}")?;
        items.try_for_each(|item| write!(f, ", {item}"))
    })
}
