/* Commands about the viewpoint and the picture. */
#include "commands/ground_fetch.h"

#include "base/bounds.h"
#include "base/numbers.h"
#include "base/text.h"

#include <math.h>

static status stand_at(call *self, const terrane_pose *target) {
    self->host->viewpoint = *target;
    terrane_set_viewpoint(self->client, target);
    terrane_set_presence(self->client, &(terrane_presence){.eye = *target});
    return STATUS_OK;
}

/* Behind them and a little above, so that they are in the picture. */
static status stand_behind(call *self) {
    static const double behind_m = 12, above_m = 3;
    terrane_pose target = *(terrane_pose *)self->state;
    double ground, heading = target.heading * RADIANS_PER_DEGREE;
    target.x = WITHIN_WORLD(target.x - behind_m * sin(heading));
    target.y = WITHIN_WORLD(target.y - behind_m * cos(heading));
    TRY(ground_fetch_height(self, target.x, target.y, &ground));
    target.z = clamp(target.z + above_m, ground + EYE_HEIGHT_M, WORLD_EXTENT_M);
    return stand_at(self, &target);
}

static status find_person(call *self) {
    const terrane_result *result = self->result;
    bool is_here = false;
    for (const terrane_person *each = result->people; each < result->people + result->person_count; each++) {
        if (each->is_you || !text_same(each->name, self->arguments[0])) continue;
        is_here = true;
        if (!each->has_presence) continue;
        *(terrane_pose *)call_keep(self, sizeof(terrane_pose), NULL) = each->presence.eye;
        return call_then(self, stand_behind);
    }
    return FAIL(&self->why, STATUS_NOT_FOUND,
                is_here ? "%.80s has no viewpoint"
                        : "nobody else here is named %.80s; `who` lists them, and a place is X Y",
                self->arguments[0]);
}

/* By the finest of the levels below `levels` that is here; it fetches nothing. */
static void note_if_buried(call *self, int levels) {
    const terrane_pose *eye = &self->host->viewpoint;
    for (int level = terrane_finest_level(self->client); level < levels; level++) {
        double ground;
        terrane_ground kind = terrane_fine_height(self->client, level, eye->x, eye->y, &ground);
        if (kind != TERRANE_GROUND && kind != TERRANE_HOLE) continue;
        if (kind == TERRANE_HOLE || ground <= eye->z) return;
        call_note(
            self,
            "the viewpoint is %.1f m under the ground, which is at %.1f m; `goto X Y above=METRES` counts from there",
            ground - eye->z, ground);
        return;
    }
}

static status read_globe_place(call *self, terrane_pose *target) {
    const char *latitude = call_option(self, "lat"), *longitude = call_option(self, "lon");
    if (!latitude || !longitude) return call_misuse(self);
    char place[256];
    snprintf(place, sizeof place, "%.100s, %.100s", latitude, longitude);
    return call_locate(self, place, &target->x, &target->y);
}

/* lat= and lon= take the place of X and Y, and above= that of Z. */
status command_goto(call *self) {
    if (self->count == 1 && !self->options.count)
        return call_ask(self, terrane_who(self->client, &self->error), find_person);
    terrane_pose target = self->host->viewpoint;
    const char *above = call_option(self, "above");
    size_t first = call_option(self, "lat") || call_option(self, "lon") ? 0 : 2;
    bool has_z = !above && self->count > first;
    size_t turn = first + has_z;
    if (self->count != turn && self->count != turn + 2) return call_misuse(self);
    TRY(first ? call_place(self, 0, &target.x, &target.y) : read_globe_place(self, &target));
    if (self->count > turn) {
        TRY(call_number(self, self->arguments[turn], "HEADING", -3600, 3600, &target.heading));
        TRY(call_number(self, self->arguments[turn + 1], "PITCH", -90, 90, &target.pitch));
    }
    if (has_z) {
        TRY(call_number(self, self->arguments[first], "Z", -WORLD_EXTENT_M, WORLD_EXTENT_M, &target.z));
    } else {
        double above_m = EYE_HEIGHT_M;
        TRY(call_option_number(self, "above", 0, WORLD_EXTENT_M, &above_m));
        TRY(ground_fetch_height(self, target.x, target.y, &target.z));
        target.z = MIN(target.z + above_m, (double)WORLD_EXTENT_M);
    }
    TRY(stand_at(self, &target));
    note_if_buried(self, 1);
    return STATUS_OK;
}

/* The sync may bring a change that widens the view, which is then awaited too. Pages asked for after it include all
 * that it covered. */
status command_wait(call *self) {
    const console_screen *screen = self->host->screen;
    if ((screen && !screen->catch_up(screen->context)) || terrane_get_view(self->client)->pages_pending)
        return CALL_PENDING;
    return call_sync(self);
}

status command_screenshot(call *self) {
    const char *path = self->arguments[0];
    if (!text_has_suffix(path, ".png")) {
        return FAIL(&self->why, STATUS_UNSUPPORTED, "screenshots are PNG; end the name %s with .png", path);
    }
    TRY(command_wait(self));
    note_if_buried(self, TERRANE_LEVELS);
    return self->host->screen->screenshot(self->host->screen->context, path, &self->why);
}

status command_draw(call *self) {
    return self->host->screen->set_drawing(self->host->screen->context, self->arguments[0], &self->why);
}

status command_quality(call *self) {
    const console_screen *screen = self->host->screen;
    if (self->count) return screen->set_quality(screen->context, self->arguments[0], &self->why);
    call_reply(self, "quality", json_string(screen->get_quality(screen->context)));
    return STATUS_OK;
}
