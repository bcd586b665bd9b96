#include "editor/add_menu.h"

#include "base/numbers.h"
#include "base/path.h"
#include "commands/command_line.h"

#define SIZE_OF_DISTANCE 0.5
#define FALLOFF_OF_SIZE 0.25

/* Heights are shares of the size. */
static const struct landform {
    const char *name, *generator, *more;
    double low, high;
} landforms[] = {
    {"Hills", "hills", "", 0, 0.1},       {"Ridges", "ridged", "", 0, 0.15},
    {"Mountain", "eroded", "", 0, 0.15},  {"Basin", "island", "blend=subtract", 0, 0.1},
    {"Dunes", "dunes", "", 0, 0.03},      {"Island", "island", "", 0, 0.1},
    {"Crater", "crater", "", -0.1, 0.04},
};

/* Where no ground is under the point, the ground under the eye stands in. */
static vector place_at(const workbench *bench, ui_point at) {
    vector place;
    if (viewport_pick(&bench->view, at, true, &place)) return place;
    return viewport_drape(&bench->view, bench->view.eye.x, bench->view.eye.y, 0);
}

static void add_placed(workbench *bench, const char *class_name, const char *stem, const char *fields) {
    workbench_queue_new(bench, class_name, stem, fields);
    bench->kept.chosen = TOOL_SELECT;
}

void add_menu_add_file(workbench *bench, const char *path, ui_point at) {
    vector place = place_at(bench, at);
    SCOPED(buffer) fields = {0};
    buffer_print(&fields, "position=\"%.0f %.0f 0\" file=", place.x, place.y);
    command_line_quote(&fields, path);
    SCOPED_MEMORY char *stem = path_stem(path);
    add_placed(bench, "TerrainStamp", stem, buffer_text(&fields));
}

/* Brushwork adds to whatever lies below it, so only above that is a site level. A fresh layer takes later strokes. */
static void add_site(workbench *bench, const char *fields) {
    terrane_id top = 0;
    for (terrane_id id = 0; (id = terrane_next_object(bench->client, id));) {
        if (workbench_class(bench, id) == CLASS_BRUSH_LAYER) top = id;
    }
    workbench_queue(bench, "stroke begin");
    workbench_queue_new(bench, "BrushLayer", "Brushwork", "");
    workbench_queue(bench, "move %s after #%u", bench->awaited, top);
    add_placed(bench, "TerrainStamp", "Site", fields);
    workbench_queue(bench, "move %s after #%u", bench->awaited, top);
    workbench_queue(bench, "stroke end");
}

static void show_materials(workbench *bench) {
    if (!ui_begin_submenu("Material")) return;
    for (const char *const *kind = schema_find_field(CLASS_TERRAIN_MATERIAL, "generator")->choices; *kind; kind++) {
        char fields[64];
        snprintf(fields, sizeof fields, "generator=%s", *kind);
        if (ui_menu_item(*kind)) workbench_queue_new(bench, "TerrainMaterial", *kind, fields);
    }
    ui_end();
}

static void show_stamps(workbench *bench, vector place, double size) {
    char outline[128], fields[512];
    snprintf(outline, sizeof outline, "size=\"%.0f %.0f\" shape=ellipse falloff=%.0f", size, size,
             FALLOFF_OF_SIZE * size);
    if (ui_menu_item("Level site")) {
        snprintf(fields, sizeof fields, "generator=flat blend=replace position=\"%.0f %.0f %.1f\" %s", place.x, place.y,
                 place.z, outline);
        add_site(bench, fields);
    }
    for (const struct landform *each = landforms; each < landforms + COUNT_OF(landforms); each++) {
        if (!ui_menu_item(each->name)) continue;
        snprintf(fields, sizeof fields,
                 "generator=%s position=\"%.0f %.0f 0\" heightRange=\"%.1f %.1f\" featureSize=%.0f %s %s",
                 each->generator, place.x, place.y, each->low * size, each->high * size, size / 2, outline, each->more);
        add_placed(bench, "TerrainStamp", each->name, fields);
    }
}

void add_menu_show(workbench *bench) {
    ui_box area = bench->world_area;
    ui_point middle = {area.x + area.width / 2, area.y + area.height / 2};
    vector place = place_at(bench, middle);
    double size =
        clamp(10 * round(SIZE_OF_DISTANCE * vector_length(vector_minus(place, bench->view.eye)) / 10), 20, 50000);
    show_stamps(bench, place, size);
    char text[SETTINGS_LINE_BYTES] = "";
    ui_next_width(230);
    if (ui_text_field("##file", "a file's path, or drop the file", text, sizeof text, NULL) && *text) {
        add_menu_add_file(bench, text, middle);
        ui_close_menu();
    }
    ui_separator();
    if (ui_menu_item("Brush layer")) workbench_queue_new(bench, "BrushLayer", "Brushwork", "");
    if (ui_menu_item("Group")) workbench_queue_new(bench, "SimGroup", "Group", "");
    if (ui_menu_item("Stamp group")) workbench_queue_new(bench, "StampGroup", "Stamps", "");
    ui_separator();
    show_materials(bench);
    snprintf(text, sizeof text, "position=\"%.0f %.0f %.1f\" scale=\"%.0f %.0f 200\"", place.x, place.y, place.z + 1,
             size, size);
    if (ui_menu_item("Block of water")) add_placed(bench, "WaterBlock", "Water", text);
    snprintf(text, sizeof text, "position=\"%.0f %.0f %.1f\"", place.x, place.y, place.z);
    if (ui_menu_item("Sea")) add_placed(bench, "WaterPlane", "Sea", text);
}
