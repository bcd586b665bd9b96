/* Two people at work on the points of one road. */
#include "support/programs.h"

TEST(each_takes_back_their_own_points_and_leaves_the_others) {
    served host = serve_mission_with(
        "new TerrainRoad(Lane) { points = \"0 0 1; 50 0 1; 100 0 1; 150 0 1; 200 0 1\"; };", WORDS("--guests", "edit"));
    process *ann = start_person(host, "Ann"), *bob = start_person(host, "Bob");
    ask(ann, "set Lane points[150,0]=\"150.5 20 2\"");
    ask(bob, "set Lane points[0,0]=\"-40 0 1; *\"");
    ask(ann, "set Lane.points[150.5,20] 150 30 2");
    assert_contains(ask_error(bob, "set Lane points[150,0]="), "someone may have moved it");
    assert_near(ask_height(bob, 150, 30), 2, 0.02);
    ask(ann, "undo");
    ask(ann, "undo");
    assert_string_equal(ask_field(bob, "Lane.points"), "-40 0 1; 0 0 1; 50 0 1; 100 0 1; 150 0 1; 200 0 1");
    assert_near(ask_height(bob, 150, 30), 0, 0.001);

    ask(ann, "set Lane points[100,0]=\"100 10 1\"");
    ask(bob, "set Lane points[100,10]=\"100 15 1\"");
    assert_contains(answer_text(ask(ann, "undo")), "Lane is left alone");
    assert_contains(ask_error(ann, "set Lane points[50,0]=\"0 0\""), "Lane.points");
    ask(bob, "verify");
    stop_serving(host);

    host = serve(WORDS("test.mis"));
    assert_string_equal(ask_field(start_ctl(host, NULL), "Lane.points"),
                        "-40 0 1; 0 0 1; 50 0 1; 100 15 1; 150 0 1; 200 0 1");
    stop_serving(host);
}

RUN_CASES(CASE(each_takes_back_their_own_points_and_leaves_the_others))
