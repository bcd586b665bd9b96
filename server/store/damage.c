#include "store/damage.h"

#include "base/memory.h"
#include "store/store_state.h"

struct damage_list {
    mutex *lock;
    map noted;
    struct {
        damage *items;
        size_t count, capacity;
    } untaken;
};

damage_list *damage_list_create(void) {
    damage_list *self = memory_alloc(1, sizeof *self);
    self->lock = mutex_create();
    return self;
}

void damage_list_destroy(damage_list *self) {
    mutex_destroy(self->lock);
    map_free(&self->noted, NULL);
    free(self->untaken.items);
    free(self);
}

void store_note_damage(store *self, const damage *found) {
    damage_list *list = self->damaged;
    const uint64_t name[] = {found->kind, found->owner, found->place};
    uint64_t key = sql_checksum((bytes){(const uint8_t *)name, sizeof name});
    mutex_lock(list->lock);
    bool is_new = list->noted.count < DAMAGE_MAX_NOTED && !map_put(&list->noted, key, list);
    if (is_new && list->untaken.count < DAMAGE_MAX_UNTAKEN) ARRAY_PUSH(&list->untaken, *found);
    mutex_unlock(list->lock);
}

size_t store_damage_count(store *self) {
    mutex_lock(self->damaged->lock);
    size_t count = self->damaged->noted.count;
    mutex_unlock(self->damaged->lock);
    return count;
}

bool store_take_damage(store *self, damage *out) {
    damage_list *list = self->damaged;
    mutex_lock(list->lock);
    bool has_one = list->untaken.count > 0;
    if (has_one) *out = list->untaken.items[--list->untaken.count];
    mutex_unlock(list->lock);
    return has_one;
}

status damage_guard_read(store *self, const char *query, damage_kind kind, uint64_t owner, uint64_t place, buffer *out,
                         fault *why) {
    status result =
        sql_query(&self->reader, query, SQL_VALUES(SQL_NUMBER(owner), SQL_NUMBER(place)), sql_take_guarded, out, why);
    if (result != STATUS_OK && result != STATUS_NOT_FOUND) store_note_damage(self, &(damage){kind, owner, place, *why});
    return result;
}
