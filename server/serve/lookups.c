#include "serve/lookups.h"

#include "pages/height_query.h"
#include "serve/history_steps.h"
#include "store/asset_store.h"
#include "terrain/asset_format.h"

/* Public kinds are for everyone, and the rest for those who may export. */
static status read_part(authority *exporter, query *work, buffer *out, fault *why) {
    const fetch_message *asked = &work->from.asked.fetch;
    store *file = work->committed.file;
    bool may_export = work->from.rights >= ROLE_EDITOR;
    status found = may_export ? authority_read_export(exporter, asked->asset, asked->part, out, why) : STATUS_NOT_FOUND;
    if (found != STATUS_NOT_FOUND) return found;
    int64_t asset;
    found = asset_store_find(file, asked->asset, &asset, out, why);
    TRY(found == STATUS_NOT_FOUND ? FAIL(why, found, "the world does not hold that file") : found);
    asset_description described;
    if (!asset_description_read(buffer_bytes(out), &described))
        return FAIL(why, STATUS_DAMAGED, "the file's description is malformed");
    if (!asset_kind_rows[described.kind].is_public && !may_export)
        return FAIL(why, STATUS_DENIED, "fetching that file needs an editor");
    if (asked->part > described.part_count) return FAIL(why, STATUS_NOT_FOUND, "the file has no such part");
    if (!asked->part) return STATUS_OK;
    out->size = 0;
    found = asset_store_get_block(file, asset, asset_part_place(&described, asked->part - 1), out, why);
    return found == STATUS_NOT_FOUND && asset_form_of(&described) == ASSET_FORM_PYRAMID ? STATUS_OK : found;
}

void lookups_answer(authority *exporter, query *work) {
    const message *asked = &work->from.asked;
    if (asked->type == MESSAGE_FETCH) work->result = read_part(exporter, work, &work->reply, &work->why);
    if (asked->type == MESSAGE_SAMPLE)
        work->result = height_query_answer(&work->committed, &asked->sample, &work->reply, &work->why);
    if (asked->type == MESSAGE_HISTORY)
        work->result = history_steps_write(work->committed.file, &asked->history, &work->reply, &work->why);
}
