/* Tiles that have their place only in their names. */
#include "base/file.h"
#include "support/downloads.h"

enum { SIDE = 24, ACROSS = 3, DOWN = 2, ZOOM = 14, WEB_SIDE = 64 };
#define EQUATOR_M 40075016.68557849

static double code_at(int column, int row) {
    return round(20 * download_ground(DOWNLOAD_WEST + 30 * column, DOWNLOAD_NORTH - 30 * row));
}

static void save_tile(const char *path, int left, int top) {
    test_raster tile = raster_make(SIDE, SIDE, NULL);
    for (int i = 0; i < SIDE * SIDE; i++) tile.samples[i] = code_at(left + i % SIDE, top + i / SIDE);
    download_save(tile, path, "UInt16");
}

static const char *name_tile(int style, int x, int y) {
    int up = DOWN - 1 - y;
    const char *names[] = {
        text_of("land_%02d-%02d.png", x, y),
        text_of("land_%d_%d.png", y, x),
        text_of("Terrain_%d_%d_v2.png", x, up),
        text_of("Land_R%dC%d.png", y + 1, x + 1),
        text_of("land row%d col%d.png", up, x),
        text_of("landX%dY%d.png", x, y),
        text_of("land_x%d_y%d.png", x - 2, y - 1),
        text_of("land_x-%d_y-%d.png", x, y),
        text_of("Terrain_(%d, %d).png", x * 1000 - 1000, up * 1000),
        text_of("land_%d.png", 8 + y * ACROSS + x),
        text_of("land_%d.png", x * DOWN + y),
        text_of("land.%d.png", 1001 + 10 * up + x),
        text_of("%c%d.png", 'A' + x, y + 1),
        text_of("%d/%d.png", x, y),
    };
    return style < (int)COUNT_OF(names) ? names[style] : "";
}

TEST(every_way_of_numbering_gives_the_same_ground) {
    for (int style = 0; *name_tile(style, 0, 0); style++) {
        int stride = SIDE - style % 2, width = (ACROSS - 1) * stride + SIDE, height = (DOWN - 1) * stride + SIDE;
        const char *folder = text_of("set%c", 'a' + style);
        for (int i = 0; i < ACROSS * DOWN; i++)
            save_tile(text_of("%s/%s", folder, name_tile(style, i % ACROSS, i / ACROSS)), i % ACROSS * stride,
                      i / ACROSS * stride);
        world_file made = world_from_objects(
            folder, text_of("new TerrainStamp() { file = \"%s\"; heightRange = 0 655.35; };", folder));
        for (int i = 0; i < width * height; i += 97) {
            double found = world_height(made.content, 0, i % width - width / 2, height / 2 - i / width);
            CHECK(fabs(found - code_at(i % width, i / width) / 100) < 1e-6, "%s is out of place",
                  name_tile(style, 0, 0));
        }
        world_file_close(&made);
    }
}

TEST(numbered_heightmaps_whose_edges_do_not_fit_are_no_tiles) {
    save_tile("a/island_1.png", 0, 0);
    save_tile("a/island_2.png", 70, 31);
    assert_contains(download_refusal("a"), "a/island_1.png and a/island_2.png have no place in a mosaic");
}

/* Counted from the tile of that zoom at DOWNLOAD_WEST and DOWNLOAD_NORTH. */
static void save_web_tile(const char *folder, char parting, bool is_tms, int zoom, int across, int down, int border) {
    double corner[] = {DOWNLOAD_WEST, DOWNLOAD_NORTH}, span = EQUATOR_M / (1 << zoom), step = span / WEB_SIDE;
    raster_convert_point(DOWNLOAD_MAP, 3857, corner);
    int x = (int)((corner[0] + EQUATOR_M / 2) / span) + across, y = (int)((EQUATOR_M / 2 - corner[1]) / span) + down;
    int side = WEB_SIDE + border;
    test_raster placed = download_tile_on(
        3857, (double[]){x * span - EQUATOR_M / 2 - border * step / 2, EQUATOR_M / 2 - y * span + border * step / 2},
        step, side, side);
    test_raster tile = raster_make(side, side, NULL);
    for (int i = 0; i < side * side; i++) tile.samples[i] = round((placed.samples[i] + 32768) * 256);
    tile.is_rgb = true;
    download_save(
        tile, text_of("%s%d%c%d%c%d.png", folder, zoom, parting, x, parting, is_tms ? (1 << zoom) - 1 - y : y), "Byte");
}

TEST(web_tiles_lie_at_their_true_place_however_they_are_filed) {
    static const struct {
        const char *start;
        char parting;
        bool is_tms;
        int border;
    } cases[] = {{"xyz/", .parting = '/'},
                 {"tms/", '/', .is_tms = true},
                 {"flat/terrarium-", .parting = '-'},
                 {"edge/", '/', .border = 1},
                 {"wide/", '/', .border = 4}};
    for (size_t n = 0; n < COUNT_OF(cases); n++) {
        for (int i = 0; i < 4; i++)
            save_web_tile(cases[n].start, cases[n].parting, cases[n].is_tms, ZOOM, i % 2, i / 2, cases[n].border);
        const char *folder = text_of("%.*s", (int)strcspn(cases[n].start, "/"), cases[n].start);
        download_expect_ground(world_from_source(folder), 1600, 0.05);
    }
    download_expect_source("xyz/14", 1600, 0.05);

    save_web_tile("row/", '/', true, ZOOM, 0, 0, 0);
    save_web_tile("row/", '/', true, ZOOM, 1, 0, 0);
    write_text_file("row/tilemapresource.xml", "<TileMap/>");
    download_expect_ground(world_from_source("row"), 100, 0.05);
}

TEST(a_pyramid_gives_its_greatest_zoom_and_a_lesser_one_only_around_that) {
    for (int i = 0; i < 4; i++) save_web_tile("a/", '/', false, ZOOM, i % 2, i / 2, 0);
    for (int zoom = 7; zoom < 12; zoom += 2) save_web_tile("a/", '/', false, zoom, 0, 0, 0);
    world_file made = world_from_source("a");
    assert_null(mission_find(made.content->now.objects, "Land2"));
    download_expect_ground(made, 1600, 0.05);

    for (int i = 0; i < 9; i++) save_web_tile("a/", '/', false, ZOOM - 1, i % 3 - 1, i / 3 - 1, 0);
    made = world_from_source("a");
    assert_near(download_error(made, 0, -2500, -2500), 0, 0.3);
    download_expect_ground(made, 1600, 0.05);
}

RUN_CASES(CASE(every_way_of_numbering_gives_the_same_ground),
          CASE(numbered_heightmaps_whose_edges_do_not_fit_are_no_tiles),
          CASE(web_tiles_lie_at_their_true_place_however_they_are_filed),
          CASE(a_pyramid_gives_its_greatest_zoom_and_a_lesser_one_only_around_that))
