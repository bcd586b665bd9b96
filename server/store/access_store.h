/* Who may do what: small records, each found by its kind and a key. */
#pragma once

#include "store/store.h"

/* The numbers are stored. docs/world-file.md gives the key and the content of each. */
typedef enum access_kind { ACCESS_GRANT, ACCESS_NAMES, ACCESS_INVITE, ACCESS_AREA } access_kind;

typedef struct access_record {
    access_kind kind;
    bytes key, data; /* saving one without data removes it */
} access_record;

status access_store_save(store *self, const access_record *records, size_t count, fault *why);
status access_store_get(store *self, access_kind kind, bytes key, buffer *out, fault *why);

/* Calls `visit`, which may not use the store, for each record of a kind. A damaged one comes without data. */
status access_store_walk(store *self, access_kind kind, void (*visit)(void *context, const access_record *record),
                         void *context, fault *why);

/* Saves an ACCESS_GRANT without a ban. */
status access_store_grant(store *self, bytes person_key, uint8_t role, fault *why);
