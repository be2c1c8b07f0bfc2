//! Pairs the wording of the reference tests' traps with ours.

use pipit_interp::Trap;

/// A part of their message, and a part of ours.
const WORDINGS: &[(&str, &str)] = &[
    ("`unreachable`", "`unreachable`"),
    ("beyond end of memory", "pointer is out of bounds"),
    ("borrow handles still remain", "returns while it holds a borrowed handle"),
    ("cannot block a synchronous task", "synchronous function waits"),
    ("cannot drop a subtask", "subtask is dropped before it has resolved"),
    ("cannot drop waitable set with waiters", "dropped while a task waits on it"),
    ("cannot enter component instance", "enters a component that is running"),
    ("cannot leave component instance", "calls out of its component"),
    ("cannot remove owned resource while borrowed", "given up while a call borrows it"),
    ("content out-of-bounds", "pointer is out of bounds"),
    ("deadlock detected", "deadlocked"),
    ("invalid `char`", "not a Unicode scalar value"),
    ("invalid variant discriminant", "no such case"),
    ("not aligned", "pointer is not aligned"),
    ("out of bounds of memory", "pointer is out of bounds"),
    ("unaligned pointer", "pointer is not aligned"),
    ("unknown handle index", "handle is unknown"),
    ("unsupported callback code", "callback returns an unknown code"),
    ("used with the wrong type", "of another type"),
    ("utf-8", "not valid in its encoding"),
];

/// `earlier` is the trap that has stopped the instance already. We repeat it, where they say that
/// the instance cannot be entered.
pub(crate) fn is_expected(trap: Trap, earlier: Option<Trap>, message: &str) -> bool {
    if earlier.is_some() {
        return earlier == Some(trap) && message.contains("cannot enter component instance");
    }
    let said = trap.to_string();
    WORDINGS.iter().any(|(theirs, ours)| message.contains(theirs) && said.contains(ours))
}
