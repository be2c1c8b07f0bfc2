//! `ui`: a client half's overlay line.

use pipit_interp::Text;

use super::{Caller, Interface, Plain, import};
use crate::Limits;
use crate::session::Host;

pub(super) const NAME: &str = "ironlark:host/ui@0.1.0";
pub(crate) const UI: Interface =
    Interface::new(NAME, &[import!("set-overlay-text", set_overlay_text)]);

fn set_overlay_text(host: &mut Host<'_>, caller: Caller, (text,): (Text<'_>,)) -> Plain<()> {
    host.set_overlay(caller.half, text.read(&mut [0; Limits::OVERLAY_CHARS_MAX * 4])?.text);
    Ok(())
}
