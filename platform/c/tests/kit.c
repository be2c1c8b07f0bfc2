// From C, the kit names what a platform's rays, contacts, audio and content get wrong.

#include "expect.h"
#include "mock.h"

static PipitHost *host;
static Mock mock, right;
static char outcomes[64 << 10];

static void keep(void *user, const PipitOutcome *outcome) {
    EXPECT(strstr(outcome->text, outcome->check));
    EXPECT((outcome->verdict == PIPIT_VERDICT_FAILED) == (outcome->text[0] == 'F'));
    EXPECT(strlen(outcomes) + strlen(outcome->text) + 1 < sizeof outcomes);
    strcat(strcat(outcomes, outcome->text), "\n");
}

static PipitStatus run(PipitKit kit) {
    kit.size = sizeof kit;
    kit.user = &mock.engine;
    kit.outcome = keep;
    outcomes[0] = '\0';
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

int main(void) {
    void (*tests[])(void) = {
        what_is_right_passes_and_what_is_undone_is_named,
        wrong_answers_are_named,
        a_hit_that_is_not_finite_is_a_status_too,
        an_engine_can_say_what_does_not_apply,
        fuel_is_measured_by_the_engines_clock,
    };
    host = mock_start();
    mock_init(&right);
    for (size_t i = 0; i < COUNT(tests); i++) {
        mock_init(&mock);
        tests[i]();
    }
    EXPECT_OK(NULL, pipit_destroy(host));
}
