// The C example's engine, with Bullet as its physics. It plays the demo, or runs the port kit.

#include <cstdlib>
#include <cstring>

#include "game.h"
#include "kit.h"

static PipitStatus play(PipitHost *host, Engine &engine) {
    PipitStatus status = game_load(host, &engine);
    return status ? status : game_play(host, &engine);
}

int main(int argc, char **argv) {
    bool is_kit = argc == 3 && strcmp(argv[2], "--kit") == 0;
    if (argc != 2 && !is_kit) {
        fputs("usage: bullet PACK [--kit]\n", stderr);
        return 2;
    }
    size_t pack_bytes = 0;
    void *pack = engine_read_file(argv[1], &pack_bytes);
    if (!pack) {
        perror(argv[1]);
        return 1;
    }
    Engine engine;
    Physics physics;
    engine_init(&engine, pack, pack_bytes, stdout);
    engine.platform.physics = &physics.callbacks;

    PipitHost *host = nullptr;
    unsigned failures = 0;
    PipitStatus status = pipit_init(&ENGINE_RUNTIME);
    if (!status) status = pipit_create(&host);
    if (!status) status = is_kit ? run_kit(host, engine, physics, failures) : play(host, engine);
    if (status) fprintf(stderr, "error: %s\n", pipit_error_text(host, status));

    pipit_destroy(host);
    free(pack);
    return status || failures ? 1 : 0;
}
