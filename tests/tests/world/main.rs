//! The rules of the world, shown through real mods.

mod assets;
mod bodies;
mod cast;
mod colliders;
mod contact_room;
mod contacts;
mod content;
mod engine;
mod entities;
mod fuel;
mod limits;
mod own_engine;
mod pressing;
mod reach;
mod rows;
mod scenarios;
mod sounds;
mod unpriced;
