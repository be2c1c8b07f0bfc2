// From C, the kit names what a platform's rays, contacts, audio and content get wrong.

#include "expect.h"
#include "game.h"
#include "mock.h"

static PipitHost *host;
static Mock mock, right;
static char outcomes[128 << 10];

static void keep(void *user, const PipitOutcome *outcome) {
    EXPECT(strstr(outcome->text, outcome->check));
    EXPECT((outcome->verdict == PIPIT_VERDICT_FAILED) == (outcome->text[0] == 'F'));
    EXPECT(strlen(outcomes) + strlen(outcome->text) + 1 < sizeof outcomes);
    strcat(strcat(outcomes, outcome->text), "\n");
}

static PipitKit filled(PipitKit kit) {
    kit.size = sizeof kit;
    kit.user = &mock.engine;
    kit.outcome = keep;
    outcomes[0] = '\0';
    return kit;
}

static PipitStatus run(PipitKit kit) {
    kit = filled(kit);
    return pipit_run_kit(host, &mock.engine.platform, &kit);
}

#define EXPECT_SAID(words) expect(strstr(outcomes, words), words, outcomes, __FILE__, __LINE__)

static bool raycast_in_centimetres(void *user, const PipitRay *ray, PipitRayHit *hit) {
    bool is_hit = right.physics.raycast(user, ray, hit);
    hit->distance *= 100;
    return is_hit;
}

static bool raycast_of_nan(void *user, const PipitRay *ray, PipitRayHit *hit) {
    hit->distance = strtof("nan", NULL);
    return true;
}

static void play_on_one_bus(void *user, const PipitPlay *play) {
    PipitPlay wrong = *play;
    wrong.bus = PIPIT_BUS_EFFECTS;
    right.engine.audio.play(user, &wrong);
}

static const char *read_from_start(void *user, const char *path, uint64_t offset, void *into,
                                   size_t bytes) {
    return right.content.read(user, path, 0, into, bytes);
}

static void what_is_right_passes_and_what_is_undone_is_named(void) {
    EXPECT_OK(host, run((PipitKit){.playing = engine_playing}));
    EXPECT_SAID("ok      ray.ground");
    EXPECT_SAID("ok      audio.play");
    EXPECT_SAID("ok      content.offset");
    EXPECT_SAID("FAILED  ray.box");
    EXPECT_SAID("FAILED  contact.");
    EXPECT_SAID("got:      there are no scenes");
}

static void wrong_answers_are_named(void) {
    mock.physics.raycast = raycast_in_centimetres;
    mock.engine.audio.play = play_on_one_bus;
    mock.content.read = read_from_start;
    EXPECT_OK(host, run((PipitKit){.playing = engine_playing}));
    EXPECT_SAID("FAILED  ray.ground");
    EXPECT_SAID("got:      the map at 500 m");
    EXPECT_SAID("FAILED  audio.play");
    EXPECT_SAID("ok      audio.gain");
    EXPECT_SAID("FAILED  content.offset");
    EXPECT_SAID("ok      content.read");
}

// A copy that is made with the header of 0.1 ends before `voice`, and still has Pipit's `size`.
static void playing_older_copies(void *user, const PipitVoices *voices) {
    Engine *engine = user;
    for (size_t i = 0; i < engine->voice_count; i++) {
        void *copy = malloc(offsetof(PipitPlay, voice));
        EXPECT(copy);
        memcpy(copy, &engine->voices[i].play, offsetof(PipitPlay, voice));
        EXPECT_OK(NULL, pipit_voices_add(voices, copy));
        free(copy);
    }
}

static void nothing_is_read_past_an_older_copy_of_a_play(void) {
    EXPECT_OK(host, run((PipitKit){.playing = playing_older_copies, .has_own_clock = true}));
    EXPECT_SAID("ok      audio.play");
    EXPECT_SAID("ok      audio.gain");
}

static uint64_t ten_milliseconds_later(void *now) { return *(uint64_t *)now += 10000; }

static void fuel_is_measured_by_the_engines_clock(void) {
    uint64_t now = 0, rate = 0;
    EXPECT_OK(host, pipit_measure_fuel(host, ten_milliseconds_later, &now, &rate));
    EXPECT(rate > 4900 && rate < 5100);
    EXPECT_ERROR(host, pipit_measure_fuel(host, NULL, NULL, &rate), INVALID_ARGUMENT, "microseconds");
}

static void a_hit_that_is_not_finite_is_a_status_too(void) {
    mock.physics.raycast = raycast_of_nan;
    EXPECT_ERROR(host, run((PipitKit){0}), BAD_ANSWER, "`physics.raycast`");
    EXPECT_SAID("FAILED  ray.ground");
}

static void an_engine_can_say_what_does_not_apply(void) {
    EXPECT_OK(host, run((PipitKit){.moves_own_characters = true, .has_cooked_assets = true}));
    EXPECT_SAID("the engine moves its own characters");
    EXPECT_SAID("skipped audio.wav: the engine loads only cooked assets");
    mock.engine.platform.audio = NULL;
    EXPECT_OK(host, run((PipitKit){.has_own_clock = true}));
    EXPECT_SAID("the engine steps on its own clock");
    EXPECT_SAID("skipped audio.wav: the platform has no audio");
}

static unsigned walks;

static void count_walk(void *user, PipitEntity body, PipitVec3 velocity) { walks++; }

static void an_engine_can_drive_the_kit_frame_by_frame(void) {
    PipitKit kit = filled(
        (PipitKit){.has_own_clock = true, .moves_own_characters = true, .walk = count_walk});
    bool is_finished = false;
    EXPECT_ERROR(host, pipit_kit_frame(host, 0, &is_finished), WRONG_STATE, "pipit_kit_begin");
    EXPECT_OK(host, pipit_kit_begin(host, &mock.engine.platform, &kit));
    EXPECT_ERROR(host, pipit_kit_begin(host, &mock.engine.platform, &kit), WRONG_STATE, "pipit_end");
    EXPECT_ERROR(host, pipit_kit_frame(host, -1, &is_finished), INVALID_ARGUMENT, "`seconds`");
    EXPECT_ERROR(host, pipit_kit_frame(host, 0, NULL), INVALID_ARGUMENT, "`is_finished`");
    while (!is_finished) EXPECT_OK(host, pipit_kit_frame(host, 0.1f, &is_finished));
    EXPECT_SAID("ok      contact.apart");
    EXPECT_SAID("FAILED  contact.body");
    EXPECT_SAID("FAILED  body.walks");
    EXPECT(walks > 0);

    // Paused, it gets as far as the first check that waits.
    kit = filled(kit);
    EXPECT_OK(host, pipit_kit_begin(host, &mock.engine.platform, &kit));
    for (int i = 0; i < 200; i++) EXPECT_OK(host, pipit_kit_frame(host, 0, &is_finished));
    EXPECT(!is_finished);
    EXPECT_OK(host, pipit_end(host));
}

static void name_file(void *user, const char *path, const void *data, size_t bytes) {
    if (strstr(path, ".glb")) EXPECT(bytes > 4 && memcmp(data, "glTF", 4) == 0);
    strcat(strcat(outcomes, path), "\n");
}

static void the_kit_gives_its_files_to_be_cooked(void) {
    outcomes[0] = '\0';
    EXPECT_OK(host, pipit_kit_files(host, name_file, NULL));
    EXPECT_SAID("workshop/pipit/kit/doll.glb");
    EXPECT_ERROR(host, pipit_kit_files(host, NULL, NULL), INVALID_ARGUMENT, "`file`");
    EXPECT_OK(host, run((PipitKit){.has_cooked_assets = true, .has_cooked_kit = true}));
    EXPECT_SAID("FAILED  scene.collides");
    EXPECT_SAID("skipped load.triangles");
}

static float doll_top;

static const char *take_mesh(void *user, const PipitMesh *mesh) {
    if (mesh->path && strstr(mesh->path, "crane")) return "cranes are not welcome";
    if (!mesh->path || !strstr(mesh->path, "doll")) return NULL;
    EXPECT(!mesh->is_map && mesh->triangle_count == 24);
    for (uint32_t i = 0; i < 3 * mesh->triangle_count; i++) {
        if (mesh->corners[i].y > doll_top) doll_top = mesh->corners[i].y;
    }
    return NULL;
}

static void pipit_lends_its_triangles_parts_and_limits(void) {
    mock.physics.load_mesh = take_mesh;
    EXPECT_ERROR(host, run((PipitKit){0}), INVALID_ARGUMENT, "leave those null");
    mock.physics.load_map = NULL;
    mock.physics.load_scene = NULL;
    EXPECT_OK(host, run((PipitKit){0}));
    EXPECT(doll_top == 1.5f);
    EXPECT_SAID("ok      part.path");
    EXPECT_SAID("ok      load.triangles");
    EXPECT_SAID("got:      cranes are not welcome");
}

static const PipitObject FIRST = {false, {0, 0}}, SECOND = {false, {1, 0}};
static float gaps[2];
static unsigned steps;

// The first two entities are at each of `gaps` in turn.
static void step_near(void *user, float seconds, const PipitReport *report) {
    PipitVec3 point = {0, 0, 0};
    PipitObject stranger = {false, {UINT32_MAX, 0}};
    PipitStatus wanted = mock.physics.reports_near ? PIPIT_STATUS_OK : PIPIT_STATUS_WRONG_STATE;
    EXPECT(pipit_report_near(report, FIRST, SECOND, point, gaps[steps++ % 2]) == wanted);
    EXPECT(pipit_report_near(report, stranger, FIRST, point, 0) == wanted);
    EXPECT(pipit_report_near(report, FIRST, SECOND, point, strtof("nan", NULL)) != PIPIT_STATUS_OK);
}

static void run_with_gaps(float one, float other) {
    gaps[0] = one;
    gaps[1] = other;
    EXPECT_OK(host, run((PipitKit){0}));
}

static void pipit_pairs_up_what_is_near(void) {
    mock.physics.step = step_near;
    run_with_gaps(0, 0);
    EXPECT_SAID("FAILED  contact.still");
    mock.physics.reports_near = true;
    run_with_gaps(0, 0.025f);
    EXPECT_SAID("ok      contact.still");
    run_with_gaps(0, 0.035f);
    EXPECT_SAID("got:      90 separate touches");
    run_with_gaps(0.02f, 0.02f);
    EXPECT_SAID("ok      contact.apart");
}

static unsigned warnings;

static void count_warning(void *user, const PipitEvent *event) {
    warnings += event->level == PIPIT_LEVEL_WARN && strstr(event->text, "`last_query_fuel`");
}

static uint64_t free_of_charge(void *user) { return 0; }

static void load_and_end(void) {
    EXPECT_OK(host, game_load(host, &mock.engine));
    EXPECT_OK(host, pipit_end(host));
}

static void a_physics_that_gives_no_price_is_warned(void) {
    mock.engine.log.event = count_warning;
    load_and_end();
    EXPECT(warnings == 1);
    EXPECT_OK(host, run((PipitKit){0}));
    EXPECT_SAID("skipped ray.price: the physics has no `last_query_fuel`");

    mock.physics.last_query_fuel = free_of_charge;
    load_and_end();
    EXPECT(warnings == 1);
    EXPECT_OK(host, run((PipitKit){0}));
    EXPECT_SAID("FAILED  ray.price");
}

int main(void) {
    void (*tests[])(void) = {
        what_is_right_passes_and_what_is_undone_is_named,
        wrong_answers_are_named,
        nothing_is_read_past_an_older_copy_of_a_play,
        a_hit_that_is_not_finite_is_a_status_too,
        an_engine_can_say_what_does_not_apply,
        fuel_is_measured_by_the_engines_clock,
        an_engine_can_drive_the_kit_frame_by_frame,
        the_kit_gives_its_files_to_be_cooked,
        pipit_lends_its_triangles_parts_and_limits,
        pipit_pairs_up_what_is_near,
        a_physics_that_gives_no_price_is_warned,
    };
    host = mock_start();
    mock_init(&right);
    for (size_t i = 0; i < COUNT(tests); i++) {
        mock_init(&mock);
        tests[i]();
    }
    EXPECT_OK(NULL, pipit_destroy(host));
}
