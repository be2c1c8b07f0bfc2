//! The files of one mod.

use std::collections::BTreeMap;
use std::fmt::Write;

use pipit_core::Side;
use pipit_reference::MemoryContent;
use protox::file::{File, FileResolver, GoogleFileResolver};

const MARKER: &[u8] = b"# puppet script\n";
const SCRIPT_BYTES_MAX: usize = 8192 - MARKER.len();

/// A mod that is written out piece by piece. Its manifest follows from the pieces.
#[derive(Clone, Default)]
pub struct Mod {
    id: String,
    is_in_addon: bool,
    version: String,
    needs: String,
    declares: String,
    sounds: Vec<String>,
    tables: String,
    /// By side: the entries of `hooks`, if the half is declared.
    hooks: [Option<Vec<String>>; 2],
    messages: String,
    rpcs: String,
    /// These win over the files that are generated. `None` takes one away.
    files: BTreeMap<String, Option<Vec<u8>>>,
}

impl Mod {
    /// A mod at version 0.1.0 that declares nothing.
    pub fn new(id: &str) -> Self {
        Self { id: id.into(), version: "0.1.0".into(), ..Self::default() }
    }

    /// The same in the layout of the earlier contract. Its id may be `author:addon/mod`.
    pub fn in_addon(id: &str) -> Self {
        Self { is_in_addon: true, ..Self::new(id) }
    }

    /// Gives it a relic for a server half: a puppet of the earlier contract.
    pub fn old_server(self, script: &str) -> Self {
        self.half(Side::Server, relic(Side::Server, script))
    }

    /// Gives it a relic for a client half.
    pub fn old_client(self, script: &str) -> Self {
        self.half(Side::Client, relic(Side::Client, script))
    }

    /// Sets its version.
    pub fn version(self, version: &str) -> Self {
        Self { version: version.into(), ..self }
    }

    /// Adds a need.
    pub fn needs(mut self, id: &str, requirement: &str) -> Self {
        self.needs += &format!("{id:?} = {requirement:?}\n");
        self
    }

    /// Adds a line under `[declares]`, such as `body-rows = ["label"]`.
    pub fn declares(mut self, line: &str) -> Self {
        self.declares += &format!("{line}\n");
        self
    }

    /// Makes it a candidate for the gamemode.
    pub fn gamemode(self) -> Self {
        self.declares(r#"roles = ["gamemode"]"#)
    }

    /// Declares an archetype. `keys` are the rest of its table, separated by `;`.
    pub fn archetype(mut self, id: &str, keys: &str) -> Self {
        self.tables +=
            &format!("[[declares.archetype]]\nid = {id:?}\n{}\n", keys.replace(';', "\n"));
        self
    }

    /// Declares a silent sound of this length.
    pub fn sound(mut self, name: &str, seconds: f32) -> Self {
        self.sounds.push(name.into());
        self.file(&format!("{name}.wav"), wav(8000, 1, (seconds * 8000.0) as u32))
    }

    /// Declares a signal. `options` is an audience, and may go on as in `CLIENTS NEWEST`.
    pub fn signal(mut self, message: &str, options: &str) -> Self {
        let (audience, keep) = options.split_once(' ').unwrap_or((options, "KEEP_ALL"));
        let options = format!(
            "option (ironlark.signal) = {audience}; option (ironlark.transit.keep) = {keep};"
        );
        self.messages += &format!("message {message} {{ {options} }}\n");
        self
    }

    /// Declares a request.
    pub fn request(mut self, rpc: &str) -> Self {
        self.rpcs += &format!("rpc {rpc}(Nothing) returns (Nothing);\n");
        self
    }

    /// Gives it a puppet for a server half, which lists the hooks that the script has lines for.
    pub fn server(self, script: &str) -> Self {
        self.puppet(Side::Server, script, &["join", "leave", "tick"])
    }

    /// Gives it a puppet for a client half, which lists `on_tick` if the script has a line for it.
    pub fn client(self, script: &str) -> Self {
        self.puppet(Side::Client, script, &["tick"])
    }

    /// Adds an input hook to its client half.
    pub fn input(mut self, name: &str, bindings: &[&str]) -> Self {
        let entry = format!("{{ name = {name:?}, default-bindings = {bindings:?} }}");
        self.hooks[Side::Client as usize].get_or_insert_default().push(entry);
        self
    }

    /// Declares a half, and lists exactly these engine hooks for it.
    pub fn hooks(mut self, side: Side, hooks: &[&str]) -> Self {
        self.hooks[side as usize] = Some(hooks.iter().map(|hook| format!("{hook:?}")).collect());
        self
    }

    /// Declares a half that is made of these bytes.
    pub fn half(mut self, side: Side, bytes: impl Into<Vec<u8>>) -> Self {
        self.hooks[side as usize].get_or_insert_default();
        let file = format!("{}_{side}.wasm", self.id.rsplit([':', '/']).next().unwrap_or_default());
        self.file(&file, bytes)
    }

    /// Adds a file to its folder, or replaces one, the manifest included.
    pub fn file(mut self, path: &str, bytes: impl Into<Vec<u8>>) -> Self {
        self.files.insert(path.into(), Some(bytes.into()));
        self
    }

    /// Takes a file out of its folder.
    pub fn without(mut self, path: &str) -> Self {
        self.files.insert(path.into(), None);
        self
    }

    /// Each of its files, by its path from the content root.
    pub fn files(&self) -> impl Iterator<Item = (String, Vec<u8>)> {
        let mut files =
            BTreeMap::from([("mod.toml".to_owned(), Some(self.manifest().into_bytes()))]);
        if !self.messages.is_empty() || !self.rpcs.is_empty() {
            let package = self.id.replace([':', '-'], "_");
            let body = format!(
                "package mods.{package};\nmessage Nothing {{}}\n{}service Server {{\n{}}}",
                self.messages, self.rpcs
            );
            files.insert("protocol.pb".into(), Some(compile_schema(&[("protocol.proto", &body)])));
        }
        files.extend(self.files.clone());
        let path = format!("workshop/{}", self.id.replace(':', "/"));
        let (above, name) = path.rsplit_once('/').unwrap_or_default();
        let marker = self.is_in_addon.then(|| (format!("{above}/addon.toml"), Vec::new()));
        let folder = if self.is_in_addon { format!("{above}/mods/{name}") } else { path };
        let own = move |(path, bytes): (_, Option<_>)| Some((format!("{folder}/{path}"), bytes?));
        files.into_iter().filter_map(own).chain(marker)
    }

    /// Puts its files into some content.
    pub fn install(&self, content: &mut MemoryContent) {
        self.files().for_each(|(path, bytes)| content.insert(path, bytes));
    }

    fn puppet(mut self, side: Side, script: &str, listable: &[&str]) -> Self {
        let has_line =
            |trigger: &&&str| script.lines().any(|line| line.trim_start().starts_with(**trigger));
        let listed = listable.iter().filter(has_line).map(|trigger| format!("\"on_{trigger}\""));
        self.hooks[side as usize].get_or_insert_default().extend(listed);
        self.half(side, puppet(side, script))
    }

    fn manifest(&self) -> String {
        let Self { version, needs, declares, sounds, tables, .. } = self;
        if self.is_in_addon {
            let tables = tables.replace("declares.", "provides.");
            return format!("[mod]\nversion = {version:?}\n[provides]\n{declares}{tables}");
        }
        let mut manifest = format!(
            "[mod]\nversion = {version:?}\n[needs]\n{needs}[declares]\nsounds = {sounds:?}\n{declares}{tables}"
        );
        for (side, hooks) in [Side::Server, Side::Client].into_iter().zip(&self.hooks) {
            if let Some(hooks) = hooks {
                writeln!(manifest, "[declares.{side}]\nhooks = [{}]", hooks.join(", ")).unwrap();
            }
        }
        manifest
    }
}

/// One half of the puppet, with a script written into it.
pub fn puppet(side: Side, script: &str) -> Vec<u8> {
    match side {
        Side::Server => scripted(include_bytes!("../guests/puppet_server.wasm"), script),
        Side::Client => scripted(include_bytes!("../guests/puppet_client.wasm"), script),
    }
}

/// One half of the relic, with a script written into it.
pub fn relic(side: Side, script: &str) -> Vec<u8> {
    match side {
        Side::Server => scripted(include_bytes!("../guests/relic_server.wasm"), script),
        Side::Client => scripted(include_bytes!("../guests/relic_client.wasm"), script),
    }
}

fn scripted(half: &[u8], script: &str) -> Vec<u8> {
    let mut bytes = half.to_vec();
    // The blank is so long that a coarse search cannot miss it, and this one is quick unoptimised.
    let blank = bytes
        .chunks(1024)
        .position(|chunk| chunk == [b' '; 1024])
        .expect("the puppet has a blank script")
        * 1024;
    let start = bytes[..blank].iter().rposition(|&byte| byte != b' ').unwrap() + 1;
    assert!(bytes[..start].ends_with(MARKER) && script.len() <= SCRIPT_BYTES_MAX);
    bytes[start..][..script.len()].copy_from_slice(script.as_bytes());
    bytes
}

/// The descriptor set of the first of some files. Each is proto3, and imports Ironlark's options.
pub fn compile_schema(files: &[(&str, &str)]) -> Vec<u8> {
    struct Sources(BTreeMap<String, String>);

    impl FileResolver for Sources {
        fn open_file(&self, name: &str) -> Result<File, protox::Error> {
            self.0.get(name).map_or_else(
                || GoogleFileResolver::new().open_file(name),
                |source| File::from_source(name, source),
            )
        }
    }

    let preamble = "syntax = \"proto3\";\nimport \"ironlark/options.proto\";\n";
    let mut sources: BTreeMap<_, _> =
        files.iter().map(|(name, body)| (name.to_string(), format!("{preamble}{body}"))).collect();
    sources.insert(
        "ironlark/options.proto".into(),
        include_str!("../../platform/desktop/proto/ironlark/options.proto").into(),
    );
    let mut compiler = protox::Compiler::with_file_resolver(Sources(sources));
    compiler
        .include_imports(true)
        .open_file(files[0].0)
        .expect("the schema compiles")
        .encode_file_descriptor_set()
}

/// A WAV file of 8-bit silence.
pub fn wav(sample_rate: u32, channels: u16, frames: u32) -> Vec<u8> {
    let data_bytes = frames * u32::from(channels);
    let format = [
        &1u16.to_le_bytes()[..],
        &channels.to_le_bytes(),
        &sample_rate.to_le_bytes(),
        &(sample_rate * u32::from(channels)).to_le_bytes(),
        &channels.to_le_bytes(),
        &8u16.to_le_bytes(),
    ];
    let header = [
        &b"RIFF"[..],
        &(36 + data_bytes).to_le_bytes(),
        b"WAVEfmt ",
        &16u32.to_le_bytes(),
        &format.concat(),
        b"data",
        &data_bytes.to_le_bytes(),
    ];
    [header.concat(), vec![128; data_bytes as usize]].concat()
}
