#include "formats/elevation_inputs.h"

#include "base/file.h"
#include "base/memory.h"
#include "base/text.h"
#include "formats/archive.h"
#include "formats/vrt_file.h"

void elevation_inputs_list(const path_list *paths, path_list *out) {
    for (size_t i = 0; i < paths->count; i++) {
        const char *path = paths->items[i], *member = archive_find_member(path);
        if (member) {
            ARRAY_PUSH(out, memory_copy_text(path));
            out->items[out->count - 1][member - path - 1] = 0;
        } else if (text_has_suffix(path, ".vrt")) {
            vrt_file_list(path, out, &(fault){{0}}); /* which fails again, and is heard, when it is read */
        }
    }
}

void elevation_inputs_list_unseen(const char *name, const path_list *found, path_list *out) {
    elevation_inputs_list(found, out);
    for (size_t i = 0; i < found->count && file_is_folder(name); i++) {
        SCOPED_MEMORY char *beside = path_join(name, path_name(found->items[i]));
        if (!file_is_same(beside, found->items[i])) ARRAY_PUSH(out, memory_copy_text(found->items[i]));
    }
}

void elevation_inputs_append_name(const char *path, buffer *out) {
    SCOPED_MEMORY char *shown = memory_copy_text(path);
    archive_name_members(shown);
    SCOPED_MEMORY char *absolute = path_absolute(shown);
    buffer_print(out, "%s", absolute);
}
