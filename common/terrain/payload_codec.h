/* The first byte of a page or a delta. docs/payloads.md gives the rest. */
#pragma once

/* The numbers travel on the wire: append only. */
typedef enum payload_codec {
    PAYLOAD_HEIGHT_PAGE = 1,
    PAYLOAD_HEIGHT_DELTA,
    PAYLOAD_SPLAT_LAYERS,
    PAYLOAD_SPLAT_CHANGES,
    PAYLOAD_COLOR_CHANGES
} payload_codec;
