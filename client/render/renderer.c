#include "render/renderer.h"

#include "base/numbers.h"
#include "base/text.h"
#include "render/decks.h"
#include "render/fields.h"
#include "render/ground.h"
#include "render/overlay.h"
#include "render/shapes.h"
#include "render/things.h"
#include "render/water.h"
#include "textures/ground_variation.h"

#include <math.h>
#include <string.h>

#define VANISHING_START 0.8f /* of the visible distance, as in shaders/air.glsl */
#define DRAFT_LINGER_S 0.3   /* so that a pause between two moves of the mouse brings no slow frame */

struct renderer {
    quality_level level;
    quality effort;
    bool is_software;
    int asked_reach;
    gpu device;
    GLuint no_vertices;
    picture target;
    ground land;
    sky_box box;
    water seas;
    shapes bodies;
    decks bridges;
    things standing;
    overlay text;

    /* Found again only when the client has news, since a mission may have very many objects. */
    uint64_t revision;
    terrane_id sky_object;

    scene last;
    double draft_until_s;
    frame_cost cost;
};

static void choose_quality(renderer *self, quality_level level) {
    self->level = level;
    self->effort = qualities[level];
    self->effort.is_anisotropic &= !self->is_software; /* llvmpipe would take minutes a frame */
}

static void set_up(renderer *self, gpu *device) {
    const char *name = renderer_get_device();
    self->is_software = strstr(name, "llvmpipe") || strstr(name, "softpipe") || strstr(name, "SwiftShader");
    choose_quality(self, self->is_software ? QUALITY_LOW : QUALITY_MEDIUM);
    self->last = (scene){.effort = &self->effort, .device = device, gpu_add_texture(device, TILING_TEXTURE)};
    glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA8, VARIATION_SIDE, VARIATION_SIDE, 0, GL_RGBA, GL_UNSIGNED_BYTE,
                 ground_variation_texture()->texels);
    glGenerateMipmap(GL_TEXTURE_2D);
    self->no_vertices = gpu_add_vertex_array(device, 0, 0, 0);
    sky_box_create(&self->box, device);
    picture_create(&self->target, device);
    ground_create(&self->land, device);
    water_create(&self->seas, device, &self->land.light, &self->box);
    shapes_create(&self->bodies, device);
    decks_create(&self->bridges, device);
    things_create(&self->standing, device, &self->land.light);
    self->text = overlay_create(device);
}

status renderer_create(gl_function (*find_function)(const char *name), renderer **out, fault *why) {
    if (gladLoadGL(find_function) < GLAD_MAKE_VERSION(3, 3)) {
        return FAIL(why, STATUS_UNSUPPORTED, NO_OPENGL_FORMAT, "the driver offers an older version");
    }
    renderer *self = memory_alloc(1, sizeof *self);
    status result = gpu_open(&self->device, why);
    set_up(self, &self->device);
    if (result == STATUS_OK)
        *out = self;
    else
        renderer_destroy(self);
    return result;
}

void renderer_destroy(renderer *self) {
    if (!self) return;
    material_layers_destroy(&self->land.surfaces.layers);
    clipmap_destroy(&self->land.triangles);
    road_texture_destroy(&self->land.roads);
    decks_destroy(&self->bridges);
    things_destroy(&self->standing);
    sky_box_destroy(&self->box);
    water_destroy(&self->seas);
    gpu_close(&self->device);
    free(self);
}

static status find_word(const char *const *choices, const char *word, int *out, fault *why) {
    if ((*out = text_find_choice(choices, word)) >= 0) return STATUS_OK;
    SCOPED(buffer) listed = {0};
    text_append_choices(&listed, choices);
    fault_write(why, "\"%.80s\" is not %s", word, buffer_text(&listed));
    return STATUS_INVALID;
}

status renderer_set_quality(renderer *self, const char *word, fault *why) {
    int found;
    TRY(find_word(quality_names, word, &found, why));
    choose_quality(self, (quality_level)found);
    self->cost.has_left_work = true;
    return STATUS_OK;
}

status renderer_choose_mode(frame_desc *frame, const char *word, fault *why) {
    static const char *const words[] = {"shaded",  "wireframe", "levels", "silhouette", "tiles",
                                        "normals", "materials", "frozen", NULL};
    int found;
    TRY(find_word(words, word, &found, why));
    if (found <= DRAW_MATERIALS) frame->mode = (draw_mode)found;
    frame->frozen = found > DRAW_MATERIALS || (frame->frozen && found != DRAW_SHADED);
    return STATUS_OK;
}

const char *renderer_get_quality(const renderer *self) {
    return quality_names[self->level];
}

static void find_objects(renderer *self, const terrane_client *client) {
    uint64_t revision = terrane_get_info(client)->object_revision;
    if (revision == self->revision) return;
    self->revision = revision;
    self->sky_object = 0;
    for (terrane_id id = 0; (id = terrane_next_object(client, id));) {
        if (!self->sky_object && (fields_class_is(client, id, "SkyBox") || fields_class_is(client, id, "Sky")))
            self->sky_object = id;
    }
}

/* A frozen scene keeps what the pages on the GPU were chosen for. */
static bool read_scene(renderer *self, terrane_client *client, const frame_desc *frame, bool is_draft,
                       frame_cost *cost) {
    if (self->asked_reach != self->effort.reach) {
        self->asked_reach = self->effort.reach;
        terrane_set_view_reach(client, self->asked_reach);
        terrane_set_streams(client, TERRANE_STREAM_FINE | TERRANE_STREAM_SURFACE | TERRANE_STREAM_TEXTURES |
                                        TERRANE_STREAM_PHOTOS | TERRANE_STREAM_WATER | TERRANE_STREAM_SCATTER);
    }
    picture_resize(&self->target, frame->width, frame->height, self->effort.samples_across, is_draft);
    scene *seen = &self->last;
    bool is_frozen = frame->frozen && seen->view.level_count && self->land.heights.reach == self->effort.reach;
    seen->sight = camera_make(&frame->eye, self->target.drawn_width, self->target.drawn_height);
    if (!is_frozen) {
        seen->centre = seen->sight;
        seen->lines = frame->height;
        seen->view = *terrane_get_view(client);
    }
    seen->weather = air_read(client);
    seen->mode = frame->mode;
    seen->time_s = frame->time_s;
    seen->client = client;
    seen->cost = cost;
    terrane_id land = terrane_find_object(client, "Ground");
    seen->base_height_m = fields_number(client, land, "baseHeight");
    seen->height_step_m = fields_number(client, land, "heightPrecision");
    return is_frozen;
}

static void update(renderer *self, terrane_client *client, const frame_desc *frame, frame_cost *cost) {
    bool is_draft = self->effort.drafts_motion && frame->time_s > 0 && frame->time_s < self->draft_until_s;
    bool is_frozen = read_scene(self, client, frame, is_draft, cost), is_plain = frame->mode == DRAW_SILHOUETTE;
    /* Whoever waits for a complete view has no use for stand-ins. */
    bool is_early = !cost->is_limited && terrane_get_view(client)->pages_pending;
    cost->has_left_work |= is_early || is_draft;
    find_objects(self, client);
    if (!is_plain) materials_update_table(&self->land.surfaces, client, cost);
    if (!is_frozen && !is_early) ground_update_pages(&self->land, &self->last);
    if (is_frozen && !is_plain) relief_update(&self->land.light, &self->last);
    if (!is_early) things_update(&self->standing, client, &self->last);
    if (is_plain) return;
    if (!is_frozen && !is_early) water_update_pages(&self->seas, &self->last);
    cost->has_left_work |=
        material_layers_update(&self->land.surfaces.layers, client, cost); /* the table must follow */
    sky_box_update(&self->box, client, self->sky_object, cost);
}

bool renderer_catch_up(renderer *self, terrane_client *client, const frame_desc *frame) {
    frame_cost cost = {0};
    self->draft_until_s = 0;
    update(self, client, frame, &cost);
    self->last.cost = NULL;
    self->cost.has_left_work = true; /* what is shown is older */
    return !cost.has_left_work;
}

/* Only as near as ground can be that is fading into it. */
static void draw_sky(renderer *self, const scene *seen) {
    GLuint id = scene_use_program(seen, PROGRAM_SKY, sky_box_options(&self->box, seen));
    picture_bind_kept(&self->target, id);
    sky_box_bind(&self->box, id);
    float corner = hypotf(1, hypotf(seen->sight.half_width, seen->sight.half_height));
    glEnable(GL_BLEND);
    glBlendFuncSeparate(GL_SRC_ALPHA, GL_ONE_MINUS_SRC_ALPHA, GL_ZERO, GL_ONE);
    scene_cover_screen(id, GL_LEQUAL, camera_depth_of(VANISHING_START * seen->weather.visible_m / corner), &self->cost);
    glDisable(GL_BLEND);
}

static void shade(renderer *self, const frame_desc *frame, bool has_ground) {
    const scene *seen = &self->last;
    unsigned grass = has_ground ? things_draw_scattered(&self->standing, seen, &self->target) : 0;
    picture_keep(&self->target, GL_DEPTH_BUFFER_BIT | (frame->mode == DRAW_SHADED && !grass ? 0 : GL_COLOR_BUFFER_BIT));
    glBindVertexArray(self->no_vertices);
    if (has_ground) ground_shade(&self->land, seen, &self->target, &self->standing.cover, grass);
    things_end_stencil(&self->standing);
    bool has_new_depths = has_ground && clipmap_darken_holes(&self->land.triangles, seen);
    has_new_depths |= has_ground && things_draw_placed(&self->standing, &self->target, has_new_depths);
    if (has_ground && frame->shape_count)
        shapes_draw_solids(&self->bodies, frame, seen, &self->land.light, &self->standing.cover.shadows);
    has_new_depths |= has_ground && decks_draw(&self->bridges, seen, &self->land.light, &self->land.surfaces,
                                               &self->standing.cover.shadows);
    if (has_new_depths || (has_ground && frame->shape_count)) {
        picture_keep(&self->target, GL_DEPTH_BUFFER_BIT);
        glBindVertexArray(self->no_vertices);
    }
    things_light(&self->standing, seen, &self->target);
    draw_sky(self, seen);
    if (has_ground && frame->mode == DRAW_SHADED) water_draw(&self->seas, seen, &self->target);
    if (frame->mode == DRAW_SHADED) picture_smooth_edges(&self->target, seen);
    if (frame->line_count) shapes_draw_lines(&self->bodies, frame, seen);
}

/* A slow renderer gets longer, or a wood would take it minutes to grow. */
static double spare_ms(const renderer *self, const frame_desc *frame, bool is_still) {
    double frame_ms = 1000 * clamp(frame->time_s - self->last.time_s, 0, 0.5);
    return is_still ? MAX(frame_ms / 4, 4) : MAX(frame_ms / 40, 0.4);
}

void renderer_draw(renderer *self, terrane_client *client, const frame_desc *frame) {
    const terrane_pose *now = &frame->eye, *before = &self->last.sight.eye;
    bool is_still = now->x == before->x && now->y == before->y && now->z == before->z;
    if (!is_still || now->heading != before->heading || now->pitch != before->pitch)
        self->draft_until_s = frame->time_s + DRAFT_LINGER_S;
    self->cost = (frame_cost){.is_limited = true,
                              .upload_limit = is_still ? UPLOAD_BYTES_STILL : UPLOAD_BYTES_MOVING,
                              .spare_ms = spare_ms(self, frame, is_still)};
    update(self, client, frame, &self->cost);

    glEnable(GL_DEPTH_TEST);
    glDepthFunc(GL_LEQUAL);
    things_cast_shadows(&self->standing, &self->last);
    decks_cast_shadows(&self->bridges, &self->last, &self->standing.cover.shadows);
    picture_begin(&self->target);
    bool has_ground = ground_can_be_drawn(&self->land, &self->last);
    if (has_ground) clipmap_draw(&self->land.triangles, &self->last);
    if (frame->mode != DRAW_SILHOUETTE) shade(self, frame, has_ground);
    glDisable(GL_DEPTH_TEST);
    picture_end(&self->target);
    self->cost.spent.texture_bytes = gpu_allocated_bytes(&self->device);
}

bool renderer_is_busy(const renderer *self) {
    return self->cost.has_left_work;
}

void renderer_present(renderer *self, const char *text, float text_scale) {
    picture_copy_to_window(&self->target);
    overlay_draw(&self->text, text, text_scale, self->target.width, self->target.height);
}

void renderer_present_notice(renderer *self, const char *text, float text_scale, int width, int height) {
    glBindFramebuffer(GL_FRAMEBUFFER, 0);
    glViewport(0, 0, width, height);
    glClearColor(0.17f, 0.23f, 0.3f, 1);
    glClear(GL_COLOR_BUFFER_BIT);
    overlay_draw(&self->text, text, text_scale, width, height);
}

status renderer_read_picture(renderer *self, uint8_t **rgb, fault *why) {
    return picture_read(&self->target, rgb, why);
}

bool renderer_pick(const renderer *self, int x, int y, double point[3]) {
    const picture *target = &self->target;
    x = x * target->drawn_width / target->width;
    y = (target->height - 1 - y) * target->drawn_height / target->height;
    return camera_point_at(&self->last.sight, x, y, picture_read_depth(target, x, y), point);
}

const char *renderer_get_device(void) {
    const char *name = (const char *)glGetString(GL_RENDERER);
    return name ? name : "";
}

render_counters renderer_get_counters(const renderer *self) {
    return self->cost.spent;
}
