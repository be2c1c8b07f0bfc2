//! What a scenario says of the warnings that `pipit test` may give it.

use alloc::{string::String, vec::Vec};

use pipit_core::document::{Parsed, TomlNode};
use pipit_core::inspect::mod_id;
use pipit_core::{Control, Side};

use super::{Scenario, StepKind};

const ALLOWANCES_MAX: usize = 256;

/// One entry of `warnings`.
#[derive(Debug, Clone)]
#[allow(missing_docs)]
pub struct Allowance {
    pub line: u32,
    pub kind: Concern,
    pub mod_id: Option<String>,
    pub side: Option<Side>,
    /// A budget. With none, the warning is expected.
    pub most: Option<u64>,
}

/// A kind of warning.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
#[allow(missing_docs)]
pub enum Concern {
    DroppedTicks,
    Refusals,
    Sheds,
    ErrorLines,
    UnfinishedHooks,
    GrowingMemory,
    Ironlark,
    UnboundControl,
    Traffic,
    Loading,
    StaleBuild,
}

impl Concern {
    const ALL: [(&str, Self); 11] = [
        ("dropped-ticks", Self::DroppedTicks),
        ("refusals", Self::Refusals),
        ("sheds", Self::Sheds),
        ("error-lines", Self::ErrorLines),
        ("unfinished-hooks", Self::UnfinishedHooks),
        ("growing-memory", Self::GrowingMemory),
        ("ironlark", Self::Ironlark),
        ("unbound-control", Self::UnboundControl),
        ("traffic", Self::Traffic),
        ("loading", Self::Loading),
        ("stale-build", Self::StaleBuild),
    ];

    /// As a scenario and JSON have it.
    pub fn name(self) -> &'static str {
        Self::ALL[self as usize].0
    }
}

impl Allowance {
    pub(super) fn parse_all(file: TomlNode<'_>) -> Parsed<Vec<Self>> {
        let tables = file.each("warnings", ALLOWANCES_MAX, Ok)?;
        let parse = |(&table, line): (&TomlNode<'_>, u32)| {
            table.table(&["kind", "most", "mod", "half"])?;
            Ok(Self {
                line,
                kind: table.require("kind")?.choice(&Concern::ALL)?,
                mod_id: table.optional("mod", mod_id)?,
                side: table.optional("half", super::parse::side)?,
                most: table.optional("most", |most| most.integer(0..=i64::MAX as u64))?,
            })
        };
        tables.iter().zip(TomlNode::lines(&tables)).map(parse).collect()
    }
}

#[doc(hidden)]
impl Scenario {
    /// Its `warnings`.
    pub fn allowances(&self) -> &[Allowance] {
        &self.allowances
    }

    /// Each control that a step puts down, with the step's line.
    pub fn controls(&self) -> impl Iterator<Item = (u32, Control)> {
        self.steps.iter().filter_map(|step| match step.kind {
            StepKind::Press(control) | StepKind::Hold(control, true) => Some((step.line, control)),
            _ => None,
        })
    }
}
