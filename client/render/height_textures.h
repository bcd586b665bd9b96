/* The heights around the eye on the GPU: one layer a level, addressed toroidally, so that moving uploads only the pages
 * that come into reach. Sample (x, y) of a level is texel (x mod TEXTURE_SIDE, y mod TEXTURE_SIDE). */
#pragma once

#include "render/scene.h"

enum { TEXTURE_PAGES = 5, TEXTURE_SIDE = TEXTURE_PAGES * TERRANE_PAGE_SIDE };

_Static_assert(2 * TERRANE_VIEW_REACH + 2 <= TEXTURE_SIDE - TERRANE_PAGE_SIDE, "a view must fit, wherever it lies");

typedef struct texture_slot {
    bool filled;
    int32_t page_x, page_y;
    uint64_t source_revision; /* of the page itself or of the coarser one that stands in for it; 0 for neither */
    float low_m, high_m;
} texture_slot;

typedef struct height_textures {
    GLuint heights, slopes; /* metres; and their rise per metre east and north */
    GLuint slope_program, slope_target;
    int level_count;
    texture_slot slots[TERRANE_LEVELS][TEXTURE_PAGES][TEXTURE_PAGES];
} height_textures;

status height_textures_create(height_textures *self, fault *why);
void height_textures_destroy(height_textures *self);

/* Needs a vertex array bound, and changes the framebuffer and the viewport. */
void height_textures_update(height_textures *self, const terrane_client *client, const scene *seen,
                            render_counters *counters);

/* Widens `*low_m` and `*high_m` to cover a small square of a level's samples, both ends included. */
void height_textures_bound(const height_textures *self, int level, int64_t x, int64_t y, int64_t side, float *low_m,
                           float *high_m);
