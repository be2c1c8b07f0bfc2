//! Stands in for the adapter in a build without the feature `legacy`.

use alloc::{string::String, vec::Vec};
use core::convert::Infallible;

use pipit_interp::Component;
use pipit_interp::room::NoRoom;

use crate::catalog::Catalog;
use crate::content::scan::{Entries, Found};
use crate::content::{Faults, Installed};
use crate::document::Parsed;
use crate::platform::Content;
use crate::revision::Revision;
use crate::{Diagnostic, Limits, Side};

pub(crate) const REVISION: Option<&dyn Revision> = None;

pub(crate) struct Channels;

impl Channels {
    pub(crate) fn new(_: &Catalog) -> Result<Self, NoRoom> {
        Ok(Self)
    }
}

pub(crate) fn list_addon(
    _: &dyn Content,
    addon: &str,
    _: &Entries,
    add: &mut dyn FnMut(Found) -> Parsed<()>,
) -> Parsed<()> {
    let cause = "it is an addon of the earlier contract, and this build lacks the feature `legacy`";
    add(Err(Diagnostic::new(addon, cause)))
}

pub(crate) struct Place {
    pub(crate) folder: String,
    never: Infallible,
}

pub(crate) fn locate(_: &dyn Content, _: &str) -> Option<Place> {
    None
}

impl Place {
    pub(crate) fn read(
        self,
        _: &dyn Content,
        _: &str,
        _: &Limits,
        _: &mut Faults,
    ) -> Parsed<Installed> {
        match self.never {}
    }
}

pub(crate) fn advise_on_layout(_: &Installed) -> Vec<Diagnostic> {
    Vec::new()
}

pub(crate) fn advise_on_half(_: &Component, _: Side, _: &str) -> Vec<Diagnostic> {
    Vec::new()
}
