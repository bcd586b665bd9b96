#include "formats/map_tags.h"

#include "base/bounds.h"
#include "base/memory.h"
#include "base/numbers.h"
#include "base/text.h"

#include <ctype.h>
#include <math.h>
#include <string.h>

#define NOTHING MAP_KIND_COUNT
#define LANE_WIDTH_M 3.25
#define LEVEL_M 3.0
#define ROOF_M 2.5
#define MIN_WIDTH_M 1.0 /* a narrower strip falls between the samples */
#define MAX_WIDTH_M 200.0
enum { MAX_LANES = 12, WORD_MAX_BYTES = 80 };

const map_kind_row map_kind_rows[MAP_KIND_COUNT] = {
    [MAP_LAKE] = {"lake", "lakes", CLASS_TERRAIN_LAKE, true, "Lakes", "lake water reservoir pond "},
    [MAP_RIVER] = {"river", "rivers", CLASS_TERRAIN_RIVER, false, "Rivers", "river stream water creek flowline hydro "},
    [MAP_ROAD] = {"road", "roads", CLASS_TERRAIN_ROAD, false, "Roads", "road street highway track trail route "},
    [MAP_WOOD] = {"wood", "woods", CLASS_TERRAIN_SCATTER, true, "Woods", "wood forest "},
    [MAP_BUILDING] = {"building", "buildings", CLASS_TERRAIN_BUILDING, true, "Buildings", "building footprint "},
};

/* The first that fits counts. Each kind's last one stands for a feature that only its layer or the user tells. */
static const map_rule rules[] = {
    {"footway", " sidewalk crossing ", .kind = NOTHING},
    {"highway", " motorway ", .kind = MAP_ROAD, "Motorway", 10, true, 8},
    {"highway", " trunk primary ", .kind = MAP_ROAD, "Road", 8, true, 10},
    {"highway", " secondary raceway ", .kind = MAP_ROAD, "Road", 7, true},
    {"highway", " motorway_link trunk_link primary_link secondary_link tertiary_link ", .kind = MAP_ROAD, "Ramp", 5,
     true},
    {"highway", " unclassified ", .kind = MAP_ROAD, "Road", 5, true, 16},
    {"highway", " residential living_street ", .kind = MAP_ROAD, "Street", 5, true, 16},
    {"highway", " service pedestrian busway ", .kind = MAP_ROAD, "Lane", 3.5, true, 20},
    {"highway", " track_grade1 ", .kind = MAP_ROAD, "Track", 3, true, 25},
    {"highway", " track track_grade2 track_grade3 track_grade4 track_grade5 ", .kind = MAP_ROAD, "Track", 3, false, 25},
    {"highway", " footway cycleway ", .kind = MAP_ROAD, "Path", 2, true, 40},
    {"highway", " path bridleway ", .kind = MAP_ROAD, "Path", 1.5, false, 70},
    {"highway", " tertiary road ", .kind = MAP_ROAD, "Road", 6, true},

    {"waterway", " stream brook creek ", .kind = MAP_RIVER, "Stream", 3},
    {"waterway", " canal ", .kind = MAP_RIVER, "Canal", 6},
    {"waterway", " river ", .kind = MAP_RIVER, "River", 8},

    /* The banks of running water have no one level. Its centre line brings it. */
    {"water", " river stream canal ditch drain rapids ", .kind = NOTHING},
    {"waterway", " riverbank ", .kind = NOTHING},
    {"landuse", " reservoir ", .kind = MAP_LAKE, "Reservoir"},
    {"water", " lake pond reservoir lagoon oxbow ", .kind = MAP_LAKE, "Lake"},
    {"natural", " water lake ", .kind = MAP_LAKE, "Lake"},

    {"natural", " scrub ", .kind = MAP_WOOD, "Scrub", .generator = "bush"},
    {"landuse", " forest ", .kind = MAP_WOOD, "Wood"},
    {"natural", " wood ", .kind = MAP_WOOD, "Wood"},

    /* These have no walls above the ground. */
    {"building", " roof carport ruins construction ", .kind = NOTHING},
    {"building", " garage garages shed hut cabin kiosk service greenhouse bungalow ", .kind = MAP_BUILDING, "Shed",
     .height_m = 4},
    {"building", " apartments hotel office hospital church ", .kind = MAP_BUILDING, "Building", .height_m = 16},
    {"building", NULL, .kind = MAP_BUILDING, "Building", .height_m = 8},
};

const char *const map_tag_keys[] = {
    "highway",   "footway", "waterway", "water",           "natural",    "landuse",  "building", "name",
    "ref",       "width",   "lanes",    "oneway",          "surface",    "bridge",   "tunnel",   "tracktype",
    "leaf_type", "wood",    "height",   "building:levels", "roof:shape", "location", NULL};

static bool lists(const char *words, const char *value) {
    char word[WORD_MAX_BYTES];
    return snprintf(word, sizeof word, " %s ", value) < (int)sizeof word && text_contains(words, word);
}

static bool is_set(vector_file *file, const char *key) {
    const char *value = vector_file_tag(file, key);
    return *value && !lists(" no n f false 0 none null ", value);
}

static bool has_shape(const map_rule *rule, bool is_area) {
    return rule->kind == NOTHING || map_kind_rows[rule->kind].is_area == is_area;
}

/* Other maps have one column for the value, whatever its key. */
static const map_rule *find_rule(vector_file *file, bool is_area) {
    static const char *const columns[] = {"fclass", "class", "type", "kind"};
    const char *key = "", *value = "";
    for (const map_rule *each = rules; each < rules + COUNT_OF(rules); each++) {
        if (strcmp(key, each->key) != 0) value = vector_file_tag(file, key = each->key);
        if (*value && (each->values ? lists(each->values, value) : !text_same(value, "no")) && has_shape(each, is_area))
            return each;
    }
    for (size_t i = 0; i < COUNT_OF(columns); i++) {
        value = vector_file_tag(file, columns[i]);
        for (const map_rule *each = rules; *value && each < rules + COUNT_OF(rules); each++) {
            if (strcmp(each->key, "building") == 0) continue; /* a site's type may be "hospital" too */
            if (lists(each->values, value) && has_shape(each, is_area)) return each;
        }
    }
    return NULL;
}

static const map_rule *plain_rule(map_kind kind) {
    const map_rule *last = rules + COUNT_OF(rules) - 1;
    while (last->kind != kind) last--;
    return last;
}

/* Where a layer has OpenStreetMap's tags, what they do not name is something else. */
static bool is_tagged(const vector_file *file, const vector_feature *feature) {
    static const char *const columns[] = {"fclass", "other_tags", "railway", "barrier", "boundary", "power"};
    bool found = feature->id != 0;
    for (size_t i = 0; i < COUNT_OF(rules); i++) found |= vector_file_has_column(file, rules[i].key);
    for (size_t i = 0; i < COUNT_OF(columns); i++) found |= vector_file_has_column(file, columns[i]);
    return found;
}

static const map_rule *find_hint(const char *layer_name, bool is_area) {
    for (map_kind kind = 0; kind < MAP_KIND_COUNT; kind++) {
        for (const char *at = map_kind_rows[kind].hints; *at; at = strchr(at, ' ') + 1) {
            char word[WORD_MAX_BYTES];
            snprintf(word, sizeof word, "%.*s", (int)strcspn(at, " "), at);
            if (map_kind_rows[kind].is_area == is_area && text_contains(layer_name, word)) return plain_rule(kind);
        }
    }
    return NULL;
}

static const map_rule *trace_rule(void) {
    const map_rule *each = rules;
    while (!lists(each->values, "track")) each++;
    return each;
}

static map_meaning find_meaning(vector_file *file, const vector_feature *feature, bool is_area,
                                const map_kind_row *only) {
    const map_rule *rule = feature->is_trace ? trace_rule() : find_rule(file, is_area);
    if (only && only->is_area != is_area) return (map_meaning){0};
    if (only && !(rule && rule->kind == only - map_kind_rows)) rule = plain_rule((map_kind)(only - map_kind_rows));
    if (rule || is_tagged(file, feature)) return (map_meaning){.rule = rule && rule->kind != NOTHING ? rule : NULL};
    rule = find_hint(feature->layer_name, is_area);
    return rule || is_area ? (map_meaning){.rule = rule} : (map_meaning){plain_rule(MAP_ROAD), .is_guess = true};
}

/* Moves past a number with either decimal mark, and the spaces after it. */
static bool scan_amount(const char **cursor, double *out) {
    char digits[32];
    size_t length = strspn(*cursor, "0123456789.,");
    if (length >= sizeof digits) return false;
    for (size_t i = 0; i < length; i++) digits[i] = (char)((*cursor)[i] == ',' ? '.' : (*cursor)[i]);
    digits[length] = 0;
    *cursor += length + strspn(*cursor + length, " ");
    return text_to_number(digits, out);
}

static bool skip(const char **cursor, const char *word) {
    size_t length = strlen(word);
    if (strncmp(*cursor, word, length) != 0) return false;
    *cursor += length + strspn(*cursor + length, " ");
    return true;
}

/* In metres; 0 if there is none. */
static double scan_unit(const char **cursor) {
    static const struct {
        const char *word;
        double metres;
    } units[] = {{"meters", 1},    {"metres", 1},   {"meter", 1},      {"metre", 1},       {"mm", 0.001},
                 {"m.", 1},        {"m", 1},        {"cm", 0.01},      {"km", 1000},       {"feet", 0.3048},
                 {"foot", 0.3048}, {"ft.", 0.3048}, {"ft", 0.3048},    {"inches", 0.0254}, {"in", 0.0254},
                 {"''", 0.0254},   {"\"", 0.0254},  {"″", 0.0254},     {"”", 0.0254},      {"'", 0.3048},
                 {"′", 0.3048},    {"’", 0.3048},   {"yards", 0.9144}, {"yd", 0.9144}};
    for (size_t i = 0; i < COUNT_OF(units); i++) {
        if (skip(cursor, units[i].word)) return units[i].metres;
    }
    return 0;
}

bool map_tags_read_width(const char *text, double *metres) {
    static const char *const hedges[] = {"~", "<", ">", "approx.", "about", "ca.", "ca"};
    SCOPED(buffer) bare = {0};
    for (const char *gap = text; (gap = strchr(gap, ' ')); gap++) {
        if (gap > text && isdigit((unsigned char)gap[-1]) && isdigit((unsigned char)gap[1])) return false; /* "3 5" */
    }
    text_append_bare(&bare, text);
    const char *at = buffer_text(&bare);
    for (size_t i = 0; i < COUNT_OF(hedges); i++) skip(&at, hedges[i]);
    double amount, other;
    if (!scan_amount(&at, &amount)) return false;
    if (skip(&at, "-") || skip(&at, "–") || skip(&at, ";")) {
        if (!scan_amount(&at, &other)) return false;
        amount = (amount + other) / 2;
    }
    double unit_m = scan_unit(&at);
    *metres = amount * (unit_m > 0 ? unit_m : 1);
    if (unit_m == 0.3048 && *at) {
        if (!scan_amount(&at, &other)) return false;
        scan_unit(&at);
        *metres += other * 0.0254;
    }
    return !*at;
}

static void read_width(vector_file *file, map_meaning *out) {
    out->width_m = out->rule->width_m;
    double given;
    if (out->rule->kind == MAP_ROAD && out->width_m > LANE_WIDTH_M) {
        if (text_to_number(vector_file_tag(file, "lanes"), &given) && given >= 1 && given <= MAX_LANES)
            out->width_m = given * LANE_WIDTH_M + (given < 2 ? 0.75 : 0.5);
        else if (is_set(file, "oneway") && !text_same(vector_file_tag(file, "oneway"), "B"))
            out->width_m = MAX(4, out->width_m - 2.5);
    }
    const char *text = vector_file_tag(file, "width");
    bool is_read = *text && map_tags_read_width(text, &given) && given <= MAX_WIDTH_M;
    out->has_odd_width = *text && !is_read;
    if (is_read && given > 0) out->width_m = round(MAX(given, MIN_WIDTH_M) * 100) / 100; /* 0 stands for unknown */
}

static bool is_paved(vector_file *file, const map_rule *rule) {
    const char *surface = vector_file_tag(file, "surface");
    if (lists(" paved asphalt concrete concrete:plates concrete:lanes paving_stones sett cobblestone chipseal tarmac ",
              surface))
        return true;
    if (lists(" unpaved compacted gravel fine_gravel pebblestone dirt earth ground grass mud sand rock ", surface))
        return false;
    return rule->is_paved || text_same(vector_file_tag(file, "tracktype"), "grade1");
}

static const char *read_generator(vector_file *file, const map_rule *rule) {
    if (rule->generator) return rule->generator;
    bool has_leaves = lists(" broadleaved ", vector_file_tag(file, "leaf_type")) ||
                      lists(" deciduous ", vector_file_tag(file, "wood"));
    return has_leaves ? "broadleaf" : "conifer";
}

static const char *read_roof(vector_file *file) {
    const char *shape = vector_file_tag(file, "roof:shape");
    if (lists(" gabled saltbox gambrel ", shape)) return "gabled";
    if (lists(" hipped half-hipped pyramidal mansard ", shape)) return "hipped";
    return lists(" flat ", shape) ? "flat" : NULL;
}

static bool is_height(double metres) {
    return metres >= 0.5 && metres <= BUILDING_MAX_HEIGHT_M;
}

static double read_height(vector_file *file, const map_meaning *known) {
    double given;
    if (map_tags_read_width(vector_file_tag(file, "height"), &given) && is_height(given)) return given;
    double roof_m = known->roof && text_same(known->roof, "flat") ? 0.5 : ROOF_M;
    bool has_levels = map_tags_read_width(vector_file_tag(file, "building:levels"), &given) && given >= 1;
    return has_levels && is_height(given * LEVEL_M + roof_m) ? given * LEVEL_M + roof_m : known->rule->height_m;
}

static map_meaning read_area(vector_file *file, map_meaning found) {
    if (found.rule->kind == MAP_WOOD) found.generator = read_generator(file, found.rule);
    if (found.rule->kind != MAP_BUILDING) return found;
    if (lists(" underground ", vector_file_tag(file, "location"))) return (map_meaning){0};
    found.roof = read_roof(file);
    found.height_m = round(read_height(file, &found) * 100) / 100;
    return found;
}

map_meaning map_tags_read(vector_file *file, const vector_feature *feature, bool is_area, const map_kind_row *only) {
    map_meaning found = find_meaning(file, feature, is_area, only);
    if (!found.rule) return found;
    if (is_area) return read_area(file, found);
    read_width(file, &found);
    found.is_paved = found.rule->kind == MAP_ROAD && is_paved(file, found.rule);
    /* A passage through a house, or a gallery against avalanches, lies on the ground. */
    if (is_set(file, "tunnel") && !lists(" building_passage avalanche_protector ", vector_file_tag(file, "tunnel")))
        found.stretch = STRETCH_TUNNEL;
    else if (is_set(file, "bridge") && found.rule->kind == MAP_ROAD)
        found.stretch = STRETCH_BRIDGE;
    return found;
}

void map_tags_append_word(const char *text, buffer *out) {
    size_t start = out->size;
    SCOPED(buffer) shown = {0};
    text_append_printable(&shown, "%s", text);
    bool has_gap = false;
    for (const uint8_t *at = (const uint8_t *)buffer_text(&shown); *at;) {
        size_t length = *at < 0x80 ? 1 : *at < 0xe0 ? 2 : *at < 0xf0 ? 3 : 4;
        /* Beyond ASCII, the signs of Latin-1 and the block of general punctuation part words. */
        bool is_letter = *at < 0x80 ? isalnum(*at) : *at != 0xc2 && !(*at == 0xe2 && at[1] <= 0x81);
        if (out->size - start + length >= WORD_MAX_BYTES) break;
        if (is_letter && has_gap && out->size > start) buffer_append(out, "_", 1);
        if (is_letter) buffer_append(out, at, length);
        has_gap = !is_letter;
        at += length;
    }
}

void map_tags_append_name(vector_file *file, buffer *out) {
    static const char *const keys[] = {"name", "ref", "title", "fullname", "gnis_name"};
    for (size_t i = 0, start = out->size; i < COUNT_OF(keys) && out->size == start; i++)
        map_tags_append_word(vector_file_tag(file, keys[i]), out);
}
