//! The spelling of ids, names and paths in a manifest.

use alloc::{format, string::String, vec::Vec};

use super::diagnostic::Diagnostic;
use super::document::{Parsed, TomlNode};
use super::findings::Findings;
use crate::base::Limits;

/// An author's, a mod's or a declaration's name. Three of them fit one name that a mod resolves.
pub(super) const WORD_BYTES_MAX: usize = 64;
const PATH_BYTES_MAX: usize = 256;

const NAME_RULE: &str =
    "use up to 64 lowercase letters, digits and `-`, and start with a letter or a digit";

fn is_name(name: &str) -> bool {
    let is_allowed = |byte: u8| byte.is_ascii_lowercase() || byte.is_ascii_digit() || byte == b'-';
    (1..=WORD_BYTES_MAX).contains(&name.len())
        && !name.starts_with('-')
        && name.bytes().all(is_allowed)
}

/// `author:mod`, or `author:addon/mod`.
pub(super) fn is_mod_id(id: &str) -> bool {
    id.split_once(':')
        .is_some_and(|(author, path)| is_name(author) && path.splitn(2, '/').all(is_name))
}

/// Refuses a folder whose name cannot be part of an id.
pub(crate) fn check_folder(folder: &str) -> Result<(), Diagnostic> {
    let Some(part) = folder.split('/').find(|part| !is_name(part)) else { return Ok(()) };
    Err(Diagnostic::new(
        folder,
        format_args!("`{part}` cannot name an author or a mod; {NAME_RULE}"),
    ))
}

/// Says why some text is not `author:mod`, if it is not.
pub fn check_mod_id(id: &str) -> Result<(), String> {
    if is_mod_id(id) { Ok(()) } else { Err(not_a_mod_id(id)) }
}

pub(super) fn not_a_mod_id(id: &str) -> String {
    format!("`{id}` is not a mod id; write `author:mod`, in lowercase letters, digits and `-`")
}

pub(super) fn name(node: TomlNode<'_>) -> Parsed<String> {
    let name = node.word()?;
    if is_name(name) {
        Ok(name.into())
    } else {
        Err(node.error(format_args!("`{name}` is not a name; {NAME_RULE}")))
    }
}

/// Reads a mod's id.
pub fn mod_id(node: TomlNode<'_>) -> Parsed<String> {
    let id = node.word()?;
    check_mod_id(id).map(|()| id.into()).map_err(|cause| node.error(cause))
}

/// Reads the list under `key`, in which no two entries may have one name.
pub(crate) fn distinct<'a, T>(
    table: TomlNode<'a>,
    key: &str,
    read: impl Fn(TomlNode<'a>) -> Parsed<T>,
    name_of: fn(&T) -> &str,
    findings: &mut Findings,
) -> Parsed<Vec<T>> {
    let mut entries = Vec::new();
    let nodes = findings.past(table.each(key, Limits::DECLARATIONS_MAX, Ok))?;
    for node in nodes.unwrap_or_default() {
        let entry = read(node).and_then(|entry| match name_of(&entry) {
            name if entries.iter().any(|earlier| name_of(earlier) == name) => {
                Err(node.error(format_args!("`{name}` is in `{key}` twice; remove one")))
            }
            _ => Ok(entry),
        });
        entries.extend(findings.past(entry)?);
    }
    Ok(entries)
}

/// Whether the list under `key` has `word`, which is all that it may have.
pub(crate) fn lists(
    table: TomlNode<'_>,
    key: &str,
    word: &'static str,
    findings: &mut Findings,
) -> Parsed<bool> {
    let words = distinct(table, key, |node| node.choice(&[(word, word)]), |it| it, findings)?;
    Ok(!words.is_empty())
}

/// The path of a glTF file inside the mod's folder, with its `.` and `..` steps resolved.
pub(super) fn model_path(node: TomlNode<'_>) -> Parsed<String> {
    let path = node.word()?;
    let refuse = |cause: &str| node.error(format_args!("the path `{path}` {cause}"));
    let inside = crate::platform::path::follow("", 0, &path.replace('\\', "/")).map_err(|_| {
        refuse("leaves the mod's folder; put the file inside, and name it from there")
    })?;
    let extension = path.rsplit_once('.').map_or("", |(_, extension)| extension);
    if path.len() > PATH_BYTES_MAX || path.contains(char::is_control) {
        Err(refuse("is longer than 256 bytes, or holds a control character"))
    } else if !extension.eq_ignore_ascii_case("glb") && !extension.eq_ignore_ascii_case("gltf") {
        Err(refuse("does not end in `.glb` or `.gltf`; export the model as glTF"))
    } else {
        Ok(inside)
    }
}
