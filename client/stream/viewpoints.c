#include "stream/viewpoints.h"

#include "base/bounds.h"
#include "base/memory.h"
#include "base/numbers.h"
#include "stream/arguments.h"
#include "stream/client.h"

/* Queries come and go. The views leave them this share of the budget, so that a small one does not cost a level. */
enum { BUDGET_PER_HELD_BYTE = 16 };

struct terrane_viewpoint {
    view sight; /* first, so that the client's list of views leads here */
    terrane_client *client;
};

/* Textures take their share first, then held pages, then the views; spare pages have what is left. */
static size_t find_room(terrane_client *client) {
    size_t for_pages = client->pages.budget_bytes = client->budget_bytes - client->textures.bytes;
    size_t for_holds = MAX(client->pages.held_bytes, client->budget_bytes / BUDGET_PER_HELD_BYTE);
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

static bool can_stream(const terrane_client *client) {
    return client->objects && client->state != TERRANE_CLOSED;
}

static void update_one(terrane_client *client, view *sight) {
    view_update(sight, &client->pages);
    client->has_seen_ground |= sight->active && !sight->shown.pages_pending;
    if (wants_textures(sight)) sight->shown.pages_pending += client->textures.awaited.count;
}

static void update_all(terrane_client *client) {
    client->view_bytes = find_room(client);
    if (!can_stream(client)) return;
    LIST_FOR_EACH (node, &client->views) {
        view *each = node->item;
        for (page_kind kind = 0; kind < PAGE_KIND_COUNT; kind++) {
            each->wants[kind] =
                kind == PAGE_HEIGHT || (each->streams & TERRANE_STREAM_SURFACE && client_world_has(client, kind));
        }
        each->visible_m = each->own_distance_m > 0 ? each->own_distance_m : client->visible_m;
        each->needed_bytes = view_measure_need(each);
    }
    share_room(&client->views, client->view_bytes);
    LIST_FOR_EACH (node, &client->views) {
        update_one(client, node->item);
    }
}

static void advance_textures(terrane_client *client) {
    bool are_wanted = false;
    LIST_FOR_EACH (node, &client->views) {
        are_wanted |= wants_textures(node->item);
    }
    size_t awaited = client->textures.awaited.count;
    texture_shelf_advance(client, are_wanted && client->has_seen_ground);
    if (client->textures.awaited.count != awaited) update_all(client);
}

void viewpoints_update(terrane_client *client) {
    update_all(client);
    advance_textures(client);
}

void viewpoints_fit_budget(terrane_client *client) {
    if (find_room(client) != client->view_bytes) update_all(client);
}

bool viewpoints_any_is_placed(const terrane_client *client) {
    LIST_FOR_EACH (node, &client->views) {
        if (((const view *)node->item)->active) return true;
    }
    return false;
}

void viewpoints_free(terrane_client *client) {
    for (view *each; (each = list_take(&client->views));) {
        view_free(each);
        if (each != &client->sight) free(each);
    }
}

static void place(terrane_client *client, view *sight, const terrane_pose *eye) {
    bool only_moves = sight->active && eye && can_stream(client);
    sight->active = eye != NULL;
    if (eye) {
        sight->eye = (terrane_pose){view_within_world(eye->x), view_within_world(eye->y), view_within_world(eye->z),
                                    eye->heading, eye->pitch};
        travel_note(&sight->journey, &sight->eye, client->now_ms);
    }
    if (only_moves)
        update_one(client, sight);
    else
        update_all(client);
    advance_textures(client);
    client_flush(client);
}

static int extra_reach_of(int samples) {
    return (int)clamp_integer(samples, TERRANE_VIEW_REACH, TERRANE_VIEW_MAX_REACH) - TERRANE_VIEW_REACH;
}

void terrane_set_viewpoint(terrane_client *client, const terrane_pose *viewpoint) {
    place(client, &client->sight, viewpoint);
}

void terrane_set_view_reach(terrane_client *client, int samples) {
    client->sight.extra_reach = extra_reach_of(samples);
    viewpoints_update(client);
    client_flush(client);
}

void terrane_set_streams(terrane_client *client, unsigned streams) {
    client->sight.streams = streams;
    viewpoints_update(client);
    client_flush(client);
}

const terrane_view *terrane_get_view(const terrane_client *client) {
    return &client->sight.shown;
}

terrane_viewpoint *terrane_viewpoint_create(terrane_client *client, const terrane_viewpoint_desc *desc,
                                            terrane_error *error) {
    terrane_viewpoint_desc known;
    if (!arguments_read_sized(desc, &known, sizeof known, error) ||
        !arguments_check_range("viewpoint's distance", known.distance, 0, VIEW_MAX_DISTANCE_M, error))
        return NULL;
    if (client->views.count > CLIENT_MAX_VIEWPOINTS) {
        client_refuse(error, TERRANE_ERROR_LIMIT, "at most %d viewpoints can be added to a client",
                      CLIENT_MAX_VIEWPOINTS);
        return NULL;
    }
    terrane_viewpoint *self = memory_alloc(1, sizeof *self);
    self->client = client;
    self->sight =
        (view){.own_distance_m = known.distance, .streams = known.streams, .extra_reach = extra_reach_of(known.reach)};
    list_append(&client->views, &self->sight.of_client, &self->sight);
    return self;
}

void terrane_viewpoint_destroy(terrane_viewpoint *viewpoint) {
    if (!viewpoint) return;
    terrane_client *client = viewpoint->client;
    view *sight = &viewpoint->sight;
    list_remove(&sight->of_client);
    sight->active = false;
    view_update(sight, &client->pages);
    view_free(sight);
    free(viewpoint);
    viewpoints_update(client);
    client_flush(client);
}

void terrane_viewpoint_move(terrane_viewpoint *viewpoint, const terrane_pose *eye) {
    place(viewpoint->client, &viewpoint->sight, eye);
}

const terrane_view *terrane_viewpoint_get_view(const terrane_viewpoint *viewpoint) {
    return &viewpoint->sight.shown;
}
