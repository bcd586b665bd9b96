/* What people do to the file of a running server. */
#include "base/file.h"
#include "support/programs.h"
#include "support/stored_worlds.h"
#include "support/torque_files.h"

#include <signal.h>

static void run(const char *const *words) {
    process *tool = process_start(words, NULL);
    CHECK(process_finish(tool, 0) == 0, "%s: %s", words[0], process_errors(tool));
}

static served serve_raised(void) {
    served host = serve_mission("");
    ask(start_ctl(host, NULL), "raise 0 0 9 1");
    return host;
}

static void expect_height(const char *path, double height) {
    run(WORDS("terrane-server", path, "--check"));
    served host = serve(WORDS(path));
    assert_near(ask_height(start_ctl(host, NULL), 0, 0), height, 0);
    stop_serving(host);
}

static void await_log(served host, const char *part) {
    for (double patience = 0; !strstr(process_errors(host.server), part);) keep_waiting(&patience, part);
}

TEST(edits_after_mv_are_in_the_moved_file_also_after_a_kill) {
    served host = serve_raised();
    run(WORDS("mv", "test.world", "moved.world"));
    ask(start_ctl(host, NULL), "raise 0 0 9 2");
    await_log(host, "/moved.world");
    run(WORDS("terrane-server", "moved.world", "--backup", "copy.world"));
    process_finish(host.server, SIGKILL);
    assert_int_equal(count_files("test.world*"), 0);
    expect_height("moved.world", 3);
    expect_height("copy.world", 3);
}

TEST(a_removed_world_is_saved_without_waiting_for_an_edit) {
    served host = serve_raised();
    run(WORDS("rm", "test.world"));
    await_log(host, "/test.rescued-1.world");
    process_finish(host.server, SIGKILL);
    expect_height("test.rescued-1.world", 1);
    assert_contains(process_errors(serve(WORDS("test.mis")).server), "/test.rescued-1.world; if you meant that one");
}

TEST(the_file_alone_gets_every_edit_and_a_server_stops_when_it_is_overwritten) {
    served host = serve_raised();
    for (double patience = 0;; keep_waiting(&patience, "a whole copy")) {
        run(WORDS("cp", "test.world", "copy.world"));
        if (process_finish(process_start(WORDS("terrane-server", "copy.world", "--check"), NULL), 0) == 0) break;
    }
    expect_height("copy.world", 1);
    ask(start_ctl(host, NULL), "raise 0 0 9 2");
    run(WORDS("cp", "copy.world", "test.world"));
    assert_int_equal(process_finish(host.server, 0), 1);
    assert_contains(process_errors(host.server), "test.world was overwritten while it was served");
    expect_height("test.world", 1);
}

TEST(a_backup_that_is_copied_or_restored_over_a_killed_world_is_served_as_it_was) {
    served host = serve_raised();
    run(WORDS("terrane-server", "test.world", "--backup", "copy.world"));
    for (int restores = 0; restores < 2; restores++) {
        if (restores) host = serve(WORDS("test.world"));
        ask(start_ctl(host, NULL), "raise 0 0 9 2");
        process_finish(host.server, SIGKILL);
        run(restores ? WORDS("terrane-server", "test.world", "--restore", "copy.world")
                     : WORDS("cp", "copy.world", "test.world"));
        expect_height("test.world", 1);
    }
    expect_height("test.replaced-1.world", 3);
}

TEST(the_tools_take_a_world_of_format_1_and_leave_it_in_that_format) {
    world_sql("old.world", (const char *)file_content(SOURCE_DIR "/tests/golden/format_1.sql").data);
    run(WORDS("terrane-server", "old.world", "--invite", "admin"));
    run(WORDS("terrane-server", "old.world", "--backup", "copy.world"));
    run(WORDS("terrane-server", "old.world", "--restore", "copy.world"));
    for (const char *const *path = WORDS("old.world", "copy.world", "old.replaced-1.world"); *path; path++) {
        run(WORDS("terrane-server", *path, "--check"));
        assert_int_equal(world_sql(*path, "PRAGMA user_version"), 1);
    }
}

RUN_CASES(CASE(edits_after_mv_are_in_the_moved_file_also_after_a_kill),
          CASE(a_removed_world_is_saved_without_waiting_for_an_edit),
          CASE(the_file_alone_gets_every_edit_and_a_server_stops_when_it_is_overwritten),
          CASE(a_backup_that_is_copied_or_restored_over_a_killed_world_is_served_as_it_was),
          CASE(the_tools_take_a_world_of_format_1_and_leave_it_in_that_format))
