#include "authority/protection.h"

#include "base/log.h"
#include "base/memory.h"
#include "base/text.h"
#include "base/wire.h"
#include "history/appearance.h"
#include "store/access_store.h"

#include <stdio.h>
#include <string.h>

/* How far from itself an edit can change what is scattered. A tree's rule reads samples that are 4 m apart, two of them
 * each way, and each is filtered from the 3 m around it. Trees keep up to 2.5 m from roads and buildings. */
enum { GROUND_REACH_M = 12, OBJECT_REACH_M = 3 };

static void load_area(void *context, const access_record *record) {
    protected_area read = {0};
    snprintf(read.name, sizeof read.name, "%.*s", (int)record->key.size,
             record->key.size ? (const char *)record->key.data : "");
    text_make_printable(read.name);
    wire_reader in = wire_open(record->data);
    double *edges[] = {&read.ground.x0, &read.ground.y0, &read.ground.x1, &read.ground.y1};
    for (size_t i = 0; i < COUNT_OF(edges); i++) *edges[i] = wire_read_double(&in);
    while (in.rest.size >= KEY_BYTES && !in.failed && read.keeper_count < PROTECTION_MAX_KEEPERS)
        memcpy(read.keepers[read.keeper_count++].bytes, wire_read_raw(&in, KEY_BYTES).data, KEY_BYTES);
    if (!wire_finish(&in)) {
        log_line(LOG_ERROR, "the protected area %s is damaged; only admins may edit until one sets it again",
                 read.name);
        read.ground = (area){-WORLD_EXTENT_M, -WORLD_EXTENT_M, WORLD_EXTENT_M, WORLD_EXTENT_M};
        read.keeper_count = 0;
    }
    ARRAY_PUSH((protection *)context, read);
}

status protection_load(protection *self, store *file, fault *why) {
    self->lock = mutex_create();
    return access_store_walk(file, ACCESS_AREA, load_area, self, why);
}

void protection_free(protection *self) {
    if (self->lock) mutex_destroy(self->lock);
    free(self->items);
    *self = (protection){0};
}

static protected_area *find(const protection *self, const char *name) {
    for (size_t i = 0; i < self->count; i++) {
        if (text_same(self->items[i].name, name)) return &self->items[i];
    }
    return NULL;
}

status protection_set(protection *self, store *file, const protected_area *wanted, fault *why) {
    protected_area *before = find(self, wanted->name);
    if (!before && self->count >= PROTECTION_MAX_AREAS)
        return FAIL(why, STATUS_LIMIT, "a world may have at most %d protected areas", PROTECTION_MAX_AREAS);
    SCOPED(buffer) content = {0};
    const double edges[] = {wanted->ground.x0, wanted->ground.y0, wanted->ground.x1, wanted->ground.y1};
    for (size_t i = 0; i < COUNT_OF(edges); i++) wire_write_double(&content, edges[i]);
    buffer_append(&content, wanted->keepers, wanted->keeper_count * sizeof *wanted->keepers);
    const access_record records[] = {{ACCESS_AREA, bytes_of_text((before ? before : wanted)->name), {0}},
                                     {ACCESS_AREA, bytes_of_text(wanted->name), buffer_bytes(&content)}};
    TRY(access_store_save(file, records, COUNT_OF(records), why));
    mutex_lock(self->lock);
    if (before)
        *before = *wanted;
    else
        ARRAY_PUSH(self, *wanted);
    mutex_unlock(self->lock);
    return STATUS_OK;
}

status protection_lift(protection *self, store *file, const char *name, fault *why) {
    protected_area *lifted = find(self, name);
    if (!lifted) return FAIL(why, STATUS_NOT_FOUND, "no protected area is named \"%s\"; `areas` lists them", name);
    TRY(access_store_save(file, &(access_record){ACCESS_AREA, bytes_of_text(lifted->name), {0}}, 1, why));
    mutex_lock(self->lock);
    memmove(lifted, lifted + 1, (size_t)(self->items + --self->count - lifted) * sizeof *lifted);
    mutex_unlock(self->lock);
    return STATUS_OK;
}

static bool keeps(const protected_area *kept, const public_key *key) {
    for (size_t i = 0; i < kept->keeper_count; i++) {
        if (public_key_equals(&kept->keepers[i], key)) return true;
    }
    return false;
}

status protection_drop_keeper(protection *self, store *file, const public_key *key, fault *why) {
    for (size_t n = 0; n < self->count; n++) {
        const protected_area *each = &self->items[n];
        if (!keeps(each, key)) continue;
        protected_area without = *each;
        without.keeper_count = 0;
        for (size_t i = 0; i < each->keeper_count; i++) {
            if (!public_key_equals(&each->keepers[i], key)) without.keepers[without.keeper_count++] = each->keepers[i];
        }
        TRY(protection_set(self, file, &without, why));
    }
    return STATUS_OK;
}

static status refuse(const protected_area *kept, const char *what, fault *why) {
    return FAIL(
        why, STATUS_DENIED,
        "that would change %sthe protected area %s (%.10g %.10g to %.10g %.10g); only its keepers and admins may", what,
        kept->name, kept->ground.x0, kept->ground.y0, kept->ground.x1, kept->ground.y1);
}

/* One edit, as it is held against each area. */
typedef struct checked_edit {
    const snapshot *before, *after;
    const world_news *news;
    appearance_change change;
} checked_edit;

static bool touches(const area_list *ground, area kept) {
    for (size_t i = 0; i < ground->count; i++) {
        if (area_overlaps(kept, ground->items[i])) return true;
    }
    return false;
}

static status check_area(const protected_area *kept, const checked_edit *edit, fault *why) {
    const area ground = kept->ground;
    if (touches(&edit->news->ground, ground)) return refuse(kept, "", why);
    bool has_objects = edit->news->object_changes.size > 0;
    if (has_objects && appearance_change_reaches(&edit->change, edit->before, ground))
        return refuse(kept, "a material, the water or the things of ", why);
    bool is_near =
        touches(&edit->news->ground, area_widen(ground, GROUND_REACH_M)) ||
        (has_objects && appearance_change_reaches(&edit->change, edit->before, area_widen(ground, OBJECT_REACH_M)));
    if (is_near &&
        (appearance_has_scatter(edit->before->objects, ground) || appearance_has_scatter(edit->after->objects, ground)))
        return refuse(kept, "what grows at the edge of ", why);
    return STATUS_OK;
}

status protection_check_edit(const protection *self, const public_key *key, const snapshot *before,
                             const snapshot *after, const world_news *news, fault *why) {
    mutex_lock(self->lock);
    checked_edit edit = {before, after, .news = news};
    if (self->count) edit.change = appearance_find_change(before, after, buffer_bytes(&news->object_changes));
    status result = STATUS_OK;
    for (size_t n = 0; n < self->count && result == STATUS_OK; n++) {
        if (!keeps(&self->items[n], key)) result = check_area(&self->items[n], &edit, why);
    }
    mutex_unlock(self->lock);
    appearance_change_free(&edit.change);
    return result;
}
