#include "startup/stamp_names.h"

#include "base/memory.h"
#include "base/numbers.h"
#include "base/text.h"
#include "compose/raster.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#define SAME_SPACING 0.02 /* a mosaic that gains a tile in degrees may change its spacing by so much */

typedef struct known_stamp {
    const object *source;
    area ground;
    double spacing_m; /* 0 where its file is no longer stored */
    bool is_absent, is_paired;
} known_stamp;

typedef struct stamp_list {
    known_stamp *items;
    size_t count, capacity;
} stamp_list;

static void add_stamp(stamp_list *out, store *file, const object *source, bool is_absent) {
    const asset_hash *hash = source->kind == CLASS_TERRAIN_STAMP ? object_asset(source, "file") : NULL;
    if (!hash) return;
    field_value middle = object_value(source, "position"), size = object_value(source, "size");
    const double *at = middle.numbers, half[] = {size.numbers[0] / 2, size.numbers[1] / 2};
    known_stamp added = {
        source, {at[0] - half[0], at[1] - half[1], at[0] + half[0], at[1] + half[1]}, .is_absent = is_absent};
    SCOPED(buffer) storage = {0};
    raster_description described = {0};
    if (raster_describe(file, hash, &storage, &described, &(fault){{0}}) == STATUS_OK && *described.crs)
        added.spacing_m = described.spacing_x_m;
    ARRAY_PUSH(out, added);
}

/* The area that both cover, over that which the box around both does. */
static double measure_overlap(area a, area b) {
    area all = area_union(a, b);
    double width = MIN(a.x1, b.x1) - MAX(a.x0, b.x0), height = MIN(a.y1, b.y1) - MAX(a.y0, b.y0);
    return width > 0 && height > 0 ? width * height / ((all.x1 - all.x0) * (all.y1 - all.y0)) : 0;
}

/* A mosaic's field reads "FIRST and N more". */
static size_t measure_first_name(const char *text) {
    const char *more = text_has_suffix(text, " more") ? strstr(text, " and ") : NULL;
    return more ? (size_t)(more - text) : strlen(text);
}

/* 0 for strangers. The same content counts most, then the same file, then a mosaic that has gained or lost tiles. */
static double measure_likeness(const known_stamp *then, const known_stamp *now) {
    const object_field *one = object_find_field(then->source, "file"), *other = object_find_field(now->source, "file");
    size_t length = measure_first_name(one->text), other_length = measure_first_name(other->text);
    bool has_same_content = memcmp(&one->asset, &other->asset, sizeof one->asset) == 0,
         has_same_name = length == other_length && strncmp(one->text, other->text, length) == 0,
         is_mosaic = one->text[length] || other->text[other_length],
         has_same_spacing = fabs(then->spacing_m - now->spacing_m) < SAME_SPACING * now->spacing_m;
    double overlap = measure_overlap(then->ground, now->ground);
    if (!has_same_content && !has_same_name && !(is_mosaic && has_same_spacing && overlap > 0)) return 0;
    return 8 * has_same_content + 4 * has_same_name + 2 * !then->is_absent + overlap;
}

static void set_name(const object *renamed, const char *name) {
    mission_rename(mission_get(renamed->owner, renamed->id), name);
}

typedef struct stamp_pair {
    known_stamp *then, *now;
    double likeness;
} stamp_pair;

/* The most alike first; among equals, in the order of the stamps. */
static int compare_pairs(const void *a, const void *b) {
    const stamp_pair *first = a, *second = b;
    if (first->likeness != second->likeness) return first->likeness < second->likeness ? 1 : -1;
    if (first->now != second->now) return first->now < second->now ? -1 : 1;
    return (first->then > second->then) - (first->then < second->then);
}

static void pass_names_on(const stamp_list *before, const stamp_list *after) {
    struct {
        stamp_pair *items;
        size_t count, capacity;
    } pairs = {0};
    for (size_t i = 0; i < before->count * after->count; i++) {
        stamp_pair pair = {&before->items[i % before->count], .now = &after->items[i / before->count]};
        pair.likeness = measure_likeness(pair.then, pair.now);
        if (pair.likeness > 0) ARRAY_PUSH(&pairs, pair);
    }
    if (pairs.count) qsort(pairs.items, pairs.count, sizeof *pairs.items, compare_pairs);
    for (size_t i = 0; i < pairs.count; i++) {
        stamp_pair *pair = &pairs.items[i];
        if (pair->then->is_paired || pair->now->is_paired) continue;
        pair->then->is_paired = pair->now->is_paired = true;
        set_name(pair->now->source, pair->then->source->name);
    }
    free(pairs.items);
}

static void give_new_names(const stamp_list *before, const stamp_list *after, const map *live_names) {
    map used = {0};
    for (size_t i = 0; i < before->count; i++) map_put(&used, text_hash(before->items[i].source->name), &used);
    object_label name = {"Land"};
    int number = 1;
    for (size_t i = 0; i < after->count; i++) {
        if (after->items[i].is_paired) continue;
        while (map_put(&used, text_hash(name.text), &used) || map_get(live_names, text_hash(name.text)))
            snprintf(name.text, sizeof name.text, "Land%d", ++number);
        set_name(after->items[i].source, name.text);
    }
    map_free(&used, NULL);
}

status stamp_names_keep(store *file, source_draft *draft, bool is_one_file, fault *why) {
    SCOPED(dropped_objects) dropped = {0};
    status result = dropped_objects_load(file, &dropped, why);
    stamp_list before = {0}, after = {0};
    for (const object *each = mission_next(&draft->earlier.objects->top); each; each = mission_next(each))
        add_stamp(&before, file, each, false);
    size_t present = before.count;
    for (size_t i = 0; i < dropped.count; i++) add_stamp(&before, file, dropped.items[i]->earlier, true);
    for (const object *each = mission_next(&draft->read.objects->top); each; each = mission_next(each))
        add_stamp(&after, file, each, false);
    pass_names_on(&before, &after);
    if (is_one_file && present == 1 && after.count == 1)
        set_name(after.items->source, before.items->source->name);
    else
        give_new_names(&before, &after, &draft->live_names);
    free(before.items), free(after.items);
    return result;
}
