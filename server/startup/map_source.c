/* The part of source_reading.h that lays vector maps on a world of elevation files. */
#include "startup/source_reading.h"

#include "base/bounds.h"
#include "base/file.h"
#include "base/log.h"
#include "base/memory.h"
#include "base/path.h"
#include "base/progress.h"
#include "base/signals.h"
#include "base/text.h"
#include "compose/survey_cover.h"
#include "formats/vector_map.h"
#include "history/map_import.h"
#include "mission/mission_defaults.h"

#include <string.h>

static status read_features(vector_map *source, const char *path, fault *why) {
    progress shown = progress_begin("reading", path_name(path));
    status result = STATUS_OK;
    for (double done = 0; result == STATUS_OK; progress_update(&shown, done)) {
        result = signals_stop_requested() ? FAIL(why, STATUS_STOPPED, "stopped while reading %s", path)
                                          : vector_map_advance(source, &done, why);
    }
    progress_end(&shown);
    return result == STATUS_ENOUGH ? STATUS_OK : result;
}

static status read_map(source_reading *self, const world *bare, const char *path, mission **out, buffer *notes) {
    const object *ground = self->defaults.ground;
    field_value origin = object_value(ground, "geoOrigin");
    SCOPED(survey_cover) data = survey_cover_begin(&bare->now);
    vector_map_desc desc = {
        path, object_text(ground, "crs"), {origin.numbers[0], origin.numbers[1]}, .region = data.bounds};
    vector_map *source = NULL;
    TRY(vector_map_open(&desc, &source, self->why));
    status result = read_features(source, path, self->why);
    if (result == STATUS_OK) result = vector_map_finish(source, out, notes, self->why);
    vector_map_close(source);
    return result;
}

static void report(source_reading *self, const char *path, const object *group, const char *notes) {
    size_t counts[CLASS_COUNT] = {0};
    for (const object *each = group; each; each = mission_next_within(group, each)) counts[each->kind]++;
    SCOPED(buffer) line = {0};
    for (const map_kind_row *each = map_kind_rows; each < map_kind_rows + MAP_KIND_COUNT; each++) {
        size_t count = counts[each->made];
        buffer_print(&line, "%s%zu %s", line.size ? ", " : "", count, count == 1 ? each->word : each->plural);
    }
    log_line(LOG_INFO, "%s: %s", path_name(path), buffer_text(&line));
    for (const char *end; (end = strchr(notes, '\n')); notes = end + 1) {
        log_line(LOG_INFO, "%s: %.*s", path_name(path), (int)(end - notes), notes);
        if (self->draft->notes.size < VALUE_MAX_BYTES / 2)
            buffer_print(&self->draft->notes, "%s: %.*s\n", path_name(path), (int)(end - notes), notes);
    }
}

static void watch_side_files(source_reading *self, const char *path) {
    static const char *const suffixes[] = {".dbf", ".prj", ".cpg"};
    for (size_t i = 0; i < COUNT_OF(suffixes) && text_has_suffix(path, ".shp"); i++) {
        SCOPED(buffer) side = {0};
        buffer_print(&side, "%.*s%s", (int)(strlen(path) - strlen(".shp")), path, suffixes[i]);
        file_record_watch(&self->found, buffer_text(&side));
    }
}

static status add_map(source_reading *self, world *bare, const char *path) {
    watch_side_files(self, path);
    TRY(layer_stack_build(bare->now.objects, bare->now.blocks, NULL, &bare->now.stack, self->why));
    mission *drawn = NULL;
    SCOPED(buffer) notes = {0};
    TRY(read_map(self, bare, path, &drawn, &notes));
    object *parent = self->defaults.ground->parent, *brushed = mission_top_layer(parent->owner);
    status result = map_import_into(bare, drawn, parent, &notes, self->why);
    mission_destroy(drawn);
    if (result != STATUS_OK) {
        fault_prefix(self->why, "%s: ", path);
        return result;
    }
    object *group = parent->children.last->item;
    mission_move(group, brushed->parent, brushed); /* so that the shores of its lakes can be sculpted */
    report(self, path, group, buffer_text(&notes));
    return STATUS_OK;
}

/* A shell makes `roads.*` into all the parts of a Shapefile. */
static bool comes_with_another(world_source maps, size_t index) {
    SCOPED_MEMORY char *shapes = vector_map_find_shapes(maps.paths[index]);
    for (size_t i = 0; shapes && i < maps.count; i++) {
        if (file_is_same(shapes, maps.paths[i])) return true;
    }
    return false;
}

/* Each is fitted to the ground as the files give it, so a reload finds a change only where a file has one. */
status source_add_maps(source_reading *self, world_source maps) {
    if (!self->source.count)
        return FAIL(self->why, STATUS_INVALID,
                    "%s is a vector map, which has no heights; name an elevation file with it", maps.paths[0]);
    status result = STATUS_OK;
    for (size_t i = 0; i < maps.count && result == STATUS_OK; i++) {
        if (comes_with_another(maps, i)) continue;
        world *bare = world_fork(NULL);
        bare->own_blocks = block_cache_create(self->file, BLOCK_CACHE_BYTES);
        object_tree *tree = object_tree_create(mission_copy(self->draft->read.objects));
        bare->now = (snapshot){self->file, bare->own_blocks, .objects = tree->objects, tree,
                               .strokes = brushwork_open(self->file)};
        result = add_map(self, bare, maps.paths[i]);
        world_close(bare);
    }
    return result;
}
