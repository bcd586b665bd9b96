/* The middle tile of each lidar model as a collision mesh, beside a regular grid and Mapbox's Martini. */
#include "resident_ground.h"

#include "base/clock.h"
#include "base/memory.h"
#include "measures/mesh_error.h"
#include "meshing/ground_mesh.h"

#include <math.h>
#include <stdio.h>

enum { SIDE = 512, ACROSS = SIDE + 1, PAGES = SIDE / PAGE_SIDE + 2, ROUNDS = 25, THRESHOLDS = 15, MAX_GRID_STEP = 64 };

/* Arguments: the error, rounds, and how many thresholds to mesh, each a twentieth of the error below the last. Its grid
 * is set up beforehand, and the quickest round is one after the compiler has warmed up. */
static const char martini_script[] =
    "const fs = require('fs'), loaded = require('@mapbox/martini'), Martini = loaded.default || loaded;\n"
    "const [error, rounds, thresholds] = process.argv.slice(2).map(Number), martini = new Martini(513);\n"
    "const heights = Float32Array.from(new Float64Array(new Uint8Array(fs.readFileSync('heights')).buffer));\n"
    "let quickest = Infinity;\n"
    "for (let i = 0; i < rounds; i++) {\n"
    "  const start = performance.now();\n"
    "  martini.createTile(heights).getMesh(error);\n"
    "  quickest = Math.min(quickest, performance.now() - start);\n"
    "}\n"
    "const out = fs.openSync('meshes', 'w'), tile = martini.createTile(heights);\n"
    "fs.writeSync(out, Float64Array.of(quickest));\n"
    "for (let i = 0; i < thresholds; i++) {\n"
    "  const {vertices, triangles} = tile.getMesh(error * (1 - i / 20));\n"
    "  const places = new Float32Array(vertices.length * 1.5);\n"
    "  for (let k = 0; k < vertices.length; k += 2)\n"
    "    places.set([vertices[k], vertices[k + 1], heights[vertices[k + 1] * 513 + vertices[k]]], k * 1.5);\n"
    "  fs.writeSync(out, Uint32Array.of(vertices.length / 2, triangles.length / 3));\n"
    "  fs.writeSync(out, places);\n"
    "  fs.writeSync(out, triangles.reverse());\n" /* they are clockwise */
    "}\n";

typedef struct martini_score {
    double ms, worst;
    size_t triangles;
    size_t triangles_within; /* at the highest threshold that keeps the bound; 0 if none does */
} martini_score;

static mesh_error measure(const double *heights, const float *vertices, const uint32_t *indices, size_t count) {
    return mesh_error_measure(&(true_ground){SIDE, SIDE, heights, NULL}, vertices, indices, count, 1);
}

static void score_martini(const uint8_t *next, const double *heights, double max_error, martini_score *out) {
    *out = (martini_score){.ms = *(const double *)next};
    next += sizeof(double);
    for (int i = 0; i < THRESHOLDS && !out->triangles_within; i++) {
        const uint32_t *counts = (const uint32_t *)next, *indices = counts + 2 + 3 * counts[0];
        mesh_error found = measure(heights, (const float *)(counts + 2), indices, counts[1]);
        double worst = found.miscovered ? INFINITY : found.worst;
        if (i == 0) out->worst = worst, out->triangles = counts[1];
        if (worst <= max_error) out->triangles_within = counts[1];
        next = (const uint8_t *)(indices + 3 * counts[1]);
    }
}

/* False where node or the package is missing. */
static bool run_martini(const double *heights, double max_error, martini_score *out) {
    fault unused;
    char line[100];
    snprintf(line, sizeof line, "node martini.js %g %d %d 2>/dev/null", max_error, ROUNDS, THRESHOLDS);
    bytes samples = {(const uint8_t *)heights, sizeof *heights * ACROSS * ACROSS};
    buffer meshes = {0};
    bool ran = file_write("martini.js", bytes_of_text(martini_script), FILE_REPLACE, &unused) == STATUS_OK &&
               file_write("heights", samples, FILE_REPLACE, &unused) == STATUS_OK && system(line) == 0 &&
               file_read("meshes", 256 * MIB, &meshes, &unused) == STATUS_OK;
    if (ran) score_martini(meshes.data, heights, max_error, out);
    buffer_free(&meshes);
    return ran;
}

/* The triangles of the coarsest grid, with any whole step, that keeps the bound. */
static size_t count_regular_grid(const double *heights, double max_error) {
    static float vertices[ACROSS * ACROSS][3];
    static uint32_t indices[SIDE * SIDE][6];
    for (uint32_t step = MAX_GRID_STEP; step > 1; step--) {
        uint32_t cells = (SIDE + step - 1) / step, across = cells + 1;
        for (uint32_t i = 0; i < across * across; i++) {
            uint32_t x = MIN(i % across * step, SIDE), y = MIN(i / across * step, SIDE);
            vertices[i][0] = (float)x, vertices[i][1] = (float)y, vertices[i][2] = (float)heights[y * ACROSS + x];
        }
        for (uint32_t i = 0; i < cells * cells; i++) {
            const uint32_t corners[] = {0, 1, across + 1, 0, across + 1, across};
            for (int k = 0; k < 6; k++) indices[i][k] = i / cells * across + i % cells + corners[k];
        }
        if (measure(heights, *vertices, *indices, 2 * cells * cells).worst <= max_error) return 2 * cells * cells;
    }
    return 2 * SIDE * SIDE;
}

static status measure_error(const char *name, const height_page *const *pages, const double *heights, double max_error,
                            fault *why) {
    ground_mesher *mesher = ground_mesher_create(SIDE);
    ground_mesh mesh = {0};
    double ms = INFINITY;
    for (int round = 0; round < ROUNDS; round++) { /* all that a collider's worker does */
        double start_s = clock_seconds();
        ground_mesher_load(mesher, pages);
        ground_mesher_build(mesher, max_error, &mesh);
        ground_mesh copy = ground_mesh_copy(&mesh);
        ms = MIN(ms, (clock_seconds() - start_s) * 1000);
        ground_mesh_free(&copy);
    }
    mesh_error found = measure(heights, *mesh.vertices, *mesh.triangles, mesh.triangle_count);
    printf("  %-8s %5.2f | %7zu %6.4f %5.2f | %7zu |", name, max_error, mesh.triangle_count, found.worst, ms,
           count_regular_grid(heights, max_error));
    martini_score other;
    if (run_martini(heights, max_error, &other)) {
        printf(" %7zu %6.3f %5.2f %12zu | %.1f\n", other.triangles, other.worst, other.ms, other.triangles_within,
               other.ms / ms);
    } else {
        printf(" needs node, with @mapbox/martini on NODE_PATH\n");
    }
    ground_mesh_free(&mesh);
    ground_mesher_destroy(mesher);
    if (found.worst <= max_error && !found.miscovered) return STATUS_OK;
    return FAIL(why, STATUS_INVALID, "the mesh of %s breaks its bound, or has gaps", name);
}

BENCHMARK(mesh) {
    static const double errors[] = {0.05, 0.25, 1};
    static double heights[ACROSS][ACROSS];
    if (!resident_ground_is_at_hand(context)) return STATUS_OK;
    printf("  %14s | %-20s | %-7s | %-33s | times\n", "", "Terrane", "grid", "Martini");
    printf("  %14s | %7s %6s %5s | %7s | %7s %6s %5s %12s | faster\n", "error, m", "tris", "worst", "ms", "tris",
           "tris", "worst", "ms", "within bound");
    status result = STATUS_OK;
    for (int model = 0; model < LIDAR_COUNT && result == STATUS_OK; model++) {
        resident_ground ground;
        TRY(resident_ground_open(context, model, SIDE / 2.0 + PAGE_SIDE, &ground, why));
        const height_page *pages[PAGES * PAGES];
        for (int i = 0; i < PAGES * PAGES; i++) {
            page_key key = {PAGE_HEIGHT, 0, i % PAGES - PAGES / 2, i / PAGES - PAGES / 2};
            pages[i] = page_table_find(&ground.client->pages, key)->heights;
        }
        for (int y = 0; y < ACROSS; y++) {
            for (int x = 0; x < ACROSS; x++)
                heights[y][x] = resident_ground_height(&ground, x - SIDE / 2.0, y - SIDE / 2.0);
        }
        for (size_t i = 0; i < COUNT_OF(errors) && result == STATUS_OK; i++) {
            result = measure_error(ground.name, pages, *heights, errors[i], why);
        }
        resident_ground_close(&ground);
    }
    return result;
}
