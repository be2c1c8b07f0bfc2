//! Hands maps, scenes and sounds to the platform, and numbers what each admitted mod declares.

use alloc::{collections::BTreeMap, format, string::String, vec, vec::Vec};
use core::mem;

use super::draft::Draft;
use super::error::LoadError;
use super::steps::Outcome;
use crate::base::Side;
use crate::base::math::Rgba;
use crate::catalog::{ArchetypeFacts, NameKind, RequestFacts, SignalFacts, SoundFacts};
use crate::content::{Archetype, Diagnostic, Geometry, Installed, MapFile, SpawnPoint, find_sound};
use crate::platform::{
    Asset, AssetError, Capacity, Collider, Environment, Guarded, Look, Model, PartId, SceneId,
    Services, SoundId, UNPRICED_QUERY_FUEL, ensure_room,
};

/// One piece of a mod's assets. Sounds and scenes go by their places in the manifest.
#[derive(Clone, Copy)]
pub(super) enum AssetPiece {
    Sound(usize),
    Scene(usize),
    /// The mod's last: it is admitted if all before have loaded.
    Admit,
}

/// What the platform holds of the mod that is loading, which may yet be left out.
#[derive(Default)]
pub(super) struct Pending {
    first_sound: u32,
    first_scene: u32,
    sounds: Vec<SoundFacts>,
    /// By file, since archetypes can share one.
    scenes: BTreeMap<String, SceneId>,
}

impl Pending {
    fn next_sound(&self) -> SoundId {
        SoundId(self.first_sound + self.sounds.iter().filter(|it| it.id.is_some()).count() as u32)
    }

    fn next_scene(&self) -> SceneId {
        SceneId(self.first_scene + self.scenes.len() as u32)
    }

    /// Gives all that it holds, and goes on to the next mod.
    fn keep(&mut self) -> Self {
        let (SoundId(first_sound), SceneId(first_scene)) = (self.next_sound(), self.next_scene());
        mem::replace(self, Self { first_sound, first_scene, ..Self::default() })
    }

    fn forget(&mut self, services: &mut Services<'_>) {
        services.audio.forget_from(SoundId(self.first_sound));
        services.physics.forget_from(SceneId(self.first_scene));
        services.ui.forget_from(SceneId(self.first_scene));
        (self.sounds, self.scenes) = Default::default();
    }
}

/// The platform's answer for a file. The outer error refuses the session, and the inner one the mod.
type Loaded = Result<Result<(), Diagnostic>, LoadError>;

fn judge(path: &str, answer: Result<(), AssetError>) -> Loaded {
    // The platform may have left nothing for the lists and messages that follow.
    ensure_room(0)?;
    match answer {
        Ok(()) => Ok(Ok(())),
        Err(AssetError::Refused(cause)) => Ok(Err(Diagnostic::new(path, cause))),
        Err(AssetError::OutOfMemory) => Err(LoadError::PlatformMemory(path.into())),
    }
}

fn give_map(services: &mut Services<'_>, path: Option<&str>, environment: Environment) -> Loaded {
    let content = &Guarded(services.content);
    let answer = services.physics.load_map(path, content);
    let answer = answer.and_then(|()| services.ui.load(&Asset::Map { path, environment }, content));
    judge(path.unwrap_or("flat ground"), answer)
}

impl Draft {
    pub(super) fn list_assets(&mut self) {
        for (index, Installed { manifest, .. }) in self.mods.iter().enumerate() {
            let archetypes = manifest.archetypes.iter().enumerate();
            let scenes = archetypes.filter(|(_, it)| matches!(it.geometry, Geometry::Scene(_)));
            let sounds = (0..manifest.sounds.len()).map(AssetPiece::Sound);
            let pieces = sounds.chain(scenes.map(|(at, _)| AssetPiece::Scene(at)));
            self.assets.extend(pieces.chain([AssetPiece::Admit]).map(|piece| (index, piece)));
        }
    }

    /// No half has compiled yet, so every server half that is declared gets a share.
    pub(super) fn open_world(&mut self, services: &mut Services<'_>) -> Outcome {
        let servers =
            self.mods.iter().filter(|it| it.manifest.halves[Side::Server as usize].is_some());
        self.catalog.capacity = Capacity::of(&self.catalog.limits, servers.count() as u32);
        services.physics.open(&self.catalog.capacity).map_err(|cause| match cause {
            AssetError::Refused(cause) => LoadError::Physics(cause),
            AssetError::OutOfMemory => LoadError::PlatformMemory("its world".into()),
        })?;
        if services.physics.last_query_fuel() == UNPRICED_QUERY_FUEL {
            let message = format_args!(
                "the physics has no `last_query_fuel`, so mods pay for each ray and overlap as for a dear one"
            );
            self.warn(services, message);
        }
        Ok(())
    }

    /// The map that the configuration names, or else the first, and its mod's place among the mods.
    pub(super) fn chosen_map(&self) -> Option<(usize, &Installed, &MapFile)> {
        let named = self.options.config.map.as_ref();
        let mods = self.mods.iter().enumerate();
        mods.filter(|(_, it)| named.is_none_or(|named| *named == it.id))
            .find_map(|(index, it)| Some((index, it, it.map.as_ref()?)))
    }

    /// Loads the chosen map, or flat ground if there is none. If a map that nobody named is
    /// refused, the next piece tries the next.
    pub(super) fn load_map(&mut self, services: &mut Services<'_>, _: usize) -> Outcome {
        self.catalog.spawn_points = vec![SpawnPoint::FALLBACK];
        let is_named = self.options.config.map.is_some();
        if let Some((index, installed, map)) = self.chosen_map() {
            let path = format!("{}/{}", installed.folder, map.gltf);
            let id = installed.id.clone();
            match give_map(services, Some(&path), map.environment)? {
                Ok(()) => {
                    let points = self.mods[index].map.as_mut().map(|map| &mut map.spawn_points);
                    if let Some(points) = points.filter(|points| !points.is_empty()) {
                        self.catalog.spawn_points = mem::take(points);
                    }
                    self.map = Some(id);
                    return Ok(());
                }
                Err(cause) if is_named => return Err(cause.into()),
                Err(cause) => {
                    self.mods[index].map = None;
                    self.skip(services, Some(&id), &cause)?;
                    self.maps_refused += 1;
                    return Ok(());
                }
            }
        }
        give_map(services, None, Environment::default())??;
        Ok(())
    }

    /// If an asset is refused, its mod is left out, and the platform forgets the rest of that mod's.
    pub(super) fn load_asset(&mut self, services: &mut Services<'_>, piece: usize) -> Outcome {
        let (index, piece) = self.assets[piece];
        let id = self.mods[index].id.clone();
        let loaded = match piece {
            AssetPiece::Admit => {
                self.admit(services, index);
                // Of a mod that is skipped, the map may still be in the session.
                if self.admitted.last() == Some(&index) || self.map.as_ref() == Some(&id) {
                    self.offer(services, index)?;
                    self.identify(services, index)?;
                }
                return Ok(());
            }
            _ if self.skipped.contains(&id) => return Ok(()),
            AssetPiece::Sound(sound) => self.load_sound(services, index, sound)?,
            AssetPiece::Scene(archetype) => self.load_scene(services, index, archetype)?,
        };
        match (loaded, piece) {
            (Ok(()), _) => {}
            (Err(cause), AssetPiece::Sound(_)) if self.is_joiner() => {
                services.audio.forget_from(self.pending.next_sound());
                self.pending.sounds.push(SoundFacts { id: None, ticks: 0 });
                self.warn(
                    services,
                    format_args!("a sound will be silent on this machine: {cause}"),
                );
            }
            (Err(cause), _) => {
                self.pending.forget(services);
                self.skip(services, Some(&id), &cause)?;
            }
        }
        Ok(())
    }

    fn load_sound(&mut self, services: &mut Services<'_>, index: usize, sound: usize) -> Loaded {
        let Installed { folder, manifest, .. } = &self.mods[index];
        let (path, info) = match find_sound(services.content, folder, &manifest.sounds[sound]) {
            Ok(found) => found,
            Err(cause) => return Ok(Err(cause)),
        };
        let (id, tick_rate) = (self.pending.next_sound(), self.catalog.limits.tick_rate);
        let ticks = (info.frames * u64::from(tick_rate)).div_ceil(info.sample_rate.into());
        let answer = services.audio.load(id, &path, &info, &Guarded(services.content));
        let sound = SoundFacts { id: Some(id), ticks };
        Ok(judge(&path, answer)?.map(|()| self.pending.sounds.push(sound)))
    }

    fn load_scene(
        &mut self,
        services: &mut Services<'_>,
        index: usize,
        archetype: usize,
    ) -> Loaded {
        let Installed { folder, manifest, .. } = &self.mods[index];
        let file = match &manifest.archetypes[archetype].geometry {
            Geometry::Scene(file) if !self.pending.scenes.contains_key(file) => file,
            _ => return Ok(Ok(())),
        };
        let (scene, path) = (self.pending.next_scene(), &format!("{folder}/{file}"));
        let content = &Guarded(services.content);
        let answer = services.physics.load_scene(scene, path, content);
        let answer = answer.and_then(|()| services.ui.load(&Asset::Scene { scene, path }, content));
        Ok(judge(path, answer)?.map(|()| _ = self.pending.scenes.insert(file.clone(), scene)))
    }

    /// Admits a mod if all of its sounds and scenes have loaded.
    fn admit(&mut self, services: &mut Services<'_>, index: usize) {
        let id = self.mods[index].id.clone();
        if self.skipped.contains(&id) {
            return;
        }
        let Pending { sounds, scenes, .. } = self.pending.keep();
        let (catalog, installed) = (&mut self.catalog, &self.mods[index]);
        let needs =
            installed.manifest.needs.iter().filter_map(|it| catalog.find_mod(&it.0)).collect();
        let owner = catalog.add_mod(
            (id, format!("{}", installed.manifest.version)),
            self.options.config.muted_mods.contains(&installed.id),
            needs,
        );
        self.admitted.push(index);
        for (name, facts) in installed.manifest.sounds.iter().zip(sounds) {
            let sound = catalog.declare(owner, NameKind::Sound, name, facts);
            catalog.sounds.push(sound);
        }
        for declared in &installed.manifest.archetypes {
            let facts = match &declared.geometry {
                &Geometry::Shape(shape, color) => {
                    index_archetype(declared, Model::Shape(shape), color)
                }
                Geometry::Scene(file) => {
                    // A scene that is still streaming in is taken to have a mesh.
                    let root = services.physics.part(scenes[file], PartId::ROOT, "");
                    let color = root.map_or(Some(Rgba::WHITE), |root| root.color);
                    index_archetype(declared, Model::Scene(scenes[file]), color)
                }
            };
            let archetype = catalog.declare(owner, NameKind::Archetype, &declared.name, facts);
            catalog.archetypes.push(archetype);
        }
        for declared in &installed.protocol.signals {
            let facts =
                SignalFacts { audience: declared.audience, keeps_newest: declared.keeps_newest };
            let signal = catalog.declare(owner, NameKind::Signal, &declared.name, facts);
            catalog.signals.push(signal);
        }
        for name in &installed.protocol.requests {
            let facts = RequestFacts { answerers: vec![owner] };
            let request = catalog.declare(owner, NameKind::Request, name, facts);
            catalog.requests.push(request);
        }
    }
}

fn index_archetype(declared: &Archetype, model: Model, color: Option<Rgba>) -> ArchetypeFacts {
    let scene = if let Model::Scene(scene) = model { Some(scene) } else { None };
    let collider = Collider {
        blocks_bodies: declared.solid,
        blocks_rays: declared.solid || declared.interact,
        reports_contacts: declared.contact,
        ..Collider::solid(model)
    };
    ArchetypeFacts {
        look: color
            .or(scene.map(|_| Rgba::WHITE))
            .map_or(Look::Invisible, |color| Look::Model(model, color)),
        scene,
        color,
        collider: (declared.interact || declared.contact).then_some(collider),
        is_pressable: declared.interact,
        replication: declared.replication,
    }
}
