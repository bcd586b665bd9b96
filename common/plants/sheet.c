#include "plants/sheet.h"

enum { MARGIN = 2 };

static void cover(sheet *self, int x, int y, paint color, float share) {
    uint8_t *texel = self->texels[y][x];
    float below = (float)texel[3] / 255 * (1 - share), alpha = share + below;
    paint mixed = paint_between((paint){texel[0], texel[1], texel[2]}, color, share / alpha);
    texel[0] = (uint8_t)clamp(mixed.r, 0, 255);
    texel[1] = (uint8_t)clamp(mixed.g, 0, 255);
    texel[2] = (uint8_t)clamp(mixed.b, 0, 255);
    texel[3] = (uint8_t)(255 * alpha + 0.5f);
}

void sheet_set(sheet *self, int x, int y, paint color) {
    cover(self, x, y, color, 1);
}

void sheet_prime(sheet *self, picture_area area, paint color) {
    for (int y = area.top; y < area.top + area.height; y++) {
        for (int x = area.left; x < area.left + area.width; x++) {
            sheet_set(self, x, y, color);
            self->texels[y][x][3] = 0;
        }
    }
}

static void draw(sheet *self, picture_area area, sheet_pen from, float length, float width, paint color, bool is_leaf) {
    sheet_pen to = sheet_pen_moved(from, length, 0);
    float east = (to.x - from.x) / length, south = (to.y - from.y) / length, reach = width / 2 + 1;
    int left = MAX((int)(fminf(from.x, to.x) - reach), area.left + MARGIN),
        top = MAX((int)(fminf(from.y, to.y) - reach), area.top + MARGIN),
        right = MIN((int)(fmaxf(from.x, to.x) + reach), area.left + area.width - 1 - MARGIN),
        bottom = MIN((int)(fmaxf(from.y, to.y) + reach), area.top + area.height - 1 - MARGIN);
    for (int y = top; y <= bottom; y++) {
        for (int x = left; x <= right; x++) {
            float dx = (float)x + 0.5f - from.x, dy = (float)y + 0.5f - from.y;
            float along = dx * east + dy * south, aside = dx * south - dy * east, t = paint_share(along / length);
            float half = width / 2 * (is_leaf ? 2.6f * sqrtf(t) * (1 - t) : 1);
            float share = paint_share(half + 0.5f - hypotf(aside, along - t * length));
            float light = !is_leaf ? 1 : (fabsf(aside) < 0.5f ? 1.15f : aside < 0 ? 0.86f : 1) * (0.9f + 0.2f * t);
            if (share > 0) cover(self, x, y, paint_shaded(color, light), share);
        }
    }
}

void sheet_draw_line(sheet *self, picture_area area, sheet_pen from, float length, float width, paint color) {
    draw(self, area, from, length, width, color, false);
}

void sheet_draw_leaf(sheet *self, picture_area area, sheet_pen from, float length, float width, paint color) {
    sheet_pen middle = sheet_pen_moved(from, length / 2, 0);
    float x = middle.x - (float)area.left, y = middle.y - (float)area.top;
    float room = fminf(fminf(x, (float)area.width - x), fminf(y, (float)area.height - y));
    if (room > length / 2 + MARGIN) draw(self, area, from, length, width, color, true);
}

void sheet_draw_bark(sheet *self, picture_area area, const sheet_bark *bark) {
    float bend[PICTURE_SIDE], grain[PICTURE_SIDE], growth[PICTURE_SIDE];
    for (int y = 0; y < PICTURE_SIDE; y++) {
        tiling_fractal_row((tiling_fractal){bark->seed, 16, 3, 0.6f}, PICTURE_SIDE, y, bend);
        tiling_fractal_row((tiling_fractal){bark->seed + 1, 128, 2, 0.9f}, PICTURE_SIDE, y, grain);
        tiling_fractal_row((tiling_fractal){bark->seed + 2, 8, 5, 0.7f}, PICTURE_SIDE, y, growth);
        for (int x = area.left; x < area.left + area.width; x++) {
            tiling_cell plate = tiling_cell_at(bark->seed, ((float)x + 3 * bend[x]) / PICTURE_SIDE,
                                               ((float)y + 2 * grain[x]) / PICTURE_SIDE, bark->columns, bark->rows);
            paint color = paint_shaded(bark->plate, 0.88f + (float)(plate.bits & 255) / 1200 + 0.16f * grain[x]);
            color = paint_between(color, bark->lichen, 1.4f * growth[x] - 0.25f);
            sheet_set(self, x, y, paint_between(bark->furrow, color, 0.2f + 5 * plate.to_border + 0.2f * grain[x]));
        }
    }
}
