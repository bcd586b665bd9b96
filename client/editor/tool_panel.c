#include "editor/tool_panel.h"

#include "base/bounds.h"
#include "base/numbers.h"
#include "editor/add_menu.h"

enum { COLUMNS = 3, GAP = 6, LABEL_WIDTH = 70 };

static const ui_range strengths = {BRUSH_LEAST_STRENGTH, 1, .format = "%.2f"}, shares = {0, 1, .format = "%.2f"};

/* Down to one sample of the world. */
static ui_range find_radii(const workbench *bench) {
    int level = terrane_finest_level(bench->client);
    return (ui_range){exp2(level), BRUSH_MAX_RADIUS_MM / 1e3, 0, level ? "%.2f m" : "%.1f m", true};
}

void tool_panel_change_radius(workbench *bench, double steps) {
    ui_range radii = find_radii(bench);
    bench->kept.radius = clamp(bench->kept.radius * exp2(steps / 4), radii.low, radii.high);
}

void tool_panel_change_strength(settings *kept, double steps) {
    kept->strength = clamp(kept->strength + steps / 20, strengths.low, strengths.high);
}

void tool_panel_load_shape(workbench *bench, sculpt_tool *brush) {
    fault why;
    if (*bench->kept.shape && brush_shape_read(bench->kept.shape, &brush->shape, &why) == STATUS_OK) return;
    if (*bench->kept.shape) workbench_warn(bench, why.text);
    *bench->kept.shape = 0;
    brush->shape.side = 0;
}

static void show_tools(settings *kept) {
    float width = (ui_room().x - (COLUMNS - 1) * GAP) / COLUMNS;
    for (tool each = 0; each < TOOL_COUNT; each++) {
        const tool_spec *spec = sculpt_tool_spec(each);
        if (each && (each - 1) % COLUMNS) ui_same_line(0);
        if (ui_button(spec->name, each ? width : -1, each == kept->chosen)) kept->chosen = each;
        char help[256];
        snprintf(help, sizeof help, spec->key ? "%s  Key: %c" : "%s", spec->help, spec->key);
        ui_item_help(help);
    }
}

static void begin_row(const char *label, const char *help) {
    ui_label(UI_GREY, label);
    ui_item_help(help);
    ui_same_line(LABEL_WIDTH);
    ui_next_width(-1);
}

static void show_layer_choice(workbench *bench) {
    begin_row("Layer", "The brush layer that strokes go to.");
    if (!ui_begin_choice("##layer", bench->brush_layer ? workbench_label(bench, bench->brush_layer) : "The top one"))
        return;
    if (ui_selectable("The top one", !bench->brush_layer)) bench->brush_layer = 0;
    for (terrane_id id = 0; (id = terrane_next_object(bench->client, id));) {
        if (workbench_class(bench, id) != CLASS_BRUSH_LAYER) continue;
        ui_begin_id(id);
        if (ui_selectable(workbench_label(bench, id), id == bench->brush_layer)) bench->brush_layer = id;
        ui_end();
    }
    ui_end();
}

/* Those of a map's woods would be thousands. One of them is chosen by selecting it. */
static void show_scatter_choice(workbench *bench) {
    const char *none = bench->kept.chosen == TOOL_CLEAR ? "All of them" : "Choose one";
    begin_row("Scatter", "What the brush acts on. Selecting a scatter in the list also chooses it.");
    if (!ui_begin_choice("##scatter", bench->scatter ? workbench_label(bench, bench->scatter) : none)) return;
    if (bench->kept.chosen == TOOL_CLEAR && ui_selectable(none, !bench->scatter)) bench->scatter = 0;
    for (terrane_id id = 0; (id = terrane_next_object(bench->client, id));) {
        if (workbench_class(bench, id) != CLASS_TERRAIN_SCATTER ||
            (id != bench->scatter && terrane_field_is_given(bench->client, id, "outline")))
            continue;
        ui_begin_id(id);
        if (ui_selectable(workbench_label(bench, id), id == bench->scatter)) bench->scatter = id;
        ui_end();
    }
    ui_separator();
    add_menu_show_scatters(bench, "A new kind", "density=0");
    ui_end();
}

static void show_level(sculpt_tool *brush) {
    begin_row("Height", "Ticked, every stroke levels to this height. Otherwise each takes the one where it starts.");
    ui_checkbox("##fixed", &brush->has_level);
    ui_same_line(0);
    ui_next_width(-1);
    if (!brush->has_level) brush->level = round(100 * brush->start.z) / 100;
    const double most_m = HEIGHT_MAX_MM / 1e3;
    brush->has_level |= ui_numbers("##level", &brush->level, 1, (ui_range){-most_m, most_m, 0.1, .format = "%.2f m"});
}

static void show_brush(workbench *bench, sculpt_tool *brush) {
    settings *kept = &bench->kept;
    bool is_planting = kept->chosen == TOOL_PLANT || kept->chosen == TOOL_CLEAR;
    bool is_gradual = kept->chosen < TOOL_HOLE || is_planting;
    if (is_planting) show_scatter_choice(bench);
    begin_row("Radius", "[ and ], or Ctrl and the wheel. Ctrl+click a slider to type a number.");
    ui_numbers("##radius", &kept->radius, 1, find_radii(bench));
    if (is_gradual && kept->chosen != TOOL_RAMP) {
        begin_row("Strength", "How quickly the brush acts. Shift and the wheel.");
        ui_numbers("##strength", &kept->strength, 1, strengths);
        begin_row("Hardness", "The share of the radius that acts fully.");
        ui_numbers("##hardness", &kept->hardness, 1, shares);
    }
    if (kept->chosen != TOOL_RAMP) {
        begin_row("Shape", "The path of an image, then Enter: the brush acts where it is white. Empty for round.");
        if (ui_text_field("##shape", "round", kept->shape, sizeof kept->shape, NULL))
            tool_panel_load_shape(bench, brush);
    }
    show_layer_choice(bench);
    if (kept->chosen == TOOL_FLATTEN) show_level(brush);
    if (kept->chosen == TOOL_TINT) {
        ui_next_width(-1);
        ui_color("##tint", kept->tint);
    }
}

static void show_way_in(workbench *bench) {
    ui_paragraph(UI_YELLOW,
                 "You are a viewer, so the server refuses your edits. Ask an admin for a role or an invitation.");
    char token[SETTINGS_LINE_BYTES] = "";
    ui_next_width(-1);
    if (ui_text_field("##invitation", "Paste it, then Enter", token, sizeof token, NULL) && *token)
        workbench_queue_with_text(bench, "join ", token);
    ui_separator();
}

void tool_panel_show(workbench *bench, sculpt_tool *brush, point_handles *points, palette *materials, ui_box place) {
    if (!ui_begin_panel("Tools", place, (ui_point){0, 0})) return;
    show_tools(&bench->kept);
    ui_separator();
    if (workbench_has_role(bench, "viewer")) show_way_in(bench);
    if (tool_is_brush(bench->kept.chosen)) show_brush(bench, brush);
    if (bench->kept.chosen == TOOL_PAINT) palette_show(materials, bench);
    ui_paragraph(UI_GREY, sculpt_tool_spec(bench->kept.chosen)->help);
    if (!tool_is_brush(bench->kept.chosen)) point_handles_show_panel(points, bench);
    ui_end();
}
