//! The buses that sounds play in.

/// A channel of the mix.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Bus {
    /// Things that happen in the world.
    Effects,
    /// Wind, rooms and weather.
    Environment,
    /// Music.
    Music,
    /// Menus and notices.
    Interface,
}

impl Bus {
    /// In the order of their numbers, which index each table of buses.
    pub(crate) const ALL: [Self; 4] =
        [Self::Effects, Self::Environment, Self::Music, Self::Interface];
}
