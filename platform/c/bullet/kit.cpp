#include "kit.h"

#include <malloc.h>

#include <cstdlib>
#include <new>

namespace {

constexpr float FRAME_SECONDS = 1.0f / 50;

// What Bullet and `new` hold. A console asks its physics heap instead.
uint64_t used_bytes;

void *take(size_t bytes) {
    void *block = malloc(bytes);
    used_bytes += malloc_usable_size(block);
    return block;
}

void give_back(void *block) {
    used_bytes -= malloc_usable_size(block);
    free(block);
}

struct Subject {
    Engine &engine;
    unsigned &failures;
};

Subject &subject(void *user) { return *static_cast<Subject *>(user); }

}  // namespace

void *operator new(size_t bytes) {
    if (void *block = take(bytes)) return block;
    throw std::bad_alloc();
}

void operator delete(void *block) noexcept { give_back(block); }
void operator delete(void *block, size_t) noexcept { give_back(block); }

PipitStatus run_kit(PipitHost *host, Engine &engine, Physics &physics, unsigned &failures) {
    btAlignedAllocSetCustom(take, give_back);
    physics.has_own_clock = true;

    Subject it = {engine, failures};
    PipitKit kit = {sizeof kit, &it};
    kit.outcome = [](void *user, const PipitOutcome *outcome) {
        subject(user).failures += outcome->verdict == PIPIT_VERDICT_FAILED;
        puts(outcome->text);
    };
    kit.playing = [](void *user, const PipitVoices *voices) {
        engine_playing(&subject(user).engine, voices);
    };
    kit.used_bytes = [](void *) { return used_bytes; };

    PipitStatus status = pipit_kit_begin(host, &engine.platform, &kit);
    for (bool is_finished = false; !status && !is_finished;) {
        if (physics.world) physics.world->advance(FRAME_SECONDS);
        engine_frame(&engine, FRAME_SECONDS);
        status = pipit_kit_frame(host, FRAME_SECONDS, &is_finished);
    }
    return status;
}
