/* The part of source_reading.h that lays the photographs of a command line on its ground. */
#include "startup/source_reading.h"

#include "base/memory.h"
#include "base/text.h"
#include "compose/raster.h"
#include "formats/elevation_file.h"
#include "formats/elevation_inputs.h"
#include "formats/photo_file.h"
#include "mission/mission_defaults.h"
#include "terrain/raster_extent.h"

#include <assert.h>
#include <math.h>

/* Files whose pixels differ by less are tiles of one photograph. A finer one is an inset, and lies on top. */
#define SAME_SPACING_RATIO 1.5

typedef struct named_photo {
    const char *name;
    photo_facts facts;
    size_t order;
} named_photo;

static int compare_coarser_first(const void *a, const void *b) {
    const named_photo *first = a, *second = b;
    if (first->facts.is_placed != second->facts.is_placed) return first->facts.is_placed - second->facts.is_placed;
    if (first->facts.spacing_m != second->facts.spacing_m)
        return first->facts.spacing_m < second->facts.spacing_m ? 1 : -1;
    return first->order < second->order ? -1 : 1;
}

static area bounds_of(const object *placed) {
    field_value middle = object_value(placed, "position"), size = object_value(placed, "size");
    const double *at = middle.numbers, half[] = {size.numbers[0] / 2, size.numbers[1] / 2};
    return (area){at[0] - half[0], at[1] - half[1], at[0] + half[0], at[1] + half[1]};
}

static bool lies_on_land(const object *photo) {
    LIST_FOR_EACH (node, &photo->parent->children) {
        const object *land = node->item;
        if (land->kind == CLASS_TERRAIN_STAMP && area_overlaps(bounds_of(land), bounds_of(photo))) return true;
    }
    return false;
}

/* A survey without a .prj has coordinates, though the world keeps none. */
static bool find_land_centre(const source_reading *self, double centre[2]) {
    SCOPED(path_list) paths = {0};
    fault ignored;
    for (size_t i = 0; i < self->source.count; i++)
        elevation_file_find(".", self->source.paths[i], &paths, NULL, &ignored);
    elevation_file *file = NULL;
    bool is_found = paths.count && elevation_file_open(&paths, &(elevation_request){0}, &file, &ignored) == STATUS_OK &&
                    elevation_file_find_centre(file, &centre[0], &centre[1]);
    elevation_file_close(file);
    return is_found;
}

static bool place_by_coordinates(source_reading *self, object *photo, const raster_description *own) {
    double centre[2];
    if (!find_land_centre(self, centre)) return false;
    area pixels = raster_extent(own);
    double position[3] = {round(((pixels.x0 + pixels.x1) / 2 - centre[0]) * 1e6) / 1e6,
                          round(((pixels.y0 + pixels.y1) / 2 - centre[1]) * 1e6) / 1e6};
    if (!page_place_is_in_world(position[0], position[1])) return false;
    object_set_numbers(photo, "position", position, 3);
    object_set_numbers(photo, "size",
                       (double[]){own->info.width * own->spacing_x_m, own->info.height * own->spacing_y_m}, 2);
    return lies_on_land(photo);
}

/* As a ground map does, from the land's first sample to its last. A picture of as many pixels lies pixel on sample. */
static void stretch_over(source_reading *self, object *photo, const raster_info *own, const object *land,
                         const raster_info *under) {
    field_value position = object_value(land, "position"), size = object_value(land, "size");
    const int32_t samples[2] = {under->width, under->height}, pixels[2] = {own->width, own->height};
    for (int axis = 0; axis < 2; axis++) {
        double step = size.numbers[axis] / (samples[axis] - 1);
        if (samples[axis] % 2 == 0) position.numbers[axis] += axis ? step / 2 : -step / 2;
        if (pixels[axis] % samples[axis] == 0) size.numbers[axis] += step;
    }
    object_set_numbers(photo, "position", (double[]){position.numbers[0], position.numbers[1], 0}, 3);
    object_set_numbers(photo, "size", size.numbers, 2);
    source_draft_note(self->draft, "%s and %s share no map, so the photograph is stretched over the ground",
                      object_text(photo, "file"), object_text(land, "file"));
}

static status place(source_reading *self, object *photo, bool is_placed) {
    const object *land = mission_first(photo->owner, CLASS_TERRAIN_STAMP);
    SCOPED(buffer) storage = {0}, land_storage = {0};
    raster_description own = {0}, under = {.crs = ""};
    if (land) TRY(raster_describe(self->file, object_asset(land, "file"), &land_storage, &under, self->why));
    TRY(raster_describe(self->file, object_asset(photo, "file"), &storage, &own, self->why));
    bool shares_map = is_placed && *under.crs;
    if (land && !shares_map && !(is_placed && place_by_coordinates(self, photo, &own)))
        stretch_over(self, photo, &own.info, land, &under.info);
    TRY(derive_fields(&self->defaults, photo, true, self->why));
    if (land && !lies_on_land(photo))
        source_draft_note(self->draft,
                          "%s lies at %s, which is beside the ground; if that is wrong, check its projection",
                          object_text(photo, "file"), object_text(photo, "position"));
    return STATUS_OK;
}

static status add_photo(source_reading *self, const named_photo *first, size_t count) {
    SCOPED(path_list) paths = {0}, unseen = {0};
    for (size_t i = 0; i < count; i++) {
        SCOPED(path_list) own = {0};
        TRY(elevation_file_find(".", first[i].name, &own, NULL, self->why));
        elevation_inputs_list_unseen(first[i].name, &own, &unseen);
        for (size_t n = 0; n < own.count; n++) ARRAY_PUSH(&paths, memory_copy_text(own.items[n]));
    }
    for (size_t i = 0; i < unseen.count; i++) file_record_watch(&self->found, unseen.items[i]);
    assert(paths.count > 0);
    mission *objects = self->draft->read.objects;
    object *brushed = mission_top_layer(objects);
    object *photo = mission_add(objects, brushed->parent, 0, "TerrainPhoto", mission_free_name(objects, "Photo").text);
    mission_move(photo, brushed->parent, brushed);
    SCOPED(buffer) name = {0};
    buffer_print(&name, "%s", path_name(paths.items[0]));
    if (paths.count > 1) buffer_print(&name, " and %zu more", paths.count - 1);
    text_make_printable(object_set_field(photo, "file", buffer_text(&name))->text);
    TRY(source_import_field(self, photo, "file", &paths));
    return place(self, photo, first->facts.is_placed);
}

status source_add_photos(source_reading *self, world_source photos) {
    SCOPED_MEMORY named_photo *all = memory_alloc(photos.count, sizeof *all);
    for (size_t i = 0; i < photos.count; i++) {
        all[i] = (named_photo){photos.paths[i], .order = i};
        photo_file_is_one(all[i].name, true, &all[i].facts);
    }
    qsort(all, photos.count, sizeof *all, compare_coarser_first);
    for (size_t first = 0, end = 0; first < photos.count; first = end) {
        const photo_facts *own = &all[first].facts;
        while (++end < photos.count && all[end].facts.is_placed == own->is_placed &&
               own->spacing_m < SAME_SPACING_RATIO * all[end].facts.spacing_m) {
        }
        TRY(add_photo(self, all + first, end - first));
    }
    return STATUS_OK;
}
