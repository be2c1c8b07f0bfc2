// Wrong calls give a status and change nothing, and structs of other lengths work.

#include "expect.h"
#include "mock.h"

#if PIPIT_VERSION < 1000
#error "the preprocessor must be able to read the version"
#endif

static PipitHost *host;
static Mock mock;
static PipitPlatform *const platform = &mock.engine.platform;
static PipitOptions options;

static PipitStatus load(void) {
    PipitProgress progress = {sizeof progress};
    PipitStatus status = pipit_load_begin(host, platform, &options);
    while (!status && !progress.is_finished) status = pipit_load_step(host, &progress);
    return status;
}

// What a caller with an older header has. It is on the heap, so valgrind sees any byte past it.
static void *shortened(const void *whole, size_t size) {
    size_t *copy = memcpy(malloc(size), whole, size);
    *copy = size;
    return copy;
}

static void calls_out_of_order_are_refused(void) {
    PipitProgress progress = {sizeof progress};
    EXPECT_ERROR(host, pipit_tick(host), WRONG_STATE, "no session");
    EXPECT_ERROR(host, pipit_load_step(host, &progress), WRONG_STATE, "pipit_load_begin");
    EXPECT_OK(host, pipit_load_begin(host, platform, &options));
    EXPECT_OK(host, pipit_load_step(host, &progress));
    EXPECT(progress.done == 1 && progress.total > 1 && !progress.is_finished);
    EXPECT_ERROR(host, pipit_step(host, 1, NULL), WRONG_STATE, "no session");
    EXPECT_ERROR(host, load(), WRONG_STATE, "pipit_end");
    EXPECT_OK(host, pipit_end(host));
    EXPECT_OK(host, load());
}

static void a_wrong_platform_is_refused(void) {
    EXPECT_ERROR(host, pipit_load_begin(host, NULL, &options), INVALID_ARGUMENT, "`platform`");
    mock.physics.raycast = NULL;
    EXPECT_ERROR(host, load(), INVALID_ARGUMENT, "`physics.raycast` is null");
    mock.content.size = 0;
    EXPECT_ERROR(host, load(), INVALID_ARGUMENT, "the `size` of `content` is 0");
    *platform = (PipitPlatform){sizeof *platform, "this is not a pack", 18};
    EXPECT_ERROR(host, load(), REFUSED, "pack");
}

static void wrong_options_are_refused(void) {
    PipitLimits limits = {sizeof limits};
    EXPECT_ERROR(NULL, pipit_profile_limits(3, &limits), INVALID_ARGUMENT, "");
    EXPECT_OK(NULL, pipit_profile_limits(PIPIT_PROFILE_MICRO, &limits));
    options.limits = &limits;
    limits.memory_bytes_max = limits.pool_bytes;
    EXPECT_ERROR(host, load(), OUT_OF_MEMORY, "guest memory pool");
    limits.tick_rate = 0;
    EXPECT_ERROR(host, load(), INVALID_ARGUMENT, "`tick_rate`");
    options.limits = NULL;
    options.map = "ada:nowhere";
    EXPECT_ERROR(host, load(), REFUSED, "ada:nowhere");
}

static void wrong_input_is_refused(void) {
    PipitPlayer player = 0;
    PipitVec3 nowhere = {strtof("inf", NULL)};
    EXPECT_OK(host, load());
    EXPECT_ERROR(NULL, pipit_tick(NULL), INVALID_ARGUMENT, "");
    EXPECT_ERROR(host, pipit_join(host, "\xff", NULL, &player), INVALID_ARGUMENT, "not UTF-8");
    EXPECT_ERROR(host, pipit_join(host, "", NULL, &player), REFUSED, "name");
    EXPECT_ERROR(host, pipit_join(host, "ada", NULL, NULL), INVALID_ARGUMENT, "`player`");
    EXPECT_OK(host, pipit_join(host, "ada", &(PipitUuid){{1}}, &player));
    EXPECT(player == 1);
    EXPECT_ERROR(host, pipit_set_control(host, player, "key:nope", true), NOT_FOUND, "key:f");
    EXPECT_ERROR(host, pipit_rebind(host, player, "ada:empty/hook/x", NULL, 0), NOT_FOUND, "hook");
    EXPECT_ERROR(host, pipit_rebind(host, player, "", NULL, 1), INVALID_ARGUMENT, "`controls`");
    EXPECT_ERROR(host, pipit_steer(host, player, nowhere), INVALID_ARGUMENT, "not finite");
    EXPECT_ERROR(host, pipit_set_aim(host, player, &(PipitAim){0}), INVALID_ARGUMENT, "`aim`");
    EXPECT_ERROR(host, pipit_place(host, 99, (PipitVec3){0}), NOT_FOUND, "no body");
    EXPECT_ERROR(host, pipit_leave(host, player, 3), INVALID_ARGUMENT, "`reason` is 3");

    PipitSessionReport report = {sizeof report};
    EXPECT_ERROR(host, pipit_step(host, 1, &(PipitSpent){0}), INVALID_ARGUMENT, "`spent`");
    EXPECT_OK(host, pipit_session_report(host, &report));
    EXPECT(report.tick == 0);
}

static void call_back_in(void *user, const PipitEvent *event) {
    EXPECT_ERROR(host, pipit_tick(host), BUSY, "inside another call");
    EXPECT_ERROR(host, pipit_destroy(host), BUSY, "");
    *(bool *)user |= strstr(event->text, "ada:empty@0.1.0") != NULL;
}

static void a_callback_cannot_call_its_host(void) {
    static bool saw_load_order;
    mock.engine.log.user = &saw_load_order;
    mock.engine.log.event = call_back_in;
    EXPECT_OK(host, load());
    EXPECT(saw_load_order);
}

static void a_shorter_struct_is_read_only_as_far_as_it_goes(void) {
    PipitLimits limits = {sizeof limits};
    EXPECT_OK(NULL, pipit_profile_limits(PIPIT_PROFILE_MICRO, &limits));
    limits.pool_bytes = 12345;
    PipitLimits *old_limits = shortened(&limits, offsetof(PipitLimits, half_memory_bytes_max));
    PipitPhysics *old_physics = shortened(&mock.physics, offsetof(PipitPhysics, steer));
    platform->physics = old_physics;
    options.limits = old_limits;
    options.size = offsetof(PipitOptions, map);
    options.map = "ada:nowhere";
    EXPECT_OK(host, load());
    free(old_limits);
    free(old_physics);

    PipitMemoryPart part = {sizeof part};
    for (uint32_t i = 0; strcmp(part.name, "pool") != 0; i++) {
        EXPECT_OK(host, pipit_memory_part(host, i, &part));
    }
    EXPECT(part.bytes == 12345);
    // The limits that were cut off are the profile's, so there are two seats.
    PipitPlayer player;
    EXPECT_OK(host, pipit_join(host, "ada", NULL, &player));
    EXPECT_OK(host, pipit_join(host, "bo", NULL, &player));
    EXPECT_ERROR(host, pipit_join(host, "cy", NULL, &player), REFUSED, "2 players");
}

static void a_shorter_struct_is_filled_only_as_far_as_it_goes(void) {
    PipitSessionReport report = {offsetof(PipitSessionReport, transcript), .transcript = 7};
    EXPECT_OK(host, load());
    EXPECT_OK(host, pipit_tick(host));
    EXPECT_OK(host, pipit_session_report(host, &report));
    EXPECT(report.size == offsetof(PipitSessionReport, transcript));
    EXPECT(report.tick == 1 && report.transcript == 7);
}

static void a_longer_struct_works_unless_it_asks_for_more(void) {
    struct {
        PipitOptions known;
        uint64_t future;
    } newer = {options, 1};
    newer.known.size = sizeof newer;
    EXPECT_ERROR(host, pipit_load_begin(host, platform, &newer.known), UNSUPPORTED, "`options`");
    newer.future = 0;
    EXPECT_OK(host, pipit_load_begin(host, platform, &newer.known));

    struct {
        PipitProgress known;
        uint64_t future;
    } progress = {{sizeof progress}, 1};
    EXPECT_OK(host, pipit_load_step(host, &progress.known));
    EXPECT(progress.known.done == 1 && progress.future == 0);
}

static PipitVec3 last_seen;

static void see_move(void *user, PipitEntity entity, uint32_t part, const PipitTransform *to) {
    last_seen = to->translation;
}

static void a_steered_body_is_seen_to_walk(void) {
    PipitPlayer player;
    PipitSpent spent = {sizeof spent};
    platform->physics = NULL;
    mock.engine.ui.moved = see_move;
    EXPECT_OK(host, load());
    EXPECT_OK(host, pipit_join(host, "ada", NULL, &player));
    for (int i = 0; i < 2; i++) EXPECT_OK(host, pipit_step(host, 1000, NULL));
    EXPECT_OK(host, pipit_place(host, player, (PipitVec3){0, 0, 3}));
    EXPECT_OK(host, pipit_steer(host, player, (PipitVec3){1, 0, 0}));
    for (int i = 0; i < 15; i++) {
        EXPECT_OK(host, pipit_restart_failed(host));
        EXPECT_OK(host, pipit_tick(host));
        EXPECT_OK(host, pipit_run(host, 1000, &spent));
    }
    EXPECT(spent.is_idle && last_seen.x > 0.99f && last_seen.x < 1.01f && last_seen.z == 3);
}

int main(void) {
    void (*tests[])(void) = {
        calls_out_of_order_are_refused,
        a_wrong_platform_is_refused,
        wrong_options_are_refused,
        wrong_input_is_refused,
        a_callback_cannot_call_its_host,
        a_shorter_struct_is_read_only_as_far_as_it_goes,
        a_shorter_struct_is_filled_only_as_far_as_it_goes,
        a_longer_struct_works_unless_it_asks_for_more,
        a_steered_body_is_seen_to_walk,
    };
    EXPECT(pipit_version() == PIPIT_VERSION);
    EXPECT_ERROR(NULL, pipit_create(&host), WRONG_STATE, "pipit_init");
    EXPECT_ERROR(NULL, pipit_init(&(PipitRuntime){sizeof(PipitRuntime)}), INVALID_ARGUMENT, "");
    host = mock_start();
    for (size_t i = 0; i < COUNT(tests); i++) {
        mock_init(&mock);
        options = (PipitOptions){sizeof options, PIPIT_PROFILE_MICRO};
        tests[i]();
        EXPECT_OK(host, pipit_end(host));
    }
    EXPECT_OK(NULL, pipit_destroy(host));
}
