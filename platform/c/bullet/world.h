// The engine's collision world, on Bullet. It allocates only as it opens and loads.
#ifndef WORLD_H
#define WORLD_H

#include <memory>
#include <vector>

#include "geometry.h"

// The map, a collider or a body.
struct Thing {
    PipitObject object = {};
    Placed placed = {};
    Solid solid;
    // Null while it is not in the world.
    btBroadphaseProxy *proxy = nullptr;
    bool is_body = false, blocks_bodies = false, blocks_rays = false, reports_contacts = false;
    btVector3 walk = {0, 0, 0};
    btScalar fall_speed = 0;
};

class World {
public:
    explicit World(const PipitCapacity &capacity);

    void load(const PipitMesh &mesh);
    void forget_from(uint32_t first);

    void add_collider(PipitEntity entity, const PipitCollider &collider, const PipitPose &pose);
    void add_body(PipitEntity entity, PipitVec3 centre);
    void set_pose(PipitEntity entity, const PipitPose &pose);
    void steer(PipitEntity body, PipitVec3 velocity);
    void remove(PipitEntity entity);

    // Moves the bodies.
    void advance(btScalar seconds);
    // Says where the bodies are, and what is near each collider that reports contacts.
    void report(const PipitReport *report);

    bool raycast(const PipitRay &ray, PipitRayHit &hit);
    void overlap(const PipitModel &model, const PipitPose &pose, const PipitFound *found);

    // The price of the tests since the last query began.
    uint64_t fuel = 0;

private:
    template <class Visit> void each_in(const btVector3 &low, const btVector3 &high, Visit visit);
    template <class Visit> void each_near(const Placed &placed, btScalar reach, Visit visit);
    Thing &add(PipitEntity entity, const btCollisionShape &shape, const btTransform &pose);
    void refresh(Thing &thing);
    void stride(Thing &body, btScalar seconds);

    // By index.
    std::vector<Thing> things;
    Thing map;
    btStaticPlaneShape ground{{0, 1, 0}, 0};
    btCapsuleShape capsule{PIPIT_BODY_RADIUS, PIPIT_BODY_HEIGHT - 2 * PIPIT_BODY_RADIUS};
    std::optional<Mesh> map_mesh;
    std::vector<std::unique_ptr<Mesh>> scenes;
    btNullPairCache no_pairs;
    // It looks at every box, and never allocates. btDbvtBroadphase does the opposite.
    btSimpleBroadphase broad_phase;
};

#endif
