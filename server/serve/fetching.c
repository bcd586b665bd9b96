/* Hands out the parts of assets: textures to everyone, and the rest to those who may export. */
#include "serve/server_state.h"

#include "store/asset_store.h"
#include "terrain/asset_format.h"

static status read_part(const connection *self, const fetch_message *asked, buffer *out, fault *why) {
    store *file = self->host->committed.file;
    status found = self->rights < ROLE_EDITOR
                       ? STATUS_NOT_FOUND
                       : authority_read_export(self->host->edits, asked->asset, asked->part, out, why);
    if (found != STATUS_NOT_FOUND) return found;
    int64_t asset;
    found = asset_store_find(file, asked->asset, &asset, out, why);
    TRY(found == STATUS_NOT_FOUND ? FAIL(why, found, "the world does not hold that file") : found);
    asset_description described;
    if (!asset_description_read(buffer_bytes(out), &described))
        return FAIL(why, STATUS_DAMAGED, "the file's description is malformed");
    if (described.kind != ASSET_TEXTURE && self->rights < ROLE_EDITOR)
        return FAIL(why, STATUS_DENIED, "fetching that file needs an editor");
    if (asked->part > described.part_count) return FAIL(why, STATUS_NOT_FOUND, "the file has no such part");
    if (!asked->part) return STATUS_OK;
    out->size = 0;
    found = asset_store_get_block(file, asset, asset_part_place(&described, asked->part - 1), out, why);
    return found == STATUS_NOT_FOUND && described.kind == ASSET_RASTER ? STATUS_OK : found;
}

void fetching_take(connection *self, const message *asked) {
    buffer part = {0};
    fault why;
    status result = read_part(self, &asked->fetch, &part, &why);
    if (result != STATUS_OK)
        connection_answer(self, asked->request, result, 0, why.text);
    else
        connection_answer_with_data(self, asked->request, buffer_bytes(&part));
    buffer_free(&part);
}
