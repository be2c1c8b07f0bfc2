//! Writes the wiring around a test's core code, so that each test shows only what it is about.

/// The options for a function that passes strings or lists.
pub(crate) const HEAP: &str = "(memory $memory) (realloc $realloc)";
/// The options for an async export whose callback is the core export `callback`.
pub(crate) const CALLBACK: &str = r#"async (callback (core func $main "callback"))"#;

const HOST_IMPORTS: &str = r#"
    (import "log" (func $log (param "n" u32)))
    (import "ask" (func $ask async (param "n" u32) (result u32)))"#;

/// One page, whose upper half `realloc` hands out round and round.
const LIBC: &str = r#"
    (core module $libc
        (memory (export "memory") 1)
        (global $next (mut i32) (i32.const 0x8000))
        (func (export "realloc") (param i32 i32 i32) (param $bytes i32) (result i32)
            (if (i32.gt_u (i32.add (global.get $next) (local.get $bytes)) (i32.const 0x10000))
                (then (global.set $next (i32.const 0x8000))))
            (global.get $next)
            (i32.add (global.get $next) (i32.add (local.get $bytes) (i32.const 7)))
            (global.set $next (i32.and (i32.const -8)))))
    (core instance $libc (instantiate $libc))
    (alias core export $libc "memory" (core memory $memory))
    (alias core export $libc "realloc" (core func $realloc))"#;

/// What every guest's code can call: its name there, its `canon` definition, and its core type.
const CANONS: &[(&str, &str, &str)] = &[
    ("log", "lower (func $log)", "(param i32)"),
    ("ask", "lower (func $ask) async (memory $memory)", "(param i32 i32) (result i32)"),
    ("ask-and-block", "lower (func $ask)", "(param i32) (result i32)"),
    ("return", "task.return", ""),
    ("return-u32", "task.return (result u32)", "(param i32)"),
    ("task.cancel", "task.cancel", ""),
    ("yield", "thread.yield", "(result i32)"),
    ("context.get", "context.get i32 0", "(result i32)"),
    ("context.set", "context.set i32 0", "(param i32)"),
    ("backpressure.inc", "backpressure.inc", ""),
    ("backpressure.dec", "backpressure.dec", ""),
    ("cancel", "subtask.cancel", "(param i32) (result i32)"),
    ("cancel-async", "subtask.cancel async", "(param i32) (result i32)"),
    ("subtask.drop", "subtask.drop", "(param i32)"),
    ("set.new", "waitable-set.new", "(result i32)"),
    ("set.wait", "waitable-set.wait (memory $memory)", "(param i32 i32) (result i32)"),
    ("set.poll", "waitable-set.poll (memory $memory)", "(param i32 i32) (result i32)"),
    ("set.drop", "waitable-set.drop", "(param i32)"),
    ("join", "waitable.join", "(param i32 i32)"),
];

const HELPERS: &str = r#"
    (global $the-set (mut i32) (i32.const 0))
    ;; The guest's one waitable set, made on first use.
    (func $set (result i32)
        (if (i32.eqz (global.get $the-set)) (then (global.set $the-set (call $set.new))))
        (global.get $the-set))
    ;; The subtask in what an async call returns.
    (func $subtask (param i32) (result i32) (i32.shr_u (local.get 0) (i32.const 4)))
    ;; Puts the subtask of an async call in the set.
    (func $watch (param i32) (call $join (call $subtask (local.get 0)) (call $set)))
    ;; The callback code that waits on the set.
    (func $wait (result i32) (i32.or (i32.shl (call $set) (i32.const 4)) (i32.const 2)))"#;

/// A component around one core module, `$main`.
#[derive(Default, Clone)]
pub(crate) struct Source {
    declarations: String,
    core_imports: String,
    bundle: String,
    code: String,
    exports: String,
}

impl Source {
    pub(crate) fn new(code: &str) -> Self {
        let source = Self { code: code.into(), ..Self::default() };
        CANONS.iter().fold(source, |source, (name, canon, ty)| source.canon(name, canon, ty))
    }

    /// Adds component-level definitions, ahead of the core module.
    pub(crate) fn declare(mut self, definitions: &str) -> Self {
        self.declarations += definitions;
        self
    }

    /// Lets the core code call a lowered function or a built-in as `$name`.
    pub(crate) fn canon(mut self, name: &str, canon: &str, core_type: &str) -> Self {
        self.core_imports += &format!(r#"(import "" "{name}" (func ${name} {core_type}))"#);
        self.bundle += &format!(r#"(export "{name}" (func ${name}))"#);
        self.declare(&format!("(core func ${name} (canon {canon}))"))
    }

    /// Lifts the core export `name`, and exports it under the same name.
    pub(crate) fn export(self, name: &str, ty: &str, options: &str) -> Self {
        self.append(&format!(
            r#"(func (export "{name}") {ty} (canon lift (core func $main "{name}") {options}))"#
        ))
    }

    /// Adds component-level definitions, after the core module.
    pub(crate) fn append(mut self, definitions: &str) -> Self {
        self.exports += definitions;
        self
    }

    pub(crate) fn text(&self) -> String {
        format!("(component {})", self.body())
    }

    /// A component in which this one imports `callee` as the instance of that name. It exports this
    /// one's `run`.
    pub(crate) fn composed_with(&self, callee: &Self) -> String {
        self.composed_sharing(callee, "", "")
    }

    /// The same, with more of the host's `imports`, which both are given as `arguments`.
    pub(crate) fn composed_sharing(&self, callee: &Self, imports: &str, arguments: &str) -> String {
        let host = format!(r#"(with "log" (func $log)) (with "ask" (func $ask)) {arguments}"#);
        format!(
            r#"(component {HOST_IMPORTS} {imports}
                (component $callee {})
                (component $caller {})
                (instance $callee (instantiate $callee {host}))
                (instance $caller (instantiate $caller {host} (with "callee" (instance $callee))))
                (export "run" (func $caller "run")))"#,
            callee.body(),
            self.body(),
        )
    }

    fn body(&self) -> String {
        let Self { declarations, core_imports, bundle, code, exports } = self;
        format!(
            r#"{HOST_IMPORTS} {LIBC} {declarations}
            (core module $main (import "libc" "memory" (memory 1)) {core_imports} {HELPERS} {code})
            (core instance $main
                (instantiate $main (with "libc" (instance $libc)) (with "" (instance {bundle}))))
            {exports}"#
        )
    }
}

/// A guest whose synchronous `run` is these instructions.
pub(crate) fn running(body: &str) -> Source {
    Source::new(&format!(r#"(func (export "run") {body})"#)).export("run", "", "")
}

/// A guest whose `run` is these instructions, and may block in them.
pub(crate) fn blocking(body: &str) -> Source {
    Source::new(&format!(r#"(func (export "run") {body})"#)).export("run", "async", "")
}

/// A guest whose export `name` uses the callback ABI. Both bodies end in a callback code.
pub(crate) fn with_callback(name: &str, start: &str, callback: &str) -> Source {
    Source::new(&format!(
        r#"(func (export "{name}") (result i32) {start})
        (func (export "callback") (param $event i32) (param $handle i32) (param $status i32)
            (result i32) {callback})"#
    ))
    .export(name, "async", CALLBACK)
}
