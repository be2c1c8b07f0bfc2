// The demo loads on the reference physics, with a screen and a mixer that refuse or run out.

#include "expect.h"
#include "game.h"
#include "mock.h"

static PipitHost *host;
static Engine engine;
static const char *answer;
static unsigned forget_count, load_count;

static const char *load_scene(void *user, uint32_t id, const char *path, const PipitFiles *files) {
    return answer;
}

static void forget_from(void *user, uint32_t first) {
    EXPECT(first == 0);
    forget_count++;
}

static void a_scene_that_the_screen_refuses_takes_its_mod_and_its_sounds_out(void) {
    PipitSessionReport report = {sizeof report};
    engine.ui.load_scene = load_scene;
    engine.ui.forget_from = forget_from;
    answer = "its texture is too large";
    EXPECT_OK(host, game_load(host, &engine));
    EXPECT_OK(host, pipit_session_report(host, &report));
    EXPECT(report.skipped_count == 1 && forget_count == 1);
    // The door's sound has gone, and the keeper's is left.
    EXPECT(engine.clips[0].file && !engine.clips[1].file);
}

static void an_engine_that_runs_out_of_memory_loses_the_load_and_not_a_mod(void) {
    engine.ui.load_scene = load_scene;
    answer = PIPIT_OUT_OF_MEMORY;
    EXPECT_ERROR(host, game_load(host, &engine), OUT_OF_MEMORY, "door.glb");
    EXPECT(!engine.clips[0].file);
}

static bool has_every_file(void *user, const char *path, uint64_t *bytes) {
    *bytes = 1;
    return strcmp(path, "config/server.toml") != 0 && !strstr(path, "ada/empty");
}

static const char *load_by_uris(void *user, const char *path, const PipitEnvironment *light,
                                const PipitFiles *files) {
    const char *outside[] = {"../a", "a/../../b", "/a", "a//b", "a\\..", "c:a", "a/.. /b", ""};
    uint64_t bytes;
    for (size_t i = 0; i < COUNT(outside); i++) {
        EXPECT_ERROR(NULL, pipit_files_size(files, outside[i], &bytes), NOT_FOUND, "");
        EXPECT_ERROR(NULL, pipit_files_read(files, outside[i], 0, &bytes, 1), NOT_FOUND, "");
    }
    EXPECT_OK(NULL, pipit_files_size(files, "workshop/bo/yard/grass..png", &bytes));
    load_count++;
    return NULL;
}

static void no_path_from_a_model_leads_out_of_the_content(void) {
    static Mock mock;
    mock_init(&mock);
    mock.content.file_size = has_every_file;
    mock.engine.ui.load_map = load_by_uris;
    EXPECT_OK(host, game_load(host, &mock.engine));
    EXPECT(load_count == 1);
}

static void count_line(void *count, const PipitEvent *event) {
    EXPECT(event->is_from_mod);
    ++*(unsigned *)count;
}

static void a_mods_own_lines_come_whatever_the_level(void) {
    static unsigned line_count;
    engine.log = (PipitLog){sizeof engine.log, &line_count, count_line, PIPIT_LEVEL_ERROR};
    EXPECT_OK(host, game_load(host, &engine));
    EXPECT_OK(host, game_play(host, &engine));
    EXPECT(line_count > 0);
}

int main(int argc, char **argv) {
    void (*tests[])(void) = {
        a_scene_that_the_screen_refuses_takes_its_mod_and_its_sounds_out,
        an_engine_that_runs_out_of_memory_loses_the_load_and_not_a_mod,
        no_path_from_a_model_leads_out_of_the_content,
        a_mods_own_lines_come_whatever_the_level,
    };
    size_t pack_bytes;
    void *pack = engine_read_file(argv[1], &pack_bytes);
    EXPECT(pack);
    host = mock_start();
    for (size_t i = 0; i < COUNT(tests); i++) {
        engine_init(&engine, pack, pack_bytes, NULL);
        tests[i]();
        EXPECT_OK(host, pipit_end(host));
    }
    EXPECT_OK(NULL, pipit_destroy(host));
    free(pack);
}
