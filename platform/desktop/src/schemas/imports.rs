//! Bounds the work that a schema's imports cause.

use std::collections::BTreeMap;

use prost_reflect::prost_types::FileDescriptorProto;

/// `prost-reflect` follows every way through the public imports, and those can double with each file.
pub(super) const WAYS_MAX: usize = 1 << 16;

/// Whether the ways are within the limit. A circle has no end of them.
pub(super) fn has_few_ways(files: &[FileDescriptorProto]) -> bool {
    let mut public = BTreeMap::<_, Vec<_>>::new();
    for file in files {
        let names =
            file.public_dependency.iter().filter_map(|&it| file.dependency.get(it as usize));
        public.entry(file.name()).or_default().extend(names);
    }
    let mut ways = Vec::from_iter(files.iter().flat_map(|file| &file.dependency));
    let mut followed = 0;
    while let Some(name) = ways.get(followed).filter(|_| ways.len() <= WAYS_MAX) {
        ways.extend(public.get(name.as_str()).into_iter().flatten());
        followed += 1;
    }
    ways.len() <= WAYS_MAX
}
