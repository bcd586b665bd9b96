/* A server's hold on its world file, whatever people do to the file meanwhile. Not for other rooms.
 *
 * Before each write it makes sure that what it writes will be found again. It follows a file that was renamed, and
 * saves one that was removed under a new name. It never writes to a file that has been overwritten. */
#pragma once

#include "base/held_file.h"
#include "store/store.h"

typedef struct custody custody;

/* For a store that is connected. Takes the claim over, also after a failure. */
status custody_begin(store *self, held_file *claim, fault *why);

/* After a commit of edits. Does nothing for a store that has no custody. */
void custody_note_edit(store *self, uint64_t number);

/* Closes the store's connections too. */
void custody_end(store *self);
