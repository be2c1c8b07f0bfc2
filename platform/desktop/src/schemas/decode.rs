//! Reads a mod's `protocol.pb`, within limits that `prost-reflect` does not have itself.

use std::slice;

use pipit_core::platform::{Content, read_file};
use prost_reflect::prost::Message;
use prost_reflect::prost_types::FileDescriptorSet;
use prost_reflect::{DescriptorPool, DynamicMessage, MessageDescriptor, ReflectMessage, Value};

use super::imports::has_few_ways;
use crate::contain::contain;

/// A decoded schema takes many times its size, so a larger one is not decoded.
const BYTES_MAX: u32 = 512 << 10;
/// Of a package or a declaration, whose name is copied for all that is inside it.
const NAME_BYTES_MAX: usize = 256;

pub(super) fn decode(content: &dyn Content, path: &str) -> Option<DescriptorPool> {
    let bytes = read_file(content, path, BYTES_MAX).ok()?;
    let set = FileDescriptorSet::decode(&*bytes).ok().filter(|it| has_few_ways(&it.file))?;
    DynamicMessage::decode(set.descriptor(), &*bytes).ok().filter(is_plain)?;
    // It panics at some damage, such as a syntax that it does not know.
    let pool = contain(|| DescriptorPool::decode(&*bytes)).ok()?.ok()?;
    let are_maps_whole = pool.all_messages().filter(|it| it.is_map_entry()).all(is_whole_entry);
    are_maps_whole.then_some(pool)
}

/// Whether no name is long, and no option is left as text, which would be parsed to any depth.
fn is_plain(message: &DynamicMessage) -> bool {
    message.fields().all(|(field, value)| match (field.name(), value) {
        ("uninterpreted_option", _) => false,
        ("name" | "package", Value::String(name)) => name.len() <= NAME_BYTES_MAX,
        _ => {
            let items = value.as_list().unwrap_or(slice::from_ref(value));
            items.iter().filter_map(Value::as_message).all(is_plain)
        }
    })
}

/// Reading a payload panics at a map that lacks a key or a value.
fn is_whole_entry(entry: MessageDescriptor) -> bool {
    let key = entry.get_field(1).and_then(|it| Value::default_value_for_field(&it).into_map_key());
    key.is_some() && entry.get_field(2).is_some()
}
