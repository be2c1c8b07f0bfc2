//! Compares what two headers declare, and how a compiler lays their structs out.

use std::collections::BTreeMap;

/// The fields of each struct and the values of each enum, by what stands before the brace. Any
/// other declaration has none.
struct Header(BTreeMap<String, Vec<String>>);

/// Each declaration of `old` that a program built with it could not rely on under `new`.
pub(crate) fn breaches(old: &str, new: &str) -> Vec<String> {
    let (old, new) = (Header::parse(old), Header::parse(new));
    let is_kept = |head: &str, members: &[String]| match new.0.get(head) {
        Some(now) if now == members => true,
        Some(now) if now.starts_with(members) && head.starts_with("enum") => true,
        Some(now) if now.starts_with(members) && members[0] == "size_t size" => {
            // An old caller leaves its padding unset, so no new field may begin there.
            [4, 8].into_iter().all(|pointer| {
                let (end, align) = new.extent(members, pointer);
                let (_, next_align) = new.measure(&now[members.len()], pointer);
                end.next_multiple_of(next_align) >= end.next_multiple_of(align)
            })
        }
        _ => false,
    };
    old.0.into_iter().filter(|(head, members)| !is_kept(head, members)).map(|it| it.0).collect()
}

impl Header {
    fn parse(text: &str) -> Self {
        let is_code = |line: &&str| !line.starts_with('#') && !line.contains("extern \"C\"");
        let lines = text.lines().filter(is_code).flat_map(|line| line.split("//").next());
        let code = lines.flat_map(str::split_whitespace).collect::<Vec<_>>().join(" ");
        let (mut declarations, mut rest) = (BTreeMap::new(), code.as_str());
        while let Some(end) = rest.find(['{', ';']) {
            let (head, mut members) = (rest[..end].trim(), Vec::new());
            rest = &rest[end..];
            if let Some((body, after)) = rest.strip_prefix('{').and_then(|it| it.split_once('}')) {
                let each = body.split(if head.starts_with("enum") { ',' } else { ';' });
                members.extend(each.map(str::trim).filter(|it| !it.is_empty()).map(String::from));
                rest = after;
            }
            rest = rest.split_once(';').unwrap().1;
            declarations.insert(head.into(), members);
        }
        Self(declarations)
    }

    /// Where the last of some fields ends, and the alignment of a struct of them.
    fn extent(&self, fields: &[String], pointer: usize) -> (usize, usize) {
        fields.iter().fold((0, 1), |(end, largest), field| {
            let (bytes, align) = self.measure(field, pointer);
            (end.next_multiple_of(align) + bytes, largest.max(align))
        })
    }

    /// The size and the alignment of a field, where a pointer has this many bytes.
    fn measure(&self, field: &str, pointer: usize) -> (usize, usize) {
        let (kind, name) = field.rsplit_once(' ').unwrap();
        let (bytes, align) = match kind {
            _ if field.contains('*') => (pointer, pointer),
            "size_t" => (pointer, pointer),
            "bool" | "char" | "uint8_t" => (1, 1),
            "uint16_t" => (2, 2),
            "uint32_t" | "float" => (4, 4),
            "uint64_t" | "PipitPlayer" => (8, 8),
            _ if self.0.contains_key(&format!("enum {kind} : uint32_t")) => (4, 4),
            _ => {
                let (end, align) = self.extent(&self.0[&format!("typedef {kind}")], pointer);
                (end.next_multiple_of(align), align)
            }
        };
        let count = name.strip_suffix(']').and_then(|it| it.split_once('['));
        (bytes * count.map_or(1, |(_, count)| count.parse().unwrap()), align)
    }
}
