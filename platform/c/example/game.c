#include "game.h"

#define TRY(call)                                     \
    do {                                              \
        PipitStatus status = (call);                  \
        if (status != PIPIT_STATUS_OK) return status; \
    } while (0)

typedef enum Action { JOIN, PLACE, USE, DOWN, UP, LEAVE } Action;

// What a player does in one frame. A real game reads its pads instead.
typedef struct Cue {
    unsigned frame;
    unsigned seat;
    Action action;
    const char *name;
    PipitVec3 point;
} Cue;

enum { ADA, BO, SEATS, FRAMES = 99 };

static const Cue CUES[] = {
    {0, ADA, JOIN, "ada"},
    {1, BO, JOIN, "bo"},
    {12, ADA, PLACE, NULL, {2, 0, 2}},
    {18, ADA, USE, NULL, {2, 1.3f, 0.4f}},
    {59, ADA, DOWN, "key:f"},
    {60, ADA, UP, "key:f"},
    {70, BO, PLACE, NULL, {0, 0.2f, -5}},
    {81, BO, DOWN, "pad:north"},
    {82, BO, UP, "pad:north"},
    {92, ADA, LEAVE},
    {93, BO, LEAVE},
};

static PipitStatus use(PipitHost *host, PipitPlayer player, PipitVec3 target) {
    PipitVec3 eye = {2, PIPIT_BODY_EYE_HEIGHT, 2};
    PipitAim aim = {sizeof aim, eye, {target.x - eye.x, target.y - eye.y, target.z - eye.z}};
    TRY(pipit_press_use(host, player, &aim, NULL));
    return pipit_set_aim(host, player, &aim);
}

static PipitStatus act(PipitHost *host, const Cue *cue, PipitPlayer *player) {
    switch (cue->action) {
    case JOIN: return pipit_join(host, cue->name, NULL, player);
    case PLACE: return pipit_place(host, *player, cue->point);
    case USE: return use(host, *player, cue->point);
    case LEAVE: return pipit_leave(host, *player, PIPIT_LEAVE_REASON_QUIT);
    default: return pipit_set_control(host, *player, cue->name, cue->action == DOWN);
    }
}

PipitStatus game_load(PipitHost *host, Engine *engine) {
    PipitOptions options = {sizeof options};
    options.profile = PIPIT_PROFILE_MICRO;
    TRY(pipit_load_begin(host, &engine->platform, &options));

    PipitProgress progress = {sizeof progress};
    while (!progress.is_finished) {
        TRY(pipit_load_step(host, &progress));
        // A console draws its loading bar here, from `progress.done` and `progress.total`.
    }
    return PIPIT_STATUS_OK;
}

PipitStatus game_play(PipitHost *host, Engine *engine) {
    PipitLimits limits = {sizeof limits};
    TRY(pipit_profile_limits(PIPIT_PROFILE_MICRO, &limits));
    // The mods can start before the clock does.
    TRY(pipit_run(host, limits.step_fuel, NULL));

    PipitPlayer players[SEATS] = {0};
    const Cue *cue = CUES, *end = CUES + sizeof CUES / sizeof *CUES;
    for (unsigned frame = 0; frame < FRAMES; frame++) {
        for (; cue < end && cue->frame == frame; cue++) TRY(act(host, cue, &players[cue->seat]));
        TRY(pipit_step(host, limits.step_fuel, NULL));
        engine_frame(engine, 1.0f / (float)limits.tick_rate);
    }
    return PIPIT_STATUS_OK;
}
