#include "store/store.h"

#include "base/log.h"
#include "base/memory.h"
#include "base/mounts.h"
#include "base/path.h"
#include "store/asset_store.h"
#include "store/file_copy.h"
#include "store/history.h"
#include "store/side_files.h"
#include "store/store_state.h"

#include <inttypes.h>

static store *allocate(const char *path) {
    store *self = memory_alloc(1, sizeof *self);
    self->path = path_absolute(path); /* so that SQLite never takes it for a URI or for ":memory:" */
    self->known = format_released();
    self->is_exclusive = mounts_is_on_network(self->path);
    self->max_bytes = UINT64_MAX;
    self->damaged = damage_list_create();
    sql_init(&self->writer, self->path);
    sql_init(&self->reader, self->path);
    return self;
}

static status hand_over(store *self, status result, store **out) {
    if (result == STATUS_OK)
        *out = self;
    else
        store_close(self);
    return result;
}

status store_create(const char *path, store **out, fault *why) {
    store *self = allocate(path);
    return hand_over(self, connections_open_new(self, why), out);
}

status store_open_knowing(const char *path, format_history known, store **out, fault *why) {
    store *self = allocate(path);
    self->known = known;
    held_file *claim = NULL;
    status result = held_file_claim(self->path, false, &claim, why);
    if (result == STATUS_OK) result = connections_open_served(self, why);
    if (result == STATUS_OK) result = format_upgrade(&self->writer, self->known, why);
    if (result != STATUS_OK) {
        store_close(self);
        held_file_close(claim);
        return result;
    }
    if (store_check_complete(self, why) != STATUS_OK) log_line(LOG_WARNING, "%s: %s", self->path, why->text);
    file_copy_sweep_beside(self->path);
    result = custody_begin(self, claim, why);
    if (result == STATUS_OK && asset_store_sweep(self, why) != STATUS_OK)
        log_line(LOG_WARNING, "cannot remove unused files from the world: %s", why->text);
    return hand_over(self, result, out);
}

status store_open(const char *path, store **out, fault *why) {
    return store_open_knowing(path, format_released(), out, why);
}

status store_visit(const char *path, store_purpose purpose, store **out, fault *why) {
    store *self = allocate(path);
    return hand_over(self, (purpose == STORE_READ ? connections_open_reading : connections_open_writing)(self, why),
                     out);
}

status store_check_complete(store *self, fault *why) {
    uint64_t oldest = 0, newest = 0;
    TRY(history_find_range(self, &oldest, &newest, why));
    if (newest >= self->marked_edit) return STATUS_OK;
    return FAIL(why, STATUS_DAMAGED,
                "it ends at edit %" PRIu64 ", but edit %" PRIu64
                " had been confirmed; it was copied or moved without its " LOG_SUFFIX
                " file while people were editing, which --backup avoids",
                newest, self->marked_edit);
}

status store_consolidate(store *self, fault *why) {
    mutex_lock(self->writer.lock);
    status result = sql_step_empty_log(&self->writer, why);
    mutex_unlock(self->writer.lock);
    return result;
}

void store_close(store *self) {
    if (!self) return;
    if (self->held) custody_end(self);
    sql_close(&self->reader);
    sql_close(&self->writer);
    damage_list_destroy(self->damaged);
    free(self->path);
    free(self);
}

char *store_path(store *self) {
    mutex_lock(self->reader.lock);
    char *path = memory_copy_text(self->path);
    mutex_unlock(self->reader.lock);
    return path;
}
