/* Example bytes, as documents and recordings write them. All results last until the test ends. */
#pragma once

#include "support/check.h"

/* `path` is relative to the source tree. */
const char *example_file(const char *path);

/* Reads pairs of hex digits with white space between them, up to the first word that is anything else. */
bytes example_bytes(const char *text);

const char *example_text(bytes content);
