#include "geometry.h"

#include <BulletCollision/CollisionShapes/btTriangleShape.h>
#include <BulletCollision/NarrowPhaseCollision/btGjkEpaPenetrationDepthSolver.h>
#include <BulletCollision/NarrowPhaseCollision/btGjkPairDetector.h>
#include <BulletCollision/NarrowPhaseCollision/btPointCollector.h>
#include <BulletCollision/NarrowPhaseCollision/btRaycastCallback.h>

namespace {

// One unit is about one WebAssembly instruction.
constexpr uint64_t GJK_FUEL = 1000, TRIANGLE_FUEL = 100;
// Bullet rounds corners by this much, and its default is 4 cm.
constexpr btScalar MARGIN = 0.001;

const btVector3 UP(0, 1, 0);

bool is_ground(const Placed &it) { return it.shape->getShapeType() == STATIC_PLANE_PROXYTYPE; }

// Calls `visit` with each triangle of `mesh` that may be within `reach` of `other`.
template <class Visit>
void each_triangle(const Placed &mesh, const Placed &other, btScalar reach, Visit visit) {
    struct Callback : btTriangleCallback {
        const btTransform &pose;
        Visit &visit;
        Callback(const btTransform &pose, Visit &visit) : pose(pose), visit(visit) {}
        void processTriangle(btVector3 *corners, int, int) override {
            btTriangleShape triangle(corners[0], corners[1], corners[2]);
            triangle.setMargin(MARGIN);
            visit(Placed{&triangle, pose});
        }
    } callback(mesh.pose, visit);
    btVector3 low, high, slack(reach, reach, reach);
    other.shape->getAabb(mesh.pose.inverseTimes(other.pose), low, high);
    static_cast<const btConcaveShape *>(mesh.shape)
        ->processAllTriangles(&callback, low - slack, high + slack);
}

Gap gap_to_ground(const btConvexShape &shape, const btTransform &pose) {
    btVector3 lowest = pose(shape.localGetSupportingVertex(-UP * pose.getBasis()));
    return {lowest.y(), {lowest.x(), 0, lowest.z()}, UP};
}

Gap gap_between_solids(const Placed &a, const Placed &b) {
    btVoronoiSimplexSolver simplex;
    btGjkEpaPenetrationDepthSolver depth;
    btGjkPairDetector detector(static_cast<const btConvexShape *>(a.shape),
                               static_cast<const btConvexShape *>(b.shape), &simplex, &depth);
    btGjkPairDetector::ClosestPointInput input;
    input.m_transformA = a.pose;
    input.m_transformB = b.pose;
    btPointCollector found;
    detector.getClosestPoints(input, found, nullptr);
    if (found.m_hasResult) return Gap{found.m_distance, found.m_pointInWorld, found.m_normalOnBInWorld};
    // With no limit on the distance, it gives up only on an overlap that has no best way out.
    return Gap{0, a.pose.getOrigin(), UP};
}

std::optional<Hit> cast_at_mesh(const Placed &target, const btVector3 &from, const btVector3 &to,
                                uint64_t &fuel) {
    struct Callback : btTriangleRaycastCallback {
        using btTriangleRaycastCallback::btTriangleRaycastCallback;
        std::optional<Hit> nearest;
        uint64_t tests = 0;
        void processTriangle(btVector3 *corners, int part, int index) override {
            tests++;
            btTriangleRaycastCallback::processTriangle(corners, part, index);
        }
        btScalar reportHit(const btVector3 &normal, btScalar fraction, int, int) override {
            nearest = Hit{fraction, normal};
            return fraction;
        }
    } callback(target.pose.invXform(from), target.pose.invXform(to));
    // It changes nothing, though Bullet does not declare it const.
    const_cast<btBvhTriangleMeshShape *>(static_cast<const btBvhTriangleMeshShape *>(target.shape))
        ->performRaycast(&callback, callback.m_from, callback.m_to);
    fuel += callback.tests * TRIANGLE_FUEL;
    if (callback.nearest) callback.nearest->normal = target.pose.getBasis() * callback.nearest->normal;
    return callback.nearest;
}

std::optional<Hit> cast_at_solid(const Placed &target, const btVector3 &from, const btVector3 &to,
                                 uint64_t &fuel) {
    btTransform start(btQuaternion::getIdentity(), from), end(btQuaternion::getIdentity(), to);
    // Bullet's rays miss a shape that they start in. A ray can be so short that its ends are one point.
    btSphereShape point(0);
    if (find_gap({&point, start}, target, 0, fuel)) return Hit{0, (from - to).safeNormalize()};

    btCollisionObject object;
    btCollisionWorld::ClosestRayResultCallback found(from, to);
    btCollisionWorld::rayTestSingle(start, end, &object, target.shape, target.pose, found);
    fuel += GJK_FUEL;
    if (!found.hasHit()) return {};
    return Hit{found.m_closestHitFraction, found.m_hitNormalWorld};
}

}  // namespace

btConvexShape &make_solid(Solid &place, const PipitModel &model) {
    btVector3 half = to_bullet(model.extents) / 2;
    auto sharpened = [&](btConvexShape &shape) -> btConvexShape & {
        shape.setMargin(btMin(MARGIN, shape.getMargin()));
        return shape;
    };
    switch (model.kind) {
    case PIPIT_MODEL_KIND_SPHERE: return place.emplace<btSphereShape>(model.radius);
    case PIPIT_MODEL_KIND_CAPSULE: return place.emplace<btCapsuleShape>(model.radius, model.length);
    case PIPIT_MODEL_KIND_CYLINDER: return sharpened(place.emplace<btCylinderShape>(half));
    default: return sharpened(place.emplace<btBoxShape>(half));
    }
}

Mesh::Mesh(const PipitMesh &mesh) {
    for (const PipitVec3 *it = mesh.corners; it < mesh.corners + 3 * mesh.triangle_count; it += 3) {
        btVector3 a = to_bullet(it[0]), b = to_bullet(it[1]), c = to_bullet(it[2]);
        if (!(b - a).cross(c - a).isZero()) triangles.addTriangle(a, b, c);
    }
    if (triangles.getNumTriangles() > 0) tree.emplace(&triangles, false);
}

btCollisionShape &Mesh::shape() {
    if (tree) return *tree;
    return nothing;
}

std::optional<Gap> find_gap(const Placed &a, const Placed &b, btScalar reach, uint64_t &fuel) {
    std::optional<Gap> nearest;
    auto keep = [&](const std::optional<Gap> &gap) {
        if (gap && gap->metres <= (nearest ? nearest->metres : reach)) nearest = gap;
    };
    // Bullet has no test of one mesh against another, so both are taken apart.
    if (a.shape->isConcave()) {
        each_triangle(a, b, reach, [&](const Placed &it) { keep(find_gap(it, b, reach, fuel)); });
    } else if (is_ground(b)) {
        fuel += TRIANGLE_FUEL;
        keep(gap_to_ground(*static_cast<const btConvexShape *>(a.shape), a.pose));
    } else if (b.shape->isConcave()) {
        each_triangle(b, a, reach, [&](const Placed &it) { keep(find_gap(a, it, reach, fuel)); });
    } else {
        fuel += GJK_FUEL;
        keep(gap_between_solids(a, b));
    }
    return nearest;
}

std::optional<Hit> cast_ray(const Placed &target, const btVector3 &from, const btVector3 &to,
                            uint64_t &fuel) {
    if (target.shape->isConvex()) return cast_at_solid(target, from, to, fuel);
    if (target.shape->getShapeType() == TRIANGLE_MESH_SHAPE_PROXYTYPE) {
        return cast_at_mesh(target, from, to, fuel);
    }
    if (!is_ground(target) || (from.y() >= 0 && to.y() >= 0)) return {};
    return Hit{from.y() > 0 ? from.y() / (from.y() - to.y()) : 0, UP};
}
