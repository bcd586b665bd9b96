#include "plants/generated_models.h"

#include "plants/generators.h"

#include <stdatomic.h>

typedef struct generator {
    void (*paint)(sheet *onto);
    void (*grow)(model_draft *onto, uint32_t variant);
    bool is_stone; /* opaque, and with a normal map */
} generator;

static const generator generators[TERRANE_SCATTER_MODEL] = {
    [TERRANE_SCATTER_CONIFER] = {conifer_paint, conifer_grow, false},
    [TERRANE_SCATTER_BROADLEAF] = {broadleaf_paint, broadleaf_grow, false},
    [TERRANE_SCATTER_BUSH] = {bush_paint, bush_grow, false},
    [TERRANE_SCATTER_ROCK] = {rock_paint, rock_grow, true},
    [TERRANE_SCATTER_GRASS] = {grass_paint, grass_grow, false},
};

/* The variants of one kind, and the pictures that they share. */
typedef struct family {
    terrane_model *variants[TERRANE_GENERATED_VARIANTS];
    terrane_picture pictures[2];
    sheet sheets[];
} family;

static family *generate(const generator *how) {
    uint32_t picture_count = how->is_stone ? 2 : 1;
    family *made = memory_alloc(1, sizeof *made + picture_count * sizeof *made->sheets);
    how->paint(made->sheets);
    for (uint32_t i = 0; i < picture_count; i++)
        made->pictures[i] =
            (terrane_picture){PICTURE_SIDE, PICTURE_SIDE, (const uint8_t *)&made->sheets[i], .size = sizeof(sheet)};
    const terrane_finish finish = {{1, 1, 1, 1},
                                   .color_picture = 0,
                                   .normal_picture = how->is_stone ? 1 : -1,
                                   .alpha_cutoff = how->is_stone ? 0 : 0.5f,
                                   .roughness = 0.9f,
                                   .two_sided = !how->is_stone};
    for (uint32_t i = 0; i < TERRANE_GENERATED_VARIANTS; i++) {
        model_draft draft = {0};
        model_add_finish(&draft, finish);
        how->grow(&draft, i);
        made->variants[i] = model_complete(&draft);
        made->variants[i]->pictures = made->pictures;
        made->variants[i]->picture_count = picture_count;
    }
    return made;
}

const terrane_model *generated_model(terrane_scatter_kind kind, uint32_t variant) {
    static _Atomic(family *) families[COUNT_OF(generators)];
    if ((size_t)kind >= COUNT_OF(generators)) return NULL;
    family *found = atomic_load(&families[kind]);
    if (!found) {
        family *made = generate(&generators[kind]);
        if (atomic_compare_exchange_strong(&families[kind], &found, made)) {
            found = made;
        } else { /* another thread was quicker */
            for (size_t i = 0; i < TERRANE_GENERATED_VARIANTS; i++) free(made->variants[i]);
            free(made);
        }
    }
    return found->variants[variant % TERRANE_GENERATED_VARIANTS];
}
