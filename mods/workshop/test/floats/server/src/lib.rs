//! Does what floating-point units disagree about, and logs every bit of the outcome.

mod declared {
    ironlark::declares!("../mod.toml");
}

use std::hint::black_box;

use ironlark::server::prelude::*;

state! {
    static ORBIT: f32 = 0.1;
}

struct Floats;

#[hooks("../mod.toml")]
impl ServerMod for Floats {
    async fn init() {
        // x86 and ARM give these NaNs different signs, and pass on different payloads.
        let [zero, one, signalling] = black_box([0.0, 1.0, f32::from_bits(0xff80_1234)]);
        let nans = [zero / black_box(zero), (-one).sqrt(), signalling + one, signalling.floor()];
        log::info!("nans {:08x?}", nans.map(f32::to_bits));
        log::info!("wide nan {:016x}", f64::from(black_box(signalling)).to_bits());

        // A unit that flushes to zero, fuses, or rounds twice would differ on these.
        let [tiny, third, half] = black_box([f32::MIN_POSITIVE, 1.0 / 3.0, 2.5]);
        let rounded = [tiny / 3.0, third * 3.0 - one, half.round_ties_even(), third.sqrt()];
        log::info!("rounded {:08x?}", rounded.map(f32::to_bits));
        let [large, odd] = black_box([u64::MAX - (1 << 39), (1 << 53) + 1]);
        log::info!("converted {:08x} {:016x}", (large as f32).to_bits(), (odd as f64).to_bits());

        let nowhere = Vec3::new(nans[0], 0.0, 0.0);
        log::info!(
            "a ray from nowhere hits: {}",
            spatial::raycast(nowhere, nowhere, one).await.is_some()
        );
    }

    /// The logistic map doubles any error with each tick, and the host's physics works on the result.
    async fn on_tick(_: Context, dt: f32) {
        let orbit = 3.99 * ORBIT.get() * (1.0 - ORBIT.get());
        ORBIT.update(|last| *last = orbit);
        let at =
            SpawnPoint { position: Vec3::new(orbit, 0.6 + dt, orbit.sqrt()), yaw: orbit * 7.0 };
        let Ok(pebble) = Entity::spawn(declared::archetype::Pebble, at).await else { return };
        let (eye, towards) = (Vec3::new(3.0, 2.0, 3.0), Vec3::new(orbit - 3.0, -1.3, -2.3));
        if let Some(hit) = spatial::raycast(eye, towards, 99.0).await {
            log::info!(
                "hit {:08x?}",
                [hit.distance, hit.normal.x, hit.position.z].map(f32::to_bits)
            );
        }
        if orbit < 0.97 {
            pebble.despawn().await.ok();
        }
    }

    async fn on_contact(_: Context, _: Target, _: PhysicsObject, point: Vec3, _: ContactEdge) {
        log::info!("touch {:08x?}", [point.x, point.y, point.z].map(f32::to_bits));
    }
}

export_server!(Floats);
