/* Brings the roads, rivers and lakes of a map into a world. A map is a mission of one SimGroup that holds only those
 * and other SimGroups. Its names may repeat, and its heights may be missing. */
#pragma once

#include "history/intent.h"

/* The map may be hostile. Cuts it to the world's data, names its objects so that they clash with nothing, gives them
 * their heights, and appends a copy of it to `parent`, with new ids that follow those of `self`. Adds to the draft's
 * notes and to what it has read. The map itself is of no use afterwards. */
status map_import_into(world *self, mission *drawn, object *parent, edit_draft *out, fault *why);

/* `packed` is a map from mission_pack, and may be hostile. */
status intent_import_map(world *self, bytes packed, edit_draft *out, fault *why);
