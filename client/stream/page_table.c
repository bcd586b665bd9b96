#include "stream/page_table.h"

#include "base/memory.h"
#include "base/shared.h"
#include "net/message_queue.h"
#include "stream/change_feed.h"
#include "terrain/any_page.h"

/* Smaller moves in the order are not worth a message. */
enum { PRIORITY_SLACK = 48 };

/* What both threads keep about a page, beside its samples. */
enum { RECORD_BYTES = 512 };

size_t page_table_cost(page_kind kind) {
    return any_page_size(kind) + RECORD_BYTES;
}

/* Pages that hold only their default share their samples. */
static size_t resident_cost(const page_entry *entry) {
    bool is_default = page_kind_rows[entry->key.kind].default_sample && !entry->surface.samples;
    return is_default ? RECORD_BYTES : page_table_cost(entry->key.kind);
}

static void stop_counting(page_table *self, const page_entry *entry) {
    if (entry->samples) {
        self->resident_count--;
        self->resident_bytes -= resident_cost(entry);
    } else {
        self->awaited_bytes -= page_table_cost(entry->key.kind);
    }
}

static void free_entry(void *item) {
    shared_release(((page_entry *)item)->samples);
    free(((page_entry *)item)->damage);
    free(item);
}

void page_table_free(page_table *self) {
    while (self->holds.count) free(list_take(&self->holds));
    map_free(&self->entries, free_entry);
}

page_entry *page_table_find(const page_table *self, page_key key) {
    return page_key_is_valid(key) ? map_get(&self->entries, page_key_id(key)) : NULL;
}

uint32_t page_table_detail(const page_table *self, page_key key) {
    int32_t up = -key.level, rim = up > 0;
    uint32_t detail = 0;
    rect pages = {(key.x - rim) >> up, (key.y - rim) >> up, (key.x >> up) + 1, (key.y >> up) + 1};
    FOR_EACH_PAGE (above, PAGE_HEIGHT, 0, pages) {
        const page_entry *entry = page_table_find(self, above);
        if (entry && entry->heights) detail |= entry->heights->detail;
    }
    return detail;
}

page_entry *page_table_want(page_table *self, page_key key, uint16_t priority) {
    page_entry *entry = page_table_find(self, key);
    if (entry) {
        list_remove(&entry->spare);
        bool is_settled = entry->holds || abs(priority - entry->priority) <= PRIORITY_SLACK;
        if (entry->samples || is_settled) return entry;
    } else {
        entry = memory_alloc(1, sizeof *entry);
        *entry = (page_entry){.key = key, .ticket = ++self->last_ticket};
        map_put(&self->entries, page_key_id(key), entry);
        self->awaited_bytes += page_table_cost(key.kind);
    }
    entry->priority = priority;
    message_queue_push(self->requests,
                       &(message){.type = MESSAGE_WANT, .want = {key, entry->ticket, .priority = priority}});
    return entry;
}

static void drop(page_table *self, page_entry *entry) {
    message_queue_push(self->requests, &(message){.type = MESSAGE_DROP, .key = entry->key});
    if (entry->samples) change_feed_note_page(self->feeds, TERRANE_PAGE_WENT, entry->key, WHOLE_PAGE);
    stop_counting(self, entry);
    list_remove(&entry->spare);
    free_entry(map_remove(&self->entries, page_key_id(entry->key)));
}

void page_table_trim(page_table *self) {
    while (self->spares.count &&
           (self->resident_bytes + self->awaited_bytes > self->budget_bytes ||
            self->spares.count > CLIENT_MAX_SPARE_PAGES || self->entries.count > CONNECTION_MAX_WATCHES / 2)) {
        drop(self, list_first(&self->spares));
    }
}

static void let_go(page_table *self, page_entry *entry) {
    if (entry->holds || entry->viewers) return;
    if (entry->was_held && entry->samples)
        list_append(&self->spares, &entry->spare, entry);
    else
        drop(self, entry);
}

page_entry *page_table_hold(page_table *self, page_key key) {
    page_entry *entry = page_table_want(self, key, 0);
    if (!entry->holds++) self->held_bytes += page_table_cost(key.kind);
    entry->was_held = true;
    return entry;
}

void page_table_release(page_table *self, page_entry *entry) {
    if (!--entry->holds) self->held_bytes -= page_table_cost(entry->key.kind);
    let_go(self, entry);
}

void page_table_leave_view(page_table *self, page_entry *entry) {
    entry->viewers--;
    let_go(self, entry);
}

void page_table_accept(page_table *self, const arrival *arrived) {
    page_entry *entry = page_table_find(self, arrived->key);
    if (!entry || entry->ticket != arrived->ticket) return; /* dropped since */
    if (entry->samples)
        change_feed_compare_pages(self->feeds, entry->key, entry->samples, arrived->samples);
    else
        change_feed_note_page(self->feeds, TERRANE_PAGE_CAME, entry->key, WHOLE_PAGE);
    stop_counting(self, entry);
    shared_release(entry->samples);
    entry->samples = shared_retain(arrived->samples);
    self->revision++;
    entry->revision = self->revision;
    entry->last_request = arrived->last_request;
    if (entry->key.kind == PAGE_HEIGHT)
        entry->shown = (terrane_page){entry->heights->mm, entry->heights->holes, arrived->min_mm,
                                      arrived->max_mm,    arrived->packed_bytes, self->revision};
    else
        entry->surface =
            arrived->is_default ? (terrane_surface_page){0} : (terrane_surface_page){entry->samples, self->revision};
    self->resident_count++;
    self->resident_bytes += resident_cost(entry);
}

static void set_damage(page_entry *entry, const char *text) {
    free(entry->damage);
    entry->damage = text ? memory_alloc(1, sizeof *entry->damage) : NULL;
    if (text) fault_write(entry->damage, "%s", text);
}

void page_table_note_damage(page_table *self, const damage_message *notice) {
    page_entry *entry = map_get(&self->entries, page_key_id(notice->key));
    if (entry && entry->ticket == notice->ticket) set_damage(entry, *notice->text ? notice->text : NULL);
}

void page_table_forget_damage(page_table *self) {
    size_t cursor = 0;
    for (page_entry *entry; (entry = map_next(&self->entries, &cursor));) set_damage(entry, NULL);
}
