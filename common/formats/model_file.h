/* A model's file, converted to the packed form of models/model_codec.h. It reads glTF 2, OBJ, FBX, and that form
 * itself, which comes out as it went in. Only for files on this machine that its own user named, but their content may
 * be hostile: it is read in a process of its own, which opens nothing outside the model's folder. */
#pragma once

#include "base/child.h"

/* NULL-terminated, each with its dot. */
extern const char *const model_file_extensions[];

/* By its name alone. */
bool model_file_is_named(const char *path);

/* Starts as {0}. */
typedef struct model_file {
    char *path;
    child *reader;

    /* These are filled by model_file_finish, and last until the file is freed. */
    bytes packed;
    bytes inputs;       /* as in model_inputs.h; also after a failure, as far as it came */
    const char *report; /* one line that says what was read and what was lost */
} model_file;

/* Returns at once. Free the file also after a failure. */
status model_file_begin(model_file *self, const char *path, fault *why);

/* Waits up to that long. True once it can be finished. */
bool model_file_wait(model_file *self, int timeout_ms);

/* A fault names the path and the cause. */
status model_file_finish(model_file *self, fault *why);

/* All three in one, unless the program is asked to stop. */
status model_file_read(model_file *self, const char *path, fault *why);

void model_file_free(model_file *self);
