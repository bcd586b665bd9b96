#include "world/reload.h"

#include "base/bounds.h"
#include "base/log.h"
#include "base/text.h"
#include "mission/mission_codec.h"
#include "store/checkpoint_store.h"
#include "world/first_strokes.h"
#include "world/object_assets.h"

#include <inttypes.h>
#include <stdarg.h>

#define MORE_IN_LOG "the server's log has more\n"

source_draft source_draft_begin(const world *target) {
    return (source_draft){.live_ground =
                              mission_add_copy(&mission_create()->top, mission_first(target->objects, CLASS_TERRAIN))};
}

void source_draft_free(source_draft *self) {
    if (self->live_ground) mission_destroy(self->live_ground->owner);
    baseline_free(&self->read);
    baseline_free(&self->earlier);
    buffer_free(&self->notes);
}

void source_draft_note(source_draft *self, const char *format, ...) {
    buffer line = {0};
    va_list arguments;
    va_start(arguments, format);
    text_append_printable_v(&line, format, arguments);
    va_end(arguments);
    log_line(LOG_WARNING, "%s", buffer_text(&line));
    if (self->notes.size + line.size + sizeof MORE_IN_LOG < VALUE_MAX_BYTES)
        buffer_print(&self->notes, "%s\n", buffer_text(&line));
    else if (!text_has_suffix(buffer_text(&self->notes), MORE_IN_LOG))
        buffer_print(&self->notes, MORE_IN_LOG);
    buffer_free(&line);
}

void reload_log_edit(uint64_t edit) {
    log_line(LOG_INFO, "applied the source's changes as edit %" PRIu64, edit);
}

void reload_log_refusal(const fault *why) {
    log_line(LOG_WARNING, "%s; the world has its own copy, and stays as it is", why->text);
}

static status save_objects(store *file, const mission *read, fault *why) {
    mission *objects = mission_copy(read);
    buffer packed = {0}, assets = {0};
    for (object *each = mission_next(&objects->top); each; each = mission_next(each)) baseline_strip(each);
    mission_pack(objects, &packed);
    object_assets_list_all(&objects->top, &assets);
    status result = checkpoint_store_save(
        file, &(stored_checkpoint){.mission = buffer_bytes(&packed), .assets = buffer_bytes(&assets)}, why);
    buffer_free(&packed);
    buffer_free(&assets);
    mission_destroy(objects);
    return result;
}

status reload_initialize(store *file, const baseline *read, fault *why) {
    TRY(save_objects(file, read->objects, why));
    TRY(first_strokes_lay(file, read->objects, why));
    packed_baseline packed = {0};
    baseline_pack(read, "", &packed);
    status result = baseline_store_save(file, &packed.stored, why);
    packed_baseline_free(&packed);
    return result;
}
