#include "world/effect.h"

#include "base/bounds.h"
#include "base/memory.h"

#include <string.h>

enum { MAX_SIDE = (2 * BRUSH_MAX_RADIUS_MM + RAMP_MAX_SPAN_MM) / 1000 + 2 };

static grid grid_of(rect samples, int32_t *differences) {
    size_t width = (size_t)(samples.x1 - samples.x0);
    return (grid){differences, width, (size_t)(samples.y1 - samples.y0), width};
}

static bool is_blank(const int32_t *values, rect samples) {
    int32_t any = 0;
    for (size_t i = 0; i < rect_count(samples); i++) any |= values[i];
    return !any;
}

static void write_grids(buffer *out, grid_codec *codec, effect_kind kind, uint64_t sheet, rect samples,
                        int32_t *const grids[2]) {
    const int32_t numbers[] = {samples.x0, samples.y0, samples.x1 - samples.x0, samples.y1 - samples.y0};
    wire_write_unsigned(out, kind);
    wire_write_unsigned(out, (uint32_t)sheet);
    wire_write_unsigned(out, sheet >> 32);
    for (size_t i = 0; i < COUNT_OF(numbers); i++) wire_write_signed(out, numbers[i]);
    buffer packed = {0};
    for (int i = 0; i < 2; i++) {
        packed.size = 0;
        if (grids[i]) grid_encode(codec, grid_of(samples, grids[i]), &packed);
        wire_write_blob(out, buffer_bytes(&packed));
    }
    buffer_free(&packed);
}

void effect_write_stroke(buffer *out, grid_codec *codec, uint64_t sheet, rect samples, int32_t *differences,
                         int32_t *results) {
    if (!is_blank(differences, samples))
        write_grids(out, codec, EFFECT_STROKE, sheet, samples, (int32_t *[]){differences, results});
}

void effect_add_to_witness(int32_t plane_index, const int32_t *values, size_t count, int32_t *sums) {
    for (size_t i = 0; i < count; i++)
        sums[i] = (int32_t)((uint32_t)sums[i] + (uint32_t)values[i] * (uint32_t)plane_index);
}

void stroke_sink_finish(stroke_sink *self) {
    if (self->needs_witness)
        write_grids(self->out, self->codec, EFFECT_WITNESS, plane_sheet(self->layer_id, self->last_plane),
                    self->samples, (int32_t *[]){NULL, self->unchanged_sum});
    free(self->unchanged_sum);
    self->unchanged_sum = NULL;
    self->needs_witness = false;
}

void stroke_sink_add(stroke_sink *self, int32_t plane_index, int32_t *differences, int32_t *results) {
    if (plane_get_group(plane_index) != plane_get_group(self->last_plane)) stroke_sink_finish(self);
    self->last_plane = plane_index;
    size_t size_before = self->out->size, count = rect_count(self->samples);
    effect_write_stroke(self->out, self->codec, plane_sheet(self->layer_id, plane_index), self->samples, differences,
                        plane_index ? results : NULL);
    if (plane_index == PLANE_HEIGHTS) return;
    self->needs_witness |= self->out->size > size_before;
    if (self->out->size > size_before || is_blank(results, self->samples)) return;
    if (!self->unchanged_sum) self->unchanged_sum = memory_alloc(count, sizeof *self->unchanged_sum);
    effect_add_to_witness(plane_index, results, count, self->unchanged_sum);
}

void effect_write_planes(buffer *out, object *brushed, const plane_set *added) {
    plane_set all = plane_set_parse(object_text(brushed, "planes"));
    for (size_t i = 0; i < COUNT_OF(all.words); i++) all.words[i] |= added->words[i];
    buffer text = {0};
    plane_set_print(&all, &text);
    if (strcmp(buffer_text(&text), object_text(brushed, "planes")) != 0) {
        effect_write_change(out, &(mission_change){CHANGE_FIELD, brushed->id, "planes",
                                                   field_state_of(object_find_field(brushed, "planes")),
                                                   .after = {buffer_text(&text), .derived = true}});
        object_set_field(brushed, "planes", buffer_text(&text))->derived = true;
    }
    buffer_free(&text);
}

void effect_write_change(buffer *out, const mission_change *change) {
    wire_write_unsigned(out, EFFECT_OBJECTS);
    mission_change_write(out, change);
}

static void write_with_content(buffer *out, mission_change change, const object *content) {
    buffer encoded = {0};
    object_write(&encoded, content);
    change.object_id = content->id;
    change.content = buffer_bytes(&encoded);
    effect_write_change(out, &change);
    buffer_free(&encoded);
}

void effect_write_insertion(buffer *out, const object *inserted, tree_place to) {
    write_with_content(out, (mission_change){CHANGE_INSERT, .to = to}, inserted);
}

void effect_write_removal(buffer *out, const object *removed) {
    write_with_content(out, (mission_change){CHANGE_REMOVE, .from = tree_place_of(removed)}, removed);
}

static bool is_same(const field_state *a, const field_state *b) {
    return a->text && b->text && strcmp(a->text, b->text) == 0 && a->derived == b->derived &&
           memcmp(&a->asset, &b->asset, sizeof a->asset) == 0;
}

static void write_if_different(const object *original, const char *key, field_state after, buffer *effects) {
    mission_change change = {CHANGE_FIELD, original->id, key, field_state_of(object_find_field(original, key)),
                             .after = after};
    if (!is_same(&change.before, &after)) effect_write_change(effects, &change);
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

effect effect_read(wire_reader *in) {
    effect self = {.kind = (effect_kind)wire_read_unsigned(in, EFFECT_KIND_COUNT - 1)};
    if (self.kind == EFFECT_OBJECTS) {
        self.change = mission_change_read(in);
        return self;
    }
    self.layer_id = (uint32_t)wire_read_unsigned(in, UINT32_MAX);
    self.plane_index = (int32_t)wire_read_unsigned(in, PLANE_COUNT - 1);
    self.samples.x0 = (int32_t)wire_read_range(in, -WORLD_EXTENT_M, WORLD_EXTENT_M);
    self.samples.y0 = (int32_t)wire_read_range(in, -WORLD_EXTENT_M, WORLD_EXTENT_M);
    self.samples.x1 = self.samples.x0 + (int32_t)wire_read_range(in, 1, MAX_SIDE);
    self.samples.y1 = self.samples.y0 + (int32_t)wire_read_range(in, 1, MAX_SIDE);
    self.packed_differences = wire_read_blob(in, SIZE_MAX);
    self.packed_results = wire_read_blob(in, SIZE_MAX);
    return self;
}

int32_t *effect_unpack(const effect *self, bytes packed, grid_codec *codec) {
    int32_t *differences = memory_alloc(rect_count(self->samples), sizeof *differences);
    if (self->kind == EFFECT_WITNESS && !packed.size) return differences;
    wire_reader in = wire_open(packed);
    grid_decode(codec, &in, grid_of(self->samples, differences));
    if (wire_finish(&in)) return differences;
    free(differences);
    return NULL;
}

status effect_read_all(bytes effects, effect_list *out, fault *why) {
    wire_reader in = wire_open(effects);
    while (wire_has_more(&in)) ARRAY_PUSH(out, effect_read(&in));
    return wire_finish(&in) ? STATUS_OK : FAIL(why, STATUS_DAMAGED, "the edit is malformed");
}
