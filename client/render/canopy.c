#include "render/canopy.h"

#include "base/numbers.h"
#include "render/packed_picture.h"

#include <math.h>

enum {
    BLOCK = TERRANE_CELL_SIDE,
    PAGE_BLOCKS = PAGE_SIDE / BLOCK,
    KINDS = 1 << TERRANE_SCATTER_CONIFER | 1 << TERRANE_SCATTER_BROADLEAF | 1 << TERRANE_SCATTER_MODEL,
    FIRST_CARD_LEVEL = 3,
    LAST_CARD_LEVEL = 5
};

#define MOST_TREES 4096.0f /* a hectare, as in shaders/canopy.glsl */
#define LEAST_TREE_M 3.0f
#define CARD_ROOM_M 40 /* that a block's cards may need around its ground */

void canopy_create(canopy *self, gpu *device, scattered *source) {
    self->source = source;
    self->texture = gpu_add_texture(
        device, (texture_format){GL_TEXTURE_2D_ARRAY, GL_RGBA8, GL_RGBA, GL_UNSIGNED_BYTE, 4, GL_LINEAR, GL_REPEAT});
}

void canopy_destroy(canopy *self) {
    free(self->blocks);
    for (int i = 0; i < DEPTH_SLICES; i++) free(self->cards[i].items);
}

/* -1 for what is no tree. */
static int sort_of(const canopy *self, const species *kind) {
    if (!kind || !(KINDS >> kind->kind & 1) || !kind->is_ready || kind->variants[0]->card == NO_LAYER) return -1;
    if (kind->top_m * kind->mean_scale < LEAST_TREE_M) return -1;
    if (kind->kind != TERRANE_SCATTER_MODEL) return kind->kind == TERRANE_SCATTER_BROADLEAF;
    return self->sorts[2] && self->sorts[2]->file_key != kind->file_key ? 3 : 2;
}

static void choose_sorts(canopy *self, const scene *seen) {
    for (int i = 0; i < CANOPY_SORTS; i++) self->sorts[i] = NULL;
    self->sorts_key = 0;
    for (size_t i = 0; i < self->source->all.count; i++) {
        species *each = &self->source->all.items[i];
        if (!(KINDS >> each->kind & 1) || !scattered_want_species(self->source, each, seen)) continue;
        int sort = sort_of(self, each);
        if (sort < 0 || self->sorts[sort]) continue;
        self->sorts[sort] = each;
        self->sorts_key = packed_picture_mix_key(self->sorts_key + 1, each->object);
    }
}

typedef struct survey {
    const canopy *owner;
    float trees[BLOCK * BLOCK][CANOPY_SORTS];
} survey;

/* Trees of another size count as so many of their sort's as cover as much. */
static void add_scatter(void *context, const terrane_scatter *scatter, const float *densities) {
    survey *self = context;
    const species *kind = scattered_find_species(self->owner->source, scatter->object);
    int sort = sort_of(self->owner, kind);
    if (sort < 0) return;
    const species *usual = self->owner->sorts[sort];
    float size = kind->girth_m * kind->mean_scale / (usual->girth_m * usual->mean_scale);
    for (int i = 0; i < BLOCK * BLOCK; i++) self->trees[i][sort] += densities[i] * size * size;
}

static int wrap(const canopy *self, int32_t block) {
    return (int)floor_remainder(block, self->blocks_across);
}

static canopy_block *block_at(const canopy *self, int level, int32_t x, int32_t y) {
    int across = self->blocks_across;
    return &self->blocks[((level - CANOPY_FIRST_LEVEL) * across + wrap(self, y)) * across + wrap(self, x)];
}

/* One whose pages are missing stays empty until they change its revision. */
static void fill_block(canopy *self, int level, canopy_block made, frame_cost *cost) {
    survey found = {.owner = self};
    uint8_t texels[BLOCK * BLOCK][CANOPY_SORTS] = {0};
    canopy_block *block = block_at(self, level, made.x, made.y);
    if (made.revision &&
        terrane_placer_survey(self->source->placer, KINDS, level, made.x, made.y, add_scatter, &found)) {
        for (int i = 0; i < BLOCK * BLOCK * CANOPY_SORTS; i++) {
            float trees = found.trees[i / CANOPY_SORTS][i % CANOPY_SORTS];
            if (trees > 0)
                texels[i / CANOPY_SORTS][i % CANOPY_SORTS] = (uint8_t)(255 * sqrtf(MIN(trees / MOST_TREES, 1.0f)));
            made.has_trees |= trees > 0;
        }
    }
    if (made.has_trees || block->has_trees) {
        if (!scene_may_upload(cost, sizeof texels)) return;
        glBindTexture(GL_TEXTURE_2D_ARRAY, self->texture->id);
        glTexSubImage3D(GL_TEXTURE_2D_ARRAY, 0, wrap(self, made.x) * BLOCK, wrap(self, made.y) * BLOCK,
                        level - CANOPY_FIRST_LEVEL, BLOCK, BLOCK, 1, GL_RGBA, GL_UNSIGNED_BYTE, texels);
    }
    *block = made;
}

/* In samples. Blocks come into the texture a block's width before shaders read them. */
static int reach_of(const canopy *self) {
    return (self->blocks_across / 2 - 2) * BLOCK;
}

static rect blocks_around(const scene *seen, int level, int each_way) {
    double block_m = BLOCK * page_spacing_m(level);
    each_way = MIN(each_way, (int)(seen->weather.visible_m / block_m) + 2);
    int32_t x = (int32_t)floor(seen->centre.eye.x / block_m + 0.5),
            y = (int32_t)floor(seen->centre.eye.y / block_m + 0.5);
    return (rect){x - each_way, y - each_way, x + each_way, y + each_way};
}

static void refresh_page(canopy *self, const scene *seen, page_key page, rect blocks, bool takes_stale) {
    uint64_t revision = terrane_placer_survey_revision(self->source->placer, KINDS, page.level, page.x, page.y);
    if (revision) revision = packed_picture_mix_key(revision, self->sorts_key) | 1;
    for (int32_t y = MAX(blocks.y0, page.y * PAGE_BLOCKS); y < MIN(blocks.y1, (page.y + 1) * PAGE_BLOCKS); y++) {
        for (int32_t x = MAX(blocks.x0, page.x * PAGE_BLOCKS); x < MIN(blocks.x1, (page.x + 1) * PAGE_BLOCKS); x++) {
            const canopy_block *block = block_at(self, page.level, x, y);
            bool is_own = block->is_filled && block->x == x && block->y == y;
            bool is_due = !is_own || (takes_stale && block->revision != revision);
            if (is_due && (!revision || scene_has_time(seen->cost)))
                fill_block(self, page.level, (canopy_block){.x = x, y, revision, true}, seen->cost);
            self->has_trees |= block->has_trees;
        }
    }
}

static void allocate(canopy *self, int across, int level_count) {
    self->blocks_across = across;
    self->level_count = level_count;
    int layers = level_count - CANOPY_FIRST_LEVEL;
    free(self->blocks);
    self->blocks = memory_alloc((size_t)layers * (size_t)across, (size_t)across * sizeof(canopy_block));
    gpu_allocate(self->texture, across * BLOCK, across * BLOCK, layers);
}

void canopy_update(canopy *self, const scene *seen) {
    self->has_trees = false;
    choose_sorts(self, seen);
    int count = seen->view.level_count, across = seen->effort->things.canopy_blocks;
    if (!self->sorts_key || count <= CANOPY_FIRST_LEVEL) return;
    if (across != self->blocks_across || count > self->level_count) allocate(self, across, count);
    /* A block that shows another place is worse than one that is out of date. */
    for (int takes_stale = 0; takes_stale < 2; takes_stale++) {
        for (int level = count - 1; level >= CANOPY_FIRST_LEVEL; level--) {
            rect blocks = blocks_around(seen, level, across / 2);
            rect samples = {blocks.x0 * BLOCK, blocks.y0 * BLOCK, blocks.x1 * BLOCK, blocks.y1 * BLOCK};
            FOR_EACH_PAGE (page, PAGE_HEIGHT, level, page_range_holding(samples))
                refresh_page(self, seen, page, blocks, takes_stale);
        }
    }
}

static int last_card_level(const scene *seen) {
    return MIN(LAST_CARD_LEVEL, seen->view.level_count - 1);
}

/* The distances between which a level has its cards. */
static void find_ring(const canopy *self, const scene *seen, int level, float out[2]) {
    out[1] = (float)(reach_of(self) << level);
    out[0] = MAX(scattered_tree_reach_m(seen), level > FIRST_CARD_LEVEL ? out[1] / 2 : 0);
}

static void list_block(canopy *self, const thing_lists *lists, int level, const canopy_block *block) {
    const scene *seen = lists->seen;
    const terrane_pose *eye = &seen->sight.eye;
    double side_m = BLOCK * page_spacing_m(level), x = block->x * side_m, y = block->y * side_m, z;
    if (!terrane_height(seen->client, level, x + side_m / 2, y + side_m / 2, &z)) return;
    float ring[2],
        middle[3] = {(float)(x + side_m / 2 - eye->x), (float)(y + side_m / 2 - eye->y), (float)(z - eye->z)};
    float radius_m = 0.8f * (float)side_m + CARD_ROOM_M, away_m = hypotf(hypotf(middle[0], middle[1]), middle[2]);
    find_ring(self, seen, level, ring);
    if (ring[0] >= ring[1] || away_m + radius_m < 0.8f * ring[0] || away_m - radius_m > ring[1]) return;
    unsigned slices = thing_lists_find_slices(lists, middle, radius_m);
    quad_run run = {
        .place = {(float)(x - eye->x), (float)(y - eye->y), (float)level},
        {ring[0], ring[1]},
        {(float)(scramble((uint32_t)block->x + scramble((uint32_t)(block->y * TERRANE_LEVELS + level))) >> 8)}};
    for (int i = 0; i < DEPTH_SLICES; i++) {
        if (slices >> i & 1) ARRAY_PUSH(&self->cards[i], run);
    }
}

void canopy_list(canopy *self, const thing_lists *lists) {
    for (int i = 0; i < DEPTH_SLICES; i++) self->cards[i].count = 0;
    for (int level = FIRST_CARD_LEVEL; self->has_trees && level <= last_card_level(lists->seen); level++) {
        rect blocks = blocks_around(lists->seen, level, self->blocks_across / 2 - 1);
        for (int32_t y = blocks.y0; y < blocks.y1; y++) {
            for (int32_t x = blocks.x0; x < blocks.x1; x++) {
                const canopy_block *block = block_at(self, level, x, y);
                if (block->has_trees && block->x == x && block->y == y) list_block(self, lists, level, block);
            }
        }
    }
}

unsigned canopy_option(const canopy *self) {
    return self->has_trees ? WITH_CANOPY : 0;
}

static void bind_sorts(const canopy *self, GLuint id) {
    float sizes[4][CANOPY_SORTS] = {0}, colors[CANOPY_SORTS][3] = {0}, cards[CANOPY_SORTS][4] = {0};
    for (int i = 0; i < CANOPY_SORTS * TERRANE_GENERATED_VARIANTS; i++) {
        int sort = i / TERRANE_GENERATED_VARIANTS, variant = i % TERRANE_GENERATED_VARIANTS;
        if (!self->sorts[sort]) continue;
        const gpu_model *model = self->sorts[sort]->variants[variant];
        float scale = self->sorts[sort]->mean_scale, share = 1.0f / TERRANE_GENERATED_VARIANTS;
        sizes[0][sort] += share * scale * scale * model->look.top_area;
        sizes[1][sort] += share * scale * scale * model->look.side_area;
        sizes[2][sort] += share * scale * (model->middle[2] + model->half_height_m);
        sizes[3][sort] = scale;
        for (int c = 0; c < 3; c++) colors[sort][c] += share * model->look.color[c];
        cards[sort][variant] = (float)model->card;
    }
    glUniformMatrix4fv(glGetUniformLocation(id, "tree_sizes"), 1, GL_FALSE, sizes[0]);
    glUniformMatrix4x3fv(glGetUniformLocation(id, "tree_colors"), 1, GL_FALSE, colors[0]);
    glUniformMatrix4fv(glGetUniformLocation(id, "tree_cards"), 1, GL_FALSE, cards[0]);
}

void canopy_bind(const canopy *self, const scene *seen, GLuint id) {
    if (!self->has_trees) return;
    gpu_bind_texture(id, "canopy", self->texture);
    page_texture_set_layout(
        &(page_layout){self->blocks_across * BLOCK, CANOPY_FIRST_LEVEL, CANOPY_FIRST_LEVEL, (float)reach_of(self) / 2},
        seen, id, "canopy_pages");
    program_set_vector(id, "tree_reaches",
                       (float[]){scattered_tree_reach_m(seen), (float)reach_of(self),
                                 (float)(reach_of(self) << last_card_level(seen))});
    bind_sorts(self, id);
}
