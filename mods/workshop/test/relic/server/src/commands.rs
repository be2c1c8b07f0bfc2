//! One command for each function that a server half imports.

use std::cell::Cell;

use crate::ironlark::host::entity::{self, ComponentField, FieldValue, Handle, Quat, Rgba, Vec3};
use crate::ironlark::host::{broadcast, gamemode, map_api, signal, spatial};
use crate::script::Outcome;

thread_local! {
    static CURRENT: Cell<Option<Handle>> = const { Cell::new(None) };
}

pub async fn run(name: &str, words: &[String]) -> Outcome {
    let mut current = CURRENT.take();
    let outcome = run_with(name, words, &mut current).await;
    CURRENT.set(current);
    outcome
}

async fn run_with(name: &str, words: &[String], current: &mut Option<Handle>) -> Outcome {
    let word = |index: usize| words[index].clone();
    let number = |index: usize| words[index].parse::<f32>().unwrap();
    let point = |at| spatial::Vec3 { x: number(at), y: number(at + 1), z: number(at + 2) };
    let held = || current.as_ref().ok_or("no handle is held");
    match name {
        "send" => broadcast::send(word(0), word(1).into()).await,
        "send-to" => broadcast::send_to(word(0), word(1), word(2).into()).await,
        "emit" => signal::emit(&words[0], words[1].as_bytes())?,
        "subscribe" => signal::subscribe(&words[0])?,
        "set-default-spawn" => gamemode::set_default_spawn(words[0] == "true"),
        "list-spawns" => {
            let show = |map_api::SpawnTransform { position: map_api::Vec3 { x, y, z }, yaw }| {
                format!("{x},{y},{z} {yaw:.2};")
            };
            return Ok(map_api::list_spawns().await.into_iter().map(show).collect());
        }
        "spawn" => {
            let position = Vec3 { x: number(1), y: number(2), z: number(3) };
            *current =
                Some(entity::spawn(word(0), entity::SpawnTransform { position, yaw: 0.0 }).await?);
        }
        "control" => entity::control(word(0), held()?).await?,
        "release" => entity::release(held()?).await?,
        "despawn" => entity::despawn(current.take().ok_or("no handle is held")?).await?,
        "set-component" => {
            let fields = words[1..].iter().map(|it| parse_field(it)).collect();
            entity::set_component(held()?, word(0), fields).await?
        }
        "get-component" => {
            let fields = entity::get_component(held()?, word(0), words[1..].into()).await?;
            return Ok(fields.into_iter().map(show_field).collect::<Vec<_>>().join(" "));
        }
        "part" => *current = Some(entity::part(held()?, word(0)).await?),
        "identify" => entity::identify(held()?, word(0)).await?,
        "body-of" => *current = Some(entity::body_of(word(0)).await?),
        "find" => return Ok(keep_last(entity::find(word(0)).await?, current)),
        "overlap" => return Ok(keep_last(spatial::overlap(point(0), number(3)).await, current)),
        "raycast" => {
            let hit = spatial::raycast(point(0), point(3), number(6)).await.ok_or("no hit")?;
            return Ok(format!(
                "{:.1} {}",
                hit.distance,
                keep_last(Vec::from_iter(hit.entity), current)
            ));
        }
        _ => panic!("there is no command `{name}`"),
    }
    Ok(String::new())
}

/// Gives how many there were.
fn keep_last(mut handles: Vec<Handle>, current: &mut Option<Handle>) -> String {
    let count = handles.len();
    *current = handles.pop();
    count.to_string()
}

fn parse_field(written: &str) -> ComponentField {
    let (path, value) = written.split_once('=').unwrap();
    let (kind, rest) = value.split_once(':').unwrap_or(("", value));
    let numbers: Vec<f32> = rest.split(',').filter_map(|it| it.parse().ok()).collect();
    let value = match (kind, &numbers[..]) {
        ("text", _) => FieldValue::Text(rest.into()),
        ("quat", &[x, y, z, w]) => FieldValue::Quat(Quat { x, y, z, w }),
        ("rgba", &[r, g, b, a]) => FieldValue::Rgba(Rgba { r, g, b, a }),
        (_, &[x, y, z]) => FieldValue::Vec3(Vec3 { x, y, z }),
        (_, &[number]) => FieldValue::Number(number),
        _ => FieldValue::Boolean(rest == "true"),
    };
    ComponentField { path: path.into(), value }
}

fn show_field(ComponentField { path, value }: ComponentField) -> String {
    match value {
        FieldValue::Text(text) => format!("{path}=text:{text}"),
        FieldValue::Quat(Quat { x, y, z, w }) => format!("{path}=quat:{x},{y},{z},{w}"),
        FieldValue::Rgba(Rgba { r, g, b, a }) => format!("{path}=rgba:{r},{g},{b},{a}"),
        FieldValue::Vec3(Vec3 { x, y, z }) => format!("{path}={x},{y},{z}"),
        FieldValue::Number(number) => format!("{path}={number}"),
        FieldValue::Boolean(flag) => format!("{path}={flag}"),
    }
}
