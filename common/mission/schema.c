#include "mission/schema.h"

#include "base/bounds.h"
#include "base/memory.h"
#include "base/text.h"
#include "terrain/color_scale.h"

#include <math.h>

#define VECTOR(fewest, most, low, high)                                                                                \
    .type = FIELD_NUMBERS, .min_count = (fewest), .max_count = (most), .min = (low), .max = (high)
#define NUMBER(low, high) VECTOR(1, 1, low, high)
#define COLOR VECTOR(3, 4, 0, 255), .brightest = COLOR_BRIGHTEST_LIGHT
#define PAINT_COLOR VECTOR(3, 4, 0, 255), .brightest = COLOR_BRIGHTEST_PAINT
#define PLACE VECTOR(2, 3, -WORLD_EXTENT_M, WORLD_EXTENT_M)
#define WORDS(...)                                                                                                     \
    .choices = (const char *const[]) {                                                                                 \
        __VA_ARGS__, NULL                                                                                              \
    }
#define CHOICE(...) .type = FIELD_CHOICE, WORDS(__VA_ARGS__)
#define READING_OPTION(standard) .is_reading_option = true, .fallback = (standard)
#define BLENDS CHOICE("add", "subtract", "multiply", "replace", "min", "max")
#define ANGLE_FIELD                                                                                                    \
    { "angle", NUMBER(-3600, 3600), .fallback = "0", .help = "Turn in degrees, anticlockwise as seen from above." }
#define OPACITY_FIELD                                                                                                  \
    { "opacity", NUMBER(0, 1), .fallback = "1", .help = "How much of the blended result is used." }
#define TEXT .type = FIELD_TEXT, .fallback = ""
#define FLAG(standard) .type = FIELD_BOOL, .fallback = (standard)
#define PATH(what) .type = FIELD_PATH, .content = (what), .fallback = ""
#define TEXTURE PATH(PATH_OF_TEXTURE)
#define PERIOD NUMBER(0, 1e6)
#define HEIGHT_MAX_M (HEIGHT_MAX_MM / 1000.0)

static const field_spec group_fields[] = {
    {"credit", TEXT, .help = "Whom to credit for what it holds. `import map` fills it in."},
};

static const field_spec terrain_fields[] = {
    {"baseHeight", NUMBER(-HEIGHT_MAX_M, HEIGHT_MAX_M), .fallback = "0",
     .help = "Height of the ground under all layers, in metres."},
    {"heightPrecision", NUMBER(0.001, 1), .fallback = "0.01",
     .help = "Step of the streamed heights at level 0, in metres; used to the nearest millimetre."},
    {"spacing", NUMBER(0.25, 1), .halves = true, .fallback = "1",
     .help = "Metres between the finest samples. A world that is made from a finer file takes the "
             "spacing that keeps its samples."},
    {"crs", TEXT,
     .help = "Map projection of the world, as `EPSG:code` or WKT. Taken from the first georeferenced stamp."},
    {"geoOrigin", VECTOR(2, 2, -1e9, 1e9), .fallback = "",
     .help = "Easting and northing of the world's origin in `crs`. Taken from the first georeferenced stamp."},
    {"historyMegabytes", NUMBER(0, 1e6), .fallback = "256",
     .help = "How much of the log of edits is kept for `undo`, `history` and `rollback`. Setting it needs an admin."},
    {"exported", TEXT, .author = GIVEN_IN_FILES,
     .help = "Names the export that this file started as, so that a reload applies only what was changed in it since."},
};

static const field_spec level_fields[] = {
    {"visibleDistance", NUMBER(1, VIEW_MAX_DISTANCE_M), .fallback = "40000",
     .help = "How far clients stream and draw, in metres."},
    {"fogColor", COLOR, .fallback = "0.7 0.8 0.9", .help = "Colour of the fog and of the sky at the horizon."},
    {"fogDensity", NUMBER(0, 1000), .fallback = "0.00006",
     .help = "Visibility is exp(-fogDensity * metres past `fogDensityOffset`). While neither this nor the next two are "
             "given, the air is that of a clear day."},
    {"fogDensityOffset", NUMBER(-1e6, 1e7), .fallback = "0", .help = "Distance at which the fog starts, in metres."},
    {"fogAtmosphereHeight", NUMBER(0, 1e7), .fallback = "0",
     .help = "Height at which the fog has thinned to nothing, in metres; 0 for even fog."},
    {"cloudCover", NUMBER(0, 1), .fallback = "0",
     .help = "Share of the sky dome that clouds cover. They cast shadows."},
};

static const field_spec sun_fields[] = {
    {"azimuth", NUMBER(-3600, 3600), .fallback = "110", .help = "Bearing of the sun: 0 is north, 90 east."},
    {"elevation", NUMBER(-360, 360), .fallback = "24", .help = "Degrees above the horizon."},
    {"color", COLOR, .fallback = "1 0.96 0.88", .help = "Colour of direct light."},
    {"ambient", COLOR, .fallback = "0.5 0.57 0.68", .help = "Colour of the light from the sky."},
    {"brightness", NUMBER(0, 1000), .fallback = "1", .help = "Multiplies the direct light."},
    {"direction", VECTOR(3, 3, -1e6, 1e6), .fallback = "",
     .help = "The way the light travels, in older Torque missions. It stands in for `azimuth` and `elevation`."},
};

#define SPLAT_ID_FIELD                                                                                                 \
    {                                                                                                                  \
        "splatId", NUMBER(0, MATERIAL_MAX_ID),                                                                         \
            .whole = true, .fallback = "0", .author = GIVEN_BY_SERVER,                                                 \
            .help = "The number that splat pages know it by. An export with paint spells it out."                      \
    }

static const field_spec material_fields[] = {
    {"internalName", TEXT, .names_file = true, .help = "What a Torque terrain file calls it, if not by its name."},
    {"generator", CHOICE("grass", "rock", "dirt", "snow", "sand", "gravel", "asphalt", "track"), .fallback = "grass",
     .help = "The generated texture that it has without a `diffuseMap`. Guessed from its name."},
    {"color", COLOR, .fallback = "1 1 1", .help = "Multiplies its colour."},
    {"diffuseMap", TEXTURE, .help = "Its colours."},
    {"diffuseSize", PERIOD, .fallback = "4",
     .help = "Metres that one copy of `diffuseMap` spans; 500 with an `internalName`, as in Torque."},
    {"normalMap", TEXTURE, .help = "Its fine relief, with green pointing up the image."},
    {"heightMap", TEXTURE, .help = "Where two materials meet, the one that is higher here shows."},
    {"detailMap", TEXTURE, .help = "Brightens and darkens it around mid-grey, close to the eye."},
    {"detailSize", PERIOD, .fallback = "5", .help = "Metres that one copy of `detailMap` spans."},
    {"detailStrength", NUMBER(-100, 100), .fallback = "1", .help = "How strongly `detailMap` acts."},
    {"detailDistance", PERIOD, .fallback = "50", .help = "Metres from the eye at which `detailMap` has faded."},
    {"macroMap", TEXTURE, .help = "Like `detailMap`, at a larger scale."},
    {"macroSize", PERIOD, .fallback = "200", .help = "Metres that one copy of `macroMap` spans."},
    {"macroStrength", NUMBER(-100, 100), .fallback = "0.7", .help = "How strongly `macroMap` acts."},
    {"macroDistance", PERIOD, .fallback = "500", .help = "Metres from the eye at which `macroMap` has faded."},
    {"useSideProjection", FLAG("0"), .help = "Projects it from the side on every slope, not only on cliffs."},
    {"slopeRange", VECTOR(2, 2, 0, 90), .fallback = "0 90",
     .help = "Slopes on which it appears where nothing is painted, in degrees."},
    {"altitudeRange", VECTOR(2, 2, -HEIGHT_MAX_M, HEIGHT_MAX_M), .fallback = "-500000 500000",
     .help = "Heights at which it appears where nothing is painted, in metres."},
    {"meanColor", VECTOR(3, 3, 0, 1), .fallback = "", .author = GIVEN_BY_SERVER,
     .help = "Of `diffuseMap`; drawn until that has arrived."},
    SPLAT_ID_FIELD,
};

static const field_spec auto_material_fields[] = {
    {"flatMaterial", TEXT, .help = "The name of the `TerrainMaterial` for gentle slopes."},
    {"steepMaterial", TEXT, .help = "The name of the one for steep slopes."},
    {"steepness", NUMBER(0, 90), .fallback = "30", .help = "The slope in degrees at which one gives way to the other."},
    {"textureScale", NUMBER(0.001, 1000), .fallback = "1", .help = "Enlarges the textures of both."},
    SPLAT_ID_FIELD,
};

#define ENCODING_FIELDS                                                                                                \
    {"encoding", CHOICE("terrain-rgb", "terrarium", "u8", "u16le", "u16be", "f32le", "red", "green", "blue", "alpha"), \
     READING_OPTION(""), .help = "How to read the file of heights, where it cannot tell."},                            \
        {"rawSize", VECTOR(2, 2, 2, RASTER_MAX_SIDE), .whole = true, READING_OPTION(""),                               \
         .help = "Width and height of such a file without a header, if it is not square."},                            \
        {"noData", NUMBER(-INFINITY, INFINITY), WORDS("none", "nan"), READING_OPTION(""),                              \
         .help =                                                                                                       \
             "The value that marks missing samples, as the file stores it. `none` takes every number as a height."},   \
        {"rgbStep", NUMBER(0.0001, 100), READING_OPTION("0.1"),                                                        \
         .help = "Metres for each code of Terrain-RGB. Giving it names that encoding."},                               \
        {"rgbBase", NUMBER(-1e6, 1e6), READING_OPTION("-10000"), .help = "The height of Terrain-RGB's code 0."}, {     \
        "variable", .type = FIELD_TEXT, READING_OPTION(""),                                                            \
                    .help = "Which variable of a netCDF file, or table of a GeoPackage, holds the heights."            \
    }
#define SPLAT_FIELDS(index)                                                                                            \
    {"splatMap[" #index "]", PATH(PATH_OF_IMAGE),                                                                      \
     .help = "An image whose channels are weights of materials, placed like `mask`."},                                 \
    {                                                                                                                  \
        "splatMaterials[" #index "]", TEXT, .help = "Their names for red, green, blue and alpha; `-` skips one."       \
    }
#define LIBRARY_FIELDS                                                                                                 \
    {"libraryCells", TEXT, .author = GIVEN_BY_SERVER,                                                                  \
     .help = "The cells of the library that are used, counted from 0 along its rows."},                                \
    {                                                                                                                  \
        "splatIds", TEXT, .author = GIVEN_BY_SERVER, .help = "The numbers that splat pages know those by."             \
    }

static const field_spec stamp_fields[] = {
    {"file", PATH(PATH_OF_HEIGHTS),
     .help = "An elevation file, or a folder or pattern for the pieces of a mosaic. A stamp has this or `generator`."},
    ENCODING_FIELDS,
    {"deterrace", FLAG("0"),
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
    {"margin", VECTOR(4, 4, 0, WORLD_EXTENT_M), .fallback = "0 0 0 0",
     .help = "Metres by which a file's heights go on to the west, south, east and north, up to its `size`. It is given "
             "to a "
             "georeferenced tile that touches another. It needs a `rectangle` without `falloff`, and `replace`, `min` "
             "or `max`."},
    {"mask", PATH(PATH_OF_MASK),
     .help = "An image that spans the stamp, or lies at its true place if both are georeferenced. The stamp acts fully "
             "where it is white, and not where it is black, transparent or absent."},
    {"altitudeRange", VECTOR(2, 2, -HEIGHT_MAX_M, HEIGHT_MAX_M), .fallback = "",
     .help = "Limits the stamp to where the ground below it lies between these heights."},
    {"altitudeFalloff", NUMBER(0, HEIGHT_MAX_M), .fallback = "10",
     .help = "Metres of height over which the stamp fades out beyond `altitudeRange`."},
    {"enabled", FLAG("1"), .help = "0 hides the stamp."},
    {"hole", FLAG("0"), .help = "1 cuts a hole wherever the stamp acts by at least half."},
    {"material", TEXT, .help = "The name of a material that covers the stamp."},
    SPLAT_FIELDS(0),
    SPLAT_FIELDS(1),
    SPLAT_FIELDS(2),
    SPLAT_FIELDS(3),
    {"baseMaterial", TEXT, .help = "Takes what the splat maps leave of the weight. Without it they are normalised."},
    {"indexMap", PATH(PATH_OF_INDEX_IMAGE),
     .help = "An image that picks cells of `textureLibrary`: the column by red and the row by blue, in tens from 10. "
             "Green is a shade, 0.4 + 2 g / 255."},
    {"textureLibrary", PATH(PATH_OF_LARGE_TEXTURE), .help = "8 by 8 textures in one image."},
    {"blendMask", TEXTURE, .help = "Shapes the borders between those."},
    {"groundMap", PATH(PATH_OF_IMAGE), .help = "A colour image, placed like `mask`. Its alpha is its strength."},
    LIBRARY_FIELDS,
};

static const field_spec photo_fields[] = {
    {"file", PATH(PATH_OF_PHOTO), .help = "A photograph, or a folder or pattern for its tiles."},
    {"noData", NUMBER(0, 65535), WORDS("none"), READING_OPTION(""),
     .help = "The level that all channels have in its empty borders, if the file does not say. `none` keeps them."},
    {"position", PLACE, .fallback = "0 0 0",
     .help = "Where its middle lies. A georeferenced file without it lies at its true place."},
    {"size", VECTOR(2, 2, 0.01, 4 * WORLD_EXTENT_M), .fallback = "1024 1024",
     .help = "Metres from edge to edge. Without it, a file has its true size, or else one metre for each pixel."},
    ANGLE_FIELD,
    {"opacity", NUMBER(0, 1), .fallback = "1", .help = "How far it hides the materials and photographs below."},
    {"falloff", NUMBER(0, 4 * WORLD_EXTENT_M), .fallback = "0", .help = "Metres of smooth fade inside its edges."},
    {"enabled", FLAG("1"), .help = "0 hides it."},
    {"pixels", VECTOR(2, 2, 2, RASTER_MAX_SIDE), .whole = true, .fallback = "2 2", .author = GIVEN_BY_SERVER,
     .help = "Its width and height, as the world keeps it."},
};

static const field_spec model_fields[] = {
    {"file", PATH(PATH_OF_MODEL), .help = "A glTF 2, OBJ or FBX file."},
    {"position", PLACE, .fallback = "0 0 0", .help = "Where its origin lies."},
    ANGLE_FIELD,
    {"scale", VECTOR(1, 3, 0.001, 1000), .fallback = "1",
     .help = "Stretches it in X, Y and Z. One number stands for all three, and two leave Z alone."},
    {"onGround", FLAG("1"), .help = "1: Z counts from the ground, which it follows. 0: Z is a height in the world."},
    {"solid", FLAG("1"), .help = "0 lets walkers and bodies pass through it."},
};

static const field_spec stamp_group_fields[] = {
    {"position", PLACE, .fallback = "0 0 0",
     .help = "Where the origin of its children lies. Z is added to their result."},
    ANGLE_FIELD,
    {"scale", VECTOR(1, 3, 0.001, 1000), .fallback = "1",
     .help = "Stretches its children in X, Y and Z. One number stands for all three, and two leave Z alone."},
    {"blend", BLENDS, .fallback = "add", .help = "How the result meets the ground below."},
    OPACITY_FIELD,
    {"enabled", FLAG("1"), .help = "0 hides the group."},
};

static const field_spec brush_layer_fields[] = {
    {"opacity", NUMBER(0, 1), .fallback = "1", .help = "Scales the brushwork. A faded layer takes no strokes."},
    {"enabled", FLAG("1"), .help = "0 hides the brushwork. A hidden layer takes no strokes."},
    {"strokes", PATH(PATH_OF_STROKES), .author = GIVEN_IN_FILES,
     .help = "A folder of brushwork, as `export mission` writes it."},
    {"planes", TEXT, .author = GIVEN_BY_SERVER,
     .help =
         "What it holds beside heights: 1 and 2 are holes, 3 to 6 tint, and 8 plus a `splatId` is paint. 264 plus a "
         "`plantId` is plants. Numbers "
         "from 520 up are finer work."},
};

static const field_spec spawn_fields[] = {
    {"position", PLACE, .fallback = "0 0 0", .help = "Where clients start; lifted to eye height if it is underground."},
    {"rotation", VECTOR(4, 4, -3600, 3600), .fallback = "0 0 1 0",
     .help = "An axis and degrees. \"0 0 1 90\" faces east."},
    {"pitch", NUMBER(-90, 90), .fallback = "0", .help = "Degrees above the horizon that the view starts at."},
};

static const field_spec block_fields[] = {
    {"terrainFile", PATH(PATH_OF_TORQUE_TERRAIN), .help = "A Torque `.ter` of version 3 or 7."},
    {"terrainAsset", TEXT, .author = GIVEN_IN_FILES, .help = "That file as an asset of Torque3D 4: `Module:Asset`."},
    {"squareSize", NUMBER(0.001, 4096), .fallback = "1", .help = "Metres between samples; 8 for version 3."},
    {"position", PLACE, .fallback = "0 0 0",
     .help = "Where the south-western sample lies. Version 3 is centred on the origin, and takes only Z."},
    {"rotation", VECTOR(4, 4, -3600, 3600), .fallback = "1 0 0 0",
     .help = "An axis and degrees. \"0 0 1 90\" turns it clockwise about `position`, as seen from above. A tilt is "
             "left out, and version 3 never turns."},
    {"applyRotation", FLAG("0"),
     .help = "Whether `rotation` acts. It becomes 1 when a turn is given, so only a block that version 1.0 stored "
             "lacks it."},
    {"tile", FLAG("1"), .help = "Version 3 repeats without end."},
    {"emptySquares", TEXT,
     .help = "Holes of version 3: numbers with the first cell in the low 16 bits, and a count in the high."},
    {"detailTexture", TEXT, .names_file = true, .help = "The `detailMap` of the materials of version 3."},
    {"enabled", FLAG("1"), .help = "0 hides the block."},
};

static const field_spec atlas_fields[] = {
    {"chunkFile", PATH(PATH_OF_HEIGHTS), .help = "A heightmap, in place of Atlas's `.chu`."},
    ENCODING_FIELDS,
    {"tqtFile", PATH(PATH_OF_INDEX_IMAGE), .help = "An image like a stamp's `indexMap`, in place of Atlas's `.tqt`."},
    {"atlasFile", TEXT, .names_file = true, .help = "Cannot be read; give the two fields above instead."},
    {"detailTexture", TEXTURE, .help = "Like a material's `detailMap`."},
    {"detailTex", TEXTURE, .help = "The same."},
    {"detailTexture1", PATH(PATH_OF_LARGE_TEXTURE), .help = "Like a stamp's `textureLibrary`."},
    {"detailTexture2", TEXTURE, .help = "Like a stamp's `blendMask`."},
    {"position", PLACE, .fallback = "0 0 0", .help = "Where the south-western sample lies. Z is added to the heights."},
    {"size", VECTOR(2, 2, 0.01, 4 * WORLD_EXTENT_M), .fallback = "1024 1024",
     .help = "Metres from the first sample to the last. The heightmap's own size by default."},
    {"heightRange", VECTOR(2, 2, -HEIGHT_MAX_M, HEIGHT_MAX_M), .fallback = "0 256", .help = "As for a stamp."},
    {"enabled", FLAG("1"), .help = "0 hides it."},
    LIBRARY_FIELDS,
};

#define FOG_VOLUME_FIELD(number)                                                                                       \
    {                                                                                                                  \
        "fogVolume" #number, VECTOR(3, 4, -1e9, 1e9),                                                                  \
            .fallback = "0 0 0", .help = "A layer of fog: how far one sees in it, its bottom and its top."             \
    }
#define FACE_FIELDS                                                                                                    \
    {"front", TEXTURE, .help = "The sky to the north."}, {"right", TEXTURE, .help = "To the east."},                   \
        {"back", TEXTURE, .help = "To the south."}, {"left", TEXTURE, .help = "To the west."},                         \
        {"top", TEXTURE, .help = "Overhead."}, {                                                                       \
        "bottom", TEXTURE, .help = "Below."                                                                            \
    }

static const field_spec sky_fields[] = {
    {"visibleDistance", NUMBER(1, VIEW_MAX_DISTANCE_M), .fallback = "500",
     .help = "How far clients stream and draw, in metres. The haze is complete there."},
    {"fogDistance", NUMBER(-1e6, 1e7), .fallback = "250", .help = "Distance at which the haze starts."},
    {"fogColor", COLOR, .fallback = "0.5 0.5 0.5", .help = "Colour of the haze."},
    FOG_VOLUME_FIELD(1),
    FOG_VOLUME_FIELD(2),
    FOG_VOLUME_FIELD(3),
    {"SkySolidColor", COLOR, .fallback = "", .help = "Colour of the sky where it has no faces."},
    {"materialList", TEXT, .names_file = true, .help = "A text file that names the six faces below, in that order."},
    FACE_FIELDS,
};

static const field_spec scatter_sky_fields[] = {
    {"azimuth", NUMBER(-3600, 3600), .fallback = "0", .help = "Bearing of the sun: 0 is north, 90 east."},
    {"elevation", NUMBER(-360, 360), .fallback = "35", .help = "Degrees above the horizon."},
    {"brightness", NUMBER(0, 1000), .fallback = "1", .help = "Multiplies the direct light."},
    {"sunScale", COLOR, .fallback = "1 1 1", .help = "Multiplies the colour of direct light."},
    {"ambientScale", COLOR, .fallback = "1 1 1", .help = "Multiplies the light from the sky."},
    {"fogScale", COLOR, .fallback = "1 1 1", .help = "Multiplies the colour of the fog, which is the horizon's."},
    {"exposure", NUMBER(0, 1000), .fallback = "1", .help = "Multiplies the brightness of the sky."},
};

#define CUBE_FACE_FIELD(index, axis)                                                                                   \
    {                                                                                                                  \
        "cubeFace[" #index "]", TEXTURE,                                                                               \
            .help = "The " axis " face of a Torque cubemap, which is a cube map in the world's axes."                  \
    }

static const field_spec sky_box_fields[] = {
    FACE_FIELDS,
    {"Material", TEXT, .help = "A material in a Torque script nearby, whose cubemap gives the faces below."},
    {"MaterialAsset", TEXT, .help = "That material as an asset of Torque3D 4: `Module:Asset`."},
    CUBE_FACE_FIELD(0, "+X"),
    CUBE_FACE_FIELD(1, "-X"),
    CUBE_FACE_FIELD(2, "+Y"),
    CUBE_FACE_FIELD(3, "-Y"),
    CUBE_FACE_FIELD(4, "+Z"),
    CUBE_FACE_FIELD(5, "-Z"),
    {"drawBottom", FLAG("1"), .help = "0 shows fog below the horizon."},
    {"fogBandHeight", NUMBER(0, 1000), .fallback = "0", .help = "How far fog reaches up the sky: 1 is all the way."},
};

#define WATER_FIELDS                                                                                                   \
    {"baseColor", PAINT_COLOR, .fallback = "45 108 171",                                                               \
     .help = "Colour of deep water. Near white stands for a sea blue."},                                               \
        {"underwaterColor", PAINT_COLOR, .fallback = "9 46 65", .help = "Colour of the fog under it."},                \
        {"clarity", NUMBER(-100, 100), .fallback = "0.5", .help = "From 0 to 1, how well the ground shows through."},  \
    {                                                                                                                  \
        "waterFogDensity", NUMBER(0, 1e6), .fallback = "0.1", .help = "Like `fogDensity`, through the water."          \
    }

static const field_spec water_plane_fields[] = {
    {"position", PLACE, .fallback = "0 0 0", .help = "Z is the height of the surface."},
    WATER_FIELDS,
};

static const field_spec water_block_fields[] = {
    {"position", PLACE, .fallback = "0 0 0",
     .help = "The middle of the surface. With `surfaceTexture`, the lowest corner of the water."},
    {"scale", VECTOR(2, 3, 0, 4 * WORLD_EXTENT_M), .fallback = "100 100 10",
     .help = "Its size in X, Y and Z. The water is half of Z deep, and all of it with `surfaceTexture`."},
    {"rotation", VECTOR(4, 4, -3600, 3600), .fallback = "0 0 1 0", .help = "An axis and degrees, clockwise."},
    {"surfaceTexture", TEXT, .help = "Marks a block of the older Torque engines."},
    {"surface", VECTOR(3, 3, -4 * WORLD_EXTENT_M, 4 * WORLD_EXTENT_M), .fallback = "0 0 0", .author = GIVEN_BY_SERVER,
     .help = "The middle of the surface, for either kind of block."},
    WATER_FIELDS,
};

#define POINTS(form) .type = (form), .is_long = true, .fallback = ""
#define PROFILE_FIELD                                                                                                  \
    { "profile", TEXT, .is_long = true, .help = "How it follows the ground between its points. Draping writes it." }

static const field_spec road_fields[] = {
    {"points", POINTS(FIELD_LINE),
     .help = "Its centre line: `X Y [Z [WIDTH [bridge or tunnel]]]`, separated by `;`. Missing Zs are draped."},
    {"width", NUMBER(SPLINE_MIN_WIDTH_M, SPLINE_MAX_WIDTH_M), .fallback = "6",
     .help = "In metres, at the points that give none."},
    {"shoulder", NUMBER(0, SHOULDER_MAX_M), .fallback = "",
     .help = "Metres beside it within which a cut or fill must meet the ground. Without it, as many as a natural slope "
             "needs."},
    {"material", TEXT, .help = "The name of the material of its surface."},
    {"maxGrade", NUMBER(0.1, 1000), .fallback = "12", .help = "The steepest grade that draping gives it, in percent."},
    {"enabled", FLAG("1"), .help = "0 hides the road."},
    PROFILE_FIELD,
};

static const field_spec river_fields[] = {
    {"points", POINTS(FIELD_LINE),
     .help = "Its centre line from source to mouth, as for a road. Z is its surface. Missing Zs are draped."},
    {"width", NUMBER(SPLINE_MIN_WIDTH_M, SPLINE_MAX_WIDTH_M), .fallback = "8",
     .help = "In metres, at the points that give none."},
    {"depth", NUMBER(0, 1000), .fallback = "2", .help = "Metres from its surface to the middle of its bed."},
    {"material", TEXT, .help = "The name of the material of its bed."},
    {"enabled", FLAG("1"), .help = "0 hides the river."},
    PROFILE_FIELD,
    WATER_FIELDS,
};

static const field_spec lake_fields[] = {
    {"outline", POINTS(FIELD_OUTLINE),
     .help = "A ring of points `X Y`, separated by `;`, that the water stays within. Repeating a ring's first point "
             "starts an island."},
    {"level", NUMBER(-HEIGHT_MAX_M, HEIGHT_MAX_M), .fallback = "", .help = "The height of its surface."},
    {"depth", NUMBER(0, 10000), .fallback = "0",
     .help = "How deep its bed is dug, in metres; 0 leaves the ground as it is."},
    {"enabled", FLAG("1"), .help = "0 hides the lake."},
    WATER_FIELDS,
};

static const field_spec scatter_fields[] = {
    {"file", PATH(PATH_OF_MODEL), .help = "A model, as for a `TerrainModel`. A scatter has this or `generator`."},
    {"generator", CHOICE("conifer", "broadleaf", "bush", "rock", "grass"), .fallback = "",
     .help = "Makes the things without a file, and gives the fields below their defaults."},
    {"density", NUMBER(0, 200000), .fallback = "",
     .help = "How many stand on a hectare, on average, where the rule allows them."},
    {"seed", NUMBER(0, 4294967295.0), .whole = true, .fallback = "",
     .help = "Picks other places. Without it, the scatter's name does."},
    {"spacing", NUMBER(0.1, 8), .fallback = "",
     .help = "Metres that they keep from each other, unless `density` crowds them. It also sets how far they show."},
    {"clumping", NUMBER(0, 1), .fallback = "",
     .help = "0 spreads them evenly, and 1 gives dense clumps and wide clearings."},
    {"scaleRange", VECTOR(2, 2, 0.001, 1000), .fallback = "0.8 1.2",
     .help = "The least and the greatest scale of one."},
    {"solid", FLAG(""), .help = "Whether walkers and bodies collide with them. 1, except for bushes and grass."},
    {"slopeRange", VECTOR(2, 2, 0, 90), .fallback = "", .help = "Slopes on which they stand, in degrees."},
    {"altitudeRange", VECTOR(2, 2, -HEIGHT_MAX_M, HEIGHT_MAX_M), .fallback = "",
     .help = "Heights at which they stand, in metres."},
    {"material", TEXT, .help = "The names of the materials that they stand on, painted or automatic. Without it, any."},
    {"outline", POINTS(FIELD_OUTLINE), .help = "Rings of points that they stay within, as for a lake."},
    {"mask", PATH(PATH_OF_MASK),
     .help =
         "An image that spans the box around `outline`, or lies at its true place if it is georeferenced. They stand "
         "where it is white, and not where it is black, transparent or absent."},
    {"maskBox", VECTOR(4, 4, -2 * WORLD_EXTENT_M, 2 * WORLD_EXTENT_M), .fallback = "",
     .help = "X0 Y0 X1 Y1 of the ground that `mask` spans instead. A georeferenced one fills it in."},
    {"enabled", FLAG("1"), .help = "0 hides them."},
    {"plantId", NUMBER(0, SCATTER_MAX_PLANT_ID), .whole = true, .fallback = "0", .author = GIVEN_BY_SERVER,
     .help = "The number that brushwork knows it by, from its first `plant` or `clear`. An export spells it out."},
};

static const field_spec building_fields[] = {
    {"outline", POINTS(FIELD_OUTLINE), .help = "Its walls, as for a lake. A ring within another is a courtyard."},
    {"height", NUMBER(0.5, BUILDING_MAX_HEIGHT_M), .fallback = "6",
     .help = "Metres from the highest ground under its walls to the top of its roof."},
    {"color", PAINT_COLOR, .fallback = "", .help = "Of its walls. Without it, its name picks one."},
    {"roof", CHOICE("auto", "gabled", "hipped", "flat"), .fallback = "auto",
     .help = "`auto` gives a house a pitched roof, and a large or tall building a flat one."},
    {"roofColor", PAINT_COLOR, .fallback = "", .help = "Without it, its name picks one."},
};

static const field_spec torque_river_fields[] = {
    {"Node", TEXT, .help = "`X Y Z WIDTH DEPTH`, given once for each point. Z is its surface."},
    {"FlowMagnitude", NUMBER(-1e6, 1e6), .fallback = "1",
     .help = "Metres a second on level stretches; more where it is steep. The water always runs downhill."},
    WATER_FIELDS,
};

static const field_spec decal_road_fields[] = {
    {"Node", TEXT, .help = "X, Y, Z and width of one point. It is given once for each."},
    {"Material", TEXT, .help = "A `TerrainMaterial`. Any other name gives asphalt or a track, whichever it suggests."},
};

static const field_spec mesh_road_fields[] = {
    {"Node", TEXT, .help = "X, Y, Z, width and depth of one point. It is given once for each."},
    {"topMaterial", TEXT, .help = "As the `Material` of a `DecalRoad`."},
};

#define FIELDS(table) .fields = (table), .field_count = COUNT_OF(table)

static const class_spec classes[CLASS_COUNT] = {
    [CLASS_FOREIGN] = {.name = ""},
    [CLASS_SIM_GROUP] = {"SimGroup", .help = "Holds other objects, and never changes the ground.",
                         FIELDS(group_fields)},
    [CLASS_SCENE] = {"Scene", .help = "The root of newer Torque missions; the same as `SimGroup`."},
    [CLASS_TERRAIN] = {"Terrain", "The ground as a whole.", "Ground", FIELDS(terrain_fields), .is_terrane_only = true},
    [CLASS_LEVEL_INFO] = {"LevelInfo", "View distance and fog.", "Level", FIELDS(level_fields)},
    [CLASS_SUN] = {"Sun", "The light.", "Sun", FIELDS(sun_fields)},
    [CLASS_TERRAIN_MATERIAL] = {"TerrainMaterial",
                                "A surface. Where nothing is painted, the first one lies under all, and those that "
                                "give a range lie over it in order.",
                                FIELDS(material_fields)},
    [CLASS_TERRAIN_STAMP] = {"TerrainStamp", "A layer of heights, from a file or a generator.", FIELDS(stamp_fields),
                             .is_terrane_only = true},
    [CLASS_STAMP_GROUP] = {"StampGroup", "Composes its stamps alone, on zero, and applies the result as one layer.",
                           FIELDS(stamp_group_fields), .is_terrane_only = true},
    [CLASS_BRUSH_LAYER] = {"BrushLayer", "A layer that holds brush strokes, as differences from the ground below.",
                           FIELDS(brush_layer_fields), .is_terrane_only = true},
    [CLASS_SPAWN_SPHERE] = {"SpawnSphere", "A starting view. Without one, the server picks a view of the stamps.",
                            FIELDS(spawn_fields)},
    [CLASS_AUTO_MATERIAL] = {"AutoMaterial", "A material that is one of two others, by the slope of the ground.",
                             FIELDS(auto_material_fields), .is_terrane_only = true},
    [CLASS_TERRAIN_BLOCK] = {"TerrainBlock", "Torque's terrain: a layer that replaces the ground below it.",
                             FIELDS(block_fields)},
    [CLASS_ATLAS_INSTANCE] = {"AtlasInstance", "Torque's paged terrain: a layer that replaces the ground below it.",
                              FIELDS(atlas_fields)},
    [CLASS_ATLAS_INSTANCE_2] = {"AtlasInstance2", "The same as `AtlasInstance`.", FIELDS(atlas_fields)},
    [CLASS_GROUND_PLANE] = {"GroundPlane",
                            .help = "Flat ground at height 0, under all layers and in place of `baseHeight`."},
    [CLASS_SKY] = {"Sky", "View distance, fog and sky in the older Torque engines.", "Level", FIELDS(sky_fields)},
    [CLASS_SCATTER_SKY] = {"ScatterSky", "A sky that is its own sun.", "Sun", FIELDS(scatter_sky_fields)},
    [CLASS_SKY_BOX] = {"SkyBox", "A sky of six pictures.", FIELDS(sky_box_fields)},
    [CLASS_WATER_PLANE] = {"WaterPlane", "Water without end.", FIELDS(water_plane_fields)},
    [CLASS_WATER_BLOCK] = {"WaterBlock", "A lake.", FIELDS(water_block_fields)},
    [CLASS_TERRAIN_ROAD] = {"TerrainRoad", "A road along a curve. It lies above all layers, and cuts and fills them.",
                            FIELDS(road_fields), .is_terrane_only = true},
    [CLASS_TERRAIN_RIVER] = {"TerrainRiver", "A river along a curve. It lies above all layers, and carves its bed.",
                             FIELDS(river_fields), .is_terrane_only = true},
    [CLASS_TERRAIN_LAKE] = {"TerrainLake", "Still water within an outline.", FIELDS(lake_fields),
                            .is_terrane_only = true},
    [CLASS_TERRAIN_SCATTER] = {"TerrainScatter", "Plants, rocks or copies of a model, placed by a rule.",
                               FIELDS(scatter_fields), .is_terrane_only = true},
    [CLASS_RIVER] = {"River", "Torque's river. It is drawn and swum in, but changes no heights.",
                     FIELDS(torque_river_fields)},
    [CLASS_TERRAIN_PHOTO] = {"TerrainPhoto", "An aerial photograph that lies on the ground. Paint covers it.",
                             FIELDS(photo_fields), .is_terrane_only = true},
    [CLASS_TERRAIN_MODEL] = {"TerrainModel", "A model from a file, placed in the world.", FIELDS(model_fields),
                             .is_terrane_only = true},
    [CLASS_TERRAIN_BUILDING] = {"TerrainBuilding", "Walls and a roof on an outline. It stands on the ground.",
                                FIELDS(building_fields), .is_terrane_only = true},
    [CLASS_DECAL_ROAD] = {"DecalRoad", "Torque's road on the ground. It changes no heights.",
                          FIELDS(decal_road_fields)},
    [CLASS_MESH_ROAD] = {"MeshRoad", "Torque's road as a slab at its own height. It changes no heights.",
                         FIELDS(mesh_road_fields)},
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
    static const struct {
        const char *elsewhere, *here;
    } synonyms[] = {{"viewDistance", "visibleDistance"}, {"drawDistance", "visibleDistance"}};
    const field_spec *field = match_field(id, name, text_resembles);
    for (size_t i = 0; i < COUNT_OF(synonyms) && !field; i++) {
        if (text_same(name, synonyms[i].elsewhere)) field = schema_find_field(id, synonyms[i].here);
    }
    return field ? field->name : NULL;
}
