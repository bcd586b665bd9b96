/* Commands about what the ground is made of. */
#include "commands/command.h"

#include "base/bounds.h"
#include "base/numbers.h"
#include "base/text.h"

#include <math.h>

static double within_world(double metres) {
    return clamp(metres, -WORLD_EXTENT_M, WORLD_EXTENT_M);
}

/* Like call_fetch, with all that terrane_materials_on_level needs. Release the hold, also after a failure. */
static status fetch_surface(call *self, int level, double x0, double y0, double x1, double y1, terrane_hold **out) {
    double margin = 2 << level;
    terrane_error error;
    *out = terrane_hold_surface(self->client, level, within_world(x0 - margin), within_world(y0 - margin),
                                within_world(x1 + margin), within_world(y1 + margin), &error);
    if (!*out) return FAIL(&self->why, STATUS_INVALID, "%s", error.text);
    /* The sync may bring the world's first painted stamp, and with it pages that did not exist. */
    for (bool is_synced = false;; is_synced = true) {
        while (!terrane_hold_is_ready(self->client, *out)) TRY(call_pump(self));
        if (is_synced) return STATUS_OK;
        TRY(call_sync(self));
    }
}

status command_material(call *self) {
    double x, y;
    TRY(call_place(self, 0, &x, &y));
    terrane_hold *hold;
    terrane_share shares[TERRANE_MAX_SHARES];
    status result = fetch_surface(self, 0, x, y, x, y, &hold);
    size_t count = result == STATUS_OK ? terrane_materials_at(self->client, x, y, shares) : 0;
    terrane_release(self->client, hold);
    TRY(result);
    json_t *listed = json_array();
    for (size_t i = 0; i < count; i++) {
        terrane_material each = terrane_get_material(self->client, shares[i].id);
        text_make_printable(each.name);
        double weight = round(shares[i].weight * 1e4) / 1e4;
        json_array_append_new(listed, json_pack("{sssf}", "name", each.name, "weight", weight));
        buffer_print(&self->text, "%s %.3f\n", each.name, weight);
    }
    json_object_set_new(self->reply, "materials", listed);
    return STATUS_OK;
}
