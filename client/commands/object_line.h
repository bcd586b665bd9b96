/* The points of a road, a river or an outline, as a program sees them through terrane.h. */
#pragma once

#include "mission/spline.h"

#include <terrane.h>

/* The field that holds the points of such a class, or NULL. */
const field_spec *object_line_field(class_id kind);

/* As spline_read. An outline gives its points, all at the object's `level`, and is no curve. */
bool object_line_read(const terrane_client *client, terrane_id id, spline *out);
