// The C example's engine, with Bullet as its physics. It plays a scenario, or runs the port kit.

#include <cstdlib>
#include <cstring>

#include "engine.h"
#include "kit.h"

static PipitBytes read_file(const char *path) {
    PipitBytes file = {};
    file.data = engine_read_file(path, &file.bytes);
    if (!file.data) {
        perror(path);
        exit(1);
    }
    return file;
}

static PipitStatus play(PipitHost *host, Engine &engine, const char *scenario) {
    PipitOptions options = {sizeof options, PIPIT_PROFILE_HANDHELD};
    options.scenario = read_file(scenario);
    PipitLimits limits = {sizeof limits};
    PipitProgress progress = {sizeof progress};
    PipitStatus status = pipit_profile_limits(options.profile, &limits);
    if (!status) status = pipit_load_begin(host, &engine.platform, &options);
    free(const_cast<void *>(options.scenario.data));
    while (!status && !progress.is_finished) status = pipit_load_step(host, &progress);

    bool goes_on = true;
    while (!status && !(status = pipit_scenario_advance(host, &goes_on)) && goes_on) {
        status = pipit_step(host, limits.step_fuel, nullptr);
    }
    return status;
}

int main(int argc, char **argv) {
    if (argc != 3) {
        fputs("usage: bullet PACK (SCENARIO | --kit)\n", stderr);
        return 2;
    }
    bool is_kit = strcmp(argv[2], "--kit") == 0;
    PipitBytes pack = read_file(argv[1]);
    Engine engine;
    Physics physics;
    engine_init(&engine, pack.data, pack.bytes, stdout);
    engine.platform.physics = &physics.callbacks;

    PipitHost *host = nullptr;
    unsigned failures = 0;
    PipitStatus status = pipit_init(&ENGINE_RUNTIME);
    if (!status) status = pipit_create(&host);
    if (!status) status = is_kit ? run_kit(host, engine, physics, failures) : play(host, engine, argv[2]);
    if (status) fprintf(stderr, "error: %s\n", pipit_error_text(host, status));

    pipit_destroy(host);
    free(const_cast<void *>(pack.data));
    return status || failures ? 1 : 0;
}
