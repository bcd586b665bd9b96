#include "formats/map_objects.h"

#include "base/bounds.h"
#include "base/memory.h"
#include "base/numbers.h"
#include "base/path.h"
#include "base/text.h"
#include "mission/spline.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

static object *add_main_group(mission *made, const char *path) {
    SCOPED_MEMORY char *absolute = path_absolute(path);
    char *stem = absolute + (path_name(absolute) - absolute);
    stem[strcspn(stem, ".")] = 0;
    SCOPED(buffer) name = {0};
    map_tags_append_word(stem, &name);
    if (name.size && name.data[0] >= 'a' && name.data[0] <= 'z') name.data[0] -= 'a' - 'A';
    return mission_add(made, &made->top, 0, "SimGroup", name.size ? buffer_text(&name) : "Map");
}

static void set_number(object *made, const char *key, double number) {
    SCOPED(buffer) text = {0};
    point_list_write_number(number, &text);
    if (strcmp(buffer_text(&text), object_text(made, key)) != 0) object_set_field(made, key, buffer_text(&text));
}

/* A survey has the water's surface and not its bottom, so depths go by size. */
static void describe_lake(object *made, const map_line *line) {
    const control_point *corners = line->points.items;
    double twice_m2 = 0;
    for (size_t i = 2, count = point_list_ring_size(&line->points, 0); i < count; i++)
        twice_m2 += (corners[i - 1].x - corners->x) * (corners[i].y - corners->y) -
                    (corners[i].x - corners->x) * (corners[i - 1].y - corners->y);
    set_number(made, "depth", round(clamp(sqrt(fabs(twice_m2) / 2) / 30, 1, 10)));
}

static void describe_area(object *made, const map_line *line) {
    object_set_points(made, "outline", &line->points);
    if (made->kind == CLASS_TERRAIN_LAKE) describe_lake(made, line);
    if (made->kind == CLASS_TERRAIN_BUILDING) set_number(made, "height", line->meaning.height_m);
    if (line->meaning.roof) object_set_field(made, "roof", line->meaning.roof);
    if (line->meaning.generator) object_set_field(made, "generator", line->meaning.generator);
}

/* Boyer and Moore's vote finds the width that most points have, if any does. */
static double take_common_width(point_list *points) {
    double common = 0;
    for (size_t i = 0, lead = 0; i < points->count; i++) {
        if (!lead) common = points->items[i].width;
        lead = points->items[i].width == common ? lead + 1 : lead - 1;
    }
    for (size_t i = 0; i < points->count; i++) {
        if (points->items[i].width == common) points->items[i].width = NAN;
    }
    return common;
}

static void describe_line(object *made, map_line *line) {
    double width_m = take_common_width(&line->points);
    object_set_points(made, "points", &line->points);
    set_number(made, "width", width_m);
    if (made->kind == CLASS_TERRAIN_RIVER) {
        set_number(made, "depth", round(clamp(width_m / 6, 0.5, 4) * 2) / 2);
        return;
    }
    if (!line->meaning.is_paved) object_set_field(made, "material", "Track");
    if (line->meaning.rule->max_grade > 0) set_number(made, "maxGrade", line->meaning.rule->max_grade);
}

static const char *stem_of(const map_line *line) {
    return *line->name ? line->name : line->meaning.rule->noun;
}

/* Of namesakes, the one with most points has the plain name. The others get their id, which a newer map has too. */
static void add_object(object *group, map_line *line, const map *longest) {
    SCOPED(buffer) name = {0};
    bool starts_with_digit = *line->name >= '0' && *line->name <= '9';
    if (starts_with_digit) buffer_print(&name, "%s_", line->meaning.rule->noun);
    buffer_print(&name, "%s", stem_of(line));
    if (line->id > 0 && (!*line->name || map_get(longest, text_hash(line->name)) != line))
        buffer_print(&name, "_%" PRId64, line->id);
    const map_kind_row *kind = &map_kind_rows[line->meaning.rule->kind];
    object *made = mission_add(group->owner, group, 0, schema_class(kind->made)->name, buffer_text(&name));
    if (kind->is_area)
        describe_area(made, line);
    else
        describe_line(made, line);
}

status map_objects_make(map_lines *lines, const char *path, const char *credit, mission **out, fault *why) {
    mission *made = mission_create();
    object *main_group = add_main_group(made, path);
    if (*credit) object_set_field(main_group, "credit", credit);
    map longest = {0};
    for (map_line *each = lines->items; each && each < lines->items + lines->count; each++) {
        const map_line *other = map_get(&longest, text_hash(each->name));
        if (!other || each->points.count > other->points.count) map_put(&longest, text_hash(each->name), each);
    }
    for (map_kind kind = 0; kind < MAP_KIND_COUNT; kind++) {
        object *group = NULL;
        for (map_line *each = lines->items; each && each < lines->items + lines->count; each++) {
            if (!each->points.count || each->meaning.rule->kind != kind) continue;
            if (!group) group = mission_add(made, main_group, 0, "SimGroup", map_kind_rows[kind].group);
            add_object(group, each, &longest);
        }
    }
    map_free(&longest, NULL);
    if (made->by_id.count < MISSION_MAX_OBJECTS && made->weight <= MISSION_MAX_BYTES / 4 * 3) {
        *out = made;
        return STATUS_OK;
    }
    mission_destroy(made);
    return FAIL(why, STATUS_LIMIT, "%s has more than a world can hold; import a part, with X0 Y0 X1 Y1", path);
}
