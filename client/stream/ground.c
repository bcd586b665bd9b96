/* The part of terrane.h that streams the ground. */
#include "stream/client.h"

#include "base/bounds.h"
#include "base/memory.h"
#include "base/numbers.h"

#include <math.h>

_Static_assert((int)TERRANE_PAGE_SIDE == PAGE_SIDE && (int)TERRANE_LEVELS == PAGE_LEVELS, "terrane.h repeats these");

struct terrane_hold {
    size_t count;
    page_entry *entries[];
};

static double within_world(double metres) {
    return clamp(metres, -WORLD_EXTENT_M, WORLD_EXTENT_M);
}

void terrane_set_viewpoint(terrane_client *client, const terrane_pose *viewpoint) {
    client->sight.active = viewpoint != NULL;
    if (viewpoint) {
        client->sight.eye = (terrane_pose){within_world(viewpoint->x), within_world(viewpoint->y),
                                           within_world(viewpoint->z), viewpoint->heading, viewpoint->pitch};
        travel_note(&client->sight.journey, &client->sight.eye, client->now_ms);
    }
    client_update_view(client);
    client_flush(client);
}

void terrane_set_view_reach(terrane_client *client, int samples) {
    client->sight.extra_reach =
        (int)clamp_integer(samples, TERRANE_VIEW_REACH, TERRANE_VIEW_MAX_REACH) - TERRANE_VIEW_REACH;
    client_update_view(client);
    client_flush(client);
}

void terrane_set_streams(terrane_client *client, unsigned streams) {
    client->streams = streams;
    client_update_view(client);
    client_flush(client);
}

const terrane_view *terrane_get_view(const terrane_client *client) {
    return &client->sight.shown;
}

static terrane_hold *hold_pages(terrane_client *client, size_t kind_count, int level, area ground,
                                terrane_error *error) {
    if (level < 0 || level >= PAGE_LEVELS || !page_place_is_in_world(ground.x0, ground.y0) ||
        !page_place_is_in_world(ground.x1, ground.y1) || ground.x0 > ground.x1 || ground.y0 > ground.y1) {
        client_refuse(error, "that is outside the world, which spans %d m each way from the origin", WORLD_EXTENT_M);
        return NULL;
    }
    rect pages = page_range_holding(page_samples_spanning(level, ground));
    size_t count = rect_count(pages) * kind_count;
    if (client->held_pages + count > CLIENT_MAX_HELD_PAGES) {
        client_refuse(error, "at most %d pages can be held at once", CLIENT_MAX_HELD_PAGES);
        return NULL;
    }
    terrane_hold *hold = memory_alloc(1, sizeof *hold + count * sizeof *hold->entries);
    for (page_key key = {PAGE_HEIGHT, level, 0, pages.y0}; key.y < pages.y1; key.y++) {
        for (key.x = pages.x0; key.x < pages.x1; key.x++) {
            for (key.kind = 0; key.kind < kind_count; key.kind++) {
                hold->entries[hold->count++] = page_table_hold(&client->pages, key);
            }
        }
    }
    client->held_pages += count;
    client_flush(client);
    return hold;
}

terrane_hold *terrane_hold_area(terrane_client *client, int level, double x0, double y0, double x1, double y1,
                                terrane_error *error) {
    return hold_pages(client, 1, level, (area){x0, y0, x1, y1}, error);
}

terrane_hold *terrane_hold_surface(terrane_client *client, int level, double x0, double y0, double x1, double y1,
                                   terrane_error *error) {
    return hold_pages(client, PAGE_KIND_COUNT, level, (area){x0, y0, x1, y1}, error);
}

bool terrane_hold_is_ready(const terrane_client *client, const terrane_hold *hold) {
    (void)client;
    for (size_t i = 0; hold && i < hold->count; i++) {
        if (!hold->entries[i]->samples) return false;
    }
    return hold != NULL;
}

void terrane_release(terrane_client *client, terrane_hold *hold) {
    if (!hold) return;
    for (size_t i = 0; i < hold->count; i++) page_table_release(&client->pages, hold->entries[i]);
    client->held_pages -= hold->count;
    free(hold);
    client_flush(client);
}

const terrane_page *terrane_find_page(const terrane_client *client, int level, int32_t x, int32_t y) {
    page_key key = {PAGE_HEIGHT, level, x, y};
    const page_entry *entry = page_table_find(&client->pages, key);
    if (!entry || !entry->heights) return NULL;
    const predicted_page *ahead = prediction_find(&client->ahead, key);
    return ahead ? &ahead->shown : &entry->shown;
}

static const terrane_surface_page *find_surface(const terrane_client *client, page_key key) {
    static const terrane_surface_page plain = {0};
    const page_entry *entry = page_table_find(&client->pages, key);
    const predicted_page *ahead = prediction_find(&client->ahead, key);
    if (ahead) return &ahead->surface;
    if (entry && entry->samples) return &entry->surface;
    return client->objects && !client_world_has(client, key.kind) ? &plain : NULL;
}

const terrane_surface_page *terrane_find_splat(const terrane_client *client, int level, int32_t x, int32_t y) {
    return find_surface(client, (page_key){PAGE_SPLAT, level, x, y});
}

const terrane_surface_page *terrane_find_colors(const terrane_client *client, int level, int32_t x, int32_t y) {
    return find_surface(client, (page_key){PAGE_COLOR, level, x, y});
}
