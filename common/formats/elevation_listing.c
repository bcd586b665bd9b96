/* The part of elevation_file.h that lists what a folder or a pattern stands for. */
#include "formats/file_survey.h"

#include "base/bounds.h"
#include "base/file.h"
#include "base/memory.h"
#include "base/text.h"

#include <string.h>

#define FOLDER_MAX_DEPTH 8
#define FOLDER_MAX_ENTRIES (16 * MOSAIC_MAX_FILES)

#define APPLICATION "TRNE"
enum { APPLICATION_AT = 68 };

typedef struct listing {
    path_list files, folders;
    size_t entries;
} listing;

/* A world may have any name, and would pass for a GeoPackage. SQLite's header says whose file it is. */
static bool is_world(const char *path) {
    buffer start = {0};
    file_read_start(path, APPLICATION_AT + strlen(APPLICATION), &start, &(fault){{0}});
    const char *header = buffer_text(&start);
    bool is_one = strcmp(header, "SQLite format 3") == 0 && start.size > APPLICATION_AT &&
                  strcmp(header + APPLICATION_AT, APPLICATION) == 0;
    buffer_free(&start);
    return is_one;
}

static void add_matches(listing *self, const char *folder, const char *pattern) {
    SCOPED(path_list) found = {0};
    path_match(folder, pattern, &found);
    self->entries += found.count;
    for (size_t i = 0; i < found.count; i++) {
        const char *path = found.items[i];
        if (file_name_is_hidden(path_name(path))) continue;
        if (file_is_folder(path))
            ARRAY_PUSH(&self->folders, memory_copy_text(path));
        else if (file_name_kind(path) != NAME_SIDE && !is_world(path))
            ARRAY_PUSH(&self->files, memory_copy_text(path));
    }
}

/* A logo or a preview often lies above the folders with the data. */
static bool may_be_heights(const char *path) {
    name_kind kind = file_name_kind(path);
    if (file_name_role_beside(path_name(path), "").companion) return false;
    if (kind == NAME_ARCHIVE || kind == NAME_HEADERLESS) return true;
    SCOPED(file_survey) survey = {0};
    surveyed_file file = {.path = (char *)path};
    bool opens = file_survey_describe(&survey, &file, &(fault){{0}}) == STATUS_OK;
    if (!opens) return kind == NAME_RASTER && !file_survey_is_colour_picture(&file);
    return file.export != MARKED_EXPORT && (file.is_placed || file.facts.info.bits != 8);
}

/* Folders beside the heights hold other things, such as older versions, so they count only where there are none. */
static void descend(listing *self, buffer *note) {
    for (size_t i = 0; i < self->files.count && self->folders.count; i++) {
        if (!may_be_heights(self->files.items[i])) continue;
        if (note) text_append_printable(note, "passed over the folder %s", self->folders.items[0]);
        if (note && self->folders.count > 1) buffer_print(note, " and %zu more", self->folders.count - 1);
        if (note) buffer_print(note, ": folders are searched only if no heights lie beside them");
        return;
    }
    for (int depth = 0; depth < FOLDER_MAX_DEPTH; depth++) {
        SCOPED(path_list) level = self->folders;
        self->folders = (path_list){0};
        for (size_t i = 0; i < level.count && self->entries <= FOLDER_MAX_ENTRIES; i++)
            add_matches(self, level.items[i], "*");
    }
}

static status check_listing(const listing *self, const char *name, bool is_folder, fault *why) {
    const path_list *files = &self->files;
    if (files->count > MOSAIC_MAX_FILES || self->entries > FOLDER_MAX_ENTRIES)
        return FAIL(why, STATUS_LIMIT, "%s stands for more than %d files", name, MOSAIC_MAX_FILES);
    if (!files->count)
        return FAIL(why, STATUS_NOT_FOUND, is_folder ? "the folder %s holds no elevation file" : "no file matches %s",
                    name);
    for (size_t i = 0; i < files->count; i++) {
        if (!is_folder || !file_name_companion(files->items[i])) return STATUS_OK;
    }
    return FAIL(why, STATUS_INVALID, "%s is %s, and no heights came with it; to read it all the same, name it in full",
                files->items[0], file_name_companion(files->items[0]));
}

static status find(const char *folder, const char *given, const char *name, path_list *out, buffer *note, fault *why) {
    bool is_folder = file_is_folder(name);
    if (!is_folder && (file_exists(name) || !strpbrk(given, "*?["))) {
        TRY(file_check_readable(name, why));
        ARRAY_PUSH(out, memory_copy_text(name));
        return STATUS_OK;
    }
    listing found = {0};
    add_matches(&found, is_folder ? name : folder, is_folder ? "*" : given);
    descend(&found, note);
    status result = check_listing(&found, name, is_folder, why);
    for (size_t i = 0; i < found.files.count && result == STATUS_OK; i++)
        ARRAY_PUSH(out, memory_copy_text(found.files.items[i]));
    path_list_free(&found.files), path_list_free(&found.folders);
    return result;
}

status elevation_file_find(const char *folder, const char *name, path_list *out, buffer *note, fault *why) {
    SCOPED_MEMORY char *path = path_join(folder, name), *given = memory_copy_text(name);
    const char *member = file_exists(path) ? NULL : archive_find_member(path);
    if (member && strlen(member) >= strlen(given)) member = NULL;
    if (member) given[strlen(given) - strlen(member) - 1] = path[member - path - 1] = 0;
    size_t first = out->count;
    status result = find(folder, given, path, out, note, why);
    for (size_t i = first; member && i < out->count; i++) {
        SCOPED_MEMORY char *archive = out->items[i];
        out->items[i] = path_join(archive, member);
    }
    return result;
}
