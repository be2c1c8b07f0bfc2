//! Any bytes as a map and as a scene, with a player who walks about on what loads.
#![no_main]

use pipit_core::Aim;
use pipit_core::math::Vec3;
use pipit_fuzz::content::load;

const MANIFEST: &[u8] =
    b"mod.version = '0.1.0'\ndeclares.archetype = [{ id = 'x', scene = 'x.glb' }]";

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    load(
        &[("mod.toml", MANIFEST), ("map.toml", b"map.gltf = 'x.glb'"), ("x.glb", bytes)],
        |session, platform| {
            let player = session.join(platform, "ada", None).unwrap();
            session.set_aim(player, Some(Aim::new(Vec3::UP, Vec3::new(1.0, -1.0, 0.0))));
            for _ in 0..4 {
                session.step(platform, 0);
                session.steer(platform, player, Vec3::ONE);
            }
        },
    );
});
