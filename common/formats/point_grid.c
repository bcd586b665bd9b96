/* Finds the grid that a table's points lie on, and fills it. */
#include "formats/text_grid.h"

#include "base/bounds.h"
#include "base/memory.h"
#include "base/numbers.h"
#include "base/text.h"
#include "formats/gdal_access.h"
#include "formats/gdal_files.h"
#include "formats/map_crs.h"
#include "formats/point_table.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#define POINT_GRID_MAX_SAMPLES ((int64_t)WHOLE_IMAGE_MAX_SIDE * WHOLE_IMAGE_MAX_SIDE)
#define SAME_PLACE 2e-6 /* of the grid's side */
#define ROUNDING 0.3    /* of a step: how far a place that was written with few digits may be off */
enum { MAX_SAMPLES_A_POINT = 1000 };

/* The places that points take along one axis. The first `sorted` of them are in order, and differ. */
typedef struct axis {
    double *items;
    size_t count, capacity, sorted;
    double first, step;
    int64_t size;
} axis;

static int compare_numbers(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static void sort_places(axis *self, double tolerance) {
    if (self->count) qsort(self->items, self->count, sizeof *self->items, compare_numbers);
    double same = self->count ? tolerance * (self->items[self->count - 1] - self->items[0]) : 0;
    size_t kept = 0;
    for (size_t i = 0; i < self->count; i++) {
        if (!kept || self->items[i] - self->items[kept - 1] > same) self->items[kept++] = self->items[i];
    }
    self->count = self->sorted = kept;
}

/* False once there are more places than a grid can have. */
static bool add_place(axis *self, double place) {
    if (self->count && (place == self->items[self->count - 1] ||
                        bsearch(&place, self->items, self->sorted, sizeof place, compare_numbers)))
        return true;
    ARRAY_PUSH(self, place);
    if (self->count > 2 * self->sorted + 64) sort_places(self, 0);
    return self->sorted <= (size_t)4 * RASTER_MAX_SIDE;
}

/* The usual gap between places is about one step. Their whole span then gives it exactly. */
static bool find_step(axis *self) {
    sort_places(self, SAME_PLACE);
    if (self->count < 2) return false;
    size_t count = self->count - 1;
    double *gaps = memory_alloc(count, sizeof *gaps), usual = 0, near_count = 0, steps = 0;
    for (size_t i = 0; i < count; i++) gaps[i] = self->items[i + 1] - self->items[i];
    qsort(gaps, count, sizeof *gaps, compare_numbers);
    for (size_t i = 0; i < count && gaps[i] < 1.6 * gaps[count / 4]; i++) usual += gaps[i], near_count++;
    for (size_t i = 0; i < count; i++) steps += round(gaps[i] / (usual / near_count));
    free(gaps);
    self->first = self->items[0];
    self->step = (self->items[count] - self->first) / steps;
    bool is_even = steps >= 1 && steps < 1e9;
    for (size_t i = 0; i <= count && is_even; i++)
        is_even = fabs(remainder(self->items[i] - self->first, self->step)) < ROUNDING * self->step;
    self->size = is_even ? (int64_t)steps + 1 : 0;
    return is_even;
}

static status refuse_scattered(const char *path, fault *why) {
    return FAIL(why, STATUS_UNSUPPORTED,
                "the points in %s lie on no regular grid; name its columns x, y and z in a first line, or grid "
                "scattered points with gdal_grid",
                path);
}

static status find_axes(point_table *table, const char *path, axis axes[2], fault *why) {
    int64_t count = 0;
    for (double point[3];; count++) {
        bool is_there;
        TRY(point_table_next(table, point, &is_there));
        if (!is_there) break;
        if (!add_place(&axes[0], point[0]) || !add_place(&axes[1], point[1])) return refuse_scattered(path, why);
    }
    if (!find_step(&axes[0]) || !find_step(&axes[1]) || axes[0].size * axes[1].size > count * MAX_SAMPLES_A_POINT)
        return refuse_scattered(path, why);
    TRY(grid_source_check_size(path, axes[0].size, axes[1].size, why));
    if (axes[0].size * axes[1].size <= POINT_GRID_MAX_SAMPLES) return STATUS_OK;
    return FAIL(why, STATUS_LIMIT, "%s spans more than the %" PRId64 " samples that a text grid may have; split it",
                path, POINT_GRID_MAX_SAMPLES);
}

static int64_t index_on(const axis *self, double place) {
    return (int64_t)clamp(round((place - self->first) / self->step), 0, (double)self->size - 1);
}

/* Scattered points with rounded places also fit a grid, but few of them have a neighbour on it. */
static bool is_dense(const float *samples, int64_t width, int64_t height) {
    int64_t count = 0, east = 0, south = 0;
    for (int64_t i = 0; i < width * height; i++) {
        if (isnan(samples[i])) continue;
        count++;
        east += i % width + 1 == width || !isnan(samples[i + 1]);
        south += i / width + 1 == height || !isnan(samples[i + width]);
    }
    return 2 * MIN(east, south) >= count;
}

static status fill(point_table *table, const char *path, const axis axes[2], float *samples, fault *why) {
    int64_t width = axes[0].size, height = axes[1].size;
    for (int64_t i = 0; i < width * height; i++) samples[i] = NAN;
    point_table_rewind(table);
    for (double point[3];;) {
        bool is_there;
        TRY(point_table_next(table, point, &is_there));
        if (!is_there) break;
        float *sample = samples + (height - 1 - index_on(&axes[1], point[1])) * width + index_on(&axes[0], point[0]);
        float z = isnan(point[2]) ? -INFINITY : (float)clamp(point[2], -1e30, 1e30);
        if (isfinite(*sample) && isfinite(z) && *sample != z) {
            return point_table_refuse(table, "this place had another height before; remove one of the two lines");
        }
        if (!isfinite(*sample)) *sample = z;
    }
    return is_dense(samples, width, height) ? STATUS_OK : refuse_scattered(path, why);
}

static bool may_be_on_utm(const char *path) {
    SCOPED_MEMORY char *prj = gdal_files_find_sidecar(path, "prj");
    if (!prj) return true;
    SCOPED(buffer) text = {0};
    gdal_files_read_text(prj, &text, &(fault){{0}});
    buffer_text(&text)[strcspn(buffer_text(&text), "\n")] = '\0';
    OGRSpatialReferenceH crs = map_crs_open(buffer_text(&text));
    bool is_utm = crs ? OSRGetUTMZone(crs, NULL) : text_contains(buffer_text(&text), "UTM");
    OSRDestroySpatialReference(crs);
    return is_utm;
}

/* Surveyors often write the northing first. The same numbers may be feet of a state plane, so the user must say. */
static status check_order(const char *path, const axis axes[2], gdal_claims *claims, fault *why) {
    double x = axes[0].first, y = axes[1].first;
    bool fits_degrees = fabs(x) <= 90 && fabs(y) > 90 && fabs(y) <= 360 && axes[0].step < 0.01;
    if (fits_degrees || (x > 1e6 && x < 1e7 && y > 1e5 && y < 9e5 && may_be_on_utm(path))) {
        return FAIL(why, STATUS_INVALID,
                    "%s is ambiguous: its northing may come first; name its columns in a first line, as \"y x z\" or "
                    "\"x y z\"",
                    path);
    }
    snprintf(claims->note, sizeof claims->note, "no header, so x taken to come before y");
    return STATUS_OK;
}

static status read_points(point_table *table, const char *path, GDALDatasetH *out, gdal_claims *claims, fault *why) {
    axis axes[2] = {{0}};
    point_table_rewind(table);
    status result = find_axes(table, path, axes, why);
    free(axes[0].items);
    free(axes[1].items);
    TRY(result);
    if (point_table_assumes_order(table)) TRY(check_order(path, axes, claims, why));
    int width = (int)axes[0].size, height = (int)axes[1].size;
    GDALDatasetH dataset = GDALCreate(GDALGetDriverByName("MEM"), "", width, height, 1, GDT_Float32, NULL);
    if (!dataset) abort(); /* only memory can run out */
    result = fill(table, path, axes, GDALGetInternalHandle(dataset, "MEMORY1"), why);
    if (result == STATUS_OK)
        *out = dataset;
    else
        GDALClose(dataset);
    double step_x = axes[0].step, step_y = axes[1].step;
    claims->has_transform = point_table_has_places(table);
    memcpy(claims->transform,
           (double[]){axes[0].first - step_x / 2, step_x, 0, axes[1].first + (height - 0.5) * step_y, 0, -step_y},
           sizeof claims->transform);
    return result;
}

bool point_grid_is_file(const char *path) {
    point_table *table = NULL;
    fault why;
    bool is_table = point_table_open(path, TEXT_GRID_PROBED_BYTES, &table, &why) == STATUS_OK;
    if (is_table) point_table_close(table, STATUS_OK);
    return is_table;
}

status point_grid_open(const char *path, const char *column, GDALDatasetH *out, gdal_claims *claims, fault *why) {
    point_table *table = NULL;
    TRY(point_table_open(path, UINT64_MAX, &table, why));
    gdal_start();
    claims->format = "text grid";
    status result = point_table_choose_columns(table, column, claims);
    if (result != STATUS_OK) return point_table_close(table, result);
    result = read_points(table, path, out, claims, why);
    /* The fault of the usual order is the one to tell. */
    fault first = *why;
    if (result != STATUS_OK && point_table_try_other_columns(table)) {
        if (read_points(table, path, out, claims, why) == STATUS_OK) result = STATUS_OK;
        *why = first;
    }
    return point_table_close(table, result);
}
