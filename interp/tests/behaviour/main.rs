//! What a host can count on, shown through the public API with small components written as text.

mod chaos;
mod composition;
mod footprint;
mod fuel;
mod guest;
mod limits;
mod linking;
mod loading;
mod resources;
mod source;
#[path = "../support/value.rs"]
mod value;
mod values;
mod waiting;
