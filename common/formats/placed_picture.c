#include "formats/placed_picture.h"

#include "base/memory.h"
#include "base/numbers.h"
#include "formats/gdal_access.h"
#include "formats/grid_source.h"
#include "formats/map_crs.h"

#include <gdalwarper.h>
#include <string.h>

enum { RIM_PIXELS = 2, PROBES_A_SIDE = 33, PROBES = PROBES_A_SIDE * PROBES_A_SIDE };
enum { TO_MAP, TO_PIXELS };
#define WARP_ERROR_PIXELS 0.01

/* Empty where the other map reaches none of it. */
static area transform_area(void *transformer, int direction, area whole) {
    double x[PROBES], y[PROBES], z[PROBES] = {0};
    int is_found[PROBES] = {0};
    for (int i = 0; i < PROBES; i++) {
        int column = i % PROBES_A_SIDE, row = i / PROBES_A_SIDE;
        x[i] = whole.x0 + (whole.x1 - whole.x0) * column / (PROBES_A_SIDE - 1);
        y[i] = whole.y0 + (whole.y1 - whole.y0) * row / (PROBES_A_SIDE - 1);
    }
    GDALGenImgProjTransform(transformer, direction, PROBES, x, y, z, is_found);
    area reached = AREA_NONE;
    for (int i = 0; i < PROBES; i++) {
        if (is_found[i] && isfinite(x[i] + y[i])) reached = area_including(reached, x[i], y[i]);
    }
    return reached;
}

static void *create_transformer(const picture_grid *file, const picture_placement *placement, const double *onto) {
    return GDALCreateGenImgProjTransformer4(placement->is_same_map ? placement->stamp_crs : file->crs, file->transform,
                                            placement->stamp_crs, onto, NULL);
}

status picture_placement_find(const picture_grid *file, const raster_description *stamp, picture_placement *out,
                              fault *why) {
    *out = (picture_placement){0};
    TRY(map_crs_open_world(stamp->crs, &out->stamp_crs, why));
    out->is_same_map = !file->crs || OSRIsSame(file->crs, out->stamp_crs);
    out->transformer = create_transformer(file, out, (const double[]){0, 1, 0, 0, 0, 1});
    if (!out->transformer)
        return FAIL(why, STATUS_INVALID, "%s cannot be put on its stamp's map (%s)", file->name, gdal_reason());
    area over = stamp->info.width ? transform_area(out->transformer, TO_PIXELS, raster_extent(stamp))
                                  : (area){0, 0, file->width, file->height}; /* one without a size is the whole map */
    if (area_overlaps(over, (area){0, 0, file->width, file->height})) {
        out->window = (rect){(int32_t)clamp(floor(over.x0) - RIM_PIXELS, 0, file->width),
                             (int32_t)clamp(floor(over.y0) - RIM_PIXELS, 0, file->height),
                             (int32_t)clamp(ceil(over.x1) + RIM_PIXELS, 0, file->width),
                             (int32_t)clamp(ceil(over.y1) + RIM_PIXELS, 0, file->height)};
    }
    if (!rect_is_empty(out->window) || !file->crs) return STATUS_OK;
    return FAIL(why, STATUS_INVALID,
                "%s is georeferenced, and lies nowhere over its stamp; give one that does, or save it without its "
                "georeference to stretch it over the stamp",
                file->name);
}

void picture_placement_free(picture_placement *self) {
    if (self->transformer) GDALDestroyGenImgProjTransformer(self->transformer);
    OSRDestroySpatialReference(self->stamp_crs);
    *self = (picture_placement){0};
}

static bool keeps_lattice(const placed_picture *self) {
    const double *own = self->file.transform;
    return self->placement.is_same_map && own[2] == 0 && own[4] == 0;
}

/* North up, on the file's own lattice if it can be, and otherwise with square pixels of the same area. */
static status lay_out(placed_picture *self, raster_description *out, fault *why) {
    const rect window = self->placement.window;
    area box = transform_area(self->placement.transformer, TO_MAP, (area){window.x0, window.y0, window.x1, window.y1});
    double step_x = fabs(self->file.transform[1]), step_y = fabs(self->file.transform[5]);
    if (!keeps_lattice(self)) {
        double column = (window.x0 + window.x1) / 2.0, row = (window.y0 + window.y1) / 2.0;
        double x[3] = {column, column + 1, column}, y[3] = {row, row, row + 1};
        GDALGenImgProjTransform(self->placement.transformer, TO_MAP, 3, x, y, (double[3]){0}, (int[3]){0});
        double pixel_area = fabs((x[1] - x[0]) * (y[2] - y[0]) - (x[2] - x[0]) * (y[1] - y[0]));
        step_x = step_y = fmax(round(sqrt(pixel_area) * 1e4), 1) / 1e4;
    }
    double width = clamp(round((box.x1 - box.x0) / step_x), 2, INT32_MAX),
           height = clamp(round((box.y1 - box.y0) / step_y), 2, INT32_MAX);
    if (!isfinite(box.x0 + box.y1 + step_x))
        return FAIL(why, STATUS_INVALID, "%s cannot be put on its stamp's map", self->file.name);
    TRY(grid_source_check_size(self->file.name, (int64_t)width, (int64_t)height, why));
    memcpy(self->transform, (double[]){box.x0, step_x, 0, box.y1, 0, -step_y}, sizeof self->transform);
    out->info.width = (int32_t)width;
    out->info.height = (int32_t)height;
    raster_put_on_map(out, box.x0 + step_x / 2, box.y1 - step_y / 2, step_x, step_y);
    return STATUS_OK;
}

/* Every band is warped as plain data, since a splat map's alpha is a weight. */
static GDALDatasetH warp(placed_picture *self, const raster_info *info, bool is_smooth) {
    void *exact = create_transformer(&self->file, &self->placement, self->transform);
    if (!exact) return NULL;
    GDALWarpOptions *options = GDALCreateWarpOptions();
    options->hSrcDS = self->original;
    options->eResampleAlg = is_smooth ? GRA_Bilinear : GRA_NearestNeighbour;
    options->pfnTransformer = GDALApproxTransform;
    options->pTransformerArg = GDALCreateApproxTransformer(GDALGenImgProjTransform, exact, WARP_ERROR_PIXELS);
    GDALApproxTransformerOwnsSubtransformer(options->pTransformerArg, TRUE);
    GDALWarpInitDefaultBandMapping(options, MIN(GDALGetRasterCount(self->original), 4));
    GDALDatasetH warped = GDALCreateWarpedVRT(self->original, info->width, info->height, self->transform, options);
    GDALDestroyWarpOptions(options);
    return warped;
}

status placed_picture_open(placed_picture *self, picture_rows *picture, const raster_description *stamp, bool is_smooth,
                           raster_description *out, fault *why) {
    picture_grid *file = &self->file;
    *file = (picture_grid){picture->path, picture->width, picture->height, .crs = GDALGetSpatialRef(picture->dataset)};
    if (GDALGetGeoTransform(picture->dataset, file->transform) != CE_None) return STATUS_OK;
    if (file->crs && !OSRIsGeographic(file->crs) && !OSRIsProjected(file->crs)) file->crs = NULL;
    TRY(picture_placement_find(file, stamp, &self->placement, why));
    if (rect_is_empty(self->placement.window)) return STATUS_OK;
    TRY(lay_out(self, out, why));
    out->crs = stamp->crs;
    self->original = picture->dataset;
    is_smooth &= !keeps_lattice(self) && !GDALGetRasterColorTable(GDALGetRasterBand(self->original, 1));
    picture->dataset = warp(self, &out->info, is_smooth);
    if (!picture->dataset) return gdal_fail_as_damaged(picture->path, why);
    picture->width = out->info.width;
    picture->height = out->info.height;
    free(picture->samples), free(picture->rgba);
    picture->samples = memory_alloc((size_t)picture->width * 4, sizeof *picture->samples);
    picture->rgba = memory_alloc((size_t)picture->width, sizeof *picture->rgba);
    return STATUS_OK;
}

void placed_picture_trim_row(const placed_picture *self, picture_rows *picture) {
    if (!self->original || keeps_lattice(self)) return;
    size_t width = (size_t)picture->width;
    double *x = memory_alloc(3 * width, sizeof *x), *y = x + width;
    int *is_found = memory_alloc(width, sizeof *is_found);
    for (size_t i = 0; i < width; i++) {
        x[i] = self->transform[0] + ((double)i + 0.5) * self->transform[1];
        y[i] = self->transform[3] + (picture->rows_read - 0.5) * self->transform[5];
    }
    void *quick = GDALCreateApproxTransformer(GDALGenImgProjTransform, self->placement.transformer, WARP_ERROR_PIXELS);
    GDALApproxTransform(quick, TO_PIXELS, picture->width, x, y, y + width, is_found);
    GDALDestroyApproxTransformer(quick);
    for (size_t i = 0; i < width; i++) {
        if (!(is_found[i] && x[i] >= 0 && y[i] >= 0 && x[i] < self->file.width && y[i] < self->file.height))
            memset(picture->rgba[i], 0, sizeof *picture->rgba);
    }
    free(is_found), free(x);
}

void placed_picture_close(placed_picture *self) {
    picture_placement_free(&self->placement);
    if (self->original) GDALClose(self->original);
}
