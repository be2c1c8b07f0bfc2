//! Writes a component that passes values of a random type in every way there is.
//!
//! It holds two guests. `near` imports `take` and `give` from the host, and `far` from `near`. Each
//! exports these, under its own name as a prefix:
//!
//! - `take` saves the core values of its arguments, and passes them on.
//! - `take-again` passes the saved ones, after `poke` has had its way with the memory.
//! - `give` returns what its import does.
//! - `echo` is async. `near` returns its arguments through `task.return`, and `far` calls that.
//! - `dump` returns the memory.

use fastrand::Rng;

use crate::types::{Ty, labelled, pick};
use crate::value::Value;

/// The room for each saved core value, from address 0 on.
pub(crate) const SAVED_BYTES: usize = 8;
/// Where a result goes that is too large to be returned directly.
const OUT: u32 = 256;

const ENCODINGS: [&str; 3] = ["utf8", "utf16", "latin1+utf16"];
const EXPORTS: [&str; 6] = ["take", "take-again", "give", "echo", "poke", "dump"];

/// Blocks are so coarse that a short string never moves, and what it gives back is cleared. So the
/// memory ends up the same however many calls a runtime makes to find a string's size.
const LIBC: &str = r#"
    (core module $libc
        (memory (export "memory") 1)
        (global $next (mut i32) (i32.const 8192))
        (func (export "realloc")
            (param $old i32) (param $old-bytes i32) (param i32) (param $bytes i32) (result i32)
            (local $new i32)
            (if (local.get $old) (then
                (if (i32.lt_u (local.get $bytes) (local.get $old-bytes)) (then
                    (memory.fill (i32.add (local.get $old) (local.get $bytes)) (i32.const 0)
                        (i32.sub (local.get $old-bytes) (local.get $bytes)))))
                (if (i32.le_u (local.get $bytes) (i32.or (local.get $old-bytes) (i32.const 127)))
                    (then (return (local.get $old))))))
            (local.set $new (global.get $next))
            (i32.add (i32.or (local.get $bytes) (i32.const 127)) (i32.const 1))
            (global.set $next (i32.add (local.get $new)))
            (i32.add (i32.shr_u (global.get $next) (i32.const 16)) (i32.const 1))
            (drop (memory.grow (i32.sub (memory.size))))
            (memory.copy (local.get $new) (local.get $old) (local.get $old-bytes))
            (local.get $new))
        (func (export "poke") (param i32 i32) (i32.store8 (local.get 0) (local.get 1)))
        (func (export "dump") (result i32)
            (i32.store (i32.const 244) (global.get $next))
            (i32.const 240)))
    (core instance $libc (instantiate $libc))
    (alias core export $libc "memory" (core memory $memory))
    (alias core export $libc "realloc" (core func $realloc))
    (func (export "poke") (param "address" u32) (param "byte" u8) (canon lift (core func $libc "poke")))
    (func (export "dump") (result (list u8)) (canon lift (core func $libc "dump") (memory $memory)))"#;

#[derive(Debug)]
pub(crate) struct Case {
    pub(crate) params: Vec<Ty>,
    near_encoding: &'static str,
    far_encoding: &'static str,
}

impl Case {
    pub(crate) fn random(rng: &mut Rng) -> Self {
        let (count, depth) = (pick(rng, &[1, 1, 2, 3, 4, 6]), pick(rng, &[0, 1, 2, 3, 3]));
        Self {
            params: (0..count).map(|_| Ty::random(rng, depth)).collect(),
            near_encoding: pick(rng, &ENCODINGS),
            far_encoding: pick(rng, &ENCODINGS),
        }
    }

    pub(crate) fn random_arguments(&self, rng: &mut Rng) -> Vec<Value> {
        self.params.iter().map(|ty| ty.random_value(rng)).collect()
    }

    /// All the arguments as one value, of the type [`Self::whole_type`].
    pub(crate) fn whole(arguments: &[Value]) -> Value {
        if let [only] = arguments { only.clone() } else { Value::Fields(arguments.to_vec()) }
    }

    pub(crate) fn whole_type(&self) -> Ty {
        if let [only] = &self.params[..] { only.clone() } else { Ty::Tuple(self.params.clone()) }
    }

    pub(crate) fn core_params(&self) -> Vec<&'static str> {
        Some(self.whole_type().flat()).filter(|flat| flat.len() <= 16).unwrap_or(vec!["i32"])
    }

    pub(crate) fn text(&self) -> String {
        let mut named = Vec::new();
        let types: Vec<String> = self.params.iter().map(|ty| ty.text(&mut named)).collect();
        let whole = if let [only] = &types[..] {
            only.clone()
        } else {
            format!("(tuple {})", types.join(" "))
        };
        let params = labelled("param", types.into_iter());

        let mut imports = String::from(r#"(import "resource" (type $resource (sub resource)))"#);
        let mut with = String::from(r#"(with "resource" (type $resource))"#);
        for (n, ty) in named.iter().enumerate() {
            imports += &format!(r#"(type $d{n} {ty}) (import "t{n}" (type $t{n} (eq $d{n})))"#);
            with += &format!(r#"(with "t{n}" (type $t{n}))"#);
        }
        imports += &format!(
            r#"(type $echo (func async {params} (result {whole})))
            (type $echo-in-list (func async {params} (result (list {whole}))))
            (type $take (func {params}))
            (type $give (func (result {whole})))
            (import "take" (func $take (type $take)))
            (import "give" (func $give (type $give)))"#
        );
        let exports: String = ["near", "far"]
            .into_iter()
            .flat_map(|guest| {
                EXPORTS.map(|it| format!(r#"(export "{guest}-{it}" (func ${guest} "{it}"))"#))
            })
            .collect();
        let (near, far) = (options(self.near_encoding), options(self.far_encoding));
        format!(
            r#"(component {imports}
                (component $near {imports} {LIBC} {} {})
                (component $far {imports} {LIBC} {} {})
                (instance $near (instantiate $near {with}
                    (with "take" (func $take)) (with "give" (func $give))))
                (instance $far (instantiate $far {with} (with "echo" (func $near "echo"))
                    (with "take" (func $near "take")) (with "give" (func $near "give"))))
                {exports})"#,
            self.relay(&near),
            self.near_echo(&whole),
            self.relay(&far),
            self.far_echo(&far),
        )
    }

    fn relay(&self, options: &str) -> String {
        let (params, arguments) = self.signature();
        let (mut save, mut saved) = (String::new(), String::new());
        for (index, ty) in self.core_params().iter().enumerate() {
            let address = index * SAVED_BYTES;
            save += &format!("({ty}.store (i32.const {address}) (local.get {index}))");
            saved += &format!("({ty}.load (i32.const {address}))");
        }
        let (give_type, give) = match self.whole_type().flat()[..] {
            [ty] => (
                format!("(result {ty})"),
                format!(
                    "(result {ty}) ({ty}.store (i32.const 0) (call $give)) ({ty}.load (i32.const 0))"
                ),
            ),
            _ => (
                "(param i32)".into(),
                format!("(result i32) (call $give (i32.const {OUT})) (i32.const {OUT})"),
            ),
        };
        format!(
            r#"(core func $take (canon lower (func $take) {options}))
            (core func $give (canon lower (func $give) {options}))
            (core module $relay
                (import "libc" "memory" (memory 1))
                (import "" "take" (func $take {params}))
                (import "" "give" (func $give {give_type}))
                (func (export "take") {params} {save} (call $take {arguments}))
                (func (export "take-again") (call $take {saved}))
                (func (export "give") {give}))
            (core instance $relay (instantiate $relay (with "libc" (instance $libc))
                (with "" (instance (export "take" (func $take)) (export "give" (func $give))))))
            (func (export "take") (type $take) (canon lift (core func $relay "take") {options}))
            (func (export "give") (type $give) (canon lift (core func $relay "give") {options}))
            (func (export "take-again") (canon lift (core func $relay "take-again")))"#
        )
    }

    fn near_echo(&self, whole: &str) -> String {
        let (params, arguments) = self.signature();
        let (encoding, options) = (self.near_encoding, options(self.near_encoding));
        format!(
            r#"(core func $return
                (canon task.return (result {whole}) (memory $memory) string-encoding={encoding}))
            (core module $echo
                (import "" "return" (func $return {params}))
                (func (export "echo") {params} (result i32) (call $return {arguments}) (i32.const 0))
                (func (export "callback") (param i32 i32 i32) (result i32) unreachable))
            (core instance $echo (instantiate $echo (with "" (instance (export "return" (func $return))))))
            (func (export "echo") (type $echo) (canon lift (core func $echo "echo") {options}
                async (callback (core func $echo "callback"))))"#
        )
    }

    /// It returns the result where it lies, as a list of one. The call is async wherever that takes
    /// the same core arguments.
    fn far_echo(&self, options: &str) -> String {
        let (params, arguments) = self.signature();
        let (abi, status) = match self.whole_type().flat().len() {
            5..=16 => ("", ""),
            _ => ("async", "(result i32)"),
        };
        format!(
            r#"(import "echo" (func $echo (type $echo)))
            (core func $echo (canon lower (func $echo) {options} {abi}))
            (core module $echo
                (import "libc" "memory" (memory 1))
                (import "" "echo" (func $echo {params} (param i32) {status}))
                (func (export "echo") {params} (result i32)
                    (call $echo {arguments} (i32.const {OUT}))
                    (i32.store (i32.const 232) (i32.const {OUT}))
                    (i32.store (i32.const 236) (i32.const 1))
                    (return (i32.const 232))))
            (core instance $echo (instantiate $echo (with "libc" (instance $libc))
                (with "" (instance (export "echo" (func $echo))))))
            (func (export "echo") (type $echo-in-list) (canon lift (core func $echo "echo") {options}))"#
        )
    }

    /// The core parameters, and the instructions that pass them all on.
    fn signature(&self) -> (String, String) {
        let types = self.core_params();
        let arguments = (0..types.len()).map(|index| format!("(local.get {index})")).collect();
        (format!("(param {})", types.join(" ")), arguments)
    }
}

fn options(encoding: &str) -> String {
    format!("(memory $memory) (realloc $realloc) string-encoding={encoding}")
}
