//! Who may read, write, name and remove an entity. It is judged at each use, never by a handle.

use core::fmt;

use super::World;
use super::entities::{Entity, EntityKind};
use super::fields::RowKind;
use crate::base::{EntityId, ErrorCode, ModId, PlayerId, Refusal, cost, refusal, refuse};
use crate::catalog::Catalog;
use crate::content::Verb;
use crate::realm::Context;

/// How old a press or a touch can be, in ticks, and still give reach over the player's body.
const SUBJECT_TICKS_MAX: u64 = 16;

/// A mod that uses an entity.
#[derive(Clone, Copy)]
pub(crate) struct Actor {
    pub(crate) owner: ModId,
    /// The player whose press or touch it is handling, and the tick of that.
    pub(crate) subject: Option<(PlayerId, u64)>,
}

/// On what ground a use is allowed.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Ground {
    Standing,
    /// An operator's grant, which changes rows and attaches none.
    Grant,
}

impl World {
    /// The instance that an entity is, or is a part of.
    pub(super) fn root_of(&self, entity: EntityId) -> Result<&Entity, Refusal> {
        let entities = &self.entities;
        entities.get(entity).ok_or_else(|| refusal!(Declined, "the entity is gone"))?;
        Ok(&entities[entities.node(entity).entity])
    }

    /// Judges a read, or a write of the row `written`.
    pub(super) fn reach(
        &self,
        cx: &mut Context<'_>,
        Actor { owner: caller, subject }: Actor,
        entity: EntityId,
        written: Option<RowKind>,
    ) -> Result<Ground, Refusal> {
        cx.work += cost::SCAN * cx.catalog.grants.len() as u64;
        let (catalog, root) = (cx.catalog, self.root_of(entity)?);
        if root.maker == Some(caller) || declarer_of(catalog, root) == Some(caller) {
            return Ok(Ground::Standing);
        }
        let (verb, deed) =
            if written.is_some() { (Verb::Write, "write") } else { (Verb::Read, "read") };
        if is_granted(catalog, caller, root, verb) {
            return Ok(Ground::Grant);
        }
        let EntityKind::Body(player) = root.kind else {
            let rule = format_args!(
                "it must spawn the entity, declare its archetype, or have a `{deed}` grant"
            );
            return Err(no_reach(catalog, caller, deed, root, rule));
        };
        let is_subject = subject.is_some_and(|(who, raised_at)| {
            Some(who) == player && cx.now() - raised_at <= SUBJECT_TICKS_MAX
        });
        let holds_row = written == Some(RowKind::Label) && catalog.label_holder == Some(caller);
        if player.is_some() && (is_subject || holds_row) {
            return Ok(Ground::Standing);
        }
        let rule = format_args!(
            "a body is in reach only for {SUBJECT_TICKS_MAX} ticks of its player's press or touch, or for a write to a row held under `body-rows`"
        );
        Err(no_reach(catalog, caller, deed, root, rule))
    }

    /// Which of an entity's two ids the caller may give: the spawner's, or the declarer's.
    pub(super) fn naming_role(
        &self,
        catalog: &Catalog,
        caller: ModId,
        entity: EntityId,
    ) -> Result<usize, Refusal> {
        let root = self.root_of(entity)?;
        let role =
            [root.maker, declarer_of(catalog, root)].iter().position(|&it| it == Some(caller));
        role.ok_or_else(|| {
            no_reach(
                catalog,
                caller,
                "name",
                root,
                format_args!("it must spawn the entity or declare its archetype"),
            )
        })
    }

    pub(super) fn may_remove(
        &self,
        catalog: &Catalog,
        caller: ModId,
        entity: EntityId,
    ) -> Result<(), Refusal> {
        let root = self.root_of(entity)?;
        if !self.entities.node(entity).is_root() {
            refuse!(Declined, "a part cannot be despawned by itself; despawn its instance");
        }
        if root.maker == Some(caller) || is_granted(catalog, caller, root, Verb::Remove) {
            return Ok(());
        }
        Err(no_reach(
            catalog,
            caller,
            "despawn",
            root,
            format_args!(
                "only its spawner may, or a `remove` grant, and no grant reaches a player's body"
            ),
        ))
    }
}

pub(super) fn declarer_of(catalog: &Catalog, root: &Entity) -> Option<ModId> {
    if let EntityKind::Instance(archetype) = root.kind {
        Some(catalog.archetypes[archetype as usize].owner)
    } else {
        None
    }
}

pub(crate) fn require_gamemode(
    catalog: &Catalog,
    caller: ModId,
    code: ErrorCode,
) -> Result<(), Refusal> {
    let caller_id = &catalog[caller].id;
    match catalog.gamemode {
        Some(gamemode) if gamemode == caller => Ok(()),
        Some(gamemode) => Err(Refusal::new(
            code,
            format_args!(
                "only the gamemode may do this, and that is {}, not {caller_id}",
                catalog[gamemode].id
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

fn is_granted(catalog: &Catalog, caller: ModId, root: &Entity, verb: Verb) -> bool {
    let Some(owner) = root.maker.filter(|_| !matches!(root.kind, EntityKind::Body(Some(_)))) else {
        return false;
    };
    catalog.grants.iter().any(|grant| {
        grant.to == caller
            && grant.verbs.contains(&verb)
            && grant.over.is_none_or(|over| over == owner)
    })
}

fn no_reach(
    catalog: &Catalog,
    caller: ModId,
    deed: &str,
    root: &Entity,
    rule: fmt::Arguments<'_>,
) -> Refusal {
    let owner = root.maker.map_or("the host", |owner| &catalog[owner].id);
    refusal!(Declined, "{} may not {deed} an entity of {owner}: {rule}", catalog[caller].id)
}
