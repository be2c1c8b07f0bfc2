//! Commands for entities, rows and queries.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::rc::Rc;

use puppet_script::host::entity::{self, ComponentField, Handle, SpawnPoint};
use puppet_script::host::spatial::{self, Shape};
use puppet_script::host::types::{Error, FieldValue, PhysicsObject, Quat, Rgba, Vec3};
use puppet_script::host::{map_api, resolve};
use puppet_script::{Words, id_of};

use crate::Hook;

/// The name that the current handle is held under.
const CURRENT: &str = "";

thread_local! {
    static HELD: RefCell<BTreeMap<String, Rc<Handle>>> = RefCell::default();
}

fn held(name: &str) -> Option<Rc<Handle>> {
    HELD.with_borrow(|held| held.get(name).cloned())
}

impl Hook<'_> {
    /// `Ok(None)` if there is no such command.
    pub(crate) async fn run_in_world(
        &mut self,
        name: &str,
        words: &mut Words<'_>,
    ) -> Result<Option<Option<String>>, Error> {
        let mut report = String::new();
        let picked = match name {
            "spawn" => Some(
                entity::spawn(
                    words.text(),
                    SpawnPoint { position: words.vec3(), yaw: words.optional().unwrap_or(0.0) },
                )
                .await?,
            ),
            "body" => Some(self.player.expect("this hook has no player").body().await?),
            "body-of" => Some(entity::body_of(words.number()).await?),
            "by-id" => {
                let found = entity::by_id(&words.text())?;
                report = if found.is_some() { "found" } else { "none" }.into();
                found
            }
            "find" => {
                let found = entity::find(&words.text())?;
                report = found.len().to_string();
                found.into_iter().next()
            }
            "raycast" => {
                let hit = spatial::raycast(words.vec3(), words.vec3(), words.number()).await;
                report = hit.as_ref().map_or("none".into(), |hit| {
                    let (at, normal) = (show_point(hit.position), show_point(hit.normal));
                    format!(
                        "at {at} normal={normal} distance={:.2} handle={}",
                        hit.distance,
                        hit.entity.is_some()
                    )
                });
                hit.and_then(|hit| hit.entity)
            }
            "overlap" => {
                let identity = Quat { x: 0.0, y: 0.0, z: 0.0, w: 1.0 };
                let found =
                    spatial::intersections(shape(words.raw()), words.vec3(), identity).await;
                let mut names: Vec<_> = found.iter().take(16).map(show_object).collect();
                names.sort();
                report = format!("{} {}", found.len(), names.join(", "));
                None
            }
            "spawn-points" => {
                let points = map_api::spawn_points().await;
                report = points
                    .iter()
                    .map(|it| format!("{} yaw={:.2}", show_point(it.position), it.yaw))
                    .collect::<Vec<_>>()
                    .join(", ");
                None
            }
            "keep" | "take" | "drop" => {
                let other = words.text();
                let (from, to) =
                    if name == "keep" { (CURRENT, &*other) } else { (&*other, CURRENT) };
                let handle = held(from).filter(|_| name != "drop");
                HELD.with_borrow_mut(|held| {
                    if let Some(handle) = handle {
                        held.insert(to.into(), handle)
                    } else {
                        held.remove(to)
                    }
                });
                self.target = self.target.filter(|_| name == "keep");
                return Ok(Some(None));
            }
            "despawn" => {
                let current = held(CURRENT).expect("there is no current entity");
                HELD.with_borrow_mut(|held| held.retain(|_, handle| !Rc::ptr_eq(handle, &current)));
                entity::despawn(Rc::into_inner(current).unwrap()).await?;
                None
            }
            "part" | "set-id" | "control" | "release" | "set" | "get" => {
                let owned = held(CURRENT);
                let current = self.target.or(owned.as_deref()).expect("there is no current entity");
                act_on(current, name, words, &mut report).await?
            }
            _ => return Ok(None),
        };
        if let Some(handle) = picked {
            HELD.with_borrow_mut(|held| held.insert(CURRENT.into(), Rc::new(handle)));
            self.target = None;
        }
        Ok(Some(Some(report)))
    }
}

async fn act_on(
    current: &Handle,
    name: &str,
    words: &mut Words<'_>,
    report: &mut String,
) -> Result<Option<Handle>, Error> {
    match name {
        "part" => return entity::part(current, words.text()).await.map(Some),
        "set-id" => entity::set_id(current, words.text()).await?,
        "control" => entity::control(words.number(), current).await?,
        "release" => entity::release(current).await?,
        _ => {
            let component = id_of(&words.text(), resolve::component)?;
            let (mut fields, mut values) = (Vec::new(), Vec::new());
            while let Some(word) = Some(words.raw()).filter(|word| !word.is_empty()) {
                // A raw id starts with the same sign that a value follows.
                let (path, written) =
                    word.split_at(word[1..].find('=').map_or(word.len(), |at| at + 1));
                fields.push(field(component, path)?);
                values.extend(written.strip_prefix('=').map(|written| value(written, words)));
            }
            if name == "set" {
                let batch = fields
                    .into_iter()
                    .zip(values)
                    .map(|(field, value)| ComponentField { field, value });
                entity::set_component(current, component, batch.collect()).await?;
            } else {
                let read = entity::get_component(current, component, fields).await?;
                *report =
                    read.iter().map(|field| show_value(&field.value)).collect::<Vec<_>>().join(" ");
            }
        }
    }
    Ok(None)
}

fn field(component: u32, path: &str) -> Result<u32, Error> {
    id_of(path, |path| match path.split_once('.') {
        Some((other, path)) => resolve::field(resolve::component(other)?, path),
        None => resolve::field(component, path),
    })
}

fn numbers(written: &str) -> Vec<f32> {
    written.split(',').map(|number| number.parse().unwrap()).collect()
}

fn value(written: &str, words: &Words<'_>) -> FieldValue {
    match written.split_once(':').unwrap_or(("", written)) {
        ("text", text) => FieldValue::Text(words.expand(text)),
        (_, flag @ ("true" | "false")) => FieldValue::Boolean(flag == "true"),
        (kind, list) => match (kind, &numbers(&words.expand(list))[..]) {
            ("quat", &[x, y, z, w]) => FieldValue::Quat(Quat { x, y, z, w }),
            ("rgba", &[r, g, b, a]) => FieldValue::Rgba(Rgba { r, g, b, a }),
            (_, &[x, y, z]) => FieldValue::Vec3(Vec3 { x, y, z }),
            (_, numbers) => FieldValue::Number(numbers[0]),
        },
    }
}

fn shape(written: &str) -> Shape {
    let (kind, sizes) = written.split_once(':').unwrap();
    match (kind, &numbers(sizes)[..]) {
        ("box", &[x, y, z]) => Shape::Box(Vec3 { x, y, z }),
        ("capsule", &[radius, length]) => Shape::Capsule((radius, length)),
        ("cylinder", &[radius, height]) => Shape::Cylinder((radius, height)),
        (_, sizes) => Shape::Sphere(sizes[0]),
    }
}

/// To two places, with no sign on a zero.
fn show_numbers(numbers: &[f32]) -> String {
    numbers
        .iter()
        .map(|number| ((number * 100.0).round() / 100.0 + 0.0).to_string())
        .collect::<Vec<_>>()
        .join(",")
}

pub(crate) fn show_point(Vec3 { x, y, z }: Vec3) -> String {
    show_numbers(&[x, y, z])
}

fn show_value(value: &FieldValue) -> String {
    match *value {
        FieldValue::Number(number) => show_numbers(&[number]),
        FieldValue::Boolean(flag) => flag.to_string(),
        FieldValue::Text(ref text) => format!("{text:?}"),
        FieldValue::Vec3(point) => show_point(point),
        FieldValue::Quat(Quat { x, y, z, w }) => show_numbers(&[x, y, z, w]),
        FieldValue::Rgba(Rgba { r, g, b, a }) => show_numbers(&[r, g, b, a]),
    }
}

pub(crate) fn show_object(object: &PhysicsObject) -> String {
    match object {
        PhysicsObject::Player(player) => format!("player {player}"),
        PhysicsObject::Entity(id) => format!("entity {id:?}"),
        PhysicsObject::MapGeometry => "map".into(),
    }
}
