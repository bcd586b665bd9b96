#include "formats/mapped_source.h"

#include "formats/joined_source.h"
#include "formats/map_crs.h"

void mapped_source_find_centre(const mapped_source *self, double *x, double *y) {
    const grid_source *source = self->source;
    int32_t column = source->info.width / 2, row = source->info.height / 2;
    *x = source->west + column * source->step_x;
    *y = source->north - row * source->step_y;
}

static status warp(mapped_source *self, const elevation_request *request, OGRSpatialReferenceH target, fault *why) {
    grid_source *source = self->source;
    self->source = NULL;
    return warped_source_open(source, target, request->lies_on_ground, &self->source, why);
}

/* Resamples only where it must: onto the world's map, or else onto one whose metres are true. */
static status choose_map(mapped_source *self, const elevation_request *request, OGRSpatialReferenceH world,
                         fault *why) {
    OGRSpatialReferenceH own = self->source->crs;
    if (world && (OSRIsSame(own, world) || !request->is_placed)) {
        buffer_print(&self->crs, "%s", request->world_crs);
        return OSRIsSame(own, world) ? STATUS_OK : warp(self, request, world, why);
    }
    double x, y;
    mapped_source_find_centre(self, &x, &y);
    if (!map_crs_is_true_at(own, x, y)) {
        OGRSpatialReferenceH local = map_crs_local(own, x, y);
        status result =
            local ? warp(self, request, local, why)
                  : FAIL(why, STATUS_INVALID, "%s claims a place that is not on the globe", self->source->name);
        OSRDestroySpatialReference(local);
        TRY(result);
    }
    if (!map_crs_name(self->source->crs, &self->crs)) self->crs.size = 0;
    return STATUS_OK;
}

static status put_on_map(mapped_source *self, const elevation_request *request, fault *why) {
    OGRSpatialReferenceH world = NULL;
    if (request->world_crs && *request->world_crs) TRY(map_crs_open_world(request->world_crs, &world, why));
    status result = choose_map(self, request, world, why);
    OSRDestroySpatialReference(world);
    return result;
}

status mapped_source_open(const path_list *paths, const elevation_request *request, mapped_source *out, fault *why) {
    TRY(joined_source_open(paths, request, &out->source, why));
    return out->source->crs ? put_on_map(out, request, why) : STATUS_OK;
}

void mapped_source_close(mapped_source *self) {
    grid_source_close(self->source);
    buffer_free(&self->crs);
    *self = (mapped_source){0};
}
