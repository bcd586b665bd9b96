#include "commands/object_line.h"

const field_spec *object_line_field(class_id kind) {
    const class_spec *spec = schema_class(kind);
    for (size_t i = 0; i < spec->field_count; i++) {
        if (schema_holds_points(&spec->fields[i])) return &spec->fields[i];
    }
    return NULL;
}

static bool read_outline(const terrane_client *client, terrane_id id, const char *field, spline *out) {
    double level = 0;
    terrane_get_numbers(client, id, "level", &level, 1);
    if (point_list_read(terrane_get_field(client, id, field, NULL), &out->points, &(fault){{0}}) != STATUS_OK)
        spline_free(out);
    for (size_t i = 0; i < out->points.count; i++) out->points.items[i].z = level;
    return out->points.count > 0;
}

bool object_line_read(const terrane_client *client, terrane_id id, spline *out) {
    *out = (spline){0};
    terrane_object found = terrane_get_object(client, id);
    class_id kind = found.id ? schema_find_class(found.class_name) : CLASS_FOREIGN;
    const field_spec *points = object_line_field(kind);
    if (points && points->type == FIELD_OUTLINE) return read_outline(client, id, points->name, out);
    if (!points && !schema_find_field(kind, "Node")) return false;
    mission *scratch = mission_create();
    object *copy = mission_add(scratch, &scratch->top, 0, found.class_name, "");
    terrane_field field;
    for (size_t i = 0; (field = terrane_get_given_field(client, id, i)).name; i++)
        object_append_field(copy, field.name, field.value);
    bool is_line = spline_read(copy, out);
    mission_destroy(scratch);
    return is_line;
}
