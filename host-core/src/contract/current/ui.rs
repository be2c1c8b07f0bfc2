//! `ui`: a client half's overlay line.

use pipit_interp::Text;

use crate::base::Limits;
use crate::contract::host::Host;
use crate::contract::import::{Caller, Interface, Plain, import};

pub(super) const NAME: &str = "ironlark:host/ui@0.1.0";
pub(crate) const UI: Interface =
    Interface::new(NAME, &[import!("set-overlay-text", set_overlay_text)]);

fn set_overlay_text(host: &mut Host<'_>, caller: Caller, (text,): (Text<'_>,)) -> Plain<()> {
    let buffer = &mut [0; Limits::OVERLAY_CHARS_MAX * 4];
    host.realms.set_overlay(&mut host.cx, host.ui, caller.half, text.read(buffer)?.text);
    Ok(())
}
