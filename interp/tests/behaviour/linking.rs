//! Imports and exports are matched by name, version and structure.

use pipit_interp::{Borrow, Function, Interface, Limits, LinkError, Linked, Signature, record};

use crate::guest::{File, load};

struct Point {
    x: f32,
    y: f32,
}
record!(Point { "x" x: f32, "y" y: f32 });

const ADD: &[Function<u8>] = &[Function::new("add", Signature::of::<(u32, u32), u32>(), 1)];
const WORLD: &[Function<u8>] = &[
    Function::new("move", Signature::of::<(Point,), ()>(), 2),
    Function::new("save", Signature::of::<(Borrow<File>,), ()>(), 3),
];
const HOST: &[&Interface<u8>] = &[
    &Interface::new("test:host/stable@1.2.0", ADD),
    &Interface::new("test:host/young@0.2.3", ADD),
    &Interface::new("test:host/newborn@0.0.3", ADD),
    &Interface::new("test:host/world", WORLD),
    &Interface::new("test:host/files", &[]).with_resources(&["file", "folder"]),
];

const ADD_TYPE: &str = r#"(export "add" (func (param "a" u32) (param "b" u32) (result u32)))"#;

fn link(definitions: &str) -> Result<Linked<u8>, LinkError> {
    load(&format!("(component {definitions})"), &Limits::default()).unwrap().link(HOST)
}

fn importing(interface: &str, items: &str) -> Option<LinkError> {
    link(&format!(r#"(import "{interface}" (instance {items}))"#)).err()
}

#[track_caller]
fn difference(error: Option<LinkError>) -> String {
    match error {
        Some(LinkError::WrongType { difference, .. }) => difference,
        other => panic!("{other:?} should be about a type"),
    }
}

#[test]
fn what_the_host_lacks_is_named() {
    let unknown = |interface: &str, name: &str| {
        Some(LinkError::UnknownItem { interface: interface.into(), name: name.into() })
    };
    let interface = "test:host/absent";
    assert_eq!(
        importing(interface, ADD_TYPE),
        Some(LinkError::UnknownInterface { interface: interface.into() })
    );
    assert_eq!(importing("test:host/world", ADD_TYPE), unknown("test:host/world", "add"));
    assert_eq!(
        importing("test:host/files", r#"(export "socket" (type (sub resource)))"#),
        unknown("test:host/files", "socket")
    );
    assert_eq!(link(r#"(import "loose" (func))"#).err(), unknown("", "loose"));
}

#[test]
fn an_interface_of_value_types_needs_no_counterpart() {
    let types = r#"(type $id u32) (export "id" (type (eq $id)))"#;
    assert_eq!(importing("test:host/absent", types), None);
}

#[test]
fn only_compatible_versions_link() {
    for (name, links) in [
        ("stable@1.0.0", true),
        ("stable@1.9.9", true),
        ("stable@2.0.0", false),
        ("stable@12.0.0", false),
        ("stable@1.2.0-rc.1", false),
        ("stable", false),
        ("young@0.2.12", true),
        ("young@0.3.0", false),
        ("young@0.20.3", false),
        ("newborn@0.0.3", true),
        ("newborn@0.0.4", false),
    ] {
        assert_eq!(importing(&format!("test:host/{name}"), ADD_TYPE).is_none(), links, "{name}");
    }
}

#[test]
fn a_wrong_type_is_told_by_its_first_difference() {
    let add = |ty| importing("test:host/stable@1.2.0", &format!(r#"(export "add" (func {ty}))"#));
    for (ty, said) in [
        (r#"(param "a" u32) (param "b" s32) (result u32)"#, "in the parameters, S32 should be U32"),
        (r#"(param "a" u32) (param "b" u32) (result f32)"#, "in the result, F32 should be U32"),
        (r#"async (param "a" u32) (param "b" u32) (result u32)"#, "it should not be async"),
        (
            r#"(param "a" u32) (result u32)"#,
            "in the parameters, Tuple has 1 members and should have 2",
        ),
    ] {
        assert_eq!(difference(add(ty)), said);
    }
}

#[test]
fn fields_are_compared_by_name_and_order() {
    let with_fields = |first, second| {
        let items = format!(
            r#"(type $bare (record (field {first}) (field {second})))
            (export "point" (type $point (eq $bare)))
            (export "move" (func (param "to" $point)))"#
        );
        importing("test:host/world", &items)
    };
    assert_eq!(with_fields(r#""x" f32"#, r#""y" f32"#), None);
    assert!(difference(with_fields(r#""y" f32"#, r#""x" f32"#)).ends_with("`y` should be `x`"));
    assert!(
        difference(with_fields(r#""x" f32"#, r#""y" f64"#)).ends_with("`y`, F64 should be F32")
    );
}

#[test]
fn a_resource_that_comes_through_use_is_the_one_that_it_names() {
    let using = |resource| {
        link(&format!(
            r#"(import "test:host/files" (instance $files (export "{resource}" (type (sub resource)))))
            (alias export $files "{resource}" (type $used))
            (import "test:host/world" (instance
                (export "renamed" (type $renamed (eq $used)))
                (export "save" (func (param "to" (borrow $renamed))))))"#
        ))
    };
    assert_eq!(using("file").err(), None);
    assert!(difference(using("folder").err()).ends_with("should be `file` of `test:host/files`"));
}

#[test]
fn exports_are_found_by_interface_and_checked() {
    let linked = link(
        r#"(core module $m (func (export "f") (param i32)))
        (core instance $m (instantiate $m))
        (func $f (param "n" u32) (canon lift (core func $m "f")))
        (instance $hooks (export "tick" (func $f)) (export "hidden" (func $f)))
        (export "test:guest/hooks@0.1.4" (instance $hooks)
            (instance (export "tick" (func (param "n" u32)))))"#,
    )
    .unwrap();
    let (hooks, tick) = ("test:guest/hooks@0.1.0", Signature::of::<(u32,), ()>());
    assert!(linked.export(hooks, "tick", &tick).is_ok());
    assert_eq!(
        difference(linked.export(hooks, "tick", &tick.asynchronous()).err()),
        "it should be async"
    );
    for (interface, name) in [("", "tick"), ("test:guest/hooks@0.2.0", "tick"), (hooks, "hidden")] {
        let missing = LinkError::MissingExport { interface: interface.into(), name: name.into() };
        assert_eq!(linked.export(interface, name, &tick), Err(missing));
    }
}
