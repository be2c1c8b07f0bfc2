//! A binary glTF file made of boxes, which are all one unit cube under different transforms.

use serde_json::{Value, json};

const FLOAT: u32 = 5126;
const UNSIGNED_SHORT: u32 = 5123;

/// Two triangles for each face, anticlockwise from outside. Bit 0 of a corner is x, then y and z.
const CUBE_INDICES: [u16; 36] = [
    0, 2, 3, 0, 3, 1, 4, 5, 7, 4, 7, 6, 0, 4, 6, 0, 6, 2, 1, 3, 7, 1, 7, 5, 0, 1, 5, 0, 5, 4, 2, 6,
    7, 2, 7, 3,
];

#[derive(Clone, Copy)]
pub struct Block {
    pub centre: [f32; 3],
    pub size: [f32; 3],
    /// Linear RGB.
    pub color: [f32; 3],
}

#[derive(Default)]
pub struct Model {
    nodes: Vec<Value>,
    /// Each colour is one material, and one mesh that wears it.
    colors: Vec<[f32; 3]>,
}

impl Model {
    pub fn block(&mut self, name: &str, block: Block) -> usize {
        if !self.colors.contains(&block.color) {
            self.colors.push(block.color);
        }
        let mesh = self.colors.iter().position(|&color| color == block.color);
        self.nodes.push(
            json!({ "name": name, "mesh": mesh, "translation": block.centre, "scale": block.size }),
        );
        self.nodes.len() - 1
    }

    pub fn group(&mut self, name: &str, children: &[usize]) -> usize {
        self.nodes.push(json!({ "name": name, "children": children }));
        self.nodes.len() - 1
    }

    pub fn into_glb(self, roots: &[usize]) -> Vec<u8> {
        let corners =
            (0..8).flat_map(|corner| [0, 1, 2].map(|axis| (corner >> axis & 1) as f32 - 0.5));
        let mut buffer: Vec<u8> = corners.flat_map(f32::to_le_bytes).collect();
        let corner_bytes = buffer.len();
        buffer.extend(CUBE_INDICES.into_iter().flat_map(u16::to_le_bytes));

        let material = |[r, g, b]: &[f32; 3]| json!({ "pbrMetallicRoughness": { "baseColorFactor": [r, g, b, 1.0], "metallicFactor": 0 } });
        let mesh = |material| json!({ "primitives": [{ "attributes": { "POSITION": 0 }, "indices": 1, "material": material }] });
        let document = json!({
            "asset": { "version": "2.0" },
            "scene": 0,
            "scenes": [{ "nodes": roots }],
            "nodes": self.nodes,
            "materials": self.colors.iter().map(material).collect::<Vec<_>>(),
            "meshes": (0..self.colors.len()).map(mesh).collect::<Vec<_>>(),
            "accessors": [
                { "bufferView": 0, "componentType": FLOAT, "count": 8, "type": "VEC3", "min": [-0.5, -0.5, -0.5], "max": [0.5, 0.5, 0.5] },
                { "bufferView": 1, "componentType": UNSIGNED_SHORT, "count": CUBE_INDICES.len(), "type": "SCALAR" },
            ],
            "bufferViews": [
                { "buffer": 0, "byteLength": corner_bytes },
                { "buffer": 0, "byteOffset": corner_bytes, "byteLength": buffer.len() - corner_bytes },
            ],
            "buffers": [{ "byteLength": buffer.len() }],
        });
        let chunks =
            [chunk(b"JSON", document.to_string().into_bytes(), b' '), chunk(b"BIN\0", buffer, 0)]
                .concat();
        [&b"glTF"[..], &2u32.to_le_bytes(), &(12 + chunks.len() as u32).to_le_bytes(), &chunks]
            .concat()
    }
}

fn chunk(kind: &[u8; 4], mut body: Vec<u8>, padding: u8) -> Vec<u8> {
    body.resize(body.len().next_multiple_of(4), padding);
    [&(body.len() as u32).to_le_bytes()[..], kind, &body].concat()
}
