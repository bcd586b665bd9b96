/* A mission's fields, in the types that the GPU takes. A field that the object lacks reads as zero. */
#pragma once

#include <terrane.h>

float fields_number(const terrane_client *client, terrane_id id, const char *field);

/* At most four. */
void fields_numbers(const terrane_client *client, terrane_id id, const char *field, float *out, size_t count);

/* Missions give colours as they look on a screen, with `white` for 1. The result is linear. */
void fields_color(const terrane_client *client, terrane_id id, const char *field, float white, float out[3]);

/* True for an active object of the class. */
bool fields_class_is(const terrane_client *client, terrane_id id, const char *class_name);

bool fields_has_text(const terrane_client *client, terrane_id id, const char *field);
