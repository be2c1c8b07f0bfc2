//! Speakers that only keep a record.

use alloc::{string::String, vec::Vec};

use heapless::HistoryBuf;
use pipit_core::platform::{AssetError, Audio, Content, Play, SoundId, SoundInfo};

/// How many plays are remembered.
const RECENT_MAX: usize = 64;

/// The sounds that were loaded, and the latest that were played.
#[derive(Default)]
pub struct RecordedAudio {
    paths: Vec<String>,
    recent: HistoryBuf<Play, RECENT_MAX>,
}

impl RecordedAudio {
    /// The latest 64 plays, oldest first, each with the path of its file.
    pub fn recent(&self) -> impl Iterator<Item = (&str, &Play)> {
        self.recent
            .oldest_ordered()
            .filter_map(|play| Some((self.paths.get(play.sound.0 as usize)?.as_str(), play)))
    }
}

impl Audio for RecordedAudio {
    fn load(
        &mut self,
        _: SoundId,
        path: &str,
        _: &SoundInfo,
        _: &dyn Content,
    ) -> Result<(), AssetError> {
        self.paths.push(path.into());
        Ok(())
    }

    fn forget_from(&mut self, first: SoundId) {
        self.paths.truncate(first.0 as usize);
    }

    fn play(&mut self, play: &Play) {
        self.recent.write(*play);
    }

    fn take_over(&mut self, play: &Play) {
        self.play(play);
    }

    fn clear(&mut self) {
        *self = Self::default();
    }
}
