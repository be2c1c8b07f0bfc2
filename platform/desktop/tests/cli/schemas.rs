//! Compiling a `protocol.proto` whose `protocol.pb` is missing or stale.

use std::fs::File;
use std::time::{Duration, SystemTime};

use pipit_tests::Mod;
use prost_reflect::prost::Message;
use prost_reflect::prost_types::FileDescriptorSet;
use prost_reflect::{DynamicMessage, ReflectMessage};

use crate::support::Desk;

const SOURCE: &str = "workshop/test/a/protocol.proto";
const PREAMBLE: &str =
    "syntax = \"proto3\";\npackage mods.test_a;\nimport \"ironlark/options.proto\";\n";

fn resolver() -> Mod {
    Mod::new("test:a").server("init: resolve signal old; resolve signal new")
}

fn declaring_new() -> String {
    format!("{PREAMBLE}message New {{ option (ironlark.signal) = SERVER_MODS; }}\n")
}

#[test]
fn a_source_alone_is_compiled_however_it_was_saved() {
    let clean = declaring_new();
    for text in [format!("\u{feff}{}", clean.replace('\n', " \r\n")), clean] {
        let desk = Desk::with([resolver().file("protocol.proto", text)]);
        desk.pipit("run --ticks 1 --strict").exits(0).says(&["signal new -> ok"]);
        assert!(!desk.path("workshop/test/a/protocol.pb").exists());
    }
}

#[test]
fn a_source_imports_the_well_known_types_a_file_beside_it_and_another_mods_schema() {
    let imports = r#"import "google/protobuf/timestamp.proto"; import "near.proto";
        import "test/b/protocol.proto";
        message All { google.protobuf.Timestamp at = 1; Near near = 2; mods.test_b.Far far = 3; }"#;
    let far = "syntax = \"proto3\"; package mods.test_b; message Far {}";
    let own = resolver().file("protocol.proto", declaring_new() + imports);
    let desk = Desk::with([
        own.file("near.proto", "syntax = \"proto3\"; package mods.test_a; message Near {}"),
        Mod::new("test:b").file("protocol.proto", far),
    ]);
    desk.pipit("run --ticks 1 --strict").exits(0).says(&["signal new -> ok"]);
}

#[test]
fn a_source_that_differs_from_the_compiled_file_wins_however_old_it_is() {
    let desk = Desk::with([resolver().signal("Old", "SERVER_MODS")]);
    let source = File::options().write(true).open(desk.write(SOURCE, declaring_new()).path(SOURCE));
    let (source, now, hour) = (source.unwrap(), SystemTime::now(), Duration::from_secs(3600));
    for modified in [now - hour, now + hour] {
        source.set_modified(modified).unwrap();
        desk.pipit("run --ticks 1").says(&["signal new", "-> ok"]);
    }
}

#[test]
fn a_fault_in_a_source_skips_its_mod_with_the_file_and_line() {
    let deep = format!("{}{}", "message M { ".repeat(5000), "}".repeat(5000));
    let dotted = format!("option {}a = 1;", "(a) /**/ .".repeat(5000));
    let (long, undefined) = (" ".repeat(256 << 10), "X a = 1;".repeat(20_000));
    let undefined = format!("message M {{ {undefined} }}");
    for (body, parts) in [
        ("message New { strin name = 1; }", ["protocol.proto:4", "strin"]),
        ("import \"../../../secret.proto\";", ["protocol.proto:4", "imports may not contain"]),
        (&deep, ["protocol.proto", "limit of 32"]),
        (&long, ["protocol.proto", "limit of 262144 bytes"]),
        (&undefined, ["protocol.proto", "cannot be compiled"]),
        (&dotted, ["protocol.proto", "limit of 32"]),
    ] {
        let desk = Desk::with([resolver().file("protocol.proto", format!("{PREAMBLE}{body}"))]);
        desk.write("secret.proto", "syntax = \"proto3\";");
        desk.pipit("run --ticks 1").exits(0).says(&["skipped test:a"]).says(&parts);
    }
}

#[test]
fn public_imports_may_be_many_but_not_double_with_each_file() {
    let imports =
        |count| String::from_iter((0..count).map(|it| format!("import public '{it}.proto';")));
    for (is_doubling, said) in [(false, "signal new -> ok"), (true, "limit of 65536 ways")] {
        let source = declaring_new() + &imports(50);
        let desk = Desk::with([resolver().file("protocol.proto", source)]);
        for file in 0..50 {
            let text = imports(if is_doubling { file } else { 0 });
            desk.write(
                &format!("workshop/test/a/{file}.proto"),
                format!("syntax = 'proto3'; {text}"),
            );
        }
        desk.pipit("run --ticks 1").exits(0).says(&[said]);
    }
}

#[test]
fn a_compiled_file_that_no_compiler_would_write_is_not_decoded() {
    let deep = format!(
        "extension {{ name: 'e' extendee: '.google.protobuf.MessageOptions' number: 60000 type_name: '.M' }}
        dependency: 'google/protobuf/descriptor.proto'
        message_type {{ name: 'M' field {{ name: 'm' number: 1 type_name: '.M' }}
            options {{ uninterpreted_option {{
                name {{ name_part: 'e' is_extension: true }} aggregate_value: '{}' }} }} }}",
        "m{".repeat(50_000)
    );
    for (file, is_decoded) in [
        ("dependency: 'ironlark/options.proto' public_dependency: 0", true),
        ("dependency: 'x.proto' public_dependency: 0", false),
        ("syntax: 'editions'", false),
        ("message_type { name: 'Entry' options { map_entry: true } }", false),
        (&format!("package: '{}a'", "a.".repeat(200)), false),
        (&deep, false),
    ] {
        let (ty, text) = (
            FileDescriptorSet::default().descriptor(),
            format!("file {{ name: 'x.proto' {file} }}"),
        );
        let more = DynamicMessage::parse_text_format(ty, &text).unwrap().encode_to_vec();
        let desk = Desk::with([Mod::new("test:a").signal("Ping", "SERVER_MODS")]);
        let path = "workshop/test/a/protocol.pb";
        desk.write(path, [desk.read(path), more].concat());
        let outcome =
            desk.write("s.toml", "steps = [{ raise = 'ping' }]").pipit("run --scenario s.toml");
        match is_decoded {
            true => outcome.exits(0),
            false => outcome.exits(1).says(&["no schema declares `ping`"]),
        };
    }
}
