/* Photographs on their way to a client. */
#include "support/photos.h"
#include "support/simulation.h"

#include "base/numbers.h"

#define LAND "new LevelInfo() { visibleDistance = 100; }; new TerrainMaterial(Grass); new TerrainMaterial(Snow);"

static double speckled(int band, double x, double y) {
    return photo_quarters(band, x, y) - 20 + scramble((uint32_t)(int)(x * 16) * 4099 + (uint32_t)(int)(y * 16)) % 40;
}

static simulation *start_with_photo(const char *fields) {
    save_photo("a.png", (test_photo){speckled, .side = 160, .step = 0.125, .epsg = -2, .driver = "PNG"});
    return simulation_start(text_of(LAND "new TerrainPhoto(P) { file = \"a.png\"; %s };", fields), 0);
}

static terrane_client *join_and_look(simulation *sim, unsigned streams) {
    terrane_client *client = simulation_join(sim, QUICK_LINK, NULL, 0);
    terrane_set_streams(client, streams);
    terrane_set_viewpoint(client, &(terrane_pose){.z = 2});
    simulation_complete_view(sim, client);
    return client;
}

/* North-east of the origin, on the finest level. */
static terrane_color sample_at(const terrane_client *client, double x, double y) {
    const terrane_surface_page *page = terrane_find_photo(client, -3, 0, 0);
    assert_non_null(page);
    return page->samples ? ((const terrane_color *)page->samples)[(int)(y * 8) * 128 + (int)(x * 8)]
                         : (terrane_color){0};
}

static size_t count_photo_pages(simulation *sim) {
    size_t plain = terrane_get_info(join_and_look(sim, 0))->pages;
    return terrane_get_info(join_and_look(sim, TERRANE_STREAM_PHOTOS))->pages - plain;
}

TEST(only_pages_that_show_a_photograph_or_more_of_one_are_streamed) {
    simulation *sim = start_with_photo("size = 20 20; position = 10 10;");
    assert_int_equal(count_photo_pages(sim), 4 + 1 + 1 + 1); /* levels -3 to 0 */
    terrane_client *client = join_and_look(sim, TERRANE_STREAM_PHOTOS);
    assert_null(terrane_find_photo(client, -3, -1, 0)->samples);
    terrane_id photo = terrane_find_object(client, "P");
    simulation_await(sim, client, terrane_set_fields(client, photo, &(terrane_field){"size", "80 80", NULL}, 1, NULL));
    simulation_expect_agreement(sim, client);
    assert_int_equal(terrane_photo_level(client, -INFINITY, -INFINITY, INFINITY, INFINITY), -1);
    assert_null(terrane_find_photo(client, -2, 0, 0));
    simulation_await(sim, client,
                     terrane_set_fields(client, photo, &(terrane_field){"position", "10.25 10", NULL}, 1, NULL));
    simulation_expect_agreement(sim, client);
    assert_non_null(terrane_find_photo(client, -2, 0, 0)); /* since the samples of level -1 now miss its pixels */
    simulation_await(sim, client, terrane_delete_object(client, photo, NULL));
    assert_int_equal(count_photo_pages(sim), 0);
    simulation_stop(sim);
}

TEST(paint_covers_a_photograph_by_a_small_delta_and_undo_brings_it_back) {
    simulation *sim = start_with_photo("size = 20 20;");
    terrane_client *client = join_and_look(sim, TERRANE_STREAM_PHOTOS);
    uint64_t whole = terrane_get_info(client)->bytes_received;
    terrane_color before = sample_at(client, 4, 4);
    assert_int_equal(before.strength, 255);
    terrane_dab paint = {sizeof paint,
                         4,
                         4,
                         1.5,
                         .hardness = 1,
                         .tool = TERRANE_PAINT,
                         .material = terrane_find_material(client, "Snow")};
    simulation_await(sim, client, terrane_brush(client, &paint, NULL));
    simulation_expect_agreement(sim, client);
    assert_in_range(terrane_get_info(client)->bytes_received - whole, 1, whole / 10);
    terrane_color after = sample_at(client, 4, 4);
    assert_true(after.strength == 0 && after.red == before.red && sample_at(client, 7, 4).strength == 255);

    /* The first samples of a page cover the last cells of its neighbours. */
    paint.x = paint.y = 0.4, paint.radius = 1;
    simulation_await(sim, client, terrane_brush(client, &paint, NULL));
    simulation_expect_agreement(sim, client);
    for (int i = 0; i < 2; i++) simulation_await(sim, client, terrane_undo(client, NULL));
    simulation_expect_agreement(sim, client);
    assert_int_equal(sample_at(client, 4, 4).strength, 255);
    simulation_stop(sim);
}

TEST(a_photograph_follows_its_group) {
    save_photo("b.png", (test_photo){.epsg = -2, .driver = "PNG"});
    simulation *sim =
        simulation_start(LAND "new StampGroup(G) { new TerrainPhoto() { file = \"b.png\"; size = 10 10; }; };", 0);
    terrane_client *client = join_and_look(sim, TERRANE_STREAM_PHOTOS);
    const terrane_field fields[] = {{"position", "8 0", NULL}, {"opacity", "0.4", NULL}};
    simulation_await(sim, client, terrane_set_fields(client, terrane_find_object(client, "G"), fields, 2, NULL));
    simulation_expect_agreement(sim, client);
    assert_int_equal(sample_at(client, 2, 4).strength, 0);
    assert_int_equal(sample_at(client, 4, 4).strength, 102);
    assert_near(sample_at(client, 4, 4).blue, PHOTO_QUARTERS[2][2], 3);
    simulation_stop(sim);
}

RUN_CASES(CASE(only_pages_that_show_a_photograph_or_more_of_one_are_streamed),
          CASE(paint_covers_a_photograph_by_a_small_delta_and_undo_brings_it_back),
          CASE(a_photograph_follows_its_group))
