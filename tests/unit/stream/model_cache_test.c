#include "models/model_codec.h"
#include "support/simulation.h"

/* Each model then takes 0.6 MB of memory, of the 1.5 MB that a client with 4 MiB gives them. */
enum { VERTEX_COUNT = 13500 };

static void upload_and_place(simulation *sim, terrane_client *client, int number) {
    model_draft draft = {0};
    uint64_t seed = 1;
    for (uint32_t i = 0; i < VERTEX_COUNT; i++) {
        float x = (float)random_between(&seed, 0, 1);
        model_add_vertex(&draft, (terrane_vertex){{x, 0, (float)number}, {0, 0, 1}, .wind = (uint8_t)i});
        ARRAY_PUSH(&draft.indices, i);
    }
    model_close_part(&draft, model_add_finish(&draft, model_plain_finish(1, 1, 1)));
    model_close_level(&draft, 0);
    SCOPED_MEMORY terrane_model *model = model_complete(&draft);
    SCOPED(buffer) packed = {0};
    model_encode(model, &packed);
    terrane_upload *upload = terrane_upload_model(client, packed.data, packed.size, NULL);
    terrane_asset asset;
    terrane_upload_state state;
    while ((state = terrane_upload_advance(client, upload, &asset, NULL)) == TERRANE_UPLOAD_BUSY) simulation_step(sim);
    assert_int_equal(state, TERRANE_UPLOAD_DONE);
    terrane_upload_end(client, upload);
    terrane_field file = {"file", "a.glb", &asset};
    for (const char *letter = "MN"; *letter; letter++) {
        terrane_request made =
            terrane_new_object(client, "TerrainModel", text_of("%c%d", *letter, number), &file, 1, NULL);
        assert_true(simulation_await(sim, client, made)->ok);
    }
}

static simulation *start(void) {
    simulation *sim = simulation_start("new TerrainStamp(A) { generator = flat; };", 0);
    terrane_client *author = simulation_join(sim, QUICK_LINK, &(uplink_desc){.key = identity_generate()}, 0);
    for (int number = 1; number <= 3; number++) upload_and_place(sim, author, number);
    return sim;
}

static terrane_client *join(simulation *sim, const char *disk_path, size_t memory_bytes) {
    uplink_desc desc = {.key = identity_generate(), .reconnect_s = 60, .disk.path = disk_path};
    return simulation_join(sim, QUICK_LINK, &desc, memory_bytes);
}

static terrane_error error;

/* NULL if it fails. */
static const terrane_model *await_model(simulation *sim, terrane_client *client, const char *name) {
    const terrane_model *model;
    while (terrane_want_model(client, terrane_find_object(client, name), &model, &error) == TERRANE_MODEL_COMING) {
        CHECK(sim->now_ms < 60000, "%s never comes", name);
        simulation_step(sim);
    }
    if (model) assert_true(model->high[2] == (float)(name[1] - '0') && model->vertices[300].wind == 300 % 256);
    return model;
}

static bool is_here(const terrane_client *client, const char *name) {
    return terrane_find_model(client, terrane_find_object(client, name)) != NULL;
}

TEST(a_model_comes_once_when_it_is_wanted_and_from_the_disk_the_next_time) {
    simulation *sim = start();
    terrane_client *client = join(sim, "cache.sqlite", 0);
    float low[3], high[3];
    while (terrane_want_model_box(client, terrane_find_object(client, "M2"), low, high, NULL) == TERRANE_MODEL_COMING)
        simulation_step(sim);
    simulation_run(sim, 500);
    assert_true(low[2] == 2 && !is_here(client, "M2") && terrane_get_info(client)->bytes_received < 4000);
    const terrane_model *model = await_model(sim, client, "M2");
    assert_true(model && model == await_model(sim, client, "N2") && !is_here(client, "M1"));
    assert_in_range(terrane_get_info(client)->bytes_received, 2 * VERTEX_COUNT, 5 * VERTEX_COUNT);
    assert_true(terrane_get_info(client)->memory_bytes >= VERTEX_COUNT * sizeof(terrane_vertex));
    assert_true(!await_model(sim, client, "A") && error.code == TERRANE_ERROR_NOT_FOUND);
    simulation_remove_client(sim, client);

    client = join(sim, "cache.sqlite", 0);
    assert_true(await_model(sim, client, "M2") && terrane_get_info(client)->bytes_received < 4000);
    simulation_stop(sim);
}

TEST(only_a_model_that_is_not_in_use_gives_up_its_memory) {
    simulation *sim = start();
    terrane_client *client = join(sim, NULL, 4 * MIB);
    assert_true(await_model(sim, client, "M1") && await_model(sim, client, "M2"));
    assert_true(!await_model(sim, client, "M3") && error.code == TERRANE_ERROR_LIMIT);
    uint64_t received = terrane_get_info(client)->bytes_received;
    for (int i = 0; i < 30; i++) {
        simulation_run(sim, 100);
        assert_true(await_model(sim, client, "M1") && await_model(sim, client, "M2") &&
                    !await_model(sim, client, "M3"));
    }
    assert_true(terrane_get_info(client)->bytes_received < received + 4000);
    simulation_run(sim, 2100);
    assert_true(await_model(sim, client, "M1") && await_model(sim, client, "M3"));
    assert_true(is_here(client, "M1") && !is_here(client, "M2"));
    assert_true(terrane_get_info(client)->memory_bytes <= 3 * MIB / 2);
    simulation_stop(sim);
}

TEST(a_model_is_no_texture_and_a_damaged_one_is_not_sent) {
    simulation *sim = start();
    terrane_client *client = join(sim, NULL, 0);
    terrane_asset asset;
    assert_true(terrane_get_field_asset(client, terrane_find_object(client, "M1"), "file", &asset));
    terrane_field picture = {"diffuseMap", "a.png", &asset};
    terrane_request made = terrane_new_object(client, "TerrainMaterial", "P", &picture, 1, NULL);
    const terrane_result *result;
    while (!(result = terrane_take_result(client, made))) simulation_step(sim);
    assert_contains(result->error.text, "does not hold that texture");
    assert_null(terrane_upload_model(client, (const uint8_t *)"TRNMODEL\1\3\1", 11, &error));
    assert_contains(error.text, "damaged");
    simulation_stop(sim);
}

RUN_CASES(CASE(a_model_comes_once_when_it_is_wanted_and_from_the_disk_the_next_time),
          CASE(only_a_model_that_is_not_in_use_gives_up_its_memory),
          CASE(a_model_is_no_texture_and_a_damaged_one_is_not_sent))
