/* Sequences that have lost work or given wrong ground, kept as the search printed them. The model says what each must
 * do.
 */
#include "search.h"

#include "support/check.h"

#define SEQUENCE(name, lines)                                                                                          \
    TEST(name) {                                                                                                       \
        assert_true(search_script_passes(lines));                                                                      \
    }

SEQUENCE(flatten_under_a_replace_stamp_leaves_no_scar, "ann: set Hill.blend replace\n"
                                                       "ann: move Hill after Brushwork\n"
                                                       "bob: flatten 7 7 2.2 -5 hardness=1\n"
                                                       "ann: delete Hill\n")

SEQUENCE(rolling_back_a_repaired_pit_leaves_no_tower, "bob: lower 7 7 2.2 100 hardness=1\n"
                                                      "cat: flatten 7 7 3.2 0 hardness=1\n"
                                                      "ann: rollback bob 0\n"
                                                      "ann: undo\n"
                                                      "ann: redo\n"
                                                      "cat: undo\n"
                                                      "ann: undo\n")

SEQUENCE(undoing_a_stamp_under_dabs_works_them_out_again, "bob: set Hill.position \"7.5 7.5 -100\"\n"
                                                          "cat: flatten 7 7 3.2 2 hardness=1\n"
                                                          "ann: new BrushLayer Upper\n"
                                                          "ann: undo\n"
                                                          "ann: erase 5 7 1.2 hardness=1\n"
                                                          "bob: undo\n"
                                                          "bob: redo\n")

SEQUENCE(undoing_and_redoing_the_last_layers_deletion_leaves_one_layer, "ann: raise 7 7 2.2 20 hardness=1\n"
                                                                        "ann: delete Brushwork\n"
                                                                        "ann: undo\n"
                                                                        "ann: undo\n"
                                                                        "ann: redo\n"
                                                                        "ann: redo\n")

SEQUENCE(undoing_a_new_material_keeps_the_paint_of_others, "bob: new TerrainMaterial Clay\n"
                                                           "cat: paint 7 7 2.2 Clay hardness=1\n"
                                                           "bob: undo\n")

SEQUENCE(rolling_back_a_new_material_keeps_the_paint_of_others, "bob: new TerrainMaterial Clay\n"
                                                                "cat: paint 7 7 2.2 Clay hardness=1\n"
                                                                "ann: rollback bob 0\n")

SEQUENCE(a_protected_area_keeps_its_material, "ann: paint 4 7 2.2 Rock hardness=1\n"
                                              "ann: protect Home 2 5 5 9\n"
                                              "cat: delete Rock\n")

SEQUENCE(a_protected_area_stays_dry, "ann: protect Home 2 5 5 9\n"
                                     "cat: new WaterPlane Sea position=\"0 0 5.5\"\n")

SEQUENCE(a_refused_group_leaves_nothing_behind, "ann: group All Hill MissionGroup\n")

SEQUENCE(a_restore_after_a_kill_gives_the_backup, "operator: backup\n"
                                                  "cat: raise 7 7 2.2 5 hardness=1\n"
                                                  "operator: kill and restore\n")

SEQUENCE(a_backup_beside_a_later_export_counts_strokes_once, "ann: raise 7 7 2.2 10 hardness=1\n"
                                                             "operator: backup\n"
                                                             "ann: raise 11 7 1.2 1 hardness=1\n"
                                                             "ann: export mission valley.mis\n"
                                                             "operator: restore\n")

#define CHANGE_AND_EXPORT(metres) "ann: set Ground.baseHeight " #metres "\nann: export mission copy.mis\n"
#define FIVE_EXPORTS(tens)                                                                                             \
    CHANGE_AND_EXPORT(tens##1)                                                                                         \
    CHANGE_AND_EXPORT(tens##2) CHANGE_AND_EXPORT(tens##3) CHANGE_AND_EXPORT(tens##4) CHANGE_AND_EXPORT(tens##5)

SEQUENCE(an_old_export_counts_strokes_once, "ann: raise 7 7 2.2 10 hardness=1\n"
                                            "ann: export mission valley.mis\n"
                                            "ann: raise 11 7 1.2 1 hardness=1\n" FIVE_EXPORTS(1) FIVE_EXPORTS(2)
                                                FIVE_EXPORTS(3) FIVE_EXPORTS(4) "operator: restart\n")

SEQUENCE(what_is_commented_out_and_put_back_has_its_fields_and_paint, "bob: set Hill.blend replace\n"
                                                                      "bob: paint 11 7 2.2 Rock hardness=1\n"
                                                                      "file: comment out Hill\n"
                                                                      "file: comment out Rock\n"
                                                                      "ann: reload\n"
                                                                      "file: put back Hill\n"
                                                                      "file: put back Rock\n"
                                                                      "ann: reload\n")

SEQUENCE(a_redo_leaves_later_paint_unmixed, "ann: paint 5 6 3.2 Rock hardness=1\n"
                                            "ann: undo\n"
                                            "cat: paint 7 6 1.2 Grass hardness=1\n"
                                            "ann: redo\n")

SEQUENCE(undoing_a_black_tint_leaves_a_later_one, "bob: tint 11 6 1.2 0 0 0 hardness=1\n"
                                                  "cat: tint 11 7 1.2 0 0 1 hardness=1\n"
                                                  "bob: undo\n")

SEQUENCE(a_rollback_takes_a_layer_that_only_its_maker_brushed, "bob: new BrushLayer Paths\n"
                                                               "bob: raise 11 9 2.2 3 layer=Paths hardness=1\n"
                                                               "ann: rollback bob 0\n")

SEQUENCE(a_redo_brings_back_the_strokes_on_a_replacement_layer, "ann: stroke begin\n"
                                                                "ann: delete Brushwork\n"
                                                                "ann: lower 10 8 1.2 4 hardness=1\n"
                                                                "ann: stroke end\n"
                                                                "ann: undo\n"
                                                                "bob: raise 5 8 2.2 1 hardness=1\n"
                                                                "ann: redo\n")

SEQUENCE(undoing_a_rename_keeps_the_place, "file: rename Hill Knoll\n"
                                           "ann: reload\n"
                                           "bob: new BrushLayer Paths\n"
                                           "ann: undo\n")

SEQUENCE(a_rollback_keeps_a_later_rename, "bob: delete Hill\n"
                                          "bob: undo\n"
                                          "file: rename Hill Knoll\n"
                                          "ann: reload\n"
                                          "ann: rollback bob 0\n")

SEQUENCE(a_redone_flatten_meets_the_stamp_from_before_a_partly_undone_change,
         "cat: flatten 5 6 3.2 2 hardness=1 layer=Brushwork\n"
         "cat: set Hill blend=replace size=\"8 4\"\n"
         "bob: set Hill size=\"8 6\"\n"
         "cat: undo\n"
         "cat: undo\n"
         "cat: redo\n")

SEQUENCE(an_export_after_edits_that_cancel_out_is_no_news_to_a_restored_world, "cat: export mission valley.mis\n"
                                                                               "cat: delete Grass\n"
                                                                               "operator: backup\n"
                                                                               "cat: undo\n"
                                                                               "bob: export mission valley.mis\n"
                                                                               "operator: restore\n")

SEQUENCE(a_dab_meets_a_stamp_whose_absence_is_undone, "file: comment out Hill\n"
                                                      "ann: reload\n"
                                                      "cat: flatten 11 8 3.2 9 hardness=1\n"
                                                      "file: put back Hill\n"
                                                      "ann: reload\n"
                                                      "ann: undo\n"
                                                      "ann: undo\n")

SEQUENCE(redoing_a_rollback_keeps_what_was_redone_meanwhile,
         "bob: new TerrainStamp Stamp1 generator=flat position=\"5.5 7.5 -4\" size=\"6 6\"\n"
         "bob: undo\n"
         "ann: rollback bob 0\n"
         "ann: undo\n"
         "bob: redo\n"
         "ann: redo\n")

SEQUENCE(a_layer_returns_to_its_place_although_a_material_has_come_before_it, "file: comment out Rock\n"
                                                                              "ann: reload\n"
                                                                              "file: put back Rock\n"
                                                                              "ann: undo\n"
                                                                              "ann: move Hill after Brushwork\n"
                                                                              "file: comment out Hill\n"
                                                                              "ann: reload\n"
                                                                              "ann: delete Grass\n"
                                                                              "ann: undo\n"
                                                                              "file: put back Hill\n"
                                                                              "ann: reload\n")

SEQUENCE(a_deleted_material_that_the_file_changes_returns_once_with_its_paint, "cat: paint 8 6 2.2 Grass hardness=1\n"
                                                                               "cat: delete Grass\n"
                                                                               "file: set Grass game_note=1\n"
                                                                               "ann: reload\n"
                                                                               "cat: undo\n")

SEQUENCE(a_renamed_layer_under_a_stamp_counts_strokes_once, "bob: raise 7 7 3.2 5 hardness=1\n"
                                                            "bob: move Hill after Brushwork\n"
                                                            "ann: export mission valley.mis\n"
                                                            "file: rename Brushwork Paths\n"
                                                            "ann: reload\n")

SEQUENCE(a_later_export_does_not_show_old_paint_as_a_new_material, "bob: paint 10 6 2.2 Grass hardness=1\n"
                                                                   "operator: backup\n"
                                                                   "ann: delete Grass\n"
                                                                   "ann: new TerrainMaterial Clay\n"
                                                                   "cat: export mission valley.mis\n"
                                                                   "operator: restore\n")

SEQUENCE(what_was_deleted_and_commented_out_returns_once_with_its_paint, "cat: paint 8 6 2.2 Grass hardness=1\n"
                                                                         "cat: delete Grass\n"
                                                                         "file: comment out Grass\n"
                                                                         "ann: reload\n"
                                                                         "file: put back Grass\n"
                                                                         "ann: reload\n"
                                                                         "cat: undo\n")

SEQUENCE(a_rollback_keeps_the_material_of_a_stamp_that_it_brings_back, "cat: new TerrainMaterial Clay\n"
                                                                       "ann: set Hill.material Clay\n"
                                                                       "cat: delete Hill\n"
                                                                       "ann: rollback cat 0\n")

SEQUENCE(undoing_a_rollback_leaves_a_later_deletion, "bob: delete Hill\n"
                                                     "bob: undo\n"
                                                     "ann: rollback bob 0\n"
                                                     "bob: delete Hill\n"
                                                     "ann: undo\n")

SEQUENCE(undoing_a_rollback_leaves_a_later_move, "cat: delete Hill\n"
                                                 "cat: undo\n"
                                                 "ann: rollback cat 0\n"
                                                 "bob: move Hill after Brushwork\n"
                                                 "ann: undo\n")

SEQUENCE(a_rollback_does_not_take_what_the_file_has_put_back_for_new, "bob: delete Rock\n"
                                                                      "bob: undo\n"
                                                                      "file: comment out Grass\n"
                                                                      "ann: reload\n"
                                                                      "file: put back Grass\n"
                                                                      "ann: reload\n"
                                                                      "ann: rollback bob 0\n")

RUN_CASES(CASE(a_rollback_does_not_take_what_the_file_has_put_back_for_new),
          CASE(rolling_back_a_repaired_pit_leaves_no_tower), CASE(undoing_a_stamp_under_dabs_works_them_out_again),
          CASE(flatten_under_a_replace_stamp_leaves_no_scar),
          CASE(undoing_and_redoing_the_last_layers_deletion_leaves_one_layer),
          CASE(undoing_a_new_material_keeps_the_paint_of_others),
          CASE(rolling_back_a_new_material_keeps_the_paint_of_others), CASE(a_protected_area_keeps_its_material),
          CASE(a_protected_area_stays_dry), CASE(a_refused_group_leaves_nothing_behind),
          CASE(a_restore_after_a_kill_gives_the_backup), CASE(a_backup_beside_a_later_export_counts_strokes_once),
          CASE(an_old_export_counts_strokes_once), CASE(what_is_commented_out_and_put_back_has_its_fields_and_paint),
          CASE(a_redo_leaves_later_paint_unmixed), CASE(undoing_a_black_tint_leaves_a_later_one),
          CASE(a_rollback_takes_a_layer_that_only_its_maker_brushed),
          CASE(a_redo_brings_back_the_strokes_on_a_replacement_layer), CASE(undoing_a_rename_keeps_the_place),
          CASE(a_rollback_keeps_a_later_rename),
          CASE(a_layer_returns_to_its_place_although_a_material_has_come_before_it),
          CASE(a_dab_meets_a_stamp_whose_absence_is_undone), CASE(redoing_a_rollback_keeps_what_was_redone_meanwhile),
          CASE(an_export_after_edits_that_cancel_out_is_no_news_to_a_restored_world),
          CASE(a_redone_flatten_meets_the_stamp_from_before_a_partly_undone_change),
          CASE(a_deleted_material_that_the_file_changes_returns_once_with_its_paint),
          CASE(a_renamed_layer_under_a_stamp_counts_strokes_once),
          CASE(a_later_export_does_not_show_old_paint_as_a_new_material),
          CASE(what_was_deleted_and_commented_out_returns_once_with_its_paint),
          CASE(a_rollback_keeps_the_material_of_a_stamp_that_it_brings_back),
          CASE(undoing_a_rollback_leaves_a_later_deletion), CASE(undoing_a_rollback_leaves_a_later_move))
