/* One TerrainScatter, ready to be asked how densely it stands at a place.
 *
 * All that decides an instance uses integers, + - * / and square roots alone, which give the same bits everywhere. */
#pragma once

#include "stream/ring_index.h"
#include "stream/scatter_ground.h"

#define HECTARE_M2 10000.0

/* The cells within this many samples of an eye read only what its view has. */
enum { SCATTER_REACH_SAMPLES = TERRANE_VIEW_REACH - TERRANE_CELL_SIDE - 2 * GROUND_MARGIN };

typedef struct scatter_rule {
    terrane_scatter shown;
    uint64_t number;  /* different for each one that a set reads */
    bool is_left_out; /* by its set, but it still takes its room in a cell */
    area box;
    uint32_t seed;
    uint16_t keys[2];                /* of its brushwork in scatter pages */
    double density, planted_density; /* for each square metre */
    double spacing_m, clumping;
    double clearance_m; /* from roads and buildings */
    double rises[2], altitudes_m[2];
    bool has_mask;
    char *materials;     /* their names; NULL for any */
    ring_index *outline; /* NULL for none */
} scatter_rule;

/* The object may be hostile, and need not outlast the rule. */
scatter_rule *scatter_rule_create(const object *described);
void scatter_rule_destroy(void *rule);

/* A rule on the ground of one cell. */
typedef struct rule_pass {
    const scatter_rule *rule;
    const scatter_ground *ground;
    bool is_material[MATERIAL_MAX_ID + 1];
} rule_pass;

/* A rule with `materials` needs ground that has them. */
rule_pass scatter_rule_begin(const scatter_rule *self, const scatter_ground *ground);

/* The most that scatter_rule_density gives in the cell. */
double scatter_rule_peak(const rule_pass *pass);

/* For each square metre. It may stop short, and give anything up to `floor`, once it is sure not to exceed that. */
double scatter_rule_density(const rule_pass *pass, const ground_spot *spot, double floor);
