/* The only way from a model's file to the files that it names. None may lie outside the model's folder, however its
 * name is spelled and wherever a link leads. Not for other rooms. */
#pragma once

#include "base/buffer.h"

typedef struct model_folder {
    char *model_path, *root; /* absolute, and without links */
    buffer inputs;           /* as in model_inputs.h */
    size_t bytes_read;
} model_folder;

/* Appends the model's own file to `content`. Free the folder also after a failure. */
status model_folder_open(model_folder *self, const char *path, buffer *content, fault *why);
void model_folder_free(model_folder *self);

/* Appends the file that the model means by `written`. Exporters write percent signs, backslashes, another letter case
 * and their own machine's folders, so the end of the name is looked for too. A fault starts with "it names". */
status model_folder_read(model_folder *self, const char *written, buffer *out, fault *why);
