//! Files that take the most memory for their size, one of each kind of thing that can be repeated.

/// The least that a client half exports.
pub(crate) const API: &str = r#"
    (core module $api (func (export "init")))
    (core instance $api (instantiate $api))
    (func $init async (canon lift (core func $api "init")))
    (instance $client (export "init" (func $init)))
    (export "ironlark:host/client-api@0.1.0" (instance $client))"#;

/// Just past a power of two, so that every list has only now doubled.
const MANY: usize = 2100;

fn times(count: usize, text: &str) -> String {
    (0..count).map(|n| text.replace('%', &n.to_string())).collect()
}

pub(crate) fn components() -> Vec<(&'static str, String)> {
    let (many, some) = (|text| times(MANY, text), |text| times(530, text));
    let module =
        |contents: String| format!("(core module $m {contents}) (core instance (instantiate $m))");
    let func = |code: String| {
        module(format!("(memory 0) (func $f (param i32 i64) (result i32) {code} unreachable)"))
    };
    let resources = times(20, r#"(export "r%" (type (sub resource)))"#);
    vec![
        ("primitive types", many("(type u8)")),
        ("records", many(r#"(type (record (field "a" u8)))"#)),
        ("enum cases", format!("(type (enum {}))", many(r#""a%" "#))),
        ("function types", many("(type (func))")),
        ("resources", many("(type (resource (rep i32)))")),
        ("instance types", many("(type (instance))")),
        ("component types", many("(type (component))")),
        (
            "instance types with a resource",
            some(r#"(type (instance (export "r" (type (sub resource)))))"#),
        ),
        (
            "copied instance types",
            format!(
                "(type $t (instance {resources})) (type (component {}))",
                times(130, r#"(import "i%" (instance (type $t)))"#)
            ),
        ),
        ("instances", times(900, "(instance)")),
        ("exports", format!("(type $t u8) {}", many(r#"(export "e%" (type $t))"#))),
        ("components", times(260, "(component)")),
        (
            "instantiations",
            format!(
                "(component $c (type $t u8) {}) {}",
                times(70, r#"(export "e%" (type $t))"#),
                times(30, "(instance (instantiate $c))")
            ),
        ),
        ("built-ins", many("(core func (canon waitable-set.new))")),
        ("core types", many("(core type (func (param i32)))")),
        ("modules", times(260, "(core module)")),
        ("module types", many("(core type (module))")),
        ("core instances", times(900, "(core instance)")),
        (
            "a module's types",
            module(
                (0..MANY)
                    .map(|n| {
                        format!(
                            "(type (func (param {})))",
                            (0..6)
                                .map(|place| ["i32 ", "i64 ", "f32 ", "f64 "][n >> (2 * place) & 3])
                                .collect::<String>()
                        )
                    })
                    .collect(),
            ),
        ),
        ("functions", module(many("(func)"))),
        ("a module's exports", module(format!("(func) {}", many(r#"(export "e%" (func 0))"#)))),
        ("globals", module(many("(global i32 (i32.const 0))"))),
        ("tables", module(times(99, "(table 1 funcref)"))),
        ("elements", module(format!("(func) (elem func {})", times(4 * MANY, "0 ")))),
        ("element segments", module(many("(elem func)"))),
        ("data segments", module(many(r#"(data "")"#))),
        (
            "a start function",
            module(format!(r#"(func) (start 0) (data "{}")"#, times(70_000, "a"))),
        ),
        (
            "a long constant",
            module(format!(
                "(global i32 {} {})",
                many("i32.const 0 "),
                times(MANY - 1, "i32.add ")
            )),
        ),
        ("deep blocks", func(many("block ") + &many("end "))),
        ("deep conditions", func(many("local.get 0 if ") + &many("end "))),
        ("loops", func(times(8 * MANY, "loop end "))),
        ("nops", func(times(8 * MANY, "nop "))),
        ("dear instructions", func(format!("f64.const 2 {}", times(8 * MANY, "f64.sqrt ")))),
        (
            "branches that are charged",
            func(format!(
                "block {} i32.const 0 return end {}",
                many("local.get 0 br_if 0 loop end "),
                times(8, "f64.const 2 f64.sqrt ")
            )),
        ),
        ("copies", func(many("local.get 0 local.get 0 local.get 0 memory.copy "))),
        ("a deep stack", func(times(8 * MANY, "memory.size "))),
        ("one-byte instructions", func(format!("local.get 1 {}", times(16 * MANY, "i64.popcnt ")))),
        (
            "wide stores",
            module(format!(
                "(memory 0) {}",
                times(
                    40,
                    &format!(
                        "(func (param i32) {})",
                        some("local.get 0 f64.const 0.1 f64.store offset=99999999 ")
                    )
                )
            )),
        ),
        (
            "constant arguments",
            module(format!(
                "(func $g (param {})) {}",
                times(99, "f64 "),
                times(400, &format!("(func {} call $g)", times(99, "f64.const 0.1 ")))
            )),
        ),
        ("many loops", module(times(400, &format!("(func {})", times(99, "loop br 0 end "))))),
        ("imports", format!("(core module {})", many(r#"(import "" "%" (func))"#))),
        ("saved locals", func(times(4 * MANY, "local.get 1 ") + "block end")),
        ("locals", module(format!("(func (local {}))", times(29_000, "i64 ")))),
        (
            "a branch table",
            func(format!("local.get 0 local.get 0 br_table {}", times(16 * MANY, "0 "))),
        ),
        (
            "calls",
            module(format!(
                "(func $g (result i64) unreachable) {}",
                times(20, &format!("(func {} unreachable)", some("call $g ")))
            )),
        ),
    ]
}

pub(crate) fn files() -> Vec<(&'static str, &'static str, String)> {
    let manifest = |rest: String| format!("[mod]\nversion = \"0.1.0\"\n{rest}");
    let scene = |rest: String| format!(r#"{{"asset":{{"version":"2.0"}},{rest}}}"#);
    let archetype = "[[declares.archetype]]\nid=\"a%\"\nshape={kind=\"sphere\",radius=1}\n";
    vec![
        ("dotted keys", "mod.toml", manifest(times(130, &format!("k%{}=1\n", times(40, ".a"))))),
        ("inline tables", "mod.toml", manifest(format!("k=[{}]", times(MANY, "{a=1},")))),
        ("a long list", "mod.toml", manifest(format!("k=[{}]", times(8 * MANY, "1,")))),
        ("blank lines", "mod.toml", manifest(times(16 * MANY, "\n"))),
        ("archetypes", "mod.toml", manifest(times(256, archetype))),
        ("nodes", "it.gltf", scene(format!(r#""nodes":[{}{{}}]"#, times(MANY, "{},")))),
        (
            "named nodes",
            "it.gltf",
            scene(format!(r#""nodes":[{}{{}}]"#, times(MANY, r#"{"name":"a"},"#))),
        ),
        (
            "extensions",
            "it.gltf",
            scene(format!(r#""extensionsUsed":[{}""]"#, times(8 * MANY, r#""a","#))),
        ),
    ]
}

/// Components that end at a `rec` group which claims 16,000 types, in each place where one can be.
pub(crate) fn false_claims() -> [(&'static str, Vec<u8>); 4] {
    const CLAIM: &[u8] = b"\x4e\x80\x7d";
    let section =
        |id: u8, parts: &[&[u8]]| [&[id, parts.concat().len() as u8][..], &parts.concat()].concat();
    let module = section(1, &[b"\0asm\x01\0\0\0", &section(1, &[&[1], CLAIM])]);
    [
        ("a claim in a module", module),
        ("a claim in a core type", section(3, &[&[1], CLAIM])),
        ("a claim in a module type", section(3, &[&[1, 0x50, 1, 1], CLAIM])),
        ("a claim in an instance type", section(7, &[&[1, 0x42, 1, 0], CLAIM])),
    ]
    .map(|(name, section)| (name, [b"\0asm\x0d\0\x01\0", &section[..]].concat()))
}

/// Scenes whose triangles take more than reading their JSON did, and that need more after those.
pub(crate) fn heavy_scenes() -> [(&'static str, String); 2] {
    let scene = |nodes: String| {
        format!(
            r#"{{"asset":{{"version":"2.0"}},"nodes":[{nodes}{{}}],
            "meshes":[{{"primitives":[{{"attributes":{{"POSITION":0}},"mode":5}}]}}],
            "accessors":[{{"bufferView":0,"componentType":5126,"type":"VEC3","count":100}}],
            "bufferViews":[{{"buffer":0,"byteLength":1200}}],
            "buffers":[{{"uri":"data:;base64,{}"}}]}}"#,
            "A".repeat(1600)
        )
    };
    let deep = (1..250).map(|child| format!(r#"{{"mesh":0,"children":[{child}]}},"#));
    let named = format!(r#"{{"mesh":0,"name":"{}"}},"#, "n".repeat(300));
    [("deep triangles", scene(deep.collect())), ("named triangles", scene(named.repeat(250)))]
}
