/* Exports that come back into a world: its own, those of its copies, and those of worlds that were made from them. */
#include "base/file.h"
#include "support/mission_files.h"
#include "support/stored_worlds.h"
#include "support/torque_files.h"

#include <stdio.h>

#define EXPORT "export mission test.mis"

static work begin(const char *objects) {
    save_mission(objects);
    return work_begin("test.mis", "test.world");
}

static work restart(work running) {
    work_end(running);
    return work_begin("test.mis", "test.world");
}

#define assert_height(self, x, y, expected) assert_near(ask_height((self).client, x, y), expected, 0)

/* Version 1.0 wrote a mark alone, which says nothing to a world that has not kept that export. */
static void make_export_anonymous(void) {
    edit_text_file("test.mis", "exported = ", "exported = \"0123456789abcdef\"; //");
}

TEST(an_export_over_the_source_changes_nothing_however_many_follow_it) {
    for (int has_history = 0; has_history < 2; has_history++) {
        work own = begin(has_history ? "" : "new Terrain(Ground) { historyMegabytes = 0; };");
        WORK(own, "raise 30 30 20 10", "new TSStatic Felled", "set Sun.azimuth 1", EXPORT, "raise 90 90 10 1",
             "delete Felled");
        for (int i = 2; i <= 20; i++) WORK(own, text_of("set Sun.azimuth %d", i), "export mission other.mis");
        work_end(own);
        if (has_history) world_sql("test.world", "DELETE FROM baselines WHERE length(name) = 16");
        edit_text_file("test.mis", "azimuth", "elevation = 33; azimuth");
        own = work_begin("test.mis", "test.world");
        assert_height(own, 30, 30, 10);
        assert_height(own, 90, 90, 1);
        assert_string_equal(ask_field(own.client, "Sun.azimuth"), "20");
        assert_string_equal(ask_field(own.client, "Sun.elevation"), "33");
        assert_contains(ask_error(own.client, "get Felled.a"), "no object named");
        work_end(own);
        remove("test.world");
    }
}

TEST(an_export_needs_neither_a_history_nor_a_record_of_it_to_be_recognised) {
    work own = begin("new Terrain(Ground) { historyMegabytes = 0; };");
    WORK(own, "raise 30 30 20 10", "set Sun.azimuth 1", "new TSStatic Felled", EXPORT, "raise 30 30 20 1",
         "set Sun.azimuth 2", "delete Felled");
    work_end(own);
    world_sql("test.world", "DELETE FROM baselines WHERE length(name) = 16");
    own = work_begin("test.mis", "test.world");
    assert_height(own, 30, 30, 11);
    assert_string_equal(ask_field(own.client, "Sun.azimuth"), "2");
    assert_contains(ask_error(own.client, "get Felled.a"), "no object named");
    work_end(own);
}

static void put_in_place(const char *path) {
    assert_ok(file_write("test.mis", file_content(path), FILE_REPLACE, &why));
}

/* As when git checks out the commit before the first export, and then the latest again. */
TEST(an_export_that_gave_way_to_the_original_brings_back_all_that_went_with_it) {
    work own = begin("");
    WORK(own, "raise 0 0 20 10", "new TerrainStamp Hill generator=flat position=\"0 0 4\"", "new TerrainMaterial Moss",
         "paint 0 0 9 Moss", "set Sun.azimuth 1", EXPORT, "reload", "raise 0 0 20 1");
    assert_ok(file_write("export.mis", file_content("test.mis"), FILE_REPLACE, &why));
    WORK(own, EXPORT, "reload", "set Hill.opacity 0.5"); /* so the one that comes back is an older one */
    for (int restarts = 0; restarts < 2; restarts++) {
        for (int saves = 0; saves <= restarts; saves++) {
            save_mission(text_of("new TSStatic(Inn) { beds = %d; };", saves));
            assert_true(work_reload(own));
        }
        assert_height(own, 0, 0, 11);
        put_in_place("export.mis");
        if (restarts) own = restart(own);
        assert_int_equal(work_reload(own), !restarts);
        assert_height(own, 0, 0, 13);
        assert_near(ask_material_share(own.client, 0, 0, "Moss"), 1, 0);
        assert_string_equal(ask_field(own.client, "Sun.azimuth"), "1");
        assert_contains(ask_error(own.client, "get Inn.beds"), "no object named");
    }
    work_end(own);
}

TEST(an_older_export_takes_nothing_away) {
    work own = begin("");
    WORK(own, "raise 30 30 20 10", EXPORT, "reload");
    assert_int_equal(rename("test.mis", "older.mis"), 0);
    assert_int_equal(rename("test_assets", "older_assets"), 0);
    edit_text_file("older.mis", "test_assets", "older_assets");
    WORK(own, "raise 30 30 20 1", "new TSStatic Later", EXPORT, "reload");
    assert_int_equal(rename("older.mis", "test.mis"), 0);
    assert_false(work_reload(own));
    work_end(own);
}

TEST(an_older_backup_beside_a_newer_export_gains_only_what_it_lacks) {
    work own = begin("");
    WORK(own, "raise 30 30 20 10", "new TSStatic Felled", "raise 600 0 9 3");
    process *backup = process_start(WORDS("terrane-server", "test.world", "--backup", "backup.world"), NULL);
    assert_int_equal(process_finish(backup, 0), 0);
    WORK(own, "undo", "raise 30 30 20 5", "raise 90 90 10 1", "delete Felled");
    own = restart(own);
    WORK(own, "raise 90 90 10 1", EXPORT);
    work_end(own);
    copy_world("backup.world", "test.world");
    own = work_begin("test.mis", "test.world");
    for (int round = 0; round < 2; round++) {
        assert_height(own, 30, 30, 15);
        assert_height(own, 90, 90, 2);
        assert_height(own, 600, 0, 0);
        assert_contains(ask_error(own.client, "get Felled.a"), "no object named");
        WORK(own, EXPORT);
        assert_false(work_reload(own));
    }
    work_end(own);
}

TEST(copies_of_a_world_that_share_a_source_end_with_all_work_once) {
    work own = begin("");
    WORK(own, "raise 0 0 20 1");
    work_end(own);
    copy_world("test.world", "copy.world");
    work worlds[] = {work_begin("test.mis", "test.world"), work_begin("test.mis", "copy.world")};
    double sum = 1;
    for (int turn = 0; turn < 4; turn++) {
        work sender = worlds[turn % 2], receiver = worlds[1 - turn % 2];
        double sent = 2 << 2 * turn, kept = 4 << 2 * turn;
        WORK(sender, text_of("raise 0 0 20 %g", sent), text_of("set Sun.azimuth %d", turn), EXPORT);
        WORK(receiver, text_of("raise 0 0 20 %g", kept), text_of("set Sun.game_turn%d kept", turn));
        assert_true(work_reload(receiver));
        assert_height(receiver, 0, 0, sum += sent + kept);
        assert_string_equal(ask_field(receiver.client, "Sun.azimuth"), text_of("%d", turn));
        assert_string_equal(ask_field(receiver.client, text_of("Sun.game_turn%d", turn)), "kept");
    }
    work_end(worlds[0]), work_end(worlds[1]);
}

/* The first dab lies on four pages, and the last on a fifth. */
TEST(a_stroke_that_two_copies_both_made_is_merged_alike_on_all_its_pages) {
    work_end(begin(""));
    copy_world("test.world", "copy.world");
    work sender = work_begin("test.mis", "test.world"), receiver = work_begin("test.mis", "copy.world");
    WORK(receiver, "raise 0 0 20 10", "raise 300 300 20 7");
    WORK(sender, "raise 0 0 20 10", "raise 90 90 9 1", "raise 300 300 20 7", EXPORT);
    assert_true(work_reload(receiver));
    assert_height(receiver, 90, 90, 1);
    assert_height(receiver, 10, 0, 10);
    assert_height(receiver, -10, 0, 10);
    assert_height(receiver, 0, -10, 10);
    assert_height(receiver, 300, 300, 7);
    work_end(sender), work_end(receiver);
}

TEST(exports_that_cross_in_the_post_bring_each_stroke_once) {
    work own = begin("");
    WORK(own, "raise 0 0 20 1", "export mission theirs.mis");
    work other = work_begin("theirs.mis", "theirs.world");
    double sum = 1;
    for (int round = 0; round < 3; round++) {
        WORK(own, text_of("raise 0 0 20 %d", 2 << 2 * round), "export mission theirs.mis");
        WORK(other, text_of("raise 0 0 20 %d", 4 << 2 * round), EXPORT);
        assert_true(work_reload(own) && work_reload(other));
        sum += 6 << 2 * round;
        assert_height(own, 0, 0, sum);
        assert_height(other, 0, 0, sum);
    }
    WORK(other, text_of("lower 0 0 20 %g", sum), "erase 0 0 200", EXPORT);
    assert_true(work_reload(own));
    assert_height(own, 0, 0, 0);
    work_end(own), work_end(other);
}

TEST(a_layer_that_was_deleted_here_returns_only_with_new_strokes_from_elsewhere) {
    work own = begin("new BrushLayer(Roads); new BrushLayer(Top);");
    WORK(own, "raise 0 0 20 1 layer=Roads", "export mission theirs.mis", "delete Roads");
    work other = work_begin("theirs.mis", "theirs.world");
    WORK(other, "raise 0 0 20 2", EXPORT);
    assert_true(work_reload(own));
    assert_height(own, 0, 0, 2);
    WORK(other, "raise 0 0 20 4 layer=Roads", EXPORT);
    assert_true(work_reload(own));
    assert_height(own, 0, 0, 7);
    work_end(own), work_end(other);
}

TEST(the_empty_layer_that_replaces_a_deleted_one_does_not_get_its_strokes_again) {
    work first = begin("");
    WORK(first, "raise 0 0 20 1", "export mission saved.mis");
    work_end(first);
    save_mission("new BrushLayer(Brushwork) { strokes = \"saved_assets/Brushwork\"; };");
    work own = work_begin("test.mis", "own.world");
    WORK(own, "delete Brushwork");
    assert_false(work_reload(own));
    work_end(own);
}

TEST(paint_from_another_world_keeps_its_material_where_both_have_added_one) {
    work own = begin("");
    WORK(own, "export mission theirs.mis", "new TerrainMaterial Sand", "paint 0 0 9 Sand");
    work other = work_begin("theirs.mis", "theirs.world");
    WORK(other, "new TerrainMaterial Snow");
    for (int x = 40; x <= 80; x += 40) {
        WORK(other, text_of("paint %d 0 9 Snow", x), EXPORT);
        assert_true(work_reload(own));
        assert_near(ask_material_share(own.client, 0, 0, "Sand"), 1, 0);
        assert_near(ask_material_share(own.client, 40, 0, "Snow"), 1, 0);
        assert_near(ask_material_share(own.client, x, 0, "Snow"), 1, 0);
    }
    work_end(own), work_end(other);
}

TEST(tiles_that_are_taken_out_of_an_export_and_put_back_go_and_return) {
    work own = begin("");
    WORK(own, "raise 30 30 9 1", "raise 600 30 9 2", EXPORT, "raise 600 30 9 4");
    assert_int_equal(rename("test_assets/Brushwork/x1_y0.tif", "tile.tif"), 0);
    assert_true(work_reload(own));
    assert_height(own, 600, 30, 4);
    assert_int_equal(rename("tile.tif", "test_assets/Brushwork/x1_y0.tif"), 0);
    assert_true(work_reload(own));
    assert_height(own, 600, 30, 6);
    edit_text_file("test.mis", "strokes =", "// strokes =");
    assert_false(work_reload(own));
    edit_text_file("test.mis", "// strokes =", "strokes =");
    assert_false(work_reload(own));
    work_end(own);
}

TEST(a_mission_that_names_the_strokes_of_an_export_does_not_double_them) {
    work own = begin("new BrushLayer(Brushwork);");
    for (int round = 1; round <= 2; round++) {
        WORK(own, "raise 30 30 20 10", "export mission saved.mis", "raise 30 30 20 1");
        save_mission("new BrushLayer(Brushwork) { strokes = \"saved_assets/Brushwork\"; };");
        assert_false(work_reload(own));
        assert_height(own, 30, 30, 11 * round);
    }
    work_end(own);
}

TEST(an_export_of_version_1_that_the_world_has_forgotten_is_found_in_its_history) {
    work own = begin("");
    WORK(own, "raise 30 30 20 10", "set Sun.azimuth 1", "new TSStatic Felled", EXPORT, "raise 30 30 20 1",
         "set Sun.azimuth 2", "delete Felled");
    make_export_anonymous();
    own = restart(own);
    assert_string_equal(ask_field(own.client, "Sun.azimuth"), "2");
    assert_contains(ask_error(own.client, "get Felled.a"), "no object named");
    assert_height(own, 30, 30, 11);
    work_end(own);
}

TEST(strokes_of_unknown_origin_are_merged_only_where_that_is_certain) {
    work own = begin("");
    WORK(own, "raise 30 30 20 10");
    work_end(own);
    copy_world("test.world", "backup.world");
    own = work_begin("test.mis", "test.world");
    WORK(own, "raise 90 90 10 1", EXPORT);
    make_export_anonymous();
    copy_world("backup.world", "first.world");
    work restored = work_begin("test.mis", "first.world");
    assert_height(restored, 30, 30, 10);
    assert_height(restored, 90, 90, 1);
    work_end(restored);

    WORK(own, "raise 30 30 20 5", EXPORT);
    make_export_anonymous();
    restored = work_begin("test.mis", "backup.world");
    assert_height(restored, 30, 30, 10);
    assert_contains(ask_error(restored.client, "reload"), "cannot tell which strokes of Brushwork");
    WORK(restored, "reload force=1");
    assert_height(restored, 30, 30, 15);
    work_end(restored), work_end(own);
}

TEST(strokes_that_come_back_after_the_history_has_moved_on_wait_for_the_export_that_they_started_from) {
    work own = begin("new Terrain(Ground) { historyMegabytes = 0; };");
    WORK(own, "raise 0 0 20 1", "export mission theirs.mis", "raise 0 0 20 2", "raise 0 0 20 2");
    own = restart(own);
    work other = work_begin("theirs.mis", "theirs.world");
    WORK(other, "raise 0 0 20 8", EXPORT);
    assert_contains(ask_error(own.client, "reload"), "reload the export that it started as first");
    assert_int_equal(rename("theirs.mis", "test.mis"), 0);
    assert_false(work_reload(own));
    WORK(other, EXPORT);
    assert_true(work_reload(own));
    assert_height(own, 0, 0, 13);
    work_end(own), work_end(other);
}

TEST(a_tile_from_a_later_export_brings_nothing_twice) {
    work own = begin("");
    WORK(own, "raise 30 30 9 1", EXPORT, "raise 30 30 9 2", "export mission later.mis", "raise 30 30 9 4");
    assert_int_equal(rename("later_assets/Brushwork/x0_y0.tif", "test_assets/Brushwork/x0_y0.tif"), 0);
    assert_false(work_reload(own));
    work_end(own);
}

/* Leaves the world as version 1.0 would have. */
static void forget_runs(const char *path) {
    world_sql(path, "DELETE FROM settings WHERE name = 'runs'; DELETE FROM baselines WHERE name != ''");
}

TEST(copies_that_parted_under_version_1_still_know_where) {
    work own = begin("");
    WORK(own, "raise 0 0 20 1");
    work_end(own);
    copy_world("test.world", "copy.world");
    const char *paths[] = {"test.world", "copy.world"};
    work worlds[2];
    for (int i = 0; i < 2; i++) {
        worlds[i] = work_begin("test.mis", paths[i]);
        WORK(worlds[i], text_of("raise 0 0 20 %d", 2 << i));
        work_end(worlds[i]);
        forget_runs(paths[i]);
        worlds[i] = work_begin("test.mis", paths[i]);
    }
    WORK(worlds[0], EXPORT);
    assert_true(work_reload(worlds[1]));
    assert_height(worlds[1], 0, 0, 7);
    work_end(worlds[0]), work_end(worlds[1]);
}

TEST(exports_do_not_grow_the_world) {
    work own = begin("");
    WORK(own, "roughen 0 0 250 9");
    work_end(own);
    const char *used = "SELECT (page_count - freelist_count) * page_size FROM pragma_page_count, "
                       "pragma_freelist_count, pragma_page_size";
    int64_t before = world_sql("test.world", used);
    own = work_begin("test.mis", "test.world");
    for (int i = 0; i < 4; i++) WORK(own, "raise 0 0 2 1", "export mission saved.mis");
    work_end(own);
    assert_true(world_sql("test.world", "SELECT sum(length(data)) FROM brush_pages") > 100000);
    assert_in_range(world_sql("test.world", used), 1, before + 40000);
}

TEST(a_world_that_is_as_it_was_exports_the_same_text) {
    work own = begin("");
    WORK(own, "raise 0 0 9 1", "export mission one/a.mis", "raise 0 0 9 1", "undo");
    own = restart(own);
    WORK(own, "export mission two/a.mis");
    work_end(own);
    buffer texts[2] = {{0}};
    assert_ok(file_read("one/a.mis", SIZE_MAX, &texts[0], &why));
    assert_ok(file_read("two/a.mis", SIZE_MAX, &texts[1], &why));
    assert_string_equal(buffer_text(&texts[0]), buffer_text(&texts[1]));
    buffer_free(&texts[0]), buffer_free(&texts[1]);
}

RUN_CASES(CASE(an_export_over_the_source_changes_nothing_however_many_follow_it),
          CASE(an_export_needs_neither_a_history_nor_a_record_of_it_to_be_recognised),
          CASE(an_export_that_gave_way_to_the_original_brings_back_all_that_went_with_it),
          CASE(an_older_export_takes_nothing_away),
          CASE(an_older_backup_beside_a_newer_export_gains_only_what_it_lacks),
          CASE(copies_of_a_world_that_share_a_source_end_with_all_work_once),
          CASE(a_stroke_that_two_copies_both_made_is_merged_alike_on_all_its_pages),
          CASE(exports_that_cross_in_the_post_bring_each_stroke_once),
          CASE(a_layer_that_was_deleted_here_returns_only_with_new_strokes_from_elsewhere),
          CASE(the_empty_layer_that_replaces_a_deleted_one_does_not_get_its_strokes_again),
          CASE(paint_from_another_world_keeps_its_material_where_both_have_added_one),
          CASE(tiles_that_are_taken_out_of_an_export_and_put_back_go_and_return),
          CASE(a_mission_that_names_the_strokes_of_an_export_does_not_double_them),
          CASE(an_export_of_version_1_that_the_world_has_forgotten_is_found_in_its_history),
          CASE(strokes_of_unknown_origin_are_merged_only_where_that_is_certain),
          CASE(strokes_that_come_back_after_the_history_has_moved_on_wait_for_the_export_that_they_started_from),
          CASE(a_tile_from_a_later_export_brings_nothing_twice),
          CASE(copies_that_parted_under_version_1_still_know_where), CASE(exports_do_not_grow_the_world),
          CASE(a_world_that_is_as_it_was_exports_the_same_text))
