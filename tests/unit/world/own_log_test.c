/* After a crash: which log a world file takes, and restoring a backup. */
#include "base/file.h"
#include "base/held_file.h"
#include "startup/world_tools.h"
#include "support/stored_worlds.h"
#include "support/torque_files.h"

#include <sqlite3.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

static void copy(const char *from, const char *to) {
    assert_ok(file_write(to, file_content(from), FILE_REPLACE, &why));
}

static void expect_height(const char *name, double height) {
    assert_string_equal(world_findings(text_of("%s.world", name)), "");
    world_file again = world_reopen(name);
    assert_near(world_height(again.content, 0, 0, 0), height, 0);
    world_file_close(&again);
}

/* Leaves copies that are 1, 2 and 3 m high, and crashed.world with its log, 4 m. */
static void crash_after_copies(void) {
    workshop *made = workshop_open(world_from_objects("a", ""));
    assert_ok(workshop_raise(made, 0, 0, 1));
    workshop_close(made);
    copy("a.world", "stopped.world");
    made = workshop_open(world_reopen("a"));
    assert_ok(workshop_raise(made, 0, 0, 1));
    assert_ok(store_back_up("a.world", "backup.world", &why));
    assert_ok(workshop_raise(made, 0, 0, 1));
    copy("a.world-wal", "early.log");
    assert_ok(store_put_setting(made->opened.file, "any", bytes_of_text("thing"), &why));
    for (int turn = 0; turn < 4; turn++) assert_true(store_tend(made->opened.file));
    copy("a.world", "served.world");
    assert_ok(workshop_raise(made, 0, 0, 1));
    world_copy_as_crashed("a");
    workshop_close(made);
}

TEST(a_log_is_applied_to_its_own_file_and_to_no_copy_of_another_time) {
    crash_after_copies();
    workshop_close(workshop_open(world_from_objects("other", "")));
    const char *names[] = {"other", "stopped", "backup", "served", "a"};
    bytes log = file_content("crashed.world-wal");
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        copy(text_of("%s.world", names[i]), "b.world");
        copy("crashed.world-wal", "b.world-wal");
        expect_height("b", (double)i);
        assert_true(bytes_equal(file_content(text_of("b.stray-%zu-wal", i + 1)), log));
    }
    expect_height("crashed", 4);
}

TEST(a_file_takes_no_earlier_state_of_the_log_that_was_moved_into_it) {
    crash_after_copies();
    copy("early.log", "served.world-wal");
    expect_height("served", 3);
    assert_true(file_exists("served.stray-1-wal"));
}

TEST(a_world_that_was_moved_just_before_the_crash_finds_its_log) {
    crash_after_copies();
    copy("crashed.world", "copy.world");
    assert_contains(world_findings("copy.world"), "edit 4 had been confirmed");
    assert_true(mkdir("far", 0700) == 0 && rename("crashed.world", "far/b.world") == 0);
    world_file_close(&(world_file[]){world_from_objects("crashed", "")}[0]);
    expect_height("crashed", 0);
    expect_height("far/b", 4);
    assert_int_equal(count_files("*-wal"), 0);
}

/* As version 1.0 would leave it, which knew no mark. */
static void crash_in_format_1(const char *name, const char *script) {
    sqlite3 *file;
    assert_int_equal(sqlite3_open(text_of("%s.world", name), &file), SQLITE_OK);
    assert_int_equal(sqlite3_exec(file, text_of("PRAGMA journal_mode = WAL; %s", script), NULL, NULL, NULL), SQLITE_OK);
    world_copy_as_crashed(name);
    sqlite3_close(file);
}

static int64_t last_edit_after_opening(const char *name) {
    assert_string_equal(world_findings(text_of("%s.world", name)), "");
    world_file opened = world_reopen(name);
    int64_t last = (int64_t)opened.content->now.last_edit;
    world_file_close(&opened);
    return last;
}

#define SAVE_EDIT(n) "INSERT INTO edits SELECT * FROM later WHERE number = " #n ";"

TEST(format_1_takes_its_own_log_and_no_other) {
    world_sql("a.world", (const char *)file_content(SOURCE_DIR "/tests/golden/format_1.sql").data);
    world_sql("a.world", "CREATE TABLE later AS SELECT * FROM edits WHERE number > 18;"
                         "DELETE FROM edits WHERE number > 18; PRAGMA journal_mode = WAL");
    copy("a.world", "stopped.world");
    assert_ok(store_back_up("a.world", "backup.world", &why));
    world_sql("a.world", SAVE_EDIT(19) "CREATE TABLE filling AS SELECT zeroblob(50000)");
    crash_in_format_1("a", SAVE_EDIT(20) "INSERT INTO filling VALUES (zeroblob(50000))");
    for (const char *const *name = (const char *[]){"stopped", "backup", NULL}; *name; name++) {
        copy("crashed.world-wal", text_of("%s.world-wal", *name));
        assert_int_equal(last_edit_after_opening(*name), 18);
    }
    assert_int_equal(last_edit_after_opening("crashed"), 20);
    assert_int_equal(world_sql("crashed.world.format-1", "SELECT max(number) FROM edits"), 20);
}

/* A world gets its id when the first client joins, so after a short first run that is in the log as well. */
TEST(format_1_takes_the_log_of_its_first_run) {
    world_sql("a.world", (const char *)file_content(SOURCE_DIR "/tests/golden/format_1.sql").data);
    world_sql("a.world", "CREATE TABLE later AS SELECT * FROM edits WHERE number > 18;"
                         "CREATE TABLE id AS SELECT * FROM settings WHERE name = 'id';"
                         "DELETE FROM edits WHERE number > 18; DELETE FROM settings WHERE name = 'id'");
    crash_in_format_1("a", "INSERT INTO settings SELECT * FROM id;" SAVE_EDIT(19) SAVE_EDIT(20));
    assert_int_equal(last_edit_after_opening("crashed"), 20);
}

static status restore(const char *path, const char *copy_path) {
    FILE *said = fopen("said.txt", "we");
    status result = world_tools_restore(path, copy_path, said, &why);
    fclose(said);
    return result;
}

TEST(restoring_keeps_what_it_replaces_with_the_edits_in_its_log) {
    crash_after_copies();
    bytes backup = file_content("backup.world");
    assert_int_equal(chmod("crashed.world", 0640), 0);
    assert_ok(restore("crashed.world", "backup.world"));
    assert_contains((const char *)file_content("said.txt").data, "crashed.replaced-1.world\n");
    struct stat facts;
    assert_true(stat("crashed.world", &facts) == 0 && (facts.st_mode & 0777) == 0640);
    assert_true(count_files("crashed*") == 2 && bytes_equal(file_content("backup.world"), backup));
    expect_height("crashed", 2);
    assert_ok(restore("crashed.world", "crashed.replaced-1.world"));
    expect_height("crashed", 4);
    expect_height("crashed.replaced-2", 2);
}

TEST(a_world_that_is_missing_or_in_ruins_can_be_restored) {
    crash_after_copies();
    assert_ok(restore("new.world", "crashed.world"));
    expect_height("new", 4);
    write_text_file("crashed.world", "ruins");
    assert_ok(restore("crashed.world", "served.world"));
    expect_height("crashed", 3);
    assert_true(file_content("crashed.replaced-1.world").size == 5 && file_exists("crashed.replaced-1.world-wal"));
}

TEST(a_restore_that_is_refused_changes_nothing) {
    crash_after_copies();
    world_sql("stopped.world", "UPDATE edits SET checksum = 1");
    bytes before = file_content("a.world");
    const char *cases[][3] = {{"a.world", "stopped.world", "stopped.world is damaged"},
                              {"a.world", "a.mis", "is not a Terrane world file"},
                              {"a.world", "none.world", "No such file"},
                              {"a.world", "./a.world", "is the world itself"},
                              {"a.mis", "backup.world", "is not a world"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        assert_true(restore(cases[i][0], cases[i][1]) != STATUS_OK);
        assert_contains(why.text, cases[i][2]);
    }
    assert_true(bytes_equal(file_content("a.world"), before));
    world_file served = world_reopen("a");
    assert_int_equal(restore("a.world", "backup.world"), STATUS_DENIED);
    assert_contains(why.text, "stop the server first");
    world_file_close(&served);
    assert_int_equal(count_files("a.*"), 2);
}

TEST(drafts_of_killed_backups_are_removed_and_no_others) {
    workshop_close(workshop_open(world_from_objects("a", "")));
    held_file *running = NULL;
    assert_ok(held_file_claim("running.world.77-0.part", true, &running, &why));
    write_text_file("download.world.1-2b.part", "someone's own");
    for (int by_backup = 0; by_backup < 2; by_backup++) {
        write_text_file("monday.world.4711-0.part", "half");
        if (by_backup)
            assert_ok(store_back_up("a.world", "tuesday", &why));
        else
            workshop_close(workshop_open(world_reopen("a")));
        assert_true(!file_exists("monday.world.4711-0.part") && count_files("*.part") == 2);
    }
    held_file_close(running);
}

RUN_CASES(CASE(a_log_is_applied_to_its_own_file_and_to_no_copy_of_another_time),
          CASE(a_file_takes_no_earlier_state_of_the_log_that_was_moved_into_it),
          CASE(a_world_that_was_moved_just_before_the_crash_finds_its_log),
          CASE(format_1_takes_its_own_log_and_no_other), CASE(format_1_takes_the_log_of_its_first_run),
          CASE(restoring_keeps_what_it_replaces_with_the_edits_in_its_log),
          CASE(a_world_that_is_missing_or_in_ruins_can_be_restored), CASE(a_restore_that_is_refused_changes_nothing),
          CASE(drafts_of_killed_backups_are_removed_and_no_others))
