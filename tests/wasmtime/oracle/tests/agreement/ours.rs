//! Runs a case on `pipit-interp`.

use pipit_interp::{
    Component, Function, Instance, Interface, Limits, Linked, Progress, Signature, Trap,
};

use crate::value::Value;
use crate::{Runtime, Seen};

const HOST: Interface<()> = Interface::new(
    "",
    &[Function::new("take", Signature::ANY, ()), Function::new("give", Signature::ANY, ())],
)
.with_resources(&["resource"]);

pub(crate) struct Ours {
    linked: Linked<()>,
    instance: Instance,
    gift: Value,
}

impl Ours {
    pub(crate) fn new(bytes: &[u8]) -> Self {
        let mut limits = Limits::default();
        (limits.definitions_max, limits.instances_max) = (1_000_000, 2);
        let mut linked = Component::load(bytes, &limits).unwrap().link(&[&HOST]).unwrap();
        Self { instance: linked.instantiate().unwrap(), linked, gift: Value::Scalar(0) }
    }

    fn begin(&mut self, export: &str, arguments: &[Value]) -> Result<(), Trap> {
        let export = self.linked.export("", export, &Signature::ANY).unwrap();
        self.instance.call(export, &Value::Fields(arguments.to_vec()))
    }

    fn finish(&mut self) -> Result<Seen, Trap> {
        let mut seen = Seen { taken: None, result: None };
        loop {
            match self.instance.run(u64::MAX)? {
                Progress::Finished => return Ok(seen),
                Progress::Returned => seen.result = Some(self.instance.result()?),
                Progress::Import(import) if self.linked.function(import).name() == "give" => {
                    self.instance.answer(&self.gift)?;
                }
                Progress::Import(_) => {
                    let Value::Fields(arguments) = self.instance.arguments()? else {
                        panic!("arguments should be a tuple");
                    };
                    seen.taken = Some(arguments);
                    self.instance.answer(&())?;
                }
                other => panic!("no guest here should stop with {other:?}"),
            }
        }
    }
}

impl Runtime for Ours {
    fn instantiate(&mut self, gift: &Value) {
        (self.instance, self.gift) = (self.linked.instantiate().unwrap(), gift.clone());
        self.finish().unwrap();
    }

    fn call(&mut self, export: &str, arguments: &[Value]) -> Result<Seen, String> {
        self.begin(export, arguments).and_then(|()| self.finish()).map_err(|trap| trap.to_string())
    }

    fn dump(&mut self, guest: &str) -> Vec<u8> {
        self.begin(&format!("{guest}-dump"), &[]).unwrap();
        assert_eq!(self.instance.run(u64::MAX), Ok(Progress::Returned));
        let memory = self.instance.result::<&[u8]>().unwrap().to_vec();
        self.finish().unwrap();
        memory
    }
}
