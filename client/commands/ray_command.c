/* `ray`: fetches the pages along a ray in order, until it hits. Then it looks for things on the way there. */
#include "commands/ground_fetch.h"

#include "base/bounds.h"
#include "base/numbers.h"
#include "physics/vector.h"

#include <float.h>
#include <math.h>

#define DEFAULT_DISTANCE_M 10000
#define SAME_PLACE_M 1e-4

/* Most rays end soon, and should cost little. So nothing is fetched ahead of a ray at first, then a few pages, and once
 * it has come far, all that the queue takes. Its way is asked for in stretches. All are measured on the map. */
enum { NEAR_M = 2 * PAGE_SIDE, FAR_M = 40 * PAGE_SIDE, FEW_PAGES_M = 9 * PAGE_SIDE, STRETCH_M = 32 };
enum { DETAIL_AHEAD_M = 96, THINGS_STRETCH_M = 256 };

/* It goes on from where it ran out of ground, so that the pages behind may be evicted. */
typedef struct ray_trace {
    terrane_probe *probe;
    terrane_ray rest;
    double passed_m;
    long first_held, end_held; /* stretches, counted from the origin */
    double origin[3];
    terrane_hold *detail; /* the fine pages just ahead */

    terrane_hit end; /* on the ground, or where it gave up */
    bool is_hit;
    terrane_solids *solids; /* NULL unless things count */
    double clear_m;         /* of things */
} ray_trace;

static status read_ray(call *self, terrane_ray *out) {
    static const char *const names[] = {"X", "Y", "Z", "DX", "DY", "DZ"};
    for (size_t i = 0; i < 3; i++) {
        TRY(call_number(self, self->arguments[i], names[i], -WORLD_EXTENT_M, WORLD_EXTENT_M, &out->origin[i]));
        TRY(call_number(self, self->arguments[3 + i], names[3 + i], -1e9, 1e9, &out->direction[i]));
    }
    out->max_distance = DEFAULT_DISTANCE_M;
    if (self->count < 7) return STATUS_OK;
    return call_number(self, self->arguments[6], "MAX", 0.001, RAY_MAX_DISTANCE_M, &out->max_distance);
}

/* Only level 0 tells where there is detail, so the ray asks for that when it gets there. */
static status fetch_detail(call *self, ray_trace *trace, double east_m, double north_m) {
    const double *here = trace->rest.origin;
    area near = area_widen(area_at(here[0], here[1]), 1);
    bool has_detail = false;
    FOR_EACH_PAGE (key, PAGE_HEIGHT, 0, page_range_holding(page_samples_spanning(0, near)))
        has_detail |= terrane_page_detail(self->client, 0, key.x, key.y) & TERRANE_FEED_HEIGHTS;
    if (!has_detail) return STATUS_OK;
    area way = area_union(near, (area){near.x0 + east_m, near.y0 + north_m, near.x1 + east_m, near.y1 + north_m});
    terrane_hold *before = trace->detail;
    trace->detail =
        terrane_hold_fine_area(self->client, terrane_finest_level(self->client), WITHIN_WORLD(way.x0),
                               WITHIN_WORLD(way.y0), WITHIN_WORLD(way.x1), WITHIN_WORLD(way.y1), &self->error);
    terrane_release(self->client, before);
    return trace->detail ? STATUS_OK : FAIL(&self->why, STATUS_LIMIT, "%s", self->error.text);
}

static status fetch_ahead(call *self, ray_trace *trace) {
    const double *way = trace->rest.direction, *from = trace->origin, *here = trace->rest.origin;
    double level = hypot(way[0], way[1]), come_m = hypot(here[0] - from[0], here[1] - from[1]);
    double left_m = trace->rest.max_distance * (level / hypot(level, way[2]));
    double east = level > 0 ? way[0] / level : 0, north = level > 0 ? way[1] / level : 0;
    double until_m = come_m + (come_m >= FAR_M ? left_m : come_m >= NEAR_M ? MIN(left_m, FEW_PAGES_M) : 0);
    double ahead_m = MIN(left_m, DETAIL_AHEAD_M);
    TRY(fetch_detail(self, trace, east * ahead_m, north * ahead_m));
    long current = (long)(come_m / STRETCH_M);
    for (; trace->first_held < MIN(current, trace->end_held); trace->first_held++) ground_fetch_pop(self);
    if (trace->end_held < current) trace->first_held = trace->end_held = current;
    for (; (double)trace->end_held * STRETCH_M <= until_m; trace->end_held++) {
        double start_m = (double)trace->end_held * STRETCH_M, end_m = MIN(start_m + STRETCH_M, come_m + left_m);
        area ground = AREA_NONE;
        for (int end = 0; end < 2; end++) {
            double x = from[0] + east * (end ? end_m : start_m), y = from[1] + north * (end ? end_m : start_m);
            ground = area_union(ground, (area){x - 1, y - 1, x + 1, y + 1});
        }
        TRY(ground_fetch_push(self, (ground_piece){.ground = ground}));
    }
    return CALL_PENDING;
}

/* An object without a name goes by its id, as in any command. */
static json_t *name_object(call *self, terrane_id id) {
    if (!id) return json_null();
    const char *name = terrane_get_object(self->client, id).name;
    json_t *text = name && *name ? json_string(name) : NULL;
    if (!text) text = json_sprintf("#%u", id);
    buffer_print(&self->text, " %s", json_string_value(text));
    return text;
}

static status reply(call *self, const ray_trace *trace, terrane_id object) {
    const terrane_hit *hit = &trace->end;
    call_reply(self, "hit", trace->is_hit ? command_json_vector(hit->position) : json_null());
    if (trace->is_hit) {
        call_reply_metres(self, "distance", hit->distance);
        call_reply(self, "normal", command_json_vector(hit->normal));
        buffer_print(&self->text, "%.3f %.3f %.3f", hit->position[0], hit->position[1], hit->position[2]);
    } else {
        buffer_print(&self->text, "no hit");
    }
    if (trace->solids) call_reply(self, "object", name_object(self, object));
    buffer_print(&self->text, "\n");
    return STATUS_OK;
}

/* A stretch at a time, so that what lies behind can go. A deck that lies on the ground is met first. */
static status meet_things(call *self) {
    ray_trace *trace = self->state;
    vector way = vector_from(trace->rest.direction);
    way = vector_unit(vector_times(way, 1 / MAX(MAX(MAX(fabs(way.x), fabs(way.y)), fabs(way.z)), DBL_MIN)));
    for (double left_m; (left_m = trace->end.distance + SAME_PLACE_M - trace->clear_m) > SAME_PLACE_M / 2;) {
        vector from = vector_step(vector_from(trace->origin), way, trace->clear_m);
        terrane_ray stretch = {{WITHIN_WORLD(from.x), WITHIN_WORLD(from.y), WITHIN_WORLD(from.z)},
                               {way.x, way.y, way.z},
                               MIN(left_m, (double)THINGS_STRETCH_M)};
        terrane_thing_hit hit;
        terrane_ray_result result = terrane_solids_ray(trace->solids, &stretch, &hit, &self->error);
        terrane_solids_update(trace->solids);
        if (result == TERRANE_RAY_INVALID) return FAIL(&self->why, STATUS_INVALID, "%s", self->error.text);
        hit.at.distance = trace->clear_m += hit.at.distance;
        call_show_progress(self, "following", "the ray past things", trace->clear_m / (trace->clear_m + left_m));
        if (result == TERRANE_RAY_NOT_HERE_YET) return CALL_PENDING;
        if (result == TERRANE_RAY_HIT) {
            trace->end = hit.at, trace->is_hit = true;
            return reply(self, trace, hit.object);
        }
        TRY(call_yield(self));
    }
    return reply(self, trace, 0);
}

static status follow_ray(call *self) {
    ray_trace *trace = self->state;
    terrane_hit hit;
    terrane_ray_result result = terrane_probe_ray(trace->probe, &trace->rest, &hit, &self->error);
    if (result == TERRANE_RAY_INVALID) return FAIL(&self->why, STATUS_INVALID, "%s", self->error.text);
    trace->rest.max_distance = MAX(trace->rest.max_distance - hit.distance, DBL_MIN);
    hit.distance = trace->passed_m += hit.distance;
    for (int i = 0; i < 3; i++) trace->rest.origin[i] = WITHIN_WORLD(hit.position[i]);
    call_show_progress(self, "following", "the ray", hit.distance / (hit.distance + trace->rest.max_distance));
    if (result == TERRANE_RAY_NOT_HERE_YET) return fetch_ahead(self, trace);
    trace->end = hit;
    trace->is_hit = result == TERRANE_RAY_HIT;
    return trace->solids ? call_then(self, meet_things) : reply(self, trace, 0);
}

static void release(call *self) {
    ray_trace *trace = self->state;
    terrane_probe_destroy(trace->probe);
    terrane_solids_destroy(trace->solids);
    terrane_release(self->client, trace->detail);
}

status command_ray(call *self) {
    terrane_ray ray;
    bool meets_things = false;
    TRY(read_ray(self, &ray));
    TRY(call_option_flag(self, "things", &meets_things));
    TRY(call_sync(self));
    ray_trace *trace = call_keep(self, sizeof *trace, release);
    *trace = (ray_trace){terrane_probe_create_fine(self->client), ray,
                         .origin = {ray.origin[0], ray.origin[1], ray.origin[2]}};
    if (meets_things) trace->solids = terrane_solids_create(self->client, 0);
    return call_then(self, follow_ray);
}
