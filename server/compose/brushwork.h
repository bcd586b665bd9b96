/* The content of all brush layers at one moment: for each sheet, which is a plane of a layer, a sparse pyramid of pages
 * that are addressed like the world's heights. It is a shared block, which any thread may read. To change it, make a
 * branch, and add to that before anyone else sees it.
 *
 * A coarse level is a function of the level below it, never of the strokes, so taking a stroke back restores every
 * level exactly. A coarse page that is damaged is made anew. One of the plane's own level cannot be: whatever needs it
 * fails, and it is never saved over.
 *
 * Fine heights add nothing to coarser levels. Their pyramid ends on level 0, and only marks where they are not zero. */
#pragma once

#include "compose/brush_archive.h"
#include "terrain/brush_planes.h"

typedef struct brushwork {
    brush_epoch *epoch;
    trie *changes; /* the set of pages in which it differs from that */
    size_t change_count, unpacked_count;
    uint64_t samples_added; /* since the world was opened */

    uint64_t branch;
    struct {
        brush_page **items; /* shared, the oldest first: the pages that this branch has made and not packed */
        size_t count, capacity;
    } fresh;
} brushwork;

/* What the store's checkpoint holds. */
brushwork *brushwork_open(store *file);

/* The same content, in the latest epoch. Copies no page. */
brushwork *brushwork_branch(const brushwork *self);

/* Gives a shared reference to its differences, or NULL where nobody has brushed. */
status brushwork_get(const brushwork *self, uint64_t sheet, page_key key, brush_samples **out, fault *why);

/* Each appends words: every sheet that has a page, also those of deleted layers; and the page_key_id of each of a
 * sheet's pages on its plane's own level. One may come twice, or turn out to have nothing. */
status brushwork_list_sheets(const brushwork *self, buffer *sheets, fault *why);
status brushwork_list_pages(const brushwork *self, uint64_t sheet, buffer *places, fault *why);

typedef struct brush_stroke {
    uint64_t sheet;
    rect samples; /* of the plane's own level */
    const int32_t *differences;
    int sign;
    bool passes_over_damage; /* leaves damaged pages, and the coarser samples above them, as they are */
} brush_stroke;

/* After a failure the branch is of no use. */
status brushwork_add(brushwork *branch, const brush_stroke *stroke, grid_codec *codec, fault *why);

/* Lets go of what only adding needs. */
void brushwork_seal(brushwork *branch);
