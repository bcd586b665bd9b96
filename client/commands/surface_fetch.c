#include "commands/surface_fetch.h"

#include "base/bounds.h"
#include "base/numbers.h"

static double within_world(double metres) {
    return clamp(metres, -WORLD_EXTENT_M, WORLD_EXTENT_M);
}

static status await_hold(call *asked, const terrane_hold *hold) {
    while (!terrane_hold_is_ready(asked->client, hold)) TRY(call_pump(asked));
    return STATUS_OK;
}

status surface_fetch(call *asked, int level, area ground, terrane_hold **out) {
    double margin = 2 << level;
    terrane_error error;
    *out =
        terrane_hold_surface(asked->client, level, within_world(ground.x0 - margin), within_world(ground.y0 - margin),
                             within_world(ground.x1 + margin), within_world(ground.y1 + margin), &error);
    if (!*out) return FAIL(&asked->why, STATUS_INVALID, "%s", error.text);
    /* The sync may bring the world's first painted stamp, and with it pages that did not exist. */
    do {
        TRY(await_hold(asked, *out));
        TRY(call_sync(asked));
    } while (!terrane_hold_is_ready(asked->client, *out));
    return call_check_whole(asked, *out);
}
