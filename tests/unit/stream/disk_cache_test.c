#include "simulator/view_trials.h"
#include "stream/cache_file.h"
#include "support/simulation.h"

#include <sqlite3.h>
#include <sys/stat.h>

#define CACHE "cache.sqlite"

static terrane_client *join(simulation *sim, const char *path) {
    terrane_client *client =
        simulation_join(sim, QUICK_LINK, &(uplink_desc){.key = identity_generate(), .disk.path = path}, 0);
    terrane_set_streams(client, TERRANE_STREAM_SURFACE);
    look_from(client, 0, 0);
    return client;
}

/* Requires that the client ends up right, whatever the file holds. */
static terrane_info visit(simulation *sim, const char *path) {
    terrane_client *client = join(sim, path);
    simulation_expect_agreement(sim, client);
    simulation_run(sim, 300);
    terrane_info seen = *terrane_get_info(client);
    seen.disk_cache_trouble = text_of("%s", seen.disk_cache_trouble);
    simulation_remove_client(sim, client);
    return seen;
}

static sqlite3 *run_sql(const char *script) {
    sqlite3 *file;
    assert_int_equal(sqlite3_open(CACHE, &file), SQLITE_OK);
    assert_int_equal(sqlite3_exec(file, script, NULL, NULL, NULL), SQLITE_OK);
    return file;
}

TEST(a_second_visit_fetches_only_what_changed_while_the_client_was_away) {
    simulation *sim = simulation_start(SIMULATED_LAND SIMULATED_MEADOW, 0);
    terrane_client *editor = join(sim, CACHE);
    simulation_complete_view(sim, editor);
    simulation_await(sim, editor, dab(editor, -64, -64, 9, 3)); /* seen as deltas, and kept on leaving */
    simulation_expect_agreement(sim, editor);
    simulation_remove_client(sim, editor);
    terrane_info cold = visit(sim, NULL), warm = visit(sim, CACHE);
    assert_true(warm.bytes_received < cold.bytes_received / 50 && warm.pages_from_disk > cold.pages / 2);

    editor = simulation_join(sim, QUICK_LINK, NULL, 0);
    simulation_await(sim, editor, dab(editor, 64, 64, 20, 5));
    assert_int_equal(visit(sim, CACHE).pages_from_disk, warm.pages_from_disk - 4); /* one of each level */
    assert_int_equal(visit(sim, CACHE).pages_from_disk, warm.pages_from_disk);
    simulation_stop(sim);
}

static size_t look_up(disk_cache *disk, const public_key *key, uint64_t world_id, const message *asked) {
    message found;
    bytes content;
    disk_cache_set_source(disk, key, world_id);
    disk_cache_look_up(disk, asked);
    assert_true(disk_cache_next(disk, &found, &content) && found.type == asked->type);
    return content.size;
}

TEST(what_one_server_sent_is_never_used_for_another_nor_replaces_what_that_sent) {
    const public_key honest = identity_generate().public_half, hostile = identity_generate().public_half;
    const uint8_t hash[32] = {7};
    const message askings[] = {
        {.type = MESSAGE_WANT}, {.type = MESSAGE_OBJECTS}, {.type = MESSAGE_FETCH, .fetch.asset = {hash, sizeof hash}}};
    disk_cache *disk = disk_cache_create(&(disk_cache_desc){.path = CACHE}, NULL);
    uint64_t now_ms = 0;
    for (const message *asked = askings; asked < askings + COUNT_OF(askings); asked++) {
        for (size_t honest_size = 0; honest_size <= 4; honest_size += 4) {
            disk_cache_set_source(disk, &honest, 1);
            disk_cache_put(disk, asked, (bytes){hash, honest_size});
            disk_cache_set_source(disk, &hostile, 1); /* it can claim any world and any hash */
            disk_cache_put(disk, asked, bytes_of_text("poison"));
            disk_cache_tick(disk, now_ms += 1000);
            assert_int_equal(look_up(disk, &hostile, 1, asked), 6);
            assert_int_equal(look_up(disk, &honest, 1, asked), honest_size);
        }
    }
    disk_cache_destroy(disk);
}

TEST(rows_that_are_damaged_or_swapped_are_fetched_again) {
    simulation *sim = simulation_start(SIMULATED_LAND, 0);
    terrane_info cold = visit(sim, CACHE);
    sqlite3_close(run_sql("UPDATE entries SET data = (SELECT data FROM entries LIMIT 1) WHERE rowid IN (2, 3);"
                          "UPDATE entries SET data = substr(data, 1, 99) WHERE rowid = 4;"
                          "UPDATE entries SET data = 5, checksum = 'text', used = 'never' WHERE rowid = 5;"));
    assert_int_equal(visit(sim, CACHE).pages_from_disk, cold.pages - 4);
    assert_int_equal(visit(sim, CACHE).pages_from_disk, cold.pages);
    simulation_stop(sim);
}

TEST(a_damaged_file_does_no_harm_and_fills_again) {
    simulation *sim = simulation_start(SIMULATED_LAND, 0);
    terrane_info cold = visit(sim, CACHE);
    uint64_t seed = 1;
    for (int harm = 0; harm < 8; harm++) {
        buffer content = {0};
        assert_ok(file_read(CACHE, 16 * MIB, &content, &why));
        if (harm == 0) memset(content.data, 'x', content.size);
        if (harm == 1) content.size /= 2;
        if (harm == 2) memset(content.data + 8192, 0, 16384);
        for (int i = 0; harm > 3 && i < 10 << harm; i++)
            content.data[random_below(&seed, (uint32_t)content.size)] ^= (uint8_t)(1 + random_below(&seed, 255));
        assert_ok(file_write(CACHE, buffer_bytes(&content), FILE_REPLACE, &why));
        buffer_free(&content);
        if (harm == 3) sqlite3_close(run_sql("DROP TABLE entries; CREATE TABLE entries (other)"));
        assert_true(visit(sim, CACHE).pages_from_disk < cold.pages);
        visit(sim, CACHE);
        CHECK(visit(sim, CACHE).pages_from_disk == cold.pages, "it stays cold after harm %d", harm);
    }
    simulation_stop(sim);
}

TEST(a_file_that_cannot_be_used_is_reported_and_done_without) {
    simulation *sim = simulation_start(SIMULATED_LAND, 0);
    mkdir("folder", 0700);
    assert_contains(visit(sim, "folder").disk_cache_trouble, "folder: unable to open");
    assert_contains(visit(sim, "nowhere/" CACHE).disk_cache_trouble, "unable to open");
    assert_string_equal(visit(sim, CACHE).disk_cache_trouble, "");
    simulation_stop(sim);
}

TEST(two_clients_share_a_file_and_one_that_is_stuck_writing_keeps_nobody_from_reading) {
    simulation *sim = simulation_start(SIMULATED_LAND, 0);
    terrane_client *first = join(sim, CACHE), *second = join(sim, CACHE);
    size_t held = simulation_expect_agreement(sim, first);
    simulation_expect_agreement(sim, second);
    simulation_run(sim, 300);
    sqlite3 *stuck = run_sql("BEGIN IMMEDIATE; DELETE FROM entries");
    assert_int_equal(visit(sim, CACHE).pages_from_disk, held);
    sqlite3_close(stuck);
    simulation_stop(sim);
}

static void put(cache_file *cache, const char *name, size_t size) {
    buffer records = {0};
    wire_write_blob(&records, bytes_of_text(name));
    wire_write_blob(&records, (bytes){test_memory(size + 1), size});
    cache_file_write(cache, buffer_bytes(&records));
    buffer_free(&records);
}

static bool holds(cache_file *cache, const char *name) {
    buffer content = {0};
    cache_file_read(cache, bytes_of_text(name), &content);
    bool is_there = content.size > 0;
    buffer_free(&content);
    return is_there;
}

TEST(the_file_keeps_to_its_limit_by_forgetting_what_was_used_least_recently) {
    for (size_t limit = 2 * MIB; limit >= MIB; limit /= 2) {
        cache_file *cache = cache_file_create(CACHE, limit);
        put(cache, "dear", 9000);
        for (int i = 0; i < 400; i++) {
            put(cache, text_of("%d", i), 9000);
            put(cache, "dear", 0);
        }
        put(cache, "huge", limit);
        assert_true(holds(cache, "dear") && holds(cache, "399") && holds(cache, "330"));
        assert_false(holds(cache, "0") || holds(cache, "150") || holds(cache, "huge"));
        cache_file_destroy(cache);
        struct stat facts;
        assert_true(stat(CACHE, &facts) == 0 && !file_exists(CACHE "-wal"));
        assert_in_range(facts.st_size, limit * 9 / 10, limit);
    }
}

RUN_CASES(CASE(a_second_visit_fetches_only_what_changed_while_the_client_was_away),
          CASE(what_one_server_sent_is_never_used_for_another_nor_replaces_what_that_sent),
          CASE(rows_that_are_damaged_or_swapped_are_fetched_again), CASE(a_damaged_file_does_no_harm_and_fills_again),
          CASE(a_file_that_cannot_be_used_is_reported_and_done_without),
          CASE(two_clients_share_a_file_and_one_that_is_stuck_writing_keeps_nobody_from_reading),
          CASE(the_file_keeps_to_its_limit_by_forgetting_what_was_used_least_recently))
