#include "base/file.h"
#include "store/sql.h"
#include "support/stored_worlds.h"
#include "support/torque_files.h"

static void make_world(void) {
    workshop *made = workshop_open(world_from_objects("a", ""));
    assert_ok(workshop_raise(made, 0, 0, 5));
    workshop_close(made);
}

/* The released formats, and these after them. */
static format_history extended_by(const format_step *steps, size_t count) {
    format_history released = format_released();
    format_step *all = test_memory((released.count + count) * sizeof *all);
    memcpy(all, released.steps, released.count * sizeof *all);
    memcpy(all + released.count, steps, count * sizeof *all);
    return (format_history){all, released.count + count};
}

static status open_knowing(const format_step *steps, size_t count) {
    store *file = NULL;
    status result = store_open_knowing("a.world", extended_by(steps, count), &file, &why);
    store_close(file);
    return result;
}

static status fill_notes(sql_connection *writer, fault *failure) {
    return sql_step(writer, "INSERT INTO notes SELECT 100 + number FROM edits", NULL, NULL, NULL, failure);
}

static const format_step add_notes = {"CREATE TABLE notes (edit INTEGER)", fill_notes};
static const format_step double_notes = {.script = "UPDATE notes SET edit = 2 * edit"};
static const format_step failing = {.script = "DELETE FROM edits; DELETE FROM no_such_table"};

TEST(steps_run_once_and_in_order_after_a_copy_is_kept) {
    make_world();
    const format_step steps[] = {add_notes, double_notes};
    for (int start = 0; start < 2; start++) {
        assert_ok(open_knowing(steps, 2));
        assert_int_equal(world_sql("a.world", "PRAGMA user_version"), 4);
        assert_int_equal(world_sql("a.world", "SELECT sum(edit) FROM notes"), 202);
        assert_int_equal(count_files("a.world*"), 2);
    }
    assert_string_equal(world_findings("a.world.format-2"), "");
    world_file old;
    assert_ok(world_file_open(&(world_file_desc){.source = {(const char *[]){"a.world.format-2"}, 1}}, &old, &why));
    assert_near(world_height(old.content, 0, 0, 0), 5, 0);
    world_file_close(&old);
}

TEST(a_step_that_fails_leaves_the_format_before_it) {
    make_world();
    assert_int_equal(open_knowing(&failing, 1), STATUS_IO);
    assert_contains(why.text, "cannot upgrade the world from format 2 to 3: a.world: no such table");
    assert_int_equal(count_files("a.world*"), 1);
    assert_string_equal(world_findings("a.world"), "");

    write_text_file("a.world.format-2", "someone's own");
    assert_int_equal(open_knowing((const format_step[]){add_notes, failing}, 2), STATUS_IO);
    assert_int_equal(world_sql("a.world", "PRAGMA user_version"), 3);
    assert_int_equal(world_sql("a.world", "SELECT count(*) FROM edits, notes"), 1);
    assert_true(bytes_equal(file_content("a.world.format-2"), bytes_of_text("someone's own")));
    assert_string_equal(world_findings("a.world.format-2.2"), "");
}

static void expect_refusals(const char *path) {
    store *file = NULL;
    assert_int_equal(store_open(path, &file, &why), STATUS_UNSUPPORTED);
    assert_contains(why.text, "has world format 3, and this server reads up to 2; update it");
    assert_int_equal(store_visit(path, STORE_READ, &file, &why), STATUS_UNSUPPORTED);
    assert_int_equal(store_visit(path, STORE_WRITE, &file, &why), STATUS_UNSUPPORTED);
    assert_int_equal(store_back_up(path, "copy.world", &why), STATUS_UNSUPPORTED);
}

TEST(a_newer_format_is_refused_untouched_also_where_only_its_log_says_so) {
    make_world();
    store *newer = NULL;
    assert_ok(store_open_knowing("a.world", extended_by(&add_notes, 1), &newer, &why));
    world_copy_as_crashed("a");
    store_close(newer);
    file_remove("a.world.format-2");

    const char *paths[] = {"a.world", "crashed.world", "crashed.world-wal"};
    bytes before[3];
    for (size_t i = 0; i < 3; i++) before[i] = file_content(paths[i]);
    assert_int_equal(before[1].data[63], 2); /* the low byte of user_version */
    expect_refusals("a.world");
    expect_refusals("crashed.world");
    for (size_t i = 0; i < 3; i++) assert_true(bytes_equal(before[i], file_content(paths[i])));
    assert_int_equal(count_files("a.world*") + count_files("copy*"), 1);
}

RUN_CASES(CASE(steps_run_once_and_in_order_after_a_copy_is_kept), CASE(a_step_that_fails_leaves_the_format_before_it),
          CASE(a_newer_format_is_refused_untouched_also_where_only_its_log_says_so))
