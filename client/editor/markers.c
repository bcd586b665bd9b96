#include "editor/markers.h"

#include "base/numbers.h"
#include "mission/object_check.h"

/* In points. */
enum { PIN_HEIGHT = 22, HEAD_RADIUS = 5, PICK_REACH = 9 };
enum { MOST_PINS = 256, MOST_LABELS = 32 };

#define SPAWN_COLOR 0x7be07bffu
#define GAME_COLOR 0xe3a6ffffu

void markers_free(markers *self) {
    free(self->all.items);
    free(self->shown.items);
}

bool markers_show(const workbench *bench, terrane_id id) {
    terrane_object found = terrane_get_object(bench->client, id);
    if (!found.id) return false;
    return (object_check_is_games(found.class_name) || schema_find_class(found.class_name) == CLASS_SPAWN_SPHERE) &&
           terrane_get_numbers(bench->client, id, "position", (double[2]){0}, 2) >= 2;
}

static void find_all(markers *self, const workbench *bench) {
    uint64_t revision = terrane_get_info(bench->client)->object_revision;
    if (revision == self->revision) return;
    self->revision = revision;
    self->all.count = 0;
    for (terrane_id id = 0; (id = terrane_next_object(bench->client, id));) {
        double at[3] = {0};
        if (!markers_show(bench, id)) continue;
        bool has_height = terrane_get_numbers(bench->client, id, "position", at, 3) > 2;
        ARRAY_PUSH(&self->all, (marker){id, vector_from(at), .has_height = has_height});
    }
}

static int by_distance(const void *a, const void *b) {
    double one = ((const marker *)a)->distance, other = ((const marker *)b)->distance;
    return (one > other) - (one < other);
}

/* The nearest first. One that is under the ground stands on it, as whoever spawns there does. */
static void lay_out(markers *self, const workbench *bench) {
    ui_box area = bench->world_area;
    self->shown.count = 0;
    for (size_t i = 0; i < self->all.count; i++) {
        marker each = self->all.items[i];
        each.distance = hypot(each.place.x - bench->view.eye.x, each.place.y - bench->view.eye.y);
        ARRAY_PUSH(&self->shown, each);
    }
    if (self->shown.count) qsort(self->shown.items, self->shown.count, sizeof(marker), by_distance);
    size_t kept = 0;
    for (size_t i = 0; i < self->shown.count && i < (size_t)8 * MOST_PINS && kept < MOST_PINS; i++) {
        marker each = self->shown.items[i];
        double ground = viewport_drape(&bench->view, each.place.x, each.place.y, each.place.z).z;
        each.place.z = each.has_height ? fmax(each.place.z, ground) : ground;
        if (!viewport_project(&bench->view, each.place, &each.head) || each.head.x < area.x ||
            each.head.x > area.x + area.width || each.head.y < area.y || each.head.y > area.y + area.height)
            continue;
        each.head.y -= PIN_HEIGHT;
        self->shown.items[kept++] = each;
    }
    self->shown.count = kept;
}

static bool overlap(ui_box a, ui_box b) {
    return a.x < b.x + b.width && b.x < a.x + a.width && a.y < b.y + b.height && b.y < a.y + a.height;
}

void markers_draw(markers *self, const workbench *bench) {
    find_all(self, bench);
    lay_out(self, bench);
    ui_box labels[MOST_LABELS];
    size_t count = 0;
    for (const marker *each = self->shown.items; each < self->shown.items + self->shown.count; each++) {
        uint32_t color = each->object == bench->selected                              ? UI_YELLOW
                         : workbench_class(bench, each->object) == CLASS_SPAWN_SPHERE ? SPAWN_COLOR
                                                                                      : GAME_COLOR;
        ui_draw_line(each->head, (ui_point){each->head.x, each->head.y + PIN_HEIGHT}, color, 1.5f);
        ui_draw_disc(each->head, HEAD_RADIUS + 1.5f, UI_SHADE);
        ui_draw_disc(each->head, HEAD_RADIUS, color);
        const char *label = workbench_label(bench, each->object);
        ui_point size = ui_text_size(label, 0);
        ui_box box = {each->head.x + 2 * HEAD_RADIUS + UI_TAG_MARGIN, each->head.y - size.y / 2,
                      size.x + 2 * UI_TAG_MARGIN, size.y + UI_TAG_MARGIN};
        bool has_room = count < MOST_LABELS;
        for (size_t i = 0; i < count; i++) has_room &= !overlap(box, labels[i]);
        if (!has_room) continue;
        labels[count++] = box;
        ui_draw_tag((ui_point){box.x, box.y}, color, label, 0);
    }
}

terrane_id markers_pick(const markers *self, const workbench *bench) {
    for (const marker *each = self->shown.items; each < self->shown.items + self->shown.count; each++) {
        if (hypotf(each->head.x - bench->mouse.x, each->head.y - bench->mouse.y) < PICK_REACH) return each->object;
    }
    return 0;
}
