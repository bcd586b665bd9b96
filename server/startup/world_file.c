#include "startup/world_file.h"

#include "base/held_file.h"
#include "base/log.h"
#include "base/memory.h"
#include "base/path.h"
#include "base/text.h"
#include "history/lineage.h"
#include "history/removed_layers.h"
#include "net/identity.h"
#include "net/message.h"
#include "startup/source_record.h"
#include "store/access_store.h"
#include "store/capacity.h"
#include "store/side_files.h"

#include <inttypes.h>

static status choose_path(const world_file_desc *desc, bool source_is_world, char **out, fault *why) {
    const char *first = desc->source.count ? desc->source.paths[0] : NULL;
    if (source_is_world && desc->world_path)
        return FAIL(why, STATUS_INVALID, "%s is a world already; leave out --world", first);
    if (source_is_world || desc->world_path) {
        *out = path_absolute(source_is_world ? first : desc->world_path);
    } else if (first) {
        SCOPED_MEMORY char *whole =
            file_is_folder(first) ? path_absolute(first) : memory_copy_text(first); /* names "." and "tiles/" */
        SCOPED_MEMORY char *stem = path_stem(whole), *name = path_with_suffix(stem, ".world");
        *out = path_absolute(name);
    } else {
        return path_in_user_folder(PATH_DATA, "demo.world", out, why);
    }
    return STATUS_OK;
}

static status fill_draft(const char *draft, world_source source, const char *path, fault *why) {
    identity creator;
    store *file = NULL;
    TRY(identity_load_person(NULL, &creator, why));
    TRY(store_create(draft, &file, why));
    status result = world_source_build(source, file, why);
    if (result == STATUS_OK) result = source_record_write(source, path, file, why);
    if (result == STATUS_OK)
        result = access_store_grant(file, (bytes){creator.public_half.bytes, KEY_BYTES}, ROLE_ADMIN, why);
    if (result == STATUS_OK) result = store_consolidate(file, why);
    store_close(file);
    return result;
}

/* The draft's name is fixed, so what a killed server left there is found and replaced. */
static status create(world_file *self, world_source source, fault *why) {
    TRY(world_source_check(source, why));
    SCOPED_MEMORY char *folder = path_folder(self->path);
    if (!file_is_folder(folder))
        return FAIL(why, STATUS_NOT_FOUND, "cannot create %s: its folder does not exist", self->path);
    SCOPED_MEMORY char *draft = path_with_suffix(self->path, ".creating");
    held_file *claim = NULL;
    status result = held_file_claim(draft, true, &claim, why);
    if (result == STATUS_OK) {
        side_files_remove(draft);
        result = held_file_empty(claim, draft, why);
        if (result == STATUS_OK) result = fill_draft(draft, source, self->path, why);
        side_files_remove(draft);
        if (result == STATUS_OK && !file_exists(self->path)) result = side_files_set_aside(self->path, why);
        if (result == STATUS_OK)
            result = file_publish(draft, self->path, FILE_KEEP_EXISTING, why);
        else
            file_remove(draft);
    }
    held_file_close(claim);
    return result;
}

/* The next start after a world was removed under its server makes a new one, which looks as if all work were gone. */
static void point_to_rescued_world(const char *path) {
    SCOPED_MEMORY char *rescued = side_files_find_rescued(path);
    if (rescued)
        log_line(LOG_WARNING, "there is also %s; if you meant that one, start again with --world and its name",
                 rescued);
}

static status open_sorted(const world_file_desc *desc, world_file *out, fault *why) {
    const char *only = desc->source.count == 1 ? desc->source.paths[0] : NULL;
    bool source_is_world = only && (text_has_suffix(only, ".world") || format_is_world_file(only));
    TRY(choose_path(desc, source_is_world, &out->path, why));
    bool is_new = !source_is_world && !file_exists(out->path);
    if (is_new && desc->adopt) {
        return FAIL(why, STATUS_NOT_FOUND,
                    "there is no world at %s to adopt this source; name the one that you have with --world OLD.world",
                    out->path);
    }
    if (is_new) point_to_rescued_world(out->path);
    if (is_new) TRY(create(out, desc->source, why));
    TRY(store_open(out->path, &out->file, why));
    store_limit_size(out->file, desc->max_bytes ? desc->max_bytes : WORLD_MAX_BYTES);
    if (!is_new && !source_is_world) {
        if (desc->adopt) TRY(world_source_check(desc->source, why));
        if (desc->adopt) TRY(source_record_write(desc->source, out->path, out->file, why));
        TRY(source_record_check(desc->source, out->path, out->file, why));
    }
    TRY(world_open(out->file, &out->content, why));
    lineage_begin_run(out->file, out->content->now.last_edit);
    removed_layers_catch_up(out->content, &(fault){{0}}); /* what a full disk refuses is done at the next start */
    if (is_new)
        log_line(LOG_INFO, "created %s", out->path);
    else
        log_line(LOG_INFO, "opened %s at edit %" PRIu64, out->path, out->content->now.last_edit);
    if (!source_is_world) out->source = source_watch_create(desc->source, out->file);
    if (out->source && !is_new) source_watch_catch_up(out->source, out->content);
    return STATUS_OK;
}

status world_file_open(const world_file_desc *desc, world_file *out, fault *why) {
    *out = (world_file){.sorted = world_source_sort(desc->source)};
    return open_sorted(&(world_file_desc){out->sorted, desc->world_path, desc->adopt, desc->max_bytes}, out, why);
}

void world_file_close(world_file *self) {
    source_watch_destroy(self->source);
    world_close(self->content);
    store_close(self->file);
    free(self->path);
    free((void *)self->sorted.paths);
    *self = (world_file){0};
}
