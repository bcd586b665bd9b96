#include "textures/canvas.h"

#include "base/memory.h"
#include "base/numbers.h"
#include "textures/tiling_noise.h"

#include <math.h>

enum { STONE_FACES = 7 };

void canvas_drop_stone(canvas *self, const canvas_stone *stone) {
    float faces[STONE_FACES][2], turn = 360 * tiling_random(stone->seed, 0);
    for (uint32_t i = 0; i < STONE_FACES; i++) {
        double north, east;
        sin_cos_degrees(turn + 360 * ((float)i + 0.7f * tiling_random(stone->seed, 1 + i)) / STONE_FACES, &north,
                        &east);
        float steepness = (1.1f + 0.8f * tiling_random(stone->seed, 20 + i)) / stone->radius;
        faces[i][0] = (float)east * steepness, faces[i][1] = (float)north * steepness;
    }
    float lean_x = 0.6f * tiling_random(stone->seed, 40) - 0.3f, lean_y = 0.6f * tiling_random(stone->seed, 41) - 0.3f;
    int32_t reach = (int32_t)stone->radius + 2;
    for (int32_t y = (int32_t)stone->y - reach; y <= (int32_t)stone->y + reach; y++) {
        for (int32_t x = (int32_t)stone->x - reach; x <= (int32_t)stone->x + reach; x++) {
            float east = (float)x - stone->x, north = (float)y - stone->y, out = 0;
            for (int i = 0; i < STONE_FACES; i++) out = MAX(out, faces[i][0] * east + faces[i][1] * north);
            if (out >= 1) continue;
            canvas_texel *under = &self->texels[canvas_index(x, y)];
            float height = stone->base + 0.55f * stone->radius * (1 - out * out * out) + lean_x * east + lean_y * north;
            float cover = paint_share(height - under->height) * paint_share((1 - out) * stone->radius);
            if (cover <= 0) continue;
            float grain = 0.95f + 0.1f * tiling_random(stone->seed, (uint32_t)canvas_index(x, y));
            under->color = paint_between(under->color, paint_shaded(stone->color, grain), cover);
            under->height += cover * (height - under->height);
        }
    }
}

void canvas_grow_blade(canvas *self, const canvas_blade *blade) {
    /* Stepping along the nearer axis, the blade covers a short run of texels across it. */
    int steep = fabsf(blade->north) > fabsf(blade->east);
    int steps = (int)fabsf(steep ? blade->north : blade->east) + 1;
    for (int step = 0; step <= steps; step++) {
        float t = (float)step / (float)steps, aside = blade->bend * t * t;
        float x = CANVAS_SIDE + blade->x + blade->east * t - blade->north * aside;
        float y = CANVAS_SIDE + blade->y + blade->north * t + blade->east * aside;
        float height = blade->base + (blade->top - blade->base) * t * (2 - t),
              half = blade->width * (0.6f - 0.4f * t * t);
        paint color = paint_shaded(blade->color, 0.78f + 0.34f * t);
        float middle = steep ? x : y;
        for (int32_t across = (int32_t)(middle - half); (float)across < middle + half; across++) {
            canvas_texel *under =
                &self->texels[steep ? canvas_index(across, (int32_t)y) : canvas_index((int32_t)x, across)];
            if (height <= under->height) continue;
            float cover = MIN((float)across + 1, middle + half) - MAX((float)across, middle - half);
            under->color = paint_between(under->color, color, cover);
            under->height += cover * (height - under->height);
        }
    }
}

/* Blurs each row with a box, and writes it as a column. */
static void blur_and_turn(const float *from, float *to, int radius) {
    for (int32_t y = 0; y < CANVAS_SIDE; y++) {
        float sum = 0;
        for (int32_t x = -radius; x <= radius; x++) sum += from[canvas_index(x, y)];
        for (int32_t x = 0; x < CANVAS_SIDE; x++) {
            to[(size_t)x * CANVAS_SIDE + (size_t)y] = sum / (float)(2 * radius + 1);
            sum += from[canvas_index(x + radius + 1, y)] - from[canvas_index(x - radius, y)];
        }
    }
}

void canvas_shade_hollows(canvas *self, int radius, float strength) {
    SCOPED_MEMORY float *around = memory_alloc(2 * CANVAS_TEXELS, sizeof *around);
    float *turned = around + CANVAS_TEXELS;
    for (size_t i = 0; i < CANVAS_TEXELS; i++) around[i] = self->texels[i].height;
    blur_and_turn(around, turned, radius);
    blur_and_turn(turned, around, radius);
    for (size_t i = 0; i < CANVAS_TEXELS; i++) {
        canvas_texel *each = &self->texels[i];
        each->color = paint_shaded(each->color, (float)clamp(1 + strength * (each->height - around[i]), 0.5, 1.12));
    }
}
