/* The one table of classes and fields. It drives the mission reader, `get` and `set`, and the reference page. */
#pragma once

#include "base/buffer.h"

enum { FIELD_MAX_NUMBERS = 4 };

typedef enum field_type { FIELD_TEXT, FIELD_PATH, FIELD_BOOL, FIELD_CHOICE, FIELD_NUMBERS } field_type;

typedef struct field_spec {
    const char *name;
    const char *fallback; /* the default; "" where there is none */
    const char *help;

    const char *const *choices;  /* FIELD_CHOICE, NULL-terminated */
    size_t min_count, max_count; /* the rest are for FIELD_NUMBERS */
    double min, max;
    bool whole;

    field_type type;
} field_spec;

typedef enum class_id {
    CLASS_FOREIGN, /* not in the table: kept and streamed, but not drawn */
    CLASS_SIM_GROUP,
    CLASS_SCENE,
    CLASS_TERRAIN,
    CLASS_LEVEL_INFO,
    CLASS_SUN,
    CLASS_TERRAIN_MATERIAL,
    CLASS_TERRAIN_STAMP,
    CLASS_STAMP_GROUP,
    CLASS_BRUSH_LAYER,
    CLASS_SPAWN_SPHERE,
    CLASS_COUNT
} class_id;

typedef struct class_spec {
    const char *name;
    const char *help;
    const char *alias; /* the name that always reaches the active object of this class, or NULL */
    const field_spec *fields;
    size_t field_count;
} class_spec;

/* In the order of each field's choices. */
typedef enum blend_mode { BLEND_ADD, BLEND_SUBTRACT, BLEND_MULTIPLY, BLEND_REPLACE, BLEND_MIN, BLEND_MAX } blend_mode;
typedef enum stamp_shape { SHAPE_RECTANGLE, SHAPE_ELLIPSE } stamp_shape;
typedef enum generator_kind {
    GENERATOR_FLAT,
    GENERATOR_HILLS,
    GENERATOR_RIDGED,
    GENERATOR_DUNES,
    GENERATOR_ISLAND,
    GENERATOR_CRATER,
    GENERATOR_DETAIL,
    GENERATOR_ERODED
} generator_kind;

const class_spec *schema_class(class_id id);
class_id schema_find_class(const char *name);

/* NULL for a field that the table does not know. */
const field_spec *schema_find_field(class_id id, const char *name);

/* The known name that `name` looks like a misspelling of, or NULL. */
const char *schema_suggest_class(const char *name);
const char *schema_suggest_field(class_id id, const char *name);
