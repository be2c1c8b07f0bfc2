//! A component's value types, with their canonical layout worked out once.

use alloc::{boxed::Box, collections::BTreeSet, sync::Arc, vec::Vec};
use core::cmp::Ordering;

use crate::plan::ResourceId;

/// The most core values that a function takes before its parameters move to memory.
pub(crate) const FLAT_PARAMS_MAX: u8 = 16;
/// The same, for a call that is lowered with the async ABI.
pub(crate) const FLAT_ASYNC_PARAMS_MAX: u8 = 4;
/// The most core values that a function returns directly.
pub(crate) const FLAT_RESULTS_MAX: u8 = 1;

/// Core values as raw bits: every parameter, and a pointer for the result.
pub(crate) type Flat = [u64; FLAT_PARAMS_MAX as usize + 1];

/// The constructor of a value type.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each is the WIT type of its name")]
pub enum Kind {
    Bool,
    S8,
    U8,
    S16,
    U16,
    S32,
    U32,
    S64,
    U64,
    F32,
    F64,
    Char,
    String,
    /// Also a `map`, which is a list of pairs.
    List,
    /// A list of this many elements.
    FixedList(u32),
    Record,
    /// The empty tuple stands for a missing result or payload.
    Tuple,
    Variant,
    Enum,
    Option,
    Result,
    Flags,
    Own,
    Borrow,
}

/// A value type. Equal types of one component are one allocation.
#[derive(Debug, Clone)]
pub struct Type(Arc<Layout>);

#[derive(Debug)]
pub(crate) struct Layout {
    id: usize,
    pub(crate) kind: Kind,
    pub(crate) resource: ResourceId,
    pub(crate) members: Box<[Member]>,
    pub(crate) size: u32,
    pub(crate) align: u32,
    /// The bytes that a scalar or a discriminant takes in memory.
    pub(crate) scalar_size: u8,
    /// How many core values it flattens to. It saturates, far above any limit.
    pub(crate) flat_count: u8,
    pub(crate) depth: u32,
}

/// A field, a case, a flag, or a list's element.
#[derive(Debug)]
pub(crate) struct Member {
    pub(crate) name: Box<str>,
    pub(crate) ty: Type,
    pub(crate) offset: u32,
    pub(crate) flat_offset: u8,
}

impl Type {
    /// Its constructor.
    pub fn kind(&self) -> Kind {
        self.0.kind
    }

    /// The name and type of each field, case or flag. A list has one member, its element.
    pub fn members(&self) -> impl ExactSizeIterator<Item = (&str, &Type)> {
        self.0.members.iter().map(|member| (&*member.name, &member.ty))
    }

    #[inline]
    pub(crate) fn layout(&self) -> &Layout {
        &self.0
    }

    pub(crate) fn is_unit(&self) -> bool {
        self.0.flat_count == 0
    }
}

/// Members are interned already, so comparing never recurses.
impl Ord for Type {
    fn cmp(&self, other: &Self) -> Ordering {
        fn members(ty: &Type) -> impl Iterator<Item = (&str, usize)> {
            ty.members().map(|(name, ty)| (name, ty.0.id))
        }
        let head = |ty: &Type| (ty.0.kind, ty.0.resource);
        head(self).cmp(&head(other)).then_with(|| members(self).cmp(members(other)))
    }
}

impl PartialOrd for Type {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Type {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0) || self.cmp(other).is_eq()
    }
}

impl Eq for Type {}

#[derive(Debug, Clone)]
pub(crate) struct FuncType {
    /// A tuple of them all.
    pub(crate) params: Type,
    pub(crate) result: Type,
    pub(crate) is_async: bool,
}

/// Makes each distinct type once.
#[derive(Default)]
pub(crate) struct Interner(BTreeSet<Type>);

impl Interner {
    pub(crate) fn plain(&mut self, kind: Kind) -> Type {
        self.compound(kind, Vec::new())
    }

    pub(crate) fn handle(&mut self, kind: Kind, resource: ResourceId) -> Type {
        self.intern(Layout { resource, ..lay_out(kind, Vec::new()) })
    }

    pub(crate) fn compound(&mut self, kind: Kind, members: Vec<(&str, Type)>) -> Type {
        self.intern(lay_out(kind, members))
    }

    fn intern(&mut self, layout: Layout) -> Type {
        let fresh = Type(Arc::new(Layout { id: self.0.len(), ..layout }));
        if let Some(known) = self.0.get(&fresh) {
            return known.clone();
        }
        self.0.insert(fresh.clone());
        fresh
    }
}

/// The validator keeps a type's size under 2^28. Only a parameter list can pass that, and then it
/// saturates and fits no memory.
fn lay_out(kind: Kind, members: Vec<(&str, Type)>) -> Layout {
    let scalar_size = scalar_size(kind, members.len());
    let mut members: Box<[Member]> = members
        .into_iter()
        .map(|(name, ty)| Member { name: name.into(), ty, offset: 0, flat_offset: 0 })
        .collect();
    let member_align = members.iter().map(|member| member.ty.0.align).max().unwrap_or(1);
    let align_up = |size: u32, align: u32| size.checked_next_multiple_of(align).unwrap_or(u32::MAX);

    let (size, align, flat_count) = match kind {
        Kind::String | Kind::List => (8, 4, 2),
        Kind::FixedList(length) => {
            let element = members[0].ty.layout();
            let flat_count = u32::from(element.flat_count).saturating_mul(length);
            (element.size.saturating_mul(length), element.align, flat_count.min(255) as u8)
        }
        Kind::Record | Kind::Tuple => {
            let (mut size, mut flat_count) = (0u32, 0u8);
            for field in &mut members {
                field.offset = align_up(size, field.ty.0.align);
                field.flat_offset = flat_count;
                size = field.offset.saturating_add(field.ty.0.size);
                flat_count = flat_count.saturating_add(field.ty.0.flat_count);
            }
            (size, member_align, flat_count)
        }
        Kind::Variant | Kind::Enum | Kind::Option | Kind::Result => {
            let payload_offset = align_up(scalar_size.into(), member_align);
            let (mut size, mut flat_count) = (0u32, 0u8);
            for case in &mut members {
                (case.offset, case.flat_offset) = (payload_offset, 1);
                size = size.max(case.ty.0.size);
                flat_count = flat_count.max(case.ty.0.flat_count);
            }
            let align = member_align.max(scalar_size.into());
            (payload_offset + size, align, flat_count.saturating_add(1))
        }
        _ => (scalar_size.into(), scalar_size.into(), 1),
    };
    Layout {
        id: 0,
        kind,
        resource: ResourceId(0),
        depth: members.iter().map(|member| member.ty.0.depth + 1).max().unwrap_or(0),
        members,
        size: align_up(size, align),
        align,
        scalar_size,
        flat_count,
    }
}

fn scalar_size(kind: Kind, members: usize) -> u8 {
    let smallest_that_holds = |in_one_byte, in_two_bytes| match members {
        count if count <= in_one_byte => 1,
        count if count <= in_two_bytes => 2,
        _ => 4,
    };
    match kind {
        Kind::Bool | Kind::S8 | Kind::U8 => 1,
        Kind::S16 | Kind::U16 => 2,
        Kind::S32 | Kind::U32 | Kind::F32 | Kind::Char | Kind::Own | Kind::Borrow => 4,
        Kind::S64 | Kind::U64 | Kind::F64 => 8,
        Kind::Flags => smallest_that_holds(8, 16),
        Kind::Variant | Kind::Enum | Kind::Option | Kind::Result => {
            smallest_that_holds(1 << 8, 1 << 16)
        }
        Kind::String | Kind::List | Kind::FixedList(_) | Kind::Record | Kind::Tuple => 0,
    }
}
