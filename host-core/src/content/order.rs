//! Which mods a session enables, and in what order they load.

use alloc::{collections::BinaryHeap, format, string::String, vec, vec::Vec};
use core::cmp::Reverse;

use super::config::Config;
use super::scan::Installed;
use crate::base::text::{Listed, closest};

/// The mods of a session, in load order.
pub(crate) struct Enabled {
    pub(crate) mods: Vec<Installed>,
    pub(crate) gamemode: Option<String>,
    /// Candidates for the role that were not picked, and so do not load.
    pub(crate) passed_over: Vec<String>,
}

/// `installed` is sorted by id, and `skipped` names the mods that could not be read. An error lists
/// every violation.
pub(crate) fn enable(
    installed: Vec<Installed>,
    skipped: &[String],
    config: &Config,
    baseline: &[String],
) -> Result<Enabled, Vec<String>> {
    let ranks = vec![None; installed.len()];
    let mut graph = Graph { installed: &installed, skipped, ranks, violations: Vec::new() };
    // It is ranked apart, so that what it needs goes first wherever the list has that.
    let baseline: Vec<_> = baseline.iter().filter_map(|id| graph.index_of(id)).collect();
    graph.rank(&baseline);
    let mut listed: Vec<_> = match &config.mods {
        None => (0..installed.len()).collect(),
        Some(ids) => ids.iter().filter_map(|id| graph.require(id, "the session lists")).collect(),
    };
    let gamemode = config.gamemode.as_ref().and_then(|id| graph.require(id, "the gamemode is"));
    let map = config.map.as_ref().and_then(|id| graph.require(id, "the map is"));
    listed.extend(gamemode.into_iter().chain(map));
    if let Some(map) = map.filter(|&map| installed[map].map.is_none()) {
        graph
            .violations
            .push(format!("the map is `{}`, which has no `map.toml`", installed[map].id));
    }

    graph.rank(&listed);
    let order = graph.sort();
    let is_candidate = |&index: &usize| installed[index].manifest.is_gamemode;
    let candidates: Vec<_> = graph.enabled().filter(is_candidate).collect();
    let ids = |indices: &[usize]| {
        indices.iter().map(|&index| installed[index].id.clone()).collect::<Vec<_>>()
    };
    match gamemode {
        Some(chosen) if !is_candidate(&chosen) => {
            graph.violations.push(format!("the gamemode is `{}`, which does not declare `roles = [\"gamemode\"]`", installed[chosen].id));
        }
        None if candidates.len() > 1 && config.gamemode.is_none() => graph.violations.push(format!(
            "several mods can be the gamemode: {}; choose one with `gamemode` under `[session]`",
            Listed(ids(&candidates).iter())
        )),
        _ => {}
    }
    if let Some(map) = map.filter(|map| is_candidate(map) && gamemode.is_some_and(|it| it != *map))
    {
        let id = &installed[map].id;
        graph.violations.push(format!("the map is `{id}`, which is a gamemode that is not chosen"));
    }
    if !graph.violations.is_empty() {
        return Err(graph.violations);
    }

    let gamemode = gamemode.or(candidates.first().copied());
    let passed_over: Vec<_> =
        candidates.into_iter().filter(|&index| Some(index) != gamemode).collect();
    let mut enabled = Enabled {
        mods: Vec::new(),
        gamemode: ids(gamemode.as_slice()).pop(),
        passed_over: ids(&passed_over),
    };
    let mut installed: Vec<_> = installed.into_iter().map(Some).collect();
    enabled.mods = order
        .into_iter()
        .filter(|index| !passed_over.contains(index))
        .filter_map(|index| installed[index].take())
        .collect();
    Ok(enabled)
}

/// A mod's place in the list, and then the order in which it was met.
type Rank = (usize, usize);

struct Graph<'a> {
    installed: &'a [Installed],
    skipped: &'a [String],
    /// By mod. One that is not enabled has none.
    ranks: Vec<Option<Rank>>,
    violations: Vec<String>,
}

impl Graph<'_> {
    fn enabled(&self) -> impl Iterator<Item = usize> {
        (0..self.ranks.len()).filter(|&index| self.ranks[index].is_some())
    }

    fn index_of(&self, id: &str) -> Option<usize> {
        self.installed.binary_search_by(|installed| installed.id.as_str().cmp(id)).ok()
    }

    fn require(&mut self, id: &str, wanted_by: &str) -> Option<usize> {
        self.index_of(id).or_else(|| {
            // A guess looks at every installed mod, so a flood of missing ones gets none.
            let guesses = self
                .installed
                .iter()
                .map(|it| it.id.as_str())
                .take_while(|_| self.violations.len() < 16);
            let cause = match closest(id, guesses) {
                _ if self.skipped.iter().any(|skipped| skipped == id) => {
                    "was skipped for the error above".into()
                }
                Some(meant) => format!("is not installed (did you mean `{meant}`?)"),
                None => "is not installed".into(),
            };
            self.violations.push(format!("{wanted_by} `{id}`, which {cause}"));
            None
        })
    }

    /// Ranks the listed mods by position, and each mod that they pull in at its first requirer's.
    fn rank(&mut self, listed: &[usize]) {
        let (mut roots, first_place) = (Vec::new(), self.enabled().count());
        for &index in listed {
            self.ranks[index].get_or_insert_with(|| {
                roots.push(index);
                (first_place + roots.len() - 1, 0)
            });
        }
        let installed = self.installed;
        for (place, root) in (first_place..).zip(roots) {
            let mut reached = vec![root];
            let mut next = 0;
            while let Some(dependent) = reached.get(next).map(|&index| &installed[index]) {
                next += 1;
                for (id, requirement) in &dependent.manifest.needs {
                    let Some(need) = self.require(id, &format!("`{}` needs", dependent.id)) else {
                        continue;
                    };
                    let version = &installed[need].manifest.version;
                    if !requirement.matches(version) {
                        self.violations.push(format!(
                            "`{}` needs `{id}` {requirement}, but {version} is installed",
                            dependent.id
                        ));
                    }
                    self.ranks[need].get_or_insert_with(|| {
                        reached.push(need);
                        (place, reached.len())
                    });
                }
            }
        }
    }

    /// Needs come before their dependents, and of those that are free to go, the first in rank.
    fn sort(&mut self) -> Vec<usize> {
        // By mod: the needs that have not gone yet, and the mods that need it.
        let (mut unmet, mut dependents) =
            (vec![Vec::new(); self.ranks.len()], vec![Vec::new(); self.ranks.len()]);
        let mut free = BinaryHeap::new();
        for index in self.enabled() {
            let needs = self.installed[index].manifest.needs.iter();
            unmet[index].extend(needs.filter_map(|(id, _)| self.index_of(id)));
            unmet[index].iter().for_each(|&need| dependents[need].push(index));
            if unmet[index].is_empty() {
                free.push(Reverse((self.ranks[index], index)));
            }
        }
        let mut order = Vec::new();
        while let Some(Reverse((_, index))) = free.pop() {
            order.push(index);
            for &dependent in &dependents[index] {
                unmet[dependent].retain(|&need| need != index);
                if unmet[dependent].is_empty() {
                    free.push(Reverse((self.ranks[dependent], dependent)));
                }
            }
        }
        self.report_cycles(unmet);
        order
    }

    /// Follows the needs of the mods that are left over, and names each in one cycle at most.
    fn report_cycles(&mut self, mut unmet: Vec<Vec<usize>>) {
        let mut path = Vec::new();
        for start in 0..unmet.len() {
            path.push(start);
            while let Some(&last) = path.last() {
                let Some(need) = unmet[last].pop() else {
                    path.pop();
                    continue;
                };
                let Some(first) = path.iter().position(|&index| index == need) else {
                    path.extend((!unmet[need].is_empty()).then_some(need));
                    continue;
                };
                let mut ids = Vec::new();
                for index in path.drain(first..).chain([need]) {
                    unmet[index].clear();
                    ids.push(self.installed[index].id.as_str());
                }
                self.violations
                    .push(format!("these mods need each other in a cycle: {}", ids.join(" -> ")));
            }
        }
    }
}
