// On a fixed heap of any size, the demo either fails to load with a status or plays as it should.

#include "expect.h"
#include "game.h"

enum { GRAIN = 16, HEAP_BYTES_MAX = 4 << 20 };

// First fit, in order of address, so it fragments as a small device's heap does.
typedef struct Gap {
    size_t bytes;
    struct Gap *next;
} Gap;

static _Alignas(GRAIN) char arena[HEAP_BYTES_MAX];
static Gap *gaps;

static size_t in_grains(size_t bytes) {
    return (bytes + GRAIN - 1) / GRAIN * GRAIN;
}

// Splits a gap in two, unless one of them would be empty. Gives the link to what lies at `offset`.
static Gap **split(Gap **link, size_t offset) {
    Gap *gap = *link, *rest = (Gap *)((char *)gap + offset);
    if (offset == 0) return link;
    if (offset < gap->bytes) {
        *rest = (Gap){gap->bytes - offset, gap->next};
        *gap = (Gap){offset, rest};
    }
    return &gap->next;
}

static void *allocate(void *user, size_t bytes, size_t align) {
    EXPECT(bytes > 0);
    bytes = in_grains(bytes);
    for (Gap **link = &gaps; *link; link = &(*link)->next) {
        size_t padding = -(uintptr_t)*link % align;
        if ((*link)->bytes < padding + bytes) continue;
        link = split(link, padding);
        Gap *block = *link;
        *link = *split(link, bytes);
        return block;
    }
    return NULL;
}

static void join_next(Gap *gap) {
    if (gap && (char *)gap + gap->bytes == (char *)gap->next) {
        *gap = (Gap){gap->bytes + gap->next->bytes, gap->next->next};
    }
}

static void release(void *user, void *block, size_t bytes, size_t align) {
    Gap *gap = block, *before = NULL, **link = &gaps;
    for (; *link && *link < gap; link = &before->next) before = *link;
    *gap = (Gap){in_grains(bytes), *link};
    *link = gap;
    join_next(gap);
    join_next(before);
}

static Engine engine;
static unsigned heap_count;
static PipitSessionReport roomy = {sizeof roomy};

// Gives whether the demo loaded on a heap of this size.
static bool plays_on(size_t bytes) {
    bytes = in_grains(bytes);
    gaps = (Gap *)arena;
    *gaps = (Gap){bytes, NULL};

    heap_count++;
    PipitHost *host;
    PipitStatus status = pipit_create(&host);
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
        if (bytes == HEAP_BYTES_MAX) roomy = report;
        EXPECT(report.transcript == roomy.transcript && bytes >= report.memory_bytes);
    }
    EXPECT_OK(NULL, pipit_destroy(host));
    EXPECT(gaps && gaps->bytes == bytes);
    return !status;
}

int main(int argc, char **argv) {
    size_t pack_bytes;
    void *pack = engine_read_file(argv[1], &pack_bytes);
    EXPECT(pack);
    engine_init(&engine, pack, pack_bytes, NULL);
    EXPECT_OK(NULL, pipit_init(&(PipitRuntime){sizeof(PipitRuntime), NULL, allocate, release}));
    EXPECT(plays_on(HEAP_BYTES_MAX));

    // Small heaps fail at once, and the rest somewhere in the load.
    size_t too_small = 0, enough = GRAIN;
    while (!plays_on(enough)) {
        too_small = enough;
        enough += enough < 64 << 10 ? 1 << 10 : 24 << 10;
    }
    // Play is at most risk on the smallest heap that loads.
    while (enough - too_small > 1 << 10) {
        size_t middle = (too_small + enough) / 2;
        *(plays_on(middle) ? &enough : &too_small) = middle;
    }
    EXPECT(enough < roomy.memory_bytes + roomy.memory_bytes / 10);
    printf("%u heaps: the demo's sum is %zu bytes, and it loads and plays in %zu\n", heap_count,
           (size_t)roomy.memory_bytes, enough);
    free(pack);
}
