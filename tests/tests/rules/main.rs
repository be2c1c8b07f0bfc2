//! What a host owes to mods, rule by rule, apart from the world and its sounds.

mod config;
mod determinism;
mod failures;
mod game;
mod hooks;
mod layout;
mod legacy;
mod lifecycle;
mod manifest;
mod menu;
mod order;
mod players;
mod pool;
mod protocol;
mod queues;
mod realms;
mod requests;
mod sandbox;
mod shares;
mod signals;
mod sizes;
mod stacks;
mod support;
mod tasks;
mod wit;
mod worlds;
