/* A field's text, understood by its row of the table. Values are kept as people wrote them. */
#pragma once

#include "mission/schema.h"

typedef struct field_value {
    double numbers[FIELD_MAX_NUMBERS]; /* those not given are 0 */
    size_t count;
    int choice; /* for a choice its place, for a flag 0 or 1; -1 if the text is empty or holds numbers */
} field_value;

/* Empty text is valid only where the field has no default. The fault reads on from the field's name:
 * `is "addd"; expected add or subtract`. */
status field_value_parse(const field_spec *field, const char *text, field_value *out, fault *why);

/* Appends what the field accepts, such as "2 numbers from 0 to 90". */
void field_value_describe(const field_spec *field, buffer *out);
