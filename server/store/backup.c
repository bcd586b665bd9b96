/* Copies of a whole world, made by a second process. */
#include "store/store.h"

#include "base/file.h"
#include "base/memory.h"
#include "base/path.h"
#include "base/text.h"
#include "store/file_copy.h"
#include "store/side_files.h"
#include "store/store_state.h"

static status copy_from(const char *source_path, file_copy_desc desc, fault *why) {
    store *source = NULL;
    TRY(store_visit(source_path, STORE_READ, &source, why));
    desc.source = &source->reader;
    status result = file_copy_world(&desc, why);
    store_close(source);
    return result;
}

status store_back_up(const char *path, const char *copy_path, fault *why) {
    return copy_from(path, (file_copy_desc){.path = copy_path}, why);
}

typedef struct replacement {
    char *path, *kept;
    const char *copy_path;
} replacement;

static status hand_log_over(const char *from, const char *to, fault *why) {
    char *log = path_with_suffix(from, LOG_SUFFIX), *kept_log = path_with_suffix(to, LOG_SUFFIX);
    status result = side_files_set_aside(to, why);
    if (result == STATUS_OK && file_exists(log)) result = file_rename(log, kept_log, why);
    if (result == STATUS_OK) side_files_remove(from);
    free(kept_log);
    free(log);
    return result;
}

/* A link lets the copy take the name in one step. A server that found no file there would make a new world. */
static status keep_old_world(void *context, const char *draft, fault *why) {
    replacement *self = context;
    bool has_old = file_exists(self->path);
    file_copy_rights(draft, has_old ? self->path : self->copy_path);
    if (!has_old) return STATUS_OK;
    char *folder = path_folder(self->path);
    char *kept = side_files_free_name(folder, self->path, "replaced", ".world");
    free(folder);
    status result = file_link(self->path, kept, why) == STATUS_OK ? STATUS_OK : file_rename(self->path, kept, why);
    if (result != STATUS_OK) {
        free(kept);
        return result;
    }
    self->kept = kept;
    return hand_log_over(self->path, kept, why);
}

static void put_old_world_back(const replacement *self) {
    fault ignored;
    if (!file_exists(self->path)) file_rename(self->kept, self->path, &ignored);
    if (file_is_same(self->path, self->kept)) file_remove(self->kept);
    char *log = path_with_suffix(self->kept, LOG_SUFFIX);
    if (file_exists(log) && !file_exists(self->kept)) hand_log_over(self->kept, self->path, &ignored);
    free(log);
}

/* Makes it one file, if it can still be opened. Otherwise its log stays beside it. */
static void consolidate(const char *path) {
    store *old = NULL;
    fault ignored;
    if (store_visit(path, STORE_WRITE, &old, &ignored) != STATUS_OK) return;
    sql_keep_log_on_close(&old->writer, false);
    store_close(old);
}

static status claim_old_world(const replacement *self, held_file **claim, fault *why) {
    if (!file_exists(self->path)) return STATUS_OK;
    if (file_is_same(self->path, self->copy_path))
        return FAIL(why, STATUS_INVALID, "%s is the world itself; name a backup after --restore", self->copy_path);
    if (!text_has_suffix(self->path, ".world") && !format_is_world_file(self->path))
        return FAIL(why, STATUS_INVALID, "%s is not a world; name the FILE.world that is to be replaced", self->path);
    status result = held_file_claim(self->path, false, claim, why);
    return result == STATUS_DENIED ? FAIL(why, result, "%s is being served; stop the server first", self->path)
                                   : result;
}

status store_restore(const char *path, const char *copy_path, char **kept, fault *why) {
    replacement work = {path_absolute(path), .copy_path = copy_path};
    held_file *claim = NULL;
    status result = claim_old_world(&work, &claim, why);
    if (result == STATUS_OK)
        result = copy_from(copy_path, (file_copy_desc){.path = work.path, .make_way = keep_old_world, &work}, why);
    held_file_close(claim);
    if (work.kept && result == STATUS_OK) consolidate(work.kept);
    if (work.kept && result != STATUS_OK) {
        put_old_world_back(&work);
        free(work.kept);
        work.kept = NULL;
    }
    *kept = work.kept;
    free(work.path);
    return result;
}
