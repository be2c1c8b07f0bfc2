//! A binary glTF file made of boxes, which are all one unit cube under different transforms.

use serde_json::{Value, json};

const FLOAT: u32 = 5126;
const UNSIGNED_SHORT: u32 = 5123;

/// The corners of each face, anticlockwise from outside. Bit 0 of a corner is x, then y and z.
const CUBE_FACES: [[u16; 4]; 6] =
    [[0, 2, 3, 1], [4, 5, 7, 6], [0, 4, 6, 2], [1, 3, 7, 5], [0, 1, 5, 4], [2, 6, 7, 3]];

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
        let point = |corner: u16| [0, 1, 2].map(|axis| f32::from(corner >> axis & 1) - 0.5);
        // A face's first and third corners are opposite, so their sum points out of it.
        let normal = |face: &[u16; 4]| [0, 1, 2].map(|it| point(face[0])[it] + point(face[2])[it]);
        let normals = CUBE_FACES.iter().flat_map(|face| [normal(face); 4]);
        let vectors = CUBE_FACES.as_flattened().iter().copied().map(point).chain(normals);
        let mut buffer: Vec<u8> = vectors.flatten().flat_map(f32::to_le_bytes).collect();
        let vector_bytes = buffer.len() / 2;
        let indices = (0..6).flat_map(|face| [0, 1, 2, 0, 2, 3].map(|corner| 4 * face + corner));
        buffer.extend(indices.flat_map(u16::to_le_bytes));

        let material = |[r, g, b]: &[f32; 3]| json!({ "pbrMetallicRoughness": { "baseColorFactor": [r, g, b, 1.0], "metallicFactor": 0 } });
        let mesh = |material| json!({ "primitives": [{ "attributes": { "POSITION": 0, "NORMAL": 1 }, "indices": 2, "material": material }] });
        let document = json!({
            "asset": { "version": "2.0" },
            "scene": 0,
            "scenes": [{ "nodes": roots }],
            "nodes": self.nodes,
            "materials": self.colors.iter().map(material).collect::<Vec<_>>(),
            "meshes": (0..self.colors.len()).map(mesh).collect::<Vec<_>>(),
            "accessors": [
                { "bufferView": 0, "componentType": FLOAT, "count": 24, "type": "VEC3", "min": [-0.5, -0.5, -0.5], "max": [0.5, 0.5, 0.5] },
                { "bufferView": 1, "componentType": FLOAT, "count": 24, "type": "VEC3" },
                { "bufferView": 2, "componentType": UNSIGNED_SHORT, "count": 36, "type": "SCALAR" },
            ],
            "bufferViews": [
                { "buffer": 0, "byteLength": vector_bytes },
                { "buffer": 0, "byteOffset": vector_bytes, "byteLength": vector_bytes },
                { "buffer": 0, "byteOffset": 2 * vector_bytes, "byteLength": buffer.len() - 2 * vector_bytes },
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
