#include "base/file.h"
#include "support/programs.h"
#include "support/rasters.h"
#include "support/stored_worlds.h"
#include "support/torque_files.h"

#include <signal.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#define SERVER "terrane-server", "--listen", "127.0.0.1:0"

static const char server_program[] = BINARY_DIR "/bin/terrane-server";

/* Requires success, and gives the first line. */
static const char *run_tool(const char *const *words) {
    process *tool = process_start(WORDS("terrane-server"), words);
    const char *line = process_read_line(tool);
    CHECK(process_finish(tool, 0) == 0 && line, "%s: %s", line ? line : "", process_errors(tool));
    return line;
}

static double ripples(int column, int row) {
    return 20 + (column * column + row * 31) % 17;
}

static void save_ripples(void) {
    test_raster made = raster_make(257, 257, ripples);
    raster_save(&made, "ripples.tif", "GTiff", "Float32");
}

TEST(backups_of_a_world_that_is_being_edited_are_each_one_moment_of_it) {
    enum { COPIES = 3, EDITS_EACH = 40 };
    served host = serve_mission("");
    process *editor = start_ctl(host, NULL);
    ask(editor, "raise 0 0 40 1");
    for (int copy = 0; copy < COPIES; copy++) {
        for (int i = 0; i < EDITS_EACH; i++) process_write_line(editor, "raise 0 0 40 1");
        run_tool(WORDS("test.world", "--backup", text_of("copy-%d.world", copy)));
        assert_contains(run_tool(WORDS("test.world", "--check")), "is whole at edit");
        for (int i = 0; i < EDITS_EACH; i++) assert_contains(process_read_line(editor), "\"ok\":true");
    }
    assert_contains(expect_failure(1, WORDS("terrane-server", "test.world", "--backup", "copy-0.world")),
                    "exists already");
    assert_contains(expect_failure(1, WORDS("terrane-server", "test.world", "--backup", "no/copy.world")),
                    "No such file");
    process_finish(host.server, SIGKILL);
    assert_contains(run_tool(WORDS("test.world", "--check")), text_of("at edit %d:", 1 + COPIES * EDITS_EACH));

    for (int copy = 0; copy < COPIES; copy++) {
        const char *path = text_of("copy-%d.world", copy), *verdict = run_tool(WORDS(path, "--check"));
        double edits = strtod(strstr(verdict, "at edit ") + strlen("at edit "), NULL);
        assert_true(edits > copy * EDITS_EACH && count_files(text_of("%s*", path)) == 1);
        served restored = serve(WORDS(path));
        assert_near(ask_height(start_ctl(restored, NULL), 0, 0), edits, 0);
        stop_serving(restored);
    }
}

TEST(restoring_leaves_no_log_of_the_lost_world_behind) {
    served host = serve_mission("");
    process *editor = start_ctl(host, NULL);
    ask(editor, "raise 0 0 40 1");
    run_tool(WORDS("test.world", "--backup", "copy.world"));
    ask(editor, "raise 0 0 40 1");
    process_finish(host.server, SIGKILL);
    file_remove("test.world");
    run_tool(WORDS("copy.world", "--backup", "test.world"));
    assert_int_equal(count_files("test.world*"), 1);
    assert_near(ask_height(start_ctl(serve(WORDS("test.mis")), NULL), 0, 0), 1, 0);
}

TEST(a_backup_without_room_leaves_nothing) {
    stop_serving(serve_mission(""));
    process *tool =
        process_start(WORDS("prlimit", "--fsize=40000", server_program, "test.world", "--backup", "copy.world"), NULL);
    assert_int_equal(process_finish(tool, 0), 1);
    assert_contains(process_errors(tool), "cannot copy the world to copy.world");
    assert_contains(process_errors(tool), "File too large");
    assert_int_equal(count_files("copy*"), 0);
}

TEST(damage_is_found_by_the_check_and_counted_by_a_server_that_serves_the_rest) {
    save_ripples();
    stop_serving(serve_mission("new TerrainStamp(Peak) { file = \"ripples.tif\"; falloff = 0; };"));
    world_sql("test.world", "UPDATE blocks SET checksum = ~checksum WHERE place = 0");
    const char *place = "Peak.file (ripples.tif), level 0, columns 0 to 127, rows 0 to 127, x -128 to -1, y 1 to 128";
    process *check = process_start(WORDS("terrane-server", "test.world", "--check"), NULL);
    assert_contains(process_read_line(check), place);
    assert_int_equal(process_finish(check, 0), 1);
    assert_contains(process_errors(check), "test.world is damaged: 1 finding");

    served host = serve(WORDS("test.world"));
    process *client = start_ctl(host, NULL);
    assert_near(ask_height(client, -60, 60), 0, 0);
    assert_near(ask_height(client, 60, 60), ripples(188, 68), 0);
    assert_near(number_in(ask(client, "status"), "damaged_records"), 1, 0);
    stop_serving(host);
    assert_int_equal(count_in(process_errors(host.server), place), 1);
}

TEST(a_second_server_is_refused_by_any_path) {
    served host = serve_mission("");
    assert_true(symlink("test.world", "soft.world") == 0 && link("test.world", "hard.world") == 0);
    for (const char *const *path = WORDS("./test.world", "soft.world", "hard.world"); *path; path++)
        assert_contains(expect_failure(1, WORDS(SERVER, *path)), "in use by another server");
    assert_int_equal(count_files("soft*") + count_files("hard*"), 2);
    ask(start_ctl(host, NULL), "raise 0 0 5 5");
    assert_contains(run_tool(WORDS("soft.world", "--check")), "at edit 1:");
    assert_contains(expect_failure(1, WORDS("terrane-server", "hard.world", "--check")), "hard link");
    stop_serving(host);
}

static void limit_files(served host, rlim_t size) {
    assert_int_equal(prlimit(process_id(host.server), RLIMIT_FSIZE, &(struct rlimit){size, RLIM_INFINITY}, NULL), 0);
}

/* The limit leaves room for the server's log, but not for the index that SQLite keeps beside a world. */
TEST(a_server_starts_on_a_full_disk_for_viewing_and_takes_edits_once_there_is_room) {
    save_ripples();
    served host = serve_mission("new TerrainStamp(Peak) { generator = flat; position = 0 0 7; };");
    stop_serving(host);
    process *check = process_start(WORDS("prlimit", "--fsize=4000", server_program), WORDS("test.world", "--check"));
    assert_true(process_finish(check, 0) == 0 && count_files("test.world*") == 1);
    host.server = process_start(WORDS("prlimit", "--fsize=4000:unlimited", server_program),
                                WORDS("test.mis", "--listen", "127.0.0.1:0", "--guests", "edit"));
    const char *ready = process_read_line(host.server);
    CHECK(ready, "%s", process_errors(host.server));
    host.address = ready + strlen("listening on ");

    process *client = start_person(host, "newcomer");
    for (int i = 0; i < 10; i++) {
        assert_contains(ask_error(client, "raise 0 0 20 100"), "File too large");
        assert_contains(ask_error(client, "set Peak.file ripples.tif"), "File too large");
    }
    assert_near(ask_height(start_person(host, "another"), 0, 0), 7, 0);
    assert_in_range(count_in(process_errors(host.server), "File too large"), 1, 5);

    limit_files(host, RLIM_INFINITY);
    ask(client, "raise 0 0 20 1");
    ask(client, "set Peak.file ripples.tif");
    process_finish(host.server, SIGKILL);
    run_tool(WORDS("test.world", "--check"));
    assert_near(ask_height(start_ctl(serve(WORDS("test.world")), NULL), 0, 0), 7 + ripples(128, 128) + 1, 0);
}

TEST(deleting_and_forgetting_frees_a_world_that_is_at_its_limit) {
    workshop *filled = workshop_open(world_from_objects("full", "new TerrainStamp(A) { generator = flat; };"));
    asset_hash hash;
    assert_ok(workshop_upload(filled, 900, 1, &hash));
    assert_ok(workshop_set(filled, "A", "file", "noise.tif", &hash));
    workshop_close(filled);

    served host = serve(WORDS("full.world", "--max-world", "1"));
    process *admin = start_ctl(host, NULL);
    assert_contains(ask_error(admin, "raise 0 0 9 1"), "size limit of 1 MB");
    ask(admin, "delete A");
    ask(admin, "set Ground.historyMegabytes 0");
    struct stat facts;
    for (double patience = 0; stat("full.world", &facts) != 0 || facts.st_size > 200000;)
        keep_waiting(&patience, "the file to shrink");
    ask(admin, "raise 0 0 9 1");
    stop_serving(host);
}

TEST(side_files_that_root_makes_belong_to_the_worlds_owner) {
    enum { OWNER = 12345 };
    stop_serving(serve_mission(""));
    if (chown("test.world", OWNER, OWNER) != 0) return; /* only root can have the problem */
    store *visited = NULL;
    assert_ok(store_visit("test.world", STORE_WRITE, &visited, &why));
    assert_ok(store_put_setting(visited, "any", bytes_of_text("thing"), &why));
    for (const char *const *path = WORDS("test.world-wal", "test.world-shm"); *path; path++) {
        struct stat facts;
        assert_true(stat(*path, &facts) == 0 && facts.st_uid == OWNER && facts.st_gid == OWNER);
    }
    store_close(visited);
    assert_int_equal(count_files("test.world*"), 1);
}

TEST(the_golden_world_is_served_to_those_whom_it_knows) {
    world_sql("golden.world", (const char *)file_content(SOURCE_DIR "/tests/golden/format_1.sql").data);
    assert_contains(run_tool(WORDS("golden.world", "--check")), "the brushwork is the sum of the history");
    write_text_in_folder(".config/terrane/identities/bob.key",
                         "b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2");
    served host = serve(WORDS("golden.world", "--guests", "none"));
    process *bob = start_ctl(host, WORDS("--identity", "bob", "--name", "Bob"));
    assert_near(ask_height(bob, 64, 1064), 3 + 2 + 20, 0);
    ask(bob, "undo");
    assert_near(ask_height(bob, 64, 1064), 3 + 2, 0);
    ask(bob, "raise 9050 9050 5 1");
    ask(bob, "export mission out.mis"); /* which fetches every part of every file in use */
    stop_serving(host);
}

RUN_CASES(CASE(the_golden_world_is_served_to_those_whom_it_knows),
          CASE(backups_of_a_world_that_is_being_edited_are_each_one_moment_of_it),
          CASE(restoring_leaves_no_log_of_the_lost_world_behind), CASE(a_backup_without_room_leaves_nothing),
          CASE(damage_is_found_by_the_check_and_counted_by_a_server_that_serves_the_rest),
          CASE(a_second_server_is_refused_by_any_path),
          CASE(a_server_starts_on_a_full_disk_for_viewing_and_takes_edits_once_there_is_room),
          CASE(deleting_and_forgetting_frees_a_world_that_is_at_its_limit),
          CASE(side_files_that_root_makes_belong_to_the_worlds_owner))
