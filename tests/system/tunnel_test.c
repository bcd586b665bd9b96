/* The manual's way through a hill, and rays against things, through the real programs. */
#include "base/numbers.h"
#include "support/mission_files.h"

static double part_of(const json_t *answer, const char *field, size_t index) {
    return json_number_value(json_array_get(json_object_get(answer, field), index));
}

/* Both tunnels follow this circle, from the west through the south to the east. */
#define MIDDLE_X 1.6
#define MIDDLE_Y 15.8
#define RADIUS_M 61.3

static work dig(const char *placing) {
    save_mission("");
    work own = work_begin("test.mis", "test.world");
    WORK(own, "new TerrainStamp Hill generator=flat position=\"0 -50 7\" size=\"200 100\"", "raise 0 -50 45 20",
         placing, "hole -57.6 0.5 2.5", "hole 60.8 0.5 2.5");
    return own;
}

static void expect_bodies_inside(work own, size_t count, double least_way_m) {
    const json_t *listed = json_object_get(ask(own.client, "bodies"), "bodies");
    double furthest_m = 0;
    assert_int_equal(json_array_size(listed), count);
    for (size_t i = 0; i < count; i++) {
        const json_t *each = json_array_get(listed, i);
        double x = part_of(each, "position", 0), y = part_of(each, "position", 1), z = part_of(each, "position", 2);
        CHECK(fabs(hypot(x - MIDDLE_X, y - MIDDLE_Y) - RADIUS_M) < 3.5 && z > 0 && z < 2, "body %zu is at %g %g %g", i,
              x, y, z);
        if (i) furthest_m = MAX(furthest_m, -y);
    }
    CHECK(furthest_m > least_way_m, "they have come only %g m", furthest_m);
}

/* At its southernmost, the tunnel's inner wall lies at `wall_y`. */
static void walk_through(work own, double wall_y) {
    WORK(own, "goto -59.3 10 2 170 0", "walk");
    const json_t *answer = ask(own.client, "simulate 1");
    double deepest_m = 0;
    for (int second = 0; part_of(answer, "feet", 0) < 0 || part_of(answer, "feet", 1) < 12; second++) {
        double x = part_of(answer, "feet", 0), y = part_of(answer, "feet", 1), z = part_of(answer, "feet", 2);
        CHECK(second < 60 && fabs(z) < 1, "after %d s the walker is at %g %g %g", second, x, y, z);
        if (y < -5) deepest_m = MAX(deepest_m, ask_height(own.client, x, y) - z);
        double ahead = atan2(y - MIDDLE_Y, x - MIDDLE_X) + 0.1;
        answer = ask(own.client, "walk 1 %g",
                     atan2(MIDDLE_X + RADIUS_M * cos(ahead) - x, MIDDLE_Y + RADIUS_M * sin(ahead) - y) * 180 / PI);
    }
    assert_true(deepest_m > 25);
    assert_contains(answer_text(answer), "standing");
    assert_near(part_of(answer, "feet", 2), 0, 0.001);

    /* One who is put down inside stays there, and the wall holds. */
    WORK(own, "goto 1.6 -45.5 2.5 90 0", "walk 3 0 run=1", "jump");
    answer = ask(own.client, "walk 3 0 run=1");
    assert_near(part_of(answer, "feet", 1), wall_y - 0.6, 0.4);
    assert_near(part_of(answer, "feet", 2), 0.5, 0.7);

    WORK(own, "fly", "confetti 1 1.6 -45.5 2", "goto -58.9 7 2 168 0");
    for (int i = 0; i < 6; i++)
        ask(own.client, "confetti 1 shape=%s", i % 3 ? i % 3 == 1 ? "capsule" : "box" : "sphere"),
            ask(own.client, "simulate 2");
    ask(own.client, "simulate 10");
    expect_bodies_inside(own, 7, 10);
}

/* Its walls have no thickness, and face outward. The floor is 2 cm above the ground outside. */
static void save_tunnel(void) {
    SCOPED(buffer) text = {0};
    static const double section[4][2] = {{-2.6, 0.02}, {2.6, 0.02}, {2.6, 4}, {-2.6, 4}};
    for (int ring = 0; ring <= 36; ring++) {
        double angle = (185 + ring * 4.7) * PI / 180;
        for (int i = 0; i < 4; i++) {
            double reach_m = RADIUS_M + section[i][0];
            buffer_print(&text, "v %.3f %g %.3f\n", MIDDLE_X + reach_m * cos(angle), section[i][1],
                         -MIDDLE_Y - reach_m * sin(angle));
        }
        for (int i = 0; ring && i < 4; i++)
            buffer_print(&text, "f %d %d %d %d\n", i - 8, i - 4, (i + 1) % 4 - 4, (i + 1) % 4 - 8);
    }
    write_text_file("tunnel.obj", buffer_text(&text));
}

TEST(a_walker_and_bodies_go_through_a_hill_and_rays_name_what_they_meet) {
    save_tunnel();
    work own = dig("new TerrainModel Tunnel file=tunnel.obj onGround=0");
    walk_through(own, MIDDLE_Y - RADIUS_M + 2.6);

    const json_t *answer = ask(own.client, "ray 1.6 -45.5 1 0 0 1 things=1");
    assert_string_equal(json_string_value(json_object_get(answer, "object")), "Tunnel");
    assert_near(number_in(answer, "distance"), 3, 0.005);
    assert_near(part_of(answer, "normal", 2), -1, 1e-3);
    answer = ask(own.client, "ray 1.6 -45.5 1 0 0 1");
    assert_true(number_in(answer, "distance") > 20 && !json_object_get(answer, "object"));
    answer = ask(own.client, "ray 1.6 -45.5 99 0 0 -1 things=1");
    assert_true(json_is_null(json_object_get(answer, "object")) && part_of(answer, "hit", 2) > 20);
    answer = ask(own.client, "ray 1.6 -45.5 1 0 0 1 2.9 things=1");
    assert_true(json_is_null(json_object_get(answer, "object")) && json_is_null(json_object_get(answer, "hit")));

    WORK(own, "new TerrainBuilding Barn outline=\"900 495; 910 495; 910 505; 900 505\"",
         "new TerrainScatter Wood generator=conifer density=3000 clumping=0 outline=\"-900 400; -600 400; -600 600; "
         "-900 600\"");
    answer = ask(own.client, "ray 0 500 2 1 0 0 things=1");
    assert_string_equal(json_string_value(json_object_get(answer, "object")), "Barn");
    assert_near(number_in(answer, "distance"), 900, 0.001);
    answer = ask(own.client, "ray 0 500 2 -1 0 0 things=1");
    assert_string_equal(json_string_value(json_object_get(answer, "object")), "Wood");
    assert_near(number_in(answer, "distance"), 650, 51);
    work_end(own);
}

TEST(they_also_go_through_the_tunnel_of_terrain3d) {
    work own = dig(text_of("new TerrainModel Tunnel file=\"%s\" position=\"0 0 2.3\" scale=0.25 onGround=0",
                           data_file("models/terrain3d/Tunnel.glb")));
    walk_through(own, -40); /* from the file's vertices */
    work_end(own);
}

RUN_CASES(CASE(a_walker_and_bodies_go_through_a_hill_and_rays_name_what_they_meet),
          CASE(they_also_go_through_the_tunnel_of_terrain3d))
