/* Keeps the caller's object tree like the server's, and tells the feeds what has changed in it. */
#pragma once

#include "mission/water_pool.h"
#include "net/message.h"
#include "stream/photo_list.h"
#include "stream/surface_rules.h"

/* Starts as {0} with `feeds` set. */
typedef struct object_mirror {
    const list *feeds;
    size_t budget_bytes; /* 0 for no more than the protocol's limit */
    mission *objects;    /* NULL until the first tree has come */
    uint64_t revision;
    uint64_t land_revision; /* the last that changed anything but placed things */
    bool has_changed;       /* since the network thread last saw the tree whole */

    /* Read from the tree. */
    bool is_unsettled; /* a change may have touched these, or a texture */
    material_table materials;
    surface_rules rules;
    photo_list photos;
    water_pools pools;
    bool has_pages[PAGE_KIND_COUNT]; /* other than of its default; a brushed kind also needs a road or a river */
    double visible_m;
    int32_t finest_level;
} object_mirror;

/* MISSION and CHANGE. False if they are malformed, and the tree may then hold some of the changes. Adds to `work`
 * about how many objects and fields it has gone through. */
bool object_mirror_take(object_mirror *self, const message *received, size_t *work);

/* Brings up to date all that is read from the tree. Call it before the caller gets to see a changed one. */
void object_mirror_settle(object_mirror *self);

/* Hands the changed tree to the network thread, so that a new connection need not send it again. */
void object_mirror_offer(object_mirror *self, buffer *outgoing);

/* False for a kind of page that holds its default everywhere, and for a brushed one that nothing needs. */
bool object_mirror_world_has(const object_mirror *self, page_kind kind);
