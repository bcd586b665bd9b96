#include "startup/source_reading.h"

#include "base/bounds.h"
#include "base/file.h"
#include "base/memory.h"
#include "base/text.h"
#include "formats/elevation_file.h"
#include "formats/photo_file.h"
#include "formats/vector_map.h"
#include "history/first_state.h"
#include "startup/ground_spacing.h"
#include "startup/legacy_ground.h"
#include "startup/stamp_names.h"

#include <inttypes.h>
#include <string.h>

extern const char embedded_demo_mis[];

/* Alone, only a picture with a place is a photograph. Any other was more likely meant as a heightmap. */
static bool is_photo(const char *path, bool is_alone) {
    photo_facts facts;
    return photo_file_is_one(path, !is_alone, &facts) && (facts.is_placed || !is_alone);
}

static bool is_map(const char *path, bool is_alone) {
    (void)is_alone;
    return vector_map_is_one(path);
}

/* What a path may be, in the order of reading. It is heights unless another row claims it. */
static const struct {
    bool (*claims)(const char *path, bool is_alone);
    status (*add)(source_reading *reading, world_source own);
} sorts[] = {{NULL, NULL}, {is_map, source_add_maps}, {is_photo, source_add_photos}};

enum { SORT_COUNT = COUNT_OF(sorts) };

/* Returns all paths, sort after sort, for the caller to free. `parts` point into those. */
static const char **sort_paths(world_source self, world_source parts[SORT_COUNT]) {
    const char **sorted = memory_alloc(self.count, sizeof *sorted), **next = sorted;
    SCOPED_MEMORY size_t *found = memory_alloc(self.count, sizeof *found);
    for (size_t i = 0; i < self.count; i++) {
        for (size_t sort = 1; sort < SORT_COUNT && !found[i]; sort++)
            found[i] = sorts[sort].claims(self.paths[i], self.count == 1) ? sort : 0;
    }
    for (size_t sort = 0; sort < SORT_COUNT; sort++) {
        parts[sort] = (world_source){next, 0};
        for (size_t i = 0; i < self.count; i++) {
            if (found[i] == sort) *next++ = self.paths[i], parts[sort].count++;
        }
    }
    return sorted;
}

world_source world_source_sort(world_source self) {
    if (self.count > 1) return (world_source){sort_paths(self, (world_source[SORT_COUNT]){{0}}), self.count};
    const char **same = memory_alloc(1, sizeof *same);
    if (self.count) *same = *self.paths;
    return (world_source){same, self.count};
}

static bool is_mission(world_source self) {
    return !self.count || text_has_suffix(self.paths[0], ".mis");
}

static bool is_one_file(world_source self) {
    return self.count == 1 && file_exists(self.paths[0]) && !file_is_folder(self.paths[0]);
}

static status find_files(world_source self, path_list *out, fault *why) {
    for (size_t i = 0; i < self.count; i++) {
        if (self.count > 1 && (text_has_suffix(self.paths[i], ".mis") || text_has_suffix(self.paths[i], ".world"))) {
            return FAIL(why, STATUS_INVALID,
                        "%s must be the only SOURCE; only elevation files, maps and photographs go together",
                        self.paths[i]);
        }
        TRY(elevation_file_find(".", self.paths[i], out, NULL, why));
    }
    return STATUS_OK;
}

status world_source_check(world_source self, fault *why) {
    SCOPED(path_list) files = {0};
    return find_files(self, &files, why);
}

static void append_own_state(world_source self, buffer *out) {
    buffer_print(out, READING_MARK);
    if (!self.count) buffer_print(out, "%" PRIx64 "\n", text_hash(embedded_demo_mis));
    for (size_t i = 0; i < self.count; i++) file_record_append_state(self.paths[i], out);
}

void world_source_append_state(world_source self, const path_list *watched, buffer *out) {
    append_own_state(self, out);
    for (size_t i = 0; i < watched->count; i++) file_record_append_state(watched->items[i], out);
}

static status read_files(world_source self, source_reading *reading) {
    world_source parts[SORT_COUNT];
    TRY(world_source_check(self, reading->why));
    SCOPED_MEMORY const char **sorted = sort_paths(self, parts);
    (void)sorted; /* which the parts point into */
    SCOPED(path_list) paths = {0};
    TRY(find_files(reading->source = parts[0], &paths, reading->why));
    TRY(legacy_ground_settle_source(reading, paths.count, source_read_elevation(reading, &paths)));
    for (size_t sort = 1; sort < SORT_COUNT; sort++) {
        if (parts[sort].count) TRY(sorts[sort].add(reading, parts[sort]));
    }
    return STATUS_OK;
}

/* The demo is also installed as a file, which an upgrade replaces. */
static status read_mission(source_reading *reading, bytes text) {
    if (bytes_equal(text, bytes_of_text(embedded_demo_mis)) && legacy_ground_keeps_demo(reading)) return STATUS_OK;
    return source_read_mission(reading, text);
}

static status read_objects(world_source self, source_reading *reading) {
    if (!self.count) return read_mission(reading, bytes_of_text(embedded_demo_mis));
    if (is_mission(self)) {
        SCOPED(buffer) text = {0};
        TRY(file_read(self.paths[0], MISSION_MAX_BYTES, &text, reading->why));
        return read_mission(reading, buffer_bytes(&text));
    }
    status result = read_files(self, reading);
    reading->source = self;
    return result;
}

/* It may hold blocks that the last reading lacks, and that the world has always had unturned. */
static bool is_own_export_of_1_0(const source_reading *self) {
    const mission *read = self->draft->read.objects;
    return self->follows_1_0 && !self->draft->upgrades &&
           strcmp(version_text(read), version_text(self->draft->earlier.objects)) != 0;
}

status world_source_read(world_source self, store *file, source_draft *out, fault *why) {
    status result = baseline_load(file, LAST_READING, &out->earlier, why);
    if (result != STATUS_NOT_FOUND) TRY(result);
    source_reading reading = {
        file, out, .defaults.file = file, .name = self.count ? self.paths[0] : "the demo", .why = why, .source = self};
    reading.folder = path_folder(reading.name);
    file_record_read(buffer_bytes(&out->earlier.record), &reading.known);
    reading.follows_1_0 =
        out->earlier.objects && strncmp(buffer_text(&reading.known.state), READING_MARK, strlen(READING_MARK)) != 0;
    append_own_state(self, &reading.found.state);
    result = read_objects(self, &reading);
    file_record_write(&reading.found, &out->read.record);
    if (result == STATUS_OK && out->earlier.objects && !is_mission(self))
        result = stamp_names_keep(file, out, is_one_file(self), why);
    if (result == STATUS_OK && !is_own_export_of_1_0(&reading)) {
        legacy_ground_turn_blocks(&reading);
        if (is_mission(self)) legacy_ground_join_tiles(&reading);
    }
    if (result == STATUS_OK) result = ground_spacing_choose(&reading);
    file_record_free(&reading.known);
    file_record_free(&reading.found);
    map_free(&reading.missing, NULL);
    free(reading.folder);
    return result;
}

status world_source_build(world_source self, store *file, fault *why) {
    SCOPED(source_draft) draft = {0};
    TRY(world_source_read(self, file, &draft, why));
    return first_state_save(file, &draft.read, why);
}
