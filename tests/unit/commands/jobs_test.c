/* Commands as jobs, advanced by a loop of the test's own over a simulated link. A command that waited for the server
 * would never return here, since the server runs on the same thread. */
#include "support/simulation.h"
#include "support/stored_worlds.h"

#include "base/file.h"
#include "base/numbers.h"
#include "base/path.h"
#include "commands/console.h"

#include <unistd.h>

#define FAR_LINK ((link_conditions){.delay_ms = 80, .mbit_per_s = 20, .loss = 0.01})

/* Its pages pack to about 25 KB, so a small area keeps a link busy. */
#define ROUGH_LAND                                                                                                     \
    "new TerrainStamp(A) { generator = detail; featureSize = 4; heightRange = 0 400; size = 400000 400000; };"

typedef struct desk {
    simulation *run;
    console host;
    fault heard; /* the last line */
} desk;

static void hear(void *context, console_voice voice, const char *line) {
    (void)voice;
    fault_write(context, "%s", line);
}

static desk *open_desk(const char *objects, link_conditions link) {
    desk *self = test_memory(sizeof *self);
    self->run = simulation_start(objects, 0);
    self->host = (console){
        "test", simulation_join(self->run, link, &(uplink_desc){.key = identity_generate(), .reconnect_s = 30}, 0),
        .listener = {hear, &self->heard}, .memory_bytes = CLIENT_MEMORY_BYTES};
    return self;
}

/* Work takes no simulated time. False once the job has ended. */
static bool advance(desk *self) {
    console_state state;
    while ((state = console_advance(&self->host)) == CONSOLE_WORKING) continue;
    if (state == CONSOLE_WAITING) simulation_step(self->run);
    CHECK(self->run->now_ms < 600000, "the job does not end");
    return state != CONSOLE_IDLE;
}

static void finish(desk *self) {
    while (advance(self)) continue;
    CHECK(!self->host.stops_script, "it failed: %s", self->heard.text);
}

static void run(desk *self, const char *line) {
    console_start_line(&self->host, line);
    finish(self);
}

static void run_until(desk *self, const char *line, double progress) {
    console_start_line(&self->host, line);
    while (self->host.progress < progress) assert_true(advance(self));
}

static void expect_busy_link(desk *self, const char *line) {
    const terrane_info *info = terrane_get_info(self->host.client);
    uint64_t start_ms = self->run->now_ms, start_bytes = info->bytes_received;
    run(self, line);
    double bits = 8 * (double)(info->bytes_received - start_bytes);
    double share = bits / (double)(self->run->now_ms - start_ms) / (1000 * FAR_LINK.mbit_per_s);
    print_message("%s: %.1f MB at %.0f %% of the link\n", line, bits / 8e6, 100 * share);
    assert_true(share >= 0.6);
}

static const float *read_floats(const char *path, size_t count) {
    buffer content = {0};
    assert_ok(file_read(path, SIZE_MAX, &content, &why));
    assert_int_equal(content.size, count * sizeof(float));
    const float *samples = memcpy(test_memory(content.size), content.data, content.size);
    buffer_free(&content);
    return samples;
}

TEST(exports_and_rays_keep_a_far_link_busy) {
    desk *self = open_desk(ROUGH_LAND, FAR_LINK);
    expect_busy_link(self, "export heights a.r32 0 0 2560 2560 step=4");
    expect_busy_link(self, "export splat a.png 4096 0 6656 2560 step=8");
    expect_busy_link(self, "ray 0 -900 9000 1 -0.3 0 50000");
    run(self, "export heights noise.r32 0 0 2048 2048");
    run(self, "new TerrainStamp Noise file=noise.r32");
    expect_busy_link(self, "export mission a.mis");
    simulation_stop(self->run);
}

TEST(a_cancelled_export_leaves_nothing_and_the_console_goes_on) {
    desk *self = open_desk(SIMULATED_LAND, FAR_LINK);
    self->host.memory_bytes = CLIENT_MIN_MEMORY_BYTES; /* so that the ground comes in several batches */
    assert_ok(file_make_folder("out", &why));
    write_text_file("script", "export splat out/a.png 0 0 100 4096\nraise 0 0 9 9\n");
    const char *const lines[] = {"export heights out/a.tif 900 0 1000 4096", "exec script"};
    for (size_t i = 0; i < COUNT_OF(lines); i++) {
        run_until(self, lines[i], 0.3);
        console_cancel(&self->host);
        assert_string_equal(self->heard.text, i ? "a command in script failed" : "interrupted");
        assert_true(self->host.stops_script && !self->host.finished);
        assert_int_equal(self->host.client->pages.hold_pages + self->host.client->requests.results.count, 0);
    }
    assert_int_equal(remove("out"), 0); /* so it is empty */
    console_start_line(&self->host, "raise 0 0 9 9");
    assert_true(advance(self));
    console_cancel(&self->host);
    assert_contains(self->heard.text, "may or may not have been saved");
    run(self, "height 0 0");
    simulation_stop(self->run);
}

TEST(an_export_within_a_small_budget_outlasts_a_break) {
    enum { WIDTH = 101, HEIGHT = 8193 };
    desk *self = open_desk(SIMULATED_LAND, QUICK_LINK);
    self->host.memory_bytes = CLIENT_MIN_MEMORY_BYTES;
    run_until(self, "export heights a.r32 0 0 100 8192", 0.3);
    assert_in_range(self->host.client->pages.hold_pages, 10, CLIENT_MIN_MEMORY_BYTES / 2 / sizeof(height_page) + 5);
    simulation_restart(self->run, "simulated");
    finish(self);
    assert_int_equal(terrane_get_info(self->host.client)->reconnections, 1);
    const float *heights = read_floats("a.r32", WIDTH * HEIGHT);
    for (int32_t y = 0; y < HEIGHT; y += 512)
        assert_near(heights[(HEIGHT - 1 - y) * WIDTH + 7], world_height(self->run->file.content, 0, 7, y), 1e-5);
    simulation_stop(self->run);
}

/* The hill lies in the last rows, which are here and whole long before they are read. */
TEST(an_export_fails_if_its_ground_comes_back_damaged_from_a_break) {
    desk *self = open_desk(SIMULATED_LAND, QUICK_LINK);
    run(self, "raise 200 60 20 5");
    simulation_restart(self->run, "simulated"); /* which saves the page */
    console_start_line(&self->host, "export heights a.r32 0 0 256 2048 step=0.125");
    while (self->host.progress == 0) {
        simulation_run(self->run, 2000);
        assert_int_not_equal(console_advance(&self->host), CONSOLE_IDLE);
    }
    world_sql("simulated.world", "UPDATE brush_pages SET checksum = ~checksum WHERE place = 1");
    simulation_restart(self->run, "simulated");
    while (terrane_get_info(self->host.client)->reconnections < 2) simulation_step(self->run);
    while (advance(self)) continue;
    assert_contains(self->heard.text, "level 0, x 128 to 255, y 0 to 127");
    assert_int_equal(count_files("a.r32*"), 0);
    simulation_stop(self->run);
}

/* No process has so high a number as 4194304. */
TEST(an_export_removes_the_drafts_that_killed_exports_of_its_file_left) {
    desk *self = open_desk(SIMULATED_LAND, QUICK_LINK);
    const char *const cases[][2] = {{"export heights a.tif 0 0 8 8", "a.tif.4194304-0.part"},
                                    {"export splat a.png 0 0 8 8", "a.png.4194304-1.part"},
                                    {"export mesh a[1].obj 0 0 8 8 1", "a[1].obj.4194304-0.part"},
                                    {"export mission a.mis", "a.mis.4194304-0.part.4194304-0.part"}};
    const char *const kept[] = {text_of("a.tif.%d-0.part", (int)getppid()), "b.tif.4194304-0.part", "a.tif.part",
                                "a.tif.4194304-0.part.saved", "a.tif.4194304-0.pa"};
    for (size_t i = 0; i < COUNT_OF(kept); i++) write_text_file(kept[i], "someone's own");
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        write_text_file(cases[i][1], "half");
        run(self, cases[i][0]);
        assert_false(file_exists(cases[i][1]));
    }
    for (size_t i = 0; i < COUNT_OF(kept); i++) assert_true(file_exists(kept[i]));
    simulation_stop(self->run);
}

/* The fine grid comes from pages, and has every place of the sparse one. Those fall on samples and between them, and in
 * cells that reach into the next page. */
TEST(a_sparse_export_has_the_heights_of_a_fine_one_and_streams_no_page) {
    enum { FINE = 641, RATIO = 64, SPARSE = FINE / RATIO + 1 };
    desk *self = open_desk(SIMULATED_LAND, QUICK_LINK);
    run(self, "raise 0 0 100 7");
    run(self, "hole 0 0 3");
    run(self, "export heights sparse.r32 -160.5 -160.25 159.5 159.75 step=32");
    run(self, "export heights whole.r32 -160 -160 160 160 step=32");
    assert_int_equal(terrane_get_info(self->host.client)->pages, 0);
    run(self, "export heights fine.r32 -160.5 -160.25 159.5 159.75 step=0.5");
    const float *sparse = read_floats("sparse.r32", SPARSE * SPARSE), *fine = read_floats("fine.r32", FINE * FINE);
    const float *whole = read_floats("whole.r32", SPARSE * SPARSE);
    for (int i = 0; i < SPARSE * SPARSE; i++) {
        assert_near(sparse[i], fine[(i / SPARSE * FINE + i % SPARSE) * RATIO], 0);
        assert_near(whole[i], world_height(self->run->file.content, 0, i % SPARSE * 32 - 160, 160 - i / SPARSE * 32),
                    1e-5);
    }
    terrane_client *client = self->host.client;
    const terrane_result *result =
        simulation_await(self->run, client, terrane_sample_heights(client, 0, (double[]){0.5, -0.5, 9, 9}, 2, NULL));
    assert_true(result->sample_count == 2 && result->samples[0].ground == TERRANE_HOLE &&
                result->samples[1].ground == TERRANE_GROUND);
    assert_false(terrane_sample_heights(client, 0, (double[]){0, NAN}, 1, NULL));
    simulation_stop(self->run);
}

RUN_CASES(CASE(exports_and_rays_keep_a_far_link_busy), CASE(a_cancelled_export_leaves_nothing_and_the_console_goes_on),
          CASE(an_export_within_a_small_budget_outlasts_a_break),
          CASE(an_export_fails_if_its_ground_comes_back_damaged_from_a_break),
          CASE(an_export_removes_the_drafts_that_killed_exports_of_its_file_left),
          CASE(a_sparse_export_has_the_heights_of_a_fine_one_and_streams_no_page))
