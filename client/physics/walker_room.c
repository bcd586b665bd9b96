#include "physics/walker_room.h"

#include "base/numbers.h"
#include "base/status.h"

#define BODY_RADIUS_M 0.3
#define BODY_HEIGHT_M 1.9
#define CHEST_M 1.2
#define SOLE_M 0.15 /* a gap narrower than twice this is walked over */
#define TOE_M 0.25  /* a steep face is a step if a floor follows within this */
#define WALL_NORMAL_Z 0.05
#define SIGHT_M 200.0 /* for walls that shut a walker in */
#define NEAR_WALL_M 2.0
#define STUCK_M 0.005

enum { UNSTICK_PUSHES = 4, UNSTICK_LIFTS = 16, SIDES = 4, MAX_FRONTS = 2, MAX_STOREYS = 256 };

static const vector up = {0, 0, 1}, sides[SIDES] = {{1, 0, 0}, {0, 1, 0}, {-1, 0, 0}, {0, -1, 0}};

bool walker_room_gather(facets *near, const environment *around, vector feet, double move_m) {
    double reach_m = 3 * BODY_RADIUS_M + move_m;
    return facets_gather(near, around, vector_minus(feet, (vector){reach_m, reach_m, STEP_M + 2 * move_m}),
                         vector_step(feet, (vector){reach_m, reach_m, BODY_HEIGHT_M + STEP_M + move_m}, 1));
}

static ground_sample highest_face(const facets *near, double x, double y, double limit_m) {
    ground_sample best = {TERRANE_HOLE, -INFINITY, up, true};
    for (size_t i = 0; i < near->count; i++) {
        const facet *each = &near->items[i];
        vector normal = vector_times(each->normal, each->normal.z < 0 ? -1 : 1), corner = each->corners[0];
        if (normal.z < WALL_NORMAL_Z) continue;
        double height = corner.z - ((x - corner.x) * normal.x + (y - corner.y) * normal.y) / normal.z;
        if (height > best.height && height <= limit_m && facet_spans(each, (vector){x, y, height}))
            best = (ground_sample){TERRANE_GROUND, height, normal, true};
    }
    return best;
}

ground_sample walker_room_floor(const facets *near, vector feet) {
    double limit_m = feet.z + STEP_M + 1e-3;
    ground_sample floor = highest_face(near, feet.x, feet.y, limit_m);
    for (int i = 0; i < SIDES && floor.height < feet.z - STEP_M; i++) {
        ground_sample beside =
            highest_face(near, feet.x + sides[i].x * SOLE_M, feet.y + sides[i].y * SOLE_M, feet.z + 0.02);
        if (beside.height >= feet.z - STEP_M && beside.normal.z >= STEEPEST_NORMAL_Z) floor = beside;
    }
    if (floor.normal.z >= STEEPEST_NORMAL_Z) return floor;
    vector toe = vector_step(feet, vector_unit((vector){floor.normal.x, floor.normal.y, 0}), -TOE_M);
    ground_sample tread = highest_face(near, toe.x, toe.y, limit_m);
    if (tread.height >= floor.height && tread.normal.z >= STEEPEST_NORMAL_Z) floor.normal = tread.normal;
    return floor;
}

room_touch walker_room_touch(const facets *near, vector feet) {
    vector hips = vector_step(feet, up, STEP_M + BODY_RADIUS_M),
           head = vector_step(feet, up, BODY_HEIGHT_M - BODY_RADIUS_M);
    room_touch deepest = {up, 0};
    for (size_t i = 0; i < near->count; i++) {
        const facet *each = &near->items[i];
        double low = vector_dot(vector_minus(hips, each->corners[0]), each->normal),
               high = vector_dot(vector_minus(head, each->corners[0]), each->normal);
        if (MIN(low, high) > BODY_RADIUS_M || MAX(low, high) < -BODY_RADIUS_M) continue;
        nearest_pair pair = facet_nearest_to_segment(each, hips, head);
        vector away = vector_minus(pair.on_segment, pair.on_facet);
        double gap = vector_length(away);
        if (BODY_RADIUS_M - gap > deepest.depth)
            deepest = (room_touch){gap > 0 ? vector_unit(away) : each->normal, BODY_RADIUS_M - gap};
    }
    return deepest;
}

vector walker_room_unstick(const environment *around, vector feet) {
    SCOPED(facets) near = {0};
    for (int lift = 0; lift < UNSTICK_LIFTS; lift++) {
        vector tried = vector_step(feet, up, lift * BODY_RADIUS_M);
        if (!walker_room_gather(&near, around, tried, UNSTICK_PUSHES * BODY_RADIUS_M)) break;
        for (int push = 0; push < UNSTICK_PUSHES; push++) {
            room_touch touch = walker_room_touch(&near, tried);
            if (touch.depth < STUCK_M) return tried;
            tried = vector_step(tried, (vector){touch.normal.x, touch.normal.y, 0}, touch.depth);
        }
    }
    return feet;
}

enclosure walker_room_enclosure(const environment *around, vector feet) {
    int fronts = 0;
    for (int i = -1; i < SIDES; i++) {
        terrane_thing_hit hit;
        terrane_ray_result result = environment_trace(around, vector_step(feet, up, CHEST_M),
                                                      vector_times(i < 0 ? up : sides[i], SIGHT_M), &hit);
        if (result != TERRANE_RAY_HIT) return result == TERRANE_RAY_NOT_HERE_YET ? ENCLOSURE_UNKNOWN : ENCLOSURE_NONE;
        fronts += !hit.is_from_behind;
        if (fronts > MAX_FRONTS) return ENCLOSURE_NONE;
    }
    return ENCLOSURE_SHUT;
}

/* The top of the thing that is overhead, which may have several storeys. */
static vector find_roof(const environment *around, vector feet) {
    vector from = vector_step(feet, up, CHEST_M);
    terrane_thing_hit hit;
    terrane_id overhead = 0;
    for (int i = 0;
         i < MAX_STOREYS && environment_trace(around, from, vector_times(up, SIGHT_M), &hit) == TERRANE_RAY_HIT; i++) {
        if (overhead && hit.object != overhead) break;
        overhead = hit.object;
        feet.z = hit.at.position[2];
        from = vector_step(feet, up, STUCK_M);
    }
    return feet;
}

vector walker_room_exit(const environment *around, vector feet) {
    vector chest = vector_step(feet, up, CHEST_M), best = find_roof(around, feet);
    double nearest_m = NEAR_WALL_M;
    terrane_thing_hit hit;
    for (int i = 0; i < SIDES; i++) {
        if (environment_trace(around, chest, vector_times(sides[i], nearest_m), &hit) != TERRANE_RAY_HIT) continue;
        vector beyond = vector_step(feet, sides[i], hit.at.distance + BODY_RADIUS_M);
        if (walker_room_enclosure(around, beyond) == ENCLOSURE_NONE) best = beyond, nearest_m = hit.at.distance;
    }
    return best;
}
