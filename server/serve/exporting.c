/* The server's part of an export: a snapshot of the objects and the brushwork, which the client then fetches. */
#include "serve/source_tasks.h"

#include "base/memory.h"
#include "mission/mission_codec.h"
#include "world/mission_export.h"

typedef struct export_job {
    server *host;
    uint64_t asker_id, request;
    mission *objects;
    uint64_t last_edit;
    stroke_spool *spool;
    unsaved_strokes unsaved;
    buffer packed;
    status result;
    fault why;
} export_job;

/* An export's brushwork, for as long as its client may be fetching it. */
typedef struct held_export {
    list_node node;
    uint64_t asker_id;
    stroke_spool *spool;
} held_export;

static void release(held_export *held) {
    list_remove(&held->node);
    stroke_spool_destroy(held->spool);
    free(held);
}

/* One that has lost its connection is kept until the next export, since the client may come back for it. */
static void hold(export_job *self) {
    server *host = self->host;
    LIST_FOR_EACH (node, &host->exports) {
        held_export *held = node->item;
        if (held->asker_id == self->asker_id || !map_get(&host->by_id, held->asker_id)) release(held);
    }
    held_export *held = memory_alloc(1, sizeof *held);
    *held = (held_export){.asker_id = self->asker_id, self->spool};
    list_append(&host->exports, &held->node, held);
    self->spool = NULL;
}

status exporting_read_part(const server *host, bytes hash, uint64_t part, buffer *out, fault *why) {
    LIST_FOR_EACH (node, &host->exports) {
        status result = stroke_spool_read(((held_export *)node->item)->spool, hash, part, out, why);
        if (result != STATUS_NOT_FOUND) return result;
    }
    return STATUS_NOT_FOUND;
}

void exporting_stop(server *host) {
    while (host->exports.count) release(list_first(&host->exports));
}

static void run(void *context) {
    export_job *self = context;
    self->result = mission_export_make(self->host->desc.served->file, self->last_edit, &self->unsaved, self->objects,
                                       self->spool, &self->why);
    if (self->result == STATUS_OK) mission_pack(self->objects, &self->packed);
}

static void answer(export_job *self) {
    server *host = self->host;
    connection *asker = map_get(&host->by_id, self->asker_id);
    if (self->result == STATUS_OK) hold(self);
    if (asker && self->result != STATUS_OK)
        connection_answer(asker, self->request, self->result, 0, self->why.text);
    else if (asker)
        connection_answer_with_data(asker, self->request, buffer_bytes(&self->packed));
    journal_pause_checkpoints(host->edits, false);
    host->is_exporting = false;
    host->may_have_released = true; /* the brushwork of an export of 1.0 that has now been forgotten */
}

static void finish(void *context, bool is_abandoned) {
    export_job *self = context;
    if (!is_abandoned) answer(self);
    mission_destroy(self->objects);
    stroke_spool_destroy(self->spool);
    unsaved_strokes_release(&self->unsaved);
    buffer_free(&self->packed);
    free(self);
}

void exporting_begin(const connection *asker, uint64_t request) {
    server *host = asker->host;
    export_job *self = memory_alloc(1, sizeof *self);
    world *served = host->desc.served;
    *self = (export_job){host,
                         asker->id,
                         request,
                         mission_copy(served->objects),
                         served->last_edit,
                         stroke_spool_create(served->file),
                         .unsaved = unsaved_strokes_take(served->strokes)};
    journal_pause_checkpoints(host->edits, true);
    host->is_exporting = true;
    importer_call(host->imports, (import_call){run, finish, self});
}
