/* A world at one moment, as the model has it: a few objects, and plain arrays of brushwork over 16 x 16 m.
 *
 * The model includes nothing of the product. Its arithmetic is that of docs/editing.md and docs/missions.md, and is
 * exact because all brushes are hard, all stamps flat, and all heights whole metres. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { SIDE = 16, SAMPLES = SIDE * SIDE, MAX_ITEMS = 48, NO_ITEM = -1 };

typedef struct word {
    char text[32];
} word;

word word_of(const char *text);
bool word_is(word self, const char *text);

typedef enum item_kind {
    KIND_TERRAIN,
    KIND_LEVEL,
    KIND_SUN,
    KIND_GROUP,
    KIND_STAMP,
    KIND_LAYER,
    KIND_MATERIAL,
    KIND_WATER,
    KIND_COUNT
} item_kind;

typedef enum item_field {
    AT_NAME, /* only a reload changes it */
    AT_BASE_HEIGHT,
    AT_GENERATOR,
    AT_POSITION,
    AT_SIZE,
    AT_BLEND,
    AT_ENABLED,
    AT_MATERIAL,
    AT_COLOR,
    AT_NOTE,
    AT_COUNT
} item_field;

extern const char *const kind_names[KIND_COUNT], *const field_names[AT_COUNT];

/* The place of `text` among the names, or -1. */
int name_index(const char *const *names, int count, const char *text);

/* An item is an object for as long as the test runs, also while it is deleted. Sets of them are bit masks. */
typedef uint64_t item_set;

#define BIT(index) ((uint64_t)1 << (index))
#define HAS(set, index) (((set) >> (index)&1) != 0)
#define FOR_EACH_BIT(index, set) for (int(index) = next_bit(set, 0); (index) < 64; (index) = next_bit(set, (index) + 1))

/* 64 if there is none from `first` on. */
static inline int next_bit(uint64_t set, int first) {
    return first < 64 && set >> first ? first + __builtin_ctzll(set >> first) : 64;
}

/* What never changes about the items. */
typedef struct catalogue {
    int count;

    item_set of_kind[KIND_COUNT];
    uint32_t ids[MAX_ITEMS]; /* what the server last called each */
} catalogue;

item_kind catalogue_kind(const catalogue *self, int index);

/* Beside heights, a brush layer has three kinds of mark at each sample. 0 is none. */
typedef enum mark_kind { MARK_PAINT, MARK_TINT, MARK_CELL, MARK_COUNT } mark_kind;
enum { PAINT_AUTOMATIC = 1, PAINT_OF_ITEM = 2 /* plus its index */ };
enum { TINT_OF_BITS = 1 /* plus 1 for red, 2 for green and 4 for blue */ };
enum { CELL_HOLE = 1, CELL_FILLED };

typedef struct brushing {
    int16_t metres[SAMPLES];
    uint8_t marks[MARK_COUNT][SAMPLES];
} brushing;

typedef struct item {
    int parent, rank;      /* siblings lie in the order of their ranks */
    word fields[AT_COUNT]; /* "" where none is given */
    uint64_t open_fields;  /* those whose value the docs leave open, until it is next seen */
    brushing strokes;
} item;

typedef struct scene {
    item_set present;
    item items[MAX_ITEMS];
} scene;

/* The item has no place yet. NO_ITEM if the catalogue is full. */
int scene_add(scene *self, catalogue *known, item_kind kind, word name);

const char *scene_name(const scene *self, int index);

/* By name or as "#ID". NO_ITEM unless exactly one of `among` is meant. */
int scene_find(const scene *self, const catalogue *known, item_set among, const char *name);

/* Lists the items from the first in the file to the last, and returns how many. */
int scene_list(const scene *self, int order[MAX_ITEMS]);

/* Gives even ranks in that order, so that an odd one puts an item between two others. */
void scene_renumber(scene *self);

/* The item and all that it holds. */
item_set scene_subtree(const scene *self, int root);

/* The first and the last of `among` in the file, or NO_ITEM. The scene must be renumbered. */
int scene_first(const scene *self, item_set among);
int scene_last(const scene *self, item_set among);

/* Whether each of `among` has the same parent in both, and the same order among those siblings. */
bool scene_same_tree(const scene *a, const scene *b, item_set among);

bool item_same_fields(const item *a, const item *b);
bool item_same_strokes(const item *a, const item *b);
bool item_is_blank(const item *self);
bool scene_equal(const scene *a, const scene *b);

/* What shows at a sample, and in the cell north-east of it. */
typedef struct spot {
    int metres;
    int material; /* NO_ITEM for automatic */
    uint8_t tint;
    bool is_hole;
} spot;

void scene_compose(const scene *self, const catalogue *known, spot out[SAMPLES]);

/* Where the stamps above a layer hide its heights, and where its paint and tint. */
typedef struct cover {
    bool of_heights[SAMPLES], of_surface[SAMPLES];
} cover;

cover scene_find_cover(const scene *self, const catalogue *known, int layer);

/* How deep the water is over ground of that height; 0 for dry. */
double scene_water_depth(const scene *self, const catalogue *known, int metres);

bool item_is_enabled(const item *self);
