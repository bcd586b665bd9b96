/* The part of terrane.h that places views. */
#include "stream/client.h"

#include "base/memory.h"

struct terrane_viewpoint {
    view sight; /* first, so that the client's list of views leads here */
    terrane_client *client;
};

static void place(terrane_client *client, view *sight, const terrane_pose *eye) {
    view_set_move(&client->views, sight, eye, client->report.now_ms);
    client_flush(client);
}

static int extra_reach_of(int samples) {
    return (int)clamp_integer(samples, TERRANE_VIEW_REACH, TERRANE_VIEW_MAX_REACH) - TERRANE_VIEW_REACH;
}

void terrane_set_viewpoint(terrane_client *client, const terrane_pose *viewpoint) {
    place(client, &client->views.own, viewpoint);
}

void terrane_set_view_reach(terrane_client *client, int samples) {
    client->views.own.extra_reach = extra_reach_of(samples);
    view_set_update(&client->views);
    client_flush(client);
}

void terrane_set_streams(terrane_client *client, unsigned streams) {
    client->views.own.streams = streams;
    view_set_update(&client->views);
    client_flush(client);
}

const terrane_view *terrane_get_view(const terrane_client *client) {
    return &client->views.own.shown;
}

terrane_viewpoint *terrane_viewpoint_create(terrane_client *client, const terrane_viewpoint_desc *desc,
                                            terrane_error *error) {
    terrane_viewpoint_desc known;
    if (!arguments_read_sized(desc, &known, sizeof known, error) ||
        !arguments_check_range("viewpoint's distance", known.distance, 0, VIEW_MAX_DISTANCE_M, error))
        return NULL;
    if (client->views.all.count > CLIENT_MAX_VIEWPOINTS) {
        error_set(error, TERRANE_ERROR_LIMIT, "at most %d viewpoints can be added to a client", CLIENT_MAX_VIEWPOINTS);
        return NULL;
    }
    terrane_viewpoint *self = memory_alloc(1, sizeof *self);
    self->client = client;
    self->sight =
        (view){.own_distance_m = known.distance, .streams = known.streams, .extra_reach = extra_reach_of(known.reach)};
    list_append(&client->views.all, &self->sight.of_client, &self->sight);
    return self;
}

void terrane_viewpoint_destroy(terrane_viewpoint *viewpoint) {
    if (!viewpoint) return;
    terrane_client *client = viewpoint->client;
    view *sight = &viewpoint->sight;
    list_remove(&sight->of_client);
    sight->active = false;
    view_update(sight, &client->pages);
    free(viewpoint);
    view_set_update(&client->views);
    client_flush(client);
}

void terrane_viewpoint_move(terrane_viewpoint *viewpoint, const terrane_pose *eye) {
    place(viewpoint->client, &viewpoint->sight, eye);
}

const terrane_view *terrane_viewpoint_get_view(const terrane_viewpoint *viewpoint) {
    return &viewpoint->sight.shown;
}
