#include "mission/mission_match.h"

#include "base/memory.h"
#include "base/text.h"

#include <string.h>

/* Past this many pairs of changed, unnamed objects of one class in one parent, they are paired in order. */
enum { MAX_COMPARED_PAIRS = 10000 };

typedef struct object_list {
    const object **items;
    size_t count, capacity, taken;
} object_list;

/* FNV-1a. */
static uint64_t mix(uint64_t hash, const void *data, size_t size) {
    for (size_t i = 0; i < size; i++) hash = (hash ^ ((const uint8_t *)data)[i]) * 0x100000001b3u;
    return hash;
}

static uint64_t mix_word(uint64_t hash, uint64_t word) {
    return mix(hash, &word, sizeof word);
}

static uint64_t identity_of(const object *self) {
    return mix_word(text_hash(self->class_name), text_hash(self->name));
}

static uint64_t hash_field(const object_field *field) {
    uint64_t key = text_hash(field->key);
    return asset_hash_is_set(&field->asset) ? mix(key, &field->asset, sizeof field->asset)
                                            : mix(key, field->text, strlen(field->text));
}

static uint64_t mix_fields(uint64_t hash, const object *self) {
    for (size_t i = 0; i < self->fields.count; i++) {
        if (!self->fields.items[i].derived) hash = mix_word(hash, hash_field(&self->fields.items[i]));
    }
    return hash;
}

uint64_t object_fields_hash(const object *self) {
    return mix_fields(text_hash(self->class_name), self);
}

uint64_t object_content_hash(const object *self) {
    uint64_t hash = mix_fields(self->parent ? identity_of(self) : 0, self);
    LIST_FOR_EACH (node, &self->children) {
        hash = mix_word(hash, object_content_hash(node->item));
    }
    return hash;
}

void object_queues_put(map *queues, uint64_t key, const object *added) {
    if (!map_get(queues, key)) map_put(queues, key, memory_alloc(1, sizeof(object_list)));
    object_list *queue = map_get(queues, key);
    ARRAY_PUSH(queue, added);
}

const object *object_queues_take(map *queues, uint64_t key) {
    object_list *queue = map_get(queues, key);
    return queue && queue->taken < queue->count ? queue->items[queue->taken++] : NULL;
}

static void free_queue(void *item) {
    free(((object_list *)item)->items);
    free(item);
}

size_t object_queues_count(const map *queues, uint64_t key) {
    const object_list *queue = map_get(queues, key);
    return queue ? queue->count - queue->taken : 0;
}

void object_queues_free(map *queues) {
    map_free(queues, free_queue);
}

/* How many fields and children the two have in common. */
static size_t measure_likeness(const object *first, const object *second) {
    map parts = {0};
    size_t common = 0;
    for (int side = 0; side < 2; side++) {
        const object *self = side ? second : first;
        for (size_t i = 0; i < self->fields.count; i++) {
            const object_field *field = &self->fields.items[i];
            if (!field->derived && side)
                common += map_get(&parts, hash_field(field)) != NULL;
            else if (!field->derived)
                map_put(&parts, hash_field(field), &parts);
        }
        LIST_FOR_EACH (node, &self->children) {
            const object *child = node->item;
            uint64_t key = *child->name ? identity_of(child) : object_content_hash(child);
            if (side)
                common += map_get(&parts, key) != NULL;
            else
                map_put(&parts, key, &parts);
        }
    }
    map_free(&parts, NULL);
    return common;
}

/* The best pair first, so that a new object does not take the place of one that was only edited. */
static void pair_most_alike(object_list *before, object_list *after, map *earlier) {
    if (!before->count || !after->count) return;
    SCOPED_MEMORY size_t *likeness = memory_alloc(before->count * after->count, sizeof *likeness);
    bool is_only_pair = before->count == 1 && after->count == 1;
    for (size_t i = 0; i < before->count * after->count; i++)
        likeness[i] =
            is_only_pair + measure_likeness(before->items[i % before->count], after->items[i / before->count]);
    for (;;) {
        size_t best = 0;
        for (size_t i = 1; i < before->count * after->count; i++) best = likeness[i] > likeness[best] ? i : best;
        if (!likeness[best]) break;
        size_t row = best / before->count, column = best % before->count;
        map_put(earlier, after->items[row]->id, (void *)before->items[column]);
        for (size_t i = 0; i < before->count; i++) likeness[row * before->count + i] = 0;
        for (size_t i = 0; i < after->count; i++) likeness[i * before->count + column] = 0;
    }
}

static void pair_leftovers(object_list *before, object_list *after, map *earlier) {
    if (before->count * after->count <= MAX_COMPARED_PAIRS) {
        pair_most_alike(before, after, earlier);
        return;
    }
    for (size_t i = 0; i < before->count && i < after->count; i++)
        map_put(earlier, after->items[i]->id, (void *)before->items[i]);
}

void mission_match_unnamed(const object *before, const object *after, map *earlier) {
    map by_content = {0}, used = {0}, left_before = {0}, left_after = {0};
    LIST_FOR_EACH (node, &before->children) {
        if (!*((object *)node->item)->name) object_queues_put(&by_content, object_content_hash(node->item), node->item);
    }
    LIST_FOR_EACH (node, &after->children) {
        const object *child = node->item,
                     *twin = *child->name ? NULL : object_queues_take(&by_content, object_content_hash(child));
        if (twin)
            map_put(earlier, child->id, (void *)twin), map_put(&used, twin->id, &used);
        else if (!*child->name)
            object_queues_put(&left_after, identity_of(child), child);
    }
    LIST_FOR_EACH (node, &before->children) {
        const object *child = node->item;
        if (!*child->name && !map_get(&used, child->id)) object_queues_put(&left_before, identity_of(child), child);
    }
    size_t cursor = 0;
    for (object_list *changed; (changed = map_next(&left_after, &cursor));) {
        object_list *candidates = map_get(&left_before, identity_of(changed->items[0]));
        if (candidates) pair_leftovers(candidates, changed, earlier);
    }
    object_queues_free(&by_content);
    map_free(&used, NULL);
    object_queues_free(&left_before);
    object_queues_free(&left_after);
}

void mission_match(const mission *before, const mission *after, map *earlier) {
    map by_name = {0};
    for (const object *each = mission_next(&before->top); each; each = mission_next(each)) {
        if (*each->name) object_queues_put(&by_name, identity_of(each), each);
    }
    mission_match_unnamed(&before->top, &after->top, earlier);
    for (const object *each = mission_next(&after->top); each; each = mission_next(each)) {
        const object *twin = *each->name ? object_queues_take(&by_name, identity_of(each)) : map_get(earlier, each->id);
        if (twin && *each->name) map_put(earlier, each->id, (void *)twin);
        if (twin && each->children.count) mission_match_unnamed(twin, each, earlier);
    }
    object_queues_free(&by_name);
}
