//! Seeded core modules whose control flow goes every way that WebAssembly has, and that finish.
//!
//! Every value is an `i32`. The export `run` gives a hash of the path that it took.

use fastrand::Rng;

const FUNCTIONS: usize = 5;
const CALLS: usize = 12;
const DEPTH_MAX: usize = 6;
/// How many times all loops together may start again.
const REPEATS_MAX: u32 = 300;

/// The text of a module.
pub(crate) fn program(seed: u64) -> String {
    let mut writer = Writer { rng: Rng::with_seed(seed), function: 0, labels: Vec::new() };
    let functions: String = (0..FUNCTIONS).map(|index| writer.function(index)).collect();
    let indices: String = (0..FUNCTIONS).map(|index| format!(" $f{index}")).collect();
    format!(
        r#"(module
        (memory 1)
        (table funcref (elem{indices}))
        (global $hash (mut i32) (i32.const {}))
        (global $repeats (mut i32) (i32.const {REPEATS_MAX}))
        {functions}
        (func (export "run") (result i32) {} (global.get $hash)))"#,
        seed as i32,
        format!("(call $f0 (global.get $hash)) {}", mix(2)).repeat(CALLS)
    )
}

struct Label {
    values: usize,
    is_loop: bool,
}

struct Writer {
    rng: Rng,
    function: usize,
    labels: Vec<Label>,
}

impl Writer {
    /// Each takes one value, gives two, and calls only those after it.
    fn function(&mut self, index: usize) -> String {
        self.function = index;
        let locals = " i32".repeat(self.rng.usize(1..20));
        let body = self.body(0, 2, false);
        format!("(func $f{index} (param i32) (result i32 i32) (local{locals})\n{body})\n")
    }

    fn body(&mut self, params: usize, results: usize, is_loop: bool) -> String {
        self.labels.push(Label { values: if is_loop { params } else { results }, is_loop });
        let statements: String = (0..self.rng.usize(..6)).map(|_| self.statement()).collect();
        let last = if self.rng.u8(..4) == 0 { self.jump() } else { String::new() };
        self.labels.pop();
        // The parameters stay on the stack under all that comes before their use.
        format!("{statements} {} {last} {}", mix(params), self.values(results))
    }

    fn statement(&mut self) -> String {
        let (params, results) = (self.rng.usize(..6) / 4, self.rng.usize(..7).saturating_sub(4));
        let ty = |results| {
            format!("(param{}) (result{})", " i32".repeat(params), " i32".repeat(results))
        };
        let arguments = self.values(params);
        let text = match self.rng.u8(if self.labels.len() < DEPTH_MAX { 0..16 } else { 7..16 }) {
            0..=2 => {
                let body = self.body(params, results, false);
                format!("{arguments} block {} {body} end {}", ty(results), mix(results))
            }
            3..=4 => {
                let body = self.body(params, results, true);
                format!("{arguments} loop {} {body} end {}", ty(results), mix(results))
            }
            5 => {
                let (condition, body) = (self.condition(), self.body(params, params, false));
                format!("{arguments} {condition} if {} {body} end {}", ty(params), mix(params))
            }
            6 => {
                let [then, other] = [(); 2].map(|()| self.body(params, results, false));
                let (condition, ty) = (self.condition(), ty(results));
                format!("{arguments} {condition} if {ty} {then} else {other} end {}", mix(results))
            }
            7..=10 => {
                let depth = self.rng.usize(..self.labels.len().min(3));
                let Label { values, is_loop } = self.labels[self.labels.len() - 1 - depth];
                let condition = if is_loop { AGAIN.into() } else { self.condition() };
                format!("{} {condition} br_if {depth} {}", self.values(values), mix(values))
            }
            11 => self.call("").map_or("nop".into(), |call| call + &mix(2)),
            _ => self.work(),
        };
        text + "\n"
    }

    /// Ends the straight path, and leaves dead code behind it.
    fn jump(&mut self) -> String {
        let forward = |labels: &[Label], values: Option<usize>| -> Vec<usize> {
            let fits = |it: &Label| !it.is_loop && values.is_none_or(|values| values == it.values);
            (0..labels.len()).filter(|depth| fits(&labels[labels.len() - 1 - depth])).collect()
        };
        let depth = self.rng.choice(forward(&self.labels, None)).unwrap();
        let count = self.labels[self.labels.len() - 1 - depth].values;
        let jump = match self.rng.u8(..24) {
            0 if self.labels.len() > 3 => "unreachable".into(),
            0..=2 => format!("{} return", self.values(2)),
            3..=6 => self.call("return_").unwrap_or_default(),
            7..=14 => format!("{} br {depth}", self.values(count)),
            _ => {
                let like = forward(&self.labels, Some(count));
                let targets: String = (0..self.rng.usize(..5))
                    .map(|_| format!("{} ", self.rng.choice(&like).unwrap()))
                    .collect();
                let index = format!("{} i32.const 3 i32.and", self.value());
                format!("{} {index} br_table {targets}{depth}", self.values(count))
            }
        };
        format!("{jump} {}", self.statement())
    }

    fn call(&mut self, prefix: &str) -> Option<String> {
        let (callee, argument) = (self.rng.choice(self.function + 1..FUNCTIONS)?, self.value());
        Some(match self.rng.bool() {
            true => format!("{argument} {prefix}call $f{callee} "),
            false => format!(
                "{argument} i32.const {callee} {prefix}call_indirect (param i32) (result i32 i32) "
            ),
        })
    }

    /// Straight code, now and then too long for one charge.
    fn work(&mut self) -> String {
        let value = self.value();
        match self.rng.u8(..40) {
            0 => format!("{value} {}", mix(1)).repeat(self.rng.usize(..300)),
            1..=3 => {
                format!("(memory.fill (i32.const 8) {value} (i32.and {value} (i32.const 63)))")
            }
            4..=6 => format!("(i32.div_u {value} (i32.const 7)) {}", mix(1)),
            7..=14 => format!("nop (local.set {} {value})", self.rng.u8(..2)),
            _ => format!("{value} {}", mix(1)).repeat(self.rng.usize(1..8)),
        }
    }

    /// wasmi compiles a branch on a constant in another way.
    fn condition(&mut self) -> String {
        match self.rng.u8(..16) {
            0 => format!("i32.const {}", self.rng.u8(..2)),
            _ => format!(
                "(i32.eqz (i32.and (global.get $hash) (i32.const {})))",
                self.rng.u32(1..4) << self.rng.u8(8..28)
            ),
        }
    }

    fn values(&mut self, count: usize) -> String {
        (0..count).map(|_| self.value() + " ").collect()
    }

    /// In a local, a register or an immediate, to wasmi.
    fn value(&mut self) -> String {
        match self.rng.u8(..3) {
            0 => format!("(local.get {})", self.rng.u8(..2)),
            1 => "(i32.shr_u (global.get $hash) (i32.const 11))".into(),
            _ => format!("(i32.const {})", self.rng.u8(..)),
        }
    }
}

/// Mostly true, until the loops have had their share.
const AGAIN: &str = "(global.set $repeats (i32.sub (global.get $repeats) (i32.const 1)))
    (i32.and (i32.gt_s (global.get $repeats) (i32.const 0))
        (i32.ne (i32.and (global.get $repeats) (i32.const 7)) (i32.const 0)))";

/// Takes values off the stack, into the hash.
fn mix(values: usize) -> String {
    "(i32.xor (global.get $hash)) (i32.mul (i32.const 0x01000193)) (global.set $hash) "
        .repeat(values)
}
