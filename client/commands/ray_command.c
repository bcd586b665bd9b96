/* `ray`: fetches the pages along a ray in order, until it hits. */
#include "commands/command.h"

#include "base/bounds.h"
#include "base/memory.h"
#include "base/numbers.h"

#include <float.h>
#include <math.h>

#define DEFAULT_DISTANCE_M 10000

/* The longer a ray has gone without a hit, the further ahead its pages are asked for. That hides the network's delay
 * from a long ray, and fetches nothing beyond the hit of a short one. */
enum { PAGES_PASSED_PER_PAGE_AHEAD = 4, MAX_PAGES_AHEAD = 16 };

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

static terrane_hold *hold_around(terrane_client *client, double x, double y, double reach, terrane_error *error) {
    const double edge = WORLD_EXTENT_M;
    return terrane_hold_area(client, 0, clamp(x - reach, -edge, edge), clamp(y - reach, -edge, edge),
                             clamp(x + reach, -edge, edge), clamp(y + reach, -edge, edge), error);
}

typedef struct hold_set {
    terrane_hold *needed, *ahead[MAX_PAGES_AHEAD];
} hold_set;

static void release_all(terrane_client *client, const hold_set *holds) {
    terrane_release(client, holds->needed);
    for (size_t i = 0; i < MAX_PAGES_AHEAD; i++) terrane_release(client, holds->ahead[i]);
}

/* Fetches the ground that `rest` starts over. */
static status fetch_next(call *self, const terrane_ray *rest, double passed_m, hold_set *holds) {
    const double *from = rest->origin, *way = rest->direction;
    terrane_error error;
    hold_set next = {.needed = hold_around(self->client, from[0], from[1], 1, &error)};
    if (!next.needed) return FAIL(&self->why, STATUS_LIMIT, "%s", error.text);
    double level = hypot(way[0], way[1]), level_share = level / hypot(level, way[2]);
    double ahead_m = MIN(passed_m / PAGES_PASSED_PER_PAGE_AHEAD, rest->max_distance) * level_share;
    for (int i = 1; i <= MAX_PAGES_AHEAD && i * TERRANE_PAGE_SIDE <= ahead_m; i++) {
        double far = i * TERRANE_PAGE_SIDE;
        next.ahead[i - 1] =
            hold_around(self->client, from[0] + way[0] / level * far, from[1] + way[1] / level * far, 0, NULL);
    }
    release_all(self->client, holds);
    *holds = next;
    while (!terrane_hold_is_ready(self->client, next.needed)) TRY(call_pump(self));
    return STATUS_OK;
}

/* Goes on from where the ray ran out of ground, so that the pages behind may be evicted. */
static status follow_ray(call *self, terrane_probe *probe, terrane_ray rest, hold_set *holds, terrane_hit *hit,
                         bool *is_hit) {
    for (double passed_m = 0;;) {
        terrane_error error;
        terrane_ray_result result = terrane_probe_ray(probe, &rest, hit, &error);
        if (result == TERRANE_RAY_INVALID) return FAIL(&self->why, STATUS_INVALID, "%s", error.text);
        rest.max_distance = MAX(rest.max_distance - hit->distance, DBL_MIN);
        hit->distance = passed_m += hit->distance;
        *is_hit = result == TERRANE_RAY_HIT;
        if (result != TERRANE_RAY_NOT_HERE_YET) return STATUS_OK;
        for (int i = 0; i < 3; i++) rest.origin[i] = clamp(hit->position[i], -WORLD_EXTENT_M, WORLD_EXTENT_M);
        TRY(fetch_next(self, &rest, passed_m, holds));
    }
}

status command_ray(call *self) {
    terrane_ray ray;
    TRY(read_ray(self, &ray));
    TRY(call_sync(self));
    terrane_probe *probe = terrane_probe_create(self->client);
    hold_set holds = {0};
    terrane_hit hit;
    bool is_hit = false;
    status result = follow_ray(self, probe, ray, &holds, &hit, &is_hit);
    release_all(self->client, &holds);
    terrane_probe_destroy(probe);
    TRY(result);
    json_object_set_new(self->reply, "hit", is_hit ? command_json_vector(hit.position) : json_null());
    if (is_hit) {
        call_reply_metres(self, "distance", hit.distance);
        json_object_set_new(self->reply, "normal", command_json_vector(hit.normal));
        buffer_print(&self->text, "%.3f %.3f %.3f\n", hit.position[0], hit.position[1], hit.position[2]);
    } else {
        buffer_print(&self->text, "no hit\n");
    }
    return STATUS_OK;
}
