#include "formats/photo_file.h"

#include "base/memory.h"
#include "formats/file_survey.h"
#include "formats/mosaic_source.h"

enum { PROBED_PICTURES = 4 }; /* for a colour code of heights; further tiles are like those */

static bool is_named_as_photo(const char *name) {
    SCOPED_MEMORY char *whole = path_absolute(name);
    return file_name_says_photo(path_name(strpbrk(name, "*?[") ? name : whole));
}

/* GDAL labels no bands of 16 bits as colours unless it is told to, and many tools do not tell it. */
static bool opens_as_heights(const char *path, bool is_beside_other) {
    elevation_request request = {.takes_bands_as_colors =
                                     is_beside_other && !file_name_role_beside(path_name(path), "").is_heights};
    grid_source *source = NULL;
    status result = mosaic_source_open_piece(path, &request, &source, &(fault){{0}});
    grid_source_close(source);
    return result == STATUS_OK;
}

static bool judge(file_survey *files, bool is_named, bool is_beside_other, photo_facts *out) {
    size_t count = 0;
    for (surveyed_file *each = files->items; each < files->items + files->count; each++) {
        if (files->count > 1 && (file_name_companion(each->shown) || file_name_kind(each->path) == NAME_TABLE))
            continue;
        name_kind kind = file_name_kind(each->path);
        if (kind == NAME_TABLE || kind == NAME_HEADERLESS) return false;
        bool is_picture = file_survey_describe(files, each, &(fault){{0}}) == STATUS_OK &&
                          (each->facts.content == GRID_OF_COLORS || (is_named && each->facts.info.bits == 8));
        if (!is_picture && kind == NAME_RASTER) return false;
        if ((!is_picture || (!is_named && count < PROBED_PICTURES)) && opens_as_heights(each->path, is_beside_other))
            return false;
        if (!is_picture) continue;
        if (!count++ || each->is_placed) *out = (photo_facts){each->is_placed, mosaic_source_spacing_m(&each->facts)};
    }
    return count > 0;
}

bool photo_file_is_one(const char *name, bool may_judge_by_name, photo_facts *out) {
    bool is_named = may_judge_by_name && is_named_as_photo(name);
    *out = (photo_facts){0};
    SCOPED(path_list) paths = {0};
    if (elevation_file_find(".", name, &paths, NULL, &(fault){{0}}) != STATUS_OK)
        return is_named;                                    /* it may have gone since */
    for (size_t i = 0; i < paths.count && !is_named; i++) { /* unpacking each download twice would take too long */
        if (archive_find_member(paths.items[i]) || archive_is_one(paths.items[i])) return false;
    }
    SCOPED(file_survey) files = {.request.is_photo = true};
    return file_survey_add(&files, &paths, true, &(fault){{0}}) == STATUS_OK &&
           judge(&files, is_named, may_judge_by_name, out);
}
