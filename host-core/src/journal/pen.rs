//! Writes a recording's entries to a journal, with a check after each call's.

use core::cell::RefCell;

use postcard::ser_flavors::Flavor;
use xxhash_rust::xxh64::Xxh64;

use super::entry::{self, Command, Entry, Observation, Setting};
use super::{Recording, VERSION, settings};
use crate::base::cost::FUEL_MODEL;
use crate::base::save::HAS_SAVES;
use crate::options::Options;
use crate::platform::{Journal, RECORDING_END, Ring};

/// Several taps share it, since the physics reports while the core logs.
pub(crate) struct Pen<'a> {
    journal: RefCell<&'a mut dyn Journal>,
    /// The hash of what has been written since the last check, if anything has.
    unchecked: RefCell<Option<Xxh64>>,
    /// Whether the call that is being recorded was lent one.
    pub(crate) has_transport: bool,
    /// Whether the journal is a flight recorder.
    pub(crate) is_flight: bool,
}

impl<'a> Pen<'a> {
    pub(super) fn new(journal: &'a mut dyn Journal, has_transport: bool) -> Self {
        let is_flight = HAS_SAVES && journal.ring().is_some();
        Self {
            journal: RefCell::new(journal),
            unchecked: RefCell::new(None),
            has_transport,
            is_flight,
        }
    }

    pub(crate) fn begin(&self, options: &Options) {
        for bytes in [&Recording::MAGIC[..], &VERSION.to_le_bytes(), &FUEL_MODEL.to_le_bytes()] {
            self.journal.borrow_mut().write(bytes);
        }
        settings::each(options, |setting| self.write(&Entry::Setting(setting)));
        if self.is_flight {
            self.write(&Entry::Setting(Setting::LacksContent));
        }
    }

    pub(crate) fn wants_save(&self) -> bool {
        HAS_SAVES && self.journal.borrow_mut().ring().is_some_and(|ring| ring.wants_save())
    }

    pub(crate) fn save(&self, write: impl FnOnce(&mut dyn FnMut(&[u8]))) {
        // A flight recorder may start its recording here.
        self.check();
        self.journal.borrow_mut().ring().into_iter().for_each(Ring::begin_save);
        write(&mut |bytes| self.write(&Entry::Saved(bytes)));
        self.journal.borrow_mut().ring().into_iter().for_each(Ring::end_save);
    }

    pub(crate) fn command(&self, command: Command<'_>) {
        self.write(&Entry::Command(command));
    }

    /// A flight recorder ends what it writes out by itself.
    pub(crate) fn end(&self) {
        if !self.is_flight {
            self.journal.borrow_mut().write(RECORDING_END);
        }
    }

    pub(super) fn flush(&self) {
        self.journal.borrow_mut().flush();
    }

    pub(super) fn check(&self) {
        if let Some(hash) = self.unchecked.take() {
            self.write(&Entry::Check(entry::digest(hash.digest())));
            self.unchecked.take();
        }
    }

    pub(super) fn observe(&self, observation: Observation<'_>) {
        self.write(&Entry::Observation(observation));
    }

    pub(super) fn write(&self, entry: &Entry<'_>) {
        // Only a flavor can fail, and this one does not.
        let _ = postcard::serialize_with_flavor(entry, self);
    }
}

impl Flavor for &Pen<'_> {
    type Output = ();

    fn try_push(&mut self, byte: u8) -> postcard::Result<()> {
        self.try_extend(&[byte])
    }

    fn try_extend(&mut self, bytes: &[u8]) -> postcard::Result<()> {
        self.unchecked.borrow_mut().get_or_insert_default().update(bytes);
        self.journal.borrow_mut().write(bytes);
        Ok(())
    }

    fn finalize(self) -> postcard::Result<()> {
        Ok(())
    }
}
