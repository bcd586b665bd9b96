/* Probes: heights, normals and rays on one level.
 *
 * A fine probe is one of level 0 that takes each page with detail for missing, and asks a second probe there. */
#include "stream/client.h"

#include "base/memory.h"
#include "terrain/height_pyramid.h"

#include <math.h>
#include <string.h>

/* Pages this many apart share a slot, and the last one used has it. Their pyramids take at most 4.5 MB. */
enum { SLOTS_A_SIDE = 32 };

/* Cells are counted from this far south-west, so that a shift finds their page. */
enum { BIAS = 2 * WORLD_EXTENT_M << -PAGE_FINEST_LEVEL, BIAS_PAGES = BIAS / PAGE_SIDE };

typedef struct slot {
    uint32_t x, y;                 /* of the page, with the bias; 0 while unused */
    uint64_t epoch;                /* the probe's, when the pages were looked up */
    page_cells cells;              /* without even its own heights if the page is not here */
    height_range range;            /* of all four pages */
    const height_pyramid *pyramid; /* NULL until a ray needs it */
} slot;

typedef struct slot_pyramid {
    uint64_t revisions[PART_COUNT], built_from[PART_COUNT];
    height_pyramid *nodes;
} slot_pyramid;

struct terrane_probe {
    const terrane_client *client;
    const terrane_info *info;
    int level;
    double per_metre;     /* samples */
    terrane_probe *finer; /* only in a fine probe */
    slot slots[SLOTS_A_SIDE * SLOTS_A_SIDE];
    slot_pyramid pyramids[SLOTS_A_SIDE * SLOTS_A_SIDE];
};

terrane_probe *terrane_probe_create(const terrane_client *client) {
    terrane_probe *probe = memory_alloc(1, sizeof *probe);
    probe->client = client;
    probe->info = terrane_get_info(client);
    probe->per_metre = 1;
    return probe;
}

terrane_probe *terrane_probe_create_fine(const terrane_client *client) {
    terrane_probe *probe = terrane_probe_create(client);
    probe->finer = terrane_probe_create(client);
    return probe;
}

/* NULL unless there is a finer level to ask. A change of the spacing changes the epoch too, so no slot outlives it. */
static terrane_probe *finer_probe(const terrane_probe *probe) {
    if (!probe->finer) return NULL;
    probe->finer->level = terrane_finest_level(probe->client);
    probe->finer->per_metre = 1 / page_spacing_m(probe->finer->level);
    return probe->finer->level < 0 ? probe->finer : NULL;
}

void terrane_probe_destroy(terrane_probe *probe) {
    if (probe) terrane_probe_destroy(probe->finer);
    for (size_t i = 0; probe && i < COUNT_OF(probe->pyramids); i++) free(probe->pyramids[i].nodes);
    free(probe);
}

/* Changes whenever a page does: one that comes or changes raises the revision, and one that goes lowers the count. */
static inline uint64_t present_epoch(const terrane_probe *probe) {
    return (probe->info->revision << 20) + probe->info->pages;
}

static __attribute__((noinline)) void fill_slot(terrane_probe *probe, slot *self, uint32_t x, uint32_t y) {
    *self = (slot){x, y, present_epoch(probe), .range = {INT32_MAX, INT32_MIN}};
    int32_t own_x = (int32_t)x - BIAS_PAGES, own_y = (int32_t)y - BIAS_PAGES;
    bool is_left = finer_probe(probe) && terrane_page_detail(probe->client, 0, own_x, own_y) & TERRANE_FEED_HEIGHTS;
    for (int part = 0; part < PART_COUNT; part++) {
        const terrane_page *page = is_left
                                       ? NULL
                                       : terrane_find_fine_page(probe->client, probe->level, own_x + (part & PART_EAST),
                                                                own_y + part / PART_NORTH);
        self->cells.heights_mm[part] = page ? page->heights_mm : NULL;
        if (page && part == PART_OWN) self->cells.holes = page->holes;
        self->range.low_mm = page ? MIN(self->range.low_mm, page->min_mm) : INT32_MIN;
        self->range.high_mm = page ? MAX(self->range.high_mm, page->max_mm) : INT32_MAX;
        probe->pyramids[self - probe->slots].revisions[part] = page ? page->revision : 0;
    }
}

static inline slot *slot_for(terrane_probe *probe, uint32_t x, uint32_t y) {
    return &probe->slots[y % SLOTS_A_SIDE * SLOTS_A_SIDE + x % SLOTS_A_SIDE];
}

static inline bool slot_is_fresh(const terrane_probe *probe, const slot *self, uint32_t x, uint32_t y) {
    return self->x == x && self->y == y && self->epoch == present_epoch(probe);
}

static inline slot *find_slot(terrane_probe *probe, uint32_t x, uint32_t y) {
    slot *self = slot_for(probe, x, y);
    if (!slot_is_fresh(probe, self, x, y)) fill_slot(probe, self, x, y);
    return self;
}

static void attach_pyramid(terrane_probe *probe, slot *page) {
    slot_pyramid *self = &probe->pyramids[page - probe->slots];
    if (memcmp(self->built_from, self->revisions, sizeof self->revisions) != 0) {
        if (!self->nodes) self->nodes = memory_alloc(1, sizeof *self->nodes);
        height_pyramid_build(self->nodes, &page->cells);
        memcpy(self->built_from, self->revisions, sizeof self->revisions);
    }
    page->pyramid = self->nodes;
}

/* A place within the world, which is given in samples, as a cell of a page and the way into it. */
typedef struct place {
    uint32_t page_x, page_y;
    int32_t column, row;
    double u, v;
} place;

static inline place locate(double x, double y) {
    double u, v;
    uint32_t column = (uint32_t)(cell_holding(x, &u) + BIAS), row = (uint32_t)(cell_holding(y, &v) + BIAS);
    return (place){
        column >> PAGE_SHIFT, row >> PAGE_SHIFT, (int32_t)(column % PAGE_SIDE), (int32_t)(row % PAGE_SIDE), u, v};
}

static inline terrane_ground ground_at(const page_cells *cells, const place *found) {
    return page_cells_is_hole(cells, found->column, found->row) ? TERRANE_HOLE : TERRANE_GROUND;
}

/* Apart, so that the common case calls nothing and saves no registers. */
static __attribute__((noinline)) terrane_ground height_with_care(terrane_probe *probe, double x, double y,
                                                                 double *height) {
    place found = locate(x * probe->per_metre, y * probe->per_metre);
    const page_cells *cells = &find_slot(probe, found.page_x, found.page_y)->cells;
    int32_t corners[4];
    if (!cells->holes)
        return finer_probe(probe) ? terrane_probe_height(probe->finer, x, y, height) : TERRANE_NOT_HERE_YET;
    if (!page_cells_read(cells, found.column, found.row, corners))
        return terrane_fine_height(probe->client, probe->level, x, y, height);
    *height = cell_height_mm(corners, found.u, found.v) / 1000;
    return ground_at(cells, &found);
}

terrane_ground terrane_probe_height(terrane_probe *probe, double x, double y, double *height) {
    if (!(fabs(x) <= WORLD_EXTENT_M && fabs(y) <= WORLD_EXTENT_M)) return TERRANE_GROUND_INVALID;
    place found = locate(x * probe->per_metre, y * probe->per_metre);
    const slot *page = slot_for(probe, found.page_x, found.page_y);
    const int32_t *own = page->cells.heights_mm[PART_OWN];
    if (!slot_is_fresh(probe, page, found.page_x, found.page_y) || !own || found.column == PAGE_SIDE - 1 ||
        found.row == PAGE_SIDE - 1) {
        return height_with_care(probe, x, y, height);
    }
    *height = inner_cell_height_mm(own + (found.row * PAGE_SIDE + found.column), found.u, found.v) / 1000;
    return ground_at(&page->cells, &found);
}

static void write_normal(double rise_east_mm, double rise_north_mm, double normal[3]) {
    double scale = 1 / sqrt(rise_east_mm * rise_east_mm + rise_north_mm * rise_north_mm + 1e6);
    normal[0] = -rise_east_mm * scale;
    normal[1] = -rise_north_mm * scale;
    normal[2] = 1000 * scale;
}

terrane_ground terrane_probe_surface(terrane_probe *probe, double x, double y, double *height, double normal[3]) {
    if (!page_place_is_in_world(x, y)) return TERRANE_GROUND_INVALID;
    place found = locate(x * probe->per_metre, y * probe->per_metre);
    const page_cells *cells = &find_slot(probe, found.page_x, found.page_y)->cells;
    int32_t corners[4];
    if (!cells->holes && finer_probe(probe)) return terrane_probe_surface(probe->finer, x, y, height, normal);
    if (!cells->holes || !page_cells_read(cells, found.column, found.row, corners)) return TERRANE_NOT_HERE_YET;
    double east, north;
    cell_rises(corners, found.u >= found.v, &east, &north);
    write_normal(east * probe->per_metre, north * probe->per_metre, normal);
    *height = cell_height_mm(corners, found.u, found.v) / 1000;
    return ground_at(cells, &found);
}

/* When a ray leaves the span of `reach` each way from zero, on one axis. */
static inline double time_to_leave(double start, double per_metre, double reach) {
    return isinf(per_metre) ? INFINITY : (copysign(reach, per_metre) - start) * per_metre;
}

static inline double page_corner(uint32_t page) {
    return (int32_t)(page * PAGE_SIDE) - BIAS;
}

static terrane_ray_result cross_pages(terrane_probe *probe, const page_ray *ray, rect pages, double first, double last,
                                      ray_end *end);

/* The same ray, with the same times, over the finer pages within one page. */
static terrane_ray_result trace_finer(terrane_probe *finer, const slot *page, page_ray ray, double t0, double t1,
                                      ray_end *end) {
    double scale = finer->per_metre;
    ray.x *= scale, ray.y *= scale, ray.dx *= scale, ray.dy *= scale, ray.per_x /= scale, ray.per_y /= scale;
    int32_t across = (int32_t)scale, x = ((int32_t)page->x - BIAS_PAGES) * across + BIAS_PAGES,
            y = ((int32_t)page->y - BIAS_PAGES) * across + BIAS_PAGES;
    terrane_ray_result result = cross_pages(finer, &ray, (rect){x, y, x + across, y + across}, t0, t1, end);
    end->rise_east *= scale, end->rise_north *= scale;
    return result;
}

static terrane_ray_result trace_page(terrane_probe *probe, slot *page, page_ray ray, double t0, double t1,
                                     ray_end *end) {
    end->t = t0;
    if (!page->cells.holes)
        return finer_probe(probe) ? trace_finer(probe->finer, page, ray, t0, t1, end) : TERRANE_RAY_NOT_HERE_YET;
    if (!page->pyramid) attach_pyramid(probe, page);
    ray.x -= page_corner(page->x);
    ray.y -= page_corner(page->y);
    ray_outcome outcome = height_pyramid_trace(page->pyramid, &page->cells, &ray, t0, t1, end);
    return outcome == RAY_PASSES ? TERRANE_RAY_MISS : outcome == RAY_HITS ? TERRANE_RAY_HIT : TERRANE_RAY_NOT_HERE_YET;
}

/* A page that is not here has a range of all heights. `pages` have the bias; the ray keeps to them whatever the
 * rounding. */
static terrane_ray_result cross_pages(terrane_probe *probe, const page_ray *ray, rect pages, double first, double last,
                                      ray_end *end) {
    const double half = PAGE_SIDE / 2.0;
    place start = locate(ray->x + first * ray->dx, ray->y + first * ray->dy);
    uint32_t x = (uint32_t)clamp_integer(start.page_x, pages.x0, pages.x1 - 1),
             y = (uint32_t)clamp_integer(start.page_y, pages.y0, pages.y1 - 1);
    const uint32_t step_x = ray->dx > 0 ? 1 : UINT32_MAX, step_y = ray->dy > 0 ? 1 : UINT32_MAX;
    double exit_x = time_to_leave(ray->x - (page_corner(x) + half), ray->per_x, half);
    double exit_y = time_to_leave(ray->y - (page_corner(y) + half), ray->per_y, half);
    const double span_x = fabs(ray->per_x) * PAGE_SIDE, span_y = fabs(ray->per_y) * PAGE_SIDE;
    for (double t = first; rect_contains(pages, (int32_t)x, (int32_t)y);) {
        double leaves = MAX(MIN(MIN(exit_x, exit_y), last), t);
        slot *page = find_slot(probe, x, y);
        if (ray_may_meet(ray, t, leaves, page->range)) {
            terrane_ray_result result = trace_page(probe, page, *ray, t, leaves, end);
            if (result != TERRANE_RAY_MISS) return result;
        }
        end->t = t = leaves;
        if (t >= last) break;
        if (exit_x <= exit_y)
            x += step_x, exit_x += span_x;
        else
            y += step_y, exit_y += span_y;
    }
    return TERRANE_RAY_MISS;
}

terrane_ray_result terrane_probe_ray(terrane_probe *probe, const terrane_ray *ray, terrane_hit *hit,
                                     terrane_error *error) {
    terrane_ray checked;
    if (!arguments_read_ray(ray, &checked, error)) return TERRANE_RAY_INVALID;
    const page_ray unit = page_ray_make(checked.origin, checked.direction);
    double edge_x = time_to_leave(unit.x, unit.per_x, WORLD_EXTENT_M),
           edge_y = time_to_leave(unit.y, unit.per_y, WORLD_EXTENT_M);
    double edge_z = time_to_leave(unit.z_mm, unit.per_z_mm, WORLD_EXTENT_M * 1000.0);
    ray_end end = {0};
    terrane_ray_result result = cross_pages(probe, &unit, (rect){0, 0, INT32_MAX, INT32_MAX}, 0,
                                            MIN(MIN(edge_x, edge_y), MIN(edge_z, ray->max_distance)), &end);
    *hit = (terrane_hit){{unit.x + end.t * unit.dx, unit.y + end.t * unit.dy, (unit.z_mm + end.t * unit.dz_mm) / 1000},
                         .distance = end.t};
    if (result == TERRANE_RAY_HIT) write_normal(end.rise_east, end.rise_north, hit->normal);
    return result;
}
