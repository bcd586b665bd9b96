#include "history/version.h"

#include "base/memory.h"
#include "base/text.h"
#include "mission/material_table.h"
#include "mission/mission_match.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

/* It is longer than a mark, so version 1.0 stops reading there. */
#define HELD "held="

enum { MAX_MARKS = 6 };

/* Of all brushwork, whatever its layers are called and however they are ordered. */
static uint64_t hash_strokes(const mission *objects) {
    uint64_t sum = 0;
    for (const object *each = mission_next(&objects->top); each; each = mission_next(each)) {
        const object_field *strokes = each->kind == CLASS_BRUSH_LAYER ? object_find_field(each, "strokes") : NULL;
        for (int i = 0; strokes && !strokes->derived && i < 6; i++) sum += (uint64_t)strokes->asset.bytes[i] << 8 * i;
    }
    return sum & RUN_ID_MASK;
}

const char *version_text(const mission *objects) {
    return object_text(mission_first(objects, CLASS_TERRAIN), "exported");
}

version version_read(const mission *objects) {
    version self = {0};
    const char *text = version_text(objects), *held = strstr(text, HELD);
    if (!held) return self;
    char *rest;
    uint64_t strokes = hash_strokes(objects);
    self.has_altered_strokes = strtoull(held + strlen(HELD), &rest, 16) != strokes;
    if (self.has_altered_strokes) ARRAY_PUSH(&self, (version_entry){(text_hash(text) + strokes) & RUN_ID_MASK, 1});
    while (self.count <= VERSION_MAX_RUNS) {
        uint64_t run = strtoull(rest, &rest, 16);
        if (*rest != ':') break;
        ARRAY_PUSH(&self, (version_entry){run & RUN_ID_MASK, strtoull(rest + 1, &rest, 10)});
    }
    return self;
}

void version_free(version *self) {
    free(self->items);
    *self = (version){0};
}

uint64_t version_get(const version *self, uint64_t run) {
    for (size_t i = 0; i < self->count; i++) {
        if (self->items[i].run == run) return self->items[i].edit;
    }
    return 0;
}

/* One that is too long to name its oldest runs has them if it has the newest. */
bool version_includes(const version *self, const version *other) {
    for (size_t i = 0; i < other->count; i++) {
        uint64_t edit = version_get(self, other->items[i].run);
        if (edit < other->items[i].edit && !(i > 0 && !edit && self->count >= VERSION_MAX_RUNS)) return false;
    }
    return true;
}

bool version_next_mark(const char **cursor, object_label *out) {
    *out = material_next_name(cursor);
    return strlen(out->text) == MARK_LENGTH && strspn(out->text, "0123456789abcdef") == MARK_LENGTH;
}

object_label version_make_mark(const mission *objects) {
    mission *bare = mission_copy(objects);
    object_remove_field(mission_first(bare, CLASS_TERRAIN), "exported");
    object_label mark;
    snprintf(mark.text, sizeof mark.text, "%016" PRIx64, object_content_hash(&bare->top));
    mission_destroy(bare);
    return mark;
}

void version_write(const version *self, const char *ancestors, mission *exported) {
    object_label own = version_make_mark(exported), mark;
    SCOPED(buffer) text = {0};
    buffer_print(&text, "%s", own.text);
    while (version_next_mark(&ancestors, &mark) && text.size / MARK_LENGTH < MAX_MARKS) {
        if (strcmp(mark.text, own.text) != 0) buffer_print(&text, " %s", mark.text);
    }
    buffer_print(&text, " " HELD "%012" PRIx64, hash_strokes(exported));
    for (size_t i = 0; i < self->count && i < VERSION_MAX_RUNS; i++)
        buffer_print(&text, " %012" PRIx64 ":%" PRIu64, self->items[i].run, self->items[i].edit);
    object_set_field(mission_first(exported, CLASS_TERRAIN), "exported", buffer_text(&text));
}
