/* The part of takeback.h that keeps what objects and strokes both use. */
#include "history/takeback.h"

#include "base/memory.h"
#include "base/text.h"

#include <string.h>

void takeback_note(takeback *self, const char *format, ...) {
    fault line;
    TEXT_FROM_FORMAT(line.text, format);
    bool fits = self->out->notes.size + strlen(line.text) + 1 < VALUE_MAX_BYTES;
    if (fits && !map_put(&self->noted, text_hash(line.text), self)) buffer_print(&self->out->notes, "%s\n", line.text);
}

void takeback_open_objects(takeback *self) {
    if (!self->next) self->next = mission_copy(self->real->now.objects);
}

status takeback_read_id_history(takeback *self) {
    if (self->id_history) return STATUS_OK;
    self->id_history = memory_alloc(1, sizeof *self->id_history);
    return material_id_history_read(self->real, self->id_history, self->why);
}
