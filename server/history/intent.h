/* Checks what someone asks for against the world as it is, and works out the effects. Nothing is changed. */
#pragma once

#include "history/edit_draft.h"
#include "history/world.h"
#include "mission/mission_change.h"
#include "terrain/brush.h"

/* A `layer_id` of 0 means the top brush layer. */
status intent_brush(world *self, uint32_t layer_id, const brush_dab *dab, edit_draft *out, fault *why);

/* False for a dab that takes only a few milliseconds. */
bool intent_brush_is_slow(const brush_dab *dab, int32_t finest_level);

/* The samples of level 0 that a dab may depend on, in a world with that finest level. */
rect intent_brush_reach(const brush_dab *dab, int32_t finest_level);

/* `fields` holds a key and a field state for each, and may be hostile. For `new`, the object's name comes first. */
status intent_set(world *self, uint32_t object_id, bytes fields, edit_draft *out, fault *why);
status intent_new(world *self, const char *class_name, const char *name, bytes fields, edit_draft *out, fault *why);

/* Fails unless there is room for an object of that class, and the name is fit and free. */
status intent_check_new_names(const mission *objects, const char *class_name, const char *name, fault *why);

/* A layer, or a group that holds one, goes on top of the stamps and under the brush layer that lies above them all. */
tree_place intent_place_for(mission *objects, const object *added);

/* The numbers travel on the wire. */
typedef enum relation { RELATION_BEFORE, RELATION_AFTER, RELATION_INTO } relation;

status intent_delete(world *self, uint32_t object_id, edit_draft *out, fault *why);
status intent_move(world *self, uint32_t object_id, relation where, uint32_t other_id, edit_draft *out, fault *why);

/* `member_ids` holds unsigned numbers, and may be hostile. The group takes the place of the first. */
status intent_group(world *self, const char *name, bytes member_ids, edit_draft *out, fault *why);
status intent_duplicate(world *self, uint32_t object_id, const char *name, edit_draft *out, fault *why);

/* For edits that change much at once: fails unless the objects make a whole world. */
status intent_check_world(const mission *objects, fault *why);

/* Each reads the log, so the world must be at a committed snapshot. */
status intent_undo(world *self, const uint8_t author[32], edit_draft *out, fault *why);
status intent_redo(world *self, const uint8_t author[32], edit_draft *out, fault *why);

/* Likewise. Without an `author`, which is a key, `user` is looked for in the history. */
status intent_rollback(world *self, const char *user, const uint8_t *author, uint64_t after_edit, edit_draft *out,
                       fault *why);
