//! What a menu of mods needs.

use alloc::{ffi::CString, format, string::String, vec::Vec};
use core::ffi::{c_char, c_void};
use core::fmt::Display;
use core::ptr::null;

use pipit_core::platform::ensure_room;
use pipit_core::{Control, Escaped, LoadError, ModInfo};

use crate::abi::{self, Growable, Text, call};
use crate::host::{PipitHost, enter, play};
use crate::load::PipitOptions;
use crate::platform::{PipitPlatform, Port};
use crate::status::{Error, PipitStatus, Result};

/// A mod in the content. Control characters in its texts are escaped, and each list ends in null.
#[repr(C)]
pub(crate) struct PipitModInfo {
    size: usize,
    /// As PipitOptions takes it. Of a folder that is no mod, it is the path.
    id: *const c_char,
    version: *const c_char,
    /// It may be empty.
    description: *const c_char,
    /// The id of each mod that it needs, and beside that the versions that will do.
    needs: *const *const c_char,
    need_versions: *const *const c_char,
    /// The name of each input hook as pipit_rebind takes it, and beside that its controls, between spaces.
    input_hooks: *const *const c_char,
    input_controls: *const *const c_char,
    /// Faults in its manifest and schema, halves that are missing, and needs that are not met. Only a
    /// load looks inside its halves, models and sounds.
    faults: *const *const c_char,
    /// It can be the gamemode.
    is_gamemode: bool,
    /// It can be the map.
    is_map: bool,
}

/// Takes what a menu shows. A callback that is null is left out.
#[repr(C)]
pub(crate) struct PipitMenu {
    size: usize,
    user: *mut c_void,
    /// Hears of each mod, in the order of their folders.
    add_mod: Option<extern "C" fn(user: *mut c_void, info: &PipitModInfo)>,
    /// Hears the name of each control that a hook can be bound to.
    add_control: Option<extern "C" fn(user: *mut c_void, name: *const c_char)>,
}

// SAFETY: it starts with its size, and zero is null.
unsafe impl Growable for PipitMenu {}

/// Texts, and the list of them that C reads.
struct List {
    _texts: Vec<CString>,
    pointers: Vec<*const c_char>,
}

impl List {
    fn of(items: impl IntoIterator<Item: Display>) -> Self {
        let text = |it| CString::new(format!("{}", Escaped(it))).expect("a NUL is escaped");
        let texts: Vec<_> = items.into_iter().map(text).collect();
        Self {
            pointers: texts.iter().map(|it| it.as_ptr()).chain([null()]).collect(),
            _texts: texts,
        }
    }
}

fn add_mod(menu: &PipitMenu, it: &ModInfo) -> Result<()> {
    let entries = it.needs.len() + it.input_hooks.len() + it.faults.len();
    let texts =
        it.faults.iter().map(|it| it.message.len()).chain(it.needs.iter().map(|it| it.1.len()));
    // An escape is at most ten bytes, and a text doubles as it grows.
    ensure_room(
        ((entries + 1) << 12)
            + 32 * (it.description.len() + it.version.len() + texts.sum::<usize>()),
    )?;
    let spaced = |controls: &[Control]| -> String {
        controls.iter().map(|it| it.name()).collect::<Vec<_>>().join(" ")
    };
    let own = List::of([&it.id, &it.version, &it.description]);
    let lists = [
        List::of(it.needs.iter().map(|need| &need.0)),
        List::of(it.needs.iter().map(|need| &need.1)),
        List::of(it.input_hooks.iter().map(|hook| &hook.0)),
        List::of(it.input_hooks.iter().map(|hook| spaced(&hook.1))),
        List::of(&it.faults),
    ];
    let [needs, need_versions, input_hooks, input_controls, faults] =
        lists.each_ref().map(|list| list.pointers.as_ptr());
    let info = PipitModInfo {
        size: size_of::<PipitModInfo>(),
        id: own.pointers[0],
        version: own.pointers[1],
        description: own.pointers[2],
        needs,
        need_versions,
        input_hooks,
        input_controls,
        faults,
        is_gamemode: it.is_gamemode,
        is_map: it.is_map,
    };
    call!(menu, add_mod(&info));
    Ok(())
}

/// Lists the platform's mods and the controls, on a host with no session. Of `options` only the
/// limits count.
#[unsafe(no_mangle)]
pub(crate) unsafe extern "C" fn pipit_list_mods(
    host: Option<&PipitHost>,
    platform: *const PipitPlatform,
    options: *const PipitOptions,
    menu: *const PipitMenu,
) -> PipitStatus {
    enter(host, |stage| {
        stage.require_idle()?;
        // SAFETY: the header's terms.
        let (limits, menu, mut port) = unsafe {
            (
                abi::read(options, "options")?.limits()?,
                abi::read(menu, "menu")?,
                Port::new(platform)?,
            )
        };
        for info in ModInfo::list(&mut *port, &limits).map_err(LoadError::from)? {
            add_mod(&menu, &info)?;
        }
        Control::all().for_each(|it| _ = call!(menu, add_control(Text::new(it.name()).as_ptr())));
        Ok(())
    })
}

/// Stops a mod at once and for good, as if each of its halves had failed twice. A host's joiners stop
/// it too.
#[unsafe(no_mangle)]
pub(crate) unsafe extern "C" fn pipit_put_out(
    host: Option<&PipitHost>,
    mod_id: *const c_char,
) -> PipitStatus {
    play(host, |session, port| {
        // SAFETY: the header's terms.
        let is_there = session.put_out(port, unsafe { abi::str(mod_id, "mod_id") }?);
        is_there.then_some(()).ok_or(Error::NotFound("the session has no such mod"))
    })
}
