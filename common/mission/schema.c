#include "mission/schema.h"

#include "base/bounds.h"
#include "base/memory.h"
#include "base/text.h"

#define VECTOR(fewest, most, low, high)                                                                                \
    .type = FIELD_NUMBERS, .min_count = (fewest), .max_count = (most), .min = (low), .max = (high)
#define NUMBER(low, high) VECTOR(1, 1, low, high)
#define COLOR VECTOR(3, 4, 0, 255)
#define PLACE VECTOR(2, 3, -WORLD_EXTENT_M, WORLD_EXTENT_M)
#define CHOICE(...)                                                                                                    \
    .type = FIELD_CHOICE, .choices = (const char *const[]) {                                                           \
        __VA_ARGS__, NULL                                                                                              \
    }
#define BLENDS CHOICE("add", "subtract", "multiply", "replace", "min", "max")
#define ANGLE_FIELD                                                                                                    \
    { "angle", NUMBER(-3600, 3600), .fallback = "0", .help = "Turn in degrees, anticlockwise as seen from above." }
#define OPACITY_FIELD                                                                                                  \
    { "opacity", NUMBER(0, 1), .fallback = "1", .help = "How much of the blended result is used." }
#define HEIGHT_MAX_M (HEIGHT_MAX_MM / 1000.0)

static const field_spec terrain_fields[] = {
    {"baseHeight", NUMBER(-HEIGHT_MAX_M, HEIGHT_MAX_M), .fallback = "0",
     .help = "Height of the ground under all layers, in metres."},
    {"heightPrecision", NUMBER(0.001, 1), .fallback = "0.01",
     .help = "Step of the streamed heights at level 0, in metres; used to the nearest millimetre."},
    {"crs", .type = FIELD_TEXT, .fallback = "",
     .help = "Map projection of the world, as `EPSG:code` or WKT. Taken from the first georeferenced stamp."},
    {"geoOrigin", VECTOR(2, 2, -1e9, 1e9), .fallback = "",
     .help = "Easting and northing of the world's origin in `crs`. Taken from the first georeferenced stamp."},
};

static const field_spec level_fields[] = {
    {"visibleDistance", NUMBER(1, VIEW_MAX_DISTANCE_M), .fallback = "40000",
     .help = "How far clients stream and draw, in metres."},
    {"fogColor", COLOR, .fallback = "0.7 0.8 0.9", .help = "Colour of the fog and of the sky at the horizon."},
    {"fogDensity", NUMBER(0, 1000), .fallback = "0.00006",
     .help = "Visibility is exp(-fogDensity * metres past `fogDensityOffset`)."},
    {"fogDensityOffset", NUMBER(-1e6, 1e7), .fallback = "0", .help = "Distance at which the fog starts, in metres."},
    {"fogAtmosphereHeight", NUMBER(0, 1e7), .fallback = "0",
     .help = "Height at which the fog has thinned to nothing, in metres; 0 for even fog."},
};

static const field_spec sun_fields[] = {
    {"azimuth", NUMBER(-3600, 3600), .fallback = "110", .help = "Bearing of the sun: 0 is north, 90 east."},
    {"elevation", NUMBER(-360, 360), .fallback = "24", .help = "Degrees above the horizon."},
    {"color", COLOR, .fallback = "1 0.96 0.88", .help = "Colour of direct light."},
    {"ambient", COLOR, .fallback = "0.5 0.57 0.68", .help = "Colour of the light from the sky."},
    {"brightness", NUMBER(0, 1000), .fallback = "1", .help = "Multiplies the direct light."},
};

static const field_spec material_fields[] = {
    {"generator", CHOICE("grass", "rock", "dirt", "snow"), .fallback = "grass",
     .help = "Which generated texture the material has."},
    {"slopeRange", VECTOR(2, 2, 0, 90), .fallback = "0 90",
     .help = "Slopes on which it appears, in degrees. Where ranges overlap, the later material lies on top."},
    {"altitudeRange", VECTOR(2, 2, -HEIGHT_MAX_M, HEIGHT_MAX_M), .fallback = "-500000 500000",
     .help = "Heights at which it appears, in metres."},
};

static const field_spec stamp_fields[] = {
    {"file", .type = FIELD_PATH, .fallback = "",
     .help = "An elevation file, or a folder or pattern for the pieces of a mosaic. A stamp has this or `generator`."},
    {"encoding", CHOICE("terrain-rgb", "terrarium", "u8", "u16le", "u16be", "f32le", "red", "green", "blue", "alpha"),
     .fallback = "", .help = "How to read `file`, where it cannot tell."},
    {"rawSize", VECTOR(2, 2, 2, RASTER_MAX_SIDE), .whole = true, .fallback = "",
     .help = "Width and height of a `file` without a header, if it is not square."},
    {"deterrace", .type = FIELD_BOOL, .fallback = "0",
     .help = "Smooths the steps of a file of whole numbers, by at most half a step. 1 for an 8-bit file."},
    {"generator", CHOICE("flat", "hills", "ridged", "dunes", "island", "crater", "detail", "eroded"), .fallback = "",
     .help = "Makes the heights without a file."},
    {"seed", NUMBER(0, 4294967295.0), .whole = true, .fallback = "0", .help = "Picks another generated landscape."},
    {"featureSize", NUMBER(4, 1e6), .fallback = "1024",
     .help = "Metres between the largest features of `hills`, `ridged`, `dunes` (160) and `detail` (32)."},
    {"position", PLACE, .fallback = "0 0 0",
     .help = "Where the centre lies: sample (W div 2, H div 2) of a file. Z is added to the heights. "
             "A georeferenced file without it lies at its true place."},
    {"size", VECTOR(2, 2, 0.01, 4 * WORLD_EXTENT_M), .fallback = "1024 1024",
     .help = "Metres from the first sample to the last, in X and Y. A file without it has its own size."},
    ANGLE_FIELD,
    {"heightRange", VECTOR(2, 2, -HEIGHT_MAX_M, HEIGHT_MAX_M), .fallback = "0 256",
     .help = "For generators and files without units: the metres that the lowest and highest code stand for. "
             "\"0 1\" under `multiply`; some generators have their own."},
    {"heightScale", NUMBER(-1e6, 1e6), .fallback = "1", .help = "Multiplies the heights before Z is added."},
    {"blend", BLENDS, .fallback = "add",
     .help = "How the stamp meets the ground below. `replace` for a georeferenced file."},
    OPACITY_FIELD,
    {"shape", CHOICE("rectangle", "ellipse"), .fallback = "rectangle", .help = "The outline within `size`."},
    {"falloff", NUMBER(0, 4 * WORLD_EXTENT_M), .fallback = "0", .help = "Metres of smooth fade inside the outline."},
    {"mask", .type = FIELD_PATH, .fallback = "",
     .help = "An image that spans the stamp. The stamp acts fully where it is white, and not where it is black or "
             "transparent."},
    {"altitudeRange", VECTOR(2, 2, -HEIGHT_MAX_M, HEIGHT_MAX_M), .fallback = "",
     .help = "Limits the stamp to where the ground below it lies between these heights."},
    {"altitudeFalloff", NUMBER(0, HEIGHT_MAX_M), .fallback = "10",
     .help = "Metres of height over which the stamp fades out beyond `altitudeRange`."},
    {"enabled", .type = FIELD_BOOL, .fallback = "1", .help = "0 hides the stamp."},
};

static const field_spec stamp_group_fields[] = {
    {"position", PLACE, .fallback = "0 0 0",
     .help = "Where the origin of its children lies. Z is added to their result."},
    ANGLE_FIELD,
    {"scale", VECTOR(1, 3, 0.001, 1000), .fallback = "1",
     .help = "Stretches its children in X, Y and Z. One number stands for all three, and two leave Z alone."},
    {"blend", BLENDS, .fallback = "add", .help = "How the result meets the ground below."},
    OPACITY_FIELD,
    {"enabled", .type = FIELD_BOOL, .fallback = "1", .help = "0 hides the group."},
};

static const field_spec brush_layer_fields[] = {
    {"opacity", NUMBER(0, 1), .fallback = "1", .help = "Scales the brushwork. A faded layer takes no strokes."},
    {"enabled", .type = FIELD_BOOL, .fallback = "1", .help = "0 hides the brushwork. A hidden layer takes no strokes."},
};

static const field_spec spawn_fields[] = {
    {"position", PLACE, .fallback = "0 0 0", .help = "Where clients start; lifted to eye height if it is underground."},
    {"rotation", VECTOR(4, 4, -3600, 3600), .fallback = "0 0 1 0",
     .help = "An axis and degrees. \"0 0 1 90\" faces east."},
    {"pitch", NUMBER(-90, 90), .fallback = "0", .help = "Degrees above the horizon that the view starts at."},
};

#define FIELDS(table) .fields = (table), .field_count = COUNT_OF(table)

static const class_spec classes[CLASS_COUNT] = {
    [CLASS_FOREIGN] = {.name = ""},
    [CLASS_SIM_GROUP] = {"SimGroup", .help = "Holds other objects, and never changes the ground."},
    [CLASS_SCENE] = {"Scene", .help = "The root of newer Torque missions; the same as `SimGroup`."},
    [CLASS_TERRAIN] = {"Terrain", "The ground as a whole.", "Ground", FIELDS(terrain_fields)},
    [CLASS_LEVEL_INFO] = {"LevelInfo", "View distance and fog.", "Level", FIELDS(level_fields)},
    [CLASS_SUN] = {"Sun", "The light.", "Sun", FIELDS(sun_fields)},
    [CLASS_TERRAIN_MATERIAL] = {"TerrainMaterial", "A surface, chosen by slope and altitude. The first 8 are drawn.",
                                FIELDS(material_fields)},
    [CLASS_TERRAIN_STAMP] = {"TerrainStamp", "A layer of heights, from a file or a generator.", FIELDS(stamp_fields)},
    [CLASS_STAMP_GROUP] = {"StampGroup", "Composes its stamps alone, on zero, and applies the result as one layer.",
                           FIELDS(stamp_group_fields)},
    [CLASS_BRUSH_LAYER] = {"BrushLayer", "A layer that holds brush strokes, as differences from the ground below.",
                           FIELDS(brush_layer_fields)},
    [CLASS_SPAWN_SPHERE] = {"SpawnSphere", "A starting view. Without one, the server picks a view of the stamps.",
                            FIELDS(spawn_fields)},
};

const class_spec *schema_class(class_id id) {
    return &classes[id];
}

typedef bool name_test(const char *typed, const char *known);

static class_id match_class(const char *name, name_test *matches) {
    for (class_id id = CLASS_FOREIGN + 1; id < CLASS_COUNT; id++) {
        if (matches(name, classes[id].name)) return id;
    }
    return CLASS_FOREIGN;
}

static const field_spec *match_field(class_id id, const char *name, name_test *matches) {
    for (size_t i = 0; i < classes[id].field_count; i++) {
        if (matches(name, classes[id].fields[i].name)) return &classes[id].fields[i];
    }
    return NULL;
}

class_id schema_find_class(const char *name) {
    return match_class(name, text_same);
}

const field_spec *schema_find_field(class_id id, const char *name) {
    return match_field(id, name, text_same);
}

const char *schema_suggest_class(const char *name) {
    class_id id = match_class(name, text_resembles);
    return id == CLASS_FOREIGN ? NULL : classes[id].name;
}

const char *schema_suggest_field(class_id id, const char *name) {
    const field_spec *field = match_field(id, name, text_resembles);
    return field ? field->name : NULL;
}
