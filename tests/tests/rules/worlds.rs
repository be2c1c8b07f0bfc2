//! The host's signatures against the published WIT, read from the crates that carry it.

use pipit_core::{HalfStatus, Side};
use pipit_tests::Mod;
use wit_component::{ComponentEncoder, StringEncoding, dummy_module, embed_component_metadata};
use wit_parser::{LiftLowerAbi, ManglingAndAbi, Resolve};

use crate::support::*;
use crate::wit::wit_folder;

/// A component that imports and exports all of one side's world, and of the WASI command's imports.
fn whole_world(side: Side, has_wasi: bool, abi: LiftLowerAbi) -> Vec<u8> {
    let mut resolve = Resolve::default();
    resolve.push_file(wit_folder("ironlark").join("host.wit")).unwrap();
    let mut includes = format!("include ironlark:host/{side}-mod@0.1.0;");
    if has_wasi {
        resolve.push_dir(wit_folder("wasip2")).unwrap();
        let cli = resolve.package_names.keys().find(|package| package.name == "cli").unwrap();
        includes += &format!("include {};", cli.interface_id("imports"));
    }
    let source = format!("package test:whole; world whole {{ {includes} }}");
    let package = resolve.push_str("whole.wit", &source).unwrap();
    let world = resolve.select_world(&[package], None).unwrap();
    let mut module = dummy_module(&resolve, world, ManglingAndAbi::Legacy(abi));
    embed_component_metadata(&mut module, &resolve, world, StringEncoding::UTF8).unwrap();
    ComponentEncoder::default().module(&module).unwrap().encode().unwrap()
}

/// Every hook is routed, so that the type of every export is checked too.
#[track_caller]
fn assert_both_worlds_link(has_wasi: bool, abi: LiftLowerAbi) {
    let whole = Mod::new(A)
        .request("Ask")
        .hooks(Side::Server, &["on_join", "on_leave", "on_tick", "on_interact", "on_contact"])
        .hooks(Side::Client, &["on_tick"])
        .input("jump", &[])
        .half(Side::Server, whole_world(Side::Server, has_wasi, abi))
        .half(Side::Client, whole_world(Side::Client, has_wasi, abi));
    let mut game = unhurried([whole]).load().unwrap();
    assert_lines(&complaints(&mut game), &[]);
    assert_eq!(
        [Side::Server, Side::Client].map(|side| status(&game, A, side)),
        [HalfStatus::Ok; 2]
    );
}

#[test]
fn each_whole_world_of_the_sdk_links() {
    assert_both_worlds_link(false, LiftLowerAbi::Sync);
}

#[test]
fn each_whole_world_of_the_sdk_links_under_the_callback_abi() {
    assert_both_worlds_link(false, LiftLowerAbi::AsyncCallback);
}

#[test]
fn every_import_of_the_wasi_command_world_links_in_both_realms() {
    assert_both_worlds_link(true, LiftLowerAbi::Sync);
}
