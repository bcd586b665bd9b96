/* libterrane: a connection to a Terrane world, for use with any renderer and physics. For C99 and C++11, or later.
 * docs/embedding.md shows the way through it.
 *
 * Space. Lengths are metres; X is east, Y north and Z up. Angles are degrees; heading 0 is north and 90 east.
 *
 * Threads. Each client has threads of its own that talk to the server, decode pages and use the disk (but see
 * `no_threads`). What they gather becomes visible only inside terrane_poll. So everything read from a client, pointers
 * included, stays as it is until the next call that takes the client, a viewpoint or a collider as non-const. Make such
 * calls from one thread at a time; between them any number of threads may read. Clients share nothing.
 *
 * Failure. The library never prints and never exits. A number, an id or a text that makes no sense is refused, and a
 * NULL text counts as an empty one. Each `error` may be NULL; other pointers must be valid unless their call says
 * otherwise, but whatever ends a handle accepts NULL. A server that breaks the protocol closes its client, and can make
 * it use only so much memory (docs/streaming.md). Where the system refuses memory or a thread, the library calls abort,
 * as it does when an assertion finds a mistake of its own.
 *
 * Text is UTF-8. What comes from a server has no control characters, except for the line feeds in a result's text, and
 * for the names and values of fields, which are as their author wrote them.
 *
 * Growth. A program that is built against this header runs with every later library of the same major version:
 * - A struct that starts with `size` may grow. Set that to its sizeof; zero in any other member means the default.
 * - A struct that the library hands out by a pointer to one may grow at its end.
 * - Any other struct grows only into its `reserved` member, if it has one. Leave that zero, and do not read it.
 * - The rest are final, and so are the numbers of constants. Enums may gain values. */
#ifndef TERRANE_H
#define TERRANE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#if defined(_WIN32) && defined(TERRANE_BUILDING_LIBRARY)
#define TERRANE_API __declspec(dllexport)
#elif defined(_WIN32)
#define TERRANE_API __declspec(dllimport)
#elif defined(__GNUC__)
#define TERRANE_API __attribute__((visibility("default")))
#else
#define TERRANE_API
#endif

#define TERRANE_VERSION_MAJOR 1
#define TERRANE_VERSION_MINOR 0
#define TERRANE_VERSION_PATCH 0
#define TERRANE_VERSION_NUMBER (TERRANE_VERSION_MAJOR * 1000000 + TERRANE_VERSION_MINOR * 1000 + TERRANE_VERSION_PATCH)

/* The TERRANE_VERSION_NUMBER of the library that is running. */
TERRANE_API uint32_t terrane_version(void);

#define TERRANE_WORLD_EXTENT 2097152 /* metres each way from the origin */
#define TERRANE_PAGE_SIDE 128        /* samples */
#define TERRANE_LEVELS 15            /* samples of level L are 2^L m apart */
#define TERRANE_FINEST_LEVEL (-2)    /* but see "Finer ground" for the levels below 0 */
#define TERRANE_TILE_SIDE 512        /* metres */
#define TERRANE_TILE_LEVELS 10       /* on the last, a tile is one cell */

/* A view holds each level this many of its samples around the viewpoint, as far as the visible distance. */
#define TERRANE_VIEW_REACH 240
#define TERRANE_VIEW_MAX_REACH 496

/* Its coarsest level spans the visible distance in at most this many. */
#define TERRANE_VIEW_HORIZON 112

typedef struct terrane_client terrane_client;

/* What went wrong, for programs. Take one that you do not know for TERRANE_ERROR_OTHER. */
typedef enum terrane_code {
    TERRANE_OK,
    TERRANE_ERROR_OTHER,
    TERRANE_ERROR_INVALID,
    TERRANE_ERROR_NOT_FOUND,
    TERRANE_ERROR_LIMIT, /* too large, or too much at once; then it may be tried again later */
    TERRANE_ERROR_DENIED,
    TERRANE_ERROR_STORAGE, /* a disk is full, failing or damaged: the server's, or in terrane_connect this one */
    TERRANE_ERROR_NETWORK,
    TERRANE_ERROR_PROTOCOL, /* the two sides do not understand each other */
    TERRANE_ERROR_NOT_READY /* the client is still connecting, or busy with the last such call; poll, and try again */
} terrane_code;

/* Written only on failure, and then all of it. */
typedef struct terrane_error {
    char text[768];    /* for people: what went wrong and how to mend it. The wording may change */
    terrane_code code; /* never TERRANE_OK. A request to a closed client gets TERRANE_ERROR_NETWORK */
    uint64_t reserved[7];
} terrane_error;

/* Stops a build whose options, such as -fshort-enums, would lay the structs out in another way. */
typedef char terrane_enums_must_be_32_bits[sizeof(terrane_code) == 4 ? 1 : -1];

/* ---- Connection ---- */

typedef struct terrane_connect_desc {
    size_t size;
    const char *address;  /* HOST:PORT; NULL for 127.0.0.1:28512 */
    const char *identity; /* the name of a key in the configuration folder, made on first use */
    const char *name;     /* what others see; it stays that key's on the server. NULL for the one that it last had */

    /* For pages, textures and models: 1 GiB, and at least 4. A view that needs more gets coarser. Only holds can
     * exceed it. */
    size_t memory_bytes;

    /* What a server has sent is kept on disk, and not fetched again. Several clients may share a folder. */
    const char *disk_cache_folder; /* NULL for terrane/ in the user's cache folder */
    uint64_t disk_cache_bytes;     /* 1 GiB, and at least 1 MiB */
    bool no_disk_cache;

    /* How long to try after a break: 30 s. It may be infinite; negative for not at all. */
    double reconnect_seconds;

    /* A token from terrane_invite. It says where the server is, unless `address` does, and which key it must have. */
    const char *invitation;

    /* The 64 digits of the key that the server must have. Without this or an invitation, the first key that is met at
     * an address is remembered in the configuration folder, and another is refused. */
    const char *server_key;

    /* For the mission's objects: 1 GiB, which any world fits, and at least 4 MiB. A world that could need more closes
     * the client. Allow 400 bytes for each object and field, and eight times their text. */
    size_t object_memory_bytes;

    /* Where keys and known servers are kept; made if it is missing. NULL for terrane/ in the user's configuration
     * folder, which Terrane's own programs use. */
    const char *config_folder;

    /* How long to wait for a server's first answer: 4 s. It may be infinite. */
    double connect_seconds;

    /* The client and its colliders start no thread. terrane_poll and terrane_idle do the work, and use the disk. */
    bool no_threads;
    uint8_t reserved[7]; /* leave it zero */
} terrane_connect_desc;

#define TERRANE_INVITATION_PREFIX "terrane1-"

typedef enum terrane_state {
    TERRANE_CONNECTING, /* there are no objects, and nothing streams */
    TERRANE_LOADING,    /* only in a large world: the ground streams, and the objects are just those of its first view
                         */
    TERRANE_READY,
    TERRANE_RECONNECTING, /* all can be read as it was; requests and pages wait, and go on afterwards */
    TERRANE_CLOSED
} terrane_state;

/* Starts connecting. Blocks only to read the key and to look up a host name. `desc` may be NULL. NULL on failure. */
TERRANE_API terrane_client *terrane_connect(const terrane_connect_desc *desc, terrane_error *error);

/* Also ends its viewpoints, holds and feeds. End its probes, colliders and uploads first. Edits whose result has not
 * come may be lost. */
TERRANE_API void terrane_disconnect(terrane_client *client);

/* Takes in what has arrived. Never waits for the network, and leaves part of a flood to the next call. */
TERRANE_API terrane_state terrane_poll(terrane_client *client);

/* Sleeps until terrane_poll may have news, for programs that have no frame loop. A negative time is no limit. */
TERRANE_API void terrane_idle(terrane_client *client, int timeout_ms);

/* Why the client is closed; "" while it is not. What it holds can still be read. */
TERRANE_API const char *terrane_close_reason(const terrane_client *client);
TERRANE_API terrane_code terrane_close_code(const terrane_client *client);

typedef struct terrane_pose {
    double x, y, z, heading, pitch;
} terrane_pose;

typedef struct terrane_info {
    const char *user, *role;      /* "viewer", "editor" or "admin", which may change at any poll */
    const char *address;          /* HOST:PORT */
    const char *key, *server_key; /* 64 digits each; the server's is "" until it has welcomed the client */
    terrane_pose spawn;
    uint64_t bytes_received, bytes_sent; /* sealed payload, without UDP and ENet headers */
    size_t pages, pages_pending;
    size_t memory_bytes;            /* what counts against the budget */
    uint64_t pages_from_disk;       /* so far */
    const char *disk_cache_trouble; /* why the disk cache does not work; "" while it does, or is off */
    const char *outage;             /* why the client is trying to connect again; "" while it is not */
    double outage_seconds;
    uint64_t reconnections;
    uint64_t revision;        /* grows whenever a page or an object changes */
    uint64_t object_revision; /* only for objects */
} terrane_info;

TERRANE_API const terrane_info *terrane_get_info(const terrane_client *client);

/* ---- Streaming ---- */

typedef struct terrane_view {
    int level_count;            /* 0 without a viewpoint */
    int finest_level;           /* finer ones are too far away to be streamed, or past the budget */
    int finest_level_in_budget; /* above 0, the memory budget is too small for the whole view */
    /* How far the viewpoint is from the ground of each level, along the axis where that is furthest. It changes
     * continuously as the viewpoint moves, and never shrinks from a level to the next finer one. */
    double clearance[TERRANE_LEVELS];
    size_t pages_pending; /* 0 when the view is complete; a texture that is on its way counts as one */

    /* With TERRANE_STREAM_FINE, these go on below level 0: the two levels are those of the same names, which stop at 0,
     * and the clearance of level L is at -1 - L. */
    int fine_level, fine_level_in_budget;
    double fine_clearance[3];
} terrane_view;

/* The client's own viewpoint. Streams the ground around a place: coarse before fine, near before far, ahead before
 * behind, and for a viewpoint in motion then the ground that it is heading for. Pages that leave the view are dropped,
 * or cancelled if they have not been sent. NULL ends the view. */
TERRANE_API void terrane_set_viewpoint(terrane_client *client, const terrane_pose *viewpoint);
TERRANE_API const terrane_view *terrane_get_view(const terrane_client *client);

/* What a view streams beside heights, and after them. */
enum {
    TERRANE_STREAM_SURFACE = 1, /* splat and colour pages */
    TERRANE_STREAM_TEXTURES = 2,
    TERRANE_STREAM_PHOTOS = 4,
    TERRANE_STREAM_WATER = 8 /* lakes and rivers */,
    TERRANE_STREAM_SCATTER = 16, /* what a placer needs beside the surface and the water */
    TERRANE_STREAM_FINE = 256    /* the levels below 0, wherever terrane_page_detail has their bit */
};
TERRANE_API void terrane_set_streams(terrane_client *client, unsigned streams);

/* Widens the heights and photographs of a view, from TERRANE_VIEW_REACH to at most TERRANE_VIEW_MAX_REACH samples of
 * each level. */
TERRANE_API void terrane_set_view_reach(terrane_client *client, int samples);

/* Further viewpoints, for a split screen or for the players of a game's server. A page that several need comes once.
 * Where the memory budget is too small for all, those that need the most get coarser first. */
typedef struct terrane_viewpoint terrane_viewpoint;

typedef struct terrane_viewpoint_desc {
    size_t size;
    double distance;  /* how far it sees; by default as far as the level says */
    unsigned streams; /* as for terrane_set_streams */
    int reach;        /* as for terrane_set_view_reach */
} terrane_viewpoint_desc;

/* Up to 256. It streams nothing until it is moved. `desc` may be NULL. NULL on failure. */
TERRANE_API terrane_viewpoint *terrane_viewpoint_create(terrane_client *client, const terrane_viewpoint_desc *desc,
                                                        terrane_error *error);
TERRANE_API void terrane_viewpoint_destroy(terrane_viewpoint *viewpoint);

/* As terrane_set_viewpoint and terrane_get_view. */
TERRANE_API void terrane_viewpoint_move(terrane_viewpoint *viewpoint, const terrane_pose *eye);
TERRANE_API const terrane_view *terrane_viewpoint_get_view(const terrane_viewpoint *viewpoint);

typedef struct terrane_hold terrane_hold;

/* Streams, ahead of any view, what queries within a rectangle need at one level. NULL if the rectangle is outside the
 * world or too large. Once released, its pages stay up to date until the cache needs their room. */
TERRANE_API terrane_hold *terrane_hold_area(terrane_client *client, int level, double x0, double y0, double x1,
                                            double y1, terrane_error *error);

/* The same, with splat and colour pages beside the heights, and two samples more on each side: all that
 * terrane_materials_on_level needs within the rectangle and on its edges. */
TERRANE_API terrane_hold *terrane_hold_surface(terrane_client *client, int level, double x0, double y0, double x1,
                                               double y1, terrane_error *error);

/* The same for one tile, on levels 2, 1 and 0 in that order. */
TERRANE_API terrane_hold *terrane_hold_tile(terrane_client *client, int32_t x, int32_t y, terrane_error *error);

/* False for NULL. */
TERRANE_API bool terrane_hold_is_ready(const terrane_client *client, const terrane_hold *hold);

/* After a terrane_sync that began once the hold was ready: NULL if its pages are whole. Otherwise it says what the
 * server could not read, and left out of them. Valid until the next poll or release. */
TERRANE_API const char *terrane_hold_damage(const terrane_client *client, const terrane_hold *hold);
TERRANE_API void terrane_release(terrane_client *client, terrane_hold *hold);

/* ---- Pages and tiles ----
 * Both show the caller's own dabs before the server has applied them, as probes do. terrane_height and colliders show
 * only what the server has sent. */

/* Sample (i, j) of page (x, y) lies at ((128x + i) * 2^level, (128y + j) * 2^level), and has the index 128j + i. */
typedef struct terrane_page {
    const int32_t *heights_mm;
    const uint8_t *holes; /* bit n % 8 of byte n / 8 removes the cell north-east of sample n */
    int32_t min_mm, max_mm;
    size_t packed_bytes; /* as it last came whole */
    uint64_t revision;   /* different for each content of each page */
} terrane_page;

/* NULL if it is not here. */
TERRANE_API const terrane_page *terrane_find_page(const terrane_client *client, int level, int32_t x, int32_t y);

/* Tile (x, y) has its south-west corner at (512x, 512y). Returns the finest level on which all of it is here, or -1. */
TERRANE_API int terrane_tile_level(const terrane_client *client, int32_t x, int32_t y);

/* Copies a tile of n by n cells, where n is 512 >> level, in rows from south to north. `heights` takes (n + 1) * (n +
 * 1) metres, so that neighbours share their edges; `holes` takes n * n, 1 for a cell that is cut out. Either may be
 * NULL. False, writing nothing, unless all of it is here on that level. */
TERRANE_API bool terrane_read_tile(const terrane_client *client, int level, int32_t x, int32_t y, float *heights,
                                   uint8_t *holes);

/* A height is written only for TERRANE_GROUND and above. */
typedef enum terrane_ground {
    TERRANE_GROUND_INVALID = -1, /* no such level, or no place in the world, such as NaN; waiting will not help */
    TERRANE_NOT_HERE_YET,
    TERRANE_GROUND,
    TERRANE_HOLE
} terrane_ground;

/* The height on the triangles of one level, whose cells split from south-west to north-east. It is also written for a
 * hole, as if there were none. */
TERRANE_API terrane_ground terrane_height(const terrane_client *client, int level, double x, double y, double *height);

/* ---- Probes ----
 * A probe answers many questions about level 0 quickly, by remembering where pages are and keeping a pyramid of their
 * heights for rays. It follows edits by itself, and streams nothing: hold the area, or have it in view. Several threads
 * may each use a probe of their own, while nobody makes a call that takes the client as non-const. */

typedef struct terrane_probe terrane_probe;

/* Destroy it before disconnecting. */
TERRANE_API terrane_probe *terrane_probe_create(const terrane_client *client);
TERRANE_API void terrane_probe_destroy(terrane_probe *probe);

/* As terrane_height at level 0. */
TERRANE_API terrane_ground terrane_probe_height(terrane_probe *probe, double x, double y, double *height);

/* The height, and the triangle's upward unit normal. Needs the whole cell, so up to a metre further east and north. */
TERRANE_API terrane_ground terrane_probe_surface(terrane_probe *probe, double x, double y, double *height,
                                                 double normal[3]);

typedef struct terrane_ray {
    double origin[3];
    double direction[3]; /* of any length but zero */
    double max_distance;
} terrane_ray;

typedef enum terrane_ray_result {
    TERRANE_RAY_INVALID,
    TERRANE_RAY_NOT_HERE_YET, /* it needs ground within a metre of where it ended, and met none before */
    TERRANE_RAY_MISS,
    TERRANE_RAY_HIT
} terrane_ray_result;

/* Where a ray ended. */
typedef struct terrane_hit {
    double position[3], distance;
    double normal[3]; /* of a hit; upward, also if the ray came from below */
} terrane_hit;

/* Finds the first place where the ray meets the ground, from either side. It passes through holes, and ends at the
 * world's edge. `error` is optional. */
TERRANE_API terrane_ray_result terrane_probe_ray(terrane_probe *probe, const terrane_ray *ray, terrane_hit *hit,
                                                 terrane_error *error);

/* ---- Collision meshes ----
 * A collider keeps meshes of an area up to date, for any physics engine. No point of a mesh is further above or below
 * the triangles of its level than the error asked for, and holes are left out. Meshes of one error have the same
 * vertices along a common border, whatever their size and whichever collider made them. */

typedef struct terrane_collider terrane_collider;

typedef struct terrane_mesh {
    int32_t x, y;            /* of the patch or tile; its south-west corner is at (x * side, y * side) */
    int32_t side;            /* metres */
    const float *vertices;   /* three each: metres east and north of that corner, and the height */
    const uint32_t *indices; /* three a triangle, anticlockwise from above */
    size_t vertex_count, triangle_count;
} terrane_mesh;

typedef struct terrane_collider_desc {
    size_t size;
    double max_error; /* metres; 0 for those triangles themselves */
    int side;         /* TERRANE_PAGE_SIDE (the default) or TERRANE_TILE_SIDE */
    int thread_count;

    /* Optional. Called when a mesh comes (`before` is NULL), changes, or goes (`after` is NULL), on the thread that
     * called the collider, which it must not call in turn. `after` is valid until it is handed back as `before`. */
    void (*changed)(void *context, const terrane_mesh *before, const terrane_mesh *after);
    void *context;
} terrane_collider_desc;

/* NULL on failure. Destroy it before disconnecting; every mesh then goes. */
TERRANE_API terrane_collider *terrane_collider_create(terrane_client *client, const terrane_collider_desc *desc,
                                                      terrane_error *error);
TERRANE_API void terrane_collider_destroy(terrane_collider *collider);

/* Streams and meshes the patches or tiles that overlap a rectangle. Meshes outside it go at once. False, changing
 * nothing, if it is outside the world or too large to hold with a page more on each side. */
TERRANE_API bool terrane_collider_cover(terrane_collider *collider, double x0, double y0, double x1, double y1,
                                        terrane_error *error);

/* Call after terrane_poll. Starts workers on ground that has come or changed, and hands over their meshes; those of one
 * change come together, so that no gap opens between them. Never waits. Returns how many meshes are missing or may be
 * out of date. terrane_idle wakes when a worker has finished. With `no_threads`, each call builds one mesh itself. */
TERRANE_API size_t terrane_collider_update(terrane_collider *collider);

/* NULL if it is not built yet. */
TERRANE_API const terrane_mesh *terrane_collider_find(const terrane_collider *collider, int32_t x, int32_t y);

/* ---- Mission objects ---- */

/* Start the names of a game's own classes and fields with this, in any letter case: Game_Gun, game_speed. No version of
 * Terrane will give such a name a meaning, or take it for a misspelling. Other unknown names are kept too, but an edit
 * is refused if they resemble one of Terrane's, and a later version may come to use them. */
#define TERRANE_GAME_PREFIX "game_"

typedef uint32_t terrane_id; /* 0 is none */

typedef struct terrane_object {
    terrane_id id, parent;
    const char *class_name, *name;
    bool active; /* false inside any object but one of Terrane's groups */
    uint64_t reserved[4];
} terrane_object;

/* By name in any letter case, by "#ID", or as "Ground", "Level" or "Sun". */
TERRANE_API terrane_id terrane_find_object(const terrane_client *client, const char *name);

/* In file order; start from 0. */
TERRANE_API terrane_id terrane_next_object(const terrane_client *client, terrane_id after);

/* All zero for an unknown id. */
TERRANE_API terrane_object terrane_get_object(const terrane_client *client, terrane_id id);

/* All the fields of an object, counted from 0: those of its class, given or not, and then any others that it has. One
 * of those that its mission gave twice is named twice. NULL past the last. */
TERRANE_API const char *terrane_get_field_name(const terrane_client *client, terrane_id id, size_t index);

/* The field's text, or its default. NULL if the object has no such field; `error` is optional. */
TERRANE_API const char *terrane_get_field(const terrane_client *client, terrane_id id, const char *field,
                                          terrane_error *error);

/* True if someone gave the field, rather than leaving it to its default or to a stamp's file. */
TERRANE_API bool terrane_field_is_given(const terrane_client *client, terrane_id id, const char *field);

typedef enum terrane_field_kind {
    TERRANE_FIELD_INVALID,
    TERRANE_FIELD_VALUE,
    TERRANE_FIELD_PATH,  /* setting it takes an upload */
    TERRANE_FIELD_UNUSED /* one of Terrane's classes would keep it, to no effect; never with TERRANE_GAME_PREFIX */
} terrane_field_kind;

typedef struct terrane_value {
    double numbers[4]; /* those that it does not have are 0 */
    int choice;        /* the place of a word among the field's choices; -1 for none */
} terrane_value;

/* Checks a value and reads it as the server would. `parsed` is optional. The error starts with the field's name. */
TERRANE_API terrane_field_kind terrane_check_field(const char *class_name, const char *field, const char *value,
                                                   terrane_value *parsed, terrane_error *error);

/* Reads a field as numbers. One that Terrane knows is always within its stated range, and has none unless it is
 * numeric. Any other has none unless it is all finite numbers, with blanks or commas between them. Writes `count`
 * numbers, with 0 for those that it does not have. Returns how many it has, which may be more. */
TERRANE_API size_t terrane_get_numbers(const terrane_client *client, terrane_id id, const char *field, double *numbers,
                                       size_t count);

/* ---- Changes ----
 * A feed tells how the client differs from what the feed has told so far, the oldest change first. A new feed starts
 * with all that is here. Read it whenever you like: it cannot overflow, because changes to one page or object merge.
 * Rectangles unite, what came and went unread is never told, and what went and came again is told as changed. So it
 * holds at most two entries for each page and object that the client can have at once. */

typedef struct terrane_feed terrane_feed;

enum {
    TERRANE_FEED_HEIGHTS = 1,
    TERRANE_FEED_SPLATS = 2,
    TERRANE_FEED_COLORS = 4,
    TERRANE_FEED_OBJECTS = 8,
    TERRANE_FEED_TEXTURES = 16,
    TERRANE_FEED_PHOTOS = 32,
    TERRANE_FEED_WATER = 64,
    TERRANE_FEED_SCATTER = 128, /* where things are planted, cleared or masked */
    TERRANE_FEED_FINE = 256     /* beside any of the first three: also their levels below 0 */
};

typedef enum terrane_change_kind {
    TERRANE_PAGE_CAME,
    TERRANE_PAGE_CHANGED,
    TERRANE_PAGE_WENT,
    TERRANE_OBJECT_MADE,    /* also told of each object inside it */
    TERRANE_OBJECT_CHANGED, /* any of its fields, `position` among them */
    TERRANE_OBJECT_MOVED,   /* within the tree; a large reload may tell this of its neighbours too */
    TERRANE_OBJECT_DELETED, /* also told of each object inside it */
    TERRANE_TEXTURES_CAME   /* terrane_find_texture has more */
} terrane_change_kind;

typedef struct terrane_change {
    terrane_change_kind kind;
    unsigned subject; /* one of the TERRANE_FEED_ bits */
    terrane_id object;

    /* For a page, with a rectangle that holds every sample that differs; all of them if it came or went. */
    int level;
    int32_t page_x, page_y;
    int32_t first_column, first_row, columns, rows;
    double x0, y0, x1, y1; /* the same in metres, from its first sample to its last */
} terrane_change;

/* `subjects` are TERRANE_FEED_ bits. Each feed of a client is told everything. NULL on failure. */
TERRANE_API terrane_feed *terrane_feed_create(terrane_client *client, unsigned subjects, terrane_error *error);
TERRANE_API void terrane_feed_destroy(terrane_feed *feed);

/* Valid until the next one is taken. NULL if there is none. It does not change the client. */
TERRANE_API const terrane_change *terrane_feed_next(terrane_feed *feed);

/* ---- Surface ---- */

/* The strongest comes first, and the weights sum to 255. Id 0 leaves the choice to slope and altitude. */
typedef struct terrane_splat {
    uint8_t ids[4], weights[4];
} terrane_splat;

/* An sRGB colour, and how far it takes the place of the materials' mean colour. */
typedef struct terrane_color {
    uint8_t red, green, blue, strength;
} terrane_color;

/* Samples are laid out like heights. `samples` is NULL where all hold the default: id 0, or strength 0. */
typedef struct terrane_surface_page {
    const void *samples; /* terrane_splat or terrane_color */
    uint64_t revision;   /* different for each content of each page; 0 for the default */
} terrane_surface_page;

/* NULL if it is not here. Where nothing in the world brings such a surface, every page is here without streaming. */
TERRANE_API const terrane_surface_page *terrane_find_splat(const terrane_client *client, int level, int32_t x,
                                                           int32_t y);
TERRANE_API const terrane_surface_page *terrane_find_colors(const terrane_client *client, int level, int32_t x,
                                                            int32_t y);

/* Photographs have pages of their own, down to this level whatever the spacing of the ground. */
#define TERRANE_FINEST_PHOTO_LEVEL (-3)

/* Of terrane_color. Sample (i, j) is the pixel that spans the cell north-east of that sample of a height page. Paint
 * has taken away from its strength, and the colour page lies over it. The colours are lossy, and mean nothing at
 * strength 0. A page that no photograph reaches is here without streaming. NULL if it is not here; then magnify a
 * coarser one. A view leaves out the levels below 0 wherever they would add no detail. */
TERRANE_API const terrane_surface_page *terrane_find_photo(const terrane_client *client, int level, int32_t x,
                                                           int32_t y);

/* The finest level that adds detail to any photograph within a rectangle: at most 0, or TERRANE_LEVELS if there is
 * none. The rectangle may be infinite. */
TERRANE_API int terrane_photo_level(const terrane_client *client, double x0, double y0, double x1, double y1);

/* As terrane_hold_area, for photo pages alone, and with two samples more on each side. */
TERRANE_API terrane_hold *terrane_hold_photo(terrane_client *client, int level, double x0, double y0, double x1,
                                             double y1, terrane_error *error);

typedef struct terrane_material {
    terrane_id object; /* a TerrainMaterial, an AutoMaterial or a stamp; 0 for an id that is not in use */
    char name[144];

    /* For a stamp: which cell of its library, counted from 0 along the rows from the top; otherwise -1. The three
     * name the stamp's fields for terrane_find_texture. */
    int cell;
    const char *library_field, *blend_mask_field, *detail_field;

    /* How it looks from afar, in sRGB from 0 to 1: the mean of its picture or of its generated texture, times its
     * `color`. Needs no textures streamed. An AutoMaterial has its flat side's. A library's cell has only that of the
     * texture that stands in for it; average the cell itself for its true colour. */
    double mean_color[3];

    /* Not 0 for the asphalt or the track that roads use in a world which does not define it. It has no object, and
     * cannot be painted. Its name is that of its generator, and its id may change at any poll. */
    uint64_t is_built_in;
    uint64_t reserved[6];
} terrane_material;

TERRANE_API terrane_material terrane_get_material(const terrane_client *client, uint8_t id);

/* The id of the material with this name or internalName, or 0. */
TERRANE_API uint8_t terrane_find_material(const terrane_client *client, const char *name);

/* What an AutoMaterial stands for. A side that names no TerrainMaterial gets the first one. */
typedef struct terrane_automatic {
    uint8_t flat, steep;
    double steepness;
} terrane_automatic;

/* False if the id is anything else. */
TERRANE_API bool terrane_get_automatic(const terrane_client *client, uint8_t id, terrane_automatic *out);

/* Where a material lies when nothing is painted. An open end is far out of reach. */
typedef struct terrane_rule {
    uint8_t id;
    double slopes[2], altitudes[2];
    double altitude_softness[2]; /* metres to each side of each end, over which it fades */
    uint64_t reserved[4];
} terrane_rule;

/* From the bottom up. The first covers everything. */
TERRANE_API const terrane_rule *terrane_get_rules(const terrane_client *client, size_t *count);

enum { TERRANE_MAX_SHARES = 32 };

typedef struct terrane_share {
    uint8_t id; /* never 0, and never an AutoMaterial */
    double weight;
} terrane_share;

/* The materials at a place, strongest first, with weights that sum to 1. Returns how many, or 0 if the pages of level 0
 * within 2 m of it are not here. */
TERRANE_API size_t terrane_materials_at(const terrane_client *client, double x, double y,
                                        terrane_share shares[TERRANE_MAX_SHARES]);

/* The same as a coarser level has it, from that level's pages within two samples. */
TERRANE_API size_t terrane_materials_on_level(const terrane_client *client, int level, double x, double y,
                                              terrane_share shares[TERRANE_MAX_SHARES]);

typedef struct terrane_texture {
    const uint8_t *webp; /* only its header is checked, so decoding may fail */
    size_t size;
    uint64_t key; /* within one client, the same for equal content */
    int32_t side; /* pixels each way: a power of two, up to 4,096 */
} terrane_texture;

/* What a field such as `diffuseMap` holds. NULL if it has no picture, or that has not come yet. */
TERRANE_API const terrane_texture *terrane_find_texture(const terrane_client *client, terrane_id id, const char *field);

/* ---- Finer ground ----
 * In a world whose `Ground.spacing` is 0.5 or 0.25, the ground goes on to level -1 or -2. Level 0 is then a filtered
 * copy of it. The calls above stop at level 0. Each of these is the call of the same name without "fine", for any level
 * from TERRANE_FINEST_LEVEL up. A hold gets its fine pages anywhere. A view gets only those that may have detail. */

/* 0, -1 or -2. It may change at any poll, and is 0 while the client is connecting. */
TERRANE_API int terrane_finest_level(const terrane_client *client);

/* For a page of level 0 or below: which of TERRANE_FEED_HEIGHTS, _SPLATS and _COLORS may have detail below level 0
 * there. Without its bit, fine heights lie on the triangles of level 0, to half of `Ground.heightPrecision`. The page
 * of level 0 says this for all its cells, so it is 0 until that has come. A feed tells of a change as one of that page.
 */
TERRANE_API unsigned terrane_page_detail(const terrane_client *client, int level, int32_t x, int32_t y);

TERRANE_API terrane_hold *terrane_hold_fine_area(terrane_client *client, int level, double x0, double y0, double x1,
                                                 double y1, terrane_error *error);
TERRANE_API terrane_hold *terrane_hold_fine_surface(terrane_client *client, int level, double x0, double y0, double x1,
                                                    double y1, terrane_error *error);

TERRANE_API const terrane_page *terrane_find_fine_page(const terrane_client *client, int level, int32_t x, int32_t y);
TERRANE_API const terrane_surface_page *terrane_find_fine_splat(const terrane_client *client, int level, int32_t x,
                                                                int32_t y);
TERRANE_API const terrane_surface_page *terrane_find_fine_colors(const terrane_client *client, int level, int32_t x,
                                                                 int32_t y);

TERRANE_API terrane_ground terrane_fine_height(const terrane_client *client, int level, double x, double y,
                                               double *height);
TERRANE_API size_t terrane_fine_materials_on_level(const terrane_client *client, int level, double x, double y,
                                                   terrane_share shares[TERRANE_MAX_SHARES]);

/* ---- Water ---- */

typedef enum terrane_wetness {
    TERRANE_WATER_INVALID = -1, /* no such level, or no place in the world; waiting will not help */
    TERRANE_WATER_NOT_HERE_YET,
    TERRANE_DRY,
    TERRANE_WET
} terrane_wetness;

typedef struct terrane_water {
    terrane_id object; /* a lake, a river, a WaterPlane or a WaterBlock; 0 for none, and then all else is 0 */
    double surface;
    double depth;   /* down to the ground; 0 where it is dry */
    double bottom;  /* what lies below both this and the ground is dry, such as a tunnel. It may be -INFINITY */
    double flow[2]; /* metres a second, east and north */
    uint64_t reserved[4];
} terrane_water;

/* The water with the highest surface at a place, as one level from TERRANE_FINEST_LEVEL up has it. The place is wet if
 * that surface is above the ground. `out` is written for TERRANE_DRY too, and then tells of any water that the ground
 * covers. */
TERRANE_API terrane_wetness terrane_water_at(const terrane_client *client, int level, double x, double y,
                                             terrane_water *out);

/* As terrane_hold_fine_area, with all that terrane_water_at needs within the rectangle. */
TERRANE_API terrane_hold *terrane_hold_water(terrane_client *client, int level, double x0, double y0, double x1,
                                             double y1, terrane_error *error);

/* For renderers: the lakes and rivers at one sample, whatever the ground is. All zero for none. Samples reach a little
 * past an edge. docs/payloads.md tells how to read between them. */
typedef struct terrane_water_sample {
    int32_t surface_mm;
    terrane_id object;
    uint16_t depth_dm;     /* to the bottom */
    int8_t inside, offset; /* in 32nds of a sample: from its edge, and to the left of a river's centre line */
    int16_t flow[2];       /* in 32nds of a metre a second */
} terrane_water_sample;

/* As terrane_find_splat, with samples of terrane_water_sample. Water has no level below 0. */
TERRANE_API const terrane_surface_page *terrane_find_water(const terrane_client *client, int level, int32_t x,
                                                           int32_t y);

/* A probe of the ground as it is: level 0 where that has no detail, and the finest level where it has or has not come.
 * It needs the pages that a view with TERRANE_STREAM_FINE has, or a hold on the finest level. */
TERRANE_API terrane_probe *terrane_probe_create_fine(const terrane_client *client);

/* A collider of level 0, -1 or -2. The description's `side` counts samples of that level, so a patch of level -2 is 32
 * m wide. It holds all the pages of its area, also those without detail. */
TERRANE_API terrane_collider *terrane_collider_create_fine(terrane_client *client, int level,
                                                           const terrane_collider_desc *desc, terrane_error *error);

/* ---- Roads and river beds ----
 * No page holds their surfaces. They are ribbons, which the client traces from the objects when it is first asked after
 * a change. Those on the ground lie over photographs and over all that stamps lay, and under what brushes lay. The
 * calls that give the materials at a place include them. */

typedef enum terrane_ribbon_kind {
    TERRANE_RIBBON_ROAD,
    TERRANE_RIBBON_BED,   /* of a river */
    TERRANE_RIBBON_DECAL, /* Torque's DecalRoad */
    TERRANE_RIBBON_DECK   /* a bridge or a MeshRoad, which lays nothing on the ground */
} terrane_ribbon_kind;

typedef struct terrane_ribbon_point {
    float x, y; /* from the ribbon's own */
    float z;    /* of a deck; otherwise 0 */
    float half_width;
    float along; /* metres from the ribbon's first point */
    float error; /* without all the points whose error is less, the ribbon strays by about this many metres */
} terrane_ribbon_point;

/* A part of one object. The next part starts at its last point. */
typedef struct terrane_ribbon {
    terrane_id object;
    terrane_ribbon_kind kind;
    uint8_t material;
    bool starts_square, ends_square; /* at a bridge or a tunnel; other ends on the ground are round */
    bool has_parapets;
    uint32_t order;        /* different for each object; where two overlap, the higher shows */
    float width, depth;    /* at its widest; and how thick a deck is */
    double x, y, along;    /* of its first point; `along` counts from the start of the road */
    double x0, y0, x1, y1; /* the box around it */
    const terrane_ribbon_point *points;
    size_t count; /* 2 or more */
} terrane_ribbon;

/* Visits each ribbon whose box reaches into a rectangle, in no order. They last until the revision changes, or until
 * the next poll for a caller that does not ask for it. */
TERRANE_API void terrane_find_ribbons(const terrane_client *client, double x0, double y0, double x1, double y1,
                                      void (*visit)(void *context, const terrane_ribbon *found), void *context);

/* Changes whenever the ribbons do. 0 while there are none. */
TERRANE_API uint64_t terrane_ribbon_revision(const terrane_client *client);

/* How far ribbons cover the ground at a place, from 0 to 1, whatever is painted on them. Needs no pages. */
TERRANE_API double terrane_ribbon_share(const terrane_client *client, double x, double y);

/* As terrane_fine_materials_on_level, without the ribbons whose 1 << kind is in `left_out`. */
TERRANE_API size_t terrane_materials_without(const terrane_client *client, unsigned left_out, int level, double x,
                                             double y, terrane_share shares[TERRANE_MAX_SHARES]);

/* As terrane_find_fine_splat and terrane_find_fine_colors, with only what brushes have laid. That is what lies over
 * ribbons. These pages stream only in a world with ribbons where both stamps and brushes lay that kind. A hold of the
 * surface that is older than that lacks them, so hold it again if the materials on a road are not here. */
TERRANE_API const terrane_surface_page *terrane_find_brushed_splat(const terrane_client *client, int level, int32_t x,
                                                                   int32_t y);
TERRANE_API const terrane_surface_page *terrane_find_brushed_colors(const terrane_client *client, int level, int32_t x,
                                                                    int32_t y);

/* ---- Models ----
 * One plain form serves the files of TerrainModel and TerrainScatter, generated plants, and buildings. It is in metres,
 * with Z up, and its origin is where it stands. Triangles are anticlockwise as seen from their front. */

typedef struct terrane_vertex {
    float position[3];
    float normal[3];  /* of length 1 */
    float uv[2];      /* 0 0 is a picture's top left corner, and pictures repeat */
    uint8_t color[4]; /* sRGB and alpha; it multiplies the material's */
    uint8_t wind;     /* how far it sways with the whole plant, from 0 for not at all to 255 */
    uint8_t flutter;  /* likewise, how far it trembles by itself, as a leaf does */
    uint8_t reserved[2];
} terrane_vertex;

/* Read it with terrane_picture_pixels. */
typedef struct terrane_picture {
    int32_t width, height; /* up to 2,048 each */
    const uint8_t *data;
    size_t size;
    bool is_webp; /* or else `data` is the pixels */
    uint8_t reserved[7];
} terrane_picture;

typedef struct terrane_finish {
    float color[4]; /* linear light and alpha, from 0 to 1; it multiplies the picture's */

    /* Places among the model's pictures, or -1. Colours are sRGB with alpha. A normal map is as in glTF: red goes with
     * rising u, and green with falling v. Tangents are left to the renderer. */
    int32_t color_picture, normal_picture;

    float alpha_cutoff; /* what has less alpha is not there; 0 for an opaque surface */
    float roughness;    /* from 0 for a mirror to 1 */
    bool two_sided;
    uint8_t reserved[15];
} terrane_finish;

/* The triangles of one finish. */
typedef struct terrane_model_part {
    uint32_t finish;
    uint32_t first_index, index_count;
} terrane_model_part;

/* A level of detail. */
typedef struct terrane_model_level {
    float error; /* about how many metres it departs from the first level; it never falls from one to the next */
    uint32_t first_part, part_count;
} terrane_model_level;

enum { TERRANE_MODEL_MAX_LEVELS = 8 };

/* Every index and range in it is valid, and every number is finite. */
typedef struct terrane_model {
    uint64_t key;          /* the same for equal content */
    float low[3], high[3]; /* the box around its vertices */

    const terrane_vertex *vertices; /* all levels share them */
    const uint32_t *indices;        /* three for each triangle */
    const terrane_model_part *parts;
    const terrane_model_level *levels; /* one or more, from the finest */
    const terrane_finish *finishes;
    const terrane_picture *pictures;
    uint32_t vertex_count, index_count, part_count, level_count, finish_count, picture_count;

    /* What to collide with: these triangles, and an upright cylinder from the origin. Either may be empty. The
     * triangles need not enclose anything, and both their sides are solid. */
    uint32_t first_solid_index, solid_index_count;
    float trunk_radius, trunk_height;
} terrane_model;

/* Fills width * height * 4 bytes of RGBA, the top row first. False if the picture is damaged. It may take tens of
 * milliseconds, and needs no client: any thread may call it on a copy of the picture and its data. */
TERRANE_API bool terrane_picture_pixels(const terrane_picture *picture, uint8_t *rgba);

typedef enum terrane_model_state {
    TERRANE_MODEL_HERE,
    TERRANE_MODEL_COMING, /* poll the client, and ask again */
    TERRANE_MODEL_FAILED  /* the object has none, it is damaged, or there is no room for it now; see the error */
} terrane_model_state;

/* The model in an object's `file`, which is fetched the first time that it is wanted. Objects with the same
 * terrane_get_field_asset share it, so one call serves them all. It is quick: call it in each frame that needs the
 * model, since one that has not been wanted for two seconds may give its memory to another. That happens only inside
 * terrane_poll, so `*out` lasts until then. It is NULL unless the model is here. */
TERRANE_API terrane_model_state terrane_want_model(terrane_client *client, terrane_id id, const terrane_model **out,
                                                   terrane_error *error);

/* Only its `low` and `high`, which cost a few bytes, and stay known. */
TERRANE_API terrane_model_state terrane_want_model_box(terrane_client *client, terrane_id id, float low[3],
                                                       float high[3], terrane_error *error);

/* NULL unless it is here. It fetches nothing. */
TERRANE_API const terrane_model *terrane_find_model(const terrane_client *client, terrane_id id);

/* ---- Placed things ----
 * TerrainModels and TerrainBuildings, found through an index that the first of these calls builds. They are for the
 * thread that polls. They hold no pages: a thing stands on the finest ground that is here, also over a hole. */

typedef enum terrane_thing_kind { TERRANE_THING_MODEL, TERRANE_THING_BUILDING } terrane_thing_kind;

/* A vertex of its model is scaled, turned by `angle`, and then moved to x, y, z. */
typedef struct terrane_thing {
    terrane_id object; /* for terrane_want_model or terrane_make_building */
    terrane_thing_kind kind;
    uint64_t file_key; /* the same for models of one file; 0 for a building */
    uint64_t revision; /* changes with its fields and its box, but not with the ground */
    bool is_solid, is_on_ground;
    bool has_box; /* false while its file's box is on its way, or if that is damaged; `low` and `high` are then 0 */

    /* The level of the ground that `z` counts from. TERRANE_LEVELS while there is none, and the ground is then taken to
     * be at 0. TERRANE_FINEST_LEVEL for a thing that is not on the ground. */
    int ground_level;

    double x, y, z; /* for a building: the middle of its box, and its floor, at the highest ground under its walls */
    double angle;   /* degrees, anticlockwise from above */
    double scale[3];
    float low[3], high[3]; /* the box around its model, before it is scaled */
    double x0, y0, x1, y1; /* the box around it and its origin, in the world */
    uint64_t reserved[4];
} terrane_thing;

/* Visits each active thing whose box reaches into a rectangle, in no order. `visit` may want and make models, but must
 * not poll. False if some may be missing, since the objects or the box of some model have not come yet. */
TERRANE_API bool terrane_find_things(terrane_client *client, double x0, double y0, double x1, double y1,
                                     void (*visit)(void *context, const terrane_thing *found), void *context);

/* False if the object is not an active thing. */
TERRANE_API bool terrane_get_thing(terrane_client *client, terrane_id id, terrane_thing *out);

/* Differs whenever the things that reach into a rectangle do, or the ground under them, and sometimes for things
 * nearby. It is 0 only if there are none. It takes far less time than visiting them, and stays the same for as long as
 * terrane_info.revision does. */
TERRANE_API uint64_t terrane_things_revision(terrane_client *client, double x0, double y0, double x1, double y1);

/* A building's model, with walls that reach down to the ground as it is now. NULL if the object is no active building.
 * It has two levels and solid triangles. All buildings have the same four finishes, and the same
 * pictures at the same address. Release it with terrane_free_model. */
TERRANE_API terrane_model *terrane_make_building(terrane_client *client, terrane_id id);

/* For drawing a town in few calls: one model of all the buildings whose x and y lie in a rectangle, without its eastern
 * and northern edges. Its origin is x0, y0, 0, and it has one level of up to four parts. `error` is how many metres it
 * may depart from the buildings: from 0.5 on it takes their second level, from 2.5 on their roofs are flat, and it
 * leaves out those that are smaller than `error`. NULL if none is left. A hundred buildings take 2 to 4 milliseconds.
 */
TERRANE_API terrane_model *terrane_make_buildings(terrane_client *client, double x0, double y0, double x1, double y1,
                                                  double error);
TERRANE_API void terrane_free_model(terrane_model *model);

/* ---- Scattered things ----
 * No page holds the instances of a TerrainScatter. A placer works them out, cell by cell, from the scatter's rule and
 * the pages of one fixed level. Every client finds the same ones. Only their Z follows the finest ground that is here.
 * They show the caller's own dabs before the server has applied them. */

enum { TERRANE_SCATTER_LEVELS = 3, TERRANE_CELL_SIDE = 16 /* samples, so a cell of level 2 is 64 m wide */ };

typedef enum terrane_scatter_kind {
    TERRANE_SCATTER_CONIFER, /* these five are in the order of `generator` */
    TERRANE_SCATTER_BROADLEAF,
    TERRANE_SCATTER_BUSH,
    TERRANE_SCATTER_ROCK,
    TERRANE_SCATTER_GRASS,
    TERRANE_SCATTER_MODEL /* the one in its `file` */
} terrane_scatter_kind;

enum { TERRANE_GENERATED_VARIANTS = 4 };

/* The model of a generated kind, or NULL for TERRANE_SCATTER_MODEL. `variant` is an instance's, and counts modulo
 * TERRANE_GENERATED_VARIANTS. It needs no client, and any thread may call it. The first call for a kind takes some
 * hundredths of a second, and the model lasts until the program ends.
 *
 * The variants of a kind have the same pictures, at the same address, and one finish. So each level is one part.
 * Vertices with `flutter` belong to leaves. Their normals point out of the crown, and serve both sides unturned.
 * Grass is pale: multiply it by twice the ground's colour, in linear light. */
TERRANE_API const terrane_model *terrane_generated_model(terrane_scatter_kind kind, uint32_t variant);

typedef struct terrane_scatter {
    terrane_id object;
    terrane_scatter_kind kind;
    int level; /* that its rule reads: by default 2 for trees and models, 1 for bushes and rocks, 0 for grass */
    bool is_solid;
    double reach;   /* within so many metres of the eye, a view has that level's pages: 220, 440 or 880 */
    double density; /* for each hectare */
    double scales[2];
    uint64_t reserved[4];
} terrane_scatter;

typedef struct terrane_instance {
    float x, y;  /* metres east and north of its cell's corner */
    float z;     /* of the ground at its foot */
    float angle; /* 0 to 360, anticlockwise from above */
    float scale;
    uint32_t variant; /* random bits that stay with it; take them modulo the number of variants, or for a tint */
} terrane_instance;

/* The instances of one scatter in one cell. They come in no order of place, and any first part is evenly spread. */
typedef struct terrane_stand {
    terrane_scatter scatter;
    const terrane_instance *instances;
    size_t count; /* at least 1 */
} terrane_stand;

/* What the scatters of one level have in one square. It never changes, and is never empty. */
typedef struct terrane_cell {
    int level;
    int32_t x, y; /* its south-west corner is at (x * side, y * side) */
    int32_t side; /* metres */
    float min_z, max_z;
    const terrane_stand *stands; /* by the ids of their scatters */
    size_t stand_count, instance_count;
    uint64_t revision; /* different for each cell that a placer hands out */
} terrane_cell;

typedef struct terrane_placer terrane_placer;

typedef struct terrane_placer_desc {
    size_t size;

    /* Optional. Called when a cell comes (`before` is NULL), changes, or goes (`after` is NULL), from within a call to
     * the placer, which it must not call in turn. `after` is valid until it is handed back as `before`. */
    void (*changed)(void *context, const terrane_cell *before, const terrane_cell *after);
    void *context;

    terrane_id only_scatter; /* 0 for all */
    int only_solid;          /* if not 0, it leaves out what nothing collides with */
} terrane_placer_desc;

/* It starts no thread. `desc` may be NULL. NULL on failure. Destroy it before disconnecting; every cell then goes. */
TERRANE_API terrane_placer *terrane_placer_create(terrane_client *client, const terrane_placer_desc *desc,
                                                  terrane_error *error);
TERRANE_API void terrane_placer_destroy(terrane_placer *placer);

/* For drawing: keeps the cells within reach of an eye, the nearest first. `reaches` has metres for each level, and is
 * cut to the scatters' own, which NULL stands for. It streams nothing, so give the view TERRANE_STREAM_SURFACE,
 * TERRANE_STREAM_WATER and TERRANE_STREAM_SCATTER. A cell whose pages the view lacks waits, and does not count as out
 * of date. */
TERRANE_API void terrane_placer_follow(terrane_placer *placer, const terrane_pose *eye,
                                       const double reaches[TERRANE_SCATTER_LEVELS]);

/* In place of that, for physics and queries: keeps the cells that overlap a rectangle, and holds the pages that they
 * need, down to the finest ground. False, changing nothing, if it is outside the world or more than 2,048 m wide. */
TERRANE_API bool terrane_placer_cover(terrane_placer *placer, double x0, double y0, double x1, double y1,
                                      terrane_error *error);

/* Call after terrane_poll. Works on cells that are missing or out of date, until about `budget_ms` have passed, which
 * may be infinite. Returns 0 once all are up to date, and otherwise about how many are not. */
TERRANE_API size_t terrane_placer_update(terrane_placer *placer, double budget_ms);

/* NULL if it is empty or not placed yet. Valid until it changes or goes. */
TERRANE_API const terrane_cell *terrane_placer_find(const terrane_placer *placer, int level, int32_t x, int32_t y);

/* All its cells, in no order. Start with a cursor of 0. NULL past the last. */
TERRANE_API const terrane_cell *terrane_placer_next(const terrane_placer *placer, size_t *cursor);

/* For a canopy beyond the scatters' reach, or the colour of far grass: how densely they stand on a block of 16 by 16
 * samples of any level from 0 up. Block (x, y) starts at sample (16x, 16y). `visit` is called for each scatter that has
 * anything there and whose 1 << kind is in `kinds`. It gets 256 densities for each hectare, the southern row first.
 * They show the clumps and clearings that the level resolves. False, visiting nothing, if a page is not here. */
TERRANE_API bool terrane_placer_survey(terrane_placer *placer, unsigned kinds, int level, int32_t x, int32_t y,
                                       void (*visit)(void *context, const terrane_scatter *scatter,
                                                     const float *densities),
                                       void *context);

/* Changes whenever a survey of one of the 8 by 8 blocks of a page may, as of the last update. It is 0 if no scatter of
 * those kinds reaches the page. */
TERRANE_API uint64_t terrane_placer_survey_revision(terrane_placer *placer, unsigned kinds, int level, int32_t page_x,
                                                    int32_t page_y);

/* ---- Colliding with things ----
 * Solids answer with the triangles of models, buildings, decks, trunks and rocks, and never with the ground. They fetch
 * the models and hold the pages that they need, around the places that they are asked about. They follow edits. Their
 * calls count as taking the client as non-const. */

typedef struct terrane_solids terrane_solids;

enum {
    TERRANE_SOLIDS_PASSABLE = 1, /* also what has `solid = 0` */

    /* For picking what a view shows. Things stand on whatever ground is here, no page is held, and nothing is waited
     * for. Scattered things are left out. */
    TERRANE_SOLIDS_IN_VIEW = 2
};

/* `options` are TERRANE_SOLIDS_ bits. Destroy them before disconnecting. */
TERRANE_API terrane_solids *terrane_solids_create(terrane_client *client, unsigned options);
TERRANE_API void terrane_solids_destroy(terrane_solids *solids);

/* Fetches ahead what stands in a rectangle, and keeps it for the next 60 updates. False if the rectangle is not one, or
 * is more than 1,024 m wide. */
TERRANE_API bool terrane_solids_keep(terrane_solids *solids, double x0, double y0, double x1, double y1);

/* Call once in each frame or step. Lets go of the places that are not kept and that nothing has asked about since the
 * last call. Returns 0 if all that was kept or asked about since then is here and up to date. */
TERRANE_API size_t terrane_solids_update(terrane_solids *solids);

typedef struct terrane_thing_hit {
    terrane_hit at;    /* the normal faces the ray */
    terrane_id object; /* a model, a building, a road or a scatter */
    bool is_from_behind;
    uint64_t reserved[2];
} terrane_thing_hit;

/* The first thing within 100 km along a ray. To stop at the ground, give the distance that terrane_probe_ray found.
 * After TERRANE_RAY_NOT_HERE_YET, the ray is clear as far as `at`; poll, update, and ask again. */
TERRANE_API terrane_ray_result terrane_solids_ray(terrane_solids *solids, const terrane_ray *ray,
                                                  terrane_thing_hit *hit, terrane_error *error);

typedef struct terrane_triangle {
    double corners[3][3]; /* in the world, anticlockwise as seen from its front */
    terrane_id object;
} terrane_triangle;

/* Visits each triangle whose own box reaches into a box. `visit` must not call the library. False if some may be
 * missing, since they have not come yet, or if the box is one that terrane_solids_keep would refuse. */
TERRANE_API bool terrane_solids_find(terrane_solids *solids, const double low[3], const double high[3],
                                     void (*visit)(void *context, const terrane_triangle *found), void *context);

/* ---- Uploads ----
 * What a path field names reaches the server as a raster, a texture or a model. It lasts only if an edit on this
 * connection then uses it. */

typedef struct terrane_upload terrane_upload;

/* Names any of them by its content. */
typedef struct terrane_asset {
    uint8_t bytes[32];
} terrane_asset;

/* What sample * scale + offset stands for. */
typedef enum terrane_meaning {
    TERRANE_SAMPLES_ARE_METRES,
    TERRANE_SAMPLES_ARE_FRACTIONS, /* of the stamp's heightRange, or of a mask's full effect */
    TERRANE_SAMPLES_ARE_EITHER     /* fractions if the stamp has a heightRange or all lie near 0 to 1 */
} terrane_meaning;

/* What a raster's channels hold. */
typedef enum terrane_layout {
    TERRANE_LAYOUT_PLAIN,    /* heights, or a mask */
    TERRANE_LAYOUT_RGBA,     /* a splat map or a ground map, each channel from 0 to 255 */
    TERRANE_LAYOUT_INDEX,    /* a place among `names`, which are numbers of library cells; a shade from 0 to 255 */
    TERRANE_LAYOUT_TORQUE,   /* heights; a place among `names`, which are materials; 1 for a hole south-east of it */
    TERRANE_LAYOUT_TORQUE_3, /* those, and a weight from 0 to 255 for each of eight names */
    TERRANE_LAYOUT_PHOTO     /* a photograph: as TERRANE_LAYOUT_RGBA, but kept with a little loss */
} terrane_layout;

typedef struct terrane_raster {
    size_t size;
    int32_t width, height;
    double scale, offset;
    terrane_meaning meaning;
    int32_t bits; /* where the samples are whole numbers, how many bits the source had */
    double spacing_x, spacing_y;
    double range_low, range_high; /* the stamp's default heightRange */
    const char *crs;              /* where it lies on a map: the text of Ground.crs, unless the world has none yet */
    double easting, northing;     /* there, of sample (width / 2, height / 2) */
    terrane_layout layout;
    const char *names; /* each ends with a line feed */
} terrane_raster;

typedef enum terrane_upload_state {
    TERRANE_UPLOAD_WANTS_ROWS,
    TERRANE_UPLOAD_BUSY, /* poll the client */
    TERRANE_UPLOAD_DONE,
    TERRANE_UPLOAD_FAILED
} terrane_upload_state;

/* One at a time. NULL on failure. */
TERRANE_API terrane_upload *terrane_upload_begin(terrane_client *client, const terrane_raster *raster,
                                                 terrane_error *error);

/* The same for a square WebP picture with a power of two a side, which is copied. It never wants rows, and starts again
 * by itself after a break, up to three times. A raster fails then. */
TERRANE_API terrane_upload *terrane_upload_texture(terrane_client *client, const uint8_t *webp, size_t size,
                                                   terrane_error *error);

/* Likewise for a model in the packed form of docs/payloads.md, as in the `.model` files of `export mission`. */
TERRANE_API terrane_upload *terrane_upload_model(terrane_client *client, const uint8_t *packed, size_t size,
                                                 terrane_error *error);

/* Sends what it can, and says what to do next. Fills `asset` when done. */
TERRANE_API terrane_upload_state terrane_upload_advance(terrane_client *client, terrane_upload *upload,
                                                        terrane_asset *asset, terrane_error *error);

/* From north to south, one channel after the other, with NaN for no data. False, taking nothing, unless the upload
 * wants rows. */
TERRANE_API bool terrane_upload_add_row(terrane_upload *upload, const float *samples);

/* Frees the upload, and cancels it unless it is done. Call it before disconnecting. */
TERRANE_API void terrane_upload_end(terrane_client *client, terrane_upload *upload);

/* ---- Requests ----
 * Each returns at once with a number for terrane_take_result, or 0 and an error if it was not sent. */

typedef uint64_t terrane_request;

typedef enum terrane_tool {
    TERRANE_RAISE,   /* the centre, by `metres`; negative lowers */
    TERRANE_FLATTEN, /* towards the height `metres` */
    TERRANE_SMOOTH,
    TERRANE_ROUGHEN, /* by up to `metres` either way */
    TERRANE_ERODE,
    TERRANE_RAMP,  /* towards the line from x, y at the height `metres` to `end`; the radius is measured from it */
    TERRANE_ERASE, /* takes all of the layer's brushwork away */
    TERRANE_PAINT,
    TERRANE_TINT,
    TERRANE_CUT_HOLE, /* the cells whose centre it reaches, at any weakness and hardness */
    TERRANE_FILL_HOLE,
    TERRANE_PAVED_RAMP, /* a TERRANE_RAMP that also paints its level part with `material` */
    TERRANE_PLANT,      /* grows `scatter`, whatever its rule says */
    TERRANE_CLEAR       /* removes `scatter`, or all of them if that is 0 */
} terrane_tool;

enum { TERRANE_SHAPE_MAX_SIDE = 64 };

typedef struct terrane_dab {
    size_t size;
    double x, y, radius; /* the radius is at least the spacing that terrane_finest_level tells */
    double metres;
    double hardness;  /* 0 to 1: the share of the radius that acts fully */
    terrane_id layer; /* 0 for the top brush layer */
    terrane_tool tool;
    double weakness;  /* 1 less the strength: 0 acts fully, and 1 not at all */
    double end[3];    /* TERRANE_RAMP */
    uint8_t material; /* TERRANE_PAINT: an id, or 0 for back to automatic */
    double color[3];  /* TERRANE_TINT: sRGB from 0 to 1 */

    /* Optional: a square of strengths from 0 to 255, the northern row first, that spans the brush and takes the place
     * of its round fade. */
    const uint8_t *shape;
    int shape_side;
    int reserved;

    /* TERRANE_RAMP: if not 0, that end takes the height that the server finds there, also after an undo has changed
     * it. The height that is given then serves only the prediction. */
    int starts_on_ground, ends_on_ground;

    terrane_id scatter; /* TERRANE_PLANT and TERRANE_CLEAR */
    int reserved_too;
} terrane_dab;

typedef struct terrane_field {
    const char *name, *value;   /* an empty value brings back the default */
    const terrane_asset *asset; /* for a path that is not empty */
} terrane_field;

/* The fields that someone gave, counted from 0, as terrane_new_object would take them for a copy. The name is NULL past
 * the last. */
TERRANE_API terrane_field terrane_get_given_field(const terrane_client *client, terrane_id id, size_t index);

typedef enum terrane_relation { TERRANE_BEFORE, TERRANE_AFTER, TERRANE_INTO } terrane_relation;

/* Edits. Their result comes when they are durable on the server. */

/* While there is a viewpoint, terrane_find_page, _splat and _colors show a dab at once, as the server is expected to
 * apply it; a refused one fades away. Eroding and erasing are not predicted. */
TERRANE_API terrane_request terrane_brush(terrane_client *client, const terrane_dab *dab, terrane_error *error);
TERRANE_API terrane_request terrane_set_fields(terrane_client *client, terrane_id id, const terrane_field *fields,
                                               size_t count, terrane_error *error);

/* A new layer goes on top of the stamps, under the top brush layer. */
TERRANE_API terrane_request terrane_new_object(terrane_client *client, const char *class_name, const char *name,
                                               const terrane_field *fields, size_t count, terrane_error *error);
TERRANE_API terrane_request terrane_delete_object(terrane_client *client, terrane_id id, terrane_error *error);
TERRANE_API terrane_request terrane_move_object(terrane_client *client, terrane_id id, terrane_relation relation,
                                                terrane_id other, terrane_error *error);

/* Puts the objects into a new SimGroup, in the place of the first. The result's `object` is the group. */
TERRANE_API terrane_request terrane_group_objects(terrane_client *client, const char *name, const terrane_id *members,
                                                  size_t count, terrane_error *error);

/* Copies an object with all that it holds, except a brush layer, and puts the copy after it. The result's `object` is
 * the copy. */
TERRANE_API terrane_request terrane_duplicate_object(terrane_client *client, terrane_id id, const char *name,
                                                     terrane_error *error);

/* Forgets the heights of a road or a river, or of all that a group holds, and fits them to the ground afresh. */
TERRANE_API terrane_request terrane_drape_object(terrane_client *client, terrane_id id, terrane_error *error);

/* Adds roads, rivers and lakes as one step to undo. The text is a mission of one SimGroup, which holds only those and
 * other SimGroups. The server cuts them to where the world has data, numbers the names that are taken, and works out
 * the missing heights. The result's `object` is the group. */
TERRANE_API terrane_request terrane_import_map(terrane_client *client, const char *mission_text, terrane_error *error);

/* The edits between these are one step to undo. */
TERRANE_API void terrane_begin_stroke(terrane_client *client);
TERRANE_API void terrane_end_stroke(terrane_client *client);

/* Take back the last step of this key, from any connection, or the last undo. The result's text has a line for each
 * thing that was left alone, or that others had built on it. */
TERRANE_API terrane_request terrane_undo(terrane_client *client, terrane_error *error);
TERRANE_API terrane_request terrane_redo(terrane_client *client, terrane_error *error);

/* Takes back all that one person did after an edit, as one step. `user` is a name, or at least 8 digits of a key. */
TERRANE_API terrane_request terrane_rollback(terrane_client *client, const char *user, uint64_t after_edit,
                                             terrane_error *error);

typedef struct terrane_step {
    uint64_t first_edit, last_edit, edit_count;
    int64_t time_ms; /* of the last, since 1970 */
    char user[65], key[17], what[160];
    bool has_place, is_undone;
    double x0, y0, x1, y1;
    uint64_t reserved[8];
} terrane_step;

/* Fetches up to 1,000 steps as the result's `steps`, the newest first. `before_edit` is 0 for the very newest. */
TERRANE_API terrane_request terrane_history(terrane_client *client, uint64_t before_edit, size_t count,
                                            terrane_error *error);

typedef struct terrane_presence {
    terrane_pose eye;
    double brush_x, brush_y, brush_radius; /* the radius is 0 without a brush */
} terrane_presence;

typedef struct terrane_person {
    uint64_t id; /* of the connection */
    char name[65];
    const char *role;
    bool is_you, has_presence;
    bool is_banned, is_away; /* only from terrane_members */
    char key[17];            /* its first digits; "" from terrane_get_people */
    terrane_presence presence;
    uint64_t reserved[8];
} terrane_person;

/* Shows the caller to others, and others to the caller. Call it as often as you like; changes travel five times a
 * second. */
TERRANE_API void terrane_set_presence(terrane_client *client, const terrane_presence *shown);

/* The nearest 32 others who show themselves, the nearest first. */
TERRANE_API const terrane_person *terrane_get_people(const terrane_client *client, size_t *count);

/* Fetches everyone who is connected, as the result's `people`. */
TERRANE_API terrane_request terrane_who(terrane_client *client, terrane_error *error);

typedef struct terrane_chat {
    uint64_t number; /* counts from 1 for each client */
    char name[65], text[513];
} terrane_chat;

TERRANE_API terrane_request terrane_say(terrane_client *client, const char *text, terrane_error *error);

/* The first line after the one with that number, of the last 64 that were heard, one's own too. NULL if there is none.
 */
TERRANE_API const terrane_chat *terrane_next_chat(const terrane_client *client, uint64_t after);

/* Rights. A `user` is a name, or at least 8 digits of a key; all 64 will do for someone who has never connected. Only
 * terrane_join and terrane_areas do not need an admin. Results come when the change is durable. */

/* The result's text is a token that gives one key the role, within `hours` (0 for a week). `address` is where it leads;
 * NULL leaves that to the server. */
TERRANE_API terrane_request terrane_invite(terrane_client *client, const char *role, double hours, const char *address,
                                           terrane_error *error);

typedef struct terrane_invitation {
    size_t size;
    char address[264], server_key[72];
    char id[17]; /* as terrane_invitations lists it */
} terrane_invitation;

/* Says where a token leads, without asking any server. */
TERRANE_API bool terrane_read_invitation(const char *token, terrane_invitation *out, terrane_error *error);

typedef struct terrane_open_invitation {
    char id[17];     /* no secret: it lets nobody in */
    char issuer[65]; /* a user; "" for the server's operator */
    const char *role;
    int64_t expires_ms; /* since 1970 */
    uint64_t reserved[8];
} terrane_open_invitation;

/* Fetches those that are neither used nor expired, as the result's `invitations`, the first to expire first. */
TERRANE_API terrane_request terrane_invitations(terrane_client *client, terrane_error *error);

/* Withdraws one invitation, by its token or its id, or with NULL all that are open. Counts "withdrawn". */
TERRANE_API terrane_request terrane_uninvite(terrane_client *client, const char *token, terrane_error *error);

/* Takes an invitation to the server that the client is connected to. */
TERRANE_API terrane_request terrane_join(terrane_client *client, const char *token, terrane_error *error);

/* "viewer", "editor" or "admin"; or "guest", for whatever the server allows strangers. */
TERRANE_API terrane_request terrane_set_role(terrane_client *client, const char *user, const char *role,
                                             terrane_error *error);

typedef enum terrane_sanction {
    TERRANE_KICK, /* ends their connections */
    TERRANE_BAN,  /* and refuses new ones */
    TERRANE_UNBAN,
    TERRANE_FORGET /* ends their connections, drops their role or ban, and frees their names */
} terrane_sanction;

TERRANE_API terrane_request terrane_sanction_user(terrane_client *client, const char *user, terrane_sanction sanction,
                                                  terrane_error *error);

/* Fetches everyone whom the world knows, as the result's `people`. Those without a role of their own have "guest". */
TERRANE_API terrane_request terrane_members(terrane_client *client, terrane_error *error);

/* Ground that only its keepers and admins may change. Its edges belong to it. */
typedef struct terrane_area {
    const char *name;
    double x0, y0, x1, y1;
    const char *const *keepers; /* users */
    size_t keeper_count;
    uint64_t reserved[8]; /* zero */
} terrane_area;

/* It takes the place of an area with the same name. */
TERRANE_API terrane_request terrane_protect(terrane_client *client, const terrane_area *ground, terrane_error *error);
TERRANE_API terrane_request terrane_unprotect(terrane_client *client, const char *name, terrane_error *error);

/* Fetches them, as the result's `areas`. */
TERRANE_API terrane_request terrane_areas(terrane_client *client, terrane_error *error);

/* Done when the objects and all pages that are here have every edit that the server had confirmed on getting this. */
TERRANE_API terrane_request terrane_sync(terrane_client *client, terrane_error *error);

enum { TERRANE_MAX_SAMPLES = 64 };

typedef struct terrane_sample {
    double height;
    terrane_ground ground;
    int reserved;
} terrane_sample;

/* Asks the server what terrane_height would give at up to TERRANE_MAX_SAMPLES places, with every edit that it had
 * confirmed on getting this. For places far apart that costs much less than their pages. `places` has an X and a Y for
 * each, and the result's `samples` are in their order. Over damaged ground it fails, and names the damage.
 * A level below 0 asks for what a fine probe would give. */
TERRANE_API terrane_request terrane_sample_heights(terrane_client *client, int level, const double *places,
                                                   size_t count, terrane_error *error);

/* Compares every page that is here with one that the server composes afresh. Counts "pages" and "mismatches". */
TERRANE_API terrane_request terrane_verify(terrane_client *client, terrane_error *error);

/* Fetches the server's counters. */
TERRANE_API terrane_request terrane_server_status(terrane_client *client, terrane_error *error);

/* Has the server read its mission again, and apply what has changed there as one edit. With `force`, it may drop layers
 * that hold strokes. The result's text has a line for each thing worth knowing, and `edit` is 0 if nothing changed. */
TERRANE_API terrane_request terrane_reload(terrane_client *client, bool force, terrane_error *error);

/* The same, and it also takes the corrected ground where the world still keeps what version 1.0 read. */
TERRANE_API terrane_request terrane_reload_upgrade(terrane_client *client, bool force, terrane_error *error);

/* For writing the world out; docs/protocol.md gives the form of both results' data. A snapshot is the object tree, with
 * all brushwork as assets. An asset's part 0 is its description. Keep at most 16 fetches unanswered. */
TERRANE_API terrane_request terrane_snapshot(terrane_client *client, terrane_error *error);
TERRANE_API terrane_request terrane_fetch(terrane_client *client, const terrane_asset *asset, uint64_t part,
                                          terrane_error *error);

/* What a path field holds, for terrane_fetch. False if it holds nothing. */
TERRANE_API bool terrane_get_field_asset(const terrane_client *client, terrane_id id, const char *field,
                                         terrane_asset *out);

typedef struct terrane_counter {
    char name[32];
    uint64_t value;
} terrane_counter;

typedef struct terrane_result {
    bool ok;
    terrane_code code; /* the same as the error's */
    terrane_error error;
    uint64_t edit;     /* its number in the world's log */
    terrane_id object; /* the first that the edit made; 0 for none, and perhaps if a break came in between */
    const terrane_counter *counters;
    size_t counter_count;
    const char *text;
    const uint8_t *data;
    size_t data_size;
    const terrane_step *steps;
    size_t step_count;
    const terrane_person *people;
    size_t person_count;
    const terrane_area *areas;
    size_t area_count;
    const terrane_open_invitation *invitations;
    size_t invitation_count;
    const terrane_sample *samples;
    size_t sample_count;
} terrane_result;

/* NULL while the request is under way. Each result can be taken once, and is valid until the next one is. A request
 * outlasts a break, and an edit then applies once; an upload fails only if the server has lost it. When the client
 * closes, all open ones do. Request 0, and one that is unknown, taken or forgotten, gives a failed result with
 * TERRANE_ERROR_NOT_FOUND. */
TERRANE_API const terrane_result *terrane_take_result(terrane_client *client, terrane_request request);

/* For a result that is no longer wanted. The request itself goes on. */
TERRANE_API void terrane_forget(terrane_client *client, terrane_request request);

#ifdef __cplusplus
}
#endif

#endif
