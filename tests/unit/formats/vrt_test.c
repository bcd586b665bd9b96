/* What a VRT takes from its files, and what their side files may make it do. */
#include "support/downloads.h"
#include "support/read_grids.h"

#include <gdal_utils.h>

enum { SIDE = 30, STEP = 10 };

static read_grid read_through_vrt(const char *path, const char *const *words) {
    GDALBuildVRTOptions *options = GDALBuildVRTOptionsNew((char **)words, NULL);
    GDALDatasetH made = GDALBuildVRT("a.vrt", 1, NULL, &path, options, NULL);
    assert_non_null(made);
    GDALClose(made);
    GDALBuildVRTOptionsFree(options);
    return grid_read("a.vrt", NULL);
}

TEST(a_vrt_has_the_unit_of_its_files) {
    test_raster tile = download_tile(0, 0, STEP, SIDE);
    tile.unit = "ft";
    download_save(tile, "a.tif", "Float32");
    assert_near(read_through_vrt("a.tif", NULL).heights.samples[0], tile.samples[0] * 0.3048, 1e-3);
}

static double stretched(int column, int row) {
    return fmin(65535, 1200 * (column + row));
}

TEST(a_vrt_of_a_stretched_picture_is_a_picture_and_keeps_its_peak) {
    test_raster picture = raster_make(SIDE, SIDE, stretched);
    raster_place(&picture, DOWNLOAD_MAP, DOWNLOAD_WEST, DOWNLOAD_NORTH, STEP);
    raster_save(&picture, "a.png", "PNG", "UInt16");
    read_grid land = read_through_vrt("a.png", NULL);
    assert_near(raster_at(&land.heights, 1, 0), 1200.0 / 65535, 1e-6);
    assert_near(raster_at(&land.heights, SIDE - 1, SIDE - 1), 1, 1e-6);
}

TEST(a_side_file_cannot_name_an_address_in_memory_as_overviews) {
    test_raster tile = download_tile(0, 0, STEP, SIDE);
    download_save(tile, "a.tif", "Float32");
    read_grid plain = read_through_vrt("a.tif", FILES("-tr", "30", "30"));
    write_text_file("a.tif.aux.xml", "<PAMDataset><Metadata domain='OVERVIEWS'><MDI key='OVERVIEW_FILE'>"
                                     "MEM:::DATAPOINTER=0x10,PIXELS=10,LINES=10,BANDS=1,DATATYPE=Float32"
                                     "</MDI></Metadata></PAMDataset>");
    read_grid land = grid_read("a.vrt", NULL);
    assert_near(land.heights.samples[0], raster_at(&tile, 1, 1), 1e-3);
    assert_near(raster_difference(&land.heights, &plain.heights), 0, 0);
}

RUN_CASES(CASE(a_vrt_has_the_unit_of_its_files), CASE(a_vrt_of_a_stretched_picture_is_a_picture_and_keeps_its_peak),
          CASE(a_side_file_cannot_name_an_address_in_memory_as_overviews))
