// An engine that flushes to zero, rounds toward zero and traps gets the usual transcript, and sees
// only its own state.

#include "expect.h"
#include "game.h"

#if defined(__x86_64__)
#include <xmmintrin.h>
// Invalid operations, division by zero and overflow are unmasked.
enum { ENGINE_MODES = 0xf940, ROUND_UP = 0x5f80, FLAGS = 0x3f };
static uint32_t state(void) { return _mm_getcsr(); }
static void set_state(uint32_t to) { _mm_setcsr(to); }
#elif defined(__aarch64__)
// The modes and the flags have no bit in common.
enum { ENGINE_MODES = 0x3c00700, ROUND_UP = 0x400000, FLAGS = 0x9f };
static uint32_t state(void) { return __builtin_aarch64_get_fpcr() | __builtin_aarch64_get_fpsr(); }
static void set_state(uint32_t to) {
    __builtin_aarch64_set_fpcr(to & ~FLAGS);
    __builtin_aarch64_set_fpsr(to & FLAGS);
}
#else
enum { ENGINE_MODES = 0x3c00700, ROUND_UP = 0x400000, FLAGS = 0x9f };
// The top bits are a comparison's result.
static uint32_t state(void) { return __builtin_arm_get_fpscr() & 0x0fffffff; }
static void set_state(uint32_t to) { __builtin_arm_set_fpscr(to); }
#endif

static Engine engine, plain;
// What the processor has kept of ENGINE_MODES. Most ARM cores cannot trap.
static uint32_t modes;
static unsigned events, sounds;

#define EXPECT_ENGINE_MODES() EXPECT((state() & ~(uint32_t)FLAGS) == modes)

static void *allocate(void *user, size_t bytes, size_t align) {
    EXPECT_ENGINE_MODES();
    return ENGINE_RUNTIME.allocate(user, bytes, align);
}

static void release(void *user, void *block, size_t bytes, size_t align) {
    EXPECT_ENGINE_MODES();
    ENGINE_RUNTIME.release(user, block, bytes, align);
}

static void log_event(void *user, const PipitEvent *event) {
    EXPECT_ENGINE_MODES();
    EXPECT(!strstr(event->text, "floating-point"));
    events++;
    // What a callback leaves behind must not reach Pipit.
    set_state(ROUND_UP);
}

// It calls back into Pipit.
static const char *load_sound(void *user, const PipitSound *sound, const PipitFiles *files) {
    const char *error = plain.audio.load(user, sound, files);
    EXPECT_ENGINE_MODES();
    sounds++;
    return error;
}

static uint64_t microseconds(void *now) {
    EXPECT_ENGINE_MODES();
    return *(uint64_t *)now += 50000;
}

static void cook(void *user, const char *path, const void *data, size_t bytes) {
    EXPECT_ENGINE_MODES();
}

int main(int argc, char **argv) {
    EXPECT(argc == 3);
    size_t pack_bytes;
    void *pack = engine_read_file(argv[1], &pack_bytes);
    EXPECT(pack);
    engine_init(&plain, pack, pack_bytes, NULL);
    engine_init(&engine, pack, pack_bytes, NULL);
    engine.log.event = log_event;
    engine.audio.load = load_sound;

    set_state(ENGINE_MODES);
    modes = state();
    EXPECT(modes >> 12 == ENGINE_MODES >> 12);

    PipitHost *host;
    PipitRuntime runtime = {sizeof runtime, NULL, allocate, release, ENGINE_RUNTIME.fatal};
    EXPECT_OK(NULL, pipit_init(&runtime));
    EXPECT_OK(NULL, pipit_create(&host));
    uint64_t now = 0, rate;
    EXPECT_OK(host, pipit_measure_fuel(host, microseconds, &now, &rate));
    EXPECT_OK(host, pipit_kit_files(host, cook, NULL));

    EXPECT_OK(host, game_load(host, &engine));
    EXPECT_OK(host, game_play(host, &engine));
    EXPECT_ENGINE_MODES();
    PipitSessionReport report = {sizeof report};
    EXPECT_OK(host, pipit_session_report(host, &report));
    EXPECT(report.transcript == strtoull(argv[2], NULL, 16));
    EXPECT(events && sounds);

    // A step's arithmetic is inexact. The engine's own flag stays, and none is added.
    set_state(modes | 1);
    EXPECT_OK(host, pipit_step(host, 1000, NULL));
    EXPECT(state() == (modes | 1));

    EXPECT_OK(NULL, pipit_destroy(host));
    EXPECT_ENGINE_MODES();
    free(pack);
}
