//! The mods of the demo, as they ship.

use std::{fs, path::Path};

use crate::{Mod, compile_schema};

/// The yard, the keeper, the door and the HUD.
pub fn demo() -> [Mod; 4] {
    ["yard", "keeper", "door", "hud"].map(shipped)
}

fn shipped(name: &str) -> Mod {
    let root =
        Path::new(env!("CARGO_MANIFEST_DIR")).join("../platform/desktop/demo/workshop/pipit");
    let schema = |name: &str| {
        let text = fs::read_to_string(root.join(name).join("protocol.proto")).unwrap();
        text.replace("syntax = \"proto3\";", "").replace("import \"ironlark/options.proto\";", "")
    };
    let mut it = Mod::new(&format!("pipit:{name}"));
    for entry in fs::read_dir(root.join(name)).unwrap().map(Result::unwrap) {
        it = match entry.file_name().to_str().unwrap() {
            "protocol.proto" => {
                let [own, door, keeper] = [name, "door", "keeper"].map(schema);
                let files = [
                    ("protocol.proto", &*own),
                    ("pipit/door/protocol.proto", &*door),
                    ("pipit/keeper/protocol.proto", &*keeper),
                ];
                it.file("protocol.pb", compile_schema(&files))
            }
            file => it.file(file, fs::read(entry.path()).unwrap()),
        };
    }
    it
}
