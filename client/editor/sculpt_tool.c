#include "editor/sculpt_tool.h"

#include <string.h>

#define SPACING_RADII 0.25
#define RISE_RADII 0.05 /* of one dab at full strength, so that a stroke has the same shape at any size */
#define BUMP_RADII 0.02
#define INTERVAL_S 0.1
#define INTERVAL_S_PER_M 0.001 /* a wide dab costs the server more, so those come less often */

static const tool_spec tools[TOOL_COUNT] = {
    [TOOL_SELECT] = {"Select", '1', .help = "Click a thing, a road, a water or a stamp. Drag it or its handles."},
    [TOOL_RAISE] = {"Raise", '2', TERRANE_RAISE, TOOL_LOWER, 0x8ff08fff, "Builds ground up. With Ctrl, lowers it."},
    [TOOL_LOWER] = {"Lower", '3', TERRANE_RAISE, TOOL_RAISE, 0xffa270ff, "Digs. With Ctrl, raises."},
    [TOOL_FLATTEN] = {"Flatten", '4', TERRANE_FLATTEN, TOOL_FLATTEN, UI_YELLOW,
                      "Levels to the height at which the stroke starts, or to a fixed one."},
    [TOOL_SMOOTH] = {"Smooth", '5', TERRANE_SMOOTH, TOOL_ROUGHEN, 0x8fd0ffff,
                     "Evens out bumps. Shift does this with any height brush."},
    [TOOL_ROUGHEN] = {"Roughen", '6', TERRANE_ROUGHEN, TOOL_SMOOTH, 0xd9b38cff, "Adds bumps."},
    [TOOL_ERODE] = {"Erode", '7', TERRANE_ERODE, TOOL_ERODE, 0xd9b38cff, "Weathers slopes."},
    [TOOL_RAMP] = {"Ramp", '8', TERRANE_RAMP, TOOL_RAMP, UI_YELLOW,
                   "Drag from one end to the other for an even slope between them."},
    [TOOL_ERASE] = {"Erase", '9', TERRANE_ERASE, TOOL_ERASE, UI_RED,
                    "Takes the layer's brushwork away, back to the stamps."},
    [TOOL_PAINT] = {"Paint", '0', TERRANE_PAINT, TOOL_PAINT, 0xe3a6ffff,
                    "Lays the chosen material. With Ctrl, goes back to automatic."},
    [TOOL_TINT] = {"Tint", 0, TERRANE_TINT, TOOL_TINT, 0xe3a6ffff, "Colours the ground."},
    [TOOL_HOLE] = {"Hole", 0, TERRANE_CUT_HOLE, TOOL_FILL, UI_RED, "Cuts the ground away. With Ctrl, closes holes."},
    [TOOL_FILL] = {"Fill", 0, TERRANE_FILL_HOLE, TOOL_HOLE, 0x8ff08fff, "Closes holes."},
    [TOOL_ROAD] = {"Road", 'r', .help = "Click to lay points, and Esc to end. A selected road goes on from its end."},
    [TOOL_RIVER] = {"River", 'v', .help = "Click from the source to the mouth, and Esc to end."},
    [TOOL_LAKE] = {"Lake", 'l', .help = "Click where the shore should be, and the basin fills up to there."},
    [TOOL_PLANT] = {"Plant", 'p', TERRANE_PLANT, TOOL_CLEAR, 0x8ff08fff,
                    "Grows the chosen scatter. With Ctrl, clears it."},
    [TOOL_CLEAR] = {"Clear", 'x', TERRANE_CLEAR, TOOL_PLANT, UI_RED, "Removes the chosen scatter, or all of them."},
};

const tool_spec *sculpt_tool_spec(tool which) {
    return &tools[which];
}

void sculpt_tool_free(sculpt_tool *self) {
    free(self->unanswered.items);
}

static tool tool_in_hand(const sculpt_tool *self, const workbench *bench) {
    tool chosen = bench->kept.chosen;
    if (self->is_stroking) return self->used;
    if (bench->shift && chosen >= TOOL_RAISE && chosen <= TOOL_ERODE) return TOOL_SMOOTH;
    return bench->ctrl ? tools[chosen].opposite : chosen;
}

static void send_dab(void *context, double x, double y) {
    sculpt_tool *self = context;
    self->dab.x = x;
    self->dab.y = y;
    terrane_error error;
    terrane_request request = terrane_brush(self->bench->client, &self->dab, &error);
    if (request)
        ARRAY_PUSH(&self->unanswered, request);
    else
        workbench_warn(self->bench, error.text);
}

static bool same_vector(vector a, vector b) {
    return a.x == b.x && a.y == b.y && a.z == b.z;
}

void sculpt_tool_follow(sculpt_tool *self, workbench *bench, double time_s) {
    /* Ground that rises under a still mouse would otherwise draw the brush towards the eye. */
    bool is_still = self->aimed_at.x == bench->mouse.x && self->aimed_at.y == bench->mouse.y &&
                    same_vector(self->aimed_from, bench->view.eye) &&
                    same_vector(self->aimed_along, bench->view.forward);
    if (!self->is_stroking || !is_still)
        self->is_on_ground = viewport_pick(&bench->view, bench->mouse, bench->kept.chosen >= TOOL_HOLE, &self->cursor);
    if (self->is_on_ground) /* the radius may come from a finer world */
        bench->kept.radius = fmax(bench->kept.radius, exp2(terrane_finest_level(bench->client)));
    self->aimed_at = bench->mouse;
    self->aimed_from = bench->view.eye;
    self->aimed_along = bench->view.forward;
    if (!self->is_stroking || self->used == TOOL_RAMP) return;
    if (self->is_on_ground) {
        trail_point here = {self->cursor.x, self->cursor.y, time_s};
        (self->has_left_ground ? dab_trail_begin : dab_trail_extend)(&self->trail, here);
    }
    self->has_left_ground = !self->is_on_ground;
}

/* A ramp is level across half its reach, as the command's is. A softer one would be a gutter. */
static double hardness_of(tool used, const settings *kept) {
    return used == TOOL_RAMP ? 0.5 : kept->hardness;
}

static terrane_dab describe_dab(const sculpt_tool *self, const workbench *bench) {
    const settings *kept = &bench->kept;
    terrane_dab dab = {sizeof dab,
                       .radius = kept->radius,
                       .hardness = hardness_of(self->used, kept),
                       .weakness = 1 - kept->strength,
                       .layer = bench->brush_layer,
                       .tool = tools[self->used].brush,
                       .shape = self->shape.side && self->used != TOOL_RAMP ? self->shape.levels : NULL};
    dab.shape_side = dab.shape ? self->shape.side : 0;
    if (dab.tool == TERRANE_RAISE) dab.metres = (self->used == TOOL_LOWER ? -RISE_RADII : RISE_RADII) * kept->radius;
    if (dab.tool == TERRANE_ROUGHEN) dab.metres = BUMP_RADII * kept->radius;
    if (dab.tool == TERRANE_FLATTEN) dab.metres = self->has_level ? self->level : self->start.z;
    if (dab.tool == TERRANE_PAINT && !bench->ctrl) dab.material = terrane_find_material(bench->client, kept->material);
    if (dab.tool == TERRANE_PLANT || dab.tool == TERRANE_CLEAR) dab.scatter = bench->scatter;
    if (dab.tool == TERRANE_TINT) memcpy(dab.color, kept->tint, sizeof dab.color);
    return dab;
}

void sculpt_tool_press(sculpt_tool *self, workbench *bench, double time_s) {
    sculpt_tool_follow(self, bench, time_s);
    if (!self->is_on_ground) return;
    if (tool_in_hand(self, bench) == TOOL_PLANT && !bench->scatter) {
        workbench_warn(bench, "choose what to plant, under Scatter");
        return;
    }
    live_field_finish(&bench->live, bench->client);
    self->bench = bench;
    self->used = tool_in_hand(self, bench);
    self->is_stroking = true;
    self->has_left_ground = false;
    self->start = self->cursor;
    self->dab = describe_dab(self, bench);
    self->trail = (dab_trail){SPACING_RADII * self->dab.radius, fmax(INTERVAL_S, INTERVAL_S_PER_M * self->dab.radius),
                              send_dab, .context = self};
    terrane_begin_stroke(bench->client);
    if (self->used != TOOL_RAMP) dab_trail_begin(&self->trail, (trail_point){self->start.x, self->start.y, time_s});
}

static void lay_ramp(sculpt_tool *self) {
    self->dab.metres = self->start.z;
    self->dab.starts_on_ground = self->dab.ends_on_ground = true;
    self->dab.weakness = 0; /* it is laid once, so any would leave it uneven */
    memcpy(self->dab.end, (double[]){self->cursor.x, self->cursor.y, self->cursor.z}, sizeof self->dab.end);
    if (same_vector(self->start, self->cursor))
        workbench_warn(self->bench, "a ramp needs two ends: hold the button, and drag from one to the other");
    else
        send_dab(self, self->start.x, self->start.y);
}

void sculpt_tool_release(sculpt_tool *self, workbench *bench, double time_s) {
    if (!self->is_stroking) return;
    sculpt_tool_follow(self, bench, time_s);
    if (self->used == TOOL_RAMP && self->is_on_ground) lay_ramp(self);
    terrane_end_stroke(bench->client);
    self->is_stroking = false;
}

void sculpt_tool_take_answers(sculpt_tool *self, workbench *bench) {
    size_t kept = 0;
    for (size_t i = 0; i < self->unanswered.count; i++) {
        const terrane_result *result = terrane_take_result(bench->client, self->unanswered.items[i]);
        if (!result) self->unanswered.items[kept++] = self->unanswered.items[i];
        if (result && !result->ok) workbench_warn(bench, result->error.text);
    }
    self->unanswered.count = kept;
}

static void draw_ramp(const sculpt_tool *self, const viewport *view, uint32_t color) {
    vector way = vector_minus(self->cursor, self->start);
    vector side = vector_times(vector_unit((vector){-way.y, way.x, 0}), self->dab.radius);
    for (int i = -1; i <= 1; i++)
        viewport_draw_line(view, vector_step(self->start, side, i), vector_step(self->cursor, side, i), color, 1.5f);
    viewport_draw_ring(view, self->start, self->dab.radius, color, 1.5f);
    double length = hypot(way.x, way.y);
    char caption[64];
    snprintf(caption, sizeof caption, "%.0f m at %.0f %%", length, length > 0 ? 100 * way.z / length : 0);
    ui_draw_caption(color, caption);
}

void sculpt_tool_draw(const sculpt_tool *self, const workbench *bench) {
    if (!self->is_on_ground) return;
    const viewport *view = &bench->view;
    uint32_t color = tools[tool_in_hand(self, bench)].color;
    double radius = self->is_stroking ? self->dab.radius : bench->kept.radius;
    vector centre = viewport_drape(view, self->cursor.x, self->cursor.y, self->cursor.z);
    viewport_draw_ring(view, centre, radius, color, 2);
    double hardness = hardness_of(tool_in_hand(self, bench), &bench->kept);
    if (hardness > 0) viewport_draw_ring(view, centre, radius * hardness, color - 0x70, 1);
    ui_point dot;
    if (viewport_project(view, centre, &dot)) ui_draw_disc(dot, 2.5f, color);
    if (self->is_stroking && self->used == TOOL_RAMP) draw_ramp(self, view, color);
}
