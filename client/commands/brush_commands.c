/* Commands that shape and paint the ground. */
#include "commands/ground_fetch.h"

#include "base/bounds.h"
#include "base/text.h"
#include "formats/brush_shape.h"
#include "terrain/color_scale.h"

#define MOST_RISE_M (BRUSH_MAX_AMOUNT_MM / 1000.0)
#define MOST_HEIGHT_M (HEIGHT_MAX_MM / 1000.0)

static status read_radius(call *self, size_t index, const char *what, terrane_dab *dab) {
    const double most_m = BRUSH_MAX_RADIUS_MM / 1000.0;
    dab->radius = 0;
    const char *text = self->arguments[index];
    if (call_number(self, text, what, 1, most_m, &dab->radius) == STATUS_OK) return STATUS_OK;
    TRY(call_sync(self)); /* the spacing may have just changed */
    status result =
        call_number(self, text, what, page_spacing_m(terrane_finest_level(self->client)), most_m, &dab->radius);
    if (result != STATUS_OK && dab->radius >= BRUSH_MIN_RADIUS_MM / 1000.0 && dab->radius < 1)
        fault_write(&self->why, "%s. A smaller brush needs a finer Ground.spacing", self->why.text);
    if (result != STATUS_OK && dab->radius > most_m) {
        fault_write(&self->why,
                    "%s. Anything wider is a stamp, such as: new TerrainStamp Hill generator=flat "
                    "shape=ellipse position=\"X Y 200\" size=\"3000 3000\" falloff=1500",
                    self->why.text);
    }
    return result;
}

static status send(call *self, terrane_dab dab) {
    brush_shape shape;
    double strength = 1;
    TRY(call_option_number(self, "strength", 0, 1, &strength));
    TRY(call_option_number(self, "hardness", 0, 1, &dab.hardness));
    const char *text;
    if ((text = call_option(self, "layer"))) TRY(call_object(self, text, &dab.layer));
    if ((text = call_option(self, "shape"))) {
        TRY(brush_shape_read(text, &shape, &self->why));
        dab.shape = shape.levels;
        dab.shape_side = shape.side;
    }
    if (dab.tool == TERRANE_RAISE)
        dab.metres *= strength; /* which is finer than a strength's thousandths */
    else
        dab.weakness = 1 - strength;
    return call_edit(self, terrane_brush(self->client, &dab, &self->error), NULL);
}

static status find_material(call *self, const char *name, uint8_t *id) {
    TRY(call_sync(self));
    *id = terrane_find_material(self->client, name);
    SCOPED(buffer) known = {0};
    for (int each = 1; each <= MATERIAL_MAX_ID; each++) {
        terrane_material material = terrane_get_material(self->client, (uint8_t)each);
        if (!material.object || material.cell >= 0) continue;
        if (!*id && material.object == terrane_find_object(self->client, name)) *id = (uint8_t)each;
        buffer_print(&known, "%s, ", material.name);
    }
    if (*id || text_same(name, "automatic") || text_same(name, "auto")) return STATUS_OK;
    return FAIL(&self->why, STATUS_NOT_FOUND, "there is no material named \"%.80s\"; expected %.500sor automatic", name,
                buffer_text(&known));
}

static status read_ramp_end(call *self, size_t first, const char *what, double *x, double *y, double *z) {
    TRY(call_place(self, first, x, y));
    if (text_same(self->arguments[first + 2], "ground")) return ground_fetch_height(self, *x, *y, z);
    status result = call_number(self, self->arguments[first + 2], what, -MOST_HEIGHT_M, MOST_HEIGHT_M, z);
    if (result != STATUS_OK) fault_write(&self->why, "%s, or the word ground", self->why.text);
    return result;
}

/* Level across its width, with a shoulder of half that on each side. */
status command_ramp(call *self) {
    terrane_dab dab = {sizeof dab, .hardness = 0.5, .tool = TERRANE_RAMP};
    TRY(read_ramp_end(self, 0, "Z0", &dab.x, &dab.y, &dab.metres));
    TRY(read_ramp_end(self, 3, "Z1", &dab.end[0], &dab.end[1], &dab.end[2]));
    dab.starts_on_ground = text_same(self->arguments[2], "ground");
    dab.ends_on_ground = text_same(self->arguments[5], "ground");
    TRY(read_radius(self, 6, "WIDTH", &dab));
    const char *name = call_option(self, "material");
    if (name) dab.tool = TERRANE_PAVED_RAMP;
    if (name) TRY(find_material(self, name, &dab.material));
    return send(self, dab);
}

static status read_color(call *self, double color[3]) {
    static const char *const names[] = {"R", "G", "B"};
    for (size_t i = 0; i < 3; i++) TRY(call_number(self, self->arguments[3 + i], names[i], 0, 255, &color[i]));
    double white = color_scale_white(color, COLOR_BRIGHTEST_PAINT);
    for (size_t i = 0; i < 3; i++) color[i] /= white;
    return STATUS_OK;
}

/* These are hard unless told otherwise, since a soft brush would leave most of its circle as it was. */
status command_plants(call *self) {
    terrane_dab dab = {sizeof dab, .hardness = 1, .tool = (terrane_tool)self->spec->variant};
    TRY(call_place(self, 0, &dab.x, &dab.y));
    TRY(read_radius(self, 2, "RADIUS", &dab));
    if (self->count > 3) TRY(call_scatter(self, self->arguments[3], &dab.scatter));
    return send(self, dab);
}

status command_brush(call *self) {
    terrane_dab dab = {sizeof dab, .tool = (terrane_tool)self->spec->variant};
    TRY(call_place(self, 0, &dab.x, &dab.y));
    TRY(read_radius(self, 2, "RADIUS", &dab));
    if (dab.tool == TERRANE_PAINT) TRY(find_material(self, self->arguments[3], &dab.material));
    if (dab.tool == TERRANE_TINT) TRY(read_color(self, dab.color));
    if (dab.tool == TERRANE_FLATTEN)
        TRY(call_number(self, self->arguments[3], "HEIGHT", -MOST_HEIGHT_M, MOST_HEIGHT_M, &dab.metres));
    if (dab.tool == TERRANE_RAISE || dab.tool == TERRANE_ROUGHEN)
        TRY(call_number(self, self->arguments[3], "METRES", -MOST_RISE_M, MOST_RISE_M, &dab.metres));
    if (text_same(self->spec->name, "lower")) dab.metres = -dab.metres;
    return send(self, dab);
}
