/* A client's views, and how they share its memory. */
#pragma once

#include "stream/model_cache.h"
#include "stream/object_mirror.h"
#include "stream/texture_cache.h"
#include "stream/view.h"

/* Starts as {0} with the first five set, and `own` among `all`. */
typedef struct view_set {
    page_table *pages;
    texture_cache *textures;
    const model_cache *models;
    const object_mirror *mirror;
    size_t budget_bytes, room_bytes; /* the client's, and what is left of it for views */
    view own;
    list all;
    bool has_seen_ground; /* a view has been complete, so textures may follow */
    bool is_closed;       /* the views stay as they are */
} view_set;

void view_set_move(view_set *self, view *sight, const terrane_pose *eye, uint64_t now_ms);

/* Call after the objects or any page has changed. */
void view_set_update(view_set *self);

/* The same, but only if holds, textures or models have changed the room that is left for views. */
void view_set_fit_budget(view_set *self);

bool view_set_any_is_placed(const view_set *self);
void view_set_free(view_set *self);
