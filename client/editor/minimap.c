#include "editor/minimap.h"

#include "base/bounds.h"
#include "base/memory.h"
#include "base/numbers.h"
#include "editor/avatars.h"
#include "formats/map_shade.h"
#include "render/flat_picture.h"

#include <string.h>

#define REPAINT_S 0.5
enum { SIDE = 160, TILE_TOP_LEVEL = 2, LEAST_TILE_POINTS = 4, LEAST_CLEARANCE_M = 20 };

void minimap_free(minimap *self) {
    flat_picture_destroy(self->texture);
}

typedef struct map_sheet {
    double heights[SIDE + 1][SIDE + 1];
    uint8_t rgba[SIDE][SIDE][4];
} map_sheet;

/* Coarse ground has no room for a river's bed, so a river counts wherever it runs. */
static void repaint(minimap *self, const workbench *bench) {
    static const uint8_t blue[] = {52, 104, 150};
    SCOPED_MEMORY map_sheet *sheet = memory_alloc(1, sizeof *sheet);
    double step = self->span / SIDE, low = INFINITY, high = -INFINITY;
    for (int j = 0; j <= SIDE; j++) {
        for (int i = 0; i <= SIDE; i++) {
            double height = NAN; /* where nothing has come; levels much finer than a pixel are not worth asking for */
            viewport_ground(bench->client, MAX(ilogb(step), 0), self->x + (i - SIDE / 2.0) * step,
                            self->y - (j - SIDE / 2.0) * step, &height);
            sheet->heights[j][i] = height;
            low = fmin(low, height), high = fmax(high, height);
        }
    }
    for (int j = 0; j < SIDE; j++) {
        for (int i = 0; i < SIDE; i++) {
            double here = sheet->heights[j][i], east = (sheet->heights[j][i + 1] - here) / step,
                   north = (here - sheet->heights[j + 1][i]) / step;
            uint8_t *pixel = sheet->rgba[j][i];
            map_shade(here - low, high - low, east, north, pixel);
            if (viewport_water(bench->client, MAX(ilogb(step), 0), self->x + (i - SIDE / 2.0) * step,
                               self->y - (j - SIDE / 2.0) * step))
                memcpy(pixel, blue, sizeof blue);
            pixel[3] = isnan(east + north) ? 0 : 255;
        }
    }
    flat_picture_upload(&self->texture, SIDE, sheet->rgba);
    ui_note_new_picture();
}

/* The picture stays put until the eye nears its edge, so that a place can be clicked while it streams. */
static void update(minimap *self, const workbench *bench) {
    vector eye = bench->view.eye;
    double span = bench->kept.map_span;
    bool has_moved = span != self->span || fmax(fabs(eye.x - self->x), fabs(eye.y - self->y)) > span / 5;
    uint64_t revision = terrane_get_info(bench->client)->revision;
    if (!has_moved && (revision == self->revision || bench->now_s < self->painted_s + REPAINT_S)) return;
    if (has_moved) self->x = eye.x, self->y = eye.y, self->span = span;
    self->revision = revision;
    self->painted_s = bench->now_s;
    repaint(self, bench);
}

static ui_point point_of(const minimap *self, ui_box box, double x, double y) {
    return (ui_point){box.x + box.width * (float)(0.5 + (x - self->x) / self->span),
                      box.y + box.height * (float)(0.5 - (y - self->y) / self->span)};
}

/* Each page of a tile that is here, the finer the brighter. */
static void draw_tiles(const minimap *self, const terrane_client *client, ui_box box) {
    static const uint32_t colors[TILE_TOP_LEVEL + 1] = {0xffffffc0, 0xffe08a90, 0x10203870};
    for (int level = TILE_TOP_LEVEL; level >= 0; level--) {
        double side = TERRANE_PAGE_SIDE << level;
        float points = box.width * (float)(side / self->span);
        if (points < LEAST_TILE_POINTS) return;
        for (int32_t y = (int32_t)floor((self->y - self->span / 2) / side); y * side < self->y + self->span / 2; y++) {
            for (int32_t x = (int32_t)floor((self->x - self->span / 2) / side); x * side < self->x + self->span / 2;
                 x++) {
                ui_point corner = point_of(self, box, x * side, (y + 1) * side);
                if (terrane_find_page(client, level, x, y))
                    ui_draw_box((ui_box){corner.x, corner.y, points + 1, points + 1}, colors[level], false);
            }
        }
    }
}

static void draw_person(ui_point at, double heading, uint32_t color, const char *name) {
    float east = (float)sin(heading * RADIANS_PER_DEGREE), north = (float)cos(heading * RADIANS_PER_DEGREE);
    ui_draw_triangle(at, (ui_point){at.x + 20 * east - 11 * north, at.y - 20 * north - 11 * east},
                     (ui_point){at.x + 20 * east + 11 * north, at.y - 20 * north + 11 * east}, color - 0x70);
    ui_draw_disc(at, 5, UI_SHADE);
    ui_draw_disc(at, 3.5f, color);
    if (name) ui_draw_tag((ui_point){at.x + 10, at.y}, color, name, 0);
}

static void follow_mouse(const minimap *self, workbench *bench, ui_box box, bool clicked) {
    double x = WITHIN_WORLD(self->x + self->span * ((ui_get_input().mouse.x - box.x) / box.width - 0.5));
    double y = WITHIN_WORLD(self->y - self->span * ((ui_get_input().mouse.y - box.y) / box.height - 0.5));
    bench->kept.map_span =
        clamp(bench->kept.map_span * exp2(-ui_get_input().wheel / 2.0), MAP_LEAST_SPAN_M, MAP_MOST_SPAN_M);
    char help[96];
    snprintf(help, sizeof help, "%.0f, %.0f\nClick to travel; the wheel zooms.", x, y);
    ui_item_help(help);
    if (!clicked) return;
    vector eye = bench->view.eye;
    double clearance = fmax(eye.z - viewport_drape(&bench->view, eye.x, eye.y, eye.z).z, LEAST_CLEARANCE_M);
    workbench_queue(bench, "goto %.0f %.0f %.1f", x, y, viewport_drape(&bench->view, x, y, eye.z).z + clearance);
}

void minimap_show(minimap *self, workbench *bench) {
    ui_box area = bench->world_area;
    if (!ui_begin_window("Map", (ui_box){area.x + area.width - 268, area.y + 8, 260, 304}, &bench->kept.shows_map))
        return;
    update(self, bench);
    bool shows_tiles = !self->hides_tiles;
    ui_checkbox("Streamed tiles", &shows_tiles);
    self->hides_tiles = !shows_tiles;
    ui_same_line(0);
    ui_text(UI_GREY, "%.1f km across", self->span / 1000);
    float side = fminf(ui_room().x, ui_room().y);
    bool clicked = ui_canvas("map", (ui_point){side, side});
    ui_box box = ui_last_item().box;
    if (clicked || ui_last_item().is_hovered) follow_mouse(self, bench, box, clicked);

    ui_begin_clip(box);
    ui_draw_picture(box, self->texture);
    if (shows_tiles) draw_tiles(self, bench->client, box);
    size_t count;
    const terrane_person *people = terrane_get_people(bench->client, &count);
    for (size_t i = 0; i < count; i++) {
        const terrane_pose *eye = &people[i].presence.eye;
        draw_person(point_of(self, box, eye->x, eye->y), eye->heading, avatars_color(people[i].name), people[i].name);
    }
    draw_person(point_of(self, box, bench->view.eye.x, bench->view.eye.y), bench->host->viewpoint.heading, UI_WHITE,
                NULL);
    ui_end();
    ui_end();
}
