/* The content of all brush layers: for each sheet, which is a plane of a layer, a sparse pyramid of pages that are
 * addressed like the world's heights.
 *
 * A coarse level is a function of the level below it, never of the strokes, so taking a stroke back restores every
 * level exactly. Pages are copy-on-write; changed ones stay in memory until a checkpoint has saved them. One thread.
 * Past BRUSH_MAX_UNPACKED_PAGES of those, the least recently used are kept packed.
 *
 * A coarse page that is damaged is made anew. One of level 0 cannot be: whatever needs it fails, and it is never saved
 * over. */
#pragma once

#include "base/bounds.h"
#include "terrain/brush_planes.h"
#include "world/brush_page.h"

enum { BRUSH_MAX_UNPACKED_PAGES = 2 * CHECKPOINT_PAGES };

typedef struct brushwork brushwork;

/* A page as it was when a checkpoint began. */
typedef struct brush_snapshot {
    uint64_t sheet;
    page_key key;
    int32_t *mm;     /* shared */
    uint8_t *packed; /* shared too: the same, from brush_page_encode; may be NULL */
    uint64_t moment; /* of its last change */
} brush_snapshot;

brushwork *brushwork_create(store *file, size_t max_saved_pages);
void brushwork_destroy(brushwork *self);

/* Gives a shared reference to PAGE_SAMPLES differences, or NULL where nobody has brushed. */
status brushwork_get(brushwork *self, uint64_t sheet, page_key key, int32_t **out, fault *why);

/* Each appends words, for what is saved and what is not, so one may come twice: every sheet that has a page, also those
 * of deleted layers; and the page_key_id of each of a sheet's pages of level 0. */
status brushwork_list_sheets(brushwork *self, buffer *sheets, fault *why);
status brushwork_list_pages(brushwork *self, uint64_t sheet, buffer *places, fault *why);

/* Widens `ground` until it holds every level-0 page of the sheet. */
status brushwork_widen_to_sheet(brushwork *self, uint64_t sheet, area *ground, fault *why);

/* Adds `sign` times the differences to those level-0 samples. A failure changes nothing. All that it has read stays in
 * memory until the next other call, so that going back at once needs no disk, and cannot fail. */
status brushwork_add(brushwork *self, uint64_t sheet, rect samples, const int32_t *differences, int sign, fault *why);
void brushwork_trim(brushwork *self);

/* While on, brushwork_add leaves damaged pages, and the coarser samples above them, as they are instead of failing. */
void brushwork_pass_over_damage(brushwork *self, bool is_on);

/* Once all that was added since a moment has been taken back, the pages that had no other changes need no saving. */
uint64_t brushwork_moment(const brushwork *self);
void brushwork_restored_to(brushwork *self, uint64_t moment);

size_t brushwork_unsaved_count(const brushwork *self);
bool brushwork_is_worth_saving(const brushwork *self);

/* Both return brushwork_unsaved_count snapshots, which go back to brushwork_end_save. The second leaves pages that are
 * packed without samples. */
brush_snapshot *brushwork_begin_save(brushwork *self);
brush_snapshot *brushwork_begin_packed_save(brushwork *self);
void brushwork_end_save(brushwork *self, brush_snapshot *snapshots, size_t count, bool saved);
