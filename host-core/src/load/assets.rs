//! Hands maps, scenes and sounds to the platform, and numbers what each admitted mod declares.

use alloc::{collections::BTreeMap, format, string::String, vec, vec::Vec};

use super::{Draft, LoadError};
use crate::Diagnostic;
use crate::catalog::{self, ModId, NameKind};
use crate::content::{Archetype, Form, Grant, Installed, MapFile, SpawnPoint, Verb, find_sound};
use crate::math::Rgba;
use crate::platform::{
    Asset, Collider, Environment, Look, Model, PartId, SceneId, Services, SoundId,
};

impl Draft {
    /// The map that the configuration names, or else the first, and its mod's place among the mods.
    pub(super) fn chosen_map(&self) -> Option<(usize, &Installed, &MapFile)> {
        let named = self.options.config.map.as_ref();
        let mods = self.mods.iter().enumerate();
        mods.filter(|(_, it)| named.is_none_or(|named| *named == it.id))
            .find_map(|(index, it)| Some((index, it, it.map.as_ref()?)))
    }

    /// The chosen map, or else the first that loads, or else flat ground.
    pub(super) fn load_map(&mut self, services: &mut Services<'_>) -> Result<(), LoadError> {
        self.catalog.spawn_points = vec![SpawnPoint::FALLBACK];
        let is_named = self.options.config.map.is_some();
        if let Some((index, installed, map)) = self.chosen_map() {
            let path = format!("{}/{}", installed.folder, map.gltf);
            match services
                .physics
                .load_map(Some(&path), services.content)
                .map_err(|cause| Diagnostic::new(&path, cause))
            {
                Ok(()) => {
                    services.ui.load(
                        &Asset::Map { path: Some(&path), environment: map.environment },
                        services.content,
                    );
                    let id = installed.id.clone();
                    if !map.spawn_points.is_empty() {
                        self.catalog.spawn_points = map.spawn_points.clone();
                    }
                    self.map = Some(id);
                    return Ok(());
                }
                Err(cause) if is_named => return Err(LoadError::Content(cause)),
                Err(cause) => {
                    self.mods[index].map = None;
                    let id = self.mods[index].id.clone();
                    self.skip(services, Some(&id), &cause);
                }
            }
        }
        services
            .physics
            .load_map(None, services.content)
            .map_err(|cause| LoadError::Content(Diagnostic::new("flat ground", cause)))?;
        services.ui.load(
            &Asset::Map { path: None, environment: Environment::default() },
            services.content,
        );
        Ok(())
    }

    /// Admits a mod if all of its sounds and scenes load.
    pub(super) fn admit(&mut self, services: &mut Services<'_>, index: usize) {
        let id = self.mods[index].id.clone();
        if self.skipped.contains(&id) {
            return;
        }
        let loaded = self
            .load_sounds(services, index)
            .and_then(|sounds| Ok((sounds, self.load_archetypes(services, index)?)));
        let (sounds, archetypes) = match loaded {
            Ok(loaded) => loaded,
            Err(cause) => return self.skip(services, Some(&id), &cause),
        };

        let (catalog, installed) = (&mut self.catalog, &self.mods[index]);
        let owner = catalog.add_mod(id, self.options.config.muted_mods.contains(&installed.id));
        self.admitted.push(index);
        for (name, facts) in installed.manifest.sounds.iter().zip(sounds) {
            let sound = catalog.declare(owner, NameKind::Sound, name, facts);
            catalog.sounds.push(sound);
        }
        for (declared, facts) in installed.manifest.archetypes.iter().zip(archetypes) {
            let archetype = catalog.declare(owner, NameKind::Archetype, &declared.name, facts);
            catalog.archetypes.push(archetype);
        }
        for declared in &installed.protocol.signals {
            let facts = catalog::Signal {
                audience: declared.audience,
                keeps_newest: declared.keeps_newest,
            };
            let signal = catalog.declare(owner, NameKind::Signal, &declared.name, facts);
            catalog.signals.push(signal);
        }
        for name in &installed.protocol.requests {
            let facts = catalog::Request { answerers: vec![owner] };
            let request = catalog.declare(owner, NameKind::Request, name, facts);
            catalog.requests.push(request);
        }
    }

    fn load_sounds(
        &mut self,
        services: &mut Services<'_>,
        index: usize,
    ) -> Result<Vec<catalog::Sound>, Diagnostic> {
        let count = self.mods[index].manifest.sounds.len();
        let load = |sound| match self.load_sound(services, index, sound) {
            Err(cause) if self.is_joiner() => {
                self.warn(
                    services,
                    format_args!("a sound will be silent on this machine: {cause}"),
                );
                Ok(catalog::Sound { id: None, ticks: 0 })
            }
            loaded => loaded,
        };
        (0..count).map(load).collect()
    }

    fn load_sound(
        &mut self,
        services: &mut Services<'_>,
        index: usize,
        sound: usize,
    ) -> Result<catalog::Sound, Diagnostic> {
        let (installed, tick_rate) = (&self.mods[index], self.catalog.limits.tick_rate);
        let (path, info) =
            find_sound(services.content, &installed.folder, &installed.manifest.sounds[sound])?;
        let id = SoundId(self.sound_count);
        services
            .audio
            .load(id, &path, &info, services.content)
            .map_err(|cause| Diagnostic::new(&path, cause))?;
        self.sound_count += 1;
        Ok(catalog::Sound {
            id: Some(id),
            ticks: (info.frames * u64::from(tick_rate)).div_ceil(info.sample_rate.into()),
        })
    }

    fn load_archetypes(
        &mut self,
        services: &mut Services<'_>,
        index: usize,
    ) -> Result<Vec<catalog::Archetype>, Diagnostic> {
        let installed = &self.mods[index];
        let mut scenes = BTreeMap::new();
        let mut archetypes = Vec::new();
        for declared in &installed.manifest.archetypes {
            archetypes.push(match &declared.form {
                &Form::Shape(shape, color) => index_archetype(declared, Model::Shape(shape), color),
                Form::Scene(file) => {
                    let scene = *scenes.entry(file).or_insert(SceneId(self.scene_count));
                    if scene.0 == self.scene_count {
                        let path = format!("{}/{file}", installed.folder);
                        services
                            .physics
                            .load_scene(scene, &path, services.content)
                            .map_err(|cause| Diagnostic::new(&path, cause))?;
                        services.ui.load(&Asset::Scene { scene, path: &path }, services.content);
                        self.scene_count += 1;
                    }
                    // A scene that is still streaming in is taken to have a mesh.
                    let color = services
                        .physics
                        .part(scene, PartId::ROOT, "")
                        .map_or(Some(Rgba::WHITE), |root| root.color);
                    index_archetype(declared, Model::Scene(scene), color)
                }
            });
        }
        Ok(archetypes)
    }

    /// Settles what concerns several mods: the gamemode, the body rows, the grants and the mix.
    pub(super) fn number(&mut self, services: &mut Services<'_>) {
        let config = self.options.config.clone();
        self.catalog.gamemode = self.gamemode.as_ref().and_then(|id| self.catalog.find_mod(id));
        self.catalog.gains = if config.is_audio_enabled { config.gains } else { [0.0; 4] };

        for owner in (0..self.admitted.len() as u16).map(ModId) {
            if !self.mods[self.admitted[usize::from(owner.0)]].manifest.wants_body_label {
                continue;
            }
            let holder = *self.catalog.label_holder.get_or_insert(owner);
            if holder != owner {
                let (holder, loser) =
                    (self.catalog[holder].id.clone(), self.catalog[owner].id.clone());
                self.warn(
                    services,
                    format_args!(
                        "{loser} does not get the body row `label`, because {holder} holds it"
                    ),
                );
            }
        }

        for Grant { to, verbs, over } in config.grants {
            let find = |id: String| self.catalog.find_mod(&id).ok_or(id);
            match find(to).and_then(|to| Ok(Grant { to, verbs, over: over.map(find).transpose()? }))
            {
                Ok(grant) => self.catalog.grants.push(grant),
                Err(id) => self.warn(
                    services,
                    format_args!("a grant names {id}, which is not in this session"),
                ),
            }
        }
        let role = self.catalog.gamemode.map(|to| Grant {
            to,
            verbs: vec![Verb::Read, Verb::Remove],
            over: None,
        });
        self.catalog.grants.extend(role);

        for (id, hooks) in &config.disabled_hooks {
            let installed = self.mods.iter().find(|it| it.id == *id);
            let client =
                installed.and_then(|it| it.manifest.halves[crate::Side::Client as usize].as_ref());
            let known: Vec<_> =
                client.iter().flat_map(|half| &half.inputs).map(|(name, _)| name.clone()).collect();
            for hook in hooks.iter().filter(|hook| !known.contains(hook)) {
                self.warn(services, format_args!("`disabled-hooks` names `{hook}`, which is not an input hook of {id} in this session"));
            }
        }
    }
}

fn index_archetype(declared: &Archetype, model: Model, color: Option<Rgba>) -> catalog::Archetype {
    let scene = if let Model::Scene(scene) = model { Some(scene) } else { None };
    let collider = Collider {
        blocks_bodies: declared.solid,
        blocks_rays: declared.solid || declared.interact,
        reports_contacts: declared.contact,
        ..Collider::solid(model)
    };
    catalog::Archetype {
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
