//! The core's physics traits, over the engine's callbacks.

pub(crate) mod answers;
#[cfg(feature = "reference-physics")]
mod meshes;
mod pairs;
pub(crate) mod table;

use core::cell::Cell;

use pipit_core::math::{Pose, Rgba, Shape, Transform, Vec3};
use pipit_core::platform::{
    AssetError, Capacity, Collider, Content, EntityId, Model, Part, PartId, Physics, Ray, RayHit,
    Report, SceneId, Scenes, UNPRICED_QUERY_FUEL,
};

use super::content::PipitFiles;
use super::journal::PipitSink;
use crate::abi::{self, Lent, Text, call, require};
use crate::status::{Error, Result};
use answers::{Found, PipitFound, PipitReport};
use pairs::Pairs;
pub(super) use table::PipitPhysics;
use table::{PipitCapacity, PipitCollider, PipitPart, PipitRay, PipitRayHit};

pub(super) struct EnginePhysics {
    table: PipitPhysics,
    /// While a world with `load_mesh` is open.
    #[cfg(feature = "reference-physics")]
    models: Option<pipit_reference::Models>,
    /// While a world with `reports_near` is open.
    pairs: Option<Pairs>,
    /// A wrong answer, which the call that asked for it will return.
    pub(super) complaint: Cell<Option<&'static str>>,
}

impl EnginePhysics {
    pub(super) fn new(physics: PipitPhysics) -> Result<Self> {
        require!(physics: open, close);
        if physics.load_mesh.is_none() {
            require!(physics: load_map, load_scene);
        } else if physics.load_map.is_some() || physics.load_scene.is_some() {
            return Err(Error::Conflict(
                "`physics.load_mesh` stands in for `load_map` and `load_scene`; leave those null",
            ));
        } else if !cfg!(feature = "reference-physics") {
            return Err(Error::NoGltf);
        }
        require!(physics: forget_from, add_collider, add_body);
        require!(physics: set_pose, remove, step, raycast, overlap);
        Ok(Self {
            table: physics,
            #[cfg(feature = "reference-physics")]
            models: None,
            pairs: None,
            complaint: Cell::new(None),
        })
    }

    fn accept<T>(&self, answer: T, is_sound: bool, complaint: &'static str) -> Option<T> {
        if !is_sound {
            self.complaint.set(Some(complaint));
        }
        is_sound.then_some(answer)
    }
}

impl Physics for EnginePhysics {
    fn open(&mut self, capacity: &Capacity) -> Result<(), AssetError> {
        self.pairs = self.table.reports_near.then(|| Pairs::new(capacity)).transpose()?;
        #[cfg(feature = "reference-physics")]
        {
            self.models = self.table.load_mesh.map(|_| pipit_reference::Models::new(capacity));
        }
        let Capacity { entities, bodies, contacts, owners, scene_bytes, triangles, .. } = *capacity;
        let size = size_of::<PipitCapacity>();
        let capacity =
            PipitCapacity { size, entities, bodies, contacts, owners, scene_bytes, triangles };
        abi::verdict(call!(self.table, open(&capacity)))
    }

    fn close(&mut self) {
        call!(self.table, close());
        self.pairs = None;
        #[cfg(feature = "reference-physics")]
        self.models.take();
    }

    fn add_collider(&mut self, entity: EntityId, collider: &Collider, pose: Pose) {
        self.pairs.iter_mut().for_each(|pairs| pairs.add(entity, Some(collider)));
        let Collider { model, owner, blocks_bodies, blocks_rays, reports_contacts, .. } = *collider;
        let (size, model) = (size_of::<PipitCollider<'_>>(), &model.into());
        let collider =
            PipitCollider { size, model, owner, blocks_bodies, blocks_rays, reports_contacts };
        call!(self.table, add_collider(entity.into(), &collider, &pose.into()));
    }

    fn add_body(&mut self, entity: EntityId, position: Vec3) {
        self.pairs.iter_mut().for_each(|pairs| pairs.add(entity, None));
        call!(self.table, add_body(entity.into(), position.into()));
    }

    fn set_pose(&mut self, entity: EntityId, pose: Pose) {
        call!(self.table, set_pose(entity.into(), &pose.into()));
    }

    fn steer(&mut self, entity: EntityId, velocity: Vec3) {
        call!(self.table, steer(entity.into(), velocity.into()));
    }

    fn remove(&mut self, entity: EntityId) {
        self.pairs.iter_mut().for_each(|pairs| pairs.remove(entity));
        call!(self.table, remove(entity.into()));
    }

    fn step(&mut self, seconds: f32, report: &mut dyn Report) {
        let report = PipitReport(Lent::new((report, self.pairs.as_mut())));
        call!(self.table, step(seconds, &report));
        if let (report, Some(pairs)) = report.0.finish() {
            pairs.end_step(report);
        }
    }

    fn raycast(&mut self, &Ray { origin, direction, distance_max, .. }: &Ray) -> Option<RayHit> {
        let (size, origin, direction) = (size_of::<PipitRay>(), origin.into(), direction.into());
        let ray = PipitRay { size, origin, direction, distance_max };
        let mut hit = PipitRayHit { size: size_of::<PipitRayHit>(), ..PipitRayHit::default() };
        call!(self.table, raycast(&ray, &mut hit)).filter(|&is_hit| is_hit)?;
        let hit = RayHit::new(hit.object.into(), hit.distance, hit.normal.into());
        let is_finite = hit.distance.is_finite() && hit.normal.is_finite();
        self.accept(hit, is_finite, "`physics.raycast` gave a hit that is not finite")
    }

    fn overlap(&mut self, shape: &Shape, pose: Pose, found: Found<'_>) {
        let found = PipitFound(Lent::new(Some(found)));
        call!(self.table, overlap(&Model::Shape(*shape).into(), &pose.into(), &found));
        found.0.finish();
    }

    fn last_query_fuel(&self) -> u64 {
        call!(self.table, last_query_fuel()).unwrap_or(UNPRICED_QUERY_FUEL)
    }

    fn save(&self, out: &mut dyn FnMut(&[u8])) {
        PipitSink::lend(out, |sink| call!(self.table, save(sink)));
    }

    fn resume(&mut self, saved: &[u8]) -> Result<bool, AssetError> {
        let mut knows_contacts = false;
        abi::verdict(call!(self.table, resume(saved.into(), &mut knows_contacts)))?;
        Ok(knows_contacts && self.pairs.is_none())
    }
}

impl Scenes for EnginePhysics {
    fn load_map(&mut self, path: Option<&str>, content: &dyn Content) -> Result<(), AssetError> {
        #[cfg(feature = "reference-physics")]
        if let Some(models) = &mut self.models {
            return meshes::load(&self.table, models, None, path, content);
        }
        let path = path.map(Text::new);
        abi::verdict(PipitFiles::lend(content, |files| {
            call!(self.table, load_map(Text::or_null(&path), files))
        }))
    }

    fn load_scene(
        &mut self,
        scene: SceneId,
        path: &str,
        content: &dyn Content,
    ) -> Result<(), AssetError> {
        #[cfg(feature = "reference-physics")]
        if let Some(models) = &mut self.models {
            return meshes::load(&self.table, models, Some(scene), Some(path), content);
        }
        let path = Text::new(path);
        abi::verdict(PipitFiles::lend(content, |files| {
            call!(self.table, load_scene(scene.0, path.as_ptr(), files))
        }))
    }

    fn forget_from(&mut self, first: SceneId) {
        #[cfg(feature = "reference-physics")]
        self.models.iter_mut().for_each(|models| models.forget_from(first));
        call!(self.table, forget_from(first.0));
    }

    fn part(&self, scene: SceneId, from: PartId, path: &str) -> Option<Part> {
        #[cfg(feature = "reference-physics")]
        if let (Some(models), None) = (&self.models, self.table.part) {
            return models.part(scene, from, path);
        }
        let mut part = PipitPart {
            size: size_of::<PipitPart>(),
            id: PartId::ROOT.0,
            transform: Transform::IDENTITY.into(),
            color: Rgba::WHITE.into(),
            has_mesh: false,
        };
        // A path that was cut to fit could name another part.
        let path = Text::whole(path)?;
        call!(self.table, part(scene.0, from.0, path.as_ptr(), &mut part))
            .filter(|&is_found| is_found)?;
        let part = Part::new(
            PartId(part.id),
            part.transform.into(),
            part.has_mesh.then(|| part.color.into()),
        );
        let Transform { translation, rotation, scale } = part.transform;
        let is_finite = translation.is_finite()
            && rotation.is_finite()
            && scale.is_finite()
            && part.color.is_none_or(Rgba::is_finite);
        self.accept(part, is_finite, "`physics.part` gave a part that is not finite")
    }
}
