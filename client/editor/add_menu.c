#include "editor/add_menu.h"

#include "base/numbers.h"
#include "base/path.h"
#include "commands/command_line.h"
#include "formats/model_file.h"
#include "formats/photo_file.h"
#include "formats/vector_map.h"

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
    bool is_model = model_file_is_named(path);
    if (!is_model && vector_map_is_one(path)) {
        workbench_queue_with_text(bench, "import map ", path);
        return;
    }
    photo_facts photo = {0};
    bool is_photo = !is_model && photo_file_is_one(path, false, &photo);
    vector place = place_at(bench, at);
    SCOPED(buffer) fields = {0};
    int digits = is_model ? 2 : 0;
    if (!is_photo || !photo.is_placed)
        buffer_print(&fields, "position=\"%.*f %.*f 0\" ", digits, place.x, digits, place.y);
    buffer_print(&fields, "file=");
    command_line_quote(&fields, path);
    SCOPED_MEMORY char *stem = path_stem(path);
    add_placed(bench,
               is_model   ? "TerrainModel"
               : is_photo ? "TerrainPhoto"
                          : "TerrainStamp",
               stem, buffer_text(&fields));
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

void add_menu_show_scatters(workbench *bench, const char *label, const char *more_fields) {
    if (!ui_begin_submenu(label)) return;
    for (const char *const *kind = schema_find_field(CLASS_TERRAIN_SCATTER, "generator")->choices; *kind; kind++) {
        char fields[512];
        snprintf(fields, sizeof fields, "generator=%s %s", *kind, more_fields);
        if (ui_menu_item(*kind)) workbench_queue_new(bench, "TerrainScatter", *kind, fields);
    }
    ui_end();
}

/* A rectangle that lies square to the view. */
static void print_outline(const workbench *bench, vector centre, double width, double depth, char *text, size_t size) {
    static const int corners[4][2] = {{-1, -1}, {1, -1}, {1, 1}, {-1, 1}};
    vector across = bench->view.right, ahead = {-across.y, across.x, 0};
    SCOPED(buffer) points = {0};
    for (int i = 0; i < 4; i++) {
        vector at =
            vector_step(vector_step(centre, across, corners[i][0] * width / 2), ahead, corners[i][1] * depth / 2);
        buffer_print(&points, "%s%.2f %.2f", i ? "; " : "", at.x, at.y);
    }
    snprintf(text, size, "outline=\"%s\"", buffer_text(&points));
}

static void show_things(workbench *bench, vector place, double size) {
    char fields[256];
    if (ui_menu_item("Vegetation that fits the world")) workbench_queue(bench, "vegetate");
    print_outline(bench, place, size, size, fields, sizeof fields);
    add_menu_show_scatters(bench, "Patch of", fields);
    print_outline(bench, place, 11, 8, fields, sizeof fields);
    if (ui_menu_item("House")) add_placed(bench, "TerrainBuilding", "House", fields);
    snprintf(fields, sizeof fields, "position=\"%.1f %.1f %.1f\"", place.x, place.y, place.z);
    if (ui_menu_item("Spawn point")) add_placed(bench, "SpawnSphere", "Spawn", fields);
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
    ui_box shown = bench->world_area;
    ui_point middle = {shown.x + shown.width / 2, shown.y + shown.height / 2};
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
    ui_separator();
    show_things(bench, place, size);
}
