/* Reloads and exports. Each takes the importer's thread for a while, and only one of each runs at a time. Not for other
 * rooms. */
#pragma once

#include "serve/server_state.h"

/* `entry` has its time and origin. `asker` is NULL where the server has noticed a change itself. */
void reloading_begin(server *host, const connection *asker, const log_entry *entry, reload_message options);

/* For the edit of the reload that is under way. */
void reloading_settled(server *host, uint64_t asker_id, uint64_t edit, const fault *refusal);

void exporting_begin(const connection *asker, uint64_t request);

/* As stroke_spool_read, from the brushwork of the latest exports. */
status exporting_read_part(const server *host, bytes hash, uint64_t part, buffer *out, fault *why);
