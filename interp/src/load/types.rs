//! Converts the validator's types into the runtime's.

use alloc::{collections::BTreeMap, vec, vec::Vec};

use wasmparser::component_types::{
    self, ComponentDefinedType as Defined, ComponentDefinedTypeId, ComponentFuncTypeId,
    ComponentValType,
};
use wasmparser::{PrimitiveValType as Primitive, types::Types};

use super::budget::{self, Budget};
use super::{inconsistent, too_deep};
use crate::limits::NESTING_MAX;
use crate::plan::ResourceId;
use crate::types::{FuncType, Interner, Kind, Type};
use crate::{Feature, LoadError};

/// What the validator's types mean in one instance. Each instance has resources of its own.
#[derive(Default)]
pub(super) struct TypeScope {
    pub(super) resources: BTreeMap<component_types::ResourceId, ResourceId>,
    converted: BTreeMap<ComponentDefinedTypeId, Type>,
}

pub(super) struct Converter<'a> {
    pub(super) types: &'a Types,
    pub(super) scope: &'a mut TypeScope,
    pub(super) interner: &'a mut Interner,
    pub(super) budget: &'a mut Budget,
}

/// A member's name, and its type unless it has no payload.
type Members<'a> = Vec<(&'a str, Option<ComponentValType>)>;

impl<'a> Converter<'a> {
    pub(super) fn func(&mut self, id: ComponentFuncTypeId) -> Result<FuncType, LoadError> {
        let func = &self.types[id];
        let params = func.params.iter().map(|&(_, ty)| ("", Some(ty))).collect();
        Ok(FuncType {
            params: self.compound(Kind::Tuple, params, 0)?,
            result: self.payload(func.result, 0)?,
            is_async: func.async_,
        })
    }

    pub(super) fn payload(
        &mut self,
        ty: Option<ComponentValType>,
        depth: u32,
    ) -> Result<Type, LoadError> {
        let id = match ty {
            None => return Ok(self.interner.plain(Kind::Tuple)),
            Some(ComponentValType::Primitive(ty)) => return self.primitive(ty),
            Some(ComponentValType::Type(id)) => id,
        };
        if let Some(known) = self.scope.converted.get(&id) {
            return Ok(known.clone());
        }
        let converted = match self.types[id] {
            Defined::Primitive(ty) => self.primitive(ty)?,
            Defined::Own(resource) => self.handle(Kind::Own, resource.resource())?,
            Defined::Borrow(resource) => self.handle(Kind::Borrow, resource.resource())?,
            Defined::Map { key, value, .. } => {
                let pair = self.compound(
                    Kind::Tuple,
                    vec![("", Some(key)), ("", Some(value))],
                    depth + 1,
                )?;
                self.interner.compound(Kind::List, vec![("", pair)])
            }
            ref other => {
                let (kind, members) = members_of(other)?;
                self.compound(kind, members, depth)?
            }
        };
        self.scope.converted.insert(id, converted.clone());
        Ok(converted)
    }

    fn compound(
        &mut self,
        kind: Kind,
        members: Members<'a>,
        depth: u32,
    ) -> Result<Type, LoadError> {
        if depth >= NESTING_MAX {
            return Err(too_deep());
        }
        let name_bytes = members.iter().map(|(name, _)| name.len()).sum();
        self.budget.spend(members.len() + budget::for_bytes(name_bytes))?;
        let mut converted = Vec::with_capacity(members.len());
        for (name, ty) in members {
            converted.push((name, self.payload(ty, depth + 1)?));
        }
        // A member that was converted before adds to the depth without any recursion here.
        let ty = self.interner.compound(kind, converted);
        if ty.layout().depth > NESTING_MAX { Err(too_deep()) } else { Ok(ty) }
    }

    fn handle(
        &mut self,
        kind: Kind,
        resource: component_types::ResourceId,
    ) -> Result<Type, LoadError> {
        let resource = self.scope.resources.get(&resource).ok_or_else(inconsistent)?;
        Ok(self.interner.handle(kind, *resource))
    }

    fn primitive(&mut self, ty: Primitive) -> Result<Type, LoadError> {
        Ok(self.interner.plain(match ty {
            Primitive::Bool => Kind::Bool,
            Primitive::S8 => Kind::S8,
            Primitive::U8 => Kind::U8,
            Primitive::S16 => Kind::S16,
            Primitive::U16 => Kind::U16,
            Primitive::S32 => Kind::S32,
            Primitive::U32 => Kind::U32,
            Primitive::S64 => Kind::S64,
            Primitive::U64 => Kind::U64,
            Primitive::F32 => Kind::F32,
            Primitive::F64 => Kind::F64,
            Primitive::Char => Kind::Char,
            Primitive::String => Kind::String,
            Primitive::ErrorContext => return Err(Feature::ErrorContexts.into()),
        }))
    }
}

fn members_of(ty: &Defined) -> Result<(Kind, Members<'_>), LoadError> {
    Ok(match ty {
        Defined::Record(record) => (
            Kind::Record,
            record.fields.iter().map(|(name, &ty)| (name.as_str(), Some(ty))).collect(),
        ),
        Defined::Variant(variant) => (
            Kind::Variant,
            variant.cases.iter().map(|(name, case)| (name.as_str(), case.ty)).collect(),
        ),
        Defined::Tuple(tuple) => {
            (Kind::Tuple, tuple.types.iter().map(|&ty| ("", Some(ty))).collect())
        }
        Defined::Flags(names) => {
            (Kind::Flags, names.iter().map(|name| (name.as_str(), None)).collect())
        }
        Defined::Enum(names) => {
            (Kind::Enum, names.iter().map(|name| (name.as_str(), None)).collect())
        }
        &Defined::List { element, .. } => (Kind::List, vec![("", Some(element))]),
        &Defined::FixedLengthList { element, length, .. } => {
            (Kind::FixedList(length), vec![("", Some(element))])
        }
        &Defined::Option { ty, .. } => (Kind::Option, vec![("none", None), ("some", Some(ty))]),
        &Defined::Result { ok, err, .. } => (Kind::Result, vec![("ok", ok), ("error", err)]),
        Defined::Stream { .. } => return Err(Feature::Streams.into()),
        Defined::Future { .. } => return Err(Feature::Futures.into()),
        Defined::Primitive(_) | Defined::Own(_) | Defined::Borrow(_) | Defined::Map { .. } => {
            return Err(inconsistent());
        }
    })
}
