#include "base/file.h"
#include "support/programs.h"
#include "support/rasters.h"

#include <signal.h>
#include <sys/resource.h>

#define HILLS                                                                                                          \
    "new LevelInfo() { visibleDistance = 3000; };"                                                                     \
    "new TerrainStamp(Hills) { generator = hills; size = 20000 20000; };"

static test_raster export_middle(process *client) {
    ask(client, "export heights middle.tif -150 -150 150 150");
    return raster_load("middle.tif");
}

TEST(two_clients_and_a_late_joiner_agree_after_edits) {
    served world = serve_mission(HILLS);
    process *clients[3] = {start_ctl(world, NULL), start_ctl(world, NULL)};
    for (int i = 0; i < 2; i++) ask(clients[i], "goto %d 0", 40 * i), ask(clients[i], "wait");
    double centre = ask_height(clients[0], 0, 0), between = ask_height(clients[0], 100.5, -70.25);

    assert_near(number_in(ask(clients[0], "raise 0 0 60 25"), "edit"), 1, 0);
    assert_near(number_in(ask(clients[1], "lower 100.5 -70.25 2 3.5"), "edit"), 2, 0);
    ask(clients[1], "set Hills position=\"0 0 10\" seed=0");
    clients[2] = start_ctl(world, NULL);
    test_raster first = export_middle(clients[0]);
    for (int i = 0; i < 3; i++) {
        assert_near(ask_height(clients[i], 0, 0), centre + 35, 1e-9);
        assert_near(ask_height(clients[i], 100.5, -70.25), between + 6.5, 0.011);
        assert_string_equal(ask_field(clients[i], "hills.POSITION"), "0 0 10");
        test_raster own = export_middle(clients[i]);
        assert_near(raster_difference(&own, &first), 0, 0);
        assert_true(number_in(ask(clients[i], "verify"), "pages") >= (i < 2 ? 60 : 16));
    }
    assert_near(number_in(ask(clients[2], "status"), "clients"), 3, 0);
    for (int i = 0; i < 3; i++) assert_int_equal(process_finish(clients[i], 0), 0);
    stop_serving(world);
}

TEST(confirmed_edits_survive_kill_9) {
    served world = serve_mission("");
    uint64_t seed = 1;
    double confirmed = 0;
    for (int round = 0; round < 5; round++) {
        process *client = start_ctl(world, NULL);
        ask(client, "set Level.fogDensity 0.00%d", round + 1);
        for (uint32_t left = 1 + random_below(&seed, 20); left > 0; left--, confirmed++) ask(client, "raise 0 0 200 1");
        process_write_line(client, "raise 0 0 200 1"); /* this one may go either way */
        assert_int_equal(process_finish(world.server, SIGKILL), 128 + SIGKILL);
        process_finish(client, SIGKILL);

        world = serve(WORDS(round % 2 ? "test.mis" : "test.world"));
        assert_contains(process_errors(world.server), "opened /");
        client = start_ctl(world, NULL);
        double height = ask_height(client, 0, 0);
        CHECK(height == confirmed || height == confirmed + 1, "%g edits were confirmed, and %g are there", confirmed,
              height);
        assert_near(ask_height(client, -100, 0), height / 2, 0); /* another page, so none is half applied */
        assert_string_equal(ask_field(client, "Level.fogDensity"), text_of("0.00%d", round + 1));
        confirmed = height;
    }
    stop_serving(world);
}

TEST(on_a_full_disk_edits_are_refused_and_resume_when_there_is_room) {
    served world = serve_mission("");
    process *client = start_ctl(world, NULL);
    ask(client, "raise 0 0 20 5");
    struct rlimit unlimited, full;
    assert_int_equal(prlimit(process_id(world.server), RLIMIT_FSIZE, NULL, &unlimited), 0);
    full = (struct rlimit){4096, unlimited.rlim_max};
    assert_int_equal(prlimit(process_id(world.server), RLIMIT_FSIZE, &full, NULL), 0);
    assert_contains(ask_error(client, "raise 0 0 20 100"), "the server cannot save the edit");
    assert_contains(ask_error(client, "set Ground.baseHeight 50"), "the server cannot save the edit");
    assert_near(ask_height(client, 0, 0), 5, 0);
    assert_string_equal(ask_field(client, "Ground.baseHeight"), "0");

    assert_int_equal(prlimit(process_id(world.server), RLIMIT_FSIZE, &unlimited, NULL), 0);
    assert_near(number_in(ask(client, "raise 0 0 20 1"), "edit"), 2, 0);
    process_finish(world.server, SIGKILL);
    assert_near(ask_height(start_ctl(serve(WORDS("test.world")), NULL), 0, 0), 6, 0);
}

TEST(the_creator_is_admin_and_guests_get_what_the_flag_says) {
    served world = serve_mission("");
    assert_string_equal(json_string_value(json_object_get(ask(start_ctl(world, NULL), "whoami"), "role")), "admin");
    process *guest = start_ctl(world, WORDS("--identity", "guest", "--reconnect", "0"));
    assert_contains(ask_error(guest, "raise 0 0 5 5"), "you are a viewer");
    assert_near(ask_height(guest, 0, 0), 0, 0);
    stop_serving(world);
    assert_contains(ask_error(guest, "wait"), "the server is shutting down");

    world = serve(WORDS("test.mis", "--guests", "edit"));
    ask(start_ctl(world, WORDS("--identity", "guest")), "raise 0 0 5 5");
    stop_serving(world);
    world = serve(WORDS("test.mis", "--guests", "none"));
    assert_contains(expect_failure(1, WORDS("terrane-ctl", "--server", world.address, "--identity", "guest", "wait")),
                    "takes no guests");
    stop_serving(world);
}

TEST(bad_commands_are_explained_and_change_nothing) {
    served world = serve_mission(HILLS);
    process *client = start_ctl(world, NULL);
    const char *cases[][2] = {
        {"raize 0 0 5 5", "did you mean raise?"},
        {"raise 0 0 5", "usage: raise X Y RADIUS METRES"},
        {"raise 0 0 0 5", "RADIUS is \"0\"; expected a number from 1 to 512"},
        {"raise 0 nan 5 5", "Y is \"nan\""},
        {"raise 3000000 0 5 5", "X is \"3000000\""},
        {"raise 0 0 5 5 layer=Hills", "not a BrushLayer"},
        {"set Level.fogDensty 1", "did you mean fogDensity?"},
        {"set Hills seed=4 blend=addd", "Hills.blend is \"addd\""},
        {"set Hills.generator \"\"", "neither a file nor a generator"},
        {"get Nobody.size", "there is no object named \"Nobody\""},
        {"set Level.fogColor \"1 1", "a quote is not closed"},
        {"tile 0.5 0", "expected a whole number"},
        {"export heights nowhere/a.tif 0 0 9 9", "cannot write nowhere/a.tif"},
        {"export heights a.tif 0 0 99999 9", "use a larger step="},
        {"screenshot a.png", "terrane-client --headless"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) assert_contains(ask_error(client, cases[i][0]), cases[i][1]);
    assert_near(number_in(ask(client, "status"), "edits"), 0, 0);
    assert_string_equal(ask_field(client, "Hills.seed"), "0");
    assert_int_equal(process_finish(client, 0), 1);
    stop_serving(world);
}

TEST(a_script_prints_plain_answers_and_stops_at_its_first_failure) {
    served world = serve_mission("");
    write_text_file("script", "# a comment\r\nlower -5 -5 9 2 hardness=1 strength=0.5\r\n\r\nheight -11 -5\r\n");
    process *run = process_start(
        WORDS("terrane-ctl", "--server", world.address, "exec script", "get No.x", "raise 0 0 9 9"), NULL);
    assert_string_equal(process_read_line(run), "edit 1");
    assert_string_equal(process_read_line(run), "-1.000");
    assert_null(process_read_line(run));
    assert_int_equal(process_finish(run, 0), 1);
    stop_serving(world);
}

RUN_CASES(CASE(two_clients_and_a_late_joiner_agree_after_edits), CASE(confirmed_edits_survive_kill_9),
          CASE(on_a_full_disk_edits_are_refused_and_resume_when_there_is_room),
          CASE(the_creator_is_admin_and_guests_get_what_the_flag_says),
          CASE(bad_commands_are_explained_and_change_nothing),
          CASE(a_script_prints_plain_answers_and_stops_at_its_first_failure))
