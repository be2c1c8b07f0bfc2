//! Macros that tie a host's own structs and enums to WIT records, variants and enums.

/// Makes a struct stand for a WIT record. The struct may have the lifetime `'a`.
///
/// ```
/// struct Greeting<'a> { to: pipit_interp::Text<'a>, times: u32 }
/// pipit_interp::record!(Greeting<'a> { "to" to: pipit_interp::Text<'a>, "times" times: u32 });
/// ```
#[macro_export]
macro_rules! record {
    ($ty:ty { $($name:literal $field:ident: $field_ty:ty),* $(,)? }) => {
        impl<'a> $crate::Typed for $ty {
            const SHAPE: $crate::Shape = $crate::Shape::Named(
                $crate::Kind::Record,
                &[$(($name, <$field_ty as $crate::Typed>::SHAPE)),*],
            );
        }

        impl<'a> $crate::Lift<'a> for $ty
        where
            $($field_ty: $crate::Lift<'a>),*
        {
            #[inline]
            fn lift(from: $crate::Source<'a>) -> ::core::result::Result<Self, $crate::Trap> {
                #[allow(non_camel_case_types)]
                enum Index { $($field),* }
                Ok(Self { $($field: $crate::Lift::lift(from.field(Index::$field as u32)?)?),* })
            }
        }

        impl<'a> $crate::Lower for $ty {
            #[inline]
            fn lower(&self, mut to: $crate::Sink<'_>) -> ::core::result::Result<(), $crate::Trap> {
                #[allow(non_camel_case_types)]
                enum Index { $($field),* }
                $($crate::Lower::lower(&self.$field, to.field(Index::$field as u32)?)?;)*
                Ok(())
            }
        }
    };
}

/// Makes a Rust enum stand for a WIT `Variant` or `Enum`. The enum may have the lifetime `'a`.
///
/// ```
/// enum Reply { Silence, Number(u32) }
/// pipit_interp::cases!(Variant Reply { "silence" Silence, "number" Number(value: u32) });
/// ```
#[macro_export]
macro_rules! cases {
    ($kind:ident $ty:ty { $($name:literal $case:ident $(($payload:ident: $payload_ty:ty))?),* $(,)? }) => {
        #[allow(unused_parens)]
        impl<'a> $crate::Typed for $ty {
            const SHAPE: $crate::Shape = $crate::Shape::Named(
                $crate::Kind::$kind,
                &[$(($name, <($($payload_ty)?) as $crate::Typed>::SHAPE)),*],
            );
        }

        impl<'a> $crate::Lift<'a> for $ty
        where
            $($($payload_ty: $crate::Lift<'a>,)?)*
        {
            #[inline]
            fn lift(from: $crate::Source<'a>) -> ::core::result::Result<Self, $crate::Trap> {
                enum Index { $($case),* }
                let (case, _payload) = from.case()?;
                $(if case == Index::$case as u32 {
                    return Ok(Self::$case $((<$payload_ty as $crate::Lift<'a>>::lift(_payload)?))?);
                })*
                Err($crate::Trap::Misuse("the guest's variant has more cases than the host's"))
            }
        }

        impl<'a> $crate::Lower for $ty {
            #[inline]
            fn lower(&self, to: $crate::Sink<'_>) -> ::core::result::Result<(), $crate::Trap> {
                enum Index { $($case),* }
                match self {
                    $(Self::$case $(($payload))? => {
                        let _payload = to.case(Index::$case as u32)?;
                        $($crate::Lower::lower($payload, _payload)?;)?
                    })*
                }
                Ok(())
            }
        }
    };
}
