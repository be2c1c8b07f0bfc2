//! Turns the trees of sites into one of functions, and finds the dearest.

use std::collections::{BTreeMap, HashMap};
use std::fmt::{self, Display};
use std::sync::Arc;

use pipit_core::Escaped;
use serde::Serialize;

use super::symbols::{Frame, Symbols};
use super::tree::{Edge, Node};
use super::{Half, lock, percent};

const DEAREST_MAX: usize = 10;
/// Past this, a new function counts as part of its caller.
const FLAMES_MAX: usize = 1 << 21;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Kind {
    /// A mod's half, or a hook.
    Heading,
    Own,
    Library,
    Host,
}

/// A box of the flame graph.
pub(super) struct Flame {
    /// It comes before this one. The first flame is the root, and its own parent.
    pub(super) parent: usize,
    pub(super) name: Arc<str>,
    pub(super) kind: Kind,
    /// Without that of its children.
    pub(super) fuel: u64,
}

pub(super) struct Profile {
    pub(super) flames: Vec<Flame>,
    children: HashMap<(usize, Arc<str>), usize>,
}

#[derive(Serialize)]
pub(super) struct Dearest {
    /// All that was charged.
    fuel: u64,
    dearest: Vec<Function>,
}

#[derive(Serialize)]
struct Function {
    name: Arc<str>,
    /// Without that of what it calls.
    fuel: u64,
    /// The function of a mod's own, or else the half, for which it spent most of that.
    mostly_for: Option<Arc<str>>,
}

impl Profile {
    pub(super) fn of(halves: &[Arc<Half>]) -> Self {
        let root = Flame { parent: 0, name: "".into(), kind: Kind::Heading, fuel: 0 };
        let mut profile = Self { flames: vec![root], children: HashMap::new() };
        for half in halves {
            half.with_symbols(|symbols| profile.add_half(half, symbols));
        }
        profile
    }

    fn add_half(&mut self, half: &Half, symbols: &mut Symbols) {
        let (tree, name) = (lock(&half.tree), format!("{} ({})", half.mod_id, half.side));
        let root = self.child(0, name.into(), Kind::Heading);
        self.add_leaf(root, "host: turns", Kind::Host, tree.turn_fuel);
        let mut flames = vec![root];
        for node in &tree.nodes {
            let Some((parent, edge)) = node.origin else { continue };
            let flame = match edge {
                Edge::Hook(hook) => self.child(root, hook.into(), Kind::Heading),
                Edge::Call(site) => self.descend(flames[parent as usize], &symbols.frames(site)),
            };
            flames.push(flame);
            let (name, kind) = match edge {
                Edge::Hook(_) => ("host: calling the hook".into(), Kind::Host),
                Edge::Call(site) => match (symbols.import_at(site), symbols.bulk_at(site)) {
                    (Some(import), _) => (import.function, Kind::Host),
                    (_, Some(bulk)) => (bulk.into(), Kind::Library),
                    _ => ("host: an import".into(), Kind::Host),
                },
            };
            self.add_leaf(flame, &name, kind, node.served_fuel);
            // The only code that runs inside an import is the allocator, for its result.
            let is_import = matches!(edge, Edge::Call(site) if symbols.import_at(site).is_some());
            let caller = if is_import { self.child(flame, name, kind) } else { flame };
            self.spread(caller, node, symbols);
        }
    }

    /// A charge pays for some way ahead. So a node's fuel is shared among the operators that ran, by their prices.
    fn spread(&mut self, caller: usize, node: &Node, symbols: &mut Symbols) {
        let mut weights = BTreeMap::<usize, u128>::new();
        let runs = BTreeMap::from_iter(&node.runs);
        for (&block, &runs) in runs {
            for step in symbols.block(block) {
                let flame = self.descend(caller, &symbols.frames(step.site));
                *weights.entry(flame).or_default() +=
                    u128::from(runs) * u128::from(step.price.max(1));
            }
        }
        let (mut weight_left, mut fuel_left) = (weights.values().sum::<u128>(), node.code_fuel);
        for (flame, weight) in weights {
            let fuel = (u128::from(fuel_left) * weight / weight_left) as u64;
            self.flames[flame].fuel += fuel;
            (weight_left, fuel_left) = (weight_left - weight, fuel_left - fuel);
        }
        self.flames[caller].fuel += fuel_left;
    }

    /// A library's function that was inlined counts as part of its caller, or the graph would be mostly those.
    fn descend(&mut self, from: usize, frames: &[Frame]) -> usize {
        let shown = frames.iter().rev().filter(|frame| frame.is_own || !frame.is_inlined);
        shown.fold(from, |parent, frame| {
            let kind = if frame.is_own { Kind::Own } else { Kind::Library };
            self.child(parent, frame.function.clone(), kind)
        })
    }

    fn add_leaf(&mut self, parent: usize, name: &str, kind: Kind, fuel: u64) {
        if fuel > 0 {
            let leaf = self.child(parent, name.into(), kind);
            self.flames[leaf].fuel += fuel;
        }
    }

    fn child(&mut self, parent: usize, name: Arc<str>, kind: Kind) -> usize {
        let key = (parent, name.clone());
        if self.flames.len() >= FLAMES_MAX && kind != Kind::Heading {
            return self.children.get(&key).copied().unwrap_or(parent);
        }
        *self.children.entry(key).or_insert_with(|| {
            self.flames.push(Flame { parent, name, kind, fuel: 0 });
            self.flames.len() - 1
        })
    }

    pub(super) fn dearest(&self) -> Dearest {
        // For each flame: the nearest at or under it that is a mod's own function, or else its half.
        let mut owners = Vec::with_capacity(self.flames.len());
        // A half with no names has functions of the same index as another's, so those stay apart.
        let mut halves = Vec::with_capacity(self.flames.len());
        let mut spent = BTreeMap::<_, BTreeMap<_, u64>>::new();
        for (index, Flame { parent, name, kind, fuel }) in self.flames.iter().enumerate() {
            halves.push(if *parent == 0 { index } else { halves[*parent] });
            owners.push(if *parent == 0 || *kind == Kind::Own { index } else { owners[*parent] });
            let half = Some(halves[index]).filter(|_| name.starts_with("func["));
            let owner = &self.flames[owners[index]].name;
            *spent.entry((name, half)).or_default().entry(owner).or_default() += fuel;
        }
        let functions = spent.into_iter().map(|((name, _), by_owner)| {
            let most = by_owner.iter().max_by_key(|(_, fuel)| **fuel).map(|(&owner, _)| owner);
            let mostly_for = most.filter(|&owner| owner != name).cloned();
            Function { name: name.clone(), fuel: by_owner.values().sum(), mostly_for }
        });
        let mut dearest = Vec::from_iter(functions.filter(|function| function.fuel > 0));
        dearest.sort_by_key(|function| u64::MAX - function.fuel);
        dearest.truncate(DEAREST_MAX);
        Dearest { fuel: self.flames.iter().map(|flame| flame.fuel).sum(), dearest }
    }
}

impl Display for Dearest {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "of {} fuel, these functions took most, without what they call:", self.fuel)?;
        let width = self.dearest.first().map_or(0, |first| first.fuel.to_string().len());
        for Function { name, fuel, mostly_for } in &self.dearest {
            write!(f, "  {fuel:>width$} {:>6}  {}", percent(*fuel, self.fuel), Escaped(name))?;
            mostly_for.iter().try_for_each(|it| write!(f, ", mostly for {}", Escaped(it)))?;
            writeln!(f)?;
        }
        Ok(())
    }
}
