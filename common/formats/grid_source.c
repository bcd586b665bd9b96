#include "formats/grid_source.h"

#include "base/bounds.h"
#include "base/memory.h"
#include "base/numbers.h"
#include "base/text.h"
#include "formats/map_crs.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

#define LATTICE_TOLERANCE 0.02 /* of a sample */

void *grid_source_create(size_t size, const char *name, const char *format, grid_reader *read,
                         void (*release)(grid_source *self)) {
    grid_source *self = memory_alloc(1, size);
    *self = (grid_source){read,        release,    .name = memory_copy_text(name), .format = format, .info.scale = 1,
                          .step_x = 1, .step_y = 1};
    return self;
}

void grid_source_inherit(grid_source *self, const grid_source *other) {
    grid_source own = *self;
    *self = *other;
    self->read = own.read;
    self->release = own.release;
    self->inner = own.inner;
    self->name = own.name;
    self->notes = own.notes;
    buffer_append(&self->notes, other->notes.data, other->notes.size);
    self->crs = other->crs ? OSRClone(other->crs) : NULL;
}

void *grid_source_wrap(size_t size, grid_source *inner, grid_reader *read, void (*release)(grid_source *self)) {
    grid_source *self = grid_source_create(size, inner->name, inner->format, read, release);
    self->inner = inner;
    grid_source_inherit(self, inner);
    return self;
}

void grid_source_note(grid_source *self, const char *format, ...) {
    char note[256];
    TEXT_FROM_FORMAT(note, format);
    buffer_print(&self->notes, "; %s", note);
}

void grid_source_merge_notes(grid_source *self, const grid_source *inner) {
    SCOPED(buffer) notes = {0};
    buffer_append(&notes, inner->notes.data, inner->notes.size);
    for (char *note = buffer_text(&notes), *end; *note; note = end) {
        end = strstr(note + 1, "; ");
        char kept = *(end = end ? end : note + strlen(note));
        *end = '\0';
        if (!strstr(buffer_text(&self->notes), note)) buffer_print(&self->notes, "%s", note);
        *end = kept;
    }
}

status grid_source_check_size(const char *name, int64_t width, int64_t height, fault *why) {
    if (width < 2 || height < 2) {
        return FAIL(why, STATUS_INVALID, "%s is too small: a heightmap needs at least 2 x 2 samples", name);
    }
    if (width <= RASTER_MAX_SIDE && height <= RASTER_MAX_SIDE && width * height <= RASTER_MAX_SAMPLES) return STATUS_OK;
    return FAIL(why, STATUS_LIMIT,
                "%s has %" PRId64 " x %" PRId64 " samples, and the limit is %d a side and %" PRId64 " in all; split it",
                name, width, height, RASTER_MAX_SIDE, RASTER_MAX_SAMPLES);
}

void grid_source_close(grid_source *self) {
    if (!self) return;
    if (self->release) self->release(self);
    grid_source_close(self->inner);
    OSRDestroySpatialReference(self->crs);
    buffer_free(&self->notes);
    free(self->name);
    free(self);
}

status grid_source_finish(grid_source *self, status result, grid_source **out) {
    if (result == STATUS_OK)
        *out = self;
    else
        grid_source_close(self);
    return result;
}

/* On a sphere of radius 1. */
static bool find_direction(const grid_source *self, double out[3]) {
    double x = self->west + self->info.width * self->step_x / 2, y = self->north - self->info.height * self->step_y / 2;
    if (!self->crs || !(OSRIsGeographic(self->crs) || map_crs_convert(self->crs, true, 1, &x, &y))) return false;
    out[0] = cos(y * RADIANS_PER_DEGREE) * cos(x * RADIANS_PER_DEGREE);
    out[1] = cos(y * RADIANS_PER_DEGREE) * sin(x * RADIANS_PER_DEGREE);
    out[2] = sin(y * RADIANS_PER_DEGREE);
    return true;
}

status grid_source_check_near(const grid_source *first, const grid_source *second, fault *why) {
    static const double earth_radius_m = 6371e3;
    double a[3], b[3];
    if (!find_direction(first, a) || !find_direction(second, b)) return STATUS_OK;
    double apart_m = earth_radius_m * acos(clamp(a[0] * b[0] + a[1] * b[1] + a[2] * b[2], -1, 1));
    if (apart_m <= 2 * hypot(WORLD_EXTENT_M, WORLD_EXTENT_M)) return STATUS_OK;
    return FAIL(why, STATUS_INVALID, "%s lies %.0f km from %s, too far for one world; leave one of them out",
                second->name, apart_m / 1000, first->name);
}

bool grid_source_aligns(const grid_source *first, const grid_source *second, int64_t *column, int64_t *row) {
    if (!first->has_layout || !second->has_layout || !first->crs != !second->crs) return false;
    double east = second->west - first->west;
    if (first->crs && OSRIsGeographic(first->crs) && fabs(east) > 180) east = remainder(east, 360);
    double x = east / first->step_x, y = (first->north - second->north) / first->step_y;
    double drift = fmax(fabs(second->step_x / first->step_x - 1) * second->info.width,
                        fabs(second->step_y / first->step_y - 1) * second->info.height);
    if (!(fmax(drift, fmax(fabs(x - round(x)), fabs(y - round(y)))) < LATTICE_TOLERANCE && fabs(x) + fabs(y) < 1e12)) {
        return false;
    }
    *column = llround(x);
    *row = llround(y);
    return !first->crs || OSRIsSame(first->crs, second->crs);
}

double samples_roughness(const float *first, const float *second, size_t count) {
    double mean = 0, spread = 0, steps = 0, present = 0;
    for (size_t i = 0; i < count; i++) {
        if (!isnan(first[i] + second[i])) mean += (double)first[i] + second[i], present += 2;
    }
    for (size_t i = 0; i < count; i++) {
        if (isnan(first[i] + second[i])) continue;
        spread += (fabs(first[i] - mean / present) + fabs(second[i] - mean / present)) / 2;
        steps += fabs((double)first[i] - second[i]);
    }
    return spread > 0 ? steps / spread : 0;
}
