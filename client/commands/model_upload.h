/* Converts a model's file on this machine and sends it to the server, unless the server has it from an earlier time.
 * Not for other rooms. */
#pragma once

#include "commands/command.h"
#include "formats/model_file.h"

/* Starts as {0}, and is so again once it has ended. */
typedef struct model_upload {
    terrane_asset earlier;
    terrane_request asking; /* whether the server still has that */
    model_file source;
    terrane_upload *sending;
} model_upload;

/* Pending until the server has the model. `holder` is 0 for a new object. Adds a line on what was read to the
 * call's reply. */
status model_upload_advance(model_upload *self, call *asked, terrane_id holder, const char *path, terrane_asset *out);

/* Cancels it, unless it is done. */
void model_upload_end(model_upload *self, call *asked);
