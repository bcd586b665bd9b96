/* A world's roads and rivers, ready to compose. They lie above all layers, whatever their place in the tree.
 * The set also has the WaterPlanes and WaterBlocks, since a river's banks end where it meets one.
 *
 * Each is cut into short pieces, which a grid finds by their boxes. A set never changes: an edit makes a new one, which
 * shares every piece that has stayed the same. Sets and pieces are shared blocks, for any thread. */
#pragma once

#include "compose/layer.h"
#include "mission/spline.h"
#include "mission/water_pool.h"

/* In the order in which they compose. Each has a row in traced_spline.c. */
typedef enum spline_kind { SPLINE_RIVER, SPLINE_ROAD, SPLINE_KIND_COUNT } spline_kind;

/* What an object's fields say about all of its pieces. */
typedef struct spline_style {
    double reach_m; /* beyond its edge, where a stretch lies on the ground */
    double depth_m;
    double speed_m_per_s; /* of a river where it is level; negative against the order of its points */
    bool has_given_reach;
    bool leaves_ground; /* then no plan of heights has its pieces */
} spline_style;

/* A stretch, or a part of a long one. */
typedef struct spline_piece {
    uint32_t id; /* of its object */
    spline_kind kind;
    stretch_kind stretch;
    bool is_first, is_last;           /* of a curve that is not closed */
    bool follows_span, precedes_span; /* the next piece on that side is a bridge or a tunnel */
    spline_style style;
    area box;        /* of all that it can change */
    double narrow_m; /* for stamp_presence */
    size_t count;
    station stations[]; /* two or more */
} spline_piece;

/* Starts as {0}. */
typedef struct piece_list {
    const spline_piece **items;
    size_t count, capacity;
} piece_list;

void piece_list_free(piece_list *self);

/* NULL is the empty set. */
typedef struct spline_set spline_set;

/* Whether objects of its class are in a set. */
bool spline_set_takes(const object *described);

/* Each replaces `*self`, and fails only past the WORLD_MAX_SPLINE limits or that of spline_crowding.h. Then release the
 * set. Objects that are hidden or have yet to be draped get no pieces. `changed` gets the boxes of the pieces that come
 * or go, and may be NULL. */
status spline_set_update(spline_set **self, const object *described, area_list *changed, fault *why);
status spline_set_add_all(spline_set **self, const mission *objects, fault *why);
void spline_set_remove(spline_set **self, uint32_t id, area_list *changed);

/* Appends the pieces whose boxes meet `ground`, in an order that depends on their content alone. The set keeps them. */
void spline_set_find(const spline_set *self, spline_kind kind, area ground, piece_list *out);

/* Likewise, those that are at least so wide where they start. */
void spline_set_find_wide(const spline_set *self, spline_kind kind, area ground, double least_m, piece_list *out);

/* Appends the pools that may reach `ground`, in no order. */
void spline_set_find_pools(const spline_set *self, area ground, water_pools *out);

/* As spline_set_find, those that shape heights at that level. */
void spline_set_find_shaping(const spline_set *self, spline_kind kind, area ground, int32_t level, piece_list *out);
