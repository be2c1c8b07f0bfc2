//! Lists what the outermost component takes from the host, and what it offers.

use alloc::sync::Arc;

use wasmparser::component_types::{ComponentAnyTypeId, ComponentEntityType};

use super::inconsistent;
use super::inline::{Inliner, Item, Items};
use crate::plan::{ComponentId, ImportId, ImportedFunc, ItemName, Resource, ResourceId, push};
use crate::{Feature, LoadError};

const ROOT: ComponentId = ComponentId(0);

impl<'a> Inliner<'a> {
    pub(super) fn import_from_host(&mut self, name: &str) -> Result<Item, LoadError> {
        // It is built on streams and futures, but those would not tell an author what to change.
        if name.starts_with("wasi:") && name.contains("@0.3.") {
            return Err(Feature::Wasi3.into());
        }
        let import = self.scope(ROOT).types.component_item_for_import(name);
        self.import(&"".into(), name, import.ok_or_else(inconsistent)?.ty)
    }

    pub(super) fn export_all_to_host(&mut self, exports: &Items<'a>) -> Result<(), LoadError> {
        let (types, top_level) = (self.scope(ROOT).types, "".into());
        exports.iter().try_for_each(|(name, &item)| {
            let export = types.component_item_for_export(name).ok_or_else(inconsistent)?;
            self.export(&top_level, name, export.ty, item)
        })
    }

    fn import(
        &mut self,
        interface: &Arc<str>,
        name: &str,
        ty: ComponentEntityType,
    ) -> Result<Item, LoadError> {
        let item = || ItemName { interface: interface.clone(), name: name.into() };
        Ok(match ty {
            ComponentEntityType::Func(ty) => {
                let func = ImportedFunc { item: item(), ty: self.converter(ROOT).func(ty)? };
                Item::Imported(ImportId(push(&mut self.plan.imports, func)))
            }
            ComponentEntityType::Type { created: ComponentAnyTypeId::Resource(ty), .. } => {
                // One that comes through `use` was met before, in the interface that defines it.
                let fresh = ResourceId(self.plan.resources.len() as u32);
                let known = &mut self.scope(ROOT).type_scope.resources;
                let resource = *known.entry(ty.resource()).or_insert(fresh);
                if resource == fresh {
                    self.plan.resources.push(Resource::Imported(item()));
                }
                Item::Type(Some(resource))
            }
            ComponentEntityType::Type { .. } => Item::Type(None),
            ComponentEntityType::Instance(ty) if interface.is_empty() => {
                let (types, interface) = (self.scope(ROOT).types, name.into());
                let mut items = Items::new();
                for (name, export) in &types[ty].exports {
                    items.insert(name, self.import(&interface, name, export.ty)?);
                }
                self.bundle(items)
            }
            _ => return Err(Feature::CodeImports.into()),
        })
    }

    /// It goes by the export's type, which may hide some of an instance's items.
    fn export(
        &mut self,
        interface: &Arc<str>,
        name: &str,
        ty: ComponentEntityType,
        item: Item,
    ) -> Result<(), LoadError> {
        match (ty, item) {
            (_, Item::Lifted(func)) => {
                let name = ItemName { interface: interface.clone(), name: name.into() };
                self.plan.exports.push((name, func));
            }
            (_, Item::Imported(_)) => return Err(Feature::ReexportedImports.into()),
            (ComponentEntityType::Instance(ty), instance) if interface.is_empty() => {
                let (types, interface) = (self.scope(ROOT).types, name.into());
                for (name, export) in &types[ty].exports {
                    self.export(&interface, name, export.ty, self.export_of(instance, name)?)?;
                }
            }
            _ => {}
        }
        Ok(())
    }
}
