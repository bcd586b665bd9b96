/* Brings the roads, rivers and lakes of a map into a world. A map is a mission of one SimGroup that holds only those
 * and other SimGroups. Its names may repeat, and its heights may be missing. */
#pragma once

#include "history/intent.h"

/* The map may be hostile. Cuts it to the world's data, makes it ready to be draped, and appends a copy of it to
 * `parent`. The copy's names clash with none of the world's, and its ids follow the world's. Appends lines to `notes`.
 * The map itself is of no use afterwards. */
status map_import_into(world *self, mission *drawn, object *parent, buffer *notes, fault *why);

/* `packed` is a map from mission_pack, and may be hostile. */
status intent_import_map(world *self, bytes packed, edit_draft *out, fault *why);
