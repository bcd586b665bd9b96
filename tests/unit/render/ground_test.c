/* The ground's triangles, fades and holes, read back from what the real renderer draws. */
#include "render/hole_field.h"
#include "support/rasters.h"
#include "support/scenes.h"
#include "support/studio.h"

enum { WIDTH = 96, HEIGHT = 54, PIXELS = WIDTH * HEIGHT };

/* Small pictures get the triangles of one with 720 lines. */
#define FOCAL_PIXELS (360 / tan(M_PI / 6))
#define FRAME_S (1.0 / 30)

#define SEEN_TO(metres) "new LevelInfo() { visibleDistance = " #metres "; fogDensity = 0; };"
#define CRAGS "new TerrainStamp() { generator = ridged; size = 90000 90000; heightRange = 0 60; featureSize = 128; };"

static studio open_studio(footing place, const char *quality) {
    return studio_open(place, (frame_desc){.width = WIDTH, .height = HEIGHT, .mode = DRAW_SILHOUETTE}, quality);
}

static render_counters draw(studio *self) {
    if (self->frame.time_s > 0) self->frame.time_s += FRAME_S;
    renderer_draw(self->painter, self->place.client, &self->frame);
    return renderer_get_counters(self->painter);
}

static render_counters stand_at(studio *self, terrane_pose eye) {
    self->frame.eye = eye;
    terrane_set_viewpoint(self->place.client, &eye);
    while (!renderer_catch_up(self->painter, self->place.client, &self->frame))
        simulation_complete_view(self->place.sim, self->place.client);
    return draw(self);
}

static double drawn_height(const studio *self, int x, int y) {
    double point[3];
    return renderer_pick(self->painter, x, y, point) ? point[2] : NAN;
}

enum { MIDDLE_X = WIDTH / 2, MIDDLE_Y = HEIGHT / 2 };

static double height_in_middle(const studio *self) {
    return drawn_height(self, MIDDLE_X, MIDDLE_Y);
}

static terrane_request brush(studio *self, terrane_tool tool, double x, double y, double radius, double metres) {
    terrane_dab made = {sizeof made, x, y, radius, metres, .hardness = 0.5, .tool = tool};
    return terrane_brush(self->place.client, &made, NULL);
}

static void edit(studio *self, terrane_tool tool, double x, double y, double radius, double metres) {
    simulation_await(self->place.sim, self->place.client, brush(self, tool, x, y, radius, metres));
    simulation_await(self->place.sim, self->place.client, terrane_sync(self->place.client, NULL));
}

TEST(a_plain_takes_few_triangles_and_a_small_bump_on_it_is_drawn_all_the_same) {
    studio s = open_studio(footing_start(SEEN_TO(40000)), "low");
    uint64_t plain = stand_at(&s, (terrane_pose){0, 0, 1.8, 30, 0}).ground_triangles;
    assert_in_range(plain, 1000, 271872 / 4); /* what version 1.0 draws */

    edit(&s, TERRANE_RAISE, 3, 141, 2, 3);
    uint64_t bumped = stand_at(&s, (terrane_pose){0, 0, 1.8, 30, 0}).ground_triangles;
    assert_in_range(bumped, plain + 1, 2 * plain);
    s.frame.frozen = true;
    s.frame.eye = (terrane_pose){3, 141, 10, 0, -90};
    draw(&s);
    assert_near(height_in_middle(&s), 3, 0.05);
    studio_close(&s);
}

/* The triangles that were chosen for the present eye, seen from above the ground north of it. */
static void survey(studio *self, double points[PIXELS][3]) {
    terrane_pose eye = self->frame.eye;
    self->frame.frozen = true;
    self->frame.eye = (terrane_pose){0, 240, 150, 0, -90};
    draw(self);
    for (int i = 0; i < PIXELS; i++)
        CHECK(renderer_pick(self->painter, i % WIDTH, i / WIDTH, points[i]), "a crack at pixel %d", i);
    self->frame.frozen = false;
    self->frame.eye = eye;
}

static double pixels_for(const studio *self, const double point[3], double metres) {
    return fabs(metres) * FOCAL_PIXELS / hypot(point[0] - self->frame.eye.x, point[1] - self->frame.eye.y);
}

static const terrane_pose over_crags = {0, -2, 70, 0, -15};

TEST(the_triangles_keep_to_the_ground_and_change_smoothly_as_the_eye_moves_and_someone_sculpts) {
    static double before[PIXELS][3], after[PIXELS][3];
    studio s = open_studio(footing_start(SEEN_TO(600) CRAGS), "medium");
    stand_at(&s, over_crags);
    survey(&s, before);
    int too_far = 0;
    for (int i = 0; i < PIXELS; i++)
        too_far += pixels_for(&s, before[i], before[i][2] - footing_height(s.place, before[i][0], before[i][1])) > 1;
    assert_in_range(too_far, 0, PIXELS / 100);

    /* Every level's grid moves as the eye passes the origin. */
    double largest = 0;
    for (int step = 0; step < 16; step++) {
        s.frame.eye.y += 0.25;
        s.frame.eye.heading += 0.1;
        stand_at(&s, s.frame.eye);
        survey(&s, after);
        for (int i = 0; i < PIXELS; i++) largest = fmax(largest, pixels_for(&s, after[i], after[i][2] - before[i][2]));
        memcpy(before, after, sizeof before);
    }
    CHECK(largest > 0 && largest < 0.15, "the ground moves by %g pixels in a step", largest);

    /* A dab brings finer triangles around it too, which must not show. */
    edit(&s, TERRANE_RAISE, 20, 260, 5, 12);
    stand_at(&s, s.frame.eye);
    survey(&s, after);
    largest = 0;
    for (int i = 0; i < PIXELS; i++) {
        if (hypot(before[i][0] - 20, before[i][1] - 260) < 12) continue;
        largest = fmax(largest, pixels_for(&s, after[i], after[i][2] - before[i][2]));
    }
    CHECK(largest < 1, "the ground beside a dab moves by %g pixels", largest);
    studio_close(&s);
}

static int count_black(const studio *self) {
    uint8_t *rgb;
    assert_ok(renderer_read_picture(self->painter, &rgb, &why));
    int count = 0;
    for (int i = 0; i < self->frame.width * self->frame.height; i++) count += !rgb[3 * i];
    free(rgb);
    return count;
}

TEST(nothing_cracks_under_a_brush_although_coarser_levels_lag_behind) {
    studio s = open_studio(footing_start(SEEN_TO(600) CRAGS), "low");
    s.frame.width = 480;
    s.frame.height = 270;
    stand_at(&s, (terrane_pose){0, 0, 200, 20, -62});
    for (int step = 0; step < 12; step++) {
        brush(&s, TERRANE_RAISE, -90 + 23 * step, 40 + 17 * step, 4 + 9 * (step % 3), step % 2 ? 25 : -25);
        simulation_run(s.place.sim, 15);
        draw(&s);
        CHECK(count_black(&s) == 0, "the background shows after dab %d", step);
    }
    studio_close(&s);
}

#define MESA "new TerrainStamp() { generator = flat; position = 0 0 50; size = 300 300; };"

/* Draws frames of a window before and after the view's pages come. */
static studio let_pages_come_late(void) {
    studio s = open_studio(footing_start(SEEN_TO(600) MESA), "medium");
    s.frame.eye = (terrane_pose){0, 0, 120, 0, -90};
    s.frame.time_s = 1;
    terrane_set_viewpoint(s.place.client, &s.frame.eye);
    for (int i = 0; i < 3; i++) draw(&s);
    assert_near(height_in_middle(&s), 0, 0.1);
    simulation_complete_view(s.place.sim, s.place.client);
    return s;
}

TEST(pages_that_come_late_fade_in_within_a_second) {
    studio s = let_pages_come_late();
    double shown = 0;
    int frames = 0;
    do {
        draw(&s);
        assert_near(height_in_middle(&s), shown + 5, 5.1); /* upwards, by a fifth at most */
        shown = height_in_middle(&s);
    } while (++frames < 1 / FRAME_S && renderer_is_busy(s.painter));
    assert_false(renderer_is_busy(s.painter));
    assert_near(shown, 50, 0.02);

    brush(&s, TERRANE_RAISE, 0, 0, 20, 7);
    simulation_run(s.place.sim, 30);
    draw(&s);
    assert_near(height_in_middle(&s), 57, 0.02);
    studio_close(&s);
}

TEST(an_edit_does_not_wait_for_a_fade) {
    studio s = let_pages_come_late();
    for (int i = 0; i < 3; i++) draw(&s);
    assert_near(height_in_middle(&s), 10, 9);
    edit(&s, TERRANE_RAISE, 0, 0, 20, 7);
    draw(&s);
    assert_near(height_in_middle(&s), 57, 0.02);
    studio_close(&s);
}

TEST(catching_up_ends_a_fade) {
    studio s = let_pages_come_late();
    draw(&s);
    stand_at(&s, s.frame.eye);
    assert_near(height_in_middle(&s), 50, 0.02);
    assert_false(renderer_is_busy(s.painter));
    studio_close(&s);
}

static const uint8_t *color_at(const studio *self, int x, int y) {
    static uint8_t color[3];
    uint8_t *rgb;
    assert_ok(renderer_read_picture(self->painter, &rgb, &why));
    memcpy(color, rgb + 3 * (y * self->frame.width + x), 3);
    free(rgb);
    return color;
}

/* Half a metre thick and 1.5 m high, along x = 0.5, which level 0 has no sample on. */
static double thin_wall(int column, int row) {
    (void)row;
    return column >= 41 && column <= 43;
}

TEST(fine_ground_is_drawn_with_its_slopes_and_costs_nothing_far_from_it) {
    test_raster made = raster_make(81, 81, thin_wall);
    raster_save(&made, "wall.tif", "GTiff", "Float32");
    studio s =
        open_studio(footing_start(SEEN_TO(600) SNOW_ONLY
                                  "new Terrain() { spacing = 0.25; };"
                                  "new TerrainStamp() { file = \"wall.tif\"; size = 20 20; heightRange = 0 1.5; };"),
                    "low");
    stand_at(&s, (terrane_pose){0.5, 0, 5, 0, -90});
    assert_near(height_in_middle(&s), 1.5, 0.02);
    s.frame.mode = DRAW_NORMALS;
    stand_at(&s, (terrane_pose){0.5, 0, 2.5, 0, -90});
    assert_near(color_at(&s, MIDDLE_X, MIDDLE_Y)[2], 255, 8);
    stand_at(&s, (terrane_pose){0.875, 0, 2.5, 0, -90});
    assert_near(color_at(&s, MIDDLE_X, MIDDLE_Y)[0], 127.5 + 127.5 * 6 / hypot(6, 1), 4);

    render_counters far = stand_at(&s, (terrane_pose){3000, 0, 2, 0, 0});
    assert_int_equal(far.rings, 4); /* levels 0 to 3 */
    studio_close(&s);
}

static int brightest_in_middle(studio *self, terrane_pose eye) {
    stand_at(self, eye);
    const uint8_t *color = color_at(self, MIDDLE_X, MIDDLE_Y);
    return MAX(color[0], MAX(color[1], color[2]));
}

static double ridge(double x) {
    return fmax(20 - fabs(x), 0);
}

TEST(a_hole_is_dark_unless_it_leads_to_daylight) {
    studio s = open_studio(footing_start_on_profile(ridge, SEEN_TO(600) SNOW_ONLY), "low");
    s.frame.mode = DRAW_SHADED;
    edit(&s, TERRANE_CUT_HOLE, -10, 0, 6, 0);
    const terrane_pose above = {-10, 0, 40, 0, -90}, in_front = {-40, 0, 8, 90, 3};
    assert_in_range(brightest_in_middle(&s, above), 0, 20);
    assert_in_range(color_at(&s, 2, 2)[2], 100, 255);
    assert_in_range(brightest_in_middle(&s, in_front), 0, 20); /* though the ray leaves the ridge for the sky */

    assert_in_range(brightest_in_middle(&s, (terrane_pose){-10, 0, -5, 0, 0}), 0, 20);
    assert_in_range(brightest_in_middle(&s, (terrane_pose){-10, 0, -5, 0, 89}), 100, 255);

    edit(&s, TERRANE_CUT_HOLE, 10, 0, 6, 0);
    assert_in_range(brightest_in_middle(&s, in_front), 100, 255);
    edit(&s, TERRANE_FILL_HOLE, 0, 0, 20, 0);
    assert_in_range(brightest_in_middle(&s, above), 100, 255);
    studio_close(&s);
}

TEST(a_round_hole_is_drawn_round_across_the_corner_of_four_pages) {
    const double x = 0.3, y = -0.6, radius = 9.2, eye_m = 20;
    studio s = open_studio(footing_start(SEEN_TO(600)), "low");
    s.frame.width = s.frame.height = 400;
    edit(&s, TERRANE_CUT_HOLE, x, y, radius, 0);
    stand_at(&s, (terrane_pose){x, y, eye_m, 0, -90});
    uint8_t *rgb;
    assert_ok(renderer_read_picture(s.painter, &rgb, &why));
    double pixel_m = eye_m * tan(M_PI / 6) / 200, worst_m = 0, wrong_m2 = 0;
    for (int i = 0; i < 400 * 400; i++) {
        int column = i % 400, row = i / 400;
        double outside_m = hypot(column - 199.5, row - 199.5) * pixel_m - radius;
        double wrong_m = rgb[3 * i] ? -outside_m : outside_m;
        worst_m = fmax(worst_m, wrong_m);
        wrong_m2 += wrong_m > 0 ? pixel_m * pixel_m : 0;
    }
    free(rgb);
    /* The cells' own edge is 0.25 m from the circle on average, and up to 0.7 m. */
    assert_near(wrong_m2 / (2 * M_PI * radius), 0, 0.14);
    assert_near(worst_m, 0, 0.5);
    studio_close(&s);
}

TEST(smoothing_leaves_the_middle_of_every_cell_as_physics_has_it) {
    enum { SIDE = 48, ACROSS = SIDE + 2 * HOLE_FIELD_MARGIN };
    for (uint32_t percent = 1; percent < 100; percent += 14) {
        uint8_t cells[ACROSS][ACROSS];
        float field[SIDE][SIDE];
        for (uint32_t i = 0; i < ACROSS * ACROSS; i++) cells[i / ACROSS][i % ACROSS] = scramble(i) % 100 < percent;
        hole_field_make(cells[0], SIDE, field[0]);
        for (int i = 0; i < SIDE * SIDE; i++) {
            bool is_hole = cells[i / SIDE + HOLE_FIELD_MARGIN][i % SIDE + HOLE_FIELD_MARGIN];
            float value = field[i / SIDE][i % SIDE];
            assert_true(is_hole ? value > 0.51f && value <= 1 : value < 0.49f && value >= 0);
        }
    }
}

RUN_CASES(CASE(a_plain_takes_few_triangles_and_a_small_bump_on_it_is_drawn_all_the_same),
          CASE(the_triangles_keep_to_the_ground_and_change_smoothly_as_the_eye_moves_and_someone_sculpts),
          CASE(nothing_cracks_under_a_brush_although_coarser_levels_lag_behind),
          CASE(pages_that_come_late_fade_in_within_a_second), CASE(an_edit_does_not_wait_for_a_fade),
          CASE(catching_up_ends_a_fade), CASE(fine_ground_is_drawn_with_its_slopes_and_costs_nothing_far_from_it),
          CASE(a_hole_is_dark_unless_it_leads_to_daylight),
          CASE(a_round_hole_is_drawn_round_across_the_corner_of_four_pages),
          CASE(smoothing_leaves_the_middle_of_every_cell_as_physics_has_it))
