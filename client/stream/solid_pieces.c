#include "stream/solid_pieces.h"

#include "base/numbers.h"
#include "models/deck_sizes.h"

#include <math.h>
#include <xxhash.h>

#define BOX_SLACK_M 0.02 /* for the rounding to floats */

/* A pier is listed as reaching far down, so that the list needs no ground. */
#define PIER_DEPTH_M 1000.0
#define PIER_FOOT_M 0.5 /* under the lowest ground at its corners */

typedef enum shape_source {
    SHAPE_OF_FILE,
    SHAPE_OF_BUILDING,
    SHAPE_OF_PLANT,
    SHAPE_OF_DECK,
    SHAPE_OF_PIER
} shape_source;

typedef struct solid_shape {
    uint64_t key;
    shape_source source;
    size_t uses;
    bool is_made;
    solid_mesh mesh;
} solid_shape;

/* A shape is known by a few bytes that change when it does. */
typedef struct shape_name {
    shape_source source;
    const void *bytes;
    size_t size;
} shape_name;

static uint64_t key_of(shape_name name) {
    return XXH3_64bits_withSeed(name.bytes, name.size, name.source);
}

static void to_world(const solid_piece *self, const float local[3], double out[3]) {
    double x = local[0] * self->scale[0], y = local[1] * self->scale[1];
    out[0] = self->place[0] + x * self->cosine - y * self->sine;
    out[1] = self->place[1] + x * self->sine + y * self->cosine;
    out[2] = self->place[2] + local[2] * self->scale[2];
}

static void turn_to_local(const solid_piece *self, double east, double north, double up, double out[3]) {
    out[0] = (east * self->cosine + north * self->sine) / self->scale[0];
    out[1] = (north * self->cosine - east * self->sine) / self->scale[1];
    out[2] = up / self->scale[2];
}

static void bound_piece(solid_piece *self, tree_box box) {
    for (int i = 0; i < 8; i++) {
        double corner[3];
        to_world(self,
                 (float[]){(i & 1 ? box.high : box.low)[0], (i & 2 ? box.high : box.low)[1],
                           (i & 4 ? box.high : box.low)[2]},
                 corner);
        for (int k = 0; k < 3; k++) {
            self->low[k] = MIN(i ? self->low[k] : INFINITY, corner[k] - BOX_SLACK_M);
            self->high[k] = MAX(i ? self->high[k] : -INFINITY, corner[k] + BOX_SLACK_M);
        }
    }
}

/* Returns the piece's shape if that is yet to be made. */
static solid_shape *add_piece(solid_pieces *self, solid_piece piece, double angle, tree_box box, shape_name name) {
    sin_cos_degrees(angle, &piece.sine, &piece.cosine);
    bound_piece(&piece, box);
    tree_leaf leaf = {.item = (uint32_t)self->all.count};
    for (int k = 0; k < 3; k++) {
        double corner = k < 2 ? self->corner[k] : 0;
        if (k < 2 && (piece.high[k] < corner || piece.low[k] > corner + self->side_m)) return NULL;
        leaf.box.low[k] = (float)(piece.low[k] - corner), leaf.box.high[k] = (float)(piece.high[k] - corner);
    }
    uint64_t key = key_of(name);
    piece.shape = map_get_or_add(&self->shapes->by_key, key, sizeof *piece.shape);
    piece.shape->key = key, piece.shape->source = name.source, piece.shape->uses++;
    ARRAY_PUSH(&self->all, piece);
    ARRAY_PUSH(&self->tree.leaves, leaf);
    return piece.shape->is_made ? NULL : piece.shape;
}

static terrane_asset asset_of(const solid_pieces *self, terrane_id object) {
    terrane_asset asset = {0};
    terrane_get_field_asset(self->shapes->client, object, "file", &asset);
    return asset;
}

void solid_pieces_add_thing(solid_pieces *self, const terrane_thing *thing) {
    const float *low = thing->low, *high = thing->high;
    tree_box box = {{low[0], low[1], low[2]}, {high[0], high[1], high[2]}};
    solid_piece piece = {thing->object, .place = {thing->x, thing->y, thing->z},
                         .scale = {thing->scale[0], thing->scale[1], thing->scale[2]}};
    if (thing->kind == TERRANE_THING_MODEL) {
        terrane_asset asset = asset_of(self, thing->object);
        add_piece(self, piece, thing->angle, box, (shape_name){SHAPE_OF_FILE, &asset, sizeof asset});
        return;
    }
    const double state[] = {thing->object, (double)thing->revision, low[2]};
    add_piece(self, piece, thing->angle, box, (shape_name){SHAPE_OF_BUILDING, state, sizeof state});
}

/* At `share` of the way from a point to the next. None stands on a road. */
static void add_pier(solid_pieces *self, const terrane_ribbon *deck, size_t index, double share) {
    const terrane_ribbon_point *from = &deck->points[index], *to = from + 1;
    float way[2];
    solid_mesh_deck_way(deck, index, way);
    double x = deck->x + from->x + share * (to->x - from->x), y = deck->y + from->y + share * (to->y - from->y);
    double half_m = DECK_PIER_WIDTH_SHARE * (from->half_width + share * (to->half_width - from->half_width));
    for (int side = -1; side <= 1; side++) {
        if (terrane_ribbon_share(self->shapes->client, x - side * half_m * way[1], y + side * half_m * way[0]) > 0)
            return;
    }
    solid_piece piece = {deck->object, .place = {x, y, from->z + share * (to->z - from->z) - deck->depth / 2},
                         .scale = {DECK_PIER_THICKNESS_M / 2, MAX(half_m, 0.001), PIER_DEPTH_M}};
    solid_shape *fresh = add_piece(self, piece, atan2f(way[1], way[0]) * 180 / PI, (tree_box){{-1, -1, -1}, {1, 1, 0}},
                                   (shape_name){SHAPE_OF_PIER, "", 0});
    if (fresh) solid_mesh_add_pier(&fresh->mesh), fresh->is_made = true;
}

static void add_piers(solid_pieces *self, const terrane_ribbon *deck) {
    for (size_t i = 0; i + 1 < deck->count; i++) {
        double from_m = deck->along + deck->points[i].along, to_m = deck->along + deck->points[i + 1].along;
        for (int64_t n = (int64_t)ceil(from_m / DECK_PIER_STEP_M); (double)n * DECK_PIER_STEP_M < to_m; n++)
            add_pier(self, deck, i, ((double)n * DECK_PIER_STEP_M - from_m) / (to_m - from_m));
    }
}

void solid_pieces_add_deck(solid_pieces *self, const terrane_ribbon *deck) {
    const uint64_t state[] = {XXH3_64bits(deck->points, deck->count * sizeof *deck->points),
                              XXH3_64bits(&deck->depth, sizeof deck->depth), deck->has_parapets};
    solid_piece piece = {deck->object, .place = {deck->x, deck->y, 0}, .scale = {1, 1, 1}};
    solid_shape *fresh =
        add_piece(self, piece, 0, solid_mesh_deck_box(deck), (shape_name){SHAPE_OF_DECK, state, sizeof state});
    if (fresh) solid_mesh_add_deck(&fresh->mesh, deck), fresh->is_made = true;
    if (deck->has_parapets) add_piers(self, deck);
}

bool solid_pieces_add_stand(solid_pieces *self, const terrane_cell *cell, const terrane_stand *stand) {
    const terrane_scatter *scatter = &stand->scatter;
    terrane_asset asset = asset_of(self, scatter->object);
    tree_box box;
    if (scatter->kind == TERRANE_SCATTER_MODEL) {
        terrane_model_state state =
            terrane_want_model_box(self->shapes->client, scatter->object, box.low, box.high, NULL);
        if (state != TERRANE_MODEL_HERE) return state == TERRANE_MODEL_FAILED;
    }
    for (const terrane_instance *each = stand->instances; each < stand->instances + stand->count; each++) {
        const terrane_model *plant = terrane_generated_model(scatter->kind, each->variant);
        solid_piece piece = {
            scatter->object,
            .place = {(double)cell->x * cell->side + each->x, (double)cell->y * cell->side + each->y, each->z},
            .scale = {each->scale, each->scale, each->scale}};
        if (!plant) {
            add_piece(self, piece, each->angle, box, (shape_name){SHAPE_OF_FILE, &asset, sizeof asset});
            continue;
        }
        solid_shape *fresh = add_piece(self, piece, each->angle, solid_mesh_model_box(plant),
                                       (shape_name){SHAPE_OF_PLANT, &plant->key, sizeof plant->key});
        if (fresh) solid_mesh_add_model(&fresh->mesh, plant), fresh->is_made = true;
    }
    return true;
}

void solid_pieces_free(solid_pieces *self) {
    for (size_t i = 0; i < self->all.count; i++) {
        solid_shape *shape = self->all.items[i].shape;
        if (--shape->uses) continue;
        solid_mesh_free(&shape->mesh);
        free(map_remove(&self->shapes->by_key, shape->key));
    }
    free(self->all.items);
    box_tree_free(&self->tree);
}

/* Pieces outlive an edit until all that their successors need has come. */
static bool has_other_file(const solid_pieces *self, const solid_piece *piece) {
    terrane_asset asset = asset_of(self, piece->object);
    return piece->shape->key != key_of((shape_name){SHAPE_OF_FILE, &asset, sizeof asset});
}

/* False while its model is on its way. */
static bool make_shape(const solid_pieces *self, const solid_piece *piece) {
    solid_shape *shape = piece->shape;
    if (shape->is_made) return true;
    if (shape->source == SHAPE_OF_FILE && has_other_file(self, piece)) return false;
    terrane_client *client = self->shapes->client;
    terrane_model *building = shape->source == SHAPE_OF_BUILDING ? terrane_make_building(client, piece->object) : NULL;
    const terrane_model *model = building;
    if (!model && terrane_want_model(client, piece->object, &model, NULL) == TERRANE_MODEL_COMING) return false;
    if (model) solid_mesh_add_model(&shape->mesh, model);
    shape->is_made = model != NULL;
    terrane_free_model(building);
    return true;
}

bool solid_pieces_fetch(const solid_pieces *self) {
    bool is_here = true;
    for (size_t i = 0; i < self->all.count; i++) {
        if (self->all.items[i].shape->source == SHAPE_OF_FILE) is_here &= make_shape(self, &self->all.items[i]);
    }
    return is_here;
}

/* One search: through the pieces, and through the triangles of each. */
typedef struct search {
    solid_pieces *among;
    box_sweep world, local; /* the first counts from the square's corner */
    solid_piece piece;
    bool is_here;

    const double *low, *high;
    void (*visit)(void *context, const terrane_triangle *found);
    void *context;
    terrane_thing_hit *hit;
} search;

/* A pier ends just under the ground, so that a tunnel may pass below. Where no ground is here, it keeps its depth. */
static double pier_depth_m(const terrane_client *client, const solid_piece *pier) {
    double lowest_m = INFINITY;
    for (int i = 0; i < 4; i++) {
        double corner[3], ground_m;
        to_world(pier, (float[]){i & 1 ? 1 : -1, i & 2 ? 1 : -1, 0}, corner);
        int level = terrane_finest_level(client);
        while (terrane_fine_height(client, level, corner[0], corner[1], &ground_m) < TERRANE_GROUND) {
            if (++level == TERRANE_LEVELS) return PIER_DEPTH_M;
        }
        lowest_m = MIN(lowest_m, ground_m);
    }
    return clamp(pier->place[2] - lowest_m + PIER_FOOT_M, 0.001, PIER_DEPTH_M);
}

static void enter_piece(search *self, const solid_piece *listed, void (*visit)(void *context, uint32_t item)) {
    self->is_here &= make_shape(self->among, listed);
    self->piece = *listed;
    const solid_piece *piece = &self->piece;
    if (piece->shape->source == SHAPE_OF_PIER) self->piece.scale[2] = pier_depth_m(self->among->shapes->client, listed);
    const double *at = self->world.centre, *half = self->world.half_size, *way = self->world.way;
    const double *corner = self->among->corner, sine = fabs(piece->sine), cosine = fabs(piece->cosine);
    self->local =
        (box_sweep){.half_size = {(half[0] * cosine + half[1] * sine) / piece->scale[0],
                                  (half[0] * sine + half[1] * cosine) / piece->scale[1], half[2] / piece->scale[2]},
                    .reach = self->world.reach};
    turn_to_local(piece, at[0] + corner[0] - piece->place[0], at[1] + corner[1] - piece->place[1],
                  at[2] - piece->place[2], self->local.centre);
    turn_to_local(piece, way[0], way[1], way[2], self->local.way);
    box_tree_search(&piece->shape->mesh.tree, &self->local, visit, self);
}

static terrane_triangle place_triangle(const solid_piece *piece, uint32_t item) {
    terrane_triangle out = {.object = piece->object};
    for (int i = 0; i < 3; i++) to_world(piece, piece->shape->mesh.triangles.items[item].corners[i], out.corners[i]);
    return out;
}

static void offer_triangle(void *context, uint32_t item) {
    const search *self = context;
    const terrane_triangle found = place_triangle(&self->piece, item);
    for (int k = 0; k < 3; k++) {
        double a = found.corners[0][k], b = found.corners[1][k], c = found.corners[2][k];
        if (MAX(MAX(a, b), c) < self->low[k] || MIN(MIN(a, b), c) > self->high[k]) return;
    }
    self->visit(self->context, &found);
}

/* A piece belongs to the square with the south-west corner of what it shares with the box. */
static void offer_piece(void *context, uint32_t item) {
    search *self = context;
    const solid_piece *piece = &self->among->all.items[item];
    for (int k = 0; k < 2; k++) {
        double inside_m = MAX(piece->low[k], self->low[k]) - self->among->corner[k];
        if (inside_m < 0 || inside_m >= self->among->side_m) return;
    }
    enter_piece(self, piece, offer_triangle);
}

bool solid_pieces_find(solid_pieces *self, const double low[3], const double high[3],
                       void (*visit)(void *context, const terrane_triangle *found), void *context) {
    search asked = {self, .is_here = true, .low = low, .high = high, .visit = visit, .context = context};
    for (int k = 0; k < 3; k++) {
        asked.world.centre[k] = (low[k] + high[k]) / 2 - (k < 2 ? self->corner[k] : 0);
        asked.world.half_size[k] = (high[k] - low[k]) / 2;
    }
    box_tree_search(&self->tree, &asked.world, offer_piece, &asked);
    return asked.is_here;
}

static void trace_triangle(void *context, uint32_t item) {
    search *self = context;
    const solid_piece *piece = &self->piece;
    double distance_m =
        solid_triangle_meet(&piece->shape->mesh.triangles.items[item], self->local.centre, self->local.way);
    if (distance_m > self->local.reach) return;
    const terrane_triangle found = place_triangle(piece, item);
    const double *a = found.corners[0], *b = found.corners[1], *c = found.corners[2];
    double front[3], square = 0, along = 0;
    for (int k = 0; k < 3; k++) {
        int next = (k + 1) % 3, last = (k + 2) % 3;
        front[k] = (b[next] - a[next]) * (c[last] - a[last]) - (b[last] - a[last]) * (c[next] - a[next]);
        square += front[k] * front[k], along += front[k] * self->world.way[k];
    }
    if (square == 0) return;
    *self->hit = (terrane_thing_hit){{.distance = distance_m}, piece->object, .is_from_behind = along > 0};
    for (int k = 0; k < 3; k++) self->hit->at.normal[k] = (along > 0 ? -front[k] : front[k]) / sqrt(square) + 0.0;
    self->world.reach = self->local.reach = distance_m;
}

static void trace_piece(void *context, uint32_t item) {
    search *self = context;
    enter_piece(self, &self->among->all.items[item], trace_triangle);
}

bool solid_pieces_trace(solid_pieces *self, const terrane_ray *ray, terrane_thing_hit *hit) {
    search asked = {self, {.reach = ray->max_distance}, .is_here = true, .hit = hit};
    for (int k = 0; k < 3; k++) {
        asked.world.centre[k] = ray->origin[k] - (k < 2 ? self->corner[k] : 0);
        asked.world.way[k] = ray->direction[k];
    }
    box_tree_search(&self->tree, &asked.world, trace_piece, &asked);
    return asked.is_here;
}
