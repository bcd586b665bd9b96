/* A survey of 0.5 m with a thin wall in it, as clients meet it: by commands, views, probes, colliders and physics. */
#include "support/footing.h"
#include "support/rasters.h"

#include "commands/console.h"

#include <stdio.h>

/* The wall is one sample thick, and runs north at x = 2.5. The survey spans 32 m each way from the origin. */
#define WALL_X 2.5
#define SURVEY                                                                                                         \
    "new LevelInfo() { visibleDistance = 400; }; new Terrain() { baseHeight = 10; %s };"                               \
    "new TerrainStamp(Land) { file = \"wall.tif\"; };"

static double wall(int column, int row) {
    (void)row;
    return column == 69 ? 11.5 : 10;
}

typedef struct desk {
    footing on;
    console host;
    fault heard; /* the last line */
} desk;

static void hear(void *context, console_voice voice, const char *line) {
    (void)voice;
    fault_write(context, "%s", line);
}

static desk *open_desk(const char *terrain_fields) {
    test_raster made = raster_make(129, 129, wall);
    raster_place(&made, 32631, 400000, 4700000, 0.5);
    raster_save(&made, "wall.tif", "GTiff", "Float32");
    char objects[512];
    snprintf(objects, sizeof objects, SURVEY, terrain_fields);
    desk *self = test_memory(sizeof *self);
    self->on = footing_start(objects);
    self->host =
        (console){"test", self->on.client, .listener = {hear, &self->heard}, .memory_bytes = CLIENT_MEMORY_BYTES};
    return self;
}

static const char *try_line(desk *self, const char *line) {
    self->host.stops_script = false;
    console_start_line(&self->host, line);
    for (console_state state; (state = console_advance(&self->host)) != CONSOLE_IDLE;) {
        if (state == CONSOLE_WAITING) simulation_step(self->on.sim);
        CHECK(self->on.sim->now_ms < 600000, "%s does not end", line);
    }
    return self->heard.text;
}

static const char *run(desk *self, const char *line) {
    try_line(self, line);
    CHECK(!self->host.stops_script, "%s failed: %s", line, self->heard.text);
    return self->heard.text;
}

static void close_desk(desk *self) {
    simulation_stop(self->on.sim);
}

static size_t count_fine_pages(const terrane_client *client) {
    size_t cursor = 0, count = 0;
    for (const page_entry *entry; (entry = map_next(&client->pages.entries, &cursor));) count += entry->key.level < 0;
    return count;
}

TEST(the_wall_keeps_its_height_in_queries_and_exports) {
    desk *self = open_desk("");
    assert_string_equal(run(self, "height 2.5 7.3"), "11.500");
    assert_string_equal(run(self, "height 2.75 0"), "10.750");
    assert_string_equal(run(self, "height 2 0"), "10.000");
    assert_string_equal(run(self, "ray -200 1 11.2 1 0 0"), "2.400 1.000 11.200");
    assert_string_equal(run(self, "ray 300 1 11.2 -1 0 0"), "2.600 1.000 11.200");
    assert_string_equal(run(self, "ray -200 1 11.6 1 0 0 400"), "no hit");

    run(self, "export heights back.tif -32 -32 32 32");
    test_raster saved = raster_load("back.tif"), source = raster_load("wall.tif");
    assert_near(raster_difference(&saved, &source), 0, 0);
    for (int i = 0; i < 6; i++) assert_near(saved.transform[i], source.transform[i], 1e-6);

    run(self, "export heights sparse.tif -29.5 0 34.5 32 step=32");
    saved = raster_load("sparse.tif");
    assert_near(raster_at(&saved, 1, 1), 11.5, 0);

    run(self, "export mesh wall.obj 1.5 0 4 2 0.01");
    FILE *mesh = fopen("wall.obj", "r");
    double highest = 0, widest = 0;
    for (char line[200]; fgets(line, sizeof line, mesh);) {
        if (strncmp(line, "v ", 2) != 0) continue;
        char *rest;
        widest = fmax(widest, strtod(line + 2, &rest));
        for (int axis = 1; axis < 3; axis++) highest = fmax(highest, strtod(rest, &rest));
    }
    fclose(mesh);
    assert_near(highest, 11.5, 1e-6);
    assert_true(widest == 2.5 || widest == 4);
    close_desk(self);
}

TEST(only_a_metre_a_half_and_a_quarter_are_spacings) {
    desk *self = open_desk("spacing = 1;");
    assert_string_equal(run(self, "height 2.5 0"), "10.380");
    assert_non_null(strstr(try_line(self, "set Ground.spacing 0.3"), "1, 0.5 or 0.25"));
    run(self, "set Ground.spacing .250");
    assert_string_equal(run(self, "height 2.5 0"), "11.500");
    run(self, "undo");
    assert_string_equal(run(self, "height 2.5 0"), "10.380");
    close_desk(self);
}

TEST(the_released_calls_stop_at_level_0) {
    desk *self = open_desk("");
    terrane_client *client = self->on.client;
    terrane_feed *feed = terrane_feed_create(client, TERRANE_FEED_HEIGHTS, NULL);
    look_from(client, 0, 0);
    simulation_complete_view(self->on.sim, client);
    assert_int_equal(count_fine_pages(client), 0);

    terrane_set_streams(client, TERRANE_STREAM_FINE);
    simulation_complete_view(self->on.sim, client);
    assert_int_equal(terrane_get_view(client)->finest_level, 0);
    assert_int_equal(terrane_get_view(client)->fine_level, -1);
    double height;
    assert_int_equal(terrane_fine_height(client, -1, WALL_X, 0, &height), TERRANE_GROUND);
    assert_near(height, 11.5, 0);
    assert_int_equal(terrane_height(client, -1, WALL_X, 0, &height), TERRANE_GROUND_INVALID);
    assert_null(terrane_find_page(client, -1, 0, 0));
    assert_null(terrane_hold_area(client, -1, 0, 0, 1, 1, NULL));
    for (const terrane_change *change; (change = terrane_feed_next(feed));) assert_true(change->level >= 0);
    close_desk(self);
}

TEST(a_view_has_fine_pages_only_near_detail_and_follows_its_edits) {
    desk *self = open_desk("spacing = 0.25;");
    terrane_client *client = self->on.client;
    terrane_set_streams(client, TERRANE_STREAM_FINE);
    look_from(client, 1024, 0);
    simulation_expect_agreement(self->on.sim, client);
    run(self, "height 1024.25 0");
    run(self, "ray 900 0 20 1 0 -0.05");
    assert_int_equal(count_fine_pages(client), 0);

    /* Its edge comes to lie just short of a page, and then just past one. */
    const char *const edits[] = {
        "set Land.position \"991.3 3 0\"", "set Land.position \"1056.6 -31.5 1\"",
        "new TerrainStamp Lid generator=flat size=\"9 9\" position=\"1028.6 -4.7 12\" blend=min",
        "set Ground.spacing 0.5"};
    for (size_t i = 0; i < COUNT_OF(edits); i++) {
        run(self, edits[i]);
        simulation_expect_agreement(self->on.sim, client);
        assert_true(count_fine_pages(client) > 0);
    }
    assert_int_equal(result_counter(simulation_await(self->on.sim, client, terrane_verify(client, NULL)), "mismatches"),
                     0);
    run(self, "delete Land");
    simulation_expect_agreement(self->on.sim, client);
    assert_int_equal(count_fine_pages(client), 0);
    close_desk(self);
}

TEST(a_fine_probe_needs_only_what_a_view_has) {
    desk *self = open_desk("");
    terrane_client *client = self->on.client;
    terrane_set_streams(client, TERRANE_STREAM_FINE);
    look_from(client, 70, 0);
    simulation_complete_view(self->on.sim, client);
    terrane_probe *probe = terrane_probe_create_fine(client);
    double height, normal[3];
    assert_int_equal(terrane_probe_surface(probe, WALL_X - 0.25, 3, &height, normal), TERRANE_GROUND);
    assert_near(height, 10.75, 1e-9);
    assert_near(normal[0], -3 / sqrt(10), 1e-9);
    terrane_hit hit;
    assert_int_equal(terrane_probe_ray(probe, &(terrane_ray){{250, 3, 10.3}, {-1, 0, 0}, 1000}, &hit, NULL),
                     TERRANE_RAY_HIT);
    assert_near(hit.position[0], WALL_X + 0.4, 1e-6);
    assert_near(hit.normal[0], 3 / sqrt(10), 1e-9);
    terrane_probe_destroy(probe);
    close_desk(self);
}

TEST(the_wall_stops_a_walker_and_a_ball) {
    desk *self = open_desk("");
    physics_world *play = physics_world_create(self->on.client);
    physics_world_walk(play, &(terrane_pose){.x = -2, .z = 10 + EYE_HEIGHT_M});
    uint32_t ball = bodies_add(
        play->things, &(body_desc){SOLID_SPHERE, {0.2, 0.2, 0.2}, {{0, 5, 10.2}, {1, 0, 0, 0}}, .velocity = {3, 0, 0}});
    footing_play(self->on, play, (walker_input){.forward = 1, .heading = 90}, 3);
    assert_in_range(lround(play->person.feet.x * 100), 150, 210);
    assert_true(bodies_find(play->things, ball)->now.pose.centre.x < 2);
    physics_world_destroy(play);
    close_desk(self);
}

TEST(a_walker_steps_over_a_kerb_that_is_too_steep_to_climb) {
    desk *self = open_desk("spacing = 0.25;");
    run(self, "set Land.size \"32 32\"");
    run(self, "set Land.opacity 0.24"); /* 0.36 m high, and 55 degrees steep */
    physics_world *play = physics_world_create(self->on.client);
    physics_world_walk(play, &(terrane_pose){.x = -2, .z = 10 + EYE_HEIGHT_M});
    footing_play(self->on, play, (walker_input){.forward = 1, .heading = 90}, 3);
    assert_true(play->person.feet.x > 8);
    physics_world_destroy(play);
    close_desk(self);
}

RUN_CASES(CASE(the_wall_keeps_its_height_in_queries_and_exports), CASE(only_a_metre_a_half_and_a_quarter_are_spacings),
          CASE(the_released_calls_stop_at_level_0), CASE(a_view_has_fine_pages_only_near_detail_and_follows_its_edits),
          CASE(a_fine_probe_needs_only_what_a_view_has), CASE(the_wall_stops_a_walker_and_a_ball),
          CASE(a_walker_steps_over_a_kerb_that_is_too_steep_to_climb))
