#include "formats/file_comparison.h"

#include "base/memory.h"
#include "base/numbers.h"
#include "formats/mosaic_source.h"
#include "formats/resampler.h"

enum { PROBES_A_SIDE = 24, PROBES = PROBES_A_SIDE * PROBES_A_SIDE, FEW_VALUES = 24, COMPARED_ROWS = 16 };

#define SAME_HEIGHT_M 0.005
#define STRONG_CORRELATION 0.85

typedef enum measure { VALUE, NEIGHBOUR, EASTWARD, SOUTHWARD, STEEPNESS, MEASURE_COUNT } measure;

/* Of one file, at the places where both have data. */
typedef struct probes {
    size_t count;
    float of[MEASURE_COUNT][PROBES];
} probes;

static double metres_of(const grid_source *source, float sample) {
    return sample * source->info.scale + source->info.offset;
}

/* Writes the entry at `count`, with NaN for a steepness if data is missing there. */
static status probe(grid_source *source, const double place[2], probes *out, fault *why) {
    int32_t width = source->info.width, height = source->info.height;
    out->of[STEEPNESS][out->count] = NAN;
    if (!(place[0] > -1 && place[0] < width && place[1] > -1 && place[1] < height)) return STATUS_OK;
    int32_t x = (int32_t)clamp(round(place[0]), 0, width - 1), y = (int32_t)clamp(round(place[1]), 0, height - 1);
    rect window = rect_intersection((rect){x - 1, y - 1, x + 2, y + 2}, (rect){0, 0, width, height});
    float samples[9];
    TRY(source->read(source, window, samples, why));
    double value = metres_of(source, samples[rect_index(window, x, y)]),
           west = metres_of(source, samples[rect_index(window, window.x0, y)]),
           east = metres_of(source, samples[rect_index(window, window.x1 - 1, y)]),
           north = metres_of(source, samples[rect_index(window, x, window.y0)]),
           south = metres_of(source, samples[rect_index(window, x, window.y1 - 1)]);
    const double found[] = {value, east, east - west, south - north, hypot(east - west, south - north) + 0 * value};
    for (int i = 0; i < MEASURE_COUNT; i++) out->of[i][out->count] = (float)found[i];
    return STATUS_OK;
}

/* `present` gets the number of places where each has data. */
static status probe_both(grid_source *const files[2], probes out[2], size_t present[2], fault *why) {
    resampler *way =
        mosaic_source_is_placed(files[0]) ? resampler_create(files[0], files[1], (resampler_rim){0}) : NULL;
    status result = STATUS_OK;
    for (int i = 0; i < PROBES && result == STATUS_OK; i++) {
        int column = i % PROBES_A_SIDE, row = i / PROBES_A_SIDE;
        double places[2][2], on_map[2] = {NAN, NAN};
        for (int n = 0; n < 2; n++) {
            places[n][0] = floor((column + 0.5) / PROBES_A_SIDE * files[n]->info.width);
            places[n][1] = floor((row + 0.5) / PROBES_A_SIDE * files[n]->info.height);
        }
        if (way) resampler_project(way, places[0][0], places[0][1], on_map);
        if (way) grid_source_from_map(files[1], on_map[0], on_map[1], places[1]);
        bool both_have_data = true;
        for (int n = 0; n < 2 && result == STATUS_OK; n++) {
            result = probe(files[n], places[n], &out[n], why);
            bool has_data = !isnan(out[n].of[STEEPNESS][out[n].count]);
            present[n] += has_data, both_have_data &= has_data;
        }
        out[1].count = out[0].count += both_have_data;
    }
    resampler_destroy(way);
    return result;
}

static double mean_of(const float *values, size_t count) {
    double sum = 0;
    for (size_t i = 0; i < count; i++) sum += values[i];
    return sum / (double)count;
}

static double covariance(const float *a, const float *b, size_t count) {
    double mean_a = mean_of(a, count), mean_b = mean_of(b, count), sum = 0;
    for (size_t i = 0; i < count; i++) sum += (a[i] - mean_a) * (b[i] - mean_b);
    return sum / (double)count;
}

static double correlation(const float *a, const float *b, size_t count) {
    double spread = sqrt(covariance(a, a, count) * covariance(b, b, count));
    return spread > 0 ? covariance(a, b, count) / spread : 0;
}

static double follows_steepness(const probes *map, const probes *ground) {
    return fabs(correlation(map->of[VALUE], ground->of[STEEPNESS], map->count));
}

/* The multiple correlation with the two gradients, which is high for light from any side. */
static double follows_light(const probes *map, const probes *ground) {
    double x = correlation(map->of[VALUE], ground->of[EASTWARD], map->count),
           y = correlation(map->of[VALUE], ground->of[SOUTHWARD], map->count),
           between = correlation(ground->of[EASTWARD], ground->of[SOUTHWARD], map->count);
    bool is_brightness = true;
    for (size_t i = 0; i < map->count; i++) is_brightness &= map->of[VALUE][i] >= 0 && map->of[VALUE][i] <= 255;
    return is_brightness ? sqrt(fmax(x * x + y * y - 2 * x * y * between, 0) / fmax(1 - between * between, 1e-6)) : 0;
}

/* The mean cosine between the map's values, as compass degrees, and the way that the ground falls. */
static double follows_aspect(const probes *map, const probes *ground) {
    double sum = 0;
    for (size_t i = 0; i < map->count; i++)
        sum += cos(map->of[VALUE][i] * RADIANS_PER_DEGREE -
                   atan2(-(double)ground->of[EASTWARD][i], (double)ground->of[SOUTHWARD][i]));
    return sum / (double)map->count;
}

static size_t count_values(const probes *self) {
    size_t distinct = 0;
    for (size_t i = 0; i < self->count; i++) {
        size_t earlier = 0;
        while (self->of[VALUE][earlier] != self->of[VALUE][i]) earlier++;
        distinct += earlier == i;
    }
    return distinct;
}

static double roughness_of(const probes *self) {
    return samples_roughness(self->of[VALUE], self->of[NEIGHBOUR], self->count);
}

static const char *find_what(const probes *map, const probes *ground) {
    if (follows_steepness(map, ground) > fmax(STRONG_CORRELATION, follows_steepness(ground, map) + 0.1))
        return "a slope map";
    if (follows_light(map, ground) > fmax(STRONG_CORRELATION, follows_light(ground, map) + 0.1)) return "a hillshade";
    if (follows_aspect(map, ground) > fmax(STRONG_CORRELATION, follows_aspect(ground, map) + 0.1))
        return "a map of the ground's shape";
    size_t values = count_values(map);
    if (values <= FEW_VALUES && count_values(ground) > 4 * MAX(values, FEW_VALUES)) return "a mask or a count";
    return roughness_of(map) > 0.8 && roughness_of(ground) < 0.3 ? "too rough to be ground" : NULL;
}

/* Forests and datums part two surveys by tens of metres, which is little beside the heights of hills. */
static bool agree(const probes both[2]) {
    size_t count = both->count;
    const float *a = both[0].of[VALUE], *b = both[1].of[VALUE];
    double apart = 0;
    for (size_t i = 0; i < count; i++) apart += fabs((double)a[i] - b[i]) / (double)count;
    double spread = sqrt(fmin(covariance(a, a, count), covariance(b, b, count)));
    return apart <= fmax(0.3 * spread, 0.05 * fabs(mean_of(a, count)));
}

static status compare_all(grid_source *const files[2], bool *are_equal, fault *why) {
    int32_t width = files[0]->info.width, height = files[0]->info.height;
    size_t most = (size_t)width * COMPARED_ROWS;
    SCOPED_MEMORY float *samples = memory_alloc(2 * most, sizeof *samples);
    double tolerance = files[0]->info.meaning == SAMPLES_ARE_METRES ? SAME_HEIGHT_M : 1e-5;
    for (int32_t y = 0; y < height && *are_equal; y += COMPARED_ROWS) {
        rect band = {0, y, width, MIN(y + COMPARED_ROWS, height)};
        for (size_t n = 0; n < 2; n++) TRY(files[n]->read(files[n], band, samples + n * most, why));
        for (size_t i = 0; i < rect_count(band); i++) {
            double a = metres_of(files[0], samples[i]), b = metres_of(files[1], samples[most + i]);
            *are_equal &= fabs(a - b) <= tolerance || (isnan(a) && isnan(b));
        }
    }
    return STATUS_OK;
}

static bool have_one_grid(grid_source *const files[2]) {
    int64_t column = 0, row = 0;
    bool is_aligned = !mosaic_source_is_placed(files[0]) || grid_source_aligns(files[0], files[1], &column, &row);
    return is_aligned && !column && !row && files[0]->info.width == files[1]->info.width &&
           files[0]->info.height == files[1]->info.height;
}

static status compare(grid_source *const files[2], probes both[2], file_comparison *out, fault *why) {
    size_t present[2] = {0};
    TRY(probe_both(files, both, present, why));
    *out = (file_comparison){.share_ground = 2 * both->count > MIN(present[0], present[1]),
                             .are_equal = have_one_grid(files)};
    TRY(compare_all(files, &out->are_equal, why));
    if (!out->share_ground) return STATUS_OK;
    out->agree = agree(both);
    out->rise_together = correlation(both[0].of[VALUE], both[1].of[VALUE], both->count) > STRONG_CORRELATION;
    for (int i = 0; i < 2 && !out->agree && !out->rise_together; i++)
        out->shown_to_be[i] = find_what(&both[i], &both[!i]);
    return STATUS_OK;
}

status file_comparison_make(const char *const paths[2], const elevation_request *request, file_comparison *out,
                            fault *why) {
    grid_source *files[2] = {NULL, NULL};
    SCOPED_MEMORY probes *both = memory_alloc(2, sizeof *both);
    status result = STATUS_OK;
    for (int i = 0; i < 2 && result == STATUS_OK; i++)
        result = mosaic_source_open_piece(paths[i], request, &files[i], why);
    if (result == STATUS_OK) result = compare(files, both, out, why);
    grid_source_close(files[0]), grid_source_close(files[1]);
    return result;
}
