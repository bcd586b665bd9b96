/* What the tags of a map's feature mean: the one table from OpenStreetMap's words to Terrane's things. Not for other
 * rooms. */
#pragma once

#include "formats/vector_file.h"
#include "formats/vector_map.h"
#include "mission/point_list.h"

typedef struct map_rule { /* NOLINT(clang-analyzer-optin.performance.Padding): in the order of the table */
    const char *key;
    const char *values; /* with a space around each; NULL for any */
    map_kind kind;      /* MAP_KIND_COUNT for what is left out, whatever a later rule says */
    const char *noun;   /* names one that has no name */
    double width_m;
    bool is_paved;
    double max_grade;      /* percent; 0 for the class's own */
    const char *generator; /* of a wood, where its leaves do not count */
    double height_m;       /* of a building whose tags give none */
} map_rule;

typedef struct map_meaning {
    const map_rule *rule; /* NULL for a feature that is nothing of ours */
    bool is_guess;        /* neither its tags nor its layer say what it is */
    double width_m;
    bool has_odd_width; /* one that cannot be read, so that the rule's stands */
    bool is_paved;
    stretch_kind stretch;
    const char *generator, *roof; /* as those fields have them, or NULL */
    double height_m;
} map_meaning;

/* All that are read. NULL-terminated. */
extern const char *const map_tag_keys[];

/* Of the file's last feature. `only` may be NULL. */
map_meaning map_tags_read(vector_file *file, const vector_feature *feature, bool is_area, const map_kind_row *only);

/* Appends the feature's name in a form that can be typed as one word; nothing if it has none. */
void map_tags_append_name(vector_file *file, buffer *out);
void map_tags_append_word(const char *text, buffer *out);

/* Takes "4", "3,5", "4 m", "12 ft", "12'6\"", "2-3" and the like. */
bool map_tags_read_width(const char *text, double *metres);
