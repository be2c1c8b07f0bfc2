//! A small host that drives one instance, and keeps what it logs.

use pipit_interp::{
    Borrow, Component, Function, Instance, Interface, Lift, Limits, Linked, LoadError, Lower, Own,
    Progress, Resource, Signature, Ticket, Trap,
};

/// A subtask's states, as a guest is told them.
pub(crate) const STARTING: u32 = 0;
pub(crate) const STARTED: u32 = 1;
pub(crate) const RETURNED: u32 = 2;
pub(crate) const CANCELLED_BEFORE_STARTED: u32 = 3;
pub(crate) const CANCELLED: u32 = 4;

#[derive(Debug)]
pub(crate) struct File;

impl Resource for File {
    const INTERFACE: &'static str = "test:host/files";
    const NAME: &'static str = "file";
}

const TOP_LEVEL: Interface<()> = Interface::new(
    "",
    &[
        Function::new("log", Signature::of::<(u32,), ()>(), ()),
        Function::new("ask", Signature::of::<(u32,), u32>().asynchronous(), ()),
        Function::new("*", Signature::ANY, ()),
    ],
);

const FILES: Interface<()> = Interface::new(
    File::INTERFACE,
    &[
        Function::new("open", Signature::of::<(), Own<File>>(), ()),
        Function::new("close", Signature::of::<(Own<File>,), ()>(), ()),
        Function::new("flush", Signature::of::<(Borrow<File>,), ()>().asynchronous(), ()),
    ],
)
.with_resources(&[File::NAME, "folder"]);

/// The default limits, with a change.
pub(crate) fn limits(change: impl FnOnce(&mut Limits)) -> Limits {
    let mut limits = Limits::default();
    change(&mut limits);
    limits
}

pub(crate) fn load(text: &str, limits: &Limits) -> Result<Component, LoadError> {
    Component::load(&wat::parse_str(text).unwrap_or_else(|error| panic!("{error}")), limits)
}

pub(crate) fn link(component: Component) -> Linked<()> {
    component.link(&[&TOP_LEVEL, &FILES]).unwrap()
}

pub(crate) struct Guest {
    pub(crate) linked: Linked<()>,
    pub(crate) instance: Instance,
    pub(crate) log: Vec<u32>,
    /// The fuel for each `run`.
    pub(crate) slice: u64,
}

impl Guest {
    pub(crate) fn new(text: &str) -> Self {
        Self::within(text, &Limits::default())
    }

    pub(crate) fn within(text: &str, limits: &Limits) -> Self {
        let mut guest = Self::unstarted(text, limits);
        guest.finish().unwrap();
        guest
    }

    /// Its core modules have yet to be instantiated.
    pub(crate) fn unstarted(text: &str, limits: &Limits) -> Self {
        Self::linked(link(load(text, limits).unwrap()))
    }

    pub(crate) fn of(component: Component) -> Self {
        let mut guest = Self::linked(link(component));
        guest.finish().unwrap();
        guest
    }

    pub(crate) fn linked(mut linked: Linked<()>) -> Self {
        let instance = linked.instantiate().unwrap();
        Self { linked, instance, log: Vec::with_capacity(64), slice: u64::MAX }
    }

    /// Replaces the instance with a new one that is ready for calls, and gives the old.
    pub(crate) fn restart(&mut self) -> Instance {
        let old = std::mem::replace(&mut self.instance, self.linked.instantiate().unwrap());
        self.log.clear();
        self.finish().unwrap();
        old
    }

    pub(crate) fn begin(&mut self, name: &str, arguments: &impl Lower) -> Result<(), Trap> {
        self.instance.call(self.linked.export("", name, &Signature::ANY).unwrap(), arguments)
    }

    /// Runs slice after slice, until there is something to do other than to log.
    pub(crate) fn next(&mut self) -> Result<Progress, Trap> {
        loop {
            match self.instance.run(self.instance.fuel_spent().saturating_add(self.slice))? {
                Progress::OutOfFuel => {}
                Progress::Import(import) if self.linked.function(import).name() == "log" => {
                    self.log.push(self.instance.arguments::<(u32,)>()?.0);
                    self.instance.answer(&())?;
                }
                progress => return Ok(progress),
            }
        }
    }

    #[track_caller]
    pub(crate) fn expect(&mut self, progress: Progress) {
        assert_eq!(self.next(), Ok(progress));
    }

    #[track_caller]
    pub(crate) fn expect_import(&mut self) -> &mut Instance {
        let progress = self.next();
        assert!(matches!(progress, Ok(Progress::Import(_))), "{progress:?} should be an import");
        &mut self.instance
    }

    #[track_caller]
    pub(crate) fn defer(&mut self) -> Ticket {
        self.expect_import().defer().unwrap()
    }

    /// Runs to the end of a call that needs nothing more of the host.
    #[track_caller]
    pub(crate) fn finish(&mut self) -> Result<(), Trap> {
        loop {
            match self.next()? {
                Progress::Yielded => {}
                Progress::Finished => return Ok(()),
                other => panic!("{other:?} should be the end of the call"),
            }
        }
    }

    /// Calls `run`, which needs nothing of the host but its log.
    #[track_caller]
    pub(crate) fn run(&mut self, arguments: &impl Lower) -> Result<(), Trap> {
        self.begin("run", arguments)?;
        self.finish()
    }

    #[track_caller]
    pub(crate) fn call<T>(&mut self, name: &str, arguments: &impl Lower) -> Result<T, Trap>
    where
        T: for<'a> Lift<'a>,
    {
        self.begin(name, arguments)?;
        assert_eq!(self.next()?, Progress::Returned);
        let result = self.instance.result()?;
        self.finish().map(|()| result)
    }
}

/// A guest whose `run` has been called, with no arguments.
pub(crate) fn begun(text: &str) -> Guest {
    let mut guest = Guest::new(text);
    guest.begin("run", &()).unwrap();
    guest
}

/// Checks that the guest has broken the ABI rule with these words in it.
#[track_caller]
pub(crate) fn assert_broke<T: std::fmt::Debug>(outcome: Result<T, Trap>, words: &str) {
    let is_that_rule = matches!(outcome, Err(Trap::Abi(rule)) if rule.contains(words));
    assert!(is_that_rule, "{outcome:?} should be a trap about `{words}`");
}
