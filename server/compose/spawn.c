#include "compose/spawn.h"

#include "base/bounds.h"
#include "base/memory.h"
#include "base/numbers.h"
#include "compose/height_survey.h"

#include <math.h>

#define EYE_HEIGHT_M 1.8
#define WIDEST_VIEW_M 8000.0
enum { SIGHT_LINE_STEPS = 12 };

typedef struct survey {
    const snapshot *world;
    composer *tool;
} survey;

static double ground_at(const survey *source, double x, double y) {
    SCOPED_MEMORY int32_t *mm = height_survey_read(
        source->world, source->tool, page_samples_spanning(0, (area){floor(x), floor(y), floor(x), floor(y)}), NULL);
    return *mm / 1000.0;
}

static spawn from_sphere(const survey *source, const object *sphere) {
    field_value place = object_value(sphere, "position"), turn = object_value(sphere, "rotation");
    spawn start = {place.numbers[0], place.numbers[1], place.numbers[2], .pitch = object_number(sphere, "pitch")};
    start.z = MAX(start.z, ground_at(source, start.x, start.y) + EYE_HEIGHT_M);

    /* Torque turns clockwise about the axis. The heading is where that takes north. */
    double length = hypot(hypot(turn.numbers[0], turn.numbers[1]), turn.numbers[2]), sine, cosine;
    if (length == 0) return start;
    double x = turn.numbers[0] / length, y = turn.numbers[1] / length, z = turn.numbers[2] / length;
    sin_cos_degrees(turn.numbers[3], &sine, &cosine);
    start.heading = atan2(z * sine + x * y * (1 - cosine), cosine + y * y * (1 - cosine)) / RADIANS_PER_DEGREE;
    return start;
}

/* From the south-south-west of the stamp's centre, high enough to see it over all that lies between. */
static spawn over_largest_stamp(const survey *source) {
    const stamp *largest = layer_stack_largest_stamp(source->world->stack);
    double x = largest ? clamp((largest->bounds.x0 + largest->bounds.x1) / 2, -WORLD_EXTENT_M, WORLD_EXTENT_M) : 0;
    double y = largest ? clamp((largest->bounds.y0 + largest->bounds.y1) / 2, -WORLD_EXTENT_M, WORLD_EXTENT_M) : 0;
    double size = largest ? clamp(largest->narrow_m, 32, WIDEST_VIEW_M) : 512;
    spawn start = {.x = MAX(x - 0.2 * size, -WORLD_EXTENT_M), .y = MAX(y - 0.42 * size, -WORLD_EXTENT_M)};

    double centre_z = ground_at(source, x, y), highest = centre_z;
    for (int step = 0; step < SIGHT_LINE_STEPS; step++) {
        double t = (double)step / SIGHT_LINE_STEPS;
        highest = MAX(highest, ground_at(source, start.x + t * (x - start.x), start.y + t * (y - start.y)));
    }
    start.z = highest + 0.1 * size;
    start.heading = atan2(x - start.x, y - start.y) / RADIANS_PER_DEGREE;
    start.pitch = MAX(atan2(centre_z - start.z, hypot(x - start.x, y - start.y)) / RADIANS_PER_DEGREE, -20.0);
    return start;
}

spawn spawn_choose(const snapshot *source) {
    survey ground = {source, composer_create(kernels_fastest())};
    const object *sphere = mission_first(source->objects, CLASS_SPAWN_SPHERE);
    spawn start = sphere ? from_sphere(&ground, sphere) : over_largest_stamp(&ground);
    composer_destroy(ground.tool);
    return start;
}
