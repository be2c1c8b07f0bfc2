// Saves a session that has a half of the game's, resumes it on another host, and writes a crash report.

#include "engine.h"
#include "expect.h"

typedef struct Tape {
    unsigned char data[1 << 18];
    size_t bytes;
} Tape;

static void append(void *user, const void *data, size_t bytes) {
    Tape *tape = user;
    EXPECT(bytes <= sizeof tape->data - tape->bytes);
    memcpy(tape->data + tape->bytes, data, bytes);
    tape->bytes += bytes;
}

static bool supplies(void *user, const char *mod_id, bool is_client) {
    return strcmp(mod_id, "pipit:keeper") == 0 && !is_client;
}

// Its whole state is a count of ticks, which it raises as `Tally { carried }`.
static void hear(void *user, const PipitHalf *half, const PipitHook *hook) {
    unsigned char *ticks = user;
    if (hook->kind == PIPIT_HOOK_KIND_INIT) *ticks = 0;
    if (hook->kind != PIPIT_HOOK_KIND_TICK) return;
    unsigned char tally[] = {8, ++*ticks & 127};
    EXPECT(pipit_half_raise(half, "tally", (PipitBytes){tally, 2}, 0) == PIPIT_STATUS_OK);
}

static void save(void *user, const PipitSink *sink) {
    EXPECT(pipit_sink_write(sink, (PipitBytes){NULL, 1}) == PIPIT_STATUS_INVALID_ARGUMENT);
    EXPECT(pipit_sink_write(sink, (PipitBytes){user, 1}) == PIPIT_STATUS_OK);
}

static const char *resume(void *user, PipitBytes saved) {
    if (saved.bytes != 1) return "this is not the keeper's state";
    memcpy(user, saved.data, 1);
    return NULL;
}

static PipitStatus load(PipitHost *host, const PipitPlatform *platform, const PipitOptions *options) {
    PipitProgress progress = {sizeof progress};
    PipitStatus status = pipit_load_begin(host, platform, options);
    while (!status && !progress.is_finished) status = pipit_load_step(host, &progress);
    return status;
}

// Gives the transcript after so many more steps.
static uint64_t play(PipitHost *host, unsigned steps) {
    PipitSessionReport report = {sizeof report};
    while (steps--) EXPECT_OK(host, pipit_step(host, 2000000, NULL));
    EXPECT_OK(host, pipit_session_report(host, &report));
    return report.transcript;
}

int main(int argc, char **argv) {
    static Tape saved, bare, report;
    static unsigned char flight[1 << 17];
    unsigned char ticks;
    PipitBytes pack;
    pack.data = engine_read_file(argv[1], &pack.bytes);
    PipitGame game = {sizeof game, &ticks, supplies, hear};
    PipitPlatform platform = {sizeof platform, pack.data, pack.bytes, .game = &game};
    PipitOptions options = {sizeof options, PIPIT_PROFILE_HANDHELD};
    PipitJournal to = {sizeof to, &bare, append};
    PipitOpenCall call = {sizeof call};
    PipitPlayer ada;
    PipitHost *host;
    EXPECT_OK(NULL, pipit_init(&ENGINE_RUNTIME));
    EXPECT_OK(NULL, pipit_create(&host));

    EXPECT_OK(host, load(host, &platform, &options));
    EXPECT_ERROR(host, pipit_save(host, &to), REFUSED, "is_savable");
    EXPECT_ERROR(host, pipit_write_flight(host, &to), WRONG_STATE, "flight_buffer");
    EXPECT_OK(host, pipit_end(host));

    options.is_savable = true;
    EXPECT_OK(host, load(host, &platform, &options));
    EXPECT_OK(host, pipit_run(host, 1, NULL));
    EXPECT_OK(host, pipit_open_call(host, 0, &call));
    EXPECT(strncmp(call.mod_id, "pipit:", 6) == 0 && call.player == 0);
    play(host, 5);
    EXPECT_ERROR(host, pipit_open_call(host, 0, &call), NOT_FOUND, "past the last");
    EXPECT_ERROR(host, pipit_save(host, NULL), INVALID_ARGUMENT, "null");
    EXPECT_OK(host, pipit_save(host, &to));
    EXPECT_OK(host, pipit_end(host));

    game.save = save, game.resume = resume;
    EXPECT_OK(host, load(host, &platform, &options));
    EXPECT_OK(host, pipit_join(host, "ada", NULL, &ada));
    play(host, 20);
    to.user = &saved;
    EXPECT_OK(host, pipit_save(host, &to));
    uint64_t transcript = play(host, 2000);
    pipit_destroy(host);

    EXPECT_OK(NULL, pipit_create(&host));
    options.resume = (PipitBytes){saved.data, saved.bytes - 1};
    EXPECT_ERROR(host, load(host, &platform, &options), REFUSED, "cut short");
    options.resume = (PipitBytes){bare.data, bare.bytes};
    EXPECT_ERROR(host, load(host, &platform, &options), REFUSED, "not the keeper's state");
    options.resume = (PipitBytes){saved.data, saved.bytes};
    platform.flight_buffer = flight, platform.flight_buffer_bytes = sizeof flight;
    platform.journal = &to;
    EXPECT_ERROR(host, load(host, &platform, &options), INVALID_ARGUMENT, "stands in for");
    platform.journal = NULL;
    EXPECT_OK(host, load(host, &platform, &options));
    EXPECT(play(host, 2000) == transcript);

    to.user = &report;
    EXPECT_OK(host, pipit_write_flight(host, &to));
    FILE *file = fopen(argv[2], "wb");
    EXPECT(file && fwrite(report.data, report.bytes, 1, file) == 1 && fclose(file) == 0);
    printf("transcript %016llx\n", (unsigned long long)transcript);
    pipit_destroy(host);
    free((void *)pack.data);
}
