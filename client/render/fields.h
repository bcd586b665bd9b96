/* A mission's fields, in the types that the GPU takes. A field that the object lacks reads as zero. */
#pragma once

#include "terrain/color_scale.h"

#include <terrane.h>

float fields_number(const terrane_client *client, terrane_id id, const char *field);

/* At most four. */
void fields_numbers(const terrane_client *client, terrane_id id, const char *field, float *out, size_t count);

/* A colour that multiplies, with 1 for white. `brightest` is as in color_scale.h. */
void fields_tint(const terrane_client *client, terrane_id id, const char *field, int brightest, float out[3]);

/* Likewise, for a colour that is given as it looks on a screen. The result is linear. */
void fields_color(const terrane_client *client, terrane_id id, const char *field, int brightest, float out[3]);

/* True for an active object of the class. */
bool fields_class_is(const terrane_client *client, terrane_id id, const char *class_name);

bool fields_has_text(const terrane_client *client, terrane_id id, const char *field);
