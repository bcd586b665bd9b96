/* Andorra's map on its 90 m survey: the import beside ogr2ogr's conversion, the earthworks, and a cold join. */
#include "bench.h"

#include "base/memory.h"
#include "base/numbers.h"
#include "base/path.h"
#include "child.h"
#include "mission/spline.h"
#include "simulator/view_trials.h"

#include <math.h>
#include <stdio.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define SAMPLE_STEP_M 20.0
enum { SEEDS = 9, CONVERSIONS = 3 };

typedef ARRAY_OF(double) number_list;

static double processor_s(void) {
    return (double)clock() / CLOCKS_PER_SEC;
}

/* The processor time of ogr2ogr, which Debian has in gdal-bin; 0 without it. */
static double time_conversion(const char *path) {
    double taken_s[CONVERSIONS];
    fflush(stdout);
    for (int i = 0; i < CONVERSIONS; i++) {
        file_remove("copy.gpkg");
        pid_t converter = fork();
        if (converter == 0 && freopen("conversion.log", "w", stdout))
            execlp("ogr2ogr", "ogr2ogr", "-f", "GPKG", "copy.gpkg", path, NULL);
        if (converter == 0) _exit(1);
        int how = 1;
        struct rusage used = {0};
        if (converter < 0 || wait4(converter, &how, 0, &used) < 0 || how != 0) return 0;
        taken_s[i] = (double)(used.ru_utime.tv_sec + used.ru_stime.tv_sec) +
                     (double)(used.ru_utime.tv_usec + used.ru_stime.tv_usec) / 1e6;
    }
    return bench_median(taken_s, CONVERSIONS);
}

/* The processor time of terrane-ctl from its start, and of the server meanwhile. */
static status time_import(const char *survey, const char *path, double *seconds, fault *why) {
    child host;
    uint16_t port;
    TRY(child_start_server(NULL, survey, &host, &port, why));
    double started_s = child_processor_seconds(host);
    child editor = child_start_client(NULL, port, NULL);
    SCOPED(buffer) line = {0};
    buffer_print(&line, "import map \"%s\"", path);
    status result = child_ask(editor, buffer_text(&line), NULL, why);
    *seconds = child_processor_seconds(host) - started_s + child_processor_seconds(editor);
    child_stop(editor);
    child_stop(host);
    return result;
}

static page_key page_under(const station *at) {
    return (page_key){PAGE_HEIGHT, 0, (int32_t)floor(round(at->x) / PAGE_SIDE),
                      (int32_t)floor(round(at->y) / PAGE_SIDE)};
}

/* Adds the places along each line of a class, where it lies on the ground, to their pages of level 0. */
static void sample_lines(const mission *objects, class_id kind, map *pages) {
    SCOPED(station_list) stations = {0};
    LIST_FOR_EACH (node, &objects->by_class[kind]) {
        SCOPED(spline) curve = {0};
        spline_read(node->item, &curve);
        double start_m = 0;
        int step = 0;
        for (size_t i = 0; i < spline_stretch_count(&curve); i++) {
            spline_trace(&curve, i, &stations);
            double length_m = stations.items[stations.count - 1].along;
            for (; step * SAMPLE_STEP_M < start_m + length_m; step++) {
                station at = station_list_at(&stations, step * SAMPLE_STEP_M - start_m);
                if (curve.points.items[i].stretch != STRETCH_ON_GROUND) continue;
                page_key key = page_under(&at);
                ARRAY_PUSH((station_list *)map_get_or_add(pages, page_key_id(key), sizeof(station_list)), at);
            }
            start_m += length_m;
        }
    }
}

static void free_samples(void *samples) {
    station_list_free(samples);
    free(samples);
}

/* Prints how far the lines lie from the bare ground. */
static void measure_earthworks(world *bare, const mission *objects, class_id kind) {
    map pages = {0};
    sample_lines(objects, kind, &pages);
    SCOPED_MEMORY height_page *page = memory_alloc(1, sizeof *page);
    number_list depths = {0};
    size_t cursor = 0;
    for (const station_list *samples; (samples = map_next(&pages, &cursor));) {
        page_key key = page_under(samples->items);
        bench_compose(bare, world_get_composer(bare), key, page);
        for (const station *at = samples->items; at < samples->items + samples->count; at++) {
            long index = (lround(at->y) - key.y * PAGE_SIDE) * PAGE_SIDE + lround(at->x) - key.x * PAGE_SIDE;
            ARRAY_PUSH(&depths, fabs(at->z - page->mm[index] / 1000.0));
        }
    }
    if (depths.count) {
        double median = bench_median(depths.items, depths.count);
        printf("  %s: %.0f km; cut or fill: median %.1f m, 90 %% %.1f m, 99 %% %.1f m, most %.1f m\n",
               schema_class(kind)->name, (double)depths.count * SAMPLE_STEP_M / 1000, median,
               depths.items[depths.count * 9 / 10], depths.items[depths.count * 99 / 100],
               depths.items[depths.count - 1]);
    }
    free(depths.items);
    map_free(&pages, free_samples);
}

static void measure_grades(const mission *objects) {
    SCOPED(station_list) stations = {0};
    number_list grades = {0};
    LIST_FOR_EACH (node, &objects->by_class[CLASS_TERRAIN_ROAD]) {
        SCOPED(spline) curve = {0};
        if (*object_text(node->item, "material") || !spline_read(node->item, &curve)) continue;
        for (size_t i = 0; i < spline_stretch_count(&curve); i++) {
            spline_trace(&curve, i, &stations);
            for (int metre = 1; metre < stations.items[stations.count - 1].along; metre += 4)
                ARRAY_PUSH(&grades,
                           100 * fabs(station_list_at(&stations, metre).z - station_list_at(&stations, metre - 1).z));
        }
    }
    if (grades.count) {
        double median = bench_median(grades.items, grades.count);
        printf("  grades of the paved ones: median %.0f %%; 90 %% within %.0f %%, 99 %% within %.0f %%\n", median,
               grades.items[grades.count * 9 / 10], grades.items[grades.count * 99 / 100]);
    }
    free(grades.items);
}

typedef struct join_cost {
    double view_ms, megabytes;
} join_cost;

static status time_joins(simulation *sim, bool charges_work, join_cost *out, fault *why) {
    double view_ms[SEEDS], sizes[SEEDS];
    for (int seed = 0; seed < SEEDS; seed++) {
        join_trial found;
        if (charges_work) simulation_stop_server(sim), simulation_start_server(sim);
        if (!join_trial_run(sim, &(join_trial_desc){REFERENCE_LINK, .charges_work = charges_work}, &found))
            return FAIL(why, STATUS_NETWORK, "a view never completed");
        simulation_remove_client(sim, found.client);
        view_ms[seed] = found.view_ms, sizes[seed] = (double)found.wire_bytes / (double)MIB;
    }
    *out = (join_cost){bench_median(view_ms, SEEDS), bench_median(sizes, SEEDS)};
    return STATUS_OK;
}

/* Takes the file over. */
static status measure_joins(world_file *opened, join_cost out[2], fault *why) {
    simulation *sim = simulation_create(*opened, (server_desc){0}, 1);
    *opened = (world_file){0};
    status result = time_joins(sim, false, &out[0], why);
    if (result == STATUS_OK) result = time_joins(sim, true, &out[1], why);
    simulation_stop(sim);
    return result;
}

/* The pages of level 0 that hold the middle of a road or a river, which are the least that may be called its ground. */
static double time_composing(world *source, const mission *objects, size_t *page_count) {
    map pages = {0};
    sample_lines(objects, CLASS_TERRAIN_ROAD, &pages);
    sample_lines(objects, CLASS_TERRAIN_RIVER, &pages);
    SCOPED_MEMORY height_page *page = memory_alloc(1, sizeof *page);
    double started_s = processor_s();
    size_t cursor = 0;
    for (const station_list *samples; (samples = map_next(&pages, &cursor));)
        bench_compose(source, world_get_composer(source), page_under(samples->items), page);
    double taken_s = processor_s() - started_s;
    *page_count = pages.count;
    map_free(&pages, free_samples);
    return taken_s;
}

static status compare(world_file *bare, world_file *mapped, const char *const paths[2], fault *why) {
    const mission *objects = mapped->content->now.objects;
    measure_earthworks(bare->content, objects, CLASS_TERRAIN_ROAD);
    measure_grades(objects);
    measure_earthworks(bare->content, objects, CLASS_TERRAIN_RIVER);
    size_t page_count;
    double import_s = 0, composing_s = time_composing(bare->content, objects, &page_count);
    double paved_s = time_composing(mapped->content, objects, &page_count);
    TRY(time_import(paths[0], paths[1], &import_s, why));
    double conversion_s = time_conversion(paths[1]);
    printf("  composing their %zu pages: bare %.2f s, with the map %.2f s\n  import: %.2f s; ", page_count, composing_s,
           paved_s, import_s);
    if (conversion_s > 0)
        printf("ogr2ogr %.2f s; import over (10 x ogr2ogr + composing bare): %.2f\n", conversion_s,
               import_s / (10 * conversion_s + composing_s));
    else
        printf("no ogr2ogr to compare with\n");
    join_cost before[2], after[2];
    TRY(measure_joins(bare, before, why));
    TRY(measure_joins(mapped, after, why));
    for (int is_cold = 0; is_cold < 2; is_cold++) {
        printf("  cold join%s: %.0f ms, %.2f MB; the bare survey %.0f ms, %.2f MB; time ratio %.2f\n",
               is_cold ? " of a cold server, with both sides' CPU time" : "", after[is_cold].view_ms,
               after[is_cold].megabytes, before[is_cold].view_ms, before[is_cold].megabytes,
               after[is_cold].view_ms / before[is_cold].view_ms);
    }
    return STATUS_OK;
}

BENCHMARK(map) {
    if (!context->data_folder) {
        printf("  skipped: it needs the real files of --data\n");
        return STATUS_OK;
    }
    SCOPED_MEMORY char *survey = path_join(context->data_folder, "dem/hgt/N42E001.hgt"),
                       *drawn = path_join(context->data_folder, "maps/andorra.osm.pbf");
    const char *const paths[] = {survey, drawn};
    world_file bare = {0}, mapped = {0};
    status result = world_file_open(&(world_file_desc){{paths, 1}, .world_path = "bare.world"}, &bare, why);
    if (result == STATUS_OK)
        result = world_file_open(&(world_file_desc){{paths, 2}, .world_path = "mapped.world"}, &mapped, why);
    if (result == STATUS_OK) result = compare(&bare, &mapped, paths, why);
    world_file_close(&bare);
    world_file_close(&mapped);
    return result;
}
