//! Random WIT types, and random values of them.

use fastrand::Rng;

use crate::value::Value;

const PLAIN: [&str; 13] =
    ["bool", "s8", "u8", "s16", "u16", "s32", "u32", "s64", "u64", "f32", "f64", "char", "string"];
const MAP_KEYS: [&str; 5] = ["bool", "s16", "u64", "char", "string"];

/// Members are named for their position, by [`label`].
#[derive(Debug, Clone)]
pub(crate) enum Ty {
    Plain(&'static str),
    Own,
    List(Box<Ty>),
    FixedList(Box<Ty>, usize),
    Map(Box<[Ty; 2]>),
    Record(Vec<Ty>),
    Tuple(Vec<Ty>),
    Variant(Vec<Option<Ty>>),
    Enum(usize),
    Option(Box<Ty>),
    Result(Box<[Option<Ty>; 2]>),
    Flags(usize),
}

pub(crate) fn label(index: usize) -> String {
    format!("m{index}")
}

impl Ty {
    pub(crate) fn random(rng: &mut Rng, depth: u32) -> Self {
        let member = |rng: &mut Rng| Self::random(rng, depth - 1);
        let members = |rng: &mut Rng| (0..rng.usize(1..=4)).map(|_| member(rng)).collect();
        let payload = |rng: &mut Rng| (rng.u8(..4) > 0).then(|| member(rng));
        match rng.u8(..if depth == 0 { 12 } else { 24 }) {
            0..7 => Self::Plain(pick(rng, &PLAIN)),
            7..9 => Self::Plain("string"),
            // The counts at which the size in memory changes.
            9 => Self::Enum(pick(rng, &[1, 2, 3, 256, 257])),
            10 => Self::Flags(pick(rng, &[1, 7, 8, 9, 16, 17, 31, 32])),
            11 => Self::Own,
            12..14 => Self::List(member(rng).into()),
            14 => Self::FixedList(member(rng).into(), rng.usize(1..=4)),
            15 => match member(rng) {
                value if value.has_handle() => Self::List(value.into()),
                value => Self::Map([Self::Plain(pick(rng, &MAP_KEYS)), value].into()),
            },
            16..18 => Self::Record(members(rng)),
            18 => Self::Tuple(members(rng)),
            19..22 => {
                let mut cases: Vec<_> = (0..rng.usize(1..=4)).map(|_| payload(rng)).collect();
                if rng.u8(..16) == 0 {
                    cases.resize(257, None);
                }
                Self::Variant(cases)
            }
            22 => Self::Option(member(rng).into()),
            _ => Self::Result([payload(rng), payload(rng)].into()),
        }
    }

    pub(crate) fn random_value(&self, rng: &mut Rng) -> Value {
        match self {
            Self::Plain("string") => {
                let widest = rng.usize(1..=4);
                Value::Text((0..rng.usize(..12)).map(|_| random_char(rng, widest)).collect())
            }
            Self::Plain(name) => Value::Scalar(random_bits(rng, name)),
            Self::Own => Value::Handle(rng.u32(..).into()),
            Self::Flags(count) => Value::Scalar(rng.u64(..1 << count)),
            Self::List(ty) => {
                Value::List((0..rng.usize(..4)).map(|_| ty.random_value(rng)).collect())
            }
            Self::Map(pair) => Self::List(Self::Tuple(pair.to_vec()).into()).random_value(rng),
            Self::FixedList(..) | Self::Record(_) | Self::Tuple(_) => {
                Value::Fields(self.fields().iter().map(|ty| ty.random_value(rng)).collect())
            }
            Self::Variant(_) | Self::Enum(_) | Self::Option(_) | Self::Result(_) => {
                let cases = self.cases();
                let case = if rng.bool() {
                    rng.usize(..cases.len().min(4))
                } else {
                    rng.usize(..cases.len())
                };
                let payload = cases[case].map_or(Value::Fields(vec![]), |ty| ty.random_value(rng));
                Value::Case(case as u32, payload.into())
            }
        }
    }

    pub(crate) fn fields(&self) -> Vec<&Self> {
        match self {
            Self::FixedList(ty, length) => vec![ty; *length],
            Self::Record(fields) | Self::Tuple(fields) => fields.iter().collect(),
            _ => Vec::new(),
        }
    }

    pub(crate) fn cases(&self) -> Vec<Option<&Self>> {
        match self {
            Self::Variant(cases) => cases.iter().map(Option::as_ref).collect(),
            Self::Result(cases) => cases.iter().map(Option::as_ref).collect(),
            Self::Enum(count) => vec![None; *count],
            Self::Option(ty) => vec![None, Some(ty)],
            _ => Vec::new(),
        }
    }

    /// A map may not hold one.
    fn has_handle(&self) -> bool {
        match self {
            Self::Own => true,
            Self::List(ty) => ty.has_handle(),
            _ => self
                .fields()
                .into_iter()
                .chain(self.cases().into_iter().flatten())
                .any(Self::has_handle),
        }
    }

    /// The core values that it is passed as. Both validators check this against the guests' code.
    pub(crate) fn flat(&self) -> Vec<&'static str> {
        match self {
            Self::Plain("s64" | "u64") => vec!["i64"],
            Self::Plain(float @ ("f32" | "f64")) => vec![float],
            Self::Plain("string") | Self::List(_) | Self::Map(_) => vec!["i32"; 2],
            Self::Plain(_) | Self::Own | Self::Flags(_) => vec!["i32"],
            Self::FixedList(..) | Self::Record(_) | Self::Tuple(_) => {
                self.fields().into_iter().flat_map(Self::flat).collect()
            }
            Self::Variant(_) | Self::Enum(_) | Self::Option(_) | Self::Result(_) => {
                let mut shared = vec!["i32"];
                for payload in self.cases().into_iter().flatten() {
                    for (index, ty) in (1..).zip(payload.flat()) {
                        match shared.get_mut(index) {
                            None => shared.push(ty),
                            Some(same) if *same == ty => {}
                            Some(narrow) if narrow.ends_with("32") && ty.ends_with("32") => {
                                *narrow = "i32"
                            }
                            Some(wide) => *wide = "i64",
                        }
                    }
                }
                shared
            }
        }
    }

    /// How it is written. The types that must have a name are added to `named`, and go by `$t<n>`.
    pub(crate) fn text(&self, named: &mut Vec<String>) -> String {
        let mut text = |ty: &Self| ty.text(named);
        let labels =
            |count| (0..count).map(|index| format!(r#" "{}""#, label(index))).collect::<String>();
        let definition = match self {
            Self::Plain(name) => return name.to_string(),
            Self::Own => return "(own $resource)".into(),
            Self::List(ty) => return format!("(list {})", text(ty)),
            Self::FixedList(ty, length) => return format!("(list {} {length})", text(ty)),
            Self::Map(pair) => return format!("(map {} {})", text(&pair[0]), text(&pair[1])),
            Self::Option(ty) => return format!("(option {})", text(ty)),
            Self::Tuple(fields) => {
                return format!(
                    "(tuple {})",
                    fields.iter().map(text).collect::<Vec<_>>().join(" ")
                );
            }
            Self::Result(cases) => {
                let ok = cases[0].as_ref().map(&mut text).unwrap_or_default();
                let error = cases[1].as_ref().map(|ty| format!("(error {})", text(ty)));
                return format!("(result {ok} {})", error.unwrap_or_default());
            }
            Self::Enum(count) => format!("(enum {})", labels(*count)),
            Self::Flags(count) => format!("(flags {})", labels(*count)),
            Self::Record(fields) => {
                format!("(record {})", labelled("field", fields.iter().map(text)))
            }
            Self::Variant(cases) => {
                let payloads =
                    cases.iter().map(|case| case.as_ref().map(&mut text).unwrap_or_default());
                format!("(variant {})", labelled("case", payloads))
            }
        };
        named.push(definition);
        format!("$t{}", named.len() - 1)
    }
}

/// Such as `(field "m0" u8) (field "m1" string)`.
pub(crate) fn labelled(keyword: &str, types: impl Iterator<Item = String>) -> String {
    types.enumerate().map(|(index, ty)| format!(r#"({keyword} "{}" {ty})"#, label(index))).collect()
}

pub(crate) fn pick<T: Copy>(rng: &mut Rng, from: &[T]) -> T {
    from[rng.usize(..from.len())]
}

/// ASCII, Latin-1, one UTF-16 unit, or two, as far as `widest` allows.
fn random_char(rng: &mut Rng, widest: usize) -> char {
    let last = pick(rng, &['\x7f', '\u{ff}', '\u{ffff}', char::MAX][..widest]);
    if rng.u8(..8) == 0 { last } else { rng.char(..=last) }
}

/// No NaN but the canonical one: wasmtime passes the others on unchanged, as it may.
fn random_bits(rng: &mut Rng, ty: &str) -> u64 {
    let width: u32 = match ty {
        "bool" => return rng.u64(..2),
        "char" => return random_char(rng, 4).into(),
        _ => ty[1..].parse().unwrap(),
    };
    let (all, any) = (u64::MAX >> (64 - width), rng.u64(..));
    canonical(ty, pick(rng, &[0, all, all / 2, all / 2 + 1, any, any, any]) & all)
}

pub(crate) fn canonical(ty: &str, bits: u64) -> u64 {
    match ty {
        "f32" if f32::from_bits(bits as u32).is_nan() => 0x7fc0_0000,
        "f64" if f64::from_bits(bits).is_nan() => 0x7ff8 << 48,
        _ => bits,
    }
}
