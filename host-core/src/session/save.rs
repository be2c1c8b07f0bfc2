//! Writing a session down.

use super::Session;
use crate::platform::Platform;
use crate::save::{OpenCall, SaveError};

impl Session {
    /// Writes the whole session to `out`, in pieces. It allocates nothing, and changes nothing.
    ///
    /// A half that has an [open call](Self::open_calls) is saved without its memory, and restarts on
    /// resuming. A host's remote players leave then.
    pub fn save(
        &self,
        platform: &mut dyn Platform,
        out: &mut dyn FnMut(&[u8]),
    ) -> Result<(), SaveError> {
        self.state.save(&platform.services(), out)
    }

    /// The calls that a save could not hold now. With none, a session that resumes goes on exactly as
    /// this one does. A [`run`](Self::run) or a [`step`](Self::step) may end them.
    pub fn open_calls(&self) -> impl Iterator<Item = OpenCall<'_>> {
        let state = &*self.state;
        state.open_halves().map(|id| OpenCall {
            mod_id: state.catalog.mod_id(id),
            player: id.realm.seat().map(|seat| state.realms.seats[seat].member.id),
        })
    }
}
