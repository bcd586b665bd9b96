/* One kind of page around the eye, on the GPU: a layer for each level, addressed toroidally, so that moving uploads
 * only the pages that come into reach. Sample (x, y) of a level is texel (x mod side, y mod side). A page that has not
 * come is magnified from a coarser one. */
#pragma once

#include "render/scene.h"
#include "terrain/page_key.h"

enum {
    PAGE_TEXTURE_FINEST_LEVEL = -3, /* shaders/levels.glsl repeats it */
    PAGE_TEXTURE_LEVELS = TERRANE_LEVELS - PAGE_TEXTURE_FINEST_LEVEL,
    PAGE_TEXTURE_MAX_PAGES = 9,
    PAGE_TEXTURE_MAX_TEXEL_BYTES = 16,
    /* Shaders stay this many samples inside the reach. That leaves room for looking towards the sun, and gives a page
     * some frames to be uploaded before it is read. */
    PAGE_TEXTURE_MARGIN = 20
};

/* A page itself, or the nearest coarser one that has come. */
typedef struct page_source {
    const void *page; /* NULL where there is none, or it holds only the default */
    uint64_t revision;
    int levels_up;       /* how much coarser it is */
    int levels_late;     /* how many of those are still to come */
    float base_height_m; /* what stands in where no page has come */
} page_source;

enum { BOUND_SIDE = 32, BOUNDS_ACROSS = PAGE_SIDE / BOUND_SIDE };

/* What is worth knowing about a page's texels. */
typedef struct page_facts {
    bool is_remarkable;                              /* shaders must take special care: for heights, there is a hole */
    float bounds_m[BOUNDS_ACROSS][BOUNDS_ACROSS][2]; /* the lowest and highest in each square of heights */
} page_facts;

typedef struct page_format {
    texture_format texels;
    page_kind kind; /* but for heights, the default is all zero, and takes neither memory nor an upload */

    /* False if the page has not come. Otherwise sets `page` and `revision`. */
    bool (*find)(const terrane_client *client, page_key key, page_source *out);

    /* Writes the texels of `key`. */
    page_facts (*fill)(const page_source *source, page_key key, void *texels);

    bool fades; /* its texels can be mixed, so a page that comes late fades in */
} page_format;

typedef struct page_slot {
    bool is_filled;
    int32_t x, y;
    page_source source; /* whose page must not be read */
    page_facts facts;
} page_slot;

typedef struct page_texture {
    const page_format *format;
    gpu_texture *texture;
    GLuint framebuffer;
    int reach, pages_across, side;
    int first_level, level_count; /* of the first layer, and past the last; the count is 0 while nothing is allocated */
    int finest_level;             /* from here up every level can be read; past the coarsest if none */
    bool is_remarkable;           /* some page in reach is */
    page_slot slots[PAGE_TEXTURE_LEVELS][PAGE_TEXTURE_MAX_PAGES][PAGE_TEXTURE_MAX_PAGES];

    /* Optional. Told of each page whose texels change. */
    void (*on_change)(void *context, page_key key);
    void *context;
} page_texture;

void page_texture_create(page_texture *self, gpu *device, const page_format *format);

/* Uploads what the frame has room for. `finest_level` is the finest that the world has of this kind. A level below 0 is
 * uploaded and read only while a page of its own, or of a finer level, is in reach. May change the framebuffer, the
 * viewport and the vertex array. */
void page_texture_update(page_texture *self, const scene *seen, int reach, int finest_level);

/* The samples of a level that the view streams, less `margin` all round. */
rect page_texture_window(const page_texture *self, const scene *seen, int level, int margin);

/* The slot that holds a sample. */
const page_slot *page_texture_slot(const page_texture *self, int level, int64_t x, int64_t y);

/* Fills a PageTexture of shaders/levels.glsl. */
void page_texture_set_uniforms(const page_texture *self, const scene *seen, GLuint id, const char *name);
