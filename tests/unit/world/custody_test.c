/* A world that is moved, removed or overwritten while it is open. */
#include "base/file.h"
#include "base/path.h"
#include "support/stored_worlds.h"
#include "support/torque_files.h"

#include <fcntl.h>
#include <linux/magic.h>
#include <stdio.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/vfs.h>
#include <unistd.h>

static bool is_on_nfs;

/* Takes the place of the C library's. */
int statfs(const char *file, struct statfs *buf) {
    int result = (int)syscall(SYS_statfs, file, buf);
    if (is_on_nfs) buf->f_type = NFS_SUPER_MAGIC;
    return result;
}

/* As cp does it: into the file that is there. */
static void copy_over(const char *from, const char *to) {
    bytes content = file_content(from);
    int file = open(to, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
    assert_int_equal(write(file, content.data, content.size), content.size);
    close(file);
}

static workshop *open_at(const char *path) {
    world_file opened;
    assert_ok(world_file_open(&(world_file_desc){.source = {&path, 1}}, &opened, &why));
    return workshop_open(opened);
}

/* With one edit, which is only in the log. */
static workshop *open_in_folder(void) {
    is_on_nfs = false;
    workshop_close(workshop_open(world_from_objects("a", "")));
    assert_true(mkdir("here", 0700) == 0 && mkdir("there", 0700) == 0 && rename("a.world", "here/a.world") == 0);
    workshop *opened = open_at("here/a.world");
    assert_ok(workshop_raise(opened, 0, 0, 1));
    return opened;
}

static void expect_height(const char *path, double height) {
    assert_string_equal(world_findings(path), "");
    workshop *again = open_at(path);
    assert_near(world_height(again->content, 0, 0, 0), height, 0);
    workshop_close(again);
}

/* One more edit, and then both a crash and a clean stop must leave the two at `path`. */
static void expect_to_go_on_in(workshop *opened, const char *path) {
    log_capture_begin();
    status raised = workshop_raise(opened, 0, 0, 2);
    const char *log = log_capture_end();
    assert_ok(raised);
    char *whole = path_absolute(path);
    assert_contains(log, text_of("all edits are saved in %s\n", whole));
    free(whole);
    copy_over(path, "crashed.world");
    copy_over(text_of("%s-wal", path), "crashed.world-wal");
    store *second = NULL;
    assert_int_equal(store_open(path, &second, &why), STATUS_DENIED);
    workshop_close(opened);
    assert_int_equal(count_files("*/*-wal") + count_files("*/*-shm") + count_files("*/*.part"), 0);
    expect_height(path, 3);
    expect_height("crashed.world", 3);
}

TEST(a_renamed_world_is_followed) {
    workshop *opened = open_in_folder();
    assert_int_equal(rename("here/a.world", "there/b.world"), 0);
    write_text_file("here/a.world", "someone's own");
    expect_to_go_on_in(opened, "there/b.world");
    assert_true(bytes_equal(file_content("here/a.world"), bytes_of_text("someone's own")));
}

TEST(so_is_one_whose_folder_is_renamed) {
    workshop *opened = open_in_folder();
    assert_int_equal(rename("here", "elsewhere"), 0);
    expect_to_go_on_in(opened, "elsewhere/a.world");
}

TEST(a_move_is_noticed_on_stopping_too) {
    workshop *opened = open_in_folder();
    journal_destroy(opened->edits);
    assert_int_equal(rename("here/a.world", "there/b.world"), 0);
    world_file_close(&opened->opened);
    assert_int_equal(count_files("*here/*"), 1);
    expect_height("there/b.world", 1);
}

TEST(a_reader_does_not_keep_a_renamed_world_from_going_on) {
    workshop *opened = open_in_folder();
    store *reader = NULL;
    assert_ok(store_visit("here/a.world", STORE_READ, &reader, &why));
    assert_int_equal(rename("here/a.world", "there/b.world"), 0);
    assert_ok(workshop_raise(opened, 0, 0, 2));
    store_close(reader);
    workshop_close(opened);
    expect_height("there/b.world", 3);
}

TEST(a_removed_world_is_saved_under_a_name_that_is_free) {
    workshop *opened = open_in_folder();
    write_text_file("here/a.rescued-1.world", "someone's own");
    file_remove("here/a.world");
    expect_to_go_on_in(opened, "here/a.rescued-2.world");
    assert_true(count_files("here/*") == 2 && file_content("here/a.rescued-1.world").size == strlen("someone's own"));
}

TEST(so_is_one_that_nfs_hides_until_it_is_closed) {
    workshop *opened = open_in_folder();
    assert_int_equal(rename("here/a.world", "here/.nfs0000000000a1b2c300000001"), 0);
    expect_to_go_on_in(opened, "here/a.rescued-1.world");
}

TEST(so_is_one_that_another_file_was_moved_over) {
    workshop *opened = open_in_folder();
    assert_ok(store_back_up("here/a.world", "old.world", &why));
    bytes backup = file_content("old.world");
    assert_int_equal(rename("old.world", "here/a.world"), 0);
    expect_to_go_on_in(opened, "here/a.rescued-1.world");
    assert_true(bytes_equal(file_content("here/a.world"), backup));
}

TEST(without_its_folder_it_is_saved_in_the_accounts_own) {
    workshop *opened = open_in_folder();
    for (const char *const *name = (const char *[]){"/a.world", "/a.world-wal", "/a.world-shm", "", NULL}; *name;
         name++)
        assert_int_equal(remove(text_of("here%s", *name)), 0);
    expect_to_go_on_in(opened, ".local/share/terrane/a.rescued-1.world");
}

TEST(with_nowhere_to_save_it_edits_are_refused_until_there_is) {
    workshop *opened = open_in_folder();
    assert_int_equal(rename("here", ".local"), 0);
    assert_true(store_tend(opened->opened.file));
    for (const char *const *name = (const char *[]){"/a.world", "/a.world-wal", "/a.world-shm", "", NULL}; *name;
         name++)
        assert_int_equal(remove(text_of(".local%s", *name)), 0);
    write_text_file(".local", "no folder");
    assert_int_equal(workshop_raise(opened, 0, 0, 100), STATUS_IO);
    assert_contains(why.text, "its world file was moved or removed");
    assert_true(store_secure(opened->opened.file, &why) != STATUS_OK);
    file_remove(".local");
    assert_ok(file_make_folder(".local", &why));
    for (int turn = 0; turn < 40; turn++) assert_true(store_tend(opened->opened.file));
    assert_ok(workshop_raise(opened, 0, 0, 2));
    workshop_close(opened);
    expect_height(".local/a.rescued-1.world", 3);
}

TEST(a_log_that_is_removed_loses_nothing) {
    workshop *opened = open_in_folder();
    file_remove("here/a.world-wal");
    expect_to_go_on_in(opened, "here/a.world");
}

TEST(a_file_that_is_copied_over_the_world_is_never_written_to) {
    workshop *opened = open_in_folder();
    for (int turn = 0; turn < 2; turn++) assert_true(store_tend(opened->opened.file));
    copy_over("here/a.world", "old.world");
    assert_ok(workshop_raise(opened, 0, 0, 2));
    copy_over("old.world", "here/a.world");
    assert_int_equal(workshop_raise(opened, 0, 0, 100), STATUS_IO);
    assert_false(store_tend(opened->opened.file));
    assert_int_equal(store_secure(opened->opened.file, &why), STATUS_IO);
    assert_contains(why.text, "a.world was overwritten while it was served");
    workshop_close(opened);
    assert_true(bytes_equal(file_content("here/a.world"), file_content("old.world")));
    expect_height("here/a.world", 1);
}

TEST(a_copy_of_the_file_alone_has_everything_after_a_pause_and_says_so_if_not) {
    workshop *opened = open_in_folder();
    copy_over("here/a.world", "early.world");
    assert_contains(world_findings("early.world"), "it ends at edit 0, but edit 1 had been confirmed");
    for (int waited_ms = 0; waited_ms < 1000; waited_ms += STORE_TEND_INTERVAL_MS)
        assert_true(store_tend(opened->opened.file));
    copy_over("here/a.world", "late.world");
    expect_height("late.world", 1);
    workshop_close(opened);
}

/* The locks that tell another SQLite, as it closes or opens, that it is not alone. */
static bool is_locked(const char *path, off_t offset) {
    struct flock probe = {F_WRLCK, SEEK_SET, .l_start = offset, .l_len = 1};
    int file = open(path, O_RDWR | O_CLOEXEC);
    assert_int_equal(fcntl(file, F_OFD_GETLK, &probe), 0);
    close(file);
    return probe.l_type != F_UNLCK;
}

TEST(the_locks_outlast_reading_the_files) {
    workshop *opened = open_in_folder();
    for (int round = 0; round < 2; round++)
        assert_true(is_locked("here/a.world", 0x40000002) && is_locked("here/a.world-shm", 128));
    workshop_close(opened);
    assert_false(is_locked("here/a.world", 0x40000002));
}

TEST(on_a_network_file_system_one_program_has_the_world_and_shares_no_memory) {
    is_on_nfs = true;
    workshop *opened = workshop_open(world_from_objects("a", ""));
    assert_ok(workshop_raise(opened, 0, 0, 1));
    assert_false(file_exists("a.world-shm"));
    for (int round = 0; round < 2; round++) assert_true(is_locked("a.world", 0x40000000));
    store *second = NULL;
    assert_int_equal(store_open("a.world", &second, &why), STATUS_DENIED);
    assert_int_equal(store_back_up("a.world", "b.world", &why), STATUS_DENIED);
    assert_contains(why.text, "network file system");
    world_copy_as_crashed("a");
    workshop_close(opened);
    assert_ok(store_back_up("crashed.world", "b.world", &why));
    assert_int_equal(count_files("*-shm"), 0);
    expect_height("b.world", 1);
    is_on_nfs = false;
}

RUN_CASES(CASE(a_renamed_world_is_followed), CASE(so_is_one_whose_folder_is_renamed),
          CASE(a_move_is_noticed_on_stopping_too), CASE(a_reader_does_not_keep_a_renamed_world_from_going_on),
          CASE(a_removed_world_is_saved_under_a_name_that_is_free), CASE(so_is_one_that_another_file_was_moved_over),
          CASE(without_its_folder_it_is_saved_in_the_accounts_own),
          CASE(with_nowhere_to_save_it_edits_are_refused_until_there_is),
          CASE(so_is_one_that_nfs_hides_until_it_is_closed), CASE(a_log_that_is_removed_loses_nothing),
          CASE(a_file_that_is_copied_over_the_world_is_never_written_to),
          CASE(a_copy_of_the_file_alone_has_everything_after_a_pause_and_says_so_if_not),
          CASE(the_locks_outlast_reading_the_files),
          CASE(on_a_network_file_system_one_program_has_the_world_and_shares_no_memory))
