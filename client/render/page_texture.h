/* One kind of page around the eye, on the GPU: a layer for each level, addressed toroidally, so that moving uploads
 * only the pages that come into reach. Sample (x, y) of a level is texel (x mod side, y mod side). A page that has not
 * come is magnified from a coarser one, and fades in when it comes. An edit shows at once. */
#pragma once

#include "render/page_mixer.h"
#include "terrain/page_key.h"

enum {
    PAGE_TEXTURE_FINEST_LEVEL = -3, /* shaders/levels.glsl repeats it */
    PAGE_TEXTURE_LEVELS = TERRANE_LEVELS - PAGE_TEXTURE_FINEST_LEVEL,
    PAGE_TEXTURE_MAX_PAGES = 9,
    PAGE_TEXTURE_MAX_TEXEL_BYTES = 16,
    /* Shaders stay this many samples inside the reach. That leaves room for looking towards the sun, and gives a page
     * some frames to be uploaded before it is read. */
    PAGE_TEXTURE_MARGIN = 20,
    PAGE_TEXTURE_PLACED_MARGIN = PAGE_TEXTURE_MARGIN - 4 /* inside this, a level that can be read has every page */
};

/* A page itself, or the nearest coarser one that has come. */
typedef struct page_source {
    const void *page; /* NULL where there is none, or it holds only the default */
    uint64_t revision;
    int levels_up;   /* how much coarser it is */
    int levels_late; /* how many of those are still to come */

    /* Given to a format. */
    const scene *seen;
    void *context; /* the texture's */
} page_source;

static inline page_key page_key_above(page_key key, int levels) {
    return (page_key){key.kind, key.level + levels, key.x >> levels, key.y >> levels};
}

static inline page_key page_source_key(const page_source *source, page_key key) {
    return page_key_above(key, source->levels_up);
}

/* What is worth knowing about a page's texels. */
typedef struct page_facts {
    bool is_remarkable; /* shaders must read them */
} page_facts;

typedef struct page_format {
    texture_format texels;
    page_kind kind;

    /* False if the page has not come. Otherwise sets `page` and `revision`, and `levels_up` if a coarser page is
     * all that there will ever be. */
    bool (*find)(const terrane_client *client, page_key key, page_source *out);

    /* Writes the texels of `key`. */
    page_facts (*fill)(const page_source *source, page_key key, void *texels);

    bool fades; /* its texels can be mixed, so a page that comes late fades in */

    /* `fill` is also called without a page. Otherwise the default is all zero, and takes neither memory nor an upload.
     */
    bool fills_default;
} page_format;

typedef struct page_slot {
    bool is_filled;
    int32_t x, y;
    page_source source; /* whose pointers must not be followed */
    page_facts facts;
    uint64_t serial;   /* differs for each filling of each slot */
    float fade_left_s; /* 0 when it shows its source */
    float fade_step;   /* the share of the remaining way that this frame has gone */
} page_slot;

typedef struct page_texture {
    const page_format *format;
    gpu_texture *texture;
    GLuint framebuffer;
    int reach, pages_across, side;
    int first_level, level_count; /* of the first layer, and past the last; the count is 0 while nothing is allocated */
    int finest_level;             /* from here up every level can be read; past the coarsest if none */
    float shown_level;            /* follows it down, so that a whole level that is late fades in too */
    bool is_remarkable;           /* some page in reach is */
    page_slot slots[PAGE_TEXTURE_LEVELS][PAGE_TEXTURE_MAX_PAGES][PAGE_TEXTURE_MAX_PAGES];
    uint64_t fillings;

    gpu_texture *coming; /* what fading pages will be; it has storage only around a fade */
    page_mixer mixer;
    double updated_s, faded_s;
    bool was_waiting; /* the last update lacked pages, or room for them */

    /* Optional. Told of each page whose texels change. */
    void (*on_change)(void *context, page_key key);
    void *context;
} page_texture;

void page_texture_create(page_texture *self, gpu *device, const page_format *format);

/* Uploads what the frame has room for. `finest_level` is the finest that the world has of this kind. A level below 0 is
 * uploaded and read only while a page of its own, or of a finer level, is in reach. Pages fade only in frames that have
 * a time, and catching up ends all fades. May change the framebuffer, the viewport and the vertex array. */
void page_texture_update(page_texture *self, const scene *seen, int reach, int finest_level);

/* What the client has for a page now. */
page_source page_texture_find(const page_texture *self, const scene *seen, page_key key);

/* The samples of a level that the view streams, less `margin` all round. */
rect page_texture_window(const page_texture *self, const scene *seen, int level, int margin);

/* NULL if the page's slot holds another. */
const page_slot *page_texture_slot(const page_texture *self, page_key key);

/* A PageTexture of shaders/levels.glsl. */
typedef struct page_layout {
    int side, first_level;
    float finest_level, half_reach;
} page_layout;

/* Both fill one, the first for any texture that is addressed in the same way. */
void page_texture_set_layout(const page_layout *self, const scene *seen, GLuint id, const char *name);
void page_texture_set_uniforms(const page_texture *self, const scene *seen, GLuint id, const char *name);
