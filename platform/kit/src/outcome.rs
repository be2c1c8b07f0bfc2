//! What came of a check.

use alloc::string::String;
use core::fmt;

/// One check and its verdict. It shows as one line, and a failure as three more.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Outcome {
    /// The check's name, such as `ray.nearest`.
    pub check: &'static str,
    /// What it holds the platform to.
    pub promise: &'static str,
    /// How the platform did.
    pub verdict: Verdict,
}

/// How a platform did in one check.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Verdict {
    /// It kept the promise.
    Passed,
    /// The check does not apply, for this reason.
    Skipped(&'static str),
    /// It broke the promise.
    Failed(Fault),
}

/// The first wrong answer in a check.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Fault {
    /// What the kit did to get it, in order.
    pub asked: String,
    /// The right answer.
    pub expected: String,
    /// The platform's answer.
    pub got: String,
}

impl Outcome {
    /// Whether the platform broke the promise.
    pub fn is_failure(&self) -> bool {
        matches!(self.verdict, Verdict::Failed(_))
    }
}

impl fmt::Display for Outcome {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { check, promise, verdict } = self;
        match verdict {
            Verdict::Passed => write!(f, "ok      {check}"),
            Verdict::Skipped(reason) => write!(f, "skipped {check}: {reason}"),
            Verdict::Failed(Fault { asked, expected, got }) => write!(
                f,
                "FAILED  {check}: {promise}\n  asked:    {asked}\n  expected: {expected}\n  got:      {got}"
            ),
        }
    }
}
