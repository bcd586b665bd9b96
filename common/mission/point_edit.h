/* Changes one point of a list. The point is named by its place, as in `points[100 20]`, so the change still means the
 * same after someone else has inserted or deleted other points. */
#pragma once

#include "mission/mission.h"

/* The field of points that such a key names, or NULL for any other key. */
const field_spec *point_edit_find_field(class_id kind, const char *key);

/* Appends the field's whole text, with `value` in place of the point. It may be empty, which deletes the point, or hold
 * several points, among which `*` is the point as it is. Where a list passes one place twice, a single point replaces
 * both, and several replace the first. The result has not been checked. */
status point_edit_apply(const object *holder, const char *key, const char *value, buffer *out, fault *why);
