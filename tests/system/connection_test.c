/* The real programs through restarts, with their disk cache and budgets. */
#include "base/file.h"
#include "support/programs.h"

#include <signal.h>

#define HILLS                                                                                                          \
    "new LevelInfo() { visibleDistance = 800; };"                                                                      \
    "new TerrainStamp() { generator = hills; featureSize = 128; heightRange = 0 30; size = 9000 9000; };"

static served serve_again(served before, const char *source) {
    return serve(WORDS(source, "--listen", before.address));
}

static double look_and_count(process *client, const char *counter) {
    ask(client, "goto 0 0 20");
    ask(client, "verify");
    return number_in(ask(client, "stats"), counter);
}

TEST(a_script_goes_on_through_a_restart_and_a_crash_and_each_edit_applies_once) {
    served world = serve_mission(HILLS);
    process *client = start_ctl(world, WORDS("--cache", "0"));
    look_and_count(client, "pages");
    double before = ask_height(client, 64, 64);
    for (int crash = 0; crash < 2; crash++) {
        if (crash) process_write_line(client, "raise 64 64 9 1");
        process_finish(world.server, crash ? SIGKILL : SIGTERM);
        if (!crash) process_write_line(client, "raise 64 64 9 1");
        world = serve_again(world, "test.world");
        assert_contains(process_read_line(client), text_of("{\"ok\":true,\"edit\":%d}", crash + 1));
        assert_near(look_and_count(client, "reconnections"), crash + 1, 0);
        assert_near(ask_height(client, 64, 64), before + crash + 1, 1e-9);
        assert_true(number_in(ask(client, "status"), "pages_sent") <= 4); /* the edited one of each level */
    }
    assert_contains(process_errors(client), "the connection was lost; reconnecting");
    stop_serving(world);
}

TEST(scripts_give_up_on_a_server_that_stays_away_and_say_so) {
    served world = serve_mission("");
    process *clients[] = {
        start_ctl(world, WORDS("--reconnect", "0.5")),
        process_start(WORDS("terrane-client", world.address, "--headless", "--json", "--reconnect", "0.5"), NULL)};
    process *patient = start_ctl(world, WORDS("--reconnect", "forever", "--timeout", "2"));
    ask(patient, "whoami");
    for (size_t i = 0; i < COUNT_OF(clients); i++) ask(clients[i], "whoami");
    stop_serving(world);
    for (size_t i = 0; i < COUNT_OF(clients); i++) {
        assert_contains(ask_error(clients[i], "wait"), "the server is shutting down; gave up reconnecting after 0.5 s");
        assert_int_equal(process_finish(clients[i], 0), 1);
    }
    assert_contains(ask_error(patient, "wait"), "within the timeout of 2 s: the server is shutting down");
}

TEST(another_world_at_the_same_address_is_refused) {
    served world = serve_mission("");
    process *client = start_ctl(world, NULL);
    ask(client, "wait");
    stop_serving(world);
    file_remove("test.world");
    world = serve_again(world, "test.mis");
    assert_contains(ask_error(client, "raise 0 0 9 1"), "the server now serves another world");
    assert_near(ask_height(start_ctl(world, NULL), 0, 0), 0, 0);
    stop_serving(world);
}

static double count_pages_from_disk(served world, const char *const *options) {
    process *client = start_ctl(world, options);
    double count = look_and_count(client, "pages_from_disk");
    assert_int_equal(process_finish(client, 0), 0);
    return count;
}

TEST(the_disk_cache_lies_where_it_is_told_and_serves_clients_that_start_at_once) {
    served world = serve_mission(HILLS);
    assert_near(count_pages_from_disk(world, WORDS("--cache", "0")), 0, 0);
    assert_false(file_exists(".cache"));
    process *crowd[4];
    for (size_t i = 0; i < COUNT_OF(crowd); i++) {
        crowd[i] = process_start(WORDS("terrane-ctl", "--server", world.address, "goto 0 0 20", "verify"), NULL);
    }
    for (size_t i = 0; i < COUNT_OF(crowd); i++) assert_int_equal(process_finish(crowd[i], 0), 0);
    assert_true(file_exists(".cache/terrane/cache.sqlite"));
    count_pages_from_disk(world, NULL); /* the crowd may have left gaps, where one could not wait for another */
    double all = count_pages_from_disk(world, NULL);
    assert_true(all > 40);

    assert_near(count_pages_from_disk(world, WORDS("--cache-folder", "my/own")), 0, 0);
    assert_near(count_pages_from_disk(world, WORDS("--cache-folder", "my/own")), all, 0);
    setenv("XDG_CACHE_HOME", text_of("%s/elsewhere", getenv("HOME")), 1);
    assert_near(count_pages_from_disk(world, NULL), 0, 0);
    assert_true(file_exists("elsewhere/terrane/cache.sqlite"));

    process *client = start_ctl(world, WORDS("--cache-folder", "test.mis/below"));
    assert_near(look_and_count(client, "pages"), all, 0);
    const json_t *notes = json_object_get(ask(client, "stats"), "notes");
    assert_contains(json_string_value(json_array_get(notes, 0)), "the disk cache does not work");
    stop_serving(world);
}

TEST(the_memory_flags_bound_both_sides_and_bad_values_are_refused) {
    write_text_file("test.mis",
                    "new SimGroup() { new TerrainStamp() { generator = ridged; size = 900000 900000; }; };");
    served world = serve(WORDS("test.mis", "--memory", "1"));
    process *small = start_ctl(world, WORDS("--memory", "4")), *usual = start_ctl(world, NULL);
    ask(usual, "goto 0 0");
    ask(usual, "wait");
    assert_true(number_in(ask(usual, "stats"), "memory_bytes") > 8 << 20);
    assert_true(number_in(ask(usual, "status"), "cache_bytes") <= 1 << 20);
    assert_in_range(look_and_count(small, "memory_bytes"), 1 << 20, 4 << 20);
    assert_true(number_in(ask(small, "stats"), "finest_level_in_budget") > 0);
    stop_serving(world);

    static const char *const mistakes[][3] = {
        {"terrane-ctl", "--memory", "3"},      {"terrane-ctl", "--memory", "0"},
        {"terrane-ctl", "--cache", "-1"},      {"terrane-ctl", "--cache", "lots"},
        {"terrane-ctl", "--reconnect", "-1"},  {"terrane-ctl", "--cache-folder", ""},
        {"terrane-client", "--memory", "1e9"}, {"terrane-server", "--memory", "0"}};
    for (size_t i = 0; i < COUNT_OF(mistakes); i++)
        assert_contains(expect_failure(2, WORDS(mistakes[i][0], mistakes[i][1], mistakes[i][2])), mistakes[i][1]);
}

RUN_CASES(CASE(a_script_goes_on_through_a_restart_and_a_crash_and_each_edit_applies_once),
          CASE(scripts_give_up_on_a_server_that_stays_away_and_say_so),
          CASE(another_world_at_the_same_address_is_refused),
          CASE(the_disk_cache_lies_where_it_is_told_and_serves_clients_that_start_at_once),
          CASE(the_memory_flags_bound_both_sides_and_bad_values_are_refused))
