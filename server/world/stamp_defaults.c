#include "world/stamp_defaults.h"

#include "mission/object_check.h"
#include "world/raster.h"

#include <math.h>
#include <string.h>

static void derive_text(object *stamp, const char *key, const char *text) {
    if (!object_find_field(stamp, key)) object_set_field(stamp, key, text)->derived = true;
}

static status derive_numbers(object *stamp, const char *key, const double *numbers, size_t count, fault *why) {
    if (object_find_field(stamp, key)) return STATUS_OK;
    double tidy[FIELD_MAX_NUMBERS];
    for (size_t i = 0; i < count; i++) tidy[i] = round(numbers[i] * 1e6) / 1e6;
    object_field *field = object_set_numbers(stamp, key, tidy, count);
    field->derived = true;
    if (object_check_field(stamp, key, field->text, why) == STATUS_OK) return STATUS_OK;
    fault_prefix(why, "by its file, ");
    return STATUS_INVALID;
}

static void derive_from_generator(object *stamp) {
    static const struct {
        const char *feature_size, *height_range;
    } own[GENERATOR_ERODED + 1] = {
        [GENERATOR_DUNES] = {"160", "0 20"},
        [GENERATOR_CRATER] = {NULL, "-90 30"},
        [GENERATOR_DETAIL] = {"32", "-2 2"},
    };
    int kind = object_value(stamp, "generator").choice;
    if (kind >= 0 && own[kind].feature_size) derive_text(stamp, "featureSize", own[kind].feature_size);
    if (kind >= 0 && own[kind].height_range) derive_text(stamp, "heightRange", own[kind].height_range);
}

static status place_on_map(object *stamp, object *ground, const raster_description *source, fault *why) {
    if (!*object_text(ground, "crs")) object_set_field(ground, "crs", source->crs);
    if (strcmp(object_text(ground, "crs"), source->crs) != 0) {
        if (object_find_field(stamp, "position")) return STATUS_OK;
        return FAIL(why, STATUS_INVALID, "the file of %s was read for another map than Ground.crs; set file= again",
                    object_get_label(stamp).text);
    }
    if (!*object_text(ground, "geoOrigin")) {
        field_value at = object_value(stamp, "position");
        object_set_numbers(ground, "geoOrigin",
                           (double[]){source->easting - at.numbers[0], source->northing - at.numbers[1]}, 2);
    }
    field_value origin = object_value(ground, "geoOrigin");
    const double position[] = {source->easting - origin.numbers[0], source->northing - origin.numbers[1], 0};
    return derive_numbers(stamp, "position", position, 3, why);
}

static status derive_from_raster(object *stamp, const raster_description *source, fault *why) {
    const raster_info *info = &source->info;
    const double size[] = {(info->width - 1) * source->spacing_x_m, (info->height - 1) * source->spacing_y_m};
    TRY(derive_numbers(stamp, "size", size, 2, why));
    if (info->bits > 0 && info->bits <= 8) derive_text(stamp, "deterrace", "1");
    if (source->range_low_m != source->range_high_m) {
        TRY(derive_numbers(stamp, "heightRange", (double[]){source->range_low_m, source->range_high_m}, 2, why));
    }
    if (info->meaning == SAMPLES_ARE_EITHER && !raster_holds_fractions(info)) derive_text(stamp, "heightRange", "0 1");
    if (*source->crs) derive_text(stamp, "blend", "replace");
    return STATUS_OK;
}

status stamp_derive_fields(object *stamp, object *ground, bool has_new_source, store *file, fault *why) {
    for (size_t i = stamp->fields.count; i-- > 0;) {
        const object_field *field = &stamp->fields.items[i];
        if (field->derived && (has_new_source || strcmp(field->key, "position") != 0))
            object_remove_field(stamp, field->key);
    }
    if (object_value(stamp, "blend").choice == BLEND_MULTIPLY) derive_text(stamp, "heightRange", "0 1");
    if (!*object_text(stamp, "file")) {
        derive_from_generator(stamp);
        return STATUS_OK;
    }
    buffer storage = {0};
    raster_description source = {.crs = ""};
    status result = raster_describe(file, &object_find_field(stamp, "file")->asset, &storage, &source, why);
    if (result == STATUS_OK) result = derive_from_raster(stamp, &source, why);
    if (result == STATUS_OK && *source.crs && (has_new_source || !object_find_field(stamp, "position"))) {
        result = place_on_map(stamp, ground, &source, why);
    }
    buffer_free(&storage);
    return result;
}
