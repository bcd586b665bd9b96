/* What the log holds: not what someone asked for, but what it did. An edit is a row of effects, and each one can be
 * applied backwards. */
#pragma once

#include "mission/mission_change.h"
#include "terrain/brush.h"
#include "terrain/brush_planes.h"
#include "terrain/grid_codec.h"
#include "terrain/page_key.h"

/* The numbers are stored: append only. A correction is read as a stroke that names an edit. Dabs and switches change
 * nothing; they are what replay.h goes by.
 *
 * A witness changes nothing. It follows the strokes on one group of planes, and its results are the sum that
 * effect_add_to_witness makes of the group's other planes. With it, an undo can tell whether any of them has changed.
 */
typedef enum effect_kind {
    EFFECT_STROKE,
    EFFECT_OBJECTS,
    EFFECT_WITNESS,
    EFFECT_CORRECTION,
    EFFECT_DAB,
    EFFECT_SWITCH,
    EFFECT_KIND_COUNT
} effect_kind;

/* Borrows from the bytes that it was read from. */
typedef struct effect {
    effect_kind kind;
    bytes encoded;

    uint32_t layer_id; /* of strokes, witnesses and dabs */
    int32_t plane_index;
    rect samples; /* of the plane's level */
    bytes packed_differences;
    bytes packed_results; /* what paint, tint and holes were afterwards, to tell whether they still are; may be empty */

    uint64_t edit;         /* that a stroke corrects, or 0; or that is switched */
    int32_t weight;        /* of a switch: 1 for on, -1 for off */
    bool switches_objects; /* or else the edit's heights */

    union {
        mission_change change; /* EFFECT_OBJECTS */
        brush_dab dab;         /* EFFECT_DAB */
    };
} effect;

/* Writes nothing if all differences are zero. `results` may be NULL. */
void effect_write_stroke(buffer *out, grid_codec *codec, uint64_t sheet, rect samples, int32_t *differences,
                         int32_t *results);

/* Of a dab that is fitted to the ground that it meets. */
void effect_write_dab(buffer *out, uint32_t layer_id, const brush_dab *dab);

/* Writes only the part of `whole` that is not zero, and returns the samples of level 0 that span it. With an `edit`, it
 * is a correction of that. */
rect effect_write_heights(buffer *out, grid_codec *codec, uint64_t edit, uint64_t sheet, rect whole,
                          int32_t *differences);

void effect_write_switch(buffer *out, const effect *made);

/* Writes what one edit does to one layer within one rectangle of one level, witnesses too. Starts with its first four
 * members. */
typedef struct stroke_sink {
    buffer *out;
    grid_codec *codec;
    uint32_t layer_id;
    rect samples;

    int32_t last_plane;
    bool needs_witness;
    int32_t *unchanged_sum; /* of the open group; NULL for zeros */
} stroke_sink;

/* Give it, group by group, all planes of a group that hold anything, even those without differences. */
void stroke_sink_add(stroke_sink *self, int32_t plane_index, int32_t *differences, int32_t *results);
void stroke_sink_finish(stroke_sink *self);

void effect_add_to_witness(int32_t plane_index, const int32_t *values, size_t count, int32_t *sums);

/* What lets a brush layer use further planes. Changes `brushed` too. */
void effect_write_planes(buffer *out, object *brushed, const plane_set *added);

void effect_write_change(buffer *out, const mission_change *change);

void effect_write_insertion(buffer *out, const object *inserted, tree_place to);
void effect_write_removal(buffer *out, const object *removed);

/* The changes of fields that turn `original` into `changed`. Of a key that repeats, only the last value can change. */
void effect_write_differences(const object *original, const object *changed, buffer *effects);

effect effect_read(wire_reader *in);

/* Where a stroke, a dab or a switch lies: in metres, and as the samples of level 0 that span that. */
area effect_ground(const effect *self);
rect effect_place(const effect *self);

static inline bool effect_is_of_heights(const effect *self) {
    return self->kind == EFFECT_STROKE && plane_is_heights(self->plane_index);
}

/* The caller frees the result. NULL if it is malformed. */
int32_t *effect_unpack(const effect *self, bytes packed, grid_codec *codec);

typedef struct effect_list {
    effect *items;
    size_t count, capacity;
} effect_list;

void effect_list_free(effect_list *self);

/* Appends all effects of an edit. Free the list also after a failure. */
status effect_read_all(bytes effects, effect_list *out, fault *why);
