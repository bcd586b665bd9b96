#include "formats/file_names.h"

#include "base/memory.h"
#include "base/numbers.h"
#include "base/path.h"
#include "base/text.h"

#include <ctype.h>
#include <string.h>

enum { MAX_WORD = 40, LARGEST_NUMBER = 1 << 30 };

/* Each list has a space before and after every entry. */
static const char side_extensions[] =
    " hdr prj xml tfw tifw pgw pngw jgw blw wld stx ovr rrd aux ige msk clr num swb md pdf htm html json"
    " geojson yaml yml md5 sha1 sha256 log ini db kml kmz gml xsd shp shx dbf cpg sbn sbx qix qml qgz qgs"
    " lyr doc docx xls xlsx odt ods rtf url meta mis world creating part crdownload glb gltf obj fbx stl"
    " properties j2w jp2w jpgw jpegw tiffw ";
static const char *const extensions[] = {
    [NAME_OTHER] = "",
    [NAME_SIDE] = side_extensions,
    [NAME_RASTER] = " tif tiff gtif hgt asc bil bsq bip flt img bt nc nc4 ter vrt ",
    [NAME_PICTURE] = " png jpg jpeg bmp tga webp gif exr ",
    [NAME_HEADERLESS] = " raw r8 r16 r32 f32 ",
    [NAME_TABLE] = " txt csv tsv ",
    [NAME_ARCHIVE] = " zip gz gzip tgz tar ",
    [NAME_FOREIGN_ARCHIVE] = " 7z rar bz2 xz zst ",
};

static const char height_words[] = " dem dtm dsm dgm dom dhm dmr dmp mnt mns mdt mds mde dmt nmt nmpt hgt height"
                                   " heightfield elevation elev altitude displacement bathymetry ";

typedef enum certainty {
    BESIDE_HEIGHTS, /* also a name for a place: counts only if the other file's name says heights */
    BESIDE_ANY,     /* counts if the other file's name lacks it */
    ALONE           /* counts even without another file */
} certainty;

static const struct {
    const char *what;
    certainty counts;
    const char *words;
} companions[] = {
    {"a hillshade", ALONE, " hillshade hillshaded hillshading hs shd schummerung ombrage "},
    {"a hillshade", BESIDE_ANY, " shade shaded shading lightmap ao occlusion "},
    {"a count of scenes", ALONE, " num stk countmt "},
    {"a count", BESIDE_ANY, " count cnt density "},
    {"a mask", ALONE, " msk matchtag bitmask datamask swb "},
    {"a mask", BESIDE_ANY, " mask wbm edm flm alpha coverage hole att tid wam com lsm "},
    {"a map of errors or sources", BESIDE_ANY,
     " hem acm err error std stddev stdev mad rmse uncertainty quality qa confidence source src mindate maxdate "},
    {"a preview", ALONE, " browse quicklook thumbnail "},
    {"a preview", BESIDE_ANY, " preview thumb ql overview auxfiles screenshot legend logo "},
    {"a slope map", BESIDE_ANY, " slope slp steepness gradient neigung pente "},
    {"a map of the ground's shape", BESIDE_ANY, " aspect curvature convexity roughness tpi tri normal nrm "},
    {"heights above the ground", BESIDE_ANY, " chm ndsm ndom mnh canopy diff difference "},
    {"an image", BESIDE_ANY,
     " ortho orthophoto intensity amp amplitude color colour albedo diffuse texture splat weight landcover "},
    {"a map of materials", BESIDE_HEIGHTS,
     " flow wear deposit deposition sediment talus debris snow rock soil sand grass water river lake sea tree"
     " vegetation biome moisture sunlight relief "},
};

typedef struct word {
    char text[MAX_WORD + 1]; /* in lower case */
    const char *start, *end;
} word;

static bool is_letter(char letter) {
    return isalpha((unsigned char)letter) || (letter & 0x80);
}

static bool is_digit(char letter) {
    return letter >= '0' && letter <= '9';
}

/* The first run of letters or of digits from `self->end` on. A capital after a small letter starts another. */
static bool next_word(word *self) {
    const char *at = self->end;
    while (*at && !is_letter(*at) && !is_digit(*at)) at++;
    self->start = at;
    size_t length = 0;
    for (bool digits = is_digit(*at); digits ? is_digit(*at) : is_letter(*at); at++) {
        if (length && isupper((unsigned char)*at) && islower((unsigned char)at[-1])) break;
        if (length < MAX_WORD) self->text[length++] = (char)tolower((unsigned char)*at);
    }
    self->text[length] = 0;
    self->end = at;
    return length > 0;
}

static bool lists(const char *list, const char *entry, size_t length) {
    for (const char *at = list; length && (at = strchr(at, ' ')); at++) {
        if (strncmp(at + 1, entry, length) == 0 && at[1 + length] == ' ') return true;
    }
    return false;
}

/* Also as "slopes" or "slopemap". */
static bool lists_word(const char *list, const char *text) {
    size_t length = strlen(text);
    return lists(list, text, length) || (length > 4 && text_has_suffix(text, "s") && lists(list, text, length - 1)) ||
           (text_has_suffix(text, "map") && lists(list, text, length - 3));
}

static const char *find_extension(const char *path) {
    const char *name = path_name(path), *dot = strrchr(name, '.');
    return dot && dot != name ? dot : name + strlen(name);
}

static name_kind kind_of_extension(const char *path) {
    const char *extension = find_extension(path);
    char lower[MAX_WORD + 1] = "";
    for (size_t i = 0; i < MAX_WORD && extension[i] && extension[i + 1]; i++)
        lower[i] = (char)tolower((unsigned char)extension[i + 1]);
    for (size_t kind = 0; kind < COUNT_OF(extensions); kind++) {
        if (lists(extensions[kind], lower, strlen(lower))) return (name_kind)kind;
    }
    return NAME_OTHER;
}

name_kind file_name_kind(const char *path) {
    static const char *const endings[] = {"README", "LICENSE", "LICENCE", "COPYING", "-wal", "-shm", "-journal"};
    for (size_t i = 0; i < COUNT_OF(endings); i++) {
        if (text_has_suffix(path, endings[i])) return NAME_SIDE;
    }
    name_kind kind = kind_of_extension(path);
    if (kind == NAME_OTHER && text_contains(path_name(path), ".world")) return NAME_SIDE;
    if (!text_has_suffix(path, ".gz")) return kind;
    SCOPED_MEMORY char *content = path_stem(path);
    return kind_of_extension(content) == NAME_SIDE ? NAME_SIDE : kind;
}

bool file_name_is_hidden(const char *path) {
    return path[0] == '.' || strstr(path, "/.") || strstr(path, "__MACOSX");
}

static bool has_word(const char *text, const char *wanted) {
    for (word each = {.end = text}; next_word(&each);) {
        if (strcmp(each.text, wanted) == 0) return true;
    }
    return false;
}

/* In "dem_hillshade" the last word says what it is. */
static name_role find_role(const char *path, const char *other, certainty least) {
    name_role role = {0};
    for (word each = {.end = path}; next_word(&each);) {
        if (is_digit(*each.text) || has_word(other, each.text)) continue;
        if (lists_word(height_words, each.text)) role = (name_role){.is_heights = true};
        /* Short words also name map sheets and districts, but not at the end of a name. */
        bool is_suffix = each.start > path && (*each.end == '.' || !*each.end);
        if (least == ALONE && !is_suffix && strlen(each.text) <= 3) continue;
        for (size_t i = 0; i < COUNT_OF(companions); i++) {
            if (companions[i].counts >= least && lists_word(companions[i].words, each.text))
                role = (name_role){.companion = companions[i].what};
        }
    }
    return role;
}

const char *file_name_companion(const char *path) {
    return find_role(path_name(path), "", ALONE).companion;
}

name_role file_name_role_beside(const char *path, const char *other) {
    name_role role = find_role(path, other, BESIDE_ANY);
    if (role.is_heights || role.companion || !find_role(other, path, BESIDE_ANY).is_heights) return role;
    return find_role(path, other, BESIDE_HEIGHTS);
}

bool file_name_says_photo(const char *name) {
    /* The short ones are also found inside names such as Porto and Northolt. */
    static const char *const starts[] = {"ortho", "orto", "naip", "dop", "tdop", "truedop", "trueortho"};
    static const char *const parts[] = {"photo", "aerial", "luftbild", "imagery"};
    bool says = false;
    for (word each = {.end = name}; next_word(&each);) {
        if (strstr(each.text, "photogram")) continue; /* which makes heights too */
        for (size_t i = 0; i < COUNT_OF(starts); i++) says |= strncmp(each.text, starts[i], strlen(starts[i])) == 0;
        for (size_t i = 0; i < COUNT_OF(parts); i++) says |= strstr(each.text, parts[i]) != NULL;
    }
    return says && !file_name_role_beside(name, "").is_heights;
}

static void add_number(name_parts *self, int64_t number, int axis) {
    self->count = MIN(self->count + 1, NAME_MAX_NUMBERS);
    for (size_t i = self->count - 1; i > 0; i--)
        self->numbers[i] = self->numbers[i - 1], self->axes[i] = self->axes[i - 1];
    self->numbers[0] = number, self->axes[0] = axis;
}

static int find_axis(const word *label, const word *number) {
    size_t length = strlen(label->text);
    if (number->start - label->end > 1 || *label->end == '/') return -1;
    return lists(" x c col column ", label->text, length) ? 0 : lists(" y z r row ", label->text, length) ? 1 : -1;
}

name_parts file_name_take_apart(const char *path) {
    name_parts parts = {0};
    const char *extension = find_extension(path);
    word before = {.start = path, .end = path};
    for (word each = before; next_word(&each) && each.start < extension; before = each) {
        if (is_digit(*each.text)) {
            int axis = find_axis(&before, &each);
            /* A dash between two words only parts them, unless the first is an axis. */
            bool is_negative = each.start > path && each.start[-1] == '-' &&
                               (each.start - 1 > before.end || before.end == path || (axis >= 0 && !before.text[1]));
            add_number(&parts, (is_negative ? -1 : 1) * MIN(strtoll(each.text, NULL, 10), LARGEST_NUMBER), axis);
        } else if (!each.text[1] && (is_digit(*each.end) || (each.start > path && is_digit(each.start[-1])))) {
            add_number(&parts, each.text[0] - 'a', -1);
        } else {
            parts.family = parts.family * 31 + text_hash(each.text);
        }
    }
    parts.series = parts.family * 31 + text_hash(extension);
    return parts;
}

bool name_parts_find_place(const name_parts *self, int64_t place[2]) {
    bool found[2] = {false, false};
    for (size_t i = 0; i < self->count; i++) {
        int axis = self->axes[i];
        if (axis >= 0 && !found[axis]) place[axis] = self->numbers[i], found[axis] = true;
    }
    return found[0] && found[1];
}

void file_name_append_pattern(const char *path, buffer *out) {
    const char *name = path_name(path), *extension = find_extension(path);
    for (const char *at = path; *at; at++) {
        if (at < name || at >= extension || !is_digit(*at))
            buffer_append(out, at, 1);
        else if (!is_digit(at[1]))
            buffer_print(out, "*");
    }
}
