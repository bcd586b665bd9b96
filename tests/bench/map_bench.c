/* Andorra's map on its 90 m survey: the import beside ogr2ogr's conversion, the earthworks, and a cold join. */
#include "bench.h"

#include "base/memory.h"
#include "base/numbers.h"
#include "base/path.h"
#include "formats/vector_map.h"
#include "mission/mis_writer.h"
#include "mission/spline.h"
#include "simulator/view_trials.h"

#include <gdal.h>
#include <gdal_utils.h>
#include <math.h>
#include <stdio.h>
#include <time.h>

#define QUICK_LINK ((link_conditions){.delay_ms = 1})
#define SAMPLE_STEP_M 20.0
enum { SEEDS = 9, CONVERSIONS = 3 };

typedef ARRAY_OF(double) number_list;

static double processor_s(void) {
    return (double)clock() / CLOCKS_PER_SEC;
}

/* What `ogr2ogr -f GPKG` does, without the start of a process. */
static status convert(const char *path, double *seconds, fault *why) {
    GDALAllRegister();
    double taken_s[CONVERSIONS];
    for (int i = 0; i < CONVERSIONS; i++) {
        file_remove("copy.gpkg");
        double started_s = processor_s();
        GDALDatasetH source = GDALOpenEx(path, GDAL_OF_VECTOR, NULL, NULL, NULL);
        GDALDatasetH copy = source ? GDALVectorTranslate("copy.gpkg", NULL, 1, &source, NULL, NULL) : NULL;
        if (copy) GDALClose(copy);
        if (source) GDALClose(source);
        if (!copy) return FAIL(why, STATUS_IO, "GDAL cannot convert %s", path);
        taken_s[i] = processor_s() - started_s;
    }
    *seconds = bench_median(taken_s, CONVERSIONS);
    return STATUS_OK;
}

static status read_map(const mission *objects, const char *path, buffer *text, fault *why) {
    const object *ground = mission_first(objects, CLASS_TERRAIN);
    field_value origin = object_value(ground, "geoOrigin");
    vector_map_desc desc = {
        path, object_text(ground, "crs"), {origin.numbers[0], origin.numbers[1]}, .region = EVERYWHERE};
    vector_map *source = NULL;
    mission *made = NULL;
    SCOPED(buffer) notes = {0};
    status result = vector_map_open(&desc, &source, why);
    while (result == STATUS_OK) result = vector_map_advance(source, &(double){0}, why);
    if (result == STATUS_ENOUGH) result = vector_map_finish(source, &made, &notes, why);
    if (result == STATUS_OK) mis_write(made, text);
    mission_destroy(made);
    vector_map_close(source);
    return result;
}

/* Client and server together, until the client has the new objects. */
static status import(simulation *sim, const char *path, double *seconds, fault *why) {
    terrane_client *editor = simulation_add_client(sim, link_simulator_add_link(sim->network, QUICK_LINK), NULL, 0);
    while (editor->state < TERRANE_READY) simulation_step(sim);
    double started_s = processor_s();
    SCOPED(buffer) text = {0};
    TRY(read_map(sim->file.content->now.objects, path, &text, why));
    for (int step = 0; step < 2; step++) {
        terrane_request request =
            step ? terrane_sync(editor, NULL) : terrane_import_map(editor, buffer_text(&text), NULL);
        const terrane_result *result;
        while (!(result = terrane_take_result(editor, request))) simulation_step(sim);
        if (!result->ok) return FAIL(why, STATUS_DENIED, "%s", result->error.text);
    }
    *seconds = processor_s() - started_s;
    simulation_remove_client(sim, editor);
    return STATUS_OK;
}

/* Adds the places along each line of a class, where it lies on the ground, to their pages of level 0. */
static void sample_lines(const mission *objects, class_id kind, map *pages) {
    SCOPED(station_list) stations = {0};
    LIST_FOR_EACH (node, &objects->by_class[kind]) {
        SCOPED(spline) curve = {0};
        spline_read(node->item, &curve);
        double along_m = 0;
        for (size_t i = 0; i < spline_stretch_count(&curve); i++) {
            spline_trace(&curve, i, &stations);
            double length_m = stations.items[stations.count - 1].along;
            for (; along_m < length_m; along_m += SAMPLE_STEP_M) { // NOLINT(cert-flp30-c)
                station at = station_list_at(&stations, along_m);
                if (curve.points.items[i].stretch != STRETCH_ON_GROUND) continue;
                page_key key = {PAGE_HEIGHT, 0, (int32_t)floor(round(at.x) / PAGE_SIDE),
                                (int32_t)floor(round(at.y) / PAGE_SIDE)};
                ARRAY_PUSH((station_list *)map_get_or_add(pages, page_key_id(key), sizeof(station_list)), at);
            }
            along_m -= length_m;
        }
    }
}

static void free_samples(void *samples) {
    station_list_free(samples);
    free(samples);
}

/* Prints how far the lines lie from the bare ground. Returns the time that composing their pages takes. */
static double measure_earthworks(world *bare, const mission *objects, class_id kind) {
    map pages = {0};
    sample_lines(objects, kind, &pages);
    SCOPED_MEMORY height_page *page = memory_alloc(1, sizeof *page);
    number_list depths = {0};
    double composing_s = 0;
    size_t cursor = 0;
    for (const station_list *samples; (samples = map_next(&pages, &cursor));) {
        page_key key = {PAGE_HEIGHT, 0, (int32_t)floor(round(samples->items->x) / PAGE_SIDE),
                        (int32_t)floor(round(samples->items->y) / PAGE_SIDE)};
        double started_s = processor_s();
        bench_compose(bare, world_get_composer(bare), key, page);
        composing_s += processor_s() - started_s;
        for (const station *at = samples->items; at < samples->items + samples->count; at++) {
            long index = (lround(at->y) - key.y * PAGE_SIDE) * PAGE_SIDE + lround(at->x) - key.x * PAGE_SIDE;
            ARRAY_PUSH(&depths, fabs(at->z - page->mm[index] / 1000.0));
        }
    }
    if (depths.count) {
        double median = bench_median(depths.items, depths.count);
        printf("  %s: %.0f km on %zu pages; cut or fill: median %.1f m, 90 %% %.1f m, 99 %% %.1f m, most %.1f m\n",
               schema_class(kind)->name, (double)depths.count * SAMPLE_STEP_M / 1000, pages.count, median,
               depths.items[depths.count * 9 / 10], depths.items[depths.count * 99 / 100],
               depths.items[depths.count - 1]);
    }
    free(depths.items);
    map_free(&pages, free_samples);
    return composing_s;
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

static status compare(simulation *sim, world *bare, const char *path, fault *why) {
    join_cost before[2], after[2];
    double import_s = 0, conversion_s = 0;
    for (int is_cold = 0; is_cold < 2; is_cold++) TRY(time_joins(sim, is_cold, &before[is_cold], why));
    TRY(import(sim, path, &import_s, why));
    TRY(convert(path, &conversion_s, why));
    const mission *objects = sim->file.content->now.objects;
    double composing_s = measure_earthworks(bare, objects, CLASS_TERRAIN_ROAD);
    measure_grades(objects);
    measure_earthworks(bare, objects, CLASS_TERRAIN_RIVER);
    printf("  import: %.2f s; ogr2ogr %.2f s; composing the roads' pages %.2f s; share of 10 x that + this: %.2f\n",
           import_s, conversion_s, composing_s, import_s / (10 * conversion_s + composing_s));
    for (int is_cold = 0; is_cold < 2; is_cold++) {
        TRY(time_joins(sim, is_cold, &after[is_cold], why));
        printf("  cold join%s: %.0f ms, %.2f MB; the bare survey %.0f ms, %.2f MB; ratios %.2f, %.2f\n",
               is_cold ? " of a cold server, with both sides' CPU time" : "", after[is_cold].view_ms,
               after[is_cold].megabytes, before[is_cold].view_ms, before[is_cold].megabytes,
               after[is_cold].view_ms / before[is_cold].view_ms, after[is_cold].megabytes / before[is_cold].megabytes);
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
    world_file opened = {0};
    status result = world_file_open(&(world_file_desc){.source = {(const char *[]){survey}, 1}}, &opened, why);
    if (result != STATUS_OK) {
        world_file_close(&opened);
        return result;
    }
    world *bare = world_fork(&opened.content->now);
    simulation *sim = simulation_create(opened, (server_desc){0}, 1);
    result = compare(sim, bare, drawn, why);
    world_close(bare);
    simulation_stop(sim);
    return result;
}
