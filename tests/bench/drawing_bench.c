/* What a picture costs, and how true its ground is, with the real renderer on a real server. */
#include "bench.h"
#include "own_server.h"

#include "base/clock.h"
#include "base/memory.h"
#include "base/numbers.h"
#include "base/path.h"
#include "formats/png_writer.h"
#include "viewer/offscreen.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

enum { WIDTH = 1920, HEIGHT = 1080, FLIGHT_FRAMES = 150, PICKS_A_VIEW = 500, MATERIALS = 32, TIMED_FRAMES = 5 };

typedef struct studio {
    own_server server;
    terrane_client *client;
    renderer *painter;
    frame_desc frame;
} studio;

static status pump(studio *self, fault *why) {
    terrane_idle(self->client, 5);
    if (terrane_poll(self->client) != TERRANE_CLOSED) return STATUS_OK;
    return FAIL(why, STATUS_NETWORK, "%s", terrane_close_reason(self->client));
}

static status open_studio(studio *self, const char *source, fault *why) {
    remove("swarm.world");
    TRY(own_server_start_on(source, &self->server, why));
    char address[32];
    snprintf(address, sizeof address, "127.0.0.1:%u", (unsigned)self->server.address.port);
    terrane_error error;
    self->client = terrane_connect(&(terrane_connect_desc){sizeof(terrane_connect_desc), .address = address}, &error);
    if (!self->client) return FAIL(why, STATUS_NETWORK, "%s", error.text);
    while (terrane_poll(self->client) != TERRANE_READY) TRY(pump(self, why));
    self->frame = (frame_desc){.width = WIDTH, .height = HEIGHT};
    TRY(renderer_create(offscreen_find_function, &self->painter, why));
    return renderer_set_quality(self->painter, "medium", why);
}

static status in_studio(const char *source, status (*measure)(studio *, fault *), fault *why) {
    studio self = {0};
    status result = open_studio(&self, source, why);
    if (result == STATUS_OK) result = measure(&self, why);
    renderer_destroy(self.painter);
    if (self.client) terrane_disconnect(self.client);
    own_server_stop(&self.server);
    return result;
}

static render_counters draw(studio *self) {
    renderer_draw(self->painter, self->client, &self->frame);
    return renderer_get_counters(self->painter);
}

/* Here `z` is the height above the ground. */
static status stand_at(studio *self, terrane_pose eye, fault *why) {
    terrane_error error;
    terrane_hold *hold = terrane_hold_area(self->client, 0, eye.x, eye.y, eye.x, eye.y, &error);
    status result = hold ? STATUS_OK : FAIL(why, STATUS_INVALID, "%s", error.text);
    double ground_m = 0;
    while (result == STATUS_OK && !terrane_height(self->client, 0, eye.x, eye.y, &ground_m)) result = pump(self, why);
    terrane_release(self->client, hold);
    TRY(result);
    eye.z += ground_m;
    self->frame.eye = eye;
    terrane_set_viewpoint(self->client, &eye);
    while (!renderer_catch_up(self->painter, self->client, &self->frame)) TRY(pump(self, why));
    return STATUS_OK;
}

static status set_visible_distance(studio *self, int metres, fault *why) {
    char text[16];
    snprintf(text, sizeof text, "%d", metres);
    terrane_error error;
    terrane_id level = terrane_find_object(self->client, "Level");
    if (!terrane_set_fields(self->client, level, &(terrane_field){"visibleDistance", text, NULL}, 1, &error))
        return FAIL(why, STATUS_INVALID, "%s", error.text);
    while (strcmp(terrane_get_field(self->client, level, "visibleDistance", NULL), text) != 0) TRY(pump(self, why));
    return STATUS_OK;
}

static void keep_most(render_counters *most, render_counters now) {
    most->triangles = MAX(most->triangles, now.triangles);
    most->draw_calls = MAX(most->draw_calls, now.draw_calls);
    most->bytes_uploaded = MAX(most->bytes_uploaded, now.bytes_uploaded);
}

static const terrane_pose demo_views[] = {{400, -1720, 1.8, 9, 0},  {400, -1720, 90, 45, -1},
                                          {0, 7000, 1.8, 135, -25}, {-3000, 2500, 30, 320, 10},
                                          {0, -9000, 3000, 0, -30}, {0, 4000, 1.8, 45, -35}};

static status measure_standing(studio *self, fault *why) {
    render_counters most = {0};
    for (size_t i = 0; i < COUNT_OF(demo_views); i++) {
        TRY(stand_at(self, demo_views[i], why));
        keep_most(&most, draw(self));
    }
    printf("  standing, the most of %zu views: %lu triangles, %lu draw calls, %lu bytes uploaded\n",
           COUNT_OF(demo_views), most.triangles, most.draw_calls, most.bytes_uploaded);
    return STATUS_OK;
}

/* Diagonally at 600 m/s and 60 frames a second, never waiting, and then with a jump of 20 km. */
static status measure_flying(studio *self, fault *why) {
    self->frame.width = WIDTH / 6;
    self->frame.height = HEIGHT / 6;
    TRY(stand_at(self, (terrane_pose){-500, -3500, 120, 45, -5}, why));
    render_counters most = {0};
    double uploaded = 0, slowest_poll_s = 0;
    for (int step = 0; step < FLIGHT_FRAMES; step++) {
        self->frame.eye.x += step == FLIGHT_FRAMES - 30 ? 20000 : 7.07;
        self->frame.eye.y += 7.07;
        double start_s = clock_cpu_seconds();
        terrane_poll(self->client);
        terrane_set_viewpoint(self->client, &self->frame.eye);
        slowest_poll_s = MAX(slowest_poll_s, clock_cpu_seconds() - start_s);
        render_counters drawn = draw(self);
        keep_most(&most, drawn);
        uploaded += (double)drawn.bytes_uploaded;
    }
    printf("  flying, the most of %d frames: %lu draw calls, %lu bytes uploaded (%.0f on average),\n"
           "    %.2f ms of this thread in libterrane\n",
           FLIGHT_FRAMES, most.draw_calls, most.bytes_uploaded, uploaded / FLIGHT_FRAMES, 1000 * slowest_poll_s);
    return STATUS_OK;
}

static status measure_rings(studio *self, fault *why) {
    printf("  rings by view distance:");
    for (int metres = 160000; metres >= 10000; metres /= 2) {
        TRY(set_visible_distance(self, metres, why));
        TRY(stand_at(self, demo_views[0], why));
        printf("  %d km: %lu", metres / 1000, draw(self).rings);
    }
    printf("\n");
    return set_visible_distance(self, 40000, why);
}

static status measure_frame_times(studio *self, fault *why) {
    self->frame.width = WIDTH;
    self->frame.height = HEIGHT;
    printf("  a frame on %s:", renderer_get_device());
    for (const char *const *word = (const char *const[]){"low", "medium", "high", NULL}; *word; word++) {
        TRY(renderer_set_quality(self->painter, *word, why));
        TRY(stand_at(self, demo_views[1], why));
        double times_ms[TIMED_FRAMES], point[3];
        for (int i = 0; i < TIMED_FRAMES; i++) {
            double start_s = clock_seconds();
            draw(self);
            renderer_pick(self->painter, 0, 0, point); /* waits for the frame */
            times_ms[i] = 1000 * (clock_seconds() - start_s);
        }
        printf("  %s %.1f ms", *word, bench_median(times_ms, TIMED_FRAMES));
    }
    printf("\n");
    return STATUS_OK;
}

static status measure_demo(studio *self, fault *why) {
    printf("  the demo at %d x %d, medium quality, 40 km\n", WIDTH, HEIGHT);
    TRY(measure_standing(self, why));
    TRY(measure_flying(self, why));
    TRY(measure_rings(self, why));
    return measure_frame_times(self, why);
}

static status measure_memory(studio *self, fault *why) {
    TRY(stand_at(self, (terrane_pose){.z = 1.8}, why));
    printf("  with %d materials of their own pictures, painted and tinted ground and a sky box: %.0f MB of textures\n",
           MATERIALS, (double)draw(self).texture_bytes / 1e6);
    return STATUS_OK;
}

static status write_plain_picture(const char *path, int side, int grey, fault *why) {
    size_t size = 3 * (size_t)side * (size_t)side;
    uint8_t *rgb = memset(memory_alloc(size, 1), grey, size);
    status result = png_write_rgb(path, rgb, side, side, why);
    free(rgb);
    return result;
}

/* A layer takes the same memory whatever the size of its picture, but a sky box does not. */
static status write_many_materials(fault *why) {
    status result = write_plain_picture("sky.png", 1024, 200, why);
    buffer objects = {0};
    for (int i = 0; i < MATERIALS && result == STATUS_OK; i++) {
        char path[16];
        snprintf(path, sizeof path, "%d.png", i);
        buffer_print(&objects, "new TerrainMaterial(M%d) { diffuseMap = \"%s\"; };", i, path);
        result = write_plain_picture(path, 64, 40 + 5 * i, why);
    }
    buffer_print(&objects, "new SkyBox() { front = \"sky.png\"; };"
                           "new TerrainStamp() { generator = hills; material = M5; groundMap = \"0.png\"; };");
    if (result == STATUS_OK) result = bench_write_mission("many", buffer_text(&objects), why);
    buffer_free(&objects);
    return result;
}

/* Where a point lies in the picture, in pixels. The picture is 60 degrees high. */
static void project(const terrane_pose *eye, const double point[3], double out[2]) {
    double heading = eye->heading * RADIANS_PER_DEGREE, pitch = eye->pitch * RADIANS_PER_DEGREE;
    double east = point[0] - eye->x, north = point[1] - eye->y, up = point[2] - eye->z;
    double along = east * sin(heading) + north * cos(heading), ahead = along * cos(pitch) + up * sin(pitch);
    double scale = HEIGHT / 2.0 / tan(PI / 6) / ahead;
    out[0] = scale * (east * cos(heading) - north * sin(heading));
    out[1] = scale * (up * cos(pitch) - along * sin(pitch));
}

/* For random pixels of the drawn ground: how far each would move if it had the height that level 0 has there. */
static status measure_view(studio *self, double *errors, fault *why) {
    double points[PICKS_A_VIEW][3];
    terrane_hold *holds[PICKS_A_VIEW];
    terrane_error error;
    for (uint32_t count = 0, tried = 1; count < PICKS_A_VIEW; tried++) {
        double *point = points[count];
        if (!renderer_pick(self->painter, (int)(scramble(tried) % WIDTH), (int)(scramble(~tried) % HEIGHT), point))
            continue;
        holds[count++] = terrane_hold_area(self->client, 0, point[0], point[1], point[0], point[1], &error);
    }
    status result = STATUS_OK;
    for (int i = 0; i < PICKS_A_VIEW; i++) {
        double *point = points[i], drawn[2], exact[2];
        project(&self->frame.eye, point, drawn);
        while (result == STATUS_OK && !terrane_height(self->client, 0, point[0], point[1], &point[2])) {
            result = holds[i] ? pump(self, why) : FAIL(why, STATUS_LIMIT, "%s", error.text);
        }
        project(&self->frame.eye, point, exact);
        errors[i] = hypot(drawn[0] - exact[0], drawn[1] - exact[1]);
        terrane_release(self->client, holds[i]);
    }
    return result;
}

/* A view, and what `stats` of version 1.0 gives for it at each quality. */
typedef struct known_view {
    terrane_pose eye;
    double triangles_before[3];
} known_view;

static status measure_error(studio *self, fault *why) {
    /* In and over the highest part of the tile, looking along the range. */
    static const known_view views[] = {{{0, 15000, 1.8, 270, 0}, {281088, 557056, 919552}},
                                       {{-8000, 18000, 300, 90, -5}, {193536, 415232, 691200}},
                                       {{10000, 8000, 1500, 315, -15}, {167424, 337408, 578048}},
                                       {{-15000, 5000, 800, 45, -8}, {173056, 354304, 621056}},
                                       {{5000, -10000, 3000, 0, -20}, {141824, 292352, 480768}},
                                       {{15000, 25000, 100, 225, 0}, {207872, 406528, 666112}}};
    static const char *const qualities[] = {"low", "medium", "high"};
    enum { COUNT = COUNT_OF(views) * PICKS_A_VIEW };
    self->frame.mode = DRAW_SILHOUETTE;
    TRY(set_visible_distance(self, 40000, why));
    printf("  height error on the Pyrenees, in pixels, at %d pixels of %zu views; triangles against 1.0's in each\n",
           COUNT, COUNT_OF(views));
    for (size_t quality = 0; quality < COUNT_OF(qualities); quality++) {
        double errors[COUNT], shares[COUNT_OF(views)];
        TRY(renderer_set_quality(self->painter, qualities[quality], why));
        for (size_t i = 0; i < COUNT_OF(views); i++) {
            TRY(stand_at(self, views[i].eye, why));
            shares[i] = (double)draw(self).ground_triangles / views[i].triangles_before[quality];
            TRY(measure_view(self, errors + i * PICKS_A_VIEW, why));
        }
        double median = bench_median(errors, COUNT);
        printf("    %-6s  median %.2f  99th percentile %.2f  most %.2f  triangles", qualities[quality], median,
               errors[COUNT * 99 / 100], errors[COUNT - 1]);
        for (size_t i = 0; i < COUNT_OF(views); i++) printf(" %.2f", shares[i]);
        printf("\n");
    }
    return STATUS_OK;
}

static status measure_plain(studio *self, fault *why) {
    static const known_view views[] = {{{0, 0, 1.8, 30, 0}, {[1] = 547328}},
                                       {{0, 0, 100, 30, -10}, {[1] = 517632}},
                                       {{0, 0, 3000, 30, -30}, {[1] = 296960}}};
    self->frame.mode = DRAW_SILHOUETTE;
    printf("  triangles on a plain at medium quality, and against 1.0's:");
    for (size_t i = 0; i < COUNT_OF(views); i++) {
        TRY(stand_at(self, views[i].eye, why));
        double count = (double)draw(self).ground_triangles;
        printf("  %g m up: %.0f, %.2f", views[i].eye.z, count, count / views[i].triangles_before[1]);
    }
    printf("\n");
    return STATUS_OK;
}

static status measure_triangles(const bench_context *context, fault *why) {
    TRY(bench_write_mission("plain", "new LevelInfo() { visibleDistance = 40000; };", why));
    TRY(in_studio("plain.mis", measure_plain, why));
    if (!context->data_folder) return STATUS_OK;
    SCOPED_MEMORY char *tile = path_join(context->data_folder, "dem/hgt/N42E001.hgt");
    return in_studio(tile, measure_error, why);
}

/* A software renderer would take minutes to fill a dense forest's pixels, which change no count. */
static render_counters count_frame(studio *self) {
    enum { RASTERIZER_DISCARD = 0x8C89 };
    ((void (*)(unsigned))offscreen_find_function("glEnable"))(RASTERIZER_DISCARD);
    render_counters drawn = draw(self);
    ((void (*)(unsigned))offscreen_find_function("glDisable"))(RASTERIZER_DISCARD);
    return drawn;
}

typedef struct tree_count {
    terrane_pose eye;
    size_t in_view;
} tree_count;

/* Those whose foot is in the picture, and which are drawn at their full size. */
static void count_trees(void *context, const terrane_cell *before, const terrane_cell *after) {
    tree_count *self = context;
    for (size_t i = 0; !before && i < after->stand_count; i++) {
        const terrane_stand *stand = &after->stands[i];
        for (size_t k = 0; stand->scatter.kind <= TERRANE_SCATTER_BROADLEAF && k < stand->count; k++) {
            const terrane_instance *each = &stand->instances[k];
            double foot[3] = {(double)after->x * after->side + each->x, (double)after->y * after->side + each->y,
                              each->z},
                   at[2];
            double east = foot[0] - self->eye.x, north = foot[1] - self->eye.y,
                   heading = self->eye.heading * RADIANS_PER_DEGREE;
            project(&self->eye, foot, at);
            self->in_view += east * sin(heading) + north * cos(heading) > 0 && fabs(at[0]) < WIDTH / 2.0 &&
                             fabs(at[1]) < HEIGHT / 2.0 &&
                             hypot(hypot(east, north), foot[2] - self->eye.z) < 0.9 * stand->scatter.reach;
        }
    }
}

static size_t count_trees_in_view(studio *self) {
    tree_count count = {.eye = self->frame.eye};
    terrane_placer_desc desc = {sizeof desc, .changed = count_trees, &count};
    terrane_placer *placer = terrane_placer_create(self->client, &desc, NULL);
    terrane_placer_follow(placer, &count.eye, NULL);
    terrane_placer_update(placer, INFINITY);
    terrane_placer_destroy(placer);
    return count.in_view;
}

/* At 60 frames a second, never waiting. */
static status measure_placing(studio *self, const char *name, terrane_pose eye, double metres_a_second, fault *why) {
    TRY(stand_at(self, eye, why));
    double times_ms[FLIGHT_FRAMES];
    for (int step = 0; step < FLIGHT_FRAMES; step++) {
        self->frame.eye.y += metres_a_second / 60;
        terrane_poll(self->client);
        terrane_set_viewpoint(self->client, &self->frame.eye);

        times_ms[step] = 1000 * count_frame(self).placing_s;
    }
    double median = bench_median(times_ms, FLIGHT_FRAMES);
    printf("  %s at %.0f m/s, placing and surveying: median %.2f ms of a frame, 95th percentile %.2f, most %.2f\n",
           name, metres_a_second, median, times_ms[FLIGHT_FRAMES * 95 / 100], times_ms[FLIGHT_FRAMES - 1]);
    return STATUS_OK;
}

static status measure_forest(studio *self, fault *why) {
    static const struct {
        const char *name;
        terrane_pose eye;
    } views[] = {{"inside", {0, 0, 1.8, 20, 0}},
                 {"over the crowns", {0, 0, 35, 20, -10}},
                 {"from the air", {0, 0, 200, 20, -25}}};
    printf("  a dense forest on hills at %d x %d, medium quality, 40 km\n", WIDTH, HEIGHT);
    for (size_t i = 0; i < COUNT_OF(views); i++) {
        TRY(stand_at(self, views[i].eye, why));
        render_counters drawn = count_frame(self);
        printf("    %-16s %zu trees in view, %lu triangles (%lu of the ground), %lu draw calls\n", views[i].name,
               count_trees_in_view(self), drawn.triangles, drawn.ground_triangles, drawn.draw_calls);
        fflush(stdout);
    }
    /* Placing depends on neither the picture's width, nor the way that it looks, nor the sun. Drawing does. */
    self->frame.width = 4, self->frame.height = HEIGHT / 3;
    terrane_id sun = terrane_find_object(self->client, "Sun");
    terrane_set_fields(self->client, sun, &(terrane_field){"elevation", "-20", NULL}, 1, NULL);
    while (strcmp(terrane_get_field(self->client, sun, "elevation", NULL), "-20") != 0) TRY(pump(self, why));
    TRY(measure_placing(self, "walking", (terrane_pose){0, 0, 1.8, 0, -90}, 5, why));
    return measure_placing(self, "flying", (terrane_pose){0, 0, 200, 0, 90}, 100, why);
}

static status measure_dense_forest(const bench_context *context, fault *why) {
    (void)context;
    TRY(bench_write_mission("forest",
                            "new LevelInfo() { visibleDistance = 40000; }; new Sun(Sun) { elevation = 30; };"
                            "new TerrainStamp() { generator = hills; size = 200000 200000; heightRange = 0 400; };"
                            "new TerrainScatter() { generator = conifer; density = 1700; clumping = 0.1; };"
                            "new TerrainScatter() { generator = broadleaf; density = 600; clumping = 0.1; seed = 2; };"
                            "new TerrainScatter() { generator = bush; }; new TerrainScatter() { generator = rock; };"
                            "new TerrainScatter() { generator = grass; };",
                            why));
    return in_studio("forest.mis", measure_forest, why);
}

static status measure_all(const bench_context *context, fault *why) {
    TRY(in_studio(NULL, measure_demo, why));
    TRY(write_many_materials(why));
    TRY(in_studio("many.mis", measure_memory, why));
    return measure_triangles(context, why);
}

static status with_graphics(benchmark *run, const bench_context *context, fault *why) {
    TRY(offscreen_open(why));
    status result = run(context, why);
    offscreen_close();
    return result;
}

BENCHMARK(drawing) {
    return with_graphics(measure_all, context, why);
}

BENCHMARK(forest) {
    return with_graphics(measure_dense_forest, context, why);
}

/* The last part of `drawing` alone. */
BENCHMARK(triangles) {
    return with_graphics(measure_triangles, context, why);
}
