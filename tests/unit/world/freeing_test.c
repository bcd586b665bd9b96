/* What a world lets go of once its history is trimmed. */
#include "store/asset_store.h"
#include "support/stored_worlds.h"
#include "support/torque_files.h"

#define PAGES "SELECT count(*) FROM brush_pages"

/* Upper has a hill at the origin, and Lower nothing. */
static workshop *open_brushed(void) {
    workshop *made = workshop_open(world_from_objects("a", "new BrushLayer(Lower) {}; new BrushLayer(Upper) {};"));
    assert_ok(workshop_raise(made, 0, 0, 5));
    return made;
}

/* Leaves only the last edit, as a server does. */
static void forget_history(workshop *self) {
    assert_ok(workshop_set(self, "Ground", "historyMegabytes", "0", NULL));
    assert_ok(asset_store_release(self->opened.file, &why));
}

/* Closing writes a checkpoint, and opening sweeps. */
static workshop *restart(workshop *self) {
    workshop_close(self);
    return workshop_open(world_reopen("a"));
}

TEST(a_deleted_layers_pages_go_with_the_edit_that_deleted_it_and_the_file_shrinks) {
    workshop *made = open_brushed();
    for (int i = 1; i < 200; i++) assert_ok(workshop_raise(made, 1000 * i, 0, i));
    assert_ok(workshop_delete(made, "Upper"));
    assert_ok(workshop_raise(made, 64, 64, 2));
    made = restart(made);
    size_t before = file_content("a.world").size;
    forget_history(made);
    assert_near(world_height(made->content, 0, 64, 64), 2, 0);
    workshop_close(made);
    assert_int_equal(world_sql("a.world", "SELECT count(DISTINCT sheet) FROM brush_pages"), 1);
    assert_true(file_content("a.world").size < before / 3);
    assert_string_equal(world_findings("a.world"), "");
}

TEST(they_stay_while_an_undo_can_bring_the_layer_back_and_after_it_has) {
    workshop *made = open_brushed();
    forget_history(made);
    for (int round = 0; round < 2; round++) {
        assert_ok(workshop_delete(made, "Upper"));
        made = restart(restart(made));
        assert_ok(workshop_undo(made));
        assert_ok(workshop_raise(made, 900, 0, 1));
        made = restart(restart(made));
        assert_near(world_height(made->content, 0, 0, 0), 5, 0);
    }
    workshop_close(made);
}

TEST(a_layer_whose_deletion_was_never_noted_goes_too) {
    workshop *made = open_brushed();
    assert_ok(workshop_delete(made, "Upper"));
    workshop_close(made);
    assert_true(world_sql("a.world", "DELETE FROM settings WHERE name LIKE 'removed%';" PAGES) >
                0); /* as in format 1 */
    made = workshop_open(world_reopen("a"));
    forget_history(made);
    workshop_close(made);
    assert_int_equal(world_sql("a.world", PAGES), 0);
}

TEST(receipts_are_bounded_for_each_client_and_in_all) {
    workshop_close(open_brushed());
    world_sql("a.world", "WITH RECURSIVE row (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM row WHERE n < 80000)"
                         "INSERT INTO receipts SELECT iif(n > 5000, n, 0), -n, x'', -n FROM row");
    workshop *made = workshop_open(world_reopen("a"));
    forget_history(made);
    workshop_close(made);
    assert_int_equal(world_sql("a.world", "SELECT count(*) FROM receipts WHERE client = 0"), 4096);
    assert_int_equal(world_sql("a.world", "SELECT count(*) FROM receipts"), 65536 / 4 * 3);
    assert_int_equal(world_sql("a.world", "SELECT max(number) FROM receipts"), 1);
}

RUN_CASES(CASE(a_deleted_layers_pages_go_with_the_edit_that_deleted_it_and_the_file_shrinks),
          CASE(they_stay_while_an_undo_can_bring_the_layer_back_and_after_it_has),
          CASE(a_layer_whose_deletion_was_never_noted_goes_too), CASE(receipts_are_bounded_for_each_client_and_in_all))
