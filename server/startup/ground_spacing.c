#include "startup/ground_spacing.h"

#include "base/log.h"
#include "base/numbers.h"
#include "compose/raster.h"
#include "mission/stamp_fields.h"

#include <math.h>
#include <string.h>

#define ON_SAMPLE_M 1e-3

/* A file's samples in the world. One of them lies at `at`. */
typedef struct lattice {
    double at[2], spacing_m[2];
    int32_t level; /* that keeps them */
} lattice;

static bool lies_on(const lattice *self, double spacing_m) {
    for (int axis = 0; axis < 2; axis++) {
        if (fabs(remainder(self->at[axis], spacing_m)) > ON_SAMPLE_M ||
            fabs(remainder(self->spacing_m[axis], spacing_m)) > ON_SAMPLE_M / 1000)
            return false;
    }
    return true;
}

/* Its level is 0 unless the object is ground from a fine file. */
static status read_lattice(const source_reading *self, const object *each, lattice *out) {
    *out = (lattice){.level = 0};
    const asset_hash *hash = object_is_stamp(each) ? object_asset(each, stamp_field_name(each, "file")) : NULL;
    if (!hash || !object_is_active(each)) return STATUS_OK;
    SCOPED(buffer) storage = {0};
    raster_description source = {.crs = ""};
    TRY(raster_describe(self->file, hash, &storage, &source, self->why));
    bool is_block = each->kind == CLASS_TERRAIN_BLOCK;
    if (!is_block && page_level_keeping(MIN(source.spacing_x_m, source.spacing_y_m)) == 0) return STATUS_OK;
    const int32_t cells[2] = {source.info.width - 1, source.info.height - 1};
    for (int axis = 0; axis < 2; axis++) {
        out->at[axis] = object_value(each, "position").numbers[axis];
        out->spacing_m[axis] =
            is_block ? object_number(each, "squareSize") : object_value(each, "size").numbers[axis] / cells[axis];
    }
    out->level = page_level_keeping(MIN(out->spacing_m[0], out->spacing_m[1]));
    /* Half-metre tiles often have their samples on the quarters. */
    if (out->level == -1 && !lies_on(out, 0.5) && lies_on(out, 0.25)) out->level = -2;
    return STATUS_OK;
}

static status find_finest(const source_reading *self, lattice *finest) {
    *finest = (lattice){.level = 0};
    for (const object *each = mission_next(&self->draft->read.objects->top); each; each = mission_next(each)) {
        lattice own;
        TRY(read_lattice(self, each, &own));
        if (own.level < finest->level) *finest = own;
    }
    return STATUS_OK;
}

status ground_spacing_align_origin(source_reading *self) {
    object *ground = self->defaults.ground;
    if (self->draft->earlier.objects || !*object_text(ground, "geoOrigin")) return STATUS_OK;
    lattice finest;
    TRY(find_finest(self, &finest));
    double spacing_m = page_spacing_m(finest.level);
    lattice moved = {{0, 0}, {finest.spacing_m[0], finest.spacing_m[1]}, finest.level};
    if (finest.level == 0 || lies_on(&finest, spacing_m) || !lies_on(&moved, spacing_m)) return STATUS_OK;
    field_value origin = object_value(ground, "geoOrigin");
    for (int axis = 0; axis < 2; axis++) origin.numbers[axis] += remainder(finest.at[axis], spacing_m);
    object_set_numbers(ground, "geoOrigin", origin.numbers, 2);
    for (object *each = mission_next(&ground->owner->top); each; each = mission_next(each)) {
        if (object_is_stamp(each)) TRY(derive_fields(&self->defaults, each, true, self->why));
    }
    return STATUS_OK;
}

static bool has_file(const mission *objects, const object *wanted) {
    const asset_hash *file = object_asset(wanted, stamp_field_name(wanted, "file"));
    for (const object *each = mission_next(&objects->top); each; each = mission_next(each)) {
        const asset_hash *own = each->kind == wanted->kind ? object_asset(each, stamp_field_name(each, "file")) : NULL;
        if (own && memcmp(own, file, sizeof *own) == 0) return true;
    }
    return false;
}

/* Only version 1.0 read a fine file and gave no spacing. */
static status keeps_a_metre(const source_reading *self, bool *out) {
    const mission *earlier = self->draft->upgrades ? NULL : self->draft->earlier.objects;
    *out = false;
    if (!earlier || object_find_field(mission_first(earlier, CLASS_TERRAIN), "spacing")) return STATUS_OK;
    for (const object *each = mission_next(&self->draft->read.objects->top); each && !*out; each = mission_next(each)) {
        lattice own;
        TRY(read_lattice(self, each, &own));
        *out = own.level < 0 && has_file(earlier, each);
    }
    return STATUS_OK;
}

status ground_spacing_choose(source_reading *self) {
    object *ground = mission_first(self->draft->read.objects, CLASS_TERRAIN);
    /* An export has the spacing of its world, which is a metre if it names none. */
    if (object_find_field(ground, "spacing") || *object_text(ground, "exported")) return STATUS_OK;
    lattice finest;
    bool is_kept = false;
    TRY(find_finest(self, &finest));
    if (finest.level == 0) return STATUS_OK;
    TRY(keeps_a_metre(self, &is_kept));
    double spacing_m = page_spacing_m(finest.level), own_m = MIN(finest.spacing_m[0], finest.spacing_m[1]);
    if (is_kept && self->follows_1_0)
        source_draft_note(self->draft, "the world keeps its spacing of 1 m; `set Ground.spacing %g` shows all of %s",
                          spacing_m, self->name);
    if (is_kept) return STATUS_OK;
    object_set_numbers(ground, "spacing", &spacing_m, 1);
    if (!self->draft->earlier.objects)
        log_line(LOG_INFO, "the ground's spacing is %g m, %s samples %.4g m apart", spacing_m,
                 lies_on(&finest, spacing_m) ? "which keeps" : "and it resamples", own_m);
    return STATUS_OK;
}
