#include "support/stored_worlds.h"

#include <errno.h>
#include <sqlite3.h>

/* SQLite's own file system, with calls that fail on demand. */
enum { FAIL_READ = 1, FAIL_WRITE = 2, FAIL_SYNC = 4, FAIL_AS_FULL = 8 };

static struct {
    sqlite3_vfs system, *real_system;
    sqlite3_io_methods methods[2];
    const sqlite3_io_methods *real_methods[2]; /* SQLite has one set for databases, and one for logs */
    unsigned failing;
    int grace; /* calls that still succeed */
} disk;

static bool fails(unsigned kind) {
    if (!(disk.failing & kind) || disk.grace-- > 0) return false;
    errno = EIO;
    return true;
}

static const sqlite3_io_methods *real(const sqlite3_file *file) {
    return disk.real_methods[file->pMethods - disk.methods];
}

static int read_or_fail(sqlite3_file *file, void *data, int size, sqlite3_int64 offset) {
    return fails(FAIL_READ) ? SQLITE_IOERR_READ : real(file)->xRead(file, data, size, offset);
}

static int write_or_fail(sqlite3_file *file, const void *data, int size, sqlite3_int64 offset) {
    if (fails(FAIL_AS_FULL)) return SQLITE_FULL;
    return fails(FAIL_WRITE) ? SQLITE_IOERR_WRITE : real(file)->xWrite(file, data, size, offset);
}

static int sync_or_fail(sqlite3_file *file, int flags) {
    (void)file, (void)flags;
    return fails(FAIL_SYNC) ? SQLITE_IOERR_FSYNC : SQLITE_OK;
}

static int open_file_that_fails(sqlite3_vfs *system, const char *path, sqlite3_file *file, int flags, int *out_flags) {
    (void)system;
    int code = disk.real_system->xOpen(disk.real_system, path, file, flags, out_flags);
    if (code != SQLITE_OK) return code;
    int set = !(flags & SQLITE_OPEN_MAIN_DB);
    disk.real_methods[set] = file->pMethods;
    disk.methods[set] = *file->pMethods;
    disk.methods[set].xRead = read_or_fail;
    disk.methods[set].xWrite = write_or_fail;
    disk.methods[set].xSync = sync_or_fail;
    file->pMethods = &disk.methods[set];
    return SQLITE_OK;
}

static workshop *open_on_failing_disk(void) {
    if (!disk.real_system) {
        disk.real_system = sqlite3_vfs_find(NULL);
        disk.system = *disk.real_system;
        disk.system.zName = "failing";
        disk.system.xOpen = open_file_that_fails;
        assert_int_equal(sqlite3_vfs_register(&disk.system, true), SQLITE_OK);
    }
    disk.failing = 0;
    disk.grace = 0;
    return workshop_open(world_from_objects("a", "new TerrainStamp(A) { generator = flat; position = 9000 0; };"));
}

static void expect_whole(workshop *self, double height) {
    disk.failing = 0;
    assert_near(world_height(self->content, 0, 0, 0), height, 0);
    world_copy_as_crashed("a");
    workshop_close(self);
    for (int crashed = 0; crashed < 2; crashed++) {
        assert_string_equal(world_findings(crashed ? "crashed.world" : "a.world"), "");
        world_file again = world_reopen(crashed ? "crashed" : "a");
        assert_near(world_height(again.content, 0, 0, 0), height, 0);
        world_file_close(&again);
    }
}

TEST(edits_and_uploads_are_refused_with_the_reason_and_resume) {
    const struct {
        unsigned kind;
        const char *reason;
    } cases[] = {
        {FAIL_AS_FULL, "the disk is full"}, {FAIL_WRITE, "Input/output error"}, {FAIL_SYNC, "Input/output error"}};
    workshop *made = open_on_failing_disk();
    asset_hash hash;
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        disk.failing = cases[i].kind;
        assert_int_equal(workshop_raise(made, 0, 0, 100), STATUS_IO);
        assert_contains(why.text, text_of("the server cannot save the edit: a.world: %s", cases[i].reason));
        assert_int_equal(workshop_set(made, "Ground", "baseHeight", "50", NULL), STATUS_IO);
        assert_int_equal(workshop_upload(made, 64, 1, &hash), STATUS_IO);
        assert_contains(why.text, cases[i].reason);
        assert_true(journal_is_failing(made->edits) && world_height(made->content, 0, 0, 0) == (double)i);
        disk.failing = 0;
        assert_ok(workshop_raise(made, 0, 0, 1));
        assert_false(journal_is_failing(made->edits));
    }
    expect_whole(made, 3);
}

TEST(refused_edits_fill_neither_the_log_nor_the_memory) {
    workshop *made = open_on_failing_disk();
    log_capture_begin();
    disk.failing = FAIL_AS_FULL;
    for (int i = 0; i < 100; i++) workshop_raise(made, 1000.0 * i, 0, 1);
    size_t unsaved = made->content->now.strokes->change_count;
    disk.failing = 0;
    workshop_raise(made, 0, 0, 1);
    const char *log = log_capture_end();
    assert_true(made->refused == 100 && unsaved == 0 && count_in(log, "\n") == 2);
    assert_contains(log, "cannot save edits");
    assert_contains(log, "edits are being saved again");
    expect_whole(made, 1);
}

TEST(edits_are_refused_and_gone_even_while_the_disk_cannot_be_read) {
    workshop *made = open_on_failing_disk();
    asset_hash hash;
    assert_ok(workshop_upload(made, 64, 1, &hash));
    assert_ok(workshop_set(made, "A", "file", "noise.tif", &hash));
    assert_ok(workshop_submit(made, world_effects_of_dab(made->content, 0, 0, 9, 100), (edit_story){0}));
    assert_ok(workshop_submit(made, world_effects_of_set(made->content, "A", "generator", "hills"), (edit_story){0}));
    bytes later = world_effects_of_dab(made->content, 0, 0, 9, 2);
    assert_ok(store_put_setting(made->opened.file, "any", later, &why)); /* empties the reader's cache */

    disk.failing = FAIL_READ | FAIL_WRITE;
    for (int tick = 0; tick < 5; tick++) journal_tick(made->edits);
    assert_int_equal(made->refused, 2);
    assert_string_equal(object_text(mission_find(made->content->now.objects, "A"), "file"), "noise.tif");
    disk.failing = 0;
    assert_ok(workshop_raise(made, 0, 0, 2));
    expect_whole(made, 2);
}

TEST(a_failed_read_is_not_taken_for_missing_ground) {
    workshop *made = open_on_failing_disk();
    asset_hash hash;
    assert_ok(workshop_upload(made, 64, 1, &hash));
    assert_ok(workshop_set(made, "A", "file", "noise.tif", &hash));
    assert_ok(workshop_set(made, "A", "falloff", "0", NULL));
    assert_ok(workshop_raise(made, 9000, 0, 1)); /* so that flattening finds the brushwork in memory */
    brush_dab flatten = {BRUSH_FLATTEN, 9000000, 0, 9000, .amount_mm = 7000};
    edit_draft draft = {0};
    disk.failing = FAIL_READ;
    status drafted = intent_brush(made->content, 0, &flatten, &draft, &why);
    disk.failing = 0;
    assert_int_equal(workshop_save(made, drafted, &draft), STATUS_DAMAGED);
    assert_contains(why.text, "cannot read part of the ground");
    assert_ok(workshop_save(made, intent_brush(made->content, 0, &flatten, &draft, &why), &draft));
    workshop_close(made);
    world_file again = world_reopen("a");
    assert_near(world_height(again.content, 0, 9000, 0), 7, 0);
    world_file_close(&again);
}

/* Each round lets one more call through, until failures have met every step of commits, checkpoints and uploads. */
TEST(wherever_the_disk_fails_the_world_is_what_was_confirmed) {
    const unsigned kinds[] = {FAIL_WRITE | FAIL_SYNC, FAIL_READ};
    workshop *made = open_on_failing_disk();
    double height = 0;
    uint32_t serial = 0;
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        for (int grace = 0; grace == 0 || disk.grace < 0; grace++) {
            asset_hash hash;
            disk.failing = kinds[i];
            disk.grace = grace;
            int before = made->confirmed;
            workshop_raise(made, 0, 0, 1);
            height += made->confirmed - before;
            workshop_set(made, "Ground", "historyMegabytes", text_of("%u", 100 + ++serial), NULL);
            if (workshop_upload(made, 16, serial, &hash) == STATUS_OK) workshop_set(made, "A", "file", "a.tif", &hash);
            disk.failing = 0;
            journal_tick(made->edits);
        }
    }
    assert_true(height > 20 && made->refused > 20);
    expect_whole(made, height);
}

RUN_CASES(CASE(edits_and_uploads_are_refused_with_the_reason_and_resume),
          CASE(refused_edits_fill_neither_the_log_nor_the_memory),
          CASE(edits_are_refused_and_gone_even_while_the_disk_cannot_be_read),
          CASE(a_failed_read_is_not_taken_for_missing_ground),
          CASE(wherever_the_disk_fails_the_world_is_what_was_confirmed))
