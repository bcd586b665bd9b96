#include "history/reload.h"

#include "base/bounds.h"
#include "base/log.h"
#include "base/text.h"

#include <string.h>

#define MORE_IN_LOG "the server's log has more\n"

source_draft source_draft_begin(const snapshot *target) {
    const object *ground = mission_first(target->objects, CLASS_TERRAIN);
    source_draft draft = {.live_ground = mission_add_copy(&mission_create()->top, ground)};
    for (const object *each = mission_next(&target->objects->top); each; each = mission_next(each)) {
        if (*each->name) map_put(&draft.live_names, text_hash(each->name), draft.live_ground->owner);
    }
    return draft;
}

void source_draft_free(source_draft *self) {
    if (self->live_ground) mission_destroy(self->live_ground->owner);
    baseline_free(&self->read);
    baseline_free(&self->earlier);
    buffer_free(&self->notes);
    map_free(&self->live_names, NULL);
}

void source_draft_note(source_draft *self, const char *format, ...) {
    fault line;
    TEXT_FROM_FORMAT(line.text, format);
    log_line(LOG_WARNING, "%s", line.text);
    if (self->notes.size + strlen(line.text) + sizeof MORE_IN_LOG < VALUE_MAX_BYTES)
        buffer_print(&self->notes, "%s\n", line.text);
    else if (!text_has_suffix(buffer_text(&self->notes), MORE_IN_LOG))
        buffer_print(&self->notes, MORE_IN_LOG);
}
