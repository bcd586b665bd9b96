/* Fetches the world's snapshot and its assets, for the commands that write it out. Not for other rooms. */
#pragma once

#include "base/bounds.h"
#include "commands/command.h"
#include "formats/asset_file.h"
#include "terrain/asset_format.h"

/* The objects at one moment, with each brush layer's strokes as an asset. */
status asset_download_snapshot(call *asked, mission **out);

typedef struct asset_download {
    call *asked;
    terrane_asset asset;
    asset_description described;
    raster_description raster; /* if it is one */

    buffer description;
    terrane_request requests[FETCH_MAX_PARTS_IN_FLIGHT]; /* a ring */
    uint64_t parts_asked, parts_taken;
    raster_band band;
    int32_t rows_given, rows_here;
} asset_download;

/* Fails unless the asset is what a field with that content holds. Close it also after a failure. */
status asset_download_open(asset_download *self, call *asked, const asset_hash *hash, path_content content);
void asset_download_close(asset_download *self);

/* Valid until the next call on the client. */
status asset_download_next_part(asset_download *self, bytes *out);

/* Appends all parts. */
status asset_download_whole(asset_download *self, buffer *out);

/* A raster, in place of its parts. Its faults go to the call. */
asset_rows asset_download_rows(asset_download *self, const char *name, path_content content);
