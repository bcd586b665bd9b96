/* Brushes on a layer that stamps lie above, and ramps that follow each other. */
#include "support/programs.h"

#define MATERIALS "new TerrainMaterial(Grass); new TerrainMaterial(Sand); new TerrainMaterial(Snow);"
#define UNDER(fields) MATERIALS "new BrushLayer(Low); new TerrainStamp(Lid) { generator = flat; " fields " };"
#define LID "size = 100 100; position = 0 0 50; "

TEST(no_brush_leaves_a_scar_under_a_replacing_stamp) {
    served world = serve_mission(UNDER(LID "blend = replace;"));
    process *client = start_ctl(world, NULL);
    ask(client, "set Lid.enabled 0");
    ask(client, "raise 0 0 200 7 hardness=1 layer=Low");
    ask(client, "set Lid.enabled 1");
    const char *const dabs[] = {"flatten 0 0 30 0", "flatten 0 0 30 0", "lower 0 0 30 9",       "roughen 0 0 30 5",
                                "smooth 45 0 4",    "erode 45 0 4",     "ramp -9 0 0 9 0 3 10", "erase 0 0 30"};
    for (size_t i = 0; i < COUNT_OF(dabs); i++) ask(client, "%s layer=Low", dabs[i]);
    assert_near(ask_height(client, 0, 0), 50, 0);
    ask(client, "flatten 50 40 9 20 hardness=1 layer=Low");
    assert_near(ask_height(client, 55, 40), 20, 0);
    ask(client, "delete Lid");
    for (int x = 0; x < 50; x += 3) assert_near(ask_height(client, x, 1), 7, 0);
    assert_near(ask_height(client, 45, 40), 7, 0);
    stop_serving(world);
}

TEST(flatten_does_not_fight_a_stamp_that_half_covers_it) {
    served world = serve_mission(UNDER(LID "blend = replace; opacity = 0.5;"));
    process *client = start_ctl(world, NULL);
    ask(client, "flatten 0 0 9 -8 layer=Low");
    assert_near(ask_height(client, 0, 0), (50 - 4) / 2.0, 0.006);
    for (int i = 0; i < 20; i++) ask(client, "flatten 0 0 9 -8 layer=Low");
    ask(client, "delete Lid");
    assert_near(ask_height(client, 0, 0), -8, 0.011);
    stop_serving(world);
}

TEST(flatten_reaches_its_height_under_layers_that_add_and_raise_stops_at_a_ceiling) {
    served world = serve_mission(UNDER(LID) "new StampGroup(Roof) { blend = min; position = 300 0 0;"
                                            "  new TerrainStamp() { generator = flat; " LID " }; };");
    process *client = start_ctl(world, NULL);
    ask(client, "flatten 0 0 9 3 layer=Low");
    assert_near(ask_height(client, 0, 0), 3, 0);
    ask(client, "raise 300 0 9 400 layer=Low");
    ask(client, "delete Roof");
    assert_near(ask_height(client, 300, 0), 50, 0);
    stop_serving(world);
}

TEST(a_dab_that_would_break_through_a_floor_or_a_ceiling_leaves_nothing_behind_it) {
    served world = serve_mission(UNDER(LID "blend = max;") "new TerrainStamp(Roof) { generator = flat; size = 100 100;"
                                                           "  position = 300 0 -50; blend = min; };");
    process *client = start_ctl(world, NULL);
    for (int i = 0; i < 3; i++) ask(client, "flatten 0 0 9 55 layer=Low");
    ask(client, "lower 300 0 9 60 layer=Low");
    assert_near(ask_height(client, 0, 0), 50, 0);
    assert_near(ask_height(client, 300, 0), -50, 0);
    ask(client, "delete Lid");
    ask(client, "delete Roof");
    assert_near(ask_height(client, 0, 0), 0, 0);
    assert_near(ask_height(client, 300, 0), 0, 0);
    stop_serving(world);
}

TEST(paint_does_not_go_under_a_stamp_with_a_material) {
    served world = serve_mission(UNDER(LID "material = Snow;"));
    process *client = start_ctl(world, NULL);
    ask(client, "paint 50 0 20 Sand hardness=1 layer=Low");
    ask(client, "delete Lid");
    assert_near(ask_material_share(client, 40, 0, "Sand"), 0, 0);
    assert_near(ask_material_share(client, 60, 0, "Sand"), 1, 0);
    stop_serving(world);
}

static void expect_grade(process *client, double x0, double y, double z0, double x1, double z1) {
    for (int x = (int)x0; x <= x1; x++)
        assert_near(ask_height(client, x, y), z0 + (z1 - z0) * (x - x0) / (x1 - x0), 0.011);
}

TEST(ramps_that_follow_each_other_keep_their_grades_up_to_the_joint) {
    served world = serve_mission("");
    process *client = start_ctl(world, NULL);
    ask(client, "ramp -3000 0 3000 -2980 0 3002 8");
    ask(client, "ramp -2980 0 3002 -2960 0 3004 8");
    ask(client, "ramp -2940 0 3000 -2920 0 3000 8");
    ask(client, "ramp -2960 0 3004 -2940 0 3000 8"); /* between two, and steeper than both */
    ask(client, "ramp -3020 0 3000 -3000 0 3000 8"); /* level, and up to where the first began */
    for (int y = -3; y <= 3; y += 3) {
        expect_grade(client, -3020, y, 3000, -3000, 3000);
        expect_grade(client, -3000, y, 3000, -2960, 3004);
        expect_grade(client, -2960, y, 3004, -2940, 3000);
        expect_grade(client, -2940, y, 3000, -2920, 3000);
    }
    ask(client, "ramp -2920 0 3000 -2920 30 3003 8");
    assert_near(ask_height(client, -2918, -2), 3000, 0.011); /* the outside of the bend */
    stop_serving(world);
}

RUN_CASES(CASE(no_brush_leaves_a_scar_under_a_replacing_stamp),
          CASE(flatten_does_not_fight_a_stamp_that_half_covers_it),
          CASE(flatten_reaches_its_height_under_layers_that_add_and_raise_stops_at_a_ceiling),
          CASE(a_dab_that_would_break_through_a_floor_or_a_ceiling_leaves_nothing_behind_it),
          CASE(paint_does_not_go_under_a_stamp_with_a_material),
          CASE(ramps_that_follow_each_other_keep_their_grades_up_to_the_joint))
