//! Reads a session's map and scenes for a physics that is not Pipit's.

use alloc::vec::Vec;

use pipit_core::platform::{AssetError, Capacity, Content, Part, PartId, SceneId};

use super::{Limits, Parts, Purpose, load};

/// The glTF side of [`Scenes`](pipit_core::platform::Scenes), for a port with its own physics.
///
/// It holds the files to a [`Capacity`] and keeps their parts. The triangles that it gives are the
/// caller's: anticlockwise from the front, with every node's transform applied. Some may have no area.
///
/// ```
/// use pipit_core::platform::{Capacity, SceneId};
/// use pipit_reference::{MemoryContent, Models};
///
/// let mut content = MemoryContent::default();
/// content.insert("empty.gltf", br#"{"asset": {"version": "2.0"}}"#);
///
/// let mut models = Models::new(&Capacity::new(64, 4, 64));
/// assert!(models.load_scene(SceneId(0), "empty.gltf", &content)?.is_empty());
/// # Ok::<(), pipit_core::platform::AssetError>(())
/// ```
pub struct Models {
    limits: Limits,
    map_triangles: u32,
    /// By id: how many triangles each has, and its parts.
    scenes: Vec<(u32, Parts)>,
}

impl Models {
    /// Nothing is loaded yet. Make one in `open`.
    pub fn new(capacity: &Capacity) -> Self {
        let limits = Limits { file_bytes: capacity.scene_bytes, triangles: capacity.triangles };
        Self { limits, map_triangles: 0, scenes: Vec::new() }
    }

    /// The triangles that collide in a map, which replaces the last. Flat ground has none.
    pub fn load_map(
        &mut self,
        path: Option<&str>,
        content: &dyn Content,
    ) -> Result<Vec<[[f32; 3]; 3]>, AssetError> {
        self.map_triangles = 0;
        let Some(path) = path else { return Ok(Vec::new()) };
        let (triangles, _) = load(path, content, Purpose::Map, self.left())?;
        self.map_triangles = triangles.len() as u32;
        Ok(triangles)
    }

    /// The triangles of a scene, which replaces any from that id on. If the physics then refuses
    /// them, [forget](Self::forget_from) the scene.
    pub fn load_scene(
        &mut self,
        scene: SceneId,
        path: &str,
        content: &dyn Content,
    ) -> Result<Vec<[[f32; 3]; 3]>, AssetError> {
        if scene.0 as usize > self.scenes.len() {
            return Err("its id skips one; scenes count up from 0".into());
        }
        self.forget_from(scene);
        self.scenes.try_reserve(1)?;
        let (triangles, parts) = load(path, content, Purpose::Scene, self.left())?;
        self.scenes.push((triangles.len() as u32, parts));
        Ok(triangles)
    }

    /// As [`Scenes::forget_from`](pipit_core::platform::Scenes::forget_from).
    pub fn forget_from(&mut self, first: SceneId) {
        self.scenes.truncate(first.0 as usize);
    }

    /// As [`Scenes::part`](pipit_core::platform::Scenes::part).
    pub fn part(&self, scene: SceneId, from: PartId, path: &str) -> Option<Part> {
        self.scenes.get(scene.0 as usize)?.1.find(from, path)
    }

    fn left(&self) -> Limits {
        let used = self.map_triangles + self.scenes.iter().map(|scene| scene.0).sum::<u32>();
        Limits { triangles: self.limits.triangles - used, ..self.limits }
    }
}
