#include "store/asset_store.h"
#include "support/simulation.h"
#include "terrain/asset_format.h"

enum { PART_COUNT = 20, TEXTURE_BYTES = PART_COUNT * ASSET_PART_BYTES };

#define MATERIALS "new TerrainMaterial(M1) { generator = grass; }; new TerrainMaterial(M2) { generator = sand; };"

/* The stream looks only at the header, which is that of a lossless WebP of 1 x 1. */
static uint8_t byte_of(uint8_t number, size_t place) {
    static const char header[] = "RIFF\x16\0\0\0WEBPVP8L\x0a\0\0\0\x2f\0\0\0";
    return place < sizeof header ? (uint8_t)header[place] : (uint8_t)(place % 251 + number);
}

static void add_texture(simulation *sim, uint8_t number) {
    store *file = sim->file.file;
    uint8_t *content = test_memory(TEXTURE_BYTES);
    for (size_t i = 0; i < TEXTURE_BYTES; i++) content[i] = byte_of(number, i);
    stored_block blocks[PART_COUNT];
    for (size_t i = 0; i < PART_COUNT; i++)
        blocks[i] = (stored_block){i, {content + i * ASSET_PART_BYTES, ASSET_PART_BYTES}};
    asset_hash hash = {{number}};
    buffer description = {0};
    asset_description_write(&description, &(asset_description){ASSET_TEXTURE, .part_count = PART_COUNT});
    int64_t asset;
    assert_ok(asset_store_begin(file, &asset, &why));
    assert_ok(asset_store_put_blocks(file, asset, blocks, PART_COUNT, &why));
    assert_ok(asset_store_finish(file, asset, (bytes){hash.bytes, sizeof hash}, buffer_bytes(&description), &why));
    assert_ok(asset_store_claim(file, (bytes){hash.bytes, sizeof hash}, &why));
    buffer_free(&description);
    object_set_field(mission_find(sim->file.content->now.objects, text_of("M%d", number)), "diffuseMap", "a.png")
        ->asset = hash;
}

static simulation *start(void) {
    simulation *sim = simulation_start(SIMULATED_LAND MATERIALS, 0);
    add_texture(sim, 1);
    add_texture(sim, 2);
    sim->step_ms = 2;
    return sim;
}

static terrane_client *join(simulation *sim, const char *disk_path, size_t memory_bytes) {
    uplink_desc desc = {.key = identity_generate(), .reconnect_s = 60, .disk.path = disk_path};
    terrane_client *client =
        simulation_join(sim, (link_conditions){.delay_ms = 20, .mbit_per_s = 4}, &desc, memory_bytes);
    terrane_set_streams(client, TERRANE_STREAM_TEXTURES);
    look_from(client, 0, 0);
    return client;
}

/* Requires that those that are here are right. */
static int count_textures(const terrane_client *client) {
    int count = 0;
    for (uint8_t number = 1; number <= 2; number++) {
        terrane_id material = terrane_find_object(client, number == 1 ? "M1" : "M2");
        const terrane_texture *found = terrane_find_texture(client, material, "diffuseMap");
        if (!found) continue;
        assert_int_equal(found->size, TEXTURE_BYTES);
        for (size_t i = 0; i < TEXTURE_BYTES; i++) CHECK(found->webp[i] == byte_of(number, i), "byte %zu differs", i);
        count++;
    }
    return count;
}

static uint64_t time_pages(simulation *sim, const terrane_client *client) {
    uint64_t started_ms = sim->now_ms;
    for (; terrane_get_info(client)->pages_pending; simulation_step(sim))
        CHECK(sim->now_ms < 60000, "pages never come");
    return sim->now_ms - started_ms;
}

TEST(textures_follow_the_ground_and_yield_to_it_after_a_teleport) {
    simulation *sim = start();
    terrane_client *client = join(sim, NULL, 0);
    uint64_t alone_ms = time_pages(sim, client);
    assert_true(count_textures(client) == 0 && terrane_get_view(client)->pages_pending == 2);
    simulation_run(sim, 400);
    look_from(client, 51200, 0);
    assert_true(time_pages(sim, client) < 2 * alone_ms + 300); /* the textures alone take over 5 s */
    assert_int_equal(count_textures(client), 0);
    simulation_complete_view(sim, client);
    assert_int_equal(count_textures(client), 2);
    simulation_stop(sim);
}

TEST(a_texture_goes_on_after_a_break_and_comes_from_the_disk_the_next_time) {
    simulation *sim = start();
    terrane_client *client = join(sim, "cache.sqlite", 0);
    time_pages(sim, client);
    uint64_t ground_bytes = terrane_get_info(client)->bytes_received;
    simulation_run(sim, 3000);
    assert_int_equal(count_textures(client), 0);
    simulation_stop_server(sim);
    simulation_start_server(sim);
    simulation_complete_view(sim, client);
    assert_int_equal(count_textures(client), 2);
    assert_int_equal(terrane_get_info(client)->reconnections, 1);
    assert_in_range(terrane_get_info(client)->bytes_received - ground_bytes, 2 * TEXTURE_BYTES, 2.3 * TEXTURE_BYTES);
    simulation_remove_client(sim, client);

    client = join(sim, "cache.sqlite", 0);
    simulation_complete_view(sim, client);
    assert_true(count_textures(client) == 2 && terrane_get_info(client)->bytes_received < 4000);
    simulation_stop(sim);
}

TEST(textures_take_at_most_half_of_the_budget_and_the_view_makes_room_for_them) {
    simulation *sim = start();
    terrane_client *client = join(sim, NULL, 4 * MIB);
    simulation_complete_view(sim, client);
    assert_int_equal(count_textures(client), 1);
    assert_true(terrane_get_info(client)->pages * sizeof(height_page) + TEXTURE_BYTES <= 4 * MIB);
    assert_true(terrane_get_info(client)->pages > 0 && !terrane_get_view(client)->pages_pending);
    simulation_stop(sim);
}

RUN_CASES(CASE(textures_follow_the_ground_and_yield_to_it_after_a_teleport),
          CASE(a_texture_goes_on_after_a_break_and_comes_from_the_disk_the_next_time),
          CASE(textures_take_at_most_half_of_the_budget_and_the_view_makes_room_for_them))
