//! `[[declares.archetype]]`: a kind of thing that can be spawned.

use alloc::string::String;

use super::document::{Parsed, TomlNode};
use super::names;
use crate::base::math::{Rgba, Shape, Vec3};
use crate::platform::Capacity;

const KEYS: &[&str] =
    &["id", "scene", "shape", "replication", "interact", "contact", "solid", "visible", "material"];

pub(crate) struct Archetype {
    pub(crate) name: String,
    pub(crate) geometry: Geometry,
    pub(crate) interact: bool,
    pub(crate) contact: bool,
    pub(crate) solid: bool,
    pub(crate) replication: Replication,
}

/// How often other machines are told where an instance is. A local player sees every change at once.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Replication {
    Static,
    Dynamic,
    HighFrequency,
}

pub(crate) enum Geometry {
    /// A path inside the mod's folder.
    Scene(String),
    /// With its colour, unless it is invisible.
    Shape(Shape, Option<Rgba>),
}

impl Archetype {
    pub(crate) fn parse(table: TomlNode<'_>) -> Parsed<Self> {
        let name = names::name(table.table(KEYS)?.require("id")?)?;
        let flag =
            |key, default| table.optional(key, TomlNode::bool).map(|flag| flag.unwrap_or(default));
        let replication = table.optional("replication", |it| {
            it.choice(&[
                ("static", Replication::Static),
                ("dynamic", Replication::Dynamic),
                ("high-frequency", Replication::HighFrequency),
            ])
        })?;
        let geometry = match (table.get("scene"), table.get("shape")) {
            (Some(scene), None) => match table.get("visible").or(table.get("material")) {
                Some(extra) => {
                    return Err(extra.key_error(format_args!(
                        "`{}` is for shapes only; a scene brings its own",
                        extra.key
                    )));
                }
                None => Geometry::Scene(names::model_path(scene)?),
            },
            (None, Some(written)) => {
                let color = table
                    .optional("material", |it| color(it.table(&["color"])?.require("color")?))?;
                Geometry::Shape(
                    shape(written)?,
                    flag("visible", true)?.then_some(color.unwrap_or(Rgba::WHITE)),
                )
            }
            _ => {
                return Err(table.error(format_args!(
                    "the archetype `{name}` needs exactly one of `scene` and `shape`"
                )));
            }
        };
        Ok(Self {
            name,
            geometry,
            interact: flag("interact", false)?,
            contact: flag("contact", false)?,
            solid: flag("solid", true)?,
            replication: replication.unwrap_or(Replication::Dynamic),
        })
    }
}

fn shape(table: TomlNode<'_>) -> Parsed<Shape> {
    type Read = fn(TomlNode<'_>) -> Parsed<Shape>;
    fn metres(table: TomlNode<'_>, key: &str) -> Parsed<f32> {
        let node = table.require(key)?;
        extent(node, node.number()?)
    }
    let kinds: [(&str, (&[&str], Read)); 4] = [
        (
            "box",
            (&["kind", "size"], |it| {
                let node = it.require("size")?;
                let size = node.vec3()?;
                Ok(Shape::Box {
                    size: Vec3::new(
                        extent(node, size.x)?,
                        extent(node, size.y)?,
                        extent(node, size.z)?,
                    ),
                })
            }),
        ),
        ("sphere", (&["kind", "radius"], |it| Ok(Shape::Sphere { radius: metres(it, "radius")? }))),
        (
            "capsule",
            (&["kind", "radius", "length"], |it| {
                Ok(Shape::Capsule { radius: metres(it, "radius")?, length: metres(it, "length")? })
            }),
        ),
        (
            "cylinder",
            (&["kind", "radius", "height"], |it| {
                Ok(Shape::Cylinder { radius: metres(it, "radius")?, height: metres(it, "height")? })
            }),
        ),
    ];
    let (keys, read) = table.require("kind")?.choice(&kinds)?;
    read(table.table(keys)?)
}

fn extent(node: TomlNode<'_>, metres: f32) -> Parsed<f32> {
    if metres > 0.0 && metres <= Capacity::EXTENT_MAX {
        return Ok(metres);
    }
    Err(node.error(format_args!(
        "`{}` must be positive, and at most {} metres",
        node.key,
        Capacity::EXTENT_MAX
    )))
}

fn color(node: TomlNode<'_>) -> Parsed<Rgba> {
    let written = node.word()?;
    let digits = written
        .strip_prefix('#')
        .filter(|digits| digits.bytes().all(|digit| digit.is_ascii_hexdigit()));
    let packed = match digits
        .and_then(|digits| Some((digits.len(), u32::from_str_radix(digits, 16).ok()?)))
    {
        Some((6, rgb)) => rgb << 8 | 0xff,
        Some((8, rgba)) => rgba,
        _ => {
            return Err(node.error(format_args!(
                "`{written}` is not a colour; write \"#rrggbb\" or \"#rrggbbaa\""
            )));
        }
    };
    let [r, g, b, a] = packed.to_be_bytes().map(|channel| f32::from(channel) / 255.0);
    Ok(Rgba { r, g, b, a })
}
