/* The part of terrane.h that gives the surfaces of roads and river beds. */
#include "stream/client.h"

#include "stream/ribbon_cover.h"

void terrane_find_ribbons(const terrane_client *client, double x0, double y0, double x1, double y1,
                          void (*visit)(void *context, const terrane_ribbon *found), void *context) {
    ribbon_set_find(client->ribbons, (area){x0, y0, x1, y1}, visit, context);
}

uint64_t terrane_ribbon_revision(const terrane_client *client) {
    return ribbon_set_revision(client->ribbons);
}

double terrane_ribbon_share(const terrane_client *client, double x, double y) {
    if (!page_place_is_in_world(x, y)) return 0;
    ribbon_cover found = ribbon_cover_at(client->ribbons, ALL_RIBBONS, x, y, RIBBON_EDGE_M);
    return found.shares[0].weight + found.shares[1].weight;
}
