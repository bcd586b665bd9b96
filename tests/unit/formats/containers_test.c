/* Archives and VRTs. */
#include "base/file.h"
#include "base/path.h"
#include "support/downloads.h"

#include <gdal_utils.h>
#include <sys/stat.h>
#include <unistd.h>

enum { SIDE = 30, STEP = 10, SIDE_M = SIDE * STEP };
#define EXACT_M 0.02

/* Along the diagonal. */
static const char *save_tile(const char *path, int index) {
    download_save(download_tile(index * SIDE_M, index * SIDE_M, STEP, SIDE), path, "Float32");
    return path;
}

static const char *usual_scratch;

static void unpack_in_sandbox(void) {
    usual_scratch = text_of("%s", getenv("TMPDIR") ? getenv("TMPDIR") : "/tmp");
    mkdir("scratch", 0700);
    char *path = path_absolute("scratch");
    setenv("TMPDIR", path, 1);
    free(path);
}

static void expect_nothing_left(void) {
    setenv("TMPDIR", usual_scratch, 1);
    assert_int_equal(rmdir("scratch"), 0);
}

TEST(a_zip_is_read_with_its_folders_notes_and_litter) {
    unpack_in_sandbox();
    save_tile("order/Größe/dem.tif", 0), save_tile("__MACOSX/order/._dem.tif", 1);
    download_save(download_tile(0, 0, STEP, SIDE), "order/dem_hillshade.tif", "Byte");
    write_text_file("order/readme.txt", "Thank you for your order.");
    write_text_file("order/.DS_Store", "Bud1");
    download_zip("order {1}.zip", FILES("order/readme.txt", "order/Größe/dem.tif", "order/dem_hillshade.tif",
                                        "__MACOSX/order/._dem.tif", "order/.DS_Store"));
    download_expect_source("order {1}.zip", SIDE_M, EXACT_M);
    assert_int_equal(rename("order {1}.zip", "download"), 0);
    download_expect_source("download", SIDE_M, EXACT_M);
    expect_nothing_left();
}

TEST(archives_of_every_kind_in_a_folder_and_in_each_other_make_one_ground) {
    mkdir("a", 0700);
    download_zip("a/first.zip", FILES(save_tile("dem.tif", 0)));
    download_gzip(save_tile("a/second.tif", 1));
    download_tar("a/third.tar", FILES(save_tile("strip/dem.tif", 2)));
    download_gzip("a/third.tar");
    download_gzip(save_tile("dem.tif", 3));
    download_zip("inner.zip", FILES("dem.tif.gz"));
    download_zip("a/fourth.zip", FILES("inner.zip"));
    write_text_file("manual.pdf", "%PDF");
    download_zip("a/documents.zip", FILES("manual.pdf"));
    save_tile("a/dem.tif", 0); /* the first, unpacked */
    download_expect_source("a", 4 * SIDE_M, EXACT_M);
}

TEST(a_gzipped_grid_keeps_its_name_and_its_side_files) {
    test_raster tile = download_tile(0, 0, STEP, SIDE);
    raster_save(&tile, "dem.asc", "AAIGrid", "Float32");
    download_gzip("dem.asc");
    download_expect_source("dem.asc.gz", SIDE_M, EXACT_M);
    raster_save(&tile, "b.bil", "EHdr", "Float32");
    file_remove("b.bil.aux.xml");
    download_gzip("b.bil"), download_gzip("b.hdr");
    download_expect_source("b.bil.gz", SIDE_M, EXACT_M);

    raster_save_raw(&tile, "land.r32", 4, false);
    download_gzip("land.r32");
    world_file made = world_from_source("land.r32.gz");
    assert_near(world_height(made.content, 0, 0, 0), raster_at(&tile, SIDE / 2, SIDE / 2), 0.006);
    world_file_close(&made);
}

TEST(of_two_models_in_an_archive_one_can_be_chosen) {
    mkdir("a", 0700);
    for (int i = 0; i < 2; i++) {
        test_raster surface = download_tile(i * SIDE_M, i * SIDE_M, STEP, SIDE);
        for (int n = 0; n < SIDE * SIDE; n++) surface.samples[n] += 12;
        download_save(surface, "data/dsm.tif", "Float32");
        download_zip(text_of("a/%d.zip", i), FILES("data/dsm.tif", save_tile("data/dtm.tif", i)));
    }
    assert_contains(download_refusal("a/0.zip"), "a/0.zip/data/dsm.tif and a/0.zip/data/dtm.tif could each be");
    download_expect_source("a/0.zip/data/dtm.tif", SIDE_M, EXACT_M);
    download_expect_source("a/*.zip/*dtm*", 2 * SIDE_M, EXACT_M);
    assert_contains(download_refusal("a/0.zip/dom.tif"), "a/0.zip holds no elevation file named dom.tif");
}

static void edit_file(const char *path, const char *old, const char *new, size_t size) {
    buffer content = {0};
    assert_ok(file_read(path, SIZE_MAX, &content, &why));
    for (uint8_t *at; (at = memmem(content.data, content.size, old, size));) memcpy(at, new, size);
    assert_ok(file_write(path, buffer_bytes(&content), FILE_REPLACE, &why));
    buffer_free(&content);
}

static void flip_middle_byte(const char *path) {
    buffer content = {0};
    assert_ok(file_read(path, SIZE_MAX, &content, &why));
    content.data[content.size / 2] ^= 1;
    assert_ok(file_write(path, buffer_bytes(&content), FILE_REPLACE, &why));
    buffer_free(&content);
}

TEST(a_damaged_archive_is_refused_and_leaves_nothing) {
    unpack_in_sandbox();
    download_zip("short.zip", FILES(save_tile("dem.tif", 0)));
    download_zip("flipped.zip", FILES(save_tile("dem.tif", 0)));
    download_gzip(save_tile("short.tif", 0)), download_gzip(save_tile("flipped.tif", 0));
    download_tar("short.tar", FILES(save_tile("dem.tif", 0)));
    assert_true(truncate("short.zip", 1500) == 0 && truncate("short.tif.gz", 1500) == 0 &&
                truncate("short.tar", 1500) == 0);
    flip_middle_byte("flipped.zip"), flip_middle_byte("flipped.tif.gz");
    for (const char *const *name = FILES("short.zip", "flipped.zip", "short.tif.gz", "flipped.tif.gz", "short.tar");
         *name; name++)
        assert_contains(download_refusal(*name), text_of("%s is damaged", *name));

    write_text_file("about.txt", "Thank you for your order.");
    download_zip("shade.zip", FILES("about.txt", save_tile("hillshade.tif", 0)));
    assert_contains(download_refusal("shade.zip"), "shade.zip/hillshade.tif is a hillshade, and no heights came");
    write_text_file("a.7z", "7z");
    assert_contains(download_refusal("a.7z"), "a.7z is neither zip, gzip nor tar; unpack it first");
    write_text_file("dem.tif", "Not found");
    download_zip("wrong.zip", FILES("dem.tif"));
    assert_true(strncmp(download_refusal("wrong.zip"), "wrong.zip/dem.tif is not an elevation file", 42) == 0);
    expect_nothing_left();
}

TEST(an_archive_expands_no_further_than_the_limits) {
    unpack_in_sandbox();
    write_text_file("dem.tif", "");
    assert_int_equal(truncate("dem.tif", 0x12345), 0);
    download_zip("large.zip", FILES("dem.tif"));
    edit_file("large.zip", "\x45\x23\x01\x00", "\x45\x23\x01\x40", 4); /* it now claims a GiB */
    assert_contains(download_refusal("large.zip"), "large.zip unpacks to more than 512 MiB");

    save_tile("0", 0);
    for (int depth = 1; depth <= 4; depth++)
        download_zip(text_of("%d.zip", depth), FILES(depth > 1 ? text_of("%d.zip", depth - 1) : "0"));
    assert_contains(download_refusal("4.zip"), "4.zip/3.zip/2.zip/1.zip lies within 3 other archives");

    download_zip("out.zip", FILES(save_tile("up/up/up/escaped.tif", 0)));
    edit_file("out.zip", "up/", "../", 3);
    assert_contains(download_refusal("out.zip"), "out.zip is damaged");
    assert_false(file_exists("escaped.tif"));
    expect_nothing_left();
}

static void build_vrt(const char *path, const char *const *sources, int count) {
    GDALDatasetH made = GDALBuildVRT(path, count, NULL, sources, NULL, NULL);
    assert_non_null(made);
    GDALClose(made);
}

TEST(a_vrt_is_read_in_place_of_its_parts_and_its_gaps_show_the_ground_below) {
    build_vrt("a/all.vrt", FILES(save_tile("a/0.tif", 0), save_tile("a/more/1.tif", 1)), 2);
    download_expect_source("a/all.vrt", 2 * SIDE_M, EXACT_M);
    download_expect_source("a", 2 * SIDE_M, EXACT_M);
    world_file made =
        world_from_objects("b", "new Terrain() { baseHeight = 77; }; new TerrainStamp() { file = \"a/all.vrt\"; };");
    assert_near(world_height(made.content, 0, 150, 150), 77, 0);
    world_file_close(&made);

    file_remove("a/more/1.tif");
    assert_contains(download_refusal("a/all.vrt"), "a/all.vrt needs the file a/more/1.tif, which is missing");
    download_zip("a.zip", FILES("a/all.vrt", "a/0.tif", save_tile("a/more/1.tif", 1)));
    download_expect_source("a.zip", 2 * SIDE_M, EXACT_M);
}

TEST(a_vrt_that_changes_the_map_is_read) {
    GDALDatasetH source = GDALOpen(save_tile("a.tif", 0), GA_ReadOnly);
    GDALWarpAppOptions *options =
        GDALWarpAppOptionsNew((char **)FILES("-of", "VRT", "-t_srs", "EPSG:32633", "-r", "cubic"), NULL);
    GDALClose(GDALWarp("a.vrt", NULL, 1, &source, options, NULL));
    GDALWarpAppOptionsFree(options);
    GDALClose(source);
    world_file made = world_from_source("a.vrt");
    assert_true(object_number(mission_find(made.content->now.objects, "Ground"), "baseHeight") > 1300);
    download_expect_ground(made, SIDE_M, 0.05);
}

static const char *save_raised(const char *path, double lift_m) {
    test_raster tile = download_tile(0, 0, STEP, SIDE);
    for (int i = 0; i < SIDE * SIDE; i++) tile.samples[i] += lift_m;
    download_save(tile, path, "Float32");
    return path;
}

TEST(a_change_within_an_archive_a_vrt_or_a_deeper_folder_is_noticed) {
    const char *const names[] = {"a.zip", "a.zip/dem.tif", "a.vrt", "order"};
    for (int round = 0; round < 2; round++) {
        file_remove("a.zip");
        write_text_file("notes.txt", round ? "second edition" : "first");
        download_zip("a.zip", FILES(save_raised("dem.tif", 9 * round), "notes.txt"));
        save_raised("order/N46/DEM/part.tif", 9 * round);
        if (!round) build_vrt("a.vrt", FILES("order/N46/DEM/part.tif"), 1);
        for (size_t i = 0; i < 2 * COUNT_OF(names); i++) {
            const char *source = i % 2 ? text_of("%zu.mis", i) : names[i / 2];
            if (i % 2 && !round)
                write_text_file(source, text_of("new TerrainStamp() { file = \"%s\"; };", names[i / 2]));
            world_file made;
            assert_ok(world_file_open(&(world_file_desc){.source = {&source, 1}, .world_path = text_of("%zu.world", i)},
                                      &made, &why));
            assert_near(download_error(made, 0, 150, 150), 9 * round, EXACT_M);
            world_file_close(&made);
        }
    }
}

static void write_vrt(const char *path, int side, const char *source) {
    write_text_file(path, text_of("<VRTDataset rasterXSize='%d' rasterYSize='%d'><VRTRasterBand dataType='Float32'>"
                                  "<SimpleSource><SourceFilename>%s</SourceFilename></SimpleSource>"
                                  "</VRTRasterBand></VRTDataset>",
                                  side, side, source));
}

TEST(a_vrt_expands_no_further_than_the_limits) {
    save_tile("a.tif", 0);
    write_vrt("vast.vrt", 100000, "a.tif");
    assert_contains(download_refusal("vast.vrt"), "the limit is 1024 times as many");
    write_vrt("self.vrt", SIDE, "self.vrt");
    assert_contains(download_refusal("self.vrt"), "self.vrt names a VRT");
}

RUN_CASES(CASE(a_zip_is_read_with_its_folders_notes_and_litter),
          CASE(archives_of_every_kind_in_a_folder_and_in_each_other_make_one_ground),
          CASE(a_gzipped_grid_keeps_its_name_and_its_side_files), CASE(of_two_models_in_an_archive_one_can_be_chosen),
          CASE(a_damaged_archive_is_refused_and_leaves_nothing), CASE(an_archive_expands_no_further_than_the_limits),
          CASE(a_vrt_is_read_in_place_of_its_parts_and_its_gaps_show_the_ground_below),
          CASE(a_change_within_an_archive_a_vrt_or_a_deeper_folder_is_noticed),
          CASE(a_vrt_that_changes_the_map_is_read), CASE(a_vrt_expands_no_further_than_the_limits))
