//! A screen that only keeps a record.

use alloc::{string::String, vec::Vec};

use pipit_core::PlayerId;
use pipit_core::platform::{Asset, AssetError, Change, Content, EntityId, Ui, ensure_room};

/// What one player's overlay can hold. A line that does not fit is left out.
const OVERLAY_BYTES_MAX: usize = 4 << 10;

/// Each player's overlay and use hint.
pub struct RecordedUi {
    screens: Vec<Screen>,
    players_max: u32,
}

struct Screen {
    /// It is free for another player once it shows nothing.
    player: PlayerId,
    /// Each line ends in a line feed.
    overlay: String,
    hint: Option<EntityId>,
}

impl RecordedUi {
    pub(crate) fn new(players_max: u32) -> Self {
        Self { screens: Vec::new(), players_max }
    }

    /// The lines of a player's overlay, from the top, as far as they fit in 4 KiB.
    pub fn overlay_of(&self, player: PlayerId) -> impl Iterator<Item = &str> + Clone {
        self.screens
            .iter()
            .filter(move |screen| screen.player == player)
            .flat_map(|screen| screen.overlay.lines())
    }

    /// What a player's use hint points at.
    pub fn hint_of(&self, player: PlayerId) -> Option<EntityId> {
        self.screens.iter().find(|screen| screen.player == player)?.hint
    }

    fn screen(&mut self, player: PlayerId) -> Option<&mut Screen> {
        let own = self.screens.iter().position(|screen| screen.player == player);
        let free = || {
            self.screens
                .iter()
                .position(|screen| screen.overlay.is_empty() && screen.hint.is_none())
        };
        let index = own.or_else(free)?;
        self.screens[index].player = player;
        Some(&mut self.screens[index])
    }
}

impl Ui for RecordedUi {
    /// Every session loads a map, so the screens are made there, inside its memory sum.
    fn load(&mut self, asset: &Asset<'_>, _: &dyn Content) -> Result<(), AssetError> {
        if let Asset::Map { .. } = asset {
            ensure_room(self.players_max as usize * (OVERLAY_BYTES_MAX + 2 * size_of::<Screen>()))?;
            let blank = |_| Screen {
                player: PlayerId(0),
                overlay: String::with_capacity(OVERLAY_BYTES_MAX),
                hint: None,
            };
            self.screens = (0..self.players_max).map(blank).collect();
        }
        Ok(())
    }

    fn overlay(&mut self, player: PlayerId, lines: &mut dyn Iterator<Item = &str>) {
        let Some(Screen { overlay, .. }) = self.screen(player) else { return };
        overlay.clear();
        for line in lines {
            if overlay.len() + line.len() < OVERLAY_BYTES_MAX {
                overlay.extend([line, "\n"]);
            }
        }
    }

    fn use_hint(&mut self, player: PlayerId, target: Option<EntityId>) {
        if let Some(screen) = self.screen(player) {
            screen.hint = target;
        }
    }

    fn draw(&mut self, change: &Change<'_>) {
        if let Change::Cleared = change {
            *self = Self::new(self.players_max);
        }
    }
}
