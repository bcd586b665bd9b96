/* Georeferenced masks and images on a georeferenced stamp. The stamp's centre, the world's origin, is at EAST, NORTH.
 */
#include "support/programs.h"
#include "support/rasters.h"
#include "support/torque_files.h"

#include <gdal.h>
#include <ogr_srs_api.h>

enum { UTM = 32632, EAST = 400400, NORTH = 5150000 };

static double plateau(int column, int row) {
    return 100 + 0 * (column + row);
}

static void save_land(const char *path, int side) {
    test_raster land = raster_make(side, side, plateau);
    raster_place(&land, UTM, EAST - 2 * side, NORTH + 2 * side, 4);
    raster_save(&land, path, "GTiff", "Float32");
}

typedef uint32_t color_rule(double x_m, double y_m);

/* 200 x 200 pixels on any map, whose middle lies at `x_m`, 0 of the world. */
static void save_picture(const char *path, int epsg, double step, double x_m, int bands, color_rule *color_at) {
    enum { SIDE = 200 };
    double middle[2] = {EAST + x_m, NORTH};
    raster_convert_point(UTM, epsg, middle);
    double transform[6] = {middle[0] - step * SIDE / 2, step, 0, middle[1] + step * SIDE / 2, 0, -step};
    GDALAllRegister();
    GDALDatasetH file = GDALCreate(GDALGetDriverByName("GTiff"), path, SIDE, SIDE, bands, GDT_Byte, NULL);
    OGRSpatialReferenceH own = OSRNewSpatialReference(NULL), utm = OSRNewSpatialReference(NULL);
    OSRImportFromEPSG(own, epsg), OSRImportFromEPSG(utm, UTM);
    OSRSetAxisMappingStrategy(own, OAMS_TRADITIONAL_GIS_ORDER);
    GDALSetSpatialRef(file, own), GDALSetGeoTransform(file, transform);
    OGRCoordinateTransformationH to_utm = OCTNewCoordinateTransformation(own, utm);
    uint8_t *pixels = test_memory(SIDE * SIDE * 4);
    for (int i = 0; i < SIDE * SIDE; i++) {
        int column = i % SIDE, row = i / SIDE;
        double x = transform[0] + (column + 0.5) * step, y = transform[3] - (row + 0.5) * step;
        assert_true(OCTTransform(to_utm, 1, &x, &y, NULL));
        for (int band = 0; band < 4; band++)
            pixels[band * SIDE * SIDE + i] = (uint8_t)(color_at(x - EAST, y - NORTH) >> (24 - 8 * band));
    }
    assert_int_equal(
        GDALDatasetRasterIO(file, GF_Write, 0, 0, SIDE, SIDE, pixels, SIDE, SIDE, GDT_Byte, bands, NULL, 0, 0, 0),
        CE_None);
    OCTDestroyCoordinateTransformation(to_utm), OSRDestroySpatialReference(own), OSRDestroySpatialReference(utm);
    GDALClose(file);
}

static uint32_t white_in_north_west(double x_m, double y_m) {
    return x_m < -50 && y_m > 30 ? 0xffffffff : 0;
}

static uint32_t one_in_north_west(double x_m, double y_m) {
    return white_in_north_west(x_m, y_m) & 0x01010101;
}

static uint32_t white(double x_m, double y_m) {
    (void)x_m, (void)y_m;
    return 0xffffffff;
}

static void expect_north_west(process *client, double shift_m) {
    const double probes[][3] = {{-65, 45, 100}, {-195, 195, 100}, {-35, 45, 0}, {-65, 15, 0}, {150, -150, 0}};
    for (size_t i = 0; i < COUNT_OF(probes); i++)
        assert_near(ask_height(client, probes[i][0] + shift_m, probes[i][1]), probes[i][2], 0.01);
}

TEST(a_wider_mask_lies_at_its_true_place_in_any_projection_and_moves_with_its_stamp) {
    save_land("land.tif", 101);
    save_picture("same.tif", UTM, 5, 123, 1, white_in_north_west);
    save_picture("degrees.tif", 4326, 0.00005, -77, 3, white_in_north_west);
    save_picture("next_zone.tif", 32631, 4, 40, 1, one_in_north_west);
    served world = serve_mission("new TerrainStamp(Land) { mask = \"same.tif\"; file = \"land.tif\"; };");
    process *client = start_ctl(world, NULL);
    expect_north_west(client, 0);
    ask(client, "set Land mask=degrees.tif");
    expect_north_west(client, 0);
    ask(client, "delete Land");
    ask(client, "new TerrainStamp Again mask=next_zone.tif file=land.tif");
    expect_north_west(client, 0);
    ask(client, "set Again position=\"1000 0\"");
    expect_north_west(client, 1000);
    stop_serving(world);
}

TEST(beyond_a_smaller_mask_the_stamp_does_not_act_and_another_file_leaves_the_mask_in_place) {
    save_land("land.tif", 101);
    save_land("wide.tif", 301);
    save_picture("small.tif", UTM, 0.5, 100, 1, white);
    save_picture("coarse.tif", UTM, 2.02, 0, 1, white);
    save_picture("far.tif", UTM, 1, 9000, 1, white);
    served world = serve_mission("new TerrainStamp(Land) { file = \"land.tif\"; mask = \"small.tif\"; };");
    process *client = start_ctl(world, NULL);
    for (int round = 0; round < 2; round++) {
        const double probes[][3] = {{52, 48, 100}, {148, -48, 100}, {48, 0, 0},  {152, 0, 0},
                                    {100, 52, 0},  {100, -52, 0},   {-190, 0, 0}};
        for (size_t i = 0; i < COUNT_OF(probes); i++)
            assert_near(ask_height(client, probes[i][0], probes[i][1]), probes[i][2], 0.01);
        ask(client, "export heights coarse_level.tif -192 -192 192 192 step=32");
        test_raster far_off = raster_load("coarse_level.tif");
        assert_near(raster_at(&far_off, 9, 6), 100, 5);
        assert_near(raster_at(&far_off, 2, 6) + raster_at(&far_off, 9, 1), 0, 0.5);
        ask(client, "set Land file=wide.tif");
    }
    assert_contains(ask_error(client, "set Land mask=far.tif"),
                    "far.tif is georeferenced, and lies nowhere over its stamp");
    ask(client, "set Land file=land.tif mask=coarse.tif"); /* whose pixels end where the stamp's do */
    assert_near(ask_height(client, 200, -200), 100, 0.01);
    ask(client, "set Land generator=flat position=\"0 0 7\" size=\"400 400\" mask=far.tif");
    assert_near(ask_height(client, -190, 190), 7, 0.01);
    stop_serving(world);
}

static uint32_t red_in_north(double x_m, double y_m) {
    (void)x_m;
    return y_m > 20 ? 0xff000000 : 0x000000ff;
}

static uint32_t first_cell(double x_m, double y_m) {
    (void)x_m, (void)y_m;
    return 0x0a4d0aff;
}

static uint32_t orange(int column, int row) {
    (void)column, (void)row;
    return 0xff8000ff;
}

static void expect_surface(served world) {
    process *client = start_ctl(world, NULL);
    assert_near(ask_material_share(client, 100, 25, "Sand"), 1, 0.01);
    assert_near(ask_material_share(client, 100, 15, "Snow"), 1, 0.01);
    assert_near(ask_material_share(client, 100, 60, "Dirt"), 1, 0.01);
    assert_near(ask_material_share(client, 45, 25, "Dirt"), 1, 0.01);
    assert_near(ask_material_share(client, 51, -48, "Dirt"), 1,
                0.01); /* in the box of the turned picture, but off it */
    assert_near(ask_material_share(client, 1000 - 100, 0, "Dirt"), 0, 0.01);
    assert_near(ask_material_share(client, 1000 + 100, 0, "Dirt"), 1, 0.01);
    assert_near(ask_height(client, 2000 - 65, 45), 100, 0.01);
    assert_near(ask_height(client, 2000 - 35, 45), 0, 0.01);
}

TEST(images_lie_at_their_true_place_and_an_export_keeps_them_there) {
    save_land("land.tif", 101);
    save_picture("splat.tif", 32633, 0.5, 100, 4, red_in_north);
    save_picture("index.tif", 32633, 0.5, -100, 3, first_cell);
    save_picture("mask.tif", 4326, 0.00005, -77, 1, white_in_north_west);
    picture_save("library.png", 64, 64, 3, orange);
    served world = serve_mission("new TerrainMaterial(Dirt); new TerrainMaterial(Sand); new TerrainMaterial(Snow);"
                                 "new TerrainStamp() { file = \"land.tif\"; splatMap[0] = \"splat.tif\"; "
                                 "splatMaterials[0] = \"Sand - - Snow\"; baseMaterial = Dirt; };"
                                 "new TerrainStamp() { file = \"land.tif\"; position = 1000 0; indexMap = "
                                 "\"index.tif\"; textureLibrary = \"library.png\"; material = Dirt; };"
                                 "new TerrainStamp() { file = \"land.tif\"; position = 2000 0; mask = \"mask.tif\"; "
                                 "groundMap = \"splat.tif\"; };");
    expect_surface(world);
    ask(start_ctl(world, NULL), "export mission saved.mis");
    stop_serving(world);
    world = serve(WORDS("saved.mis"));
    expect_surface(world);
    stop_serving(world);
}

RUN_CASES(CASE(a_wider_mask_lies_at_its_true_place_in_any_projection_and_moves_with_its_stamp),
          CASE(beyond_a_smaller_mask_the_stamp_does_not_act_and_another_file_leaves_the_mask_in_place),
          CASE(images_lie_at_their_true_place_and_an_export_keeps_them_there))
