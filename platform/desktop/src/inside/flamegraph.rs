//! Draws a profile as an SVG.

use std::io;

use inferno::flamegraph::color::{BackgroundColor, Color, PaletteMap};
use inferno::flamegraph::{Direction, Options, TextTruncateDirection, from_lines};
use pipit_core::Escaped;
use xxhash_rust::xxh64::xxh64;

use super::profile::{Flame, Kind, Profile};

/// How each file that is drawn here starts.
pub(super) const OPENING: &str = r#"<?xml version="1.0" standalone="no"?><!DOCTYPE svg"#;
/// A flame with less than one part in so many of all fuel is drawn as part of its parent.
const PARTS: u64 = 5000;
/// So is one that lies deeper than this.
const DEPTH_MAX: usize = 128;
/// And so is each further one, once the chains of names are this long together.
const NAMES_BYTES_MAX: usize = 64 << 20;

/// `None` if no fuel was spent.
pub(super) fn draw(Profile { flames, .. }: &Profile) -> io::Result<Option<Vec<u8>>> {
    let mut totals = Vec::from_iter(flames.iter().map(|flame| flame.fuel));
    (1..flames.len()).rev().for_each(|index| totals[flames[index].parent] += totals[index]);

    // Each flame that is drawn: its names from the outermost, their count, and the fuel that no child draws.
    let mut drawn = vec![Some((String::new(), 0, 0))];
    let (mut palette, mut names_bytes) = (PaletteMap::default(), 0);
    palette.insert("", color(&flames[0]));
    for (flame, &total) in flames.iter().zip(&totals).skip(1) {
        let is_wide =
            flame.parent == 0 || total >= totals[0] / PARTS && names_bytes < NAMES_BYTES_MAX;
        let parent = drawn[flame.parent].as_mut().filter(|it| is_wide && it.1 < DEPTH_MAX);
        let own = parent.filter(|_| total > 0).map(|(names, depth, fuel)| {
            *fuel = total.max(*fuel) - total;
            let name = label(&flame.name);
            palette.insert(&name, color(flame));
            names_bytes += names.len() + name.len();
            (if *depth == 0 { name } else { format!("{names};{name}") }, *depth + 1, total)
        });
        drawn.push(own);
    }
    let lines = drawn.into_iter().flatten().filter(|&(_, _, fuel)| fuel > 0);
    let lines = Vec::from_iter(lines.map(|(names, _, fuel)| format!("{names} {fuel}")));
    if lines.is_empty() {
        return Ok(None);
    }

    let mut options = Options::default();
    options.title = "Fuel by mod, hook and function".into();
    options.subtitle = Some("orange: the mod's own code, yellow: libraries, blue: the host".into());
    options.count_name = "fuel".into();
    options.direction = Direction::Inverted;
    options.text_truncate_direction = TextTruncateDirection::Left;
    options.bgcolors = Some(BackgroundColor::Flat(Color { r: 255, g: 255, b: 255 }));
    options.palette_map = Some(&mut palette);
    options.min_width = 0.0;
    let mut svg = Vec::new();
    from_lines(&mut options, lines.iter().map(String::as_str), &mut svg)?;
    Ok(Some(svg))
}

/// In a line for `inferno`, a semicolon parts two names, and a number after a space is a count.
/// XML cannot hold the two last characters of the first plane.
fn label(name: &str) -> String {
    let name =
        Escaped(name).to_string().replace(';', ",").replace(['\u{fffe}', '\u{ffff}'], "\u{fffd}");
    let last_word = name.split_whitespace().next_back().unwrap_or_default();
    let is_count = last_word.chars().all(|it| it.is_ascii_digit() || it == '.');
    if is_count { format!("`{name}`") } else { name }
}

/// Neighbours of one kind differ a little, so that their edges show.
fn color(flame: &Flame) -> Color {
    let [r, g, b] = match flame.kind {
        Kind::Heading => [200, 200, 200],
        Kind::Own => [230, 125, 50],
        Kind::Library => [225, 205, 120],
        Kind::Host => [115, 165, 220],
    };
    let shade = (xxh64(flame.name.as_bytes(), 0) % 25) as u8;
    Color { r: r + shade, g: g + shade, b: b + shade }
}
