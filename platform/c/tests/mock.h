// A platform made of callbacks alone: one mod in a table, and a physics that has only the ground.
#ifndef MOCK_H
#define MOCK_H

#include "engine.h"

typedef struct Mock {
    Engine engine;
    PipitContent content;
    PipitPhysics physics;
} Mock;

// Calls pipit_init, and gives the first host.
PipitHost *mock_start(void);

// Fills in `mock->engine.platform`.
void mock_init(Mock *mock);

#endif
