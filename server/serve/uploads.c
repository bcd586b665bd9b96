/* Assets that clients bring or cause, until an edit names them, and the sweep of those that nothing names. */
#include "serve/server_state.h"

#include "base/log.h"
#include "base/memory.h"
#include "base/text.h"

static void expect_assets(connection *self) {
    self->host->bringers += !self->brings_assets_until_ms;
    self->host->may_have_unclaimed = true;
    self->brings_assets_until_ms = self->host->now_ms + UPLOAD_MAX_UNUSED_MS;
}

status uploads_take(connection *self, const message *part, fault *why) {

    if (!part->request) return FAIL(why, STATUS_MALFORMED, "requests count from 1");
    /* A client that gives one upload up may start the next before the first has drained. */
    if (++self->parts_queued > 4 * UPLOAD_MAX_PARTS_IN_FLIGHT)
        return FAIL(why, STATUS_LIMIT, "it uploads without waiting for answers");
    expect_assets(self);
    importer_upload(self->host->imports, self->id, part);
    return STATUS_OK;
}

static void answer_part(connection *asker, const import_outcome *outcome) {
    buffer hash = {0};
    if (asset_hash_is_set(&outcome->finished))
        text_append_hex(&hash, (bytes){outcome->finished.bytes, ASSET_HASH_BYTES});
    asker->parts_queued--;
    connection_answer(asker, outcome->request, outcome->result, 0,
                      outcome->result == STATUS_OK ? buffer_text(&hash) : outcome->why.text);
    buffer_free(&hash);
}

void uploads_import_done(void *context, const import_outcome *outcome) {
    server *host = context;
    if (outcome->task == IMPORT_SWEEP) {
        if (outcome->result != STATUS_OK && !host->sweeping_fails)
            log_line(LOG_WARNING, "cannot remove unused uploads: %s", outcome->why.text);
        host->sweeping_fails = outcome->result != STATUS_OK;
        host->is_sweeping = false;
        return;
    }
    connection *asker = map_get(&host->by_id, outcome->asker);
    if (asker && outcome->task == IMPORT_UPLOAD && outcome->request) answer_part(asker, outcome);
    if (!asker || outcome->task != IMPORT_BAKE) return;
    asker->is_baking = asker->who->is_baking = false;
    if (outcome->result != STATUS_OK && asker->rights >= ROLE_EDITOR)
        asker->bake_failure = memory_copy_text(outcome->why.text);
}

void uploads_forget(connection *self) {
    if (!self->brings_assets_until_ms) return;
    self->brings_assets_until_ms = 0;
    self->host->bringers--;
    if (self->is_baking) self->who->is_baking = false;
    importer_abandon(self->host->imports, self->id);
}

void uploads_note_trimmed(void *context) {
    ((server *)context)->may_have_released = true;
}

/* Edits of objects wait for a sweep, so none begins behind other work. */
void uploads_tick(server *host) {
    bool sweeps_all = host->may_have_unclaimed && !host->bringers;
    if (!(sweeps_all || host->may_have_released) || !importer_is_idle(host->imports) || host->reloading ||
        journal_pending_count(host->edits))
        return;
    host->may_have_unclaimed &= !sweeps_all;
    host->may_have_released = false;
    host->is_sweeping = true;
    importer_sweep(host->imports, sweeps_all);
}

void uploads_bake(connection *self, uint32_t seed) {
    if (self->who->is_baking) return; /* on another connection; this one asks again */
    expect_assets(self);
    self->is_baking = self->who->is_baking = true;
    importer_bake(self->host->imports, self->id, seed);
}
