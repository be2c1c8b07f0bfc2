//! Budgets of fuel for hooks: a test of speed that gives the same result on every machine.

use alloc::{format, string::String, vec::Vec};
use core::fmt;

use pipit_core::document::{Parsed, TomlNode};
use pipit_core::inspect::mod_id;
use pipit_core::{Event, EventKind, Hook, Side};

use super::Scenario;

const BUDGETS_MAX: usize = 256;

/// The most fuel for one call of a hook, in each half that it covers.
#[derive(Debug, Clone)]
pub(super) struct Budget {
    pub(super) line: u32,
    mod_id: Option<String>,
    side: Option<Side>,
    hook: Hook,
    fuel_max: u64,
    has_seen_call: bool,
}

impl Scenario {
    /// Each budget's mod and half, if it names them, and its hook and fuel.
    #[doc(hidden)]
    pub fn fuel_budgets(&self) -> impl Iterator<Item = (Option<&str>, Option<Side>, Hook, u64)> {
        self.budgets.iter().map(|it| (it.mod_id.as_deref(), it.side, it.hook, it.fuel_max))
    }
}

impl Budget {
    pub(super) fn parse_all(file: TomlNode<'_>) -> Parsed<Vec<Self>> {
        let tables = file.each("budgets", BUDGETS_MAX, Ok)?;
        tables
            .iter()
            .zip(TomlNode::lines(&tables))
            .map(|(&it, line)| Self::parse(it, line))
            .collect()
    }

    fn parse(table: TomlNode<'_>, line: u32) -> Parsed<Self> {
        table.table(&["hook", "fuel", "mod", "half"])?;
        Ok(Self {
            line,
            mod_id: table.optional("mod", mod_id)?,
            side: table.optional("half", super::parse::side)?,
            hook: table.require("hook")?.choice(&Vec::from_iter(
                Hook::all().chain([Hook::Background]).map(|hook| (hook.name(), hook)),
            ))?,
            fuel_max: table.require("fuel")?.integer(0..=i64::MAX as u64)?,
            has_seen_call: false,
        })
    }

    /// Says how the event breaks it, if it does. A call that never ends breaks it at a pause.
    pub(super) fn judge(&mut self, event: &Event<'_>) -> Option<String> {
        let (hook, fuel, so_far) = match event.kind {
            EventKind::HookStarted { hook, .. } => (hook, 0, ""),
            EventKind::HookPaused { hook, fuel, .. } => (hook, fuel, " without finishing"),
            EventKind::HookFinished { hook, fuel, .. } => (hook, fuel, ""),
            _ => return None,
        };
        let (id, side, fuel_max) = (event.mod_id?, event.realm.side(), self.fuel_max);
        let is_covered = hook == self.hook
            && self.mod_id.as_ref().is_none_or(|covered| covered == id)
            && self.side.is_none_or(|covered| covered == side);
        self.has_seen_call |= is_covered;
        (is_covered && fuel > fuel_max).then(|| {
            format!(
                "at tick {}, {hook} of the {side} half of {id} used {fuel} fuel{so_far}, and its budget is {fuel_max}",
                event.tick
            )
        })
    }

    /// Says that it has covered no call, if so. That is a slip in a name, or a test of nothing.
    pub(super) fn idleness(&self) -> Option<String> {
        let whose = fmt::from_fn(|f| {
            self.side.map_or(Ok(()), |side| write!(f, " in the {side} half"))?;
            self.mod_id.as_ref().map_or(Ok(()), |id| write!(f, " of {id}"))
        });
        let hook = self.hook;
        (!self.has_seen_call)
            .then(|| format!("this budget tests nothing: no {hook}{whose} was called"))
    }
}
