/* Reads a stamp's file or mask on this machine, and sends it to the server. Not for other rooms. */
#pragma once

#include "commands/command.h"

/* `fields` are those that the command sets, and `target` the stamp that has the others, or 0 for a new one. Adds a line
 * on what was read to the call's reply. Sync first, so that the world's map is the present one. */
status file_upload(call *self, const terrane_field *path, const terrane_field *fields, size_t count, terrane_id target,
                   terrane_asset *out);
