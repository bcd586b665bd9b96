#include "support/downloads.h"

#include "base/file.h"
#include "base/path.h"
#include "base/text.h"

#include <cpl_vsi.h>
#include <ogr_srs_api.h>
#include <stdio.h>

enum { TAR_BLOCK = 512 };

double download_ground(double easting, double northing) {
    double x = easting - DOWNLOAD_WEST, y = DOWNLOAD_NORTH - northing;
    return 1500 + 120 * sin(x / 610 + 0.4) * cos(y / 830) + 40 * sin((x - 2 * y) / 570) + 9 * cos(x / 130 + y / 210);
}

static OGRCoordinateTransformationH open_way(const char *from, const char *to) {
    OGRSpatialReferenceH maps[2];
    for (int i = 0; i < 2; i++) {
        maps[i] = OSRNewSpatialReference(NULL);
        assert_int_equal(OSRSetFromUserInput(maps[i], i ? to : from), OGRERR_NONE);
        OSRSetAxisMappingStrategy(maps[i], OAMS_TRADITIONAL_GIS_ORDER);
    }
    OGRCoordinateTransformationH way = OCTNewCoordinateTransformation(maps[0], maps[1]);
    for (int i = 0; i < 2; i++) OSRDestroySpatialReference(maps[i]);
    return way;
}

test_raster download_tile_on(int epsg, const double corner[2], double step, int width, int height) {
    test_raster tile = raster_make(width, height, NULL);
    raster_place(&tile, epsg, corner[0], corner[1], step);
    OGRCoordinateTransformationH way =
        epsg == DOWNLOAD_MAP ? NULL : open_way(text_of("EPSG:%d", epsg), text_of("EPSG:%d", DOWNLOAD_MAP));
    for (int i = 0; i < width * height; i++) {
        int column = i % width, row = i / width;
        double x = corner[0] + (column + 0.5) * step, y = corner[1] - (row + 0.5) * step;
        assert_true(!way || OCTTransform(way, 1, &x, &y, NULL));
        tile.samples[i] = download_ground(x, y);
    }
    OCTDestroyCoordinateTransformation(way);
    return tile;
}

test_raster download_tile(double east_m, double south_m, double step, int side) {
    return download_tile_on(DOWNLOAD_MAP, (double[]){DOWNLOAD_WEST + east_m, DOWNLOAD_NORTH - south_m}, step, side,
                            side);
}

void download_save(test_raster tile, const char *path, const char *type) {
    char *made = NULL;
    assert_ok(path_in_folder(".", path, &made, &why));
    free(made);
    raster_save(&tile, path, text_has_suffix(path, ".png") ? "PNG" : "GTiff", type);
}

static void move_content(const char *path, VSILFILE *to) {
    buffer content = {0};
    assert_ok(file_read(path, SIZE_MAX, &content, &why));
    assert_int_equal(VSIFWriteL(content.data, 1, content.size, to), content.size);
    buffer_free(&content);
    file_remove(path);
}

void download_zip(const char *archive, const char *const *paths) {
    char *absolute = path_absolute(archive);
    for (; *paths; paths++) {
        VSILFILE *member = VSIFOpenL(text_of("/vsizip/%s/%s", absolute, *paths), "wb");
        assert_non_null(member);
        move_content(*paths, member);
        assert_int_equal(VSIFCloseL(member), 0);
    }
    free(absolute);
}

void download_tar(const char *archive, const char *const *paths) {
    static const char zeros[2 * TAR_BLOCK];
    VSILFILE *file = VSIFOpenL(archive, "wb");
    for (; *paths; paths++) {
        VSIStatBufL facts;
        assert_int_equal(VSIStatL(*paths, &facts), 0);
        char header[TAR_BLOCK] = "";
        snprintf(header, 100, "%s", *paths);
        snprintf(header + 100, 60, "0000644%c0000000%c0000000%c%011llo%c%011o%c        0", 0, 0, 0,
                 (unsigned long long)facts.st_size & 0777777777, 0, 0, 0);
        memcpy(header + 257, "ustar\00000", 9);
        unsigned sum = 0;
        for (int i = 0; i < TAR_BLOCK; i++) sum += (unsigned char)header[i];
        snprintf(header + 148, 8, "%06o", sum & 0777777);
        VSIFWriteL(header, 1, TAR_BLOCK, file);
        move_content(*paths, file);
        VSIFWriteL(zeros, 1, (size_t)(-facts.st_size & (TAR_BLOCK - 1)), file);
    }
    VSIFWriteL(zeros, 1, sizeof zeros, file);
    assert_int_equal(VSIFCloseL(file), 0);
}

void download_gzip(const char *path) {
    VSILFILE *packed = VSIFOpenL(text_of("/vsigzip/%s.gz", path), "wb");
    assert_non_null(packed);
    move_content(path, packed);
    assert_int_equal(VSIFCloseL(packed), 0);
}

double download_error(world_file made, int32_t level, double east_m, double south_m) {
    const object *ground = mission_first(made.content->now.objects, CLASS_TERRAIN);
    const char *own_map = object_text(ground, "crs"), *known_map = text_of("EPSG:%d", DOWNLOAD_MAP);
    field_value origin = object_value(ground, "geoOrigin");
    double place[2] = {DOWNLOAD_WEST + east_m, DOWNLOAD_NORTH - south_m};
    int32_t sample[2];
    for (int is_back = 0; is_back < 2; is_back++) {
        OGRCoordinateTransformationH way = strcmp(own_map, known_map) == 0
                                               ? NULL
                                               : open_way(is_back ? own_map : known_map, is_back ? known_map : own_map);
        assert_true(!way || OCTTransform(way, 1, &place[0], &place[1], NULL));
        OCTDestroyCoordinateTransformation(way);
        for (int axis = 0; axis < 2 && !is_back; axis++) {
            sample[axis] = (int32_t)lround((place[axis] - origin.numbers[axis]) / (1 << level)) * (1 << level);
            place[axis] = sample[axis] + origin.numbers[axis];
        }
    }
    return world_height(made.content, level, sample[0], sample[1]) - download_ground(place[0], place[1]);
}

void download_expect_ground(world_file made, double side_m, double tolerance_m) {
    for (int i = 1; i < 8; i += 2) assert_near(download_error(made, 0, i * side_m / 8, i * side_m / 8), 0, tolerance_m);
    world_file_close(&made);
}

static const char *write_mission(const char *source) {
    static int count;
    const char *path = text_of("download_%d.mis", count++);
    write_text_file(path, text_of("new TerrainStamp() { file = \"%s\"; };", source));
    return path;
}

void download_expect_source(const char *source, double side_m, double tolerance_m) {
    download_expect_ground(world_from_source(source), side_m, tolerance_m);
    download_expect_ground(world_from_source(write_mission(source)), side_m, tolerance_m);
}

const char *download_refusal(const char *source) {
    const char *message = text_of("%s", world_refusal(source));
    assert_contains(world_refusal(write_mission(source)), message);
    return message;
}
