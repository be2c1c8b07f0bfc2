//! Evaluates a component's index spaces, as instantiating it would, and writes down the plan.
//!
//! Nothing in instantiation depends on run-time values, so this happens once, at load.

use alloc::collections::{BTreeMap, BTreeSet};
use alloc::vec::Vec;

use wasm_encoder::SectionId;
use wasmparser::component_types::{ComponentAnyTypeId, ComponentEntityType};
use wasmparser::{
    ComponentAlias, ComponentExternalKind as Sort, ComponentInstance, ComponentOuterAliasKind,
    ExternalKind, Imports, Instance, TypeRef, types::Types,
};

use super::budget::{self, Budget};
use super::parse::{Definition, Parsed};
use super::types::{Converter, TypeScope};
use super::{inconsistent, too_deep};
use crate::limits::NESTING_MAX;
use crate::plan::{
    ComponentId, ComponentInfo, CoreRef, ImportId, LiftedId, ModuleId, Plan, Resource, ResourceId,
    Step, push,
};
use crate::types::Interner;
use crate::{Limits, LoadError};

/// The value of a component-level definition.
#[derive(Clone, Copy)]
pub(super) enum Item {
    Module(ModuleId),
    /// A component's body, and the instance whose definitions its outer aliases see.
    Component(usize, ComponentId),
    /// An index in [`Inliner::instances`]. A tree of them could be too deep to drop.
    Instance(usize),
    Lifted(LiftedId),
    Imported(ImportId),
    /// Only resources have an identity at run time.
    Type(Option<ResourceId>),
}

pub(super) type Items<'a> = BTreeMap<&'a str, Item>;

enum CoreInstance<'a> {
    /// With its number among the plan's, and its module's exports.
    Module(u32, &'a BTreeMap<&'a str, u32>),
    Bundle(BTreeMap<&'a str, CoreRef>),
}

/// The index spaces of one component instance.
pub(super) struct Scope<'a> {
    pub(super) types: &'a Types,
    outer: Option<ComponentId>,
    items: [Vec<Item>; 6],
    core_items: [Vec<CoreRef>; 5],
    core_instances: Vec<CoreInstance<'a>>,
    pub(super) type_scope: TypeScope,
}

impl<'a> Scope<'a> {
    pub(super) fn item(&self, sort: Sort, index: u32) -> Result<Item, LoadError> {
        self.items[sort as usize].get(index as usize).copied().ok_or_else(inconsistent)
    }

    pub(super) fn core_item(&self, kind: ExternalKind, index: u32) -> Result<CoreRef, LoadError> {
        self.core_items[core_space(kind)].get(index as usize).copied().ok_or_else(inconsistent)
    }

    pub(super) fn core_func_count(&self) -> u32 {
        self.core_items[core_space(ExternalKind::Func)].len() as u32
    }

    pub(super) fn define_core(&mut self, kind: ExternalKind, item: CoreRef) {
        self.core_items[core_space(kind)].push(item);
    }

    fn core_export(&self, instance: u32, name: &str) -> Result<CoreRef, LoadError> {
        match self.core_instances.get(instance as usize).ok_or_else(inconsistent)? {
            &CoreInstance::Module(instance, exports) => {
                let index = *exports.get(name).ok_or_else(inconsistent)?;
                Ok(CoreRef::Export { instance, index })
            }
            CoreInstance::Bundle(exports) => exports.get(name).copied().ok_or_else(inconsistent),
        }
    }
}

fn core_space(kind: ExternalKind) -> usize {
    match kind {
        ExternalKind::Func | ExternalKind::FuncExact => 0,
        ExternalKind::Table => 1,
        ExternalKind::Memory => 2,
        ExternalKind::Global => 3,
        ExternalKind::Tag => 4,
    }
}

pub(super) struct Inliner<'a> {
    parsed: &'a Parsed<'a>,
    pub(super) plan: &'a mut Plan,
    /// One for each of the plan's components.
    scopes: Vec<Scope<'a>>,
    instances: Vec<Items<'a>>,
    pub(super) interner: Interner,
    budget: Budget,
    instantiated_modules: BTreeSet<ModuleId>,
    core_instance_count: u32,
    pub(super) func_slot_count: u32,
    pub(super) memory_slot_count: u32,
}

pub(super) fn evaluate(parsed: &Parsed<'_>, limits: &Limits) -> Result<Plan, LoadError> {
    let mut plan = Plan { limits: *limits, ..Plan::default() };
    let mut inliner = Inliner {
        parsed,
        budget: Budget::new(limits),
        plan: &mut plan,
        scopes: Vec::new(),
        instances: Vec::new(),
        interner: Interner::default(),
        instantiated_modules: BTreeSet::new(),
        core_instance_count: 0,
        func_slot_count: 0,
        memory_slot_count: 0,
    };
    let root = parsed.components.len().checked_sub(1).ok_or_else(inconsistent)?;
    let exports = inliner.instantiate(root, None, 0)?;
    inliner.export_all_to_host(&exports)?;
    plan.steps.shrink_to_fit();
    plan.intrinsics.shrink_to_fit();
    plan.lifted.shrink_to_fit();
    plan.imports.shrink_to_fit();
    Ok(plan)
}

/// How a nested component is instantiated. The outermost has none, and imports from the host.
struct Nesting<'a> {
    parent: ComponentId,
    outer: ComponentId,
    arguments: Items<'a>,
}

impl<'a> Inliner<'a> {
    pub(super) fn scope(&mut self, id: ComponentId) -> &mut Scope<'a> {
        &mut self.scopes[id.0 as usize]
    }

    pub(super) fn converter(&mut self, id: ComponentId) -> Converter<'_> {
        let scope = &mut self.scopes[id.0 as usize];
        Converter {
            types: scope.types,
            scope: &mut scope.type_scope,
            interner: &mut self.interner,
            budget: &mut self.budget,
        }
    }

    fn instantiate(
        &mut self,
        body: usize,
        nesting: Option<Nesting<'a>>,
        depth: u32,
    ) -> Result<Items<'a>, LoadError> {
        let max = self.plan.limits.components_max;
        if depth == NESTING_MAX {
            return Err(too_deep());
        } else if self.scopes.len() as u32 == max {
            return Err(LoadError::TooMany { what: "component instances", max });
        }
        let body = &self.parsed.components[body];
        let parent = nesting.as_ref().map(|nesting| nesting.parent);
        let id =
            ComponentId(push(&mut self.plan.components, ComponentInfo { parent, has_code: false }));
        self.scopes.push(Scope {
            types: &body.types,
            outer: nesting.as_ref().map(|nesting| nesting.outer),
            items: Default::default(),
            core_items: Default::default(),
            core_instances: Vec::new(),
            type_scope: TypeScope::default(),
        });

        let mut exports = Items::new();
        for definition in &body.definitions {
            self.budget.spend(1)?;
            match definition {
                Definition::Instance(instance) => self.instance(id, instance, depth)?,
                Definition::Import(import) => {
                    let name = import.name.name;
                    let item = match &nesting {
                        Some(nesting) => {
                            nesting.arguments.get(name).copied().ok_or_else(inconsistent)?
                        }
                        None => self.import_from_host(name)?,
                    };
                    self.define(id, item)?;
                }
                Definition::Export(export) => {
                    let item = self.scope(id).item(export.kind, export.index)?;
                    exports.insert(export.name.name, item);
                    self.define(id, item)?;
                }
                other => self.local_definition(id, other)?,
            }
        }
        Ok(exports)
    }

    /// Kept out of `instantiate`, whose stack frame is multiplied by the nesting.
    #[inline(never)]
    fn local_definition(
        &mut self,
        id: ComponentId,
        definition: &'a Definition<'a>,
    ) -> Result<(), LoadError> {
        match *definition {
            Definition::Module(module) => self.define(id, Item::Module(module)),
            Definition::Component(body) => self.define(id, Item::Component(body, id)),
            Definition::CoreInstance(ref instance) => self.core_instance(id, instance),
            Definition::Alias(ref alias) => self.alias(id, alias),
            Definition::Canon(ref function) => self.canon(id, function),
            Definition::OtherType => self.define(id, Item::Type(None)),
            Definition::Resource { destructor } => {
                let destructor = destructor.map(|func| self.destructor(id, func)).transpose()?;
                let resource = Resource::Defined { component: id, destructor };
                let resource = ResourceId(push(&mut self.plan.resources, resource));
                self.define(id, Item::Type(Some(resource)))
            }
            Definition::Instance(_) | Definition::Import(_) | Definition::Export(_) => {
                Err(inconsistent())
            }
        }
    }

    /// Adds an item to its index space, and learns the identity of the resources in it.
    pub(super) fn define(&mut self, id: ComponentId, item: Item) -> Result<(), LoadError> {
        let sort = match item {
            Item::Module(_) => Sort::Module,
            Item::Component(..) => Sort::Component,
            Item::Instance(_) => Sort::Instance,
            Item::Lifted(_) | Item::Imported(_) => Sort::Func,
            Item::Type(_) => Sort::Type,
        };
        let scope = self.scope(id);
        let index = push(&mut scope.items[sort as usize], item);
        let ty = match sort {
            Sort::Instance => {
                ComponentEntityType::Instance(scope.types.component_instance_at(index))
            }
            Sort::Type => {
                let ty = scope.types.component_any_type_at(index);
                ComponentEntityType::Type { referenced: ty, created: ty }
            }
            _ => return Ok(()),
        };
        self.bind_resources(id, ty, item, 0)
    }

    fn bind_resources(
        &mut self,
        id: ComponentId,
        ty: ComponentEntityType,
        item: Item,
        depth: u32,
    ) -> Result<(), LoadError> {
        match (ty, item) {
            _ if depth == NESTING_MAX => return Err(too_deep()),
            (ComponentEntityType::Type { created: ComponentAnyTypeId::Resource(ty), .. }, item) => {
                let Item::Type(Some(resource)) = item else { return Err(inconsistent()) };
                self.scope(id).type_scope.resources.insert(ty.resource(), resource);
            }
            (ComponentEntityType::Instance(ty), instance) => {
                let types = self.scope(id).types;
                self.budget.spend(types[ty].exports.len())?;
                for (name, export) in &types[ty].exports {
                    let item = self.export_of(instance, name)?;
                    self.bind_resources(id, export.ty, item, depth + 1)?;
                }
            }
            _ => {}
        }
        Ok(())
    }

    fn instance(
        &mut self,
        id: ComponentId,
        instance: &'a ComponentInstance<'a>,
        depth: u32,
    ) -> Result<(), LoadError> {
        let scope = &self.scopes[id.0 as usize];
        let items = match instance {
            ComponentInstance::FromExports(exports) => {
                by_name(exports, |it| Ok((it.name.name, scope.item(it.kind, it.index)?)))?
            }
            ComponentInstance::Instantiate { component_index, args } => {
                let Item::Component(body, outer) = scope.item(Sort::Component, *component_index)?
                else {
                    return Err(inconsistent());
                };
                self.budget.spend(args.len())?;
                let arguments =
                    by_name(args, |arg| Ok((arg.name, scope.item(arg.kind, arg.index)?)))?;
                self.instantiate(body, Some(Nesting { parent: id, outer, arguments }), depth + 1)?
            }
        };
        let instance = self.bundle(items);
        self.define(id, instance)
    }

    pub(super) fn bundle(&mut self, items: Items<'a>) -> Item {
        Item::Instance(push(&mut self.instances, items) as usize)
    }

    pub(super) fn export_of(&self, instance: Item, name: &str) -> Result<Item, LoadError> {
        let Item::Instance(index) = instance else { return Err(inconsistent()) };
        self.instances[index].get(name).copied().ok_or_else(inconsistent)
    }

    fn core_instance(
        &mut self,
        id: ComponentId,
        instance: &'a Instance<'a>,
    ) -> Result<(), LoadError> {
        let scope = &self.scopes[id.0 as usize];
        let instance = match instance {
            Instance::FromExports(exports) => {
                self.budget.spend(exports.len())?;
                let items =
                    by_name(exports, |it| Ok((it.name, scope.core_item(it.kind, it.index)?)));
                CoreInstance::Bundle(items?)
            }
            Instance::Instantiate { module_index, args } => {
                let max = self.plan.limits.modules_max;
                if self.core_instance_count == max {
                    return Err(LoadError::TooMany { what: "core module instances", max });
                }
                let Item::Module(module) = scope.item(Sort::Module, *module_index)? else {
                    return Err(inconsistent());
                };
                let args = by_name(args, |arg| Ok((arg.name, arg.index)))?;
                let outline = &self.parsed.modules[module.0 as usize];
                self.budget.spend(args.len() + outline.interface_size)?;
                // The first instance is in proportion to the file.
                if !self.instantiated_modules.insert(module) {
                    self.budget.spend(outline.contents_size)?;
                }
                let mut imports: [Vec<CoreRef>; 4] = Default::default();
                for it in outline.sections.read::<Imports<'_>>(SectionId::Import)?.into_imports() {
                    let it = it.map_err(LoadError::of_parser)?;
                    let from = *args.get(it.module).ok_or_else(inconsistent)?;
                    let kind = match it.ty {
                        TypeRef::Table(_) => 1,
                        TypeRef::Memory(_) => 2,
                        TypeRef::Global(_) => 3,
                        _ => 0,
                    };
                    imports[kind].push(scope.core_export(from, it.name)?);
                }
                let own = outline.sections.count(SectionId::Memory)?;
                imports[2].extend((0..own).map(|index| CoreRef::NewMemory(module, index)));
                let imports = imports.concat().into();
                self.plan.steps.push(Step::Instantiate { module, imports });

                let instance = self.core_instance_count;
                self.core_instance_count += 1;
                if outline.sections.start.is_some() {
                    let index = outline.exports.len() as u32;
                    self.start_function(id, CoreRef::Export { instance, index });
                }
                CoreInstance::Module(instance, &outline.exports)
            }
        };
        self.scope(id).core_instances.push(instance);
        Ok(())
    }

    fn alias(&mut self, id: ComponentId, alias: &ComponentAlias<'a>) -> Result<(), LoadError> {
        let item = match *alias {
            ComponentAlias::CoreInstanceExport { kind, instance_index, name } => {
                self.budget.spend(budget::for_bytes(name.len()))?;
                let scope = self.scope(id);
                scope.define_core(kind, scope.core_export(instance_index, name)?);
                return Ok(());
            }
            ComponentAlias::InstanceExport { instance_index, name, .. } => {
                let instance = self.scope(id).item(Sort::Instance, instance_index)?;
                self.export_of(instance, name)?
            }
            ComponentAlias::Outer { kind, count, index } => {
                let sort = match kind {
                    ComponentOuterAliasKind::CoreType => return Ok(()),
                    ComponentOuterAliasKind::CoreModule => Sort::Module,
                    ComponentOuterAliasKind::Type => Sort::Type,
                    ComponentOuterAliasKind::Component => Sort::Component,
                };
                let outer = (0..count).try_fold(id, |id, _| self.scope(id).outer);
                self.scope(outer.ok_or_else(inconsistent)?).item(sort, index)?
            }
        };
        self.define(id, item)
    }
}

/// Collecting a map would put another copy of the standard sort into flash for each use.
fn by_name<'a, T, V>(
    items: &'a [T],
    entry: impl Fn(&'a T) -> Result<(&'a str, V), LoadError>,
) -> Result<BTreeMap<&'a str, V>, LoadError> {
    let mut map = BTreeMap::new();
    for item in items {
        map.extend([entry(item)?]);
    }
    Ok(map)
}
