/* What roads cost: moving one point of a short and of a long one, and composing pages beside and under them. */
#include "bench.h"
#include "child.h"

#include "base/clock.h"
#include "base/file.h"
#include "base/memory.h"
#include "base/numbers.h"
#include "base/path.h"
#include "terrain/any_page.h"

#include <math.h>

/* A file is the cheapest ground to compose, so roads count the most beside it. */
#define LAND "new TerrainStamp(Land) { file = \"hills.r32\"; size = 8400 8400; };\n"
enum { SOURCE_SIDE = 2048, POINT_M = 25, WARM_UP = 5, MOVES = 60, MANY_ROADS = 10000, PAGES = 32, ROUNDS = 31 };

static double bend_m(int point) {
    return round(20 * sin(point * 0.5));
}

/* Point 0 is in the middle, and lies `aside_m` from its place. */
static void write_points(int length_m, int y_m, int aside_m, buffer *out) {
    for (int i = -length_m / POINT_M / 2; i <= length_m / POINT_M / 2; i++)
        buffer_print(out, "%d %.0f;", i * POINT_M, y_m + bend_m(i) + (i ? 0 : aside_m));
}

static status move_point(child client, int length_m, bool sends_all, int round, fault *why) {
    SCOPED(buffer) command = {0};
    int from = round % 2 * 6, to = 6 - from;
    if (sends_all) {
        buffer_print(&command, "set Road points=\"");
        write_points(length_m, 0, to, &command);
        buffer_print(&command, "\"");
    } else {
        buffer_print(&command, "set Road points[0,%d]=\"0 %d\"", from, to);
    }
    TRY(child_ask(client, buffer_text(&command), NULL, why));
    return child_ask(client, "wait", NULL, why);
}

/* The server's processor time for each move, with the editor looking on. */
static status time_moves(int length_m, bool sends_all, double *ms, fault *why) {
    SCOPED(buffer) objects = {0};
    buffer_print(&objects, LAND "new LevelInfo() { visibleDistance = 2000; }; new TerrainRoad(Road) { points = \"");
    write_points(length_m, 0, 0, &objects);
    buffer_print(&objects, "\"; };");
    child server;
    uint16_t port;
    TRY(bench_write_mission("road", buffer_text(&objects), why));
    TRY(child_start_server(NULL, "road.mis", &server, &port, why));
    child client = child_start_client(NULL, port, "editor");
    status result = child_ask(client, "goto 0 -30", NULL, why);
    double before_s = 0;
    for (int round = 0; round < WARM_UP + MOVES && result == STATUS_OK; round++) {
        if (round == WARM_UP) before_s = child_processor_seconds(server);
        result = move_point(client, length_m, sends_all, round, why);
    }
    *ms = 1000 * (child_processor_seconds(server) - before_s) / MOVES;
    child_stop(client);
    child_stop(server);
    return result;
}

/* Along the X axis. The two worlds take turns, so that both meet the same machine. */
static void compare_pages(const char *label, world *const worlds[2], int32_t level) {
    composer *tool = composer_create(kernels_fastest());
    SCOPED_MEMORY height_page *page = memory_alloc(1, sizeof *page);
    double us[2][ROUNDS];
    int count = PAGES >> MAX(level, 0);
    for (int round = 0; round < 2 * ROUNDS; round++) {
        double start_s = clock_cpu_seconds();
        for (int x = 0; x < count; x++)
            bench_compose(worlds[round % 2], tool, (page_key){PAGE_HEIGHT, level, x, 0}, page);
        us[round % 2][round / 2] = 1e6 * (clock_cpu_seconds() - start_s) / count;
    }
    double bare = bench_median(us[0], ROUNDS), with = bench_median(us[1], ROUNDS);
    printf("  %s, level %d: %.0f µs, and %.0f µs without: %.2f times as much\n", label, level, with, bare, with / bare);
    composer_destroy(tool);
}

/* Roads of 200 m lie in rows to either side of the pages, and reach to within a few metres of them. */
static void write_many_roads(buffer *out) {
    for (int i = 0; i < MANY_ROADS; i++) {
        int x = i % 100 * 250 - 10000, row = i / 100 - 50, y = row * 100 + (row < 0 ? 10 : 200);
        buffer_print(out, "new TerrainRoad() { points = \"%d %d; %d %d; %d %d\"; };\n", x, y, x + 100, y + 10, x + 200,
                     y);
    }
}

static status compare_worlds(fault *why) {
    SCOPED(buffer) many = {0}, one = {0};
    buffer_print(&many, LAND);
    write_many_roads(&many);
    buffer_print(&one, LAND "new TerrainRoad() { points = \"");
    write_points(10000, 64, 0, &one);
    buffer_print(&one, "\"; };");
    world_file bare = {0}, crowded = {0}, crossed = {0};
    status result = bench_make_world("bare", LAND, &bare, why);
    double start_s = clock_cpu_seconds();
    if (result == STATUS_OK) result = bench_make_world("crowded", buffer_text(&many), &crowded, why);
    printf("  a world of %d roads and %d km is made in %.2f s\n", MANY_ROADS, MANY_ROADS / 5,
           clock_cpu_seconds() - start_s);
    if (result == STATUS_OK) result = bench_make_world("crossed", buffer_text(&one), &crossed, why);
    if (result == STATUS_OK)
        compare_pages("a page among them that none touches", (world *[]){bare.content, crowded.content}, 0);
    for (int32_t level = 0; level <= 4 && result == STATUS_OK; level += 2)
        compare_pages("a page that a winding road crosses", (world *[]){bare.content, crossed.content}, level);
    world_file_close(&bare);
    world_file_close(&crowded);
    world_file_close(&crossed);
    return result;
}

static status measure_river(fault *why) {
    SCOPED(buffer) objects = {0}, packed = {0};
    buffer_print(&objects, LAND "new TerrainRiver() { points = \"");
    for (int i = 0; i <= PAGES * PAGE_SIDE / POINT_M; i++)
        buffer_print(&objects, "%d %.0f %.2f;", i * POINT_M, 64 + bend_m(i), 100 - 0.01 * i * POINT_M);
    buffer_print(&objects, "\"; };");
    world_file bare = {0}, crossed = {0};
    status result = bench_make_world("dry", LAND, &bare, why);
    if (result == STATUS_OK) result = bench_make_world("river", buffer_text(&objects), &crossed, why);
    if (result == STATUS_OK) {
        compare_pages("a page that a winding river crosses", (world *[]){bare.content, crossed.content}, 0);
        composer *tool = composer_create(kernels_fastest());
        SCOPED_MEMORY water_page *page = memory_alloc(1, sizeof *page);
        double start_s = clock_cpu_seconds();
        for (int x = 0; x < PAGES; x++) {
            page_plan plan = snapshot_plan(&crossed.content->now, (page_key){PAGE_WATER, 0, x, 0});
            composer_run(tool, &plan, WHOLE_PAGE, page);
            page_plan_free(&plan);
            any_page_encode(PAGE_WATER, NULL, page, &packed);
        }
        printf("  its water page: %.0f µs to compose and pack, and %zu bytes\n",
               1e6 * (clock_cpu_seconds() - start_s) / PAGES, packed.size / PAGES);
        composer_destroy(tool);
    }
    world_file_close(&bare);
    world_file_close(&crossed);
    return result;
}

/* With its plan, and without any river. */
static double time_page(world *source, page_key key, height_page *page) {
    double start_s = clock_cpu_seconds();
    SCOPED(page_plan) plan = snapshot_plan(&source->now, key);
    plan.pieces[SPLINE_RIVER].count = 0;
    composer_run(world_get_composer(source), &plan, WHOLE_PAGE, page);
    return clock_cpu_seconds() - start_s;
}

static void compare_crossed_pages(world *source) {
    SCOPED(piece_list) pieces = {0};
    SCOPED_MEMORY height_page *page = memory_alloc(1, sizeof *page);
    map seen = {0};
    world *bare = world_fork(&source->now);
    layer_stack_replace_splines(&bare->now.stack, NULL);
    double seconds[2] = {0};
    spline_set_find(layer_stack_splines(source->now.stack), SPLINE_ROAD, EVERYWHERE, &pieces);
    for (size_t i = 0; i < pieces.count; i++) {
        const station *on = pieces.items[i]->stations;
        page_key key = {PAGE_HEIGHT, 0, (int32_t)floor(on->x / PAGE_SIDE), (int32_t)floor(on->y / PAGE_SIDE)};
        if (map_put(&seen, page_key_id(key), source)) continue;
        time_page(bare, key, page); /* reads the survey's blocks */
        for (int has_roads = 0; has_roads < 2; has_roads++)
            seconds[has_roads] += time_page(has_roads ? source : bare, key, page);
    }
    printf("  the %zu pages that Andorra's roads cross: %.0f µs, and %.0f µs without them: %.2f times as much\n",
           seen.count, 1e6 * seconds[1] / (double)seen.count, 1e6 * seconds[0] / (double)seen.count,
           seconds[1] / seconds[0]);
    map_free(&seen, NULL);
    world_close(bare);
}

static status compare_on_mountains(const char *data_folder, fault *why) {
    SCOPED_MEMORY char *survey = path_join(data_folder, "dem/hgt/N42E001.hgt"),
                       *drawn = path_join(data_folder, "maps/andorra.osm.pbf");
    world_file mapped = {0};
    status result = world_file_open(
        &(world_file_desc){{(const char *[]){survey, drawn}, 2}, .world_path = "mapped.world"}, &mapped, why);
    if (result == STATUS_OK) compare_crossed_pages(mapped.content);
    world_file_close(&mapped);
    return result;
}

BENCHMARK(roads) {
    SCOPED_MEMORY float *samples = bench_make_hills(SOURCE_SIDE);
    TRY(file_write("hills.r32", (bytes){(const uint8_t *)samples, sizeof(float) * SOURCE_SIDE * SOURCE_SIDE},
                   FILE_REPLACE, why));
    for (int sends_all = 0; sends_all < 2; sends_all++) {
        double short_ms, long_ms;
        TRY(time_moves(500, sends_all, &short_ms, why));
        TRY(time_moves(50000, sends_all, &long_ms, why));
        printf("  moving a point, %s: %.2f ms on 50 km, and %.2f ms on 500 m: %.2f times as much\n",
               sends_all ? "with all points sent" : "with it alone sent", long_ms, short_ms, long_ms / short_ms);
    }
    TRY(compare_worlds(why));
    if (context->data_folder) TRY(compare_on_mountains(context->data_folder, why));
    return measure_river(why);
}
