//! The collision world, through the platform's traits.

#[path = "../gltf_files/mod.rs"]
mod gltf_files;

mod bodies;
mod bounds;
mod contacts;
mod queries;
mod yard;
