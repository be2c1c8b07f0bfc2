//! Who may read, write, name and remove an entity. It is judged at each use, never by a handle.

use core::fmt;

use super::Component;
use super::entities::{Entity, Kind};
use crate::catalog::ModId;
use crate::content::Verb;
use crate::cost;
use crate::platform::EntityId;
use crate::refusal::{Refusal, refusal, refuse};
use crate::session::{Cause, HalfId, Host};

/// How old a press or a touch can be, in ticks, and still give reach over the player's body.
const SUBJECT_TICKS_MAX: u64 = 16;

/// On what ground a use is allowed.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Ground {
    Standing,
    /// An operator's grant, which changes rows and attaches none.
    Grant,
}

impl Host<'_> {
    /// The instance that an entity is, or is a part of.
    pub(super) fn root_of(&self, entity: EntityId) -> Result<&Entity, Refusal> {
        let entities = &self.state.world.entities;
        entities.get(entity).ok_or_else(|| refusal!(Declined, "the entity is gone"))?;
        Ok(&entities[entities.node(entity).entity])
    }

    pub(super) fn declarer_of(&self, root: &Entity) -> Option<ModId> {
        if let Kind::Instance(archetype) = root.kind {
            Some(self.catalog.archetypes[archetype as usize].owner)
        } else {
            None
        }
    }

    /// Judges a read, or a write of the row `written`.
    pub(super) fn reach(
        &mut self,
        half: HalfId,
        entity: EntityId,
        written: Option<Component>,
    ) -> Result<Ground, Refusal> {
        self.work += cost::SCAN * self.catalog.grants.len() as u64;
        let (caller, root) = (self.catalog[half].owner, self.root_of(entity)?);
        if root.maker == Some(caller) || self.declarer_of(root) == Some(caller) {
            return Ok(Ground::Standing);
        }
        let (verb, deed) =
            if written.is_some() { (Verb::Write, "write") } else { (Verb::Read, "read") };
        if self.is_granted(caller, root, verb) {
            return Ok(Ground::Grant);
        }
        let Kind::Body(player) = root.kind else {
            let rule = format_args!(
                "it must spawn the entity, declare its archetype, or have a `{deed}` grant"
            );
            return Err(self.no_reach(caller, deed, root, rule));
        };
        let call = self.state[half].call.as_ref().filter(|call| call.subject.is_some());
        let is_fresh = call
            .and_then(|call| call.event)
            .is_some_and(|stamp| self.now() - stamp.tick <= SUBJECT_TICKS_MAX);
        let is_subject = is_fresh && call.and_then(|call| call.cause) == player.map(Cause::Player);
        let holds_row =
            written == Some(Component::Label) && self.catalog.label_holder == Some(caller);
        if player.is_some() && (is_subject || holds_row) {
            return Ok(Ground::Standing);
        }
        let rule = format_args!(
            "a body is in reach only for {SUBJECT_TICKS_MAX} ticks of its player's press or touch, or for a write to a row held under `body-rows`"
        );
        Err(self.no_reach(caller, deed, root, rule))
    }

    /// Which of an entity's two ids the caller may give: the spawner's, or the declarer's.
    pub(super) fn naming_role(&self, caller: ModId, entity: EntityId) -> Result<usize, Refusal> {
        let root = self.root_of(entity)?;
        let role = [root.maker, self.declarer_of(root)].iter().position(|&it| it == Some(caller));
        role.ok_or_else(|| {
            self.no_reach(
                caller,
                "name",
                root,
                format_args!("it must spawn the entity or declare its archetype"),
            )
        })
    }

    pub(super) fn may_remove(&self, caller: ModId, entity: EntityId) -> Result<(), Refusal> {
        let root = self.root_of(entity)?;
        if !self.state.world.entities.node(entity).is_root() {
            refuse!(Declined, "a part cannot be despawned by itself; despawn its instance");
        }
        if root.maker == Some(caller) || self.is_granted(caller, root, Verb::Remove) {
            return Ok(());
        }
        Err(self.no_reach(
            caller,
            "despawn",
            root,
            format_args!(
                "only its spawner may, or a `remove` grant, and no grant reaches a player's body"
            ),
        ))
    }

    pub(crate) fn require_gamemode(
        &self,
        caller: ModId,
        code: crate::ErrorCode,
    ) -> Result<(), Refusal> {
        let caller_id = &self.catalog[caller].id;
        match self.catalog.gamemode {
            Some(gamemode) if gamemode == caller => Ok(()),
            Some(gamemode) => Err(Refusal::new(
                code,
                format_args!(
                    "only the gamemode may do this, and that is {}, not {caller_id}",
                    self.catalog[gamemode].id
                ),
            )),
            None => Err(Refusal::new(
                code,
                format_args!(
                    "only the gamemode may do this, and the session has none; {caller_id} is not one"
                ),
            )),
        }
    }

    fn is_granted(&self, caller: ModId, root: &Entity, verb: Verb) -> bool {
        let Some(owner) = root.maker.filter(|_| !matches!(root.kind, Kind::Body(Some(_)))) else {
            return false;
        };
        self.catalog.grants.iter().any(|grant| {
            grant.to == caller
                && grant.verbs.contains(&verb)
                && grant.over.is_none_or(|over| over == owner)
        })
    }

    fn no_reach(
        &self,
        caller: ModId,
        deed: &str,
        root: &Entity,
        rule: fmt::Arguments<'_>,
    ) -> Refusal {
        let owner = root.maker.map_or("the host", |owner| &self.catalog[owner].id);
        refusal!(
            Declined,
            "{} may not {deed} an entity of {owner}: {rule}",
            self.catalog[caller].id
        )
    }
}
