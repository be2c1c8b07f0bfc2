//! Finds what a glTF file says, and which files hold its buffers. Reading it is the platform's job.

use alloc::{string::String, vec::Vec};

use pipit_interp::room::NoRoom;

use crate::platform::{ensure_room, path};

/// A real file has one, or one for each mesh.
const BUFFERS_MAX: usize = 1024;

/// A file's JSON, and what follows that in a `.glb` file.
pub(crate) fn split(file: &[u8]) -> (&[u8], &[u8]) {
    match file.split_first_chunk::<20>() {
        Some((header @ [b'g', b'l', b'T', b'F', ..], chunks)) => {
            chunks.split_at(chunks.len().min(u32::from_le_bytes(header.as_chunks().0[3]) as usize))
        }
        _ => (file.strip_prefix("\u{feff}".as_bytes()).unwrap_or(file), &[]),
    }
}

/// Each string with its quotes, and each other byte that is not white space.
pub(crate) fn tokens(mut json: &[u8]) -> impl Iterator<Item = &[u8]> {
    core::iter::from_fn(move || {
        json = json.trim_ascii_start();
        let mut length = 1;
        while json.starts_with(b"\"")
            && let Some(&byte) = json.get(length)
        {
            length += 1 + usize::from(byte == b'\\');
            if byte == b'"' {
                break;
            }
        }
        json.split_off(..length)
    })
}

/// Each once. A path that leads nowhere is for the physics to refuse.
pub(crate) fn buffer_files(from: &str, json: &[u8]) -> Result<Vec<String>, NoRoom> {
    let (mut files, mut depth, mut is_in_buffers) = (Vec::new(), 0u64, false);
    let mut before: [&[u8]; 2] = Default::default();
    for token in tokens(json) {
        match token {
            b"{" | b"[" => depth += 1,
            b"}" | b"]" => depth = depth.saturating_sub(1),
            b":" if depth == 1 => is_in_buffers = before[1] == b"\"buffers\"",
            [b'"', uri @ .., b'"']
                if is_in_buffers
                    && depth == 3
                    && before == [&b"\"uri\""[..], b":"]
                    && !uri.starts_with(b"data:")
                    && files.len() < BUFFERS_MAX =>
            {
                // It is unescaped, decoded and joined to a folder, in a list that may double.
                ensure_room(uri.len().saturating_mul(16) + 2 * size_of_val(&*files))?;
                let file = unescape(uri).and_then(|uri| path::of_uri(from, &uri).ok());
                files.extend(file.filter(|it| !files.contains(it)));
            }
            _ => {}
        }
        before = [before[1], token];
    }
    Ok(files)
}

/// `None` for an escape that no path has.
fn unescape(text: &[u8]) -> Option<String> {
    let mut pieces = str::from_utf8(text).ok()?.split('\\');
    let mut units = Vec::from_iter(pieces.next()?.encode_utf16());
    for piece in pieces {
        let rest = match piece.strip_prefix('u') {
            Some(number) => u16::from_str_radix(number.get(..4)?, 16)
                .map(|it| units.push(it))
                .ok()
                .and(number.get(4..)),
            None => piece.starts_with(['/', '"']).then_some(piece),
        };
        units.extend(rest?.encode_utf16());
    }
    String::from_utf16(&units).ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn white_space_counts_only_in_strings() {
        let joined = |json: &str| Vec::from_iter(tokens(json.as_bytes())).concat();
        assert_eq!(joined("{ \"a \\\" b\" :\r\n\t[1, 2] }"), b"{\"a \\\" b\":[1,2]}");
        assert_eq!(joined("[\"cut\\"), b"[");
    }

    #[test]
    fn only_the_files_of_buffers_are_found_however_they_are_written() {
        let json = br#"{"images": [{"uri": "a.png"}], "extras": {"buffers": [{"uri": "no.bin"}]}, "buffers": [
            {"name": "uri", "uri": "a%20b.bin"}, {"uri": "..\/t\u00fcr.bin"}, {"uri": "data:;base64,"},
            {"uri": "a b.bin"}, {"uri": "../../out.bin"}, {"extras": {"uri": "no.bin"}}]}"#;
        let found = buffer_files("workshop/ada/door/models/door.gltf", json).unwrap();
        assert_eq!(found, ["workshop/ada/door/models/a b.bin", "workshop/ada/door/t\u{fc}r.bin"]);
    }
}
