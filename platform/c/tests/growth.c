// Plays a pack on a heap of its sum and 5%, from callbacks and from a block, to the same transcript.
//
//     growth PACK micro|handheld PLAYERS TICKS SUM TRANSCRIPT

#include "engine.h"
#include "expect.h"
#include "first_fit.h"

static Engine engine;
static uint32_t profile;
static unsigned long players, ticks;
static FirstFit heap;
// The largest block that Pipit has, as long as no trial has been larger.
static size_t largest_bytes;

static void *allocate(void *user, size_t bytes, size_t align) {
    void *block = first_fit_allocate(user, bytes, align);
    if (block && bytes > largest_bytes) largest_bytes = bytes;
    return block;
}

static void release(void *user, void *block, size_t bytes, size_t align) {
    if (bytes == largest_bytes) largest_bytes = 0;
    first_fit_release(user, block, bytes, align);
}

static uint64_t pool_bytes(PipitHost *host) {
    PipitMemoryPart part = {sizeof part};
    for (uint32_t i = 0; strcmp(part.name, "pool") != 0; i++) {
        EXPECT_OK(host, pipit_memory_part(host, i, &part));
    }
    return part.bytes;
}

// Does as `pipit run --players --ticks`, and gives the transcript.
static uint64_t play(PipitHost *host) {
    PipitOptions options = {sizeof options, profile};
    PipitProgress progress = {sizeof progress};
    EXPECT_OK(host, pipit_load_begin(host, &engine.platform, &options));
    while (!progress.is_finished) EXPECT_OK(host, pipit_load_step(host, &progress));

    PipitLimits limits = {sizeof limits};
    EXPECT_OK(host, pipit_profile_limits(profile, &limits));
    for (unsigned long number = 1; number <= players; number++) {
        char name[32];
        PipitPlayer player;
        snprintf(name, sizeof name, "player%lu", number);
        EXPECT_OK(host, pipit_join(host, name, NULL, &player));
    }
    EXPECT_OK(host, pipit_run(host, limits.step_fuel, NULL));
    for (unsigned long tick = 0; tick < ticks; tick++) {
        EXPECT_OK(host, pipit_step(host, limits.step_fuel, NULL));
    }
    PipitSessionReport report = {sizeof report};
    EXPECT_OK(host, pipit_session_report(host, &report));
    return report.transcript;
}

int main(int argc, char **argv) {
    EXPECT(argc == 7);
    size_t pack_bytes, sum = strtoul(argv[5], NULL, 10);
    void *pack = engine_read_file(argv[1], &pack_bytes);
    EXPECT(pack);
    engine_init(&engine, pack, pack_bytes, NULL);
    profile = strcmp(argv[2], "micro") == 0 ? PIPIT_PROFILE_MICRO : PIPIT_PROFILE_HANDHELD;
    players = strtoul(argv[3], NULL, 10);
    ticks = strtoul(argv[4], NULL, 10);
    uint64_t transcript = strtoull(argv[6], NULL, 16);

    first_fit_reset(&heap, sum + sum / 20);
    PipitRuntime runtime = {sizeof runtime, &heap, allocate, release};
    EXPECT_OK(NULL, pipit_init(&runtime));

    PipitHost *host;
    EXPECT_OK(NULL, pipit_create(&host));
    EXPECT(play(host) == transcript);
    // It was no luck: the heap had room for the pool in one block.
    EXPECT(largest_bytes >= pool_bytes(host));
    EXPECT_OK(NULL, pipit_destroy(host));
    EXPECT(first_fit_is_empty(&heap));

    EXPECT_OK(NULL, pipit_create_in(heap.memory, heap.bytes, &host));
    EXPECT(play(host) == transcript);
}
