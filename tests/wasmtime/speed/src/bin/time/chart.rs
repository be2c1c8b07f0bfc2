//! A bar for each row: Pipit's time as a share of Pulley's.

use std::fmt::Write;

use crate::Row;

const BARS_AT: f64 = 210.0;
const PULLEY_WIDTH: f64 = 330.0;
const ROW_HEIGHT: usize = 30;

pub(crate) fn draw(rows: &[Row]) -> String {
    let height = (rows.len() + 1) * ROW_HEIGHT + 12;
    let mut svg = format!(
        r##"<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 720 {height}" width="720" font-family="sans-serif" font-size="14" fill="#222">
<rect width="720" height="{height}" fill="#fff"/>
<text x="{BARS_AT}" y="22"><tspan fill="#1f6f54" font-weight="bold">Pipit's time</tspan>, over Wasmtime with Pulley in grey</text>
"##
    );
    for (row, top) in rows.iter().zip((ROW_HEIGHT + 6..).step_by(ROW_HEIGHT)) {
        let (work, ratio) = (row.work, row.times_as_fast_as_pulley());
        let (width, inner, baseline) = (PULLEY_WIDTH / ratio, top + 4, top + 16);
        let (label_end, note_at) = (BARS_AT - 10.0, BARS_AT + width.max(PULLEY_WIDTH) + 10.0);
        writeln!(
            svg,
            r##"<text x="{label_end}" y="{baseline}" text-anchor="end">{work}</text>
<rect x="{BARS_AT}" y="{top}" width="{PULLEY_WIDTH}" height="22" fill="#d5d5d5"/>
<rect x="{BARS_AT}" y="{inner}" width="{width:.0}" height="14" fill="#1f6f54"/>
<text x="{note_at:.0}" y="{baseline}">{ratio:.1} times as fast</text>"##
        )
        .unwrap();
    }
    svg + "</svg>\n"
}
