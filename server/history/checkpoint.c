#include "history/checkpoint.h"

#include "base/memory.h"
#include "base/shared.h"
#include "compose/object_assets.h"
#include "mission/mission_codec.h"
#include "store/checkpoint_store.h"

struct checkpoint {
    world *opened;
    snapshot saved;
    bool has_new_objects, is_written;
    buffer objects, assets;
    trie *pages;
    brush_page_list listed;
    buffer *packed; /* for each that is listed */
    status result;  /* of packing */
    fault why;
};

void checkpoint_catch_up(snapshot *reader) {
    brushwork *behind = reader->strokes;
    reader->strokes = brushwork_branch(behind);
    shared_release(behind);
}

bool checkpoint_is_due(const world *opened, const snapshot *committed) {
    return committed->last_edit - opened->checkpoint.edit >= CHECKPOINT_EDITS ||
           committed->strokes->change_count >= CHECKPOINT_PAGES ||
           committed->strokes->samples_added - opened->checkpoint.samples_added >= CHECKPOINT_SAMPLES;
}

checkpoint *checkpoint_begin(world *opened, const snapshot *committed) {
    checkpoint *self = memory_alloc(1, sizeof *self);
    *self = (checkpoint){opened, snapshot_retain(committed),
                         .has_new_objects = committed->tree->serial != opened->checkpoint.tree_serial};
    return self;
}

void checkpoint_pack(checkpoint *self) {
    if (self->has_new_objects) {
        mission_pack(self->saved.objects, &self->objects);
        object_assets_list_all(&self->saved.objects->top, &self->assets);
    }
    checkpoint_catch_up(&self->saved);
    self->pages = shared_retain(self->saved.strokes->changes);
    self->result = brush_archive_begin_save(self->saved.strokes->epoch, &self->pages, &self->why);
    self->listed = brush_pages_list(self->pages);
    self->packed = memory_alloc(self->listed.count, sizeof *self->packed);
    grid_codec *codec = grid_codec_create();
    for (size_t i = 0; i < self->listed.count; i++) brush_page_pack(self->listed.items[i], codec, &self->packed[i]);
    grid_codec_destroy(codec);
}

status checkpoint_write(checkpoint *self, fault *why) {
    if (self->result != STATUS_OK) return *why = self->why, self->result;
    SCOPED_MEMORY stored_brush_page *pages = memory_alloc(self->listed.count, sizeof *pages);
    for (size_t i = 0; i < self->listed.count; i++) {
        const brush_page *page = self->listed.items[i];
        pages[i] = (stored_brush_page){page->sheet, page_key_id(page->key), buffer_bytes(&self->packed[i])};
    }
    stored_checkpoint stored = {self->saved.last_edit,
                                buffer_bytes(&self->objects),
                                buffer_bytes(&self->assets),
                                pages,
                                self->listed.count,
                                .trims_history = true,
                                world_history_bytes(self->saved.objects)};
    status result = checkpoint_store_save(self->saved.file, &stored, why);
    self->is_written = result == STATUS_OK;
    if (self->is_written) brush_archive_end_save(self->saved.strokes->epoch, self->pages);
    return result;
}

void checkpoint_end(checkpoint *self) {
    if (self->is_written) {
        self->opened->checkpoint.edit = self->saved.last_edit;
        self->opened->checkpoint.samples_added = self->saved.strokes->samples_added;
        self->opened->checkpoint.tree_serial = self->saved.tree->serial;
        checkpoint_catch_up(&self->opened->now);
    }
    for (size_t i = 0; i < self->listed.count; i++) buffer_free(&self->packed[i]);
    free(self->packed);
    free(self->listed.items);
    shared_release(self->pages);
    snapshot_release(&self->saved);
    buffer_free(&self->objects);
    buffer_free(&self->assets);
    free(self);
}

status checkpoint_save_now(world *opened, fault *why) {
    checkpoint *saved = checkpoint_begin(opened, &opened->now);
    checkpoint_pack(saved);
    status result = checkpoint_write(saved, why);
    checkpoint_end(saved);
    return result;
}
