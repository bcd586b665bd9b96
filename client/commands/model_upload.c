#include "commands/model_upload.h"

#include "base/bounds.h"
#include "base/file.h"
#include "base/memory.h"
#include "base/wire.h"
#include "formats/model_inputs.h"

#include <string.h>

/* A file beside the disk cache tells what each server has named the models that were sent to it, the newest first.
 * It only saves work, so a failure to read or write it is none. */
#define SENT_MODELS_NAME "sent-models"
enum { WAIT_MS = 2 };

typedef struct sent_model {
    const char *server_key;
    uint64_t version; /* of the converter */
    bytes asset, inputs;
} sent_model;

/* NULL if there is no such folder. */
static char *read_sent(const console *host, buffer *out) {
    char *path = NULL;
    fault ignored;
    if (host->has_no_cache) return NULL;
    status found = host->cache_folder ? path_in_folder(host->cache_folder, SENT_MODELS_NAME, &path, &ignored)
                                      : path_in_user_folder(PATH_CACHE, SENT_MODELS_NAME, &path, &ignored);
    if (found != STATUS_OK) return NULL;
    file_read(path, SENT_MODELS_MAX_BYTES, out, &ignored);
    return path;
}

static bool next_sent(wire_reader *in, sent_model *out) {
    if (!wire_has_more(in)) return false;
    out->server_key = wire_read_text(in, NAME_MAX_BYTES);
    out->version = wire_read_unsigned(in, UINT32_MAX);
    out->asset = wire_read_raw(in, sizeof(terrane_asset));
    out->inputs = wire_read_blob(in, SENT_MODELS_MAX_BYTES);
    return !in->failed;
}

static void write_sent(buffer *out, const sent_model *sent) {
    size_t before = out->size;
    wire_write_text(out, sent->server_key);
    wire_write_unsigned(out, sent->version);
    buffer_append(out, sent->asset.data, sent->asset.size);
    wire_write_blob(out, sent->inputs);
    if (out->size > SENT_MODELS_MAX_BYTES) out->size = before;
}

static bool recall(const call *asked, const char *path, terrane_asset *out) {
    SCOPED(buffer) saved = {0};
    free(read_sent(asked->host, &saved));
    wire_reader in = wire_open(buffer_bytes(&saved));
    for (sent_model each; next_sent(&in, &each);) {
        if (strcmp(each.server_key, terrane_get_info(asked->client)->server_key) != 0 ||
            each.version != terrane_version() || !model_inputs_are_current(each.inputs, path))
            continue;
        memcpy(out, each.asset.data, sizeof *out);
        return true;
    }
    return false;
}

static void remember(const call *asked, bytes inputs, const terrane_asset *asset) {
    SCOPED(buffer) saved = {0}, renewed = {0};
    SCOPED_MEMORY char *path = read_sent(asked->host, &saved);
    write_sent(&renewed, &(sent_model){terrane_get_info(asked->client)->server_key,
                                       terrane_version(),
                                       {asset->bytes, sizeof asset->bytes},
                                       inputs});
    wire_reader in = wire_open(buffer_bytes(&saved));
    for (sent_model each; next_sent(&in, &each);) write_sent(&renewed, &each);
    if (path) file_write(path, buffer_bytes(&renewed), FILE_REPLACE_UNSYNCED, &(fault){{0}});
}

static bool is_held_by(const call *asked, terrane_id holder, const terrane_asset *asset) {
    terrane_asset held;
    return terrane_get_field_asset(asked->client, holder, "file", &held) && memcmp(&held, asset, sizeof held) == 0;
}

/* STATUS_NOT_FOUND if it must be sent. Setting the same file again is how a damaged copy is mended. */
static status find_earlier(model_upload *self, call *asked, terrane_id holder, const char *path, terrane_asset *out) {
    if (!self->asking && recall(asked, path, &self->earlier) && !is_held_by(asked, holder, &self->earlier))
        self->asking = terrane_fetch(asked->client, &self->earlier, 0, NULL);
    if (!self->asking) return STATUS_NOT_FOUND;
    const terrane_result *result = terrane_take_result(asked->client, self->asking);
    if (!result) return CALL_PENDING;
    self->asking = 0;
    *out = self->earlier;
    return result->ok ? STATUS_OK : STATUS_NOT_FOUND;
}

static status begin_sending(model_upload *self, call *asked) {
    while (!model_file_wait(&self->source, WAIT_MS)) TRY(call_yield(asked));
    TRY(model_file_finish(&self->source, &asked->why));
    self->sending =
        terrane_upload_model(asked->client, self->source.packed.data, self->source.packed.size, &asked->error);
    return self->sending ? STATUS_OK
                         : FAIL(&asked->why, STATUS_INVALID, "%s: %s", self->source.path, asked->error.text);
}

status model_upload_advance(model_upload *self, call *asked, terrane_id holder, const char *path, terrane_asset *out) {
    if (!self->source.path) {
        status found = find_earlier(self, asked, holder, path, out);
        if (found != STATUS_NOT_FOUND) return found;
        TRY(model_file_begin(&self->source, path, &asked->why));
    }
    if (!self->sending) TRY(begin_sending(self, asked));
    terrane_upload_state state = terrane_upload_advance(asked->client, self->sending, out, &asked->error);
    if (state == TERRANE_UPLOAD_FAILED) return FAIL(&asked->why, STATUS_IO, "%s", asked->error.text);
    if (state != TERRANE_UPLOAD_DONE) return CALL_PENDING;
    remember(asked, self->source.inputs, out);
    call_note(asked, "%s", self->source.report);
    return STATUS_OK;
}

void model_upload_end(model_upload *self, call *asked) {
    terrane_forget(asked->client, self->asking);
    terrane_upload_end(asked->client, self->sending);
    model_file_free(&self->source);
    *self = (model_upload){0};
}
