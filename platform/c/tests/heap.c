// On a fixed heap of any size, the demo either fails to load with a status or plays as it should.

#include "expect.h"
#include "first_fit.h"
#include "game.h"

enum { HEAP_BYTES_MAX = 4 << 20, SMALL_BYTES_MAX = 512, SMALL_POOL_BYTES = 16 << 10 };

// Where a host's memory comes from.
typedef enum Kind { ONE_HEAP, SMALL_POOL, OWN_BLOCK, KINDS } Kind;
static const char *const NAMES[KINDS] = {"one heap", "a pool for small blocks", "its own block"};

static Kind kind;
static FirstFit heap, small_pool;
// The heap gives two blocks to divide, and then refuses more though it passes every trial.
static bool is_stingy;

static FirstFit *heap_for(size_t bytes) {
    EXPECT(kind != OWN_BLOCK);
    return kind == SMALL_POOL && bytes <= SMALL_BYTES_MAX ? &small_pool : &heap;
}

static void *allocate(void *user, size_t bytes, size_t align) {
    static unsigned chunks;
    bool is_chunk = bytes >= 8 << 10 && bytes <= 64 << 10 && !(bytes & (bytes - 1)) && align > 1;
    if (is_stingy && is_chunk && chunks++ >= 2) return NULL;
    return first_fit_allocate(heap_for(bytes), bytes, align);
}

static void release(void *user, void *block, size_t bytes, size_t align) {
    first_fit_release(heap_for(bytes), block, bytes, align);
}

static void fatal(void *user, const char *message) {
    EXPECT(is_stingy && strstr(message, "small block"));
    puts("an allocator that goes back on a trial hears of it");
    exit(0);
}

static Engine engine;
static unsigned heap_count;
static PipitSessionReport roomy = {sizeof roomy};

// Gives whether the demo loaded on a heap of this size.
static bool plays_on(size_t bytes) {
    first_fit_reset(&heap, bytes);
    heap_count++;
    PipitHost *host;
    PipitStatus status =
        kind == OWN_BLOCK ? pipit_create_in(heap.memory, bytes, &host) : pipit_create(&host);
    if (!status) status = game_load(host, &engine);
    if (status) {
        EXPECT_ERROR(host, status, OUT_OF_MEMORY, "");
    } else {
        PipitSessionReport report = {sizeof report};
        EXPECT_OK(host, game_play(host, &engine));
        EXPECT_OK(host, pipit_session_report(host, &report));
        PipitHalfReport half = {sizeof half};
        for (uint32_t i = 0; i < report.half_count; i++) {
            EXPECT_OK(host, pipit_half_report(host, i, &half));
            EXPECT(half.status == PIPIT_HALF_STATUS_OK && half.calls > 0);
        }
        EXPECT(half.is_client && strcmp(half.mod_id, "pipit:hud") == 0);
        if (heap_count == 1) roomy = report;
        size_t in_all = heap.bytes + (kind == SMALL_POOL ? small_pool.bytes : 0);
        EXPECT(report.transcript == roomy.transcript && in_all >= report.memory_bytes);
    }
    EXPECT_OK(NULL, pipit_destroy(host));
    EXPECT(kind == OWN_BLOCK || (first_fit_is_empty(&heap) && first_fit_is_empty(&small_pool)));
    return !status;
}

// Gives the smallest heap on which the demo loads.
static size_t sweep(void) {
    // Small heaps fail at once, and the rest somewhere in the load.
    size_t too_small = 0, enough = GRAIN, stride = kind == ONE_HEAP ? 24 << 10 : 100 << 10;
    while (!plays_on(enough)) {
        too_small = enough;
        enough += enough < 64 << 10 ? 1 << 10 : stride;
    }
    // Play is at most risk on the smallest heap that loads.
    while (enough - too_small > 1 << 10) {
        size_t middle = (too_small + enough) / 2;
        *(plays_on(middle) ? &enough : &too_small) = middle;
    }
    return enough;
}

int main(int argc, char **argv) {
    size_t pack_bytes;
    void *pack = engine_read_file(argv[1], &pack_bytes);
    EXPECT(pack);
    engine_init(&engine, pack, pack_bytes, NULL);
    first_fit_reset(&small_pool, SMALL_POOL_BYTES);
    PipitRuntime runtime = {sizeof runtime, NULL, allocate, release, fatal};
    EXPECT_OK(NULL, pipit_init(&runtime));
    EXPECT(plays_on(HEAP_BYTES_MAX));
    printf("the demo's sum is %zu bytes\n", (size_t)roomy.memory_bytes);

    for (kind = ONE_HEAP; kind < KINDS; kind++) {
        size_t enough = sweep();
        printf("with %s it loads and plays in %zu\n", NAMES[kind], enough);
        // Dividing large blocks takes headers that the sum does not know of.
        size_t margin = roomy.memory_bytes / (kind == SMALL_POOL ? 10 : 20);
        EXPECT(enough <= roomy.memory_bytes + margin);
    }
    printf("%u heaps were tried\n", heap_count);

    kind = SMALL_POOL;
    is_stingy = true;
    plays_on(HEAP_BYTES_MAX);
    EXPECT(!"`fatal` was called");
}
