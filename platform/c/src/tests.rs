//! What the tests in C cannot reach: a panic, and a whole physics behind the callbacks.

use alloc::{string::String, vec::Vec};
use core::ffi::{CStr, c_char, c_void};
use core::mem::MaybeUninit;
use core::ops::ControlFlow;
use core::ptr::null;

use pipit_core::math::{Shape, Vec3};
use pipit_core::platform::*;
use pipit_reference::{MemoryContent, World};

use crate::abi::{self, Lent};
use crate::bytes::PipitBytes;
use crate::host::{PipitHost, enter};
use crate::kit::{PipitKit, PipitOutcome, PipitVerdict, pipit_run_kit};
use crate::math::*;
use crate::memory::Source;
use crate::platform::PipitPlatform;
use crate::platform::content::{PipitFiles, pipit_files_read, pipit_files_size};
use crate::platform::journal::{PipitSink, pipit_sink_write};
use crate::platform::physics::{answers::*, table::*};
use crate::status::{PipitStatus, pipit_error_text};

fn text<'a>(text: *const c_char) -> &'a str {
    // SAFETY: Pipit gave it.
    unsafe { abi::str(text, "text") }.unwrap()
}

#[test]
fn a_panic_is_a_status_and_the_host_stays_shut() {
    let host = Some(&PipitHost::new(Source::Callbacks));
    assert_eq!(enter(host, |_| panic!("a bug in tick {}", 7)), PipitStatus::Panic);
    assert_eq!(enter(host, |_| Ok(())), PipitStatus::Panic);
    assert!(text(pipit_error_text(host, PipitStatus::Panic as u32)).ends_with("a bug in tick 7"));
}

#[test]
fn a_panic_under_a_callback_waits_for_the_callback_to_return() {
    let (host, mut inner) = (Some(&PipitHost::new(Source::Callbacks)), PipitStatus::Ok);
    let outer = enter(host, |_| {
        let lent = Lent::new(());
        inner = lent.enter(|()| panic!("a bug in a report"));
        lent.finish();
        Ok(())
    });
    assert_eq!([inner, outer], [PipitStatus::Panic; 2]);
    assert!(text(pipit_error_text(host, outer as u32)).ends_with("a bug in a report"));
}

#[test]
fn a_second_thread_is_kept_out_of_what_a_callback_is_lent() {
    let lent = Lent::new(0);
    let add = |count: &mut u32| {
        *count += 1;
        Ok(())
    };
    let from_another_thread =
        || std::thread::scope(|scope| scope.spawn(|| lent.enter(add)).join().unwrap());
    let outer = lent.enter(|_| {
        assert_eq!(from_another_thread(), PipitStatus::Busy);
        Ok(())
    });
    assert_eq!([outer, from_another_thread()], [PipitStatus::Ok; 2]);
    assert_eq!(lent.finish(), 1);
}

#[test]
fn the_headers_version_is_the_packages() {
    let number = crate::version::pipit_version();
    let version =
        alloc::format!("{}.{}.{}", number / 1_000_000, number / 1000 % 1000, number % 1000);
    assert_eq!(version, env!("CARGO_PKG_VERSION"));
}

#[test]
fn text_is_cut_between_characters() {
    let mut buffer = [0xff; 5];
    abi::write_text(&mut buffer, format_args!("{}{}{}", "ab", "€", "c"));
    assert_eq!(CStr::from_bytes_until_nul(&buffer), Ok(c"ab"));
}

/// The kit holds the reference physics to the traits through every conversion of the boundary.
#[test]
fn the_reference_physics_passes_the_kit_from_behind_the_callbacks() {
    extern "C" fn keep(user: *mut c_void, outcome: &PipitOutcome) {
        state::<Vec<(PipitVerdict, String)>>(user)
            .push((outcome.verdict, text(outcome.text).into()));
    }

    let (mut world, mut outcomes) = (World::default(), Vec::<(PipitVerdict, String)>::new());
    let physics = table(&raw mut world);
    // SAFETY: a kit may be all zeros, and all that is pointed to outlives the call.
    let status = unsafe {
        let (size, user) = (size_of::<PipitKit>(), (&raw mut outcomes).cast());
        let kit = PipitKit { size, user, outcome: Some(keep), ..core::mem::zeroed() };
        pipit_run_kit(Some(&PipitHost::new(Source::Callbacks)), &platform(&physics), &kit)
    };
    assert_eq!(status, PipitStatus::Ok);
    let excuses = ["no audio", "no `Heap`", "no file is listed"];
    outcomes.retain(|(_, text)| !excuses.iter().any(|excuse| text.contains(excuse)));
    assert!(outcomes.len() > 50);
    for (verdict, text) in outcomes {
        assert_eq!(verdict, PipitVerdict::Passed, "{text}");
    }
}

#[cfg(feature = "save")]
#[test]
fn a_physics_saves_and_resumes_through_its_callbacks() {
    /// A world with one body, behind callbacks that `change` may alter.
    fn with_world<T>(change: fn(&mut PipitPhysics), body: impl FnOnce(&mut dyn Physics) -> T) -> T {
        let mut world = World::default();
        let mut table = table(&raw mut world);
        change(&mut table);
        // SAFETY: the world outlives the port.
        let mut port = unsafe { crate::platform::Port::new(&platform(&table)) }.unwrap();
        let physics = port.services().physics;
        physics.open(&Capacity::new(4, 1, 4)).unwrap();
        physics.add_body(EntityId { index: 0, generation: 0 }, Vec3::UP);
        body(physics)
    }
    let save = |physics: &mut dyn Physics| {
        let mut saved = Vec::new();
        physics.save(&mut |bytes| saved.extend(bytes));
        saved
    };
    let saved: Vec<u8> = with_world(
        |_| {},
        |physics| {
            physics.steer(EntityId { index: 0, generation: 0 }, Vec3::new(1.0, 0.0, 0.0));
            save(physics)
        },
    );
    with_world(
        |_| {},
        |physics| {
            assert_ne!(save(physics), saved);
            assert!(physics.resume(&saved).unwrap());
            assert_eq!(save(physics), saved);
        },
    );

    let resume = |change, saved: &[u8]| with_world(change, |physics| physics.resume(saved));
    assert!(!resume(|_| {}, b"another engine's").unwrap());
    assert!(matches!(resume(|_| {}, &saved[..saved.len() - 1]), Err(AssetError::Refused(_))));
    // Pipit's own pairs are in no save.
    assert!(!resume(|it| it.reports_near = true, &saved).unwrap());
    assert!(!resume(|it| it.resume = None, &saved).unwrap());
    assert!(with_world(|it| it.save = None, save).is_empty());
}

fn table(world: *mut World) -> PipitPhysics {
    PipitPhysics {
        size: size_of::<PipitPhysics>(),
        user: world.cast(),
        open: Some(open),
        close: Some(close),
        load_map: Some(load_map),
        load_scene: Some(load_scene),
        forget_from: Some(forget_from),
        add_collider: Some(add_collider),
        add_body: Some(add_body),
        set_pose: Some(set_pose),
        remove: Some(remove),
        step: Some(step),
        raycast: Some(raycast),
        overlap: Some(overlap),
        steer: Some(steer),
        part: Some(part),
        last_query_fuel: Some(last_query_fuel),
        load_mesh: None,
        reports_near: false,
        save: Some(save),
        resume: Some(resume),
    }
}

fn platform(physics: &PipitPhysics) -> PipitPlatform {
    // SAFETY: it may be all zeros.
    PipitPlatform { size: size_of::<PipitPlatform>(), physics, ..unsafe { core::mem::zeroed() } }
}

fn state<'a, T>(user: *mut c_void) -> &'a mut T {
    // SAFETY: each table's `user` is the type that its callbacks ask for.
    unsafe { &mut *user.cast() }
}

fn world<'a>(user: *mut c_void) -> &'a mut World {
    state(user)
}

fn model(it: &PipitModel) -> Model {
    let PipitModel { radius, length, .. } = *it;
    Model::Shape(match it.kind {
        PipitModelKind::Box => Shape::Box { size: it.extents.into() },
        PipitModelKind::Sphere => Shape::Sphere { radius },
        PipitModelKind::Capsule => Shape::Capsule { radius, length },
        PipitModelKind::Cylinder => Shape::Cylinder { radius, height: length },
        PipitModelKind::Scene => return Model::Scene(SceneId(it.scene)),
    })
}

fn fetch(files: &PipitFiles<'_>, path: *const c_char) -> MemoryContent {
    let (mut content, mut bytes) = (MemoryContent::default(), MaybeUninit::new(0));
    // SAFETY: the buffer is as long as is said.
    unsafe {
        for path in [path, c"workshop/pipit/kit/crate.bin".as_ptr()] {
            if pipit_files_size(Some(files), path, Some(&mut bytes)) == PipitStatus::Ok {
                let mut file = alloc::vec![0; bytes.assume_init() as usize];
                pipit_files_read(Some(files), path, 0, file.as_mut_ptr().cast(), file.len());
                content.insert(text(path), file);
            }
        }
    }
    content
}

fn answer(result: Result<(), AssetError>) -> *const c_char {
    result.map_or(c"the reference physics refused".as_ptr(), |()| null())
}

extern "C" fn open(user: *mut c_void, it: &PipitCapacity) -> *const c_char {
    let mut capacity = Capacity::new(it.entities, it.bodies, it.contacts);
    (capacity.owners, capacity.scene_bytes) = (it.owners, it.scene_bytes);
    capacity.triangles = it.triangles;
    answer(world(user).open(&capacity))
}

extern "C" fn close(user: *mut c_void) {
    world(user).close();
}

extern "C" fn load_map(
    user: *mut c_void,
    path: *const c_char,
    files: &PipitFiles<'_>,
) -> *const c_char {
    answer(world(user).load_map((!path.is_null()).then(|| text(path)), &fetch(files, path)))
}

extern "C" fn load_scene(
    user: *mut c_void,
    scene: u32,
    path: *const c_char,
    files: &PipitFiles<'_>,
) -> *const c_char {
    answer(world(user).load_scene(SceneId(scene), text(path), &fetch(files, path)))
}

extern "C" fn forget_from(user: *mut c_void, first: u32) {
    world(user).forget_from(SceneId(first));
}

extern "C" fn add_collider(
    user: *mut c_void,
    id: PipitEntity,
    it: &PipitCollider<'_>,
    at: &PipitPose,
) {
    let mut collider = Collider::solid(model(it.model));
    (collider.blocks_bodies, collider.blocks_rays) = (it.blocks_bodies, it.blocks_rays);
    (collider.reports_contacts, collider.owner) = (it.reports_contacts, it.owner);
    world(user).add_collider(id.into(), &collider, (*at).into());
}

extern "C" fn add_body(user: *mut c_void, id: PipitEntity, centre: PipitVec3) {
    world(user).add_body(id.into(), centre.into());
}

extern "C" fn set_pose(user: *mut c_void, id: PipitEntity, pose: &PipitPose) {
    world(user).set_pose(id.into(), (*pose).into());
}

extern "C" fn remove(user: *mut c_void, id: PipitEntity) {
    world(user).remove(id.into());
}

extern "C" fn steer(user: *mut c_void, id: PipitEntity, velocity: PipitVec3) {
    world(user).steer(id.into(), velocity.into());
}

extern "C" fn step(user: *mut c_void, seconds: f32, report: &PipitReport<'_>) {
    world(user).step(seconds, &mut Relay(report));
}

struct Relay<'a, 'b>(&'a PipitReport<'b>);

impl Report for Relay<'_, '_> {
    fn moved(&mut self, body: EntityId, centre: Vec3) {
        pipit_report_moved(Some(self.0), body.into(), centre.into());
    }
    fn touched(&mut self, a: Object, b: Object, point: Vec3) {
        pipit_report_touched(Some(self.0), a.into(), b.into(), point.into());
    }
    fn parted(&mut self, a: Object, b: Object) {
        pipit_report_parted(Some(self.0), a.into(), b.into());
    }
}

extern "C" fn raycast(user: *mut c_void, ray: &PipitRay, out: &mut PipitRayHit) -> bool {
    let (origin, direction) = (ray.origin.into(), ray.direction.into());
    let hit = world(user).raycast(&Ray::new(origin, direction, ray.distance_max));
    let Some(RayHit { object, distance, normal, .. }) = hit else { return false };
    (out.object, out.distance, out.normal) = (object.into(), distance, normal.into());
    true
}

/// It never stops early, so the kit's check of that rests on the boundary.
extern "C" fn overlap(
    user: *mut c_void,
    shape: &PipitModel,
    at: &PipitPose,
    found: &PipitFound<'_>,
) {
    let Model::Shape(shape) = model(shape) else { panic!("an overlap is never of a scene") };
    world(user).overlap(&shape, (*at).into(), &mut |object| {
        pipit_found_add(Some(found), object.into(), None);
        ControlFlow::Continue(())
    });
}

extern "C" fn last_query_fuel(user: *mut c_void) -> u64 {
    world(user).last_query_fuel()
}

extern "C" fn part(
    user: *mut c_void,
    scene: u32,
    from: u32,
    path: *const c_char,
    out: &mut PipitPart,
) -> bool {
    let Some(part) = world(user).part(SceneId(scene), PartId(from), text(path)) else {
        return false;
    };
    (out.id, out.transform, out.has_mesh) =
        (part.id.0, part.transform.into(), part.color.is_some());
    out.color = part.color.map_or(out.color, Into::into);
    true
}

extern "C" fn save(user: *mut c_void, sink: &PipitSink<'_>) {
    // SAFETY: the bytes outlive the call.
    world(user).save(&mut |bytes| _ = unsafe { pipit_sink_write(Some(sink), bytes.into()) });
}

extern "C" fn resume(
    user: *mut c_void,
    saved: PipitBytes,
    knows_contacts: &mut bool,
) -> *const c_char {
    // SAFETY: Pipit gave them.
    let saved = unsafe { saved.read("saved") }.unwrap();
    answer(world(user).resume(saved).map(|knows| *knows_contacts = knows))
}
