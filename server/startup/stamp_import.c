#include "startup/stamp_import.h"

#include "base/clock.h"
#include "base/log.h"
#include "base/memory.h"
#include "base/numbers.h"
#include "base/signals.h"
#include "formats/elevation_file.h"
#include "mission/object_check.h"
#include "world/raster_builder.h"

#include <math.h>

#define PROGRESS_INTERVAL_S 2.0

typedef struct import {
    const char *path;
    elevation_file *source;
    const elevation_facts *facts;
    bool range_given;
    float low, high;
    raster_info info;
} import;

static status copy_rows(import *self, raster_builder *builder, float *band, fault *why) {
    int32_t width = self->facts->width, height = self->facts->height;
    double reported_at = clock_seconds();
    for (int32_t row = 0; row < height; row += BLOCK_SIDE) {
        if (signals_stop_requested()) return FAIL(why, STATUS_INTERRUPTED, "stopped while reading %s", self->path);
        int32_t count = MIN(BLOCK_SIDE, height - row);
        TRY(elevation_file_read(self->source, row, count, band, why));
        for (size_t i = 0; i < (size_t)count * (size_t)width; i++) {
            self->low = band[i] < self->low ? band[i] : self->low;
            self->high = band[i] > self->high ? band[i] : self->high;
        }
        for (int32_t i = 0; i < count; i++) TRY(raster_builder_add_row(builder, band + (size_t)i * (size_t)width, why));
        if (clock_seconds() - reported_at < PROGRESS_INTERVAL_S) continue;
        reported_at = clock_seconds();
        log_line(LOG_INFO, "reading %s: %.0f %%", self->path, 100.0 * (row + count) / height);
    }
    if (self->low <= self->high) return STATUS_OK;
    return FAIL(why, STATUS_INVALID, "%s holds no heights: every sample is marked as no-data", self->path);
}

static status store_raster(import *self, store *file, asset_hash *hash, fault *why) {
    const elevation_facts *facts = self->facts;
    raster_builder *builder = NULL;
    TRY(raster_builder_create(file, facts->width, facts->height, &builder, why));
    float *band = memory_alloc((size_t)facts->width * BLOCK_SIDE, sizeof *band);
    status result = copy_rows(self, builder, band, why);
    bool near_unit_range = self->low >= -0.5f && self->high <= 1.5f;
    self->info = (raster_info){facts->width, facts->height, facts->scale, facts->offset,
                               facts->meaning == SAMPLES_ARE_FRACTIONS ||
                                   (facts->meaning == SAMPLES_ARE_EITHER && (near_unit_range || self->range_given))};
    if (result == STATUS_OK) result = raster_builder_finish(builder, &self->info, hash, why);
    free(band);
    raster_builder_destroy(builder);
    return result;
}

static status place_on_map(const import *self, object *stamp, fault *why) {
    const elevation_facts *facts = self->facts;
    object *ground = mission_first(stamp->owner, CLASS_TERRAIN);
    bool has_position = object_find_field(stamp, "position");
    if (facts->crs && !*object_text(ground, "crs")) object_set_field(ground, "crs", facts->crs);
    bool shares_map = facts->crs && elevation_same_crs(facts->crs, object_text(ground, "crs"));
    if (shares_map && !*object_text(ground, "geoOrigin")) {
        field_value at = object_value(stamp, "position");
        double origin[] = {facts->centre_easting - at.numbers[0], facts->centre_northing - at.numbers[1]};
        object_set_numbers(ground, "geoOrigin", origin, 2);
    }
    if (has_position || (!shares_map && !*object_text(ground, "crs"))) return STATUS_OK;
    if (!shares_map) {
        return FAIL(why, STATUS_UNSUPPORTED,
                    "%s is not in the world's projection; convert it with gdalwarp, or give the stamp a position",
                    self->path);
    }
    field_value origin = object_value(ground, "geoOrigin");
    double position[] = {facts->centre_easting - origin.numbers[0], facts->centre_northing - origin.numbers[1], 0};
    object_set_numbers(stamp, "position", position, 3);
    return object_check_field(stamp, "position", object_text(stamp, "position"), why);
}

static status fill_fields(const import *self, object *stamp, fault *why) {
    const elevation_facts *facts = self->facts;
    if (!object_find_field(stamp, "size")) {
        double size[] = {(facts->width - 1) * facts->spacing_x_m, (facts->height - 1) * facts->spacing_y_m};
        object_set_numbers(stamp, "size", size, 2);
        TRY(object_check_field(stamp, "size", object_text(stamp, "size"), why));
    }
    if (!facts->on_a_map) return STATUS_OK;
    if (!object_find_field(stamp, "blend")) object_set_field(stamp, "blend", "replace");
    return place_on_map(self, stamp, why);
}

static double in_metres(const import *self, const object *stamp, float sample) {
    double value = sample * self->info.scale + self->info.offset;
    field_value range = object_value(stamp, "heightRange");
    return self->info.is_fraction ? range.numbers[0] + value * (range.numbers[1] - range.numbers[0]) : value;
}

static double report(const import *self, const object *stamp) {
    const elevation_facts *facts = self->facts;
    double first = in_metres(self, stamp, self->low), last = in_metres(self, stamp, self->high);
    log_line(LOG_INFO, "read %s: %s, %d x %d samples, %.4g x %.4g m apart, heights %.2f to %.2f m%s%s%s", self->path,
             facts->format, facts->width, facts->height, facts->spacing_x_m, facts->spacing_y_m, MIN(first, last),
             MAX(first, last), self->info.is_fraction ? " (the file has no unit, so by heightRange)" : "",
             *facts->assumed ? "; " : "", facts->assumed);
    return MIN(first, last);
}

status stamp_import(store *file, object *stamp, const char *path, double *lowest_m, fault *why) {
import self = {.path = path, .range_given = object_find_field(stamp, "heightRange"), .low = INFINITY, .high = - INFINITY };
    TRY(elevation_file_open(path, &self.source, why));
    self.facts = elevation_file_facts(self.source);
    status result = fill_fields(&self, stamp, why);
    if (result == STATUS_OK) result = store_raster(&self, file, &object_find_field(stamp, "file")->asset, why);
    if (result == STATUS_OK) *lowest_m = report(&self, stamp);
    elevation_file_close(self.source);
    return result;
}
