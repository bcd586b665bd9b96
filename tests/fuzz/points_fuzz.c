/* The fields of a road, and of a river: its points, then after a line feed its profile, and after another the points
 * that it is given next. Whatever is read reads back the same, and can be traced, draped and composed. A part of a page
 * is as in the whole. */
#include "fuzz.h"

#include "base/shared.h"
#include "compose/river_painter.h"
#include "compose/road_painter.h"
#include "compose/water_painter.h"
#include "history/drape.h"

#include <math.h>
#include <string.h>

enum { MAX_LENGTH_M = 20000 };

static void require_same_when_written(const point_list *points) {
    SCOPED(buffer) text = {0}, again = {0};
    SCOPED(point_list) read = {0};
    point_list_write(points, &text);
    REQUIRE(point_list_read(buffer_text(&text), &read, &(fault){{0}}) == STATUS_OK && read.count == points->count);
    point_list_write(&read, &again);
    REQUIRE(bytes_equal(buffer_bytes(&text), buffer_bytes(&again)));
}

static bool is_short_line(const object *line) {
    SCOPED(spline) curve = {0};
    double length_m = 0, steepest = 0;
    if (!spline_read_points(line, &curve)) return false;
    spline_measure(&curve, &length_m, &steepest);
    REQUIRE(isfinite(length_m) && isfinite(steepest));
    return length_m < MAX_LENGTH_M;
}

static void paint(const page_plan *plan, const kernels *loops, rect part, int32_t *mm) {
    for (int32_t i = 0; i < PAGE_SAMPLES; i++) mm[i] = i % PAGE_SIDE * 700 - i / PAGE_SIDE % 9 * 900;
    river_painter *rivers = river_painter_create(loops);
    road_painter *roads = road_painter_create(loops);
    river_painter_apply(rivers, plan, part, mm);
    road_painter_apply(roads, &plan->pieces[SPLINE_ROAD], plan->key, part, mm);
    river_painter_destroy(rivers);
    road_painter_destroy(roads);
}

static void compose(const object *line, spline_set **set) {
    static int32_t whole[PAGE_SAMPLES], partial[PAGE_SAMPLES];
    static water_page water;
    const rect large = {0, 0, 32, 32}, small = {5, 2, 14, 11};
    SCOPED(page_plan) plan = {.key = {PAGE_HEIGHT, 1, 0, 0}};
    REQUIRE(spline_set_update(set, line, NULL, &(fault){{0}}) == STATUS_OK);
    for (spline_kind kind = 0; kind < SPLINE_KIND_COUNT; kind++)
        spline_set_find_shaping(*set, kind, page_key_area(plan.key), plan.key.level, &plan.pieces[kind]);
    paint(&plan, kernels_fastest(), large, whole);
    paint(&plan, kernels_supported(0), small, partial);
    FOR_EACH_SAMPLE (i, large) REQUIRE(abs(whole[i]) <= HEIGHT_MAX_MM);
    FOR_EACH_SAMPLE (i, small) REQUIRE(whole[i] == partial[i]);
    SCOPED_MEMORY water_painter *painter = water_painter_create();
    water_painter_run(painter, &plan, small, &water);
}

static void drape(object *line, const object *before) {
    static world *land;
    if (!land) land = world_fork(NULL);
    if (!land->now.stack) {
        mission *bare = mission_create();
        mission_add(bare, &bare->top, 0, "Terrain", "Ground");
        REQUIRE(layer_stack_build(bare, NULL, NULL, &land->now.stack, &(fault){{0}}) == STATUS_OK);
        land->now.objects = bare;
    }
    SCOPED(buffer) notes = {0};
    SCOPED(spline) draped = {0};
    if (drape_object(land, line, before, &notes, &(fault){{0}}) != STATUS_OK) return;
    REQUIRE(spline_read(line, &draped));
    for (size_t i = 0; i < draped.points.count; i++) REQUIRE(isfinite(draped.points.items[i].z));
}

static void use_line(const char *class_name, const char *const texts[3]) {
    mission *first = mission_create(), *second = mission_create();
    object *line = mission_add(first, &first->top, 0, class_name, "R");
    spline_set *set = NULL;
    object_set_field(line, "points", texts[0]);
    object_set_field(line, "profile", texts[1]);
    if (is_short_line(line)) {
        drape(line, NULL);
        compose(line, &set);
        object *next = mission_add_copy(&second->top, line);
        object_set_field(next, "points", texts[2]);
        if (is_short_line(next)) drape(next, line), compose(next, &set);
    }
    shared_release(set);
    mission_destroy(first);
    mission_destroy(second);
}

static bool run(bytes input) {
    SCOPED(buffer) copy = {0};
    buffer_append(&copy, input.data, input.size);
    const char *texts[3] = {buffer_text(&copy), "", ""};
    char *cut = buffer_text(&copy);
    for (int i = 1; i < 3 && (cut = strchr(cut, '\n')); i++) *cut = 0, texts[i] = ++cut;
    SCOPED(point_list) points = {0};
    if (point_list_read(texts[0], &points, &(fault){{0}}) != STATUS_OK) return false;
    require_same_when_written(&points);
    point_list_check_rings(&points, &(fault){{0}});
    use_line("TerrainRoad", texts);
    use_line("TerrainRiver", texts);
    return true;
}

static void make_seeds(fuzz_seeds *out) {
    static const char *const seeds[] = {
        "0 0; 30 5 4 8 bridge; 50 40 - - tunnel; 9 60\n\n0 0; 30 9; 50 40 2; 9 60",
        "0 0 1; 40 0; 40 40; 0 40; 0 0; 9 9; 20 9; 9 20\n12ab34 0.5 -1; 000000 2\n0 0; 40 40; 40 0; 0 40 9"};
    buffer seed = {0};
    for (size_t i = 0; i < COUNT_OF(seeds); i++) {
        buffer_print(&seed, "%s", seeds[i]);
        fuzz_add_seed(out, &seed, CUTS_ARE_SURVIVED);
    }
}

static void list_words(buffer *out) {
    fuzz_add_words(out,
                   (const char *const[]){" - ", " bridge;", " tunnel;", "0.005", "500000", "1e-9", "\xc2\xa0", NULL});
}

const fuzz_target points_fuzz = {run, make_seeds, list_words, .max_input_bytes = 512};
