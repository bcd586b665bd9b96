#include "formats/elevation_sets.h"

#include "base/memory.h"
#include "formats/elevation_inputs.h"
#include "formats/file_choice.h"
#include "formats/mosaic_source.h"

#include <string.h>

#define COVERED_SHARE 0.98
#define FADING_SHARE 0.25 /* a tile that lies this far on a coarser one fades into it, as an inset does */
#define MERGED_GROWTH 2   /* neighbours share the finer one's grid if that at most doubles their samples */

/* The files that make one mosaic. */
typedef struct lattice {
    struct {
        const surveyed_file **items;
        size_t count, capacity;
    } files;
    double samples, spacing_m;
    double covered; /* the least share of one of its files that coarser ones cover */
    size_t group;   /* the coarsest lattice among the neighbours that it is joined with */
} lattice;

typedef struct lattice_list {
    lattice *items;
    size_t count, capacity;
} lattice_list;

static const grid_source *facts_of(const lattice *self) {
    return &self->files.items[0]->facts;
}

static bool belongs_with(const lattice *self, const surveyed_file *file) {
    int64_t place[2];
    if (!self->files.items[0]->is_placed && !file->is_placed) return true; /* then their names must place them */
    return grid_source_aligns(facts_of(self), &file->facts, &place[0], &place[1]);
}

static status add_to_lattices(lattice_list *all, const surveyed_file *file, fault *why) {
    lattice *home = all->items;
    while (home < all->items + all->count && !belongs_with(home, file)) home++;
    if (home == all->items + all->count) {
        if (all->count) TRY(file_choice_check_joinable(facts_of(all->items), &file->facts, why));
        ARRAY_PUSH(all, (lattice){.spacing_m = mosaic_source_spacing_m(&file->facts)});
        home = &all->items[all->count - 1];
    }
    ARRAY_PUSH(&home->files, file);
    home->samples += (double)file->facts.info.width * file->facts.info.height;
    return STATUS_OK;
}

static int coarsest_first(const void *a, const void *b) {
    const lattice *first = a, *second = b;
    int order = mosaic_source_compare_spacing(facts_of(first), facts_of(second));
    return order ? order : strcmp(facts_of(first)->name, facts_of(second)->name);
}

static double overlap_with(const surveyed_file *file, const lattice *other, double margin) {
    double share = 0;
    for (size_t i = 0; i < other->files.count; i++) share += file_survey_overlap(file, other->files.items[i], margin);
    return share;
}

static void find_cover(lattice *self, const lattice *coarsest) {
    self->covered = 1;
    for (size_t i = 0; i < self->files.count; i++) {
        double share = 0;
        for (const lattice *other = coarsest; other < self; other++)
            share += overlap_with(self->files.items[i], other, 0);
        self->covered = fmin(self->covered, share);
    }
}

static bool is_neighbour(const lattice *self, const lattice *coarser) {
    /* Two surveys of one spacing and place that were not told apart each have the data that the other lacks. */
    bool are_halves = self->files.items[0]->origin == coarser->files.items[0]->origin &&
                      !mosaic_source_compare_spacing(facts_of(self), facts_of(coarser));
    if (self->covered >= COVERED_SHARE && !are_halves) return false;
    for (size_t i = 0; i < self->files.count; i++) {
        if (overlap_with(self->files.items[i], coarser, 1) > 0) return true;
    }
    return false;
}

static void find_groups(lattice_list *all) {
    for (size_t i = 0; i < all->count; i++) {
        lattice *self = &all->items[i];
        self->group = i;
        find_cover(self, all->items);
        for (const lattice *other = all->items; other < self; other++) {
            if (!is_neighbour(self, other)) continue;
            size_t kept = MIN(self->group, other->group), merged = MAX(self->group, other->group);
            for (lattice *each = all->items; each <= self; each++)
                each->group = each->group == merged ? kept : each->group;
        }
    }
}

/* The finest lattice of the group that is worth resampling the coarser ones for. */
static size_t choose_grid(const lattice_list *all, size_t group) {
    size_t chosen = group;
    for (size_t i = group + 1; i < all->count; i++) {
        const lattice *host = &all->items[i];
        double own = 0, made = 0;
        for (const lattice *each = all->items; each <= host && host->group == group; each++) {
            double fineness = each->spacing_m / host->spacing_m;
            if (each->group == group) own += each->samples, made += each->samples * fineness * fineness;
        }
        if (host->group == group && made <= MERGED_GROWTH * own) chosen = i;
    }
    /* Among equals, the first keeps its samples. */
    while (chosen > group && all->items[chosen - 1].group == group &&
           !mosaic_source_compare_spacing(facts_of(&all->items[chosen - 1]), facts_of(&all->items[chosen])))
        chosen--;
    return chosen;
}

static void append_paths(const lattice *from, path_list *out) {
    for (size_t i = 0; i < from->files.count; i++) ARRAY_PUSH(out, memory_copy_text(from->files.items[i]->path));
}

static void make_sets(const lattice_list *all, elevation_sets *out) {
    for (size_t i = 0; i < all->count; i++) {
        const lattice *self = &all->items[i], *host = &all->items[choose_grid(all, self->group)];
        elevation_set made = {0};
        if (self->group == i) {
            append_paths(host, &made.paths);
            for (const lattice *each = self; each < all->items + all->count; each++) {
                if (each->group == i && each != host) append_paths(each, &made.paths);
            }
        } else if (mosaic_source_compare_spacing(facts_of(host), facts_of(self)) < 0) {
            append_paths(self, &made.paths);
            made.is_neighbour = self->covered < FADING_SHARE;
        }
        if (made.paths.count) ARRAY_PUSH(out, made);
    }
}

static status sort_files(const file_survey *files, elevation_sets *out, fault *why) {
    lattice_list all = {0};
    status result = STATUS_OK;
    for (size_t i = 0; i < files->count && result == STATUS_OK; i++) {
        if (!files->items[i].passed_over) result = add_to_lattices(&all, &files->items[i], why);
    }
    if (result == STATUS_OK) {
        if (all.count > 1) qsort(all.items, all.count, sizeof *all.items, coarsest_first);
        find_groups(&all);
        make_sets(&all, out);
    }
    for (size_t i = 0; i < all.count; i++) free(all.items[i].files.items);
    free(all.items);
    return result;
}

static status add_name(elevation_sets *self, const char *name, fault *why) {
    SCOPED(path_list) found = {0};
    buffer note = {0};
    status result = elevation_file_find(".", name, &found, &note, why);
    if (note.size) ARRAY_PUSH(&self->notes, buffer_text(&note));
    elevation_inputs_list_unseen(name, &found, &self->watched);
    if (result == STATUS_OK) result = file_survey_add(self->survey, &found, found.count == 1, why);
    return result;
}

static status find_sets(const char *const *names, size_t count, elevation_sets *out, fault *why) {
    file_survey *files = out->survey = memory_alloc(1, sizeof *files);
    for (size_t i = 0; i < count; i++) TRY(add_name(out, names[i], why));
    if (files->count == 1 && files->items->is_named) { /* no need to open it twice */
        ARRAY_PUSH(out, (elevation_set){0});
        ARRAY_PUSH(&out->items->paths, memory_copy_text(files->items->path));
        return STATUS_OK;
    }
    TRY(file_choice_make(files, why));
    file_survey_list_passed(files, &out->notes);
    return sort_files(files, out, why);
}

status elevation_sets_find(const char *const *names, size_t count, elevation_sets *out, fault *why) {
    status result = find_sets(names, count, out, why);
    if (result != STATUS_OK) archive_name_members(why->text);
    return result;
}

void elevation_sets_free(elevation_sets *self) {
    for (size_t i = 0; i < self->count; i++) path_list_free(&self->items[i].paths);
    free(self->items);
    path_list_free(&self->notes), path_list_free(&self->watched);
    if (self->survey) file_survey_free(self->survey);
    free(self->survey);
    *self = (elevation_sets){0};
}
