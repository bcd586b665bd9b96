#include "formats/file_choice.h"

#include "base/map.h"
#include "base/memory.h"
#include "base/numbers.h"
#include "base/text.h"
#include "formats/file_conflicts.h"
#include "formats/mosaic_source.h"
#include "formats/text_grid.h"
#include "formats/vrt_file.h"

#include <string.h>

/* At a lesser zoom a few tiles are wider than a world, so those only show where the others lie. */
enum { LEAST_SURROUNDING_ZOOM = 8 };

#define EACH_COUNTED(file, files)                                                                                      \
    for (surveyed_file * (file) = (files)->items; (file) < (files)->items + (files)->count; (file)++)                  \
        if (!(file)->passed_over)

status file_choice_check_joinable(const grid_source *first, const grid_source *second, fault *why) {
    if (!first->crs == !second->crs && mosaic_source_is_placed(first) && mosaic_source_is_placed(second))
        return grid_source_check_near(first, second, why);
    return FAIL(
        why, STATUS_INVALID,
        "%s has no place on the globe, so it cannot join the other files; leave it out, or place it with a mission",
        first->crs || !mosaic_source_is_placed(second) ? second->name : first->name);
}

static void pass_over_notes(file_survey *files) {
    EACH_COUNTED(file, files) {
        if (file->is_named || file_name_kind(file->path) != NAME_TABLE) continue;
        if (!ascii_grid_is_file(file->path) && !point_grid_is_file(file->path)) file->passed_over = "";
    }
}

/* A pattern that matches nothing else asks for them. */
static void pass_over_by_name(file_survey *files) {
    bool has_other = false;
    EACH_COUNTED(file, files) has_other |= !file_name_companion(file->shown);
    EACH_COUNTED(file, files) {
        if (!file->is_named && (has_other || file->is_unpacked)) file->passed_over = file_name_companion(file->shown);
    }
}

static status pass_over_parts_of(file_survey *files, const surveyed_file *vrt, fault *why) {
    SCOPED(path_list) parts = {0};
    TRY(vrt_file_list(vrt->path, &parts, why));
    EACH_COUNTED(file, files) {
        SCOPED_MEMORY char *path = path_absolute(file->path);
        for (size_t i = 0; i < parts.count && !file->is_named; i++) {
            if (strcmp(path, parts.items[i]) == 0) file->passed_over = "a part of a VRT";
        }
    }
    return STATUS_OK;
}

static bool has_described_sibling(const file_survey *files, const surveyed_file *of) {
    EACH_COUNTED(file, files) {
        if (file->is_described && file->name.series == of->name.series) return true;
    }
    return false;
}

/* The words of a folder that it shares with the heights say nothing. */
static bool is_named_as_companion(const file_survey *files, const surveyed_file *of) {
    EACH_COUNTED(file, files) {
        if (file->is_described && file_name_role_beside(of->shown, file->shown).companion) return true;
    }
    return file_name_role_beside(path_name(of->shown), "").companion;
}

/* NULL for a file that was meant as heights: passing over a damaged tile would leave a hole in the ground. */
static const char *excuse_failure(const file_survey *files, const surveyed_file *file, status failure,
                                  bool is_on_globe) {
    name_kind kind = file_name_kind(file->path);
    if (file->is_named || has_described_sibling(files, file)) return NULL;
    if (is_on_globe && (kind == NAME_PICTURE || kind == NAME_HEADERLESS))
        return "a picture without a place on the globe cannot join the other files";
    if (kind == NAME_FOREIGN_ARCHIVE) return "an archive that must be unpacked first";
    if (failure == STATUS_INVALID && file_survey_is_colour_picture(file)) return "a colour picture";
    if (is_named_as_companion(files, file)) return "no heights";
    return kind == NAME_TABLE || (kind == NAME_OTHER && failure == STATUS_UNSUPPORTED) ? "no elevation file" : NULL;
}

static status describe_all(file_survey *files, bool *is_on_globe, fault *why) {
    bool has_any = false;
    status *results = memory_alloc(files->count, sizeof *results), result = STATUS_OK;
    EACH_COUNTED(file, files) {
        results[file - files->items] = file_survey_describe(files, file, why);
        has_any |= file->is_described;
        *is_on_globe |= file->facts.crs && file->export != MARKED_EXPORT;
    }
    /* With nothing to read, the likeliest file tells why. */
    surveyed_file *failed = NULL;
    EACH_COUNTED(file, files) {
        if (file->is_described) continue;
        const char *excuse = excuse_failure(files, file, results[file - files->items], *is_on_globe);
        if (!excuse || (!has_any && (!failed || file_name_kind(failed->path) == NAME_TABLE))) failed = file;
        if (!excuse) break;
        file->passed_over = excuse;
    }
    if (failed) result = file_survey_describe(files, failed, why);
    free(results);
    return result;
}

/* A folder of nothing but exports is somebody's set of tiles. */
static void pass_over_exports(file_survey *files) {
    bool has_source = false;
    EACH_COUNTED(file, files) has_source |= file->export != MARKED_EXPORT;
    EACH_COUNTED(file, files) {
        if (has_source && file->export == MARKED_EXPORT) file->passed_over = "an export of Terrane's own";
    }
}

static void pass_over_placeless(file_survey *files) {
    EACH_COUNTED(file, files) {
        if (!file->is_named && !file->facts.crs && !file->is_placed)
            file->passed_over = "a picture without a place on the globe cannot join the other files";
    }
}

static uint64_t key_of(const surveyed_file *tile, int32_t zoom) {
    int32_t shift = tile->zoom - zoom;
    return (uint64_t)zoom << 56 | (uint64_t)(tile->tile[0] >> shift) << 28 | (uint64_t)(tile->tile[1] >> shift);
}

/* A lesser zoom stays only if it has tiles around the greater one's, which is then an inset. */
static void pass_over_zooms(file_survey *files) {
    map above_kept = {0};
    int32_t deepest = -1;
    EACH_COUNTED(file, files) deepest = MAX(deepest, file->zoom);
    for (int32_t zoom = deepest; zoom >= 0; zoom--) {
        bool is_kept = zoom == deepest;
        EACH_COUNTED(file, files) {
            if (file->zoom == zoom && zoom >= LEAST_SURROUNDING_ZOOM)
                is_kept |= !map_get(&above_kept, key_of(file, zoom));
        }
        EACH_COUNTED(file, files) {
            if (file->zoom != zoom) continue;
            if (!is_kept && !file->is_named) file->passed_over = "a lesser zoom of the same ground";
            for (int32_t lesser = 0; is_kept && lesser < zoom; lesser++)
                map_put(&above_kept, key_of(file, lesser), file);
        }
    }
    map_free(&above_kept, NULL);
}

static status check_some_are_left(const file_survey *files, fault *why) {
    const surveyed_file *told = files->items;
    for (const surveyed_file *file = files->items; file < files->items + files->count; file++) {
        if (!file->passed_over) return STATUS_OK;
        if (!*told->passed_over) told = file;
    }
    if (!*told->passed_over)
        return FAIL(why, STATUS_INVALID, "%s is not an elevation file, and none came with it", files->items->shown);
    return FAIL(why, STATUS_INVALID, "%s is %s, and no heights came with it; to read it all the same, name it in full",
                told->shown, told->passed_over);
}

status file_choice_make(file_survey *files, fault *why) {
    pass_over_notes(files);
    if (!files->request.is_mask) pass_over_by_name(files);
    EACH_COUNTED(file, files) {
        if (text_has_suffix(file->path, ".vrt")) TRY(pass_over_parts_of(files, file, why));
    }
    bool is_on_globe = false;
    TRY(describe_all(files, &is_on_globe, why));
    pass_over_exports(files);
    if (is_on_globe) pass_over_placeless(files);
    pass_over_zooms(files);
    TRY(file_conflicts_settle(files, why));
    return check_some_are_left(files, why);
}

/* Passing over a damaged tile would leave a hole in the photograph. */
static status describe_tiles(file_survey *files, fault *why) {
    status failure = STATUS_OK;
    bool has_any = false;
    EACH_COUNTED(file, files) {
        status result = file_survey_describe(files, file, why);
        if (result == STATUS_DAMAGED || (result != STATUS_OK && file->is_named)) return result;
        has_any |= file->is_described;
        if (result != STATUS_OK) failure = result;
    }
    if (!has_any) return failure ? failure : FAIL(why, STATUS_INVALID, "%s is no photograph", files->items->shown);
    EACH_COUNTED(file, files) {
        if (file->is_described) continue;
        if (has_described_sibling(files, file)) return file_survey_describe(files, file, why);
        file->passed_over = file_name_kind(file->path) == NAME_TABLE ? "" : "no photograph";
    }
    return STATUS_OK;
}

status file_choice_make_for_photo(file_survey *files, fault *why) {
    pass_over_by_name(files);
    EACH_COUNTED(file, files) {
        if (text_has_suffix(file->path, ".vrt")) TRY(pass_over_parts_of(files, file, why));
    }
    TRY(describe_tiles(files, why));
    bool has_colors = false, has_place = false;
    EACH_COUNTED(file, files) has_colors |= file->facts.content == GRID_OF_COLORS;
    EACH_COUNTED(file, files) {
        if (has_colors && !file->is_named && file->facts.content != GRID_OF_COLORS)
            file->passed_over = "a grey picture among coloured ones";
        else
            has_place |= file->is_placed;
    }
    if (has_place) pass_over_placeless(files);
    pass_over_zooms(files);
    EACH_COUNTED(file, files)
    files->request.photo_white = MAX(files->request.photo_white, (float)file->facts.info.high);
    return STATUS_OK;
}
