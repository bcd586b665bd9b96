#include "measures/mesh_error.h"

#include "base/memory.h"
#include "base/numbers.h"

#include <math.h>
#include <string.h>

static double true_height(const true_ground *ground, double x, double y) {
    int column = MIN((int)x, ground->width - 1), row = MIN((int)y, ground->height - 1);
    const double *south = ground->heights + row * (ground->width + 1) + column, *north = south + ground->width + 1;
    double u = x - column, v = y - row;
    return (1 - MAX(u, v)) * south[0] + MIN(u, v) * north[1] + fabs(u - v) * (u > v ? south[1] : north[0]);
}

static double left_of(const float *from, const float *to, double x, double y) {
    return (to[0] - from[0]) * (y - from[1]) - (to[1] - from[1]) * (x - from[0]);
}

/* Returns the worst error on the triangle, and counts it at the lattice points that it holds. Those are nudged off any
 * edge for that. */
static double scan_triangle(const true_ground *ground, const float *const corners[3], int per_metre, uint8_t *covers) {
    const float *a = corners[0], *b = corners[1], *c = corners[2];
    double whole = left_of(a, b, c[0], c[1]), worst = 0;
    int low[2], high[2];
    for (int k = 0; k < 2; k++) {
        low[k] = (int)MIN(MIN(a[k], b[k]), c[k]) * per_metre;
        high[k] = (int)MAX(MAX(a[k], b[k]), c[k]) * per_metre;
    }
    if (MIN(low[0], low[1]) < 0 || high[0] > ground->width * per_metre || high[1] > ground->height * per_metre)
        return INFINITY;
    for (int j = low[1]; j <= high[1] && whole > 0; j++) {
        for (int i = low[0]; i <= high[0]; i++) {
            double x = (double)i / per_metre, y = (double)j / per_metre, off_x = x + 0.0101, off_y = y + 0.00317;
            double wa = left_of(b, c, x, y), wb = left_of(c, a, x, y), wc = left_of(a, b, x, y);
            if (wa >= 0 && wb >= 0 && wc >= 0)
                worst = fmax(worst, fabs((wa * a[2] + wb * b[2] + wc * c[2]) / whole - true_height(ground, x, y)));
            if (left_of(b, c, off_x, off_y) > 0 && left_of(c, a, off_x, off_y) > 0 && left_of(a, b, off_x, off_y) > 0)
                covers[j * ground->width * per_metre + i]++;
        }
    }
    return worst;
}

typedef struct edge {
    float ends[2][3];
} edge;

static int compare_edges(const void *a, const void *b) {
    return memcmp(a, b, sizeof(edge));
}

/* By position, bit for bit, so that it also serves meshes that share no indices. */
static double measure_open_edges(const float *vertices, const uint32_t *indices, size_t count) {
    edge *edges = memory_alloc(count, sizeof *edges);
    for (size_t i = 0; i < count; i++) {
        memcpy(edges[i].ends[0], vertices + 3 * indices[i], sizeof *edges->ends);
        memcpy(edges[i].ends[1], vertices + 3 * indices[i % 3 == 2 ? i - 2 : i + 1], sizeof *edges->ends);
    }
    qsort(edges, count, sizeof *edges, compare_edges);
    double length = 0;
    for (size_t i = 0; i < count; i++) {
        const float *from = edges[i].ends[0], *to = edges[i].ends[1];
        edge back = {{{to[0], to[1], to[2]}, {from[0], from[1], from[2]}}};
        if (!bsearch(&back, edges, count, sizeof *edges, compare_edges))
            length += hypotf(to[0] - from[0], to[1] - from[1]);
    }
    free(edges);
    return length;
}

mesh_error mesh_error_measure(const true_ground *ground, const float *vertices, const uint32_t *indices,
                              size_t triangle_count, int per_metre) {
    int columns = ground->width * per_metre, rows = ground->height * per_metre;
    uint8_t *covers = memory_alloc((size_t)columns * (size_t)rows, 1);
    mesh_error found = {0};
    for (const uint32_t *each = indices; each < indices + 3 * triangle_count; each += 3) {
        const float *corners[] = {vertices + 3 * each[0], vertices + 3 * each[1], vertices + 3 * each[2]};
        found.worst = fmax(found.worst, scan_triangle(ground, corners, per_metre, covers));
    }
    for (int i = 0; i < columns * rows; i++) {
        bool is_hole =
            ground->holes && ground->holes[i / columns / per_metre * (ground->width + 1) + i % columns / per_metre];
        found.miscovered += covers[i] != !is_hole;
    }
    free(covers);
    if (per_metre > 1) found.open_length = measure_open_edges(vertices, indices, 3 * triangle_count);
    return found;
}
