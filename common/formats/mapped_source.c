#include "formats/mapped_source.h"

#include "formats/joined_source.h"
#include "formats/map_crs.h"

#include <math.h>

/* Another reading of a world file must bring it this many times nearer to the world's origin. */
#define CLEARLY_NEARER 10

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

static double distance_from_origin(const elevation_request *request, double x, double y) {
    return hypot(x - request->world_origin[0], y - request->world_origin[1]);
}

/* A world file names no map. People mean that of their heights, though the world may have turned its feet into metres,
 * or that of the web map that they saved the picture from. */
static void guess_map(mapped_source *self, const elevation_request *request, OGRSpatialReferenceH world) {
    grid_source *source = self->source;
    double x, y, foot_m = map_crs_former_foot_m(world);
    mapped_source_find_centre(self, &x, &y);
    double within_m = distance_from_origin(request, x, y) / CLEARLY_NEARER;
    if (foot_m > 0 && distance_from_origin(request, x * foot_m, y * foot_m) < within_m) {
        source->west *= foot_m, source->north *= foot_m, source->step_x *= foot_m, source->step_y *= foot_m;
        grid_source_note(source, "its coordinates taken as feet, like those of the heights");
        return;
    }
    OGRSpatialReferenceH web = map_crs_open("EPSG:3857");
    if (web && map_crs_convert(web, true, 1, &x, &y) && map_crs_convert(world, false, 1, &x, &y) &&
        distance_from_origin(request, x, y) < within_m) {
        source->crs = web;
        grid_source_note(source, "it names no map, but lies here on Web Mercator");
        return;
    }
    OSRDestroySpatialReference(web);
}

static status put_on_map(mapped_source *self, const elevation_request *request, fault *why) {
    OGRSpatialReferenceH world = NULL;
    if (request->world_crs && *request->world_crs) TRY(map_crs_open_world(request->world_crs, &world, why));
    if (world && !self->source->crs) guess_map(self, request, world);
    status result = self->source->crs ? choose_map(self, request, world, why) : STATUS_OK;
    OSRDestroySpatialReference(world);
    return result;
}

status mapped_source_open(const path_list *paths, const elevation_request *request, mapped_source *out, fault *why) {
    TRY(joined_source_open(paths, request, &out->source, why));
    bool has_world_file = request->is_photo && out->source->has_layout && !request->is_placed;
    return out->source->crs || has_world_file ? put_on_map(out, request, why) : STATUS_OK;
}

void mapped_source_close(mapped_source *self) {
    grid_source_close(self->source);
    buffer_free(&self->crs);
    *self = (mapped_source){0};
}
