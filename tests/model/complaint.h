/* Why a sequence has failed. */
#pragma once

#include <stdbool.h>

typedef struct complaint {
    char text[1000];
} complaint;

/* Returns false, so that a check can end with it. */
bool complain(complaint *out, const char *format, ...) __attribute__((format(printf, 2, 3)));
