//! Keeps a path that a mod's file names inside that mod.
//!
//! Pipit's own crates share this. It is not part of the stable interface.

use alloc::string::String;

use percent_encoding::percent_decode_str;

/// `workshop/<author>/<mod>`. For a mod in an addon, that is a folder of the addon.
const MOD_FOLDER_SEGMENTS: usize = 3;

/// Why a path is not followed.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum PathError {
    /// It is absolute, or climbs too far.
    Outside,
    /// It has a backslash or a control character.
    Foreign,
    /// A name in it is nothing but dots and spaces. Windows drops those that end a name, so `.. ` goes up too.
    Blank,
}

/// Follows `path` from `folder`, whose first `floor` names it may not climb out of.
pub fn follow(folder: &str, floor: usize, path: &str) -> Result<String, PathError> {
    if path.starts_with('/') || path.contains(':') {
        return Err(PathError::Outside);
    }
    let mut joined = String::from(folder);
    let mut depth = folder.split_terminator('/').count();
    for name in path.split('/') {
        match name {
            "" | "." => {}
            ".." if depth <= floor => return Err(PathError::Outside),
            ".." => {
                joined.truncate(joined.rfind('/').unwrap_or(0));
                depth -= 1;
            }
            name => {
                joined.extend([if depth == 0 { "" } else { "/" }, name]);
                depth += 1;
            }
        }
    }
    Ok(joined)
}

/// Accepts a path that goes down from the content root on every file system.
pub fn check(path: &str) -> Result<(), PathError> {
    if path.contains(':') {
        Err(PathError::Outside)
    } else if path.contains(|it: char| it == '\\' || it.is_control()) {
        Err(PathError::Foreign)
    } else if path.split('/').any(|name| !name.contains(|it| it != '.' && it != ' ')) {
        Err(PathError::Blank)
    } else {
        Ok(())
    }
}

/// The path that `uri` means in the file at `from`, or what is wrong with it.
pub fn of_uri(from: &str, uri: &str) -> Result<String, &'static str> {
    const DROPPED_ON_WINDOWS: &str = "has a name ending in a dot or space";
    // Decoded before it is checked, so that no escape can hide a separator or a dot.
    let uri = percent_decode_str(uri).decode_utf8().map_err(|_| "has a path that is not UTF-8")?;
    // Windows would find such a file, and a pack would not.
    if uri.split('/').any(|name| name.ends_with(['.', ' ']) && !matches!(name, "." | "..")) {
        return Err(DROPPED_ON_WINDOWS);
    }
    let folder = from.rsplit_once('/').map_or("", |(folder, _)| folder);
    let followed = follow(folder, MOD_FOLDER_SEGMENTS, &uri);
    followed.and_then(|it| check(&it).map(|()| it)).map_err(|cause| match cause {
        PathError::Outside => {
            "is outside the mod's folder; give it a relative path that stays inside"
        }
        PathError::Foreign => "has a backslash or a control character in its path",
        PathError::Blank => DROPPED_ON_WINDOWS,
    })
}

#[cfg(test)]
mod tests {
    use super::{PathError, check, follow};

    #[test]
    fn a_path_climbs_as_far_as_the_floor_and_no_further() {
        assert_eq!(follow("a/b/c", 2, "./..//d/x.bin").as_deref(), Ok("a/b/d/x.bin"));
        assert_eq!(follow("", 0, "d/../x.glb").as_deref(), Ok("x.glb"));
        for path in ["../../x", "../d/../../x", "/x", "c:x"] {
            assert_eq!(follow("a/b/c", 2, path), Err(PathError::Outside), "{path}");
        }
    }

    #[test]
    fn only_a_path_that_goes_down_on_every_file_system_is_accepted() {
        assert_eq!(check("a/.b/c d.bin"), Ok(()));
        for path in ["", "/a", "a//b", "a/..", "a/.. /b", "a\\b", "a\nb", "c:a"] {
            assert!(check(path).is_err(), "{path:?}");
        }
    }
}
