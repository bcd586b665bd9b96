/* Models, plants and buildings, read back from what the real renderer draws. Most stand on snow, where all else shows.
 */
#include "models/model_codec.h"
#include "support/scenes.h"
#include "support/studio.h"
#include "terrain/texture_codec.h"

enum { WIDTH = 128, HEIGHT = 96, PIXELS = WIDTH * HEIGHT, RED = 0, GREEN = 1, BLUE = 2 };

#define FOCAL_PIXELS (HEIGHT / 2.0 / tan(M_PI / 6))
#define AIR(metres) "new LevelInfo() { visibleDistance = " #metres "; fogDensity = 0; };"
#define SOUTHERN_SUN "new Sun() { azimuth = 180; elevation = 45; };"
#define SNOWFIELD AIR(1000) SOUTHERN_SUN SNOW_ONLY

typedef struct photo {
    uint8_t rgb[PIXELS][3];
    render_counters cost;
} photo;

static studio open_studio(const char *objects, const char *quality) {
    return studio_open(footing_start(objects), (frame_desc){.width = WIDTH, .height = HEIGHT}, quality);
}

static photo take(studio *self, terrane_pose eye) {
    self->frame.eye = eye;
    terrane_set_viewpoint(self->place.client, &eye);
    while (!renderer_catch_up(self->painter, self->place.client, &self->frame)) {
        simulation_step(self->place.sim);
        simulation_complete_view(self->place.sim, self->place.client);
    }
    renderer_draw(self->painter, self->place.client, &self->frame);
    photo taken = {.cost = renderer_get_counters(self->painter)};
    SCOPED_MEMORY uint8_t *rgb = NULL;
    assert_ok(renderer_read_picture(self->painter, &rgb, &why));
    memcpy(taken.rgb, rgb, sizeof taken.rgb);
    return taken;
}

/* In a picture that looks straight down on the origin from `height` above, with north up. */
static const uint8_t *seen_at(const photo *self, double height, double x, double y) {
    return self
        ->rgb[(int)(HEIGHT / 2.0 - y * FOCAL_PIXELS / height) * WIDTH + (int)(WIDTH / 2.0 + x * FOCAL_PIXELS / height)];
}

static bool is_mostly(const uint8_t rgb[3], int channel) {
    return rgb[channel] > 1.15 * rgb[(channel + 1) % 3] && rgb[channel] > 1.15 * rgb[(channel + 2) % 3];
}

static int count_mostly(const photo *self, int channel) {
    int count = 0;
    for (int i = 0; i < PIXELS; i++) count += is_mostly(self->rgb[i], channel);
    return count;
}

static double mean_of_rows(const photo *self, int first, int count, int channel) {
    double sum = 0;
    for (int i = first * WIDTH; i < (first + count) * WIDTH; i++) sum += self->rgb[i][channel];
    return sum / count / WIDTH;
}

static void add_object(studio *self, const char *class_name, const char *name, const terrane_field *fields,
                       size_t count) {
    terrane_request made = terrane_new_object(self->place.client, class_name, name, fields, count, NULL);
    assert_true(simulation_await(self->place.sim, self->place.client, made)->ok);
    simulation_await(self->place.sim, self->place.client, terrane_sync(self->place.client, NULL));
}

/* A level red square of 2 by 2 m. A sieve has 3 texels in 10, scattered at random. */
static terrane_asset upload_square(studio *self, bool is_sieve) {
    static uint8_t texels[512 * 512][4];
    for (uint32_t i = 0; i < COUNT_OF(texels); i++)
        memcpy(texels[i], (uint8_t[]){255, 255, 255, scramble(i) % 10 < 3 ? 255 : 0}, 4);
    model_draft draft = {0};
    terrane_finish finish = model_plain_finish(0.8f, 0.02f, 0.02f);
    if (is_sieve) {
        SCOPED(buffer) webp = {0};
        texture_encode_picture(*texels, 512, 512, &webp);
        finish.color_picture =
            model_add_picture(&draft, (terrane_picture){512, 512, webp.data, webp.size, .is_webp = true});
        finish.alpha_cutoff = 0.5f;
    }
    for (int i = 0; i < 4; i++) {
        float u = (float)(i & 1), v = (float)(i >> 1);
        model_add_vertex(&draft,
                         (terrane_vertex){{2 * u - 1, 2 * v - 1, 0}, {0, 0, 1}, {u, v}, .color = {255, 255, 255, 255}});
    }
    model_add_triangle(&draft, 0, 1, 3);
    model_add_triangle(&draft, 0, 3, 2);
    model_close_part(&draft, model_add_finish(&draft, finish));
    model_close_level(&draft, 0);
    SCOPED_MEMORY terrane_model *model = model_complete(&draft);
    SCOPED(buffer) packed = {0};
    model_encode(model, &packed);
    terrane_upload *upload = terrane_upload_model(self->place.client, packed.data, packed.size, NULL);
    terrane_asset asset;
    while (terrane_upload_advance(self->place.client, upload, &asset, NULL) == TERRANE_UPLOAD_BUSY)
        simulation_step(self->place.sim);
    terrane_upload_end(self->place.client, upload);
    return asset;
}

static void place_square(studio *self, bool is_sieve, const char *position, const char *scale) {
    terrane_asset asset = upload_square(self, is_sieve);
    terrane_field fields[] = {{"file", "square.glb", &asset}, {"position", position, NULL}, {"scale", scale, NULL}};
    add_object(self, "TerrainModel", "Square", fields, COUNT_OF(fields));
}

TEST(a_model_stands_where_it_is_put_and_its_shadow_falls_away_from_the_sun) {
    studio s = open_studio(SNOWFIELD, "low");
    photo bare = take(&s, (terrane_pose){0, 0, 30, 0, -90});
    assert_int_equal(bare.cost.instances, 0);
    assert_int_equal(bare.cost.triangles, bare.cost.ground_triangles);

    place_square(&s, false, "0 0 10", "4 2");
    photo seen = take(&s, (terrane_pose){0, 0, 30, 0, -90});
    assert_int_equal(seen.cost.instances, 1);
    assert_near(count_mostly(&seen, RED), 8 * 4 * pow(FOCAL_PIXELS / 20, 2), 50);
    assert_true(seen_at(&seen, 30, 3, 10)[RED] < 0.8 * seen_at(&bare, 30, 3, 10)[RED]);
    assert_near(seen_at(&seen, 30, 5.5, 10)[RED], seen_at(&bare, 30, 5.5, 10)[RED], 1);
    assert_near(seen_at(&seen, 30, 3, -10)[RED], seen_at(&bare, 30, 3, -10)[RED], 1);

    footing_set(s.place, "Square", "angle", "90");
    seen = take(&s, (terrane_pose){0, 0, 30, 0, -90});
    assert_true(is_mostly(seen_at(&seen, 20, 0, 3), RED) && !is_mostly(seen_at(&seen, 20, 3, 0), RED));
    studio_close(&s);
}

TEST(a_cut_out_covers_as_much_from_afar) {
    studio s = open_studio(SNOWFIELD, "low");
    place_square(&s, true, "0 0 0.1", "10");
    photo bare = take(&s, (terrane_pose){300, 0, 26, 0, -90}), seen = take(&s, (terrane_pose){0, 0, 26, 0, -90});
    /* A pixel spans 8 texels, whose mean alpha is nowhere near the cutoff. */
    double covered = 0;
    for (int i = 0; i < PIXELS; i++) covered += bare.rgb[i][BLUE] - seen.rgb[i][BLUE];
    assert_in_range(100 * covered / bare.rgb[0][BLUE] / pow(20 * FOCAL_PIXELS / 26, 2), 15, 45);
    studio_close(&s);
}

TEST(a_model_under_the_ground_shows_only_through_a_hole) {
    studio s = open_studio(SNOWFIELD PIT, "low");
    place_square(&s, false, "0 0 -4", "20");
    photo seen = take(&s, (terrane_pose){0, 0, 20, 0, -90});
    assert_true(is_mostly(seen_at(&seen, 20, 0, 0), RED));
    assert_in_range(count_mostly(&seen, RED), pow(6 * FOCAL_PIXELS / 20, 2), pow(10 * FOCAL_PIXELS / 20, 2));
    studio_close(&s);
}

TEST(a_bridge_casts_a_shadow) {
    studio s = open_studio(SNOWFIELD "new TerrainRoad() { points = \"-90 0 12 4 bridge; 90 0 12 4\"; };", "low");
    photo seen = take(&s, (terrane_pose){0, 0, 40, 0, -90});
    assert_true(seen_at(&seen, 40, 2, 11.5)[RED] < 0.8 * seen_at(&seen, 40, 2, -11.5)[RED]);
    assert_near(seen_at(&seen, 40, 2, 19)[RED], seen_at(&seen, 40, 2, -11.5)[RED], 12);
    studio_close(&s);
}

TEST(a_town_takes_few_draw_calls) {
    SCOPED(buffer) objects = {0};
    buffer_print(&objects, "%s", SNOWFIELD);
    for (int i = 0; i < 400; i++) {
        int x = i % 20 * 30 - 300, y = i / 20 * 30 - 300;
        buffer_print(&objects, "new TerrainBuilding() { outline = \"%d %d; %d %d; %d %d; %d %d\"; };", x, y, x + 12, y,
                     x + 12, y + 8, x, y + 8);
    }
    studio s = open_studio(buffer_text(&objects), "low");
    assert_in_range(take(&s, (terrane_pose){0, 0, 500, 0, -90}).cost.draw_calls, 1, 25);
    double roof[3];
    take(&s, (terrane_pose){276, 274, 100, 0, -90});
    assert_true(renderer_pick(s.painter, WIDTH / 2, HEIGHT / 2, roof));
    assert_near(roof[2], 7, 3);
    studio_close(&s);
}

TEST(a_forest_keeps_its_colour_to_the_horizon_and_looks_the_same_after_a_journey) {
    studio s = open_studio(
        AIR(12000) SOUTHERN_SUN SNOW_ONLY "new TerrainScatter(Wood) { generator = conifer; clumping = 0; };", "low");
    const terrane_pose over_crowns = {0, 0, 70, 90, -25};
    photo near = take(&s, over_crowns);
    assert_in_range(near.cost.instances, 500, 10000);
    double of_instances = mean_of_rows(&near, HEIGHT / 3, HEIGHT / 3, GREEN);
    for (int height = 400; height <= 3200; height *= 8) { /* cards, and then the ground's own pass */
        photo far = take(&s, (terrane_pose){0, 0, height, 90, -25});
        assert_int_equal(far.cost.instances, 0);
        assert_near(mean_of_rows(&far, HEIGHT / 2, HEIGHT / 4, GREEN), of_instances, 0.25 * of_instances);
    }
    take(&s, (terrane_pose){900, 300, 50, 0, 0});
    photo again = take(&s, over_crowns);
    assert_memory_equal(again.rgb, near.rgb, sizeof near.rgb);

    footing_set(s.place, "Wood", "density", "0");
    photo felled = take(&s, over_crowns);
    assert_int_equal(felled.cost.triangles, felled.cost.ground_triangles);
    assert_true(mean_of_rows(&felled, HEIGHT / 6, 4, GREEN) > 2 * of_instances);
    studio_close(&s);
}

/* Of what stands at the origin, as seen from the south. */
static double covered_square_metres(studio *self, double distance_m) {
    take(self, (terrane_pose){0, -distance_m, 10, 0, 0});
    int count = 0;
    double point[3];
    for (int i = 0; i < PIXELS; i++) count += renderer_pick(self->painter, i % WIDTH, i / WIDTH, point) && point[2] > 1;
    return count * pow(distance_m / FOCAL_PIXELS, 2);
}

TEST(an_impostor_covers_as_much_as_its_meshes) {
    studio s = open_studio(SNOWFIELD "new TerrainScatter() { generator = broadleaf; density = 400; clumping = 0;"
                                     "outline = \"-12 -4; 12 -4; 12 4; -12 4\"; };",
                           "high");
    double of_meshes = covered_square_metres(&s, 36);
    uint64_t triangles = renderer_get_counters(s.painter).triangles - renderer_get_counters(s.painter).ground_triangles;
    assert_true(of_meshes > 100);
    assert_near(covered_square_metres(&s, 90), of_meshes, 0.2 * of_meshes);
    assert_true(renderer_get_counters(s.painter).triangles - renderer_get_counters(s.painter).ground_triangles <
                triangles / 4);
    studio_close(&s);
}

TEST(grass_takes_the_colour_of_the_ground_and_moves_in_the_wind) {
    studio s =
        open_studio(AIR(1000) SOUTHERN_SUN "new TerrainMaterial() { generator = snow; color = \"0.7 0.1 0.1\"; };"
                                           "new TerrainScatter() { generator = grass; };",
                    "medium");
    const terrane_pose low = {0, 0, 0.8, 0, -35};
    s.frame.time_s = 10;
    photo first = take(&s, low);
    assert_true(first.cost.instances > 10);
    assert_int_equal(count_mostly(&first, RED), PIXELS);
    s.frame.time_s = 10.6;
    photo second = take(&s, low);
    assert_memory_not_equal(first.rgb, second.rgb, sizeof first.rgb);
    assert_true(renderer_is_busy(s.painter));
    studio_close(&s);
}

RUN_CASES(CASE(a_model_stands_where_it_is_put_and_its_shadow_falls_away_from_the_sun),
          CASE(a_cut_out_covers_as_much_from_afar), CASE(a_model_under_the_ground_shows_only_through_a_hole),
          CASE(a_bridge_casts_a_shadow), CASE(a_town_takes_few_draw_calls),
          CASE(a_forest_keeps_its_colour_to_the_horizon_and_looks_the_same_after_a_journey),
          CASE(an_impostor_covers_as_much_as_its_meshes),
          CASE(grass_takes_the_colour_of_the_ground_and_moves_in_the_wind))
