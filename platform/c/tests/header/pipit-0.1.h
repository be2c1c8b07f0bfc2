
#ifndef PIPIT_H
#define PIPIT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define PIPIT_OUT_OF_MEMORY "the engine is out of memory"

#define PIPIT_VERSION_MAJOR 0

#define PIPIT_VERSION_MINOR 1

#define PIPIT_VERSION_PATCH 0

#define PIPIT_VERSION (((PIPIT_VERSION_MAJOR * 1000000) + (PIPIT_VERSION_MINOR * 1000)) + PIPIT_VERSION_PATCH)

#define PIPIT_BODY_HEIGHT 1.8f

#define PIPIT_BODY_RADIUS 0.4f

#define PIPIT_BODY_EYE_HEIGHT 1.6f

#define PIPIT_BODY_STEP_HEIGHT 0.3f

#define PIPIT_BODY_WALK_SPEED 4.0f

enum PipitStatus
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
    PIPIT_STATUS_OK = 0,
    PIPIT_STATUS_INVALID_ARGUMENT,
    PIPIT_STATUS_UNSUPPORTED,
    PIPIT_STATUS_WRONG_STATE,
    PIPIT_STATUS_BUSY,
    PIPIT_STATUS_OUT_OF_MEMORY,
    PIPIT_STATUS_REFUSED,
    PIPIT_STATUS_NOT_FOUND,
    PIPIT_STATUS_BAD_ANSWER,
    PIPIT_STATUS_PANIC,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum PipitStatus PipitStatus;
#else
typedef uint32_t PipitStatus;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

enum PipitLevel
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
    PIPIT_LEVEL_TRACE = 0,
    PIPIT_LEVEL_DEBUG,
    PIPIT_LEVEL_INFO,
    PIPIT_LEVEL_WARN,
    PIPIT_LEVEL_ERROR,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum PipitLevel PipitLevel;
#else
typedef uint32_t PipitLevel;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

enum PipitModelKind
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
    PIPIT_MODEL_KIND_BOX = 0,
    PIPIT_MODEL_KIND_SPHERE,
    PIPIT_MODEL_KIND_CAPSULE,
    PIPIT_MODEL_KIND_CYLINDER,
    PIPIT_MODEL_KIND_SCENE,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum PipitModelKind PipitModelKind;
#else
typedef uint32_t PipitModelKind;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

enum PipitSoundFormat
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
    PIPIT_SOUND_FORMAT_WAV = 0,
    PIPIT_SOUND_FORMAT_VORBIS,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum PipitSoundFormat PipitSoundFormat;
#else
typedef uint32_t PipitSoundFormat;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

enum PipitHalfStatus
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
    PIPIT_HALF_STATUS_OK = 0,
    PIPIT_HALF_STATUS_RESTARTED,
    PIPIT_HALF_STATUS_OUT,
    PIPIT_HALF_STATUS_NOT_LOADED,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum PipitHalfStatus PipitHalfStatus;
#else
typedef uint32_t PipitHalfStatus;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

enum PipitVerdict
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
    PIPIT_VERDICT_PASSED = 0,
    PIPIT_VERDICT_SKIPPED,
    PIPIT_VERDICT_FAILED,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum PipitVerdict PipitVerdict;
#else
typedef uint32_t PipitVerdict;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

enum PipitProfile
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
    PIPIT_PROFILE_DESKTOP = 0,
    PIPIT_PROFILE_HANDHELD,
    PIPIT_PROFILE_MICRO,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum PipitProfile PipitProfile;
#else
typedef uint32_t PipitProfile;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

enum PipitLeaveReason
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
    PIPIT_LEAVE_REASON_QUIT = 0,
    PIPIT_LEAVE_REASON_KICKED,
    PIPIT_LEAVE_REASON_TIMEOUT,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum PipitLeaveReason PipitLeaveReason;
#else
typedef uint32_t PipitLeaveReason;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

enum PipitEntryKind
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
    PIPIT_ENTRY_KIND_FILE = 0,
    PIPIT_ENTRY_KIND_FOLDER,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum PipitEntryKind PipitEntryKind;
#else
typedef uint32_t PipitEntryKind;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

enum PipitBus
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
    PIPIT_BUS_EFFECTS = 0,
    PIPIT_BUS_ENVIRONMENT,
    PIPIT_BUS_MUSIC,
    PIPIT_BUS_INTERFACE,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum PipitBus PipitBus;
#else
typedef uint32_t PipitBus;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

typedef struct PipitFiles PipitFiles;

typedef struct PipitFound PipitFound;

typedef struct PipitHost PipitHost;

typedef struct PipitListing PipitListing;

typedef struct PipitReport PipitReport;

typedef struct PipitVoices PipitVoices;

typedef struct PipitRuntime {
    size_t size;
    void *user;
    void *(*allocate)(void *user, size_t bytes, size_t align);
    void (*release)(void *user, void *block, size_t bytes, size_t align);
    void (*fatal)(void *user, const char *message);
} PipitRuntime;

typedef struct PipitLimits {
    size_t size;
    uint32_t tick_rate;
    uint64_t step_fuel;
    uint64_t slice_fuel;
    uint64_t call_fuel_max;
    uint64_t piece_fuel_max;
    uint64_t memory_bytes_max;
    uint64_t pool_bytes;
    uint64_t half_memory_bytes_max;
    uint32_t stack_bytes;
    uint32_t call_depth_max;
    uint32_t players_max;
    uint32_t mods_max;
    uint32_t component_bytes_max;
    uint32_t definitions_max;
    uint32_t text_file_bytes_max;
    uint32_t schema_bytes_max;
    uint32_t scene_bytes_max;
    uint32_t triangles_max;
    uint32_t payload_bytes_max;
    uint32_t newest_payload_bytes_max;
    uint32_t arena_share_bytes;
    uint32_t handles_max;
    uint32_t entities_max;
    uint32_t entities_per_mod_max;
    uint32_t bodies_per_mod_max;
    uint32_t fields_per_mod_max;
    uint32_t contacts_max;
} PipitLimits;

typedef struct PipitContent {
    size_t size;
    void *user;
    const char *(*list)(void *user, const char *folder, const struct PipitListing *listing);
    bool (*file_size)(void *user, const char *path, uint64_t *bytes);
    const char *(*read)(void *user, const char *path, uint64_t offset, void *into, size_t bytes);
    const void *(*lend)(void *user, const char *path, size_t *bytes);
} PipitContent;

typedef uint64_t PipitPlayer;

typedef struct PipitEvent {
    size_t size;
    const char *text;
    const char *mod_id;
    uint64_t tick;
    PipitPlayer player;
    PipitLevel level;
    bool is_from_mod;
} PipitEvent;

typedef struct PipitLog {
    size_t size;
    void *user;
    void (*event)(void *user, const struct PipitEvent *event);
    uint32_t level_min;
} PipitLog;

typedef struct PipitCapacity {
    size_t size;
    uint32_t entities;
    uint32_t bodies;
    uint32_t contacts;
    uint32_t owners;
    uint32_t scene_bytes;
    uint32_t triangles;
} PipitCapacity;

typedef struct PipitEntity {
    uint32_t index;
    uint32_t generation;
} PipitEntity;

typedef struct PipitVec3 {
    float x;
    float y;
    float z;
} PipitVec3;

typedef struct PipitModel {
    size_t size;
    PipitModelKind kind;
    struct PipitVec3 extents;
    float radius;
    float length;
    uint32_t scene;
} PipitModel;

typedef struct PipitCollider {
    size_t size;
    const struct PipitModel *model;
    uint16_t owner;
    bool blocks_bodies;
    bool blocks_rays;
    bool reports_contacts;
} PipitCollider;

typedef struct PipitQuat {
    float x;
    float y;
    float z;
    float w;
} PipitQuat;

typedef struct PipitPose {
    struct PipitVec3 position;
    struct PipitQuat rotation;
} PipitPose;

typedef struct PipitRay {
    size_t size;
    struct PipitVec3 origin;
    struct PipitVec3 direction;
    float distance_max;
} PipitRay;

typedef struct PipitObject {
    bool is_map;
    struct PipitEntity entity;
} PipitObject;

typedef struct PipitRayHit {
    size_t size;
    struct PipitObject object;
    float distance;
    struct PipitVec3 normal;
} PipitRayHit;

typedef struct PipitTransform {
    struct PipitVec3 translation;
    struct PipitQuat rotation;
    struct PipitVec3 scale;
} PipitTransform;

typedef struct PipitRgba {
    float r;
    float g;
    float b;
    float a;
} PipitRgba;

typedef struct PipitPart {
    size_t size;
    uint32_t id;
    struct PipitTransform transform;
    struct PipitRgba color;
    bool has_mesh;
} PipitPart;

typedef struct PipitPhysics {
    size_t size;
    void *user;
    const char *(*open)(void *user, const struct PipitCapacity *capacity);
    void (*close)(void *user);
    const char *(*load_map)(void *user, const char *path, const struct PipitFiles *files);
    const char *(*load_scene)(void *user,
                              uint32_t scene,
                              const char *path,
                              const struct PipitFiles *files);
    void (*forget_from)(void *user, uint32_t first);
    void (*add_collider)(void *user,
                         struct PipitEntity entity,
                         const struct PipitCollider *collider,
                         const struct PipitPose *pose);
    void (*add_body)(void *user, struct PipitEntity entity, struct PipitVec3 centre);
    void (*set_pose)(void *user, struct PipitEntity entity, const struct PipitPose *pose);
    void (*remove)(void *user, struct PipitEntity entity);
    void (*step)(void *user, float seconds, const struct PipitReport *report);
    bool (*raycast)(void *user, const struct PipitRay *ray, struct PipitRayHit *hit);
    void (*overlap)(void *user,
                    const struct PipitModel *shape,
                    const struct PipitPose *pose,
                    const struct PipitFound *found);
    void (*steer)(void *user, struct PipitEntity body, struct PipitVec3 velocity);
    bool (*part)(void *user, uint32_t scene, uint32_t from, const char *path, struct PipitPart *part);
    uint64_t (*last_query_fuel)(void *user);
} PipitPhysics;

typedef struct PipitSound {
    size_t size;
    const char *path;
    uint64_t frames;
    uint32_t id;
    PipitSoundFormat format;
    uint32_t sample_rate;
    uint32_t channels;
} PipitSound;

typedef struct PipitPlay {
    size_t size;
    PipitPlayer listener;
    uint32_t sound;
    uint32_t bus;
    float gain;
} PipitPlay;

typedef struct PipitAudio {
    size_t size;
    void *user;
    const char *(*load)(void *user, const struct PipitSound *sound, const struct PipitFiles *files);
    void (*forget_from)(void *user, uint32_t first);
    void (*play)(void *user, const struct PipitPlay *play);
    void (*clear)(void *user);
} PipitAudio;

typedef struct PipitEnvironment {
    size_t size;
    const struct PipitVec3 *sun_direction;
    const float *sun_illuminance;
    const bool *shadows;
} PipitEnvironment;

typedef struct PipitLook {
    size_t size;
    const struct PipitModel *model;
    struct PipitRgba color;
    bool is_body;
} PipitLook;

typedef struct PipitLabel {
    size_t size;
    const char *text;
    struct PipitVec3 offset;
    float max_distance;
    float fade;
    bool through_walls;
} PipitLabel;

typedef struct PipitUi {
    size_t size;
    void *user;
    const char *(*load_map)(void *user,
                            const char *path,
                            const struct PipitEnvironment *environment,
                            const struct PipitFiles *files);
    const char *(*load_scene)(void *user,
                              uint32_t scene,
                              const char *path,
                              const struct PipitFiles *files);
    void (*forget_from)(void *user, uint32_t first);
    void (*clear)(void *user);
    void (*clear_overlay)(void *user, PipitPlayer player);
    void (*add_overlay_line)(void *user, PipitPlayer player, const char *line);
    void (*use_hint)(void *user, PipitPlayer player, const struct PipitEntity *target);
    void (*possessed)(void *user, PipitPlayer player, const struct PipitEntity *body);
    void (*spawned)(void *user,
                    struct PipitEntity entity,
                    const struct PipitLook *look,
                    const struct PipitTransform *transform);
    void (*despawned)(void *user, struct PipitEntity entity);
    void (*moved)(void *user,
                  struct PipitEntity entity,
                  uint32_t part,
                  const struct PipitTransform *transform);
    void (*painted)(void *user,
                    struct PipitEntity entity,
                    uint32_t part,
                    const struct PipitRgba *color);
    void (*labelled)(void *user,
                     struct PipitEntity entity,
                     uint32_t part,
                     const struct PipitLabel *label);
} PipitUi;

typedef struct PipitJournal {
    size_t size;
    void *user;
    void (*write)(void *user, const void *data, size_t bytes);
    void (*flush)(void *user);
} PipitJournal;

typedef struct PipitPlatform {
    size_t size;
    const void *pack;
    size_t pack_bytes;
    const struct PipitContent *content;
    const struct PipitLog *log;
    const struct PipitPhysics *physics;
    const struct PipitAudio *audio;
    const struct PipitUi *ui;
    const struct PipitJournal *journal;
} PipitPlatform;

typedef struct PipitOptions {
    size_t size;
    uint32_t profile;
    const struct PipitLimits *limits;
    const char *map;
    const char *gamemode;
    uint64_t seed;
} PipitOptions;

typedef struct PipitProgress {
    size_t size;
    uint32_t done;
    uint32_t total;
    bool is_finished;
} PipitProgress;

typedef struct PipitSpent {
    size_t size;
    uint64_t fuel;
    bool is_idle;
} PipitSpent;

typedef struct PipitUuid {
    uint8_t bytes[16];
} PipitUuid;

typedef struct PipitAim {
    size_t size;
    struct PipitVec3 eye;
    struct PipitVec3 direction;
} PipitAim;

typedef struct PipitSessionReport {
    size_t size;
    uint64_t tick;
    uint64_t transcript;
    uint64_t memory_bytes;
    uint64_t pool_bytes_used;
    uint32_t memory_part_count;
    uint32_t half_count;
    uint32_t skipped_count;
    bool is_ready;
    bool is_over;
} PipitSessionReport;

typedef struct PipitHalfReport {
    size_t size;
    char mod_id[131];
    bool is_client;
    PipitHalfStatus status;
    uint64_t calls;
    uint64_t fuel;
    uint64_t memory_bytes;
    uint64_t failures;
    uint64_t refusals;
    uint64_t sheds;
    uint64_t ticks_dropped;
} PipitHalfReport;

typedef struct PipitMemoryPart {
    size_t size;
    char name[48];
    uint64_t bytes;
} PipitMemoryPart;

typedef struct PipitOutcome {
    size_t size;
    PipitVerdict verdict;
    const char *check;
    const char *text;
} PipitOutcome;

typedef struct PipitKit {
    size_t size;
    void *user;
    void (*outcome)(void *user, const struct PipitOutcome *outcome);
    void (*playing)(void *user, const struct PipitVoices *voices);
    bool moves_own_characters;
    bool has_own_clock;
    bool has_cooked_assets;
} PipitKit;

#ifdef __cplusplus
extern "C" {
#endif // __cplusplus

uint32_t pipit_version(void);

PipitStatus pipit_init(const struct PipitRuntime *runtime);

PipitStatus pipit_create(struct PipitHost **host);

PipitStatus pipit_destroy(struct PipitHost *host);

const char *pipit_error_text(struct PipitHost *host, uint32_t status);

PipitStatus pipit_profile_limits(uint32_t profile, struct PipitLimits *limits);

PipitStatus pipit_load_begin(struct PipitHost *host,
                             const struct PipitPlatform *platform,
                             const struct PipitOptions *options);

PipitStatus pipit_load_step(struct PipitHost *host, struct PipitProgress *progress);

PipitStatus pipit_end(struct PipitHost *host);

PipitStatus pipit_step(struct PipitHost *host, uint64_t fuel, struct PipitSpent *spent);

PipitStatus pipit_tick(struct PipitHost *host);

PipitStatus pipit_run(struct PipitHost *host, uint64_t fuel, struct PipitSpent *spent);

PipitStatus pipit_restart_failed(struct PipitHost *host);

PipitStatus pipit_join(struct PipitHost *host,
                       const char *name,
                       const struct PipitUuid *account,
                       PipitPlayer *player);

PipitStatus pipit_leave(struct PipitHost *host, PipitPlayer player, uint32_t reason);

PipitStatus pipit_set_control(struct PipitHost *host,
                              PipitPlayer player,
                              const char *control,
                              bool is_down);

PipitStatus pipit_rebind(struct PipitHost *host,
                         PipitPlayer player,
                         const char *hook,
                         const char *const *controls,
                         size_t count);

PipitStatus pipit_set_aim(struct PipitHost *host,
                          PipitPlayer player,
                          const struct PipitAim *aim);

PipitStatus pipit_press_use(struct PipitHost *host,
                            PipitPlayer player,
                            const struct PipitAim *aim,
                            bool *is_accepted);

PipitStatus pipit_steer(struct PipitHost *host,
                        PipitPlayer player,
                        struct PipitVec3 direction);

PipitStatus pipit_place(struct PipitHost *host, PipitPlayer player, struct PipitVec3 feet);

PipitStatus pipit_session_report(struct PipitHost *host, struct PipitSessionReport *report);

PipitStatus pipit_half_report(struct PipitHost *host,
                              uint32_t index,
                              struct PipitHalfReport *report);

PipitStatus pipit_memory_part(struct PipitHost *host,
                              uint32_t index,
                              struct PipitMemoryPart *part);

PipitStatus pipit_run_kit(struct PipitHost *host,
                          const struct PipitPlatform *platform,
                          const struct PipitKit *kit);

PipitStatus pipit_voices_add(const struct PipitVoices *voices, const struct PipitPlay *play);

PipitStatus pipit_measure_fuel(struct PipitHost *host,
                               uint64_t (*microseconds)(void *user),
                               void *user,
                               uint64_t *fuel_per_millisecond);

PipitStatus pipit_listing_add(const struct PipitListing *listing, const char *name, uint32_t kind);

PipitStatus pipit_files_size(const struct PipitFiles *files, const char *path, uint64_t *bytes);

PipitStatus pipit_files_read(const struct PipitFiles *files,
                             const char *path,
                             uint64_t offset,
                             void *into,
                             size_t bytes);

PipitStatus pipit_report_moved(const struct PipitReport *report,
                               struct PipitEntity body,
                               struct PipitVec3 centre);

PipitStatus pipit_report_touched(const struct PipitReport *report,
                                 struct PipitObject a,
                                 struct PipitObject b,
                                 struct PipitVec3 point);

PipitStatus pipit_report_parted(const struct PipitReport *report,
                                struct PipitObject a,
                                struct PipitObject b);

PipitStatus pipit_found_add(const struct PipitFound *found,
                            struct PipitObject object,
                            bool *wants_more);

#ifdef __cplusplus
}  // extern "C"
#endif  // __cplusplus

#endif  /* PIPIT_H */
