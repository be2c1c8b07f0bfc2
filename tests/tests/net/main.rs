//! Sessions across machines, on the network in memory.

mod joining;
mod leaving;
mod modified;
mod noise;
mod requests;
mod rogue;
mod scenarios;
mod signals;
mod simulator;
mod support;
mod world;
