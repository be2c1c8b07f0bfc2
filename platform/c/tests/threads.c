// Two hosts, each in a block of its own: one loads on a worker thread while the other plays.

#include <pthread.h>
#include <stdatomic.h>

#include "expect.h"
#include "game.h"

enum { BLOCK_BYTES = 2 << 20 };

typedef struct Console {
    char block[BLOCK_BYTES];
    Engine engine;
    PipitHost *host;
} Console;

static Console first, second;
static atomic_bool is_loaded;

static void **thread_slot(void *user) {
    static _Thread_local void *slot;
    return &slot;
}

static void *load_second(void *unused) {
    EXPECT_OK(second.host, game_load(second.host, &second.engine));
    is_loaded = true;
    return NULL;
}

static uint64_t play(Console *console) {
    PipitSessionReport report = {sizeof report};
    EXPECT_OK(console->host, game_play(console->host, &console->engine));
    EXPECT_OK(console->host, pipit_session_report(console->host, &report));
    return report.transcript;
}

int main(int argc, char **argv) {
    size_t pack_bytes;
    void *pack = engine_read_file(argv[1], &pack_bytes);
    EXPECT(pack && argc == 3);
    uint64_t transcript = strtoull(argv[2], NULL, 16);
    engine_init(&first.engine, pack, pack_bytes, NULL);
    engine_init(&second.engine, pack, pack_bytes, NULL);

    PipitRuntime runtime = {sizeof runtime, .fatal = ENGINE_RUNTIME.fatal, thread_slot};
    EXPECT_OK(NULL, pipit_init(&runtime));
    EXPECT_ERROR(NULL, pipit_create(&first.host), INVALID_ARGUMENT, "");
    EXPECT_ERROR(NULL, pipit_create_in(NULL, BLOCK_BYTES, &first.host), INVALID_ARGUMENT, "");
    EXPECT_ERROR(NULL, pipit_create_in(first.block, SIZE_MAX, &first.host), INVALID_ARGUMENT, "");
    EXPECT_OK(NULL, pipit_create_in(first.block, BLOCK_BYTES, &first.host));
    EXPECT_OK(NULL, pipit_create_in(second.block + 1, BLOCK_BYTES - 1, &second.host));
    EXPECT_OK(first.host, game_load(first.host, &first.engine));

    pthread_t worker;
    EXPECT(pthread_create(&worker, NULL, load_second, NULL) == 0);
    EXPECT(play(&first) == transcript);
    // Joins allocate and leaves free, for as long as the other host compiles.
    while (!is_loaded) {
        PipitPlayer player;
        EXPECT_OK(first.host, pipit_join(first.host, "ada", NULL, &player));
        EXPECT_OK(first.host, pipit_leave(first.host, player, PIPIT_LEAVE_REASON_QUIT));
        EXPECT_OK(first.host, pipit_step(first.host, 400000, NULL));
    }
    EXPECT(pthread_join(worker, NULL) == 0);

    // The second host needs nothing of the first one's block.
    EXPECT_OK(NULL, pipit_destroy(first.host));
    memset(first.block, 0xff, BLOCK_BYTES);
    EXPECT(play(&second) == transcript);
    EXPECT_OK(NULL, pipit_destroy(second.host));
    EXPECT(*thread_slot(NULL) == NULL);
    free(pack);
}
