//! The parts of glTF's JSON that bear on collision, parts and drawing. The rest is skipped unread.

use alloc::{borrow::Cow, boxed::Box, string::String, vec::Vec};

use pipit_core::platform::ensure_room;
use serde::Deserialize;

use super::error::Error;

/// Extensions with these prefixes change only how a model looks or is described.
const COSMETIC_EXTENSIONS: &[&str] = &[
    "KHR_materials_",
    "KHR_texture_",
    "KHR_lights_",
    "KHR_xmp",
    "KHR_animation_pointer",
    "EXT_texture_",
    "EXT_lights_",
    "MSFT_texture_",
];
/// A file may call this optional, but without it the copies of a mesh would be missing.
const INSTANCING: &str = "EXT_mesh_gpu_instancing";

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Preamble {
    asset: Asset,
    #[serde(default)]
    extensions_used: Vec<String>,
    #[serde(default)]
    extensions_required: Vec<String>,
}

#[derive(Deserialize)]
struct Asset {
    version: String,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Document<'a> {
    pub(super) scene: Option<u32>,
    pub(super) scenes: Vec<Scene>,
    pub(super) nodes: Vec<Node>,
    pub(super) meshes: Vec<Mesh>,
    pub(super) skins: Vec<Skin>,
    pub(super) materials: Vec<Material>,
    pub(super) accessors: Vec<Accessor>,
    pub(super) buffer_views: Vec<BufferView>,
    #[serde(borrow)]
    pub(super) buffers: Vec<Buffer<'a>>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Scene {
    pub(super) nodes: Vec<u32>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Node {
    pub(super) name: Box<str>,
    pub(super) children: Box<[u32]>,
    pub(super) mesh: Option<u32>,
    pub(super) skin: Option<u32>,
    pub(super) matrix: Option<Box<[f32; 16]>>,
    pub(super) translation: [f32; 3],
    pub(super) rotation: Option<[f32; 4]>,
    pub(super) scale: Option<[f32; 3]>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Skin {
    pub(super) joints: Box<[u32]>,
    pub(super) inverse_bind_matrices: Option<u32>,
}

#[derive(Deserialize)]
pub(super) struct Mesh {
    pub(super) primitives: Box<[Primitive]>,
}

#[derive(Deserialize)]
pub(super) struct Primitive {
    pub(super) attributes: Attributes,
    pub(super) indices: Option<u32>,
    pub(super) material: Option<u32>,
    pub(super) mode: Option<u32>,
}

#[derive(Deserialize)]
pub(super) struct Attributes {
    #[serde(rename = "POSITION")]
    pub(super) position: Option<u32>,
    #[serde(rename = "NORMAL")]
    pub(super) normal: Option<u32>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Material {
    pub(super) pbr_metallic_roughness: MetallicRoughness,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct MetallicRoughness {
    pub(super) base_color_factor: Option<[f32; 4]>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Accessor {
    pub(super) buffer_view: Option<u32>,
    #[serde(default)]
    pub(super) byte_offset: u64,
    pub(super) component_type: u32,
    pub(super) count: u32,
    #[serde(rename = "type")]
    pub(super) element: Element,
    pub(super) sparse: Option<serde::de::IgnoredAny>,
}

#[derive(Deserialize, PartialEq)]
#[serde(rename_all = "UPPERCASE")]
pub(super) enum Element {
    Scalar,
    Vec3,
    Mat4,
    #[serde(other)]
    Other,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct BufferView {
    pub(super) buffer: u32,
    #[serde(default)]
    pub(super) byte_offset: u64,
    pub(super) byte_length: u64,
    pub(super) byte_stride: Option<u8>,
}

#[derive(Deserialize)]
pub(super) struct Buffer<'a> {
    #[serde(borrow)]
    pub(super) uri: Option<Uri<'a>>,
}

/// Borrowed from the file where it can be, since it may hold a whole buffer.
#[derive(Deserialize)]
pub(super) struct Uri<'a>(#[serde(borrow)] pub(super) Cow<'a, str>);

impl<'a> Document<'a> {
    pub(super) fn parse(json: &'a [u8], file_bytes_max: u32) -> Result<Self, Error> {
        let memory_bytes_max = 2 * u64::from(file_bytes_max);
        let estimate = memory_estimate(json);
        if estimate > memory_bytes_max {
            return Err(Error::TooManyEntries(memory_bytes_max));
        }
        // Lists double as they grow, and strings are copied, some twice.
        let bytes = 3 * (estimate + json.len() as u64);
        ensure_room(bytes.try_into().unwrap_or(usize::MAX))?;
        // Read apart, since another version or an extension may lay the rest out differently.
        from_json::<Preamble>(json)?.check()?;
        from_json(json)
    }
}

impl Preamble {
    fn check(self) -> Result<(), Error> {
        if self.asset.version.split('.').next() != Some("2") {
            return Err(Error::Version(self.asset.version));
        }
        let is_cosmetic = |name: &str| COSMETIC_EXTENSIONS.iter().any(|it| name.starts_with(it));
        let required = self.extensions_required.into_iter().filter(|name| !is_cosmetic(name));
        let instancing = self.extensions_used.into_iter().filter(|name| name == INSTANCING);
        required.chain(instancing).next().map_or(Ok(()), |name| Err(Error::Unsupported(name)))
    }
}

fn from_json<'a, T: Deserialize<'a>>(json: &'a [u8]) -> Result<T, Error> {
    serde_json::from_slice(json)
        .map_err(|error| if error.is_eof() { Error::JsonCutOff } else { Error::Json(error) })
}

/// Three bytes of JSON can be a whole node, so a file's length alone does not bound its memory.
fn memory_estimate(json: &[u8]) -> u64 {
    let bytes_for = |byte: &u8| match byte {
        b'{' | b'[' => 128,
        b',' => 16,
        _ => 0,
    };
    json.iter().map(bytes_for).sum()
}
