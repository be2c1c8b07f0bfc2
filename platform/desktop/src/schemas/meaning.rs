//! What a descriptor set declares, whichever compiler wrote it and whatever it calls its files.

use std::collections::BTreeSet;

use prost_reflect::prost::Message;
use prost_reflect::{DescriptorPool, Kind};

/// A line for each declaration. Those of protobuf and of Ironlark differ between compilers, and are left out.
pub(super) fn of(pool: &DescriptorPool) -> BTreeSet<String> {
    let mut lines = BTreeSet::new();
    for message in pool.all_messages() {
        lines.insert(format!("{} {:?}", message.full_name(), message.options().encode_to_vec()));
        for field in message.fields() {
            let kind = match field.kind() {
                Kind::Message(it) => it.full_name().into(),
                Kind::Enum(it) => it.full_name().into(),
                scalar => format!("{scalar:?}"),
            };
            let (name, number, count) = (field.full_name(), field.number(), field.cardinality());
            lines.insert(format!("{name} {number} {count:?} {kind} {}", field.supports_presence()));
        }
    }
    for values in pool.all_enums() {
        lines.extend(values.values().map(|it| format!("{} {}", it.full_name(), it.number())));
    }
    for service in pool.services() {
        for method in service.methods() {
            let (name, input, output) = (method.full_name(), method.input(), method.output());
            lines.insert(format!("{name} {} {}", input.full_name(), output.full_name()));
        }
    }
    lines.retain(|line| !line.starts_with("google.protobuf.") && !line.starts_with("ironlark."));
    lines
}
