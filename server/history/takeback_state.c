/* The part of takeback.h that keeps what objects and strokes both use. */
#include "history/takeback.h"

#include "base/memory.h"
#include "base/text.h"

#include <stdarg.h>

void takeback_note(takeback *self, const char *format, ...) {
    buffer line = {0};
    va_list arguments;
    va_start(arguments, format);
    text_append_printable_v(&line, format, arguments);
    va_end(arguments);
    bool fits = self->out->notes.size + line.size + 1 < VALUE_MAX_BYTES;
    if (fits && !map_put(&self->noted, text_hash(buffer_text(&line)), self))
        buffer_print(&self->out->notes, "%s\n", buffer_text(&line));
    buffer_free(&line);
}

void takeback_open_objects(takeback *self) {
    if (!self->next) self->next = mission_copy(self->real->now.objects);
}

status takeback_open_ledger(takeback *self) {
    if (self->ledger) return STATUS_OK;
    self->ledger = memory_alloc(1, sizeof *self->ledger);
    return material_ledger_read(self->real, self->ledger, self->why);
}
