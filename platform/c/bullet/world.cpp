#include "world.h"

namespace {

constexpr uint64_t BOX_FUEL = 24;
constexpr btScalar GRAVITY = 9.81, SPEED_MAX = 50;
// Half a body's radius, so that it passes through no wall.
constexpr btScalar STRIDE_METRES = 0.2;
// As far as pipit_report_near asks.
constexpr btScalar NEAR_METRES = 0.03;

btTransform upright(PipitVec3 centre) {
    return btTransform(btQuaternion::getIdentity(), to_bullet(centre));
}

}  // namespace

World::World(const PipitCapacity &capacity)
    : things(capacity.entities), broad_phase(int(capacity.entities) + 1, &no_pairs) {
    map.object.is_map = map.blocks_bodies = map.blocks_rays = true;
    map.placed = {&ground, btTransform::getIdentity()};
}

void World::load(const PipitMesh &mesh) {
    if (!mesh.is_map) return scenes.push_back(std::make_unique<Mesh>(mesh));
    map.placed.shape = &ground;
    map_mesh.reset();
    if (mesh.path) map.placed.shape = &map_mesh.emplace(mesh).shape();
}

void World::forget_from(uint32_t first) {
    if (first < scenes.size()) scenes.resize(first);
}

// Calls `visit` with the map, and each thing whose box meets this one.
template <class Visit> void World::each_in(const btVector3 &low, const btVector3 &high, Visit visit) {
    struct Callback : btBroadphaseAabbCallback {
        Visit &visit;
        explicit Callback(Visit &visit) : visit(visit) {}
        bool process(const btBroadphaseProxy *proxy) override {
            visit(*static_cast<Thing *>(proxy->m_clientObject));
            return true;
        }
    } callback(visit);
    fuel += things.size() * BOX_FUEL;
    visit(map);
    broad_phase.aabbTest(low, high, callback);
}

template <class Visit> void World::each_near(const Placed &placed, btScalar reach, Visit visit) {
    btVector3 low, high, slack(reach, reach, reach);
    placed.shape->getAabb(placed.pose, low, high);
    each_in(low - slack, high + slack, visit);
}

Thing &World::add(PipitEntity entity, const btCollisionShape &shape, const btTransform &pose) {
    Thing &thing = things[entity.index];
    thing.object.entity = entity;
    thing.placed = {&shape, pose};
    btVector3 low, high;
    shape.getAabb(pose, low, high);
    thing.proxy = broad_phase.createProxy(low, high, shape.getShapeType(), &thing, -1, -1, nullptr);
    return thing;
}

void World::refresh(Thing &thing) {
    btVector3 low, high;
    thing.placed.shape->getAabb(thing.placed.pose, low, high);
    broad_phase.setAabb(thing.proxy, low, high, nullptr);
}

void World::add_collider(PipitEntity entity, const PipitCollider &collider, const PipitPose &pose) {
    const PipitModel &model = *collider.model;
    const btCollisionShape &shape = model.kind == PIPIT_MODEL_KIND_SCENE
                                        ? scenes[model.scene]->shape()
                                        : make_solid(things[entity.index].solid, model);
    Thing &thing = add(entity, shape, to_bullet(pose));
    thing.blocks_bodies = collider.blocks_bodies;
    thing.blocks_rays = collider.blocks_rays;
    thing.reports_contacts = collider.reports_contacts;
}

void World::add_body(PipitEntity entity, PipitVec3 centre) {
    add(entity, capsule, upright(centre)).is_body = true;
}

void World::set_pose(PipitEntity entity, const PipitPose &pose) {
    Thing &thing = things[entity.index];
    thing.placed.pose = thing.is_body ? upright(pose.position) : to_bullet(pose);
    thing.fall_speed = 0;
    refresh(thing);
}

void World::steer(PipitEntity body, PipitVec3 velocity) {
    things[body.index].walk = {velocity.x, 0, velocity.z};
}

void World::remove(PipitEntity entity) {
    broad_phase.destroyProxy(things[entity.index].proxy, nullptr);
    things[entity.index] = Thing();
}

// Moves a body a short way, and then out of whatever it is in, the deepest first.
void World::stride(Thing &body, btScalar seconds) {
    btVector3 &centre = body.placed.pose.getOrigin();
    body.fall_speed = btMin(body.fall_speed + GRAVITY * seconds, SPEED_MAX);
    centre += (body.walk - btVector3(0, body.fall_speed, 0)) * seconds;
    for (int push = 0; push < 6; push++) {
        std::optional<Gap> deepest;
        each_near(body.placed, 0, [&](Thing &other) {
            if (!other.blocks_bodies) return;
            btScalar reach = deepest ? deepest->metres : -1e-4;
            auto gap = find_gap(body.placed, other.placed, 0, fuel);
            if (gap && gap->metres < reach) deepest = gap;
        });
        if (!deepest) return;
        btScalar height = deepest->point.y() - (centre.y() - btScalar(PIPIT_BODY_HEIGHT) / 2);
        btScalar depth = -deepest->metres, upward = deepest->normal.y();
        if (upward > 0.1 && height <= btScalar(PIPIT_BODY_STEP_HEIGHT) + 0.01) {
            // A floor or a low ledge lifts it straight up, so that it does not slide off.
            centre[1] += btMin(depth / upward, btMax(height, depth));
            body.fall_speed = 0;
        } else {
            centre += deepest->normal * depth;
        }
    }
}

void World::advance(btScalar seconds) {
    for (Thing &body : things) {
        if (!body.is_body) continue;
        for (btScalar left = btMin(seconds, btScalar(1)); left > 0;) {
            btScalar speed = body.walk.length() + body.fall_speed + 1;
            btScalar part = btMin(left, btMin(STRIDE_METRES / speed, btScalar(0.02)));
            stride(body, part);
            left -= part;
        }
        refresh(body);
    }
}

void World::report(const PipitReport *report) {
    for (Thing &thing : things) {
        if (thing.is_body) {
            pipit_report_moved(report, thing.object.entity, to_pipit(thing.placed.pose.getOrigin()));
        }
        if (!thing.reports_contacts) continue;
        each_near(thing.placed, NEAR_METRES, [&](Thing &other) {
            if (&other == &thing) return;
            if (auto gap = find_gap(thing.placed, other.placed, NEAR_METRES, fuel)) {
                PipitVec3 point = to_pipit(gap->point);
                pipit_report_near(report, thing.object, other.object, point, float(gap->metres));
            }
        });
    }
}

bool World::raycast(const PipitRay &ray, PipitRayHit &hit) {
    btVector3 from = to_bullet(ray.origin), to = from + to_bullet(ray.direction) * ray.distance_max;
    btVector3 low = from, high = from;
    low.setMin(to);
    high.setMax(to);
    fuel = 0;
    bool is_hit = false;
    each_in(low, high, [&](Thing &thing) {
        auto found = thing.blocks_rays ? cast_ray(thing.placed, from, to, fuel) : std::nullopt;
        if (!found) return;
        float distance = float(found->fraction) * ray.distance_max;
        if (is_hit && distance >= hit.distance) return;
        is_hit = true;
        hit.object = thing.object;
        hit.distance = distance;
        hit.normal = to_pipit(found->normal);
    });
    return is_hit;
}

void World::overlap(const PipitModel &model, const PipitPose &pose, const PipitFound *found) {
    Solid solid;
    Placed probe = {&make_solid(solid, model), to_bullet(pose)};
    fuel = 0;
    bool wants_more = true;
    each_near(probe, 0, [&](Thing &thing) {
        if (wants_more && find_gap(probe, thing.placed, 0, fuel)) {
            pipit_found_add(found, thing.object, &wants_more);
        }
    });
}
