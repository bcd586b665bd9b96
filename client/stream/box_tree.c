#include "stream/box_tree.h"

#include "base/numbers.h"

#include <math.h>

#define SLACK 1e-7 /* so that rounding loses no ray along a flat box */

enum { NODE_LEAVES = 6 };

typedef struct tree_node {
    tree_box box;
    uint32_t first, count; /* of the leaves */
    uint32_t children;     /* the first of two; 0 until it is split */
} tree_node;

typedef struct search {
    box_tree *tree;
    const box_sweep *sweep;
    void (*visit)(void *context, uint32_t item);
    void *context;
} search;

void box_tree_free(box_tree *self) {
    free(self->leaves.items);
    free(self->nodes.items);
    *self = (box_tree){0};
}

static void add_node(box_tree *self, uint32_t first, uint32_t count) {
    const tree_leaf *leaves = self->leaves.items + first;
    tree_box all = leaves->box;
    for (uint32_t i = 1; i < count; i++) {
        for (int k = 0; k < 3; k++)
            all.low[k] = MIN(all.low[k], leaves[i].box.low[k]), all.high[k] = MAX(all.high[k], leaves[i].box.high[k]);
    }
    ARRAY_PUSH(&self->nodes, (tree_node){all, first, count, 0});
}

static float middle_of(const tree_leaf *leaf, int axis) {
    return (leaf->box.low[axis] + leaf->box.high[axis]) / 2;
}

/* Halves the widest spread of the leaves' middles. A sample of them tells that well enough. */
static void split(box_tree *self, uint32_t at) {
    const tree_node node = self->nodes.items[at];
    tree_leaf *leaves = self->leaves.items + node.first;
    float widest = -1, cut = 0;
    int axis = 0;
    for (int k = 0; k < 3; k++) {
        float low = INFINITY, high = -INFINITY;
        for (uint32_t i = 0; i < node.count; i += 1 + node.count / 64)
            low = MIN(low, middle_of(&leaves[i], k)), high = MAX(high, middle_of(&leaves[i], k));
        if (high - low > widest) widest = high - low, cut = (low + high) / 2, axis = k;
    }
    uint32_t below = 0;
    for (uint32_t i = 0; i < node.count; i++) {
        if (middle_of(&leaves[i], axis) >= cut) continue;
        tree_leaf moved = leaves[i];
        leaves[i] = leaves[below];
        leaves[below++] = moved;
    }
    below = (uint32_t)clamp_integer(below ? below : node.count / 2, 1 + node.count / 16,
                                    node.count - 1 - node.count / 16); /* which bounds the depth */
    self->nodes.items[at].children = (uint32_t)self->nodes.count;
    add_node(self, node.first, below);
    add_node(self, node.first + below, node.count - below);
}

static bool meets(const box_sweep *sweep, const tree_box *box) {
    double enters = 0, leaves = sweep->reach;
    for (int k = 0; k < 3; k++) {
        double low = box->low[k] - sweep->centre[k] - sweep->half_size[k] - SLACK,
               high = box->high[k] - sweep->centre[k] + sweep->half_size[k] + SLACK, way = sweep->way[k];
        if (way == 0 && (low > 0 || high < 0)) return false;
        if (way == 0) continue;
        enters = MAX(enters, (way > 0 ? low : high) / way);
        leaves = MIN(leaves, (way > 0 ? high : low) / way);
    }
    return enters <= leaves;
}

static void search_node(const search *self, uint32_t at) {
    box_tree *tree = self->tree;
    const tree_node node = tree->nodes.items[at];
    if (!meets(self->sweep, &node.box)) return;
    if (node.count <= NODE_LEAVES) {
        for (const tree_leaf *each = tree->leaves.items + node.first, *end = each + node.count; each < end; each++) {
            if (meets(self->sweep, &each->box)) self->visit(self->context, each->item);
        }
        return;
    }
    if (!node.children) split(tree, at);
    for (uint32_t i = 0; i < 2; i++) search_node(self, tree->nodes.items[at].children + i);
}

void box_tree_search(box_tree *self, const box_sweep *sweep, void (*visit)(void *context, uint32_t item),
                     void *context) {
    if (!self->leaves.count) return;
    if (!self->nodes.count) add_node(self, 0, (uint32_t)self->leaves.count);
    search_node(&(search){self, sweep, visit, context}, 0);
}
