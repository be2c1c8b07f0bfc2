// The loading screen and the frame loop.
#ifndef GAME_H
#define GAME_H

#include "engine.h"

// Loads the engine's content in the `micro` profile.
PipitStatus game_load(PipitHost *host, Engine *engine);

// Plays the demo with two scripted players, as scenario.toml does.
PipitStatus game_play(PipitHost *host, Engine *engine);

#endif
