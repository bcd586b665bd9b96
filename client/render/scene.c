#include "render/scene.h"

#include "base/numbers.h"

#include <cglm/vec3.h>

#define VERTICAL_FIELD_DEGREES 60

static float read_number(const terrane_client *client, const char *name, const char *field) {
    double value;
    terrane_get_numbers(client, terrane_find_object(client, name), field, &value, 1);
    return (float)value;
}

/* Missions give colours as they look on a screen. */
static void read_color(const terrane_client *client, const char *name, const char *field, float out[3]) {
    double shown[3];
    terrane_get_numbers(client, terrane_find_object(client, name), field, shown, 3);
    for (int i = 0; i < 3; i++) {
        out[i] = (float)(shown[i] <= 0.04045 ? shown[i] / 12.92 : pow((shown[i] + 0.055) / 1.055, 2.4));
    }
}

static void direction_of(double bearing_degrees, double elevation_degrees, float out[3]) {
    double east, north, up, level;
    sin_cos_degrees(bearing_degrees, &east, &north);
    sin_cos_degrees(elevation_degrees, &up, &level);
    glm_vec3_copy((vec3){(float)(east * level), (float)(north * level), (float)up}, out);
}

scene scene_read(const terrane_client *client, const frame_desc *frame) {
    scene self = {.eye = frame->eye, .view = *terrane_get_view(client), .mode = frame->mode};
    direction_of(self.eye.heading, self.eye.pitch, self.forward);
    direction_of(self.eye.heading, self.eye.pitch + 90, self.up);
    direction_of(self.eye.heading + 90, 0, self.right);
    self.half_height = (float)tan(VERTICAL_FIELD_DEGREES * RADIANS_PER_DEGREE / 2);
    self.half_width = self.half_height * (float)frame->width / (float)frame->height;

    direction_of(read_number(client, "Sun", "azimuth"), read_number(client, "Sun", "elevation"), self.to_sun);
    read_color(client, "Sun", "color", self.sun_light);
    float above_horizon = (float)smoothstep(self.to_sun[2] * 20 + 0.6); /* a sun that has set lights no slope */
    glm_vec3_scale(self.sun_light, read_number(client, "Sun", "brightness") * above_horizon, self.sun_light);
    read_color(client, "Sun", "ambient", self.sky_light);
    read_color(client, "Level", "fogColor", self.fog_color);
    self.fog_density = read_number(client, "Level", "fogDensity");
    self.fog_offset_m = read_number(client, "Level", "fogDensityOffset");
    self.atmosphere_m = read_number(client, "Level", "fogAtmosphereHeight");
    self.visible_m = MAX(read_number(client, "Level", "visibleDistance"), 1.0f);
    self.base_height_m = read_number(client, "Ground", "baseHeight");
    return self;
}

void scene_set_uniforms(const scene *self, GLuint program) {
    const struct {
        const char *name;
        const float *value;
    } vectors[] = {{"eye_right", self->right},    {"eye_up", self->up},           {"eye_forward", self->forward},
                   {"to_sun", self->to_sun},      {"sun_light", self->sun_light}, {"sky_light", self->sky_light},
                   {"fog_color", self->fog_color}};
    for (size_t i = 0; i < sizeof vectors / sizeof *vectors; i++) {
        glUniform3fv(glGetUniformLocation(program, vectors[i].name), 1, vectors[i].value);
    }
    glUniform2f(glGetUniformLocation(program, "half_picture"), self->half_width, self->half_height);
    glUniform1f(glGetUniformLocation(program, "eye_height"), (float)self->eye.z);
    glUniform1f(glGetUniformLocation(program, "fog_density"), self->fog_density);
    glUniform1f(glGetUniformLocation(program, "fog_offset"), self->fog_offset_m);
    glUniform1f(glGetUniformLocation(program, "atmosphere_height"), self->atmosphere_m);
    glUniform1f(glGetUniformLocation(program, "visible_distance"), self->visible_m);
}
