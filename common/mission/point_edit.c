#include "mission/point_edit.h"

#include "base/bounds.h"
#include "base/text.h"
#include "mission/point_list.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#define BLANKS " \t\r\n"

const field_spec *point_edit_find_field(class_id kind, const char *key) {
    char name[NAME_MAX_BYTES + 1];
    const char *bracket = strchr(key, '[');
    if (!bracket) return NULL;
    snprintf(name, sizeof name, "%.*s", (int)(bracket - key), key);
    const field_spec *known = schema_find_field(kind, name);
    return known && schema_holds_points(known) ? known : NULL;
}

static bool scan_place(const char **cursor, double place[2]) {
    for (int i = 0; i < 2; i++) {
        *cursor += strspn(*cursor, BLANKS ",");
        if (!point_list_scan_number(cursor, &place[i])) return false;
    }
    return true;
}

static bool lies_at(const char *item, const double place[2]) {
    double own[2];
    return scan_place(&item, own) && fabs(own[0] - place[0]) < POINTS_MIN_APART_M / 2 &&
           fabs(own[1] - place[1]) < POINTS_MIN_APART_M / 2;
}

/* Passes the next item and its `;`, and gives it without the blanks around it. */
static bytes next_item(const char **cursor) {
    const char *start = *cursor + strspn(*cursor, BLANKS);
    size_t size = strcspn(start, ";");
    *cursor = start + size + (start[size] == ';');
    while (size && strchr(BLANKS, start[size - 1])) size--;
    return (bytes){(const uint8_t *)start, size};
}

static void append_item(bytes item, buffer *out) {
    if (item.size && out->size) buffer_append(out, "; ", 2);
    buffer_append(out, item.data, item.size);
}

/* Returns how many points it has appended. */
static size_t append_replacement(const char *value, bytes old, buffer *out) {
    size_t count = 0;
    while (*value && out->size <= POINTS_MAX_BYTES) {
        bytes item = next_item(&value);
        append_item(bytes_equal(item, bytes_of_text("*")) ? old : item, out);
        count += item.size > 0;
    }
    return count;
}

status point_edit_apply(const object *holder, const char *key, const char *value, buffer *out, fault *why) {
    const char *name = point_edit_find_field(holder->kind, key)->name, *rest = strchr(key, '[') + 1;
    double place[2];
    if (!scan_place(&rest, place) || strcmp(rest + strspn(rest, BLANKS), "]") != 0)
        return FAIL(why, STATUS_INVALID, "%s names no point; give its X and Y, as in %s[100,20]", key, name);
    size_t found = 0, laid = 0, value_size = strlen(value);
    for (rest = object_text(holder, name); *rest;) {
        bytes item = next_item(&rest);
        bool is_meant = item.size && lies_at((const char *)item.data, place);
        found += is_meant;
        if (is_meant && laid <= 1)
            laid = append_replacement(value, item, out);
        else
            append_item(item, out);
        if (out->size > POINTS_MAX_BYTES || (laid <= 1 && found * value_size > POINTS_MAX_BYTES))
            return FAIL(why, STATUS_LIMIT, "%s.%s would be longer than the limit of %zu MiB",
                        object_get_label(holder).text, name, (size_t)POINTS_MAX_BYTES / MIB);
    }
    if (found > 1 && !laid)
        return FAIL(why, STATUS_INVALID, "%s.%s passes %.10g %.10g twice; set the whole list to delete one of the two",
                    object_get_label(holder).text, name, place[0], place[1]);
    if (found) return STATUS_OK;
    return FAIL(why, STATUS_NOT_FOUND, "%s has no point at %.10g %.10g; someone may have moved it",
                object_get_label(holder).text, place[0], place[1]);
}
