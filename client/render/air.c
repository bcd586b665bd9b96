#include "render/air.h"

#include "base/numbers.h"
#include "render/camera.h"
#include "render/fields.h"

#include <cglm/vec3.h>

#define SUN_STRENGTH 2.15f /* of a white sun of brightness 1, against the tone curve of shaders/air.glsl */
#define SKY_STRENGTH 1.2f
#define USUAL_LIGHT 1.1f /* on level ground */

/* How the sun's height colours things. The first three multiply the mission's colours, and leave them alone by day. */
typedef struct daylight {
    float elevation;
    vec3 sun, sky, fog, glow, zenith;
} daylight;

static const daylight day[] = {
    {-14, {0, 0, 0}, {.035f, .04f, .06f}, {.012f, .014f, .026f}, {0, 0, 0}, {.001f, .002f, .008f}},
    {-5, {0, 0, 0}, {.16f, .16f, .24f}, {.13f, .09f, .13f}, {.3f, .08f, .02f}, {.008f, .018f, .07f}},
    {-1, {0, 0, 0}, {.42f, .36f, .44f}, {.5f, .3f, .27f}, {.8f, .24f, .03f}, {.025f, .055f, .17f}},
    {1.5f, {.75f, .26f, .08f}, {.74f, .64f, .7f}, {.72f, .46f, .37f}, {.9f, .36f, .05f}, {.04f, .085f, .24f}},
    {6, {1.1f, .66f, .36f}, {.88f, .82f, .84f}, {.94f, .72f, .57f}, {.7f, .4f, .1f}, {.05f, .125f, .34f}},
    {12, {1.1f, .88f, .68f}, {.95f, .94f, .94f}, {1, .92f, .84f}, {.42f, .28f, .11f}, {.055f, .16f, .44f}},
    {20, {1.05f, 1, .94f}, {1, 1, 1}, {1, 1, 1}, {.24f, .18f, .09f}, {.06f, .185f, .52f}},
    {45, {1, 1, 1}, {1, 1, 1}, {1, 1, 1}, {.08f, .07f, .04f}, {.07f, .21f, .58f}},
};

static daylight daylight_at(float elevation) {
    size_t next = 1;
    while (next + 1 < COUNT_OF(day) && day[next].elevation < elevation) next++;
    daylight from = day[next - 1], to = day[next], mixed = {.elevation = elevation};
    float t = (elevation - from.elevation) / (to.elevation - from.elevation);
    glm_vec3_lerpc(from.sun, to.sun, t, mixed.sun);
    glm_vec3_lerpc(from.sky, to.sky, t, mixed.sky);
    glm_vec3_lerpc(from.fog, to.fog, t, mixed.fog);
    glm_vec3_lerpc(from.glow, to.glow, t, mixed.glow);
    glm_vec3_lerpc(from.zenith, to.zenith, t, mixed.zenith);
    return mixed;
}

static void read_scatter_sky(air *self, const terrane_client *client, terrane_id sky, vec3 zenith_scale) {
    fields_tint(client, sky, "sunScale", COLOR_BRIGHTEST_LIGHT, self->sun_light);
    fields_tint(client, sky, "ambientScale", COLOR_BRIGHTEST_LIGHT, self->sky_light);
    fields_tint(client, sky, "fogScale", COLOR_BRIGHTEST_LIGHT, self->fog_color);
    glm_vec3_mul(self->sun_light, (vec3){1, 0.92f, 0.8f}, self->sun_light);
    glm_vec3_mul(self->sky_light, (vec3){0.3f, 0.4f, 0.6f}, self->sky_light);
    glm_vec3_mul(self->fog_color, (vec3){0.58f, 0.68f, 0.84f}, self->fog_color);
    /* Torque's exposure soon saturates; real levels set it to 10. */
    glm_vec3_fill(zenith_scale, 1.6f * (1 - expf(-fields_number(client, sky, "exposure"))));
}

static void read_sun(air *self, const terrane_client *client, terrane_id sun, vec3 zenith_scale) {
    camera_direction(fields_number(client, sun, "azimuth"), fields_number(client, sun, "elevation"), self->to_sun);
    vec3 travel;
    fields_numbers(client, sun, "direction", travel, 3);
    if (glm_vec3_norm(travel) > 1e-6f) glm_vec3_scale_as(travel, -1, self->to_sun);
    fields_color(client, sun, "color", COLOR_BRIGHTEST_LIGHT, self->sun_light);
    fields_color(client, sun, "ambient", COLOR_BRIGHTEST_LIGHT, self->sky_light);
    if (fields_class_is(client, sun, "ScatterSky")) read_scatter_sky(self, client, sun, zenith_scale);
    glm_vec3_scale(self->sun_light, fields_number(client, sun, "brightness"), self->sun_light);
}

static void read_fog(air *self, const terrane_client *client, terrane_id level) {
    fields_color(client, level, "fogColor", COLOR_BRIGHTEST_LIGHT, self->fog_color);
    self->fog_density = fields_number(client, level, "fogDensity");
    self->fog_offset_m = fields_number(client, level, "fogDensityOffset");
    self->atmosphere_m = fields_number(client, level, "fogAtmosphereHeight");
    self->visible_m = MAX(fields_number(client, level, "visibleDistance"), 1.0f);
    self->cloud_cover = fields_number(client, level, "cloudCover");
    self->haze_start_m = fields_class_is(client, level, "Sky") ? fields_number(client, level, "fogDistance") : 1e12f;
    self->is_clear_day = fields_class_is(client, level, "LevelInfo") &&
                         !terrane_field_is_given(client, level, "fogDensity") &&
                         !terrane_field_is_given(client, level, "fogDensityOffset") &&
                         !terrane_field_is_given(client, level, "fogAtmosphereHeight");
    for (int i = 0; i < FOG_LAYERS; i++) {
        float *layer = self->fog_layers[i];
        fields_numbers(client, level, (const char *[]){"fogVolume1", "fogVolume2", "fogVolume3"}[i], layer, 3);
        layer[0] = layer[0] > 0 ? 1 / MAX(layer[0], 0.01f) : 0;
    }
}

/* The eye makes up for part of a mission's brighter or dimmer light, but not for dusk. */
static float exposure_for(const air *self) {
    float light = SUN_STRENGTH * self->sun_light[1] * MAX(self->to_sun[2], 0.4f) + SKY_STRENGTH * self->sky_light[1];
    return glm_clamp(powf(USUAL_LIGHT / MAX(light, 0.01f), 0.6f), 0.3f, 1.7f);
}

air air_read(const terrane_client *client) {
    air self = {0};
    terrane_id level = terrane_find_object(client, "Level");
    vec3 zenith_scale = {1, 1, 1};
    read_fog(&self, client, level);
    read_sun(&self, client, terrane_find_object(client, "Sun"), zenith_scale);

    float exposure = exposure_for(&self);
    daylight now = daylight_at(glm_deg(asinf(glm_clamp(self.to_sun[2], -1, 1))));
    for (int i = 0; i < 3; i++) {
        self.sun_light[i] *= exposure * SUN_STRENGTH * now.sun[i];
        self.sky_light[i] *= exposure * SKY_STRENGTH * now.sky[i];
        self.glow_color[i] = now.glow[i] * MIN(2 * glm_vec3_max(self.fog_color), 1.0f); /* dark fog does not glow */
        self.fog_color[i] *= now.fog[i];
        self.zenith_color[i] = zenith_scale[i] * now.zenith[i];
        self.cloud_shade[i] = 0.36f * now.fog[i] + 0.42f * now.zenith[i];
        self.cloud_light[i] = MIN(0.5f * now.fog[i] + 0.45f * now.sun[i] + 0.25f * now.glow[i], 0.94f);
    }
    if (fields_has_text(client, level, "SkySolidColor"))
        fields_color(client, level, "SkySolidColor", COLOR_BRIGHTEST_LIGHT, self.zenith_color);
    return self;
}

void air_set_uniforms(const air *self, GLuint id) {
    program_set_vector(id, "to_sun", self->to_sun);
    program_set_vector(id, "sun_light", self->sun_light);
    program_set_vector(id, "sky_light", self->sky_light);
    program_set_vector(id, "fog_color", self->fog_color);
    program_set_vector(id, "glow_color", self->glow_color);
    program_set_vector(id, "zenith_color", self->zenith_color);
    program_set_vector(id, "cloud_light", self->cloud_light);
    program_set_vector(id, "cloud_shade", self->cloud_shade);
    program_set_float(id, "fog_density", self->fog_density);
    program_set_float(id, "fog_offset", self->fog_offset_m);
    program_set_float(id, "atmosphere_height", self->atmosphere_m);
    program_set_float(id, "haze_start", self->haze_start_m);
    program_set_float(id, "visible_distance", self->visible_m);
    program_set_float(id, "cloud_cover", self->cloud_cover);
    program_set_int(id, "is_clear_day", self->is_clear_day);
    glUniform3fv(glGetUniformLocation(id, "fog_layers"), FOG_LAYERS, self->fog_layers[0]);
    /* Thicker fog climbs higher up the sky. */
    program_set_float(id, "horizon_sharpness", 2.2f + 3.3f / (1 + 2000 * self->fog_density));
}
