#include "render/placed.h"

#include "base/numbers.h"
#include "render/packed_picture.h"
#include "terrain/page_key.h"

#include <math.h>

enum {
    SMALLEST_TILE_M = 128,
    LARGEST_TILE_M = 16384,
    IDLE_FRAMES = 200,
    CARD_WORTH_QUADS = 24,                      /* a model whose coarsest level has no more gets no impostor */
    CARDS_FOR_PLACED = RENDER_MAX_IMPOSTORS / 2 /* the rest are kept for scatters */
};

#define SPLIT_SIDES 1.5         /* a tile that is nearer than so many of its sides gives way to its quarters */
#define ERROR_SHARE (1.0 / 700) /* of a tile's side, which is then two pixels at most */
#define VANISHING_PIXELS 1.5f
#define CARD_SHARE 0.3f /* of the size at which a tree's card takes over, since walls give a card away */

typedef struct tile_place {
    int32_t x, y, side_m;
} tile_place;

typedef struct tile_model {
    terrane_id object;
    uint64_t file_key;
    float place[3], angle, scale[3], size_m; /* from the tile's corner */
    float reach_m;                           /* of its box, from its origin */
} tile_model;

typedef struct tile {
    tile_place at;
    uint64_t key, used_in;
    uint64_t checked_at, revision, made_revision; /* the first is the client's */
    bool is_made, has_buildings;
    ARRAY_OF(tile_model) models;
} tile;

static void free_tile(void *value) {
    free(((tile *)value)->models.items);
    free(value);
}

void placed_destroy(placed *self) {
    map_free(&self->tiles, free_tile);
}

static area area_of(tile_place at) {
    double side = at.side_m;
    return (area){at.x * side, at.y * side, (at.x + 1) * side, (at.y + 1) * side};
}

static tile_place quarter_of(tile_place at, int which) {
    return (tile_place){2 * at.x + which % 2, 2 * at.y + which / 2, at.side_m / 2};
}

static uint64_t key_of(tile_place at) {
    return packed_picture_mix_key((uint64_t)(uint32_t)at.x << 32 | (uint32_t)at.y, 0) +
           (uint64_t)at.side_m * 0x9e3779b9u;
}

static tile *find_tile(placed *self, tile_place at) {
    tile *found = map_get_or_add(&self->tiles, key_of(at), sizeof *found);
    uint64_t now = terrane_get_info(self->client)->revision + 1;
    found->at = at, found->key = key_of(at), found->used_in = self->store->frame;
    if (found->checked_at != now) {
        area own = area_of(at);
        found->revision = terrane_things_revision(self->client, own.x0, own.y0, own.x1, own.y1);
        found->checked_at = now;
    }
    return found;
}

static void note_model(void *context, const terrane_thing *found) {
    tile *self = context;
    area own = area_of(self->at);
    if (found->kind != TERRANE_THING_MODEL || !found->has_box || found->ground_level >= TERRANE_LEVELS) return;
    if (found->x < own.x0 || found->x >= own.x1 || found->y < own.y0 || found->y >= own.y1) return;
    tile_model made = {.object = found->object,
                       0,
                       {(float)(found->x - own.x0), (float)(found->y - own.y0), (float)found->z},
                       (float)(found->angle * RADIANS_PER_DEGREE)};
    for (int i = 0; i < 3; i++) {
        made.scale[i] = (float)found->scale[i];
        made.size_m = hypotf(made.size_m, made.scale[i] * (found->high[i] - found->low[i]));
        made.reach_m = hypotf(made.reach_m, made.scale[i] * MAX(fabsf(found->high[i]), fabsf(found->low[i])));
    }
    if (made.size_m > ERROR_SHARE * self->at.side_m / 2 || self->at.side_m == SMALLEST_TILE_M)
        ARRAY_PUSH(&self->models, made);
}

/* False while it has nothing to show for what is there. One that is out of date is still shown. */
static bool refresh(placed *self, tile *own, frame_cost *cost) {
    if (own->has_buildings && !model_store_keep(self->store, own->key, NULL, cost)) own->is_made = false;
    if (own->is_made && own->made_revision == own->revision) return true;
    if (own->revision && !scene_has_time(cost)) return own->is_made;
    area box = area_of(own->at);
    own->models.count = 0;
    bool is_whole = terrane_find_things(self->client, box.x0, box.y0, box.x1, box.y1, note_model, own);
    for (size_t i = 0; i < own->models.count; i++)
        own->models.items[i].file_key = model_store_file_key(self->client, own->models.items[i].object);
    terrane_model *town =
        terrane_make_buildings(self->client, box.x0, box.y0, box.x1, box.y1, ERROR_SHARE * own->at.side_m);
    if (town)
        model_store_keep(self->store, own->key, town, cost);
    else
        model_store_drop(self->store, own->key);
    own->has_buildings = town != NULL;
    terrane_free_model(town);
    own->made_revision = is_whole ? own->revision : 0;
    cost->has_left_work |= !is_whole;
    return own->is_made = true;
}

static void list_thing(placed *self, gpu_model *model, thing what, bool may_be_card, thing_lists *lists) {
    float middle[3], radius_m = thing_lists_bound(&what, middle), end_m = INFINITY;
    unsigned slices = thing_lists_find_slices(lists, middle, radius_m);
    /* A card is made for the turn of a model around its own axis, and cannot be stretched to one side. */
    may_be_card &= model->levels[model->level_count - 1].quads > CARD_WORTH_QUADS && what.scale[0] == what.scale[1] &&
                   model->girth_m < 1.5f * model->radius_m;
    may_be_card =
        may_be_card && impostors_want(self->cards, model, CARDS_FOR_PLACED, lists->seen) && model->card != NO_LAYER;
    if (may_be_card) end_m = impostors_start_m(self->cards, model, lists->seen) / CARD_SHARE;
    if (slices) thing_lists_add(lists, &what, slices, may_be_card ? END_IN_CARD : END_IN_NOTHING, end_m);
    thing_lists_add_shadow(lists, &what, shadow_map_find_cascades(lists->shadows, middle, radius_m, radius_m),
                           may_be_card);
}

static void list_tile(placed *self, const tile *own, thing_lists *lists) {
    const terrane_pose *eye = &lists->seen->sight.eye;
    frame_cost *cost = lists->seen->cost;
    const float corner[3] = {(float)(area_of(own->at).x0 - eye->x), (float)(area_of(own->at).y0 - eye->y),
                             (float)-eye->z};
    gpu_model *town = own->has_buildings ? model_store_keep(self->store, own->key, NULL, cost) : NULL;
    if (town && model_store_is_ready(self->store, town, cost))
        list_thing(self, town, (thing){.model = town, {corner[0], corner[1], corner[2]}, 0, {1, 1, 1}}, false, lists);
    for (size_t i = 0; i < own->models.count; i++) {
        const tile_model *each = &own->models.items[i];
        thing what = {.place = {corner[0] + each->place[0], corner[1] + each->place[1], corner[2] + each->place[2]},
                      each->angle,
                      {each->scale[0], each->scale[1], each->scale[2]}};
        float x = what.place[0], y = what.place[1], z = what.place[2];
        float seen_to_m = each->reach_m + each->size_m * lists->focal_pixels / VANISHING_PIXELS;
        if (x * x + y * y + z * z > seen_to_m * seen_to_m) continue;
        if (!thing_lists_find_slices(lists, what.place, each->reach_m) &&
            !shadow_map_find_cascades(lists->shadows, what.place, each->reach_m, each->size_m))
            continue;
        gpu_model *model = model_store_want_file(self->store, self->client, each->object, each->file_key, cost);
        what.model = model;
        if (model) list_thing(self, model, what, true, lists);
    }
}

static double distance_to(const scene *seen, tile_place at) {
    const terrane_pose *eye = &seen->centre.eye;
    area box = area_of(at);
    return hypot(eye->x - clamp(eye->x, box.x0, box.x1), eye->y - clamp(eye->y, box.y0, box.y1));
}

static bool splits(const scene *seen, tile_place at) {
    return at.side_m > SMALLEST_TILE_M && distance_to(seen, at) < SPLIT_SIDES * at.side_m;
}

/* Makes the tiles that are wanted here. False if some have nothing to show yet. */
static bool prepare(placed *self, tile_place at, const scene *seen) {
    if (distance_to(seen, at) > seen->weather.visible_m) return true;
    tile *own = find_tile(self, at);
    if (!own->revision) return true;
    if (!splits(seen, at)) return refresh(self, own, seen->cost);
    bool is_ready = true;
    for (int i = 0; i < 4; i++) is_ready &= prepare(self, quarter_of(at, i), seen);
    if (is_ready) own->is_made = false; /* nothing keeps it up to date */
    return is_ready;
}

/* A tile stands in for its quarters until they are made, and they for it. */
static void list_within(placed *self, tile_place at, thing_lists *lists) {
    tile *own = map_get(&self->tiles, key_of(at));
    if (!own || !own->revision || distance_to(lists->seen, at) > lists->seen->weather.visible_m) return;
    if (own->is_made)
        list_tile(self, own, lists);
    else if (at.side_m > SMALLEST_TILE_M)
        for (int i = 0; i < 4; i++) list_within(self, quarter_of(at, i), lists);
}

static void drop_idle(placed *self) {
    ARRAY_OF(uint64_t) keys = {0};
    size_t cursor = 0;
    for (const tile *each; (each = map_next(&self->tiles, &cursor));) {
        if (each->used_in + IDLE_FRAMES < self->store->frame) ARRAY_PUSH(&keys, each->key);
    }
    for (size_t i = 0; i < keys.count; i++) {
        free_tile(map_remove(&self->tiles, keys.items[i]));
        model_store_drop(self->store, keys.items[i]);
    }
    free(keys.items);
}

void placed_list(placed *self, terrane_client *client, thing_lists *lists) {
    const scene *seen = lists->seen;
    self->client = client;
    if (self->store->frame % IDLE_FRAMES == 0) drop_idle(self);
    double x = seen->centre.eye.x, y = seen->centre.eye.y, reach_m = MIN(seen->weather.visible_m, 4.0 * LARGEST_TILE_M);
    for (int32_t row = (int32_t)floor((y - reach_m) / LARGEST_TILE_M); (double)row * LARGEST_TILE_M < y + reach_m;
         row++) {
        for (int32_t column = (int32_t)floor((x - reach_m) / LARGEST_TILE_M);
             (double)column * LARGEST_TILE_M < x + reach_m; column++) {
            prepare(self, (tile_place){column, row, LARGEST_TILE_M}, seen);
            list_within(self, (tile_place){column, row, LARGEST_TILE_M}, lists);
        }
    }
    thing_lists_finish(lists, (size_t)seen->effort->things.triangles / 3);
}
