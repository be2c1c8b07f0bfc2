//! Charges for each section before the validator sees it.
//!
//! The validator walks or copies a whole type wherever it is used, and types share their parts. So
//! a few hundred bytes can stand for gigabytes of its work. This follows the index spaces just far
//! enough to know what each item weighs when written out in full. It judges nothing: an index that
//! is out of range weighs nothing, and the validator rejects it a moment later.

use alloc::{collections::BTreeMap, vec, vec::Vec};

use wasmparser::{
    CanonicalFunction, ComponentAlias, ComponentDefinedType as Defined, ComponentExport,
    ComponentExternName, ComponentExternalKind as Sort, ComponentInstance, ComponentOuterAliasKind,
    ComponentType, ComponentTypeDeclaration, ComponentTypeRef, ComponentValType, CoreType,
    FromReader, Instance, InstanceTypeDeclaration, ModuleTypeDeclaration, Payload, SectionLimited,
    TypeBounds,
};

use super::budget::{self, Budget};
use crate::limits::{NAME_BYTES_MAX, NESTING_MAX};
use crate::{Limits, LoadError};

/// What compiling the gate of a built-in or a lowered function counts as.
const GATE_SIZE: usize = 3;
/// What an entry takes in the index spaces, as definitions.
const ENTRY_SIZE: usize = 2;
/// What is kept of a module or a component that has ended, as entries.
const ENTRIES_PER_END: usize = 8;

#[derive(Clone, Copy, Default)]
struct Weight {
    /// In definitions.
    size: usize,
    /// For an instance or a component, its index in [`Scales::exports`].
    exports: Option<usize>,
}

impl Weight {
    const ONE: Self = Self { size: 1, exports: None };
}

type Exports<'a> = BTreeMap<&'a str, Weight>;

/// A component, or the declarations of a component type or an instance type.
#[derive(Default)]
struct Scope<'a> {
    spaces: [Vec<Weight>; 6],
    /// Of all its imports and exports.
    size: usize,
    exports: Exports<'a>,
}

pub(super) struct Scales<'a> {
    pub(super) budget: Budget,
    scope: Scope<'a>,
    outer: Vec<Scope<'a>>,
    exports: Vec<Exports<'a>>,
    /// Every core module is taken to weigh as much as the heaviest so far.
    module_size: usize,
    ended: usize,
    /// The entries of all sections so far.
    entries: usize,
}

type Weighed<T = ()> = Result<T, LoadError>;

impl<'a> Scales<'a> {
    pub(super) fn new(limits: &Limits) -> Self {
        Self {
            budget: Budget::new(limits),
            scope: Scope::default(),
            outer: Vec::new(),
            exports: Vec::new(),
            module_size: 1,
            ended: 0,
            entries: 0,
        }
    }

    pub(super) fn begin_scope(&mut self) -> Weighed {
        if self.outer.len() as u32 == NESTING_MAX {
            return Err(super::too_deep());
        }
        self.outer.push(core::mem::take(&mut self.scope));
        Ok(())
    }

    pub(super) fn end_component(&mut self) -> Weighed {
        let component = self.end_scope();
        self.push(Sort::Component, component);
        self.charge_for_snapshot()
    }

    /// `size` is that of its imports and exports.
    pub(super) fn end_module(&mut self, size: usize) -> Weighed {
        self.module_size = self.module_size.max(size);
        self.charge_for_snapshot()
    }

    pub(super) fn section(&mut self, payload: &Payload<'a>) -> Weighed {
        match payload {
            Payload::CoreTypeSection(all) => self.each(all, Self::core_type),
            Payload::InstanceSection(all) => self.each(all, Self::core_instance),
            Payload::ComponentTypeSection(all) => self.each(all, Self::define_type),
            Payload::ComponentInstanceSection(all) => self.each(all, Self::instance),
            Payload::ComponentAliasSection(all) => self.each(all, Self::alias),
            Payload::ComponentCanonicalSection(all) => self.each(all, Self::canon),
            Payload::ComponentExportSection(all) => self.each(all, Self::export),
            Payload::ComponentImportSection(all) => {
                self.each(all, |scales, import| scales.declare(&import.name, import.ty).map(drop))
            }
            _ => Ok(()),
        }
    }

    fn each<T: FromReader<'a>>(
        &mut self,
        section: &SectionLimited<'a, T>,
        weigh: fn(&mut Self, &T) -> Weighed,
    ) -> Weighed {
        self.entries = self.entries.saturating_add(section.count() as usize);
        section
            .clone()
            .into_iter()
            .try_for_each(|entry| weigh(self, &entry.map_err(LoadError::of_parser)?))
    }

    /// At each end the validator copies its list of the ends before. It also begins new lists of
    /// types, so only the index spaces go on growing.
    fn charge_for_snapshot(&mut self) -> Weighed {
        self.ended += 1;
        self.entries = self.entries.saturating_add(ENTRIES_PER_END);
        self.budget.settle(self.entries.saturating_mul(ENTRY_SIZE));
        self.budget.spend(self.ended)
    }

    fn end_scope(&mut self) -> Weight {
        let ended = core::mem::replace(&mut self.scope, self.outer.pop().unwrap_or_default());
        self.exports.push(ended.exports);
        Weight { size: ended.size + 1, exports: Some(self.exports.len() - 1) }
    }

    fn core_type(&mut self, ty: &CoreType<'a>) -> Weighed {
        let size = match ty {
            CoreType::Rec(group) => group.types().len().max(1),
            CoreType::Module(declarations) => {
                let name_bytes = declarations.iter().map(|declaration| match declaration {
                    ModuleTypeDeclaration::Import(import) => {
                        import.module.len() + import.name.len()
                    }
                    ModuleTypeDeclaration::Export { name, .. } => name.len(),
                    _ => 0,
                });
                1 + declarations.len() + budget::for_bytes(name_bytes.sum())
            }
        };
        self.module_size = self.module_size.max(size);
        self.budget.spend(size)
    }

    fn core_instance(&mut self, instance: &Instance<'a>) -> Weighed {
        self.budget.spend(match instance {
            Instance::Instantiate { args, .. } => self.module_size + args.len(),
            Instance::FromExports(exports) => 1 + exports.len(),
        })
    }

    fn define_type(&mut self, ty: &ComponentType<'a>) -> Weighed {
        let weight = match ty {
            ComponentType::Resource { .. } => self.compound(&[])?,
            ComponentType::Defined(ty) => self.compound(&members_of(ty))?,
            ComponentType::Func(func) => {
                let params = func.params.iter().map(|&(name, ty)| (name, Some(ty)));
                self.compound(&params.chain([("", func.result)]).collect::<Vec<_>>())?
            }
            ComponentType::Instance(declarations) => {
                self.within(declarations, |scales, it| match it {
                    InstanceTypeDeclaration::CoreType(ty) => scales.core_type(ty),
                    InstanceTypeDeclaration::Type(ty) => scales.define_type(ty),
                    InstanceTypeDeclaration::Alias(alias) => scales.alias(alias),
                    InstanceTypeDeclaration::Export { name, ty } => {
                        scales.declare_export(name, *ty)
                    }
                })?
            }
            ComponentType::Component(declarations) => {
                self.within(declarations, |scales, it| match it {
                    ComponentTypeDeclaration::CoreType(ty) => scales.core_type(ty),
                    ComponentTypeDeclaration::Type(ty) => scales.define_type(ty),
                    ComponentTypeDeclaration::Alias(alias) => scales.alias(alias),
                    ComponentTypeDeclaration::Export { name, ty } => {
                        scales.declare_export(name, *ty)
                    }
                    ComponentTypeDeclaration::Import(it) => {
                        scales.declare(&it.name, it.ty).map(drop)
                    }
                })?
            }
        };
        self.push(Sort::Type, weight);
        Ok(())
    }

    fn within<T>(
        &mut self,
        declarations: &[T],
        weigh: fn(&mut Self, &T) -> Weighed,
    ) -> Weighed<Weight> {
        self.budget.spend(1)?;
        self.begin_scope()?;
        declarations.iter().try_for_each(|declaration| weigh(self, declaration))?;
        Ok(self.end_scope())
    }

    /// Defining a type costs only its own members. Using it costs all that they hold.
    fn compound(&mut self, members: &[Member<'a>]) -> Weighed<Weight> {
        self.budget.spend(members.len().max(1))?;
        let mut size = 1usize;
        for &(name, ty) in members {
            size = size.saturating_add(name_size(name)?).saturating_add(self.value(ty).size);
        }
        Ok(Weight { size, exports: None })
    }

    fn declare(&mut self, name: &ComponentExternName<'a>, ty: ComponentTypeRef) -> Weighed<Weight> {
        let (sort, weight) = match ty {
            ComponentTypeRef::Module(_) => (Sort::Module, self.get(Sort::Module, 0)),
            ComponentTypeRef::Value(ty) => (Sort::Value, self.value(Some(ty))),
            ComponentTypeRef::Type(TypeBounds::SubResource) => (Sort::Type, Weight::ONE),
            ComponentTypeRef::Type(TypeBounds::Eq(ty)) => (Sort::Type, self.get(Sort::Type, ty)),
            ComponentTypeRef::Func(ty) => (Sort::Func, self.get(Sort::Type, ty)),
            ComponentTypeRef::Instance(ty) => (Sort::Instance, self.get(Sort::Type, ty)),
            ComponentTypeRef::Component(ty) => (Sort::Component, self.get(Sort::Type, ty)),
        };
        self.scope.size += self.charge_for_use(name, weight)?;
        self.push(sort, weight);
        Ok(weight)
    }

    fn declare_export(&mut self, name: &ComponentExternName<'a>, ty: ComponentTypeRef) -> Weighed {
        let weight = self.declare(name, ty)?;
        self.scope.exports.insert(name.name, weight);
        Ok(())
    }

    fn export(&mut self, export: &ComponentExport<'a>) -> Weighed {
        if let Some(ascribed) = export.ty {
            return self.declare_export(&export.name, ascribed);
        }
        let weight = self.get(export.kind, export.index);
        self.scope.size += self.charge_for_use(&export.name, weight)?;
        self.scope.exports.insert(export.name.name, weight);
        self.push(export.kind, weight);
        Ok(())
    }

    fn instance(&mut self, instance: &ComponentInstance<'a>) -> Weighed {
        let weight = match instance {
            ComponentInstance::Instantiate { component_index, args } => {
                let component = self.get(Sort::Component, *component_index);
                self.budget.spend(component.size + args.len())?;
                component
            }
            ComponentInstance::FromExports(items) => {
                self.budget.spend(1)?;
                let (mut size, mut exports) = (1, Exports::new());
                for item in items {
                    let weight = self.get(item.kind, item.index);
                    size += self.charge_for_use(&item.name, weight)?;
                    exports.insert(item.name.name, weight);
                }
                self.exports.push(exports);
                Weight { size, exports: Some(self.exports.len() - 1) }
            }
        };
        self.push(Sort::Instance, weight);
        Ok(())
    }

    fn alias(&mut self, alias: &ComponentAlias<'a>) -> Weighed {
        self.budget.spend(1)?;
        match *alias {
            ComponentAlias::InstanceExport { kind, instance_index, name } => {
                let exports = self.get(Sort::Instance, instance_index).exports;
                let weight = exports.and_then(|exports| self.exports[exports].get(name));
                self.push(kind, weight.copied().unwrap_or_default());
            }
            ComponentAlias::Outer { kind, count, index } => {
                let sort = match kind {
                    ComponentOuterAliasKind::Type => Sort::Type,
                    ComponentOuterAliasKind::Component => Sort::Component,
                    _ => return Ok(()),
                };
                let scope = self.outer.iter().chain([&self.scope]).nth_back(count as usize);
                let weight = scope.map(|scope| scope.get(sort, index)).unwrap_or_default();
                self.budget.spend(weight.size)?;
                self.push(sort, weight);
            }
            ComponentAlias::CoreInstanceExport { .. } => {}
        }
        Ok(())
    }

    fn canon(&mut self, function: &CanonicalFunction) -> Weighed {
        let weight = match *function {
            CanonicalFunction::Lift { type_index, .. } => {
                let func = self.get(Sort::Type, type_index);
                self.push(Sort::Func, func);
                func
            }
            CanonicalFunction::Lower { func_index, .. } => self.get(Sort::Func, func_index),
            CanonicalFunction::TaskReturn { result, .. } => self.value(result),
            _ => Weight::default(),
        };
        self.budget.spend(weight.size.saturating_add(GATE_SIZE))
    }

    /// Gives what it has charged, which is within the budget and so safe to add up.
    fn charge_for_use(&mut self, name: &ComponentExternName<'a>, item: Weight) -> Weighed<usize> {
        let mut size = item.size.saturating_add(name_size(name.name)?);
        for part in [name.implements, name.version_suffix, name.external_id].into_iter().flatten() {
            size = size.saturating_add(name_size(part)?);
        }
        self.budget.spend(size).map(|()| size)
    }

    fn value(&self, ty: Option<ComponentValType>) -> Weight {
        match ty {
            Some(ComponentValType::Type(index)) => self.get(Sort::Type, index),
            _ => Weight::ONE,
        }
    }

    fn get(&self, sort: Sort, index: u32) -> Weight {
        match sort {
            Sort::Module => Weight { size: self.module_size, exports: None },
            _ => self.scope.get(sort, index),
        }
    }

    fn push(&mut self, sort: Sort, weight: Weight) {
        self.scope.spaces[sort as usize].push(weight);
    }
}

impl Scope<'_> {
    fn get(&self, sort: Sort, index: u32) -> Weight {
        self.spaces[sort as usize].get(index as usize).copied().unwrap_or_default()
    }
}

fn name_size(name: &str) -> Weighed<usize> {
    if name.len() > NAME_BYTES_MAX as usize {
        return Err(LoadError::TooMany { what: "bytes in one name", max: NAME_BYTES_MAX });
    }
    Ok(budget::for_bytes(name.len()))
}

type Member<'a> = (&'a str, Option<ComponentValType>);

fn members_of<'a>(ty: &Defined<'a>) -> Vec<Member<'a>> {
    match *ty {
        Defined::Record(ref fields) => fields.iter().map(|&(name, ty)| (name, Some(ty))).collect(),
        Defined::Variant(ref cases) => cases.iter().map(|case| (case.name, case.ty)).collect(),
        Defined::Tuple(ref types) => types.iter().map(|&ty| ("", Some(ty))).collect(),
        Defined::Flags(ref names) | Defined::Enum(ref names) => {
            names.iter().map(|&name| (name, None)).collect()
        }
        Defined::List(ty) | Defined::FixedLengthList(ty, _) | Defined::Option(ty) => {
            vec![("", Some(ty))]
        }
        Defined::Future(ty) | Defined::Stream(ty) => vec![("", ty)],
        Defined::Map(key, value) => vec![("", Some(key)), ("", Some(value))],
        Defined::Result { ok, err } => vec![("", ok), ("", err)],
        Defined::Primitive(_) | Defined::Own(_) | Defined::Borrow(_) => Vec::new(),
    }
}
