//! Sets a frame's text: labels, the overlay, the use hint and the host's own notices.

use glam::{Mat4, Vec2};

use super::glyphs::{Glyph, Glyphs};
use super::layout::Sign;
use crate::play::screen::View;

/// Of one line. It is also cut at the window's width.
const CHARS_MAX: usize = 256;
const NOTICE_LINES_MAX: usize = 8;
/// In points.
const LINE_HEIGHT: f32 = 30.0;
const LINE_PITCH: f32 = 34.0;
const PADDING: f32 = 13.0;
const MARGIN: f32 = 14.0;
/// A label stands this much nearer than its place, so that what it lies on does not cut into it.
const LABEL_LEAD_METRES: f32 = 0.4;

/// The colours of a line's text, and of the tab behind it.
type Style = [[f32; 4]; 2];
const WHITE: [f32; 4] = [1.0; 4];
const PLAIN: Style = [WHITE, [0.05, 0.07, 0.10, 0.68]];
const QUIET: Style = [[1.0, 1.0, 1.0, 0.85], [0.05, 0.07, 0.10, 0.40]];
const ALERT: Style = [WHITE, [0.62, 0.10, 0.10, 0.88]];
const HINT: Style = [[0.05, 0.05, 0.05, 1.0], [1.0, 0.84, 0.32, 0.96]];

/// What the host has to say to the player.
pub(crate) struct Hud<'a> {
    /// Shown instead of the world.
    pub(crate) notice: Option<&'a str>,
    pub(crate) alerts: Vec<&'a str>,
    pub(crate) help: Option<&'a str>,
}

#[derive(Clone, Copy)]
#[repr(C)]
pub(super) struct Corner {
    /// In clip space.
    position: [f32; 3],
    in_texture: [f32; 2],
    color: [f32; 4],
}

/// Positions are in pixels from the window's top left corner.
pub(super) struct Page<'a> {
    /// Triangles that the world can hide, and those that lie over all of it.
    pub(super) in_world: Vec<Corner>,
    pub(super) on_top: Vec<Corner>,
    glyphs: &'a mut Glyphs,
    size: Vec2,
    /// For what is set next. `None` is on top.
    depth: Option<f32>,
}

impl<'a> Page<'a> {
    pub(super) fn new(glyphs: &'a mut Glyphs, size: Vec2) -> Self {
        Self { in_world: Vec::new(), on_top: Vec::new(), glyphs, size, depth: None }
    }

    pub(super) fn sign(&mut self, sign: &Sign<'_>, projection: Mat4) {
        let nearness = (1.0 - LABEL_LEAD_METRES / sign.at.length()).max(0.5);
        let clip = projection.project_point3(sign.at * nearness);
        let centre = Vec2::new(clip.x + 1.0, 1.0 - clip.y) / 2.0 * self.size;
        if clip.is_finite() && clip.truncate().abs().max_element() < 2.0 {
            self.depth = (!sign.label.through_walls).then_some(clip.z.clamp(-1.0, 1.0));
            let style = PLAIN.map(|[r, g, b, a]| [r, g, b, a * sign.opacity]);
            self.line(sign.label.text(), centre, 0.5, style);
            self.depth = None;
        }
    }

    pub(super) fn view(&mut self, view: Option<&View>) {
        let (scale, middle) = (self.glyphs.scale, (self.size / 2.0).round());
        for (radius, color) in [(4.0, PLAIN[1]), (2.5, WHITE)] {
            let reach = Vec2::splat(radius * scale);
            self.quad([middle - reach, middle + reach], 0, [Vec2::ZERO, Vec2::ONE], color);
        }
        let Some(view) = view else { return };
        for (row, line) in view.overlay.iter().enumerate() {
            self.line(line, self.row_start(row), 0.0, PLAIN);
        }
        if view.can_use {
            self.line("E  ·  use", middle + Vec2::Y * 48.0 * scale, 0.5, HINT);
        }
    }

    pub(super) fn hud(&mut self, hud: &Hud<'_>) {
        let lines = hud.notice.into_iter().flat_map(str::lines).take(NOTICE_LINES_MAX);
        let lines = Vec::from_iter(lines.flat_map(|line| self.wrap(line)).take(NOTICE_LINES_MAX));
        for (row, line) in lines.iter().enumerate() {
            let down = (row as f32 - (lines.len() - 1) as f32 / 2.0) * LINE_PITCH;
            self.line(line, self.size / 2.0 + Vec2::Y * down * self.glyphs.scale, 0.5, PLAIN);
        }
        let mut lines = Vec::from_iter(hud.alerts.iter().map(|line| (*line, ALERT)));
        lines.extend(hud.help.map(|line| (line, QUIET)));
        for (row, (line, style)) in lines.into_iter().rev().enumerate() {
            let start = self.row_start(row);
            self.line(line, Vec2::new(start.x, self.size.y - start.y), 0.0, style);
        }
    }

    fn row_start(&self, row: usize) -> Vec2 {
        Vec2::new(MARGIN, MARGIN + LINE_HEIGHT / 2.0 + row as f32 * LINE_PITCH) * self.glyphs.scale
    }

    /// Breaks a line between words, into some that fit.
    fn wrap<'t>(&mut self, mut rest: &'t str) -> Vec<&'t str> {
        let mut lines = Vec::new();
        while !rest.is_empty() && lines.len() < NOTICE_LINES_MAX {
            let fitting = self.shape(rest).0.len().max(1);
            let end = match rest.char_indices().nth(fitting) {
                Some((cut, _)) => rest[..cut].rfind(' ').map_or(cut, |space| space + 1),
                None => rest.len(),
            };
            lines.push(rest[..end].trim_end());
            rest = &rest[end..];
        }
        lines
    }

    /// As many glyphs as fit in the window, each with the pen's place, and their width.
    fn shape(&mut self, text: &str) -> (Vec<(f32, Glyph)>, f32) {
        let width_max = self.size.x - 2.0 * (MARGIN + PADDING) * self.glyphs.scale;
        let (mut shaped, mut pen) = (Vec::new(), 0.0);
        for glyph in text.chars().take(CHARS_MAX).filter_map(|it| self.glyphs.get(it)) {
            if pen + glyph.advance > width_max {
                break;
            }
            shaped.push((pen, glyph));
            pen += glyph.advance;
        }
        (shaped, pen)
    }

    /// Text on a tab with round ends. `at` is halfway up it, and `anchor` of the way along it.
    fn line(&mut self, text: &str, at: Vec2, anchor: f32, [ink, tab]: Style) {
        let ((shaped, width), scale) = (self.shape(text), self.glyphs.scale);
        if shaped.is_empty() {
            return;
        }
        let radius = LINE_HEIGHT / 2.0 * scale;
        let width = (width + 2.0 * PADDING * scale).max(2.0 * radius).round();
        let start = (at - Vec2::X * width * anchor).round();
        let edges = [(0.0, 0.0), (radius, 0.5), (width - radius, 0.5), (width, 1.0)];
        for pair in edges.windows(2) {
            let ((left, from), (right, to)) = (pair[0], pair[1]);
            let corners = [start + Vec2::new(left, -radius), start + Vec2::new(right, radius)];
            self.quad(corners, 0, [Vec2::new(from, 0.0), Vec2::new(to, 1.0)], tab);
        }
        for (pen, glyph) in shaped {
            let corner = (start + Vec2::X * (PADDING * scale + pen) + glyph.offset).round();
            let corners = [corner, corner + self.glyphs.cell_pixels as f32];
            self.quad(corners, glyph.cell, [Vec2::ZERO, Vec2::ONE], ink);
        }
    }

    /// Each pair is a top left and a bottom right corner.
    fn quad(&mut self, corners: [Vec2; 2], cell: u32, within: [Vec2; 2], color: [f32; 4]) {
        let pick = |pair: [Vec2; 2], [x, y]: [usize; 2]| Vec2::new(pair[x].x, pair[y].y);
        let triangles = [[0, 0], [0, 1], [1, 1], [0, 0], [1, 1], [1, 0]].map(|which| {
            let clip = pick(corners, which) / self.size * 2.0 - 1.0;
            let in_texture = Glyphs::locate(cell, pick(within, which)).into();
            Corner { position: [clip.x, -clip.y, self.depth.unwrap_or(0.0)], in_texture, color }
        });
        if self.depth.is_some() { &mut self.in_world } else { &mut self.on_top }.extend(triangles);
    }
}
