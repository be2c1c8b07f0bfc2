#include "engine.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

// A console gives Pipit a heap of its own here.
static void *allocate(void *user, size_t bytes, size_t align) {
    return aligned_alloc(align, (bytes + align - 1) / align * align);
}

static void release(void *user, void *block, size_t bytes, size_t align) {
    free(block);
}

static void fatal(void *user, const char *message) {
    fprintf(stderr, "%s\n", message);
    abort();
}

const PipitRuntime ENGINE_RUNTIME = {sizeof(PipitRuntime), NULL, allocate, release, fatal};

static void show(void *user, const char *format, ...) {
    FILE *console = ((Engine *)user)->console;
    va_list arguments;
    va_start(arguments, format);
    if (console) vfprintf(console, format, arguments);
    va_end(arguments);
}

static void log_event(void *user, const PipitEvent *event) {
    const char *source = event->mod_id ? event->mod_id : "host";
    show(user, "%4" PRIu64 " %s: %s\n", event->tick, source, event->text);
}

static const char *audio_load(void *user, const PipitSound *sound, const PipitFiles *files) {
    uint64_t bytes = 0;
    if (sound->id >= CLIPS_MAX) return "the engine has no room for another sound";
    if (pipit_files_size(files, sound->path, &bytes)) return "its file has gone";

    Clip *clip = &((Engine *)user)->clips[sound->id];
    clip->seconds = (float)sound->frames / (float)sound->sample_rate;
    clip->file = malloc((size_t)bytes);
    if (!clip->file) return PIPIT_OUT_OF_MEMORY;
    PipitStatus status = pipit_files_read(files, sound->path, 0, clip->file, (size_t)bytes);
    return status ? "its file cannot be read" : NULL;
}

static void audio_forget_from(void *user, uint32_t first) {
    for (uint32_t id = first; id < CLIPS_MAX; id++) {
        Clip *clip = &((Engine *)user)->clips[id];
        free(clip->file);
        clip->file = NULL;
    }
}

static void audio_play(void *user, const PipitPlay *play) {
    Engine *engine = (Engine *)user;
    // Pipit counts in ticks and a mixer in its own time, so they can differ on what has ended.
    if (engine->voice_count == VOICES_MAX) return;
    Voice voice = {*play, engine->clips[play->sound].seconds};
    engine->voices[engine->voice_count++] = voice;
}

static void audio_clear(void *user) {
    audio_forget_from(user, 0);
    ((Engine *)user)->voice_count = 0;
}

static void ui_add_overlay_line(void *user, PipitPlayer player, const char *line) {
    show(user, "     [screen %" PRIu64 "] %s\n", player, line);
}

static void ui_use_hint(void *user, PipitPlayer player, const PipitEntity *target) {
    show(user, "     [screen %" PRIu64 "] use hint %s\n", player, target ? "on" : "off");
}

static void ui_labelled(void *user, PipitEntity entity, uint32_t part, const PipitLabel *label) {
    show(user, "     [label %" PRIu32 ".%" PRIu32 "] %s\n", entity.index, part, label->text);
}

void engine_init(Engine *engine, const void *pack, size_t pack_bytes, FILE *console) {
    memset(engine, 0, sizeof *engine);
    engine->console = console;

    engine->log.size = sizeof engine->log;
    engine->log.user = engine;
    engine->log.event = log_event;
    engine->log.level_min = PIPIT_LEVEL_INFO;

    engine->audio.size = sizeof engine->audio;
    engine->audio.user = engine;
    engine->audio.load = audio_load;
    engine->audio.forget_from = audio_forget_from;
    engine->audio.play = audio_play;
    engine->audio.clear = audio_clear;

    engine->ui.size = sizeof engine->ui;
    engine->ui.user = engine;
    engine->ui.add_overlay_line = ui_add_overlay_line;
    engine->ui.use_hint = ui_use_hint;
    engine->ui.labelled = ui_labelled;

    // With `physics` left null, Pipit uses its own.
    engine->platform.size = sizeof engine->platform;
    engine->platform.pack = pack;
    engine->platform.pack_bytes = pack_bytes;
    engine->platform.log = &engine->log;
    engine->platform.audio = &engine->audio;
    engine->platform.ui = &engine->ui;
}

void engine_frame(Engine *engine, float seconds) {
    for (size_t i = engine->voice_count; i-- > 0;) {
        engine->voices[i].seconds_left -= seconds;
        if (engine->voices[i].seconds_left <= 0) {
            engine->voices[i] = engine->voices[--engine->voice_count];
        }
    }
}

void engine_playing(void *user, const PipitVoices *voices) {
    Engine *engine = (Engine *)user;
    for (size_t i = 0; i < engine->voice_count; i++) {
        pipit_voices_add(voices, &engine->voices[i].play);
    }
}

void *engine_read_file(const char *path, size_t *bytes) {
    FILE *file = fopen(path, "rb");
    if (!file) return NULL;
    long length = fseek(file, 0, SEEK_END) == 0 ? ftell(file) : 0;
    *bytes = length > 0 ? (size_t)length : 0;
    void *contents = malloc(*bytes);
    rewind(file);
    if (contents && fread(contents, 1, *bytes, file) != *bytes) {
        free(contents);
        contents = NULL;
    }
    fclose(file);
    return contents;
}
