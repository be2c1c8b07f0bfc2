//! Draws a frame with OpenGL: shadows, sky, meshes, and then text.

mod glyphs;
mod layout;
mod light;
mod mesh;
mod shaders;
mod text;

use std::collections::BTreeMap;

use glam::Vec2;
use miniquad::{
    BufferId, BufferSource, BufferType, BufferUsage, FilterMode, PassAction, Pipeline, RenderPass,
    RenderingBackend, ShaderError, TextureFormat, TextureId, TextureParams, UniformsSource, window,
};
use pipit_core::PlayerId;
use pipit_core::math::Rgba;

pub(super) use mesh::Mesh;
pub(super) use text::Hud;

use super::input::Camera;
use super::screen::Screen;
use glyphs::Glyphs;
use layout::{Layout, MeshId, Piece};
use light::{SHADOW_TEXELS, Sun};
use mesh::Solid;
use shaders::{Pipelines, Uniforms};
use text::{Corner, Page};

/// Text goes to the card in batches of this many, which is a whole number of triangles.
const CORNERS_PER_BATCH: usize = 6 * 2048;

pub(super) struct Painter {
    gpu: Box<dyn RenderingBackend>,
    pipelines: Pipelines,
    glyphs: Glyphs,
    shadow_pass: RenderPass,
    shadow_map: TextureId,
    sky: Buffers,
    text: Buffers,
    /// Each is sent to the card when it is first drawn, and kept for the screen's epoch.
    meshes: BTreeMap<MeshId, Buffers>,
    epoch: u64,
}

/// Triangles on the card. miniquad draws only by index, so the indices just count up.
#[derive(Clone, Copy)]
struct Buffers {
    vertices: BufferId,
    indices: BufferId,
    count: u32,
}

impl Painter {
    pub(super) fn new() -> Result<Self, ShaderError> {
        let mut gpu = window::new_rendering_backend();
        let [color, shadow_map] = [TextureFormat::RGBA8, TextureFormat::Depth32].map(|format| {
            gpu.new_render_texture(TextureParams {
                format,
                width: SHADOW_TEXELS,
                height: SHADOW_TEXELS,
                min_filter: FilterMode::Nearest,
                mag_filter: FilterMode::Nearest,
                ..TextureParams::default()
            })
        });
        let text = BufferSource::empty::<Corner>(CORNERS_PER_BATCH);
        Ok(Self {
            pipelines: Pipelines::new(&mut *gpu)?,
            glyphs: Glyphs::new(&mut *gpu, window::dpi_scale()),
            shadow_pass: gpu.new_render_pass(color, Some(shadow_map)),
            shadow_map,
            sky: Buffers::of(&mut *gpu, &[[-1.0_f32, -1.0], [3.0, -1.0], [-1.0, 3.0]]),
            text: Buffers::new(&mut *gpu, BufferUsage::Stream, text, CORNERS_PER_BATCH),
            meshes: BTreeMap::new(),
            epoch: 0,
            gpu,
        })
    }

    pub(super) fn paint(
        &mut self,
        screen: &Screen,
        player: Option<PlayerId>,
        camera: &Camera,
        hud: &Hud<'_>,
    ) {
        if std::mem::replace(&mut self.epoch, screen.epoch) != screen.epoch {
            for Buffers { vertices, indices, .. } in std::mem::take(&mut self.meshes).into_values()
            {
                self.gpu.delete_buffer(vertices);
                self.gpu.delete_buffer(indices);
            }
        }
        let size = Vec2::from(window::screen_size()).max(Vec2::ONE);
        let (projection, eye) = (camera.projection(size.x / size.y), camera.eye);
        let view = player.and_then(|player| screen.view(player));

        let (mut page, mut layout) = (Page::new(&mut self.glyphs, size), Layout::default());
        if hud.notice.is_none() {
            layout = Layout::new(screen, eye, camera.direction(), view.and_then(|it| it.body));
            layout.signs.iter().for_each(|sign| page.sign(sign, projection));
            page.view(view);
        }
        page.hud(hud);
        let Page { in_world, on_top, .. } = page;
        self.glyphs.upload(&mut *self.gpu);

        let sun = Sun::new(&screen.environment, eye);
        let frame = Uniforms {
            projection: projection.to_cols_array(),
            to_shadow: sun.shadows.unwrap_or_default().to_cols_array(),
            sun: sun.direction.extend(sun.strength).into(),
            switches: [0.0, sun.shadows.is_some().into(), 0.0, 0.0],
            // The ground's squares repeat, so this is all of it that matters.
            eye: (eye % 2.0).extend(0.0).into(),
            ..Uniforms::default()
        };
        if sun.shadows.is_some() {
            let clear = PassAction::Clear { color: None, depth: Some(1.0), stencil: None };
            self.gpu.begin_pass(Some(self.shadow_pass), clear);
            let casts = |piece: &&Piece| piece.mesh != MeshId::Solid(Solid::Ground);
            let casters = layout.opaque.iter().chain(&layout.own).filter(casts);
            self.draw_pieces(self.pipelines.shadow, screen, casters, frame);
            self.gpu.end_render_pass();
        }
        self.gpu.begin_default_pass(PassAction::default());
        self.draw_sky(Uniforms { projection: projection.inverse().to_cols_array(), ..frame });
        self.draw_pieces(self.pipelines.opaque, screen, &layout.opaque, frame);
        // Before what is translucent, since glass is no wall.
        self.draw_text(self.pipelines.text_in_world, &in_world);
        self.draw_pieces(self.pipelines.translucent, screen, &layout.translucent, frame);
        self.draw_text(self.pipelines.text_on_top, &on_top);
        self.gpu.end_render_pass();
        self.gpu.commit_frame();
    }

    fn draw_sky(&mut self, uniforms: Uniforms) {
        self.gpu.apply_pipeline(&self.pipelines.sky);
        self.sky.bind(&mut *self.gpu, self.shadow_map);
        self.gpu.apply_uniforms(UniformsSource::table(&uniforms));
        self.gpu.draw(0, self.sky.count as i32, 1);
    }

    fn draw_pieces<'a>(
        &mut self,
        pipeline: Pipeline,
        screen: &Screen,
        pieces: impl IntoIterator<Item = &'a Piece>,
        mut uniforms: Uniforms,
    ) {
        let gpu = &mut *self.gpu;
        gpu.apply_pipeline(&pipeline);
        for piece in pieces {
            let buffers = *self.meshes.entry(piece.mesh).or_insert_with(|| {
                let loaded = match piece.mesh {
                    MeshId::Solid(solid) => return Buffers::of(gpu, &solid.vertices()),
                    MeshId::Map => screen.map.as_ref(),
                    MeshId::Scene(scene) => screen.scenes.get(&scene),
                };
                Buffers::of(gpu, loaded.map_or(&[], |mesh| &mesh.vertices))
            });
            let Rgba { r, g, b, a } = piece.paint.unwrap_or(Rgba::WHITE);
            (uniforms.place, uniforms.paint) = (piece.place.to_cols_array(), [r, g, b, a]);
            uniforms.switches[0] = piece.paint.is_some().into();
            uniforms.switches[2] = (piece.mesh == MeshId::Solid(Solid::Ground)).into();
            buffers.bind(gpu, self.shadow_map);
            gpu.apply_uniforms(UniformsSource::table(&uniforms));
            let vertices = piece.vertices.clone().unwrap_or(0..buffers.count);
            gpu.draw(vertices.start as i32, vertices.len() as i32, 1);
        }
    }

    fn draw_text(&mut self, pipeline: Pipeline, corners: &[Corner]) {
        self.gpu.apply_pipeline(&pipeline);
        for batch in corners.chunks(CORNERS_PER_BATCH) {
            self.gpu.buffer_update(self.text.vertices, BufferSource::slice(batch));
            self.text.bind(&mut *self.gpu, self.glyphs.texture);
            self.gpu.draw(0, batch.len() as i32, 1);
        }
    }
}

impl Buffers {
    fn of<V>(gpu: &mut dyn RenderingBackend, vertices: &[V]) -> Self {
        Self::new(gpu, BufferUsage::Immutable, BufferSource::slice(vertices), vertices.len())
    }

    fn new(
        gpu: &mut dyn RenderingBackend,
        usage: BufferUsage,
        vertices: BufferSource<'_>,
        count: usize,
    ) -> Self {
        let indices = Vec::from_iter(0..count as u32);
        let indices = BufferSource::slice(&indices);
        Self {
            vertices: gpu.new_buffer(BufferType::VertexBuffer, usage, vertices),
            indices: gpu.new_buffer(BufferType::IndexBuffer, BufferUsage::Immutable, indices),
            count: count as u32,
        }
    }

    fn bind(self, gpu: &mut dyn RenderingBackend, image: TextureId) {
        gpu.apply_bindings_from_slice(&[self.vertices], self.indices, &[image]);
    }
}
