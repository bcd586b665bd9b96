/* libterrane: standing on the ground. Queries and collision meshes, on the very triangles that level 0 is drawn with.
 */
#ifndef TERRANE_GROUND_H
#define TERRANE_GROUND_H

#include <terrane.h>

#ifdef __cplusplus
extern "C" {
#endif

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
 * the level-0 triangles than the error asked for, and holes are left out. Meshes of one error have the same vertices
 * along a common border, whatever their size and whichever collider made them. */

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
    double max_error; /* metres; 0 for the level-0 surface itself */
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
 * change come together, so that no gap opens between them. Never blocks. Returns how many meshes are missing or may be
 * out of date. terrane_idle wakes when a worker has finished. */
TERRANE_API size_t terrane_collider_update(terrane_collider *collider);

/* NULL if it is not built yet. */
TERRANE_API const terrane_mesh *terrane_collider_find(const terrane_collider *collider, int32_t x, int32_t y);

#ifdef __cplusplus
}
#endif

#endif
