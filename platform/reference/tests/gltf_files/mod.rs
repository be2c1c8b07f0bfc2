//! Makes glTF files in memory, for the tests and the benchmark.
#![allow(dead_code, reason = "each user needs only some of it")]

use base64::prelude::{BASE64_STANDARD, Engine};
use pipit_core::platform::{Content, ContentError, EntryKind};
use serde_json::{Value, json};

pub(crate) const PATH: &str = "workshop/ada/yard/models/model.gltf";

pub(crate) type Triangle = [[f32; 3]; 3];

/// Content that holds just these files.
#[derive(Default)]
pub(crate) struct Files(pub(crate) Vec<(String, Vec<u8>)>);

impl Files {
    pub(crate) fn model(bytes: impl Into<Vec<u8>>) -> Self {
        Self::default().with(PATH, bytes)
    }

    pub(crate) fn with(mut self, path: &str, bytes: impl Into<Vec<u8>>) -> Self {
        self.0.push((path.into(), bytes.into()));
        self
    }

    fn file(&self, path: &str) -> Result<&[u8], ContentError> {
        let found = self.0.iter().find(|(name, _)| name == path);
        found.map(|(_, bytes)| &bytes[..]).ok_or(ContentError::Missing)
    }
}

impl Content for Files {
    fn list(&self, _: &str, _: &mut dyn FnMut(&str, EntryKind)) -> Result<(), ContentError> {
        Err(ContentError::Missing)
    }

    fn size(&self, path: &str) -> Result<u64, ContentError> {
        Ok(self.file(path)?.len() as u64)
    }

    fn read(&self, path: &str, offset: u64, into: &mut [u8]) -> Result<(), ContentError> {
        into.copy_from_slice(&self.file(path)?[offset as usize..][..into.len()]);
        Ok(())
    }
}

/// A document and its one buffer.
#[derive(Clone)]
pub(crate) struct Gltf {
    pub(crate) json: Value,
    pub(crate) buffer: Vec<u8>,
}

impl Gltf {
    /// One node, `col_mesh`, with one mesh that has no indices.
    pub(crate) fn of(triangles: &[Triangle]) -> Self {
        Self::of_vertices(triangles.as_flattened())
    }

    pub(crate) fn of_vertices(vertices: &[[f32; 3]]) -> Self {
        let buffer: Vec<u8> = vertices.iter().flatten().flat_map(|it| it.to_le_bytes()).collect();
        let json = json!({
            "asset": { "version": "2.0" },
            "scenes": [{ "nodes": [0] }],
            "nodes": [{ "name": "col_mesh", "mesh": 0 }],
            "meshes": [{ "primitives": [{ "attributes": { "POSITION": 0 } }] }],
            "accessors": [
                { "bufferView": 0, "componentType": 5126, "type": "VEC3", "count": vertices.len() },
            ],
            "bufferViews": [{ "buffer": 0, "byteLength": buffer.len() }],
            "buffers": [{ "byteLength": buffer.len() }],
        });
        Self { json, buffer }
    }

    pub(crate) fn indexed(mut self, indices: &[u32], bytes_each: usize) -> Self {
        let start = self.buffer.len();
        for index in indices {
            self.buffer.extend(&index.to_le_bytes()[..bytes_each]);
        }
        let length = self.buffer.len() - start;
        let kind = [5121, 5123, 5125][bytes_each / 2];
        let count = indices.len();
        let view = json!({ "buffer": 0, "byteOffset": start, "byteLength": length });
        let accessor =
            json!({ "bufferView": 1, "componentType": kind, "type": "SCALAR", "count": count });
        self.set("/bufferViews/1", view)
            .set("/accessors/1", accessor)
            .set("/meshes/0/primitives/0/indices", 1)
    }

    /// Sets a field by its JSON pointer. An array grows to hold it.
    pub(crate) fn set(mut self, pointer: &str, value: impl Into<Value>) -> Self {
        let (parent, key) = pointer.rsplit_once('/').unwrap();
        match self.json.pointer_mut(parent).unwrap() {
            Value::Array(items) => {
                let place: usize = key.parse().unwrap();
                items.resize(items.len().max(place + 1), Value::Null);
                items[place] = value.into();
            }
            object => object[key] = value.into(),
        }
        self
    }

    pub(crate) fn text_with_uri(&self, uri: &str) -> String {
        self.clone().set("/buffers/0/uri", uri).json.to_string()
    }

    pub(crate) fn embedded(&self) -> String {
        let data = BASE64_STANDARD.encode(&self.buffer);
        self.text_with_uri(&format!("data:application/octet-stream;base64,{data}"))
    }

    pub(crate) fn glb(&self) -> Vec<u8> {
        let chunk = |kind: &[u8], mut bytes: Vec<u8>, padding| {
            bytes.resize(bytes.len().next_multiple_of(4), padding);
            [&(bytes.len() as u32).to_le_bytes(), kind, &bytes].concat()
        };
        let json = chunk(b"JSON", self.json.to_string().into(), b' ');
        let binary = chunk(b"BIN\0", self.buffer.clone(), 0);
        let length = (12 + json.len() + binary.len()) as u32;
        [&b"glTF\x02\0\0\0"[..], &length.to_le_bytes(), &json, &binary].concat()
    }

    pub(crate) fn files(&self) -> Files {
        Files::model(self.glb())
    }
}

pub(crate) fn quad([a, b, c, d]: [[f32; 3]; 4]) -> Vec<Triangle> {
    vec![[a, b, c], [a, c, d]]
}

/// A level square around the Y axis, facing up.
pub(crate) fn floor(half: f32, y: f32) -> Vec<Triangle> {
    quad([[-half, y, -half], [-half, y, half], [half, y, half], [half, y, -half]])
}

/// The six faces of a box, facing out.
pub(crate) fn block(min: [f32; 3], max: [f32; 3]) -> Vec<Triangle> {
    let corner = |bits: usize| [0, 1, 2].map(|axis| [min, max][bits >> axis & 1][axis]);
    let faces =
        [[0, 4, 6, 2], [1, 3, 7, 5], [0, 1, 5, 4], [2, 6, 7, 3], [0, 2, 3, 1], [4, 5, 7, 6]];
    faces.into_iter().flat_map(|face| quad(face.map(corner))).collect()
}

/// A square of `cells` by `cells` around the Y axis, at the given heights.
pub(crate) fn terrain(cells: i32, cell: f32, height: impl Fn(f32, f32) -> f32) -> Vec<Triangle> {
    let at = |i: i32, j: i32| {
        let [x, z] = [i, j].map(|step| (step - cells / 2) as f32 * cell);
        [x, height(x, z), z]
    };
    let all = (0..cells).flat_map(|i| (0..cells).map(move |j| (i, j)));
    all.flat_map(|(i, j)| quad([at(i, j), at(i, j + 1), at(i + 1, j + 1), at(i + 1, j)])).collect()
}
