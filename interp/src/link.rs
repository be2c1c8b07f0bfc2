//! Matching a component's imports and exports with the host's, by name and type.

use alloc::{boxed::Box, string::ToString, sync::Arc};

use crate::plan::{ImportId, ItemName, LiftedId, Plan, Resource};
use crate::{Component, Instance, LinkError, Signature, Trap};

/// Functions and resources that the host offers under one name.
///
/// `H` is whatever the host wants back when a guest calls a function, usually a function pointer.
#[derive(Debug)]
pub struct Interface<H: 'static> {
    name: &'static str,
    functions: &'static [Function<H>],
    resources: &'static [&'static str],
}

impl<H> Interface<H> {
    /// An interface such as `wasi:io/poll@0.2.0`, which serves every compatible version. The empty
    /// name offers top-level functions.
    pub const fn new(name: &'static str, functions: &'static [Function<H>]) -> Self {
        Self { name, functions, resources: &[] }
    }

    /// The same interface, defining these resources.
    pub const fn with_resources(self, resources: &'static [&'static str]) -> Self {
        Self { resources, ..self }
    }

    /// Whether this serves a guest's import of `name`.
    pub fn serves(&self, name: &str) -> bool {
        names_agree(name, self.name)
    }
}

/// A function that the host offers.
#[derive(Debug)]
pub struct Function<H> {
    name: &'static str,
    signature: Signature,
    handler: H,
}

impl<H> Function<H> {
    /// A function by its name in WIT. A name that ends in `*` serves all that begin with the rest.
    pub const fn new(name: &'static str, signature: Signature, handler: H) -> Self {
        Self { name, signature, handler }
    }

    /// The name that it was made with.
    pub fn name(&self) -> &'static str {
        self.name
    }

    /// The handler that it was made with.
    pub fn handler(&self) -> &H {
        &self.handler
    }

    fn serves(&self, name: &str) -> bool {
        self.name.strip_suffix('*').map_or(self.name == name, |prefix| name.starts_with(prefix))
    }
}

/// One of a component's imported functions.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Import(pub(crate) ImportId);

/// One of a component's exported functions.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Export(pub(crate) LiftedId);

/// A component whose every import the host can serve.
pub struct Linked<H: 'static> {
    plan: Arc<Plan>,
    functions: Box<[&'static Function<H>]>,
    instances_made: u16,
}

impl Component {
    /// Checks every imported function and resource against `host`. An imported interface that holds
    /// nothing but value types needs no counterpart.
    pub fn link<H>(self, host: &[&Interface<H>]) -> Result<Linked<H>, LinkError> {
        let mut functions = alloc::vec::Vec::with_capacity(self.plan.imports.len());
        self.served_by(host).try_for_each(|served| served.map(|it| functions.extend(it)))?;
        Ok(Linked { plan: Arc::new(self.plan), functions: functions.into(), instances_made: 0 })
    }

    /// Whether it imports this function.
    pub fn imports(&self, interface: &str, name: &str) -> bool {
        self.plan.imports.iter().any(|import| import.item.is(interface, name))
    }

    /// Lowers [`Limits::handles_max`](crate::Limits::handles_max), now that its imports are known.
    pub fn limit_handles(&mut self, handles_max: u32) {
        self.plan.limits.handles_max = self.plan.limits.handles_max.min(handles_max);
    }

    /// [`Linked::export`], for a host that chooses what to link by what is exported.
    pub fn export(
        &self,
        interface: &str,
        name: &str,
        signature: &Signature,
    ) -> Result<Export, LinkError> {
        find_export(&self.plan, interface, name, signature)
    }

    /// Every reason for which [`link`](Self::link) would fail, of which that gives the first.
    pub fn link_errors<H: 'static>(
        &self,
        host: &[&Interface<H>],
    ) -> impl Iterator<Item = LinkError> {
        self.served_by(host).filter_map(Result::err)
    }

    /// The host's function for each imported one, and then `None` for each resource that it has.
    fn served_by<H>(
        &self,
        host: &[&Interface<H>],
    ) -> impl Iterator<Item = Result<Option<&'static Function<H>>, LinkError>> {
        let interface_of = move |item: &ItemName| {
            let found = host.iter().find(|interface| interface.serves(&item.interface));
            found.ok_or_else(|| match &*item.interface {
                "" => unknown(item),
                interface => LinkError::UnknownInterface { interface: interface.into() },
            })
        };
        let plan = &self.plan;
        let functions = plan.imports.iter().map(move |import| {
            let item = &import.item;
            let offered = interface_of(item)?.functions;
            let function = offered
                .iter()
                .find(|function| function.serves(&item.name))
                .ok_or_else(|| unknown(item))?;
            function.signature.check(&import.ty, plan).map_err(|how| wrong_type(item, how))?;
            Ok(Some(function))
        });
        functions.chain(plan.resources.iter().map(move |resource| match resource {
            Resource::Imported(item) if !interface_of(item)?.resources.contains(&&*item.name) => {
                Err(unknown(item))
            }
            _ => Ok(None),
        }))
    }
}

impl<H> Linked<H> {
    /// The host's function that serves `import`.
    #[inline]
    pub fn function(&self, import: Import) -> &'static Function<H> {
        self.functions[import.0.0 as usize]
    }

    /// Finds an exported function and checks its type. `interface` is empty for the top level.
    pub fn export(
        &self,
        interface: &str,
        name: &str,
        signature: &Signature,
    ) -> Result<Export, LinkError> {
        find_export(&self.plan, interface, name, signature)
    }

    /// The largest block that making an instance [tries the heap](crate::room) for, beside its memories.
    /// It is the same on every target.
    #[doc(hidden)]
    pub fn trial_bytes(&self) -> usize {
        let modules = self.plan.compiled.iter().flat_map(|compiled| &compiled.modules);
        let intrinsics = crate::load::for_intrinsics(self.plan.intrinsics.len());
        let largest = modules.map(|module| module.setup_bytes).fold(intrinsics, usize::max);
        largest.saturating_add(crate::room::SLACK_BYTES)
    }

    /// Makes an instance and reserves all that it will need, bar its memory. Its first
    /// [`run`](Instance::run) sets up its core modules and calls their start functions, and it takes
    /// calls once that has finished.
    pub fn instantiate(&mut self) -> Result<Instance, Trap> {
        self.instances_made = self.instances_made.wrapping_add(1);
        Instance::new(self.plan.clone(), self.instances_made)
    }

    /// Whether its instances have state that no save can hold.
    #[doc(hidden)]
    pub fn changes_tables(&self) -> bool {
        let exposed = self.plan.compiled.as_ref().and_then(|it| it.exposed.as_ref());
        exposed.is_none_or(|it| it.changes_tables)
    }
}

impl ItemName {
    fn is(&self, interface: &str, name: &str) -> bool {
        *self.name == *name && names_agree(&self.interface, interface)
    }
}

fn find_export(
    plan: &Plan,
    interface: &str,
    name: &str,
    signature: &Signature,
) -> Result<Export, LinkError> {
    let found = plan.exports.iter().find(|(item, _)| item.is(interface, name));
    let (item, lifted) = found.ok_or_else(|| LinkError::MissingExport {
        interface: interface.into(),
        name: name.into(),
    })?;
    signature.check(&plan[*lifted].ty, plan).map_err(|how| wrong_type(item, how))?;
    Ok(Export(*lifted))
}

fn unknown(item: &ItemName) -> LinkError {
    LinkError::UnknownItem { interface: item.interface.to_string(), name: item.name.to_string() }
}

fn wrong_type(item: &ItemName, difference: alloc::string::String) -> LinkError {
    let (interface, name) = (item.interface.to_string(), item.name.to_string());
    LinkError::WrongType { interface, name, difference }
}

/// Whether two interface names are the same but for a semver-compatible version.
pub(crate) fn names_agree(a: &str, b: &str) -> bool {
    without_compatible_digits(a) == without_compatible_digits(b)
}

/// Cuts `@1.2.3` to `@1` and `@0.2.6` to `@0.2`. A pre-release or `@0.0.x` stays whole.
fn without_compatible_digits(name: &str) -> &str {
    let Some((base, version)) = name.split_once('@') else { return name };
    let mut parts = version.split('.');
    let kept = match (parts.next(), parts.next()) {
        _ if version.contains('-') => return name,
        (Some("0"), Some("0")) | (None, _) => return name,
        (Some("0"), Some(minor)) => 2 + minor.len(),
        (Some(major), _) => major.len(),
    };
    &name[..base.len() + 1 + kept]
}
