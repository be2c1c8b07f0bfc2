// A port of Pipit in plain C. It plays the demo from a pack, or runs the port kit on its engine.

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "game.h"

static PipitStatus play(PipitHost *host, Engine *engine) {
    PipitSessionReport report = {sizeof report};
    PipitStatus status = game_load(host, engine);
    if (!status) status = game_play(host, engine);
    if (!status) status = pipit_session_report(host, &report);
    if (status) return status;

    PipitMemoryPart part = {sizeof part};
    for (uint32_t i = 0; pipit_memory_part(host, i, &part) == PIPIT_STATUS_OK; i++) {
        printf("%-26s%10" PRIu64 "\n", part.name, part.bytes);
    }
    printf("%-26s%10" PRIu64 "\n", "in all", report.memory_bytes);
    printf("transcript %016" PRIx64 "\n", report.transcript);
    return PIPIT_STATUS_OK;
}

static unsigned failed_checks;

static void print_outcome(void *user, const PipitOutcome *outcome) {
    failed_checks += outcome->verdict == PIPIT_VERDICT_FAILED;
    puts(outcome->text);
}

static PipitStatus run_kit(PipitHost *host, Engine *engine) {
    PipitKit kit = {sizeof kit};
    kit.user = engine;
    kit.outcome = print_outcome;
    kit.playing = engine_playing;
    return pipit_run_kit(host, &engine->platform, &kit);
}

static void append(void *file, const void *data, size_t bytes) {
    if (!ferror((FILE *)file)) fwrite(data, 1, bytes, (FILE *)file);
}

int main(int argc, char **argv) {
    bool is_kit = argc == 3 && strcmp(argv[2], "--kit") == 0;
    bool is_recorded = argc == 4 && strcmp(argv[2], "--record") == 0;
    if (argc != 2 && !is_kit && !is_recorded) {
        fputs("usage: example PACK [--kit | --record FILE]\n", stderr);
        return 2;
    }
    size_t pack_bytes = 0;
    void *pack = engine_read_file(argv[1], &pack_bytes);
    if (!pack) {
        perror(argv[1]);
        return 1;
    }
    Engine engine;
    engine_init(&engine, pack, pack_bytes, stdout);

    FILE *recording = is_recorded ? fopen(argv[3], "wb") : NULL;
    PipitJournal journal = {sizeof journal, recording, append};
    if (recording) engine.platform.journal = &journal;
    else if (is_recorded) perror(argv[3]);

    PipitHost *host = NULL;
    PipitStatus status = pipit_init(&ENGINE_RUNTIME);
    if (!status) status = pipit_create(&host);
    if (!status) status = is_kit ? run_kit(host, &engine) : play(host, &engine);
    if (status) fprintf(stderr, "error: %s\n", pipit_error_text(host, status));

    pipit_destroy(host);
    if (recording) fclose(recording);
    free(pack);
    return status || failed_checks ? 1 : 0;
}
