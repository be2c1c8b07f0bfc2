// A very small engine, and the callbacks through which Pipit uses it.
#ifndef ENGINE_H
#define ENGINE_H

#include <stdio.h>

#include "pipit.h"

enum { CLIPS_MAX = 64, VOICES_MAX = 4 * 32 };

typedef struct Clip {
    void *file;
    float seconds;
} Clip;

typedef struct Voice {
    PipitPlay play;
    float seconds_left;
} Voice;

typedef struct Engine {
    // Stands in for the screen and the speakers. If null, nothing is shown.
    FILE *console;
    Clip clips[CLIPS_MAX];
    Voice voices[VOICES_MAX];
    size_t voice_count;

    PipitLog log;
    PipitAudio audio;
    PipitUi ui;
    PipitPlatform platform;
} Engine;

// For pipit_init.
extern const PipitRuntime ENGINE_RUNTIME;

// Fills in `engine->platform`, which points into `engine` and at `pack`.
void engine_init(Engine *engine, const void *pack, size_t pack_bytes, FILE *console);

// The engine's own share of a frame.
void engine_frame(Engine *engine, float seconds);

// Tells the port kit what the mixer is playing. `user` is the Engine.
void engine_playing(void *user, const PipitVoices *voices);

// Gives a whole file, to be freed, or null.
void *engine_read_file(const char *path, size_t *bytes);

#endif
