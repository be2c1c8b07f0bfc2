//! Reads the steps of a scenario.

use alloc::{string::String, vec, vec::Vec};

use pipit_core::document::{Parsed, TomlNode, advice};
use pipit_core::inspect::mod_id;
use pipit_core::{Control, LeaveReason, Side};

use super::{Expectation, Message, MessageKind, Motion, Spot, Step, StepKind, Wanted};

pub(super) const STEPS_MAX: usize = 10_000;
/// A day at 60 Hz, and so a typing slip that would look like a hang.
const TICKS_MAX: u64 = 5_184_000;
const WITHIN_TICKS: u64 = 120;
const TOLERANCE: f32 = 0.01;

type Read = fn(TomlNode<'_>, TomlNode<'_>) -> Parsed<StepKind>;

/// Each step's keys, of which the first names it, and how to read it from its table and that value.
const STEPS: &[(&[&str], Read)] = &[
    (&["join", "bot"], |step, _| {
        Ok(StepKind::Join { is_bot: step.optional("bot", TomlNode::bool)?.unwrap_or(false) })
    }),
    (&["leave"], |_, _| Ok(StepKind::Leave(LeaveReason::Quit))),
    (&["kick"], |_, _| Ok(StepKind::Leave(LeaveReason::Kicked))),
    (&["wait"], |_, ticks| ticks.integer(0..=TICKS_MAX).map(StepKind::Wait)),
    (&["press", "player"], |_, name| control(name).map(StepKind::Press)),
    (&["hold", "player"], |_, name| Ok(StepKind::Hold(control(name)?, true))),
    (&["release", "player"], |_, name| Ok(StepKind::Hold(control(name)?, false))),
    (&["place", "player", "within"], |_, feet| Ok(StepKind::Move(spot(feet)?, Motion::Place))),
    // It takes no `within`, which would read as a limit on the walk.
    (&["walk", "player", "meanwhile"], |step, goal| {
        let is_meanwhile = step.optional("meanwhile", TomlNode::bool)?.unwrap_or(false);
        Ok(StepKind::Move(spot(goal)?, Motion::Walk { is_meanwhile }))
    }),
    (&["look", "player", "from", "within"], |step, at| look(step, at, false)),
    (&["use", "player", "from", "within"], |step, at| look(step, at, true)),
    (&["raise", "fields", "player"], |step, name| {
        Message::parse(MessageKind::Signal, step, name).map(StepKind::Send)
    }),
    (&["request", "fields", "player"], |step, name| {
        Message::parse(MessageKind::Request, step, name).map(StepKind::Send)
    }),
    (&["expect-log", "within"], |_, text| line(text).map(StepKind::Expect)),
    (&["expect-no-log", "within"], |_, text| line(text).map(StepKind::Forbid)),
    (&["expect-sound", "within"], |_, name| sound(name).map(StepKind::Expect)),
    (&["expect-no-sound", "within"], |_, name| sound(name).map(StepKind::Forbid)),
    (&["expect-signal", "fields", "within"], |step, name| {
        message(MessageKind::Signal, step, name).map(StepKind::Expect)
    }),
    (&["expect-no-signal", "fields", "within"], |step, name| {
        message(MessageKind::Signal, step, name).map(StepKind::Forbid)
    }),
    (&["expect-request", "fields", "within"], |step, name| {
        message(MessageKind::Request, step, name).map(StepKind::Expect)
    }),
    (&["expect-answer", "fields", "within"], |step, name| {
        message(MessageKind::Answer, step, name).map(StepKind::Expect)
    }),
    (&["expect-gone", "within"], |_, id| Ok(StepKind::Expect(Expectation::Gone(full_id(id)?)))),
    (&["expect-count", "of", "within"], |step, count| {
        let (archetype, count) = (step.require("of")?.word()?, count.integer(0..=u32::MAX.into())?);
        Ok(StepKind::Expect(Expectation::Count(archetype.into(), count)))
    }),
    (&["expect-failure", "cause", "within"], |step, id| {
        let cause = step.optional("cause", TomlNode::text)?.unwrap_or_default().into();
        Ok(StepKind::Expect(Expectation::Failure { mod_id: mod_id(id)?, cause }))
    }),
    (&["expect-overlay", "player", "within"], |_, text| {
        Ok(StepKind::Expect(Expectation::Overlay(text.text()?.into())))
    }),
    (&["expect-hint", "player", "within"], |_, shows| {
        Ok(StepKind::Expect(Expectation::Hint(shows.bool()?)))
    }),
    (&["expect-row", "player", "entity", "value", "tolerance", "within"], row),
];

type ReadValue = fn(TomlNode<'_>) -> Parsed<Wanted>;

/// The fields that `expect-row` can look at, and how to read a value for each.
const FIELDS: &[(&str, ReadValue)] = &[
    ("transform.translation", numbers::<3>),
    ("transform.rotation", numbers::<4>),
    ("transform.scale", numbers::<3>),
    ("material.base_color", numbers::<4>),
    ("label.text", |value| Ok(Wanted::Text(value.text()?.into()))),
    ("label.offset", numbers::<3>),
    ("label.max_distance", number),
    ("label.fade", number),
    ("label.through_walls", |value| value.bool().map(Wanted::Flag)),
];

pub(super) fn steps(file: TomlNode<'_>) -> Parsed<Vec<Step>> {
    let tables = file.require("steps")?.list(STEPS_MAX)?;
    tables.iter().zip(TomlNode::lines(&tables)).map(|(&table, line)| step(table, line)).collect()
}

fn step(table: TomlNode<'_>, line: u32) -> Parsed<Step> {
    let entries = table.entries()?;
    let mut named =
        STEPS.iter().filter_map(|&(keys, read)| Some((keys, read, table.get(keys[0])?)));
    let Some((keys, read, value)) = named.next() else {
        let slip =
            entries.iter().find(|entry| !STEPS.iter().any(|(keys, _)| keys.contains(&entry.key)));
        let advice =
            advice(slip.map_or("", |slip| slip.key), STEPS.iter().map(|(keys, _)| keys[0]));
        return Err(match slip {
            Some(slip) => slip.key_error(format_args!("`{}` is not a step; {advice}", slip.key)),
            None => table.error(format_args!("this step does nothing; {advice}")),
        });
    };
    if let Some((.., second)) = named.next() {
        return Err(second.key_error(format_args!(
            "a step does one thing; make `{}` and `{}` two steps",
            value.key, second.key
        )));
    }
    let mut table = table;
    table.key = value.key;
    let kind = read(table.table(keys)?, value)?;
    let player = match kind {
        StepKind::Join { .. } | StepKind::Leave(_) => Some(value),
        StepKind::Send(Message { kind: MessageKind::Signal, .. }) => table.get("player"),
        StepKind::Expect(Expectation::Row { entity: Some(_), .. }) => None,
        _ => keys.contains(&"player").then(|| table.require("player")).transpose()?,
    };
    Ok(Step {
        line,
        player: player.map(TomlNode::word).transpose()?.map(String::from),
        within: table
            .optional("within", |ticks| ticks.integer(0..=TICKS_MAX))?
            .unwrap_or(WITHIN_TICKS),
        kind,
    })
}

fn look(step: TomlNode<'_>, at: TomlNode<'_>, presses_use: bool) -> Parsed<StepKind> {
    let from = step.optional("from", TomlNode::vec3)?;
    Ok(StepKind::Move(spot(at)?, Motion::Look { from, presses_use }))
}

fn spot(node: TomlNode<'_>) -> Parsed<Spot> {
    match node.text() {
        Ok(_) => full_id(node).map(Spot::Entity),
        Err(_) => node.vec3().map(Spot::Point),
    }
}

fn control(name: TomlNode<'_>) -> Parsed<Control> {
    name.word()?.parse().map_err(|cause| name.error(cause))
}

fn line(text: TomlNode<'_>) -> Parsed<Expectation> {
    Ok(Expectation::Log(text.text()?.into()))
}

fn sound(name: TomlNode<'_>) -> Parsed<Expectation> {
    Ok(Expectation::Sound(name.word()?.into()))
}

fn message(kind: MessageKind, step: TomlNode<'_>, name: TomlNode<'_>) -> Parsed<Expectation> {
    Message::parse(kind, step, name).map(Expectation::Message)
}

pub(super) fn side(half: TomlNode<'_>) -> Parsed<Side> {
    half.choice(&[Side::Server, Side::Client].map(|side| (side.name(), side)))
}

/// What could never hold is refused here, and not after a wait.
fn row(step: TomlNode<'_>, field: TomlNode<'_>) -> Parsed<StepKind> {
    let entity = step.optional("entity", full_id)?;
    if entity.is_some() == step.get("player").is_some() {
        return Err(step.error("`expect-row` needs exactly one of `entity` and `player`"));
    }
    let value = field.choice(FIELDS)?(step.require("value")?)?;
    let tolerance = step.optional("tolerance", |it| match it.number()? {
        tolerance @ 0.0.. => Ok(tolerance),
        _ => Err(it.error("`tolerance` cannot be negative")),
    })?;
    Ok(StepKind::Expect(Expectation::Row {
        entity,
        field: field.word()?.into(),
        value,
        tolerance: tolerance.unwrap_or(TOLERANCE),
    }))
}

fn full_id(node: TomlNode<'_>) -> Parsed<String> {
    let id = node.word()?;
    match id.split_once("/entity/") {
        Some((mod_id, _)) if mod_id.contains(':') => Ok(id.into()),
        _ => Err(node.error(format_args!("`{id}` is not a full id; write `author:mod/entity/id`"))),
    }
}

fn number(value: TomlNode<'_>) -> Parsed<Wanted> {
    Ok(Wanted::Numbers(vec![value.number()?]))
}

fn numbers<const N: usize>(value: TomlNode<'_>) -> Parsed<Wanted> {
    match value.list(usize::MAX) {
        Ok(items) if items.len() == N => {
            items.into_iter().map(TomlNode::number).collect::<Parsed<_>>().map(Wanted::Numbers)
        }
        _ => Err(value.error(format_args!("`value` must be a list of {N} numbers for this field"))),
    }
}
