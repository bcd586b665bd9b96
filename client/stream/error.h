/* Failures, as terrane.h tells them. */
#pragma once

#include "base/status.h"

#include <terrane.h>

/* Fills `error`, if there is one, and returns false. */
bool error_set(terrane_error *error, terrane_code code, const char *format, ...) PRINTF_LIKE(3);

terrane_code error_code_of(uint64_t wire_status);
