#include "render/scattered.h"

#include "base/numbers.h"
#include "render/fields.h"

#include <math.h>

#define VANISHING_PIXELS 2.5f
#define PLACING_MS 1.0
#define GRASS_FULL_SHARE 0.22f /* of its reach, within which all of it is drawn */
#define USUAL_GRASS 20000.0    /* tufts a hectare; denser grass thins out sooner */

/* On a square metre. In a denser stand, shadows run together: cards then cast them, and in far cascades only so many.
 */
#define MOST_MESH_SHADOWS 0.05f
#define MOST_FAR_SHADOWS 0.03f

/* As shaders/card.vert reads it. */
typedef struct packed_instance {
    uint16_t x, y; /* shares of the cell */
    float z, scale;
    uint16_t angle;
    uint8_t variant, tint;
} packed_instance;

typedef struct kept_cell {
    const terrane_cell *cell;
    row_list rows[]; /* for each stand; empty until its cards are wanted */
} kept_cell;

typedef struct stand_in_use {
    const terrane_cell *cell;
    const terrane_stand *stand;
    const species *kind;
    row_list *rows;
    float corner[3], nearest_m, furthest_m, reach_m;
    unsigned slices, cascades;
} stand_in_use;

static void on_cell_changed(void *context, const terrane_cell *before, const terrane_cell *after) {
    scattered *self = context;
    if (before) {
        kept_cell *gone = map_remove(&self->cells, before->revision);
        for (size_t i = 0; i < before->stand_count; i++) texel_rows_release(&self->store->rows, &gone->rows[i]);
        free(gone);
    }
    if (!after) return;
    kept_cell *kept =
        map_get_or_add(&self->cells, after->revision, sizeof *kept + after->stand_count * sizeof(row_list));
    kept->cell = after;
}

void scattered_destroy(scattered *self) {
    if (self->placer) terrane_placer_destroy(self->placer);
    map_free(&self->cells, free);
    free(self->all.items);
    free(self->in_use.items);
}

static species read_species(const terrane_client *client, terrane_id id) {
    species read = {id, .kind = TERRANE_SCATTER_MODEL};
    float scales[2];
    fields_numbers(client, id, "scaleRange", scales, 2);
    read.mean_scale = (scales[0] + scales[1]) / 2;
    read.file_key = model_store_file_key(client, id);
    terrane_value value = {0};
    if (!read.file_key && terrane_check_field("TerrainScatter", "generator",
                                              terrane_get_field(client, id, "generator", NULL), &value, NULL))
        read.kind = (terrane_scatter_kind)clamp_integer(value.choice, 0, TERRANE_SCATTER_GRASS);
    return read;
}

static void find_scatters(scattered *self) {
    uint64_t revision = terrane_get_info(self->client)->object_revision;
    if (revision == self->object_revision) return;
    self->object_revision = revision;
    self->all.count = 0;
    for (terrane_id id = 0; (id = terrane_next_object(self->client, id));) {
        if (fields_class_is(self->client, id, "TerrainScatter")) ARRAY_PUSH(&self->all, read_species(self->client, id));
    }
}

species *scattered_find_species(const scattered *self, terrane_id object) {
    for (size_t i = 0; i < self->all.count; i++) {
        if (self->all.items[i].object == object) return &self->all.items[i];
    }
    return NULL;
}

/* A small picture shows less, and so needs less. */
static float reach_of_level(const scene *seen, int level) {
    return seen->effort->things.reaches_m[level] * (float)clamp(seen->lines / 360.0, 0.5, 1);
}

float scattered_tree_reach_m(const scene *seen) {
    return reach_of_level(seen, TERRANE_SCATTER_LEVELS - 1);
}

void scattered_update(scattered *self, terrane_client *client, const scene *seen) {
    self->client = client;
    find_scatters(self);
    if (!self->placer && !self->all.count) return;
    terrane_placer_desc desc = {sizeof desc, .changed = on_cell_changed, self};
    if (!self->placer && !(self->placer = terrane_placer_create(client, &desc, NULL))) return;
    double reaches[TERRANE_SCATTER_LEVELS];
    for (int i = 0; i < TERRANE_SCATTER_LEVELS; i++) reaches[i] = MIN(reach_of_level(seen, i), seen->weather.visible_m);
    terrane_placer_follow(self->placer, &seen->centre.eye, reaches);
    double budget_ms = seen->cost->is_limited ? MAX(PLACING_MS, seen->cost->spare_ms / 2) : INFINITY;
    seen->cost->has_left_work |= terrane_placer_update(self->placer, budget_ms) > 0;
}

bool scattered_want_species(scattered *self, species *wanted, const scene *seen) {
    if (wanted->wanted_in == self->store->frame) return wanted->is_ready;
    *wanted = (species){wanted->object,     wanted->kind,       wanted->file_key,
                        wanted->mean_scale, self->store->frame, .is_ready = true};
    for (uint32_t i = 0; i < TERRANE_GENERATED_VARIANTS; i++) {
        gpu_model *model =
            wanted->kind == TERRANE_SCATTER_MODEL
                ? model_store_want_file(self->store, self->client, wanted->object, wanted->file_key, seen->cost)
                : model_store_want_generated(self->store, wanted->kind, i, seen->cost);
        wanted->variants[i] = model;
        wanted->is_ready &= model && (wanted->kind == TERRANE_SCATTER_GRASS ||
                                      impostors_want(self->cards, model, RENDER_MAX_IMPOSTORS, seen));
        if (!model) continue;
        wanted->girth_m = MAX(wanted->girth_m, model->girth_m);
        wanted->radius_m = MAX(wanted->radius_m, model->radius_m);
        wanted->top_m = MAX(wanted->top_m, model->middle[2] + model->half_height_m);
        wanted->card_start_m = MAX(wanted->card_start_m, impostors_start_m(self->cards, model, seen));
    }
    return wanted->is_ready;
}

/* False if nothing of it can show. */
static bool locate_stand(const thing_lists *lists, stand_in_use *use) {
    const terrane_cell *cell = use->cell;
    const terrane_scatter *rule = &use->stand->scatter;
    float scale = (float)rule->scales[1], out_m = use->kind->girth_m * scale, size_m = use->kind->radius_m * scale;
    float half[3] = {(float)cell->side / 2 + out_m, (float)cell->side / 2 + out_m,
                     (cell->max_z - cell->min_z + use->kind->top_m * scale) / 2 + 1};
    float middle[3] = {use->corner[0] + half[0] - out_m, use->corner[1] + half[1] - out_m,
                       use->corner[2] + cell->min_z + half[2] - 1};
    float near_squared = 0, far_squared = 0, radius_squared = 0;
    for (int i = 0; i < 3; i++) {
        float near_m = MAX(fabsf(middle[i]) - half[i], 0.0f), far_m = fabsf(middle[i]) + half[i];
        near_squared += near_m * near_m, far_squared += far_m * far_m, radius_squared += half[i] * half[i];
    }
    use->nearest_m = sqrtf(near_squared), use->furthest_m = sqrtf(far_squared);
    use->reach_m = MIN(MIN((float)rule->reach, reach_of_level(lists->seen, cell->level)),
                       2 * size_m * lists->focal_pixels / VANISHING_PIXELS);
    if (use->nearest_m > use->reach_m) return false;
    use->slices = thing_lists_find_slices(lists, middle, sqrtf(radius_squared));
    if (rule->kind != TERRANE_SCATTER_GRASS)
        use->cascades = shadow_map_find_cascades(lists->shadows, middle, sqrtf(radius_squared), size_m);
    return use->slices || use->cascades;
}

static void find_stands(scattered *self, const thing_lists *lists, kept_cell *kept) {
    const terrane_cell *cell = kept->cell;
    const terrane_pose *eye = &lists->seen->sight.eye;
    for (size_t i = 0; i < cell->stand_count; i++) {
        species *kind = scattered_find_species(self, cell->stands[i].scatter.object);
        if (!kind || !scattered_want_species(self, kind, lists->seen)) continue;
        stand_in_use use = {.cell = cell,
                            &cell->stands[i],
                            kind,
                            &kept->rows[i],
                            {(float)((double)cell->x * cell->side - eye->x),
                             (float)((double)cell->y * cell->side - eye->y), (float)-eye->z}};
        if (locate_stand(lists, &use)) ARRAY_PUSH(&self->in_use, use);
    }
}

static uint8_t tint_of(const terrane_instance *instance) {
    return (uint8_t)(instance->variant >> 8);
}

static thing thing_of(const stand_in_use *use, const terrane_instance *each) {
    return (thing){use->kind->variants[each->variant % TERRANE_GENERATED_VARIANTS],
                   {use->corner[0] + each->x, use->corner[1] + each->y, use->corner[2] + each->z},
                   each->angle * (float)RADIANS_PER_DEGREE,
                   {each->scale, each->scale, each->scale},
                   (float)tint_of(each) / 127.5f - 1};
}

static float distance_of(const thing *what) {
    return sqrtf(what->place[0] * what->place[0] + what->place[1] * what->place[1] + what->place[2] * what->place[2]);
}

/* Its density falls with the square of the distance. A tuft sinks into the ground as its turn to go comes. */
static void list_grass(const stand_in_use *use, thing_lists *lists) {
    float full_m = GRASS_FULL_SHARE * use->reach_m * (float)sqrt(MIN(USUAL_GRASS / use->stand->scatter.density, 1.0));
    for (size_t i = 0; i < use->stand->count; i++) {
        float end_m = MIN(full_m * sqrtf((float)use->stand->count / ((float)i + 0.5f)), use->reach_m);
        if (end_m < use->nearest_m) break;
        thing tuft = thing_of(use, &use->stand->instances[i]);
        float distance_m = distance_of(&tuft), left = 1 - distance_m / end_m;
        unsigned slices =
            left > 0 ? thing_lists_find_slices(lists, tuft.place, 2 * tuft.model->radius_m * tuft.scale[0]) : 0;
        if (!slices) continue;
        tuft.scale[2] *= (float)smoothstep(left / 0.35);
        tuft.tint = 1 - (float)smoothstep(distance_m / use->reach_m);
        thing_lists_add_grass(lists, &tuft, slices, distance_m);
    }
}

static uint32_t count_within(const stand_in_use *use, float most) {
    return (uint32_t)MIN((float)use->stand->count, most * (float)(use->cell->side * use->cell->side));
}

static unsigned mesh_cascades(const stand_in_use *use, const thing_lists *lists) {
    return lists->seen->effort->things.has_mesh_shadows && count_within(use, MOST_MESH_SHADOWS) == use->stand->count;
}

static void list_meshes(const scattered *self, const stand_in_use *use, thing_lists *lists) {
    float detail = lists->detail, scale = (float)use->stand->scatter.scales[1];
    bool is_near = use->slices && use->nearest_m < use->kind->card_start_m * scale * detail;
    unsigned cascades = use->cascades & mesh_cascades(use, lists);
    for (size_t i = 0; (is_near || cascades) && i < use->stand->count; i++) {
        thing each = thing_of(use, &use->stand->instances[i]);
        float middle[3], radius_m = thing_lists_bound(&each, middle);
        if (cascades)
            thing_lists_add_shadow(
                lists, &each, cascades & shadow_map_find_cascades(lists->shadows, middle, radius_m, radius_m), false);
        float end_m = impostors_start_m(self->cards, each.model, lists->seen);
        if (!is_near || distance_of(&each) - each.model->middle[2] * scale - radius_m > end_m * each.scale[0] * detail)
            continue;
        unsigned slices = thing_lists_find_slices(lists, middle, radius_m);
        if (slices) thing_lists_add(lists, &each, slices, END_IN_STAND, end_m);
    }
}

static bool upload_stand(scattered *self, const stand_in_use *use, frame_cost *cost) {
    size_t count = use->stand->count;
    if (use->rows->count) return true;
    if (!scene_may_upload(cost, count * sizeof(packed_instance))) return false;
    SCOPED_MEMORY packed_instance *packed = memory_alloc(count, sizeof *packed);
    float steps = UINT16_MAX / (float)use->cell->side;
    for (size_t i = 0; i < count; i++) {
        const terrane_instance *each = &use->stand->instances[i];
        packed[i] = (packed_instance){(uint16_t)clamp(each->x * steps, 0, UINT16_MAX),
                                      (uint16_t)clamp(each->y * steps, 0, UINT16_MAX),
                                      each->z,
                                      each->scale,
                                      (uint16_t)(each->angle / 360 * UINT16_MAX),
                                      each->variant % TERRANE_GENERATED_VARIANTS,
                                      tint_of(each)};
    }
    return texel_rows_add(&self->store->rows, packed, count * sizeof *packed, use->rows);
}

static void list_cards(scattered *self, const stand_in_use *use, thing_lists *lists) {
    quad_run run = {{use->corner[0], use->corner[1], use->corner[2], (float)use->cell->side},
                    .source = {0, use->reach_m}};
    for (int i = 0; i < TERRANE_GENERATED_VARIANTS; i++) run.form[i] = (float)use->kind->variants[i]->card;
    if (!upload_stand(self, use, lists->seen->cost)) return;
    uint32_t count = (uint32_t)use->stand->count;
    lists->instances += use->slices ? count : 0;
    for (int i = 0; i < DEPTH_SLICES; i++) {
        if (use->slices >> i & 1) quad_runs_add(&lists->slices[i].stands, run, use->rows, count, 1);
    }
    for (int i = 0; i < MAX_CASCADES; i++) {
        if ((use->cascades & ~mesh_cascades(use, lists)) >> i & 1)
            quad_runs_add(&lists->cascades[i].stands, run, use->rows,
                          i + 1 < lists->shadows->count ? count : count_within(use, MOST_FAR_SHADOWS), 1);
    }
}

/* Nearest first, so that most of what is hidden fails the depth test; and whatever order the cells came in. */
static int compare_stands(const void *a, const void *b) {
    const stand_in_use *first = a, *second = b;
    if (first->furthest_m != second->furthest_m) return first->furthest_m < second->furthest_m ? -1 : 1;
    for (int i = 0; i < 2; i++) {
        if (first->corner[i] != second->corner[i]) return first->corner[i] < second->corner[i] ? -1 : 1;
    }
    return (first->kind > second->kind) - (first->kind < second->kind);
}

void scattered_list(scattered *self, thing_lists *lists) {
    size_t cursor = 0;
    self->in_use.count = 0;
    for (kept_cell *each; (each = map_next(&self->cells, &cursor));) find_stands(self, lists, each);
    if (self->in_use.count) qsort(self->in_use.items, self->in_use.count, sizeof(stand_in_use), compare_stands);
    for (const stand_in_use *use = self->in_use.items; use && use < self->in_use.items + self->in_use.count; use++) {
        if (use->kind->kind == TERRANE_SCATTER_GRASS) {
            list_grass(use, lists);
        } else {
            list_meshes(self, use, lists);
            list_cards(self, use, lists);
        }
    }
}
