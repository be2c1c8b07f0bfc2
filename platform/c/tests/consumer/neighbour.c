// Pipit and another Rust library in one program each keep their own allocator.

#include "../expect.h"
#include "game.h"

bool neighbour_works(void);

static unsigned allocations;

static void *allocate(void *user, size_t bytes, size_t align) {
    allocations++;
    return ENGINE_RUNTIME.allocate(user, bytes, align);
}

int main(void) {
    // Pipit's allocator would refuse it here, and be counted below.
    EXPECT(neighbour_works());
    PipitRuntime runtime = ENGINE_RUNTIME;
    runtime.allocate = allocate;
    EXPECT_OK(NULL, pipit_init(&runtime));
    EXPECT(neighbour_works() && allocations == 0);

    static Engine engine;
    PipitHost *host;
    engine_init(&engine, NULL, 0, NULL);
    EXPECT_OK(NULL, pipit_create(&host));
    unsigned before = allocations;
    EXPECT_OK(host, game_load(host, &engine));
    EXPECT(allocations > before);
    EXPECT_OK(NULL, pipit_destroy(host));
}
