#include "physics.h"

#include <new>

namespace {

Physics &physics(void *user) { return *static_cast<Physics *>(user); }
World &world_of(void *user) { return *physics(user).world; }

// No exception may pass through Pipit.
template <class Load> const char *loading(Load load) {
    try {
        load();
        return nullptr;
    } catch (const std::bad_alloc &) {
        return PIPIT_OUT_OF_MEMORY;
    }
}

}  // namespace

Physics::Physics() {
    PipitPhysics &it = callbacks;
    it.size = sizeof it;
    it.user = this;
    it.open = [](void *user, const PipitCapacity *capacity) {
        return loading([&] { physics(user).world = std::make_unique<World>(*capacity); });
    };
    it.close = [](void *user) { physics(user).world.reset(); };

    // Pipit reads the glTF, holds it to the limits and finds its parts.
    it.load_mesh = [](void *user, const PipitMesh *mesh) {
        return loading([&] { world_of(user).load(*mesh); });
    };
    it.forget_from = [](void *user, uint32_t first) { world_of(user).forget_from(first); };

    it.add_collider = [](void *user, PipitEntity id, const PipitCollider *form, const PipitPose *at) {
        world_of(user).add_collider(id, *form, *at);
    };
    it.add_body = [](void *user, PipitEntity id, PipitVec3 at) { world_of(user).add_body(id, at); };
    it.set_pose = [](void *user, PipitEntity id, const PipitPose *at) {
        world_of(user).set_pose(id, *at);
    };
    it.steer = [](void *user, PipitEntity id, PipitVec3 way) { world_of(user).steer(id, way); };
    it.remove = [](void *user, PipitEntity id) { world_of(user).remove(id); };

    // Pipit works out what has touched and parted.
    it.reports_near = true;
    it.step = [](void *user, float seconds, const PipitReport *report) {
        if (!physics(user).has_own_clock) world_of(user).advance(seconds);
        world_of(user).report(report);
    };

    it.raycast = [](void *user, const PipitRay *ray, PipitRayHit *hit) {
        return world_of(user).raycast(*ray, *hit);
    };
    it.overlap = [](void *user, const PipitModel *shape, const PipitPose *at, const PipitFound *found) {
        world_of(user).overlap(*shape, *at, found);
    };
    it.last_query_fuel = [](void *user) { return world_of(user).fuel; };
}
