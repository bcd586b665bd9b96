#include "history/effect.h"

#include "base/bounds.h"
#include "base/memory.h"

#include <string.h>

enum { MAX_SIDE = (2 * BRUSH_MAX_RADIUS_MM + RAMP_MAX_SPAN_MM) / 1000 + 2 + 2 * BRUSH_FINE_REACH };

static grid grid_of(rect whole, rect part, int32_t *values) {
    return (grid){values + rect_index(whole, part.x0, part.y0), (size_t)(part.x1 - part.x0),
                  (size_t)(part.y1 - part.y0), (size_t)(whole.x1 - whole.x0)};
}

static bool is_blank(const int32_t *values, rect samples) {
    int32_t any = 0;
    for (size_t i = 0; i < rect_count(samples); i++) any |= values[i];
    return !any;
}

static void write_rect(buffer *out, rect samples) {
    const int32_t numbers[] = {samples.x0, samples.y0, samples.x1 - samples.x0, samples.y1 - samples.y0};
    for (size_t i = 0; i < COUNT_OF(numbers); i++) wire_write_signed(out, numbers[i]);
}

/* The grids span `whole`, of which `samples` are written. */
static void write_grids(buffer *out, grid_codec *codec, uint64_t sheet, rect whole, rect samples,
                        int32_t *const grids[2]) {
    wire_write_unsigned(out, (uint32_t)sheet);
    wire_write_unsigned(out, sheet >> 32);
    write_rect(out, samples);
    SCOPED(buffer) packed = {0};
    for (int i = 0; i < 2; i++) {
        packed.size = 0;
        if (grids[i]) grid_encode(codec, grid_of(whole, samples, grids[i]), &packed);
        wire_write_blob(out, buffer_bytes(&packed));
    }
}

void effect_write_stroke(buffer *out, grid_codec *codec, uint64_t sheet, rect samples, int32_t *differences,
                         int32_t *results) {
    if (is_blank(differences, samples)) return;
    wire_write_unsigned(out, EFFECT_STROKE);
    write_grids(out, codec, sheet, samples, samples, (int32_t *[]){differences, results});
}

void effect_write_dab(buffer *out, uint32_t layer_id, const brush_dab *dab) {
    wire_write_unsigned(out, EFFECT_DAB);
    wire_write_unsigned(out, layer_id);
    brush_dab_write(out, dab);
}

area effect_ground(const effect *self) {
    double spacing = page_spacing_m(plane_level(self->plane_index));
    area own = area_of_rect(self->samples);
    return (area){own.x0 * spacing, own.y0 * spacing, own.x1 * spacing, own.y1 * spacing};
}

rect effect_place(const effect *self) {
    return plane_level(self->plane_index) ? page_samples_spanning(0, effect_ground(self)) : self->samples;
}

rect effect_write_heights(buffer *out, grid_codec *codec, uint64_t edit, uint64_t sheet, rect whole,
                          int32_t *differences) {
    rect changed = {0};
    for (int32_t y = whole.y0; y < whole.y1; y++) {
        int32_t first = whole.x0, end = whole.x1;
        while (first < end && !differences[rect_index(whole, first, y)]) first++;
        while (first < end && !differences[rect_index(whole, end - 1, y)]) end--;
        changed = rect_union((rect){first, y, end, y + 1}, changed);
    }
    if (rect_is_empty(changed)) return changed;
    wire_write_unsigned(out, edit ? EFFECT_CORRECTION : EFFECT_STROKE);
    if (edit) wire_write_unsigned(out, edit);
    write_grids(out, codec, sheet, whole, changed, (int32_t *[]){differences, NULL});
    return effect_place(&(effect){.plane_index = plane_of_sheet(sheet), .samples = changed});
}

void effect_write_switch(buffer *out, const effect *made) {
    wire_write_unsigned(out, EFFECT_SWITCH);
    wire_write_unsigned(out, made->edit);
    wire_write_signed(out, made->weight);
    wire_write_unsigned(out, made->switches_objects);
    write_rect(out, made->samples);
}

void effect_add_to_witness(int32_t plane_index, const int32_t *values, size_t count, int32_t *sums) {
    for (size_t i = 0; i < count; i++)
        sums[i] = (int32_t)((uint32_t)sums[i] + (uint32_t)values[i] * (uint32_t)plane_index);
}

void stroke_sink_finish(stroke_sink *self) {
    if (self->needs_witness) {
        wire_write_unsigned(self->out, EFFECT_WITNESS);
        write_grids(self->out, self->codec, plane_sheet(self->layer_id, self->last_plane), self->samples, self->samples,
                    (int32_t *[]){NULL, self->unchanged_sum});
    }
    free(self->unchanged_sum);
    self->unchanged_sum = NULL;
    self->needs_witness = false;
}

void stroke_sink_add(stroke_sink *self, int32_t plane_index, int32_t *differences, int32_t *results) {
    if (plane_get_group(plane_index) != plane_get_group(self->last_plane)) stroke_sink_finish(self);
    self->last_plane = plane_index;
    size_t size_before = self->out->size, count = rect_count(self->samples);
    effect_write_stroke(self->out, self->codec, plane_sheet(self->layer_id, plane_index), self->samples, differences,
                        plane_is_heights(plane_index) ? NULL : results);
    if (plane_is_heights(plane_index)) return;
    self->needs_witness |= self->out->size > size_before;
    if (self->out->size > size_before || is_blank(results, self->samples)) return;
    if (!self->unchanged_sum) self->unchanged_sum = memory_alloc(count, sizeof *self->unchanged_sum);
    effect_add_to_witness(plane_index, results, count, self->unchanged_sum);
}

void effect_write_planes(buffer *out, object *brushed, const plane_set *added) {
    plane_set all = plane_set_parse(object_text(brushed, "planes"));
    for (size_t i = 0; i < COUNT_OF(all.words); i++) all.words[i] |= added->words[i];
    SCOPED(buffer) text = {0};
    plane_set_print(&all, &text);
    if (strcmp(buffer_text(&text), object_text(brushed, "planes")) != 0) {
        effect_write_change(out, &(mission_change){CHANGE_FIELD, brushed->id, "planes",
                                                   field_state_of(object_find_field(brushed, "planes")),
                                                   .after = {buffer_text(&text), .derived = true}});
        object_set_field(brushed, "planes", buffer_text(&text))->derived = true;
    }
}

void effect_write_change(buffer *out, const mission_change *change) {
    wire_write_unsigned(out, EFFECT_OBJECTS);
    mission_change_write(out, change);
}

static void write_with_content(buffer *out, mission_change change, const object *content) {
    SCOPED(buffer) encoded = {0};
    object_write(&encoded, content);
    change.object_id = content->id;
    change.content = buffer_bytes(&encoded);
    effect_write_change(out, &change);
}

void effect_write_insertion(buffer *out, const object *inserted, tree_place to) {
    write_with_content(out, (mission_change){CHANGE_INSERT, .to = to}, inserted);
}

void effect_write_removal(buffer *out, const object *removed) {
    write_with_content(out, (mission_change){CHANGE_REMOVE, .from = tree_place_of(removed)}, removed);
}

static bool is_same(const field_state *a, const field_state *b) {
    return a->text && field_state_equals(*a, *b) && a->derived == b->derived;
}

static void write_if_different(const object *original, const char *key, field_state after, buffer *effects) {
    mission_change change = {CHANGE_FIELD, original->id, key, field_state_of(object_find_field(original, key)),
                             .after = after};
    if (is_same(&change.before, &after)) return;
    const field_spec *known = schema_find_field(original->kind, key);
    wire_write_unsigned(effects, EFFECT_OBJECTS);
    bool is_long = known && known->is_long && change.before.text && after.text;
    (is_long ? mission_change_write_part : mission_change_write)(effects, &change);
}

/* Where a key repeats, its last value counts, and a removal is written for each. */
void effect_write_differences(const object *original, const object *changed, buffer *effects) {
    for (size_t i = 0; i < changed->fields.count; i++) {
        const object_field *field = &changed->fields.items[i];
        if (field == object_find_field(changed, field->key))
            write_if_different(original, field->key, field_state_of(field), effects);
    }
    for (size_t i = 0; i < original->fields.count; i++) {
        const char *key = original->fields.items[i].key;
        if (!object_find_field(changed, key)) write_if_different(original, key, (field_state){0}, effects);
    }
}

static rect read_rect(wire_reader *in, int32_t level, int32_t least_side, int32_t most_side) {
    int32_t extent = WORLD_EXTENT_M << -level;
    rect read;
    read.x0 = (int32_t)wire_read_range(in, -extent, extent);
    read.y0 = (int32_t)wire_read_range(in, -extent, extent);
    read.x1 = read.x0 + (int32_t)wire_read_range(in, least_side, most_side);
    read.y1 = read.y0 + (int32_t)wire_read_range(in, least_side, most_side);
    return read;
}

static void read_grids(wire_reader *in, effect *self) {
    if (self->kind == EFFECT_CORRECTION) self->kind = EFFECT_STROKE, self->edit = wire_read_unsigned(in, UINT64_MAX);
    self->layer_id = (uint32_t)wire_read_unsigned(in, UINT32_MAX);
    self->plane_index = (int32_t)wire_read_unsigned(in, PLANE_COUNT - 1);
    self->samples = read_rect(in, plane_level(self->plane_index), 1, MAX_SIDE);
    self->packed_differences = wire_read_blob(in, SIZE_MAX);
    self->packed_results = wire_read_blob(in, SIZE_MAX);
}

effect effect_read(wire_reader *in) {
    bytes start = in->rest;
    effect self = {.kind = (effect_kind)wire_read_unsigned(in, EFFECT_KIND_COUNT - 1)};
    if (self.kind == EFFECT_OBJECTS) {
        self.change = mission_change_read(in);
    } else if (self.kind == EFFECT_DAB) {
        self.layer_id = (uint32_t)wire_read_unsigned(in, UINT32_MAX);
        self.dab = brush_dab_read(in);
        self.samples = brush_dab_samples(&self.dab);
    } else if (self.kind == EFFECT_SWITCH) {
        self.edit = wire_read_unsigned(in, UINT64_MAX);
        self.weight = (int32_t)wire_read_range(in, -1, 1);
        self.switches_objects = wire_read_unsigned(in, 1);
        self.samples = read_rect(in, 0, 0, 2 * WORLD_EXTENT_M + 1);
    } else {
        read_grids(in, &self);
    }
    self.encoded = (bytes){start.data, start.size - in->rest.size};
    return self;
}

int32_t *effect_unpack(const effect *self, bytes packed, grid_codec *codec) {
    int32_t *differences = memory_alloc(rect_count(self->samples), sizeof *differences);
    if (self->kind == EFFECT_WITNESS && !packed.size) return differences;
    wire_reader in = wire_open(packed);
    grid_decode(codec, &in, grid_of(self->samples, self->samples, differences));
    if (wire_finish(&in)) return differences;
    free(differences);
    return NULL;
}

void effect_list_free(effect_list *self) {
    free(self->items);
}

status effect_read_all(bytes effects, effect_list *out, fault *why) {
    wire_reader in = wire_open(effects);
    while (wire_has_more(&in)) ARRAY_PUSH(out, effect_read(&in));
    return wire_finish(&in) ? STATUS_OK : FAIL(why, STATUS_DAMAGED, "the edit is malformed");
}
