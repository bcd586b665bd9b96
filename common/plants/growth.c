#include "plants/growth.h"

xyz chance_direction(chance *self) {
    float radians = chance_between(self, 0, FULL_TURN);
    return xyz_towards(radians, chance_between(self, -1, 1));
}

static uint8_t to_byte(float share) {
    return (uint8_t)(255 * paint_share(share) + 0.5f);
}

static uint8_t to_srgb(float light) {
    return to_byte(powf(light, 1 / 2.2f));
}

uint32_t growth_add_vertex(model_draft *onto, const growth_point *point, picture_area area, float across, float down) {
    xyz normal = xyz_unit(point->normal);
    return model_add_vertex(
        onto, (terrane_vertex){{point->at.x, point->at.y, point->at.z},
                               {normal.x, normal.y, normal.z},
                               {((float)area.left + across * (float)area.width) / PICTURE_SIDE,
                                ((float)area.top + down * (float)area.height) / PICTURE_SIDE},
                               {to_srgb(point->shade.r), to_srgb(point->shade.g), to_srgb(point->shade.b), 255},
                               .wind = to_byte(point->wind),
                               .flutter = to_byte(point->flutter)});
}

void growth_join_grid(model_draft *onto, int columns, int rows) {
    uint32_t wide = (uint32_t)columns, first = (uint32_t)onto->vertices.count - wide * (uint32_t)rows;
    for (uint32_t row = 0; row + 1 < (uint32_t)rows; row++) {
        for (uint32_t at = first + row * wide; at + 1 < first + (row + 1) * wide; at++) {
            model_add_triangle(onto, at, at + 1, at + wide + 1);
            model_add_triangle(onto, at, at + wide + 1, at + wide);
        }
    }
}

void growth_add_limb(model_draft *onto, const limb_joint *joints, int count, int sides, picture_area bark) {
    /* The bark goes half way round and back, so it has no seam. The margin keeps its neighbours out of mipmaps. */
    const float margin = 0.08f, repeat_m = fmaxf(0.8f, 10 * joints[count > 2].radius);
    const int half = sides / 2;
    xyz across = {0.8f, 0.6f, 0.01f};
    float along_m = 0;
    for (int i = 0; i < count; i++) {
        const limb_joint *joint = &joints[i];
        xyz way = xyz_unit(xyz_step(joints[MIN(i + 1, count - 1)].at, joints[MAX(i - 1, 0)].at, -1));
        across = xyz_unit(xyz_step(across, way, -xyz_dot(across, way)));
        along_m += xyz_length(xyz_step(joint->at, joints[MAX(i - 1, 0)].at, -1));
        for (int side = 0; side <= sides; side++) {
            float round = (float)(side % sides) / (float)sides, cosine = cosf(FULL_TURN * round),
                  sine = sinf(FULL_TURN * round);
            xyz out = xyz_step(xyz_step((xyz){0}, across, cosine), xyz_cross(way, across), sine);
            growth_point point = {xyz_step(joint->at, out, joint->radius), out,
                                  paint_shaded((paint){1, 1, 1}, joint->shade), .wind = joint->wind};
            float back = side <= half ? (float)side / (float)half : (float)(sides - side) / (float)(sides - half);
            growth_add_vertex(onto, &point, bark, growth_mix(margin, 1 - margin, back),
                              0.015f * sine - along_m / repeat_m);
        }
    }
    growth_join_grid(onto, sides + 1, count);
}

float growth_taper(float share) {
    float above = fmaxf(share, 0);
    return 1.04f - above + 0.5f * expf(-55 * above);
}
