#include "mock.h"

#include "expect.h"

static const char PATH[] = "workshop/ada/empty/mod.toml";
static const char MANIFEST[] = "[mod]\nversion = \"0.1.0\"\n";

PipitHost *mock_start(void) {
    PipitHost *host;
    EXPECT_OK(NULL, pipit_init(&ENGINE_RUNTIME));
    EXPECT_OK(NULL, pipit_create(&host));
    return host;
}

static const char *list(void *user, const char *folder, const PipitListing *listing) {
    size_t length = strlen(folder);
    if (strncmp(PATH, folder, length) != 0 || PATH[length] != '/') return NULL;
    const char *rest = PATH + length + 1;
    char name[sizeof PATH] = {0};
    memcpy(name, rest, strcspn(rest, "/"));
    PipitEntryKind kind = strchr(rest, '/') ? PIPIT_ENTRY_KIND_FOLDER : PIPIT_ENTRY_KIND_FILE;
    EXPECT_OK(NULL, pipit_listing_add(listing, name, kind));
    return NULL;
}

static bool file_size(void *user, const char *path, uint64_t *bytes) {
    *bytes = strlen(MANIFEST);
    return strcmp(path, PATH) == 0;
}

static const char *read_range(void *user, const char *path, uint64_t offset, void *into,
                              size_t bytes) {
    memcpy(into, MANIFEST + offset, bytes);
    return NULL;
}

static const char *open_world(void *user, const PipitCapacity *capacity) {
    return NULL;
}

static const char *load_map(void *user, const char *path, const PipitFiles *files) {
    return path ? "there is only flat ground" : NULL;
}

static const char *load_scene(void *user, uint32_t id, const char *path, const PipitFiles *files) {
    return "there are no scenes";
}

static bool raycast(void *user, const PipitRay *ray, PipitRayHit *hit) {
    hit->object.is_map = true;
    hit->distance = ray->origin.y / -ray->direction.y;
    hit->normal.y = 1;
    return hit->distance >= 0 && hit->distance <= ray->distance_max;
}

// The tests rely on the kit naming what these leave undone.
static void close_world(void *user) {}
static void forget_from(void *user, uint32_t first) {}
static void add_collider(void *user, PipitEntity id, const PipitCollider *c, const PipitPose *at) {}
static void add_body(void *user, PipitEntity id, PipitVec3 centre) {}
static void set_pose(void *user, PipitEntity id, const PipitPose *pose) {}
static void remove_entity(void *user, PipitEntity id) {}
static void step(void *user, float seconds, const PipitReport *report) {}
static void overlap(void *user, const PipitModel *m, const PipitPose *at, const PipitFound *f) {}

void mock_init(Mock *mock) {
    engine_init(&mock->engine, NULL, 0, NULL);
    mock->content = (PipitContent){sizeof mock->content, NULL, list, file_size, read_range};
    mock->physics = (PipitPhysics){
        .size = sizeof mock->physics,
        .open = open_world,
        .close = close_world,
        .load_map = load_map,
        .load_scene = load_scene,
        .forget_from = forget_from,
        .add_collider = add_collider,
        .add_body = add_body,
        .set_pose = set_pose,
        .remove = remove_entity,
        .step = step,
        .raycast = raycast,
        .overlap = overlap,
    };
    mock->engine.platform.content = &mock->content;
    mock->engine.platform.physics = &mock->physics;
}
