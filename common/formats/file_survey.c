#include "formats/file_survey.h"

#include "base/bounds.h"
#include "base/file.h"
#include "base/memory.h"
#include "base/name_pattern.h"
#include "base/numbers.h"
#include "base/text.h"
#include "formats/export_mark.h"
#include "formats/gdal_access.h"
#include "formats/mosaic_source.h"
#include "formats/web_tiles.h"

#include <string.h>

enum { HEADER_BYTES = 2048, EXPORT_BLOCK_SIDE = 256 };

struct survey_map {
    OGRSpatialReferenceH crs;
    OGRCoordinateTransformationH to_first; /* NULL for the first */
    double longitude;                      /* of a map in degrees: all its boxes lie within half a turn of this */
};

static void add_file(file_survey *self, const char *path, bool is_named, bool is_unpacked) {
    char *shown = memory_copy_text(path);
    archive_name_members(shown);
    ARRAY_PUSH(self, (surveyed_file){memory_copy_text(path), shown, self->origins, is_named, is_unpacked,
                                     file_name_take_apart(shown), .zoom = -1});
}

/* A pattern may leave out the folders that lead to a member, and a folder stands for all within it. */
static bool is_asked_for(const char *member, const char *pattern) {
    SCOPED_MEMORY char *shown = memory_copy_text(member);
    archive_name_members(shown);
    const char *inside = archive_find_member(shown), *name = inside ? inside - 1 : shown;
    SCOPED(buffer) wanted = {0};
    buffer_print(&wanted, "*/%s", pattern);
    bool is_asked = text_has_suffix(name, buffer_text(&wanted) + 1) || name_pattern_matches(buffer_text(&wanted), name);
    buffer_print(&wanted, text_has_suffix(pattern, "/") ? "*" : "/*");
    is_asked |= name_pattern_matches(buffer_text(&wanted), name);
    return is_asked;
}

static status add_archive(file_survey *self, const char *path, const char *pattern, bool is_named, fault *why) {
    path_list members = {0}, asked = {0};
    status result = archive_unpack(&self->archives, path, &members, why);
    for (size_t i = 0; i < members.count; i++) {
        if (file_name_kind(members.items[i]) != NAME_SIDE && (!pattern || is_asked_for(members.items[i], pattern)))
            ARRAY_PUSH(&asked, members.items[i]);
    }
    bool is_one_file = asked.count == 1 && (pattern || members.count == 1);
    for (size_t i = 0; i < asked.count; i++) add_file(self, asked.items[i], is_named && is_one_file, !pattern);
    if (result == STATUS_OK && is_named && !asked.count)
        result = FAIL(why, STATUS_INVALID, "%s holds no elevation file%s%s", path, pattern ? " named " : "",
                      pattern ? pattern : "");
    free(asked.items);
    path_list_free(&members);
    return result;
}

static status add_path(file_survey *self, const char *path, bool is_named, fault *why) {
    const char *member = file_exists(path) ? NULL : archive_find_member(path);
    if (!member && !archive_is_one(path)) return add_file(self, path, is_named, false), STATUS_OK;
    SCOPED_MEMORY char *archive = memory_copy_text(path);
    if (member) archive[member - path - 1] = 0;
    return add_archive(self, archive, member, is_named, why);
}

status file_survey_add(file_survey *self, const path_list *paths, bool are_named, fault *why) {
    self->origins++;
    for (size_t i = 0; i < paths->count; i++) {
        TRY(add_path(self, paths->items[i], are_named, why));
        if (self->count > MOSAIC_MAX_FILES)
            return FAIL(why, STATUS_LIMIT, "%s brings the files to more than %d", paths->items[i], MOSAIC_MAX_FILES);
    }
    return self->count ? STATUS_OK : FAIL(why, STATUS_INVALID, "%s holds no elevation file", paths->items[0]);
}

void file_survey_free(file_survey *self) {
    for (size_t i = 0; i < self->count; i++) free(self->items[i].path), free(self->items[i].shown);
    for (size_t i = 0; i < self->maps.count; i++) {
        OCTDestroyCoordinateTransformation(self->maps.items[i].to_first);
        OSRDestroySpatialReference(self->maps.items[i].crs);
    }
    free(self->items), free(self->maps.items);
    unpacker_free(&self->archives);
    *self = (file_survey){0};
}

static bool has_item(GDALMajorObjectH holder, const char *domain, const char *key, const char *value) {
    const char *found = GDALGetMetadataItem(holder, key, domain);
    return found && strcmp(found, value) == 0;
}

/* Version 1.0 left no mark, but few other tools write a TIFF in just its way. */
static export_sign find_sign_in_tiff(const char *path) {
    GDALDatasetH dataset =
        GDALOpenEx(path, GDAL_OF_RASTER | GDAL_OF_READONLY, (const char *const[]){"GTiff", NULL}, NULL, NULL);
    if (!dataset) return NO_EXPORT;
    GDALRasterBandH band = GDALGetRasterBand(dataset, 1);
    int block_width, block_height;
    GDALGetBlockSize(band, &block_width, &block_height);
    bool is_alike = block_width == EXPORT_BLOCK_SIDE && block_height == EXPORT_BLOCK_SIDE &&
                    has_item(dataset, "IMAGE_STRUCTURE", "COMPRESSION", "DEFLATE") &&
                    has_item(dataset, "IMAGE_STRUCTURE", "PREDICTOR", "3") &&
                    isnan(GDALGetRasterNoDataValue(band, NULL)) && strcmp(GDALGetRasterUnitType(band), "metre") == 0 &&
                    !GDALGetOverviewCount(band);
    export_sign sign = has_item(dataset, NULL, "TIFFTAG_SOFTWARE", EXPORT_MARK) ? MARKED_EXPORT
                       : is_alike                                               ? MAYBE_EXPORT
                                                                                : NO_EXPORT;
    GDALClose(dataset);
    return sign;
}

static export_sign find_sign(const surveyed_file *file) {
    if (strcmp(file->facts.format, "GTiff") == 0) return find_sign_in_tiff(file->path);
    SCOPED(buffer) start = {0};
    file_read_start(file->path, HEADER_BYTES, &start, &(fault){{0}});
    for (size_t i = 0; i < start.size; i++) start.data[i] = start.data[i] ? start.data[i] : ' ';
    bool is_marked = strstr(buffer_text(&start), EXPORT_MARK) || strstr(buffer_text(&start), PNG_NOTE_KEY);
    return is_marked ? MARKED_EXPORT : NO_EXPORT;
}

static const struct survey_map *find_map(file_survey *self, const grid_source *source) {
    for (size_t i = 0; i < self->maps.count; i++) {
        if (OSRIsSame(self->maps.items[i].crs, source->crs)) return &self->maps.items[i];
    }
    struct survey_map added = {OSRClone(source->crs), .longitude = source->west};
    if (self->maps.count) added.to_first = OCTNewCoordinateTransformation(added.crs, self->maps.items[0].crs);
    ARRAY_PUSH(&self->maps, added);
    return &self->maps.items[self->maps.count - 1];
}

static area wrapped(area box, const struct survey_map *on) {
    if (!OSRIsGeographic(on->crs)) return box;
    double west = on->longitude + remainder(box.x0 - on->longitude, 360);
    return (area){west, box.y0, west + box.x1 - box.x0 + (box.x1 < box.x0 ? 360 : 0), box.y1};
}

static void find_boxes(file_survey *self, surveyed_file *file) {
    grid_source *facts = &file->facts;
    double west = facts->west - facts->step_x / 2, north = facts->north + facts->step_y / 2;
    area box = {west, north - facts->info.height * facts->step_y, west + facts->info.width * facts->step_x, north};
    file->box = file->common_box = box;
    if (!facts->crs) return;
    const struct survey_map *own = find_map(self, facts);
    facts->crs = own->crs;
    file->box = wrapped(box, own);
    area *common = &file->common_box;
    if (own != self->maps.items &&
        !(own->to_first && OCTTransformBounds(own->to_first, box.x0, box.y0, box.x1, box.y1, &common->x0, &common->y0,
                                              &common->x1, &common->y1, 2)))
        *common = area_at(NAN, NAN);
    *common = wrapped(*common, self->maps.items);
}

status file_survey_describe(file_survey *self, surveyed_file *file, fault *why) {
    grid_source *source = NULL;
    TRY(mosaic_source_open_piece(file->path, &self->request, &source, why));
    file->is_described = true;
    file->is_placed = mosaic_source_is_placed(source);
    file->facts = *source;
    file->facts.name = file->shown;
    file->facts.read = NULL, file->facts.release = NULL, file->facts.inner = NULL, file->facts.notes = (buffer){0};
    find_boxes(self, file);
    web_tile tile;
    if (web_tile_identify(source, &tile)) file->zoom = tile.zoom, file->tile[0] = tile.x, file->tile[1] = tile.y;
    grid_source_close(source);
    file->export = file->is_named ? NO_EXPORT : find_sign(file);
    return STATUS_OK;
}

bool file_survey_is_colour_picture(const surveyed_file *file) {
    grid_source *source = NULL;
    mosaic_source_open_piece(file->path, &(elevation_request){.encoding = ENCODING_RED}, &source, &(fault){{0}});
    bool opens = source && file_name_kind(file->path) != NAME_HEADERLESS;
    grid_source_close(source);
    return opens;
}

double file_survey_overlap(const surveyed_file *covered, const surveyed_file *other, double margin) {
    if (!covered->facts.crs != !other->facts.crs) return 0;
    bool share_map = covered->facts.crs == other->facts.crs;
    area a = share_map ? covered->box : covered->common_box, b = share_map ? other->box : other->common_box;
    double grow_x = margin > 0 ? margin * (b.x1 - b.x0) / other->facts.info.width : 0,
           grow_y = margin > 0 ? margin * (b.y1 - b.y0) / other->facts.info.height : 0;
    b = (area){b.x0 - grow_x, b.y0 - grow_y, b.x1 + grow_x, b.y1 + grow_y};
    if (!area_overlaps(a, b)) return 0;
    return (MIN(a.x1, b.x1) - MAX(a.x0, b.x0)) / (a.x1 - a.x0) * (MIN(a.y1, b.y1) - MAX(a.y0, b.y0)) / (a.y1 - a.y0);
}

void file_survey_list_passed(const file_survey *self, path_list *out) {
    SCOPED_MEMORY bool *is_told = memory_alloc(self->count, sizeof *is_told);
    for (size_t i = 0; i < self->count; i++) {
        const char *reason = self->items[i].passed_over;
        if (!reason || !*reason || is_told[i]) continue;
        size_t more = 0;
        for (size_t n = i + 1; n < self->count; n++) {
            if (self->items[n].passed_over && strcmp(self->items[n].passed_over, reason) == 0)
                is_told[n] = true, more++;
        }
        buffer note = {0};
        text_append_printable(&note, "passed over %s", self->items[i].shown);
        if (more) buffer_print(&note, " and %zu more", more);
        buffer_print(&note, ": %s", reason);
        ARRAY_PUSH(out, buffer_text(&note));
    }
}
