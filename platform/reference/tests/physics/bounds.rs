//! What holds for any input: no allocation, no panic, finite answers, and the same ones every time.

use std::ops::ControlFlow;

use allocation_counter::measure;
use fastrand::Rng;
use pipit_core::math::{Pose, Quat, Shape, Vec3};
use pipit_core::platform::{
    Capacity, Collider, EntityId, Model, Object, Physics, Ray, Report, SceneId, Scenes,
};
use pipit_reference::World;

use crate::gltf_files::{Gltf, PATH, Triangle, block, terrain};
use crate::yard::{TICK, Yard, cuboid, v};

const ENTITIES: u32 = 32;
const BODIES: u32 = 4;
const EXTENT: f32 = Capacity::EXTENT_MAX;

/// Checks each answer, and folds it into a hash.
#[derive(Default)]
struct Digest(u64);

impl Digest {
    fn word(&mut self, word: u32) {
        self.0 = (self.0 ^ u64::from(word)).wrapping_mul(0x0100_0000_01b3).rotate_left(7);
    }

    fn vector(&mut self, vector: Vec3) {
        assert!(vector.is_finite());
        // Adding zero makes the two zeros one.
        [vector.x, vector.y, vector.z].into_iter().for_each(|it| self.word((it + 0.0).to_bits()));
    }

    fn object(&mut self, object: Object) {
        self.word(if let Object::Entity(entity) = object { entity.index } else { u32::MAX });
    }
}

impl Report for Digest {
    fn moved(&mut self, body: EntityId, at: Vec3) {
        assert!(at.x.abs().max(at.y.abs()).max(at.z.abs()) <= EXTENT);
        self.word(body.index);
        self.vector(at);
    }

    fn touched(&mut self, a: Object, b: Object, point: Vec3) {
        self.parted(a, b);
        self.vector(point);
    }

    fn parted(&mut self, a: Object, b: Object) {
        assert_ne!(a, b);
        self.object(a);
        self.object(b);
    }
}

/// Draws inputs that favour the extremes, and exact coincidences.
struct Dice(Rng);

impl Dice {
    fn size(&mut self) -> f32 {
        let odd = [1e-45, 1e-30, 1e-12, 1e-7, 1e-3, 0.4, 0.5, 1.0, 2.0, 1e3, 1e5, EXTENT];
        let picked = odd[self.0.u32(..12) as usize];
        if self.0.bool() { picked } else { 0.01 + self.0.f32() * 3.0 }
    }

    fn vector(&mut self) -> Vec3 {
        [(); 3].map(|()| self.size() * f32::from(self.0.i8(-1..=1))).into()
    }

    fn pose(&mut self) -> Pose {
        let (Vec3 { x, y, z }, w) = (self.vector(), self.size());
        let turned = Quat { x, y, z, w }.normalized().filter(|_| self.0.bool());
        Pose { position: self.vector(), rotation: turned.unwrap_or(Quat::IDENTITY) }
    }

    fn shape(&mut self) -> Shape {
        match self.0.u8(..4) {
            0 => Shape::Box { size: v(self.size(), self.size(), self.size()) },
            1 => Shape::Sphere { radius: self.size() },
            2 => Shape::Capsule { radius: self.size(), length: self.size() },
            _ => Shape::Cylinder { radius: self.size(), height: self.size() },
        }
    }

    fn collider(&mut self) -> Collider {
        let scene = Model::Scene(SceneId(self.0.u32(..3)));
        let mut collider =
            Collider::solid(if self.0.u8(..4) == 0 { scene } else { Model::Shape(self.shape()) });
        collider.blocks_bodies = self.0.bool();
        collider.blocks_rays = self.0.bool();
        collider.reports_contacts = self.0.bool();
        collider
    }

    fn shards(&mut self) -> Vec<Triangle> {
        (0..12).map(|_| [(); 3].map(|()| self.vector()).map(|at| [at.x, at.y, at.z])).collect()
    }
}

fn open(dice: &mut Dice) -> World {
    let mut world = World::default();
    world.open(&Capacity::new(ENTITIES, BODIES, 96)).unwrap();
    let map = if dice.0.bool() { dice.shards() } else { terrain(8, 1.0, |x, z| x * z / 9.0) };
    world.load_map(dice.0.bool().then_some(PATH), &Gltf::of(&map).files()).unwrap();
    let scenes = [dice.shards(), block([-1.0; 3], [1.0; 3]), vec![[[0.0; 3]; 3]]];
    for (scene, triangles) in (0..).zip(scenes) {
        world.load_scene(SceneId(scene), PATH, &Gltf::of(&triangles).files()).unwrap();
    }
    world
}

fn play(world: &mut World, dice: &mut Dice, digest: &mut Digest) {
    let mut is_live = [false; ENTITIES as usize];
    for _ in 0..400 {
        let entity = EntityId { index: dice.0.u32(..ENTITIES), generation: 0 };
        let is_live = &mut is_live[entity.index as usize];
        match (std::mem::replace(is_live, true), dice.0.u8(..8)) {
            (false, _) if entity.index < BODIES => world.add_body(entity, dice.vector()),
            (false, _) => world.add_collider(entity, &dice.collider(), dice.pose()),
            (true, 0) => {
                world.remove(entity);
                *is_live = false;
            }
            (true, 1..4) if entity.index < BODIES => world.steer(entity, dice.vector()),
            (true, 1..5) => world.set_pose(entity, dice.pose()),
            (true, 5) => {
                let direction = dice.vector().normalized().unwrap_or(Vec3::UP);
                let ray = Ray::new(dice.vector(), direction, dice.size());
                if let Some(hit) = world.raycast(&ray) {
                    assert!((0.0..=ray.distance_max).contains(&hit.distance));
                    assert!((hit.normal.length() - 1.0).abs() < 1e-4);
                    digest.vector(hit.normal * hit.distance);
                }
            }
            (true, 6) => world.overlap(&dice.shape(), dice.pose(), &mut |object| {
                digest.object(object);
                ControlFlow::Continue(())
            }),
            (true, _) => world.step(dice.size(), digest),
        }
        world.step(TICK, digest);
    }
}

/// Plays each seed on a small stack, with the heap watched, and hashes all that it said.
fn digest_of(seeds: std::ops::Range<u64>) -> u64 {
    let mut digest = Digest::default();
    for seed in seeds {
        let thread = std::thread::Builder::new().name(format!("seed {seed}")).stack_size(48 << 10);
        let game = move || {
            let mut dice = Dice(Rng::with_seed(seed));
            let mut world = open(&mut dice);
            let heap = measure(|| play(&mut world, &mut dice, &mut digest));
            assert_eq!(heap.count_total, 0);
            digest
        };
        digest = thread.spawn(game).unwrap().join().unwrap();
    }
    digest.0
}

/// The hash changes with any change of behaviour, but must never differ between builds or targets.
#[test]
fn random_play_allocates_nothing_and_is_the_same_everywhere() {
    assert_eq!(digest_of(0..12), 15_521_629_268_408_127_524);
}

#[test]
fn memory_follows_the_capacity_and_all_comes_back() {
    for (capacity, bytes_max) in
        [(Capacity::new(64, 4, 64), 12 << 10), (Capacity::new(16_384, 128, 4096), 2500 << 10)]
    {
        let mut world = World::default();
        // Not the peak, which is the trial allocation that `open` makes first.
        let held = measure(|| world.open(&capacity).unwrap()).bytes_current;
        println!("{capacity:?} takes {held} bytes");
        assert!(held <= bytes_max);
        assert_eq!(measure(|| world.close()).bytes_current, -held);
    }
}

#[test]
fn bodies_that_are_all_costly_share_the_steps_evenly() {
    let mut yard = Yard::flat();
    (0..50).for_each(|_| _ = yard.solid(cuboid(99.0, 1.0, 99.0), Vec3::UP * 0.5));
    let bodies = [(); 4].map(|()| yard.body(Vec3::UP * 1.9));
    bodies.iter().for_each(|&body| yard.world.steer(body, v(12.5, 0.0, 0.0)));
    yard.run(60);
    for body in bodies {
        let metres = yard.position(body).x;
        assert!((2.0..12.0).contains(&metres) && (metres - yard.position(bodies[0]).x).abs() < 0.5);
    }
}
