#include "support/check.h"

#include "textures/material_texture.h"

/* How much the texels on the two sides of a line differ, in colour and in height. */
static double step_across(material_texels texels, int line, bool is_row) {
    double sum = 0;
    for (int i = 0; i < CANVAS_SIDE; i++) {
        const uint8_t *after = texels.color_and_height[is_row ? canvas_index(i, line) : canvas_index(line, i)];
        const uint8_t *before = texels.color_and_height[is_row ? canvas_index(i, line - 1) : canvas_index(line - 1, i)];
        for (int c = 0; c < 4; c++) sum += abs(after[c] - before[c]);
    }
    return sum;
}

TEST(every_generated_texture_has_a_pattern_and_repeats_without_a_seam) {
    material_texels texels = {test_memory(4 * CANVAS_TEXELS), test_memory(2 * CANVAS_TEXELS)};
    for (int which = 0; which < 2 * MATERIAL_KIND_COUNT; which++) {
        material_texture_generate((material_kind)(which / 2), (material_scale)(which % 2), texels);
        for (int is_row = 0; is_row < 2; is_row++) {
            double largest = 0;
            for (int line = 1; line < CANVAS_SIDE; line += 7)
                largest = fmax(largest, step_across(texels, line, is_row));
            CHECK(largest > CANVAS_SIDE, "texture %d is flat", which);
            CHECK(step_across(texels, 0, is_row) < 1.2 * largest, "texture %d has a seam", which);
        }
    }
}

RUN_CASES(CASE(every_generated_texture_has_a_pattern_and_repeats_without_a_seam))
