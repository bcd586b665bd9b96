/* The world as it is now: objects, layers and brushwork. It changes only by effects. One thread. */
#pragma once

#include "world/layer_stack.h"

typedef struct last_stroke {
    uint64_t sheet, edit;
} last_stroke;

typedef struct world {
    store *file;
    mission *objects;
    layer_stack *stack;    /* NULL while the log is replayed */
    uint64_t stack_number; /* counts each new one */
    brushwork *strokes;
    block_cache *blocks;
    grid_codec *codec;
    composer *own_composer; /* made when first needed */

    uint64_t last_edit;       /* the number of the last edit applied */
    uint64_t checkpoint_edit; /* and of the last that the stored checkpoint includes */
    map last_strokes;         /* by sheet, a last_stroke for each that has been brushed since the world was opened */
    bool objects_unsaved;
    size_t damage_logged;
} world;

/* What others need to hear of an edit. Starts as {0}. */
typedef struct world_news {
    area_list ground;     /* where heights may differ */
    bool changes_surface; /* and materials and colours too */
    bool changes_history_limit;
    buffer object_changes; /* as clients take them */
    buffer assets;         /* the hashes of those that the changed objects need, before or after */
} world_news;

void world_news_free(world_news *self);

typedef enum direction { BACKWARDS = -1, FORWARDS = 1 } direction;

/* Loads the checkpoint and replays the log after it. The store must outlive the world, and the world every plan. */
status world_open(store *file, world **out, fault *why);
void world_close(world *self);

/* Applies the next edit, or takes back the last. A failure changes nothing. Appends to `news`. */
status world_apply(world *self, bytes effects, direction way, world_news *news, fault *why);

/* Sees the news of an edit before it takes effect, and may refuse it. It may not use the world. */
typedef struct world_veto {
    status (*permits)(void *context, const world_news *news, fault *why);
    void *context;
} world_veto;

/* Like world_apply forwards. */
status world_apply_unless(world *self, bytes effects, world_veto veto, world_news *news, fault *why);

/* The limit that is in force, which is that of the first Terrain. */
uint64_t world_history_bytes(const world *self);

page_plan world_plan(world *self, page_key key);

/* For plans that are composed on the world's own thread. */
composer *world_get_composer(world *self);
