/* Fetches an asset that is one file, such as a texture or a model. It yields to the ground, and uses the disk cache. */
#pragma once

#include "mission/mission.h"
#include "stream/request_table.h"
#include "terrain/asset_format.h"

enum { FILES_AT_ONCE = 4, FILE_PARTS_AT_ONCE = FETCH_MAX_PARTS_IN_FLIGHT / FILES_AT_ONCE };

/* Starts as {0} with the first three set. */
typedef struct file_fetch {
    request_table *requests;
    asset_hash asset;
    asset_kind kind;
    asset_description described; /* without parts until it has come */
    buffer content;
    uint64_t parts_asked, parts_taken; /* the description is the first */
    terrane_request ring[FILE_PARTS_AT_ONCE];
} file_fetch;

/* For finding it in a map. */
uint64_t file_fetch_key(const asset_hash *asset);

/* Asks for the description, and once that has come, for the content. Make room for that first. */
void file_fetch_ask(file_fetch *self);

/* Takes in what has come. STATUS_MALFORMED if that is no asset of this kind, and STATUS_NETWORK for a refusal. */
status file_fetch_take(file_fetch *self, fault *why);

static inline bool file_fetch_is_whole(const file_fetch *self) {
    return self->parts_taken > self->described.part_count;
}

/* Drops the content, and what is on its way. The description stays. */
void file_fetch_rewind(file_fetch *self);
