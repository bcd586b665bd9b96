#include "editor/palette.h"

#include "base/numbers.h"
#include "render/flat_picture.h"
#include "terrain/color_scale.h"

enum { THUMBNAIL_SIDE = 64, BUTTON_SIDE = 50, COLUMNS = 3 };

void palette_free(palette *self) {
    if (self->makers) {
        for (job *done; (done = workers_await(self->makers));) layer_job_free((layer_job *)done);
        workers_destroy(self->makers);
    }
    for (size_t i = 0; i < COUNT_OF(self->thumbnails); i++) flat_picture_destroy(self->thumbnails[i].texture);
}

static void take_finished(palette *self) {
    for (layer_job *done; (done = (layer_job *)workers_collect(self->makers)); layer_job_free(done)) {
        thumbnail *owner = self->thumbnails;
        while (owner->making != done) owner++;
        for (int i = 0; i < THUMBNAIL_SIDE * THUMBNAIL_SIDE; i++) done->chain.color_and_height[i][3] = 255;
        flat_picture_upload(&owner->texture, THUMBNAIL_SIDE, done->chain.color_and_height);
        ui_note_new_picture();
        owner->making = NULL;
    }
}

static uint32_t texture_of(palette *self, const terrane_client *client, uint8_t id, const terrane_material *material) {
    const char *field = material->cell < 0 ? "diffuseMap" : material->library_field;
    material_kind kind = layer_job_kind_of(client, material->cell < 0 ? material->object : 0);
    uint64_t content = packed_picture_mix_key(packed_picture_key(client, material->object, field),
                                              (uint64_t)(kind + 1) << 8 | (uint8_t)material->cell);
    thumbnail *own = &self->thumbnails[id];
    if (own->content != content && !own->making) {
        own->content = content;
        own->making = memory_alloc(1, sizeof(layer_job));
        *own->making = (layer_job){.cell = material->cell, .kind = kind, .side = THUMBNAIL_SIDE};
        packed_picture_copy(&own->making->pictures[LAYER_COLOR], client, material->object, field);
        workers_submit(self->makers, &own->making->work);
    }
    return own->texture;
}

/* An AutoMaterial looks like its flat side. */
static bool show_button(palette *self, workbench *bench, uint8_t id, bool is_chosen) {
    terrane_automatic sides;
    if (terrane_get_automatic(bench->client, id, &sides)) id = sides.flat;
    terrane_material material = terrane_get_material(bench->client, id);
    double color[FIELD_MAX_NUMBERS];
    uint32_t tint = 0xffffffff;
    if (workbench_numbers(bench, material.object, "color", color)) {
        double white = color_scale_white(color, COLOR_BRIGHTEST_LIGHT);
        tint = 0xff;
        for (int c = 0; c < 3; c++) tint |= (uint32_t)(255 * clamp(color[c] / white, 0, 1)) << (24 - 8 * c);
    }
    return ui_picture_button(texture_of(self, bench->client, id, &material), BUTTON_SIDE, tint, is_chosen);
}

void palette_show(palette *self, workbench *bench) {
    if (!self->makers) self->makers = layer_job_start_workers();
    take_finished(self);
    uint8_t chosen = terrane_find_material(bench->client, bench->kept.material);
    for (int id = 1, column = 0; id <= MATERIAL_MAX_ID; id++) {
        terrane_material material = terrane_get_material(bench->client, (uint8_t)id);
        if (!material.object) continue;
        if (column++ % COLUMNS) ui_same_line(0);
        ui_begin_id((uint64_t)id);
        if (show_button(self, bench, (uint8_t)id, id == chosen)) {
            snprintf(bench->kept.material, sizeof bench->kept.material, "%s", material.name);
            bench->kept.chosen = TOOL_PAINT;
        }
        ui_end();
        ui_box box = ui_last_item().box;
        ui_begin_clip(box);
        ui_draw_tag((ui_point){box.x + 6, box.y + box.height - 18}, id == chosen ? UI_YELLOW : UI_WHITE, material.name,
                    0);
        ui_end();
        ui_item_help(material.name);
    }
    if (ui_button("Automatic", -1, !chosen)) {
        *bench->kept.material = 0;
        bench->kept.chosen = TOOL_PAINT;
    }
    ui_item_help("Paints the choice by slope and altitude back.");
}
