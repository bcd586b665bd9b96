#include "support/desktop.h"
#include "support/scenes.h"

#include <errno.h>
#include <signal.h>
#include <unistd.h>

enum { STATUS_LINE_PIXELS = 32 };

static image below_status_line(image view) {
    return (image){view.width, view.height - STATUS_LINE_PIXELS, view.rgb + STATUS_LINE_PIXELS * view.width};
}

/* Waits until the window shows `reference`, or until it does not. */
static image await_picture(image reference, bool same, const char *what) {
    image view = {reference.width, reference.height,
                  test_memory(3 * (size_t)reference.width * (size_t)reference.height)};
    for (double patience = 0;; keep_waiting(&patience, what)) {
        desktop_look(view);
        int different = image_count_different(below_status_line(view), below_status_line(reference), 3);
        if (same ? different == 0 : different > 2000) return view;
    }
}

static image picture_without_a_window(served world, const char *size) {
    process *client = start_headless(world, size);
    image view = image_take(client);
    assert_int_equal(process_finish(client, 0), 0);
    return view;
}

TEST(the_window_follows_edits_keys_mouse_and_resizing) {
    desktop_start();
    served world = serve_mission("new LevelInfo() { visibleDistance = 2000; };"
                                 "new SpawnSphere() { position = 0 -400 120; pitch = -10; };"
                                 "new TerrainStamp() { generator = hills; size = 800 800; heightRange = 0 60; };");
    process *client = process_start(WORDS("terrane-client", world.address, "--size", "480x270"), NULL);
    const char *id = desktop_find_window();
    image before = picture_without_a_window(world, "480x270");
    assert_true(image_count_different(await_picture(before, true, "the first view"), before, 30) > 1000); /* the text */

    ask(start_ctl(world, NULL), "raise 0 0 150 80");
    image start = picture_without_a_window(world, "480x270");
    assert_true(image_count_different(before, start, 10) > 2000);
    await_picture(start, true, "the hill");

    desktop_do(WORDS("key", "F2"));
    await_picture(start, false, "the wireframe");
    desktop_do(WORDS("key", "F2"));
    await_picture(start, true, "the wireframe to go");
    desktop_do(WORDS("keydown", "w"));
    await_picture(start, false, "the flight");
    desktop_do(WORDS("keyup", "w", "key", "Home"));
    await_picture(start, true, "the way home");
    desktop_do(WORDS("mousemove", "100", "100", "mousedown", "1", "mousemove", "200", "140", "mouseup", "1"));
    await_picture(start, false, "the turn");

    desktop_do(WORDS("key", "Home", "windowsize", id, "333", "444"));
    await_picture(picture_without_a_window(world, "333x444"), true, "the new size");
    desktop_close_window(id);
    assert_int_equal(process_finish(client, 0), 0);
    stop_serving(world);
}

TEST(a_minimised_window_draws_nothing_but_follows_the_world_and_runs_commands) {
    desktop_start();
    served world = serve_mission("new LevelInfo() { visibleDistance = 600; };"
                                 "new SpawnSphere() { position = 0 -200 60; pitch = -10; };");
    process *client = process_start(WORDS("terrane-client", world.address, "--size", "320x180"), NULL);
    process *scripted = start_headless(world, "320x180");
    const char *id = desktop_find_window();
    image before = image_take(scripted);
    await_picture(before, true, "the first view");

    desktop_set_minimised(id, true);
    ask(scripted, "raise 0 0 150 80");
    image after = image_take(scripted);
    assert_true(image_count_different(before, after, 10) > 2000);
    desktop_do(WORDS("key", "grave", "type", "--delay", "0", "screenshot hidden.png"));
    desktop_do(WORDS("key", "Return", "grave"));
    for (double patience = 0; access("hidden.png", F_OK) != 0;) keep_waiting(&patience, "the screenshot");
    assert_int_equal(image_count_different(image_load_png("hidden.png"), after, 3), 0);
    image shown = {before.width, before.height, test_memory(3 * (size_t)before.width * (size_t)before.height)};
    desktop_look(shown);
    assert_int_equal(image_count_different(below_status_line(shown), below_status_line(before), 3), 0);

    desktop_set_minimised(id, false);
    await_picture(before, false, "the window to draw again");
    desktop_close_window(id);
    assert_int_equal(process_finish(client, 0), 0);
    stop_serving(world);
}

TEST(keys_walk_throw_confetti_and_show_the_collider) {
    desktop_start();
    served world = serve_mission("new LevelInfo() { visibleDistance = 500; };"
                                 "new SpawnSphere() { position = 0 0 12; pitch = -20; };"
                                 "new TerrainStamp() { generator = hills; featureSize = 32; heightRange = 0 3; };");
    process *client = process_start(WORDS("terrane-client", world.address, "--size", "480x270"), NULL);
    process *scripted = start_headless(world, "480x270");
    const char *id = desktop_find_window();
    await_picture(image_take(scripted), true, "the first view");

    ask(scripted, "walk 0");
    ask(scripted, "simulate 5");
    image standing = image_take(scripted);
    desktop_do(WORDS("key", "f"));
    await_picture(standing, true, "the landing");
    ask(scripted, "collider on");
    desktop_do(WORDS("key", "F4"));
    assert_true(image_count_different(await_picture(image_take(scripted), true, "the collider"), standing, 30) > 5000);
    desktop_do(WORDS("key", "F4"));
    await_picture(standing, true, "the collider to go");

    desktop_do(WORDS("key", "c"));
    await_picture(standing, false, "the confetti");
    desktop_do(WORDS("key", "x"));
    await_picture(standing, true, "the confetti to go");
    desktop_do(WORDS("keydown", "w"));
    await_picture(standing, false, "the walk");
    desktop_do(WORDS("keyup", "w", "key", "Home"));
    await_picture(standing, true, "the landing at home");
    desktop_close_window(id);
    assert_int_equal(process_finish(client, 0), 0);
    stop_serving(world);
}

TEST(on_a_dense_screen_the_window_has_more_pixels_and_shows_the_same) {
    desktop_start();
    desktop_set_density(192);
    served world = serve_mission("new LevelInfo() { visibleDistance = 2000; };");
    process *client = process_start(
        WORDS("terrane-client", world.address, "--size", "200x120", "--reconnect", "0", "-c", "wait"), NULL);
    await_picture(picture_without_a_window(world, "400x240"), true, "a picture of twice the size");
    stop_serving(world);
    assert_int_equal(process_finish(client, 0), 1);
    assert_contains(process_errors(client), "the server is shutting down");
}

TEST(no_background_shows_through_the_ground_in_a_real_window) {
    desktop_start();
    served world = serve_mission(STEEP_SCENE);
    process *ctl = start_ctl(world, NULL);
    buffer script = {0};
    for (int step = 0; step < 8; step++) {
        double y = -300 + 81.7 * step, z = ask_height(ctl, 80, y) + (3 << step);
        buffer_print(&script, "goto 80 %g %g %d -50\nscreenshot %d.png\n", y, z, 50 * step, step);
    }
    write_text_file("sweep", buffer_text(&script));
    buffer_free(&script);
    process *client = process_start(WORDS("terrane-client", world.address, "--size", "480x270", "-c", "draw silhouette",
                                          "-c", "exec sweep", "-c", "whoami"),
                                    NULL);
    assert_non_null(process_read_line(client));
    for (int step = 0; step < 8; step++)
        assert_int_equal(image_count_black(image_load_png(text_of("%d.png", step))), 0);
    await_picture(image_load_png("7.png"), true, "the last view on the screen");
    assert_int_equal(process_finish(client, SIGINT), 0);
    stop_serving(world);
}

TEST(no_opengl_3_3_in_a_window_gives_one_message) {
    desktop_start();
    served world = serve_mission("");
    setenv("MESA_GL_VERSION_OVERRIDE", "3.1", 1);
    assert_contains(expect_failure(1, WORDS("terrane-client", world.address)), "OpenGL 3.3 is not available");
    stop_serving(world);
}

TEST(closing_the_demos_window_or_ctrl_c_leaves_no_process) {
    desktop_start();
    assert_int_equal(symlink(BINARY_DIR "/bin", "bin"), 0);
    for (int by_closing = 0; by_closing < 2; by_closing++) {
        process *script = process_start(WORDS(SOURCE_DIR "/scripts/run-demo", "."), NULL);
        pid_t group = process_id(script);
        const char *id = desktop_find_window();
        if (by_closing)
            desktop_close_window(id);
        else
            kill(-group, SIGINT); /* as a terminal does */
        assert_int_equal(process_finish(script, 0), by_closing ? 0 : 130);
        assert_true(kill(-group, 0) == -1 && errno == ESRCH);
    }
}

RUN_CASES(CASE(a_minimised_window_draws_nothing_but_follows_the_world_and_runs_commands),
          CASE(the_window_follows_edits_keys_mouse_and_resizing), CASE(keys_walk_throw_confetti_and_show_the_collider),
          CASE(on_a_dense_screen_the_window_has_more_pixels_and_shows_the_same),
          CASE(no_background_shows_through_the_ground_in_a_real_window),
          CASE(no_opengl_3_3_in_a_window_gives_one_message), CASE(closing_the_demos_window_or_ctrl_c_leaves_no_process))
