#include "history/map_fitting.h"

#include "base/memory.h"
#include "base/numbers.h"
#include "history/drape_ground.h"
#include "mission/spline.h"

#include <math.h>

#define SURVEY_ERROR 0.25 /* of its spacing: how far a survey's heights may be off in a steep valley */
#define LEAST_ERROR_M 1.0

/* A coarse survey has no trace of a road's own cuttings, and puts a hillside road up to its error above or below where
 * it is. Held to its true grade, the road would then run between walls. */
#define SAMPLE_STEP_M 20.0
#define USUAL_EARTHWORK_M 3.0
#define UNUSUAL_SHARE 0.05
#define MOST_EARTHWORK_M 8.0
#define END_EARTHWORK_M 1.0 /* what one road fails to climb, the next must */
#define GRADE_STEP 1.12
#define STEEPEST_PERCENT 150

typedef struct ground_sample {
    double step_m; /* from the one before */
    double z, floor, ceiling;
} ground_sample;

typedef ARRAY_OF(ground_sample) ground_profile;

/* OpenStreetMap draws a river from source to mouth, and other maps either way. */
static bool turn_downhill(drape_ground *ground, survey_cover *data, object *river, const point_list *points) {
    const control_point *first = points->items, *last = first + points->count - 1;
    double doubt_m = MAX(LEAST_ERROR_M, SURVEY_ERROR * survey_cover_spacing_m(data, last->x, last->y));
    if (drape_ground_m(ground, last->x, last->y) - drape_ground_m(ground, first->x, first->y) <= doubt_m) return false;
    SCOPED(point_list) turned = {0};
    for (size_t i = points->count; i-- > 0;) {
        ARRAY_PUSH(&turned, points->items[i]);
        turned.items[turned.count - 1].stretch = i ? points->items[i - 1].stretch : STRETCH_ON_GROUND;
    }
    object_set_points(river, "points", &turned);
    return true;
}

/* The ground under bridges and over tunnels is passed over. */
static void sample_ground(drape_ground *ground, const point_list *points, ground_profile *out) {
    double unsampled_m = 0;
    for (const control_point *from = points->items, *last = from + points->count - 1; from <= last; from++) {
        const control_point *to = from + (from < last);
        double length_m = hypot(to->x - from->x, to->y - from->y);
        size_t steps = from->stretch == STRETCH_ON_GROUND ? (size_t)(length_m / SAMPLE_STEP_M) + 1 : 1;
        for (size_t i = 0; i < steps; i++) {
            double share = (double)i / (double)steps;
            bool is_end = from == points->items || from == last;
            if (unsampled_m >= SAMPLE_STEP_M / 2 || is_end || from->stretch != STRETCH_ON_GROUND) {
                double z =
                    drape_ground_m(ground, from->x + share * (to->x - from->x), from->y + share * (to->y - from->y));
                ARRAY_PUSH(out, (ground_sample){unsampled_m, .z = z});
                unsampled_m = 0;
            }
            unsampled_m += length_m / (double)steps;
        }
    }
}

/* Halfway between the road that only cuts and the one that only fills lies the one whose worst earthwork is least. */
static bool keeps_to_ground(ground_profile *profile, double grade) {
    ground_sample *first = profile->items, *last = first + profile->count - 1;
    for (ground_sample *at = first; at <= last; at++) {
        at->floor = at > first ? MIN(at->z, at[-1].floor + grade * at->step_m) : at->z;
        at->ceiling = at > first ? MAX(at->z, at[-1].ceiling - grade * at->step_m) : at->z;
    }
    size_t unusual_count = 0;
    for (ground_sample *at = last + 1; at-- > first;) {
        if (at < last) at->floor = MIN(at->floor, at[1].floor + grade * at[1].step_m);
        if (at < last) at->ceiling = MAX(at->ceiling, at[1].ceiling - grade * at[1].step_m);
        double earthwork_m = fabs((at->floor + at->ceiling) / 2 - at->z);
        if (earthwork_m > (at == first || at == last ? END_EARTHWORK_M : MOST_EARTHWORK_M)) return false;
        unusual_count += earthwork_m > USUAL_EARTHWORK_M;
    }
    return (double)unusual_count <= UNUSUAL_SHARE * (double)profile->count;
}

static bool raise_grade(drape_ground *ground, object *road, const point_list *points) {
    ground_profile profile = {0};
    sample_ground(ground, points, &profile);
    double given = object_number(road, "maxGrade"), percent = given;
    while (percent < STEEPEST_PERCENT && !keeps_to_ground(&profile, percent / 100))
        percent = ceil(percent * GRADE_STEP);
    free(profile.items);
    if (percent > given) object_set_numbers(road, "maxGrade", &percent, 1);
    return percent > given;
}

static bool has_heights(const point_list *points) {
    for (size_t i = 0; i < points->count; i++) {
        if (!isnan(points->items[i].z)) return true;
    }
    return false;
}

void map_fitting_apply(world *self, mission *drawn, survey_cover *data, buffer *notes) {
    SCOPED(drape_ground) ground = {.at = self};
    size_t turned_count = 0, steepened_count = 0;
    for (object *each = mission_next(&drawn->top); each; each = mission_next(each)) {
        SCOPED(point_list) points = {0};
        if (object_is_draped(each)) point_list_read(object_text(each, "points"), &points, &(fault){{0}});
        if (!points.count || has_heights(&points)) continue;
        if (each->kind == CLASS_TERRAIN_RIVER)
            turned_count += turn_downhill(&ground, data, each, &points);
        else
            steepened_count += raise_grade(&ground, each, &points);
    }
    if (turned_count)
        buffer_print(notes, "turned %zu %s round, to run downhill\n", turned_count,
                     turned_count == 1 ? "river" : "rivers");
    if (steepened_count)
        buffer_print(notes, "raised the maxGrade of %zu %s, to keep near the survey's ground\n", steepened_count,
                     steepened_count == 1 ? "road" : "roads");
}
