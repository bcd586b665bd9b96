/* Placed things through the real programs: refusals, protection, export, reload and backup. */
#include "support/programs.h"

#define INN "new TerrainBuilding(Inn) { outline = \"0 0; 12 0; 12 8; 0 8\"; height = 9; roof = hipped; };"

TEST(a_building_that_cannot_be_is_refused_with_the_cause) {
    served world = serve_mission(INN "new StampGroup(Hill) {};");
    process *client = start_ctl(world, NULL);
    assert_contains(ask_error(client, "new TerrainBuilding Bare"), "has no outline");
    assert_contains(ask_error(client, "set Inn.outline '0 0; 2001 0; 0 9'"), "2000 m across");
    assert_contains(ask_error(client, "set Inn.outline '0 0; 9 9; 9 0; 0 9'"), "cross");
    assert_contains(ask_error(client, "set Inn.height 0"), "Inn.height");
    assert_contains(ask_error(client, "move Inn into Hill"), "use a SimGroup");
    assert_string_equal(ask_field(client, "Inn.outline"), "0 0; 12 0; 12 8; 0 8");
    stop_serving(world);
}

TEST(a_protected_area_guards_the_things_that_reach_into_it) {
    write_text_file("plank.obj", "v -4 0 -1\nv 4 0 -1\nv 4 2 1\nf 1 2 3\n");
    served world = serve_mission_with("new SimGroup(Village) {" INN "};", WORDS("--guests", "edit"));
    process *admin = start_ctl(world, NULL), *bob = start_person(world, "bob");
    ask(bob, "new TerrainModel Early file=plank.obj position='-10 0'");
    ask(admin, "protect Square -20 -20 1 1");
    static const char *const refused[] = {"undo",
                                          "set Inn.height 30",
                                          "delete Village",
                                          "set Early.position '500 0'",
                                          "new TerrainBuilding Hut outline='-5 -5; 0 -5; 0 0'",
                                          "new TerrainModel Near file=plank.obj position='-23 0'"};
    for (size_t i = 0; i < COUNT_OF(refused); i++) assert_contains(ask_error(bob, refused[i]), "protected area Square");
    ask(bob, "new TerrainModel Near file=plank.obj position='-23 0' angle=90");
    assert_contains(ask_error(bob, "set Near.scale 4"), "protected area Square");
    ask(bob, "set Inn.game_owner bob");
    ask(admin, "set Inn.height 30");
    stop_serving(world);
}

TEST(buildings_outlast_undo_reload_export_and_backup) {
    served world = serve_mission(INN);
    process *client = start_ctl(world, NULL);
    ask(client, "new TerrainBuilding Barn outline='20 0; 30.25 0; 30 7' color='200 40 30'");
    ask(client, "delete Inn");
    ask(client, "undo");
    write_text_file("test.mis", "new SimGroup(MissionGroup) { new TerrainBuilding(Inn) { outline = \"0 0; 12 0; 12 8; "
                                "0 8\"; height = 14; roof = hipped; }; };");
    ask(client, "reload");
    ask(client, "export mission copy.mis");
    stop_serving(world);
    assert_int_equal(
        process_finish(process_start(WORDS("terrane-server", "test.world", "--backup", "saved.world"), NULL), 0), 0);
    for (int i = 0; i < 2; i++) {
        world = serve(WORDS(i ? "copy.mis" : "saved.world"));
        client = start_ctl(world, NULL);
        assert_string_equal(ask_field(client, "Inn.height"), "14");
        assert_string_equal(ask_field(client, "Barn.outline"), "20 0; 30.25 0; 30 7");
        assert_string_equal(ask_field(client, "Barn.color"), "200 40 30");
        stop_serving(world);
    }
}

RUN_CASES(CASE(a_building_that_cannot_be_is_refused_with_the_cause),
          CASE(a_protected_area_guards_the_things_that_reach_into_it),
          CASE(buildings_outlast_undo_reload_export_and_backup))
