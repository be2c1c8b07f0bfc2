// A game that is the demo's keeper itself, to the unchanged mod that shows the score. Then its menu.
#include "engine.h"
#include "expect.h"

typedef struct Bank {
    uint64_t ticket;
    unsigned lines, mods, controls;
    unsigned char tape[1 << 20];
    size_t taped;
} Bank;

static bool supplies(void *user, const char *mod_id, bool is_client) {
    return strcmp(mod_id, "pipit:keeper") == 0 && !is_client;
}

static void hear(void *user, const PipitHalf *half, const PipitHook *hook) {
    Bank *bank = user;
    // `Tally { carried: 7 }` and `Receipt { points: 7 }`.
    PipitBytes seven = {"\x08\x07", 2};
    if (hook->kind == PIPIT_HOOK_KIND_JOIN) {
        EXPECT(pipit_half_raise(half, "tally", seven, hook->player) == PIPIT_STATUS_OK);
        EXPECT(pipit_half_raise(half, "nothing", seven, 0) == PIPIT_STATUS_REFUSED);
        EXPECT(pipit_half_raise(half, "tally", (PipitBytes){NULL, 1}, 0) == PIPIT_STATUS_INVALID_ARGUMENT);
    } else if (hook->kind == PIPIT_HOOK_KIND_REQUEST) {
        EXPECT(strcmp(hook->name, "pipit:keeper/request/bank") == 0 && hook->player == 1);
        bank->ticket = hook->ticket;
    } else if (hook->kind == PIPIT_HOOK_KIND_LEAVE) {
        EXPECT(hook->player == 2 && hook->code == PIPIT_LEAVE_REASON_QUIT);
        EXPECT(pipit_half_answer(half, bank->ticket, seven, NULL) == PIPIT_STATUS_OK);
        EXPECT(pipit_half_log(half, PIPIT_LEVEL_INFO, "answered") == PIPIT_STATUS_OK);
    }
}

static void append(void *user, const void *data, size_t bytes) {
    Bank *bank = user;
    EXPECT(bytes <= sizeof bank->tape - bank->taped);
    memcpy(bank->tape + bank->taped, data, bytes);
    bank->taped += bytes;
}

static void count_line(void *user, const PipitEvent *event) {
    if (strcmp(event->text, "answered") != 0) return;
    EXPECT(strcmp(event->kind, "log") == 0 && strcmp(event->mod_version, "0.1.0") == 0);
    ((Bank *)user)->lines++;
}

static void add_mod(void *user, const PipitModInfo *info) {
    ((Bank *)user)->mods++;
    EXPECT(!info->faults[0] && info->is_gamemode == (strcmp(info->id, "pipit:keeper") == 0));
    if (strcmp(info->id, "pipit:hud") != 0) return;
    EXPECT(strstr(info->description, "points") && strcmp(info->version, "0.1.0") == 0);
    EXPECT(strcmp(info->needs[0], "pipit:keeper") == 0 && strcmp(info->need_versions[0], "^0.1") == 0);
    EXPECT(strcmp(info->input_hooks[0], "pipit:hud/hook/bank") == 0 && !info->input_hooks[1]);
    EXPECT(strcmp(info->input_controls[0], "key:f pad:north") == 0);
}

static void add_control(void *user, const char *name) {
    ((Bank *)user)->controls += strcmp(name, "pad:south") == 0;
}

static const char SCENARIO[] = "steps = [{ join = 'ada' }, { join = 'bo' },"
                               "{ player = 'ada', expect-overlay = 'score 0, carrying 7' },"
                               "{ player = 'ada', press = 'key:f' }, { wait = 9 }, { leave = 'bo' },"
                               "{ expect-log = 'the server banked 7' }, { expect-log = 'never', within = 1 }]";

static void load(PipitHost *host, const PipitPlatform *platform, const PipitOptions *options) {
    PipitProgress progress = {sizeof progress};
    EXPECT_OK(host, pipit_load_begin(host, platform, options));
    while (!progress.is_finished) EXPECT_OK(host, pipit_load_step(host, &progress));
}

int main(int argc, char **argv) {
    static Bank bank;
    PipitBytes pack;
    pack.data = engine_read_file(argv[1], &pack.bytes);
    PipitGame game = {sizeof game, &bank, supplies, hear};
    PipitJournal journal = {sizeof journal, &bank, append};
    PipitLog log = {sizeof log, &bank, count_line, PIPIT_LEVEL_INFO};
    PipitPlatform platform = {sizeof platform, pack.data, pack.bytes, .log = &log, .journal = &journal,
                              .more_packs = &pack, .more_pack_count = 1, .game = &game};
    PipitOptions options = {sizeof options, PIPIT_PROFILE_HANDHELD, .scenario = {SCENARIO, sizeof SCENARIO - 1}};
    PipitHost *host;
    EXPECT_OK(NULL, pipit_init(&ENGINE_RUNTIME));
    EXPECT_OK(NULL, pipit_create(&host));

    PipitMenu menu = {sizeof menu, &bank, add_mod, add_control};
    EXPECT_OK(host, pipit_list_mods(host, &platform, &options, &menu));
    EXPECT(bank.mods == 4 && bank.controls == 1 && bank.taped == 0);

    load(host, &platform, &options);
    PipitStatus status;
    bool goes_on;
    while (!(status = pipit_scenario_advance(host, &goes_on)) && goes_on) {
        EXPECT_OK(host, pipit_step(host, 2000000, NULL));
    }
    EXPECT_ERROR(host, status, REFUSED, "never");
    EXPECT_OK(host, pipit_put_out(host, "pipit:hud"));
    EXPECT_ERROR(host, pipit_put_out(host, "pipit:nobody"), NOT_FOUND, "no such mod");
    PipitSessionReport report = {sizeof report};
    EXPECT_OK(host, pipit_session_report(host, &report));
    EXPECT_OK(host, pipit_end(host));

    uint64_t transcript;
    EXPECT_OK(host, pipit_replay(host, (PipitBytes){bank.tape, bank.taped}, &log, &transcript));
    EXPECT(transcript == report.transcript && bank.lines == 2);
    EXPECT_ERROR(host, pipit_replay(host, pack, NULL, NULL), REFUSED, "not a recording");

    // Only what is listed loads, after the baseline.
    platform.journal = NULL;
    options = (PipitOptions){sizeof options, PIPIT_PROFILE_HANDHELD, .mods = (const char *[]){NULL},
                             .baseline = (const char *[]){"pipit:door", NULL}};
    load(host, &platform, &options);
    EXPECT_ERROR(host, pipit_put_out(host, "pipit:hud"), NOT_FOUND, "no such mod");
    EXPECT_OK(host, pipit_put_out(host, "pipit:door"));
    EXPECT_ERROR(host, pipit_scenario_advance(host, &goes_on), WRONG_STATE, "no scenario");
    pipit_destroy(host);
    free((void *)pack.data);
}
