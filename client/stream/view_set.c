#include "stream/view_set.h"

#include "stream/page_streams.h"

#include <math.h>

/* Queries come and go. The views leave them this share of the budget, so that a small one does not cost a level. */
enum { BUDGET_PER_HELD_BYTE = 16 };

/* Textures and models take their share first, then held pages, then the views; spare pages have what is left. */
static size_t find_room(view_set *self) {
    size_t for_pages = self->pages->budget_bytes = self->budget_bytes - self->textures->bytes - self->models->bytes;
    size_t for_holds = MAX(self->pages->held_bytes, self->budget_bytes / BUDGET_PER_HELD_BYTE);
    return MIN(for_pages - MIN(for_pages, for_holds), CLIENT_MAX_PAGES_IN_VIEW * page_table_cost(PAGE_COLOR));
}

/* Each view gets what it needs, up to a ceiling that is the same for all. What is over goes to all alike. */
static void share_room(const list *views, size_t room_bytes) {
    size_t ceiling = 0, left, placed, cut;
    for (;; ceiling = left / cut) {
        left = room_bytes, placed = cut = 0;
        LIST_FOR_EACH (node, views) {
            const view *each = node->item;
            placed += each->active;
            cut += each->needed_bytes > ceiling;
            if (each->needed_bytes <= ceiling) left -= each->needed_bytes;
        }
        if (!cut || left / cut == ceiling) break;
    }
    LIST_FOR_EACH (node, views) {
        view *each = node->item;
        each->budget_bytes = MIN(each->needed_bytes, ceiling) + (cut || !placed ? 0 : left / placed);
    }
}

static bool wants_textures(const view *sight) {
    return sight->active && sight->streams & TERRANE_STREAM_TEXTURES;
}

static bool can_stream(const view_set *self) {
    return self->mirror->objects && !self->is_closed;
}

static void update_one(view_set *self, view *sight) {
    view_update(sight, self->pages);
    self->has_seen_ground |= sight->active && !sight->shown.pages_pending;
    if (wants_textures(sight)) sight->shown.pages_pending += self->textures->awaited.count;
}

static int32_t finest_wanted(const object_mirror *mirror, unsigned streams, page_kind kind) {
    const page_stream_row *row = &page_stream_rows[kind];
    if ((row->stream & ~streams) || !object_mirror_world_has(mirror, kind)) return PAGE_LEVELS;
    if (row->finer == FINER_WITH_PHOTOS) return photo_list_finest_level(&mirror->photos, AREA_ALL);
    return streams & TERRANE_STREAM_FINE && row->finer == FINER_WITH_DETAIL ? mirror->finest_level : 0;
}

static void update_all(view_set *self) {
    self->room_bytes = find_room(self);
    if (!can_stream(self)) return;
    LIST_FOR_EACH (node, &self->all) {
        view *each = node->item;
        for (page_kind kind = 0; kind < PAGE_KIND_COUNT; kind++)
            each->finest[kind] = finest_wanted(self->mirror, each->streams, kind);
        each->photos = &self->mirror->photos;
        each->visible_m = each->own_distance_m > 0 ? each->own_distance_m : self->mirror->visible_m;
        each->needed_bytes = view_measure_need(each);
    }
    share_room(&self->all, self->room_bytes);
    LIST_FOR_EACH (node, &self->all) update_one(self, node->item);
}

static void advance_textures(view_set *self) {
    bool are_wanted = false;
    LIST_FOR_EACH (node, &self->all) are_wanted |= wants_textures(node->item);
    size_t awaited = self->textures->awaited.count;
    texture_cache_advance(self->textures, are_wanted && self->has_seen_ground);
    if (self->textures->awaited.count != awaited) update_all(self);
}

void view_set_update(view_set *self) {
    update_all(self);
    advance_textures(self);
}

void view_set_fit_budget(view_set *self) {
    if (find_room(self) != self->room_bytes) update_all(self);
}

bool view_set_any_is_placed(const view_set *self) {
    LIST_FOR_EACH (node, &self->all) {
        if (((const view *)node->item)->active) return true;
    }
    return false;
}

void view_set_free(view_set *self) {
    for (view *each; (each = list_take(&self->all));) {
        free(each->pages.items);
        if (each != &self->own) free(each);
    }
}

void view_set_move(view_set *self, view *sight, const terrane_pose *eye, uint64_t now_ms) {
    bool only_moves = sight->active && eye && can_stream(self);
    view_move(sight, eye, now_ms);
    if (only_moves)
        update_one(self, sight);
    else
        update_all(self);
    advance_textures(self);
}
