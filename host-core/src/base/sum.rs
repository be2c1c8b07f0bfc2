//! The memory that a session takes, summed from what loading it really allocated.

use core::fmt;

/// What loading one half allocates and frees again, such as its lists of imports.
const SCRATCH_BYTES: i64 = 48 << 10;

#[derive(Clone, Copy)]
pub(crate) enum SumPart {
    Content,
    Assets,
    Code,
    World,
    Server,
    Clients,
    Scratch,
    Pool,
    Gaps,
    Compiling,
    Network,
}

/// Each part's key, and its line in a table.
const PARTS: [(&str, &str); 11] = [
    ("manifests", "manifests and names"),
    ("assets", "maps, scenes and sounds"),
    ("code", "compiled code and stacks"),
    ("world", "world, queues and arenas"),
    ("server", "server instances"),
    ("clients", "client realms"),
    ("loading", "loading a half"),
    ("pool", "guest memory pool"),
    ("gaps", "gaps in the pool"),
    ("compiling", "compiling a large half"),
    ("network", "links to other machines"),
];

/// The most memory that a session will take, by part, with every seat taken and the pool full.
///
/// It is measured on the machine that loads the session, through [`Heap`](crate::platform::Heap),
/// so it includes the platform's own tables. It shows as a table.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct MemorySum([i64; PARTS.len()]);

impl MemorySum {
    pub(crate) fn new() -> Self {
        let mut sum = Self(Default::default());
        sum.add(SumPart::Scratch, SCRATCH_BYTES);
        sum
    }

    pub(crate) fn add(&mut self, part: SumPart, bytes: i64) {
        self.0[part as usize] += bytes;
    }

    pub(crate) fn bytes_of(&self, part: SumPart) -> u64 {
        self.0[part as usize].max(0) as u64
    }

    /// Leaves room for a trial of the heap while every seat is taken.
    pub(crate) fn allow_for_trial(&mut self, bytes: u64) {
        let scratch = &mut self.0[SumPart::Scratch as usize];
        *scratch = bytes.try_into().unwrap_or(i64::MAX).max(*scratch);
    }

    /// Each part's key and bytes. The keys are `manifests`, `assets`, `code`, `world`, `server`, `clients`,
    /// `loading`, `pool`, `gaps`, `compiling` and `network`. A release may add to them.
    pub fn parts(&self) -> impl Iterator<Item = (&'static str, u64)> {
        // The last is only for a session that hosts or joins.
        let count = PARTS.len() - usize::from(self.0.last() == Some(&0));
        PARTS
            .map(|part| part.0)
            .into_iter()
            .zip(self.0.map(|bytes| bytes.max(0) as u64))
            .take(count)
    }

    /// What must be within `memory_bytes_max`. The rest is what a fixed heap needs beyond that, and
    /// a port with another kind of heap must not lose its session to it.
    #[doc(hidden)]
    pub fn needed_bytes(&self) -> u64 {
        let beyond = self.bytes_of(SumPart::Gaps) + self.bytes_of(SumPart::Compiling);
        self.total_bytes().saturating_sub(beyond)
    }

    /// All parts together.
    pub fn total_bytes(&self) -> u64 {
        self.parts().fold(0, |total, (_, bytes)| total.saturating_add(bytes))
    }
}

impl fmt::Display for MemorySum {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut lines = self.parts().zip(PARTS);
        lines.try_for_each(|((_, bytes), (_, name))| writeln!(f, "  {name:<26}{bytes:>12}"))?;
        write!(f, "  {:<26}{:>12}", "in all", self.total_bytes())
    }
}
