//! Sessions across machines, on the network in memory.

mod joining;
mod leaving;
mod modified;
mod neighbours;
mod noise;
mod paths;
mod recordings;
mod requests;
mod rogue;
mod scenarios;
mod shares;
mod signals;
mod simulator;
mod support;
mod world;
