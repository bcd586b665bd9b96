/* The part of elevation_file.h that finds files and sorts them into mosaics. */
#include "formats/grid_source.h"

#include "base/bounds.h"
#include "base/file.h"
#include "base/memory.h"
#include "base/text.h"

#include <string.h>

#define DEGREE_M 111000 /* only to tell coarse from fine */

typedef struct file_set {
    grid_source *first;
    path_list paths;
    double spacing_m;
} file_set;

typedef struct set_list {
    file_set *items;
    size_t count, capacity;
} set_list;

static bool ends_with_any(const char *path, const char *const *suffixes) {
    while (*suffixes && !text_has_suffix(path, *suffixes)) suffixes++;
    return *suffixes;
}

/* Downloads come with headers, previews and notes beside the data. A world and its exports may lie there too. */
static bool is_side_file(const char *path) {
    static const char *const notes[] = {".hdr",  ".prj", ".xml",   ".tfw",    ".pgw",    ".wld",    ".stx",
                                        ".ovr",  ".msk", ".num",   ".txt",    ".md",     ".pdf",    ".html",
                                        ".json", ".csv", ".md5",   ".sha256", ".log",    ".ini",    ".db",
                                        ".kml",  ".kmz", "README", "LICENSE", "LICENCE", "COPYING", NULL};
    static const char *const own[] = {".mis", ".world", ".creating", "-wal", "-shm", "-journal", ".glb", ".obj", NULL};
    return ends_with_any(path, notes) || ends_with_any(path, own) || file_is_folder(path);
}

static bool is_picture(const char *path) {
    return ends_with_any(path, (const char *const[]){".png", ".jpg", ".jpeg", ".bmp", ".tga", ".webp", ".gif", NULL});
}

static bool is_on_globe(const char *path) {
    grid_source *source = NULL;
    bool is_placed =
        grid_source_open_file(path, &(elevation_request){0}, &source, &(fault){{0}}) == STATUS_OK && source->crs;
    grid_source_close(source);
    return is_placed;
}

/* A picture without a map can never join files that have one, so among those it is a screenshot or a preview. */
static bool has_stray_pictures(const path_list *found) {
    bool has_picture = false;
    for (size_t i = 0; i < found->count; i++) has_picture |= is_picture(found->items[i]);
    for (size_t i = 0; has_picture && i < found->count; i++) {
        const char *path = found->items[i];
        if (!is_picture(path) && !is_side_file(path)) return is_on_globe(path);
    }
    return false;
}

static void take_rasters(const path_list *found, path_list *out, buffer *note) {
    bool drops_pictures = has_stray_pictures(found);
    const char *first_dropped = NULL;
    size_t dropped = 0;
    for (size_t i = 0; i < found->count; i++) {
        const char *path = found->items[i];
        if (is_side_file(path)) continue;
        if (!drops_pictures || !is_picture(path) || is_on_globe(path))
            ARRAY_PUSH(out, memory_copy_text(path));
        else if (!dropped++)
            first_dropped = path;
    }
    if (!dropped || !note) return;
    text_append_printable(note, "passed over %s", first_dropped);
    if (dropped > 1) buffer_print(note, " and %zu more", dropped - 1);
    buffer_print(note, ": a picture without a place on the globe cannot join the other files");
}

static status find(const char *folder, const char *given, const char *name, path_list *out, buffer *note, fault *why) {
    bool is_folder = file_is_folder(name);
    if (!is_folder && (file_exists(name) || !strpbrk(given, "*?["))) {
        TRY(file_check_readable(name, why));
        ARRAY_PUSH(out, memory_copy_text(name));
        return STATUS_OK;
    }
    path_list found = {0};
    path_match(is_folder ? name : folder, is_folder ? "*" : given, &found);
    size_t before = out->count;
    take_rasters(&found, out, note);
    path_list_free(&found);
    if (out->count > MOSAIC_MAX_FILES)
        return FAIL(why, STATUS_LIMIT, "%s stands for more than %d files", name, MOSAIC_MAX_FILES);
    if (out->count > before) return STATUS_OK;
    return FAIL(why, STATUS_NOT_FOUND, is_folder ? "the folder %s holds no elevation file" : "no file matches %s",
                name);
}

status elevation_file_find(const char *folder, const char *name, path_list *out, buffer *note, fault *why) {
    char *path = path_join(folder, name);
    status result = find(folder, name, path, out, note, why);
    free(path);
    return result;
}

static bool belongs_with(const grid_source *first, const grid_source *other) {
    int64_t place[2];
    if (!first->has_layout && !other->has_layout) return true; /* then their names must place them */
    return grid_source_aligns(first, other, &place[0], &place[1]);
}

static status add_to_sets(set_list *sets, const char *path, fault *why) {
    grid_source *source = NULL;
    TRY(grid_source_open_file(path, &(elevation_request){0}, &source, why));
    if (sets->count && grid_source_check_near(sets->items[0].first, source, why) != STATUS_OK) {
        grid_source_close(source);
        return STATUS_INVALID;
    }
    size_t index = 0;
    while (index < sets->count && !belongs_with(sets->items[index].first, source)) index++;
    if (index == sets->count) {
        bool in_degrees = source->crs && OSRIsGeographic(source->crs);
        ARRAY_PUSH(sets, (file_set){source, .spacing_m = source->step_y * (in_degrees ? DEGREE_M : 1)});
    } else {
        grid_source_close(source);
    }
    ARRAY_PUSH(&sets->items[index].paths, memory_copy_text(path));
    const grid_source *placeless = sets->items[0].first->crs ? sets->items[index].first : sets->items[0].first;
    if (sets->count == 1 || placeless->crs) return STATUS_OK;
    return FAIL(
        why, STATUS_INVALID,
        "%s has no place on the globe, so it cannot join the other files; leave it out, or place it with a mission",
        placeless->name);
}

static int coarsest_first(const void *a, const void *b) {
    const file_set *first = a, *second = b;
    if (first->spacing_m != second->spacing_m) return first->spacing_m > second->spacing_m ? -1 : 1;
    return strcmp(first->paths.items[0], second->paths.items[0]);
}

status elevation_file_sort(const path_list *paths, path_list **out, size_t *count, fault *why) {
    set_list sets = {0};
    status result = STATUS_OK;
    if (paths->count == 1) { /* no need to open it twice */
        ARRAY_PUSH(&sets, (file_set){0});
        ARRAY_PUSH(&sets.items[0].paths, memory_copy_text(paths->items[0]));
    }
    for (size_t i = 0; paths->count > 1 && i < paths->count && result == STATUS_OK; i++) {
        result = add_to_sets(&sets, paths->items[i], why);
    }
    if (sets.count > 1) qsort(sets.items, sets.count, sizeof *sets.items, coarsest_first);
    *out = memory_alloc(sets.count, sizeof **out);
    *count = sets.count;
    for (size_t i = 0; i < sets.count; i++) {
        (*out)[i] = sets.items[i].paths;
        grid_source_close(sets.items[i].first);
    }
    free(sets.items);
    return result;
}
