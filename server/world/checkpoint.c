#include "world/checkpoint.h"

#include "base/memory.h"
#include "base/shared.h"
#include "mission/mission_codec.h"
#include "store/checkpoint_store.h"
#include "world/object_assets.h"

struct checkpoint {
    world *source;
    store *file;
    uint64_t edit, history_bytes;
    buffer objects, assets;
    brush_snapshot *pages;
    buffer *packed;
    size_t page_count;
};

checkpoint *checkpoint_begin(world *source) {
    checkpoint *self = memory_alloc(1, sizeof *self);
    *self = (checkpoint){.source = source,
                         .file = source->file,
                         .edit = source->last_edit,
                         .history_bytes = world_history_bytes(source),
                         .pages = brushwork_begin_packed_save(source->strokes),
                         .page_count = brushwork_unsaved_count(source->strokes)};
    if (source->objects_unsaved) {
        mission_pack(source->objects, &self->objects);
        object_assets_list_all(&source->objects->top, &self->assets);
    }
    source->objects_unsaved = false;
    return self;
}

void checkpoint_pack(checkpoint *self) {
    grid_codec *codec = grid_codec_create();
    self->packed = memory_alloc(self->page_count, sizeof *self->packed);
    for (size_t i = 0; i < self->page_count; i++) {
        const brush_snapshot *page = &self->pages[i];
        if (page->packed)
            buffer_append(&self->packed[i], page->packed, shared_size(page->packed));
        else
            brush_page_encode(codec, page->mm, &self->packed[i]);
    }
    grid_codec_destroy(codec);
}

status checkpoint_write(checkpoint *self, fault *why) {
    if (!self->packed) checkpoint_pack(self);
    stored_brush_page *pages = memory_alloc(self->page_count, sizeof *pages);
    for (size_t i = 0; i < self->page_count; i++) {
        pages[i] =
            (stored_brush_page){self->pages[i].sheet, page_key_id(self->pages[i].key), buffer_bytes(&self->packed[i])};
    }
    stored_checkpoint saved = {self->edit,       buffer_bytes(&self->objects), buffer_bytes(&self->assets), pages,
                               self->page_count, .trims_history = true,        self->history_bytes};
    status result = checkpoint_store_save(self->file, &saved, why);
    free(pages);
    return result;
}

void checkpoint_end(checkpoint *self, bool written) {
    brushwork_end_save(self->source->strokes, self->pages, self->page_count, written);
    if (written)
        self->source->checkpoint_edit = self->edit;
    else if (self->objects.size)
        self->source->objects_unsaved = true;
    for (size_t i = 0; self->packed && i < self->page_count; i++) buffer_free(&self->packed[i]);
    free(self->packed);
    buffer_free(&self->objects);
    buffer_free(&self->assets);
    free(self);
}

status checkpoint_save_now(world *source, fault *why) {
    checkpoint *saved = checkpoint_begin(source);
    status result = checkpoint_write(saved, why);
    checkpoint_end(saved, result == STATUS_OK);
    return result;
}
