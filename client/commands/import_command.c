/* `import map`: reads a vector map on this machine, and sends its objects as one edit. */
#include "commands/command.h"

#include "base/bounds.h"
#include "base/memory.h"
#include "base/numbers.h"
#include "base/path.h"
#include "base/text.h"
#include "formats/vector_map.h"
#include "mission/mis_writer.h"

#include <math.h>

#define WHOLE_WORLD ((area){-WORLD_EXTENT_M, -WORLD_EXTENT_M, WORLD_EXTENT_M, WORLD_EXTENT_M})
#define LEAST_AREA_M 5.0 /* a smaller one was surely meant in degrees */

typedef struct map_job {
    vector_map *source;
    buffer notes;
    terrane_id newest_before; /* the highest id when the edit was sent */
    object_label group_name;
} map_job;

static void release_job(call *self) {
    map_job *job = self->state;
    vector_map_close(job->source);
    buffer_free(&job->notes);
}

static class_id class_of(const call *self, terrane_id id) {
    return schema_find_class(terrane_get_object(self->client, id).class_name);
}

/* Holds all stamps, so that a large map is never sent whole. The server knows where they really have data. */
static area find_stamps(const call *self) {
    area all = AREA_NONE;
    for (terrane_id id = 0; (id = terrane_next_object(self->client, id));) {
        const object each = {.kind = class_of(self, id)};
        if (each.kind == CLASS_STAMP_GROUP || (object_is_stamp(&each) && each.kind != CLASS_TERRAIN_STAMP))
            return WHOLE_WORLD;
        if (each.kind != CLASS_TERRAIN_STAMP) continue;
        double middle[2] = {0}, size[2] = {0}, angle = 0;
        terrane_get_numbers(self->client, id, "position", middle, 2);
        terrane_get_numbers(self->client, id, "size", size, 2);
        terrane_get_numbers(self->client, id, "angle", &angle, 1);
        if (angle != 0) size[0] = size[1] = hypot(size[0], size[1]);
        double x = size[0] * 0.6, y = size[1] * 0.6; /* the middle sample may lie off centre */
        all = area_union(all, (area){middle[0] - x, middle[1] - y, middle[0] + x, middle[1] + y});
    }
    return all.x0 <= all.x1 ? all : WHOLE_WORLD;
}

static status read_region(call *self, area *out) {
    *out = find_stamps(self);
    if (self->count == 1) return STATUS_OK;
    if (self->count != 5) return call_misuse(self);
    area given;
    TRY(call_place(self, 1, &given.x0, &given.y0));
    TRY(call_place(self, 3, &given.x1, &given.y1));
    if (given.x0 == given.x1 || given.y0 == given.y1)
        return FAIL(&self->why, STATUS_INVALID, "the area is empty; give two opposite corners");
    *out = (area){MIN(given.x0, given.x1), MIN(given.y0, given.y1), MAX(given.x0, given.x1), MAX(given.y0, given.y1)};
    if (MAX(out->x1 - out->x0, out->y1 - out->y0) < LEAST_AREA_M)
        return FAIL(&self->why, STATUS_INVALID,
                    "the area is only %.3g by %.3g m, since X0 Y0 X1 Y1 are metres in the world, not degrees; `locate "
                    "LAT LON` gives the X and Y of each corner",
                    out->x1 - out->x0, out->y1 - out->y0);
    return STATUS_OK;
}

static status read_kind(call *self, const map_kind_row **out) {
    const char *word = call_option(self, "as");
    for (const map_kind_row *each = map_kind_rows; word && each < map_kind_rows + MAP_KIND_COUNT; each++) {
        if (text_same(word, each->word) || text_same(word, each->plural)) *out = each;
    }
    if (!word || *out) return STATUS_OK;
    return FAIL(&self->why, STATUS_INVALID, "as is \"%.80s\"; expected road, river, lake, wood or building", word);
}

/* An answer after a break does not name the object. */
static terrane_id find_group(const call *self) {
    const map_job *job = self->state;
    for (terrane_id id = 0; !self->made && (id = terrane_next_object(self->client, id));) {
        terrane_object each = terrane_get_object(self->client, id);
        if (id > job->newest_before && text_contains(each.name, job->group_name.text)) return id;
    }
    return self->made;
}

static bool lies_in(const call *self, terrane_id id, terrane_id group) {
    while (id && id != group) id = terrane_get_object(self->client, id).parent;
    return id != 0;
}

static status reply_counts(call *self) {
    map_job *job = self->state;
    TRY(call_sync(self));
    terrane_id group = find_group(self);
    uint64_t counts[CLASS_COUNT] = {0};
    for (terrane_id id = group; id && lies_in(self, id, group); id = terrane_next_object(self->client, id))
        counts[class_of(self, id)]++;
    for (const map_kind_row *each = map_kind_rows; each < map_kind_rows + MAP_KIND_COUNT; each++)
        call_reply_count(self, each->plural, counts[each->made]);
    call_reply(self, "group", json_string(group ? terrane_get_object(self->client, group).name : ""));
    call_note_lines(self, buffer_text(&job->notes));
    return STATUS_OK;
}

static status send_objects(call *self) {
    map_job *job = self->state;
    mission *made = NULL;
    TRY(vector_map_finish(job->source, &made, &job->notes, &self->why));
    SCOPED(buffer) text = {0};
    mis_write(made, &text);
    job->group_name = object_get_label(list_first(&made->top.children));
    mission_destroy(made);
    for (terrane_id id = 0; (id = terrane_next_object(self->client, id));)
        job->newest_before = MAX(job->newest_before, id);
    return call_edit(self, terrane_import_map(self->client, buffer_text(&text), &self->error), reply_counts);
}

static status read_features(call *self) {
    map_job *job = self->state;
    double done = 0;
    status result;
    while ((result = vector_map_advance(job->source, &done, &self->why)) == STATUS_OK) {
        call_show_progress(self, "reading", path_name(self->arguments[0]), done);
        TRY(call_yield(self));
    }
    return result == STATUS_ENOUGH ? call_then(self, send_objects) : result;
}

status command_import_map(call *self) {
    TRY(call_sync(self));
    terrane_id ground = terrane_find_object(self->client, "Ground");
    vector_map_desc desc = {self->arguments[0], terrane_get_field(self->client, ground, "crs", NULL),
                            .own_crs = call_option(self, "crs")};
    terrane_get_numbers(self->client, ground, "geoOrigin", desc.origin, 2);
    TRY(read_region(self, &desc.region));
    TRY(read_kind(self, &desc.only));
    map_job *job = call_keep(self, sizeof *job, release_job);
    TRY(vector_map_open(&desc, &job->source, &self->why));
    return call_then(self, read_features);
}
