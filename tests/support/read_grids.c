#include "support/read_grids.h"

#include "formats/globe.h"

static status read_rows(elevation_file *file, read_grid *out) {
    out->description = *elevation_file_describe(file);
    out->description.crs = text_of("%s", out->description.crs);
    const raster_info *info = &out->description.info;
    out->heights = raster_make(info->width, info->height, NULL);
    for (int y = 0; y < info->height; y++) {
        const float *row;
        TRY(elevation_file_next_row(file, &row, &why));
        for (int x = 0; x < info->width; x++)
            out->heights.samples[y * info->width + x] = row[x] * info->scale + info->offset;
    }
    buffer report = {0};
    elevation_file_report(file, false, &report);
    out->report = text_of("%s", buffer_text(&report));
    buffer_free(&report);
    return STATUS_OK;
}

static status read_file(const char *path, const elevation_request *request, read_grid *out) {
    elevation_file *file = NULL;
    char *name = (char *)path; /* only read */
    TRY(elevation_file_open(&(path_list){&name, 1, 1}, request ? request : &(elevation_request){0}, &file, &why));
    status result = read_rows(file, out);
    elevation_file_close(file);
    return result;
}

read_grid grid_read(const char *path, const elevation_request *request) {
    read_grid out = {0};
    assert_ok(read_file(path, request, &out));
    return out;
}

const char *grid_refusal(const char *path, const elevation_request *request) {
    CHECK(read_file(path, request, &(read_grid){0}) != STATUS_OK, "%s is not refused", path);
    return text_of("%s", why.text);
}

double grid_height_at(const read_grid *self, double easting, double northing) {
    const test_raster *heights = &self->heights;
    int centre_column = heights->width / 2, centre_row = heights->height / 2;
    double column = centre_column + (easting - self->description.easting) / self->description.spacing_x_m;
    double row = centre_row - (northing - self->description.northing) / self->description.spacing_y_m;
    CHECK(column >= 0 && row >= 0 && column < heights->width - 1 && row < heights->height - 1,
          "%g %g is not on the grid", easting, northing);
    int x = (int)column, y = (int)row;
    double u = column - x, v = row - y;
    return (1 - v) * ((1 - u) * raster_at(heights, x, y) + u * raster_at(heights, x + 1, y)) +
           v * ((1 - u) * raster_at(heights, x, y + 1) + u * raster_at(heights, x + 1, y + 1));
}

double grid_height_on_globe(const read_grid *self, double longitude, double latitude) {
    double point[] = {longitude, latitude};
    assert_ok(globe_convert(self->description.crs, false, point, &why));
    return grid_height_at(self, point[0], point[1]);
}
