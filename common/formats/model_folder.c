#include "formats/model_folder.h"

#include "base/bounds.h"
#include "base/file.h"
#include "base/memory.h"
#include "base/text.h"
#include "formats/model_inputs.h"

#include <string.h>

static status read_counted(model_folder *self, const char *path, buffer *out, fault *why) {
    size_t before = out->size;
    model_inputs_note(&self->inputs, path);
    status result = file_read(path, MODEL_MAX_FILE_BYTES - self->bytes_read, out, why);
    if (result == STATUS_LIMIT)
        return FAIL(why, result, "it has more than %zu MiB, with the files that it names", MODEL_MAX_FILE_BYTES / MIB);
    self->bytes_read += out->size - before;
    return result;
}

status model_folder_open(model_folder *self, const char *path, buffer *content, fault *why) {
    *self = (model_folder){.model_path = path_absolute(path)};
    self->root = path_folder(self->model_path);
    return read_counted(self, self->model_path, content, why);
}

void model_folder_free(model_folder *self) {
    free(self->model_path);
    free(self->root);
    buffer_free(&self->inputs);
}

static bool is_inside(const model_folder *self, const char *absolute) {
    SCOPED_MEMORY char *start = path_join(self->root, "");
    return strncmp(absolute, start, strlen(start)) == 0 || strcmp(absolute, self->root) == 0;
}

/* The entry of that name, or else one that differs only in letter case; or NULL. */
static char *find_entry(const char *folder, const char *name) {
    char *exact = path_join(folder, name);
    if (file_exists(exact)) return exact;
    free(exact);
    SCOPED(path_list) all = {0};
    path_match(folder, "*", &all);
    for (size_t i = 0; i < all.count; i++) {
        if (text_same(path_name(all.items[i]), name)) return memory_copy_text(all.items[i]);
    }
    return NULL;
}

/* Goes down from the root a step at a time, and stops at the first that leaves it. NULL if there is no such file. */
static char *walk(const model_folder *self, const char *steps, bool *has_left) {
    char *place = memory_copy_text(self->root);
    while (place && *(steps += strspn(steps, "/"))) {
        SCOPED(buffer) step = {0};
        buffer_append(&step, steps, strcspn(steps, "/"));
        steps += step.size;
        SCOPED_MEMORY char *above = place, *entry = find_entry(above, buffer_text(&step));
        place = entry ? path_absolute(entry) : NULL;
        if (!place || is_inside(self, place)) continue;
        *has_left = true;
        free(place);
        return NULL;
    }
    if (!place || !file_is_folder(place)) return place;
    free(place);
    return NULL;
}

static char *tidy_name(const char *written, bool decodes) {
    buffer name = {0};
    for (const char *at = written; *at; at++) {
        uint8_t letter = (uint8_t)*at, coded = 0;
        if (decodes && *at == '%' && at[1] && text_read_hex((char[]){at[1], at[2], 0}, &coded, 1) && coded)
            letter = coded, at += 2;
        buffer_append(&name, letter == '\\' ? (const uint8_t *)"/" : &letter, 1);
    }
    return buffer_text(&name);
}

static char *search(const model_folder *self, const char *written, bool decodes, bool *has_left) {
    SCOPED_MEMORY char *name = tidy_name(written, decodes), *among_textures = path_join("textures", path_name(name));
    *has_left |= *name == '/' || strstr(name, ":/");
    for (const char *end = name; end; end = strchr(end + 1, '/')) {
        char *found = walk(self, end, has_left);
        if (found || !*end) return found;
    }
    return walk(self, among_textures, has_left);
}

status model_folder_read(model_folder *self, const char *written, buffer *out, fault *why) {
    bool has_left = false;
    SCOPED_MEMORY char *found = search(self, written, true, &has_left);
    if (!found && strchr(written, '%')) found = search(self, written, false, &has_left);
    if (!found && text_has_suffix(written, ".mtl")) { /* people rename the pair, and not the line that joins it */
        SCOPED_MEMORY char *stem = path_stem(self->model_path), *own = path_with_suffix(stem, ".mtl");
        found = walk(self, own, &has_left);
    }
    if (found) return read_counted(self, found, out, why);
    if (has_left) {
        return FAIL(why, STATUS_DENIED, "it names %.200s, which lies outside its folder; copy that file beside it",
                    written);
    }
    SCOPED_MEMORY char *name = tidy_name(written, true), *awaited = path_join(self->root, path_name(name));
    SCOPED_MEMORY char *absolute = path_absolute(awaited);
    if (is_inside(self, absolute)) model_inputs_note(&self->inputs, absolute);
    return FAIL(why, STATUS_NOT_FOUND, "it names %.200s, which is missing; put that file beside it", written);
}
