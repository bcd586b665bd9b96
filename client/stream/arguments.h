/* Checks of what a caller hands to terrane.h. Each fills `error`, if there is one, when it returns false. */
#pragma once

#include "stream/error.h"

/* Copies a struct that starts with its size. What an older caller's lacks becomes zero, and what a newer caller's has
 * beyond ours must be. NULL stands for all defaults. */
bool arguments_read_sized(const void *given, void *known, size_t known_size, terrane_error *error);

/* Whether the protocol can carry it. */
bool arguments_check_text(const char *what, const char *text, size_t max_bytes, terrane_error *error);

bool arguments_check_range(const char *what, double value, double low, double high, terrane_error *error);

/* Copies a ray, and gives it a direction of length 1. */
bool arguments_read_ray(const terrane_ray *ray, terrane_ray *out, terrane_error *error);

/* A missing text counts as an empty one. */
static inline const char *arguments_text(const char *text) {
    return text ? text : "";
}
