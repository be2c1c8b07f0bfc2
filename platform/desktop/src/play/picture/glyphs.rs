//! Draws each character once, into a cell of one texture.

use std::collections::HashMap;

use ab_glyph::{Font, FontRef, ScaleFont};
use glam::Vec2;
use miniquad::{RenderingBackend, TextureId};

/// Along each side of the texture. The first cell holds a disc, for round ends and dots.
const CELLS: u32 = 32;
/// Characters past this wait for a later frame.
const NEW_PER_FRAME_MAX: usize = 128;
/// The sizes of a cell and of the text in it, before the display's scale.
const CELL_POINTS: f32 = 32.0;
const TEXT_POINTS: f32 = 20.0;

#[derive(Clone, Copy)]
pub(super) struct Glyph {
    pub(super) cell: u32,
    /// From the pen, on the middle of the line, to the cell's top left corner.
    pub(super) offset: Vec2,
    pub(super) advance: f32,
}

pub(super) struct Glyphs {
    pub(super) texture: TextureId,
    /// Pixels for each point.
    pub(super) scale: f32,
    pub(super) cell_pixels: u32,
    /// A character comes from the first that has it.
    fonts: [FontRef<'static>; 2],
    known: HashMap<char, Glyph>,
    /// Cells that the texture has yet to get, with how much of each pixel is covered.
    fresh: Vec<(u32, Vec<f32>)>,
}

impl Glyphs {
    pub(super) fn new(gpu: &mut dyn RenderingBackend, scale: f32) -> Self {
        use epaint_default_fonts::{HACK_REGULAR, UBUNTU_LIGHT};
        let fonts = [UBUNTU_LIGHT, HACK_REGULAR]
            .map(|file| FontRef::try_from_slice(file).expect("the built-in fonts are valid"));
        let scale = scale.clamp(1.0, 3.0);
        let cell_pixels = (CELL_POINTS * scale) as u32;
        let side = (CELLS * cell_pixels) as usize;
        let texture = gpu.new_texture_from_rgba8(side as _, side as _, &vec![0; 4 * side * side]);

        let radius = cell_pixels as f32 / 2.0;
        let disc = (0..cell_pixels * cell_pixels).map(|at| {
            let pixel = Vec2::new((at % cell_pixels) as f32, (at / cell_pixels) as f32) + 0.5;
            (radius - 1.0 - pixel.distance(Vec2::splat(radius))).clamp(0.0, 1.0)
        });
        let fresh = vec![(0, disc.collect())];
        Self { texture, scale, cell_pixels, fonts, known: HashMap::new(), fresh }
    }

    /// `None` if there is no room for it in this frame.
    pub(super) fn get(&mut self, character: char) -> Option<Glyph> {
        if let Some(&glyph) = self.known.get(&character) {
            return Some(glyph);
        } else if self.is_full() || self.fresh.len() >= NEW_PER_FRAME_MAX {
            return None;
        }
        let having = self.fonts.iter().find(|font| font.glyph_id(character).0 != 0);
        let font = having.unwrap_or(&self.fonts[0]).as_scaled(TEXT_POINTS * self.scale);
        let (glyph, side) = (font.scaled_glyph(character), self.cell_pixels);
        let (advance, cell) = (font.h_advance(glyph.id), self.known.len() as u32 + 1);
        let (mut coverage, mut offset) = (vec![0.0; (side * side) as usize], Vec2::ZERO);
        if let Some(outline) = font.outline_glyph(glyph) {
            let (corner, baseline) = (outline.px_bounds().min, (5.5 * self.scale).round());
            offset = Vec2::new(corner.x, corner.y + baseline) - 1.0;
            // A blank border keeps a cell from bleeding into the next.
            outline.draw(|x, y, covered| {
                if x.max(y) + 2 < side {
                    // The font is light, and this gives it weight over a busy picture.
                    coverage[((y + 1) * side + x + 1) as usize] = covered.max(0.0).powf(0.6);
                }
            });
        }
        self.fresh.push((cell, coverage));
        Some(*self.known.entry(character).or_insert(Glyph { cell, offset, advance }))
    }

    /// Ends a frame's lookups. A full texture starts again with the next frame.
    pub(super) fn upload(&mut self, gpu: &mut dyn RenderingBackend) {
        let side = self.cell_pixels as i32;
        for (cell, coverage) in self.fresh.drain(..) {
            let pixels = Vec::from_iter(coverage.iter().flat_map(|it| [(it * 255.0) as u8; 4]));
            let [x, y] = [cell % CELLS, cell / CELLS].map(|it| it as i32 * side);
            gpu.texture_update_part(self.texture, x, y, side, side, &pixels);
        }
        if self.is_full() {
            self.known.clear();
        }
    }

    /// Where a point of a cell is in the texture. Both go from 0 to 1.
    pub(super) fn locate(cell: u32, within: Vec2) -> Vec2 {
        (Vec2::new((cell % CELLS) as f32, (cell / CELLS) as f32) + within) / CELLS as f32
    }

    fn is_full(&self) -> bool {
        self.known.len() as u32 + 1 == CELLS * CELLS
    }
}
