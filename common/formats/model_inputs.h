/* The files that a model was made from, each as it was just before it was read. The bytes may be stored. */
#pragma once

#include "base/buffer.h"
#include "base/path.h"

/* A missing file may be noted too. */
void model_inputs_note(buffer *inputs, const char *path);

/* Appends their absolute paths. */
void model_inputs_list(bytes inputs, path_list *out);

/* True if they start with the model at `path`, and none has changed, so that converting it again is needless. */
bool model_inputs_are_current(bytes inputs, const char *path);
