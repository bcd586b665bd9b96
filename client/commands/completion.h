/* Finishes a half-typed word of a command line. */
#pragma once

#include "base/buffer.h"

#include <terrane.h>

/* Appends `typed` to `line`, with its last word taken as far as all that it could become agree. If several are left,
 * `choices` lists them. */
void completion_extend(const terrane_client *client, const char *typed, buffer *line, buffer *choices);
