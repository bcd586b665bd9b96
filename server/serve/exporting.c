/* The server's part of an export: a snapshot of the objects and the brushwork, which the client then fetches. */
#include "serve/source_tasks.h"

#include "base/memory.h"
#include "mission/mission_codec.h"
#include "world/baseline.h"

typedef struct export_job {
    server *host;
    uint64_t asker_id, request;
    mission *objects;
    unsaved_strokes unsaved;
    buffer packed;
    status result;
    fault why;
} export_job;

static void run(void *context) {
    export_job *self = context;
    self->result = baseline_export(self->host->desc.served->file, self->objects, &self->unsaved, &self->why);
    if (self->result == STATUS_OK) mission_pack(self->objects, &self->packed);
}

static void answer(export_job *self) {
    server *host = self->host;
    connection *asker = map_get(&host->by_id, self->asker_id);
    if (asker && self->result != STATUS_OK)
        connection_answer(asker, self->request, self->result, 0, self->why.text);
    else if (asker)
        connection_answer_with_data(asker, self->request, buffer_bytes(&self->packed));
    journal_pause_checkpoints(host->edits, false);
    host->is_exporting = false;
    host->may_have_unclaimed = true; /* the brushwork of an export that has now been forgotten */
}

static void finish(void *context, bool is_abandoned) {
    export_job *self = context;
    if (!is_abandoned) answer(self);
    mission_destroy(self->objects);
    unsaved_strokes_release(&self->unsaved);
    buffer_free(&self->packed);
    free(self);
}

void exporting_begin(const connection *asker, uint64_t request) {
    server *host = asker->host;
    export_job *self = memory_alloc(1, sizeof *self);
    *self = (export_job){host, asker->id, request, mission_copy(host->desc.served->objects),
                         .unsaved = unsaved_strokes_take(host->desc.served->strokes)};
    journal_pause_checkpoints(host->edits, true);
    host->is_exporting = true;
    importer_call(host->imports, (import_call){run, finish, self});
}
