// The port kit, driven from the game's own loop.
#ifndef KIT_H
#define KIT_H

#include "engine.h"
#include "physics.h"

// Prints each outcome, and counts in `failures` those that failed.
PipitStatus run_kit(PipitHost *host, Engine &engine, Physics &physics, unsigned &failures);

#endif
