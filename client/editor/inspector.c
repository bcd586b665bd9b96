#include "editor/inspector.h"

#include "base/bounds.h"
#include "base/numbers.h"
#include "base/text.h"
#include "mission/material_table.h"
#include "terrain/color_scale.h"

#include <string.h>

enum { LABEL_WIDTH = 112, WIDEST_SLIDER = 180, LONGEST_TEXT = 2048 };

/* Water is written from 0 to 255, as Torque reads it, and all else from 0 to 1. */
static void edit_color(workbench *bench, const field_spec *field) {
    double numbers[FIELD_MAX_NUMBERS], rgb[3];
    size_t count = workbench_numbers(bench, bench->selected, field->name, numbers);
    for (int c = 0; c < 3; c++) rgb[c] = numbers[c] / color_scale_white(numbers, field->brightest);
    if (!ui_color("##value", rgb)) return;
    bool in_bytes = field->brightest == COLOR_BRIGHTEST_PAINT && MAX(MAX(rgb[0], rgb[1]), rgb[2]) * 255 >= 2;
    for (int c = 0; c < 3; c++) numbers[c] = in_bytes ? round(rgb[c] * 255) : round(rgb[c] * 1000) / 1000;
    workbench_drag_numbers(bench, bench->selected, field->name, numbers, MAX(count, (size_t)3));
}

/* Most ranges are far wider than anyone needs, so a drag goes by the size of the value and of its default. */
static ui_range range_of(const field_spec *field, const double *numbers) {
    ui_range range = {field->min, field->max, .format = field->whole ? "%.0f" : "%.7g"};
    if (field->max - field->min <= WIDEST_SLIDER) {
        range.format = field->max - field->min > 1 ? "%.1f" : "%.3f";
        return range;
    }
    double typical = 0;
    const char *fallback = field->fallback;
    text_scan_number(&fallback, &typical);
    bool is_signed = field->min < 0 && (typical == 0 || fabs(typical) > 1); /* a place or an angle, not a factor */
    double size = fmax(fabs(numbers[0]), typical != 0 ? fabs(typical) / 10 : 10);
    range.step = field->whole ? 0.1 : is_signed ? 0.5 : pow(10, floor(log10(size) * 3) / 3) / 100;
    return range;
}

static void edit_numbers(workbench *bench, const field_spec *field) {
    double numbers[FIELD_MAX_NUMBERS], before[FIELD_MAX_NUMBERS];
    size_t count = workbench_numbers(bench, bench->selected, field->name, numbers);
    if (count != 1)
        count = field->max_count == 3 && strcmp(field->name, "position") == 0 ? 3 : MAX(count, field->min_count);
    memcpy(before, numbers, sizeof before);
    ui_range range = range_of(field, numbers);
    if (!ui_numbers("##value", numbers, count, range)) return;
    double parts = range.step > 0 && !ui_get_input().wants_text ? pow(10, fmax(ceil(-log10(range.step)), 0)) : 0;
    for (size_t i = 0; i < count; i++) {
        if (parts > 0 && numbers[i] != before[i]) numbers[i] = round(numbers[i] * parts) / parts;
        numbers[i] = clamp(field->whole ? round(numbers[i]) : numbers[i], field->min, field->max);
    }
    workbench_drag_numbers(bench, bench->selected, field->name, numbers, count);
}

static void offer(workbench *bench, const field_spec *field, const char *now, const char *value) {
    if (ui_selectable(*value ? value : "none", text_same(now, value)))
        workbench_queue_set(bench, bench->selected, field->name, value);
}

static void edit_choice(workbench *bench, const field_spec *field, const char *now, bool is_road) {
    if (!ui_begin_choice("##value", *now ? now : "none")) return;
    if (!*field->fallback) offer(bench, field, now, "");
    for (const char *const *each = field->choices; each && *each; each++) offer(bench, field, now, *each);
    for (const char *const *each = built_in_names; is_road && *each; each++) {
        if (!terrane_find_material(bench->client, *each)) offer(bench, field, now, *each);
    }
    for (int id = 1; !field->choices && id <= MATERIAL_MAX_ID; id++) {
        terrane_material material = terrane_get_material(bench->client, (uint8_t)id);
        if (material.object && material.cell < 0) offer(bench, field, now, material.name);
    }
    ui_end();
}

static void edit_text(workbench *bench, const field_spec *field, const char *now) {
    char text[LONGEST_TEXT];
    ui_begin_disabled(snprintf(text, sizeof text, "%s", now) >= LONGEST_TEXT);
    if (ui_text_field("##value", field->type == FIELD_PATH ? "a path, then Enter" : "text, then Enter", text,
                      sizeof text, NULL))
        workbench_queue_set(bench, bench->selected, field->name, text);
    ui_end();
}

static void edit_value(workbench *bench, const field_spec *field, class_id kind) {
    const char *now = live_field_text(&bench->live, bench->client, bench->selected, field->name);
    bool is_on = field->type == FIELD_BOOL && workbench_choice(bench, bench->selected, field->name) != 0;
    bool names_material =
        field->type == FIELD_TEXT && kind != CLASS_SKY_BOX && text_has_suffix(field->name, "material");
    if (field->author == GIVEN_BY_SERVER)
        ui_label(UI_GREY, now);
    else if (field->type == FIELD_CHOICE || names_material)
        edit_choice(bench, field, now, names_material && kind == CLASS_TERRAIN_ROAD);
    else if (field->brightest)
        edit_color(bench, field);
    else if (field->type == FIELD_NUMBERS)
        edit_numbers(bench, field);
    else if (field->type != FIELD_BOOL)
        edit_text(bench, field, now);
    else if (ui_checkbox("##value", &is_on))
        workbench_queue_set(bench, bench->selected, field->name, is_on ? "1" : "0");
}

static void show_field(workbench *bench, const field_spec *field, class_id kind) {
    bool is_given = terrane_field_is_given(bench->client, bench->selected, field->name);
    ui_begin_id(text_hash(field->name));
    ui_box column = {ui_cursor().x, ui_cursor().y, LABEL_WIDTH - 6, 40};
    ui_begin_clip(column);
    ui_label(is_given ? UI_WHITE : UI_GREY, field->name);
    ui_end();
    char help[768];
    snprintf(help, sizeof help, "%s: %s%s", field->name, field->help, is_given ? "\nRight-click for the default." : "");
    if (ui_get_input().mouse.x < column.x + column.width) ui_item_help(help);
    if (is_given && ui_begin_item_menu()) {
        if (ui_menu_item("Back to the default")) workbench_queue_set(bench, bench->selected, field->name, "");
        ui_end();
    }
    ui_same_line(LABEL_WIDTH);
    ui_next_width(-1);
    edit_value(bench, field, kind);
    ui_end();
}

static bool is_common(const workbench *bench, const field_spec *field) {
    if (field->author == GIVEN_BY_SERVER) return false;
    bool is_extra = field->type == FIELD_BOOL && *field->fallback == '0';
    return (*field->fallback && !is_extra) || strcmp(field->name, "material") == 0 ||
           terrane_field_is_given(bench->client, bench->selected, field->name);
}

static size_t show_fields(workbench *bench, class_id kind, bool common) {
    const class_spec *spec = schema_class(kind);
    size_t left_out = 0;
    for (size_t i = 0; i < spec->field_count; i++) {
        const field_spec *field = &spec->fields[i];
        if (field->author == GIVEN_IN_FILES || (field->is_long && !schema_holds_points(field))) continue;
        if (is_common(bench, field) == common)
            show_field(bench, field, kind);
        else
            left_out++;
    }
    return left_out;
}

void inspector_show(workbench *bench, ui_box place) {
    if (!ui_begin_panel("Inspector", place, (ui_point){0, 0})) return;
    ui_separator();
    if (bench->selected) {
        class_id kind = workbench_class(bench, bench->selected);
        const char *help = kind ? schema_class(kind)->help : "Terrane keeps such objects, but does not draw them.";
        ui_text(UI_YELLOW, "%s", workbench_label(bench, bench->selected));
        ui_same_line(0);
        ui_text(UI_GREY, "%s #%u", terrane_get_object(bench->client, bench->selected).class_name, bench->selected);
        ui_item_help(help);
        if (!schema_class(kind)->field_count) ui_paragraph(UI_GREY, help);
        ui_begin_region("fields", 0);
        ui_begin_id(bench->selected);
        if (show_fields(bench, kind, true) && ui_heading("More", false)) show_fields(bench, kind, false);
        ui_end();
        ui_end();
    } else {
        ui_paragraph(UI_GREY,
                     "Select a stamp in the world, or anything above. The sun, fog and water are under World.");
    }
    ui_end();
}
