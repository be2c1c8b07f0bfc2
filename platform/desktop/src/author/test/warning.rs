//! What does not fail a test by itself, and what its scenario makes of that.

use pipit_core::Side;
use pipit_reference::{Allowance, Concern};
use serde::{Serialize, Serializer};

use crate::author::problem::Problem;

#[derive(Clone, Serialize)]
pub(super) struct Warning {
    #[serde(flatten)]
    pub(super) problem: Problem,
    #[serde(serialize_with = "by_name")]
    pub(super) kind: Concern,
    pub(super) r#mod: Option<String>,
    pub(super) half: Option<&'static str>,
    /// How often it happened, or for memory by how many bytes.
    pub(super) count: u64,
}

impl Warning {
    pub(super) fn new(kind: Concern, id: Option<&str>, problem: Problem) -> Self {
        Self { problem, kind, r#mod: id.map(Into::into), half: None, count: 1 }
    }

    fn is_covered_by(&self, allowance: &Allowance) -> bool {
        allowance.kind == self.kind
            && (allowance.mod_id.is_none() || allowance.mod_id == self.r#mod)
            && allowance.side.map(Side::name).is_none_or(|half| Some(half) == self.half)
    }
}

/// Takes out the warnings that the scenario at `path` speaks of, and gives what fails it.
pub(super) fn judge(
    warnings: &mut Vec<Warning>,
    allowances: &[Allowance],
    path: &str,
) -> Vec<Problem> {
    let broken = |allowance: &Allowance| {
        let mut covered = warnings.iter().filter(|it| it.is_covered_by(allowance));
        let text = match allowance.most {
            Some(most) => format!(
                "past its budget of {most}: {}",
                covered.find(|it| it.count > most)?.problem.text
            ),
            None if covered.next().is_some() => return None,
            None => format!("there is no such warning of the kind `{}`", allowance.kind.name()),
        };
        Some(Problem {
            path: Some(path.into()),
            line: Some(allowance.line),
            ..Problem::error(text)
        })
    };
    let problems = allowances.iter().filter_map(broken).collect();
    warnings.retain(|warning| !allowances.iter().any(|it| warning.is_covered_by(it)));
    problems
}

fn by_name<S: Serializer>(kind: &Concern, to: S) -> Result<S::Ok, S::Error> {
    to.serialize_str(kind.name())
}
