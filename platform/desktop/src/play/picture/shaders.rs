//! The programs that run on the graphics card, with the values that each is given.

use miniquad::UniformType::{Float4, Mat4};
use miniquad::{
    BlendFactor, BlendState, BlendValue, BufferLayout, Comparison, CullFace, Equation, Pipeline,
    PipelineParams, RenderingBackend, ShaderError, ShaderMeta, ShaderSource, UniformBlockLayout,
    UniformDesc, UniformType, VertexAttribute, VertexFormat,
};

use super::light::SHADOW_TEXELS;

/// What every program is given, of which each uses some. [`UNIFORMS`] has the same order.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub(super) struct Uniforms {
    /// To clip space. The sky takes it the other way round.
    pub(super) projection: [f32; 16],
    pub(super) to_shadow: [f32; 16],
    pub(super) place: [f32; 16],
    /// The way that its light travels, and its strength.
    pub(super) sun: [f32; 4],
    pub(super) paint: [f32; 4],
    /// 1 or 0: whether there is paint, whether there are shadows, whether this is flat ground.
    pub(super) switches: [f32; 4],
    pub(super) eye: [f32; 4],
}

const UNIFORMS: [(&str, UniformType); 7] = [
    ("projection", Mat4),
    ("to_shadow", Mat4),
    ("place", Mat4),
    ("sun", Float4),
    ("paint", Float4),
    ("switches", Float4),
    ("eye", Float4),
];

const MESH_VERTEX: &[VertexAttribute] = &[
    VertexAttribute::new("position", VertexFormat::Float3),
    VertexAttribute::new("normal", VertexFormat::Float3),
    VertexAttribute::new("color", VertexFormat::Byte4),
];
const TEXT_VERTEX: &[VertexAttribute] = &[
    VertexAttribute::new("position", VertexFormat::Float3),
    VertexAttribute::new("in_texture", VertexFormat::Float2),
    VertexAttribute::new("color", VertexFormat::Float4),
];
const SKY_VERTEX: &[VertexAttribute] = &[VertexAttribute::new("position", VertexFormat::Float2)];

/// The colour in which the sky and the distance meet, in sRGB.
const HAZE: &str = "const vec3 HAZE = vec3(0.82, 0.88, 0.94);";

pub(super) struct Pipelines {
    pub(super) shadow: Pipeline,
    pub(super) sky: Pipeline,
    pub(super) opaque: Pipeline,
    pub(super) translucent: Pipeline,
    pub(super) text_in_world: Pipeline,
    pub(super) text_on_top: Pipeline,
}

impl Pipelines {
    pub(super) fn new(gpu: &mut dyn RenderingBackend) -> Result<Self, ShaderError> {
        // miniquad tests depth only where it also writes it.
        let flat = PipelineParams::default();
        let deep =
            PipelineParams { depth_test: Comparison::LessOrEqual, depth_write: true, ..flat };
        let blended = |params| {
            let alpha = BlendValue::SourceAlpha;
            let (over, under) = (BlendFactor::Value(alpha), BlendFactor::OneMinusValue(alpha));
            let color_blend = Some(BlendState::new(Equation::Add, over, under));
            // The window itself stays opaque.
            let alpha_blend =
                Some(BlendState::new(Equation::Add, BlendFactor::Zero, BlendFactor::One));
            PipelineParams { color_blend, alpha_blend, ..params }
        };
        let glass = blended(PipelineParams { cull_face: CullFace::Back, ..deep });
        let (surface, text) = (include_str!("surface.glsl"), include_str!("text.glsl"));
        Ok(Self {
            shadow: pipeline(gpu, include_str!("shadow.glsl"), MESH_VERTEX, deep)?,
            sky: pipeline(gpu, include_str!("sky.glsl"), SKY_VERTEX, flat)?,
            opaque: pipeline(gpu, surface, MESH_VERTEX, deep)?,
            translucent: pipeline(gpu, surface, MESH_VERTEX, glass)?,
            text_in_world: pipeline(gpu, text, TEXT_VERTEX, blended(deep))?,
            text_on_top: pipeline(gpu, text, TEXT_VERTEX, blended(flat))?,
        })
    }
}

/// `source` has both stages, the first of them under `#ifdef VERTEX`.
fn pipeline(
    gpu: &mut dyn RenderingBackend,
    source: &str,
    attributes: &[VertexAttribute],
    params: PipelineParams,
) -> Result<Pipeline, ShaderError> {
    let [vertex, fragment] = ["VERTEX", "FRAGMENT"].map(|stage| {
        format!(
            "#version 100\n#define {stage}\nprecision highp float;\n{HAZE}\n\
             const float SHADOW_TEXELS = {SHADOW_TEXELS}.0;\n{source}"
        )
    });
    let uniforms = UNIFORMS.map(|(name, kind)| UniformDesc::new(name, kind)).into();
    let meta =
        ShaderMeta { uniforms: UniformBlockLayout { uniforms }, images: vec!["image".into()] };
    let shader =
        gpu.new_shader(ShaderSource::Glsl { vertex: &vertex, fragment: &fragment }, meta)?;
    Ok(gpu.new_pipeline(&[BufferLayout::default()], attributes, shader, params))
}
