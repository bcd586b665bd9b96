#include "physics/confetti.h"

#include "base/numbers.h"

#define SPACING_M 1.4 /* more than the largest body is wide */
#define THROW_M_PER_S 10.0

enum { LAYERS = 4 };

/* From -1 to 1. */
static double next_random(uint32_t *state) {
    *state += 0x9e3779b9u;
    return scramble(*state) / (UINT32_MAX / 2.0) - 1;
}

static vector random_vector(uint32_t *state) {
    double x = next_random(state), y = next_random(state);
    return (vector){x, y, next_random(state)};
}

static size_t columns_a_side(size_t count) {
    return (size_t)ceil(sqrt((double)count / LAYERS));
}

double confetti_reach_m(size_t count) {
    return (double)columns_a_side(count) * SPACING_M / 2;
}

vector confetti_aim(const terrane_pose *eye) {
    double east, north, up, level;
    sin_cos_degrees(eye->heading, &east, &north);
    sin_cos_degrees(eye->pitch, &up, &level);
    return (vector){east * level, north * level, up};
}

confetti_desc confetti_from_eye(const terrane_pose *eye, size_t count) {
    vector aim = confetti_aim(eye), from = {eye->x, eye->y, eye->z};
    return (confetti_desc){count, vector_step(from, aim, 3 + 1.5 * confetti_reach_m(count)),
                           vector_times(aim, THROW_M_PER_S), .shape = SOLID_SHAPE_COUNT};
}

static body_desc random_body(solid_shape shape, uint32_t *state) {
    vector size = random_vector(state), axis = vector_unit(random_vector(state));
    double radius = shape == SOLID_SPHERE ? 0.3 + 0.08 * size.x : 0.2 + 0.04 * size.x, sine, cosine;
    sin_cos_degrees(180 * next_random(state), &sine, &cosine);
    body_desc made = {
        shape, {radius, radius, radius}, .pose.rotation = {cosine, axis.x * sine, axis.y * sine, axis.z * sine}};
    if (shape == SOLID_BOX) made.half_size[1] = 0.27 + 0.06 * size.y;
    if (shape != SOLID_SPHERE) made.half_size[2] = (shape == SOLID_BOX ? 0.32 : 0.48) + 0.08 * size.z;
    made.spin = vector_times(random_vector(state), 4);
    return made;
}

uint32_t confetti_throw(bodies *into, const environment *around, const confetti_desc *desc) {
    uint32_t state = scramble(desc->seed), last = 0;
    size_t side = columns_a_side(desc->count);
    for (size_t i = 0; i < desc->count; i++) {
        body_desc made =
            random_body(desc->shape == SOLID_SHAPE_COUNT ? (solid_shape)(i % SOLID_SHAPE_COUNT) : desc->shape, &state);
        size_t column = i % side, row = i / side % side, layer = i / side / side;
        vector offset = {(double)column - (double)(side - 1) / 2, (double)row - (double)(side - 1) / 2, 0};
        vector centre = vector_step(desc->place, offset, SPACING_M);
        ground_sample ground = environment_ground(around, centre.x, centre.y);
        if (ground.kind != TERRANE_NOT_HERE_YET && environment_find_cave(around, centre) != TERRANE_RAY_HIT)
            centre.z = MAX(centre.z, ground.height + SPACING_M / 2);
        centre.z += (double)layer * SPACING_M;
        made.pose.centre = vector_step(centre, random_vector(&state), i ? 0.06 : 0);
        made.velocity = vector_step(desc->velocity, random_vector(&state), vector_length(desc->velocity) / 4);
        last = bodies_add(into, &made);
    }
    return last + 1 - (uint32_t)desc->count;
}
