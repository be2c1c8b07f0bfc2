// Pipit, a host for Ironlark mods. This is the whole of its C boundary.
// Generated from platform/c/src: `PIPIT_WRITE_HEADER=1 cargo test --workspace --test header`.
//
// A game
//   pipit_init once, then pipit_create, pipit_load_begin, pipit_load_step until it is finished,
//   pipit_join for each player, pipit_step each frame, and pipit_destroy.
//
// Statuses
//   Every function but pipit_version and pipit_error_text returns a PipitStatus. A call with a wrong
//   argument changes nothing. A pointer is required unless its comment says that it may be null.
//
// Structs
//   One that starts with `size` can grow. Zero it and set `size` to its sizeof, whether Pipit will
//   read it or fill it. Pipit takes fields past `size` as left out, and never writes past `size`.
//   Of a struct longer than it knows, Pipit refuses to read one that sets any of the further fields,
//   and zeroes them in one that it fills. Enums can gain values too.
//
// Text and lifetimes
//   Text is UTF-8 and ends in a NUL. Pipit copies the structs and text that it is given, so only a
//   `user` pointer, a pack, a save, a flight buffer and a host's block must outlive a call. What a
//   callback is given lasts until it returns.
//
// Callbacks
//   They run inside a call on a PipitHost, on the thread that made it. They must return: no
//   exception and no longjmp. From inside one, a call on that host gives PIPIT_STATUS_BUSY. One that
//   returns `const char *` gives null for success, or else a sentence that says what went wrong.
//
// Threads
//   Any thread may call, one at a time for each host. A second gets PIPIT_STATUS_BUSY. Hosts from
//   pipit_create share one heap, so a call that loads or joins must not overlap a call on another
//   of them. A host from pipit_create_in has its own, and can load while others play.
//   A PipitHalf, PipitReport, PipitFound, PipitFiles, PipitListing, PipitSink or PipitVoices belongs
//   to its callback's thread. A call on one that overlaps another gets PIPIT_STATUS_BUSY and does
//   nothing, so gather what job threads find, and report it from the callback.
//
// Space
//   Right-handed, with +Y up. An unturned thing faces -Z. Lengths are metres.

#ifndef PIPIT_H
#define PIPIT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// What a callback that opens or loads gives when an allocation fails. Any other sentence blames the
// file and takes its mod out. This one stops the load, with PIPIT_STATUS_OUT_OF_MEMORY.
#define PIPIT_OUT_OF_MEMORY "the engine is out of memory"

// The release that this header is of.
#define PIPIT_VERSION_MAJOR 0

// Its second number.
#define PIPIT_VERSION_MINOR 1

// Its third number.
#define PIPIT_VERSION_PATCH 0

// All three as one number, for `#if`. Release 1.2.3 is 1002003.
#define PIPIT_VERSION (((PIPIT_VERSION_MAJOR * 1000000) + (PIPIT_VERSION_MINOR * 1000)) + PIPIT_VERSION_PATCH)

// A body, which is a character, is an upright capsule this tall. Its position is its centre.
#define PIPIT_BODY_HEIGHT 1.8f

// Half of a body's width.
#define PIPIT_BODY_RADIUS 0.4f

// From a body's feet to its eye.
#define PIPIT_BODY_EYE_HEIGHT 1.6f

// The highest ledge that a body walks onto.
#define PIPIT_BODY_STEP_HEIGHT 0.3f

// A body's top speed on foot, in metres a second.
#define PIPIT_BODY_WALK_SPEED 4.0f

// The longest datagram.
#define PIPIT_DATAGRAM_BYTES_MAX 1200

// What came of a call.
enum PipitStatus
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
    // It worked.
    PIPIT_STATUS_OK = 0,
    // A null pointer, text that is not UTF-8, a number that is not finite, a value that is not in
    // its enum, or a `size` that cannot be right.
    PIPIT_STATUS_INVALID_ARGUMENT,
    // A struct sets a field that this version of Pipit does not know, or a feature is not built in.
    PIPIT_STATUS_UNSUPPORTED,
    // The call does not fit the moment, such as a tick with no session.
    PIPIT_STATUS_WRONG_STATE,
    // The host is inside another call: on another thread, or the one that made this callback.
    PIPIT_STATUS_BUSY,
    // The allocator or a callback has run out, or the session is past `memory_bytes_max`.
    PIPIT_STATUS_OUT_OF_MEMORY,
    // The content does not make a session, a file cannot be read, or a player cannot join.
    PIPIT_STATUS_REFUSED,
    // There is no such file, control, hook, body or index.
    PIPIT_STATUS_NOT_FOUND,
    // A callback gave an answer that cannot be right. It was taken as no answer, and the rest of
    // the call was done.
    PIPIT_STATUS_BAD_ANSWER,
    // Pipit has a bug. The host can only be destroyed.
    PIPIT_STATUS_PANIC,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum PipitStatus PipitStatus;
#else
typedef uint32_t PipitStatus;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// How much an event matters.
enum PipitLevel
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
    // Every hook and every movement.
    PIPIT_LEVEL_TRACE = 0,
    // Traffic between halves, and changes to the world.
    PIPIT_LEVEL_DEBUG,
    // What a player would notice.
    PIPIT_LEVEL_INFO,
    // Something was refused, shed or probably not meant.
    PIPIT_LEVEL_WARN,
    // A mod or a half stopped working.
    PIPIT_LEVEL_ERROR,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum PipitLevel PipitLevel;
#else
typedef uint32_t PipitLevel;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// Which fields of a PipitModel count. Take a kind that you do not know as a box.
enum PipitModelKind
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
    // `extents` alone.
    PIPIT_MODEL_KIND_BOX = 0,
    // `radius`.
    PIPIT_MODEL_KIND_SPHERE,
    // Along Y: `radius`, and the `length` of the straight part alone.
    PIPIT_MODEL_KIND_CAPSULE,
    // Along Y: `radius`, and the `length` from end to end.
    PIPIT_MODEL_KIND_CYLINDER,
    // The meshes of `scene`.
    PIPIT_MODEL_KIND_SCENE,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum PipitModelKind PipitModelKind;
#else
typedef uint32_t PipitModelKind;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// The encoding of a sound file.
enum PipitSoundFormat
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
    // Integer or float samples in a RIFF file.
    PIPIT_SOUND_FORMAT_WAV = 0,
    // Vorbis in an Ogg file.
    PIPIT_SOUND_FORMAT_VORBIS,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum PipitSoundFormat PipitSoundFormat;
#else
typedef uint32_t PipitSoundFormat;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// Why one of the game's halves is called.
enum PipitHookKind
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
    // It starts, with no subscription. A client half does so for each local player.
    PIPIT_HOOK_KIND_INIT = 0,
    // `seconds` of game time have passed.
    PIPIT_HOOK_KIND_TICK,
    // `player` has arrived.
    PIPIT_HOOK_KIND_JOIN,
    // `player` has gone, for the PipitLeaveReason in `code`.
    PIPIT_HOOK_KIND_LEAVE,
    // The mod `source` has raised the signal `name`, with `payload`.
    PIPIT_HOOK_KIND_SIGNAL,
    // `player` asks `name`, with `payload`. Answer its `ticket` in this hook or in a later one.
    PIPIT_HOOK_KIND_REQUEST,
    // Its own request of that `ticket` has ended: with `payload`, or with an error's `code` and `error`.
    // The codes are a mod's: 1 refused, 2 too large, 3 unresolved, 4 overloaded and 6 declined.
    PIPIT_HOOK_KIND_ANSWER,
    // A control of its input hook `name` has gone down or up.
    PIPIT_HOOK_KIND_INPUT,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum PipitHookKind PipitHookKind;
#else
typedef uint32_t PipitHookKind;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// What has become of a half, from best to worst.
enum PipitHalfStatus
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
    // It has never failed.
    PIPIT_HALF_STATUS_OK = 0,
    // It has failed once.
    PIPIT_HALF_STATUS_RESTARTED,
    // It has failed for good.
    PIPIT_HALF_STATUS_OUT,
    // Its file is missing, or is not a half that can run here.
    PIPIT_HALF_STATUS_NOT_LOADED,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum PipitHalfStatus PipitHalfStatus;
#else
typedef uint32_t PipitHalfStatus;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// How a platform did in one check.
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

// A set of limits to start from.
enum PipitProfile
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
    // A development machine or a server.
    PIPIT_PROFILE_DESKTOP = 0,
    // A device that gives mods 32 MiB in all.
    PIPIT_PROFILE_HANDHELD,
    // A microcontroller that gives mods 2 MiB in all.
    PIPIT_PROFILE_MICRO,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum PipitProfile PipitProfile;
#else
typedef uint32_t PipitProfile;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// Why a player left.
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

// What a name in a folder stands for.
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

// A channel of the mix.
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

// What a session is to other machines.
enum PipitRole
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
    PIPIT_ROLE_ALONE = 0,
    // It runs the server halves, and lets other machines join.
    PIPIT_ROLE_HOST,
    // It takes its mods, map and seed from its host, and has one player.
    PIPIT_ROLE_JOINER,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum PipitRole PipitRole;
#else
typedef uint32_t PipitRole;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// The files that a loading callback can read, through pipit_files_size and pipit_files_read: the
// session's content, or the kit's own. Read the files that a model names through these too. They
// find nothing at a path with `\`, `:`, or a part that is empty, `.` or `..`, so none leads out.
typedef struct PipitFiles PipitFiles;

// Takes what an overlap found, through pipit_found_add.
typedef struct PipitFound PipitFound;

// The half that is being called, for the pipit_half_ functions. A name without `:` is its own mod's.
// What a limit or a rule refuses gives PIPIT_STATUS_REFUSED, and the log says why.
typedef struct PipitHalf PipitHalf;

// Loads and plays one session at a time. Hosts share nothing but the runtime.
typedef struct PipitHost PipitHost;

// Takes a folder's entries, through pipit_listing_add.
typedef struct PipitListing PipitListing;

// Takes what a physics step found, through pipit_report_moved, _touched, _parted and _near.
//
// Pipit keeps a count for each pair, so an engine may report each of an entity's shapes by itself,
// and the two sides in either order. It ignores entities that are gone, and pairs of which neither
// side reports contacts. A report can call the screen and the log before it returns.
typedef struct PipitReport PipitReport;

// Takes the engine's part of a save, through pipit_sink_write.
typedef struct PipitSink PipitSink;

// Takes what a mixer is playing, through pipit_voices_add.
typedef struct PipitVoices PipitVoices;

// What every host shares. Pipit takes memory only from here, and from a host's own block.
typedef struct PipitRuntime {
    size_t size;
    // The first argument of each callback, here and in every other group.
    void *user;
    // Gives `bytes`, never 0, at a multiple of `align`, which can be more than malloc's. Pipit tries
    // large blocks and releases them at once to learn what is free, so null is an ordinary answer.
    // This and `release` may be null if `thread_slot` is not, and every host has a block.
    void *(*allocate)(void *user, size_t bytes, size_t align);
    // Takes back a block, with the numbers that it was allocated with.
    void (*release)(void *user, void *block, size_t bytes, size_t align);
    // Hears that Pipit cannot go on, and must not return: `allocate` has refused what its earlier
    // answers promised or, without `std`, Pipit has a bug. With `std` it may be null.
    void (*fatal)(void *user, const char *message);
    // Gives the address of a pointer that is the calling thread's own, and starts as null. Pipit
    // keeps in it which host the thread is inside. It may be null, but without `std` a host can then
    // have no block, and only one session at a time keeps its guests from fragmenting the heap.
    void **(*thread_slot)(void *user);
} PipitRuntime;

// What a session may take, in memory and in time. Get one from pipit_profile_limits, and change it.
typedef struct PipitLimits {
    size_t size;
    // Ticks in one second of game time.
    uint32_t tick_rate;
    // The budget to pass to pipit_step on this kind of device.
    uint64_t step_fuel;
    // The most fuel that one half gets before the others have a turn.
    uint64_t slice_fuel;
    // The most fuel in one call of a hook, however often it is paused.
    uint64_t call_fuel_max;
    // The most fuel for work that cannot be paused, such as one `table.copy`.
    uint64_t piece_fuel_max;
    // All the memory of a session, the guests' included.
    uint64_t memory_bytes_max;
    // The part of it that guests' memories share.
    uint64_t pool_bytes;
    // The ceiling on one half's memory.
    uint64_t half_memory_bytes_max;
    // The interpreter's stack of operands and locals, for one half.
    uint32_t stack_bytes;
    // How deeply a half's functions may call each other.
    uint32_t call_depth_max;
    // Players in the session at once.
    uint32_t players_max;
    // Mods that are installed.
    uint32_t mods_max;
    // One `.wasm` file.
    uint32_t component_bytes_max;
    // Component-level definitions in one `.wasm` file.
    uint32_t definitions_max;
    // One TOML file.
    uint32_t text_file_bytes_max;
    // One `protocol.pb`.
    uint32_t schema_bytes_max;
    // One file of a map or scene.
    uint32_t scene_bytes_max;
    // Triangles in the map and all scenes together.
    uint32_t triangles_max;
    // The payload of a signal, a request or an answer.
    uint32_t payload_bytes_max;
    // The payload of a signal that keeps only its newest raise.
    uint32_t newest_payload_bytes_max;
    // The undelivered payloads of one half, each rounded up to 64 bytes.
    uint32_t arena_share_bytes;
    // Entity handles that one half holds.
    uint32_t handles_max;
    // Entities, and ids, of all mods together. The mods that make any get equal shares.
    uint32_t entities_max;
    // The largest such share. A part that a mod has asked for counts as an entity.
    uint32_t entities_per_mod_max;
    // How many of one mod's entities can be characters.
    uint32_t bodies_per_mod_max;
    // Field paths that one mod resolves, beyond those of the standard rows.
    uint32_t fields_per_mod_max;
    // Pairs of things that touch at once.
    uint32_t contacts_max;
    // What a half keeps of the stack in its own memory, where there is no room for all of it. With 0,
    // every memory stays as it was linked, and the pool is always `pool_bytes`.
    uint64_t cut_stack_bytes;
} PipitLimits;

// A read-only tree of files, whose root holds `workshop/`. It is read only while a session loads.
// Paths are relative and separated by `/`, and no part of one is empty, `.` or `..`.
typedef struct PipitContent {
    size_t size;
    void *user;
    // Calls pipit_listing_add for what is directly inside `folder`, in any order. A folder that is
    // not there lists nothing.
    const char *(*list)(void *user, const char *folder, const struct PipitListing *listing);
    // Gives the length of a file, or false if there is none.
    bool (*file_size)(void *user, const char *path, uint64_t *bytes);
    // Fills all of `into` from `offset` on. The range lies within the file.
    const char *(*read)(void *user, const char *path, uint64_t offset, void *into, size_t bytes);
    // May be null. Gives a whole file that will stay in memory until the load is over, or null. This
    // saves a copy.
    const void *(*lend)(void *user, const char *path, size_t *bytes);
} PipitContent;

// A player. The numbers count up from 1 and are never used again, so 0 stands for nobody. Input
// from a player who is not in the session is ignored.
typedef uint64_t PipitPlayer;

// One thing that happened.
typedef struct PipitEvent {
    size_t size;
    // One line of at most 8 KiB, with control characters escaped.
    const char *text;
    // The mod that it is from or about, or null.
    const char *mod_id;
    // Loading happens at tick 0.
    uint64_t tick;
    // Whose client halves it happened in, or 0 for the server.
    PipitPlayer player;
    PipitLevel level;
    // The words are the mod's own, and not the host's.
    bool is_from_mod;
    // What happened, as JSON names it: "log", "failed", "joined", "shed" and so on.
    const char *kind;
    // The version of `mod_id`, or null.
    const char *mod_version;
} PipitEvent;

// Hears what a session does, in order.
typedef struct PipitLog {
    size_t size;
    void *user;
    void (*event)(void *user, const struct PipitEvent *event);
    // A PipitLevel. The host's events below it are not even put into words, and most are traces. A
    // mod's own lines always come.
    uint32_t level_min;
} PipitLog;

// The most that a session will ask of its physics.
typedef struct PipitCapacity {
    size_t size;
    // Every entity's index is below this.
    uint32_t entities;
    // How many of them can be bodies.
    uint32_t bodies;
    // How many pairs can touch at once. Pipit shares these out among the owners. An engine that
    // cannot report every pair should too, or one mod can crowd out another.
    uint32_t contacts;
    // Every collider's `owner` is below this.
    uint32_t owners;
    // The largest file of a map or scene. Refuse a larger one.
    uint32_t scene_bytes;
    // The most that collide in the map and all scenes together, counting each copy of a mesh. Refuse
    // a file that would pass it.
    uint32_t triangles;
} PipitCapacity;

// One thing in the world, for as long as it lives.
typedef struct PipitEntity {
    // Small and unique among live entities, so it can index an array.
    uint32_t index;
    // Tells apart the entities that had the same index at different times.
    uint32_t generation;
} PipitEntity;

// A point or a direction.
typedef struct PipitVec3 {
    float x;
    float y;
    float z;
} PipitVec3;

// A solid that is centred on its pose, or a scene.
typedef struct PipitModel {
    size_t size;
    PipitModelKind kind;
    // For any solid, the whole width, height and depth of the smallest box that holds it.
    struct PipitVec3 extents;
    float radius;
    float length;
    uint32_t scene;
} PipitModel;

// An entity's form, and what it gets in the way of.
typedef struct PipitCollider {
    size_t size;
    const struct PipitModel *model;
    // A number for the mod that spawned it, whose share its contacts count against.
    uint16_t owner;
    bool blocks_bodies;
    bool blocks_rays;
    // Pipit wants to hear when it touches a body, the map or any other collider.
    bool reports_contacts;
} PipitCollider;

// A rotation.
typedef struct PipitQuat {
    float x;
    float y;
    float z;
    float w;
} PipitQuat;

// Where a collider is. Colliders are never scaled.
typedef struct PipitPose {
    // The centre of a shape or body, or the origin of a scene.
    struct PipitVec3 position;
    // Of length one.
    struct PipitQuat rotation;
} PipitPose;

// A line to cast along.
typedef struct PipitRay {
    size_t size;
    struct PipitVec3 origin;
    // Of length one.
    struct PipitVec3 direction;
    float distance_max;
} PipitRay;

// Something that can be hit or touched: all of the map as one, or else an entity.
typedef struct PipitObject {
    bool is_map;
    struct PipitEntity entity;
} PipitObject;

// The first surface that a ray met. It comes zeroed, but for its `size`.
typedef struct PipitRayHit {
    size_t size;
    struct PipitObject object;
    float distance;
    // Of length one, on the side that the ray came from.
    struct PipitVec3 normal;
} PipitRayHit;

// Where a thing is drawn: scaled, then rotated, then moved.
typedef struct PipitTransform {
    struct PipitVec3 translation;
    // As a mod wrote it, so not always of length one.
    struct PipitQuat rotation;
    struct PipitVec3 scale;
} PipitTransform;

// A colour in sRGB, each channel from 0 to 1.
typedef struct PipitRgba {
    float r;
    float g;
    float b;
    float a;
} PipitRgba;

// A node of a scene, as it was authored. It comes filled in as an unmoved root with no mesh.
typedef struct PipitPart {
    size_t size;
    // As the engine likes, except that 0 is the scene as a whole.
    uint32_t id;
    // Relative to its parent node.
    struct PipitTransform transform;
    // The base colour of the first mesh at or below it.
    struct PipitRgba color;
    bool has_mesh;
} PipitPart;

// The triangles that collide in a map or a scene, which Pipit has read from its glTF.
typedef struct PipitMesh {
    size_t size;
    // Null for the map of endless flat ground at y = 0, which has no triangles.
    const char *path;
    // Three for each triangle, anticlockwise from its front, with every node's transform applied.
    // Both sides collide. A triangle may have no area.
    const struct PipitVec3 *corners;
    // May be 0.
    uint32_t triangle_count;
    // Its id, unless it is the map.
    uint32_t scene;
    // It replaces the last map.
    bool is_map;
} PipitMesh;

// Some bytes, at any alignment. `data` may be null if there are none.
typedef struct PipitBytes {
    const void *data;
    size_t bytes;
} PipitBytes;

// The collision world. It holds mechanism only: Pipit decides who may move what, pairs contacts up
// and checks reach. Every number that it is given is finite, every coordinate and size is within
// 1000 km, and every entity is live. Only `open` and the loading callbacks should allocate.
typedef struct PipitPhysics {
    size_t size;
    void *user;
    // Starts an empty world. An error refuses the session.
    const char *(*open)(void *user, const struct PipitCapacity *capacity);
    // Forgets the world and its scenes. It is also called when none is open.
    void (*close)(void *user);
    // Loads a glTF map, whose nodes named `col_*` collide. A null path is endless flat ground at
    // y = 0, and replaces a map that this or the screen has refused. An engine with cooked assets
    // looks the path up, and ignores `files`.
    const char *(*load_map)(void *user, const char *path, const struct PipitFiles *files);
    // Loads a model, all of whose meshes collide. Ids count up from 0, skipping none, so the id of
    // one that was refused is used again.
    const char *(*load_scene)(void *user,
                              uint32_t scene,
                              const char *path,
                              const struct PipitFiles *files);
    // Forgets the scenes from `first` on, if there are any, since their mod is left out. Ids go on
    // from `first`.
    void (*forget_from)(void *user, uint32_t first);
    // Adds a collider, which moves only when Pipit moves it.
    void (*add_collider)(void *user,
                         struct PipitEntity entity,
                         const struct PipitCollider *collider,
                         const struct PipitPose *pose);
    // Adds a character. It falls, is lifted out of the ground, slides along what blocks it, and
    // passes through other characters.
    void (*add_body)(void *user, struct PipitEntity entity, struct PipitVec3 centre);
    // Puts a collider or a body somewhere at once. A body stays upright.
    void (*set_pose)(void *user, struct PipitEntity entity, const struct PipitPose *pose);
    // Removes a collider or a body. Its contacts need no report.
    void (*remove)(void *user, struct PipitEntity entity);
    // Once a tick: advances the world and reports what changed. An engine that steps on its own
    // clock only reports.
    void (*step)(void *user, float seconds, const struct PipitReport *report);
    // Finds the nearest surface of the map or of a collider that blocks rays, or gives false. Bodies
    // are never hit. A ray that starts inside a shape hits it at distance 0.
    bool (*raycast)(void *user, const struct PipitRay *ray, struct PipitRayHit *hit);
    // Calls pipit_found_add once for each collider and body that `shape` touches, and for the map if
    // it does. `shape` is never a scene.
    void (*overlap)(void *user,
                    const struct PipitModel *shape,
                    const struct PipitPose *pose,
                    const struct PipitFound *found);
    // May be null, if the engine moves its characters itself. Sets the level velocity that a body
    // walks at from now on, in metres a second.
    void (*steer)(void *user, struct PipitEntity body, struct PipitVec3 velocity);
    // May be null, with `load_mesh` or if scenes have no parts. Finds a node below `from` by the names
    // on the way down, as in "body/skin". Unnamed nodes are skipped, and "" is `from` itself. False
    // also serves for a scene that is still streaming in.
    bool (*part)(void *user, uint32_t scene, uint32_t from, const char *path, struct PipitPart *part);
    // What the last ray or overlap cost, which a mod pays on top of a flat price. Count tests, never
    // time, so that it is the same in every run: about 24 for each bounding box. It is also called
    // once before any query. If null, every query is priced as a dear one, and a load warns of that.
    uint64_t (*last_query_fuel)(void *user);
    // May be given in place of `load_map` and `load_scene`, with the feature `reference-physics`. Pipit
    // then reads the glTF, holds it to the capacity, and finds its parts unless `part` is given.
    const char *(*load_mesh)(void *user, const struct PipitMesh *mesh);
    // `step` calls pipit_report_near, and Pipit works out what has touched and parted.
    bool reports_near;
    // May be null. Writes what Pipit could not tell it again, for a save: how bodies move, and what
    // touches.
    void (*save)(void *user, const struct PipitSink *sink);
    // May be null. Takes that back, once every collider and body has been added again. The bytes are
    // untrusted, and may be none, or another engine's. Unless it sets `knows_contacts`, it must report
    // afresh each pair that touches. An error refuses the save.
    const char *(*resume)(void *user, struct PipitBytes saved, bool *knows_contacts);
} PipitPhysics;

// A sound file whose headers Pipit has checked.
typedef struct PipitSound {
    size_t size;
    const char *path;
    // Samples in each channel: at most 15 seconds' worth. A decoder should stop there.
    uint64_t frames;
    // Ids count up from 0, skipping none.
    uint32_t id;
    PipitSoundFormat format;
    // At most 48,000.
    uint32_t sample_rate;
    // One or two.
    uint32_t channels;
} PipitSound;

// One playing of a sound.
typedef struct PipitPlay {
    size_t size;
    // The one local player that it is for, or 0 if it is for everyone.
    PipitPlayer listener;
    uint32_t sound;
    // A PipitBus.
    uint32_t bus;
    // Above 0, and at most 2.
    float gain;
    // Which of its bus's 32 voices it takes, from 0.
    uint64_t voice;
} PipitPlay;

// Plays one-shot sounds. Pipit has applied every quota, mute and gain. Each callback may be null.
typedef struct PipitAudio {
    size_t size;
    void *user;
    // Prepares a sound. An error takes its mod out.
    const char *(*load)(void *user, const struct PipitSound *sound, const struct PipitFiles *files);
    // Forgets the sounds from `first` on, if there are any, after a load has failed. Ids go on from
    // `first`, so without this `load` must replace a sound whose id comes again.
    void (*forget_from)(void *user, uint32_t first);
    // Starts a sound on a voice that is silent. At most 32 play at once on each bus.
    void (*play)(void *user, const struct PipitPlay *play);
    // Stops every sound, and forgets those that were loaded.
    void (*clear)(void *user);
    // Stops what is playing on this voice, and starts the sound there. That is how a mod gets its share
    // of a bus that another has filled. Without it the old sound plays on, and the new one is not heard.
    void (*take_over)(void *user, const struct PipitPlay *play);
} PipitAudio;

// How a map wants to be lit. What is null is the engine's to choose.
typedef struct PipitEnvironment {
    size_t size;
    // The way that sunlight travels.
    const struct PipitVec3 *sun_direction;
    // In lux.
    const float *sun_illuminance;
    const bool *shadows;
} PipitEnvironment;

// How an entity is drawn. With no model and no body it is invisible, though it can have a label.
typedef struct PipitLook {
    size_t size;
    // May be null.
    const struct PipitModel *model;
    // A shape has this colour. A scene keeps its own until it is painted.
    struct PipitRgba color;
    // It is a character, centred on its translation.
    bool is_body;
} PipitLook;

// One line of text that floats over a thing.
typedef struct PipitLabel {
    size_t size;
    // Empty text shows nothing.
    const char *text;
    // From the thing's origin, along the world's axes.
    struct PipitVec3 offset;
    // How far from the camera it can be seen.
    float max_distance;
    // The width of the band, inside that distance, over which it fades.
    float fade;
    bool through_walls;
} PipitLabel;

// Shows the session to its local players. Pipit calls only when something has changed, and each
// callback may be null. A `part` is one that the physics numbered, or 0 for the whole entity.
typedef struct PipitUi {
    size_t size;
    void *user;
    // Prepares the map for drawing, without its nodes named `col_*`. A null path is flat ground.
    const char *(*load_map)(void *user,
                            const char *path,
                            const struct PipitEnvironment *environment,
                            const struct PipitFiles *files);
    // Prepares a scene that the physics has accepted. An error takes its mod out.
    const char *(*load_scene)(void *user,
                              uint32_t scene,
                              const char *path,
                              const struct PipitFiles *files);
    // Forgets the scenes from `first` on, as the physics does.
    void (*forget_from)(void *user, uint32_t first);
    // A session begins or ends: forget every model, entity, overlay and hint.
    void (*clear)(void *user);
    // Empties a player's overlay. Its new lines follow at once, from the top.
    void (*clear_overlay)(void *user, PipitPlayer player);
    void (*add_overlay_line)(void *user, PipitPlayer player, const char *line);
    // Shows that the use key would press `target`, or with null hides the hint.
    void (*use_hint)(void *user, PipitPlayer player, const struct PipitEntity *target);
    // A player's camera now rides this body, or with null none.
    void (*possessed)(void *user, PipitPlayer player, const struct PipitEntity *body);
    void (*spawned)(void *user,
                    struct PipitEntity entity,
                    const struct PipitLook *look,
                    const struct PipitTransform *transform);
    // An entity has gone, with its parts and labels.
    void (*despawned)(void *user, struct PipitEntity entity);
    // An entity has moved in the world, or a part within its parent.
    void (*moved)(void *user,
                  struct PipitEntity entity,
                  uint32_t part,
                  const struct PipitTransform *transform);
    // Every mesh at or below the part has this base colour now, in this entity alone.
    void (*painted)(void *user,
                    struct PipitEntity entity,
                    uint32_t part,
                    const struct PipitRgba *color);
    void (*labelled)(void *user,
                     struct PipitEntity entity,
                     uint32_t part,
                     const struct PipitLabel *label);
} PipitUi;

// Takes a recording of the session, which `pipit replay` plays again, or a save.
typedef struct PipitJournal {
    size_t size;
    void *user;
    // Appends some bytes. Once it has lost any, it must drop all that follow.
    void (*write)(void *user, const void *data, size_t bytes);
    // May be null. What has been written by now is enough to replay a crash in the current call.
    void (*flush)(void *user);
} PipitJournal;

// One call of one of the game's halves. What its kind does not name is zero.
typedef struct PipitHook {
    size_t size;
    // The half's mod.
    const char *mod_id;
    // The local player whose client half it is, or 0 for a server half.
    PipitPlayer realm;
    PipitPlayer player;
    uint64_t ticket;
    // A full one, such as "studio:bank/request/balance".
    const char *name;
    const char *source;
    const char *error;
    struct PipitBytes payload;
    PipitHookKind kind;
    uint32_t code;
    float seconds;
    bool is_pressed;
} PipitHook;

// The game's own halves, through which it offers mods its features. Each belongs to a mod in the
// content, with a manifest and a schema like any other, and has the same queues and limits.
typedef struct PipitGame {
    size_t size;
    void *user;
    // Whether the game has this half of a mod, in place of a `.wasm`.
    bool (*supplies)(void *user, const char *mod_id, bool is_client);
    // Runs one hook. A half acts only from here, so a game that has news raises it in a tick.
    void (*hear)(void *user, const struct PipitHalf *half, const struct PipitHook *hook);
    // May be null. Writes the state of all its halves, for a save.
    void (*save)(void *user, const struct PipitSink *sink);
    // May be null. Takes that back. The halves go on from there, and get no second
    // PIPIT_HOOK_KIND_INIT. The bytes are untrusted, and an error refuses the save.
    const char *(*resume)(void *user, struct PipitBytes saved);
} PipitGame;

// An account's UUID, in the order in which it is written.
typedef struct PipitUuid {
    uint8_t bytes[16];
} PipitUuid;

// Carries datagrams, which may be lost, repeated or overtaken, between machines that it has
// authenticated. A host gives each connection a number of its own. To a joiner, its host is 0.
typedef struct PipitTransport {
    size_t size;
    void *user;
    // Gives false if nothing waits. Otherwise it writes the next datagram, its sender and its length.
    // A length of 0 says that the connection has closed.
    bool (*receive)(void *user, uint64_t *peer, void *into, size_t *bytes);
    // Sends one, or drops it.
    void (*send)(void *user, uint64_t peer, const void *data, size_t bytes);
    // May be null. Pipit is done with a connection.
    void (*close)(void *user, uint64_t peer);
    // May be null. Writes the account of the player on that machine, or gives false if they have none.
    bool (*account)(void *user, uint64_t peer, struct PipitUuid *account);
} PipitTransport;

// Everything that a session needs from the engine. Each of these may be null.
typedef struct PipitPlatform {
    size_t size;
    // The file that `pipit pack` made, at any alignment. It is read in place, so it must stay as it
    // is until the session ends.
    const void *pack;
    size_t pack_bytes;
    // Loose files, in place of a pack or beside it.
    const struct PipitContent *content;
    const struct PipitLog *log;
    // If null, Pipit uses its reference physics, which reads glTF from the content.
    const struct PipitPhysics *physics;
    const struct PipitAudio *audio;
    const struct PipitUi *ui;
    const struct PipitJournal *journal;
    // Further packs, such as downloads. A mod comes whole from the last that has it: `pack` is first,
    // these follow, and `content` is last.
    const struct PipitBytes *more_packs;
    size_t more_pack_count;
    const struct PipitGame *game;
    const struct PipitTransport *transport;
    // In place of a `journal`: holds the last stretch of play, for pipit_write_flight. It is Pipit's
    // until the session ends, and should be at least four times as long as a save.
    void *flight_buffer;
    size_t flight_buffer_bytes;
} PipitPlatform;

// What a session is loaded from, besides its content and the `config/server.toml` in that.
typedef struct PipitOptions {
    size_t size;
    // A PipitProfile.
    uint32_t profile;
    // May be null. Its fields replace the profile's.
    const struct PipitLimits *limits;
    // May be null. The mod whose map is loaded, as in "ada:yard".
    const char *map;
    // May be null. The mod that holds the gamemode role.
    const char *gamemode;
    // Where the session's random bytes come from.
    uint64_t seed;
    // May be null. The ids of the mods to load, and then null, in place of the configuration's list.
    const char *const *mods;
    // Such a list of the mods that load first if they are installed. Null stands for Ironlark's own.
    const char *const *baseline;
    // May be empty. A scenario's file, for pipit_scenario_advance.
    struct PipitBytes scenario;
    // May be null. Such a list of the scenario's players: on a host those who join from other
    // machines, and on a joiner its own.
    const char *const *remote_players;
    // A PipitRole. Any but PIPIT_ROLE_ALONE needs the platform's `transport`.
    uint32_t role;
    // May be empty. What pipit_save wrote, to go on from. It is read in place until the load is
    // finished. The limits, mods, map and gamemode must be those that it was saved with.
    struct PipitBytes resume;
    // Whether pipit_save can be called. A session that is resumed always can.
    bool is_savable;
} PipitOptions;

// How far a load has come.
typedef struct PipitProgress {
    size_t size;
    // Pieces that are done.
    uint32_t done;
    // Pieces that are known of. It rises as the content is read.
    uint32_t total;
    // The host has its session.
    bool is_finished;
    // How long to wait before the next piece: a tick, while a joiner has yet to hear from its host.
    uint64_t wait_microseconds;
} PipitProgress;

// What one pipit_run or pipit_step did.
typedef struct PipitSpent {
    size_t size;
    // The fuel that it used.
    uint64_t fuel;
    // Every half is done, or waits for a later tick.
    bool is_idle;
} PipitSpent;

// Where a player looks from, and towards.
typedef struct PipitAim {
    size_t size;
    // The camera, which may be well behind the body.
    struct PipitVec3 eye;
    // Its length does not matter.
    struct PipitVec3 direction;
} PipitAim;

// A session as a whole.
typedef struct PipitSessionReport {
    size_t size;
    // The number of the latest tick. It is 0 before the first.
    uint64_t tick;
    // A hash of all the gameplay so far. It is the same on every target for the same inputs.
    uint64_t transcript;
    // The memory sum: the most that the session will ask of the allocator at once, with every seat
    // taken and the pool full. The allocator's own overhead comes on top.
    uint64_t memory_bytes;
    // The bytes of the pool that guests' memories take now.
    uint64_t pool_bytes_used;
    // For pipit_memory_part.
    uint32_t memory_part_count;
    // For pipit_half_report.
    uint32_t half_count;
    // Mods that were left out. The log has said why.
    uint32_t skipped_count;
    // Every server half's `init` has had an outcome. Until then, joins wait.
    bool is_ready;
    // The session has stopped by itself, having lost the gamemode that places its players.
    bool is_over;
} PipitSessionReport;

// The counters of one half. A client half's cover every player's instance of it.
typedef struct PipitHalfReport {
    size_t size;
    char mod_id[131];
    bool is_client;
    PipitHalfStatus status;
    // Hooks that were called.
    uint64_t calls;
    // Fuel that they used.
    uint64_t fuel;
    // The most of the pool that one instance has taken.
    uint64_t memory_bytes;
    // Times that it was stopped, or could not load.
    uint64_t failures;
    // Its calls that the host refused.
    uint64_t refusals;
    // Signals, input edges, presses and touches that it lost to a full queue.
    uint64_t sheds;
    // Ticks that it was too slow for.
    uint64_t ticks_dropped;
} PipitHalfReport;

// One line of the memory sum.
typedef struct PipitMemoryPart {
    size_t size;
    // `manifests`, `assets`, `code`, `world`, `server`, `clients`, `loading`, `pool` or `gaps`. A release may
    // add to them.
    char name[48];
    uint64_t bytes;
} PipitMemoryPart;

// A mod in the content. Control characters in its texts are escaped, and each list ends in null.
typedef struct PipitModInfo {
    size_t size;
    // As PipitOptions takes it. Of a folder that is no mod, it is the path.
    const char *id;
    const char *version;
    // It may be empty.
    const char *description;
    // The id of each mod that it needs, and beside that the versions that will do.
    const char *const *needs;
    const char *const *need_versions;
    // The name of each input hook as pipit_rebind takes it, and beside that its controls, between spaces.
    const char *const *input_hooks;
    const char *const *input_controls;
    // Faults in its manifest and schema, halves that are missing, and needs that are not met. Only a
    // load looks inside its halves, models and sounds.
    const char *const *faults;
    // It can be the gamemode.
    bool is_gamemode;
    // It can be the map.
    bool is_map;
} PipitModInfo;

// Takes what a menu shows. A callback that is null is left out.
typedef struct PipitMenu {
    size_t size;
    void *user;
    // Hears of each mod, in the order of their folders.
    void (*add_mod)(void *user, const struct PipitModInfo *info);
    // Hears the name of each control that a hook can be bound to.
    void (*add_control)(void *user, const char *name);
} PipitMenu;

// How a joiner stands with its host.
typedef struct PipitConnection {
    size_t size;
    // Its own, or 0 until the host has seated them.
    PipitPlayer player;
    // The way that their body has yet to go, for a camera that should not wait for the host.
    struct PipitVec3 walk_lead;
    // It has parted from its host, and within a second its session is over.
    bool has_parted;
    // Somebody chose that, and nothing went wrong.
    bool is_orderly;
    // Why it has parted, or empty.
    char parting[128];
} PipitConnection;

// A call of a hook that no save can hold: fuel has paused it, or it sleeps.
typedef struct PipitOpenCall {
    size_t size;
    // The player whose client half it is in, or 0 for a server half.
    PipitPlayer player;
    char mod_id[131];
} PipitOpenCall;

// One check of the kit.
typedef struct PipitOutcome {
    size_t size;
    PipitVerdict verdict;
    // Its name, such as "ray.nearest".
    const char *check;
    // A line to print. For a failure, three more say what was asked, expected and given.
    const char *text;
} PipitOutcome;

// What the kit must know about an engine, and where its findings go.
typedef struct PipitKit {
    size_t size;
    void *user;
    // Hears of each check as it ends.
    void (*outcome)(void *user, const struct PipitOutcome *outcome);
    // Adds each sound that the mixer is playing now. If null, the checks of playing are skipped.
    void (*playing)(void *user, const struct PipitVoices *voices);
    // Without `walk`, skips the checks in which a body falls or walks.
    bool moves_own_characters;
    // `step` only reports, and advances nothing. pipit_run_kit then skips every check that needs time
    // to pass. pipit_kit_begin skips none.
    bool has_own_clock;
    // The engine cannot load glTF and sound files. Skips the checks of reading them, and without
    // `has_cooked_kit` all those of maps, scenes and audio.
    bool has_cooked_assets;
    // May be null. Stands in for `steer` where the engine moves its characters itself: has one walk at
    // a velocity from now on, as its pad would.
    void (*walk)(void *user, struct PipitEntity body, struct PipitVec3 velocity);
    // Gives how much memory the engine's own physics holds now. If null, the checks of that are
    // skipped.
    uint64_t (*used_bytes)(void *user);
    // The engine has cooked what pipit_kit_files gives, and finds each by its path.
    bool has_cooked_kit;
} PipitKit;

#ifdef __cplusplus
extern "C" {
#endif // __cplusplus

// Gives the PIPIT_VERSION of the library that is linked. It can be called at any time.
uint32_t pipit_version(void);

// Gives Pipit its allocator. Call it once in a process, before anything else.
PipitStatus pipit_init(const struct PipitRuntime *runtime);

// Makes a host with no session, which takes its memory from `allocate`. On failure `*host` is null.
PipitStatus pipit_create(struct PipitHost **host);

// Makes a host that lives in `block`, at any alignment, and takes no memory from anywhere else. The
// block is the host's until pipit_destroy. Without `std` it needs the runtime's `thread_slot`.
PipitStatus pipit_create_in(void *block, size_t bytes, struct PipitHost **host);

// Does as pipit_end, and frees the host. Only PIPIT_STATUS_BUSY leaves it alive. Null is ignored.
PipitStatus pipit_destroy(struct PipitHost *host);

// Says why a call gave `status`. Never null, and safe to print.
//
// If the host's latest failure had this status, the text has its particulars and lasts until the
// next call on the host. Otherwise, or if `host` is null, it is what the status means.
const char *pipit_error_text(struct PipitHost *host, uint32_t status);

// Fills `limits` with those of a PipitProfile.
PipitStatus pipit_profile_limits(uint32_t profile, struct PipitLimits *limits);

// Starts to load a session, which keeps `platform` until it ends. This checks a pack, in one pass
// over it, and reads the configuration.
PipitStatus pipit_load_begin(struct PipitHost *host,
                             const struct PipitPlatform *platform,
                             const struct PipitOptions *options);

// Does one piece of a load: at most one mod is read, one map, scene or sound loaded, or one half
// compiled.
//
// A fault in one mod is logged, and the mod left out. A heap that cannot hold the session's whole
// memory sum, or a callback's PIPIT_OUT_OF_MEMORY, gives PIPIT_STATUS_OUT_OF_MEMORY. After that,
// PIPIT_STATUS_REFUSED or a limit that is out of range, the host is as pipit_end leaves it.
PipitStatus pipit_load_step(struct PipitHost *host, struct PipitProgress *progress);

// Cancels a load or ends a session, if there is one. It closes the physics, clears the audio and
// the screen, and gives the memory back. The host can then load another.
PipitStatus pipit_end(struct PipitHost *host);

// One frame of a game that runs at the tick rate: pipit_tick, then pipit_run.
PipitStatus pipit_step(struct PipitHost *host, uint64_t fuel, struct PipitSpent *spent);

// Advances the world by one tick, and queues what mods should hear of it. No hook runs.
PipitStatus pipit_tick(struct PipitHost *host);

// Runs hooks until none is waiting or `fuel` is spent. The next call goes on from there. `spent`
// may be null.
PipitStatus pipit_run(struct PipitHost *host, uint64_t fuel, struct PipitSpent *spent);

// Loads one failed half again, if any waits for that. A tick begins with this, so call it first only
// to keep its allocations out of the tick.
PipitStatus pipit_restart_failed(struct PipitHost *host);

// Seats a local player and loads their client halves, which allocates. They arrive on the first
// tick at which the session is ready. `account` is null for a bot.
PipitStatus pipit_join(struct PipitHost *host,
                       const char *name,
                       const struct PipitUuid *account,
                       PipitPlayer *player);

// Has a player leave on the next tick, for a PipitLeaveReason.
PipitStatus pipit_leave(struct PipitHost *host, PipitPlayer player, uint32_t reason);

// Says that a control, such as "key:f", "pad:south" or "mouse:left", has gone down or up. A repeat
// changes nothing.
PipitStatus pipit_set_control(struct PipitHost *host,
                              PipitPlayer player,
                              const char *control,
                              bool is_down);

// Binds an input hook, such as "ada:door/hook/knock", to `count` other controls for one player.
// With none, `controls` may be null.
PipitStatus pipit_rebind(struct PipitHost *host,
                         PipitPlayer player,
                         const char *hook,
                         const char *const *controls,
                         size_t count);

// Says where a player looks from now on, or with null that they look nowhere. Each tick casts a
// ray along it for their use hint.
PipitStatus pipit_set_aim(struct PipitHost *host,
                          PipitPlayer player,
                          const struct PipitAim *aim);

// Says that a player has pressed the use key. `is_accepted`, which may be null, tells whether that
// pressed anything.
PipitStatus pipit_press_use(struct PipitHost *host,
                            PipitPlayer player,
                            const struct PipitAim *aim,
                            bool *is_accepted);

// Has a player's body walk from now on. `direction` is level, and length one is full speed.
PipitStatus pipit_steer(struct PipitHost *host,
                        PipitPlayer player,
                        struct PipitVec3 direction);

// Puts the feet of a player's body at a point.
PipitStatus pipit_place(struct PipitHost *host, PipitPlayer player, struct PipitVec3 feet);

// Says how the session stands.
PipitStatus pipit_session_report(struct PipitHost *host, struct PipitSessionReport *report);

// Says how a half has fared. The server halves come first, in load order, then the client halves.
PipitStatus pipit_half_report(struct PipitHost *host,
                              uint32_t index,
                              struct PipitHalfReport *report);

// Gives one line of the memory sum.
PipitStatus pipit_memory_part(struct PipitHost *host,
                              uint32_t index,
                              struct PipitMemoryPart *part);

// Lists the platform's mods and the controls, on a host with no session. Of `options` only the
// limits count.
PipitStatus pipit_list_mods(struct PipitHost *host,
                            const struct PipitPlatform *platform,
                            const struct PipitOptions *options,
                            const struct PipitMenu *menu);

// Stops a mod at once and for good, as if each of its halves had failed twice. A host's joiners stop
// it too.
PipitStatus pipit_put_out(struct PipitHost *host,
                          const char *mod_id);

// On a joiner, asks the host to seat its player, and loads their client halves, which allocates.
PipitStatus pipit_enter(struct PipitHost *host, const char *name);

// On a joiner, says what has come of pipit_enter, and of the connection since.
PipitStatus pipit_connection(struct PipitHost *host, struct PipitConnection *connection);

// Plays what a PipitJournal was given, on a host with no session, and gives its events to `log`. The
// first that differs from the recorded one gives PIPIT_STATUS_REFUSED. `log` and `transcript` may be null.
PipitStatus pipit_replay(struct PipitHost *host,
                         struct PipitBytes recording,
                         const struct PipitLog *log,
                         uint64_t *transcript);

// Writes the whole session to `to`, in pieces, for `options.resume`. It allocates nothing, and changes
// nothing. A session without `is_savable`, a joiner, and one with a mod that changes its tables give
// PIPIT_STATUS_REFUSED, and write nothing.
PipitStatus pipit_save(struct PipitHost *host,
                       const struct PipitJournal *to);

// Gives one of the calls that are open now, or PIPIT_STATUS_NOT_FOUND past the last. With none, a save
// goes on exactly as this session does. A half that is saved with one restarts on resuming.
PipitStatus pipit_open_call(struct PipitHost *host,
                            uint32_t index,
                            struct PipitOpenCall *call);

// Writes what the platform's `flight_buffer` holds to `to`, as a recording for `pipit replay`. If it
// holds no stretch that replays, this gives PIPIT_STATUS_NOT_FOUND and writes nothing.
PipitStatus pipit_write_flight(struct PipitHost *host,
                               const struct PipitJournal *to);

// Does the steps of the options' scenario that are due. Call it before each pipit_step, for as long as
// it sets `goes_on`. A step that fails, or a half that fails unexpected, gives PIPIT_STATUS_REFUSED.
PipitStatus pipit_scenario_advance(struct PipitHost *host,
                                   bool *goes_on);

// Checks a platform's physics, audio and content against what this header promises. The host must
// have no session. A check that fails is an outcome, and the status is still PIPIT_STATUS_OK.
PipitStatus pipit_run_kit(struct PipitHost *host,
                          const struct PipitPlatform *platform,
                          const struct PipitKit *kit);

// As pipit_run_kit, for an engine that keeps the loop and the clock. The checks run in the calls of
// pipit_kit_frame that follow. pipit_end gives up early.
PipitStatus pipit_kit_begin(struct PipitHost *host,
                            const struct PipitPlatform *platform,
                            const struct PipitKit *kit);

// Call this after each of the engine's frames, with the time by which its physics advanced: a tenth
// of a second at most, or 0 if it is paused. It calls `step` as a tick would, and between two checks
// the world is closed. Once `is_finished`, the host is as pipit_end leaves it.
PipitStatus pipit_kit_frame(struct PipitHost *host,
                            float seconds,
                            bool *is_finished);

// Calls `file` with each model and sound that an engine with cooked assets must cook for the kit.
// The one named map.glb is loaded both as a map and as a scene.
PipitStatus pipit_kit_files(struct PipitHost *host, void (*file)(void *user,
                                                                       const char *path,
                                                                       const void *data,
                                                                       size_t bytes), void *user);

// Names one sound that is playing, from inside `playing`.
PipitStatus pipit_voices_add(const struct PipitVoices *voices, const struct PipitPlay *play);

// Runs plain arithmetic for a tenth of a second by `microseconds`, a clock that only goes up, and
// gives the fuel that a millisecond burns. Other work can take three times as long for its fuel.
PipitStatus pipit_measure_fuel(struct PipitHost *host,
                               uint64_t (*microseconds)(void *user),
                               void *user,
                               uint64_t *fuel_per_millisecond);

// Names one entry of a PipitEntryKind, from inside `list`.
PipitStatus pipit_listing_add(const struct PipitListing *listing, const char *name, uint32_t kind);

// Gives the length of a file, from inside a callback that loads.
PipitStatus pipit_files_size(const struct PipitFiles *files, const char *path, uint64_t *bytes);

// Fills `into` with `bytes` of a file from `offset` on, from inside a callback that loads.
PipitStatus pipit_files_read(const struct PipitFiles *files,
                             const char *path,
                             uint64_t offset,
                             void *into,
                             size_t bytes);

// Has a half hear a signal from now on.
PipitStatus pipit_half_subscribe(const struct PipitHalf *half, const char *signal);

// Raises a signal, for one player or with 0 for everyone.
PipitStatus pipit_half_raise(const struct PipitHalf *half,
                             const char *signal,
                             struct PipitBytes payload,
                             PipitPlayer to);

// From a client half, asks a server half. The answer comes in a hook with this `ticket`.
PipitStatus pipit_half_request(const struct PipitHalf *half,
                               const char *request,
                               struct PipitBytes payload,
                               uint64_t *ticket);

// Answers a request with `payload`, or declines it if `reason` is not null. If nobody waits for it
// any more, nothing happens.
PipitStatus pipit_half_answer(const struct PipitHalf *half,
                              uint64_t ticket,
                              struct PipitBytes payload,
                              const char *reason);

// Writes a line of a PipitLevel in the name of the half's mod.
PipitStatus pipit_half_log(const struct PipitHalf *half, uint32_t level, const char *text);

// Counts the game's own work in this hook against the half's share of the step.
PipitStatus pipit_half_charge(const struct PipitHalf *half, uint64_t fuel);

// Appends to the engine's part of a save, from inside a `save` callback.
PipitStatus pipit_sink_write(const struct PipitSink *sink, struct PipitBytes bytes);

// Says where a body's centre now is, from inside `step`.
PipitStatus pipit_report_moved(const struct PipitReport *report,
                               struct PipitEntity body,
                               struct PipitVec3 centre);

// Says that two things began to touch, at a point in the world, from inside `step`.
PipitStatus pipit_report_touched(const struct PipitReport *report,
                                 struct PipitObject a,
                                 struct PipitObject b,
                                 struct PipitVec3 point);

// Says that two things stopped touching, from inside `step`. Things at rest against each other must
// not part and touch again.
PipitStatus pipit_report_parted(const struct PipitReport *report,
                                struct PipitObject a,
                                struct PipitObject b);

// Says that two things are `gap` metres apart now, at a point in the world, from inside the `step` of
// a physics with `reports_near`. The gap is 0 or less if they overlap.
//
// In every step, name each pair that is within 0.03 m, in any order and as often as you like. A pair
// touches once it is within 0.01 m, and parts in the first step that does not have it within 0.03 m.
// Pipit shares `contacts` out among the owners.
PipitStatus pipit_report_near(const struct PipitReport *report,
                              struct PipitObject a,
                              struct PipitObject b,
                              struct PipitVec3 point,
                              float gap);

// Names one thing that was found, from inside `overlap`. Once `wants_more`, which may be null, is
// false, further ones are ignored.
PipitStatus pipit_found_add(const struct PipitFound *found,
                            struct PipitObject object,
                            bool *wants_more);

#ifdef __cplusplus
}  // extern "C"
#endif  // __cplusplus

#endif  /* PIPIT_H */
