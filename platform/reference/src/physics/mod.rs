//! The reference platform's collision world.

mod bodies;
mod broad_phase;
mod character;
mod clearance;
mod contacts;
mod convex;
mod gap;
mod mesh;
mod pairs;
mod raycast;
mod save;
mod search;
mod space;
mod stage;
mod touch;
mod work;
mod world;

pub use world::World;
