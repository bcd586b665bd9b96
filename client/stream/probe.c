/* Probes: heights, normals and rays on level 0. */
#include "stream/client.h"

#include "base/memory.h"
#include "terrain/height_pyramid.h"

#include <math.h>
#include <string.h>
#include <terrane_ground.h>

/* Pages this many apart share a slot, and the last one used has it. Their pyramids take at most 45 MB. */
enum { SLOTS_A_SIDE = 32, PAGE_SHIFT = 7 };
_Static_assert(1 << PAGE_SHIFT == PAGE_SIDE, "shifts stand for divisions");

/* Cells are counted from this far south-west, so that truncation rounds down. */
enum { BIAS_M = 2 * WORLD_EXTENT_M, BIAS_PAGES = BIAS_M / PAGE_SIDE };

typedef struct slot {
    uint32_t x, y;    /* of the page, with the bias; 0 while unused */
    uint64_t epoch;   /* the probe's, when the pages were looked up */
    page_cells cells; /* without even its own heights if the page is not here */
    height_range range;
} slot;

typedef struct slot_pyramid {
    uint64_t revisions[PART_COUNT], built_from[PART_COUNT];
    height_pyramid *nodes;
} slot_pyramid;

struct terrane_probe {
    const terrane_client *client;
    const terrane_info *info;
    slot slots[SLOTS_A_SIDE * SLOTS_A_SIDE];
    slot_pyramid pyramids[SLOTS_A_SIDE * SLOTS_A_SIDE];
};

terrane_probe *terrane_probe_create(const terrane_client *client) {
    terrane_probe *probe = memory_alloc(1, sizeof *probe);
    probe->client = client;
    probe->info = terrane_get_info(client);
    return probe;
}

void terrane_probe_destroy(terrane_probe *probe) {
    for (size_t i = 0; probe && i < COUNT_OF(probe->pyramids); i++) free(probe->pyramids[i].nodes);
    free(probe);
}

/* Changes whenever a page does: one that comes or changes raises the revision, and one that goes lowers the count. */
static inline uint64_t present_epoch(const terrane_probe *probe) {
    return (probe->info->revision << 20) + probe->info->pages;
}

static __attribute__((noinline)) void fill_slot(terrane_probe *probe, slot *self, uint32_t x, uint32_t y) {
    *self = (slot){x, y, present_epoch(probe), .range = {INT32_MAX, INT32_MIN}};
    for (int part = 0; part < PART_COUNT; part++) {
        const terrane_page *page = terrane_find_page(probe->client, 0, (int32_t)x - BIAS_PAGES + (part & PART_EAST),
                                                     (int32_t)y - BIAS_PAGES + part / PART_NORTH);
        self->cells.heights_mm[part] = page ? page->heights_mm : NULL;
        if (page && part == PART_OWN) self->cells.holes = page->holes;
        self->range.low_mm = page ? MIN(self->range.low_mm, page->min_mm) : INT32_MIN;
        self->range.high_mm = page ? MAX(self->range.high_mm, page->max_mm) : INT32_MAX;
        probe->pyramids[self - probe->slots].revisions[part] = page ? page->revision : 0;
    }
}

static inline const slot *find_slot(terrane_probe *probe, uint32_t x, uint32_t y) {
    slot *self = &probe->slots[y % SLOTS_A_SIDE * SLOTS_A_SIDE + x % SLOTS_A_SIDE];
    if (self->x != x || self->y != y || self->epoch != present_epoch(probe)) fill_slot(probe, self, x, y);
    return self;
}

static const height_pyramid *find_pyramid(terrane_probe *probe, const slot *page) {
    slot_pyramid *self = &probe->pyramids[page - probe->slots];
    if (memcmp(self->built_from, self->revisions, sizeof self->revisions) != 0) {
        if (!self->nodes) self->nodes = memory_alloc(1, sizeof *self->nodes);
        height_pyramid_build(self->nodes, &page->cells);
        memcpy(self->built_from, self->revisions, sizeof self->revisions);
    }
    return self->nodes;
}

/* A place within the world, as a cell of a page and the way into it. */
typedef struct place {
    const page_cells *cells;
    int32_t column, row;
    double u, v;
} place;

static inline uint32_t biased_cell(double metres, double *fraction) {
    int32_t cell = (int32_t)metres;
    cell -= metres < cell;
    *fraction = metres - cell;
    return (uint32_t)(cell + BIAS_M);
}

static inline place locate(terrane_probe *probe, double x, double y) {
    place found;
    uint32_t column = biased_cell(x, &found.u), row = biased_cell(y, &found.v);
    found.cells = &find_slot(probe, column >> PAGE_SHIFT, row >> PAGE_SHIFT)->cells;
    found.column = (int32_t)(column % PAGE_SIDE);
    found.row = (int32_t)(row % PAGE_SIDE);
    return found;
}

static inline terrane_ground ground_at(const place *found) {
    return page_cells_is_hole(found->cells, found->column, found->row) ? TERRANE_HOLE : TERRANE_GROUND;
}

terrane_ground terrane_probe_height(terrane_probe *probe, double x, double y, double *height) {
    if (!page_place_is_in_world(x, y)) return TERRANE_NOT_HERE_YET;
    place found = locate(probe, x, y);
    const int32_t *own = found.cells->heights_mm[PART_OWN];
    if (!own) return TERRANE_NOT_HERE_YET;
    if (found.column == PAGE_SIDE - 1 || found.row == PAGE_SIDE - 1)
        return terrane_height(probe->client, 0, x, y, height);

    /* height_in_cell, without a branch that scattered queries would miss every second time. */
    const int32_t *corner = own + found.row * PAGE_SIDE + found.column;
    double between = corner[found.u >= found.v ? 1 : PAGE_SIDE];
    double first = MAX(found.u, found.v), second = MIN(found.u, found.v);
    *height = (corner[0] + first * (between - corner[0]) + second * (corner[PAGE_SIDE + 1] - between)) / 1000;
    return ground_at(&found);
}

static void write_normal(double rise_east_mm, double rise_north_mm, double normal[3]) {
    double scale = 1 / sqrt(rise_east_mm * rise_east_mm + rise_north_mm * rise_north_mm + 1e6);
    normal[0] = -rise_east_mm * scale;
    normal[1] = -rise_north_mm * scale;
    normal[2] = 1000 * scale;
}

terrane_ground terrane_probe_surface(terrane_probe *probe, double x, double y, double *height, double normal[3]) {
    if (!page_place_is_in_world(x, y)) return TERRANE_NOT_HERE_YET;
    place found = locate(probe, x, y);
    int32_t corners[4];
    if (!found.cells->holes || !page_cells_read(found.cells, found.column, found.row, corners))
        return TERRANE_NOT_HERE_YET;
    double east, north;
    cell_rises(corners, found.u >= found.v, &east, &north);
    write_normal(east, north, normal);
    *height = height_in_cell(corners[0], corners[1], corners[2], corners[3], found.u, found.v) / 1000;
    return ground_at(&found);
}

/* Gives the ray a direction of unit length. */
static bool normalise_ray(const terrane_ray *ray, page_ray *out, terrane_error *error) {
    const double *from = ray->origin, *way = ray->direction;
    if (!page_place_is_in_world(from[0], from[1]) || !(fabs(from[2]) <= WORLD_EXTENT_M))
        return client_refuse(error, "a ray must start within %d m of the origin on every axis", WORLD_EXTENT_M);
    if (!isfinite(way[0]) || !isfinite(way[1]) || !isfinite(way[2]))
        return client_refuse(error, "a ray's direction must be three finite numbers");
    double longest = MAX(MAX(fabs(way[0]), fabs(way[1])), fabs(way[2]));
    if (longest == 0) return client_refuse(error, "the ray's direction has zero length; 0 0 -1 is straight down");
    if (!(ray->max_distance > 0)) return client_refuse(error, "a ray's greatest distance must be a number above zero");
    double x = way[0] / longest, y = way[1] / longest, z = way[2] / longest, scale = 1 / sqrt(x * x + y * y + z * z);
    *out = (page_ray){from[0], from[1], from[2] * 1000, x * scale, y * scale, z * scale * 1000};
    return true;
}

/* When a ray leaves the span from `low` to `high` on one axis. */
static inline double time_to_leave(double start, double speed, double low, double high) {
    return speed == 0 ? INFINITY : ((speed > 0 ? high : low) - start) / speed;
}

static terrane_ray_result cross_pages(terrane_probe *probe, const page_ray *ray, double last, ray_end *end) {
    double unused;
    uint32_t x = biased_cell(ray->x, &unused) >> PAGE_SHIFT, y = biased_cell(ray->y, &unused) >> PAGE_SHIFT;
    for (double t = 0;;) {
        page_ray local = *ray;
        local.x -= (double)x * PAGE_SIDE - BIAS_M;
        local.y -= (double)y * PAGE_SIDE - BIAS_M;
        double exit_x = time_to_leave(local.x, ray->dx, 0, PAGE_SIDE);
        double exit_y = time_to_leave(local.y, ray->dy, 0, PAGE_SIDE);
        double leaves = MAX(MIN(MIN(exit_x, exit_y), last), t);
        const slot *page = find_slot(probe, x, y);
        end->t = t;
        if (!page->cells.holes) return TERRANE_RAY_NOT_HERE_YET;
        if (ray_may_meet(&local, t, leaves, page->range)) {
            ray_outcome outcome = height_pyramid_trace(find_pyramid(probe, page), &page->cells, &local, t, leaves, end);
            if (outcome != RAY_PASSES) return outcome == RAY_HITS ? TERRANE_RAY_HIT : TERRANE_RAY_NOT_HERE_YET;
        }
        end->t = t = leaves;
        if (t >= last) return TERRANE_RAY_MISS;
        if (exit_x <= exit_y)
            x = ray->dx > 0 ? x + 1 : x - 1;
        else
            y = ray->dy > 0 ? y + 1 : y - 1;
    }
}

terrane_ray_result terrane_probe_ray(terrane_probe *probe, const terrane_ray *ray, terrane_hit *hit,
                                     terrane_error *error) {
    page_ray unit = {0};
    if (!normalise_ray(ray, &unit, error)) return TERRANE_RAY_INVALID;
    double edge_x = time_to_leave(unit.x, unit.dx, -WORLD_EXTENT_M, WORLD_EXTENT_M);
    double edge_y = time_to_leave(unit.y, unit.dy, -WORLD_EXTENT_M, WORLD_EXTENT_M);
    double edge_z = time_to_leave(ray->origin[2], unit.dz_mm / 1000, -WORLD_EXTENT_M, WORLD_EXTENT_M);
    ray_end end = {0};
    terrane_ray_result result =
        cross_pages(probe, &unit, MIN(MIN(edge_x, edge_y), MIN(edge_z, ray->max_distance)), &end);
    *hit = (terrane_hit){{unit.x + end.t * unit.dx, unit.y + end.t * unit.dy, (unit.z_mm + end.t * unit.dz_mm) / 1000},
                         .distance = end.t};
    if (result == TERRANE_RAY_HIT) write_normal(end.rise_east, end.rise_north, hit->normal);
    return result;
}
