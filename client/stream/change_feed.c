#include "stream/change_feed.h"

#include "base/map.h"
#include "base/memory.h"
#include "stream/page_streams.h"
#include "terrain/any_page.h"

/* No page's id reaches these. */
#define OBJECT_KEYS ((uint64_t)1 << 62)
#define TEXTURE_KEY ((uint64_t)1 << 63)

typedef struct feed_entry {
    uint64_t key;
    list_node node;
    bool was_here, is_here; /* as the reader knows it, and now */
    bool has_changed, has_moved;
    page_key page;
    rect part;
} feed_entry;

struct terrane_feed {
    list_node of_client;
    unsigned subjects;
    map by_key;
    list order; /* the oldest first */
    terrane_change told;
};

static void forget(terrane_feed *self, feed_entry *entry) {
    list_remove(&entry->node);
    free(map_remove(&self->by_key, entry->key));
}

static void note(terrane_feed *self, const feed_entry *news) {
    feed_entry *entry = map_get(&self->by_key, news->key);
    if (!entry) {
        entry = memory_alloc(1, sizeof *entry);
        *entry = *news;
        map_put(&self->by_key, news->key, entry);
        list_append(&self->order, &entry->node, entry);
        return;
    }
    entry->is_here = news->is_here;
    entry->has_changed |= news->has_changed;
    entry->has_moved |= news->has_moved;
    entry->part = rect_union(entry->part, news->part);
    if (!entry->was_here && !entry->is_here) forget(self, entry);
}

static void note_in_all(const list *feeds, unsigned subject, feed_entry news) {
    LIST_FOR_EACH (node, feeds) {
        terrane_feed *each = node->item;
        if ((each->subjects & subject) == subject) note(each, &news);
    }
}

void change_feed_note_page(const list *feeds, terrane_change_kind kind, page_key key, rect part) {
    feed_entry news = {page_key_id(key), .was_here = kind != TERRANE_PAGE_CAME, .is_here = kind != TERRANE_PAGE_WENT,
                       .page = key, .part = part};
    const page_stream_row *row = &page_stream_rows[key.kind];
    unsigned fine = key.level < 0 && row->finer == FINER_WITH_DETAIL ? TERRANE_FEED_FINE : 0;
    if (!rect_is_empty(part) && row->subject) note_in_all(feeds, row->subject | fine, news);
}

/* One that is deleted and made again may differ in every way. */
void change_feed_note_object(const list *feeds, terrane_change_kind kind, terrane_id id) {
    feed_entry news = {OBJECT_KEYS | id, .was_here = kind != TERRANE_OBJECT_MADE,
                       .is_here = kind != TERRANE_OBJECT_DELETED, .has_changed = kind != TERRANE_OBJECT_MOVED,
                       .has_moved = kind != TERRANE_OBJECT_CHANGED};
    note_in_all(feeds, TERRANE_FEED_OBJECTS, news);
}

void change_feed_note_texture(const list *feeds) {
    note_in_all(feeds, TERRANE_FEED_TEXTURES, (feed_entry){TEXTURE_KEY, .is_here = true});
}

void change_feed_compare_pages(const list *feeds, page_key key, const void *before, const void *after) {
    if (feeds->count)
        change_feed_note_page(feeds, TERRANE_PAGE_CHANGED, key, any_page_changed_part(key.kind, before, after));
}

terrane_feed *change_feed_create(list *feeds, unsigned subjects) {
    terrane_feed *self = memory_alloc(1, sizeof *self);
    self->subjects = subjects;
    self->by_key.salt = (uintptr_t)self;
    list_append(feeds, &self->of_client, self);
    return self;
}

void terrane_feed_destroy(terrane_feed *feed) {
    if (!feed) return;
    list_remove(&feed->of_client);
    map_free(&feed->by_key, free);
    free(feed);
}

static terrane_change tell_of_page(const feed_entry *entry) {
    const page_key key = entry->page;
    const area whole = page_key_area(key);
    const rect part = entry->part;
    const double spacing = page_spacing_m(key.level);
    return (terrane_change){.kind = !entry->was_here ? TERRANE_PAGE_CAME
                                    : entry->is_here ? TERRANE_PAGE_CHANGED
                                                     : TERRANE_PAGE_WENT,
                            .subject = page_stream_rows[key.kind].subject,
                            .level = key.level,
                            .page_x = key.x,
                            .page_y = key.y,
                            .first_column = part.x0,
                            .first_row = part.y0,
                            .columns = part.x1 - part.x0,
                            .rows = part.y1 - part.y0,
                            .x0 = whole.x0 + part.x0 * spacing,
                            .y0 = whole.y0 + part.y0 * spacing,
                            .x1 = whole.x0 + (part.x1 - 1) * spacing,
                            .y1 = whole.y0 + (part.y1 - 1) * spacing};
}

static terrane_change tell_of_object(const feed_entry *entry) {
    terrane_change_kind kind = !entry->was_here     ? TERRANE_OBJECT_MADE
                               : !entry->is_here    ? TERRANE_OBJECT_DELETED
                               : entry->has_changed ? TERRANE_OBJECT_CHANGED
                                                    : TERRANE_OBJECT_MOVED;
    return (terrane_change){kind, TERRANE_FEED_OBJECTS, .object = (terrane_id)entry->key};
}

const terrane_change *terrane_feed_next(terrane_feed *feed) {
    feed_entry *entry = list_first(&feed->order);
    if (!entry) return NULL;
    if (entry->key == TEXTURE_KEY)
        feed->told = (terrane_change){TERRANE_TEXTURES_CAME, .subject = TERRANE_FEED_TEXTURES};
    else
        feed->told = entry->key & OBJECT_KEYS ? tell_of_object(entry) : tell_of_page(entry);
    if (feed->told.kind == TERRANE_OBJECT_CHANGED && entry->has_moved)
        entry->has_changed = false;
    else
        forget(feed, entry);
    return &feed->told;
}
