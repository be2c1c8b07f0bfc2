// Shapes, and Bullet's narrow phase between any two of them.
#ifndef GEOMETRY_H
#define GEOMETRY_H

#include <btBulletCollisionCommon.h>

#include <optional>
#include <variant>

#include "pipit.h"

inline btVector3 to_bullet(PipitVec3 v) { return {v.x, v.y, v.z}; }

inline btTransform to_bullet(const PipitPose &pose) {
    PipitQuat q = pose.rotation;
    return btTransform(btQuaternion(q.x, q.y, q.z, q.w), to_bullet(pose.position));
}

inline PipitVec3 to_pipit(const btVector3 &v) { return {float(v.x()), float(v.y()), float(v.z())}; }

// Holds any solid in place, so that adding a collider allocates nothing.
using Solid = std::variant<std::monostate, btBoxShape, btSphereShape, btCapsuleShape, btCylinderShape>;

btConvexShape &make_solid(Solid &place, const PipitModel &model);

// A map or a scene.
class Mesh {
public:
    explicit Mesh(const PipitMesh &mesh);
    btCollisionShape &shape();

private:
    btTriangleMesh triangles;
    // Bullet cannot build a tree of no triangles.
    std::optional<btBvhTriangleMeshShape> tree;
    btEmptyShape nothing;
};

// A shape in the world. A plane is taken as all that lies below y = 0.
struct Placed {
    const btCollisionShape *shape;
    btTransform pose;
};

// Where two shapes are nearest: the point and the normal are the second's.
struct Gap {
    // Negative if they overlap.
    btScalar metres;
    btVector3 point;
    btVector3 normal;
};

struct Hit {
    btScalar fraction;
    btVector3 normal;
};

// Each of these adds the price of its tests to `fuel`.

// Gives nothing if the two are more than `reach` apart.
std::optional<Gap> find_gap(const Placed &a, const Placed &b, btScalar reach, uint64_t &fuel);

std::optional<Hit> cast_ray(const Placed &target, const btVector3 &from, const btVector3 &to,
                            uint64_t &fuel);

#endif
