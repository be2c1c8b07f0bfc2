//! Follows the directives of one `.wast` script.

use std::collections::BTreeMap;

use pipit_interp::{
    Component, Feature, Instance, Limits, Linked, LoadError, Progress, Signature, Trap,
};
use wast::core::{NanPattern, WastRetCore};
use wast::parser::{ParseBuffer, parse};
use wast::{QuoteWat, Wast, WastDirective, WastExecute, WastInvoke, WastRet};

use crate::literals::{Arguments, Returned, value_of};
use crate::traps;
use crate::value::Value;

/// Far more than any case needs, so that one which spins fails instead of hanging.
const FUEL_MAX: u64 = 1 << 30;

/// Components that the tests hold valid, and that our newer validator rejects on purpose. No
/// assertion uses them.
const OUTDATED: [(&str, usize, &str); 2] = [
    ("validation/kebab.wast", 4, "`a-1` conflicts with previous name `a1`"),
    ("validation/outer-alias.wast", 106, "outer type which transitively refers to resources"),
];

#[derive(Default)]
pub(crate) struct Tally {
    pub(crate) passed: u32,
    /// Assertions about text that `wast` rejects, so that no bytes reach the runtime.
    pub(crate) malformed_text: u32,
    pub(crate) outdated: u32,
    pub(crate) refused: BTreeMap<(String, Feature), Refusals>,
    pub(crate) failures: Vec<String>,
}

#[derive(Default)]
pub(crate) struct Refusals {
    pub(crate) components: u32,
    pub(crate) assertions: u32,
}

/// Why a directive did not simply succeed.
#[derive(Debug, Clone)]
enum Stop {
    MalformedText,
    Refused(Feature),
    Trapped(Trap),
    Failed(String),
}

impl From<Trap> for Stop {
    fn from(trap: Trap) -> Self {
        Self::Trapped(trap)
    }
}

pub(crate) fn run(file: &str, text: &str, tally: &mut Tally) {
    let buffer = ParseBuffer::new(text).unwrap();
    let wast: Wast<'_> = parse(&buffer).unwrap_or_else(|error| panic!("{file}: {error}"));
    let mut script = Script { definitions: BTreeMap::new(), current: Err(failed("no instance")) };
    for directive in wast.directives {
        let line = directive.span().linecol_in(text).0 + 1;
        let is_component =
            matches!(directive, WastDirective::Module(_) | WastDirective::ModuleDefinition(_));
        let is_assertion = !is_component
            && !matches!(
                directive,
                WastDirective::ModuleInstance { .. } | WastDirective::Invoke(_)
            );
        match script.follow(directive) {
            Ok(()) => tally.passed += u32::from(is_assertion),
            Err(Stop::MalformedText) => tally.malformed_text += 1,
            Err(Stop::Refused(feature)) => {
                let refusals = tally.refused.entry((file.into(), feature)).or_default();
                refusals.components += u32::from(is_component);
                refusals.assertions += u32::from(is_assertion);
            }
            Err(Stop::Trapped(trap)) => tally.failures.push(format!("{file}:{line}: {trap}")),
            Err(Stop::Failed(why)) if is_outdated(file, line, &why) => tally.outdated += 1,
            Err(Stop::Failed(why)) => tally.failures.push(format!("{file}:{line}: {why}")),
        }
    }
}

fn is_outdated(file: &str, line: usize, why: &str) -> bool {
    OUTDATED.iter().any(|case| (case.0, case.1) == (file, line) && why.contains(case.2))
}

struct Script<'a> {
    definitions: BTreeMap<Option<&'a str>, Vec<u8>>,
    /// The newest instance, which is the only one that the scripts call.
    current: Result<Guest, Stop>,
}

impl<'a> Script<'a> {
    fn follow(&mut self, directive: WastDirective<'a>) -> Result<(), Stop> {
        match directive {
            WastDirective::Module(mut wat) => {
                self.current = Guest::new(&wat.encode().map_err(failed)?);
                self.guest().map(drop)
            }
            WastDirective::ModuleDefinition(mut wat) => {
                let bytes = wat.encode().map_err(failed)?;
                let outcome = load(&bytes).map(drop);
                self.definitions.insert(wat.name().map(|id| id.name()), bytes);
                outcome
            }
            WastDirective::ModuleInstance { module, .. } => {
                self.current = Guest::new(&self.definitions[&module.map(|id| id.name())]);
                self.guest().map(drop)
            }
            WastDirective::AssertInvalid { mut module, message, .. } => {
                expect_rejection(&module.encode().map_err(failed)?, message)
            }
            WastDirective::AssertMalformed { mut module, message, .. } => match module.encode() {
                Ok(bytes) => expect_rejection(&bytes, message),
                Err(_) => Err(Stop::MalformedText),
            },
            WastDirective::Invoke(call) => self.guest()?.invoke(&call).map(drop),
            WastDirective::AssertReturn { exec: WastExecute::Invoke(call), results, .. } => {
                expect_result(self.guest()?.invoke(&call)?, &results)
            }
            WastDirective::AssertTrap { exec: WastExecute::Invoke(call), message, .. } => {
                let guest = self.guest()?;
                let earlier = guest.instance.run(0).err();
                expect_trap(guest.invoke(&call).map(drop), earlier, message)
            }
            WastDirective::AssertTrap { exec: WastExecute::Wat(wat), message, .. } => {
                let bytes = QuoteWat::Wat(wat).encode().map_err(failed)?;
                expect_trap(Guest::new(&bytes).map(drop), None, message)
            }
            other => Err(failed(format!("unknown directive {other:?}"))),
        }
    }

    fn guest(&mut self) -> Result<&mut Guest, Stop> {
        self.current.as_mut().map_err(|stop| stop.clone())
    }
}

struct Guest {
    linked: Linked<()>,
    instance: Instance,
}

impl Guest {
    fn new(bytes: &[u8]) -> Result<Self, Stop> {
        let mut linked = load(bytes)?.link(&[]).map_err(failed)?;
        let mut guest = Self { instance: linked.instantiate()?, linked };
        guest.finish()?;
        Ok(guest)
    }

    fn invoke(&mut self, call: &WastInvoke<'_>) -> Result<Option<Returned>, Stop> {
        let export = self.linked.export("", call.name, &Signature::ANY).map_err(failed)?;
        self.instance.call(export, &Arguments(&call.args))?;
        self.finish()
    }

    fn finish(&mut self) -> Result<Option<Returned>, Stop> {
        let mut returned = None;
        loop {
            match self.instance.run(FUEL_MAX)? {
                Progress::Finished => return Ok(returned),
                Progress::Returned => returned = Some(self.instance.result()?),
                Progress::Yielded => {}
                other => return Err(failed(format!("it stops with {other:?}"))),
            }
        }
    }
}

fn load(bytes: &[u8]) -> Result<Component, Stop> {
    Component::load(bytes, &Limits::default()).map_err(|error| match error {
        LoadError::Unsupported(feature) => Stop::Refused(feature),
        other => failed(other),
    })
}

/// A refusal for a feature or a limit does not count: it would pass for a valid component too.
fn expect_rejection(bytes: &[u8], message: &str) -> Result<(), Stop> {
    match Component::load(bytes, &Limits::default()).err() {
        Some(LoadError::Invalid(_) | LoadError::NotWasm | LoadError::CoreModule) => Ok(()),
        other => Err(failed(format!("it should be rejected with `{message}`, not {other:?}"))),
    }
}

fn expect_result(returned: Option<Returned>, expected: &[WastRet<'_>]) -> Result<(), Stop> {
    let is_equal = match (&returned, expected) {
        (None, []) => true,
        (Some(Returned(value, ty)), [WastRet::Component(literal)]) => {
            *value == value_of(literal, ty)
        }
        // The parser takes a float at the top level for a core value.
        (Some(Returned(Value::Scalar(bits), _)), [WastRet::Core(float)]) => match float {
            WastRetCore::F32(NanPattern::Value(float)) => *bits == float.bits.into(),
            WastRetCore::F64(NanPattern::Value(float)) => *bits == float.bits,
            _ => false,
        },
        _ => false,
    };
    let value = returned.map(|Returned(value, _)| value);
    if is_equal { Ok(()) } else { Err(failed(format!("{value:?} should be {expected:?}"))) }
}

fn expect_trap(
    outcome: Result<(), Stop>,
    earlier: Option<Trap>,
    message: &str,
) -> Result<(), Stop> {
    match outcome {
        Err(Stop::Trapped(trap)) if traps::is_expected(trap, earlier, message) => Ok(()),
        Err(refusal @ Stop::Refused(_)) => Err(refusal),
        other => Err(failed(format!("it should trap with `{message}`, not {other:?}"))),
    }
}

fn failed(why: impl ToString) -> Stop {
    Stop::Failed(why.to_string())
}
