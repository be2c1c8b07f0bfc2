// The callbacks through which Pipit uses the world.
#ifndef PHYSICS_H
#define PHYSICS_H

#include "world.h"

struct Physics {
    Physics();
    Physics(const Physics &) = delete;

    // Null between sessions.
    std::unique_ptr<World> world;
    // The game calls `world->advance` itself, and a tick only asks what has changed.
    bool has_own_clock = false;
    // For `PipitPlatform.physics`. It points at this.
    PipitPhysics callbacks = {};
};

#endif
