#include "base/file.h"
#include "support/pictures.h"
#include "support/rasters.h"

#include <arpa/inet.h>
#include <errno.h>
#include <glob.h>
#include <signal.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#define SERVER "terrane-server", "--listen", "127.0.0.1:0"

static size_t bytes_matching(const char *pattern, size_t *count) {
    glob_t found = {0};
    size_t total = 0;
    glob(pattern, 0, NULL, &found);
    for (size_t i = 0; i < found.gl_pathc; i++) {
        struct stat facts;
        if (stat(found.gl_pathv[i], &facts) == 0) total += (size_t)facts.st_size;
    }
    *count = found.gl_pathc;
    globfree(&found);
    return total;
}

static void expect_no_world(void) {
    size_t count;
    bytes_matching("*.world*", &count);
    assert_int_equal(count, 0);
}

static double waves(int column, int row) {
    return 50 * sin(column * 0.1) * cos(row * 0.07);
}

/* A UDP port of the test's own that never answers. */
static const char *occupy_port(int *descriptor) {
    struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    socklen_t size = sizeof address;
    *descriptor = socket(AF_INET, SOCK_DGRAM | SOCK_CLOEXEC, 0);
    assert_int_equal(bind(*descriptor, (struct sockaddr *)&address, size), 0);
    assert_int_equal(getsockname(*descriptor, (struct sockaddr *)&address, &size), 0);
    return text_of("127.0.0.1:%d", ntohs(address.sin_port));
}

TEST(a_bad_source_gives_one_message_and_leaves_no_world) {
    test_raster made = raster_make(400, 400, waves);
    raster_save(&made, "good.tif", "GTiff", "Float32");
    raster_save(&made, "short.tif", "GTiff", "Float32");
    assert_int_equal(truncate("short.tif", 400000), 0);
    write_text_file("notes.tif", "not a raster");
    write_text_file("typo.mis", "new TerrainStamp(Peak) {\n   generator = \"hills\";\n   blend = \"addd\";\n};\n");
    write_text_file("gone.mis",
                    "new TerrainStamp() { file = \"good.tif\"; };\nnew TerrainStamp() { file = \"gone.tif\"; };");
    const char *cases[][2] = {
        {"missing.tif", "cannot read missing.tif: No such file"}, {"missing.world", "No such file"},
        {"notes.tif", "notes.tif is not an elevation file"},      {"short.tif", "short.tif is damaged or cut short"},
        {"typo.mis", "typo.mis:3:12: Peak.blend is \"addd\""},    {"gone.mis", "gone.mis:2:29: cannot read gone.tif"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        assert_contains(expect_failure(1, WORDS(SERVER, cases[i][0])), cases[i][1]);
        expect_no_world();
    }
}

TEST(a_port_in_use_gives_one_message_and_leaves_no_world) {
    int descriptor;
    const char *address = occupy_port(&descriptor);
    write_text_file("a.mis", "new Sun();");
    assert_contains(expect_failure(1, WORDS("terrane-server", "a.mis", "--listen", address)),
                    text_of("cannot listen on %s: the port is in use", address));
    expect_no_world();
    close(descriptor);
}

TEST(no_server_at_the_address_gives_one_message) {
    int descriptor;
    const char *address = occupy_port(&descriptor),
               *expected = text_of("cannot connect to %s: no server answers", address);
    process *viewer = process_start(WORDS("terrane-client", address, "--headless", "-c", "wait"), NULL);
    assert_contains(expect_failure(1, WORDS("terrane-ctl", "--server", address, "status")), expected);
    assert_int_equal(process_finish(viewer, 0), 1);
    assert_contains(process_errors(viewer), expected);
    close(descriptor);
}

TEST(no_opengl_3_3_and_no_display_each_give_one_message) {
    served world = serve_mission("");
    assert_contains(expect_failure(1, WORDS("terrane-client", world.address)), "without a display, use --headless");
    setenv("MESA_GL_VERSION_OVERRIDE", "3.1", 1);
    assert_contains(expect_failure(1, WORDS("terrane-client", world.address, "--headless")),
                    "OpenGL 3.3 is not available");
    stop_serving(world);
}

TEST(wrong_usage_ends_with_status_2_and_every_program_has_help_and_a_version) {
    assert_contains(expect_failure(2, WORDS(SERVER, "--guests", "all")), "expected none, view or edit");
    assert_contains(expect_failure(2, WORDS("terrane-server", "--listen", "127.0.0.1:99999")), "is not an address");
    assert_contains(expect_failure(2, WORDS("terrane-client", "--size", "big")), "expected WxH");
    const char *const *programs = WORDS("terrane-server", "terrane-client", "terrane-ctl", "terrane-bench");
    for (; *programs; programs++) {
        assert_contains(expect_failure(2, WORDS(*programs, "--colour")), "unknown option --colour");
        assert_contains(process_read_line(process_start(WORDS(*programs, "--help"), NULL)),
                        text_of("Usage: %s", *programs));
        assert_contains(process_read_line(process_start(WORDS(*programs, "--version"), NULL)), TERRANE_VERSION);
    }
}

TEST(a_world_belongs_to_one_server_and_one_source) {
    served world = serve_mission("");
    assert_contains(process_errors(world.server), "created /");
    assert_contains(expect_failure(1, WORDS(SERVER, "test.mis")), "in use by another server");
    stop_serving(world);
    assert_int_equal(rename("test.mis", "other.mis"), 0);
    assert_contains(expect_failure(1, WORDS(SERVER, "other.mis", "--world", "test.world")), "--adopt");
    stop_serving(serve(WORDS("other.mis", "--world", "test.world", "--adopt")));
    stop_serving(serve(WORDS("other.mis", "--world", "test.world")));

    write_text_file("diary.txt", "keep me");
    assert_contains(expect_failure(1, WORDS(SERVER, "other.mis", "--world", "diary.txt")), "not a Terrane world");
    size_t count;
    assert_int_equal(bytes_matching("diary.txt*", &count), strlen("keep me"));
}

TEST(what_a_killed_server_leaves_never_gets_into_a_new_world) {
    served world = serve_mission("");
    ask(start_ctl(world, NULL), "raise 0 0 9 9");
    process_finish(world.server, SIGKILL);
    assert_int_equal(rename("test.world", "test.world.creating"), 0);
    world = serve(WORDS("test.mis"));
    assert_near(ask_height(start_ctl(world, NULL), 0, 0), 0, 0);
    stop_serving(world);
    size_t count;
    bytes_matching("test.world*", &count);
    assert_int_equal(count, 1);
}

TEST(a_continent_is_ready_without_composing_and_stays_small_however_far_a_client_flies) {
    served world = serve_mission("new TerrainStamp() { generator = ridged; size = \"4000000 4000000\"; };");
    process *client = start_ctl(world, NULL);
    assert_near(number_in(ask(client, "status"), "pages_composed"), 0, 0);
    for (int step = -3; step <= 3; step++) {
        ask(client, "goto %d %d", 660000 * step, -500000 * step);
        ask(client, "wait");
    }
    size_t count;
    assert_true(number_in(ask(client, "stats"), "bytes_received") > 3e6);
    assert_in_range(bytes_matching("test.world*", &count), 1, 1000000);
    stop_serving(world);
}

TEST(without_a_display_the_demo_is_saved_as_a_picture_and_no_process_stays) {
    assert_int_equal(symlink(BINARY_DIR "/bin", "bin"), 0);
    process *script = process_start(WORDS(SOURCE_DIR "/scripts/run-demo", "."), NULL);
    pid_t group = process_id(script);
    assert_contains(process_read_line(script), "The demo is served on 127.0.0.1:");
    assert_contains(process_read_line(script), "/demo.png");
    assert_int_equal(process_finish(script, 0), 0);
    assert_true(kill(-group, 0) == -1 && errno == ESRCH);
    assert_true(file_exists(".local/share/terrane/demo.world"));

    image view = image_load_png("demo.png");
    const uint8_t *sky = image_pixel(view, 640, 5), *ground = image_pixel(view, 640, 710);
    assert_true(sky[2] > sky[1] + 20 && ground[1] > ground[2] + 20);
}

RUN_CASES(CASE(a_bad_source_gives_one_message_and_leaves_no_world),
          CASE(a_port_in_use_gives_one_message_and_leaves_no_world), CASE(no_server_at_the_address_gives_one_message),
          CASE(no_opengl_3_3_and_no_display_each_give_one_message),
          CASE(wrong_usage_ends_with_status_2_and_every_program_has_help_and_a_version),
          CASE(a_world_belongs_to_one_server_and_one_source),
          CASE(what_a_killed_server_leaves_never_gets_into_a_new_world),
          CASE(a_continent_is_ready_without_composing_and_stays_small_however_far_a_client_flies),
          CASE(without_a_display_the_demo_is_saved_as_a_picture_and_no_process_stays))
