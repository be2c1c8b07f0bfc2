//! What a host can count on, shown through the public API with small components written as text.

mod chaos;
mod composition;
#[path = "../support/differential.rs"]
mod differential;
mod fitting;
mod footprint;
mod fuel;
mod guest;
mod limits;
mod linking;
mod loading;
#[path = "../support/relink.rs"]
mod relink;
mod resources;
mod source;
#[path = "../support/value.rs"]
mod value;
mod values;
mod waiting;
