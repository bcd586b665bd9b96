/* The fields of a road: its points, then after a line feed its profile, and after another the points that it is given
 * next. Whatever is read reads back the same, and can be traced, draped and composed. */
#include "fuzz.h"

#include "base/shared.h"
#include "compose/road_painter.h"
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

static bool is_short_line(const object *road) {
    SCOPED(spline) curve = {0};
    double length_m = 0, steepest = 0;
    if (!spline_read_points(road, &curve)) return false;
    spline_measure(&curve, &length_m, &steepest);
    REQUIRE(isfinite(length_m) && isfinite(steepest));
    return length_m < MAX_LENGTH_M;
}

static void compose(const object *road, spline_set **set) {
    static int32_t mm[PAGE_SAMPLES];
    SCOPED(piece_list) pieces = {0};
    page_key key = {PAGE_HEIGHT, 1, 0, 0};
    REQUIRE(spline_set_update(set, road, NULL, &(fault){{0}}) == STATUS_OK);
    spline_set_find_shaping(*set, SPLINE_ROAD, page_key_area(key), key.level, &pieces);
    memset(mm, 0, sizeof mm);
    road_painter *painter = road_painter_create(kernels_fastest());
    road_painter_apply(painter, &pieces, key, (rect){0, 0, 32, 32}, mm);
    road_painter_destroy(painter);
    for (size_t i = 0; i < PAGE_SAMPLES; i++) REQUIRE(abs(mm[i]) <= HEIGHT_MAX_MM);
}

static void drape(object *road, const object *before) {
    static world *land;
    if (!land) land = world_fork(NULL);
    if (!land->now.stack) {
        mission *bare = mission_create();
        mission_add(bare, &bare->top, 0, "Terrain", "Ground");
        REQUIRE(layer_stack_build(bare, NULL, NULL, &land->now.stack, &(fault){{0}}) == STATUS_OK);
        mission_destroy(bare);
    }
    SCOPED(buffer) notes = {0};
    SCOPED(spline) draped = {0};
    if (drape_object(land, road, before, &notes, &(fault){{0}}) != STATUS_OK) return;
    REQUIRE(spline_read(road, &draped));
    for (size_t i = 0; i < draped.points.count; i++) REQUIRE(isfinite(draped.points.items[i].z));
}

static void use_road(const char *const texts[3]) {
    mission *first = mission_create(), *second = mission_create();
    object *road = mission_add(first, &first->top, 0, "TerrainRoad", "R");
    spline_set *set = NULL;
    object_set_field(road, "points", texts[0]);
    object_set_field(road, "profile", texts[1]);
    if (is_short_line(road)) {
        drape(road, NULL);
        compose(road, &set);
        object *next = mission_add_copy(&second->top, road);
        object_set_field(next, "points", texts[2]);
        if (is_short_line(next)) drape(next, road), compose(next, &set);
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
    use_road(texts);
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
