#include "commands/export_bundle.h"

#include "base/file.h"
#include "base/memory.h"
#include "base/text.h"

#include <string.h>

enum { NAME_MAX_LENGTH = 80 };

status export_bundle_make_folder(export_bundle *self, const char *path, fault *why) {
    if (file_is_folder(path)) return STATUS_OK;
    TRY(file_make_folder(path, why));
    ARRAY_PUSH(&self->new_folders, memory_copy_text(path));
    return STATUS_OK;
}

status export_bundle_add(export_bundle *self, const char *path, const char **draft, fault *why) {
    char *made = NULL;
    TRY(file_create_draft(path, FILE_REPLACE, &made, why));
    ARRAY_PUSH(&self->drafts, made);
    ARRAY_PUSH(&self->paths, memory_copy_text(path));
    map_put(&self->written, text_hash(path), self);
    *draft = made;
    return STATUS_OK;
}

status export_bundle_add_bytes(export_bundle *self, const char *path, bytes content, fault *why) {
    const char *draft = NULL;
    TRY(export_bundle_add(self, path, &draft, why));
    return file_write(draft, content, FILE_REPLACE, why);
}

void export_bundle_retire(export_bundle *self, const char *path) {
    ARRAY_PUSH(&self->stale, memory_copy_text(path));
}

char *export_bundle_name(export_bundle *self, const char *wish, const char *extension) {
    buffer name = {0};
    buffer_print(&name, "%.*s", NAME_MAX_LENGTH, *wish ? wish : "_");
    text_make_printable(buffer_text(&name));
    name.size = strlen(buffer_text(&name));
    for (size_t i = 0; i < name.size; i++) {
        if (strchr("/\\:*?\"<>|[] ", name.data[i]) || (name.data[i] == '.' && (i == 0 || i + 1 == name.size)))
            name.data[i] = '_';
    }
    size_t stem = name.size;
    buffer_print(&name, "%s", extension);
    for (int number = 2; map_put(&self->taken_names, text_hash(buffer_text(&name)), self); number++) {
        name.size = stem;
        buffer_print(&name, "-%d%s", number, extension);
    }
    return buffer_text(&name);
}

status export_bundle_finish(export_bundle *self, status result, fault *why) {
    for (size_t i = 0; i < self->drafts.count; i++) {
        if (result == STATUS_OK)
            result = file_publish(self->drafts.items[i], self->paths.items[i], FILE_REPLACE, why);
        else
            file_remove(self->drafts.items[i]);
    }
    for (size_t i = 0; i < self->stale.count && result == STATUS_OK; i++) {
        if (!map_get(&self->written, text_hash(self->stale.items[i]))) file_remove(self->stale.items[i]);
    }
    for (size_t i = self->new_folders.count; result != STATUS_OK && i-- > 0;) file_remove(self->new_folders.items[i]);
    path_list *lists[] = {&self->paths, &self->drafts, &self->new_folders, &self->stale};
    for (size_t i = 0; i < COUNT_OF(lists); i++) path_list_free(lists[i]);
    map_free(&self->taken_names, NULL);
    map_free(&self->written, NULL);
    return result;
}
