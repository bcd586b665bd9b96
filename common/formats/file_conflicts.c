#include "formats/file_conflicts.h"

#include "base/numbers.h"
#include "formats/file_comparison.h"
#include "formats/mosaic_source.h"

#include <string.h>

/* Shares of the smaller file's area. Tiles of neighbouring map zones overlap widely, and are in no conflict. */
#define COMPARED_OVERLAP 0.5
#define SAME_PLACE_OVERLAP 0.9

/* An inset is finer by this factor, and covers at most this share of the survey around it. */
#define INSET_FINENESS 1.1
#define INSET_SHARE 0.8

typedef struct conflict {
    surveyed_file *files[2]; /* the smaller first */
    double overlap;
    bool is_inset;
    name_role roles[2];
} conflict;

static bool has_one_byte(const surveyed_file *file) {
    return file->facts.info.bits > 0 && file->facts.info.bits <= 8;
}

/* Without a map, all but the tiles of one set cover the same ground. */
static bool share_no_place(const surveyed_file *a, const surveyed_file *b) {
    int64_t places[2][2];
    if (name_parts_find_place(&a->name, places[0]) && name_parts_find_place(&b->name, places[1]))
        return memcmp(places[0], places[1], sizeof places[0]) != 0;
    return a->name.family == b->name.family && memcmp(a->name.numbers, b->name.numbers, sizeof a->name.numbers) != 0;
}

static bool are_in_conflict(surveyed_file *a, surveyed_file *b, conflict *out) {
    *out = (conflict){{a, b}, .overlap = 1};
    if (a->is_placed && b->is_placed) {
        double of_a = file_survey_overlap(a, b, 0), of_b = of_a > 0 ? file_survey_overlap(b, a, 0) : 0;
        if (MAX(of_a, of_b) < COMPARED_OVERLAP) return false;
        *out = (conflict){{of_a >= of_b ? a : b, of_a >= of_b ? b : a}, .overlap = MAX(of_a, of_b)};
        double fineness =
            mosaic_source_spacing_m(&out->files[1]->facts) / mosaic_source_spacing_m(&out->files[0]->facts);
        out->is_inset = fineness > INSET_FINENESS && MIN(of_a, of_b) <= INSET_SHARE;
    } else if (!a->is_placed && !b->is_placed && share_no_place(a, b)) {
        return false;
    }
    for (int i = 0; i < 2; i++) out->roles[i] = file_name_role_beside(out->files[i]->shown, out->files[!i]->shown);
    return true;
}

static status compare(const file_survey *files, const conflict *pair, file_comparison *out, fault *why) {
    *out = (file_comparison){.share_ground = true};
    if (pair->files[0]->is_placed != pair->files[1]->is_placed) return STATUS_OK;
    return file_comparison_make((const char *const[]){pair->files[0]->path, pair->files[1]->path}, &files->request, out,
                                why);
}

/* What the file is, if it is the other's companion. */
static const char *find_companion(const conflict *pair, int i, const file_comparison *seen) {
    const surveyed_file *file = pair->files[i], *other = pair->files[!i];
    /* A word may be part of a place's name, so it does not count against heights that agree with the other's. */
    if (pair->roles[i].companion && !(seen->agree && file->is_placed)) return pair->roles[i].companion;
    if (pair->roles[i].is_heights && !pair->roles[!i].is_heights) return NULL;
    if (file->is_named && (pair->is_inset || seen->agree)) return NULL;
    bool is_coarse_code = has_one_byte(file) && !has_one_byte(other);
    if (pair->is_inset) return is_coarse_code && !seen->agree ? "an 8-bit picture" : NULL;
    if (seen->shown_to_be[i] && !seen->shown_to_be[!i] && !pair->roles[i].is_heights) return seen->shown_to_be[i];
    /* Two 8-bit heightmaps of a game may be unrelated, but no survey comes in 8 bits beside a better one. */
    bool is_same_ground = (file->is_placed && other->is_placed && !pair->roles[i].is_heights) || seen->rise_together;
    return is_coarse_code && is_same_ground ? "an 8-bit picture" : NULL;
}

/* The other tiles of a companion's series go with it, also where they are in no conflict. */
static void pass_over_series(file_survey *files, surveyed_file *companion, const surveyed_file *ground,
                             const char *what) {
    companion->passed_over = what;
    if (companion->name.series == ground->name.series) return;
    for (surveyed_file *file = files->items; file < files->items + files->count; file++) {
        if (!file->passed_over && file->name.series == companion->name.series && file->origin == companion->origin &&
            file->facts.info.bits == companion->facts.info.bits)
            file->passed_over = what;
    }
}

static status drop_companion(file_survey *files, const conflict *pair, fault *why) {
    bool is_suspect = pair->roles[0].companion || pair->roles[1].companion ||
                      has_one_byte(pair->files[0]) != has_one_byte(pair->files[1]);
    if (pair->is_inset && !is_suspect) return STATUS_OK;
    file_comparison seen;
    TRY(compare(files, pair, &seen, why));
    if (seen.are_equal && pair->files[0]->origin == pair->files[1]->origin) {
        pair->files[pair->files[0] < pair->files[1]]->passed_over = "a copy of another file";
        return STATUS_OK;
    }
    if (files->request.is_mask) return STATUS_OK;
    const char *what[2] = {find_companion(pair, 0, &seen), find_companion(pair, 1, &seen)};
    /* If each speaks against the other, both stay: to meet the true heights, or to be named to the user. */
    for (int i = 0; i < 2; i++) {
        if (what[i] && !what[!i]) pass_over_series(files, pair->files[i], pair->files[!i], what[i]);
    }
    return STATUS_OK;
}

static status ask_user(const conflict *pair, fault *why) {
    const surveyed_file *first = MIN(pair->files[0], pair->files[1]), *second = MAX(pair->files[0], pair->files[1]);
    SCOPED(buffer) way = {0};
    if (first->name.count && first->name.series != second->name.series) {
        buffer_print(&way, ", or for its tiles a pattern such as \"");
        file_name_append_pattern(first->shown, &way);
        buffer_print(&way, "\"");
    }
    for (int i = 0; i < 2; i++) {
        if (pair->files[i]->export == MAYBE_EXPORT && pair->files[!i]->export == NO_EXPORT)
            buffer_print(&way, "; %s looks like an export of Terrane 1.0", path_name(pair->files[i]->shown));
    }
    return FAIL(
        why, STATUS_INVALID,
        "%s and %s could each be the heights of one place; move one away, or give the name of the one that you want%s",
        first->shown, second->shown, buffer_text(&way));
}

static status check_choice(file_survey *files, const conflict *pair, fault *why) {
    const surveyed_file *small = pair->files[0], *large = pair->files[1];
    if (small->origin != large->origin) return STATUS_OK;
    if (small->export != large->export) return ask_user(pair, why);
    bool name_two_models = pair->roles[0].is_heights && pair->roles[1].is_heights;
    if (pair->is_inset || (pair->overlap < SAME_PLACE_OVERLAP && !name_two_models)) return STATUS_OK;
    if (!small->is_placed || !large->is_placed) return ask_user(pair, why);
    file_comparison seen;
    TRY(compare(files, pair, &seen, why));
    /* Portals offer one product at several spacings, and on the maps of two zones. */
    bool differ_in_grid =
        small->facts.crs != large->facts.crs || mosaic_source_compare_spacing(&small->facts, &large->facts);
    bool is_one_product = small->name.family == large->name.family && seen.agree && differ_in_grid;
    return !seen.share_ground || is_one_product ? STATUS_OK : ask_user(pair, why);
}

static status visit_conflicts(file_survey *files, status (*visit)(file_survey *, const conflict *, fault *),
                              fault *why) {
    for (surveyed_file *a = files->items, *end = a + files->count; a < end; a++) {
        for (surveyed_file *b = a + 1; b < end && !a->passed_over; b++) {
            conflict pair;
            if (!b->passed_over && are_in_conflict(a, b, &pair)) TRY(visit(files, &pair, why));
        }
    }
    return STATUS_OK;
}

status file_conflicts_settle(file_survey *files, fault *why) {
    TRY(visit_conflicts(files, drop_companion, why));
    return visit_conflicts(files, check_choice, why);
}
