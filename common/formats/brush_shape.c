#include "formats/brush_shape.h"

#include "base/file.h"
#include "base/memory.h"
#include "base/numbers.h"
#include "formats/file_choice.h"

typedef struct cell {
    double sum, count, present;
} cell;

/* Each pixel counts towards the one sample that it lies in. Leaves the range of the pixels in the source's info. */
static status add_up(grid_source *picture, int side, cell *cells, fault *why) {
    raster_info *info = &picture->info;
    SCOPED_MEMORY float *row = memory_alloc((size_t)info->width, sizeof *row);
    info->low = INFINITY, info->high = -INFINITY;
    for (int32_t y = 0; y < info->height; y++) {
        TRY(picture->read(picture, (rect){0, y, info->width, y + 1}, row, why));
        raster_widen_range(info, row);
        for (int32_t x = 0; x < info->width; x++) {
            cell *at = &cells[y * side / info->height * side + x * side / info->width];
            at->count++;
            if (!isnan(row[x])) at->sum += row[x], at->present++;
        }
    }
    return STATUS_OK;
}

/* Heights in metres have no white, so they run from their lowest to their highest. */
static void find_levels(const raster_info *info, const cell *cells, brush_shape *out) {
    bool has_white = raster_holds_fractions(info) || !(info->low < info->high);
    double black = has_white ? 0 : info->low, scale = has_white ? info->scale : 1 / (info->high - info->low);
    for (int i = 0; i < out->side * out->side; i++) {
        double level = (cells[i].sum - black * cells[i].present) * scale / cells[i].count;
        out->levels[i] = (uint8_t)round_to_int32(UINT8_MAX * clamp(level, 0, 1));
    }
}

static status read_picture(const char *path, brush_shape *out, fault *why) {
    grid_source *picture = NULL;
    TRY(grid_source_open_file(path, &(elevation_request){.is_mask = true}, &picture, why));
    out->side = MIN(MIN(picture->info.width, picture->info.height), BRUSH_SHAPE_MAX_SIDE);
    SCOPED_MEMORY cell *cells = memory_alloc((size_t)out->side * (size_t)out->side, sizeof *cells);
    status result = add_up(picture, out->side, cells, why);
    if (result == STATUS_OK) find_levels(&picture->info, cells, out);
    grid_source_close(picture);
    return result;
}

static status read_packed(file_survey *files, const char *path, brush_shape *out, fault *why) {
    TRY(file_survey_add(files, &(path_list){.items = (char *[]){(char *)path}, .count = 1}, true, why));
    TRY(file_choice_make(files, why));
    const surveyed_file *chosen = NULL;
    for (const surveyed_file *each = files->items; each < files->items + files->count; each++) {
        if (each->passed_over) continue;
        if (chosen) return FAIL(why, STATUS_INVALID, "%s holds several pictures; unpack the one that you want", path);
        chosen = each;
    }
    return chosen ? read_picture(chosen->path, out, why) : FAIL(why, STATUS_INVALID, "%s holds no picture", path);
}

status brush_shape_read(const char *path, brush_shape *out, fault *why) {
    TRY(file_check_readable(path, why));
    if (!archive_is_one(path)) return read_picture(path, out, why);
    SCOPED(file_survey) files = {.request.is_mask = true};
    status result = read_packed(&files, path, out, why);
    if (result != STATUS_OK) archive_name_members(why->text);
    return result;
}
