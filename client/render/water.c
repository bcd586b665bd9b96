#include "render/water.h"

#include "base/numbers.h"
#include "render/fields.h"
#include "textures/tiling_noise.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#define RIPPLE_PERIOD_S 1000 /* after which every train of ripples is back where it started */

enum { RIPPLE_SIDE = 256, RIPPLE_WAVES = 48 };

/* The slopes of a sum of waves, most of which run roughly one way. */
static void upload_ripples(void) {
    float cosines[RIPPLE_SIDE];
    SCOPED_MEMORY float(*slopes)[2] = memory_alloc(RIPPLE_SIDE * RIPPLE_SIDE, sizeof *slopes);
    for (int i = 0; i < RIPPLE_SIDE; i++) cosines[i] = (float)cos(2 * PI * i / RIPPLE_SIDE);
    for (int i = 0; i < RIPPLE_SIDE * RIPPLE_SIDE; i++) slopes[i][0] = slopes[i][1] = 0.5f;
    for (uint32_t wave = 0; wave < RIPPLE_WAVES; wave++) {
        float crests = 4 * powf(9, (float)wave / RIPPLE_WAVES), angle = 2.4f * (tiling_random(90, wave) - 0.5f);
        int east = (int)lroundf(crests * cosf(angle)), north = (int)lroundf(crests * sinf(angle));
        int phase = (int)(RIPPLE_SIDE * tiling_random(91, wave));
        for (int i = 0; i < RIPPLE_SIDE * RIPPLE_SIDE; i++) {
            int along = phase + east * (i % RIPPLE_SIDE) + north * (i / RIPPLE_SIDE);
            float slope = 0.036f * cosines[along & (RIPPLE_SIDE - 1)] / crests;
            slopes[i][0] += slope * (float)east;
            slopes[i][1] += slope * (float)north;
        }
    }
    glTexImage2D(GL_TEXTURE_2D, 0, GL_RG8, RIPPLE_SIDE, RIPPLE_SIDE, 0, GL_RG, GL_FLOAT, slopes);
    glGenerateMipmap(GL_TEXTURE_2D);
}

void water_create(water *self, gpu *device, const relief *light, const sky_box *sky) {
    self->light = light;
    self->sky = sky;
    self->ripples = gpu_add_texture(device, TILING_TEXTURE);
    upload_ripples();
}

/* Torque levels that colour their water by a texture leave it white here. */
static void read_color(const terrane_client *client, terrane_id id, const char *field, float out[4]) {
    fields_color(client, id, field, COLOR_BRIGHTEST_PAINT, out);
    if (MIN(MIN(out[0], out[1]), out[2]) > 0.7f) memcpy(out, (float[]){0.015f, 0.16f, 0.26f}, 3 * sizeof *out);
    double murk = 2.5 - 2 * clamp(fields_number(client, id, "clarity"), 0, 1);
    out[3] = (float)clamp(murk * fields_number(client, id, "waterFogDensity"), 0.01, 1.5);
}

/* Returns its depth. */
static float read_block(const terrane_client *client, terrane_id id, water_body *out) {
    float size[3], rotation[4];
    fields_numbers(client, id, "scale", size, 3);
    fields_numbers(client, id, "rotation", rotation, 4);
    /* Water stays level, and turns by the upright share of its axis, as it does for swimmers. */
    double sine, cosine, outside[2], length = hypotf(hypotf(rotation[0], rotation[1]), rotation[2]);
    sin_cos_degrees(length > 0 ? rotation[2] / length * rotation[3] : 0, &sine, &cosine);
    const double axes[2][2] = {{cosine, -sine}, {sine, cosine}};
    for (int i = 0; i < 2; i++) {
        double half = MAX(size[i], 0.01f) / 2;
        out->to_footprint[i] = (float)(axes[i][0] / half);
        out->to_footprint[2 + i] = (float)(axes[i][1] / half);
        outside[i] = MAX(fabs(axes[i][0] * out->centre[0] + axes[i][1] * out->centre[1]) - half, 0.0);
    }
    out->distance_m = (float)hypot(outside[0], outside[1]);
    /* Torque3D's block is centred on its surface, so only its lower half holds water. */
    return size[2] <= 0 ? INFINITY : terrane_field_is_given(client, id, "surfaceTexture") ? size[2] : size[2] / 2;
}

static void add_body(water *self, const terrane_client *client, terrane_id id, const scene *seen) {
    bool is_block = fields_class_is(client, id, "WaterBlock");
    double place[3] = {0};
    terrane_get_numbers(client, id, is_block ? "surface" : "position", place, 3);
    const terrane_pose *eye = &seen->sight.eye;
    water_body body = {.centre = {(float)(place[0] - eye->x), (float)(place[1] - eye->y), (float)(place[2] - eye->z)}};
    float depth_m = is_block ? read_block(client, id, &body) : INFINITY;
    if (body.distance_m > seen->weather.visible_m) return;
    read_color(client, id, "baseColor", body.color);
    if (body.distance_m == 0 && body.centre[2] > 0 && body.centre[2] < depth_m) {
        self->is_around_eye = true;
        read_color(client, id, "underwaterColor", self->around_eye);
    }
    int at = MIN(self->count, MAX_WATERS - 1);
    if (self->count == MAX_WATERS && self->bodies[at].distance_m <= body.distance_m) return;
    for (; at > 0 && self->bodies[at - 1].distance_m > body.distance_m; at--) self->bodies[at] = self->bodies[at - 1];
    self->bodies[at] = body;
    self->count = MIN(self->count + 1, MAX_WATERS);
}

static GLint locate(GLuint id, int index, const char *member) {
    char name[48];
    snprintf(name, sizeof name, "waters[%d].%s", index, member);
    return glGetUniformLocation(id, name);
}

static void set_uniforms(const void *context, const scene *seen, GLuint id) {
    const water *self = context;
    for (int i = 0; i < self->count; i++) {
        glUniform3fv(locate(id, i, "centre"), 1, self->bodies[i].centre);
        glUniform4fv(locate(id, i, "to_footprint"), 1, self->bodies[i].to_footprint);
        glUniform4fv(locate(id, i, "color"), 1, self->bodies[i].color);
    }
    glUniform4fv(glGetUniformLocation(id, "around_eye"), 1, self->around_eye);
    program_set_int(id, "water_count", self->count);
    program_set_int(id, "reflection_steps", seen->effort->reflection_steps);
    program_set_float(id, "time_s", seen->effort->has_moving_water ? camera_wrap(seen->time_s, RIPPLE_PERIOD_S) : 0);
    gpu_bind_texture(id, "ripples", self->ripples);
    relief_bind(self->light, seen, id);
    sky_box_bind(self->sky, id);
}

void water_draw(water *self, const terrane_id *objects, size_t count, const scene *seen, picture *target) {
    self->count = 0;
    self->is_around_eye = false;
    for (size_t i = 0; i < count; i++) add_body(self, seen->client, objects[i], seen);
    if (!self->count) return;
    seen->cost->has_left_work |= seen->effort->has_moving_water;
    unsigned options = sky_box_options(self->sky, seen);
    if (!self->is_around_eye) {
        picture_draw_masked(target, &(masked_pass){PROGRAM_WATER, options, set_uniforms, self}, seen);
        return;
    }
    picture_keep(target, GL_COLOR_BUFFER_BIT);
    GLuint id = scene_use_program(seen, PROGRAM_WATER, options | WITH_SUBMERGED);
    picture_bind_kept(target, id);
    set_uniforms(self, seen, id);
    scene_cover_screen(id, GL_ALWAYS, 0, seen->cost);
}
