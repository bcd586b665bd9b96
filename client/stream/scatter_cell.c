#include "stream/scatter_cell.h"

#include "base/numbers.h"
#include "terrain/page_cells.h"

#include <math.h>
#include <string.h>

void cell_maker_free(cell_maker *self) {
    free(self->rules.items);
    scatter_points_free(&self->points);
    scatter_obstacles_free(&self->obstacles);
    free(self->stands.items);
    free(self->instances.items);
}

/* Leaves the scatters that may stand there in `rules`, and reads the ground if there are any. */
static bool open_cell(cell_maker *self, cell_place place, unsigned levels, unsigned kinds) {
    scatter_ground *ground = &self->ground;
    if (!scatter_ground_read_brushwork(ground, self->client, place.level, place.x, place.y)) return false;
    scatter_set_find(self->scatters,
                     &(set_query){ground->box, levels, kinds, ground->planted, .planted_count = ground->planted_count,
                                  .is_one_cell = levels == 1u << place.level},
                     &self->rules);
    if (self->rules.count && !scatter_ground_read_rest(ground, place.x, place.y)) return false;
    for (size_t i = 0; i < self->rules.count; i++) {
        if (self->rules.items[i]->materials && !ground->has_materials) return false;
    }
    return true;
}

/* Finds the heights of feet. It remembers the last page of each level, since a cell's feet lie on few. */
typedef struct footing {
    const terrane_client *client;
    int coarsest;
    bool lacks_finest;
    struct known_page {
        bool is_known, has_detail;
        int32_t x, y;
        const terrane_page *page;
    } last[SCATTER_LEVELS - PAGE_FINEST_LEVEL];
} footing;

static const struct known_page *find_page(footing *self, int level, int32_t column, int32_t row) {
    struct known_page *last = &self->last[level - PAGE_FINEST_LEVEL];
    int32_t x = (int32_t)floor_divide(column, PAGE_SIDE), y = (int32_t)floor_divide(row, PAGE_SIDE);
    if (!last->is_known || last->x != x || last->y != y) {
        bool has_detail = level >= 0 || terrane_page_detail(self->client, level, x, y) & 1 << PAGE_HEIGHT;
        *last = (struct known_page){true, has_detail, x, y, terrane_find_fine_page(self->client, level, x, y)};
    }
    return last;
}

static bool read_level(footing *self, int level, double x, double y, double *height_m) {
    double u, v, mm[4], per_metre = 1 / page_spacing_m(level);
    int32_t west = cell_holding(x * per_metre, &u), south = cell_holding(y * per_metre, &v);
    bool is_held = level >= 0 || level == terrane_finest_level(self->client); /* a level between would never come */
    for (int corner = 0; corner < 4; corner++) {
        int32_t column = west + (corner & 1), row = south + (corner >> 1);
        const struct known_page *found = find_page(self, level, column, row);
        self->lacks_finest |= is_held && found->has_detail && !found->page;
        if (!found->has_detail || !found->page) return false;
        mm[corner] = found->page->heights_mm[(row - found->y * PAGE_SIDE) * PAGE_SIDE + column - found->x * PAGE_SIDE];
    }
    *height_m = height_in_cell(mm[0], mm[1], mm[2], mm[3], u, v) / 1000;
    return true;
}

static double find_foot(footing *self, double x, double y, double height_m) {
    for (int level = terrane_finest_level(self->client); level <= self->coarsest; level++) {
        if (read_level(self, level, x, y, &height_m)) break;
    }
    return height_m;
}

static double share_of(uint32_t bits) {
    return (bits >> 16) / 65536.0;
}

static terrane_instance describe(const terrane_scatter *scatter, const scatter_point *point, double z) {
    uint32_t turn = scramble(point->bits + 1), size = scramble(point->bits + 2);
    return (terrane_instance){(float)point->x / POINT_UNITS_PER_M,
                              (float)point->y / POINT_UNITS_PER_M,
                              (float)z,
                              (float)(360 * share_of(turn)),
                              (float)(scatter->scales[0] + (scatter->scales[1] - scatter->scales[0]) * share_of(size)),
                              point->bits};
}

static void add_stand(cell_maker *self, const scatter_rule *rule, cell_place place, footing *feet) {
    rule_pass pass = scatter_rule_begin(rule, &self->ground);
    scatter_points_find(&self->points, &(point_square){rule->seed, rule->spacing_m, TERRANE_CELL_SIDE << place.level,
                                                       place.x, place.y, scatter_rule_peak(&pass)});
    size_t first = self->instances.count;
    for (size_t i = 0; i < self->points.found.count; i++) {
        const scatter_point *point = &self->points.found.items[i];
        ground_spot spot = scatter_ground_spot(&self->ground, (double)point->x / POINT_UNITS_PER_M,
                                               (double)point->y / POINT_UNITS_PER_M);
        if (!scatter_ground_is_open(&self->ground, &spot) && page_place_is_in_world(spot.x, spot.y) &&
            scatter_rule_density(&pass, &spot, point->density) > point->density &&
            !scatter_obstacles_block(&self->obstacles, spot.x, spot.y, rule->clearance_m))
            ARRAY_PUSH(&self->instances, describe(&rule->shown, point, find_foot(feet, spot.x, spot.y, spot.height_m)));
    }
    if (self->instances.count > first)
        ARRAY_PUSH(&self->stands, (terrane_stand){rule->shown, .count = self->instances.count - first});
}

static terrane_cell *pack(const cell_maker *self, cell_place place) {
    size_t stand_bytes = self->stands.count * sizeof(terrane_stand),
           instance_bytes = self->instances.count * sizeof(terrane_instance);
    terrane_cell *made = memory_alloc(1, sizeof *made + stand_bytes + instance_bytes);
    terrane_stand *stands = memcpy(made + 1, self->stands.items, stand_bytes);
    const terrane_instance *next = memcpy(stands + self->stands.count, self->instances.items, instance_bytes);
    *made = (terrane_cell){place.level,
                           place.x,
                           place.y,
                           TERRANE_CELL_SIDE << place.level,
                           next->z,
                           next->z,
                           stands,
                           self->stands.count,
                           .instance_count = self->instances.count};
    for (size_t i = 0; i < made->instance_count; i++)
        made->min_z = MIN(made->min_z, next[i].z), made->max_z = MAX(made->max_z, next[i].z);
    for (size_t i = 0; i < made->stand_count; next += stands[i++].count) stands[i].instances = next;
    return made;
}

bool cell_maker_make(cell_maker *self, cell_place place, bool needs_finest, terrane_cell **out) {
    *out = NULL;
    if (!open_cell(self, place, 1u << place.level, ~0u)) return false;
    if (!self->rules.count) return true;
    double clearance_m = 0;
    for (size_t i = 0; i < self->rules.count; i++) clearance_m = MAX(clearance_m, self->rules.items[i]->clearance_m);
    if (!scatter_obstacles_gather(&self->obstacles, self->client, self->ground.box, clearance_m)) return false;
    footing feet = {self->client, .coarsest = place.level};
    self->stands.count = self->instances.count = 0;
    for (size_t i = 0; i < self->rules.count; i++) add_stand(self, self->rules.items[i], place, &feet);
    if (needs_finest && feet.lacks_finest) return false;
    if (self->instances.count) *out = pack(self, place);
    return true;
}

bool cell_maker_reseat(cell_maker *self, const terrane_cell *old, bool needs_finest, terrane_cell **out) {
    footing feet = {self->client, .coarsest = old->level};
    self->stands.count = self->instances.count = 0;
    for (const terrane_stand *stand = old->stands; stand < old->stands + old->stand_count; stand++) {
        ARRAY_PUSH(&self->stands, *stand);
        for (size_t i = 0; i < stand->count; i++) {
            terrane_instance each = stand->instances[i];
            each.z = (float)find_foot(&feet, (double)old->x * old->side + each.x, (double)old->y * old->side + each.y,
                                      each.z);
            ARRAY_PUSH(&self->instances, each);
        }
    }
    *out = needs_finest && feet.lacks_finest ? NULL : pack(self, (cell_place){old->level, old->x, old->y});
    return *out != NULL;
}

static bool is_same_stand(const terrane_stand *one, const terrane_stand *other) {
    const terrane_scatter *a = &one->scatter, *b = &other->scatter;
    return a->object == b->object && a->kind == b->kind && a->is_solid == b->is_solid && a->density == b->density &&
           a->scales[0] == b->scales[0] && a->scales[1] == b->scales[1] && one->count == other->count &&
           bytes_equal((bytes){(const void *)one->instances, one->count * sizeof *one->instances},
                       (bytes){(const void *)other->instances, other->count * sizeof *other->instances});
}

bool cell_maker_are_equal(const terrane_cell *one, const terrane_cell *other) {
    if (!one || !other) return one == other;
    bool is_same = one->stand_count == other->stand_count;
    for (size_t i = 0; is_same && i < one->stand_count; i++)
        is_same = is_same_stand(&one->stands[i], &other->stands[i]);
    return is_same;
}

bool cell_maker_survey(cell_maker *self, cell_place place, unsigned kinds, survey_visitor *visit, void *context) {
    if (!open_cell(self, place, ~0u, kinds)) return false;
    float densities[TERRANE_CELL_SIDE * TERRANE_CELL_SIDE];
    for (size_t i = 0; i < self->rules.count; i++) {
        rule_pass pass = scatter_rule_begin(self->rules.items[i], &self->ground);
        rect reached =
            page_samples_spanning(place.level, self->ground.planted_count ? self->ground.box : pass.rule->box);
        bool has_any = false;
        for (int32_t n = 0; n < TERRANE_CELL_SIDE * TERRANE_CELL_SIDE; n++) {
            int32_t column = n % TERRANE_CELL_SIDE, row = n / TERRANE_CELL_SIDE;
            densities[n] = 0;
            if (!rect_contains(reached, place.x * TERRANE_CELL_SIDE + column, place.y * TERRANE_CELL_SIDE + row))
                continue;
            ground_spot spot =
                scatter_ground_spot(&self->ground, column * self->ground.spacing_m, row * self->ground.spacing_m);
            densities[n] = (float)(scatter_rule_density(&pass, &spot, 0) * HECTARE_M2);
            has_any |= densities[n] > 0;
        }
        if (has_any) visit(context, &pass.rule->shown, densities);
    }
    return true;
}
