/* The instances of scatters around the eye. They lie on the GPU stand by stand, where shaders/card.vert reads them.
 * Only those that are near enough for a mesh are looked at one by one. */
#pragma once

#include "render/thing_lists.h"

/* What a scatter places. */
typedef struct species {
    terrane_id object;
    terrane_scatter_kind kind;
    uint64_t file_key;
    float mean_scale;

    uint64_t wanted_in; /* the store's frame, for which alone the rest holds */
    bool is_ready;
    const gpu_model *variants[TERRANE_GENERATED_VARIANTS];
    float girth_m, top_m, radius_m, card_start_m; /* the largest of them */
} species;

typedef struct scattered {
    model_store *store;
    impostors *cards;
    terrane_client *client;
    terrane_placer *placer; /* NULL until the world has a scatter */
    uint64_t object_revision;
    ARRAY_OF(species) all; /* by id */
    map cells;
    ARRAY_OF(struct stand_in_use) in_use;
} scattered;

void scattered_destroy(scattered *self);

/* Places what the frame has time for. */
void scattered_update(scattered *self, terrane_client *client, const scene *seen);

/* NULL if there is no such scatter. */
species *scattered_find_species(const scattered *self, terrane_id object);

/* Brings its models and impostors to the GPU. False until they are there. May change the framebuffer and the viewport,
 * as may the next. */
bool scattered_want_species(scattered *self, species *wanted, const scene *seen);

/* Leaves the lists to be finished. */
void scattered_list(scattered *self, thing_lists *lists);

/* Where the instances of the trees' level end. */
float scattered_tree_reach_m(const scene *seen);
