//! What the collision world's calls cost: typically, and when a mod is as awkward as it can be.

#[path = "../tests/gltf_files/mod.rs"]
mod gltf_files;

use std::hint::black_box;
use std::ops::ControlFlow;

use divan::Bencher;
use fastrand::Rng;
use gltf_files::{Gltf, PATH, terrain};
use pipit_core::math::{Pose, Quat, Shape, Vec3};
use pipit_core::platform::{
    Capacity, Collider, EntityId, Model, Object, Physics, Ray, Report, SceneId, Scenes,
};
use pipit_reference::World;

const COUNTS: [u32; 2] = [100, 10_000];
const ENTITIES: u32 = 16_384;
const BODIES: u32 = 128;
const TICK: f32 = 1.0 / 60.0;
const CRATE: Model = Model::Shape(Shape::Box { size: Vec3::ONE });
const DRUM: Shape = Shape::Cylinder { radius: 1.0, height: 2.0 };

fn main() {
    divan::main();
}

struct Ignore;

impl Report for Ignore {
    fn moved(&mut self, _: EntityId, _: Vec3) {}
    fn touched(&mut self, _: Object, _: Object, _: Vec3) {}
    fn parted(&mut self, _: Object, _: Object) {}
}

fn id(index: u32) -> EntityId {
    EntityId { index, generation: 0 }
}

fn reporting(model: Model) -> Collider {
    let mut collider = Collider::solid(model);
    collider.reports_contacts = true;
    collider
}

fn open(map: Option<&Gltf>) -> World {
    let mut world = World::default();
    world.open(&Capacity::new(ENTITIES, BODIES, 4096)).unwrap();
    world.load_map(map.map(|_| PATH), &map.map(Gltf::files).unwrap_or_default()).unwrap();
    world
}

/// Crates on flat ground, one to every 16 square metres, of which one in ten reports contacts.
struct Field {
    world: World,
    random: Rng,
    width: f32,
}

impl Field {
    fn new(count: u32) -> Self {
        let width = 4.0 * (count as f32).sqrt();
        let mut field = Self { world: open(None), random: Rng::with_seed(1), width };
        for index in 0..count {
            let collider = if index % 10 == 0 { reporting(CRATE) } else { Collider::solid(CRATE) };
            let pose = Pose::at(field.somewhere(0.5));
            field.world.add_collider(id(index), &collider, pose);
        }
        (0..100).for_each(|_| field.world.step(TICK, &mut Ignore));
        field
    }

    fn somewhere(&mut self, y: f32) -> Vec3 {
        Vec3::new(self.random.f32() * self.width, y, self.random.f32() * self.width)
    }

    /// From the eye, a little downwards.
    fn glance(&mut self) -> Ray {
        let origin = self.somewhere(1.6);
        let (x, z) = (self.random.f32() * std::f32::consts::TAU).sin_cos();
        let direction = Vec3::new(x, -0.1, z).normalized().unwrap();
        Ray::new(origin, direction, 100.0)
    }
}

/// Steps with four bodies, which set off from somewhere new every two seconds.
fn bench_walking(bencher: Bencher, mut field: Field) {
    let bodies = [1, 2, 3, 4].map(|back| id(ENTITIES - back));
    for body in bodies {
        let centre = field.somewhere(0.9);
        field.world.add_body(body, centre);
    }
    let mut tick = 0;
    bencher.bench_local(|| {
        for body in bodies.into_iter().filter(|_| tick % 120 == 0) {
            let (Ray { origin, direction, .. }, world) = (field.glance(), &mut field.world);
            world.set_pose(body, Pose::at(origin - Vec3::UP * 0.7));
            world.steer(body, direction * 4.0);
        }
        tick += 1;
        field.world.step(TICK, &mut Ignore);
    });
}

fn visit_overlaps(world: &mut World, shape: &Shape, pose: Pose) {
    world.overlap(shape, pose, &mut |object| {
        black_box(object);
        ControlFlow::Continue(())
    });
}

#[divan::bench_group(sample_size = 1200, sample_count = 100)]
mod typical {
    use super::*;

    #[divan::bench(args = COUNTS)]
    fn step(bencher: Bencher, count: u32) {
        bench_walking(bencher, Field::new(count));
    }

    #[divan::bench(sample_count = 20)]
    fn step_on_hills(bencher: Bencher) {
        let hills = terrain(256, 1.0, |x, z| (x / 3.0).sin() * (z / 3.0).sin() / 2.0 - 0.5);
        let world = open(Some(&Gltf::of(&hills)));
        bench_walking(bencher, Field { world, random: Rng::with_seed(1), width: 100.0 });
    }

    #[divan::bench(args = COUNTS)]
    fn raycast(bencher: Bencher, count: u32) {
        let mut field = Field::new(count);
        // No ray comes twice, or the processor would learn the way through the small world.
        let rays: Vec<_> = (0..120_000).map(|_| field.glance()).collect();
        let mut rays = rays.iter().cycle();
        bencher.bench_local(|| field.world.raycast(rays.next().unwrap()));
    }

    #[divan::bench(args = COUNTS)]
    fn overlap(bencher: Bencher, count: u32) {
        let mut field = Field::new(count);
        bencher.bench_local(|| {
            let pose = Pose::at(field.somewhere(1.0));
            visit_overlaps(&mut field.world, &Shape::Sphere { radius: 3.0 }, pose);
        });
    }

    #[divan::bench(args = COUNTS)]
    fn add_and_remove(bencher: Bencher, count: u32) {
        let mut field = Field::new(count);
        bencher.bench_local(|| {
            let pose = Pose::at(field.somewhere(0.5));
            field.world.add_collider(id(count), &Collider::solid(CRATE), pose);
            field.world.remove(id(count));
        });
    }

    /// Five centimetres at a time, as a door moves.
    #[divan::bench(args = COUNTS)]
    fn set_pose(bencher: Bencher, count: u32) {
        let mut field = Field::new(count);
        let mut places = (0..600).map(|step| Vec3::new(step as f32 / 20.0, 0.5, 20.0)).cycle();
        bencher.bench_local(|| field.world.set_pose(id(1), Pose::at(places.next().unwrap())));
    }
}

#[divan::bench_group(sample_count = 50)]
mod worst {
    use super::*;

    const HEAP: u32 = ENTITIES - BODIES;

    fn in_heap(random: &mut Rng) -> Pose {
        let rotation = Quat { x: 0.1, ..Quat::from_yaw(random.f32()) }.normalized().unwrap();
        Pose { position: Vec3::new(random.f32() / 99.0, 5.0, 0.0), rotation }
    }

    /// Every collider in one place, in a map of thin triangles whose boxes all cover that place,
    /// and every body beside them. All must be tested, and nothing is found to end a search.
    fn heap(model: Model) -> World {
        let sliver = |n| [[-9.0, 0.0, -9.0], [9.0, 9.0, n as f32 / 1e4 - 9.0], [9.0, 9.01, 9.0]];
        let slivers = Gltf::of(&(0..20_000).map(sliver).collect::<Vec<_>>());
        let slivers = slivers.set("/nodes/0/translation", [0.0, -2.5, 0.0]);
        let (mut world, mut random) = (open(Some(&slivers)), Rng::with_seed(1));
        world.load_scene(SceneId(0), PATH, &slivers.files()).unwrap();
        for index in 0..HEAP {
            world.add_collider(id(index), &reporting(model), in_heap(&mut random));
        }
        (HEAP..ENTITIES).for_each(|index| world.add_body(id(index), Vec3::new(1.2, 5.0, 1.2)));
        world
    }

    #[divan::bench(args = ["drums", "scenes"])]
    fn step(bencher: Bencher, kind: &str) {
        let model = if kind == "drums" { Model::Shape(DRUM) } else { Model::Scene(SceneId(0)) };
        let mut world = heap(model);
        let mut speed = 1.0;
        bencher.bench_local(|| {
            speed += 0.01;
            (HEAP..ENTITIES).for_each(|index| world.steer(id(index), Vec3::new(speed, 0.0, 0.0)));
            world.step(TICK, &mut Ignore);
        });
    }

    #[divan::bench]
    fn raycast(bencher: Bencher) {
        let mut world = heap(Model::Shape(DRUM));
        let direction = Vec3::new(-1.0, 0.0, 1.0).normalized().unwrap();
        let ray = Ray::new(Vec3::new(0.0, 5.0, -1.9), direction, 9.0);
        bencher.bench_local(|| world.raycast(&ray));
    }

    #[divan::bench]
    fn overlap(bencher: Bencher) {
        let mut world = heap(Model::Shape(DRUM));
        let pose = Pose { position: Vec3::new(-1.42, 5.0, 1.42), rotation: Quat::IDENTITY };
        bencher.bench_local(|| visit_overlaps(&mut world, &DRUM, pose));
    }

    /// The collider has a contact, in a table that is full.
    #[divan::bench(sample_size = 1, sample_count = 200)]
    fn remove(bencher: Bencher) {
        let mut world = open(None);
        for index in 0..HEAP {
            let pose = Pose::at(Vec3::new(index as f32 * 2.0, 0.5, 0.0));
            world.add_collider(id(index), &reporting(CRATE), pose);
        }
        (0..100).for_each(|_| world.step(TICK, &mut Ignore));
        let mut indices = 0..;
        bencher.bench_local(|| world.remove(id(indices.next().unwrap())));
    }

    #[divan::bench(sample_size = 100)]
    fn add_collider(bencher: Bencher) {
        let (mut world, mut random) = (heap(CRATE), Rng::with_seed(2));
        (0..5000).for_each(|index| world.remove(id(index)));
        let mut indices = 0..;
        bencher.bench_local(|| {
            let entity = id(indices.next().unwrap());
            world.add_collider(entity, &reporting(CRATE), in_heap(&mut random));
        });
    }

    #[divan::bench(sample_size = 100)]
    fn set_pose(bencher: Bencher) {
        let (mut world, mut random) = (heap(CRATE), Rng::with_seed(2));
        bencher.bench_local(|| {
            let pose = in_heap(&mut random);
            let position = pose.position + Vec3::UP * random.f32();
            world.set_pose(id(random.u32(..HEAP)), Pose { position, ..pose });
        });
    }
}
