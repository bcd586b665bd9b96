/* Fetches assets for the commands that write them out: many parts at a time, across the ends of assets, so that the
 * link never waits for a round trip. They are read in the order that they were added. Not for other rooms. */
#pragma once

#include "base/memory.h"
#include "commands/command.h"
#include "formats/asset_file.h"
#include "terrain/asset_format.h"

enum { DOWNLOAD_MAX_PARTS_IN_FLIGHT = 256 };

typedef struct asset_download {
    terrane_asset asset;
    path_content content;
    char *path; /* that it is to be saved under, or NULL */
    terrane_request describing;
    buffer description;
    asset_description described;
    raster_description raster; /* if it is one */
} asset_download;

typedef struct part_request {
    terrane_request request;
    size_t asset;
    uint64_t part;
} part_request;

/* Starts as {0}. */
typedef struct download_queue {
    ARRAY_OF(asset_download) assets;
    size_t current, described_count; /* the asset that is being read, and the first without its description */
    part_request ring[DOWNLOAD_MAX_PARTS_IN_FLIGHT], next;
    uint64_t asked_count, taken_count;
    double part_bytes; /* of the larger among the last parts */

    /* Of the current asset. */
    uint64_t parts_taken;
    raster_band band;
    int32_t rows_given, rows_here;
    buffer whole;
} download_queue;

/* From the answer to terrane_snapshot: the objects at one moment, with each brush layer's strokes as an asset. */
status download_read_snapshot(call *asked, mission **out);

/* Takes `path` over. */
void download_add(download_queue *self, const asset_hash *hash, path_content content, char *path);
void download_free(download_queue *self, call *asked);

/* Each of these may be pending. The first fails unless the asset is what a field with its content holds, and comes
 * before the others. A part or a row is valid until the next call on the queue or the client. */
status download_describe(download_queue *self, call *asked, const asset_download **out);
status download_next_part(download_queue *self, call *asked, bytes *out);
status download_next_row(download_queue *self, call *asked, const float **out);
status download_whole(download_queue *self, call *asked, bytes *out);

/* Goes on to the next asset, once all parts of this one have been read. */
void download_pop(download_queue *self);
