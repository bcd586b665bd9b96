/* The one table of classes and fields. It drives the mission reader, `get` and `set`, and the reference page. */
#pragma once

#include "base/buffer.h"

enum { FIELD_MAX_NUMBERS = 4 };

typedef enum field_type {
    FIELD_TEXT,
    FIELD_PATH,
    FIELD_BOOL,
    FIELD_CHOICE,
    FIELD_NUMBERS,
    FIELD_LINE,
    FIELD_OUTLINE
} field_type;

/* What the file behind a path is read as. */
typedef enum path_content {
    PATH_OF_HEIGHTS,
    PATH_OF_MASK,
    PATH_OF_IMAGE,
    PATH_OF_INDEX_IMAGE,
    PATH_OF_TORQUE_TERRAIN,
    PATH_OF_TEXTURE,
    PATH_OF_LARGE_TEXTURE,
    PATH_OF_STROKES,
    PATH_OF_PHOTO,
    PATH_OF_MODEL
} path_content;

typedef enum field_author {
    GIVEN_ANYWHERE,
    GIVEN_BY_SERVER, /* always derived */
    GIVEN_IN_FILES   /* acts while a mission is read, and is not kept in the world */
} field_author;

typedef struct field_spec {
    const char *name;
    const char *fallback; /* the default; "" where there is none */
    const char *help;

    const char *const *choices;  /* NULL-terminated; for FIELD_NUMBERS, words that may stand instead */
    size_t min_count, max_count; /* these four are for FIELD_NUMBERS */
    double min, max;
    int brightest; /* of a colour, as in terrain/color_scale.h; 0 for any other field */

    field_type type;
    path_content content; /* FIELD_PATH */
    field_author author;
    bool whole;             /* FIELD_NUMBERS */
    bool halves;            /* one number that is `max`, or a half of that, or a quarter, down to `min` */
    bool is_long;           /* may have POINTS_MAX_BYTES */
    bool names_file;        /* a FIELD_TEXT in which, as in a FIELD_PATH, a backslash parts folders */
    bool is_reading_option; /* acts while the object's file of heights is read, and says nothing of another file */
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
    CLASS_AUTO_MATERIAL,
    CLASS_TERRAIN_BLOCK,
    CLASS_ATLAS_INSTANCE,
    CLASS_ATLAS_INSTANCE_2,
    CLASS_GROUND_PLANE,
    CLASS_SKY,
    CLASS_SCATTER_SKY,
    CLASS_SKY_BOX,
    CLASS_WATER_PLANE,
    CLASS_WATER_BLOCK,
    CLASS_TERRAIN_PHOTO,
    CLASS_TERRAIN_ROAD,
    CLASS_TERRAIN_RIVER,
    CLASS_TERRAIN_LAKE,
    CLASS_TERRAIN_MODEL,
    CLASS_RIVER,
    CLASS_DECAL_ROAD,
    CLASS_MESH_ROAD,
    CLASS_TERRAIN_SCATTER,
    CLASS_TERRAIN_BUILDING,
    CLASS_COUNT
} class_id;

enum { STAMP_SPLAT_MAPS = 4, LIBRARY_SIDE = 8 };

typedef struct class_spec {
    const char *name;
    const char *help;
    const char *alias; /* the name that always reaches the active object, or NULL; of two classes, the earlier wins */
    const field_spec *fields;
    size_t field_count;
    bool is_terrane_only; /* Torque has no such class */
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

static inline bool schema_names_file(const field_spec *field) {
    return field->type == FIELD_PATH || field->names_file;
}

/* As in point_list.h. */
static inline bool schema_holds_points(const field_spec *field) {
    return field->type == FIELD_LINE || field->type == FIELD_OUTLINE;
}

static inline bool schema_is_texture(const field_spec *field) {
    return field->content == PATH_OF_TEXTURE || field->content == PATH_OF_LARGE_TEXTURE;
}

const class_spec *schema_class(class_id id);
class_id schema_find_class(const char *name);

/* NULL for a field that the table does not know. */
const field_spec *schema_find_field(class_id id, const char *name);

/* The known name that `name` looks like a misspelling of, or NULL. */
const char *schema_suggest_class(const char *name);
const char *schema_suggest_field(class_id id, const char *name);
